//! A signed-in player's match against a bot. It goes into their history, so a lost connection must
//! not end it, and leaving on purpose must.

use std::{
    thread,
    time::{Duration, Instant},
};

use rps_client::{Client, Event, FinishReason, History, Length, Opponent, Outcome, Session, Throw};
use rps_proto::v1::play_match_response::Event as WireEvent;
use serde_json::Value;
use tokio::runtime::Runtime;
use tonic::{Code, Status};
use tonic_types::{ErrorDetails, StatusExt};

use crate::{
    harness::*,
    liar::Liar,
    library::{play_out, result},
    people::rounds,
    proxy::{Proxy, UNLIMITED},
};

/// A server on which Ada has an account, and a proxy in front of it.
struct Fixture {
    server: Server,
    proxy: Proxy,
    token: String,
}

impl Fixture {
    fn new() -> Self {
        let server = Server::start("");
        let proxy = Proxy::start(&server.address, UNLIMITED);
        let token = server.sign_up("Ada");
        Self {
            server,
            proxy,
            token,
        }
    }

    /// The arguments that run `line` as Ada, through the proxy.
    fn as_ada(&self, line: &str) -> String {
        let address = &self.proxy.address;
        format!("{line} --server {address} --player-token {}", self.token)
    }

    fn spawn(&self, line: &str) -> Process {
        self.server.spawn(&self.as_ada(line))
    }

    async fn client(&self) -> Client {
        let client = Client::connect(&self.proxy.address).await.unwrap();
        client.with_player_token(&self.token).unwrap()
    }

    /// The outcome and the reason of each match in Ada's history, such as "win completed".
    fn history(&self) -> Vec<String> {
        let output = self.spawn("history --json").finish().ok();
        let history: Value = serde_json::from_str(&output).unwrap();
        let mut endings = Vec::new();
        for entry in history["matches"].as_array().unwrap() {
            let outcome = entry["outcome"].as_str().unwrap();
            let reason = entry["reason"].as_str().unwrap();
            endings.push(format!("{outcome} {reason}"));
        }
        endings
    }

    /// Ada's history, once it has a match in it.
    fn wait_for_history(&self) -> Vec<String> {
        let deadline = Instant::now() + Duration::from_secs(30);
        while self.history().is_empty() && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(50));
        }
        self.history()
    }
}

/// Throws paper in each round, until `last_round` has been played.
async fn play_until(session: &mut Session, last_round: u32) {
    loop {
        match session.next().await.unwrap().unwrap() {
            Event::YourTurn { .. } => session.throw(Throw::Paper),
            Event::Round(round) if round.number == last_round => return,
            _ => {}
        }
    }
}

#[test]
fn a_lead_survives_a_cut_connection() {
    let fixture = Fixture::new();
    let mut game = fixture.spawn("play --bot rock --first-to 8 --json");
    game.write("ppppppp\n");
    while game.event("round")["number"] != 7 {}

    fixture.proxy.cut_all();

    let ran = game.write("p\n").finish();
    ran.fails(0, "Reconnected.");
    assert_eq!(rounds(&ran.out), ["p", "r"]);
    assert_eq!(fixture.history(), ["win completed"]);
}

#[cfg(unix)]
#[test]
fn on_the_screen_a_lead_survives_a_cut_connection_and_the_rematch_is_recorded_too() {
    let fixture = Fixture::new();
    let line = fixture.as_ada("play --bot rock --first-to 2 --no-animation");
    let mut player = crate::pty::Pty::start(&line);
    player.sees("Choose your throw").breathes().types("p");
    player.sees("Paper covers rock");

    fixture.proxy.cut_all();

    player.breathes().types("p").sees("You win the match");
    player.sees("they always chose first");
    player.breathes().types("\r").sees("Choose your throw");
    player.breathes().types("r").sees("Both threw rock");
    player.breathes().types("q").sees("Leave this match?");
    assert!(!player.text().contains("back later"));
    player.types("y").sees("You resigned");
    player.breathes().types("q").exits_tidily(0);
    assert_eq!(fixture.history(), ["loss resigned", "win completed"]);
}

#[test]
fn a_session_resumes_and_every_round_is_still_proven() {
    let fixture = Fixture::new();
    let events = Runtime::new().unwrap().block_on(async {
        let client = fixture.client().await;
        let opening = client.play(Opponent::bot("rock"), Length::FirstTo(10));
        let mut session = opening.await.unwrap();
        play_until(&mut session, 7).await;
        fixture.proxy.cut_all();
        play_out(session, Throw::Paper).await
    });

    assert!(events.contains(&Event::Reconnected));
    let mut proven_rounds = Vec::new();
    for event in &events {
        if let Event::Round(round) = event
            && round.proven
        {
            proven_rounds.push(round.number);
        }
    }
    assert_eq!(proven_rounds, [8, 9, 10]);
    assert_eq!(result(&events), (Outcome::Win, FinishReason::Completed));
    assert_eq!(fixture.history(), ["win completed"]);
}

#[test]
fn a_killed_player_resumes_and_still_has_a_bot_for_an_opponent() {
    let fixture = Fixture::new();
    let mut game = fixture.spawn("play --bot rock --rounds 2 --json");
    game.write("p\n").event("round");
    game.kill();

    let resumed = fixture.spawn("resume --throws p").finish().ok();

    assert!(resumed.ends_with("You win the match, 2 to 0.\n"));
    assert!(!resumed.contains("Others can watch"), "{resumed}");
    fixture.spawn("resume").finish().fails(1, "no unfinished");
}

#[test]
fn leaving_resigns_once_a_round_has_been_played() {
    let fixture = Fixture::new();

    let before_any_round = fixture.spawn("play --bot rock").finish();
    before_any_round.fails(2, "too few throws");
    assert!(fixture.history().is_empty());

    let after_a_round = fixture.spawn("play --bot rock").write("p\n").finish();
    after_a_round.fails(2, "too few throws");
    assert_eq!(fixture.wait_for_history(), ["loss resigned"]);
    let listed = fixture.server.run("serve matches list --json");
    listed.fails(0, "Using the default database");
    let unfinished: Value = serde_json::from_str(&listed.out).unwrap();
    assert_eq!(unfinished["matches"], Value::Array(Vec::new()));
}

#[cfg(unix)]
#[test]
fn control_c_in_a_rematch_resigns_it_and_does_not_tell_of_the_match_before() {
    let fixture = Fixture::new();
    let line = fixture.as_ada("play --bot rock --first-to 1 --no-animation");
    let mut player = crate::pty::Pty::start(&line);
    player.sees("Choose your throw").breathes().types("p");
    player.sees("You win the match").breathes().types("\r");
    player.sees("Choose your throw").breathes().types("r");
    player.sees("Both threw rock");

    player.types("\x03").exits_tidily(130);

    assert!(!player.text().contains("You win"), "{}", player.text());
    assert_eq!(fixture.history(), ["loss resigned", "win completed"]);
}

#[test]
fn dropping_a_session_resigns() {
    let fixture = Fixture::new();
    let runtime = Runtime::new().unwrap();
    runtime.block_on(async {
        let client = fixture.client().await;
        let opening = client.play(Opponent::bot("rock"), Length::Rounds(3));
        let mut session = opening.await.unwrap();
        play_until(&mut session, 1).await;
    });
    assert_eq!(fixture.wait_for_history(), ["loss resigned"]);
}

#[test]
fn only_a_match_that_will_be_recorded_has_a_token() {
    let fixture = Fixture::new();
    Runtime::new().unwrap().block_on(async {
        let ada = fixture.client().await;
        let guest = Client::connect(&fixture.server.address).await.unwrap();
        for (client, opponent, has_token) in [
            (&ada, Opponent::bot("rock"), true),
            (&ada, Opponent::seeded_bot("rock", 1), false),
            (&ada, Opponent::bot("script:r"), false),
            (&guest, Opponent::bot("rock"), false),
        ] {
            let opening = client.play(opponent.clone(), Length::Rounds(1));
            let session = opening.await.unwrap();
            assert_eq!(session.token().is_some(), has_token, "{opponent:?}");
        }
    });
}

#[test]
fn a_bot_that_learns_is_still_sent_the_history() {
    let fixture = Fixture::new();
    Runtime::new().unwrap().block_on(async {
        let client = fixture.client().await;
        for throw in [Throw::Rock, Throw::Paper, Throw::Scissors] {
            let mut history = History::default();
            history.extend([[throw, Throw::Rock]; 30]);
            let opponent = Opponent::bot("champion").with_history(&history);
            let session = client.play(opponent, Length::Rounds(1)).await.unwrap();
            let (outcome, _) = result(&play_out(session, throw).await);
            assert_eq!(outcome, Outcome::Loss);
        }
    });
}

#[test]
fn a_broken_commitment_is_still_caught() {
    let server = Server::start("");
    let liar = Liar::of_matches(&server.address, |mut event| {
        if let WireEvent::Locked(locked) = &mut event {
            locked.commitment = "0".repeat(64);
        }
        vec![Ok(event)]
    });
    let line = format!(
        "play --throws r --player-token any --server {}",
        liar.address
    );
    server.run(&line).fails(1, "does not match its commitment");
}

#[test]
fn while_the_database_is_away_the_bot_is_played_as_a_guest() {
    let server = Server::start("");
    // Only a stored match has a watch code, so this refuses stored matches alone.
    let liar = Liar::of_matches(&server.address, |event| match event {
        WireEvent::Started(started) if !started.watch_code.is_empty() => {
            let details = ErrorDetails::with_error_info("STORAGE_UNAVAILABLE", "rps", []);
            let refusal = Status::with_error_details(Code::Unavailable, "away", details);
            vec![Err(refusal)]
        }
        event => vec![Ok(event)],
    });

    let line = format!(
        "play --throws r --player-token any --server {}",
        liar.address
    );
    assert!(server.run(&line).ok().contains("Round 1"));

    // An empty token is a guest's.
    let tokens = liar.metadata("rps-player-token");
    assert_eq!(tokens, [Some("any".into()), Some(String::new())]);
    server.run("resume").fails(1, "no unfinished match");
}
