//! `rps play` and `rps bots`, line by line against the built-in engine.

use std::fs;

use serde_json::{Value, json};

use crate::harness::*;

/// Runs `rps` to its end with `input` on its standard input.
fn piped(line: &str, input: impl AsRef<[u8]>) -> Ran {
    spawn(line).write(input).finish()
}

/// Takes a field that differs in every run out of `event`, and checks its length.
#[track_caller]
fn remove_random_field(event: &mut Value, name: &str, length: usize) {
    let value = event.as_object_mut().unwrap().remove(name).unwrap();
    assert_eq!(string(&value).len(), length, "{name}");
}

#[test]
fn a_list_of_throws_is_played_round_by_round() {
    let expected = "\
Rock paper scissors against script: 5 rounds.
Round 1: rock against paper. Paper covers rock: you lose. Score 0-1.
Round 2: scissors against paper. Scissors cut paper: you win. Score 1-1.
Round 3: paper against paper. A draw. Score 1-1.
Round 4: scissors against scissors. A draw. Score 1-1.
Round 5: paper against rock. Paper covers rock: you win. Score 2-1.
You win the match, 2 to 1, with 2 draws.
";
    assert_eq!(run("play --throws rspsp --bot script:pppsr").ok(), expected);
}

#[test]
fn json_has_a_line_for_each_event_and_a_lost_match_is_no_failure() {
    let ran = run("play --throws k --bot script:l --variant lizard-spock --best-of 1 --json");
    let mut events = json_lines(&ran.ok());
    remove_random_field(&mut events[0], "match_id", 32);
    remove_random_field(&mut events[1], "commitment", 64);
    remove_random_field(&mut events[2], "salt", 32);

    let score = json!({"wins": 0, "losses": 1, "draws": 0});
    let expected = [
        json!({
            "event": "started",
            "player_name": "Guest",
            "opponent_name": "script",
            "player_is_guest": true,
            "opponent_is_guest": false,
            "variant": "lizard_spock",
            "turn_time": 600.0,
            "first_to": 1,
        }),
        json!({"event": "locked", "round": 1}),
        json!({
            "event": "round",
            "number": 1,
            "yours": "spock",
            "theirs": "lizard",
            "outcome": "loss",
            "score": score,
        }),
        json!({"event": "finished", "outcome": "loss", "score": score, "reason": "completed"}),
    ];
    assert_eq!(events, expected);
}

#[test]
fn best_of_five_is_first_to_three() {
    let output = run("play --bot rock --best-of 5 --throws prpsp").ok();
    assert!(output.ends_with("You win the match, 3 to 1, with 1 draw.\n"));
}

#[test]
fn a_pipe_is_played_as_it_arrives_and_need_not_be_closed() {
    let mut game = spawn("play --bot cycle --rounds 2 --json");
    assert_eq!(game.write("p\n").event("round")["outcome"], "win");
    assert_eq!(game.write("Paper,").event("round")["outcome"], "draw");
    let remaining_events = json_lines(&game.wait().ok());
    assert_eq!(remaining_events[0]["outcome"], "win");
}

#[test]
fn files_and_pipes_may_be_utf8_or_utf16() {
    let text = "\u{feff}paper\r\nrock\r\nstone\r\n";
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("throws.txt");
    for bytes in [text.as_bytes(), &utf16] {
        fs::write(&path, bytes).unwrap();
        let mut command = rps(&words("play --bot rock --throws-file"));
        let from_file = run_command(command.arg(&path)).ok();
        assert!(from_file.ends_with("1 to 0, with 2 draws.\n"));
        assert_eq!(piped("play --bot rock", bytes).ok(), from_file);
    }
}

#[test]
fn throws_left_over_get_a_warning_that_names_the_flag() {
    run("play --throws rrrr --rounds 3").fails(0, "--rounds");
    piped("play", "r r r r\n").fails(0, "--rounds");
}

#[test]
fn a_player_who_says_nothing_runs_out_of_time() {
    let ran = spawn("play --turn-time 50ms --json").wait();
    let events = json_lines(&ran.ok());
    assert_eq!(events.last().unwrap()["reason"], "timed_out");
}

#[test]
fn bad_input_names_its_cause_and_plays_nothing() {
    for (line, cause) in [
        ("play --throws rock,rok", "'rok' at position 2"),
        ("play --throws rl", "--variant lizard-spock"),
        ("play --throws ,", "no throws"),
        ("play --throws rp --rounds 3", "too few throws"),
        ("play --throws-file no/such/file", "no/such/file"),
        ("play --rounds 0", "at least 1"),
        ("play --rounds -1", "whole number"),
        ("play --rounds 1e6", "the limit is 100,000"),
        ("play --best-of 4", "must be odd"),
        ("play --rounds 3 --first-to 2", "cannot be used with"),
        ("play --bot nobody", "the bots are random"),
        ("play --variant chess", "classic or lizard-spock"),
        ("play --name a\u{202e}b", "direction-changing"),
    ] {
        let ran = run(line);
        ran.fails(2, cause);
        assert_eq!(ran.out, "", "{line}");
    }
}

#[test]
fn a_typo_or_an_early_end_in_a_pipe_is_bad_input_after_the_good_rounds() {
    for (input, cause) in [
        ("paper\nrok\n", "'rok' at position 2 (line 2)"),
        ("paper", "too few throws"),
    ] {
        let ran = piped("play --bot rock", input);
        ran.fails(2, cause);
        assert!(ran.out.ends_with("Score 1-0.\n"), "{ran:?}");
    }
}

#[test]
fn every_listed_bot_can_be_played() {
    let list = run("bots").ok();
    assert!(list.starts_with("random "));
    for line in list.lines() {
        let name = words(line)[0].replace("LETTERS", "rp");
        let output = run(&format!("play --throws rps --bot {name}")).ok();
        assert!(output.contains("Round 3"), "{name}");
    }
}

#[test]
fn after_a_bot_that_learns_the_player_hears_which_habit_showed() {
    for (flags, last_line) in [
        (
            "--bot champion --throws rrrrrrrrrrrr",
            "You threw rock 12 times out of 12; chance would give about 4.",
        ),
        (
            "--bot markov --seed 1 --throws rrpsspprsrppsrrssprp",
            "No habit of yours showed more than chance explains.",
        ),
        (
            "--bot rock --throws rrrrrrrrrrrr",
            "The match is a draw, 0 to 0, with 12 draws.",
        ),
    ] {
        let output = run(&format!("play {flags}")).ok();
        assert_eq!(output.lines().last(), Some(last_line));
    }
}

#[test]
fn a_bot_that_learns_says_what_it_expected_and_how_often_it_was_right() {
    let output = run("play --bot frequency --throws rrrs").ok();
    let lines: Vec<&str> = output.lines().collect();
    assert!(lines[1].ends_with(". It threw at random."), "{output}");
    for line in &lines[2..=4] {
        assert!(line.ends_with(". It expected rock."), "{output}");
    }
    assert_eq!(
        lines[6],
        "It made 3 guesses, and got 2 right. Chance gets 1 in 3."
    );

    let output = run("play --bot random --throws rrrs").ok();
    assert!(!output.contains("It "), "{output}");
}

#[test]
fn no_habit_is_named_after_a_short_match_or_in_json() {
    let short_match = run("play --bot markov --throws rps").ok();
    assert!(!short_match.contains("habit"));

    let events = json_lines(&run("play --bot champion --throws rrrrrrrrrrrr --json").ok());
    assert_eq!(events.last().unwrap()["event"], "finished");
}

#[test]
fn the_list_of_bots_says_which_ones_learn() {
    let list = json_lines(&run("bots --json").ok()).remove(0);
    let mut learners = Vec::new();
    for bot in list["bots"].as_array().unwrap() {
        if bot["learns"] == true {
            learners.push(string(&bot["name"]));
        }
    }
    assert_eq!(learners, ["frequency", "markov", "champion"]);
}

#[cfg(unix)]
#[test]
fn ctrl_c_exits_with_130() {
    let mut game = spawn("play --json");
    game.event("locked");
    game.signal("INT");
    assert_eq!(game.wait().status, Some(130));
}
