//! The store in one SQLite file: a few readers, and one writer that commits in groups.

mod schema;
mod writer;

use std::{path::Path, time::Duration};

use rps_core::game::{Seat, Timestamp};
use sqlx::{SqlitePool, query_as, query_scalar, sqlite::SqlitePoolOptions};
use writer::{Write, Writer, Written};

use super::{Append, Beat, Key, MatchId, OpenError, ServerId, Store, StoreError, Stored, TokenHash};

const READERS: u32 = 4;
/// For another process's lock. Past it, callers get an error rather than a longer wait.
const LOCK_WAIT: Duration = Duration::from_secs(2);

pub(crate) struct Sqlite {
    readers: SqlitePool,
    writer: Writer,
}

impl Sqlite {
    pub(crate) async fn open(path: &Path) -> Result<Self, OpenError> {
        let (connection, options) = schema::open(path).await.map_err(|error| OpenError::new(path, error))?;
        let readers = SqlitePoolOptions::new()
            .max_connections(READERS)
            .acquire_timeout(2 * LOCK_WAIT)
            .test_before_acquire(false)
            .connect_lazy_with(options);
        Ok(Self { readers, writer: Writer::start(connection) })
    }

    async fn ids(&self, sql: &'static str, bound: i64, limit: u32) -> Stored<Vec<MatchId>> {
        let ids: Vec<Vec<u8>> = query_scalar(sql).bind(bound).bind(limit).fetch_all(&self.readers).await?;
        ids.into_iter().map(match_id).collect()
    }
}

impl From<sqlx::Error> for StoreError {
    fn from(error: sqlx::Error) -> Self {
        Self(error.as_database_error().map_or_else(|| error.to_string(), |error| error.message().to_owned()))
    }
}

fn match_id(bytes: Vec<u8>) -> Stored<MatchId> {
    bytes.try_into().map(MatchId).map_err(|_| StoreError("a match's id is damaged".into()))
}

fn millis(Timestamp(millis): Timestamp) -> i64 {
    millis.try_into().unwrap_or(i64::MAX)
}

fn timestamp(millis: i64) -> Timestamp {
    Timestamp(millis.try_into().unwrap_or(0))
}

#[tonic::async_trait]
impl Store for Sqlite {
    async fn append(&self, append: Append) -> Stored<bool> {
        Ok(matches!(self.writer.write(Write::Append(append)).await?, Written::Done))
    }

    async fn read(&self, id: MatchId, from: u32, limit: u32) -> Stored<Vec<String>> {
        let entries =
            query_scalar("SELECT facts FROM entries WHERE match_id = ? AND number >= ? ORDER BY number LIMIT ?");
        Ok(entries.bind(&id.0[..]).bind(from).bind(limit).fetch_all(&self.readers).await?)
    }

    async fn lengths(&self, ids: &[MatchId]) -> Stored<Vec<u32>> {
        let ids = serde_json::Value::from_iter(ids.iter().map(MatchId::to_string)).to_string();
        let lengths = query_scalar(
            "SELECT coalesce((SELECT max(number) + 1 FROM entries WHERE match_id = unhex(value)), 0)
             FROM json_each(?) ORDER BY key",
        );
        Ok(lengths.bind(ids).fetch_all(&self.readers).await?)
    }

    async fn find(&self, key: Key<'_>) -> Stored<Option<MatchId>> {
        let (sql, value) = match key {
            Key::JoinCode(code) => ("SELECT id FROM matches WHERE join_code = ?", code),
            Key::WatchCode(code) => ("SELECT id FROM matches WHERE watch_code = ?", code),
            Key::Queue(settings) => ("SELECT id FROM matches WHERE queue = ?", settings),
        };
        query_scalar(sql).bind(value).fetch_optional(&self.readers).await?.map(match_id).transpose()
    }

    async fn find_seat(&self, token: TokenHash) -> Stored<Option<(MatchId, Seat)>> {
        let found = query_as("SELECT match_id, seat FROM seats WHERE token_hash = ?").bind(&token[..]);
        let found: Option<(Vec<u8>, u8)> = found.fetch_optional(&self.readers).await?;
        found.map(|(id, seat)| Ok((match_id(id)?, if seat == 1 { Seat::One } else { Seat::Two }))).transpose()
    }

    async fn beat(&self, server: ServerId) -> Stored<Beat> {
        match self.writer.write(Write::Beat(server)).await? {
            Written::Beat(beat) => Ok(beat),
            _ => Err(StoreError("the clock did not move".into())),
        }
    }

    async fn soonest_due(&self, limit: u32) -> Stored<Vec<(MatchId, Timestamp)>> {
        let due = query_as("SELECT id, due FROM matches WHERE due IS NOT NULL ORDER BY due LIMIT ?").bind(limit);
        let due: Vec<(Vec<u8>, i64)> = due.fetch_all(&self.readers).await?;
        due.into_iter().map(|(id, due)| Ok((match_id(id)?, timestamp(due)))).collect()
    }

    async fn served_by(&self, server: ServerId, limit: u32) -> Stored<Vec<MatchId>> {
        let sql = "SELECT id FROM matches INDEXED BY matches_by_due
                   WHERE due IS NOT NULL AND ? IN (server_one, server_two) LIMIT ?";
        self.ids(sql, server, limit).await
    }

    async fn forget_server(&self, server: ServerId) -> Stored<()> {
        self.writer.write(Write::ForgetServer(server)).await.map(drop)
    }

    async fn finished_before(&self, time: Timestamp, limit: u32) -> Stored<Vec<MatchId>> {
        self.ids("SELECT id FROM matches WHERE finished < ? LIMIT ?", millis(time), limit).await
    }

    async fn delete(&self, id: MatchId) -> Stored<()> {
        self.writer.write(Write::Delete(id)).await.map(drop)
    }

    async fn close(&self) {
        // The last connection to close folds the write-ahead log into the file.
        self.readers.close().await;
        self.writer.close().await;
    }
}
