//! Single values, read the same way from a flag and from a scenario.

use std::time::Duration;

use rps_core::quantity::{format_duration, parse_duration};

use crate::commands::counts::small_count;

const LONGEST_TIME: Duration = Duration::from_secs(7 * 86_400);
pub(super) const MOST_STREAMS: u32 = 1_000_000;

pub(super) fn streams(text: &str) -> Result<u32, String> {
    small_count::<MOST_STREAMS>(text)
}

pub(super) fn connections(text: &str) -> Result<u32, String> {
    small_count::<50_000>(text)
}

pub(super) fn rate(text: &str) -> Result<u32, String> {
    small_count::<100_000_000>(text)
}

pub(super) fn rounds(text: &str) -> Result<u32, String> {
    small_count::<10_000_000>(text)
}

pub(super) fn matches(text: &str) -> Result<u32, String> {
    small_count::<{ u32::MAX }>(text)
}

pub(super) fn time(text: &str) -> Result<Duration, String> {
    match parse_duration(text).map_err(|error| error.to_string())? {
        time if time > LONGEST_TIME => Err(format!("the longest allowed is {}", format_duration(LONGEST_TIME))),
        time => Ok(time),
    }
}

pub(super) fn positive_time(text: &str) -> Result<Duration, String> {
    Some(time(text)?).filter(|time| !time.is_zero()).ok_or_else(|| "it must be longer than 0".into())
}

/// A bare 20 would be 20 seconds, and a threshold that silently never trips.
pub(super) fn latency(text: &str) -> Result<Duration, String> {
    let latency = positive_time(text)?;
    let has_unit = text.trim_end().ends_with(|last: char| last.is_ascii_alphabetic());
    if has_unit { Ok(latency) } else { Err("a latency needs its unit, such as 20ms".into()) }
}

/// From 0 to 1. The sign is required, because 0.5 could be a half or half a percent.
pub(super) fn percentage(text: &str) -> Result<f64, String> {
    let number = text.trim().strip_suffix('%').or((text.trim() == "0").then_some("0"));
    let percent = number.and_then(|number| number.trim_end().parse::<f64>().ok());
    let percent = percent.filter(|percent| (0.0..=100.0).contains(percent));
    percent
        .map(|percent| percent / 100.0)
        .ok_or_else(|| "expected a percentage from 0% to 100%, with its % sign".into())
}
