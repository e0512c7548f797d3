//! One match from one seat: asking for it, its events, and coming back after a lost connection.
//! A tournament is followed in the same way.

mod event;
mod request;
mod state;
mod stream;
#[cfg(test)]
mod tests;
pub(crate) mod tournament;

pub use event::{Commitment, Event, Finished, Presence, Round, Started, Waiting};
pub use request::{Opponent, Terms};
pub(crate) use state::SeatStatus;
pub use state::Session;
pub(crate) use stream::Opening;
