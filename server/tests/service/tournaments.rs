//! Tournaments: the calls that their tests share, the lobby, and the bracket that runs itself.

pub(crate) mod free_for_all;
mod hosting;

use std::time::Duration;

use futures_util::future::join_all;
use rps_proto::v1::{
    self, Decision, Throw, TournamentPhase, TournamentState, get_match_request,
    get_tournament_request::Viewer, tournament_service_client::TournamentServiceClient,
    watch_tournament_request, watch_tournament_response::Event,
};
use tokio::time::{sleep, timeout};
use tonic::{Code, Request, Status, Streaming};

use crate::{
    harness::*,
    people,
    records::{history, try_sign_up, with_token},
    take_seat::invitation,
    without_stream::{self, get, resign, submit, view},
};

over_both! {
    a_class_joins_at_once_on_two_servers_and_the_bracket_runs_itself
    another_is_run_with_the_same_people
}

fn service(server: &Server) -> TournamentServiceClient<Channel> {
    TournamentServiceClient::new(server.channel.clone())
}

/// Creates a tournament. Unless `configure` says otherwise, one win decides a match, and there is no
/// pause before it.
pub(crate) async fn try_create(
    server: &Server,
    configure: impl FnOnce(&mut v1::CreateTournamentRequest),
) -> Result<v1::CreateTournamentResponse, Status> {
    let mut request = v1::CreateTournamentRequest {
        first_to: 1,
        pause: seconds(0),
        ..Default::default()
    };
    configure(&mut request);
    let response = service(server).create_tournament(request).await?;
    Ok(response.into_inner())
}

/// Enters a guest with an entrant token of the caller's own, or with none if `token` is empty.
async fn join_with_token(
    server: &Server,
    code: &str,
    name: &str,
    token: &str,
) -> Result<v1::JoinTournamentResponse, Status> {
    let request = v1::JoinTournamentRequest {
        code: code.to_lowercase(),
        player_name: name.into(),
        entrant_token: token.into(),
    };
    Ok(service(server).join_tournament(request).await?.into_inner())
}

/// Enters a guest, and returns its entrant token.
pub(crate) async fn join(server: &Server, code: &str, name: &str) -> Result<String, Status> {
    Ok(join_with_token(server, code, name, "").await?.entrant_token)
}

/// Enters an account, and returns its entrant token.
pub(crate) async fn join_as(server: &Server, code: &str, account_token: &str) -> String {
    let mut request = Request::new(v1::JoinTournamentRequest {
        code: code.into(),
        ..Default::default()
    });
    let header = account_token.parse().unwrap();
    request.metadata_mut().insert("rps-player-token", header);
    let joined = service(server).join_tournament(request).await;
    joined.unwrap().into_inner().entrant_token
}

pub(crate) async fn start(server: &Server, host_token: &str) -> Result<(), Status> {
    let host_token = host_token.into();
    let request = v1::StartTournamentRequest { host_token };
    service(server).start_tournament(request).await?;
    Ok(())
}

pub(crate) async fn end(server: &Server, host_token: &str) {
    let host_token = host_token.into();
    let request = v1::EndTournamentRequest { host_token };
    service(server).end_tournament(request).await.unwrap();
}

pub(crate) async fn remove(server: &Server, host_token: &str, name: &str) -> Result<(), Status> {
    let request = v1::RemoveEntrantRequest {
        host_token: host_token.into(),
        name: name.into(),
    };
    service(server).remove_entrant(request).await?;
    Ok(())
}

pub(crate) async fn leave(server: &Server, entrant_token: &str) {
    let entrant_token = entrant_token.into();
    let request = v1::LeaveTournamentRequest { entrant_token };
    service(server).leave_tournament(request).await.unwrap();
}

async fn make_up(server: &Server, host_token: &str, name: &str) -> Result<(), Status> {
    let request = v1::MakeUpNamesRequest {
        host_token: host_token.into(),
        name: name.into(),
    };
    service(server).make_up_names(request).await?;
    Ok(())
}

async fn set_paused(server: &Server, host_token: &str, paused: bool) {
    let host_token = host_token.into();
    let request = v1::PauseTournamentRequest { host_token, paused };
    service(server).pause_tournament(request).await.unwrap();
}

/// The whole view as a watcher has it now.
async fn watched(server: &Server, code: &str) -> TournamentState {
    let request = v1::GetTournamentRequest {
        viewer: Some(Viewer::Code(code.into())),
        ..Default::default()
    };
    let response = service(server).get_tournament(request).await.unwrap();
    response.into_inner().state.unwrap()
}

/// Opens the stream of the view of `token`.
async fn stream_for(server: &Server, token: &str) -> Streaming<v1::WatchTournamentResponse> {
    let request = v1::WatchTournamentRequest {
        viewer: Some(watch_tournament_request::Viewer::Token(token.into())),
    };
    let response = service(server).watch_tournament(request).await;
    response.unwrap().into_inner()
}

/// Starts a tournament of these guests, who join in this order. Returns the host's token and the
/// entrants' tokens.
async fn started<const N: usize>(
    server: &Server,
    names: [&str; N],
    configure: impl FnOnce(&mut v1::CreateTournamentRequest),
) -> (String, [String; N]) {
    let made = try_create(server, configure).await.unwrap();
    let mut tokens = Vec::new();
    for name in names {
        tokens.push(join(server, &made.code, name).await.unwrap());
    }
    start(server, &made.host_token).await.unwrap();
    (made.host_token, tokens.try_into().unwrap())
}

/// Follows the view of `token` with long polls, and returns the first state for which `holds` is true.
pub(crate) async fn until(
    server: &Server,
    token: &str,
    holds: impl Fn(&TournamentState) -> bool,
) -> TournamentState {
    let mut request = v1::GetTournamentRequest {
        viewer: Some(Viewer::Token(token.into())),
        wait: seconds(60),
        after_version: 0,
    };
    loop {
        let answer = timeout(PATIENCE, service(server).get_tournament(request.clone())).await;
        let response = answer.expect("the call was not woken").unwrap();
        let state = response.into_inner().state.unwrap();
        assert!(state.version > request.after_version);
        if holds(&state) {
            return state;
        }
        request.after_version = state.version;
    }
}

/// The view of `token` as it is now.
pub(crate) async fn state_for(server: &Server, token: &str) -> TournamentState {
    until(server, token, |_| true).await
}

pub(crate) fn is_finished(state: &TournamentState) -> bool {
    state.phase() == TournamentPhase::Finished
}

/// Waits for an entrant's next match, and returns the token of their seat in it.
pub(crate) async fn seat(server: &Server, token: &str) -> String {
    let state = until(server, token, |state| !state.seat_token.is_empty()).await;
    state.seat_token
}

/// Plays all of an entrant's matches, and returns their last view. If every entrant plays like this,
/// the name that sorts first wins each match.
pub(crate) async fn play_all(server: &Server, token: &str) -> TournamentState {
    let mut last_seat = String::new();
    loop {
        let state = until(server, token, |state| {
            let has_new_seat = !state.seat_token.is_empty() && state.seat_token != last_seat;
            has_new_seat || is_finished(state)
        })
        .await;
        if is_finished(&state) {
            return state;
        }
        last_seat = state.seat_token;
        let began = get(server, &last_seat).await.started.unwrap();
        let throw = if began.player_name < began.opponent_name {
            Throw::Paper
        } else {
            Throw::Rock
        };
        submit(server, &last_seat, throw, 1).await.unwrap();
    }
}

fn decisions(state: &TournamentState) -> Vec<Decision> {
    state.pairings.iter().map(v1::Pairing::decision).collect()
}

async fn a_class_joins_at_once_on_two_servers_and_the_bracket_runs_itself() {
    let first = Server::start().await;
    let servers = [Server::in_folder(first.folder.clone(), |_| {}).await, first];
    let made = try_create(&servers[0], |request| request.players = 11)
        .await
        .unwrap();

    // Fourteen pupils race for the eleven places.
    let joining = (20..34).map(async |number| {
        let name = format!("Pupil {number}");
        join(&servers[number % 2], &made.code, &name).await
    });
    let mut tokens = Vec::new();
    for joined in join_all(joining).await {
        match joined {
            Ok(token) => tokens.push(token),
            Err(refusal) => assert_error(
                &refusal,
                Code::FailedPrecondition,
                "TOURNAMENT_STARTED",
                "watch",
            ),
        }
    }
    let seated = tokens.iter().zip(servers.iter().cycle());
    let own_views = join_all(seated.map(|(token, server)| play_all(server, token))).await;

    let whole = until(&servers[1], &made.host_token, is_finished).await;
    assert_eq!(
        whole,
        until(&servers[0], &made.host_token, is_finished).await
    );
    let names = whole.entrants.iter().map(|entrant| &entrant.name);
    assert_eq!(Some(&whole.winner), names.min());
    let mut places: Vec<u32> = whole.entrants.iter().map(|entrant| entrant.place).collect();
    places.sort();
    assert_eq!(places, [1, 2, 3, 3, 5, 5, 5, 5, 9, 9, 9]);
    assert_eq!(whole.stages, 4);
    let count = |wanted| {
        decisions(&whole)
            .iter()
            .filter(|&&found| found == wanted)
            .count()
    };
    assert_eq!(count(Decision::Bye), 5);
    assert_eq!(count(Decision::Played), 10);
    let stored_matches = "SELECT 1 FROM matches WHERE kind = 'match'";
    assert_eq!(servers[0].meddle(stored_matches).await, 10);

    let the_final = &whole.pairings[14];
    for own_view in own_views {
        let entrant = &own_view.entrants[0];
        let mut own_pairings = whole.pairings.clone();
        own_pairings.retain(|pairing| {
            pairing.player_one == entrant.name || pairing.player_two == entrant.name
        });
        assert_eq!(own_view.pairings, own_pairings);
        let offered = own_view.to_watch.map(|pairing| pairing.watch_code);
        let missed_the_final = entrant.place > 2;
        assert_eq!(
            offered,
            missed_the_final.then(|| the_final.watch_code.clone())
        );
    }
}

#[tokio::test]
async fn names_are_told_apart_and_one_who_is_removed_may_come_back_until_the_start() {
    let server = Server::start().await;
    let v1::CreateTournamentResponse { code, host_token } =
        try_create(&server, |_| {}).await.unwrap();
    let own_token = "a".repeat(16);
    for _ in 0..2 {
        let joined = join_with_token(&server, &code, "Lan", &own_token).await;
        assert_eq!(joined.unwrap().name, "Lan");
    }

    let refusal = start(&server, &host_token).await.unwrap_err();
    assert_error(
        &refusal,
        Code::FailedPrecondition,
        "TOO_FEW_ENTRANTS",
        "two",
    );
    let refusal = start(&server, &own_token).await.unwrap_err();
    assert_error(&refusal, Code::NotFound, "UNKNOWN_TOKEN", "host_token");
    let refusal = join(&server, &code, "Ia\u{200b}n").await.unwrap_err();
    assert_error(&refusal, Code::AlreadyExists, "NAME_TAKEN", "'Lan'");
    let other_code = try_create(&server, |_| {}).await.unwrap().code;
    let refusal = join_with_token(&server, &other_code, "Lan", &own_token)
        .await
        .unwrap_err();
    assert_error(
        &refusal,
        Code::AlreadyExists,
        "TOKEN_TAKEN",
        "entrant_token",
    );
    let refusal = remove(&server, &host_token, "Bo").await.unwrap_err();
    assert_error(&refusal, Code::NotFound, "UNKNOWN_ENTRANT", "'Bo'");
    let as_a_seat = get_match_request::Viewer::Token(host_token.clone());
    let refusal = view(&server, as_a_seat).await.unwrap_err();
    assert_error(&refusal, Code::NotFound, "UNKNOWN_TOKEN", "no seat");

    remove(&server, &host_token, "lan").await.unwrap();
    until(&server, &own_token, |state| state.entrants[0].withdrawn).await;
    assert_eq!(state_for(&server, &host_token).await.entrants, []);
    join_with_token(&server, &code, "Ada", &own_token)
        .await
        .unwrap();
    let refusal = join(&server, &code, "LAN").await.unwrap_err();
    assert_error(&refusal, Code::AlreadyExists, "NAME_REMOVED", "'LAN'");
    for name in ["Bo", "", "\u{3164}"] {
        join(&server, &code, name).await.unwrap();
    }

    // Only the made-up names have two words.
    let which_are_made_up = async || -> Vec<bool> {
        let entrants = state_for(&server, &host_token).await.entrants;
        entrants
            .iter()
            .map(|entrant| entrant.name.contains(' '))
            .collect()
    };
    assert_eq!(which_are_made_up().await, [false, false, true, true]);
    make_up(&server, &host_token, "").await.unwrap();
    join(&server, &code, "Rude").await.unwrap();
    assert_eq!(which_are_made_up().await, [true; 5]);
}

#[tokio::test]
async fn a_no_show_costs_one_turn_and_the_absent_and_the_level_are_told_apart_by_lot() {
    let server = Server::start().await;
    let one_is_absent = async {
        let (host, [_, bo]) = started(&server, ["Ada", "Bo"], |request| {
            request.turn_time = seconds(4)
        })
        .await;
        let bos_seat = seat(&server, &bo).await;
        submit(&server, &bos_seat, Throw::Rock, 1).await.unwrap();
        let state = until(&server, &host, is_finished).await;
        assert_eq!(state.winner, "Bo");
        assert_eq!(decisions(&state), [Decision::TimedOut]);
    };
    let all_are_absent = async {
        let names = ["Ada", "Bo", "Cy"];
        let (host, _) = started(&server, names, |request| request.turn_time = seconds(1)).await;
        let state = until(&server, &host, is_finished).await;
        assert!(!state.winner.is_empty());
        assert_eq!(
            decisions(&state),
            [Decision::Lot, Decision::Bye, Decision::Lot]
        );
    };
    let both_stay_level = async {
        let (host, [ada, bo]) = started(&server, ["Ada", "Bo"], |_| {}).await;
        let seats = [seat(&server, &ada).await, seat(&server, &bo).await];
        let began = get(&server, &seats[0]).await.started.unwrap();
        assert_eq!(began.round_limit, 20);
        for _round in 0..20 {
            for seat in &seats {
                submit(&server, seat, Throw::Rock, 0).await.unwrap();
            }
        }
        let state = until(&server, &host, is_finished).await;
        assert_eq!(state.pairings[0].score.unwrap().draws, 20);
        assert_eq!(decisions(&state), [Decision::Lot]);
    };
    tokio::join!(one_is_absent, all_are_absent, both_stay_level);
    server.await_metric("rps_tournaments_total", 3).await;
    server
        .await_metric(r#"rps_in_use{resource="tournaments"}"#, 0)
        .await;
}

/// Waits for the end of a tournament between Ada and Bo, which Bo must have won by a walkover.
async fn assert_walkover_for_bo(server: &Server, host_token: &str) {
    let state = until(server, host_token, is_finished).await;
    assert_eq!(state.winner, "Bo");
    assert_eq!(decisions(&state), [Decision::Walkover]);
}

#[tokio::test]
async fn leaving_being_removed_or_aborting_in_a_match_is_a_walkover() {
    enum Exit {
        Leave,
        Remove,
        Abort,
    }
    let server = Server::start().await;
    for exit in [Exit::Leave, Exit::Remove, Exit::Abort] {
        let (host, [ada, bo]) = started(&server, ["Ada", "Bo"], |_| {}).await;
        let adas_seat = seat(&server, &ada).await;
        let bos_seat = seat(&server, &bo).await;
        assert_eq!(state_for(&server, &ada).await.pairings[0].starts_in, None);
        match exit {
            Exit::Leave => leave(&server, &ada).await,
            Exit::Remove => remove(&server, &host, "Ada").await.unwrap(),
            Exit::Abort => _ = resign(&server, &adas_seat, true).await,
        }
        assert_walkover_for_bo(&server, &host).await;
        let own = state_for(&server, &ada).await.entrants.remove(0);
        assert_eq!(own.withdrawn, !matches!(exit, Exit::Abort));
        assert_eq!(own.removed, matches!(exit, Exit::Remove));
        let finished = get(&server, &bos_seat).await.finished.unwrap();
        assert_eq!(finished.outcome(), v1::Outcome::Win);
    }
}

#[tokio::test]
async fn leaving_before_a_match_is_a_walkover_at_once() {
    let server = Server::start().await;
    let (host, [ada, _]) = started(&server, ["Ada", "Bo"], |request| {
        request.pause = seconds(600)
    })
    .await;
    assert!(
        state_for(&server, &ada).await.pairings[0]
            .starts_in
            .is_some()
    );
    leave(&server, &ada).await;
    assert_walkover_for_bo(&server, &host).await;
}

#[tokio::test]
async fn removing_the_leader_is_a_walkover_for_the_other() {
    let server = Server::start().await;
    let (host, [ada, bo]) = started(&server, ["Ada", "Bo"], |request| request.first_to = 2).await;
    for (entrant, throw) in [(&ada, Throw::Paper), (&bo, Throw::Rock)] {
        let seat = seat(&server, entrant).await;
        submit(&server, &seat, throw, 1).await.unwrap();
    }
    remove(&server, &host, "Ada").await.unwrap();
    assert_walkover_for_bo(&server, &host).await;
}

#[tokio::test]
async fn it_outlives_its_server_rates_accounts_once_and_keeps_its_matches_until_it_ends() {
    let server = Server::start().await;
    let made = try_create(&server, |request| request.players = 4)
        .await
        .unwrap();
    let mut accounts = Vec::new();
    let mut entrants = Vec::new();
    for name in ["Ada", "Bo", "Cy", "Di"] {
        let account = try_sign_up(&server, name, "").await.unwrap();
        entrants.push(join_as(&server, &made.code, &account).await);
        accounts.push(account);
    }
    // Ada wins her match, and the other match draws its first round.
    let throws = [Throw::Paper, Throw::Rock, Throw::Rock, Throw::Rock];
    for (entrant, throw) in entrants.iter().zip(throws) {
        let seat = seat(&server, entrant).await;
        submit(&server, &seat, throw, 1).await.unwrap();
    }

    let server = server
        .restart(|config| config.keep_finished = Duration::from_millis(1))
        .await;
    let adas_view = until(&server, &entrants[0], |state| state.pairings.len() == 2).await;
    assert_eq!(adas_view.to_watch.unwrap().stage, 1);
    let finished_logs = async || {
        server
            .meddle("SELECT 1 FROM matches WHERE finished IS NOT NULL")
            .await
    };
    // Pruning runs each second, and must leave Ada's match alone while the tournament goes on.
    sleep(Duration::from_millis(2500)).await;
    assert_eq!(finished_logs().await, 1);

    end(&server, &made.host_token).await;
    eventually(async || finished_logs().await == 0).await;
    let adas_matches = history(&with_token(&server, &accounts[0])).await;
    assert_eq!(adas_matches.len(), 1);
    assert!(adas_matches[0].rating_change.is_some());
}

#[tokio::test]
async fn a_damaged_match_is_decided_by_lot() {
    let server = Server::start().await;
    let (host, [ada, _]) = started(&server, ["Ada", "Bo"], |_| {}).await;
    seat(&server, &ada).await;
    let damage = "UPDATE entries SET facts = 'x' WHERE match_id IN (SELECT id FROM matches WHERE kind = 'match')";
    server.meddle(damage).await;

    let server = server.restart(|_| {}).await;
    let state = until(&server, &host, is_finished).await;
    assert_eq!(decisions(&state), [Decision::Lot]);
}

async fn another_is_run_with_the_same_people() {
    let server = Server::start().await;
    let (host, [ada, bo]) = started(&server, ["Ada", "Bo"], |_| {}).await;
    let play_again = async || {
        try_create(&server, |request| {
            request.previous_host_token = host.clone()
        })
        .await
    };
    let too_early = play_again().await.unwrap_err();
    assert_error(
        &too_early,
        Code::InvalidArgument,
        "INVALID_FIELD",
        "not finished",
    );

    let mut bos_stream = stream_for(&server, &bo).await;
    tokio::join!(play_all(&server, &ada), play_all(&server, &bo));
    let next = play_again().await.unwrap();
    assert_eq!(play_again().await.unwrap(), next);

    let mut last_event = None;
    while let Some(response) = bos_stream.message().await.unwrap() {
        last_event = response.event;
    }
    let Some(Event::State(last_state)) = last_event else {
        panic!("the stream ends with a state");
    };
    assert_eq!(last_state.winner, "Ada");
    assert_eq!(last_state.entrants[0].place, 2);
    assert_eq!(last_state.next_code, next.code);
    let invited = invitation(&server, &next.code).await.unwrap();
    assert_eq!(invited.kind(), v1::InvitationKind::Tournament);
}

#[tokio::test]
async fn a_lobby_is_checked_bounded_and_ends_by_itself() {
    let server = Server::with(|config| {
        config.bounds.max_tournaments_per_caller = 1;
        config.room_timeout = Duration::from_secs(3);
    })
    .await;
    type Mistake = fn(&mut v1::CreateTournamentRequest);
    let mistakes: [(Mistake, &str); 8] = [
        (|request| request.rounds = 3, "rounds"),
        (|request| request.set_decide(v1::Decide::Last), "decide"),
        (|request| request.format = 9, "format"),
        (|request| request.first_to = 11, "first_to"),
        (|request| request.players = 1, "players"),
        (|request| request.players = 1025, "players"),
        (|request| request.pause = seconds(3601), "pause"),
        (|request| request.title = "\u{1b}[2J".into(), "title"),
    ];
    for (mistake, field) in mistakes {
        let refusal = try_create(&server, mistake).await.unwrap_err();
        assert_error(&refusal, Code::InvalidArgument, "INVALID_FIELD", field);
    }

    let create_with_id = |first_to| {
        try_create(&server, move |request| {
            request.request_id = "a".repeat(16);
            request.first_to = first_to;
        })
    };
    let made = create_with_id(1).await.unwrap();
    assert_eq!(create_with_id(1).await.unwrap(), made);
    let refusal = create_with_id(2).await.unwrap_err();
    assert_error(
        &refusal,
        Code::AlreadyExists,
        "REQUEST_ID_REUSED",
        "request_id",
    );
    let refusal = try_create(&server, |_| {}).await.unwrap_err();
    assert_error(
        &refusal,
        Code::ResourceExhausted,
        "BUSY",
        "--max-tournaments",
    );

    let expired = until(&server, &made.host_token, is_finished).await;
    assert_eq!(expired.winner, "");
    try_create(&server, |_| {}).await.unwrap();
}

#[track_caller]
fn assert_token_taken(refusal: Status, field: &str) {
    assert_error(&refusal, Code::AlreadyExists, "TOKEN_TAKEN", field);
}

#[tokio::test]
async fn a_token_of_a_tournament_is_refused_for_a_seat_and_a_seats_for_a_tournament() {
    let server = Server::start().await;
    let made = try_create(&server, |_| {}).await.unwrap();
    let entrant_token = join(&server, &made.code, "Ada").await.unwrap();
    let (_host, room) = people::wait(&server, people::host()).await;
    let starts = [
        people::host(),
        people::join(&room.code),
        people::quick("Cy"),
        against("rock", 1),
    ];
    for token in [&entrant_token, &made.host_token] {
        for start in &starts {
            let start = v1::Start {
                resume_token: token.clone(),
                ..start.clone()
            };
            let refusal = Player::take_seat(server.client(), start).await.err();
            assert_token_taken(refusal.unwrap(), "resume_token");
        }
    }
    for token in [&room.resume_token, &made.host_token] {
        let refusal = join_with_token(&server, &made.code, "Di", token).await;
        assert_token_taken(refusal.unwrap_err(), "entrant_token");
    }
}

#[tokio::test]
async fn a_request_id_whose_tokens_are_in_use_elsewhere_is_refused() {
    // A request id gives the same tokens on any server, so another server tells us what they are.
    let elsewhere = Server::start().await;
    let server = Server::start().await;
    let lobby = try_create(&server, |_| {}).await.unwrap();
    let use_up = async |token: &str| {
        join_with_token(&server, &lobby.code, "", token)
            .await
            .unwrap();
    };

    let id = "a".repeat(16);
    let made = without_stream::create(&elsewhere, &id, 1).await.unwrap();
    use_up(&made.seat_one_token).await;
    let refusal = without_stream::create(&server, &id, 1).await.unwrap_err();
    assert_token_taken(refusal, "request_id");

    let id = "b".repeat(16);
    let made = without_stream::create(&elsewhere, &id, 1).await.unwrap();
    use_up(&made.seat_two_token).await;
    let refusal = without_stream::create(&server, &id, 1).await.unwrap_err();
    assert_token_taken(refusal, "request_id");

    let with_id = |request: &mut v1::CreateTournamentRequest| request.request_id = id.clone();
    let made = try_create(&elsewhere, with_id).await.unwrap();
    use_up(&made.host_token).await;
    let refusal = try_create(&server, with_id).await.unwrap_err();
    assert_token_taken(refusal, "request_id");
}
