//! The service's two jobs that are not a match.

mod enumerate;
mod self_play;

pub use enumerate::Sequences;
pub use self_play::{SelfPlay, SelfPlayReport, SelfPlayRun};
