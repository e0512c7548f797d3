//! The events of a match: reading them from the server's responses, and auditing them. Their JSON
//! form is what `rps --json` prints.

use std::time::Duration;

use rps_core::{
    Outcome, Throw, Variant,
    audit::{Audit, Fault, Reveal},
    game::{FinishReason, Length, Score, Settings},
    text::printable,
};
use rps_proto::v1::{self, play_match_response::Event as WireEvent};
use serde::{Serialize, Serializer};

use crate::connection::Error;

/// Something that happened in a match. A session reports each event once, however often the
/// connection is lost. An event's text has no character that could act on a terminal.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Event {
    /// The player has a seat, and is waiting for an opponent to arrive.
    Waiting(Waiting),
    /// The match is on.
    Started(Started),
    /// It is time to [throw](crate::Session::throw).
    #[non_exhaustive]
    YourTurn {
        /// The number of the round to throw in, counted from 1.
        round: u32,
    },
    /// The opponent has thrown. The throw stays hidden, but can no longer be changed.
    Locked(Commitment),
    /// The server has stored your throw. Only a match that can be resumed has this event.
    Accepted(Commitment),
    /// A round was played.
    Round(Round),
    /// Somebody's connection went or came back.
    Presence(Presence),
    /// The server refused a throw, for example because the player had already made a different one
    /// in that round from another device.
    #[non_exhaustive]
    Rejected {
        /// A stable name, such as `THROW_CHANGED`.
        reason: String,
        /// The cause, for a person to read.
        message: String,
    },
    /// The connection is being tried again. There is nothing to do but wait.
    #[non_exhaustive]
    Reconnecting {
        /// The cause, for a person to read.
        cause: String,
    },
    /// The connection is back.
    Reconnected,
    /// The match is over. This is the last event.
    Finished(Finished),
}

/// A seat that waits for an opponent.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Waiting {
    /// The code with which a friend [joins](crate::Client::join) the match. It is empty when the
    /// player is waiting for a stranger.
    pub code: String,
    /// The secret with which the player can [resume](crate::Client::resume) this seat.
    pub resume_token: String,
    /// The server's address to put in an invitation: the public one that the server names, or else
    /// the one that this client dialled.
    pub address: String,
}

/// The start of a match: who plays, and on what terms.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Started {
    /// Identifies the match.
    pub match_id: String,
    /// Your name, as others see it.
    pub player_name: String,
    /// The bot's or the other player's name.
    pub opponent_name: String,
    /// You are not signed in.
    pub player_is_guest: bool,
    /// The opponent is a person who is not signed in, so their name proves nothing.
    pub opponent_is_guest: bool,
    /// Which throws are allowed.
    pub variant: Variant,
    /// How long each round stays open.
    #[serde(serialize_with = "seconds")]
    pub turn_time: Duration,
    /// The match's length, as a number of rounds or of wins.
    #[serde(flatten)]
    pub length: Length,
    /// The secret that resumes this seat. It is empty for a watcher, and in a match that cannot be
    /// resumed.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub resume_token: String,
    /// The code with which anyone can [watch](crate::Client::watch) the match. It is empty in a
    /// match that cannot be resumed.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub watch_code: String,
    /// Where others reach the server.
    #[serde(skip)]
    pub(crate) address: String,
    /// The rounds that were played before this session began. The server sends them again.
    #[serde(skip)]
    pub(crate) rounds_played: u32,
    /// The round that the seat's next throw is for.
    #[serde(skip)]
    pub(crate) next_round: u32,
    /// The server's limit on rounds. A match that is played to a number of wins also ends here, so
    /// that endless draws cannot keep it open.
    #[serde(skip)]
    pub(crate) round_limit: u32,
    /// Whether the opponent is a bot. The server does not say, so the session sets this from the
    /// kind of opponent that it asked for.
    #[serde(skip)]
    pub(crate) opponent_is_bot: bool,
}

impl Started {
    pub(crate) fn is_against_bot(&self) -> bool {
        self.opponent_is_bot
    }

    /// Whether the match is seen from a watcher's place. Only a watcher gets a watch code and no
    /// token.
    pub(crate) fn is_watched(&self) -> bool {
        !self.watch_code.is_empty() && self.resume_token.is_empty()
    }

    /// Whether the match has been played to its end at this score.
    pub(super) fn is_complete(&self, score: Score) -> bool {
        self.length.is_reached(score) || score.rounds() >= self.round_limit
    }
}

/// A throw that is fixed and still hidden.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Commitment {
    /// The number of the round that the throw is for, counted from 1.
    pub round: u32,
    /// The hex SHA-256 of `<salt>:<throw name>`. The session checks it when the round is played.
    pub commitment: String,
}

/// A played round.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Round {
    /// The round's number, counted from 1.
    pub number: u32,
    /// Your throw.
    pub yours: Throw,
    /// The opponent's throw.
    pub theirs: Throw,
    /// Who won the round.
    pub outcome: Outcome,
    /// The match's score, with this round counted.
    pub score: Score,
    /// The random text that was hashed with the opponent's throw to make their [`Commitment`]. It
    /// is revealed now, so that the commitment can be checked.
    pub salt: String,
    /// The salt of the [`Commitment`] to your own throw. It is empty in a match that cannot be
    /// resumed.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub your_salt: String,
    /// The throw that a learning bot expected of you. It is `None` when the bot threw at random,
    /// and against any other opponent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub forecast: Option<Throw>,
    /// Whether the opponent's commitment arrived before your throw was sent. If so, not even the
    /// server could have chosen the opponent's throw to beat yours.
    #[serde(skip)]
    pub proven: bool,
}

/// Which players have lost their connection to the server. An absent player's turn clock runs on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Presence {
    /// The opponent is away.
    pub opponent_away: bool,
    /// The first player has lost their connection. Only a watcher is told this.
    pub player_away: bool,
}

/// How a match ended.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Finished {
    /// Who won the match.
    pub outcome: Outcome,
    /// The final score.
    pub score: Score,
    /// Why it ended.
    pub reason: FinishReason,
    /// Whether the match was abandoned because the server's operator ended it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub by_operator: bool,
}

impl Event {
    /// Reads a response's event. Returns `None` for a heartbeat, and for a kind of event that a
    /// later server added. `dialled_address` stands in for the address of a server that does not
    /// know its own.
    pub(crate) fn read(
        event: WireEvent,
        dialled_address: impl FnOnce() -> String,
    ) -> Result<Option<Self>, Error> {
        let event = match event {
            WireEvent::Waiting(waiting) => Self::Waiting(Waiting {
                code: printable(&waiting.code),
                resume_token: printable(&waiting.resume_token),
                address: read_address(&waiting.public_address, dialled_address),
            }),
            WireEvent::Started(started) => Self::Started(read_started(started, dialled_address)?),
            WireEvent::Locked(locked) => Self::Locked(Commitment {
                round: locked.round,
                commitment: printable(&locked.commitment),
            }),
            WireEvent::Accepted(accepted) => Self::Accepted(Commitment {
                round: accepted.round,
                commitment: printable(&accepted.commitment),
            }),
            WireEvent::Round(round) => Self::Round(Round {
                number: round.number,
                yours: v1::Throw::read(round.yours)?,
                theirs: v1::Throw::read(round.theirs)?,
                outcome: v1::Outcome::read(round.outcome)?,
                score: round.score.unwrap_or_default().into(),
                salt: printable(&round.salt),
                your_salt: printable(&round.your_salt),
                forecast: v1::Throw::read(round.forecast).ok(),
                proven: false,
            }),
            WireEvent::Presence(presence) => Self::Presence(Presence {
                opponent_away: presence.opponent_away,
                player_away: presence.player_away,
            }),
            WireEvent::Rejected(rejected) => Self::Rejected {
                reason: printable(&rejected.reason),
                message: printable(&rejected.message),
            },
            WireEvent::Finished(finished) => Self::Finished(Finished {
                outcome: v1::Outcome::read(finished.outcome)?,
                score: finished.score.unwrap_or_default().into(),
                reason: v1::FinishReason::read(finished.reason)?,
                by_operator: finished.by_operator,
            }),
            WireEvent::Heartbeat(_) => return Ok(None),
        };
        Ok(Some(event))
    }

    /// Checks the event against the rules and the earlier events that `audit` has seen. For a
    /// round, it also sets [`Round::proven`]. Returns whether the event is new, since the server
    /// repeats some events after a reconnection.
    pub(crate) fn check(&mut self, audit: &mut Audit) -> Result<bool, Fault> {
        match self {
            Self::Waiting(waiting) => audit.check_waiting(&waiting.code),
            Self::Started(started) => {
                let settings = Settings::new(
                    started.variant,
                    started.length,
                    started.turn_time,
                    started.round_limit,
                );
                audit.check_started(
                    &started.match_id,
                    settings,
                    started.rounds_played,
                    started.next_round,
                )
            }
            Self::Locked(locked) => audit.check_locked(locked.round, &locked.commitment),
            Self::Accepted(accepted) => audit.check_accepted(accepted.round, &accepted.commitment),
            Self::Round(round) => {
                round.proven = audit.threw_second();
                let throws = [round.yours, round.theirs];
                let salts = [round.your_salt.clone(), round.salt.clone()];
                let reveal = Reveal::new(round.number, throws, salts, round.outcome, round.score);
                audit.check_round(reveal)
            }
            Self::Finished(finished) => {
                if finished.by_operator {
                    audit.note_ending_by_operator();
                }
                audit.check_finished(finished.outcome, finished.score, finished.reason)?;
                Ok(true)
            }
            Self::YourTurn { .. }
            | Self::Presence(_)
            | Self::Rejected { .. }
            | Self::Reconnecting { .. }
            | Self::Reconnected => Ok(true),
        }
    }
}

/// Converts the server's `Started` message, escaping its text for a terminal. `opponent_is_bot` is
/// left false, for the session to set.
fn read_started(
    started: v1::Started,
    dialled_address: impl FnOnce() -> String,
) -> Result<Started, Error> {
    let Some(length) = started.length else {
        return Err(Error::bad_answer("the match has no length"));
    };
    if started.round_limit == 0 {
        return Err(Error::bad_answer("the match has no round limit"));
    }
    let turn_time = started.turn_time.unwrap_or_default();
    Ok(Started {
        match_id: printable(&started.match_id),
        player_name: printable(&started.player_name),
        opponent_name: printable(&started.opponent_name),
        player_is_guest: started.player_is_guest,
        opponent_is_guest: started.opponent_is_guest,
        variant: v1::Variant::read(started.variant)?,
        turn_time: Duration::try_from(turn_time).map_err(Error::bad_answer)?,
        length: length.into(),
        resume_token: printable(&started.resume_token),
        watch_code: printable(&started.watch_code),
        address: read_address(&started.public_address, dialled_address),
        rounds_played: started.rounds_played,
        next_round: started.next_round,
        round_limit: started.round_limit,
        opponent_is_bot: false,
    })
}

/// Returns the server's address for invitations: the public one that the server reported, or else
/// the one that this client dialled.
fn read_address(public_address: &str, dialled_address: impl FnOnce() -> String) -> String {
    if public_address.is_empty() {
        dialled_address()
    } else {
        printable(public_address)
    }
}

/// Serialises a duration as seconds, to the millisecond.
fn seconds<S: Serializer>(duration: &Duration, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_f64(duration.as_millis() as f64 / 1e3)
}
