//! What a host does and sees in either format: pausing, looking after names, and who is away.

use rps_proto::v1::{
    Decide,
    Throw::{Paper, Rock},
};

use super::{
    free_for_all::{play, terms},
    *,
};

#[tokio::test]
async fn a_pause_lets_the_open_round_finish_and_holds_the_next() {
    let server = Server::start().await;
    let (host, [ada, bo]) = started(&server, ["Ada", "Bo"], terms(2, Decide::First)).await;
    play(&server, 1, &[(&ada, Rock)]).await;
    for _ in 0..2 {
        set_paused(&server, &host, true).await;
    }
    play(&server, 1, &[(&bo, Paper)]).await;

    let server = server.restart(|_| {}).await;
    sleep(Duration::from_millis(500)).await;
    let state = state_for(&server, &ada).await;
    assert!(state.paused && state.round == 0 && state.starts_in.is_none());
    assert_eq!(state.last_round.unwrap().number, 1);
    set_paused(&server, &host, false).await;
    play(&server, 2, &[(&ada, Rock), (&bo, Paper)]).await;
    assert_eq!(until(&server, &host, is_finished).await.winner, "Bo");
}

#[tokio::test]
async fn a_pause_lets_the_open_match_finish_and_holds_the_next() {
    let server = Server::start().await;
    let (host, tokens) = started(&server, ["Ada", "Bo", "Cy", "Di"], |_| {}).await;
    join_all(tokens.iter().map(|token| seat(&server, token))).await;
    set_paused(&server, &host, true).await;

    let hosting = async {
        let has_finalists = |state: &TournamentState| {
            let semi_finals = &state.pairings[..2];
            semi_finals.iter().all(|pairing| !pairing.winner.is_empty())
        };
        until(&server, &host, has_finalists).await;
        sleep(Duration::from_millis(500)).await;
        let the_final = state_for(&server, &host).await.pairings.remove(2);
        assert!(the_final.watch_code.is_empty() && the_final.starts_in.is_none());
        set_paused(&server, &host, false).await;
    };
    let playing = join_all(tokens.iter().map(|token| play_all(&server, token)));
    let ((), views) = tokio::join!(hosting, playing);
    assert_eq!(views[0].winner, "Ada");
}

#[tokio::test]
async fn an_unrated_knockout_is_recorded_and_changes_no_rating() {
    let server = Server::start().await;
    let made = try_create(&server, |request| {
        request.players = 2;
        request.unrated = true;
    });
    let made = made.await.unwrap();
    let account = try_sign_up(&server, "Ada", "").await.unwrap();
    let ada = join_as(&server, &made.code, &account).await;
    let bo = try_sign_up(&server, "Bo", "").await.unwrap();
    let bo = join_as(&server, &made.code, &bo).await;
    let (state, _) = tokio::join!(play_all(&server, &ada), play_all(&server, &bo));
    assert!(state.unrated);

    let matches = history(&with_token(&server, &account)).await;
    assert_eq!(matches.len(), 1);
    assert_eq!(matches[0].rating_change, None);
}

#[tokio::test]
async fn a_tournament_that_nobody_follows_or_has_played_in_gives_way_to_a_newcomer() {
    let server = Server::with(|config| config.bounds.max_tournaments = 3).await;
    let followed = try_create(&server, |_| {}).await.unwrap();
    let _stream = stream_for(&server, &followed.host_token).await;
    let unused = try_create(&server, |_| {}).await.unwrap();
    watched(&server, &unused.code).await;
    let starts_much_later = |terms: &mut v1::CreateTournamentRequest| {
        terms.players = 2;
        terms.pause = seconds(3000);
    };
    let never_played = try_create(&server, starts_much_later).await.unwrap();
    join(&server, &never_played.code, "Ada").await.unwrap();
    join(&server, &never_played.code, "Bo").await.unwrap();
    let refusal = try_create(&server, |_| {}).await.unwrap_err();
    assert_error(
        &refusal,
        Code::ResourceExhausted,
        "BUSY",
        "--max-tournaments",
    );

    sleep(Duration::from_millis(10_600)).await;
    try_create(&server, |_| {}).await.unwrap();
    try_create(&server, |_| {}).await.unwrap();
    assert!(is_finished(&watched(&server, &unused.code).await));
    assert!(is_finished(&watched(&server, &never_played.code).await));
    assert!(!is_finished(&watched(&server, &followed.code).await));
}

#[tokio::test]
async fn a_replaced_name_cannot_return_and_only_the_host_sees_what_was_typed() {
    let server = Server::start().await;
    let v1::CreateTournamentResponse { code, host_token } =
        try_create(&server, |_| {}).await.unwrap();
    join(&server, &code, "Ada").await.unwrap();
    let rude = join(&server, &code, "Rude").await.unwrap();
    let before = state_for(&server, &rude).await;
    assert_eq!(before.entrant_count, 2);

    make_up(&server, &host_token, "rude").await.unwrap();
    let renamed = state_for(&server, &rude).await;
    assert!(renamed.version > before.version);
    assert!(renamed.entrants[0].name.contains(' '));
    make_up(&server, &host_token, "rude").await.unwrap();
    assert_eq!(state_for(&server, &rude).await, renamed);
    let refusal = join(&server, &code, "RUDE").await.unwrap_err();
    assert_error(&refusal, Code::AlreadyExists, "NAME_REMOVED", "'RUDE'");
    for unknown in ["Bo".to_owned(), "\u{fdfa}".repeat(5000)] {
        let refusal = make_up(&server, &host_token, &unknown).await.unwrap_err();
        assert_error(&refusal, Code::NotFound, "UNKNOWN_ENTRANT", "name:");
    }

    let typed = |state: TournamentState| -> Vec<String> {
        let entrants = state.entrants.into_iter();
        entrants.map(|entrant| entrant.typed_name).collect()
    };
    assert_eq!(typed(state_for(&server, &host_token).await), ["", "Rude"]);
    make_up(&server, &host_token, "").await.unwrap();
    join(&server, &code, "Cy").await.unwrap();
    let hosts_view = state_for(&server, &host_token).await;
    assert_eq!(typed(hosts_view), ["Ada", "Rude", "Cy"]);
    assert_eq!(typed(watched(&server, &code).await), ["", "", ""]);
    assert_eq!(typed(state_for(&server, &rude).await), [""]);
}

#[tokio::test]
async fn a_waiting_entrant_is_told_when_another_joins() {
    let server = Server::start().await;
    let made = try_create(&server, |_| {}).await.unwrap();
    let ada = join(&server, &made.code, "Ada").await.unwrap();
    let mut stream = stream_for(&server, &ada).await;
    for (name, count) in [("Bo", 1), ("Cy", 2), ("Di", 3)] {
        let response = timeout(PATIENCE, stream.message()).await.unwrap();
        let Some(Event::State(state)) = response.unwrap().unwrap().event else {
            panic!("the stream has no state");
        };
        assert_eq!(state.entrant_count, count);
        join(&server, &made.code, name).await.unwrap();
    }
}

#[tokio::test]
async fn an_entrant_is_away_only_if_no_server_has_heard_from_them() {
    let first = Server::start().await;
    let second = Server::in_folder(first.folder.clone(), |_| {}).await;
    let made = try_create(&first, |_| {}).await.unwrap();
    let streaming = join(&first, &made.code, "Ada").await.unwrap();
    let _stream = stream_for(&second, &streaming).await;
    let polling = join(&first, &made.code, "Bo").await.unwrap();
    let sleeping = join(&first, &made.code, "Cy").await.unwrap();

    let away = |state: &TournamentState| -> Vec<bool> {
        state.entrants.iter().map(|entrant| entrant.away).collect()
    };
    let state = tokio::select! {
        state = until(&first, &made.host_token, |state| away(state).contains(&true)) => state,
        _ = until(&second, &polling, |_| false) => unreachable!(),
    };
    assert_eq!(away(&state), [false, false, true]);

    assert_eq!(away(&state_for(&second, &sleeping).await), [false]);
    assert_eq!(away(&state_for(&first, &made.host_token).await), [false; 3]);
}
