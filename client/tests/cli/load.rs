//! `rps load`, against honest servers, servers that lie, and connections that break.

use std::{
    fs,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
        mpsc,
    },
    time::Duration,
};

use prost::Message;
use rps_proto::v1::{self, play_match_response::Event};
use serde_json::{Value, json};
use tonic::{Code, Status};
use tonic_types::{ErrorDetails, StatusExt};

use crate::{harness::*, liar::Liar, proxy::Proxy};

const SCENARIOS: &str = "../examples/scenarios";

fn start_load(address: &str, flags: &str) -> Process {
    let line = format!("load --json --server {address} {flags}");
    Process::start(&mut rps(&words(&line)))
}

/// The JSON report of a run that has to have exited with `status`.
#[track_caller]
fn report_of(ran: Ran, status: i32) -> Value {
    assert_eq!(ran.status, Some(status), "{ran:?}");
    serde_json::from_str(&ran.out).unwrap()
}

/// Runs `rps load` to its end, checks its exit status, and returns its report.
#[track_caller]
fn load(address: &str, flags: &str, status: i32) -> Value {
    report_of(start_load(address, flags).finish(), status)
}

/// Checks that exactly `matches` matches were played to their ends, with no error or wrong answer.
#[track_caller]
fn assert_flawless(report: &Value, matches: u64, rounds_each: u64) {
    let calls = json!({"started": matches, "finished": matches, "failed": 0, "cut_short": 0});
    assert_eq!(report["matches"], calls, "{report}");
    assert_eq!(report["rounds"], matches * rounds_each, "{report}");
    assert_eq!(report["errors"], json!({}), "{report}");
    assert_eq!(report["wrong_answers"], 0, "{report}");
}

/// Checks that `fault` was reported as a wrong answer, and not as an error.
#[track_caller]
fn assert_caught(report: &Value, fault: &str) {
    let examples = report["wrong_answer_examples"].to_string();
    assert!(examples.contains(fault), "{fault}: {report}");
    assert_eq!(report["errors"], json!({}), "{report}");
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

/// One key of every object in a JSON list.
fn column(list: &Value, key: &str) -> Vec<Value> {
    let objects = list.as_array().unwrap();
    objects.iter().map(|object| object[key].clone()).collect()
}

/// Another of the three classic throws, or of the three outcomes, by its number in the protocol.
fn another_of_three(value: i32) -> i32 {
    value % 3 + 1
}

/// A proxy that changes nothing, and lets a test wait until rounds are being played.
struct Witness {
    proxy: Liar,
    rounds: mpsc::Receiver<()>,
}

impl Witness {
    fn start(upstream: &str) -> Self {
        let (sender, rounds) = mpsc::sync_channel(1);
        let proxy = Liar::of_matches(upstream, move |event| {
            // First rounds are skipped. By a match's second, the generator has counted its first.
            if matches!(&event, Event::Round(round) if round.number > 1) {
                _ = sender.try_send(());
            }
            vec![Ok(event)]
        });
        Self { proxy, rounds }
    }

    fn wait_for_rounds(&self, count: usize) {
        for _ in 0..count {
            self.rounds.recv_timeout(Duration::from_secs(60)).unwrap();
        }
    }
}

#[test]
fn every_workload_is_played_and_found_right() {
    let server = Server::start("");
    let scenario = server.folder.path().join("mix.toml");
    let text = "
        [[workload]]
        kind = 'bot'
        streams = 3
        variant = 'lizard-spock'

        [[workload]]
        kind = 'pairs'
        streams = 4

        [[workload]]
        kind = 'enumerate'
        rounds = 50
        sequences = 10_000

        [[workload]]
        kind = 'self-play'
        games = 1e6

        [[workload]]
        kind = 'calls'
        streams = 4
    ";
    fs::write(&scenario, text).unwrap();
    let flags = format!(
        "--scenario {} --rounds 4 --duration 2s --drain 1m --max-error-rate 0",
        scenario.display()
    );
    let report = load(&server.address, &flags, 0);
    assert_flawless(&report, report["matches"]["started"].as_u64().unwrap(), 4);
    assert_eq!(report["server"], server.address);

    let work_per_call = [
        ("rounds", 4.0),
        ("rounds", 4.0),
        ("sequences", 1e4),
        ("games", 1e6),
        ("rounds", 4.0),
    ];
    for (index, (unit, per_call)) in work_per_call.into_iter().enumerate() {
        let workload = &report["workloads"][index];
        assert!(number(&workload["finished"]) > 0.0, "{report}");
        let expected = per_call * number(&workload["started"]);
        assert_eq!(number(&workload[unit]), expected, "{report}");
    }
}

#[test]
fn a_local_run_has_a_database_and_leaves_nothing_behind() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = rps(&words(
        "load --local --workload pairs=4 --matches 6 --rounds 3",
    ));
    command.env("TMPDIR", folder.path());
    // `--local` overrides this variable, so the address is never dialled.
    command.env("RPS_SERVER", "127.0.0.1:1");
    let ran = Process::start(&mut command).finish();
    assert_eq!(ran.status, Some(0), "{ran:?}");
    for expected in [
        "the built-in engine",
        "6 matches: 6 finished, 0 failed, 0 cut short",
        "p99",
        "####",
    ] {
        assert!(ran.out.contains(expected), "{ran:?}");
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn every_example_scenario_runs() {
    let flags = "--streams 4 --matches 2 --rounds 2 --think-time 0 --max-p99 1h";
    for entry in fs::read_dir(SCENARIOS).unwrap() {
        let path = entry.unwrap().path();
        let ran = run(&format!(
            "load --local --json --scenario {} {flags}",
            path.display()
        ));
        assert_flawless(&report_of(ran, 0), 2, 2);
    }
}

#[test]
fn work_that_the_end_of_the_run_cuts_short_is_no_error() {
    let server = Server::start("");
    let flags = "--streams 3 --rounds 100000 --rate 50 --duration 2s";
    let report = load(&server.address, flags, 0);
    let calls = json!({"started": 3, "finished": 0, "failed": 0, "cut_short": 3});
    assert_eq!(report["matches"], calls);
    assert_eq!(report["errors"], json!({}));
    assert!(number(&report["rounds"]) <= 100.0, "{report}");
}

#[test]
fn a_missed_threshold_fails_the_run_and_is_named() {
    let thresholds = "--max-p50 1h --max-p99 0.000001ms --min-rounds-per-second 1e8";
    let ran = run(&format!("load --local --json --matches 2 {thresholds}"));
    ran.fails(1, "missed max_p99");
    let report = report_of(ran, 1);
    assert_eq!(column(&report["thresholds"], "met"), [true, false, false]);
}

#[test]
fn times_rates_and_thresholds_are_taken_as_other_load_testers_write_them() {
    let flags = "--matches 1 --rounds 1 --drain 1m30s --rate 0.5";
    let thresholds = "--max-p95 1h --max-p99 1us --max-p999 1h --min-rounds-per-second 9/1h";
    let ran = run(&format!("load --local --json {flags} {thresholds}"));
    let report = report_of(ran, 1);
    assert_eq!(report["rate"], 0.5);
    let names = ["max_p95", "max_p99", "max_p999", "min_rounds_per_second"];
    assert_eq!(column(&report["thresholds"], "name"), names);
    let limits = [3.6e6, 0.001, 3.6e6, 0.0025];
    assert_eq!(column(&report["thresholds"], "limit"), limits);
}

#[cfg(unix)]
#[test]
fn the_limit_on_open_files_is_raised_or_named() {
    use std::process::{Command, Stdio};

    let server = Server::start("");
    let flags = "--streams 100 --connections 100 --matches 1 --rounds 1";
    let load_under_ulimit = |limit: &str| {
        let address = &server.address;
        let script = format!(r#"ulimit {limit} && exec "$0" load --server {address} {flags}"#);
        let mut shell = Command::new("sh");
        shell.args(["-c", &script]).arg(rps(&[]).get_program());
        shell.stdout(Stdio::piped()).stderr(Stdio::piped());
        Process::start(&mut shell).finish()
    };
    let under_soft_limit = load_under_ulimit("-Sn 64");
    assert_eq!(under_soft_limit.status, Some(0), "{under_soft_limit:?}");
    let under_hard_limit = load_under_ulimit("-n 64");
    under_hard_limit.fails(1, "limit of 64 open files; lower --connections");
}

#[test]
fn bad_usage_names_its_cause() {
    run("load").fails(2, "--server HOST:PORT, or --local");
    for (flags, cause) in [
        ("--server 127.0.0.1:1", "not both"),
        ("--streams 0", "the smallest allowed is 1"),
        ("--workload people", "bot, pairs, enumerate, self-play"),
        (
            "--workload enumerate --rate 5",
            "--rate needs a bot or pairs or calls or tournament or free-for-all workload",
        ),
        ("--ramp 1m", "raise --duration"),
        ("--max-p99 20", "needs its unit"),
        ("--max-p99 soon", "such as 500us, 20ms"),
        ("--rate 1.500", "write 1500 or 1.5000"),
        ("--rate 0", "more than 0"),
        ("--bot nobody", "'nobody'"),
        ("--scenario missing.toml", "cannot read missing.toml"),
        (
            "--scenario Cargo.toml",
            "Cargo.toml: line 1: 'package': unknown key",
        ),
    ] {
        run(&format!("load --local {flags}")).fails(2, cause);
    }
}

#[test]
fn a_file_of_secrets_that_is_taken_for_a_scenario_is_not_quoted() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("secrets.txt");
    for text in ["s3cr3t\nother\n", "s3cr3t==\n", "RPS_SHARED_KEY=s3cr3t\n"] {
        fs::write(&path, text).unwrap();
        let ran = run(&format!("load --local --scenario {}", path.display()));
        ran.fails(2, "line 1");
        assert!(!ran.err.contains("s3cr3t"), "{ran:?}");
    }
}

/// Both throws of every round that two matches against a bot play from `seed`.
fn throws_from_seed(server: &Server, seed: u64) -> Vec<[i32; 2]> {
    let throws = Arc::new(Mutex::new(Vec::new()));
    let recorded = throws.clone();
    let listener = Liar::of_matches(&server.address, move |event| {
        if let Event::Round(round) = &event {
            recorded.lock().unwrap().push([round.yours, round.theirs]);
        }
        vec![Ok(event)]
    });
    let flags = format!("--streams 1 --matches 2 --rounds 15 --seed {seed}");
    load(&listener.address, &flags, 0);
    throws.lock().unwrap().clone()
}

#[test]
fn a_seed_repeats_the_throws() {
    let server = Server::start("");
    let first = throws_from_seed(&server, 1);
    assert_eq!(first.len(), 30);
    assert_eq!(first, throws_from_seed(&server, 1));
    assert_ne!(first, throws_from_seed(&server, 2));
}

/// Checks that `bot` and `pairs` both report `fault` when each event is replaced by `lie`'s events.
#[track_caller]
fn assert_lie_is_caught(
    server: &Server,
    fault: &str,
    lie: impl Fn(Event) -> Vec<Event> + Send + Sync + 'static,
) {
    let liar = Liar::of_matches(&server.address, move |event| {
        lie(event).into_iter().map(Ok).collect()
    });
    for workload in ["bot=1", "pairs=2"] {
        let flags = format!("--workload {workload} --matches 1 --rounds 3");
        assert_caught(&load(&liar.address, &flags, 1), fault);
    }
}

#[track_caller]
fn assert_edited_round_is_caught(server: &Server, fault: &str, edit: fn(&mut v1::Round)) {
    assert_lie_is_caught(server, fault, move |mut event| {
        if let Event::Round(round) = &mut event {
            edit(round);
        }
        vec![event]
    });
}

#[test]
fn lies_about_a_round_are_caught() {
    let server = Server::start("");
    assert_edited_round_is_caught(&server, "outcome breaks the rules", |round| {
        round.outcome = another_of_three(round.outcome);
    });
    assert_edited_round_is_caught(&server, "does not match its commitment", |round| {
        round.theirs = another_of_three(round.theirs);
    });
    assert_edited_round_is_caught(&server, "throw was changed", |round| {
        round.yours = another_of_three(round.yours);
    });
    assert_edited_round_is_caught(&server, "score does not follow", |round| {
        round.score.as_mut().unwrap().wins += 1;
    });
    assert_edited_round_is_caught(&server, "not one of the game's", |round| {
        round.set_theirs(v1::Throw::Spock);
    });
}

#[test]
fn lies_about_a_match_are_caught() {
    let server = Server::start("");
    assert_lie_is_caught(&server, "came twice", |event| match event {
        Event::Round(_) => vec![event.clone(), event],
        _ => vec![event],
    });
    assert_lie_is_caught(&server, "outcome is not its score's", |mut event| {
        if let Event::Finished(finished) = &mut event {
            finished.outcome = another_of_three(finished.outcome);
        }
        vec![event]
    });
    // The reason would clear a terminal, so the report has to escape it.
    assert_lie_is_caught(&server, r"rejected as '\\u{1b}[2J'", |event| match event {
        Event::Round(_) => vec![Event::Rejected(v1::Rejected {
            reason: "\u{1b}[2J".to_owned(),
            ..Default::default()
        })],
        _ => vec![event],
    });
}

/// Plays one match between a pair, and returns the report. One stream is dropped in place of the
/// third round's result, and `lie` may edit every event after that.
fn report_after_an_outage(
    server: &Server,
    lie: impl Fn(&mut Event) + Send + Sync + 'static,
) -> Value {
    let has_dropped = AtomicBool::new(false);
    let liar = Liar::of_matches(&server.address, move |mut event| {
        let is_third_round = matches!(&event, Event::Round(round) if round.number == 3);
        if is_third_round && !has_dropped.swap(true, Ordering::SeqCst) {
            return vec![Err(Status::unavailable("restarting"))];
        }
        if has_dropped.load(Ordering::SeqCst) {
            lie(&mut event);
        }
        vec![Ok(event)]
    });
    let ran = start_load(&liar.address, "--workload pairs=2 --matches 1 --rounds 5").finish();
    serde_json::from_str(&ran.out).unwrap()
}

/// Checks that `fault` is reported when `edit` changes what a resumed stream is first told.
#[track_caller]
fn assert_edited_resume_is_caught(server: &Server, fault: &str, edit: fn(&mut v1::Started)) {
    let report = report_after_an_outage(server, move |event| {
        if let Event::Started(started) = event {
            edit(started);
        }
    });
    assert_caught(&report, fault);
}

#[test]
fn what_a_server_loses_or_changes_during_an_outage_is_caught() {
    let server = Server::start("");
    let honest = report_after_an_outage(&server, |_| {});
    assert_flawless(&honest, 1, 5);
    assert_eq!(honest["resumes"], 1);

    assert_edited_resume_is_caught(&server, "a played round was lost", |started| {
        started.rounds_played = 1;
    });
    assert_edited_resume_is_caught(&server, "an accepted throw was lost", |started| {
        started.next_round = 3;
    });
    assert_edited_resume_is_caught(&server, "a throw was counted twice", |started| {
        started.next_round = 5;
    });
    assert_edited_resume_is_caught(&server, "id changed", |started| {
        started.match_id.clear();
    });

    let rewritten = report_after_an_outage(&server, |event| {
        if let Event::Round(round) = event
            && round.number == 2
        {
            round.yours = another_of_three(round.yours);
        }
    });
    assert_caught(&rewritten, "a played round changed");
}

#[test]
fn two_players_who_are_each_told_a_consistent_story_must_still_agree() {
    let server = Server::start("");
    // Without `Accepted`, a seat has no commitment against which to check its own salt.
    let liar = Liar::of_matches(&server.address, |event| match event {
        Event::Accepted(_) => Vec::new(),
        Event::Round(mut round) => {
            round.your_salt = "0".repeat(32);
            vec![Ok(Event::Round(round))]
        }
        event => vec![Ok(event)],
    });
    let report = load(&liar.address, "--workload pairs=2 --matches 1", 1);
    assert_caught(&report, "told of different rounds");
}

/// Briefly runs the one workload that has these scenario `keys`, and expects the run to fail.
#[track_caller]
fn failing_report(address: &str, keys: &str) -> Value {
    let folder = tempfile::tempdir().unwrap();
    let scenario = folder.path().join("one.toml");
    let text = format!("duration = 0.3\ndrain = 60\n[[workload]]\n{keys}");
    fs::write(&scenario, text).unwrap();
    load(address, &format!("--scenario {}", scenario.display()), 1)
}

#[test]
fn lies_about_sequences_are_caught() {
    let server = Server::start("");
    let assert_lie_caught = |fault: &str, lie: fn(&mut v1::EnumerateResponse)| {
        let liar = Liar::start::<v1::EnumerateRequest, _>(&server.address, move |mut batch| {
            lie(&mut batch);
            vec![Ok(batch)]
        });
        let report = failing_report(&liar.address, "kind = 'enumerate'\nrounds = 3");
        assert_caught(&report, fault);
    };
    assert_lie_caught("out of order", |batch| {
        batch.letters = batch.letters.replace("rrp\nrrs", "rrs\nrrp");
    });
    assert_lie_caught("out of order", |batch| batch.letters += "sss\n");
    assert_lie_caught("ended early", |batch| {
        batch.letters = batch.letters.replace("sss\n", "");
    });
    assert_lie_caught("total is wrong", |batch| batch.total = "28".into());
}

#[test]
fn lies_about_games_are_caught() {
    let server = Server::start("");
    let assert_lie_caught = |fault: &str, lie: fn(&mut v1::RunSelfPlayResponse)| {
        let liar = Liar::start::<v1::RunSelfPlayRequest, _>(&server.address, move |mut totals| {
            lie(&mut totals);
            vec![Ok(totals)]
        });
        let report = failing_report(&liar.address, "kind = 'self-play'\ngames = 1e7");
        assert_caught(&report, fault);
    };
    assert_lie_caught("not those of its seed", |totals| totals.counts.swap(0, 4));
    assert_lie_caught("not the sums", |totals| totals.player_one_wins += 1);
    assert_lie_caught("before it was done", |totals| totals.done = false);
}

#[test]
fn a_refusal_is_an_error_by_its_code_and_its_retry_hint_is_obeyed() {
    let server = Server::start("");
    let busy = Liar::of_matches(&server.address, |_| {
        let hint = ErrorDetails::with_retry_info(Some(Duration::from_secs(30)));
        let status = Status::with_error_details(Code::ResourceExhausted, "full\u{1b}[2J", hint);
        vec![Err(status)]
    });
    let flags = "--workload bot=3,pairs=2 --duration 1s --drain 1m --max-error-rate 50%";
    let ran = start_load(&busy.address, flags).finish();
    ran.fails(
        1,
        "no work was done; missed max_error_rate of 50%, with 100%",
    );

    // Each of the four workers is refused once, and is told to wait for longer than the run lasts.
    let report = report_of(ran, 1);
    assert_eq!(report["errors"], json!({"RESOURCE_EXHAUSTED": 4}));
    assert_eq!(report["wrong_answers"], 0);
    let example = &report["error_examples"]["RESOURCE_EXHAUSTED"];
    assert_eq!(example, r"full\u{1b}[2J");
}

#[test]
fn pairs_finish_every_match_over_connections_that_keep_breaking() {
    let server = Server::start("");
    let proxy = Proxy::start(&server.address, 2000..8000);
    let flags = "--workload pairs=8 --matches 12 --rounds 10 --duration 2m";
    let report = load(&proxy.address, flags, 0);
    assert_flawless(&report, 12, 10);
    assert!(proxy.cuts() > 0);
    assert!(number(&report["resumes"]) > 0.0, "{report}");
}

#[test]
fn single_calls_are_repeated_over_connections_that_keep_breaking() {
    let server = Server::start("");
    let proxy = Proxy::start(&server.address, 4000..12000);
    let flags = "--workload calls=4 --matches 4 --rounds 10 --duration 2m";
    assert_flawless(&load(&proxy.address, flags, 0), 4, 10);
    assert!(proxy.cuts() > 0);
}

/// Makes an account, and returns its token.
fn sign_up(server: &Server, name: &str) -> String {
    let mut command = rps(&["signup", name, "--json", "--server", &server.address]);
    command.env("RPS_CONFIG_DIR", server.folder.path().join(name));
    let output = Process::start(&mut command).finish().ok();
    let account = &json_lines(&output)[0];
    account["player_token"].as_str().unwrap().to_owned()
}

#[test]
fn single_calls_seat_accounts() {
    let server = Server::start("");
    let tokens = [sign_up(&server, "Ada"), sign_up(&server, "Bo")];
    let file = server.folder.path().join("tokens.txt");
    fs::write(&file, tokens.join("\n")).unwrap();
    let flags = format!(
        "--workload calls=2 --matches 2 --player-tokens {}",
        file.display()
    );
    load(&server.address, &flags, 0);

    let stats = server.run("stats Ada --json").ok();
    assert_eq!(json_lines(&stats)[0]["rating"]["matches"], 2);
}

/// Changes the outcome of every round in an encoded answer. The answers of `GetMatch` and
/// `SubmitThrow` have the same shape, and any other answer is left as it is.
fn falsify_outcomes(encoded: Vec<u8>) -> Vec<u8> {
    let Ok(mut answer) = v1::GetMatchResponse::decode(encoded.as_slice()) else {
        return encoded;
    };
    let rounds = match &mut answer.state {
        Some(state) if !state.rounds.is_empty() => &mut state.rounds,
        _ => return encoded,
    };
    for round in rounds {
        round.outcome = another_of_three(round.outcome);
    }
    answer.encode_to_vec()
}

#[test]
fn the_answers_of_single_calls_are_checked() {
    let server = Server::start("");
    let liar = Liar::of_bytes(&server.address, falsify_outcomes);
    let report = load(&liar.address, "--workload calls=2 --matches 1", 1);
    assert_caught(&report, "outcome breaks the rules");
}

#[test]
fn pairs_outlive_a_crash_of_the_server() {
    let mut server = Server::start("");
    let witness = Witness::start(&server.address);
    // This proxy never cuts. It only keeps one address while the server moves to another port.
    let proxy = Proxy::start(&witness.proxy.address, u64::MAX - 1..u64::MAX);
    let flags = "--workload pairs=6 --matches 3 --rounds 40 --think-time 50ms --duration 2m";
    let mut generator = start_load(&proxy.address, flags);
    witness.wait_for_rounds(1);

    server.crash_and_restart(Duration::from_millis(200));
    proxy.redirect(&server.address);
    drop(witness);
    let report = report_of(generator.finish(), 0);
    assert_flawless(&report, 3, 40);
    assert!(number(&report["resumes"]) > 0.0, "{report}");
}

#[test]
fn the_seats_of_a_match_present_different_player_tokens() {
    let server = Server::start("");
    let file = server.folder.path().join("tokens.txt");
    fs::write(&file, "\u{feff}ann\r\nbob\r\n\r\ncat\r\n").unwrap();
    let witness = Witness::start(&server.address);
    let flags = format!(
        "--workload pairs=2 --matches 3 --rounds 1 --player-tokens {}",
        file.display()
    );
    load(&witness.proxy.address, &flags, 0);
    let expected = ["ann", "bob", "bob", "cat", "cat", "ann"].map(|token| Some(token.to_owned()));
    assert_eq!(witness.proxy.metadata("rps-player-token"), expected);
}

/// These tests pause a process with SIGSTOP.
#[cfg(unix)]
mod pauses {
    use std::thread::sleep;

    use super::*;

    #[track_caller]
    fn assert_warns(report: &Value, reason: &str) {
        let reasons = column(&report["warnings"], "reason");
        assert!(reasons.contains(&json!(reason)), "{report}");
    }

    /// Pauses the server for two seconds under a steady rate, and checks that the report shows it.
    fn assert_pause_shows(server_resumes: bool) {
        let server = Server::start("");
        let witness = Witness::start(&server.address);
        let flags = "--streams 2 --rate 100 --duration 1m";
        let mut generator = start_load(&witness.proxy.address, flags);
        witness.wait_for_rounds(1);
        server.process.signal("STOP");
        sleep(Duration::from_secs(2));
        if server_resumes {
            server.process.signal("CONT");
            witness.wait_for_rounds(20);
        }
        generator.signal("INT");
        let report = report_of(generator.finish(), 130);

        // Only two rounds were in flight during the pause, yet many more have to count as slow.
        let mut slow_rounds = 0.0;
        for bucket in report["histogram"].as_array().unwrap() {
            if number(&bucket["up_to_ms"]) > 500.0 {
                slow_rounds += number(&bucket["rounds"]);
            }
        }
        assert!(slow_rounds >= 15.0, "{report}");
        assert!(number(&report["latency_ms"]["p99"]) > 1500.0, "{report}");
        assert_warns(&report, "rate_not_kept");
        assert_eq!(report["errors"], json!({}), "{report}");
    }

    #[test]
    fn with_a_rate_a_paused_server_shows_in_every_round_that_fell_due() {
        assert_pause_shows(true);
    }

    #[test]
    fn a_pause_that_lasts_to_the_end_of_the_run_shows_too() {
        assert_pause_shows(false);
    }

    #[test]
    fn a_generator_that_is_held_up_says_so_and_ctrl_c_still_reports() {
        let server = Server::start("");
        let witness = Witness::start(&server.address);
        let flags = "--streams 2 --rate 100 --duration 1h";
        let mut generator = start_load(&witness.proxy.address, flags);
        witness.wait_for_rounds(1);
        generator.signal("STOP");
        sleep(Duration::from_secs(1));
        generator.signal("CONT");
        witness.wait_for_rounds(20);
        generator.signal("INT");

        let ran = generator.finish();
        ran.fails(130, "the generator itself was a limit");
        let report = report_of(ran, 130);
        assert_warns(&report, "generator_limited");
        assert_eq!(report["interrupted"], true);
        assert!(number(&report["rounds"]) > 0.0, "{report}");
    }
}
