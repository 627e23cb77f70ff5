//! Telling a known layout by positive evidence.

use glam::DVec4;
use itertools::Itertools;

use super::column::{QUATERNION, Role};
use super::header::Header;
use super::known::{BY_HEADINGS, BY_ORDER, GUESSES, Known, TABLE};
use super::number::{median, number, time_unit};
use super::options::DecimalMark;
use super::records::Record;
use super::row::{TOLERANCE, rotation_of};
use super::shape::Shape;

type Roles = Vec<(Role, usize)>;

/// The layout that a header shows. It also gets the roles that its headings have there.
pub(super) fn by_header(header: &mut Header, is_comment: bool) -> &'static Known {
    let ordered = BY_ORDER.iter().find(|it| is_comment && header.begins_with(it.1)).map(|it| &it.0);
    let has_all = |known: &&Known| known.evidence.split(' ').all(|it| header.find(it).is_some());
    let known = ordered.or(BY_HEADINGS.iter().find(has_all)).unwrap_or(&TABLE);
    let named = known.columns.iter().map(|&(role, name)| (role, header.find(name)));
    header.assign(&named.filter(|(_, column)| column.is_some()).collect_vec());
    known
}

/// For a file with no header: the layout that it is sure to have, if any, and the likeliest roles.
pub(super) fn by_numbers(shape: &Shape, mark: DecimalMark) -> (Option<&'static Known>, Roles) {
    let misfits = GUESSES.iter().filter_map(|&guess| {
        let misfits = shape.rows.iter().filter_map(|row| misfit(guess, row, mark)).collect_vec();
        (!misfits.is_empty()).then(|| (guess, median(misfits)))
    });
    let best = misfits.filter(|it| it.1 <= TOLERANCE).min_by(|a, b| a.1.total_cmp(&b.1));
    let Some((guess, _)) = best else { return (None, Vec::new()) };
    let unit = time_unit(shape.column(0), mark, None).ok();
    for (known, roles, widths, separators) in BY_ORDER {
        let unordered = |role| if QUATERNION.contains(&role) { Role::Quaternion } else { role };
        let agrees =
            guess.iter().all(|&(role, at)| roles.get(at).copied().map(unordered) == Some(role));
        let is_alike = widths.contains(&shape.width) && separators.contains(&shape.separator);
        if agrees && is_alike && known.time_unit.is_none_or(|usual| Some(usual) == unit) {
            return (Some(known), roles.iter().copied().zip(0..).collect());
        }
    }
    (None, guess.iter().copied().filter(|&(_, column)| column < shape.width).collect())
}

/// How far the row's rotation is from a true one, and a reading with none fits worst. `None` if the
/// row shows nothing, as when it is zeroed.
fn misfit(guess: &[(Role, usize)], row: &Record, mark: DecimalMark) -> Option<f64> {
    let finite = |column| number(row.get(column), mark).filter(|number| number.is_finite());
    let run = |first, len| (first..first + len).map(finite).collect::<Option<Vec<_>>>();
    let mut misfit = TOLERANCE;
    for &(role, column) in guess {
        match role {
            Role::Time | Role::Name => {}
            Role::Matrix => misfit = rotation_of(&run(column, 12)?).map_or(1.0, |_| 0.0),
            Role::Quaternion => {
                let length = DVec4::from_slice(&run(column, 4)?).length();
                misfit = (length > 0.0).then_some((length - 1.0).abs())?;
            }
            _ => _ = finite(column)?,
        }
    }
    Some(misfit)
}
