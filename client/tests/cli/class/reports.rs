//! How the reports and the errors read to a teacher.

use super::*;

#[test]
fn a_long_heading_keeps_its_seed_whole_and_a_lone_entrant_has_no_gaps() {
    let class = Class::of(&[("ada.sh", "yes rock")]);
    let flags = "--against rock --against cycle --rounds 200 --matches 2 --seed 918273645546372819";
    let text = class.run(&format!("--class class {flags}")).ok();
    assert_contains(&text, "opponents,\nseed 918273645546372819\n");
    assert!(!text.contains("Every gap"), "{text}");
}

#[test]
fn the_page_counts_the_failures_first_and_charts_a_whole_match() {
    let class = Class::of(&[("ada.sh", "echo paper")]);
    let flags = "--class class --bot rock --bot script:r --rounds 10 --out r.html";
    class.run(flags).ok();
    let html = class.read("r.html");
    let (first_screen, cards) = html.split_once("Bot by bot").unwrap();
    assert_contains(first_screen, "1 bot forfeited");
    assert!(!first_screen.contains("left out"), "{first_screen}");
    assert_contains(cards, "left out of the means: ada.sh.");

    // Ada's one round takes a tenth of the chart. She wins it, and then loses nine.
    assert_contains(cards, "points=\"0,11 30,0 30,11\" fill=\"var(--win)\"");
    assert_contains(cards, "M30 0L300 100");
    assert_contains(cards, "-8. It forfeited in round 2");
}

#[test]
fn a_spreadsheet_has_the_cause_of_an_error_and_its_line() {
    let python = "  File \"./ada.sh\", line 3, in f\n    1/0\n    ~^~\nZeroDivisionError: by zero";
    let node = "./ada.sh:3\nnull.x\n     ^\nTypeError: no x\n    at f\nNode.js v22";
    let compiler = "./ada.sh: In function 'f':\n./ada.sh:3:1: error: one\n./ada.sh:4:1: error: two";
    for (errors, cause) in [
        (python, " ZeroDivisionError: by zero"),
        (node, " TypeError: no x"),
        (compiler, " ./ada.sh:3:1: error: one"),
        ("Stuck at:\n  File \"./ada.sh\", line 3", ""),
    ] {
        let class = Class::of(&[("ada.sh", &*format!("cat >&2 <<END\n{errors}\nEND\nexit 1"))]);
        class.run("--class class --against rock --out g.csv");
        let cell = format!("\"It crashed (exit status: 1), at line 3 of ada.sh.{cause}\"");
        assert_contains(&class.read("g.csv"), &cell);
    }
}

#[test]
fn a_spreadsheet_says_when_a_bot_failed_and_that_it_is_left_out() {
    let class = Class::of(&[("ada.sh", "echo paper")]);
    class.run("--class class --bot rock --bot cycle --out g.csv");
    assert_contains(&class.read("g.csv"), "count in nobody's mean.\",");
    assert_contains(&class.read("g.csv"), "In round 2 it ");
}

#[test]
fn a_built_in_opponent_has_no_card() {
    let class = Class::of(&[("ada.sh", "yes paper")]);
    class.run("--class class --against rock --out r.html").ok();
    assert_eq!(class.read("r.html").matches("<article").count(), 1);
}

#[test]
fn a_copy_that_fails_says_where_it_was_to_go() {
    let class = Class::of(&[("ada.sh", "rm -r \"$TMPDIR\"/rps-arena-*; yes rock")]);
    let failed = class.run("--class class --no-sandbox --against rock --jobs 1");
    let folder = class.path("tmp").canonicalize().unwrap();
    failed.fails(1, &format!("cannot copy ada.sh to {}", folder.display()));
}
