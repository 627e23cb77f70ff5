//! Near misses of a valid document, for comparing a reader with a schema validator.

use std::path::PathBuf;

use serde_json::{Value, json};

/// A file of the upstream projects' data, which is not part of this repository.
pub(crate) fn upstream_bytes(name: &str) -> Vec<u8> {
    let folder = PathBuf::from(std::env::var_os("USOT_UPSTREAM_DATA").expect("USOT_UPSTREAM_DATA"));
    std::fs::read(folder.join(name)).unwrap()
}

pub(crate) fn upstream(name: &str) -> Value {
    serde_json::from_slice(&upstream_bytes(name)).unwrap()
}

/// Every document that differs from `value` in one place: a value swapped for one of `words` or one
/// of another type, an integer written as a float, an object as an array, a key dropped, or one of
/// `words` added as a key.
pub(crate) fn mutants(value: &Value, words: &[&str]) -> Vec<Value> {
    let others = [
        json!(null),
        json!(true),
        json!(0),
        json!(1),
        json!(-0.0),
        json!(-1),
        json!(1.5),
        json!(""),
        json!([]),
        json!({}),
    ];
    let mut all: Vec<Value> =
        others.into_iter().chain(words.iter().map(|word| json!(word))).collect();
    all.push(json!([value]));
    match value {
        Value::Number(number) => all.extend([json!(number.as_f64()), json!(number.to_string())]),
        Value::Array(items) => {
            for (at, item) in items.iter().enumerate() {
                let with = |mutant| [&items[..at], &[mutant], &items[at + 1..]].concat().into();
                all.extend(mutants(item, words).into_iter().map(with));
            }
        }
        Value::Object(entries) => {
            let with = |key: &str, value: Option<Value>| {
                let mut entries = entries.clone();
                match value {
                    Some(value) => entries.insert(key.into(), value),
                    None => entries.remove(key),
                };
                Value::Object(entries)
            };
            all.push(entries.values().cloned().collect());
            for (key, value) in entries {
                all.push(with(key, None));
                all.extend(mutants(value, words).into_iter().map(|mutant| with(key, Some(mutant))));
            }
            for word in words {
                all.extend([json!(null), json!("text")].map(|value| with(word, Some(value))));
            }
        }
        _ => {}
    }
    all
}
