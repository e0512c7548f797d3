//! One match from one seat: asking for it, its events, and coming back after a lost connection.

mod event;
mod request;
mod state;
mod stream;
#[cfg(test)]
mod tests;

pub use event::{Commitment, Event, Finished, Presence, Round, Started, Waiting};
pub use request::{Opponent, Terms};
pub(crate) use state::SeatStatus;
pub use state::Session;
pub(crate) use stream::Opening;
