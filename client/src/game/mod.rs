//! Playing a match: the stream, what it says, and how that is shown.

mod audit;
mod debrief;
pub(crate) mod event;
mod lines;
mod session;
pub(crate) mod standing;
pub(crate) mod wording;

pub(crate) use debrief::habit_sentence;
pub(crate) use lines::play_by_lines;
pub(crate) use session::{Fate, Opener, Session, Update};
