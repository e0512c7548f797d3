//! Tournaments. Each is an event log that adds up to a `Tournament`, and any server may append to
//! it. A knock-out's matches are ordinary stored ones, which a task on one of the servers, the
//! driver, opens. A free-for-all's throws are events of the tournament's own log.
//!
//! | module | job |
//! |---|---|
//! | [`state`] | what a tournament's log folds to, and when a free-for-all's rounds open and close |
//! | [`roster`], [`timetable`], `versions` | the parts of that state that both formats have |
//! | [`knockout`], `driver` | the bracket; opening its matches, and storing their results |
//! | `made_up` | names for entrants who have none of their own |
//! | [`audience`], `presence`, [`feed`] | who is connected; who is away; sharing and pacing views |
//! | `requests` | the joins and throws that wait to be stored together |
//! | `registry` | finding a tournament, and appending to its log |
//! | [`hosting`], [`joining`], [`playing`] | what hosts and entrants do |
//! | [`admin`] | what an operator, or a change to an account, does to tournaments |

pub(crate) mod admin;
pub(crate) mod audience;
mod driver;
pub(crate) mod feed;
pub(crate) mod hosting;
pub(crate) mod joining;
pub(crate) mod knockout;
mod made_up;
pub(crate) mod playing;
mod presence;
mod registry;
mod requests;
pub(crate) mod roster;
pub(crate) mod state;
#[cfg(test)]
mod tests;
pub(crate) mod timetable;
mod versions;

pub(crate) use registry::TournamentRegistry;
