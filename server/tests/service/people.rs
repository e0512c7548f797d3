//! Matches between people on `PlayMatch` streams.

use std::{collections::HashSet, time::Duration};

use futures_util::future::join_all;
use rps_core::Throw;
use rps_proto::v1::{
    self, PlayMatchRequest,
    play_match_response::Event,
    start::{Length, Opponent},
};
use tonic::{Code, Status};

use crate::{harness::*, without_stream::get};

pub(crate) fn start(name: &str, opponent: Opponent) -> v1::Start {
    v1::Start {
        player_name: name.into(),
        opponent: Some(opponent),
        ..Default::default()
    }
}

/// The `start` with which Ada opens a room.
pub(crate) fn host() -> v1::Start {
    start("Ada", Opponent::Host(v1::Host::default()))
}

fn host_with_length(length: Length) -> v1::Start {
    v1::Start {
        length: Some(length),
        ..host()
    }
}

/// The `start` with which Bo joins a room.
pub(crate) fn join(code: &str) -> v1::Start {
    start("Bo", Opponent::Join(v1::Join { code: code.into() }))
}

pub(crate) fn quick(name: &str) -> v1::Start {
    start(name, Opponent::Quick(v1::Quick::default()))
}

pub(crate) fn resume(token: &str, after_round: u32) -> v1::Start {
    let token = token.into();
    start("", Opponent::Resume(v1::Resume { token, after_round }))
}

pub(crate) fn rematch(token: &str) -> v1::Start {
    let token = token.into();
    start("", Opponent::Rematch(v1::Rematch { token }))
}

/// Sends a `start` that has to wait for an opponent.
pub(crate) async fn wait(server: &Server, start: v1::Start) -> (Player, v1::Waiting) {
    let mut player = Player::start(server.client(), start).await;
    match player.next().await {
        Event::Waiting(waiting) => (player, waiting),
        other => panic!("expected `waiting`, got {other:?}"),
    }
}

/// Reads a player's next event, which must be `started`.
pub(crate) async fn started(mut player: Player) -> (Player, v1::Started) {
    match player.next().await {
        Event::Started(started) => (player, started),
        other => panic!("expected `started`, got {other:?}"),
    }
}

/// Sends a `start` that begins or resumes a match at once.
async fn begin(server: &Server, start: v1::Start) -> (Player, v1::Started) {
    started(Player::start(server.client(), start).await).await
}

/// Sends a `start` that must be refused.
pub(crate) async fn refusal_of(server: &Server, start: v1::Start) -> Status {
    Player::start(server.client(), start).await.error().await
}

/// Reads a stream to its end, and returns its last event in the short form of [`brief`].
pub(crate) async fn last_event(player: Player) -> String {
    player.rest().await.pop().expect("the stream had no events")
}

/// Starts a match between Ada, who hosts it with `terms`, and Bo.
async fn pair(server: &Server, terms: v1::Start) -> [(Player, v1::Started); 2] {
    let (ada, waiting) = wait(server, terms).await;
    let bo = Player::start(server.client(), join(&waiting.code.to_lowercase())).await;
    [started(ada).await, started(bo).await]
}

fn rounds_and_ending(mut events: Vec<String>) -> Vec<String> {
    events.retain(|event| event.starts_with("round") || event.starts_with("finished"));
    events
}

#[tokio::test]
async fn two_people_play_on_the_hosts_terms_and_each_sees_their_own_side() {
    let server = Server::start().await;
    let terms = host_with_length(Length::FirstTo(1));
    let [(mut ada, hers), (mut bo, his)] = pair(&server, terms).await;
    assert_eq!(hers.opponent_name, "Bo");
    assert_eq!(his.opponent_name, "Ada");
    assert_eq!(his.length, Some(v1::started::Length::FirstTo(1)));
    assert_eq!(his.turn_time, seconds(300));
    assert_eq!(his.round_limit, 100_000);
    assert_eq!(hers.match_id, his.match_id);
    assert_ne!(hers.resume_token, his.resume_token);

    ada.throw("r");
    ada.expect(&["accepted 1"]).await;
    bo.expect(&["locked 1"]).await;
    ada.send(PlayMatchRequest::play(Throw::Rock, 1));
    ada.send(PlayMatchRequest::play(Throw::Paper, 1));
    ada.expect(&["rejected THROW_CHANGED"]).await;
    bo.throw("p");
    let she_sees = [
        "locked 1",
        "round 1 Rock Paper Loss 0-1-0",
        "finished Loss 0-1-0 Completed",
    ];
    assert_eq!(ada.rest().await, she_sees);
    let he_sees = [
        "accepted 1",
        "round 1 Paper Rock Win 1-0-0",
        "finished Win 1-0-0 Completed",
    ];
    assert_eq!(bo.rest().await, he_sees);
}

#[tokio::test]
async fn throws_that_come_together_get_an_entry_each_and_read_the_same_after_a_restart() {
    const ROUNDS: usize = 40;
    let server = Server::start().await;
    let terms = host_with_length(Length::Rounds(ROUNDS as u32));
    let [(ada, hers), (bo, _)] = pair(&server, terms).await;
    ada.throw(&"rp".repeat(ROUNDS / 2));
    bo.throw(&"s".repeat(ROUNDS));
    let her_events = ada.rest().await;
    assert_eq!(her_events.len(), 3 * ROUNDS + 1);
    assert_eq!(bo.rest().await.len(), 3 * ROUNDS + 1);
    assert_eq!(
        her_events.last().unwrap(),
        "finished Draw 20-20-0 Completed"
    );
    // Two entries seat the players.
    assert_eq!(server.meddle("SELECT 1 FROM entries").await, 2 + 2 * ROUNDS);

    let server = server.restart(|_| {}).await;
    let resumed = Player::start(server.client(), resume(&hers.resume_token, 0)).await;
    let replayed = resumed.rest().await;
    assert_eq!(rounds_and_ending(replayed), rounds_and_ending(her_events));
}

#[tokio::test]
async fn a_bad_throw_takes_nothing_from_the_good_one_that_comes_with_it() {
    let server = Server::start().await;
    for bad_comes_first in [true, false] {
        let [(mut ada, _), (mut bo, _)] = pair(&server, host()).await;
        if bad_comes_first {
            ada.throw("l");
            bo.throw("r");
        } else {
            bo.throw("r");
            ada.throw("l");
        }
        let mut told = [brief(&ada.next().await), brief(&ada.next().await)];
        told.sort();
        assert_eq!(told, ["locked 1", "rejected THROW_NOT_IN_VARIANT"]);
        ada.throw("p");
        bo.expect(&["accepted 1", "locked 1", "round 1 Rock Paper Loss 0-1-0"])
            .await;
    }
}

#[tokio::test]
async fn a_host_may_send_everything_and_close_before_anyone_joins() {
    let server = Server::start().await;
    let (mut ada, waiting) = wait(&server, host()).await;
    ada.throw("rpsrr");
    ada.close();
    let bo = Player::start(server.client(), join(&waiting.code)).await;
    bo.throw("sss");
    assert_eq!(last_event(ada).await, "finished Draw 1-1-1 Completed");
}

#[tokio::test]
async fn closing_a_side_gives_nothing_up_and_the_opponent_hears_of_the_absence_and_the_return() {
    let server = Server::start().await;
    let [(mut ada, hers), (mut bo, _)] = pair(&server, host()).await;
    ada.throw("p");
    ada.close();
    bo.expect(&["locked 1"]).await;
    bo.throw("r");
    ada.expect(&["accepted 1", "locked 1", "round 1 Paper Rock Win 1-0-0"])
        .await;
    assert_error(&ada.error().await, Code::Cancelled, "SIDE_CLOSED", "resume");
    bo.expect(&["accepted 1", "round 1 Rock Paper Loss 0-1-0", "away"])
        .await;
    bo.throw("s");
    bo.expect(&["accepted 2"]).await;

    let mut ada = Player::start(server.client(), resume(&hers.resume_token, 0)).await;
    ada.expect(&[
        "started against Bo",
        "round 1 Paper Rock Win 1-0-0",
        "locked 2",
        "here",
    ])
    .await;
    bo.expect(&["here"]).await;

    let mut elsewhere = Player::start(server.client(), resume(&hers.resume_token, 1)).await;
    elsewhere.expect(&["started against Bo", "locked 2"]).await;
    assert_error(
        &ada.error().await,
        Code::Aborted,
        "SEAT_RESUMED",
        "somewhere else",
    );
    elsewhere.send(PlayMatchRequest::resign());
    assert_eq!(bo.rest().await, ["finished Win 0-1-0 Resigned"]);
}

fn with_resume_token(start: v1::Start, token: &str) -> v1::Start {
    v1::Start {
        resume_token: token.into(),
        ..start
    }
}

#[tokio::test]
async fn a_start_with_the_callers_own_token_is_safe_to_repeat() {
    let server = Server::start().await;
    let adas_token = "a".repeat(16);
    let hosting = with_resume_token(host(), &adas_token);
    let (_, first) = wait(&server, hosting.clone()).await;
    let (_ada, second) = wait(&server, hosting).await;
    assert_eq!(second.code, first.code);
    assert_eq!(second.resume_token, adas_token);

    let joining = with_resume_token(join(&first.code), &"b".repeat(16));
    for _ in 0..2 {
        let (_, began) = begin(&server, joining.clone()).await;
        assert_eq!(began.opponent_name, "Ada");
    }

    let refusal = refusal_of(&server, with_resume_token(host(), "1234")).await;
    assert_error(
        &refusal,
        Code::InvalidArgument,
        "INVALID_FIELD",
        "resume_token",
    );
}

#[tokio::test]
async fn a_code_seats_one_person_a_watch_code_none_and_guessing_is_limited() {
    let server = Server::with(|config| config.max_wrong_codes = 3).await;
    let (ada, waiting) = wait(&server, host()).await;
    let _bo = begin(&server, join(&waiting.code)).await;
    let (_ada, hers) = started(ada).await;
    let refusal = refusal_of(&server, resume(&hers.watch_code, 0)).await;
    assert_error(&refusal, Code::NotFound, "UNKNOWN_TOKEN", "token");

    // A code that was valid once does not count as a wrong one.
    for _pupil in 0..24 {
        let refusal = refusal_of(&server, join(&waiting.code)).await;
        assert_error(&refusal, Code::NotFound, "UNKNOWN_CODE", "already taken");
    }
    for (code, advice) in [
        ("AAAAAA", "mistyped"),
        (&hers.watch_code, "for watching"),
        ("", "has 6 characters"),
    ] {
        let refusal = refusal_of(&server, join(code)).await;
        assert_error(&refusal, Code::NotFound, "UNKNOWN_CODE", advice);
    }
    let (_other_host, open_room) = wait(&server, host()).await;
    let refusal = refusal_of(&server, join(&open_room.code)).await;
    assert_error(
        &refusal,
        Code::ResourceExhausted,
        "TOO_MANY_WRONG_CODES",
        "try again",
    );
}

#[tokio::test]
async fn strangers_are_paired_only_with_the_same_settings_and_only_while_they_are_there() {
    let server = Server::start().await;
    let (mut gone, place) = wait(&server, quick("Gone")).await;
    gone.close();
    gone.error().await;
    let longer = v1::Start {
        length: Some(Length::Rounds(5)),
        ..quick("Longer")
    };
    let _longer = wait(&server, longer).await;
    let _cy = wait(&server, quick("Cy")).await;

    let (_, back) = begin(&server, resume(&place.resume_token, 0)).await;
    assert_eq!(back.player_name, "Gone");
    assert_eq!(back.opponent_name, "Cy");
    assert_eq!(back.turn_time, seconds(60));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_crowd_on_two_servers_with_one_database_is_paired_off_exactly() {
    let first = Server::start().await;
    let servers = [Server::in_folder(first.folder.clone(), |_| {}).await, first];
    let crowd = (0..20).map(async |number| {
        let player = Player::start(servers[number % 2].client(), quick(&number.to_string())).await;
        player.throw("rrr");
        let events = player.rest().await;
        assert_eq!(events.last().unwrap(), "finished Draw 0-0-3 Completed");
        let started = events
            .into_iter()
            .find(|event| event.starts_with("started"));
        started.unwrap()
    });
    let opponents: HashSet<String> = join_all(crowd).await.into_iter().collect();
    assert_eq!(opponents.len(), 20);
}

#[tokio::test]
async fn a_rematch_waits_for_both_and_happens_once() {
    let server = Server::start().await;
    let [(ada, hers), (_bo, his)] = pair(&server, host()).await;
    let too_early = refusal_of(&server, rematch(&his.resume_token)).await;
    assert_error(
        &too_early,
        Code::FailedPrecondition,
        "NO_REMATCH",
        "its end",
    );
    ada.send(PlayMatchRequest::resign());
    ada.rest().await;

    let (bo, waiting) = wait(&server, rematch(&his.resume_token)).await;
    assert!(waiting.code.is_empty());
    assert!(get(&server, &hers.resume_token).await.rematch_offered);
    let (_ada, her_second) = begin(&server, rematch(&hers.resume_token)).await;
    let (_bo, his_second) = started(bo).await;
    assert_eq!(her_second.match_id, his_second.match_id);
    assert_ne!(her_second.match_id, hers.match_id);
    assert_eq!(her_second.player_name, "Ada");
    assert_eq!(her_second.opponent_name, "Bo");

    let (_, repeated) = begin(&server, rematch(&hers.resume_token)).await;
    assert_eq!(repeated.match_id, her_second.match_id);
    assert_eq!(repeated.resume_token, her_second.resume_token);
}

/// The database keeps the time, so this test waits for real. No assertion depends on how long.
#[tokio::test]
async fn clocks_end_matches_and_rooms_even_with_nobody_connected() {
    let server = Server::with(|config| config.room_timeout = Duration::from_secs(2)).await;
    let short_turns = v1::Start {
        turn_time: seconds(2),
        ..host()
    };
    let (lonely, _) = wait(&server, short_turns.clone()).await;
    let [(_, deserted), _] = pair(&server, short_turns.clone()).await;
    let [(ada, _), (bo, _)] = pair(&server, short_turns).await;
    ada.throw("r");
    assert_eq!(
        ada.rest().await,
        ["accepted 1", "finished Win 0-0-0 TimedOut"]
    );
    assert_eq!(
        bo.rest().await,
        ["locked 1", "finished Loss 0-0-0 TimedOut"]
    );

    let back = Player::start(server.client(), resume(&deserted.resume_token, 0)).await;
    assert_eq!(
        rounds_and_ending(back.rest().await),
        ["finished Draw 0-0-0 Abandoned"]
    );
    assert_error(
        &lonely.error().await,
        Code::DeadlineExceeded,
        "NOBODY_JOINED",
        "within 2s",
    );
}

#[tokio::test]
async fn resigning_before_anyone_joins_closes_the_room() {
    let server = Server::start().await;
    let (ada, waiting) = wait(&server, host()).await;
    ada.send(PlayMatchRequest::resign());
    assert_eq!(ada.rest().await, ["finished Draw 0-0-0 Abandoned"]);
    let refusal = refusal_of(&server, join(&waiting.code)).await;
    assert_eq!(refusal.code(), Code::NotFound);
}

#[tokio::test]
async fn a_watcher_starts_anywhere_and_learns_no_secret() {
    let server = Server::start().await;
    let [(mut ada, hers), (bo, _)] = pair(&server, host_with_length(Length::Rounds(4))).await;
    ada.throw("rpk");
    bo.throw("ss");
    while brief(&ada.next().await) != "rejected THROW_NOT_IN_VARIANT" {}
    ada.throw("s");
    while brief(&ada.next().await) != "accepted 3" {}

    let request = v1::WatchMatchRequest {
        watch_code: hers.watch_code,
        after_round: 1,
    };
    let mut watcher = server
        .client()
        .watch_match(request)
        .await
        .unwrap()
        .into_inner();
    let mut next = async || v1::PlayMatchResponse::from(watcher.message().await.unwrap().unwrap());
    let first = next().await;
    let Some(Event::Started(started)) = first.event else {
        panic!("a watcher's first event is `started`");
    };
    assert!(started.resume_token.is_empty());
    assert_eq!(started.player_name, "Ada");
    assert!(first.time_left.is_some());
    for expected in ["round 2 Paper Scissors Loss 1-1-0", "accepted 3", "here"] {
        assert_eq!(brief(&next().await.event.unwrap()), expected);
    }

    bo.send(PlayMatchRequest::resign());
    let last = next().await.event.unwrap();
    assert_eq!(brief(&last), "finished Win 1-1-0 Resigned");
}

#[tokio::test]
async fn a_match_outlives_its_server() {
    let server = Server::start().await;
    let [(mut ada, _), (_bo, his)] = pair(&server, host()).await;
    ada.throw("p");
    ada.expect(&["accepted 1"]).await;

    let server = server.restart(|_| {}).await;
    let mut bo = Player::start(server.client(), resume(&his.resume_token, 0)).await;
    bo.expect(&["started against Ada", "locked 1"]).await;
    while brief(&bo.next().await) != "away" {}
    bo.throw("r");
    bo.expect(&["accepted 1", "round 1 Rock Paper Loss 0-1-0"])
        .await;
}
