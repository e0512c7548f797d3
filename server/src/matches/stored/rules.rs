//! The entry that each action adds to a match's log, and the entries that end a match from outside.
//!
//! Nothing here waits or writes. Every throw of a stored match is decided by [`decide`].

use rps_core::{
    Outcome, Throw,
    game::{Command, Ending, Event, FinishReason, Rejection, Seat, Timestamp},
};

use super::room::{Phase, Room};
use crate::{
    errors::{self, ServiceError},
    event_log::{AppendError, Entry, Retryable},
    matches::action::{Action, Refusal},
    store::format::{Closing, RoomEvent, StreamId},
};

/// Who acts in a match.
#[derive(Clone, Copy)]
pub(crate) struct Actor {
    pub(crate) seat: Seat,
    /// The stream that the action came on, if it came on one.
    pub(crate) stream: Option<StreamId>,
}

/// Why an action was not carried out.
pub(crate) enum ActionError {
    /// The action may succeed once the opponent has come, or has thrown.
    TooEarly(Refusal),
    Rejected(Refusal),
    Storage(AppendError),
}

impl From<Rejection> for ActionError {
    fn from(rejection: Rejection) -> Self {
        match rejection {
            Rejection::NotOpenYet(_) => Self::TooEarly(Refusal::Game(rejection)),
            _ => Self::Rejected(Refusal::Game(rejection)),
        }
    }
}

impl From<AppendError> for ActionError {
    fn from(error: AppendError) -> Self {
        Self::Storage(error)
    }
}

impl Retryable for ActionError {
    fn is_lost_race(&self) -> bool {
        matches!(self, Self::Storage(AppendError::LostRace))
    }
}

impl From<ActionError> for ServiceError {
    fn from(error: ActionError) -> Self {
        match error {
            ActionError::TooEarly(why) | ActionError::Rejected(why) => {
                errors::rejected(why.reason(), why.to_string())
            }
            ActionError::Storage(error) => error.into(),
        }
    }
}

/// The entry that `action` causes, or None if it changes nothing, as with a repeated throw.
pub(super) fn decide(
    room: &Room,
    actor: Actor,
    action: Action,
    now: Timestamp,
) -> Result<Option<Entry<Room>>, ActionError> {
    // A stream that has lost its seat may still have throws queued, and those must not count.
    if let Some(stream) = actor.stream
        && !room.lobby.is_held_by(actor.seat, stream)
    {
        return Ok(None);
    }
    let command = action
        .to_command(actor.seat, room.game.settings().variant)
        .map_err(ActionError::Rejected)?;
    let entry = match (command, room.lobby.phase) {
        (Command::Resign(seat), _) => resignation(room, seat, now),
        (Command::Abort(seat), _) => departure(room, seat, now),
        (_, Phase::Playing | Phase::Finished) => room.entry_of(room.game.decide(command, now)?),
        (_, Phase::Closed(_)) => return Err(Rejection::MatchOver.into()),
        // A challenger throws before the friend has come. A stream's throws wait in its queue
        // instead, because a stream's first event about a match is always `started`.
        (_, Phase::Waiting) if actor.stream.is_none() => {
            room.entry_of(room.game.decide(command, now)?)
        }
        (_, Phase::Waiting) => return Err(ActionError::TooEarly(Refusal::NotBegun)),
    };
    Ok(entry.unless_empty())
}

/// The entry that ends a room in any phase: a match by `command`, and a waiting room by closing it.
/// It is empty if the room is over already.
fn end_with(room: &Room, command: Command, now: Timestamp) -> Entry<Room> {
    match room.lobby.phase {
        Phase::Waiting => Entry::new(vec![RoomEvent::Closed(Closing::Left)]),
        Phase::Playing => room.entry_for(command, now),
        Phase::Finished | Phase::Closed(_) => Entry::empty(),
    }
}

fn resignation(room: &Room, seat: Seat, now: Timestamp) -> Entry<Room> {
    end_with(room, Command::Resign(seat), now)
}

/// The log entry for a player who leaves a match for good: by aborting, by leaving a tournament, or
/// by deleting their account. If they have thrown, it is a resignation. If they have not, the match
/// ends without going into anyone's history.
pub(super) fn departure(room: &Room, seat: Seat, now: Timestamp) -> Entry<Room> {
    // Aborting can leave a match abandoned. A tournament settles such a match by a coin toss, which
    // the leaver might win, so there the leaver resigns instead.
    let command = match room.lobby.opening.tournament {
        Some(_) => Command::Resign(seat),
        None => Command::Abort(seat),
    };
    let mut entry = end_with(room, command, now);
    let has_never_thrown = room.game.next_round(seat) == 1;
    if has_never_thrown {
        entry.record = None;
    }
    entry
}

/// The entry for a player whom someone else has taken out of a tournament. That was not their
/// choice, so it changes no rating. If a round has been played, the match is abandoned. If not, it
/// is a win for the opponent that is not recorded.
pub(super) fn removal(room: &Room, seat: Seat, now: Timestamp) -> Entry<Room> {
    let score = room.score();
    if room.lobby.phase == Phase::Playing && score.rounds() > 0 {
        let ending = Ending::new(Outcome::Draw, score, FinishReason::Abandoned);
        return room.entry_of(vec![Event::Finished(ending)]);
    }
    let mut entry = resignation(room, seat, now);
    entry.record = None;
    entry
}

/// The entry with which the operator ends a match, with no winner.
pub(super) fn ending_by_operator(room: &Room, now: Timestamp) -> Entry<Room> {
    end_with(room, Command::EndByOperator, now)
}

/// A round against a bot, after which the match goes on and the bot must throw again.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct RoundToAnswer {
    pub(super) number: u32,
    pub(super) throws: [Throw; 2],
}

/// The round that `entry` finishes, if the match is against a bot and goes on, so that the bot must
/// throw again. An entry that ends with a round and then a new deadline is such a one.
pub(super) fn round_to_answer(room: &Room, entry: &Entry<Room>) -> Option<RoundToAnswer> {
    match entry.events[..] {
        [
            ..,
            RoomEvent::Game(Event::RoundPlayed(round)),
            RoomEvent::Game(Event::ClockSet(_)),
        ] if room.lobby.bot.is_some() => Some(RoundToAnswer {
            number: round.number,
            throws: round.throws,
        }),
        _ => None,
    }
}
