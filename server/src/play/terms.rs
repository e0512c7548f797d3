//! Checking what `start` asks for against the server's limits.

use std::time::Duration;

use rps_core::{
    game::{Length, Settings},
    quantity::format_count,
    text::{self, InvalidName},
};
use rps_proto::v1::{self, start};
use tonic::Status;

use crate::{Config, errors};

/// The turn times that a kind of match allows.
pub(crate) struct TurnTimes {
    pub(crate) default: Duration,
    pub(crate) longest: Duration,
    pub(crate) flag: &'static str,
}

pub(crate) fn settings(start: &v1::Start, turn_times: TurnTimes, config: &Config) -> Result<Settings, Status> {
    let count = |field, count| match count {
        0 => Err(errors::invalid(field, "it must be at least 1")),
        count if count > config.max_rounds => {
            Err(errors::over_limit(field, format_count(config.max_rounds.into()), "--max-rounds"))
        }
        count => Ok(count),
    };
    let length = match start.length {
        Some(start::Length::Rounds(rounds)) => Length::Rounds(count("rounds", rounds)?),
        Some(start::Length::FirstTo(wins)) => Length::FirstTo(count("first_to", wins)?),
        _ => Length::default(),
    };
    let turn_time = match start.turn_time {
        Some(asked) => errors::read_duration("turn_time", asked, turn_times.longest, turn_times.flag)?,
        None => turn_times.default.min(turn_times.longest),
    };
    if turn_time < Duration::from_millis(1) {
        return Err(errors::invalid("turn_time", "it must be at least 1ms; leave it unset for the default"));
    }
    Ok(Settings::new(errors::read_variant(start.variant)?, length, turn_time, config.max_rounds))
}

pub(crate) fn player_name(field: &str, typed: &str, config: &Config) -> Result<String, Status> {
    match text::player_name(typed, config.max_name_length as usize) {
        Ok(name) => Ok(name.to_owned()),
        Err(InvalidName::TooLong(limit)) => {
            Err(errors::over_limit(field, format_args!("{limit} characters"), "--max-name-length"))
        }
        Err(error) => Err(errors::invalid(field, error)),
    }
}
