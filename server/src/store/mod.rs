//! Where matches between people, accounts and records are kept. A match is its append-only log. It
//! has no owner: any server appends the next entry, and a unique key settles a race.

mod open;
mod postgres;
mod record;
mod records;
mod sqlite;
mod tally;

use std::{fmt, time::Duration};

use futures_util::stream::BoxStream;
pub use open::OpenError;
pub(crate) use open::open;
pub(crate) use record::{Record, Side, Summary};
pub(crate) use records::{Listed, NameKeys, NewPlayer, Player, PlayerId, PlayerKey, Records};
use rps_core::game::{Seat, Timestamp};
pub(crate) use tally::{Results, Tally};

/// A longer silence from every server is an outage, and a server this silent is gone.
pub(crate) const LONGEST_BEAT_GAP: Duration = Duration::from_secs(3);
/// After an outage, every clock also gets this much back, for the players to reconnect.
pub(crate) const OUTAGE_GRACE: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct MatchId(pub(crate) [u8; 16]);

impl fmt::Display for MatchId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&const_hex::encode(self.0))
    }
}

/// One run of a server process.
pub(crate) type ServerId = i64;
pub(crate) type TokenHash = [u8; 32];

/// What a match is found by, apart from its tokens.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Index {
    pub(crate) watch_code: String,
    pub(crate) join_code: Option<String>,
    pub(crate) queue: Option<String>,
    pub(crate) due: Option<Timestamp>,
    pub(crate) finished: Option<Timestamp>,
    pub(crate) servers: [Option<ServerId>; 2],
}

/// One entry and all that goes with it, written wholly or not at all. Entry 0 creates the match.
#[derive(Clone, Debug)]
pub(crate) struct Append {
    pub(crate) id: MatchId,
    pub(crate) number: u32,
    pub(crate) facts: String,
    /// None leaves it as it is.
    pub(crate) index: Option<Index>,
    pub(crate) tokens: Vec<(Seat, TokenHash)>,
    /// With the entry that ends the match, so that ratings change exactly once.
    pub(crate) record: Option<Box<Record>>,
}

impl Append {
    fn is_one_row(&self) -> bool {
        self.index.is_none() && self.tokens.is_empty() && self.record.is_none()
    }
}

/// Each is done wholly or not at all.
enum Write {
    Append(Append),
    Delete(MatchId),
    ForgetServer(ServerId),
    AddPlayer(NewPlayer),
    ReplaceToken { old: TokenHash, new: TokenHash },
    DeletePlayer(PlayerId),
    Purge(PlayerId),
    AddRecord(Record),
}

/// Another server says that a log now has this many entries.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Grown {
    pub(crate) id: MatchId,
    pub(crate) entries: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Key<'a> {
    JoinCode(&'a str),
    WatchCode(&'a str),
    Queue(&'a str),
}

#[derive(Debug)]
pub(crate) struct Beat {
    pub(crate) now: Timestamp,
    pub(crate) silent_servers: Vec<ServerId>,
}

/// The database cannot be used now. Nothing may be acknowledged.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct StoreError(String);

impl StoreError {
    fn closed() -> Self {
        Self("it is closed".into())
    }

    fn newer_format(found: i64, known: usize) -> Self {
        Self(format!("it has format {found}, from a newer version of rps; this one reads up to format {known}"))
    }
}

impl From<sqlx::Error> for StoreError {
    fn from(error: sqlx::Error) -> Self {
        Self(error.as_database_error().map_or_else(|| error.to_string(), |error| error.message().to_owned()))
    }
}

impl From<StoreError> for tonic::Status {
    fn from(error: StoreError) -> Self {
        crate::errors::storage(error)
    }
}

pub(crate) type Stored<T> = Result<T, StoreError>;

#[tonic::async_trait]
pub(crate) trait Store: Records {
    /// True once the entry is durable. False if its number, or a code, queue or token in it, is
    /// taken, or the match is gone.
    async fn append(&self, append: Append) -> Stored<bool>;

    /// Entries in order from number `from`, at most `limit` of them.
    async fn read(&self, id: MatchId, from: u32, limit: u32) -> Stored<Vec<String>>;

    /// How many entries each match has; 0 if it is gone.
    async fn lengths(&self, ids: &[MatchId]) -> Stored<Vec<u32>>;

    /// Hints of what other servers append. Any of them may be lost.
    fn news(&self) -> BoxStream<'static, Grown>;

    async fn find(&self, key: Key<'_>) -> Stored<Option<MatchId>>;

    async fn find_seat(&self, token: TokenHash) -> Stored<Option<(MatchId, Seat)>>;

    /// Moves service time on, and notes that this server is alive. A beat after a gap in
    /// everyone's ends an outage: service time skips it, and goes back by [`OUTAGE_GRACE`].
    async fn beat(&self, server: ServerId) -> Stored<Beat>;

    /// The matches that are due soonest, soonest first.
    async fn soonest_due(&self, limit: u32) -> Stored<Vec<(MatchId, Timestamp)>>;

    /// Unfinished matches with a stream on this server.
    async fn served_by(&self, server: ServerId, limit: u32) -> Stored<Vec<MatchId>>;

    async fn forget_server(&self, server: ServerId) -> Stored<()>;

    async fn finished_before(&self, time: Timestamp, limit: u32) -> Stored<Vec<MatchId>>;

    async fn delete(&self, id: MatchId) -> Stored<()>;

    /// Finishes the writes under way. Every call after it fails.
    async fn close(&self);
}

#[cfg(test)]
mod tests;
