//! Event logs, as the rest of the server sees them in the store.
//!
//! An event log is append-only and has no owner. Any server may append the next entry, and a unique
//! key on the entry's number settles a race.

use std::fmt;

use rps_core::game::{Seat, Timestamp};

use super::{PlayerId, Record, ServerId, StoreResult};
use crate::admission::TokenHash;

/// The id of an event log, and of the match or tournament that the log holds. A match that is
/// played in memory has such an id too, though it has no log.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub(crate) struct LogId(pub(crate) [u8; 16]);

impl fmt::Display for LogId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&const_hex::encode(self.0))
    }
}

/// Whether an event log holds a match or a tournament, as the column `matches.kind` spells it.
pub(crate) type LogKind = &'static str;
pub(crate) const MATCH_LOG: LogKind = "match";
pub(crate) const TOURNAMENT_LOG: LogKind = "tournament";

/// The part that a secret token gives its holder in a match or a tournament.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Role {
    /// A player of a match.
    Player(Seat),
    /// The host of a tournament.
    Host,
    /// An entrant of a tournament.
    Entrant,
}

/// Whether an event log is finished, and when its next deadline is. Background tasks use this to
/// find the logs whose deadlines they must enforce, and those that they may delete.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum LogPhase {
    /// The log is unfinished, and its next deadline is no earlier than this service time.
    Due(Timestamp),
    /// The log is unfinished and has no deadline of its own, like a tournament whose matches are
    /// being played.
    #[default]
    Running,
    /// The log finished at this service time.
    Finished(Timestamp),
}

/// The columns by which a log can be found without reading it. They are derived from its entries.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Index {
    /// The code that spectators use. It never changes.
    pub(crate) watch_code: String,
    /// The code that a friend joins with, while the room waits for one.
    pub(crate) join_code: Option<String>,
    /// The settings of a quick match, while it waits for a stranger who wants the same.
    pub(crate) queue: Option<String>,
    pub(crate) phase: LogPhase,
    /// For each seat, the server that holds its stream.
    pub(crate) servers: [Option<ServerId>; 2],
    /// The log that must finish before this one may be deleted. For a tournament's match, it is the
    /// tournament's log. It never changes.
    pub(crate) parent: Option<LogId>,
}

/// One entry of a log and the rows that change with it, written wholly or not at all.
#[derive(Clone, Debug)]
pub(crate) struct Append {
    pub(crate) id: LogId,
    pub(crate) kind: LogKind,
    /// The entry's position in the log. Entry 0 creates the log.
    pub(crate) number: u32,
    /// The entry's events, as a JSON array.
    pub(crate) events: String,
    /// The log's new index, or `None` if the entry does not change it.
    pub(crate) index: Option<Index>,
    /// The hashes of the tokens that this entry adds, each with the role that it gives its holder
    /// in the match or tournament.
    pub(crate) tokens: Vec<(Role, TokenHash)>,
    /// The accounts that take part in this log from now on. One that does so already may be
    /// repeated.
    pub(crate) accounts: Vec<PlayerId>,
    /// The match's record. It is written with the entry that ends the match, so that ratings change
    /// exactly once.
    pub(crate) record: Option<Box<Record>>,
}

impl Append {
    /// About how much this adds to the database, with the rows' own overhead and their indexes.
    pub(crate) fn stored_bytes(&self) -> usize {
        const ENTRY_BYTES: usize = 100;
        const TOKEN_BYTES: usize = 150;
        const LOG_BYTES: usize = 400;
        const RECORD_BYTES: usize = 800;
        let mut bytes = ENTRY_BYTES + self.events.len() + TOKEN_BYTES * self.tokens.len();
        if self.number == 0 {
            bytes += LOG_BYTES;
        }
        if let Some(record) = &self.record {
            bytes += RECORD_BYTES + 2 * record.throws.len();
        }
        bytes
    }

    /// Whether this append writes only its row in `entries`, as most throws do. It then needs no
    /// transaction of several statements.
    pub(super) fn is_one_row(&self) -> bool {
        self.index.is_none()
            && self.tokens.is_empty()
            && self.accounts.is_empty()
            && self.record.is_none()
    }
}

/// A value of a log's [`Index`] by which [`EventLogs::find`] looks the log up.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Key<'a> {
    JoinCode(&'a str),
    /// A join code, even one that has been used or has expired. It tells a player who came too late
    /// from someone who is guessing codes.
    IssuedCode(&'a str),
    WatchCode(&'a str),
    Queue(&'a str),
}

#[tonic::async_trait]
pub(crate) trait EventLogs {
    /// Appends an entry to its log, and returns true once it is durable. Returns false if the log
    /// is gone, or if the entry's number, or a code, queue or token in it, is taken.
    async fn append(&self, append: Append) -> StoreResult<bool>;

    /// The events of entry 0, or `None` if there is no such log of this kind.
    async fn first_entry(&self, kind: LogKind, id: LogId) -> StoreResult<Option<Vec<u8>>>;

    /// Up to `limit` entries with their numbers, in order from number `from`.
    async fn read(&self, id: LogId, from: u32, limit: u32) -> StoreResult<Vec<(u32, Vec<u8>)>>;

    /// Does [`EventLogs::read`] for many logs in one statement. Each result is the log's position
    /// in `from`, the entry's number and the entry's events.
    async fn read_each(
        &self,
        from: &[(LogId, u32)],
        limit: u32,
    ) -> StoreResult<Vec<(usize, u32, Vec<u8>)>>;

    /// How many entries each log has. A log that is gone has 0.
    async fn lengths(&self, ids: &[LogId]) -> StoreResult<Vec<u32>>;

    async fn find(&self, key: Key<'_>) -> StoreResult<Option<LogId>>;

    /// The match or tournament that a seat's, a host's or an entrant's token belongs to, and the
    /// role that the token gives in it.
    async fn find_token(&self, token: TokenHash) -> StoreResult<Option<(LogId, Role)>>;

    /// The logs that an account takes part in, apart from those that had finished by `since`.
    async fn logs_of_account(
        &self,
        kind: LogKind,
        account: PlayerId,
        since: Timestamp,
    ) -> StoreResult<Vec<LogId>>;

    /// The logs whose phase is [`LogPhase::Running`].
    async fn running(&self, kind: LogKind, limit: u32) -> StoreResult<Vec<LogId>>;

    /// The logs whose stored deadline is at or before `time`, soonest first. The logs with the
    /// first deadline after `time` are included too, so that the caller knows how long it may
    /// sleep.
    async fn due_by(
        &self,
        kind: LogKind,
        time: Timestamp,
        limit: u32,
    ) -> StoreResult<Vec<(LogId, Timestamp)>>;

    /// Counts the unfinished matches, apart from those that still wait for a second player.
    async fn count_in_progress(&self) -> StoreResult<i64>;

    /// The bytes that this server's tables and their indexes take.
    async fn size(&self) -> StoreResult<i64>;

    /// The logs that finished before `time` and have no unfinished parent, oldest first.
    async fn finished_before(
        &self,
        kind: LogKind,
        time: Timestamp,
        limit: u32,
    ) -> StoreResult<Vec<LogId>>;

    /// Quarantines a log that cannot be read: it leaves every queue and list of deadlines, and
    /// counts as finished at `now`.
    async fn quarantine(&self, id: LogId, now: Timestamp) -> StoreResult<()>;

    /// Deletes an event log a few hundred entries at a time, so that other writes hardly wait. The
    /// first entry goes first, so a partly deleted log never reads as a valid, shorter one.
    async fn delete(&self, id: LogId) -> StoreResult<()>;
}
