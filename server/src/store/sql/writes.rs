//! Carrying out a write.

use sqlx::query;

use super::{Connection, millis, players};
use crate::store::{Append, Write};

/// False if it ran into something that is taken or gone. The caller then undoes what part was done.
pub(in crate::store) async fn apply(connection: &mut Connection, write: &Write) -> sqlx::Result<bool> {
    let done = match write {
        Write::Append(append) => append_entry(connection, append).await.map(|()| true),
        Write::AddRecord(record) => players::add_record(connection, record).await.map(|()| true),
        Write::AddPlayer(player) => players::add(connection, player).await.map(|()| true),
        Write::ReplaceToken { old, new } => players::replace_token(connection, old, new).await,
        Write::DeletePlayer(id) => players::blank(connection, *id).await.map(|()| true),
        Write::Purge(id) => players::purge(connection, *id).await.map(|()| true),
        Write::ForgetServer(id) => {
            query("DELETE FROM servers WHERE id = $1").bind(id).execute(connection).await.map(|_| true)
        }
        Write::Delete(id) => {
            query("DELETE FROM matches WHERE id = $1").bind(&id.0[..]).execute(connection).await.map(|_| true)
        }
    };
    match done {
        Err(sqlx::Error::Database(error)) if error.is_unique_violation() || error.is_foreign_key_violation() => {
            Ok(false)
        }
        done => done,
    }
}

async fn append_entry(connection: &mut Connection, append: &Append) -> sqlx::Result<()> {
    let id = &append.id.0[..];
    if let Some(index) = &append.index {
        let sql = if append.number == 0 {
            "INSERT INTO matches (id, join_code, queue, due, finished, server_one, server_two, watch_code)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8)"
        } else {
            "UPDATE matches SET join_code = $2, queue = $3, due = $4, finished = $5, server_one = $6, server_two = $7
             WHERE id = $1 AND watch_code = $8"
        };
        let row = query(sql).bind(id).bind(&index.join_code).bind(&index.queue);
        let row = row.bind(index.due.map(millis)).bind(index.finished.map(millis));
        row.bind(index.servers[0]).bind(index.servers[1]).bind(&index.watch_code).execute(&mut *connection).await?;
    }
    let entry = query("INSERT INTO entries (match_id, number, facts) VALUES ($1, $2, $3)");
    entry.bind(id).bind(i64::from(append.number)).bind(&append.facts).execute(&mut *connection).await?;
    for (seat, token) in &append.tokens {
        let row = query("INSERT INTO seats (token_hash, match_id, seat) VALUES ($1, $2, $3)");
        row.bind(&token[..]).bind(id).bind(seat.index() as i64 + 1).execute(&mut *connection).await?;
    }
    match &append.record {
        Some(record) => players::add_record(connection, record).await,
        None => Ok(()),
    }
}
