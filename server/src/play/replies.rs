//! Between the wire and the state machine: orders become commands, and views become events.

use rps_core::{
    Salt, Variant,
    game::{Command, Seat, Settings, View},
};
use rps_proto::{
    build,
    v1::{self, play_match_response::Event},
};

use super::inbox::Order;
use crate::{records::Identity, store::MatchId};

pub(crate) fn fresh_salt() -> Salt {
    Salt::new(rand::random())
}

pub(crate) fn rejected(reason: &str, message: String) -> v1::Rejected {
    build(|rejected: &mut v1::Rejected| {
        rejected.reason = reason.into();
        rejected.message = message;
    })
}

pub(crate) fn command(order: Order, seat: Seat, variant: Variant) -> Result<Command, v1::Rejected> {
    match order {
        Order::Play { throw, round } => match v1::Throw::read(throw) {
            Ok(throw) => Ok(Command::play(seat, round, throw, fresh_salt())),
            Err(_) => Err(rejected(
                "INVALID_THROW",
                format!("throw: {throw} is unspecified or unknown; throw {}", variant.choices()),
            )),
        },
        Order::Resign { abort: false } => Ok(Command::Resign(seat)),
        Order::Resign { abort: true } => Ok(Command::Abort(seat)),
        Order::Unknown => Err(rejected(
            "UNKNOWN_REQUEST",
            "the request is empty or of an unknown kind; send `play` or `resign`".into(),
        )),
    }
}

pub(crate) fn started(id: MatchId, player: &Identity, opponent_name: &str, settings: Settings) -> v1::Started {
    build(|started: &mut v1::Started| {
        started.match_id = id.to_string();
        started.player_name = player.name.clone();
        started.player_is_guest = player.player.is_none();
        started.next_round = 1;
        started.round_limit = settings.round_limit;
        started.opponent_name = opponent_name.into();
        started.set_variant(settings.variant.into());
        started.turn_time = Some(rps_proto::duration(settings.turn_time));
        started.set_length(settings.length);
    })
}

pub(crate) fn event(view: View) -> Option<Event> {
    Some(match view {
        View::Locked(round, commitment) => Event::Locked(build(|locked: &mut v1::Locked| {
            locked.round = round;
            locked.commitment = commitment;
        })),
        View::Accepted(round, commitment) => Event::Accepted(build(|accepted: &mut v1::Accepted| {
            accepted.round = round;
            accepted.commitment = commitment;
        })),
        View::Round(round) => Event::Round(round.into()),
        View::Finished(ending) => Event::Finished(ending.into()),
        _ => return None,
    })
}
