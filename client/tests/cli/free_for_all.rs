//! A free-for-all, from the command line and from the library.

use std::{fs, time::Duration};

use rps_client::{Client, Decide, Error, Throw, Tournament, TournamentEvent, TournamentTerms};
use serde_json::json;
use tokio::runtime::Runtime;

use crate::{
    harness::*,
    proxy::Proxy,
    pty::Pty,
    tournament::{entrant_names, invitation, wait_for_state},
};

const HOST: &str = "tournament --format free-for-all";

#[test]
fn a_host_who_plays_settles_who_pays_after_a_play_off() {
    let folder = tempfile::tempdir().unwrap();
    let home = folder.path();
    let results_path = home.join("results.csv");
    let flags = "--rounds 1 --decide last --play --name Ada --pause 0 --listen 127.0.0.1:0";
    let line = format!("{HOST} {flags} --csv {}", results_path.display());
    let mut ada = spawn_in(home, &line);
    let join = ada.line_with("rps join").replace("rps ", "");

    // Those who cannot play are told so before they take a place.
    let program = spawn_in(home, &format!("{join} --name Bot --program yes")).finish();
    program.fails(2, "--program cannot enter a free-for-all");
    let lizard = spawn_in(home, &format!("{join} --name Liz --throws l")).finish();
    lizard.fails(2, "lizard");

    let mut bo = spawn_in(home, &format!("{join} --name Bo --throws rp"));
    assert_eq!(ada.line_with("has joined"), "Ada has joined.");
    assert_eq!(ada.line_with("has joined"), "Bo has joined.");
    let mut cy = spawn_in(home, &format!("{join} --name Cy --throws rr"));
    ada.line_with("Cy has joined");
    let mut watcher = spawn_in(home, &join.replace("join", "watch"));
    watcher.line_with("a free-for-all of 1 round, to see who comes last.");
    ada.write("paper\nrename Bo\nstart\n");

    let cy = cy.finish().ok();
    for phrase in [
        "Round 1 of 1: 2 rock (+0), 1 paper (+2).\nYour rock beat nobody.",
        "Tied in place 2 of 3: you play off!",
        "Play-off 1: 1 rock, 1 paper.",
        "You come last, with 0 points.",
    ] {
        assert!(cy.contains(phrase), "{phrase}: {cy}");
    }
    assert!(bo.finish().ok().contains("You finish in place 2 of 3"));
    let ending = "Cy comes last, after a play-off.\n";
    assert!(watcher.finish().ok().ends_with(ending));
    assert!(ada.finish().out.contains("Your paper beat 2 players."));

    let results = fs::read_to_string(results_path).unwrap();
    let beginning = "\u{feff}place,name,withdrawn,points,typed_name\n1,Ada,false,2,\n2,";
    assert!(results.starts_with(beginning), "{results}");
    assert!(
        results.ends_with(",false,0,Bo\n3,Cy,false,0,\n"),
        "{results}"
    );
    spawn_in(home, "resume").finish().fails(1, "no unfinished");
}

#[test]
fn a_late_or_refused_throw_costs_only_its_round() {
    let server = Server::start("");
    let flags = "--rounds 3 --turn-time 3s --pause 0 --players 2 --json";
    let mut host = server.spawn(&format!("{HOST} {flags}"));
    let join = format!("join {} --json", invitation(&mut host));
    let _bo = server.spawn(&format!("{join} --name Bo --throws rrr"));
    let mut ada = server.spawn(&format!("{join} --name Ada"));

    assert_eq!(ada.event("your_turn")["round"], 1);
    host.write("pause\n");
    assert_eq!(ada.event("standing")["you"]["last_throw"], json!(null));
    let late = ada.write("scissors\n").event("rejected");
    assert_eq!(late["message"], "round 1 closed before your throw arrived");

    host.write("continue\n");
    let refused = ada.write("lizard paper\n").event("rejected");
    assert_eq!(refused["reason"], "THROW_NOT_IN_VARIANT");
    assert_eq!(refused["round"], 2);

    let end = wait_for_state(&mut ada, |state| state["phase"] == "finished");
    assert_eq!(end["winner"], "Bo");
    let paper = json!({"throw": "paper", "count": 1, "gain": 1});
    assert_eq!(end["last_round"]["hands"][1], paper);
    assert_eq!(ada.finish().status, Some(0));
}

#[test]
fn a_crashed_host_who_plays_and_a_crashed_entrant_both_come_back() {
    let hosts_home = tempfile::tempdir().unwrap();
    let bos_home = tempfile::tempdir().unwrap();
    let flags = "--rounds 2 --players 2 --pause 0 --play --name Ada --listen 127.0.0.1:0 --json";
    let mut ada = spawn_in(hosts_home.path(), &format!("{HOST} {flags}"));
    let join = format!("join {} --json --name Bo", invitation(&mut ada));
    let mut bo = spawn_in(bos_home.path(), &join);
    ada.write("p\n");
    bo.write("r\n").event("standing");
    bo.kill();
    ada.kill();

    let mut ada = spawn_in(hosts_home.path(), "resume --json --throws p");
    assert_eq!(entrant_names(&ada.event("tournament")), ["Ada", "Bo"]);
    let program = spawn_in(bos_home.path(), "resume --program yes").finish();
    program.fails(2, "--program cannot enter a free-for-all");
    let bo = spawn_in(bos_home.path(), "resume --throws r").finish().ok();
    assert!(bo.contains("You finish in place 2 of 2"), "{bo}");
    let end = wait_for_state(&mut ada, |state| state["phase"] == "finished");
    assert_eq!(end["entrants"][0]["points"], 2);
}

#[test]
fn a_host_plays_in_a_knock_out_too_and_each_format_has_its_own_flags() {
    let server = Server::start("");
    let flags = "--play --name Ada --throws pp --players 2 --pause 0 --unrated --json";
    let mut ada = server.spawn(&format!("tournament {flags}"));
    let _bo = server.spawn(&format!("join {} --throws rr", invitation(&mut ada)));
    let end = wait_for_state(&mut ada, |state| state["phase"] == "finished");
    assert_eq!(end["winner"], "Ada");

    for (flags, cause) in [
        ("--decide last", "need --format free-for-all"),
        ("--format free-for-all --first-to 2", "has --rounds"),
        ("--format free-for-all --rounds 101", "100"),
        ("--throws r", "--play"),
    ] {
        server.run(&format!("tournament {flags}")).fails(2, cause);
    }
}

#[test]
fn on_the_screen_the_host_pauses_and_plays_and_then_runs_another() {
    let flags = "--rounds 2 --pause 0 --play --name Ada --listen 127.0.0.1:0 --no-animation";
    let mut ada = Pty::start(&format!("{HOST} {flags}"));
    let lobby = ada.sees("1 player").text();
    let (_, after_command) = lobby.split_once("rps join ").unwrap();
    let join = format!("join {} --no-animation", words(after_command)[0]);
    let mut bo = Pty::start(&format!("{join} --name Bo"));

    ada.sees("2 players").types("\r").sees("Choose your throw");
    ada.types(" ")
        .sees("PAUSED")
        .types("p")
        .sees("Waiting for Bo");
    bo.sees("Choose your throw").clicks("Rock");
    ada.sees("Your paper beat 1 player.");
    bo.sees("You have 0 points: place 2 of 2.");
    bo.types("s").sees("No round is open");

    ada.types(" ").sees("Choose your throw").types("2");
    bo.sees("Choose your throw").types("r");
    ada.sees("Ada comes first!");
    bo.sees("You finish in place 2 of 2");

    ada.types("\r")
        .sees("2 players")
        .sees("free-for-all of 2 rounds");
    bo.sees("You are in, as Bo");
}

/// Plays to the end with one throw. Returns the rounds whose results were told, and the winner.
async fn play_out(entrant: &mut Tournament, throw: Throw) -> (Vec<u32>, Option<String>) {
    let mut rounds = Vec::new();
    loop {
        match entrant.next().await.unwrap().unwrap() {
            TournamentEvent::YourTurn { .. } => entrant.throw(throw),
            TournamentEvent::YourMatch(game) => drop(crate::library::play_out(*game, throw).await),
            TournamentEvent::Round(round) => rounds.push(round.number),
            TournamentEvent::Rejected { message, .. } => panic!("{message}"),
            TournamentEvent::Finished { winner, .. } => return (rounds, winner),
            _ => {}
        }
    }
}

async fn enter(client: &Client, name: &str, host: &Tournament) -> Tournament {
    let client = client.with_player_name(name);
    client.join_tournament(host.code()).await.unwrap()
}

#[test]
fn the_library_plays_every_round_once_through_a_connection_that_keeps_being_cut() {
    let server = Server::start("");
    // The proxy has a runtime of its own, which cannot be dropped inside an async test.
    let proxy = Proxy::start(&server.address, 1500..3000);
    Runtime::new().unwrap().block_on(async {
        let client = Client::connect(&proxy.address).await.unwrap();
        let terms = TournamentTerms::free_for_all(20, Decide::First);
        let terms = terms.pause(Duration::ZERO).players(2);
        let host = client.host_tournament(terms).await.unwrap();
        let mut ada = enter(&client, "Ada", &host).await;
        let mut bo = enter(&client, "Bo", &host).await;

        let (adas, bos) = tokio::join!(
            play_out(&mut ada, Throw::Paper),
            play_out(&mut bo, Throw::Rock)
        );
        assert_eq!(adas, ((1..=20).collect(), Some("Ada".into())));
        assert_eq!(bos, adas);
        assert_eq!(ada.entrants()[0].points, 20);
    });
    assert!(proxy.cuts() > 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn the_library_hosts_a_knock_out() {
    let server = Server::start("");
    let client = Client::connect(&server.address).await.unwrap();
    let terms = TournamentTerms::knockout(1).pause(Duration::ZERO);
    let mut host = client.host_tournament(terms).await.unwrap();
    let mut ada = enter(&client, "Ada", &host).await;
    let rude = enter(&client, "Rude", &host).await;
    host.make_up_name("Rude").await.unwrap();
    host.set_paused(true).await.unwrap();
    host.start().await.unwrap();

    let mut watcher = client.watch_tournament(host.code()).await.unwrap();
    assert!(watcher.is_paused());
    assert_eq!(watcher.entrants()[0].name, "Ada");
    assert_ne!(watcher.entrants()[1].name, "Rude");
    assert!(matches!(watcher.end().await, Err(Error::Invalid(_))));
    assert!(!format!("{host:?}").contains(host.token().unwrap()));

    host.set_paused(false).await.unwrap();
    let mut renamed = client
        .resume_tournament(rude.token().unwrap())
        .await
        .unwrap();
    let ((_, winner), _) = tokio::join!(
        play_out(&mut ada, Throw::Paper),
        play_out(&mut renamed, Throw::Rock)
    );
    assert_eq!(winner.unwrap(), "Ada");
    assert!(ada.next().await.unwrap().is_none());
}

#[test]
fn under_load_the_table_is_right_through_cut_connections() {
    let server = Server::start("");
    let proxy = Proxy::start(&server.address, 20_000..40_000);
    let ran = run(&format!(
        "load --server {} --workload free-for-all=40 --matches 1 --rounds 8 --variant lizard-spock \
         --duration 3m --max-error-rate 0 --json",
        proxy.address
    ));
    assert_eq!(ran.status, Some(0), "{ran:?}");
    assert!(proxy.cuts() > 0);
    let report = json_lines(&ran.out).remove(0);
    assert_eq!(report["matches"]["finished"], 1, "{report}");
    assert!(report["rounds"].as_u64().unwrap() >= 40 * 8, "{report}");
    assert!(report["latency_ms"]["max"].is_number(), "{report}");
}
