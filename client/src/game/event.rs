//! The server's responses, checked once into values that cannot be wrong. Their JSON form is
//! what `--json` prints.

use std::time::Duration;

use rps_core::{
    Outcome, Throw, Variant,
    game::{FinishReason, Length, Score},
    text::printable,
};
use rps_proto::v1::{self, play_match_response::Event as Wire};
use serde::{Serialize, Serializer};

use crate::failure::Failure;

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Timed {
    #[serde(flatten)]
    pub(crate) event: Event,
    #[serde(serialize_with = "optional_seconds", skip_serializing_if = "Option::is_none")]
    pub(crate) time_left: Option<Duration>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub(crate) enum Event {
    Waiting(Waiting),
    Started(Started),
    Locked(Fixed),
    Accepted(Fixed),
    Round(Round),
    Presence(Presence),
    Rejected { reason: String, message: String },
    Finished(Finished),
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Waiting {
    pub(crate) code: String,
    pub(crate) resume_token: String,
    /// Where others reach the server.
    pub(crate) address: String,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Started {
    pub(crate) match_id: String,
    pub(crate) player_name: String,
    pub(crate) opponent_name: String,
    pub(crate) player_is_guest: bool,
    pub(crate) opponent_is_guest: bool,
    pub(crate) variant: Variant,
    #[serde(serialize_with = "seconds")]
    pub(crate) turn_time: Duration,
    #[serde(flatten)]
    pub(crate) length: Length,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) resume_token: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) watch_code: String,
    #[serde(skip)]
    pub(crate) address: String,
    #[serde(skip)]
    pub(crate) rounds_played: u32,
    #[serde(skip)]
    pub(crate) next_round: u32,
}

impl Started {
    /// Both names, each with what marks it as a guest's. Players need no telling about themselves.
    pub(crate) fn marked_names(&self) -> [(&str, &'static str); 2] {
        [(&self.player_name, self.player_is_guest && self.is_watched()), (&self.opponent_name, self.opponent_is_guest)]
            .map(|(name, is_guest)| (name.as_str(), super::wording::guest_mark(name, is_guest)))
    }

    pub(crate) fn is_against_bot(&self) -> bool {
        self.watch_code.is_empty()
    }

    pub(crate) fn is_watched(&self) -> bool {
        !self.is_against_bot() && self.resume_token.is_empty()
    }
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Fixed {
    pub(crate) round: u32,
    pub(crate) commitment: String,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Round {
    pub(crate) number: u32,
    pub(crate) yours: Throw,
    pub(crate) theirs: Throw,
    pub(crate) outcome: Outcome,
    pub(crate) score: Score,
    pub(crate) salt: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) your_salt: String,
    /// The opponent's commitment came before my throw left, and held.
    #[serde(skip)]
    pub(crate) proven: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Presence {
    pub(crate) opponent_away: bool,
    pub(crate) player_away: bool,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Finished {
    pub(crate) outcome: Outcome,
    pub(crate) score: Score,
    pub(crate) reason: FinishReason,
}

impl Timed {
    /// None for a heartbeat, and for a kind that a later server added. `address` is the one that
    /// was dialled, for a server that does not know its own.
    pub(super) fn read(response: v1::PlayMatchResponse, address: &str) -> Result<Option<Self>, Failure> {
        let address = |public: &str| printable(if public.is_empty() { address } else { public });
        let event = match response.event {
            Some(Wire::Waiting(waiting)) => Event::Waiting(Waiting {
                code: printable(&waiting.code),
                resume_token: printable(&waiting.resume_token),
                address: address(&waiting.public_address),
            }),
            Some(Wire::Started(started)) => Event::Started(Started {
                match_id: printable(&started.match_id),
                player_name: printable(&started.player_name),
                opponent_name: printable(&started.opponent_name),
                player_is_guest: started.player_is_guest,
                opponent_is_guest: started.opponent_is_guest,
                variant: v1::Variant::read(started.variant)?,
                turn_time: started.turn_time.unwrap_or_default().try_into().map_err(Failure::bad_answer)?,
                length: started.length.ok_or_else(|| Failure::bad_answer("the match has no length"))?.into(),
                resume_token: printable(&started.resume_token),
                watch_code: printable(&started.watch_code),
                address: address(&started.public_address),
                rounds_played: started.rounds_played,
                next_round: started.next_round,
            }),
            Some(Wire::Locked(locked)) => {
                Event::Locked(Fixed { round: locked.round, commitment: printable(&locked.commitment) })
            }
            Some(Wire::Accepted(accepted)) => {
                Event::Accepted(Fixed { round: accepted.round, commitment: printable(&accepted.commitment) })
            }
            Some(Wire::Round(round)) => Event::Round(Round {
                number: round.number,
                yours: v1::Throw::read(round.yours)?,
                theirs: v1::Throw::read(round.theirs)?,
                outcome: v1::Outcome::read(round.outcome)?,
                score: round.score.unwrap_or_default().into(),
                salt: printable(&round.salt),
                your_salt: printable(&round.your_salt),
                proven: false,
            }),
            Some(Wire::Presence(presence)) => {
                Event::Presence(Presence { opponent_away: presence.opponent_away, player_away: presence.player_away })
            }
            Some(Wire::Rejected(rejected)) => {
                Event::Rejected { reason: printable(&rejected.reason), message: printable(&rejected.message) }
            }
            Some(Wire::Finished(finished)) => Event::Finished(Finished {
                outcome: v1::Outcome::read(finished.outcome)?,
                score: finished.score.unwrap_or_default().into(),
                reason: v1::FinishReason::read(finished.reason)?,
            }),
            _ => return Ok(None),
        };
        Ok(Some(Self { event, time_left: response.time_left.and_then(|left| left.try_into().ok()) }))
    }
}

impl From<rps_proto::InvalidEnum> for Failure {
    fn from(error: rps_proto::InvalidEnum) -> Self {
        Self::bad_answer(error)
    }
}

fn seconds<S: Serializer>(duration: &Duration, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_f64(duration.as_millis() as f64 / 1e3)
}

fn optional_seconds<S: Serializer>(duration: &Option<Duration>, serializer: S) -> Result<S::Ok, S::Error> {
    seconds(&duration.unwrap_or_default(), serializer)
}
