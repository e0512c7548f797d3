//! Every kind of match, played with no more than a server stream and single calls, as a browser does.

use std::time::Duration;

use futures_util::future::join_all;
use rps_core::Salt;
use rps_proto::v1::{
    self, InvitationKind, Throw, create_match_request::Length, get_match_request::Viewer,
    play_match_response::Event, start::Opponent,
};
use tokio::time::{sleep, timeout};
use tonic::{Code, Status};

use crate::{
    harness::*,
    people::{host, join, last_event, quick, rematch, resume, started},
    records::{history, sign_up, try_sign_up, with_token},
    without_stream::{create, get, resign, submit},
};

over_both! {
    a_friend_is_invited_plays_and_is_offered_a_rematch
    the_stream_is_the_place_in_the_queue
    a_bot_commits_first_keeps_its_throw_over_a_restart_and_is_recorded_once
    a_stored_bot_is_bounded_and_checked
    accounts_are_seated_rated_and_ranked_as_a_team
    a_wait_ends_with_any_change_in_the_callers_view_on_any_server_and_with_no_other
    a_wait_learns_of_a_timeout_and_a_bot_match_never_begun_is_no_loss
}

async fn seat(server: &Server, start: v1::Start) -> Player {
    Player::take_seat(server.client(), start).await.unwrap()
}

async fn waiting_event(player: &mut Player) -> v1::Waiting {
    match player.next().await {
        Event::Waiting(waiting) => waiting,
        other => panic!("expected `waiting`, got {other:?}"),
    }
}

pub(crate) async fn invitation(
    server: &Server,
    code: &str,
) -> Result<v1::GetInvitationResponse, Status> {
    let request = v1::GetInvitationRequest { code: code.into() };
    Ok(server.client().get_invitation(request).await?.into_inner())
}

/// Calls `GetMatch`, and lets it wait so many seconds for a version above `after_version`.
async fn long_poll(
    server: &Server,
    viewer: Viewer,
    after_version: u32,
    wait_seconds: u64,
) -> v1::MatchState {
    let request = v1::GetMatchRequest {
        viewer: Some(viewer),
        after_version,
        wait: seconds(wait_seconds),
        ..Default::default()
    };
    let answer = timeout(PATIENCE, server.client().get_match(request)).await;
    let response = answer.expect("the call was not woken").unwrap();
    response.into_inner().state.unwrap()
}

fn with_bot(name: &str, seed: Option<u64>, rounds: u32) -> v1::CreateMatchRequest {
    let bot = v1::Bot {
        name: name.into(),
        seed,
        ..Default::default()
    };
    v1::CreateMatchRequest {
        bot: Some(bot),
        length: Some(Length::Rounds(rounds)),
        ..Default::default()
    }
}

async fn create_match(
    server: &Server,
    request: v1::CreateMatchRequest,
) -> Result<v1::CreateMatchResponse, Status> {
    Ok(server.client().create_match(request).await?.into_inner())
}

async fn a_friend_is_invited_plays_and_is_offered_a_rematch() {
    let server = Server::with(|config| config.max_wrong_codes = 1).await;
    let mut ada = seat(&server, host()).await;
    let room = waiting_event(&mut ada).await;
    let invited = invitation(&server, &room.code.to_lowercase())
        .await
        .unwrap();
    assert_eq!(invited.kind(), InvitationKind::Room);
    assert_eq!(invited.inviter_name, "Ada");
    assert!(invited.inviter_is_guest);
    assert_eq!(
        invited.length,
        Some(v1::get_invitation_response::Length::Rounds(3))
    );
    assert_eq!(invited.turn_time, seconds(300));

    let (bo, his) = started(seat(&server, join(&room.code)).await).await;
    let refusal = invitation(&server, &room.code).await.unwrap_err();
    assert_error(&refusal, Code::NotFound, "UNKNOWN_CODE", "taken");
    let to_watch = invitation(&server, &his.watch_code).await.unwrap();
    assert_eq!(to_watch.kind(), InvitationKind::Watch);

    drop(bo);
    ada.expect(&["started against Bo", "away"]).await;
    for _ in 0..3 {
        submit(&server, &room.resume_token, Throw::Rock, 0)
            .await
            .unwrap();
        submit(&server, &his.resume_token, Throw::Paper, 0)
            .await
            .unwrap();
    }
    assert_eq!(last_event(ada).await, "finished Loss 0-3-0 Completed");

    let mut ada = seat(&server, rematch(&room.resume_token)).await;
    let mut bo = seat(&server, rematch(&his.resume_token)).await;
    bo.expect(&["started against Ada"]).await;
    while brief(&ada.next().await) != "started against Bo" {}

    let wrong_code = invitation(&server, "AAAAAA").await.unwrap_err();
    assert_error(&wrong_code, Code::NotFound, "UNKNOWN_CODE", "mistyped");
    let refusal = invitation(&server, &his.watch_code).await.unwrap_err();
    assert_error(
        &refusal,
        Code::ResourceExhausted,
        "TOO_MANY_WRONG_CODES",
        "try again",
    );
}

async fn the_stream_is_the_place_in_the_queue() {
    let server = Server::start().await;
    let mut gone = seat(&server, quick("Gone")).await;
    gone.expect(&["waiting"]).await;
    drop(gone);
    let queued_rooms = "SELECT 1 FROM matches WHERE queue IS NOT NULL";
    eventually(async || server.meddle(queued_rooms).await == 0).await;

    let mut cy = seat(&server, quick("Cy")).await;
    cy.expect(&["waiting"]).await;
    let mut di = seat(&server, quick("Di")).await;
    di.expect(&["started against Cy"]).await;
}

async fn a_bot_commits_first_keeps_its_throw_over_a_restart_and_is_recorded_once() {
    let server = Server::start().await;
    let account = try_sign_up(&server, "Cy", "").await.unwrap();
    let player = Player::take_seat(with_token(&server, &account), against("Champion", 2)).await;
    let (mut player, began) = started(player.unwrap()).await;
    assert_eq!(began.opponent_name, "champion");
    assert!(!began.opponent_is_guest);
    assert_eq!(began.turn_time, seconds(600));
    let Event::Locked(locked) = player.next().await else {
        panic!("the bot throws first");
    };

    let server = server.restart(|_| {}).await;
    let token = &began.resume_token;
    let state = submit(&server, token, Throw::Rock, 1).await.unwrap();
    let bots_throw = v1::Throw::read(state.rounds[0].theirs).unwrap();
    let salt: Salt = state.rounds[0].salt.parse().unwrap();
    assert_eq!(salt.commit(bots_throw), locked.commitment);
    assert_eq!(state.locked.unwrap().round, 2);

    let mut back = Player::start(server.client(), resume(token, 1)).await;
    back.expect(&["started against champion", "locked 2"]).await;
    back.throw("r");
    back.rest().await;
    // Repeating the last throw must not record the match again.
    submit(&server, token, Throw::Rock, 2).await.unwrap();
    let listed = history(&with_token(&server, &account)).await;
    assert_eq!(listed.len(), 1);
    let opponent = listed[0].opponent.as_ref().unwrap();
    assert_eq!(opponent.kind(), v1::ParticipantKind::Bot);
    server
        .await_metric(r#"rps_rounds_total{opponent="bot"}"#, 2)
        .await;
    server
        .await_metric(r#"rps_in_use{resource="heavy_bots"}"#, 0)
        .await;

    let mut again = seat(&server, rematch(token)).await;
    again
        .expect(&["started against champion", "locked 1"])
        .await;
}

#[tokio::test]
async fn a_learning_bot_plays_the_same_from_memory_from_the_log_and_after_a_lost_race() {
    const ROUNDS: u32 = 60;
    const FIRST_RACED_ROUND: u32 = 40;
    let first = Server::start().await;
    let second = Server::in_folder(first.folder.clone(), |_| {}).await;
    for name in ["champion", "markov", "random"] {
        let made = create_match(&first, with_bot(name, Some(7), ROUNDS))
            .await
            .unwrap();
        let token = &made.seat_one_token;
        for round in 1..=ROUNDS {
            // The second server joins late, and from then on the two race with different throws.
            let mut throws = vec![submit(&first, token, Throw::Rock, round)];
            if round >= FIRST_RACED_ROUND {
                throws.push(submit(&second, token, Throw::Paper, round));
            }
            let results = join_all(throws).await;
            let accepted = results.iter().filter(|result| result.is_ok());
            assert_eq!(accepted.count(), 1, "{results:?}");
        }

        let start = v1::Start {
            opponent: Some(Opponent::bot(name, Some(7))),
            ..against(name, ROUNDS)
        };
        let in_memory = Player::start(first.client(), start).await;
        let mut stored_rounds = Vec::new();
        for round in get(&second, token).await.rounds {
            in_memory.send(v1::PlayMatchRequest::play(round.yours(), 0));
            stored_rounds.push(brief(&Event::Round(round)));
        }
        let mut rounds_in_memory = in_memory.rest().await;
        rounds_in_memory.retain(|event| event.starts_with("round"));
        assert_eq!(stored_rounds, rounds_in_memory);
    }
}

async fn a_stored_bot_is_bounded_and_checked() {
    let server = Server::with(|config| config.bounds.max_heavy_bots_per_caller = 1).await;
    let made = create_match(&server, with_bot("champion", None, 3))
        .await
        .unwrap();
    assert_eq!(made.seat_two_token, "");

    let refusal = async |request| create_match(&server, request).await.unwrap_err();
    let second_champion = refusal(with_bot("champion", None, 3)).await;
    assert_error(
        &second_champion,
        Code::ResourceExhausted,
        "BUSY",
        "--max-heavy-bots",
    );
    let unknown_bot = refusal(with_bot("nobody", None, 3)).await;
    assert_error(
        &unknown_bot,
        Code::InvalidArgument,
        "INVALID_FIELD",
        "bot.name",
    );
    let crowded = v1::CreateMatchRequest {
        player_two_name: "Bo".into(),
        ..with_bot("rock", None, 3)
    };
    assert_error(
        &refusal(crowded).await,
        Code::InvalidArgument,
        "INVALID_FIELD",
        "seat two",
    );
}

/// A request for one round between two accounts. Its id is the first account's token.
fn between_accounts(one: &str, two: &str) -> v1::CreateMatchRequest {
    v1::CreateMatchRequest {
        player_one_token: one.into(),
        player_two_token: two.into(),
        request_id: one.into(),
        length: Some(Length::Rounds(1)),
        ..Default::default()
    }
}

async fn accounts_are_seated_rated_and_ranked_as_a_team() {
    let server = Server::start().await;
    let account = async |name| try_sign_up(&server, name, "").await.unwrap();
    let cy = account("Cy").await;
    let di = account("Di").await;
    let eve = account("Eve").await;
    let flo = account("Flo").await;
    sign_up(&server, "Unrated").await;
    for (winner, loser) in [(&cy, &di), (&eve, &flo)] {
        let request = between_accounts(winner, loser);
        let made = create_match(&server, request.clone()).await.unwrap();
        submit(&server, &made.seat_one_token, Throw::Paper, 1)
            .await
            .unwrap();
        submit(&server, &made.seat_two_token, Throw::Rock, 1)
            .await
            .unwrap();
        assert_eq!(create_match(&server, request).await.unwrap(), made);
    }
    let refusal = create_match(&server, between_accounts(&di, "nobody's"))
        .await
        .unwrap_err();
    assert_error(
        &refusal,
        Code::Unauthenticated,
        "UNKNOWN_PLAYER_TOKEN",
        "player_two_token",
    );

    let team = ["di", "EVE", "Eve", "Unrated", "Nobody'"];
    let mut request = v1::GetLeaderboardRequest {
        names: team.map(String::from).into(),
        page_size: 1,
        ..Default::default()
    };
    for (rank, name, is_last_page) in [(1, "Eve", false), (2, "Di", true)] {
        let page = server.client().get_leaderboard(request.clone()).await;
        let page = page.unwrap().into_inner();
        assert_eq!(page.players[0].rank, rank);
        assert_eq!(page.players[0].name, name);
        assert_eq!(page.next_page_token.is_empty(), is_last_page);
        request.page_token = page.next_page_token;
    }
}

async fn a_wait_ends_with_any_change_in_the_callers_view_on_any_server_and_with_no_other() {
    let server = Server::with(|config| config.start_timeout = Duration::from_secs(2)).await;
    let other = Server::in_folder(server.folder.clone(), |_| {}).await;
    let made = create(&other, "", 1).await.unwrap();
    let ada = &made.seat_one_token;
    let bo = &made.seat_two_token;
    let adas_state_after =
        async |version| long_poll(&server, Viewer::Token(ada.clone()), version, 60).await;
    assert_eq!(adas_state_after(0).await.version, 1);

    // Ada sees neither her own coming and going nor Bo's first arrival, but a watcher sees her go.
    drop(seat(&other, resume(ada, 0)).await);
    let bos_stream = seat(&other, resume(bo, 0)).await;
    let unchanged = long_poll(&server, Viewer::Token(ada.clone()), 1, 3).await;
    assert_eq!(unchanged.version, 1);
    let watched = long_poll(&server, Viewer::WatchCode(made.watch_code.clone()), 1, 60).await;
    assert!(watched.presence.unwrap().player_away);

    let (state, ()) = tokio::join!(adas_state_after(1), async { drop(bos_stream) });
    assert_eq!(state.version, 2);
    assert!(state.presence.unwrap().opponent_away);

    let (state, _) = tokio::join!(adas_state_after(2), submit(&other, bo, Throw::Rock, 1));
    assert_eq!(state.version, 3);
    assert!(state.locked.is_some());
    let finished = submit(&other, ada, Throw::Rock, 1).await.unwrap();
    assert_eq!(finished.version, 4);

    // The pause lets Ada's call begin to wait, so that it is the offer that wakes it.
    let offering = async {
        sleep(Duration::from_millis(300)).await;
        seat(&other, rematch(bo)).await
    };
    let (state, mut bos_offer) = tokio::join!(adas_state_after(4), offering);
    assert_eq!(state.version, 5);
    assert!(state.rematch_offered);
    assert_eq!(get(&other, ada).await, state);

    let offered_room = waiting_event(&mut bos_offer).await;
    let withdrawing = resign(&other, &offered_room.resume_token, false);
    let (state, _) = tokio::join!(adas_state_after(5), withdrawing);
    assert_eq!(state.version, 6);
    assert!(!state.rematch_offered);
}

async fn a_wait_learns_of_a_timeout_and_a_bot_match_never_begun_is_no_loss() {
    let server = Server::start().await;
    let account = try_sign_up(&server, "Cy", "").await.unwrap();
    let request = v1::CreateMatchRequest {
        turn_time: seconds(1),
        player_one_token: account.clone(),
        ..with_bot("rock", None, 3)
    };
    let made = create_match(&server, request).await.unwrap();
    let state = long_poll(&server, Viewer::Token(made.seat_one_token), 1, 60).await;
    let ending = Event::Finished(state.finished.unwrap());
    assert_eq!(brief(&ending), "finished Loss 0-0-0 TimedOut");
    assert_eq!(history(&with_token(&server, &account)).await, []);
}

#[tokio::test]
async fn a_match_that_has_begun_goes_on_after_a_restart_when_others_hold_every_heavy_bot() {
    const ROUNDS: u32 = 6;
    let server = Server::start().await;
    let request = with_bot("champion", Some(7), ROUNDS);
    let undisturbed = create_match(&server, request.clone())
        .await
        .unwrap()
        .seat_one_token;
    let interrupted = create_match(&server, request.clone())
        .await
        .unwrap()
        .seat_one_token;
    for round in 1..=ROUNDS {
        submit(&server, &undisturbed, Throw::Rock, round)
            .await
            .unwrap();
    }
    submit(&server, &interrupted, Throw::Rock, 1).await.unwrap();

    let server = server
        .restart(|config| config.bounds.max_heavy_bots = 1)
        .await;
    create_match(&server, request.clone()).await.unwrap();
    for round in 2..=ROUNDS {
        let refusal = create_match(&server, request.clone()).await.unwrap_err();
        assert_error(
            &refusal,
            Code::ResourceExhausted,
            "BUSY",
            "--max-heavy-bots",
        );
        submit(&server, &interrupted, Throw::Rock, round)
            .await
            .unwrap();
    }
    let bots_throws = async |token: &str| -> Vec<Throw> {
        let rounds = get(&server, token).await.rounds;
        rounds.iter().map(v1::Round::theirs).collect()
    };
    assert_eq!(
        bots_throws(&interrupted).await,
        bots_throws(&undisturbed).await
    );
}
