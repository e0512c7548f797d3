//! The store in PostgreSQL, which any number of servers can share.

mod connector;
mod copy;
mod entries;
mod notifications;
mod pool;
mod schema;
#[allow(
    clippy::duplicate_mod,
    reason = "each backend compiles the shared SQL for its own types"
)]
#[path = "../sql/mod.rs"]
mod sql;
mod tls;
mod url;

use std::sync::Arc;

pub(super) use connector::Connector;
pub(super) use copy::{begin_filling, snapshot};
use entries::EntryWriter;
use futures_util::stream::BoxStream;
use notifications::Notifications;
use pool::{Planning, Pool};
use sqlx::{
    FromRow, PgConnection as Connection, Postgres,
    postgres::{PgArguments, PgRow},
    query,
    query::QueryAs,
    query_as, raw_sql,
};
use tokio_util::sync::CancellationToken;

pub(crate) use self::url::{read_url, without_password};
use super::{
    FORMAT, FormatVersion, LivenessTick, LogId, MAX_TICK_GAP, Notification, OUTAGE_GRACE, ServerId,
    StoreResult, Write, turn_to_read,
};

/// The type that a text column is read as.
type Text = String;

/// The SQL for the Unix time in milliseconds. The first migration defines the function.
const UNIX_MILLIS: &str = "unix_millis()";

/// The query for the size of the tables in this server's schema, with their indexes.
const SIZE_QUERY: &str = "
    SELECT coalesce(sum(pg_total_relation_size(oid)), 0)::bigint FROM pg_class
    WHERE relkind = 'r' AND relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema())";

const GENERAL_CONNECTIONS: usize = 6;
/// The size of the pool for frequent statements. It has a connection for each task that writes log
/// entries, and one each for sending notifications, for reading the entries that other servers
/// announce, and for background tasks.
const BATCH_CONNECTIONS: usize = entries::WRITERS + 3;

/// The SQL of a liveness tick, which notes that a server is alive and moves the service time on.
/// `$1` is the server, `$2` the longest gap between ticks that is no outage, `$3` the time that is
/// given back after an outage, and `$4` the database format that the server writes.
///
/// It is one statement, so that a server that is cut off midway cannot leave the clock's row
/// locked. A tick that has waited for that row may find a later time there than its own, and then
/// moves nothing. The clock of a new database has `unix_time` 0, and its first tick ends no outage.
const TICK: &str = "
WITH now AS MATERIALIZED (SELECT unix_millis() AS time),
    seen AS (
        INSERT INTO servers (id, seen, format) SELECT $1, time, $4 FROM now
        ON CONFLICT (id) DO UPDATE SET seen = excluded.seen)
UPDATE clock SET
    service_time = CASE
        WHEN unix_time = 0 THEN service_time
        WHEN abs(time - unix_time) <= $2 THEN service_time + greatest(time - unix_time, 0)
        ELSE greatest(service_time, rewound_from) - $3 END,
    rewound_from = CASE
        WHEN unix_time = 0 OR abs(time - unix_time) <= $2 THEN rewound_from
        ELSE greatest(service_time, rewound_from) END,
    unix_time = CASE WHEN abs(time - unix_time) <= $2 THEN greatest(time, unix_time) ELSE time END
FROM now
RETURNING service_time,
    ARRAY(SELECT id FROM servers WHERE seen >= time - $2 ORDER BY id),
    ARRAY(SELECT id FROM servers WHERE seen < time - $2 AND id <> $1)";

/// A server's connections to the database. Besides its three pools, it has one connection that
/// listens for notifications.
pub(super) struct Backend {
    connector: Arc<Connector>,
    general_pool: Pool,
    /// Liveness ticks have a connection of their own, so that a busy server does not look like a
    /// dead one.
    tick_pool: Pool,
    /// The pool for frequent statements that find their rows by an index.
    batch_pool: Arc<Pool>,
    entry_writer: EntryWriter,
    notifications: Arc<Notifications>,
    closed: CancellationToken,
}

impl Backend {
    /// Connects to PostgreSQL, and creates or upgrades the tables. Returns the store, and the
    /// format that the database had before.
    pub(super) async fn open(connector: Arc<Connector>) -> StoreResult<(Self, FormatVersion)> {
        let found_format = schema::migrate(&connector).await?;
        let closed = CancellationToken::new();
        let new_pool =
            |size, planning| Pool::new(connector.clone(), size, planning, closed.clone());
        let batch_pool = Arc::new(new_pool(BATCH_CONNECTIONS, Planning::OnceByIndex));
        let notifications = Notifications::start(batch_pool.clone());
        let backend = Self {
            general_pool: new_pool(GENERAL_CONNECTIONS, Planning::Usual),
            tick_pool: new_pool(1, Planning::Usual),
            entry_writer: EntryWriter::start(&batch_pool, &notifications),
            batch_pool,
            notifications,
            connector,
            closed,
        };
        Ok((backend, found_format))
    }

    async fn rows<T>(&self, query: QueryAs<'_, Postgres, T, PgArguments>) -> StoreResult<Vec<T>>
    where
        T: for<'r> FromRow<'r, PgRow> + Send + Unpin,
    {
        let _turn = turn_to_read().await?;
        self.general_pool.rows(query).await
    }

    /// Runs a query that every server repeats every second. It is planned once, and must have an
    /// index.
    async fn polled_rows<T>(
        &self,
        query: QueryAs<'_, Postgres, T, PgArguments>,
    ) -> StoreResult<Vec<T>>
    where
        T: for<'r> FromRow<'r, PgRow> + Send + Unpin,
    {
        self.batch_pool.rows(query).await
    }

    /// Carries out a write, and returns true once it is durable. Returns false if it needs a unique
    /// value that is taken, such as an entry's number or a name, or a row that has been deleted.
    async fn write(&self, write: Write) -> StoreResult<bool> {
        let write = match write {
            Write::Append(append) if append.is_one_row() => {
                return self.entry_writer.append(append).await;
            }
            other => other,
        };
        let written = self
            .general_pool
            .run(|mut connection| async {
                let written = write_in_transaction(&mut connection, &write).await;
                (written, connection)
            })
            .await;
        match write {
            // Entry 0 creates its log, so no server can have subscribed yet and none needs
            // notifying.
            Write::Append(append) if append.number > 0 => {
                self.notifications.after_append(&append, &written);
            }
            Write::ForgetServer(_) => {
                let unsubscribe =
                    query("DELETE FROM subscriptions WHERE server NOT IN (SELECT id FROM servers)");
                self.general_pool.execute(unsubscribe).await?;
            }
            _ => {}
        }
        written
    }

    /// Up to `limit` entries of each log, from the given number on. A row is the log's position in
    /// `from`, the entry's number and the entry's events.
    async fn entries_from(
        &self,
        from: &[(LogId, u32)],
        limit: u32,
    ) -> StoreResult<Vec<(i64, i64, Text)>> {
        let ids = id_array(from.iter().map(|(id, _)| id));
        let first_numbers: Vec<i64> = from.iter().map(|&(_, number)| number.into()).collect();
        let query = query_as(
            "SELECT place - 1, number, facts
             FROM unnest($1::bytea[], $2::bigint[]) WITH ORDINALITY AS asked (id, first, place),
                 LATERAL (SELECT * FROM entries WHERE match_id = id AND number >= first ORDER BY number LIMIT $3) AS new
             ORDER BY place, number",
        )
        .bind(ids)
        .bind(first_numbers)
        .bind(i64::from(limit));
        self.batch_pool.rows(query).await
    }

    /// The number of entries in each log.
    async fn count_entries(&self, ids: &[LogId]) -> StoreResult<Vec<(i64,)>> {
        let query = query_as(
            "SELECT coalesce((SELECT number + 1 FROM entries WHERE match_id = id ORDER BY number DESC LIMIT 1), 0)
             FROM unnest($1::bytea[]) WITH ORDINALITY AS asked (id, place) ORDER BY place",
        )
        .bind(id_array(ids));
        self.batch_pool.rows(query).await
    }

    /// Makes a liveness tick: notes that `server` is alive, moves the service time on, and learns
    /// which other servers are alive.
    async fn tick(&self, server: ServerId) -> StoreResult<LivenessTick> {
        let tick = query_as(TICK)
            .bind(server)
            .bind(MAX_TICK_GAP.as_millis() as i64)
            .bind(OUTAGE_GRACE.as_millis() as i64)
            .bind(FORMAT as i64);
        let (service_time, live_servers, silent_servers): (i64, Vec<ServerId>, Vec<ServerId>) =
            self.tick_pool
                .run(|mut connection| async {
                    let row = tick.fetch_one(&mut connection).await;
                    (row, connection)
                })
                .await?;
        self.notifications.after_tick(server, live_servers.len());
        Ok(LivenessTick {
            now: sql::timestamp(service_time),
            live_servers,
            silent_servers,
            missed_notifications: self.notifications.take_missed(),
        })
    }

    fn listen(&self, server: ServerId) -> BoxStream<'static, Notification> {
        let notifications = self.notifications.clone();
        notifications.listen(self.connector.clone(), server)
    }

    async fn has_other_subscriber(&self, id: LogId, server: ServerId) -> StoreResult<bool> {
        let query =
            query_as("SELECT server FROM subscriptions WHERE match_id = $1").bind(&id.0[..]);
        let subscribers: Vec<(ServerId,)> = self.rows(query).await?;
        Ok(subscribers.iter().any(|&(other,)| other != server))
    }

    async fn change_subscriptions(
        &self,
        server: ServerId,
        added: &[LogId],
        removed: &[LogId],
    ) -> StoreResult<()> {
        self.notifications.subscribe(server, added, removed).await
    }

    async fn disconnect(&self) {
        self.notifications.close().await;
        self.closed.cancel();
        self.general_pool.close().await;
        self.tick_pool.close().await;
        self.batch_pool.close().await;
    }
}

/// Ids in the form that binds to a `bytea[]` parameter.
fn id_array<'a>(ids: impl IntoIterator<Item = &'a LogId>) -> Vec<&'a [u8]> {
    ids.into_iter().map(|id| &id.0[..]).collect()
}

/// Carries out a write in a transaction of its own. If the write conflicts with what is stored,
/// this rolls back and returns false. After an error the transaction is left open, and the pool
/// then closes the connection, which rolls it back.
async fn write_in_transaction(connection: &mut Connection, write: &Write) -> sqlx::Result<bool> {
    query("BEGIN").execute(&mut *connection).await?;
    let is_done = sql::apply(connection, write).await?;
    // The last statement is not a prepared one, because a failed transaction can prepare nothing.
    let ending = if is_done { "COMMIT" } else { "ROLLBACK" };
    raw_sql(ending).execute(connection).await?;
    Ok(is_done)
}
