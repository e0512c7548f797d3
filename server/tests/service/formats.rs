//! Tests that this version opens whatever a release stored.
//!
//! `../formats/` has a sample of each released format, for each database. `../formats/make` made
//! them, and shows what is in them.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use futures_util::future::join_all;
use rps_proto::v1::{self, play_match_response::Event};
use sha2::{Digest, Sha256};
use sqlx::{AssertSqlSafe, Connection, PgConnection, raw_sql};
use tempfile::TempDir;
use tonic::Code;

use crate::{
    admin::{list, run_on},
    harness::*,
    people::{rematch, resume, started, wait},
    records::{history, stats, try_sign_up},
    tournaments::{free_for_all, is_finished, play_all, state_for, until},
    without_stream::{get, submit},
};

const ADAS_TOKEN: &str = "sample-token-of-ada-0123456789abcdef";
const DIS_TOKEN: &str = "sample-token-of-di-0123456789abcdef";
const BANNED_TOKEN: &str = "sample-token-of-rude-0123456789abcdef";
// These are the resume tokens of a match that was left in round 2, with Ada's throw hidden.
const ADAS_SEAT: &str = "sample-seat-of-ada";
const CYS_SEAT: &str = "sample-seat-of-Cy";

/// A format's sample: an SQLite file for the extension `db`, and a PostgreSQL dump for `sql`.
fn sample_path(format: usize, extension: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/formats/{format}.{extension}"))
}

/// A folder whose database, of the kind that is being tested, holds a format's sample.
async fn folder_with_sample(format: usize) -> Arc<TempDir> {
    let folder = Arc::new(tempfile::tempdir().unwrap());
    let location = database_for(&folder).await;
    let location = location.to_str().unwrap();
    if location.contains("://") {
        let dump = fs::read_to_string(sample_path(format, "sql")).unwrap();
        let mut connection = PgConnection::connect(location).await.unwrap();
        let loaded = raw_sql(AssertSqlSafe(dump)).execute(&mut connection).await;
        loaded.unwrap();
    } else {
        fs::copy(sample_path(format, "db"), location).unwrap();
    }
    folder
}

async fn server_on_sample(format: usize) -> Server {
    Server::in_folder(folder_with_sample(format).await, |_| {}).await
}

fn signed_in(server: &Server, token: &str) -> Client {
    client(&server.channel, &[("rps-player-token", token)])
}

#[tokio::test]
async fn a_database_of_every_format_opens_whole() {
    let migrations = Path::new(env!("CARGO_MANIFEST_DIR")).join("migrations/sqlite");
    let newest = fs::read_dir(migrations).unwrap().count();
    for format in 1..=newest {
        // The newest format gets its sample only when it is released.
        if format == newest && !sample_path(format, "db").exists() {
            continue;
        }
        let server = server_on_sample(format).await;
        assert_adas_history_is_kept(&server).await;
        assert_the_hidden_throw_is_played(&server).await;
        assert_adas_totals_include_that_match(&server).await;
    }
}

#[tokio::test]
async fn an_upgrade_finds_the_unfinished_matches_of_each_account() {
    for format in 1..=3 {
        let server = server_on_sample(format).await;
        let request = v1::DeleteAccountRequest { name: "Ada".into() };
        let mut ada = signed_in(&server, ADAS_TOKEN);
        ada.delete_account(request).await.unwrap();
        let finished = get(&server, CYS_SEAT).await.finished.unwrap();
        assert_eq!(
            brief(&Event::Finished(finished)),
            "finished Win 0-1-0 Resigned"
        );
    }
}

async fn assert_adas_history_is_kept(server: &Server) {
    let mut ada = signed_in(server, ADAS_TOKEN);
    let matches = history(&ada).await;
    let [against_bot, rated] = &matches[..] else {
        panic!("{matches:?}")
    };
    assert_eq!(against_bot.variant(), v1::Variant::LizardSpock);
    assert_eq!(rated.opponent.as_ref().unwrap().name, "Bo 石");
    assert_eq!(rated.rating_change.unwrap().after.round(), 1662.0);

    let request = v1::GetReplayRequest {
        match_id: rated.match_id.clone(),
        ..Default::default()
    };
    let mut replay = ada.get_replay(request).await.unwrap().into_inner();
    let last_round = Event::Round(replay.rounds.pop().unwrap());
    assert_eq!(brief(&last_round), "round 3 Paper Rock Win 2-0-1");
}

async fn assert_the_hidden_throw_is_played(server: &Server) {
    let cy = Player::start(server.client(), resume(CYS_SEAT, 0)).await;
    cy.throw("s");
    let mut events = cy.rest().await;
    // Whether Ada is shown as away yet depends on timing.
    events.retain(|event| event != "away" && event != "here");
    let expected = [
        "started against Ada",
        "round 1 Scissors Rock Loss 0-1-0",
        "locked 2",
        "accepted 2",
        "round 2 Scissors Paper Win 1-1-0",
        "finished Draw 1-1-0 Completed",
    ];
    assert_eq!(events, expected);
}

async fn assert_adas_totals_include_that_match(server: &Server) {
    // The first letter is Cyrillic, so this also shows that the stored keys of names still match.
    let request = v1::GetStatsRequest {
        name: "\u{410}DA".into(),
    };
    let response = server.client().get_stats(request).await.unwrap();
    let stats = response.into_inner();
    let overall = stats.overall.unwrap();
    assert_eq!(overall.wins, 2);
    assert_eq!(overall.draws, 1);
    assert_eq!(overall.longest_win_streak, 2);
    assert_eq!(stats.throws[0].rounds, 3);
}

#[tokio::test]
async fn a_match_of_format_1_keeps_the_rematch_that_it_had() {
    let server = server_on_sample(1).await;
    let cy = Player::start(server.client(), resume(CYS_SEAT, 0)).await;
    let (cy, first_match) = started(cy).await;
    cy.throw("s");
    cy.rest().await;

    let _cys_offer = wait(&server, rematch(CYS_SEAT)).await;
    let ada = Player::start(server.client(), rematch(ADAS_SEAT)).await;
    let (_, second_match) = started(ada).await;

    // In format 1, a rematch's id is derived from the id of the match before it.
    let hash = Sha256::new()
        .chain_update("rematch of\0")
        .chain_update(const_hex::decode(first_match.match_id).unwrap())
        .finalize();
    assert_eq!(second_match.match_id, const_hex::encode(&hash[..16]));
}

#[tokio::test]
async fn a_backup_of_format_1_upgrades_neither_itself_nor_its_source() {
    let source_folder = folder_with_sample(1).await;
    let source = database_for(&source_folder).await;
    let backup = source_folder.path().join("backup.db");
    let take_backup = ["backup", backup.to_str().unwrap()];
    run_on(&source, &take_backup).await.unwrap();
    for database in [&source, &backup] {
        let error = run_on(database, &["accounts", "list"]).await.unwrap_err();
        assert!(error.contains("it has format 1"), "{error}");
    }

    let restored_folder = Arc::new(tempfile::tempdir().unwrap());
    let restored = database_for(&restored_folder).await;
    let restore = ["copy", restored.to_str().unwrap()];
    run_on(&backup, &restore).await.unwrap();
    let server = Server::in_folder(restored_folder, |_| {}).await;
    assert_eq!(history(&signed_in(&server, ADAS_TOKEN)).await.len(), 2);
}

#[tokio::test]
async fn a_stored_bot_goes_on_with_its_history() {
    for format in 2..=3 {
        let server = server_on_sample(format).await;
        // Repeating the request that created the match returns the match's token again.
        let same_request = v1::CreateMatchRequest {
            request_id: "sample-match-against-a-bot".into(),
            length: Some(v1::create_match_request::Length::Rounds(4)),
            bot: Some(v1::Bot {
                name: "frequency".into(),
                history: "rr".repeat(30),
                ..Default::default()
            }),
            ..Default::default()
        };
        let created = server.client().create_match(same_request).await.unwrap();
        let token = created.into_inner().seat_one_token;

        // The bot keeps throwing paper because it remembers 30 rocks. Without them, it would turn to
        // rock.
        for round in 2..=4 {
            let submitted = submit(&server, &token, v1::Throw::Scissors, 0).await;
            let played = submitted.unwrap().rounds.remove(0);
            // Format 2 has no forecast beside the throw that the bot had already made.
            let has_forecast = format > 2 || round > 2;
            assert_eq!(played.forecast() == v1::Throw::Rock, has_forecast);
            let expected = format!("round {round} Scissors Paper Win {round}-0-0");
            assert_eq!(brief(&Event::Round(played)), expected);
        }
    }
}

#[tokio::test]
async fn what_the_operator_did_stands() {
    for format in 2..=3 {
        let server = server_on_sample(format).await;
        let oldest_match = history(&signed_in(&server, DIS_TOKEN)).await.pop().unwrap();
        assert!(oldest_match.finished.unwrap().by_operator);

        let banned = signed_in(&server, BANNED_TOKEN);
        let error = stats(&banned, "").await.unwrap_err();
        assert_eq!(error.code(), Code::Unauthenticated);
        // The last letter is Cyrillic, so the name only looks like the banned one.
        let error = try_sign_up(&server, "rud\u{435}", "").await.unwrap_err();
        assert_error(&error, Code::AlreadyExists, "NAME_TAKEN", "not allowed");
    }
}

#[tokio::test]
async fn a_stored_knockout_is_played_to_its_end() {
    for format in 2..=3 {
        let server = server_on_sample(format).await;
        let tournaments = list(&server, "tournaments").await;
        let listed = tournaments
            .iter()
            .find(|listed| listed["title"] == "Sample");
        assert_eq!(listed.unwrap()["entrants"], 3);

        let tokens = ["Di", "Ed", "Flo", "Rude"].map(|name| format!("sample-entrant-{name}"));
        let final_states = join_all(tokens.iter().map(|token| play_all(&server, token))).await;
        for state in &final_states {
            assert_eq!(state.winner, "Di");
        }
        let seen_by_banned = &final_states[3];
        assert_eq!(seen_by_banned.entrants[0].name, "Deleted player");
        assert_eq!(
            seen_by_banned.pairings[0].decision(),
            v1::Decision::Walkover
        );
    }
}

#[tokio::test]
async fn a_stored_free_for_all_is_played_to_its_end() {
    let server = server_on_sample(3).await;
    let [gus, hal, ivy] = ["Gus", "Hal", "Ivy"].map(|name| format!("sample-entrant-{name}"));
    let state = state_for(&server, &gus).await;
    assert!(state.paused);
    assert_eq!(
        [state.round, state.thrown_count, state.entrant_count],
        [2, 1, 3]
    );

    let last_throws = [(&gus, v1::Throw::Paper), (&ivy, v1::Throw::Rock)];
    free_for_all::play(&server, 2, &last_throws).await;
    for (token, place, points) in [(&gus, 1, 3), (&hal, 2, 1), (&ivy, 3, 0)] {
        let entrant = until(&server, token, is_finished).await.entrants.remove(0);
        assert_eq!([entrant.place, entrant.points], [place, points]);
        assert_ne!(entrant.name, "Ivy", "the host made up another name");
    }
}

#[tokio::test]
async fn a_stored_challenge_is_answered() {
    let server = server_on_sample(3).await;
    let code = get(&server, "sample-seat-of-Kit")
        .await
        .waiting
        .unwrap()
        .code;
    let join = v1::Start {
        opponent: Some(v1::start::Opponent::Join(v1::Join { code })),
        ..Default::default()
    };
    let friend = Player::start(server.client(), join).await;
    friend.throw("p");
    let events = friend.rest().await;
    assert!(
        events.contains(&"round 1 Paper Rock Win 1-0-0".into()),
        "{events:?}"
    );
}
