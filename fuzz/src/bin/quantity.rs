//! Compares the parsers of counts, sizes and durations with reference ones that use big integers, and so
//! cannot overflow. It also checks that what is formatted parses back.
#![no_main]

use std::time::Duration;

use num_bigint::BigUint;
use rps_core::quantity::{
    format_count, format_duration, format_size, parse_count_up_to, parse_duration, parse_rate,
    parse_size, parse_u32, parse_u64,
};

/// The most digits after the point that a number may have, not counting trailing zeros.
const MAX_DECIMALS: usize = 19;
/// Exponents are capped at this. A larger one is just as far past every limit, and slower to
/// compute.
const MAX_EXPONENT: u32 = 99;
/// Units are matched by suffix in this order, so `ms` must come before `s`.
const NANOS_PER_UNIT: [(&str, u64); 9] = [
    ("ns", 1),
    ("us", 1_000),
    ("\u{b5}s", 1_000),
    ("\u{3bc}s", 1_000),
    ("ms", 1_000_000),
    ("s", 1_000_000_000),
    ("m", 60_000_000_000),
    ("h", 3_600_000_000_000),
    ("d", 86_400_000_000_000),
];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    fuzz(input);
});

/// The input is tried both as text to parse, and as a number to format.
fn fuzz(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let number = rps_fuzz::number(input);

    check_count(&text, number);
    check_size(&text);
    assert_eq!(
        parse_duration(&text).ok(),
        reference_duration(&text),
        "{text:?}"
    );
    if let Ok(rate) = parse_rate(&text) {
        assert!(rate.is_finite() && rate >= 0.0, "{text:?}");
    }

    assert_eq!(parse_u64(&format_count(number)), Ok(number));
    assert_eq!(parse_size(&format_size(number)), Ok(number));
    let duration = Duration::from_nanos(number);
    assert_eq!(parse_duration(&format_duration(duration)), Ok(duration));
}

/// Checks `text` as a count of 64 bits, of 32 bits, and of at most `max`.
fn check_count(text: &str, max: u64) {
    let expected = reference_count(text);
    assert_eq!(parse_u64(text).ok(), expected, "{text:?}");
    let expected_u32 = expected.and_then(|count| u32::try_from(count).ok());
    assert_eq!(parse_u32(text).ok(), expected_u32, "{text:?}");
    let expected_up_to_max = expected.filter(|&count| count <= max);
    assert_eq!(
        parse_count_up_to(text, max).ok(),
        expected_up_to_max,
        "{text:?}"
    );
}

/// Checks that an accepted size is its number times its unit, and that any count is a size.
fn check_size(text: &str) {
    let text = text.trim();
    let Ok(bytes) = parse_size(text) else {
        assert_eq!(reference_count(text), None, "{text:?}");
        return;
    };
    let number = text.trim_end_matches(char::is_alphabetic);
    let unit = text[number.len()..].to_ascii_lowercase();
    let power = "bkmgt".find(unit.chars().next().unwrap_or('b')).unwrap();
    let number = Fraction::parse(number.replace(',', "").trim()).unwrap();
    let expected = (number.numerator << (10 * power)) / number.denominator;
    assert_eq!(BigUint::from(bytes), expected, "{text:?}");
}

/// The exact value of a decimal number.
struct Fraction {
    numerator: BigUint,
    denominator: BigUint,
}

impl Fraction {
    fn parse(text: &str) -> Option<Self> {
        let text = text.replace('_', "").to_ascii_lowercase();
        // The standard library judges the syntax, but it also allows a sign, `inf` and `nan`.
        let starts_like_a_number =
            text.starts_with(|first: char| first.is_ascii_digit() || first == '.');
        if !starts_like_a_number || text.parse::<f64>().is_err() {
            return None;
        }
        let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
        let (_, decimals) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        if decimals.trim_end_matches('0').len() > MAX_DECIMALS {
            return None;
        }
        let digits: BigUint = mantissa.replace('.', "").parse().ok()?;
        let exponent = exponent.parse::<u32>().ok()?.min(MAX_EXPONENT);
        let ten = BigUint::from(10u8);
        Some(Self {
            numerator: digits * ten.pow(exponent),
            denominator: ten.pow(decimals.len() as u32),
        })
    }
}

fn reference_count(text: &str) -> Option<u64> {
    let Fraction {
        numerator,
        denominator,
    } = Fraction::parse(text.replace(',', "").trim())?;
    let is_whole = &numerator % &denominator == BigUint::ZERO;
    let count = u64::try_from(numerator / denominator).ok()?;
    // Commas are allowed only exactly where formatting the count would put them.
    let has_misplaced_commas = text.contains(',') && format_count(count) != text.trim();
    let point_may_mark_thousands = text.contains('.') && !text.contains(['e', 'E']);
    if !is_whole || has_misplaced_commas || point_may_mark_thousands {
        return None;
    }
    Some(count)
}

/// Replaces each unit that is spelled out in `text` with its short name.
fn with_short_units(text: &str) -> String {
    let characters: Vec<char> = text.chars().collect();
    let mut shortened = String::new();
    for run in characters.chunk_by(|one, next| one.is_alphabetic() == next.is_alphabetic()) {
        let word = String::from_iter(run);
        shortened += match word.as_str() {
            "day" | "days" => "d",
            "hr" | "hrs" | "hour" | "hours" => "h",
            "min" | "mins" | "minute" | "minutes" => "m",
            "sec" | "secs" | "second" | "seconds" => "s",
            "msec" | "millisecond" | "milliseconds" => "ms",
            other => other,
        };
    }
    shortened
}

/// Removes the unit that `text` ends with. Returns the text before it, and the unit's nanoseconds.
fn strip_unit(text: &str) -> Option<(&str, u64)> {
    for (unit, nanos) in NANOS_PER_UNIT {
        if let Some(before_unit) = text.strip_suffix(unit) {
            return Some((before_unit, nanos));
        }
    }
    None
}

/// Parses a duration from its end, where the product's parser starts from the beginning. Each unit
/// must therefore be longer than the one that was read before it.
fn reference_duration(text: &str) -> Option<Duration> {
    let mut text = with_short_units(&text.trim().to_ascii_lowercase());
    if Fraction::parse(&text).is_some() {
        text.push('s');
    }
    let mut rest = text.as_str();
    let mut total_nanos = BigUint::ZERO;
    let mut previous_unit_nanos = 0;
    loop {
        let (before_unit, unit_nanos) = strip_unit(rest)?;
        if unit_nanos <= previous_unit_nanos {
            return None;
        }
        previous_unit_nanos = unit_nanos;
        // The number reaches back to the nearest letter, unless that is the `e` of an exponent.
        rest = before_unit.trim_end_matches(|last: char| !last.is_alphabetic() || last == 'e');
        let number = Fraction::parse(before_unit[rest.len()..].trim())?;
        total_nanos += number.numerator * unit_nanos / number.denominator;
        if rest.is_empty() {
            break;
        }
    }
    let nanos = u64::try_from(total_nanos).ok()?;
    Some(Duration::from_nanos(nanos))
}
