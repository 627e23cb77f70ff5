//! Numbers and times, as files spell them.

use std::borrow::Cow;

use jiff::{Timestamp, civil, tz::TimeZone};
use rust_decimal::Decimal;

use super::error::{Question, quoted};
use super::options::{DecimalMark, TimeUnit};

/// The cell as Rust spells a number. Beside decimal commas, a point would group thousands.
#[inline]
fn respelled(cell: &[u8], mark: DecimalMark) -> Option<Cow<'_, [u8]>> {
    match mark {
        DecimalMark::Point => Some(cell.into()),
        DecimalMark::Comma if cell.contains(&b'.') || cell.ends_with(b",") => None,
        DecimalMark::Comma => {
            Some(cell.iter().map(|&byte| if byte == b',' { b'.' } else { byte }).collect())
        }
    }
}

/// It may be infinite, or NaN.
#[inline]
pub(super) fn number(cell: &[u8], mark: DecimalMark) -> Option<f64> {
    let parse = |cell| fast_float2::parse::<f64, _>(respelled(cell, mark)?).ok();
    let typeset_negative = || Some(-parse(cell.strip_prefix("\u{2212}".as_bytes())?)?);
    parse(cell).or_else(typeset_negative)
}

pub(super) fn is_number(cell: &[u8]) -> bool {
    number(cell, DecimalMark::Point).or_else(|| number(cell, DecimalMark::Comma)).is_some()
}

/// A number of `unit`s, or a date, in nanoseconds.
pub(super) fn time(cell: &[u8], mark: DecimalMark, unit: TimeUnit) -> Option<i64> {
    respelled(cell, mark).and_then(|text| scaled(&text, unit.size())).or_else(|| date(cell))
}

/// A date with a time, in nanoseconds since 1970; or a time of day, since midnight. A date with no
/// offset is taken for UTC.
fn date(cell: &[u8]) -> Option<i64> {
    // With one colon, it could be hours and minutes, or minutes and seconds.
    let text = str::from_utf8(cell).ok().filter(|text| text.matches(':').count() >= 2)?;
    let in_utc = || TimeZone::UTC.to_timestamp(text.parse().ok()?).ok();
    let nanos = match text.parse::<Timestamp>().ok().or_else(in_utc) {
        Some(date) => date.as_nanosecond(),
        None => text.parse::<civil::Time>().ok()?.duration_since(civil::Time::MIN).as_nanos(),
    };
    nanos.try_into().ok()
}

/// A decimal number times ten to the `power`, rounded. An `f64` would be 238 ns off for today's
/// dates.
fn scaled(text: &[u8], power: u32) -> Option<i64> {
    let text = str::from_utf8(text).ok()?;
    let number = text.parse().or_else(|_| Decimal::from_scientific(text)).ok()?;
    number.checked_mul(10i64.pow(power).into())?.round().try_into().ok()
}

/// The mark of most of these numbers.
pub(super) fn decimal_mark<'a>(
    cells: impl Iterator<Item = &'a [u8]>,
) -> Result<DecimalMark, Question> {
    let marked = cells.filter(|cell| is_number(cell) && cell.iter().any(|it| b".,".contains(it)));
    let (commas, points): (Vec<_>, Vec<_>) = marked.partition(|cell| cell.contains(&b','));
    if commas.len() <= points.len() {
        Ok(DecimalMark::Point)
    } else if commas.iter().all(|cell| could_be_thousands(cell)) {
        let doubt = format!("the comma in {} may group thousands", quoted(commas[0]));
        Err(Question::new("decimal", &doubt, "comma"))
    } else {
        Ok(DecimalMark::Comma)
    }
}

fn could_be_thousands(cell: &[u8]) -> bool {
    let digits = cell.strip_prefix(b"-").unwrap_or(cell);
    matches!(digits, [b'1'..=b'9', .., b',', b'0'..=b'9', b'0'..=b'9', b'0'..=b'9'] if digits.len() <= 7)
}

/// The unit of times that state none: the layout's `usual` one, unless they are dates of our day
/// in another. With no usual one, small times are seconds, and large ones must be such dates.
pub(super) fn time_unit<'a>(
    cells: impl Iterator<Item = &'a [u8]>,
    mark: DecimalMark,
    usual: Option<TimeUnit>,
) -> Result<TimeUnit, Question> {
    use TimeUnit::*;
    const OUR_DAY: std::ops::Range<f64> = 1e9..4e9;
    const LONGEST_STEP_SECONDS: f64 = 60.0;
    /// Whole numbers this far apart are more likely to count something shorter than seconds.
    const SUSPECT_STEP: f64 = 10.0;

    let times: Vec<_> =
        cells.filter_map(|it| number(it, mark)).filter(|it| it.is_finite()).collect();
    let step =
        median(times.windows(2).map(|pair| pair[1] - pair[0]).filter(|it| *it > 0.0).collect());
    let is_suspect = step >= SUSPECT_STEP && times.iter().all(|time| time.fract() == 0.0);
    let time = median(times);
    let units = [(Seconds, 1.0), (Milliseconds, 1e-3), (Microseconds, 1e-6), (Nanoseconds, 1e-9)];
    let is_date = |size| OUR_DAY.contains(&(time * size)) && step * size <= LONGEST_STEP_SECONDS;
    let guess = match (units.into_iter().find(|it| is_date(it.1)), usual) {
        (Some((dated, _)), Some(usual)) if dated != usual => dated,
        (Some((unit, _)), _) => return Ok(unit),
        // TUM's header is also that of files with other times, so seconds are never just assumed.
        (_, Some(usual)) if usual != Seconds => return Ok(usual),
        _ if time.abs() < OUR_DAY.end && !is_suspect => return Ok(Seconds),
        _ if time >= OUR_DAY.start * 1e8 => return Ok(Nanoseconds),
        _ => units.into_iter().find(|it| step * it.1 <= 1.0).map_or(Nanoseconds, |it| it.0),
    };
    let symbol = ["s", "ms", "us", "ns"][guess as usize];
    Err(Question::new("time-unit", "the unit of its times is not certain", symbol))
}

/// The lower one, or zero.
pub(super) fn median(mut numbers: Vec<f64>) -> f64 {
    numbers.sort_by(f64::total_cmp);
    numbers.get(numbers.len().saturating_sub(1) / 2).copied().unwrap_or(0.0)
}
