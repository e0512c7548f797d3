use std::fs;

use sqlx::{AssertSqlSafe, ConnectOptions, SqliteConnection, raw_sql, sqlite::SqliteConnectOptions};
use tempfile::TempDir;

use super::*;

async fn fresh() -> (TempDir, Sqlite) {
    let folder = tempfile::tempdir().unwrap();
    let store = Sqlite::open(&folder.path().join("new folder/rps.db")).await.unwrap();
    (folder, store)
}

/// Runs SQL as another program would. Its locks last as long as the connection.
async fn meddle(path: &Path, sql: &str) -> SqliteConnection {
    let mut connection = SqliteConnectOptions::new().filename(path).create_if_missing(true).connect().await.unwrap();
    raw_sql(AssertSqlSafe(sql)).execute(&mut connection).await.unwrap();
    connection
}

fn id(number: u8) -> MatchId {
    MatchId([number; 16])
}

fn entry(match_number: u8, number: u32, facts: &str) -> Append {
    Append { id: id(match_number), number, facts: facts.into(), index: None, tokens: Vec::new() }
}

fn opening(number: u8, index: Index) -> Append {
    let index = Index { watch_code: format!("W{number}"), ..index };
    Append { index: Some(index), tokens: vec![(Seat::Two, [number; 32])], ..entry(number, 0, "opened") }
}

#[tokio::test]
async fn of_racing_appends_exactly_one_wins() {
    let (_folder, store) = fresh().await;
    assert!(store.append(opening(1, Index::default())).await.unwrap());
    let racers = ["a", "b", "c"];
    let won = futures_util::future::try_join_all(racers.map(|facts| store.append(entry(1, 1, facts)))).await.unwrap();
    let winners: Vec<_> = racers.iter().zip(won).filter_map(|(facts, won)| won.then_some(*facts)).collect();
    assert_eq!(store.read(id(1), 1, 10).await.unwrap(), winners);
    assert_eq!(store.lengths(&[id(9), id(1)]).await.unwrap(), [0, 2]);
}

#[tokio::test]
async fn a_taken_code_queue_or_token_writes_nothing() {
    let (_folder, store) = fresh().await;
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
    assert_eq!(store.find(Key::Queue("Q")).await.unwrap(), Some(id(2)));
    assert_eq!(store.find_seat([1; 32]).await.unwrap(), Some((id(1), Seat::Two)));
}

#[tokio::test]
async fn a_deleted_match_leaves_nothing_and_takes_no_more() {
    let (_folder, store) = fresh().await;
    store.append(opening(1, Index { finished: Some(Timestamp(5)), ..Index::default() })).await.unwrap();
    assert_eq!(store.finished_before(Timestamp(5), 10).await.unwrap(), []);
    assert_eq!(store.finished_before(Timestamp(6), 10).await.unwrap(), [id(1)]);
    store.delete(id(1)).await.unwrap();
    assert!(!store.append(entry(1, 1, "late")).await.unwrap());
    assert_eq!((store.read(id(1), 0, 10).await.unwrap().len(), store.find_seat([1; 32]).await.unwrap()), (0, None));
}

#[tokio::test]
async fn service_time_skips_an_outage_and_silent_servers_are_reported() {
    let (folder, store) = fresh().await;
    store.beat(1).await.unwrap();
    let before = store.beat(2).await.unwrap().now;
    let an_hour_passes = "UPDATE clock SET unix_time = unix_time - 3600000; UPDATE servers SET seen = seen - 3600000";
    meddle(&folder.path().join("new folder/rps.db"), an_hour_passes).await;
    let beat = store.beat(2).await.unwrap();
    assert_eq!((beat.now + OUTAGE_GRACE, beat.silent_servers), (before, vec![1]));
}

#[tokio::test]
async fn a_locked_or_failing_database_is_an_error_and_then_recovers() {
    let (folder, store) = fresh().await;
    let path = folder.path().join("new folder/rps.db");
    let lock = meddle(&path, "BEGIN IMMEDIATE").await;
    assert_eq!(store.append(opening(1, Index::default())).await.unwrap_err().to_string(), "database is locked");
    sqlx::Connection::close(lock).await.unwrap();
    // A full disk makes SQLite roll the transaction back by itself, as this does.
    meddle(&path, "CREATE TRIGGER fail BEFORE INSERT ON seats BEGIN SELECT RAISE(ROLLBACK, 'disk is full'); END").await;
    assert_eq!(store.append(opening(1, Index::default())).await.unwrap_err().to_string(), "disk is full");
    assert_eq!(store.lengths(&[id(1)]).await.unwrap(), [0]);
    meddle(&path, "DROP TRIGGER fail").await;
    assert!(store.append(opening(1, Index::default())).await.unwrap());
}

#[tokio::test]
async fn a_file_that_is_not_ours_to_change_is_refused_and_left_untouched() {
    let (folder, store) = fresh().await;
    store.close().await;
    let [newer, foreign, text] = ["new folder/rps.db", "foreign.db", "notes.txt"].map(|name| folder.path().join(name));
    for (path, sql) in [(&newer, "PRAGMA user_version = 999"), (&foreign, "CREATE TABLE recipes (name)")] {
        sqlx::Connection::close(meddle(path, sql).await).await.unwrap();
    }
    fs::write(&text, "Buy more scissors.\n".repeat(50)).unwrap();
    for (path, cause) in
        [(newer, "format 999, from a newer version"), (foreign, "another program's"), (text, "not a database")]
    {
        let before = fs::read(&path).unwrap();
        let error = Sqlite::open(&path).await.err().unwrap().to_string();
        assert!(error.contains(cause) && error.contains(path.to_str().unwrap()), "{error}");
        assert!(fs::read(&path).unwrap() == before, "{cause}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn servers_that_start_together_migrate_once() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("rps.db");
    let stores = futures_util::future::try_join_all((0..4).map(|_| Sqlite::open(&path))).await.unwrap();
    assert!(stores[0].append(opening(1, Index::default())).await.unwrap());
    assert_eq!(stores[3].read(id(1), 0, 1).await.unwrap(), ["opened"]);
}
