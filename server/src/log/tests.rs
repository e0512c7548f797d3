//! The log with a state that is no match.

use std::{convert::Infallible, sync::Arc, time::Duration};

use futures_util::future::join_all;
use serde::Deserialize;

use super::*;

/// It counts until its deadline.
struct Counter {
    id: LogId,
    count: u32,
    deadline: Option<Timestamp>,
}

#[derive(Serialize, Deserialize)]
enum Counted {
    One,
    Until(Option<Timestamp>),
}

impl Fold for Counter {
    const KIND: LogKind = "counter";
    type Event = Counted;

    fn before(id: LogId, _: &Counted) -> Option<Self> {
        Some(Self { id, count: 0, deadline: Some(Timestamp(u64::MAX)) })
    }

    fn apply(&mut self, entry: &[Counted]) {
        for event in entry {
            match *event {
                Counted::One => self.count += 1,
                Counted::Until(deadline) => self.deadline = deadline,
            }
        }
    }

    fn index_after(&self, entry: &[Counted], now: Timestamp) -> Index {
        let mut after = Self { ..*self };
        after.apply(entry);
        let finished = after.is_over().then_some(now);
        Index { watch_code: self.id.to_string(), due: after.deadline, finished, ..Index::default() }
    }

    fn overdue(&self, _: Timestamp) -> Entry<Self> {
        Entry::new(vec![Counted::Until(None)])
    }

    fn is_over(&self) -> bool {
        self.deadline.is_none()
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn any_fold_is_raced_followed_timed_out_and_pruned() {
    let folder = tempfile::tempdir().unwrap();
    let registry = async || {
        let (store, _) = crate::store::open(folder.path().join("rps.db").as_os_str()).await.unwrap();
        Registry::<Counter>::start(
            Replica::start(store, Arc::new(Metrics::new())).await.unwrap(),
            Duration::from_secs(3),
        )
    };
    let (servers, id) = ([registry().await, registry().await], LogId([1; 16]));
    let before = Counter::before(id, &Counted::One).unwrap();
    assert!(servers[0].create(id, before, Entry::new(vec![Counted::One])).await.is_ok());
    let logs = [servers[0].follow(id).await.unwrap().unwrap(), servers[1].follow(id).await.unwrap().unwrap()];
    let add = |number: usize| servers[number % 2].record(&logs[number % 2], |_| Some(Entry::new(vec![Counted::One])));
    assert!(join_all((0..10).map(add)).await.iter().all(Result::is_ok));

    let end_now = |_: &Counter, now| Ok::<_, Infallible>(Some(Entry::new(vec![Counted::Until(Some(now))])));
    assert!(servers[0].change(&logs[0], end_now).await.is_ok());
    let ended_and_pruned = async {
        assert_eq!(logs[1].state.subscribe().wait_for(Counter::is_over).await.unwrap().count, 11);
        while servers[1].follow(id).await.unwrap().is_some() {
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(30), ended_and_pruned).await.unwrap();
}
