//! The one connection that writes. Writes that arrive during a commit share the next one, so
//! many matches cost one flush to disk.

use sqlx::{Connection, SqliteConnection, query, query_scalar, raw_sql};
use tokio::{
    sync::{mpsc, oneshot},
    time::timeout,
};

use super::{LOCK_WAIT, millis, timestamp};
use crate::store::{Append, Beat, LONGEST_BEAT_GAP, MatchId, OUTAGE_GRACE, ServerId, StoreError, Stored};

const LARGEST_GROUP: usize = 512;
const QUEUE_LENGTH: usize = 2 * LARGEST_GROUP;

pub(super) enum Write {
    Append(Append),
    Beat(ServerId),
    ForgetServer(ServerId),
    Delete(MatchId),
    Close,
}

pub(super) enum Written {
    Done,
    Conflict,
    Beat(Beat),
}

type Job = (Write, oneshot::Sender<Stored<Written>>);

pub(super) struct Writer(mpsc::Sender<Job>);

impl Writer {
    pub(super) fn start(connection: SqliteConnection) -> Self {
        let (jobs, queue) = mpsc::channel(QUEUE_LENGTH);
        tokio::spawn(work(connection, queue));
        Self(jobs)
    }

    pub(super) async fn write(&self, write: Write) -> Stored<Written> {
        let closed = || StoreError("it is closed".into());
        let (reply, written) = oneshot::channel();
        let queued = timeout(4 * LOCK_WAIT, self.0.send((write, reply))).await;
        queued.map_err(|_| StoreError("too many writes are waiting".into()))?.map_err(|_| closed())?;
        written.await.map_err(|_| closed())?
    }

    pub(super) async fn close(&self) {
        _ = self.write(Write::Close).await;
        self.0.closed().await;
    }
}

async fn work(mut connection: SqliteConnection, mut queue: mpsc::Receiver<Job>) {
    let (mut group, mut closing) = (Vec::new(), false);
    while !closing && queue.recv_many(&mut group, LARGEST_GROUP).await > 0 {
        closing = group.iter().any(|(write, _)| matches!(write, Write::Close));
        match commit(&mut connection, &group).await {
            Ok(results) => group.drain(..).zip(results).for_each(|((_, reply), written)| _ = reply.send(Ok(written))),
            Err(error) => {
                // After some errors SQLite has rolled back already, and this one fails harmlessly.
                _ = raw_sql("ROLLBACK").execute(&mut connection).await;
                let error = StoreError::from(error);
                group.drain(..).for_each(|(_, reply)| _ = reply.send(Err(error.clone())));
            }
        }
    }
    _ = connection.close().await;
}

/// Plain statements rather than sqlx's transactions, which lose count when SQLite rolls back by itself.
async fn commit(connection: &mut SqliteConnection, group: &[Job]) -> sqlx::Result<Vec<Written>> {
    query("BEGIN IMMEDIATE").execute(&mut *connection).await?;
    let mut results = Vec::with_capacity(group.len());
    for (write, _) in group {
        results.push(match write {
            Write::Append(append) => append_whole(connection, append).await?,
            Write::Beat(server) => Written::Beat(beat(connection, *server).await?),
            Write::ForgetServer(server) => {
                query("DELETE FROM servers WHERE id = ?").bind(server).execute(&mut *connection).await?;
                Written::Done
            }
            Write::Delete(id) => {
                query("DELETE FROM matches WHERE id = ?").bind(&id.0[..]).execute(&mut *connection).await?;
                Written::Done
            }
            Write::Close => Written::Done,
        });
    }
    query("COMMIT").execute(connection).await?;
    Ok(results)
}

async fn append_whole(connection: &mut SqliteConnection, append: &Append) -> sqlx::Result<Written> {
    // Most entries are one statement, which needs no savepoint to be all or nothing.
    let has_parts = append.index.is_some() || !append.tokens.is_empty();
    if has_parts {
        query("SAVEPOINT entry").execute(&mut *connection).await?;
    }
    let written = match append_parts(connection, append).await {
        Ok(()) => Written::Done,
        Err(sqlx::Error::Database(error)) if error.is_unique_violation() || error.is_foreign_key_violation() => {
            Written::Conflict
        }
        Err(error) => return Err(error),
    };
    if has_parts {
        if matches!(written, Written::Conflict) {
            query("ROLLBACK TO entry").execute(&mut *connection).await?;
        }
        query("RELEASE entry").execute(connection).await?;
    }
    Ok(written)
}

async fn append_parts(connection: &mut SqliteConnection, append: &Append) -> sqlx::Result<()> {
    let id = &append.id.0[..];
    if let Some(index) = &append.index {
        let sql = if append.number == 0 {
            "INSERT INTO matches (id, join_code, queue, due, finished, server_one, server_two, watch_code)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)"
        } else {
            "UPDATE matches SET join_code = ?2, queue = ?3, due = ?4, finished = ?5, server_one = ?6, server_two = ?7
             WHERE id = ?1 AND watch_code = ?8"
        };
        let row = query(sql).bind(id).bind(&index.join_code).bind(&index.queue);
        let row = row.bind(index.due.map(millis)).bind(index.finished.map(millis));
        row.bind(index.servers[0]).bind(index.servers[1]).bind(&index.watch_code).execute(&mut *connection).await?;
    }
    let entry = query("INSERT INTO entries (match_id, number, facts) VALUES (?, ?, ?)");
    entry.bind(id).bind(append.number).bind(&append.facts).execute(&mut *connection).await?;
    for (seat, token) in &append.tokens {
        let row = query("INSERT INTO seats (token_hash, match_id, seat) VALUES (?, ?, ?)");
        row.bind(&token[..]).bind(id).bind(seat.index() as i64 + 1).execute(&mut *connection).await?;
    }
    Ok(())
}

async fn beat(connection: &mut SqliteConnection, server: ServerId) -> sqlx::Result<Beat> {
    let [gap, grace] = [LONGEST_BEAT_GAP, OUTAGE_GRACE].map(|time| time.as_millis() as i64);
    let unix_time: i64 =
        query_scalar("SELECT CAST(unixepoch('subsec') * 1000 AS INTEGER)").fetch_one(&mut *connection).await?;
    let moved = query_scalar(
        "UPDATE clock SET unix_time = ?1, service_time = service_time + iif(
             ?1 - unix_time BETWEEN 0 AND ?2 AND EXISTS (SELECT 1 FROM servers WHERE id = ?4), ?1 - unix_time, -?3)
         RETURNING service_time",
    );
    let now: Vec<i64> = moved.bind(unix_time).bind(gap).bind(grace).bind(server).fetch_all(&mut *connection).await?;
    let seen = query("INSERT INTO servers (id, seen) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET seen = ?2");
    seen.bind(server).bind(unix_time).execute(&mut *connection).await?;
    let silent = query_scalar("SELECT id FROM servers WHERE seen < ?").bind(unix_time - gap);
    Ok(Beat {
        now: timestamp(*now.first().ok_or(sqlx::Error::RowNotFound)?),
        silent_servers: silent.fetch_all(connection).await?,
    })
}
