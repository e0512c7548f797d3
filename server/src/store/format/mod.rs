//! What databases hold as JSON. No name in these types may change, and a new field needs a default.
//! What a server of an older format would misread may be stored only once the database is upgraded.

mod game;
mod record;
mod room;
mod totals;
mod tournament;

pub(crate) use record::{Record, Side, Summary};
pub(crate) use room::{BotSetup, Closing, JoinPolicy, Opening, RoomEvent, StreamId, queue_key};
#[cfg(test)]
pub(crate) use totals::Streak;
pub(crate) use totals::{Results, Totals};
pub(crate) use tournament::{EntrantName, TournamentEvent, TournamentTerms};
