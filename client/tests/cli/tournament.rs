//! `rps tournament`, and joining or watching one.

use std::{fs, thread, time::Duration};

use serde_json::{Value, json};

use crate::{harness::*, proxy::Proxy, pty::Pty};

/// Skips a process's JSON output up to a state of the tournament that meets `condition`.
pub(crate) fn wait_for_state(process: &mut Process, condition: impl Fn(&Value) -> bool) -> Value {
    loop {
        let state = process.event("tournament");
        if condition(&state) {
            return state;
        }
    }
}

pub(crate) fn entrant_names(state: &Value) -> Vec<&str> {
    let mut names = Vec::new();
    for entrant in state["entrants"].as_array().unwrap() {
        names.push(entrant["name"].as_str().unwrap());
    }
    names
}

/// Waits for a host that prints JSON to open its lobby, and returns the invitation as `ADDRESS/CODE`.
pub(crate) fn invitation(host: &mut Process) -> String {
    let state = host.event("tournament");
    format!("{}/{}", string(&state["address"]), string(&state["code"]))
}

/// Waits for an entrant who did not win to exit, and returns the digit of their final place.
fn final_place(mut entrant: Process) -> char {
    let output = entrant.finish().ok();
    let (_, rest) = output.split_once("You finish in place ").unwrap();
    rest.chars().next().unwrap()
}

#[test]
fn with_no_server_a_list_and_a_program_play_to_a_champion_and_the_results_are_saved() {
    let folder = tempfile::tempdir().unwrap();
    let home = folder.path();
    let results_path = home.join("results.csv");
    let line = format!(
        "tournament --players 3 --pause 0 --listen 127.0.0.1:0 --json --csv {}",
        results_path.display()
    );
    let mut host = spawn_in(home, &line);
    let invitation = invitation(&mut host);

    // The host's server lets guests practise against a bot, but not use its CPU for self-play.
    let (address, _code) = invitation.split_once('/').unwrap();
    let practice = run(&format!("play --throws r --server {address}")).ok();
    assert!(practice.contains("Round 1"));
    run(&format!("self-play --server {address}")).fails(1, "rps");

    let mut watcher = spawn_in(home, &format!("watch {invitation}"));
    watcher.line();
    let join_with_rocks = format!("join {invitation} --throws {}", "r".repeat(40));
    // A spreadsheet would take this name for a formula.
    let bo = spawn_in(home, &format!("{join_with_rocks} --name =Bo"));
    let cy = spawn_in(home, &format!("{join_with_rocks} --name Cy"));
    let mut ada = rps(&["join", &invitation.to_lowercase(), "--name", "Ada"]);
    ada.args(["--program", "yes paper"])
        .env("RPS_DATA_DIR", home);

    let ada = run_command(&mut ada).ok();
    assert!(ada.contains("You win the match, 2 to 0."), "{ada}");
    assert!(ada.contains("You are the champion!"), "{ada}");
    let mut places = [final_place(bo), final_place(cy)];
    places.sort();
    assert_eq!(places, ['2', '3']);

    let watched = watcher.finish().ok();
    for phrase in ["has a bye.", "Final: Ada beats", "Ada is the champion!"] {
        assert!(watched.contains(phrase), "{watched}");
    }

    let end = wait_for_state(&mut host, |state| state["phase"] == "finished");
    assert_eq!(end["winner"], "Ada");
    assert_eq!(host.finish().status, Some(0));

    let results = fs::read_to_string(results_path).unwrap();
    let beginning = "\u{feff}place,name,withdrawn\n1,Ada,false\n2,";
    assert!(results.starts_with(beginning), "{results}");
    assert!(results.contains(",'=Bo,"), "{results}");

    let resumed = spawn_in(home, "resume").finish();
    resumed.fails(1, "no unfinished match");
}

#[test]
fn a_host_types_commands_and_a_latecomer_watches() {
    let server = Server::start("");
    let mut host = server.spawn("tournament --json --pause 1h");
    let join = format!("join {}", invitation(&mut host));

    let mut rude = server.spawn(&format!("{join} --name Rude"));
    wait_for_state(&mut host, |state| entrant_names(state) == ["Rude"]);
    server.run(&format!("{join} --name rude")).fails(1, "Rude");
    // With one entrant, `start` is refused. The refusal is checked when the host exits.
    host.write("start\nremove rude\n");
    rude.wait().fails(1, "the host has removed you");

    let _ada = server.spawn(&format!("{join} --name Ada"));
    let _bo = server.spawn(&format!("{join} --name Bo"));
    wait_for_state(&mut host, |state| entrant_names(state).len() == 2);
    host.write("names\n");
    wait_for_state(&mut host, |state| !entrant_names(state).contains(&"Ada"));
    host.write("start\n");
    wait_for_state(&mut host, |state| state["phase"] == "playing");

    let mut latecomer = server.spawn(&join);
    latecomer.line();
    host.write("end\n");
    let latecomer = latecomer.wait();
    latecomer.fails(0, "too late to join");
    let ending = "The tournament ended with no champion.\n";
    assert!(latecomer.out.ends_with(ending), "{latecomer:?}");
    host.wait().fails(0, "two");

    // Neither the tournament that ended nor these mistakes leave a seat to resume.
    server.run("join K7QM2XW").fails(1, "K7QM2XW");
    server.run("tournament --first-to 11").fails(2, "10");
    let bad_path = server.run("tournament --csv no/such/folder/results.csv");
    bad_path.fails(2, "--csv");
    server.run("resume").fails(1, "no unfinished match");
}

#[test]
fn a_crashed_host_and_a_crashed_entrant_both_come_back() {
    let hosts_home = tempfile::tempdir().unwrap();
    let adas_home = tempfile::tempdir().unwrap();
    let bos_home = tempfile::tempdir().unwrap();
    let line = "tournament --players 2 --pause 0 --first-to 2 --listen 127.0.0.1:0 --json";
    let mut host = spawn_in(hosts_home.path(), line);
    let join = format!("join {} --json", invitation(&mut host));
    let mut ada = spawn_in(adas_home.path(), &format!("{join} --name Ada"));
    let mut bo = spawn_in(bos_home.path(), &format!("{join} --name Bo"));
    bo.write("r r\n");
    ada.write("p\n").event("round");

    ada.kill();
    host.kill();

    let mut host = spawn_in(hosts_home.path(), "resume --json");
    assert_eq!(host.event("tournament")["phase"], "playing");
    let ada = spawn_in(adas_home.path(), &format!("{join} --name Ada --throws p")).finish();
    assert_eq!(ada.status, Some(0), "{ada:?}");
    let end = wait_for_state(&mut bo, |state| state["phase"] == "finished");
    assert_eq!(end["winner"], "Ada");
    assert_eq!(end["pairings"][0]["decision"], "played");
}

#[test]
fn on_the_screen_everyone_is_taken_to_the_final_and_then_into_the_next_tournament() {
    let mut host =
        Pty::start("tournament --listen 127.0.0.1:0 --pause 2s --first-to 1 --no-animation");
    let lobby = host.sees("0 players").text();
    let (_, after_command) = lobby.split_once("rps join ").unwrap();
    let join = format!("join {} --no-animation", words(after_command)[0]);
    let mut ada = Pty::start(&format!("{join} --name Ada"));
    let mut bo = Pty::start(&format!("{join} --name Bo"));
    ada.sees("You are in, as Ada");

    // The host starts the tournament, whose only match is the final.
    host.sees("2 players").types("\r");
    ada.sees("Choose your throw").breathes().types("p");
    host.sees("Waiting for both throws");
    bo.sees("locked in").breathes().types("r");
    bo.sees("You lose the match");
    assert!(!bo.text().contains("rematch"));
    ada.sees("You are the champion!");
    host.sees("Ada is the champion!").sees("Second: Bo.");

    // The host runs another, which both entrants join without pressing a key.
    host.types("\r").sees("2 players");
    bo.sees("You are in, as Bo");

    bo.types("q").sees("Give up your place?");
    bo.types("y").exits_tidily(0);
    host.sees("1 player").types("q").sees("Stop serving");
    host.types("y").exits_tidily(0).sees("rps resume");
}

#[test]
fn under_load_the_bracket_is_right_through_cut_connections_and_a_crash() {
    let mut server = Server::start("");
    let proxy = Proxy::start(&server.address, 8000..30000);
    let mut load = spawn(&format!(
        "load --server {} --workload tournament=13 --matches 2 --think-time 200ms \
         --duration 3m --max-error-rate 0 --json",
        proxy.address
    ));
    while proxy.cuts() == 0 && !load.has_exited() {
        thread::sleep(Duration::from_millis(20));
    }
    server.crash_and_restart(Duration::ZERO);
    proxy.redirect(&server.address);

    let ran = load.finish();
    assert_eq!(ran.status, Some(0), "{ran:?}");
    assert!(proxy.cuts() > 0);
    let report = json_lines(&ran.out).remove(0);
    let tournaments = json!({"started": 2, "finished": 2, "failed": 0, "cut_short": 0});
    assert_eq!(report["matches"], tournaments, "{report}");
    // Each of the two tournaments has 12 matches, and each match has at least two rounds.
    assert!(report["rounds"].as_u64().unwrap() >= 2 * 12 * 2, "{report}");
}
