//! Free-form JSON, and each contract that is a document by itself.

use usot_fuzz::json::{both_ways, by_meaning, second_opinion};
use usot_std::editor::{Catalog, CommandResponse, PlayState};
use usot_std::feed::{Header, Manifest};
use usot_std::json::{FreeForm, Value};

pub(crate) fn free_json(text: &[u8]) {
    let (value, object) = (Value::from_json(text).ok(), FreeForm::from_json(text).ok());
    let written = value.as_ref().map(|value| second_opinion(value.to_json().as_bytes()).unwrap());
    assert_eq!(written, second_opinion(text));
    assert_eq!(
        object.map(|object| Value::Object(object.to_map())),
        value.filter(|value| matches!(value, Value::Object(_)))
    );
}

pub(crate) fn contracts(text: &[u8]) {
    let lenient = both_ways(text, |text| Header::from_json(text), Header::to_json);
    let strict = by_meaning(text, |text| Header::from_json_strict(text));
    assert!(strict.is_none() || strict == lenient);
    both_ways(text, |text| Manifest::from_json(text), Manifest::to_json);
    both_ways(text, |text| Catalog::from_json(text), |(epoch, catalog)| catalog.to_json(*epoch));
    both_ways(text, |text| PlayState::from_json(text), PlayState::to_json);
    both_ways(text, |text| CommandResponse::from_json(text), CommandResponse::to_json);
}
