//! Matches between people: `rps host`, `join`, `quick`, `resume` and `watch`.

use std::{
    fs,
    io::{Read, Write},
    net::TcpStream,
    path::Path,
    time::Duration,
};

use rand::{RngExt, SeedableRng, rngs::SmallRng};

use crate::{
    harness::*,
    proxy::{Proxy, UNLIMITED},
};

/// Waits for a host that prints JSON to open its room, and returns the invitation as `ADDRESS/CODE`.
pub(crate) fn invitation(host: &mut Process) -> String {
    let waiting = host.event("waiting");
    let address = string(&waiting["address"]);
    let code = string(&waiting["code"]);
    format!("{address}/{code}")
}

/// Returns the player's throws and the opponent's from JSON output, each as a string of initials.
pub(crate) fn rounds(output: &str) -> [String; 2] {
    let mut yours = String::new();
    let mut theirs = String::new();
    for event in json_lines(output) {
        if event["event"] == "round" {
            yours += &string(&event["yours"])[..1];
            theirs += &string(&event["theirs"])[..1];
        }
    }
    [yours, theirs]
}

#[test]
fn with_no_server_the_host_serves_the_match_and_prints_the_command_to_paste() {
    let folder = tempfile::tempdir().unwrap();
    let home = folder.path();
    let mut ada = spawn_in(home, "host --listen 127.0.0.1:0 --name Ada --throws rp");
    let command_to_paste = ada.line_with("rps join");

    let (address, _code) = words(&command_to_paste)[2].split_once('/').unwrap();
    for other_use in [
        "self-play",
        "enumerate",
        "play --throws r",
        "host --throws r",
    ] {
        let refused = spawn_in(home, &format!("{other_use} --server {address}")).finish();
        refused.fails(1, "only their own match");
    }

    let join = command_to_paste.trim().trim_start_matches("rps ");
    let join = join.to_lowercase();
    let bo = spawn_in(home, &format!("{join} --name Bo --throws ss")).finish();
    let ending = "Scissors cut paper: you win. Score 1-1.\nThe match is a draw, 1 to 1.\n";
    assert!(bo.ok().ends_with(ending));

    let ada = ada.finish();
    ada.fails(0, "serves the match itself");
    ada.fails(0, "works only on this machine");
    assert!(ada.out.contains("against Bo (guest): 2 rounds"), "{ada:?}");

    let resumed = spawn_in(home, "resume").finish();
    resumed.fails(1, "no unfinished match");
}

#[test]
fn a_server_that_knows_its_public_address_puts_it_in_the_invitation() {
    let server = Server::start("--public-address rps.example:7");
    let mut host = server.spawn("host --json");
    assert!(invitation(&mut host).starts_with("rps.example:7/"));
}

#[test]
fn the_invitation_is_also_a_link_if_the_server_has_a_page() {
    let prints_link = |server_flags: &str| {
        let server = Server::start(&format!("--public-address rps.example:7 {server_flags}"));
        let mut host = server.spawn("host");
        loop {
            let line = host.line();
            if line.starts_with("Waiting") {
                return false;
            }
            if line.trim().starts_with("http://rps.example:7/") {
                return true;
            }
        }
    };
    assert!(prints_link(""));
    assert!(!prints_link("--no-page"));
}

#[test]
fn a_host_with_no_server_serves_the_page() {
    let folder = tempfile::tempdir().unwrap();
    let mut host = spawn_in(folder.path(), "host --listen 127.0.0.1:0 --json");
    let invitation = invitation(&mut host);
    let (address, code) = invitation.split_once('/').unwrap();

    let mut browser = TcpStream::connect(address).unwrap();
    let request = format!("GET /{code} HTTP/1.1\r\nhost: {address}\r\nconnection: close\r\n\r\n");
    browser.write_all(request.as_bytes()).unwrap();
    let mut response = String::new();
    browser.read_to_string(&mut response).unwrap();

    assert!(response.starts_with("HTTP/1.1 200"), "{response}");
    assert!(response.contains("text/html"), "{response}");
}

#[test]
fn a_crashed_player_resumes_without_a_token_and_a_watcher_sees_it_all() {
    let server = Server::start("");
    let mut ada = server.spawn("host --json --name Ada --rounds 2");
    let mut bo = server.spawn(&format!("join {} --json --name Bo", invitation(&mut ada)));
    let watch_code = string(&bo.event("started")["watch_code"]);
    bo.write("r\nr\n");
    ada.write("p\n").event("round");
    ada.kill();
    assert_eq!(bo.event("presence")["opponent_away"], true);

    let resumed = spawn_in(server.folder.path(), "resume --json --throws s").finish();
    assert_eq!(rounds(&resumed.ok()), ["ps", "rr"]);
    assert_eq!(bo.event("finished")["outcome"], "draw");

    let expected = "\
Rock paper scissors, Ada (guest) against Bo (guest): 2 rounds.
Round 1: paper against rock. Paper covers rock: Ada wins. Score 1-0.
Round 2: scissors against rock. Rock crushes scissors: Bo wins. Score 1-1.
The match is a draw, 1 to 1.
";
    assert_eq!(server.run(&format!("watch {watch_code}")).ok(), expected);
}

#[test]
fn a_list_of_the_other_variant_is_refused_before_its_first_throw() {
    let server = Server::start("");
    let mut ada = server.spawn("host --json --throws rr");
    let bo = server.run(&format!("join {} --json --throws pl", invitation(&mut ada)));
    bo.fails(2, "'lizard' at position 2");
    assert_eq!(rounds(&bo.out), ["", ""]);
}

#[test]
fn a_crashed_host_with_no_server_serves_its_match_again() {
    let folder = tempfile::tempdir().unwrap();
    let home = folder.path();
    let mut ada = spawn_in(home, "host --listen 127.0.0.1:0 --json --rounds 2");
    let mut bo = spawn_in(home, &format!("join {} --json", invitation(&mut ada)));
    ada.write("p\n").event("accepted");
    bo.event("locked");
    ada.kill();
    bo.write("r r\n");

    let ada = spawn_in(home, "resume --json --throws s").finish();
    assert_eq!(rounds(&ada.out), ["ps", "rr"]);
    let bo = bo.finish();
    bo.fails(0, "Reconnected.");
    assert_eq!(rounds(&bo.out), ["rr", "ps"]);
}

#[test]
fn quick_pairs_strangers() {
    let server = Server::start("");
    let mut one = server.spawn("quick --json --throws rps");
    let mut two = server.spawn("quick --json --throws ppp");
    assert_eq!(rounds(&one.finish().ok()), ["rps", "ppp"]);
    assert_eq!(rounds(&two.finish().ok()), ["ppp", "rps"]);
}

#[test]
fn a_bad_request_says_what_to_do() {
    let server = Server::start("");
    let wrong_kind_of_code = "has 8 characters, and this looks like one for joining a match";
    for (line, status, cause) in [
        ("join K7QM2X", 1, "has the code 'K7QM2X'"),
        ("watch K7QM2X", 1, wrong_kind_of_code),
        ("resume nonsense", 1, "no seat has this token"),
        ("host --turn-time 8d", 2, "the limit is 7d"),
        ("resume", 1, "no unfinished match"),
    ] {
        server.run(line).fails(status, cause);
    }
}

#[test]
fn a_command_that_needs_a_server_says_so() {
    run("quick").fails(2, "start one with `rps-server`");
    run("join K7QM2X").fails(2, "give the whole invitation");
    run("watch K7QM2X").fails(2, "give the whole invitation");
}

#[test]
fn an_outage_longer_than_the_turn_costs_nobody_the_match() {
    let mut server = Server::start("");
    let proxy = Proxy::start(&server.address, UNLIMITED);
    let host = format!("host --json --server {}", proxy.address);
    let mut ada = server.spawn(&format!("{host} --rounds 1 --turn-time 3s"));
    let mut bo = server.spawn(&format!("join {} --json", invitation(&mut ada)));
    ada.write("r\n").event("accepted");

    server.crash_and_restart(Duration::from_secs(4));
    proxy.redirect(&server.address);

    assert_eq!(bo.write("p\n").event("finished")["reason"], "completed");
    assert_eq!(ada.event("finished")["outcome"], "loss");
}

#[test]
fn a_match_comes_back_with_a_backup_after_its_server_has_lost_everything() {
    let server = Server::start("");
    let proxy = Proxy::start(&server.address, UNLIMITED);
    let home = tempfile::tempdir().unwrap();
    let host = format!("host --json --rounds 2 --server {}", proxy.address);
    let mut ada = spawn_in(home.path(), &host);
    let mut bo = server.spawn(&format!("join {} --json", invitation(&mut ada)));
    ada.event("started");
    bo.event("started");

    let backup = home.path().join("backup.db");
    let mut take_backup = rps_server(&["backup", backup.to_str().unwrap()]);
    run_command(take_backup.env("RPS_DATA_DIR", server.folder.path())).ok();
    let restored = Server::start(&format!("--database {}", backup.display()));
    let empty = Server::start("");

    ada.write("r\n").event("accepted");
    proxy.redirect(&restored.address);
    drop(server);
    ada.wait().fails(1, "unless it was restored from a backup");

    proxy.redirect(&empty.address);
    let refused = spawn_in(home.path(), "resume").finish();
    refused.fails(1, "no seat has this token");

    proxy.redirect(&restored.address);
    let mut ada = spawn_in(home.path(), "resume --json");
    ada.write("p\n").event("accepted");
}

/// The test of a hundred matches is played in stages, with a crash of the server in all but the last.
const STAGES: usize = 5;
const ROUNDS_IN_STAGE: usize = 4;
const ROUNDS_IN_MATCH: usize = STAGES * ROUNDS_IN_STAGE;

/// A player whose throws are drawn in advance, and typed a stage at a time.
struct ScriptedPlayer {
    process: Process,
    throws: String,
    /// The output that has been read from the process so far.
    output: String,
}

impl ScriptedPlayer {
    fn start(data_folder: &Path, line: &str, rng: &mut SmallRng) -> Self {
        let mut command = rps(&words(line));
        command.env("RPS_DATA_DIR", data_folder);
        // Two hundred players run at once, so each is kept to one worker thread.
        command.env("TOKIO_WORKER_THREADS", "1");
        let mut throws = String::new();
        for _ in 0..ROUNDS_IN_MATCH {
            throws.push(['r', 'p', 's'][rng.random_range(0..3)]);
        }
        Self {
            process: Process::start(&mut command),
            throws,
            output: String::new(),
        }
    }

    fn type_stage(&mut self, stage: usize) {
        let first = stage * ROUNDS_IN_STAGE;
        let throws = &self.throws[first..first + ROUNDS_IN_STAGE];
        self.process.write(format!("{throws}\n"));
    }

    fn wait_for_rounds(&mut self, count: usize) {
        while rounds(&self.output)[0].len() < count {
            self.output += &self.process.line();
            self.output.push('\n');
        }
    }

    /// Waits for the player to exit with success, and returns the rounds that they were shown.
    fn finish(mut self) -> [String; 2] {
        let ran = self.process.finish();
        assert_eq!(ran.status, Some(0), "{ran:?}");
        rounds(&(self.output + &ran.out))
    }
}

struct ScriptedMatch {
    host: ScriptedPlayer,
    guest: ScriptedPlayer,
    watch_code: String,
}

impl ScriptedMatch {
    fn start(address: &str, data_folder: &Path, rng: &mut SmallRng) -> Self {
        let line = format!("host --json --rounds {ROUNDS_IN_MATCH} --server {address}");
        let mut host = ScriptedPlayer::start(data_folder, &line, rng);
        let line = format!("join {} --json", invitation(&mut host.process));
        let guest = ScriptedPlayer::start(data_folder, &line, rng);
        let watch_code = string(&host.process.event("started")["watch_code"]);
        Self {
            host,
            guest,
            watch_code,
        }
    }

    /// Checks that both players and a watcher are shown just the throws that were typed.
    fn finish(self, server: &Server) {
        let hosts_throws = &self.host.throws.clone()[..];
        let guests_throws = &self.guest.throws.clone()[..];
        assert_eq!(self.host.finish(), [hosts_throws, guests_throws]);
        assert_eq!(self.guest.finish(), [guests_throws, hosts_throws]);
        let watched = server.run(&format!("watch {} --json", self.watch_code));
        assert_eq!(rounds(&watched.ok()), [hosts_throws, guests_throws]);
    }
}

#[test]
fn a_hundred_matches_survive_cut_connections_and_killed_servers_with_every_round_there_once() {
    let mut server = Server::start("");
    let proxy = Proxy::start(&server.address, 300..4000);
    let mut rng = SmallRng::seed_from_u64(1);
    let mut matches = Vec::new();
    for _ in 0..100 {
        let game = ScriptedMatch::start(&proxy.address, server.folder.path(), &mut rng);
        matches.push(game);
    }

    for stage in 0..STAGES {
        for game in &mut matches {
            game.host.type_stage(stage);
            game.guest.type_stage(stage);
        }
        // The server dies when one match is halfway through the stage, wherever the others are.
        let halfway = stage * ROUNDS_IN_STAGE + ROUNDS_IN_STAGE / 2;
        matches[stage * 20].host.wait_for_rounds(halfway);
        if stage + 1 < STAGES {
            server.crash_and_restart(Duration::ZERO);
            proxy.redirect(&server.address);
        }
    }

    for game in matches {
        game.finish(&server);
    }
    let cuts = proxy.cuts();
    assert!(cuts >= 100, "only {cuts} connections were cut");
}

#[test]
fn the_server_refuses_a_file_that_is_no_database() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("notes.txt");
    fs::write(&path, "Buy more scissors.").unwrap();

    let mut command = rps_server(&words("--listen 127.0.0.1:0 --database"));
    run_command(command.arg(&path)).fails(1, "notes.txt: file is not a database");
    assert_eq!(fs::read_to_string(path).unwrap(), "Buy more scissors.");
}

#[test]
fn a_player_who_has_thrown_is_told_that_the_operator_ended_the_match() {
    let server = Server::start("");
    let mut host = server.spawn("host --rounds 3 --throws ppp --json");
    let code = string(&host.event("waiting")["code"]);
    let mut guest = server.spawn(&format!("join {code}"));
    guest.write("r\n");
    let match_id = string(&host.event("started")["match_id"]);
    while host.event("accepted")["round"] != 2 {}

    let ended = server.run(&format!("serve matches end {match_id}"));
    ended.fails(0, "Using the default database");
    assert_eq!(ended.out, "Ended the match.\n");

    assert_eq!(host.event("finished")["by_operator"], true);
    assert_eq!(host.finish().status, Some(0));
    guest.line_with("The server's operator ended the match.");
}
