//! Motive's header, in which several rows stand over the columns of many bodies side by side.

use super::column::Role;
use super::error::{Result, unusable};
use super::header::{Header, Heading};
use super::records::Record;

/// Gives each heading its body and its meaning if the lines `above` are Motive's, and says so.
pub(super) fn join_rows(header: &mut Header, above: &[Record]) -> Result<bool> {
    let title = above.iter().position(|line| line.get(0).eq_ignore_ascii_case(b"Format Version"));
    let Some([settings, types, names, .., quantities]) = title.map(|at| &above[at..]) else {
        return Ok(false);
    };
    let setting = |key: &str| {
        let at = settings.iter().position(|cell| cell.eq_ignore_ascii_case(key.as_bytes()))?;
        Some(settings.text(at + 1).to_lowercase())
    };
    for (key, wanted) in [("Rotation Type", "quaternion"), ("Coordinate Space", "global")] {
        if let Some(found) = setting(key).filter(|found| found != wanted) {
            return unusable(format!("its {key} is {found}; export it from Motive as {wanted}"));
        }
    }
    let is_body = |kind: &[u8]| matches!(kind, b"Rigid Body" | b"Bone");
    let has_bodies = types.iter().any(is_body);
    header.0.resize_with(header.0.len().max(types.len()), Heading::default);
    for (column, heading) in header.0.iter_mut().enumerate() {
        if !matches!(heading.role, Some(Role::Time | Role::Frame)) {
            let kind = types.get(column);
            *heading = Heading::new(format!("{} {}", quantities.text(column), heading.text));
            heading.role.take_if(|_| if has_bodies { !is_body(kind) } else { kind != b"Marker" });
            heading.body = names.text(column);
            heading.unit = setting("Length Units");
        }
    }
    Ok(true)
}
