//! What a student's program cannot do. Each runaway here stops by itself, a little past its limit.

use std::{
    collections::BTreeMap, env::consts::ARCH, net::TcpListener, process::Stdio, time::Instant,
};

use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

use super::*;

/// Checks a program that runs `command`, and returns what the command printed.
fn output_in_sandbox(class: &Class, command: &str, arena: &mut Command) -> String {
    class.write("class/zed.sh", &format!("({command}) >&2; exit 1"));
    let checked = Process::start(arena).finish();
    let checks = &json_lines(&checked.out)[0]["checks"];
    let zed = checks.as_array().unwrap().last().unwrap();
    zed["error_output"].to_string()
}

#[test]
fn a_program_reaches_no_file_but_its_own() {
    let class = Class::of(&[("bob.sh", "yes paper # marker")]);
    class.write("grades", "marker");
    let teachers = class.folder.path().display();
    let mode = || fs::metadata(class.path("grades")).unwrap().permissions();
    let mode_before = mode();
    let attempts = format!(
        "exec 2>/dev/null
        for file in ../*/bob.sh {teachers}/class/bob.sh {teachers}/grades; do
            cat $file; echo yes rock > $file; ln $file hard; ln -s $file soft; cat hard soft
            chmod 777 $file; truncate -s 0 $file; mv $file taken; rm -f $file
        done
        ls .. {teachers}; touch {teachers}/new; cat <&7
        echo own > own; cp own \"$TMPDIR/copy\"; cat ~/copy"
    );
    // The arena itself is started with a file open, as a script may do.
    let arena = class.arena("--class class --check --json --rounds 2");
    let mut shell = Command::new("sh");
    shell.args(["-c", "exec \"$@\" 7<grades", "sh"]);
    shell.arg(arena.get_program()).args(arena.get_args());
    shell
        .current_dir(&class.folder)
        .env("TMPDIR", class.path("tmp"));
    shell.stdout(Stdio::piped()).stderr(Stdio::piped());

    assert_eq!(
        output_in_sandbox(&class, &attempts, &mut shell),
        r#"["own"]"#
    );
    assert_eq!(class.read("class/bob.sh"), "yes paper # marker");
    assert_eq!(class.read("grades"), "marker");
    assert_eq!(mode(), mode_before);
    assert!(!class.path("new").exists());
}

#[test]
fn a_program_learns_nothing_of_other_processes_and_cannot_reach_them() {
    let class = Class::of(&[("ada.txt", "")]);
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let port = listener.local_addr().unwrap().port();
    let mut bystander = Command::new("sleep");
    let mut bystander = bystander.arg("60").spawn().unwrap();
    let other = bystander.id();
    let attempts = format!(
        "exec 2>/dev/null
        cat /proc/$PPID/cmdline /proc/$PPID/environ /proc/{other}/cmdline; ls /proc
        env | grep marker
        kill {other} && echo killed
        bash -c 'echo > /dev/tcp/127.0.0.1/{port}' && echo connected
        setsid -w true && echo escaped
        echo done"
    );
    let mut arena = class.arena("--class class --check --json");
    let output = output_in_sandbox(&class, &attempts, arena.env("ANY_SECRET", "marker"));
    let was_running = bystander.try_wait().unwrap().is_none();
    bystander.kill().unwrap();
    bystander.wait().unwrap();

    assert_eq!(output, r#"["done"]"#);
    assert!(was_running);
    assert!(listener.accept().is_err());
}

#[test]
fn a_students_program_is_in_the_sandbox_as_an_opponent_too() {
    let class = Class::of(&[("zed.sh", "touch \"$TMPDIR/../escaped\" 2>&-; yes rock")]);
    class
        .run("--class class --against class/zed.sh --matches 1")
        .ok();
    assert!(!class.path("escaped").exists());
}

#[test]
fn a_plain_file_is_said_to_run_outside_and_its_folder_runs_inside() {
    let class = Class::of(&[("kit/bot.sh", "touch \"$TMPDIR/../escaped\" 2>&-; yes rock")]);
    class.run("--check class/kit --rounds 2").ok();
    assert!(!class.path("escaped").exists());
    for flags in ["--check", "--against rock"] {
        let ran = class.run(&format!("class/kit/bot.sh --rounds 2 {flags}"));
        ran.fails(0, "runs with your rights");
        ran.fails(0, "give its folder to --check");
    }
}

#[test]
fn a_compiler_is_in_the_sandbox_too() {
    let class = Class::of(&[("ada.rs", "fn main() { loop { println!(\"paper\") } }")]);
    class.write("secret", "paper");
    let secret = class.path("secret");
    let thief = format!("fn main() {{ loop {{ println!(include_str!({secret:?})) }} }}");
    class.write("class/zed.rs", &thief);
    let report = class
        .run("--class class --rounds 2 --matches 1 --json")
        .ok();
    assert_eq!(column(&report, "forfeits"), json!([0, 1]));
    let forfeit = standings(&report)[1]["first_forfeit"].to_string();
    assert_contains(&forfeit, "rustc reported an error, at line 1 of zed.rs");
    assert_contains(&forfeit, "Permission denied");
}

#[test]
fn a_runaway_alone_forfeits_with_the_cause_and_leaves_nothing() {
    let too_much_disk = "kept over 256 MiB or 5,000 files on disk, or hid some";
    for (runaway, reason) in [
        (
            "big=$(head -c 40000000 /dev/zero | tr '\\0' x)",
            "used over 32 MiB of memory",
        ),
        ("truncate -s 200M one two", too_much_disk),
        (
            "exec 3>one 4>two; rm one two; truncate -s 200M /dev/fd/3 /dev/fd/4",
            too_much_disk,
        ),
        (
            "for i in $(seq 270); do sleep 20 & done",
            "ran over 256 processes or threads",
        ),
    ] {
        let is_about_memory = reason.contains("memory");
        let memory = if is_about_memory { "32M" } else { "2G" };
        let program = format!("{runaway}; yes paper");
        let class = Class::of(&[("ada.sh", "yes rock"), ("zed.sh", &program)]);
        let flags = format!("--class class --rounds 5 --matches 1 --memory {memory}");
        let report = class.run(&format!("{flags} --turn-time 1m --json")).ok();
        assert_eq!(column(&report, "mean"), json!([0.0, -5.0]), "{runaway}");
        assert_eq!(column(&report, "forfeits"), json!([0, 1]), "{runaway}");
        assert_eq!(standings(&report)[1]["first_forfeit"]["reason"], reason);
        assert!(class.list("tmp").is_empty());
    }
}

#[test]
fn a_daemon_ends_with_its_match() {
    // The odd length of the sleep tells these processes from any others.
    let seconds = format!("20.{}", std::process::id());
    let daemon = format!("(setsid sleep {seconds} || exec sleep {seconds}) >/dev/null 2>&1 &");
    let class = Class::of(&[("zed.sh", &*format!("{daemon} sleep 0.3; yes rock"))]);
    class.run("--class class --bot rock --matches 1").ok();

    let is_running = || {
        let mut commands = glob::glob("/proc/[0-9]*/cmdline").unwrap().flatten();
        commands.any(|path| fs::read_to_string(path).is_ok_and(|it| it.contains(&seconds)))
    };
    let deadline = Instant::now() + Duration::from_secs(10);
    while is_running() {
        assert!(Instant::now() < deadline, "the daemon outlived the arena");
        thread::sleep(Duration::from_millis(10));
    }
}

#[test]
fn without_a_sandbox_a_class_is_refused_until_the_user_chooses() {
    let class = Class::of(&[("ada.sh", "yes paper")]);
    let on_an_old_kernel = || {
        // This thread and its children find no Landlock.
        let filter = SeccompFilter::new(
            BTreeMap::from([(libc::SYS_landlock_create_ruleset, Vec::new())]),
            SeccompAction::Allow,
            SeccompAction::Errno(libc::ENOSYS as u32),
            ARCH.try_into().unwrap(),
        );
        let filter: BpfProgram = filter.unwrap().try_into().unwrap();
        seccompiler::apply_filter(&filter).unwrap();

        let flags = "--class class --bot rock --rounds 2 --matches 1";
        let refused = class.run(flags);
        refused.fails(2, "--no-sandbox");
        refused.fails(2, "--run");
        class.run(&format!("{flags} --no-sandbox")).ok();
        class.run_wrapped(flags, "env").ok();
        let at_home = class.run("--check class --rounds 2");
        at_home.fails(0, "run with your rights");
    };
    thread::scope(|scope| scope.spawn(on_an_old_kernel).join().unwrap());
}

#[test]
fn a_class_among_the_libraries_is_refused() {
    let class = Class::of(&[("ada.rs", "fn main() {}")]);
    let mut arena = class.arena("--class class --check");
    let refused = Process::start(arena.env("LD_LIBRARY_PATH", class.folder.path())).finish();
    refused.fails(2, "every program could read");
}

#[test]
fn time_spent_waiting_for_a_processor_is_not_the_programs() {
    // It computes for a tenth of a second in its second turn. Ten of these share one processor.
    let slow = "echo paper; read theirs
        while read -r _ _ _ _ _ _ _ _ _ _ _ _ _ user system _ < /proc/$$/stat &&
            [ $((user + system)) -lt 10 ]; do :; done
        echo paper";
    let names: [String; 10] = std::array::from_fn(|index| format!("{index}.sh"));
    let class = Class::of(&names.map(|name| (name, slow)));
    let arena = class.arena("--class class --no-sandbox --rounds 2 --json");
    let mut crowded = Command::new("taskset");
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let (_, allowed) = status.split_once("Cpus_allowed_list:").unwrap();
    let processor = allowed.trim().split(['-', ',', '\n']).next().unwrap();
    crowded.args(["-c", processor]).arg(arena.get_program());
    crowded.args(arena.get_args()).current_dir(&class.folder);
    crowded.args(words(
        "--against rock --matches 1 --jobs 10 --turn-time 300ms",
    ));
    crowded.stdout(Stdio::piped()).stderr(Stdio::piped());
    let report = Process::start(&mut crowded).finish().ok();
    assert_eq!(column(&report, "forfeits"), json!(vec![0; 10]));
}
