//! Reading the logs of matches.

use futures_util::stream::BoxStream;
use rps_core::game::{Seat, Timestamp};
use sqlx::query_as;

use super::{Backend, match_id, millis, timestamp};
use crate::store::{Append, Beat, Grown, Key, MatchId, ServerId, Store, Stored, TokenHash, Write};

impl Backend {
    async fn ids(&self, sql: &'static str, bound: i64, limit: u32) -> Stored<Vec<MatchId>> {
        let ids = self.rows(query_as(sql).bind(bound).bind(i64::from(limit))).await?;
        ids.into_iter().map(|(id,)| match_id(id)).collect()
    }
}

#[tonic::async_trait]
impl Store for Backend {
    async fn append(&self, append: Append) -> Stored<bool> {
        self.write(Write::Append(append)).await
    }

    async fn read(&self, id: MatchId, from: u32, limit: u32) -> Stored<Vec<String>> {
        let entries =
            query_as("SELECT facts FROM entries WHERE match_id = $1 AND number >= $2 ORDER BY number LIMIT $3");
        let entries = self.rows(entries.bind(&id.0[..]).bind(i64::from(from)).bind(i64::from(limit))).await?;
        Ok(entries.into_iter().map(|(facts,)| facts).collect())
    }

    async fn lengths(&self, ids: &[MatchId]) -> Stored<Vec<u32>> {
        Ok(self.count_entries(ids).await?.into_iter().map(|(length,)| length as u32).collect())
    }

    fn news(&self) -> BoxStream<'static, Grown> {
        self.listen()
    }

    async fn find(&self, key: Key<'_>) -> Stored<Option<MatchId>> {
        let (sql, value) = match key {
            Key::JoinCode(code) => ("SELECT id FROM matches WHERE join_code = $1", code),
            Key::WatchCode(code) => ("SELECT id FROM matches WHERE watch_code = $1", code),
            Key::Queue(settings) => ("SELECT id FROM matches WHERE queue = $1", settings),
        };
        // PostgreSQL takes this character for an error, and no code has it.
        if value.contains('\0') {
            return Ok(None);
        }
        self.rows(query_as(sql).bind(value)).await?.pop().map(|(id,)| match_id(id)).transpose()
    }

    async fn find_seat(&self, token: TokenHash) -> Stored<Option<(MatchId, Seat)>> {
        let found = query_as("SELECT match_id, seat FROM seats WHERE token_hash = $1").bind(&token[..]);
        let found: Option<(Vec<u8>, i64)> = self.rows(found).await?.pop();
        found.map(|(id, seat)| Ok((match_id(id)?, if seat == 1 { Seat::One } else { Seat::Two }))).transpose()
    }

    async fn beat(&self, server: ServerId) -> Stored<Beat> {
        self.move_clock(server).await
    }

    async fn soonest_due(&self, limit: u32) -> Stored<Vec<(MatchId, Timestamp)>> {
        let due = query_as("SELECT id, due FROM matches WHERE due IS NOT NULL ORDER BY due LIMIT $1");
        let due = self.rows(due.bind(i64::from(limit))).await?;
        due.into_iter().map(|(id, due)| Ok((match_id(id)?, timestamp(due)))).collect()
    }

    async fn served_by(&self, server: ServerId, limit: u32) -> Stored<Vec<MatchId>> {
        // The order steers it to the index of unfinished matches.
        let sql =
            "SELECT id FROM matches WHERE due IS NOT NULL AND $1 IN (server_one, server_two) ORDER BY due LIMIT $2";
        self.ids(sql, server, limit).await
    }

    async fn forget_server(&self, server: ServerId) -> Stored<()> {
        self.write(Write::ForgetServer(server)).await.map(drop)
    }

    async fn finished_before(&self, time: Timestamp, limit: u32) -> Stored<Vec<MatchId>> {
        self.ids("SELECT id FROM matches WHERE finished < $1 ORDER BY finished LIMIT $2", millis(time), limit).await
    }

    async fn delete(&self, id: MatchId) -> Stored<()> {
        self.write(Write::Delete(id)).await.map(drop)
    }

    async fn close(&self) {
        self.disconnect().await;
    }
}
