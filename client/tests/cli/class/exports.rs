//! Classes as learning platforms export them. In each, the right file of every student throws paper.

use std::io::{Cursor, Write};

use zip::{ZipWriter, write::SimpleFileOptions};

use super::*;

const PAPER: &str = "yes paper";
const SCISSORS: &str = "yes scissors";

fn zip_of(files: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(name.as_ref(), SimpleFileOptions::default())
            .unwrap();
        zip.write_all(bytes.as_ref()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// Plays `export` against rock. Each row is a student's name, mean and file, or reason to forfeit.
fn grades(class: &Class, export: &str) -> Vec<String> {
    let ran = class.run(&format!(
        "--class {export} --against rock --rounds 3 --matches 1 --json"
    ));
    let describe = |row: &Value| {
        let reason = row["first_forfeit"]["reason"].as_str();
        let verdict = reason.or(row["file"].as_str()).unwrap();
        format!("{} {} {verdict}", string(&row["name"]), row["mean"])
    };
    standings(&ran.out).iter().map(describe).collect()
}

/// Checks the grades of an export, both as its zip and unpacked.
#[track_caller]
fn assert_grades(files: &[(&str, &str)], expected: &[&str]) {
    let class = Class::of(files);
    fs::write(class.path("export.zip"), zip_of(files)).unwrap();
    assert_eq!(grades(&class, "class"), expected);
    assert_eq!(grades(&class, "export.zip"), expected);
}

#[test]
fn a_student_whose_folder_in_the_zip_is_empty_is_not_missed() {
    let options = SimpleFileOptions::default();
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for folder in ["Task", "Task/ada", "Task/bo", "Task/.git", "__MACOSX"] {
        zip.add_directory(folder, options).unwrap();
    }
    zip.start_file("Task/ada/bot.sh", options).unwrap();
    zip.write_all(PAPER.as_bytes()).unwrap();
    let class = Class::of(&[("unused", "")]);
    fs::write(class.path("export.zip"), zip.finish().unwrap().into_inner()).unwrap();

    let expected = ["ada 3.0 bot.sh", "bo -3.0 is an empty folder"];
    assert_eq!(grades(&class, "export.zip"), expected);
}

#[test]
fn moodle_gives_one_entrant_for_each_student() {
    let files = [
        ("Ada King_71_assignsubmission_file_/bot.sh", PAPER),
        (
            "Ada King_71_assignsubmission_onlinetext_/onlinetext.html",
            "",
        ),
        ("Ada King_72_assignsubmission_file/bot.sh.txt", PAPER),
        ("Bö Li_73_assignsubmission_file_bot.sh", ". ./lib.sh"),
        ("Bö Li_73_assignsubmission_file_lib.sh", PAPER),
        ("Cy_74_assignsubmission_onlinetext/onlinetext.html", ""),
        ("index.html", ""),
    ];
    let expected = [
        "Ada King (71) 3.0 bot.sh",
        "Ada King (72) 3.0 bot.sh.txt",
        "Bö Li 3.0 bot.sh",
        "Cy -3.0 has no program, only onlinetext.html",
    ];
    assert_grades(&files, &expected);
    let left_out = "index.html is nobody's program";
    Class::of(&files)
        .run("--class class --rounds 1")
        .fails(0, left_out);
}

#[test]
fn canvas_and_blackboard_give_files_their_own_names_back() {
    let files = [
        ("ada_101_9001_bot-2.sh", ". ./lib.sh"),
        ("ada_101_9002_lib-1.sh", "yes $(cat throw.txt)"),
        ("ada_101_9003_throw-1.txt", "paper"),
        ("bo_102_9004_bot.sh", SCISSORS),
        ("bo_LATE_102_9005_bot-1.sh", PAPER),
        ("RPS_cy_attempt_2026-01-02-10-00-00.txt", "a receipt"),
        ("RPS_cy_attempt_2026-01-02-10-00-00_bot.sh", SCISSORS),
        ("RPS_cy_attempt_2026-01-03-09-00-00_bot.sh", PAPER),
    ];
    let expected = ["ada 3.0 bot-2.sh", "bo 3.0 bot-1.sh", "cy 3.0 bot.sh"];
    assert_grades(&files, &expected);
}

#[test]
fn google_drives_folder_is_opened_and_nameless_files_stay_apart() {
    let class = Class::of(&[("unused", "")]);
    let files = [
        ("Task 3/bot - Ada King.sh", SCISSORS),
        ("Task 3/bot - Ada King(1).sh", PAPER),
        ("Task 3/mine - Bo Li.sh", PAPER),
        ("Task 3/rps.sh", PAPER),
        ("Task 3/rps(1).sh", SCISSORS),
    ];
    fs::write(class.path("export.zip"), zip_of(&files)).unwrap();
    let expected = [
        "Ada King 3.0 bot(1).sh",
        "Bo Li 3.0 mine.sh",
        "rps.sh 3.0 rps.sh",
        "rps(1).sh -3.0 rps(1).sh",
    ];
    assert_eq!(grades(&class, "export.zip"), expected);
    assert_eq!(grades(&Class::of(&files), "class"), expected);
    let ran = class.run("--class export.zip --rounds 1 --matches 1");
    ran.fails(0, "rps.sh and rps(1).sh are entered apart");
}

#[test]
fn a_resubmission_is_said_aloud_and_a_doubt_chooses_nothing() {
    let files = [
        ("ada/bot.sh", SCISSORS),
        ("ada/bot (2).sh", SCISSORS),
        ("ada/bot (10).sh", PAPER),
        ("bo/bot-1.sh", PAPER),
        ("bo/bot-2.sh", SCISSORS),
        ("cy/bot.sh", PAPER),
        ("cy/final/bot.sh", SCISSORS),
        ("di/bot.sh", PAPER),
        ("di/again/bot.sh", PAPER),
    ];
    let expected = [
        "ada 3.0 bot (10).sh",
        "di 3.0 bot.sh",
        "bo -3.0 has several programs: bot-1.sh, bot-2.sh",
        "cy -3.0 has several programs: bot.sh, final/bot.sh",
    ];
    assert_grades(&files, &expected);

    let class = Class::of(&files);
    let text = class
        .run("--class class --rounds 1 --out g.csv --out r.html")
        .ok();
    for report in [text, class.read("g.csv"), class.read("r.html")] {
        assert_contains(
            &report,
            "Took bot (10).sh for a resubmission, in place of bot (2).sh.",
        );
    }
}

#[test]
fn a_students_zip_is_unpacked_without_its_dependencies() {
    let mut files = vec![
        ("project\\bot.sh".to_owned(), PAPER),
        ("__MACOSX/project/._bot.sh".to_owned(), ""),
        ("project/env/pyvenv.cfg".to_owned(), ""),
        ("project/env/bin/main.sh".to_owned(), SCISSORS),
    ];
    files.extend((0..2100).map(|it| (format!("project/node_modules/big/{it}.js"), "")));
    let inner = zip_of(&files);
    let class = Class::of(&[("unused", "")]);
    let export = zip_of(&[("ada_1_9001_work.zip", &inner)]);
    fs::write(class.path("export.zip"), export).unwrap();
    assert_eq!(
        grades(&class, "export.zip"),
        ["ada 3.0 work.zip/project/bot.sh"]
    );

    // The student tries the same zip at home.
    fs::write(class.path("work.zip"), inner).unwrap();
    let verdict = "ok    work.zip (work.zip/project/bot.sh, in the style of lines)\n";
    assert_eq!(class.run("--check work.zip --rounds 2").ok(), verdict);
}

#[test]
fn a_zip_that_passes_a_limit_fails_its_student_alone() {
    let class = Class::of(&[("ada.sh", PAPER), ("broken.zip", "PK")]);
    let mut deep = zip_of(&[("bot.sh", PAPER)]);
    for _ in 0..3 {
        deep = zip_of(&[("z.zip", deep)]);
    }
    let many: Vec<(String, &str)> = (0..2001).map(|it| (it.to_string(), "")).collect();
    for (name, bytes) in [
        ("deep", deep),
        ("many", zip_of(&many)),
        ("outside", zip_of(&[("../../../../escaped.sh", PAPER)])),
    ] {
        fs::write(class.path(&format!("class/{name}.zip")), bytes).unwrap();
    }
    let large = fs::File::create(class.path("class/large.sh")).unwrap();
    large.set_len(101 << 20).unwrap();

    let grades = grades(&class, "class");
    let causes = [
        "3.0 ada.sh",
        "Zip archive",
        "3 deep",
        "100 MiB",
        "2000 files",
        "outside",
    ];
    assert_eq!(grades.len(), causes.len());
    for (grade, cause) in grades.iter().zip(causes) {
        assert_contains(grade, cause);
    }
    assert!(class.list("tmp").is_empty());
    assert_eq!(class.list(".").len(), 2);
}

#[test]
fn a_link_does_not_bring_in_anothers_file() {
    let class = Class::of(&[("ada/bot.sh", PAPER), ("zed/notes", "")]);
    symlink("../ada/bot.sh", class.path("class/zed/bot.sh")).unwrap();
    let expected = ["ada 3.0 bot.sh", "zed -3.0 has no program, only notes"];
    assert_eq!(grades(&class, "class"), expected);
}

/// Other systems refuse to make such a name.
#[cfg(target_os = "linux")]
#[test]
fn a_name_or_a_file_that_is_not_utf8_runs() {
    use std::{ffi::OsStr, os::unix::ffi::OsStrExt};

    let class = Class::of(&[("ada/notes", "")]);
    let path = class
        .path("class/ada")
        .join(OsStr::from_bytes(b"caf\xe9.sh"));
    fs::write(path, b"[ $(printf '\xe9' | wc -c) = 1 ] && yes paper").unwrap();
    assert_eq!(grades(&class, "class"), ["ada 3.0 caf%E9.sh"]);
}
