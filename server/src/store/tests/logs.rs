use futures_util::future::try_join_all;

use super::*;

on_both! {
    of_racing_appends_exactly_one_wins
    a_taken_code_queue_or_token_writes_nothing
    a_deleted_match_leaves_nothing_and_takes_no_more
    service_time_skips_an_outage_and_silent_servers_are_reported
    matches_are_found_by_deadline_and_by_server
    servers_that_start_together_migrate_once
    a_closed_store_acknowledges_nothing
}

async fn of_racing_appends_exactly_one_wins(database: Database) {
    let store = database.open().await;
    assert!(store.append(opening(1, Index::default())).await.unwrap());
    let (other, racers) = (database.open().await, ["a", "b", "c", "d"]);
    let won = try_join_all(racers.map(|facts| if facts < "c" { &store } else { &other }.append(entry(1, 1, facts))))
        .await
        .unwrap();
    let winners: Vec<_> = racers.iter().zip(won).filter_map(|(facts, won)| won.then_some(*facts)).collect();
    assert_eq!(store.read(id(1), 1, 10).await.unwrap(), winners);
    assert_eq!(winners.len(), 1);
    assert_eq!(store.lengths(&[id(9), id(1)]).await.unwrap(), [0, 2]);
}

async fn a_taken_code_queue_or_token_writes_nothing(database: Database) {
    let store = database.open().await;
    let (code, queue) = (
        Index { join_code: Some("J".into()), ..Index::default() },
        Index { queue: Some("Q".into()), ..Index::default() },
    );
    assert!(
        store.append(opening(1, code.clone())).await.unwrap() && store.append(opening(2, queue.clone())).await.unwrap()
    );
    let same_token = Append { tokens: vec![(Seat::One, [1; 32])], ..opening(3, Index::default()) };
    for taken in [opening(3, code), opening(3, queue), same_token] {
        assert!(!store.append(taken).await.unwrap());
        assert_eq!(store.find(Key::WatchCode("W3")).await.unwrap(), None);
    }
    assert_eq!(store.find(Key::JoinCode("J")).await.unwrap(), Some(id(1)));
    assert_eq!(store.find(Key::JoinCode("J\0")).await.unwrap(), None);
    assert_eq!(store.find(Key::Queue("Q")).await.unwrap(), Some(id(2)));
    assert_eq!(store.find_seat([1; 32]).await.unwrap(), Some((id(1), Seat::Two)));
}

async fn a_deleted_match_leaves_nothing_and_takes_no_more(database: Database) {
    let store = database.open().await;
    store.append(opening(1, Index { finished: Some(Timestamp(5)), ..Index::default() })).await.unwrap();
    assert_eq!(store.finished_before(Timestamp(5), 10).await.unwrap(), []);
    assert_eq!(store.finished_before(Timestamp(6), 10).await.unwrap(), [id(1)]);
    store.delete(id(1)).await.unwrap();
    assert!(!store.append(entry(1, 1, "late")).await.unwrap());
    assert_eq!((store.read(id(1), 0, 10).await.unwrap().len(), store.find_seat([1; 32]).await.unwrap()), (0, None));
}

async fn service_time_skips_an_outage_and_silent_servers_are_reported(database: Database) {
    let store = database.open().await;
    store.beat(1).await.unwrap();
    let before = store.beat(2).await.unwrap().now;
    let an_hour_passes = "UPDATE clock SET unix_time = unix_time - 3600000; UPDATE servers SET seen = seen - 3600000";
    database.meddle(an_hour_passes).await;
    let beat = store.beat(2).await.unwrap();
    assert_eq!((beat.now + OUTAGE_GRACE, beat.silent_servers), (before, vec![1]));
}

async fn matches_are_found_by_deadline_and_by_server(database: Database) {
    let store = database.open().await;
    for (number, due, servers) in [(1, 30, [Some(7), None]), (2, 10, [None, Some(7)]), (3, 20, [Some(8), None])] {
        store.append(opening(number, Index { due: Some(Timestamp(due)), servers, ..Index::default() })).await.unwrap();
    }
    assert_eq!(store.soonest_due(2).await.unwrap(), [(id(2), Timestamp(10)), (id(3), Timestamp(20))]);
    assert_eq!(store.served_by(7, 9).await.unwrap(), [id(2), id(1)]);
}

async fn servers_that_start_together_migrate_once(database: Database) {
    let stores = try_join_all((0..4).map(|_| database.try_open())).await.unwrap();
    assert!(stores[0].append(opening(1, Index::default())).await.unwrap());
    assert_eq!(stores[3].read(id(1), 0, 1).await.unwrap(), ["opened"]);
    assert_eq!(database.meddle("SELECT 1 FROM clock").await, 1);
}

async fn a_closed_store_acknowledges_nothing(database: Database) {
    let store = database.open().await;
    store.append(opening(1, Index::default())).await.unwrap();
    store.close().await;
    assert!(store.append(entry(1, 1, "late")).await.is_err() && store.beat(1).await.is_err());
}
