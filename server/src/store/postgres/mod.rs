//! The store in PostgreSQL, which any number of servers share.

mod entries;
mod hints;
mod pool;
mod schema;
#[allow(clippy::duplicate_mod)]
#[path = "../sql/mod.rs"]
mod sql;
mod url;

use std::sync::Arc;

use entries::Entries;
use futures_util::stream::BoxStream;
use hints::Announcer;
use pool::Pool;
use sqlx::{
    FromRow, PgConnection as Connection,
    postgres::{PgArguments, PgConnectOptions, PgRow},
    query,
    query::QueryAs,
    query_as,
};
use tokio_util::sync::CancellationToken;

pub(super) use url::{read_url, without_password};

use super::{AppendHint, Beat, FORMAT, LONGEST_BEAT_GAP, LogId, OUTAGE_GRACE, ServerId, StoreResult, Write};

type Text = String;

/// Besides these, a server has two for entries, and one each to beat, to announce and to listen.
const CONNECTIONS: usize = 8;

pub(super) struct Backend {
    options: Arc<PgConnectOptions>,
    general: Pool,
    /// Apart, so that a busy server does not look like a dead one.
    beats: Pool,
    entries: Entries,
    announcer: Announcer,
    closed: CancellationToken,
}

impl Backend {
    pub(super) async fn open(options: PgConnectOptions) -> StoreResult<Self> {
        schema::migrate(&options).await?;
        let (options, closed) = (Arc::new(options), CancellationToken::new());
        let pool = |size| Pool::new(options.clone(), size, closed.clone());
        let announcer = Announcer::start(pool(1));
        Ok(Self {
            general: pool(CONNECTIONS),
            beats: pool(1),
            entries: Entries::start(pool(entries::WRITERS), announcer.clone()),
            announcer,
            options,
            closed,
        })
    }

    async fn rows<T>(&self, query: QueryAs<'_, sqlx::Postgres, T, PgArguments>) -> StoreResult<Vec<T>>
    where
        T: for<'r> FromRow<'r, PgRow> + Send + Unpin,
    {
        self.general.run(|mut connection| async { (query.fetch_all(&mut connection).await, connection) }).await
    }

    async fn write(&self, write: Write) -> StoreResult<bool> {
        let write = match write {
            Write::Append(append) if append.is_one_row() => return self.entries.append(append).await,
            write => write,
        };
        let done = self
            .general
            .run(|mut connection| async { (in_transaction(&mut connection, &write).await, connection) })
            .await?;
        if done && let Write::Append(append) = &write {
            self.announcer.announce(Some(AppendHint { id: append.id, entries: append.number + 1 }));
        }
        Ok(done)
    }

    async fn count_entries(&self, ids: &[LogId]) -> StoreResult<Vec<(i64,)>> {
        let lengths = query_as(
            "SELECT coalesce((SELECT max(number) + 1 FROM entries WHERE match_id = id), 0)
             FROM unnest($1::bytea[]) WITH ORDINALITY AS asked (id, place) ORDER BY place",
        );
        self.rows(lengths.bind(Vec::from_iter(ids.iter().map(|id| &id.0[..])))).await
    }

    /// One statement, so that a server that is cut off midway leaves the clock's row unlocked. Having
    /// waited for that row, it may find a later time there than its own.
    async fn move_clock(&self, server: ServerId) -> StoreResult<Beat> {
        let [gap, grace] = [LONGEST_BEAT_GAP, OUTAGE_GRACE].map(|time| time.as_millis() as i64);
        let beat = query_as(
            "WITH now AS MATERIALIZED (SELECT unix_millis() AS time),
             seen AS (
                 INSERT INTO servers SELECT $1, time, $4 FROM now ON CONFLICT (id) DO UPDATE SET seen = excluded.seen)
             UPDATE clock SET
                 service_time = service_time
                     + CASE WHEN abs(time - unix_time) <= $2 THEN greatest(time - unix_time, 0) ELSE -$3 END,
                 unix_time = CASE WHEN abs(time - unix_time) <= $2 THEN greatest(time, unix_time) ELSE time END
             FROM now
             RETURNING service_time, oldest_format >= $4, ARRAY(SELECT id FROM servers WHERE seen < time - $2 AND id <> $1)",
        );
        let beat = beat.bind(server).bind(gap).bind(grace).bind(FORMAT);
        let (now, is_upgraded, silent_servers) =
            self.beats.run(|mut connection| async { (beat.fetch_one(&mut connection).await, connection) }).await?;
        self.announcer.announce(None);
        Ok(Beat { now: sql::timestamp(now), silent_servers, is_upgraded })
    }

    fn listen(&self) -> BoxStream<'static, AppendHint> {
        hints::listen(self.options.clone(), self.announcer.sender_name())
    }

    async fn disconnect(&self) {
        self.closed.cancel();
        self.general.close().await;
        self.beats.close().await;
    }
}

/// After an error the connection is closed, which rolls back.
async fn in_transaction(connection: &mut Connection, write: &Write) -> sqlx::Result<bool> {
    query("BEGIN").execute(&mut *connection).await?;
    let done = sql::apply(connection, write).await?;
    // Not prepared, since a failed transaction can prepare nothing.
    sqlx::raw_sql(if done { "COMMIT" } else { "ROLLBACK" }).execute(connection).await?;
    Ok(done)
}
