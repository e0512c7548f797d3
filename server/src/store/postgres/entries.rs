//! Appending the entries that are one row, which most are. Those that arrive during a commit share
//! the next statement.

use std::{collections::HashSet, sync::Arc};

use sqlx::query_as;
use tokio::{
    sync::{Mutex, mpsc, oneshot},
    time::timeout,
};

use super::{
    news::Announcer,
    pool::{PATIENCE, Pool, no_answer},
};
use crate::store::{Append, Grown, StoreError, Stored};

/// One can work while the other waits for the disk.
pub(super) const WRITERS: usize = 2;
const LARGEST_GROUP: usize = 512;

type Job = (Append, oneshot::Sender<Stored<bool>>);

pub(super) struct Entries(mpsc::Sender<Job>);

impl Entries {
    pub(super) fn start(pool: Pool, announcer: Announcer) -> Self {
        let (jobs, queue) = mpsc::channel(WRITERS * LARGEST_GROUP);
        let (pool, queue) = (Arc::new(pool), Arc::new(Mutex::new(queue)));
        for _ in 0..WRITERS {
            tokio::spawn(work(pool.clone(), queue.clone(), announcer.clone()));
        }
        Self(jobs)
    }

    pub(super) async fn append(&self, append: Append) -> Stored<bool> {
        let (reply, written) = oneshot::channel();
        let queued = timeout(PATIENCE, self.0.send((append, reply))).await;
        queued.map_err(|_| no_answer())?.map_err(|_| StoreError::closed())?;
        written.await.map_err(|_| StoreError::closed())?
    }
}

async fn work(pool: Arc<Pool>, queue: Arc<Mutex<mpsc::Receiver<Job>>>, announcer: Announcer) {
    let mut group = Vec::new();
    while queue.lock().await.recv_many(&mut group, LARGEST_GROUP).await > 0 {
        // Every server inserts in this order, so no two groups wait for each other.
        group.sort_by_key(|(append, _)| (append.id.0, append.number));
        let mut inserted = insert(&pool, &group).await;
        // Of two with the same key, the first was inserted.
        for (Append { id, number, .. }, reply) in group.drain(..) {
            let won = inserted.as_mut().map(|keys| keys.remove(&(id.0, number.into()))).map_err(|error| error.clone());
            if let Ok(true) = won {
                announcer.announce(Some(Grown { id, entries: number + 1 }));
            }
            _ = reply.send(won);
        }
    }
}

/// The lock keeps a match from being deleted meanwhile, which would fail the whole group.
async fn insert(pool: &Pool, group: &[Job]) -> Stored<HashSet<([u8; 16], i64)>> {
    let appends = || group.iter().map(|(append, _)| append);
    let insert = query_as(
        "INSERT INTO entries (match_id, number, facts)
         SELECT match_id, number, facts
         FROM unnest($1::bytea[], $2::bigint[], $3::text[]) WITH ORDINALITY AS new (match_id, number, facts, place),
             LATERAL (SELECT FROM matches WHERE id = match_id FOR KEY SHARE) AS still_there
         ORDER BY place
         ON CONFLICT DO NOTHING RETURNING match_id, number",
    )
    .bind(Vec::from_iter(appends().map(|append| &append.id.0[..])))
    .bind(Vec::from_iter(appends().map(|append| i64::from(append.number))))
    .bind(Vec::from_iter(appends().map(|append| append.facts.as_str())));
    let inserted = pool.run(|mut connection| async { (insert.fetch_all(&mut connection).await, connection) }).await?;
    Ok(inserted.into_iter().collect())
}
