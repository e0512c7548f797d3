//! The implementation of [`EventLogs`]: reading and finding event logs. Logs of every kind,
//! tournaments included, are in the table `matches`, and their entries are in `entries`.

use std::time::Duration;

use rps_core::game::Timestamp;
use sqlx::query_as;
use tokio::time::sleep;

use super::{Backend, SIZE_QUERY, Text, due_column, log_id, millis, role, timestamp};
use crate::{
    admission::TokenHash,
    store::{
        Append, EventLogs, Key, LogId, LogKind, LogPhase, PlayerId, Role, StoreResult,
        TOURNAMENT_LOG, Write,
    },
};

/// A long event log is deleted a few hundred entries at a time. This pause between two such
/// deletions lets other writes through.
const SLICE_PAUSE: Duration = Duration::from_millis(5);

/// The bytes of a text column, whichever type this backend reads one as.
fn into_bytes(text: impl Into<Vec<u8>>) -> Vec<u8> {
    text.into()
}

impl Backend {
    /// Reads the id of a row of `matches`. A row whose id is damaged gives `None`, and is
    /// quarantined so that it does not take up a place in every later list.
    async fn id_or_quarantine(&self, stored_id: Vec<u8>) -> StoreResult<Option<LogId>> {
        if let Ok(id) = log_id("matches", &stored_id) {
            return Ok(Some(id));
        }
        let quarantine = Write::Quarantine {
            id: stored_id,
            finished: None,
        };
        self.write(quarantine).await?;
        Ok(None)
    }

    /// Reads a list of ids, and leaves out those that are damaged.
    pub(super) async fn undamaged_ids(&self, rows: Vec<(Vec<u8>,)>) -> StoreResult<Vec<LogId>> {
        let mut ids = Vec::new();
        for (stored_id,) in rows {
            if let Some(id) = self.id_or_quarantine(stored_id).await? {
                ids.push(id);
            }
        }
        Ok(ids)
    }
}

#[tonic::async_trait]
impl EventLogs for Backend {
    async fn append(&self, append: Append) -> StoreResult<bool> {
        self.write(Write::Append(append)).await
    }

    async fn first_entry(&self, kind: LogKind, id: LogId) -> StoreResult<Option<Vec<u8>>> {
        let query = query_as(
            "SELECT facts FROM entries JOIN matches ON id = match_id WHERE id = $1 AND kind = $2 AND number = 0",
        )
        .bind(&id.0[..])
        .bind(kind);
        let row: Option<(Text,)> = self.rows(query).await?.pop();
        Ok(row.map(|(events,)| into_bytes(events)))
    }

    async fn read(&self, id: LogId, from: u32, limit: u32) -> StoreResult<Vec<(u32, Vec<u8>)>> {
        // Without the `+ 0`, SQLite would prepare the statement anew for each value of the limit.
        let query = query_as(
            "SELECT number, facts FROM entries WHERE match_id = $1 AND number >= $2 ORDER BY number LIMIT $3 + 0",
        )
        .bind(&id.0[..])
        .bind(i64::from(from))
        .bind(i64::from(limit));
        let rows: Vec<(i64, Text)> = self.rows(query).await?;
        let entries = rows
            .into_iter()
            .map(|(number, events)| (number as u32, into_bytes(events)));
        Ok(entries.collect())
    }

    async fn read_each(
        &self,
        from: &[(LogId, u32)],
        limit: u32,
    ) -> StoreResult<Vec<(usize, u32, Vec<u8>)>> {
        let mut entries = Vec::new();
        for (position, number, events) in self.entries_from(from, limit).await? {
            entries.push((position as usize, number as u32, into_bytes(events)));
        }
        Ok(entries)
    }

    async fn lengths(&self, ids: &[LogId]) -> StoreResult<Vec<u32>> {
        let rows = self.count_entries(ids).await?;
        Ok(rows.into_iter().map(|(length,)| length as u32).collect())
    }

    async fn find(&self, key: Key<'_>) -> StoreResult<Option<LogId>> {
        let (sql, value) = match key {
            Key::JoinCode(code) => ("SELECT id FROM matches WHERE join_code = $1", code),
            Key::IssuedCode(code) => (
                "SELECT id FROM matches WHERE issued_code = $1 LIMIT 1",
                code,
            ),
            Key::WatchCode(code) => ("SELECT id FROM matches WHERE watch_code = $1", code),
            Key::Queue(settings) => ("SELECT id FROM matches WHERE queue = $1", settings),
        };
        // No code has a NUL in it, and PostgreSQL would answer one with an error.
        if value.contains('\0') {
            return Ok(None);
        }
        let rows = self.rows(query_as(sql).bind(value)).await?;
        Ok(self.undamaged_ids(rows).await?.pop())
    }

    async fn find_token(&self, token: TokenHash) -> StoreResult<Option<(LogId, Role)>> {
        let query = query_as(
            "SELECT match_id, seat, (SELECT kind = $2 FROM matches WHERE id = match_id) FROM seats WHERE token_hash = $1",
        )
        .bind(&token[..])
        .bind(TOURNAMENT_LOG);
        let row: Option<(Vec<u8>, i64, Option<bool>)> = self.rows(query).await?.pop();
        let Some((stored_id, seat_number, is_tournament)) = row else {
            return Ok(None);
        };
        let Ok(id) = log_id("seats", &stored_id) else {
            return Ok(None);
        };
        Ok(Some((id, role(seat_number, is_tournament == Some(true)))))
    }

    async fn logs_of_account(
        &self,
        kind: LogKind,
        account: PlayerId,
        since: Timestamp,
    ) -> StoreResult<Vec<LogId>> {
        // `OFFSET 0` makes PostgreSQL look each log up by its key, rather than join the whole
        // table.
        let query = query_as(
            "SELECT match_id FROM participants WHERE player = $1 AND EXISTS (
                 SELECT 1 FROM matches WHERE id = match_id AND kind = $2 AND (due IS NOT NULL OR finished > $3)
                 LIMIT 1 OFFSET 0)",
        )
        .bind(account)
        .bind(kind)
        .bind(millis(since));
        let rows = self.rows(query).await?;
        self.undamaged_ids(rows).await
    }

    async fn running(&self, kind: LogKind, limit: u32) -> StoreResult<Vec<LogId>> {
        let query = query_as("SELECT id FROM matches WHERE kind = $1 AND due = $2 LIMIT $3")
            .bind(kind)
            .bind(due_column(LogPhase::Running))
            .bind(i64::from(limit));
        let rows = self.polled_rows(query).await?;
        self.undamaged_ids(rows).await
    }

    async fn due_by(
        &self,
        kind: LogKind,
        time: Timestamp,
        limit: u32,
    ) -> StoreResult<Vec<(LogId, Timestamp)>> {
        // The inner query finds the first deadline after `time`, and the list runs up to that
        // deadline.
        let query = query_as(
            "SELECT id, due FROM matches WHERE kind = $1
                 AND due <= coalesce((SELECT due FROM matches WHERE kind = $1 AND due > $2 ORDER BY due LIMIT 1), $2)
             ORDER BY due LIMIT $3",
        )
        .bind(kind)
        .bind(millis(time))
        .bind(i64::from(limit));
        let rows: Vec<(Vec<u8>, i64)> = self.polled_rows(query).await?;
        let mut deadlines = Vec::new();
        for (stored_id, due) in rows {
            if let Some(id) = self.id_or_quarantine(stored_id).await? {
                deadlines.push((id, timestamp(due)));
            }
        }
        Ok(deadlines)
    }

    async fn count_in_progress(&self) -> StoreResult<i64> {
        // A match with a join code or a queue is still waiting for its second player, and is not
        // counted. Only unfinished logs have a `due`, and writing `due >= 0` rather than
        // `due IS NOT NULL` makes the planner use their index.
        let query = query_as(
            "SELECT count(*) FROM matches WHERE due >= 0 AND kind = 'match' AND join_code IS NULL AND queue IS NULL",
        );
        let (count,) = self.rows(query).await?.pop().unwrap_or((0,));
        Ok(count)
    }

    async fn size(&self) -> StoreResult<i64> {
        let (bytes,) = self.rows(query_as(SIZE_QUERY)).await?.pop().unwrap_or((0,));
        Ok(bytes)
    }

    async fn finished_before(
        &self,
        kind: LogKind,
        time: Timestamp,
        limit: u32,
    ) -> StoreResult<Vec<LogId>> {
        // `OFFSET 0` makes PostgreSQL look each parent up by its key, rather than join the whole
        // table.
        let query = query_as(
            "SELECT id FROM matches AS old WHERE finished < $1 AND kind = $2
                 AND (parent IS NULL OR NOT EXISTS (
                     SELECT 1 FROM matches WHERE id = old.parent AND finished IS NULL LIMIT 1 OFFSET 0))
             ORDER BY finished LIMIT $3",
        )
        .bind(millis(time))
        .bind(kind)
        .bind(i64::from(limit));
        let rows = self.polled_rows(query).await?;
        self.undamaged_ids(rows).await
    }

    async fn quarantine(&self, id: LogId, now: Timestamp) -> StoreResult<()> {
        let quarantine = Write::Quarantine {
            id: id.0.into(),
            finished: Some(now),
        };
        self.write(quarantine).await?;
        Ok(())
    }

    async fn delete(&self, id: LogId) -> StoreResult<()> {
        loop {
            self.write(Write::DeleteSlice(id)).await?;
            let is_gone = self.lengths(&[id]).await? == [0];
            if is_gone {
                return Ok(());
            }
            sleep(SLICE_PAUSE).await;
        }
    }
}
