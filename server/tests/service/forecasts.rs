//! What a learning bot expected, which a player is told with each finished round.

use rps_proto::v1::{self, Throw, get_match_request::Viewer, play_match_response::Event};

use crate::{
    harness::*,
    without_stream::{get, submit, view},
};

/// Makes a stored match of four rounds against a bot that remembers `history`.
async fn create(server: &Server, bot: &str, history: &str) -> v1::CreateMatchResponse {
    let request = v1::CreateMatchRequest {
        length: Some(v1::create_match_request::Length::Rounds(4)),
        bot: Some(v1::Bot {
            name: bot.into(),
            seed: Some(1),
            history: history.into(),
        }),
        ..Default::default()
    };
    let response = server.client().create_match(request).await.unwrap();
    response.into_inner()
}

fn forecasts(rounds: &[v1::Round]) -> Vec<Throw> {
    rounds.iter().map(v1::Round::forecast).collect()
}

#[tokio::test]
async fn only_a_bot_that_has_learned_something_has_a_forecast() {
    use Throw::{Scissors, Unspecified};
    let server = Server::start().await;
    for (bot, expected) in [
        ("frequency", [Unspecified, Scissors, Scissors]),
        ("beat-last", [Unspecified; 3]),
        ("random", [Unspecified; 3]),
    ] {
        let mut player = Player::start(server.client(), against(bot, 3)).await;
        player.throw("ssp");
        let mut rounds = Vec::new();
        while let Some(event) = player.try_next().await.unwrap() {
            if let Event::Round(round) = event {
                rounds.push(round);
            }
        }
        assert_eq!(forecasts(&rounds), expected, "{bot}");
    }
}

#[tokio::test]
async fn a_stored_forecast_outlasts_a_restart_and_is_shown_to_watchers() {
    let server = Server::start().await;
    let created = create(&server, "frequency", "").await;
    let token = &created.seat_one_token;
    submit(&server, token, Throw::Paper, 1).await.unwrap();
    submit(&server, token, Throw::Paper, 2).await.unwrap();

    let server = server.restart(|_| {}).await;
    submit(&server, token, Throw::Rock, 3).await.unwrap();
    let expected = [Throw::Unspecified, Throw::Paper, Throw::Paper];
    assert_eq!(forecasts(&get(&server, token).await.rounds), expected);
    let watched = view(&server, Viewer::WatchCode(created.watch_code)).await;
    assert_eq!(forecasts(&watched.unwrap().rounds), expected);
}

#[tokio::test]
async fn a_throw_that_an_earlier_champion_committed_to_stands() {
    let server = Server::start().await;
    let created = create(&server, "champion", &"rp".repeat(30)).await;
    let token = &created.seat_one_token;

    // After 30 rocks the champion chooses paper. The log is rewritten as if a version that had no
    // forecasts had chosen otherwise.
    let rewrite = r#"UPDATE entries
        SET facts = replace(replace(facts, ',"forecast":"rock"', ''), '"paper"', '"scissors"')
        WHERE facts LIKE '%"throw":"paper"%' RETURNING number"#;
    assert_eq!(server.meddle(rewrite).await, 1);
    let server = server.restart(|_| {}).await;

    for round in 1..=2 {
        submit(&server, token, Throw::Rock, round).await.unwrap();
    }
    let rounds = get(&server, token).await.rounds;
    assert_eq!(rounds[0].theirs(), Throw::Scissors);
    assert_eq!(rounds[1].theirs(), Throw::Paper);
    assert_eq!(forecasts(&rounds), [Throw::Unspecified, Throw::Rock]);
}
