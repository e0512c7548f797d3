//! The free-for-all: its rounds, its views, and who comes and goes.

use prost::Message;
use rps_proto::v1::{
    Decide,
    Throw::{Paper, Rock, Scissors, Spock},
    TournamentFormat,
};

use super::*;
use crate::admin::{list, run};

over_both! {
    friends_on_two_servers_settle_who_pays
}

/// Makes a request one for a free-for-all whose rounds do not run out of time during a test.
pub(super) fn terms(rounds: u32, decide: Decide) -> impl Fn(&mut v1::CreateTournamentRequest) {
    move |request| {
        request.set_format(TournamentFormat::FreeForAll);
        request.set_decide(decide);
        request.first_to = 0;
        request.rounds = rounds;
        request.turn_time = seconds(600);
    }
}

pub(super) async fn throw(
    server: &Server,
    token: &str,
    round: u32,
    throw: Throw,
) -> Result<(), Status> {
    let request = v1::SubmitTournamentThrowRequest {
        entrant_token: token.into(),
        round,
        throw: throw.into(),
    };
    service(server).submit_tournament_throw(request).await?;
    Ok(())
}

/// Waits for `round` to open, and makes a throw in it for each of these entrants.
pub(crate) async fn play(server: &Server, round: u32, throws: &[(&String, Throw)]) {
    for &(token, hand) in throws {
        let state = until(server, token, |state| state.round == round).await;
        assert!(state.your_turn);
        throw(server, token, round, hand).await.unwrap();
    }
}

fn column<T>(state: &TournamentState, value: fn(&v1::Entrant) -> T) -> Vec<T> {
    state.entrants.iter().map(value).collect()
}

#[track_caller]
fn assert_refused(result: Result<(), Status>, reason: &str, in_message: &str) {
    let refusal = result.unwrap_err();
    assert_error(&refusal, Code::FailedPrecondition, reason, in_message);
}

async fn friends_on_two_servers_settle_who_pays() {
    let first = Server::start().await;
    let second = Server::in_folder(first.folder.clone(), |_| {}).await;
    let names = ["Ada", "Bo", "Cy", "Di"];
    let (host, [ada, bo, cy, di]) = started(&first, names, terms(1, Decide::Last)).await;
    play(&first, 1, &[(&ada, Rock), (&cy, Scissors)]).await;
    play(&second, 1, &[(&bo, Rock)]).await;

    let state = state_for(&first, &host).await;
    assert_eq!(
        [state.round, state.thrown_count, state.needed_count],
        [1, 3, 4]
    );
    assert_eq!(column(&state, |e| e.has_thrown), [true, true, true, false]);
    assert!(!state.joinable && state.unrated);
    let late = join(&first, &state.code, "Eve").await.map(drop);
    assert_refused(late, "TOURNAMENT_STARTED", "watch");

    play(&second, 1, &[(&di, Scissors)]).await;
    let state = state_for(&first, &host).await;
    let expected = v1::TournamentRound {
        number: 1,
        counts: vec![2, 0, 2],
        no_hand_count: 0,
        gains: vec![2, 2, 0],
    };
    assert_eq!(state.last_round, Some(expected));
    assert_eq!(column(&state, |e| e.place), [1, 1, 3, 3]);
    assert_eq!(
        column(&state, |e| e.in_play_off),
        [false, false, true, true]
    );
    assert!(!state_for(&second, &ada).await.your_turn);
    let outsider = throw(&first, &ada, 2, Rock).await;
    assert_refused(outsider, "ROUND_NOT_OPEN", "play-off");

    play(&first, 2, &[(&cy, Rock), (&di, Paper)]).await;
    let state = until(&second, &host, is_finished).await;
    assert_eq!(state, state_for(&first, &host).await);
    assert_eq!([&state.winner, &state.loser], ["", "Cy"]);
    assert_eq!(column(&state, |e| e.place), [1, 1, 4, 3]);
    assert_eq!(column(&state, |e| e.points), [2, 2, 0, 0]);
    assert_eq!(
        column(&state, |e| e.last_gain),
        [None, None, Some(0), Some(1)]
    );
    let own = state_for(&first, &di).await;
    assert_eq!(own, state_for(&second, &di).await);
    assert_eq!(own.entrants, state.entrants[3..]);
    assert_eq!(own.entrants[0].last_throw(), Paper);
    first.await_metric("rps_tournaments_total", 1).await;
}

#[tokio::test]
async fn no_view_or_version_shows_a_hidden_throw() {
    let server = Server::start().await;
    let views_after = async |hidden| {
        let names = ["Ada", "Bo", "Cy"];
        let (host, [ada, bo, _]) = started(&server, names, terms(1, Decide::All)).await;
        play(&server, 1, &[(&ada, hidden)]).await;
        let mut views = Vec::new();
        for has_ended in [false, true] {
            if has_ended {
                end(&server, &host).await;
            }
            for token in [&host, &ada, &bo] {
                views.push(TournamentState {
                    code: String::new(),
                    time_left: None,
                    ..state_for(&server, token).await
                });
            }
        }
        views
    };
    let (with_rock, with_paper) = tokio::join!(views_after(Rock), views_after(Paper));
    assert_eq!(with_rock, with_paper);
    assert_eq!(with_rock[2].thrown_count, 1);
}

#[tokio::test]
async fn a_refused_or_late_throw_says_why_and_a_sleeper_holds_nobody_up() {
    let server = Server::start().await;
    let (host, [ada, bo, cy]) = started(&server, ["Ada", "Bo", "Cy"], |request| {
        terms(5, Decide::First)(request);
        request.turn_time = seconds(3);
    })
    .await;
    play(&server, 1, &[(&ada, Rock), (&bo, Scissors)]).await;
    for (hand, reason) in [
        (Spock, "THROW_NOT_IN_VARIANT"),
        (Throw::Unspecified, "INVALID_THROW"),
    ] {
        let refusal = throw(&server, &cy, 1, hand).await.unwrap_err();
        assert_error(&refusal, Code::InvalidArgument, reason, "rock, paper or");
    }
    assert_refused(
        throw(&server, &ada, 1, Paper).await,
        "THROW_CHANGED",
        "stands",
    );
    assert_refused(throw(&server, &cy, 9, Rock).await, "ROUND_SKIPPED", "ahead");
    play(&server, 2, &[(&ada, Rock), (&bo, Scissors)]).await;
    throw(&server, &ada, 1, Rock).await.unwrap();

    // Cy has now missed two rounds, so the third closes with the second throw.
    play(&server, 3, &[(&ada, Rock), (&bo, Scissors)]).await;
    let state = state_for(&server, &ada).await;
    assert_eq!([state.round, state.needed_count], [4, 2]);
    assert_eq!(state.last_round.unwrap().no_hand_count, 1);

    assert_refused(
        throw(&server, &cy, 3, Rock).await,
        "ROUND_NOT_OPEN",
        "closed",
    );
    assert_eq!(state_for(&server, &ada).await.needed_count, 3);
    for round in [4, 5] {
        play(
            &server,
            round,
            &[(&ada, Rock), (&bo, Scissors), (&cy, Paper)],
        )
        .await;
    }
    let state = until(&server, &host, is_finished).await;
    assert_eq!(column(&state, |e| e.points), [8, 5, 2]);
    assert_refused(throw(&server, &cy, 6, Rock).await, "MATCH_OVER", "over");

    let (_, [ada, _]) = started(&server, ["Ada", "Bo"], |_| {}).await;
    assert_refused(
        throw(&server, &ada, 1, Rock).await,
        "WRONG_FORMAT",
        "knock-out",
    );
}

#[tokio::test]
async fn a_latecomer_joins_a_leaver_stays_and_the_round_outlives_its_server() {
    let server = Server::start().await;
    let names = ["Ada", "Bo", "Cy", "Rude"];
    let (host, [ada, bo, cy, rude]) = started(&server, names, terms(2, Decide::First)).await;
    play(&server, 1, &[(&ada, Rock), (&rude, Paper)]).await;
    let code = state_for(&server, &ada).await.code;
    let eve = join(&server, &code, "Eve").await.unwrap();
    assert_refused(
        throw(&server, &eve, 1, Rock).await,
        "ROUND_NOT_OPEN",
        "joined",
    );
    leave(&server, &cy).await;
    let back = join_with_token(&server, &code, "Cyril", &cy).await;
    assert_refused(back.map(drop), "TOURNAMENT_STARTED", "watch");
    let namesake = join(&server, &code, "Cy").await.unwrap_err();
    assert_error(&namesake, Code::AlreadyExists, "NAME_TAKEN", "'Cy'");
    remove(&server, &host, "Rude").await.unwrap();

    let before = state_for(&server, &ada).await;
    let server = server.restart(|_| {}).await;
    let after = state_for(&server, &ada).await;
    assert_eq!(after.version, before.version);
    assert_eq!(
        [after.thrown_count, after.needed_count, after.entrant_count],
        [1, 2, 4]
    );

    play(&server, 1, &[(&bo, Scissors)]).await;
    let too_late = join(&server, &code, "Flo").await.map(drop);
    assert_refused(too_late, "TOURNAMENT_STARTED", "watch");
    play(&server, 2, &[(&ada, Rock), (&bo, Rock), (&eve, Rock)]).await;
    let state = until(&server, &host, is_finished).await;
    assert_eq!(
        column(&state, |e| e.name.clone()),
        ["Ada", "Bo", "Cy", "Eve"]
    );
    assert_eq!(column(&state, |e| e.points), [3, 2, 0, 1]);
    assert_eq!([&state.winner, &state.loser], ["Ada", "Cy"]);
    let removed = state_for(&server, &rude).await.entrants.remove(0);
    assert!(removed.removed && removed.place == 0);
}

#[tokio::test]
async fn a_crowd_throws_at_once_and_an_entrants_view_stays_small() {
    const CROWD: usize = 300;
    let server = Server::start().await;
    let made = try_create(&server, |request| {
        terms(1, Decide::First)(request);
        request.players = CROWD as u32;
    });
    let made = made.await.unwrap();
    let joining = (0..CROWD).map(|_| join(&server, &made.code, ""));
    let tokens = Vec::from_iter(join_all(joining).await.into_iter().map(Result::unwrap));
    until(&server, &tokens[0], |state| state.your_turn).await;
    let throwing = tokens.iter().enumerate().map(async |(index, token)| {
        let hand = if index == 0 { Paper } else { Rock };
        throw(&server, token, 1, hand).await.unwrap();
    });
    join_all(throwing).await;

    let own = until(&server, &tokens[0], is_finished).await;
    assert_eq!(own.winner, own.entrants[0].name);
    assert_eq!(own.entrant_count as usize, CROWD);
    assert_eq!(own.entrants[0].points as usize, CROWD - 1);
    assert!(own.encoded_len() < 200, "{}", own.encoded_len());
}

#[tokio::test]
async fn the_operator_renames_bans_lists_and_ends() {
    let server = Server::start().await;
    let made = try_create(&server, terms(3, Decide::First)).await.unwrap();
    for name in ["Ada", "Rude"] {
        let account = try_sign_up(&server, name, "").await.unwrap();
        join_as(&server, &made.code, &account).await;
    }
    let guest = join(&server, &made.code, "Cy").await.unwrap();
    start(&server, &made.host_token).await.unwrap();
    play(&server, 1, &[(&guest, Rock)]).await;
    make_up(&server, &made.host_token, "Rude").await.unwrap();
    run(&server, &["accounts", "rename", "Ada", "Ida"])
        .await
        .unwrap();
    run(&server, &["accounts", "ban", "Rude"]).await.unwrap();
    assert_eq!(list(&server, "tournaments").await[0]["entrants"], 2);

    let state = state_for(&server, &made.host_token).await;
    assert_eq!(state.entrants[0].name, "Ida");
    assert_eq!(state.entrants[1].typed_name, "Deleted player");
    assert_eq!(column(&state, |e| e.withdrawn), [false, true, false]);
    assert_eq!(state.needed_count, 2);

    run(&server, &["tournaments", "end", &made.code])
        .await
        .unwrap();
    let ended = until(&server, &made.host_token, is_finished).await;
    assert!(ended.winner.is_empty() && ended.round == 0);
    let server = server.restart(|_| {}).await;
    assert_eq!(state_for(&server, &made.host_token).await, ended);
}

#[tokio::test]
async fn its_terms_are_checked_and_have_defaults() {
    let server = Server::start().await;
    type Mistake = fn(&mut v1::CreateTournamentRequest);
    let mistakes: [(Mistake, &str); 4] = [
        (|request| request.rounds = 101, "rounds"),
        (|request| request.decide = 9, "decide"),
        (|request| request.first_to = 2, "first_to"),
        (|request| request.players = 10_001, "10,000"),
    ];
    for (mistake, in_message) in mistakes {
        let refusal = try_create(&server, |request| {
            terms(1, Decide::First)(request);
            mistake(request);
        });
        let refusal = refusal.await.unwrap_err();
        assert_error(&refusal, Code::InvalidArgument, "INVALID_FIELD", in_message);
    }
    for (asked_rounds, rounds, pause) in [(0, 10, 5), (1, 1, 3)] {
        let made = try_create(&server, |request| {
            terms(asked_rounds, Decide::Unspecified)(request);
            request.pause = None;
            request.turn_time = None;
        });
        let state = watched(&server, &made.await.unwrap().code).await;
        assert_eq!(state.rounds, rounds);
        assert_eq!(state.decide(), Decide::First);
        assert_eq!(
            [state.pause, state.turn_time],
            [seconds(pause), seconds(20)]
        );
    }
}
