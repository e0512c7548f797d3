//! `rps arena` with built-in bots, shell commands and named files, and `--program` in a real match.

use std::fs;

use serde_json::{Value, json};

use crate::harness::*;

/// Runs `rps arena` with a `--program` for each of `programs`, and the words of `flags`.
fn arena(programs: &[&str], flags: &str) -> Ran {
    let mut command = rps(&["arena"]);
    for program in programs {
        command.args(["--program", program]);
    }
    Process::start(command.args(words(flags))).finish()
}

/// The standings in a JSON report, best first.
fn standings(json: &str) -> Vec<Value> {
    let report = &json_lines(json)[0];
    report["standings"].as_array().unwrap().clone()
}

#[test]
fn the_table_has_the_standings_the_ties_and_every_pair() {
    let expected = "\
3 bots, 2 matches of 30 rounds for each pair, seed 1

   bot           mean      95%  forfeits  worst opponent
1  script:p     +15.0     ±0.0         0  cycle (0)
2  cycle          0.0     ±0.0         0  script:p (0)
3  rock         -15.0     ±0.0         0  script:p (-30)

The mean is rounds won less rounds lost in a match.

Every gap in the standings is more than chance explains.

   against    1   2   3
1  script:p   .   0 +30
2  cycle      0   .   0
3  rock     -30   0   .
";
    let line = "arena --bot rock --bot cycle --bot script:p --rounds 30 --matches 2 --seed 1";
    assert_eq!(run(line).ok(), expected);
}

#[test]
fn the_same_seed_gives_the_same_table_whatever_the_jobs() {
    let report = |flags: &str| run(&format!("arena --rounds 60 --matches 3 --json {flags}")).ok();
    let first = report("--seed 7 --jobs 1");
    assert_eq!(first, report("--seed 7 --jobs 5"));
    assert_ne!(standings(&first), standings(&report("--seed 8")));
    assert_eq!(standings(&first)[0]["name"], "champion");
}

#[test]
fn two_random_players_cannot_be_told_apart() {
    let table = run("arena --bot random --bot random --seed 1").ok();
    assert!(
        table.contains("cannot be told apart from random"),
        "{table}"
    );
    assert!(!table.contains("±0.0"), "{table}");
}

#[test]
fn the_log_has_every_throw_and_overwrites_nothing_but_a_log() {
    let folder = tempfile::tempdir().unwrap();
    let play_with_log = |file: &str| {
        let line = format!("arena --bot cycle --bot rock --rounds 5 --matches 1 --log {file}");
        Process::start(rps(&words(&line)).current_dir(&folder)).finish()
    };
    let read = |file: &str| fs::read_to_string(folder.path().join(file)).unwrap();

    play_with_log("log").ok();
    play_with_log("log").ok();
    let matches = json_lines(&read("log"));
    assert_eq!(matches.len(), 1, "{matches:?}");
    assert_eq!(matches[0]["bots"], json!(["cycle", "rock"]));
    assert_eq!(matches[0]["match"], 1);
    assert_eq!(matches[0]["scores"], json!([1, -1]));
    assert_eq!(matches[0]["forfeits"], json!([null, null]));
    assert_eq!(matches[0]["throws"], json!(["rpsrp", "rrrrr"]));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);

    fs::write(folder.path().join("ada.py"), "homework").unwrap();
    play_with_log("ada.py").fails(2, "left alone");
    assert_eq!(read("ada.py"), "homework");
}

#[test]
fn bad_usage_names_its_cause() {
    for (flags, cause) in [
        ("--bot rock", "at least two"),
        ("--bot nobody --bot rock", "the bots are random"),
        ("no-such-file.py", "no-such-file.py"),
        (
            ".",
            "is a folder; put --check before it if it is one student",
        ),
        ("--rounds 0", "at least 1"),
        ("--matches 1e6", "lower --matches"),
        ("--turn-time 0", "more than 0"),
        ("--check", "needs a FILE"),
        ("--memory 512", "invalid value '512' for '--memory"),
    ] {
        arena(&[], flags).fails(2, cause);
    }
    arena(&[" "], "").fails(2, "the command is empty");
}

/// These tests write their programs for a Unix shell.
#[cfg(unix)]
mod programs {
    use std::{
        fs::File,
        io::{BufRead, BufReader, Read},
        process::Command,
    };

    use super::*;

    /// Throws paper, and from then on whatever its opponent threw last.
    const COPYCAT: &str = "echo paper; cat";

    /// Checks the table after a program that throws paper once and then runs the command `fault`.
    #[track_caller]
    fn assert_forfeits_in_round_two(fault: &str, reason: &str) {
        let program = format!("echo last words >&2; echo paper; {fault}");
        let flags = "--bot rock --bot script:p --rounds 10 --matches 1 --turn-time 1s --json";
        let table = standings(&arena(&[&program], flags).ok());
        let scores: Value = table
            .iter()
            .map(|row| json!([row["name"], row["mean"], row["forfeits"]]))
            .collect();
        // The program wins one round against rock, draws one against paper, and loses nine to each.
        let expected = json!([
            ["script:p", 10.0, 0],
            [program, -8.5, 2],
            ["rock", -10.0, 0]
        ]);
        assert_eq!(scores, expected);

        let forfeit = &table[1]["first_forfeit"];
        assert_eq!(forfeit["round"], 2);
        assert_eq!(forfeit["reason"], reason);
        assert_eq!(forfeit["error_output"][0], "last words");
    }

    #[test]
    fn a_faulty_program_loses_the_rounds_left_and_the_tournament_goes_on() {
        assert_forfeits_in_round_two("exit 3", "crashed (exit status: 3)");
        assert_forfeits_in_round_two("true", "exited before the match was over");
        assert_forfeits_in_round_two("sleep 600", "gave no throw within 1s");
        for word in ["banana", "spock"] {
            let reason = format!("printed '{word}', which is not rock, paper or scissors");
            assert_forfeits_in_round_two(&format!("echo {word}"), &reason);
        }
        let endless = "printed 1,024 bytes without finishing a line with a throw";
        assert_forfeits_in_round_two("cat /dev/zero", endless);
        assert_forfeits_in_round_two("yes ''", endless);
    }

    #[test]
    fn a_silent_program_gets_a_hint_about_flushing() {
        let table = arena(&["cat"], "--bot rock --matches 1 --turn-time 10ms").ok();
        assert!(
            table.contains("cat forfeited 1 of 1, first in round 1"),
            "{table}"
        );
        assert!(table.contains("flush=True"), "{table}");
    }

    #[test]
    fn a_program_that_never_reads_or_floods_its_error_output_plays_on() {
        let programs = ["yes paper", "head -c 1000000 /dev/zero >&2; yes rock"];
        let flags = "--rounds 30000 --matches 1 --turn-time 1m --json";
        let table = standings(&arena(&programs, flags).ok());
        assert_eq!(table[0]["name"], "yes paper");
        assert_eq!(table[0]["mean"], 30000.0);
        assert_eq!(table[1]["forfeits"], 0);
    }

    /// The seeds of two programs, which each print theirs as an error and so have it reported.
    fn seeds_of_two_programs() -> Vec<u32> {
        let programs = ["echo $RPS_BOT_SEED >&2"; 2];
        let table = standings(&arena(&programs, "--matches 1 --seed 1 --json").ok());
        let mut seeds = Vec::new();
        for row in table {
            let printed = row["first_forfeit"]["error_output"][0].as_str().unwrap();
            seeds.push(printed.parse().unwrap());
        }
        seeds
    }

    #[test]
    fn every_seat_has_its_own_seed_and_gets_it_again() {
        let seeds = seeds_of_two_programs();
        assert_ne!(seeds[0], seeds[1]);
        assert_eq!(seeds, seeds_of_two_programs());
    }

    #[test]
    fn a_program_is_not_given_the_users_key_or_token() {
        let mut command = rps(&words("arena --bot rock --matches 1 --json --program"));
        command.arg("env | grep marker >&2");
        command.env("RPS_SHARED_KEY", "secret-marker");
        command.env("RPS_PLAYER_TOKEN", "secret-marker");
        command.env("RPS_DATABASE", "postgres://rps:secret-marker@localhost/rps");
        command.env("HARMLESS", "marker");
        let table = standings(&Process::start(&mut command).finish().ok());
        let seen = &table[1]["first_forfeit"]["error_output"];
        assert_eq!(*seen, json!(["HARMLESS=marker"]));
    }

    /// Runs `rps` with a program that starts a child in the background and then runs `then`. Checks
    /// that the child does not outlive `rps`, which is sent `signal` and has to exit with `status`.
    #[track_caller]
    fn assert_leaves_no_process(line: &str, then: &str, signal: Option<&str>, status: i32) {
        let folder = tempfile::tempdir().unwrap();
        let pipe_path = folder.path().join("held");
        let made = Command::new("mkfifo").arg(&pipe_path).status().unwrap();
        assert!(made.success());

        // The program and its child both hold the named pipe, so it ends only when both are gone.
        // The program writes an empty line once the child has started, in each of its runs.
        let program = format!(
            "exec 3> held; trap '' HUP INT TERM; (sleep 60; echo alive >&3) >&2 & echo >&3; {then}"
        );
        let mut command = rps(&words(line));
        command.args(["--program", &program]).current_dir(&folder);
        let mut process = Process::start(&mut command);
        let mut pipe = BufReader::new(File::open(pipe_path).unwrap());
        let mut written = String::new();
        pipe.read_line(&mut written).unwrap();
        assert_eq!(written, "\n");

        if let Some(signal) = signal {
            process.signal(signal);
        }
        assert_eq!(process.finish().status, Some(status));
        pipe.read_to_string(&mut written).unwrap();
        assert_eq!(written.trim(), "");
    }

    #[test]
    fn no_process_is_left_behind_however_the_match_ends() {
        let arena = "arena --bot rock --matches 1 --rounds 3";
        let impatient_arena = format!("{arena} --turn-time 10ms");
        let patient_arena = format!("{arena} --turn-time 10m");
        assert_leaves_no_process(arena, "yes rock", None, 0);
        assert_leaves_no_process(arena, "exit 1", None, 0);
        assert_leaves_no_process(&impatient_arena, "wait", None, 0);
        assert_leaves_no_process(&patient_arena, "wait", Some("INT"), 130);
        assert_leaves_no_process(&patient_arena, "wait", Some("TERM"), 143);
        assert_leaves_no_process("play", "yes rock", None, 0);
        assert_leaves_no_process("play", "yes banana", None, 2);
        assert_leaves_no_process("play", "wait", Some("INT"), 130);
    }

    /// Runs `rps arena` in a new folder that holds `files`, each a name and its text.
    fn arena_among(files: &[(&str, &str)], arguments: &[&str]) -> Ran {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            fs::write(folder.path().join(name), text).unwrap();
        }
        let mut command = rps(&["arena", "--no-sandbox"]);
        Process::start(command.args(arguments).current_dir(&folder)).finish()
    }

    #[test]
    fn a_class_is_ranked_by_file_name_and_odd_names_stay_text() {
        let files = [
            ("=1+1.sh", "yes paper"),
            ("o'neil, $(bo)\u{1b}[2J.sh", "yes rock"),
        ];
        let expected = "\
rank,name,mean,margin,forfeits,worst_opponent,worst_mean,tied_with,seed,vs =1+1.sh,\"vs o'neil, $(bo)\\u{1b}[2J.sh\"
1,'=1+1.sh,4.00,0.00,0,\"o'neil, $(bo)\\u{1b}[2J.sh\",4.00,,1,,4.00
2,\"o'neil, $(bo)\\u{1b}[2J.sh\",-4.00,0.00,0,'=1+1.sh,-4.00,,1,-4.00,
";
        let arguments = words("*.sh --rounds 4 --matches 2 --seed 1 --csv");
        assert_eq!(arena_among(&files, &arguments).ok(), expected);
    }

    #[test]
    fn run_says_how_files_are_started() {
        let files = [("my bot.txt", "paper\npaper\n")];
        for template in ["cat", "cat < {}", "cat '{}' -"] {
            let mut arguments = words("--bot rock --rounds 2 --json");
            arguments.extend(["my bot.txt", "--run", template]);
            let table = standings(&arena_among(&files, &arguments).ok());
            assert_eq!(table[0]["name"], "my bot.txt", "{template}");
            assert_eq!(table[0]["mean"], 2.0, "{template}");
        }
    }

    #[test]
    fn a_check_explains_each_program_and_fails_if_one_does() {
        let files = [
            ("ada.sh", "yes rock"),
            ("bo.sh", "echo rock; printf 'oops\\033[2J' >&2; exit 1"),
        ];
        let both = arena_among(&files, &words("--check ada.sh bo.sh"));
        both.fails(1, "1 of 2 programs failed");
        let expected = "\
ok    ada.sh (ada.sh, in the style of lines)
FAIL  bo.sh (bo.sh, in the style of lines)
  In round 2 it crashed (exit status: 1).
  | oops\\u{1b}[2J
";
        assert_eq!(both.out, expected);

        let only_ada = arena_among(&files, &words("--check ada.sh"));
        assert_eq!(
            only_ada.ok(),
            "ok    ada.sh (ada.sh, in the style of lines)\n"
        );
    }

    #[test]
    fn a_program_takes_a_seat_against_a_bot() {
        let mut command = rps(&words("play --bot script:rsp --program"));
        let played = Process::start(command.arg(COPYCAT)).finish().ok();
        assert!(played.ends_with("You win the match, 3 to 0.\n"), "{played}");
    }

    /// Starts `rps` with the words of `line`, and `program` in its seat on `server`.
    fn seat_program(server: &Server, line: &str, program: &str) -> Process {
        let mut command = rps(&words(line));
        command.args(["--json", "--server", &server.address, "--program", program]);
        Process::start(command.env("RPS_DATA_DIR", server.folder.path()))
    }

    #[test]
    fn a_program_takes_a_seat_against_a_person() {
        let server = Server::start("");
        let mut host = seat_program(&server, "host --first-to 1", "yes scissors");
        let join = format!("join {}", host.event("waiting")["code"].as_str().unwrap());
        let mut guest = seat_program(&server, &join, COPYCAT);
        let score = json!({"wins": 1, "losses": 0, "draws": 0});
        assert_eq!(host.event("finished")["score"], score);
        assert_eq!(guest.event("finished")["outcome"], "loss");

        let mut winner = seat_program(&server, "quick", "yes scissors");
        let mut loser = seat_program(&server, "quick", COPYCAT);
        let score = json!({"wins": 1, "losses": 0, "draws": 2});
        assert_eq!(winner.event("finished")["score"], score);
        assert_eq!(loser.event("finished")["outcome"], "loss");
    }

    #[test]
    fn a_program_that_resumes_is_taken_through_the_earlier_rounds() {
        let server = Server::start("");
        let mut host = server.spawn("host --json --rounds 4");
        let waiting = host.event("waiting");
        let code = waiting["code"].as_str().unwrap();
        host.write("r p s r\n");
        let guest = server.run(&format!("join {code} --throws rr"));
        guest.fails(2, "too few throws");

        let mut resume = rps(&words("resume --json --program"));
        resume.arg("echo rock; cat");
        resume.env("RPS_DATA_DIR", server.folder.path());
        let resumed = Process::start(&mut resume).finish().ok();
        assert_eq!(crate::people::rounds(&resumed), ["rrps", "rpsr"]);
    }
}
