//! The one table, fixed opponents, and verdicts that can be repeated.

use super::*;

const CRASHES_AT_PAPER: &str =
    "echo rock; while read theirs && [ $theirs != paper ]; do echo rock; done; exit 3";
/// Throws by its seed, and so differently in every match.
const BY_SEED: &str = "case $((RPS_BOT_SEED % 3)) in 0) yes r;; 1) yes p;; 2) yes s;; esac";

#[test]
fn a_crash_changes_nobody_elses_mean_and_has_a_rank_itself() {
    let bots = "--bot random --bot champion --bot rock --bot cycle";
    let flags = format!("--class class {bots} --rounds 99 --matches 2 --seed 1");
    let sound_class = Class::of(&[("ada.sh", "yes scissors")]);
    let without_crash = standings(&sound_class.run(&format!("{flags} --json")).ok());

    let class = Class::of(&[("ada.sh", "yes scissors"), ("bo.sh", CRASHES_AT_PAPER)]);
    let text = class.run(&format!("{flags} --out all.json")).ok();
    let report = class.read("all.json");
    assert_eq!(column(&report, "rank"), json!([1, 2, 3, 4, 5, 6]));
    assert_eq!(json_lines(&report)[0]["left_out"], json!(["bo.sh"]));
    assert_contains(&text.replace('\n', " "), "left out of the means: bo.sh.");

    let mut with_crash = standings(&report);
    with_crash.retain(|row| row["name"] != "bo.sh");
    for (row, expected) in with_crash.iter().zip(&without_crash) {
        for key in ["name", "mean", "margin", "worst"] {
            assert_eq!(row[key], expected[key]);
        }
    }
}

#[test]
fn with_one_finisher_only_the_rounds_that_were_played_count_for_it() {
    let class = Class::of(&[("ada.sh", "yes paper"), ("bo.sh", "echo rock; echo rock")]);
    let report = class
        .run("--class class --rounds 10 --matches 1 --json")
        .ok();
    assert_eq!(column(&report, "mean"), json!([2.0, -10.0]));
    assert_eq!(json_lines(&report)[0]["left_out"], json!([]));
}

#[test]
fn fixed_opponents_give_rounds_won_lost_and_drawn() {
    let class = Class::of(&[("ada.sh", "yes paper"), ("bo.sh", "echo rock")]);
    class.write("teacher.sh", "yes scissors");
    let flags = "--against cycle --against teacher.sh --rounds 4 --matches 2 --seed 1";
    let outputs = "--out g.csv --out r.html --log log";
    let text = class.run(&format!("--class class {flags} {outputs}")).ok();
    let expected = "\
Rounds against cycle:
   bot            won       lost      drawn  win rate
1  ada.sh           4          2          2     66.7%
2  bo.sh            0          6          2      0.0%
";
    assert_contains(&text, expected);
    assert_contains(
        &text,
        "2 bots, 2 matches of 4 rounds against each of 2 opponents",
    );
    assert_contains(&class.read("r.html"), "<td>4</td><td>2</td><td>2</td>");
    let grades = class.read("g.csv");
    assert_contains(
        &grades,
        "vs cycle,vs teacher.sh,won vs cycle,lost vs cycle,",
    );
    assert_contains(&grades, ",1.00,-4.00,4,2,2,66.67,0,8,0,0.00,ada.sh,lines,,");
    assert_eq!(class.read("log").lines().count(), 8);
    assert_eq!(class.run("--from log").ok(), text);

    class
        .run("--class class --against nobody")
        .fails(2, "no such file");
    class.write("broken.zip", "");
    class
        .run("--class class --against broken.zip")
        .fails(2, "--against broken.zip: it");
}

#[test]
fn a_mark_depends_on_neither_the_class_nor_the_name_and_is_the_same_at_home() {
    let class = Class::of(&[("ada.sh", BY_SEED), ("bo.sh", BY_SEED), ("cy.sh", "exit 1")]);
    let flags = "--against random --rounds 20 --matches 3 --seed 5 --json";
    let in_class = standings(&class.run(&format!("--class class {flags}")).ok());
    assert_eq!(in_class[0]["against"], in_class[1]["against"]);

    class.write("mine.sh", BY_SEED);
    let at_home = class
        .run(&format!("--check mine.sh --no-sandbox {flags}"))
        .ok();
    let at_home = &json_lines(&at_home)[0]["checks"][0]["against"][0];
    for key in ["name", "won", "lost", "drawn"] {
        assert_eq!(at_home[key], in_class[0]["against"][0][key]);
    }
}

#[test]
fn a_program_that_fails_gets_its_mark_at_home_too() {
    // Bo passes every trial, and fails only against the teacher's five scissors after a rock.
    let bo = "while echo rock; read theirs; do seen=$seen$theirs
        [ $seen = rockscissorsscissorsscissorsscissorsscissors ] && exit 3; done; exit 0";
    let class = Class::of(&[("ada/bot.sh", CRASHES_AT_PAPER), ("bo/bot.sh", bo)]);
    class.write("teacher.sh", "echo rock; yes scissors");
    let flags = "--against cycle --against teacher.sh --rounds 9 --matches 2 --seed 5";
    for row in standings(&class.run(&format!("--class class {flags} --json")).ok()) {
        let student = row["name"].as_str().unwrap();
        let at_home = class.run(&format!("--check class/{student} {flags}"));
        at_home.fails(1, "1 of 1 program failed");
        for pairing in row["against"].as_array().unwrap() {
            let name = pairing["name"].as_str().unwrap();
            let [won, lost, drawn] = ["won", "lost", "drawn"].map(|key| &pairing[key]);
            let mark = format!("Against {name} it won {won}, lost {lost}, drew {drawn} (");
            assert_contains(&at_home.out, &mark);
        }
    }
}

#[test]
fn every_report_names_a_program_that_its_seed_does_not_repeat_and_no_other() {
    let by_chance = "tr -dc rps < /dev/urandom | fold -w 1";
    // Ada's throws change with Bo's, which is no fault of hers.
    let class = Class::of(&[
        ("ada.sh", "echo rock; cat"),
        ("bo.sh", by_chance),
        ("cy.sh", BY_SEED),
    ]);
    let outputs = "--out r.json --out r.csv --out r.html --log log";
    let mut arena = class.arena(&format!("--class class --rounds 300 --matches 2 {outputs}"));
    let text = Process::start(arena.env("LC_ALL", "C")).finish().ok();
    assert_eq!(
        json_lines(&class.read("r.json"))[0]["unrepeatable"],
        json!(["bo.sh"])
    );
    for report in [&text, &class.read("r.html")] {
        assert_contains(report, "do not repeat: bo.sh.");
    }
    for row in class.read("r.csv").lines() {
        let is_noted = row.contains("plays differently from the same seed");
        assert_eq!(is_noted, row.contains(",bo.sh,lines,"), "{row}");
    }
    assert_eq!(class.run("--from log").ok(), text);
}

#[test]
fn equal_means_share_a_rank_and_a_step_of_the_podium() {
    let class = Class::of(&[
        ("ada.sh", "yes p"),
        ("bo.sh", "yes s"),
        ("cy.sh", "yes r"),
        ("di.sh", "yes p"),
    ]);
    let flags = "--class class --against rock --rounds 2 --json --out r.html";
    assert_eq!(column(&class.run(flags).ok(), "rank"), json!([1, 1, 3, 4]));
    let html = class.read("r.html");
    assert_contains(
        &html,
        r##"ada.sh</bdi></a><a href="#bot-2"><bdi>di.sh</bdi></a><p><b>1</b>"##,
    );
    assert_contains(&html, "id=\"bot-2\">\n<h3>1. <bdi>di.sh");
}

#[test]
fn a_check_tries_every_opening_and_always_says_the_same() {
    let program = "for round in 1 2 3; do echo rock; read theirs; seen=$seen$theirs; done
        [ $seen = scissorsscissorspaper ] && { oops; exit; }
        yes rock";
    let class = Class::of(&[("ada.sh", program)]);
    let in_class = class.run("--class class --check --rounds 5");
    in_class.fails(1, "1 of 1 program failed");
    let verdict = "In round 4 against an opponent that repeats scissors-scissors-paper \
        it crashed (exit status: 127), at line 2 of ada.sh.";
    assert_contains(&in_class.out, verdict);
    assert_contains(&class.run("--check class/ada.sh --rounds 5").out, verdict);
}

#[test]
fn a_timeout_by_the_walls_clock_counts_only_if_it_happens_alone() {
    // The program is late the first time that it runs, as if the machine had been busy.
    let class = Class::of(&[("unused.md", "")]);
    let marker = class.path("ran").display().to_string();
    let program = format!("echo paper; [ -e {marker} ] || {{ touch {marker}; sleep 60; }}; yes p");
    class.write("ada.sh", &program);
    let flags = "ada.sh --against rock --rounds 2 --matches 1 --turn-time 1s --jobs 2 --json";
    let report = class.run_wrapped(flags, "sh").ok();
    assert_eq!(column(&report, "mean"), json!([2.0]));
}

#[test]
fn a_program_that_is_never_heard_from_is_not_waited_for_in_every_match() {
    let class = Class::of(&[("ada.sh", "yes rock"), ("bo.sh", "sleep 600")]);
    let flags = "--class class --matches 100 --jobs 2 --turn-time 10ms --log log --json";
    let report = class.run(flags).ok();
    let reason = &standings(&report)[1]["first_forfeit"]["reason"];
    assert_eq!(reason, "gave no throw within 2010ms");
    // It is started in the schedule's first two stages, whichever matches end first.
    assert_eq!(class.read("log").matches("gave no throw").count(), 3);
}

#[test]
fn a_long_seed_is_text_in_a_spreadsheet() {
    let class = Class::of(&[("ada.sh", "yes rock"), ("bo.sh", "yes paper")]);
    let seed = u64::MAX;
    class
        .run(&format!(
            "--class class --rounds 1 --seed {seed} --out g.csv"
        ))
        .ok();
    let grades = class.read("g.csv");
    let rows: Vec<&str> = grades.lines().collect();
    assert!(rows[1].starts_with("1,bo.sh,") && rows[2].starts_with("2,ada.sh,"));
    assert_contains(rows[1], &format!(",'{seed},"));
}

#[test]
fn a_log_of_the_release_gives_the_one_table() {
    let class = Class::of(&[("unused", "")]);
    class.write("log", include_str!("released_log.jsonl"));
    let report = class.run("--from log --json --out r.html").ok();
    assert_eq!(
        column(&report, "name"),
        json!(["ada.sh", "bo.sh", "cy.sh", "rock"])
    );
    assert_eq!(column(&report, "mean"), json!([4.0, -3.0, -4.0, -4.0]));
    assert_eq!(column(&report, "forfeits"), json!([0, 2, 3, 0]));
    assert_contains(&class.read("r.html"), "last words");
}

#[test]
fn a_log_that_contradicts_itself_is_refused() {
    let class = Class::of(&[("unused", "")]);
    let log = include_str!("released_log.jsonl");
    for (honest, forged, cause) in [
        ("[4,-4]", "[-4,4]", "but the throws give [4, -4]"),
        ("\"rrrr\"", "\"ssss\"", "but the throws give [-4, 4]"),
        ("\"rrrr\"", "\"rrrk\"", "a throw is not"),
        (
            "[null,\"crashed (exit status: 3)\"]",
            "[null,null]",
            "does not fit",
        ),
    ] {
        class.write("log", &log.replacen(honest, forged, 1));
        class.run("--from log").fails(2, cause);
    }
    let earliest = EARLIEST_LOG_LINE.replace("[9,-9]", "[9,9]");
    class.write("log", &earliest);
    class.run("--from log").fails(2, "line 1: the scores");
}
