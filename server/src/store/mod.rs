//! The store, where event logs, accounts and records are kept.
//!
//! The rest of the server uses it through [`Store`], which is one trait for each of its jobs:
//! [`EventLogs`], [`Liveness`], [`Records`] and [`Administration`]. [`sqlite`] and [`postgres`]
//! implement them, mostly with the SQL that they share in `sql/`.

mod admin;
mod copy;
pub(crate) mod damage;
pub(crate) mod format;
mod liveness;
mod location;
mod logs;
mod open;
mod postgres;
mod records;
mod sqlite;
mod tables;

use std::{fmt, time::Duration};

pub(crate) use admin::Administration;
pub(crate) use copy::{CopyReport, Purpose, prepare_copy};
pub(crate) use format::{Record, Results, Side, Summary, Totals};
pub(crate) use liveness::{
    Liveness, LivenessTick, MAX_TICK_GAP, Notification, OUTAGE_GRACE, ServerId, batch_pause,
};
pub(crate) use logs::{
    Append, EventLogs, Index, Key, LogId, LogKind, LogPhase, MATCH_LOG, Role, TOURNAMENT_LOG,
};
pub(crate) use open::{holds_data, open, open_existing};
#[cfg(fuzzing)]
pub(crate) use postgres::{read_url, without_password};
pub(crate) use records::{
    HistoryRow, LeaderboardPosition, ListedMatch, NameKeys, NewPlayer, Player, PlayerId, PlayerKey,
    RecordLookup, Records,
};
use rps_core::{game::Timestamp, text::printable};

use tokio::time::timeout;

use crate::{
    admission::{Meter, TokenHash, Turn},
    errors::ServiceError,
};

/// The version of a database's tables, which is the number of migrations that it has had. A
/// database that no server has used has format 0.
type FormatVersion = usize;

/// The format that this server writes. It upgrades an older database, and refuses a newer one.
const FORMAT: FormatVersion = 3;
/// A background task deletes about this many rows at a time, so that other writes hardly wait.
pub(crate) const ROWS_PER_SLICE: u32 = 256;

/// Waits until a read may queue for a connection. One caller's reads take turns, so that a flood of
/// them keeps only that caller waiting.
async fn turn_to_read() -> StoreResult<Option<Turn>> {
    const MAX_WAIT: Duration = Duration::from_secs(8);
    let turn = timeout(MAX_WAIT, Meter::current().turn_to_read()).await;
    turn.map_err(|_| StoreError::new("too many of your reads are waiting"))
}

/// A change to the database, which is made wholly or not at all.
enum Write {
    Append(Append),
    /// Deletes a log's oldest [`ROWS_PER_SLICE`] entries, and the log itself once it has none.
    DeleteSlice(LogId),
    /// Takes a damaged event log out of its quick-match queue and clears its join code and
    /// deadline, so that neither players nor background tasks keep running into it.
    Quarantine {
        /// The id as it is stored, since the id itself may be what is damaged.
        id: Vec<u8>,
        /// The time at which the damaged log counts as finished. With `None`, the task that deletes
        /// old logs never finds it either.
        finished: Option<Timestamp>,
    },
    ForgetServer(ServerId),
    AddPlayer(NewPlayer),
    ReplaceToken {
        old: TokenHash,
        new: TokenHash,
    },
    RenamePlayer(PlayerId, String, NameKeys),
    BanPlayer(PlayerId, String, NameKeys),
    DeletePlayer(PlayerId),
    /// Deletes a few matches from a deleted account's history, or the account's row once none is
    /// left.
    Purge(PlayerId),
}

/// The database cannot be used now, so nothing may be acknowledged to a caller.
///
/// The message may be printed after the database's name, and so it calls the database "it".
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct StoreError(String);

impl StoreError {
    fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }

    fn closed() -> Self {
        Self::new("it is closed")
    }

    fn no_answer() -> Self {
        Self::new("it did not answer in time")
    }

    fn newer_format(found: i64) -> Self {
        Self(format!(
            "it has format {found}, from a newer version of rps; this one reads up to format {FORMAT}"
        ))
    }
}

impl From<sqlx::Error> for StoreError {
    fn from(error: sqlx::Error) -> Self {
        match error.as_database_error() {
            Some(database_error) => Self::new(database_error.message()),
            None => Self(error.to_string()),
        }
    }
}

impl From<std::io::Error> for StoreError {
    fn from(error: std::io::Error) -> Self {
        Self(error.to_string())
    }
}

impl From<StoreError> for ServiceError {
    fn from(error: StoreError) -> Self {
        crate::errors::storage(error)
    }
}

pub(crate) type StoreResult<T> = Result<T, StoreError>;

/// Why a database could not be opened or copied. The database is left as it was.
#[derive(Debug, thiserror::Error)]
#[error("cannot use the database {name}: {cause}")]
pub struct OpenError {
    name: String,
    cause: String,
}

impl OpenError {
    /// `name` is shown to the operator, so it must hold no password.
    pub(crate) fn new(name: &str, cause: impl fmt::Display) -> Self {
        Self {
            name: printable(name),
            cause: cause.to_string(),
        }
    }
}

/// A database of either kind.
#[tonic::async_trait]
pub(crate) trait Store: EventLogs + Liveness + Records + Administration {
    /// Finishes the writes that are under way. Every later call fails.
    async fn close(&self);
}

#[cfg(test)]
pub(crate) mod tests;
