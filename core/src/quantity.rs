//! Parses counts, sizes, durations and rates as people type them, and formats them to be read.

use std::time::Duration;

/// The error for text that is not the count, size, duration or rate that was asked for.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct InvalidQuantity(String);

impl InvalidQuantity {
    fn not_a_count() -> Self {
        Self("expected a whole number, 0 or more, such as 1000000, 1_000_000 or 1e6".into())
    }

    fn not_a_size() -> Self {
        Self("expected a size such as 16384, 16KiB, 512MiB or 1.5GiB".into())
    }

    fn not_a_duration() -> Self {
        Self("expected a duration such as 10, 10s, 500ms, 1.5m, 1m30s, 2h or 7d".into())
    }

    fn not_a_rate() -> Self {
        Self("expected a rate such as 500, 1e3, 0.5 or 30/m".into())
    }
}

const NANOS_PER_MICROSECOND: u128 = 1_000;
const NANOS_PER_MILLISECOND: u128 = 1_000_000;
const NANOS_PER_SECOND: u128 = 1_000_000_000;
const NANOS_PER_MINUTE: u128 = 60 * NANOS_PER_SECOND;
const NANOS_PER_HOUR: u128 = 60 * NANOS_PER_MINUTE;
const NANOS_PER_DAY: u128 = 24 * NANOS_PER_HOUR;

/// The units that [`format_duration`] chooses from, longest first, with their nanoseconds.
const WRITTEN_UNITS: [(&str, u128); 5] = [
    ("d", NANOS_PER_DAY),
    ("h", NANOS_PER_HOUR),
    ("m", NANOS_PER_MINUTE),
    ("s", NANOS_PER_SECOND),
    ("ms", NANOS_PER_MILLISECOND),
];

/// The nanoseconds in the unit of time called `name`, if there is such a unit.
fn nanos_in_unit(name: &str) -> Option<u128> {
    match name {
        "d" | "day" | "days" => Some(NANOS_PER_DAY),
        "h" | "hr" | "hrs" | "hour" | "hours" => Some(NANOS_PER_HOUR),
        "m" | "min" | "mins" | "minute" | "minutes" => Some(NANOS_PER_MINUTE),
        "s" | "sec" | "secs" | "second" | "seconds" => Some(NANOS_PER_SECOND),
        "ms" | "msec" | "millisecond" | "milliseconds" => Some(NANOS_PER_MILLISECOND),
        // The micro sign (U+00B5) and the Greek letter mu (U+03BC) look alike, so both are read.
        "us" | "\u{b5}s" | "\u{3bc}s" => Some(NANOS_PER_MICROSECOND),
        "ns" => Some(1),
        _ => None,
    }
}

/// A decimal number held as an exact fraction, because a float would round a 64-bit seed.
struct Decimal {
    numerator: u128,
    denominator: u128,
}

impl Decimal {
    /// The most digits after the point. With no more than these, a numerator that has saturated
    /// still gives a value too large for 64 bits.
    const MAX_FRACTION_DIGITS: usize = 19;

    /// Parses a number such as `12`, `1_000`, `1.5` or `2.5e3`. A value that is too large to hold
    /// saturates, which puts it past every caller's limit.
    fn parse(text: &str) -> Option<Self> {
        let text = text.replace('_', "");
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((&text, "0"));
        let exponent: u32 = exponent.parse().ok()?;
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        if whole.is_empty() && fraction.is_empty() {
            return None;
        }
        let fraction = fraction.trim_end_matches('0');
        if fraction.len() > Self::MAX_FRACTION_DIGITS {
            return None;
        }

        let mut digits: u128 = 0;
        for character in whole.chars().chain(fraction.chars()) {
            let digit = character.to_digit(10)?;
            digits = digits.saturating_mul(10).saturating_add(digit.into());
        }
        Some(Self {
            numerator: digits.saturating_mul(10u128.saturating_pow(exponent)),
            denominator: 10u128.pow(fraction.len() as u32),
        })
    }

    /// As [`Self::parse`], but a whole number may have commas between its thousands. A comma
    /// anywhere else may be a decimal comma, so it makes the parse fail.
    fn parse_grouped(text: &str) -> Option<Self> {
        if is_grouped_by_thousands(text) {
            Self::parse(&text.replace(',', ""))
        } else {
            Self::parse(text)
        }
    }

    fn is_whole(&self) -> bool {
        self.numerator.is_multiple_of(self.denominator)
    }
}

fn is_all_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether `text` is a whole number with commas between its thousands, such as `12,345,678`.
fn is_grouped_by_thousands(text: &str) -> bool {
    let mut groups = text.split(',');
    let first = groups.next().unwrap_or_default();
    let is_first_valid =
        (1..=3).contains(&first.len()) && !first.starts_with('0') && is_all_digits(first);
    is_first_valid && groups.all(|group| group.len() == 3 && is_all_digits(group))
}

/// Parses a count such as `1000000`, `1,000,000`, `1_000_000` or `1e6`, up to `max`.
pub fn parse_count_up_to(text: &str, max: u64) -> Result<u64, InvalidQuantity> {
    let text = text.trim();
    let number = Decimal::parse_grouped(text).ok_or_else(InvalidQuantity::not_a_count)?;
    let count = number.numerator / number.denominator;
    if count > u128::from(max) {
        return Err(InvalidQuantity(format!("the largest allowed is {max}")));
    }
    // "1.000" is a thousand in much of the world, so it is not silently read as 1.
    let has_point_without_exponent = text.contains('.') && !text.contains(['e', 'E']);
    if has_point_without_exponent || !number.is_whole() {
        return Err(InvalidQuantity::not_a_count());
    }
    Ok(count as u64)
}

/// Parses a count that fits in 64 bits.
pub fn parse_u64(text: &str) -> Result<u64, InvalidQuantity> {
    parse_count_up_to(text, u64::MAX)
}

/// Parses a count that fits in 32 bits.
pub fn parse_u32(text: &str) -> Result<u32, InvalidQuantity> {
    let count = parse_count_up_to(text, u32::MAX.into())?;
    Ok(count as u32)
}

/// The units of a size, largest first, with their bytes.
const SIZE_UNITS: [(&str, u64); 4] = [
    ("TiB", 1 << 40),
    ("GiB", 1 << 30),
    ("MiB", 1 << 20),
    ("KiB", 1 << 10),
];

/// The bytes in the unit called `name`. As with Docker and Java, `g` and `GB` both mean GiB.
fn bytes_in_unit(name: &str) -> Option<u64> {
    match name.to_ascii_lowercase().as_str() {
        "" | "b" => Some(1),
        "k" | "kb" | "ki" | "kib" => Some(1 << 10),
        "m" | "mb" | "mi" | "mib" => Some(1 << 20),
        "g" | "gb" | "gi" | "gib" => Some(1 << 30),
        "t" | "tb" | "ti" | "tib" => Some(1 << 40),
        _ => None,
    }
}

/// Parses a size such as `16384`, `512M`, `1.5g` or `2 GiB`, and returns its whole bytes.
pub fn parse_size(text: &str) -> Result<u64, InvalidQuantity> {
    let text = text.trim();
    let number = text.trim_end_matches(char::is_alphabetic);
    let unit = bytes_in_unit(&text[number.len()..]).ok_or_else(InvalidQuantity::not_a_size)?;
    let number = number.trim_end();
    refuse_thousands_point(number)?;
    let number = Decimal::parse_grouped(number).ok_or_else(InvalidQuantity::not_a_size)?;
    if unit == 1 && !number.is_whole() {
        return Err(InvalidQuantity::not_a_size());
    }
    let bytes = number.numerator.saturating_mul(unit.into()) / number.denominator;
    u64::try_from(bytes).map_err(|_| InvalidQuantity("the size is too large".into()))
}

/// Formats a size in the largest unit that divides it, so that [`parse_size`] reads it back.
pub fn format_size(bytes: u64) -> String {
    match SIZE_UNITS
        .iter()
        .find(|(_, unit)| bytes.is_multiple_of(*unit))
    {
        Some((name, unit)) => format!("{} {name}", bytes / unit),
        None => format!("{bytes} B"),
    }
}

/// One number of a duration with its unit, such as the `30s` of `1m30s`.
struct DurationTerm {
    number: Decimal,
    unit_nanos: u128,
}

impl DurationTerm {
    /// Parses the term that `text` starts with, and returns it with the text that follows.
    fn parse_first(text: &str) -> Option<(Self, &str)> {
        // No unit begins with an `e`, so an `e` after a digit belongs to the number's exponent.
        let unit_start = text.find(|letter: char| letter.is_alphabetic() && letter != 'e')?;
        let (number, after_number) = text.split_at(unit_start);
        let unit_length = after_number
            .find(|letter: char| !letter.is_alphabetic())
            .unwrap_or(after_number.len());
        let (unit, rest) = after_number.split_at(unit_length);
        let term = Self {
            number: Decimal::parse(number.trim())?,
            unit_nanos: nanos_in_unit(unit)?,
        };
        Some((term, rest))
    }

    fn nanos(&self) -> u128 {
        self.number.numerator.saturating_mul(self.unit_nanos) / self.number.denominator
    }
}

/// Parses a number of seconds (`10`), or numbers with the units `d`, `h`, `m`, `s`, `ms`, `us` and
/// `ns`, longest first (`1.5m`, `1m30s`). A unit may be spelled out (`30min`, `2 hours`).
pub fn parse_duration(text: &str) -> Result<Duration, InvalidQuantity> {
    let mut text = text.trim().to_ascii_lowercase();
    let is_bare_number = Decimal::parse(&text).is_some();
    if is_bare_number {
        text.push('s');
    }

    let mut rest = text.as_str();
    let mut total_nanos: u128 = 0;
    let mut previous_unit_nanos = u128::MAX;
    loop {
        let (term, after_term) =
            DurationTerm::parse_first(rest).ok_or_else(InvalidQuantity::not_a_duration)?;
        if term.unit_nanos >= previous_unit_nanos {
            return Err(InvalidQuantity::not_a_duration());
        }
        previous_unit_nanos = term.unit_nanos;
        total_nanos = total_nanos.saturating_add(term.nanos());
        rest = after_term;
        if rest.is_empty() {
            break;
        }
    }

    match u64::try_from(total_nanos) {
        Ok(nanos) => Ok(Duration::from_nanos(nanos)),
        Err(_) => Err(InvalidQuantity(
            "the longest allowed is about 584 years".into(),
        )),
    }
}

/// Parses a rate, and returns how many that is each second. The text is a number for each second
/// (`500`, `0.5`), or for each of some other period (`30/m`, `5/100ms`).
pub fn parse_rate(text: &str) -> Result<f64, InvalidQuantity> {
    let (number, period) = text.split_once('/').unwrap_or((text, "s"));
    let number = number.trim();
    let count = Decimal::parse(number).ok_or_else(InvalidQuantity::not_a_rate)?;

    refuse_thousands_point(number)?;
    let period = parse_period(period.trim()).ok_or_else(InvalidQuantity::not_a_rate)?;
    Ok(count.numerator as f64 / count.denominator as f64 / period.as_secs_f64())
}

/// Refuses a number such as `1.500`, which is one and a half to some people, and fifteen hundred to
/// others.
fn refuse_thousands_point(number: &str) -> Result<(), InvalidQuantity> {
    let Some((whole, fraction)) = number.split_once('.') else {
        return Ok(());
    };
    let could_be_thousands = (1..=3).contains(&whole.len()) && !whole.starts_with('0');
    if could_be_thousands && fraction.len() == 3 && is_all_digits(fraction) {
        return Err(InvalidQuantity(format!(
            "{number} has two readings; write {whole}{fraction} or {number}0"
        )));
    }
    Ok(())
}

/// Parses what follows the slash of a rate: a duration above zero, or a unit alone for one of it.
fn parse_period(text: &str) -> Option<Duration> {
    let period = if text.starts_with(char::is_alphabetic) {
        parse_duration(&format!("1{text}"))
    } else {
        parse_duration(text)
    };
    period.ok().filter(|period| !period.is_zero())
}

/// Formats a duration in the longest unit that divides it, so that [`parse_duration`] reads it
/// back.
pub fn format_duration(duration: Duration) -> String {
    if duration.is_zero() {
        return "0s".into();
    }
    let nanos = duration.as_nanos();
    for (unit, unit_nanos) in WRITTEN_UNITS {
        if nanos.is_multiple_of(unit_nanos) {
            return format!("{}{unit}", nanos / unit_nanos);
        }
    }
    // The digits come from integers, because a float would round a long duration.
    let seconds = format!("{}.{:09}", duration.as_secs(), duration.subsec_nanos());
    format!("{}s", seconds.trim_end_matches('0'))
}

/// Formats a count with commas between the thousands.
pub fn format_count(count: u64) -> String {
    if count < 1000 {
        return count.to_string();
    }
    format!("{},{:03}", format_count(count / 1000), count % 1000)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn counts_are_read_exactly() {
        for (text, count) in [
            ("0", 0),
            ("1000000", 1_000_000),
            ("1_000_000", 1_000_000),
            ("1,000,000", 1_000_000),
            (" 100,000", 100_000),
            ("1e6", 1_000_000),
            ("1E+6", 1_000_000),
            (" 2.5e3 ", 2_500),
            ("18446744073709551615", u64::MAX),
            ("1.8446744073709551615e19", u64::MAX),
        ] {
            assert_eq!(parse_u64(text), Ok(count), "{text}");
        }
    }

    #[test]
    fn sizes_are_read_as_people_type_them() {
        for (text, shown) in [
            ("16384", "16 KiB"),
            ("16,384 B", "16 KiB"),
            ("16Ki", "16 KiB"),
            (" 2 gb ", "2 GiB"),
            ("1.5g", "1536 MiB"),
            ("512M", "512 MiB"),
            ("1e3", "1000 B"),
            ("0.1KB", "102 B"),
        ] {
            assert_eq!(format_size(parse_size(text).unwrap()), shown);
        }
        for text in [
            "",
            "KB",
            "1.5",
            "-1g",
            "1,5g",
            "1.500MB",
            "2 gigs",
            "inf",
            "nan g",
            "16 é",
            "1e99",
            "99999999TB",
        ] {
            assert!(parse_size(text).is_err(), "{text}");
        }
    }

    #[test]
    fn anything_else_is_not_a_count() {
        for text in [
            "", "-1", "1.5", "1.000", "1,5", "0,500", "1000,000", ",000", "1,000.0", "1e-3", "e6",
            "1e", "ten", "0x10", "1.25e1", "_", ".",
        ] {
            let error = parse_u64(text).unwrap_err().to_string();
            assert!(error.starts_with("expected a whole number"), "{text}");
        }
        for text in ["18446744073709551616", "1e20", "1e999999"] {
            assert_eq!(
                parse_u64(text).unwrap_err().to_string(),
                "the largest allowed is 18446744073709551615"
            );
        }
        assert_eq!(
            parse_u32("1e10").unwrap_err().to_string(),
            "the largest allowed is 4294967295"
        );
    }

    #[test]
    fn durations_are_read_with_or_without_a_unit() {
        for (text, millis) in [
            ("10", 10_000),
            ("10s", 10_000),
            ("1.5m", 90_000),
            ("250ms", 250),
            (".5", 500),
            ("2 H", 7_200_000),
            ("7d", 604_800_000),
            ("1m30s", 90_000),
            ("1H 1m 1.5s", 3_661_500),
            ("30min", 1_800_000),
            ("1 Hour 1 minute 2 seconds", 3_662_000),
            ("1e3ms", 1_000),
            ("2000us", 2),
            ("2000µs", 2),
            ("1ms1e6ns", 2),
        ] {
            assert_eq!(
                parse_duration(text),
                Ok(Duration::from_millis(millis)),
                "{text}"
            );
        }
        for text in [
            "", "s", "-1s", "10x", "1m30", "30s1m", "1s1s", "1m1min", "1 month", "1,500s", "1 2s",
            "inf", "NaN", "1e30d",
        ] {
            assert!(parse_duration(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_rate_may_have_a_fraction_or_a_unit_of_time() {
        for (text, rate) in [
            ("1e3", 1e3),
            ("1_000", 1e3),
            ("0.5", 0.5),
            ("0.125", 0.125),
            ("50/s", 50.0),
            ("30 / m", 0.5),
            ("5/100ms", 50.0),
        ] {
            assert_eq!(parse_rate(text), Ok(rate), "{text}");
        }
        for text in [
            "", "-1", "1.000", "1.500/s", "1,5", "5/", "5/0s", "5/x", "inf",
        ] {
            assert!(parse_rate(text).is_err(), "{text}");
        }
    }

    #[test]
    fn quantities_are_written_for_people() {
        assert_eq!(
            [0, 999, 1_000, 1_002_003].map(format_count),
            ["0", "999", "1,000", "1,002,003"]
        );
        let written = [0, 1_500, 90_000, 600_000]
            .map(|millis| format_duration(Duration::from_millis(millis)));
        assert_eq!(written, ["0s", "1500ms", "90s", "10m"]);
        assert_eq!(format_duration(Duration::new(10, 500_000)), "10.0005s");
        assert_eq!(
            format_duration(Duration::from_nanos(u64::MAX)),
            "18446744073.709551615s"
        );
    }

    proptest! {
        #![proptest_config(crate::seeded_proptest(512))]

        #[test]
        fn a_written_duration_reads_back(millis in 0..10_000_000_000u64, nanos: u64) {
            for duration in [Duration::from_millis(millis), Duration::from_nanos(nanos)] {
                prop_assert_eq!(parse_duration(&format_duration(duration)), Ok(duration));
            }
        }

        #[test]
        fn a_count_that_is_accepted_is_the_number_a_float_sees(text in "[0-9._eE+é-]{0,8}") {
            if let Ok(count) = parse_u64(&text) {
                prop_assert_eq!(text.replace('_', "").parse::<f64>(), Ok(count as f64));
            }
        }
    }
}
