//! How things stand for a tournament's entrant, so that a screen can show it without words.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Standing {
    Waiting,
    Through,
    Out,
    Won,
}
