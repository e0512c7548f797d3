//! Stored matches: all those between people, and those against a bot that are recorded or that no
//! single stream holds. Each is an event log that folds to a `Room`.
//!
//! | module | job |
//! |---|---|
//! | [`room`] | the state that a match's log folds to |
//! | `rules` | the entry that an action causes, and the entries that end a match from outside |
//! | `registry` | finding rooms, opening them, and storing an action |
//! | [`codes`] | the codes that people type to join or watch |
//! | [`seating`] | the ways into a seat for a stream, and the way out |
//! | [`creating`] | a match that is made with both of its seats filled |
//! | [`paired`] | the matches of a tournament |
//! | [`replay`] | the replay of a match that has no record |
//! | [`admin`] | what an operator, or the deletion of an account, does to matches |

pub(crate) mod admin;
pub(crate) mod codes;
pub(crate) mod creating;
pub(crate) mod paired;
mod registry;
pub(crate) mod replay;
pub(crate) mod room;
mod rules;
pub(crate) mod seating;

pub(crate) use registry::{MIN_TOKEN_LENGTH, MatchRegistry, record_match_id};
pub(crate) use rules::{ActionError, Actor};
