//! What is opened and never used gives way to a newcomer, and a challenge waits for its answer.

use std::time::Duration;

use rps_proto::v1::{self, get_match_request::Viewer, play_match_response::Event, start::Opponent};
use tokio::time::{advance, sleep};
use tonic::{Code, Status};

use crate::harness::*;

/// A little more than the time after which what is unused gives way.
const UNUSED: Duration = Duration::from_millis(10_600);
const DAY: u64 = 24 * 3600;

async fn create(server: &Server, turn_seconds: u64) -> Result<String, Status> {
    let request = v1::CreateMatchRequest {
        turn_time: seconds(turn_seconds),
        ..Default::default()
    };
    let created = server.client().create_match(request).await?;
    Ok(created.into_inner().seat_one_token)
}

async fn throw_rock(server: &Server, token: &str) -> v1::MatchState {
    let request = v1::SubmitThrowRequest {
        token: token.into(),
        throw: v1::Throw::Rock.into(),
        round: 1,
    };
    let response = server.client().submit_throw(request).await.unwrap();
    response.into_inner().state.unwrap()
}

async fn state_of(server: &Server, viewer: Viewer) -> v1::MatchState {
    let request = v1::GetMatchRequest {
        viewer: Some(viewer),
        ..Default::default()
    };
    let response = server.client().get_match(request).await.unwrap();
    response.into_inner().state.unwrap()
}

/// Opens a room of one round, and returns its stream and what it is first told.
async fn host(server: &Server, turn_seconds: u64) -> (Player, v1::Waiting) {
    let start = v1::Start {
        opponent: Some(Opponent::Host(v1::Host::default())),
        turn_time: seconds(turn_seconds),
        ..against("", 1)
    };
    let mut host = Player::take_seat(server.client(), start).await.unwrap();
    let Event::Waiting(waiting) = host.next().await else {
        panic!("a host's first event is `waiting`");
    };
    (host, waiting)
}

#[tokio::test]
async fn only_what_nobody_has_thrown_in_or_is_connected_to_gives_way() {
    let server = Server::with(|config| config.bounds.max_rooms_per_caller = 6).await;
    let long = [
        create(&server, DAY).await.unwrap(),
        create(&server, 3601).await.unwrap(),
    ];
    let thrown_in = create(&server, 3600).await.unwrap();
    throw_rock(&server, &thrown_in).await;
    let (_stream, connected) = host(&server, 3600).await;
    let (_, left) = host(&server, 3600).await;
    let never_used = create(&server, 3600).await.unwrap();
    let refusal = create(&server, 60).await.unwrap_err();
    assert_error(&refusal, Code::ResourceExhausted, "BUSY", "--max-rooms");

    sleep(UNUSED).await;
    create(&server, DAY).await.unwrap();
    let refusal = create(&server, DAY).await.unwrap_err();
    assert_error(&refusal, Code::ResourceExhausted, "BUSY", "over an hour");
    create(&server, 60).await.unwrap();
    create(&server, 60).await.unwrap_err();

    let has_ended = async |token: &str| {
        let state = state_of(&server, Viewer::Token(token.into())).await;
        state.finished.map(|finished| finished.reason())
    };
    for token in [&long[0], &long[1], &thrown_in, &connected.resume_token] {
        assert_eq!(has_ended(token).await, None);
    }
    for token in [&left.resume_token, &never_used] {
        assert_eq!(has_ended(token).await, Some(v1::FinishReason::Abandoned));
    }
}

#[tokio::test(start_paused = true)]
async fn an_idle_heavy_bot_gives_up_its_memory_and_plays_on_as_it_would_have() {
    let client = in_process_with(|config| config.bounds.max_heavy_bots = 1);
    let start = v1::Start {
        opponent: Some(Opponent::bot("champion", Some(7))),
        ..against("", 40)
    };
    let throws = "rrpsprspprsrsspr".repeat(3);
    let undisturbed = Player::start(client.clone(), start.clone()).await;
    undisturbed.throw(&throws[..40]);
    let expected = undisturbed.rest().await;

    let mut idle = Player::start(client.clone(), start).await;
    idle.throw(&throws[..20]);
    let mut events = Vec::new();
    while events.last().is_none_or(|event| event != "locked 21") {
        events.push(brief(&idle.next().await));
    }
    let newcomer = || Player::start(client.clone(), against("champion", 1));
    let refusal = newcomer().await.error().await;
    assert_error(
        &refusal,
        Code::ResourceExhausted,
        "BUSY",
        "--max-heavy-bots",
    );

    advance(UNUSED).await;
    let mut newcomer = newcomer().await;
    newcomer.expect(&["started against champion"]).await;
    idle.throw(&throws[20..40]);
    events.extend(idle.rest().await);
    assert_eq!(events, expected);
}

#[tokio::test]
async fn a_challenger_throws_first_and_the_room_outlasts_the_usual_wait() {
    let short_wait =
        |config: &mut rps_server::Config| config.room_timeout = Duration::from_millis(1);
    let server = Server::with(short_wait).await;
    let (_, waiting) = host(&server, DAY).await;
    let state = throw_rock(&server, &waiting.resume_token).await;
    assert!(state.waiting.is_some() && state.accepted.is_some());
    let (mut ordinary_room, _) = host(&server, 1).await;
    let expiry = ordinary_room.try_next().await.unwrap_err();
    assert_error(&expiry, Code::DeadlineExceeded, "NOBODY_JOINED", "1s");

    let server = server.restart(short_wait).await;
    let join = v1::Start {
        opponent: Some(Opponent::Join(v1::Join { code: waiting.code })),
        ..Default::default()
    };
    let friend = Player::start(server.client(), join).await;
    friend.throw("p");
    let events = friend.rest().await;
    assert_eq!(events[..2], ["started against Guest", "locked 1"]);
    assert_eq!(events.last().unwrap(), "finished Win 1-0-0 Completed");
    let state = state_of(&server, Viewer::Token(waiting.resume_token)).await;
    assert_eq!(state.finished.unwrap().outcome(), v1::Outcome::Loss);
}
