//! The server's responses, checked once into values that cannot be wrong. Their JSON form is
//! what `--json` prints.

use std::time::Duration;

use rps_core::{
    Outcome, Throw, Variant,
    game::{FinishReason, Length, Score},
    text::printable,
};
use rps_proto::v1::{self, play_match_response::Event as Wire};
use serde::{Serialize, Serializer, ser::SerializeMap};

use crate::failure::Failure;

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub(crate) enum Event {
    Started(Started),
    Locked { round: u32, commitment: String },
    Round(Round),
    Rejected { reason: String, message: String },
    Finished(Finished),
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Started {
    pub(crate) match_id: String,
    pub(crate) opponent_name: String,
    #[serde(serialize_with = "variant")]
    pub(crate) variant: Variant,
    #[serde(serialize_with = "seconds")]
    pub(crate) turn_time: Duration,
    #[serde(flatten, serialize_with = "length")]
    pub(crate) length: Length,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Round {
    pub(crate) number: u32,
    #[serde(serialize_with = "throw")]
    pub(crate) yours: Throw,
    #[serde(serialize_with = "throw")]
    pub(crate) theirs: Throw,
    #[serde(serialize_with = "outcome")]
    pub(crate) outcome: Outcome,
    #[serde(with = "ScoreFields")]
    pub(crate) score: Score,
    pub(crate) salt: String,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Finished {
    #[serde(serialize_with = "outcome")]
    pub(crate) outcome: Outcome,
    #[serde(with = "ScoreFields")]
    pub(crate) score: Score,
    #[serde(serialize_with = "finish_reason")]
    pub(crate) reason: FinishReason,
}

impl Event {
    /// None for a heartbeat, and for a kind that a later server added.
    pub(super) fn read(response: v1::PlayMatchResponse) -> Result<Option<Self>, Failure> {
        Ok(Some(match response.event {
            Some(Wire::Started(started)) => Self::Started(Started {
                match_id: printable(&started.match_id),
                opponent_name: printable(&started.opponent_name),
                variant: v1::Variant::read(started.variant)?,
                turn_time: started.turn_time.unwrap_or_default().try_into().map_err(Failure::bad_answer)?,
                length: started.length.ok_or_else(|| Failure::bad_answer("the match has no length"))?.into(),
            }),
            Some(Wire::Locked(locked)) => {
                Self::Locked { round: locked.round, commitment: printable(&locked.commitment) }
            }
            Some(Wire::Round(round)) => Self::Round(Round {
                number: round.number,
                yours: v1::Throw::read(round.yours)?,
                theirs: v1::Throw::read(round.theirs)?,
                outcome: v1::Outcome::read(round.outcome)?,
                score: round.score.unwrap_or_default().into(),
                salt: printable(&round.salt),
            }),
            Some(Wire::Rejected(rejected)) => {
                Self::Rejected { reason: printable(&rejected.reason), message: printable(&rejected.message) }
            }
            Some(Wire::Finished(finished)) => Self::Finished(Finished {
                outcome: v1::Outcome::read(finished.outcome)?,
                score: finished.score.unwrap_or_default().into(),
                reason: v1::FinishReason::read(finished.reason)?,
            }),
            _ => return Ok(None),
        }))
    }
}

impl From<rps_proto::InvalidEnum> for Failure {
    fn from(error: rps_proto::InvalidEnum) -> Self {
        Self::bad_answer(error)
    }
}

#[derive(Serialize)]
#[serde(remote = "Score")]
struct ScoreFields {
    wins: u32,
    losses: u32,
    draws: u32,
}

/// An enum in JSON is its name in the API, in lower case and without the prefix.
fn lower_case<S: Serializer>(name: &str, prefix: &str, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&name.trim_start_matches(prefix).to_ascii_lowercase())
}

fn variant<S: Serializer>(variant: &Variant, serializer: S) -> Result<S::Ok, S::Error> {
    lower_case(v1::Variant::from(*variant).as_str_name(), "VARIANT_", serializer)
}

fn finish_reason<S: Serializer>(reason: &FinishReason, serializer: S) -> Result<S::Ok, S::Error> {
    lower_case(v1::FinishReason::from(*reason).as_str_name(), "FINISH_REASON_", serializer)
}

fn throw<S: Serializer>(throw: &Throw, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(throw.name())
}

fn outcome<S: Serializer>(outcome: &Outcome, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(outcome.name())
}

fn seconds<S: Serializer>(duration: &Duration, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_f64(duration.as_secs_f64())
}

fn length<S: Serializer>(length: &Length, serializer: S) -> Result<S::Ok, S::Error> {
    let mut fields = serializer.serialize_map(None)?;
    match length {
        Length::Rounds(rounds) => fields.serialize_entry("rounds", rounds)?,
        Length::FirstTo(wins) => fields.serialize_entry("first_to", wins)?,
        _ => {}
    }
    fields.end()
}
