//! Tests of the event log with a state of their own, which is no match.

use std::{collections::HashSet, sync::Arc, time::Duration};

use futures_util::future::{join_all, maybe_done, poll_immediate};
use rps_core::game::Timestamp;
use serde::{Deserialize, Serialize};
use tokio::time::{sleep, timeout};

use super::*;
use crate::{
    admission::Token,
    errors,
    metrics::Metrics,
    store::{
        Index, LogId, LogKind, LogPhase, Role,
        tests::{Database, on_both},
    },
};

on_both! {
    any_fold_is_raced_followed_timed_out_and_pruned
    requests_that_wait_together_are_stored_together_and_answered_apart
    a_writer_does_not_wait_for_readers_and_they_see_what_it_wrote
    entries_are_found_when_notifications_may_have_been_lost
    each_log_is_assigned_to_one_server_that_is_alive
}

type Server = Arc<Registry<Counter>>;

/// A state that counts until its deadline.
#[derive(Clone)]
struct Counter {
    id: LogId,
    count: u32,
    /// None once the counter is over.
    deadline: Option<Timestamp>,
}

#[derive(Serialize, Deserialize)]
enum CounterEvent {
    One,
    Until(Option<Timestamp>),
}

impl Fold for Counter {
    const KIND: LogKind = "counter";
    type Event = CounterEvent;

    fn initial(id: LogId, _: &CounterEvent) -> Option<Self> {
        Some(Self {
            id,
            count: 0,
            deadline: Some(Timestamp(u64::MAX)),
        })
    }

    fn apply(&mut self, events: &[CounterEvent]) {
        for event in events {
            match *event {
                CounterEvent::One => self.count += 1,
                CounterEvent::Until(deadline) => self.deadline = deadline,
            }
        }
    }

    fn index_after(&self, events: &[CounterEvent], now: Timestamp) -> Index {
        let mut after = self.clone();
        after.apply(events);
        let phase = match after.deadline {
            Some(deadline) => LogPhase::Due(deadline),
            None => LogPhase::Finished(now),
        };
        Index {
            watch_code: self.id.to_string(),
            phase,
            ..Index::default()
        }
    }

    fn overdue(&self, _: Timestamp) -> Entry<Self> {
        Entry::new(vec![CounterEvent::Until(None)])
    }

    fn is_over(&self) -> bool {
        self.deadline.is_none()
    }
}

async fn start_server(database: &Database) -> Server {
    let store = database.open().await;
    let replica = Replica::start(store, Arc::new(Metrics::new())).await;
    Registry::start(replica.unwrap(), Duration::from_secs(3))
}

fn count_one() -> Entry<Counter> {
    Entry::new(vec![CounterEvent::One])
}

/// Creates a counter that stands at 1.
async fn create_counter(server: &Server, id: LogId) -> Arc<LiveLog<Counter>> {
    let initial = Counter::initial(id, &CounterEvent::One).unwrap();
    server.create(id, initial, count_one()).await.unwrap()
}

async fn eventually(holds: impl AsyncFn() -> bool) {
    let waiting = async {
        while !holds().await {
            sleep(Duration::from_millis(50)).await;
        }
    };
    timeout(Duration::from_secs(30), waiting)
        .await
        .expect("the condition never came to hold");
}

async fn any_fold_is_raced_followed_timed_out_and_pruned(database: Database) {
    let first = start_server(&database).await;
    let second = start_server(&database).await;
    let id = LogId([1; 16]);
    let on_first = create_counter(&first, id).await;
    let on_second = second.read(id).await.unwrap().unwrap();

    let mut racing = Vec::new();
    for (server, log) in [(&first, &on_first), (&second, &on_second)].repeat(5) {
        racing.push(server.append(log, |_, _| Some(count_one())));
    }
    for appended in join_all(racing).await {
        appended.unwrap();
    }

    let end_now = |_: &Counter, now| Some(Entry::new(vec![CounterEvent::Until(Some(now))]));
    first.append(&on_first, end_now).await.unwrap();
    let watch = second.watch(on_second);
    eventually(async || watch.log.state().is_over()).await;
    assert_eq!(watch.log.state().count, 11);
    eventually(async || second.read(id).await.unwrap().is_none()).await;
}

/// A request to count one, up to a count of 100. It may bring a token to be stored.
struct CountOne(Option<Token>);

impl Batched<Counter> for CountOne {
    fn decide_together(
        counter: &Counter,
        requests: &[Self],
        _: Timestamp,
    ) -> (Entry<Counter>, Vec<Outcome>) {
        let mut entry = Entry::empty();
        let mut outcomes = Vec::new();
        for Self(token) in requests {
            if counter.count as usize + entry.events.len() == 100 {
                outcomes.push(Err(errors::tournament_full()));
                continue;
            }
            entry.events.push(CounterEvent::One);
            if let Some(token) = token {
                entry.tokens.push((Role::Entrant, token.hash()));
            }
            outcomes.push(Ok(()));
        }
        (entry, outcomes)
    }
}

async fn requests_that_wait_together_are_stored_together_and_answered_apart(database: Database) {
    let server = start_server(&database).await;
    let log = create_counter(&server, LogId([1; 16])).await;
    let batch = Arc::new(Batch::default());
    let count = |token| server.change_together(&log, batch.clone(), CountOne(token));

    let token = Token::random();
    count(Some(token.clone())).await.unwrap();
    let results = join_all([count(None), count(Some(token)), count(None)]).await;
    assert!(matches!(
        results[..],
        [Ok(()), Err(AppendError::LostRace), Ok(())]
    ));

    let entries_before = log.length();
    let earlier_append = log.append_lock.lock().await;
    let mut waiting: Vec<_> = (0..100).map(|_| Box::pin(count(None))).collect();
    for request in &mut waiting {
        assert!(poll_immediate(request).await.is_none());
    }
    drop(earlier_append);
    let results = join_all(waiting).await;
    let accepted = results.iter().take_while(|result| result.is_ok()).count();
    assert_eq!(accepted, 96);
    assert!(results[96..].iter().all(Result::is_err));
    assert_eq!(log.state().count, 100);
    assert!(log.length() <= entries_before + 2);
}

async fn a_writer_does_not_wait_for_readers_and_they_see_what_it_wrote(database: Database) {
    let server = start_server(&database).await;
    let other_server = start_server(&database).await;
    let id = LogId([1; 16]);
    let log = create_counter(&server, id).await;
    let on_other_server = other_server.read(id).await.unwrap().unwrap();

    // This reader is left in the middle of its read, as one is that waits for a busy database.
    // A quick database may answer within the first poll, so the future must bear being polled again.
    let mut slow_reader = Box::pin(maybe_done(server.read(id)));
    _ = poll_immediate(&mut slow_reader).await;
    let writing = server.append(&log, |_, _| Some(count_one()));
    let written = timeout(Duration::from_secs(30), writing).await;
    written.expect("the writer waited").unwrap();

    let writing = other_server.append(&on_other_server, |_, _| Some(count_one()));
    writing.await.unwrap();
    let count = async |_| server.read(id).await.unwrap().unwrap().state().count;
    let (_, counts) = tokio::join!(slow_reader, join_all((0..100).map(count)));
    assert_eq!(counts, [3; 100]);
}

async fn entries_are_found_when_notifications_may_have_been_lost(database: Database) {
    // There are too many logs for the spot checks to find them all.
    const LOGS: usize = 600;
    let server = start_server(&database).await;
    let ids = (0..LOGS as u128).map(|number| LogId(number.to_be_bytes()));
    let logs = join_all(ids.map(|id| create_counter(&server, id))).await;
    let watches: Vec<_> = logs.into_iter().map(|log| server.watch(log)).collect();

    let grow_every_log = "INSERT INTO entries (match_id, number, facts)
        SELECT match_id, count(*), '[\"One\"]' FROM entries GROUP BY 1";
    let ways_to_lose_notifications = match database {
        // SQLite has no notifications, and notices by itself that another connection has written.
        Database::Sqlite(_) => vec!["", ""],
        Database::Postgres(_) => vec![
            "NOTIFY rps, 'missed'",
            "INSERT INTO servers VALUES (1, unix_millis(), 2)",
            "TRUNCATE subscriptions; SELECT pg_terminate_backend(pid) FROM pg_stat_activity
             WHERE application_name = current_schema() AND pid <> pg_backend_pid()",
        ],
    };
    for (loss, count) in ways_to_lose_notifications.into_iter().zip(2..) {
        database.meddle(&format!("{grow_every_log}; {loss}")).await;
        eventually(async || watches.iter().all(|watch| watch.log.state().count == count)).await;
    }

    if let Database::Postgres(_) = database {
        let subscriptions = async || database.meddle("SELECT 1 FROM subscriptions").await;
        eventually(async || subscriptions().await == LOGS).await;
        drop(watches);
        eventually(async || subscriptions().await == 0).await;
    }
}

/// Whether `servers` have equal shares of 60 logs, and leave none of them out.
fn share_logs_evenly(servers: &[Server]) -> bool {
    const LOGS: usize = 60;
    let mut assigned = HashSet::new();
    for server in servers {
        let ids = (0..LOGS as u128).map(|number| LogId(number.to_le_bytes()));
        let share: Vec<LogId> = ids.filter(|&id| server.replica.is_assigned(id)).collect();
        if share.len() != LOGS / servers.len() {
            return false;
        }
        assigned.extend(share);
    }
    assigned.len() == LOGS
}

async fn each_log_is_assigned_to_one_server_that_is_alive(database: Database) {
    let servers = [
        start_server(&database).await,
        start_server(&database).await,
        start_server(&database).await,
    ];
    eventually(async || share_logs_evenly(&servers)).await;
    servers[2].replica.close().await;
    eventually(async || share_logs_evenly(&servers[..2])).await;
}
