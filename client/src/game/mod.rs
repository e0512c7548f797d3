//! Playing a match: the stream, what it says, and how that is shown.

mod audit;
mod event;
mod lines;
mod session;
mod wording;

pub(crate) use lines::play_by_lines;
pub(crate) use session::Session;
