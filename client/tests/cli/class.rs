//! `rps arena --class`, its reports and its log. The languages that need more than Rust are tested
//! by `tests/bots/bots_test.py`.

mod exports;
mod grades;
mod reports;
#[cfg(target_os = "linux")]
mod sandbox;

use std::{
    fs,
    os::unix::fs::{PermissionsExt, symlink},
    path::PathBuf,
    process::Command,
    thread,
    time::Duration,
};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::harness::*;

/// A match as the earliest logs have it, with only the first five keys.
const EARLIEST_LOG_LINE: &str = r#"{"bots":["a","b"],"match":1,"scores":[9,-9],"forfeits":[null,"crashed"],"throws":["pr","rr"]}"#;

/// A teacher's folder, with the hand-ins in `class` and the arena's temporary files in `tmp`.
struct Class {
    folder: TempDir,
}

impl Class {
    /// Each of `files` is a path within `class`, and its text.
    fn of(files: &[(impl AsRef<str>, &str)]) -> Self {
        let class = Self {
            folder: tempfile::tempdir().unwrap(),
        };
        fs::create_dir(class.path("class")).unwrap();
        fs::create_dir(class.path("tmp")).unwrap();
        for (name, text) in files {
            let path = class.path("class").join(name.as_ref());
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        class
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// The command `rps arena` with the words of `flags`, to run in the teacher's folder.
    fn arena(&self, flags: &str) -> Command {
        let mut command = rps(&["arena"]);
        command.args(words(flags));
        let has_hand_ins = flags.contains("--class") || flags.contains("--check");
        if !cfg!(target_os = "linux") && has_hand_ins && !flags.contains("--no-s") {
            command.arg("--no-sandbox");
        }
        command.current_dir(&self.folder);
        command.env("TMPDIR", self.path("tmp"));
        command
    }

    fn run(&self, flags: &str) -> Ran {
        Process::start(&mut self.arena(flags)).finish()
    }

    /// Runs the arena with `wrapper` as its `--run`.
    fn run_wrapped(&self, flags: &str, wrapper: &str) -> Ran {
        Process::start(self.arena(flags).args(["--run", wrapper])).finish()
    }

    /// The text of a file, or an empty string if there is no such file yet.
    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap_or_default()
    }

    fn write(&self, file: &str, text: &str) {
        fs::write(self.path(file), text).unwrap();
    }

    /// The names of what is directly inside a folder.
    fn list(&self, folder: &str) -> Vec<String> {
        fs::read_dir(self.path(folder))
            .unwrap()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect()
    }
}

fn standings(json: &str) -> Vec<Value> {
    let report = &json_lines(json)[0];
    report["standings"].as_array().unwrap().clone()
}

/// One key of every standing in a JSON report, best first.
fn column(json: &str, key: &str) -> Value {
    standings(json).iter().map(|row| row[key].clone()).collect()
}

#[track_caller]
fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}

#[test]
fn the_program_is_found_among_a_students_files_or_the_check_says_why_not() {
    let saved_on_windows = "\u{feff}echo rock\r\nwhile read theirs; do\r\necho rock\r\ndone\r\n";
    let class = Class::of(&[
        (".DS_Store", ""),
        ("__MACOSX/._ada", ""),
        ("ada/src/bot.sh", ". ./lib.sh; play"),
        ("ada/src/lib.sh", "play() { yes $(cat throw.txt); }"),
        ("ada/src/throw.txt", "paper"),
        ("ada/src/._bot.sh", ""),
        ("ada/test_bot.sh", "sh src/bot.sh"),
        ("bo/one.sh", "yes rock"),
        ("bo/two.sh", "yes paper"),
        ("cy/main.sh", saved_on_windows),
        ("cy/old.sh", "exit 1"),
        ("di/bot", "#!/bin/sh\nyes rock"),
        ("ed.7z", "7z"),
    ]);
    let checked = class.run("--class class --check --rounds 5");
    checked.fails(1, "2 of 5 programs failed");
    let expected = "\
ok    ada (src/bot.sh, in the style of lines)
FAIL  bo
  It has several programs: one.sh, two.sh.
  Remove the others, or call the one to run main, as in main.py.
ok    cy (main.sh, in the style of lines)
  Chose main.sh over old.sh.
ok    di (bot, in the style of lines)
FAIL  ed.7z
  It has no program, only ed.7z.
  Hand in a .zip, or the files themselves.
";
    assert_eq!(checked.out, expected);
}

#[test]
fn every_match_has_a_copy_of_its_own_and_none_is_left() {
    let class = Class::of(&[("ada/bot.sh", "[ -e seen ] && exit; touch seen; yes paper")]);
    let report = class.run("--class class --bot rock --rounds 5 --json").ok();
    assert_eq!(column(&report, "mean"), json!([5.0, -5.0]));
    assert_eq!(class.list("class/ada"), ["bot.sh"]);
    assert!(class.list("tmp").is_empty());
}

#[test]
fn other_users_cannot_read_the_copies() {
    let class = Class::of(&[("ada.sh", "ls -ld \"$TMPDIR\"/rps-arena-* >&2")]);
    let checked = class.run("--class class --check --no-sandbox");
    assert_contains(&checked.out, "| drwx------");
}

#[test]
fn source_is_compiled_once_and_run_wraps_the_compiler_and_the_program() {
    let class = Class::of(&[
        ("ada 1.rs", "fn main() { loop { println!(\"paper\") } }"),
        ("bo.rs", "fn main() { oops }"),
    ]);
    // The wrapper notes the first two words of each command in the file `ran`.
    let ran = class.path("ran");
    let wrapper = format!("sh -c 'echo $0 $1 >> {}; exec $0 \"$@\"'", ran.display());
    let flags = "--class class --bot rock --rounds 5 --matches 2 --json";
    let report = class.run_wrapped(flags, &wrapper).ok();
    assert_eq!(column(&report, "forfeits"), json!([0, 4, 0]));

    let forfeit = &standings(&report)[1]["first_forfeit"];
    let reason = "could not be compiled: rustc reported an error, at line 1 of bo.rs";
    assert_eq!(forfeit["reason"], reason);
    assert_contains(forfeit["error_output"][0].as_str().unwrap(), "oops");

    // After Bo's error, the arena asks for the compiler's version to see that the compiler works.
    // Ada plays four matches, and one of them again.
    let commands = class.read("ran").replacen("rustc --version\n", "", 1);
    assert_eq!(commands, "rustc -O\n".repeat(2) + &"./_rps/bot\n".repeat(5));
}

#[test]
fn a_missing_tool_is_not_blamed_on_the_student_whatever_the_shells_exit_status() {
    let class = Class::of(&[
        ("a.rs", "fn main() {}"),
        ("b.py", "print('rock')"),
        ("c.js", "console.log('rock')"),
    ]);
    // For a missing command `sh` exits with 127, and Windows' `cmd /C` with 1.
    let like_sh = "PATH=/nowhere /bin/sh -c '{}'";
    let like_cmd = "PATH=/nowhere /bin/sh -c '{}' || exit 1";
    for wrapper in [like_cmd, like_sh] {
        let ran = class.run_wrapped("--class class --matches 1 --csv", wrapper);
        ran.fails(1, "no program of the class could start");
        for tool in ["rustc", "python3", "node"] {
            let cause = format!("{tool} or the command of --run was not found");
            assert_contains(&ran.err, &cause);
        }
    }
}

#[test]
fn a_missing_interpreter_is_named_and_is_no_crash() {
    let class = Class::of(&[("ada.rb", "loop { puts 'rock' }")]);
    for entrants in ["--class class", "class/ada.rb"] {
        let mut arena = class.arena(&format!("{entrants} --check"));
        let checked = Process::start(arena.env("PATH", "/nowhere")).finish();
        checked.fails(1, "1 of 1 program failed");
        assert_contains(&checked.out, "It could not be started: ruby was not found");
    }
}

#[test]
fn a_check_plays_the_whole_length() {
    let class = Class::of(&[("ada.sh", "yes rock | head -201")]);
    let checked = class.run("--class class --check");
    assert_eq!(checked.status, Some(1));
    assert_contains(&checked.out, "In round 202 it exited");
}

#[test]
fn the_report_of_25_fits_a_screen_and_shows_the_students() {
    let mut files = Vec::new();
    for letter in 'a'..='y' {
        let name = format!("Homework 3_student{letter}_123456_assignsubmission_file_/bot.sh");
        let program = if letter < 'w' { "yes rock" } else { "exit 1" };
        files.push((name, program));
    }
    let text = Class::of(&files)
        .run("--class class --rounds 2 --matches 1")
        .ok();
    assert!(text.lines().count() <= 38, "{text}");
    assert!(
        text.lines().all(|line| line.chars().count() <= 80),
        "{text}"
    );
    for letter in 'a'..='y' {
        assert_contains(&text, &format!("  student{letter} "));
    }
}

#[test]
fn one_run_gives_every_output_and_its_log_gives_them_again() {
    let class = Class::of(&[
        ("<i>é.sh", "yes paper"),
        ("=bo.sh", "echo rock; echo '</pre><script>' >&2; exit 1"),
    ]);
    let files = ["r.html", "r.csv", "r.json"];
    let outputs = "--out r.html --out r.csv --out r.json";
    let entrants = "--class class --bot rock --bot markov";
    let text = class
        .run(&format!("{entrants} --rounds 30 --log log {outputs}"))
        .ok();
    let reports = files.map(|file| class.read(file));

    let [html, csv, _] = &reports;
    assert_contains(html, "&lt;i&gt;é.sh");
    assert_contains(html, "&lt;script&gt;");
    assert_contains(html, "You threw paper 30 times out of 30");
    assert_contains(html, "<polyline");
    assert_contains(html, "Tier 1");
    for forbidden in ["<i>", "<script", "http:", "https:"] {
        assert!(!html.contains(forbidden), "{forbidden}: {html}");
    }
    let csv_start = "\u{feff}rank,name,mean,";
    assert!(csv.starts_with(csv_start), "{csv}");
    assert_contains(csv, ",'=bo.sh,");
    assert_contains(csv, "<script>");

    // The log is put in reverse order, and saved as an editor on Windows might save it.
    let mut resaved = "\u{feff}".to_owned();
    for line in class.read("log").lines().rev() {
        resaved += &format!("{line}\r\n");
    }
    class.write("log", &format!("{resaved}\r\n"));
    for file in files {
        class.write(file, "");
    }
    assert_eq!(class.run(&format!("--from log {outputs}")).ok(), text);
    assert_eq!(files.map(|file| class.read(file)), reports);
}

#[test]
fn a_log_of_the_first_release_is_read() {
    let class = Class::of(&[("ada.sh", "")]);
    let half_a_line = &EARLIEST_LOG_LINE[..30];
    class.write("log", &format!("{EARLIEST_LOG_LINE}\n{half_a_line}"));
    let read = class.run("--from log --json");
    read.fails(0, "line 2 is cut short");
    assert_eq!(json_lines(&read.out)[0]["rounds"], 10);
    assert_eq!(column(&read.out, "mean"), json!([1.0, -9.0]));
}

#[test]
fn a_log_that_is_cut_in_the_middle_of_a_character_is_read() {
    let class = Class::of(&[("ada.sh", "")]);
    let mut log = format!("{EARLIEST_LOG_LINE}\n{{\"bots\":[\"é").into_bytes();
    log.pop();
    fs::write(class.path("log"), log).unwrap();
    class.run("--from log").fails(0, "line 2 is cut short");
}

#[test]
fn a_log_may_be_larger_than_any_other_text_file() {
    let class = Class::of(&[("ada.sh", "")]);
    let padding = " ".repeat(1_000_000);
    let mut log = String::new();
    for number in 1..=17 {
        log += &EARLIEST_LOG_LINE.replace(":1,", &format!(":{number},"));
        log += &format!("{padding}\n");
    }
    class.write("log", &log);
    let report = class.run("--from log --json").ok();
    assert_eq!(json_lines(&report)[0]["played"], 17);
}

#[test]
fn a_wrong_log_or_output_is_explained() {
    let class = Class::of(&[("ada.sh", "")]);
    let repeated = format!("{EARLIEST_LOG_LINE}\n").repeat(2);
    let misspelt = EARLIEST_LOG_LINE.replace("pr", "px");
    for (log, cause) in [
        ("", "no matches"),
        ("rank,name", "line 1: not a match"),
        (&repeated, "line 2: a and b have too many matches"),
        (&misspelt, "line 1: the throws"),
    ] {
        class.write("log", log);
        class.run("--from log").fails(2, cause);
    }
    for (flags, cause) in [
        ("--from log --class class", "cannot be used with"),
        ("--out report.pdf", ".html, .csv or .json"),
        ("--out nowhere/report.html", "cannot be written"),
        ("--log a.json --out ./a.json", "overwrite the log"),
        ("--class log", "neither a folder nor a .zip"),
    ] {
        class.run(flags).fails(2, cause);
    }
}

/// A class whose first match, between `a` and `b`, ends at once. In the second, `c` creates the file
/// `stalled` in the teacher's folder and then never throws.
fn class_that_stalls() -> Class {
    Class::of(&[
        ("a.sh", "yes paper"),
        ("b.sh", "yes rock"),
        ("c.sh", "touch \"$TMPDIR/../stalled\"; sleep 600"),
    ])
}

/// Runs a [`class_that_stalls`] with more `flags`, and presses Ctrl-C during its second match.
fn interrupt_after_one_match(class: &Class, flags: &str) -> Ran {
    let flags = format!("--class class --no-sandbox --rounds 5 --jobs 1 --turn-time 10m {flags}");
    let mut arena = Process::start(&mut class.arena(&flags));
    while !class.path("stalled").exists() {
        assert!(!arena.has_exited());
        thread::sleep(Duration::from_millis(10));
    }
    arena.signal("INT");
    arena.finish()
}

#[test]
fn ctrl_c_reports_what_was_played() {
    let class = class_that_stalls();
    let stopped = interrupt_after_one_match(&class, "--log log --json --out r.html");
    assert_eq!(stopped.status, Some(130));
    assert_eq!(column(&stopped.out, "mean"), json!([5.0, -5.0]));
    assert_contains(&class.read("r.html"), "Stopped after 1 of 30 matches");
    assert_eq!(class.run("--from log --json").ok(), stopped.out);
}

#[test]
fn an_interrupted_run_keeps_the_earlier_files_and_its_own_beside_them() {
    let class = class_that_stalls();
    class.write("log.jsonl", EARLIEST_LOG_LINE);
    class.write("grades.csv", "last week's grades");
    let stopped = interrupt_after_one_match(&class, "--log log.jsonl --out grades.csv --json");
    assert_eq!(class.read("log.jsonl"), EARLIEST_LOG_LINE);
    assert_eq!(class.read("grades.csv"), "last week's grades");

    let names = class.list(".");
    let beside = |prefix: &str| names.iter().find(|name| name.starts_with(prefix)).unwrap();
    let partial_log = beside("log.partial-");
    let partial_grades = beside("grades.partial-");
    stopped.fails(130, partial_log);
    stopped.fails(130, partial_grades);
    assert_contains(&class.read(partial_grades), "1,a.sh,5.00");
    let from_log = class.run(&format!("--from {partial_log} --json")).ok();
    assert_eq!(from_log, stopped.out);
}

#[test]
fn a_run_in_which_no_program_starts_keeps_the_earlier_files() {
    let class = Class::of(&[("a.sh", "yes paper"), ("b.sh", "yes rock")]);
    let flags = "--class class --rounds 5 --json --log class/log --out class/grades.csv";
    class.run(flags).ok();
    let log = class.read("class/log");
    let grades = class.read("class/grades.csv");

    let failed = class.run_wrapped(flags, "false");
    failed.fails(1, "no program of the class could start");
    assert_eq!(class.read("class/log"), log);
    assert_eq!(class.read("class/grades.csv"), grades);

    // What the failed run left in the class's folder is not taken for hand-ins.
    let again = class.run(flags).ok();
    assert_eq!(column(&again, "name"), json!(["a.sh", "b.sh"]));
}

#[test]
fn a_complete_run_replaces_a_report_and_keeps_its_mode_and_links() {
    let class = Class::of(&[("a.sh", "yes paper"), ("b.sh", "yes rock")]);
    class.write("real.csv", "last week's grades");
    fs::set_permissions(class.path("real.csv"), PermissionsExt::from_mode(0o640)).unwrap();
    symlink("real.csv", class.path("link.csv")).unwrap();

    class.run("--class class --rounds 5 --out link.csv").ok();
    assert_contains(&class.read("real.csv"), "1,a.sh,5.00");
    assert!(class.path("link.csv").is_symlink());
    let metadata = fs::metadata(class.path("real.csv")).unwrap();
    assert_eq!(metadata.permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_full_disk_stops_the_run_and_forfeits_nobody() {
    let data = "0".repeat(1 << 20);
    let class = Class::of(&[("ada/bot.sh", "yes rock"), ("ada/data.txt", &data)]);
    // A limit on the size of files stands in for a full disk.
    let limited = "trap '' XFSZ; ulimit -f 100; exec \"$@\"";
    let mut command = isolated_command("sh".as_ref(), &["-c", limited, "sh", RPS_PATH]);
    command.args(words("arena --class class --no-sandbox --against rock"));
    command.current_dir(&class.folder);
    command.env("TMPDIR", class.path("tmp"));
    run_command(&mut command).fails(1, "TMPDIR chooses another folder");
}
