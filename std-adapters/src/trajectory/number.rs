//! Numbers and times, as files spell them.

use std::borrow::Cow;
use std::time::SystemTime;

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
    fast_float2::parse(respelled(cell, mark)?).ok().or_else(|| typeset_negative(cell, mark))
}

#[cold]
fn typeset_negative(cell: &[u8], mark: DecimalMark) -> Option<f64> {
    let plain = [b"-", cell.strip_prefix("\u{2212}".as_bytes())?].concat();
    fast_float2::parse(respelled(&plain, mark)?).ok()
}

pub(super) fn is_number(cell: &[u8]) -> bool {
    number(cell, DecimalMark::Point).or_else(|| number(cell, DecimalMark::Comma)).is_some()
}

/// A number of `unit`s, or a date, in nanoseconds.
pub(super) fn time(cell: &[u8], mark: DecimalMark, unit: TimeUnit) -> Option<i64> {
    respelled(cell, mark).and_then(|text| scaled(&text, unit.size())).or_else(|| date(cell))
}

/// RFC 3339, in nanoseconds since 1970. A date with no offset is taken for UTC.
pub(super) fn date(cell: &[u8]) -> Option<i64> {
    const DAY_LEN: usize = "2024-01-31".len();
    let text = str::from_utf8(cell).ok()?;
    let (local, offset) =
        text.split_at(text.rfind(['+', '-']).filter(|at| *at > DAY_LEN).unwrap_or(text.len()));
    let hhmm = if offset.is_empty() {
        0
    } else {
        offset.replace(':', "").parse::<i16>().ok().filter(|_| offset.len() >= 5)?
    };
    let since =
        humantime::parse_rfc3339_weak(local).ok()?.duration_since(SystemTime::UNIX_EPOCH).ok()?;
    let minutes_ahead = i64::from(hhmm / 100 * 60 + hhmm % 100);
    i64::try_from(since.as_nanos()).ok()?.checked_sub(minutes_ahead * 60_000_000_000)
}

/// A decimal number times ten to the `power`, rounded. An `f64` would be 238 ns off for today's
/// dates.
fn scaled(text: &[u8], power: u32) -> Option<i64> {
    let (is_negative, text) = match text {
        [b'-', rest @ ..] => (true, rest),
        [b'+', rest @ ..] | rest => (false, rest),
    };
    let (whole, rest) = split_digits(text);
    let (fraction, rest) = rest.strip_prefix(b".").map_or((&[][..], rest), split_digits);
    let exponent = match rest {
        _ if whole.is_empty() && fraction.is_empty() => return None,
        [] => 0,
        [b'e' | b'E', exponent @ ..] => str::from_utf8(exponent).ok()?.parse::<i16>().ok()?,
        _ => return None,
    };
    let (mut value, mut wanted) =
        (0i64, whole.len() as i64 + i64::from(exponent) + i64::from(power));
    for digits in [whole, fraction] {
        let (kept, dropped) = digits.split_at(wanted.clamp(0, digits.len() as i64) as usize);
        for digit in kept {
            value = value.checked_mul(10)?.checked_add(i64::from(digit - b'0'))?;
        }
        let rounds_up = wanted >= 0 && dropped.first() >= Some(&b'5');
        value = value.checked_add(rounds_up.into())?;
        wanted -= digits.len() as i64;
    }
    if value != 0 {
        value = value.checked_mul(10i64.checked_pow(wanted.max(0).try_into().ok()?)?)?;
    }
    Some(if is_negative { -value } else { value })
}

fn split_digits(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().position(|byte| !byte.is_ascii_digit()).unwrap_or(text.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_keeps_every_nanosecond() {
        for (text, nanos) in [
            ("1.413393212255760431e+09", Some(1_413_393_212_255_760_431)),
            ("1700000000.0330", Some(1_700_000_000_033_000_000)),
            ("-.5", Some(-500_000_000)),
            ("15E-10", Some(2)),
            ("4e-10", Some(0)),
            ("0e999", Some(0)),
            ("2001-09-09 01:46:40.000000001", Some(1_000_000_000_000_000_001)),
            ("2001-09-08T22:16:40-03:30", Some(1_000_000_000_000_000_000)),
            ("1e10", None),
            ("1.2.3", None),
            ("nan", None),
            (".", None),
        ] {
            assert_eq!(
                time(text.as_bytes(), DecimalMark::Point, TimeUnit::Seconds),
                nanos,
                "{text}"
            );
        }
    }
}
