//! The SQL that both databases run.
//!
//! This module is compiled twice: the SQLite and the PostgreSQL backend each include it, and each
//! defines the `Backend`, `Connection` and `Text` that it uses. That takes far less code than being
//! generic over sqlx's traits.

mod admin;
mod liveness;
mod logs;
mod players;
mod records;
mod tables;
mod writes;

use std::fmt::Display;

use rps_core::game::{Seat, Timestamp};
use serde::{Serialize, de::DeserializeOwned};
pub(super) use writes::apply;

use super::{Backend, Connection, SIZE_QUERY, Text, UNIX_MILLIS};
use crate::store::{
    LogId, LogPhase, Role, Store,
    damage::{self, Damaged},
};

#[tonic::async_trait]
impl Store for Backend {
    async fn close(&self) {
        self.disconnect().await;
    }
}

/// Reads a stored id. An id of the wrong length is reported as a damaged row of `table`.
fn log_id(table: &'static str, bytes: &[u8]) -> Result<LogId, Damaged> {
    match bytes.try_into() {
        Ok(id) => Ok(LogId(id)),
        Err(_) => Err(damage::report(table, const_hex::encode(bytes))),
    }
}

/// A time as it is stored. Times that mean "never" are too large, and become the largest integer.
pub(super) fn millis(time: Timestamp) -> i64 {
    time.0.try_into().unwrap_or(i64::MAX)
}

/// Reads a stored time. Only damage can make one negative, and such a time counts as long past.
pub(super) fn timestamp(millis: i64) -> Timestamp {
    Timestamp(millis.try_into().unwrap_or(0))
}

/// A phase as the column `matches.due` stores it. A running log is due at the end of time, so that
/// the column is null only for finished logs.
pub(super) fn due_column(phase: LogPhase) -> Option<i64> {
    match phase {
        LogPhase::Due(time) => Some(millis(time)),
        LogPhase::Running => Some(i64::MAX),
        LogPhase::Finished(_) => None,
    }
}

/// A phase as the column `matches.finished` stores it.
pub(super) fn finished_column(phase: LogPhase) -> Option<i64> {
    match phase {
        LogPhase::Finished(time) => Some(millis(time)),
        LogPhase::Due(_) | LogPhase::Running => None,
    }
}

/// The number that the column `seats.seat` stores for a token's role. In a match, 1 and 2 are the
/// two seats. In a tournament, 1 is the host and 2 is an entrant.
pub(super) fn seat_number(role: Role) -> i64 {
    match role {
        Role::Player(Seat::One) | Role::Host => 1,
        Role::Player(Seat::Two) | Role::Entrant => 2,
    }
}

/// The role that a token gives its holder, from its number in the column `seats.seat`. The same
/// numbers mean different roles in a match and in a tournament.
fn role(seat_number: i64, is_tournament: bool) -> Role {
    match (seat_number, is_tournament) {
        (1, false) => Role::Player(Seat::One),
        (_, false) => Role::Player(Seat::Two),
        (1, true) => Role::Host,
        (_, true) => Role::Entrant,
    }
}

/// Reads a column of JSON. A failure is reported as damage to the row `key` of `table`.
fn from_json<T: DeserializeOwned>(
    text: &Text,
    table: &'static str,
    key: impl Display,
) -> Result<T, Damaged> {
    serde_json::from_slice(text.as_ref()).map_err(|_| damage::report(table, key))
}

pub(super) fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("records are plain data")
}
