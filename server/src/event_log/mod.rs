//! State that is the fold of a stored log of events.
//!
//! A match or a tournament is a list of entries in the database, and its state is what those
//! entries add up to. Reconnecting, watching and surviving a restart are then all one operation:
//! reading the log. No server owns a log. Any server may append to it, and the database settles a
//! race.
//!
//! - [`Fold`] is what a kind of state implements to be kept in a log.
//! - [`Registry`] is how the rest of the server finds, watches and changes the logs of one kind. It
//!   is put together from `reader`, `pacing`, `append`, `batch`, `subscriptions`,
//!   `sweep` and `making_room`.
//! - [`Replica`] is this server, as one of those that share the database. It holds the store and
//!   the clock.

mod append;
mod batch;
mod clock;
mod fold;
mod making_room;
mod pacing;
mod reader;
mod registry;
mod replica;
mod subscriptions;
mod sweep;
#[cfg(test)]
mod tests;
mod waiting;

pub(crate) use append::{AppendError, Retryable, retrying};
pub(crate) use batch::{Batch, Batched, Outcome};
pub(crate) use fold::{Entry, Fold};
pub(crate) use reader::LiveLog;
pub(crate) use registry::{Registry, TokenUse};
pub(crate) use replica::{INTERVAL, Replica};
pub(crate) use waiting::{Versioned, Waited, Watch, wait_for_version};
