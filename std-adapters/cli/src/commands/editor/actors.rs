use std::io::Write;

use serde_json::json;
use usot_std::editor::{Actor, Catalog, LookupError};

use crate::output::{print_json, stdout};
use crate::report::Report;
use crate::text::escaped;

/// One long label does not push every row apart.
const WIDEST_COLUMN: usize = 40;

pub(super) fn list(
    catalog: &Catalog,
    text: Option<&str>,
    as_json: bool,
    report: &mut Report,
) -> anyhow::Result<()> {
    let wanted = text.unwrap_or_default().trim().to_lowercase();
    let is_wanted = |actor: &&Actor| {
        // Every id holds the map's name, so the whole of it counts only for a path.
        let id = if wanted.contains('/') { actor.id.as_str() } else { actor.id.object_name() };
        [&actor.display_name, &actor.class_name, id]
            .iter()
            .any(|it| it.to_lowercase().contains(&wanted))
    };
    let mut actors: Vec<_> = catalog.actors.iter().filter(is_wanted).collect();
    actors.sort_by_key(|actor| (&actor.display_name, &actor.id));
    if let (Some(text), []) = (text, &actors[..]) {
        report.fault(catalog.advise(LookupError::NotFound(text.into())));
    }
    if as_json { print_as_json(catalog, &actors) } else { print_columns(&actors) }
}

fn print_as_json(catalog: &Catalog, actors: &[&Actor]) -> anyhow::Result<()> {
    let row = |actor: &&Actor| {
        json!({
            "id": actor.id,
            "displayName": actor.display_name,
            "className": actor.class_name,
            "location": actor.pose.location,
            "rotation": actor.pose.rotation,
        })
    };
    let actors: Vec<_> = actors.iter().map(row).collect();
    let (map, world) = (&catalog.map_path, catalog.world_kind);
    Ok(print_json(&json!({ "mapPath": map, "worldKind": world, "actors": actors }))?)
}

fn print_columns(actors: &[&Actor]) -> anyhow::Result<()> {
    let row =
        |actor: &&Actor| [&actor.display_name, &actor.class_name, actor.id.as_str()].map(escaped);
    let rows: Vec<_> = actors.iter().map(row).collect();
    let [first, second] = [0, 1].map(|column| {
        rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(WIDEST_COLUMN)
    });
    let mut out = stdout();
    for [label, class, id] in rows {
        writeln!(out, "{label:first$}  {class:second$}  {id}")?;
    }
    Ok(out.flush()?)
}
