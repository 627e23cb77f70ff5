//! A library's items, from `public-api`, worded so that a line changes when a program could break.

use std::collections::{HashMap, HashSet};

use public_api::{Builder, PublicItem};
use rustdoc_types::{
    Attribute, Crate, FORMAT_VERSION, Id, Impl, Item, ItemEnum, StructKind, VariantKind,
};

use crate::{Lines, Result};

/// No program can name the first four on stable Rust, and docs/compatibility.md excepts the others.
const UNPROMISED_TRAITS: [&str; 6] =
    ["Freeze", "StructuralPartialEq", "TrivialClone", "UnsafeUnpin", "RefUnwindSafe", "UnwindSafe"];

pub(crate) fn list(path: &str) -> Result<Lines> {
    let json = std::fs::read_to_string(path)?;
    if !json.trim_end().ends_with(&format!("\"format_version\":{FORMAT_VERSION}}}")) {
        return Err(
            format!("rustdoc's JSON is not of format {FORMAT_VERSION}; see Cargo.toml").into()
        );
    }
    let library: Crate = serde_json::from_str(&json)?;
    let name = library.index[&library.root].name.as_deref().ok_or("the crate has no name")?;
    let api = Builder::from_rustdoc_json(path).omit_blanket_impls(true).sorted(false).build()?;

    let texts: HashMap<_, _> =
        api.items().map(|listed| (listed.id(), listed.to_string())).collect();

    // rustdoc strips a hidden or private type, but may keep its impls of public traits.
    let own = format!("{name}::");
    let is_in_module = |listed: &&PublicItem| {
        listed.parent_id().is_none_or(|id| matches!(library.index[&id].inner, ItemEnum::Module(_)))
    };
    let nameable: HashSet<_> =
        api.items().filter(is_in_module).map(|listed| subject(&listed.to_string(), &own)).collect();

    let mut lines = Lines::new();
    for listed in api.items() {
        let item = &library.index[&listed.id()];
        let mut text = without_layout(&listed.to_string());
        match (&item.inner, listed.parent_id().map(|id| (id, &library.index[&id].inner))) {
            (ItemEnum::Impl(block), _) if !is_promised(block) => continue,
            // The conditions of an auto trait, and of defmt's derive, name private fields.
            (ItemEnum::Impl(block), _)
                if block.is_synthetic || trait_name(block) == Some("Format") =>
            {
                if let Some((head, _)) = text.split_once(" where ") {
                    text = format!("{head} where ..");
                }
            }
            // The trait fixes its signature.
            (ItemEnum::Function(_), Some((_, ItemEnum::Impl(Impl { trait_: Some(_), .. })))) => {
                continue;
            }
            (_, Some((id, ItemEnum::Impl(block))))
                if block.trait_.is_some() || !block.generics.params.is_empty() =>
            {
                text = format!("{text} in {}", texts[&id]);
            }
            _ => {}
        }
        if let Some(members) = closed_members(item, &library) {
            text = format!("{text} {{ {} }}", members.join(", "));
        }
        let subject = subject(&text, &own);
        if nameable.contains(&subject) {
            lines.insert(format!("{subject} | {}", shorten_paths(&text, name).replace(&own, "")));
        }
    }
    Ok(lines)
}

fn is_promised(block: &Impl) -> bool {
    !block.is_negative && trait_name(block).is_some_and(|name| !UNPROMISED_TRAITS.contains(&name))
}

fn without_layout(text: &str) -> String {
    text.split_inclusive(")] ").map(|part| part.split("#[repr(").next().unwrap_or(part)).collect()
}

fn trait_name(block: &Impl) -> Option<&str> {
    block.trait_.as_ref()?.path.rsplit("::").next()
}

/// The item of a module that a line belongs to. It leads the line, so that sorting groups them.
fn subject(text: &str, own: &str) -> String {
    let implementor = text.split_once(" for ").filter(|_| text.starts_with("impl"));
    let path = implementor.and_then(|(_, it)| it.split_once(own)).or(text.split_once(own));
    let Some((_, path)) = path else { return "crate".to_owned() };
    let path = path.split(is_outside_path).next().unwrap_or(path);
    let len = path.split("::").take_while(|part| part.starts_with(char::is_lowercase)).count() + 1;
    path.split("::").take(len).collect::<Vec<_>>().join("::").trim_end_matches(':').to_owned()
}

fn is_outside_path(c: char) -> bool {
    !(c.is_alphanumeric() || c == '_' || c == ':')
}

/// What a program may spell out in full, in a `match`, a literal or an `impl`. One more breaks it.
fn closed_members<'a>(item: &Item, library: &'a Crate) -> Option<Vec<&'a str>> {
    if item.attrs.contains(&Attribute::NonExhaustive) {
        return None;
    }
    let is_required = |id: &Id| match &library.index[id].inner {
        ItemEnum::Function(function) => !function.has_body,
        ItemEnum::AssocConst { value, .. } => value.is_none(),
        _ => true,
    };
    let members = match &item.inner {
        ItemEnum::Enum(it) if !it.has_stripped_variants => it.variants.clone(),
        ItemEnum::Struct(it) => match &it.kind {
            StructKind::Plain { fields, has_stripped_fields: false } => fields.clone(),
            StructKind::Unit => Vec::new(),
            _ => return None,
        },
        ItemEnum::Variant(it) => match &it.kind {
            VariantKind::Struct { fields, has_stripped_fields: false } => fields.clone(),
            _ => return None,
        },
        ItemEnum::Trait(it) => it.items.iter().copied().filter(is_required).collect(),
        _ => return None,
    };
    let mut names: Vec<_> =
        members.iter().filter_map(|id| library.index[id].name.as_deref()).collect();
    names.sort_unstable();
    Some(names)
}

/// rustdoc names another crate's item by the private module that defines it, which may move.
fn shorten_paths(line: &str, library: &str) -> String {
    line.split_inclusive(is_outside_path).map(|word| shorten_path(word, library)).collect()
}

fn shorten_path(path: &str, library: &str) -> String {
    let parts: Vec<_> = path.split("::").collect();
    let Some(name) = parts.iter().position(|part| part.starts_with(char::is_uppercase)) else {
        return path.to_owned();
    };
    let is_ambiguous =
        ["Error", "Read", "Result", "Write"].iter().any(|n| parts[name].starts_with(n));
    let kept = match &parts[..name] {
        all @ [own, ..] if *own == library => all,
        ["core" | "alloc" | "std", "result", ..] => &[],
        ["core" | "alloc" | "std", ..] if name > 1 && is_ambiguous => &parts[1..2],
        ["core" | "alloc" | "std", ..] | [] => &[],
        [ours, _, ..] if ours.starts_with("usot_") => &parts[..2],
        _ => &parts[..1],
    };
    [kept, &parts[name..]].concat().join("::")
}
