//! The store in one SQLite file. A few connections read, and one writes and commits in groups.

mod appends;
mod clock;
mod copy;
mod fence;
mod file;
mod readers;
mod schema;
#[path = "../sql/mod.rs"]
mod sql;
mod writer;

use std::{path::Path, time::Duration};

pub(super) use copy::{begin_filling_existing, begin_filling_new, snapshot};
pub(super) use file::NewFile;
use futures_util::{
    StreamExt,
    stream::{self, BoxStream},
};
use readers::Readers;
pub(super) use schema::tables;
use sqlx::{
    FromRow, Sqlite, SqliteConnection as Connection,
    query::QueryAs,
    query_as, raw_sql,
    sqlite::{SqliteArguments, SqliteRow},
};
use writer::Writer;

use super::{
    FormatVersion, LivenessTick, LogId, Notification, ServerId, StoreResult, Write, turn_to_read,
};

/// The type that a text column is read as. SQLite does not check that text is UTF-8, and one row
/// that is not must not fail a whole query.
type Text = Vec<u8>;

/// The SQL for the Unix time in milliseconds.
const UNIX_MILLIS: &str = "CAST(unixepoch('subsec') * 1000 AS INTEGER)";

/// The query for the size of the database's file, apart from its write-ahead log.
const SIZE_QUERY: &str = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size";

/// How long a server waits for another process's lock. After that, its callers get an error.
const LOCK_WAIT: Duration = Duration::from_secs(2);
/// How long an operator's command waits for the lock. A busy server leaves the lock free only for
/// moments, and an operator would rather wait than fail.
const OPERATORS_LOCK_WAIT: Duration = Duration::from_secs(30);

/// Who is opening the file.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum User {
    Server,
    Operator,
}

pub(super) struct Backend {
    readers: Readers,
    writer: Writer,
}

impl Backend {
    /// Opens an SQLite file, and creates or upgrades its tables. Returns the store, and the format
    /// that the file had before.
    pub(super) async fn open(path: &Path, user: User) -> StoreResult<(Self, FormatVersion)> {
        let mut opened = schema::open(path, user).await?;
        raw_sql(appends::CREATE_VIEW)
            .execute(&mut opened.connection)
            .await?;
        let backend = Self {
            readers: Readers::new(opened.options),
            writer: Writer::start(opened.connection),
        };
        Ok((backend, opened.found_format))
    }

    async fn rows<T>(&self, query: QueryAs<'_, Sqlite, T, SqliteArguments>) -> StoreResult<Vec<T>>
    where
        T: for<'r> FromRow<'r, SqliteRow> + Send + Unpin,
    {
        let _turn = turn_to_read().await?;
        self.readers.rows(query).await
    }

    /// Runs a query that is repeated every second. Only PostgreSQL treats such a query specially.
    async fn polled_rows<T>(
        &self,
        query: QueryAs<'_, Sqlite, T, SqliteArguments>,
    ) -> StoreResult<Vec<T>>
    where
        T: for<'r> FromRow<'r, SqliteRow> + Send + Unpin,
    {
        self.rows(query).await
    }

    /// Carries out a write, and returns true once it is durable. Returns false if it needs a unique
    /// value that is taken, such as an entry's number or a name, or a row that has been deleted.
    async fn write(&self, write: Write) -> StoreResult<bool> {
        self.writer.write(write).await
    }

    /// The number of entries in each log. SQLite has no arrays, so the ids are passed as JSON.
    async fn count_entries(&self, ids: &[LogId]) -> StoreResult<Vec<(i64,)>> {
        let hex_ids: Vec<String> = ids.iter().map(LogId::to_string).collect();
        let lengths = query_as(
            "SELECT coalesce((SELECT max(number) + 1 FROM entries WHERE match_id = unhex(value)), 0)
             FROM json_each($1) ORDER BY key",
        );
        self.rows(lengths.bind(sql::to_json(&hex_ids))).await
    }

    /// Up to `limit` entries of each log, from the given number on. A row is the log's position in
    /// `from`, the entry's number and the entry's events.
    async fn entries_from(
        &self,
        from: &[(LogId, u32)],
        limit: u32,
    ) -> StoreResult<Vec<(i64, i64, Text)>> {
        let starts: Vec<(String, u32)> = from
            .iter()
            .map(|(id, number)| (id.to_string(), *number))
            .collect();
        let entries = query_as(
            "SELECT key, number, facts FROM jsonb_each($1) CROSS JOIN entries
             WHERE match_id = unhex(value ->> 0) AND number >= value ->> 1 AND number < (value ->> 1) + $2
             ORDER BY key, number",
        )
        .bind(sql::to_json(&starts))
        .bind(limit);
        self.rows(entries).await
    }

    async fn tick(&self, server: ServerId) -> StoreResult<LivenessTick> {
        self.writer.tick(server).await
    }

    /// SQLite has no notifications. Instead, each liveness tick finds out whether another process
    /// has written to the file.
    fn listen(&self, _server: ServerId) -> BoxStream<'static, Notification> {
        stream::empty().boxed()
    }

    async fn has_other_subscriber(&self, _id: LogId, _server: ServerId) -> StoreResult<bool> {
        Ok(false)
    }

    /// Does nothing, because SQLite has no notifications for a server to subscribe to.
    async fn change_subscriptions(
        &self,
        _server: ServerId,
        _added: &[LogId],
        _removed: &[LogId],
    ) -> StoreResult<()> {
        Ok(())
    }

    async fn disconnect(&self) {
        // The writer goes last, because the last connection folds the write-ahead log into the
        // file.
        self.readers.close().await;
        self.writer.close().await;
    }
}
