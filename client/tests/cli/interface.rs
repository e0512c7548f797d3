//! Checks what scripts rely on against `interface.txt`: commands, flags, variables, JSON keys and CSV
//! headers. The test runs `rps` in every way that prints JSON, and makes a line for each thing it finds.

use std::{collections::BTreeSet, fs};

use serde_json::Value;

use crate::harness::*;

const COMMITTED: &str = include_str!("interface.txt");

/// The flags that every command has. They are listed once, under `rps`.
const GLOBAL_FLAGS: [&str; 6] = [
    "--server",
    "--tls-ca",
    "--shared-key",
    "--player-token",
    "--guest",
    "--help",
];

const SCENARIO: &str = "
[[workload]]
kind = 'bot'
rounds = 2

[[workload]]
kind = 'enumerate'
sequences = 9

[[workload]]
kind = 'self-play'
games = 9
";

#[test]
fn flags_variables_and_output_keys_are_those_of_the_committed_list() {
    let mut found = Interface::default();
    found.add_global_flags();
    found.add_command("rps");
    found.add_variables();
    found.add_matches_and_records();
    found.add_tournament();
    found.add_free_for_all();
    found.add_json("bots", &run("bots --json").ok());
    found.add_json("self-play", &run("self-play --games 100 --json").ok());
    found.add_arena();
    found.add_load();

    let committed: BTreeSet<String> = COMMITTED.lines().map(String::from).collect();
    let gone = lines_missing_from(&found.lines, &committed);
    assert!(
        gone.is_empty(),
        "scripts rely on these, so they must stay:\n{gone}"
    );
    let new = lines_missing_from(&committed, &found.lines);
    assert!(
        new.is_empty(),
        "add these to interface.txt, as a promise to keep them:\n{new}"
    );
}

/// Returns, as text, the lines of `wanted` that `list` lacks.
fn lines_missing_from(list: &BTreeSet<String>, wanted: &BTreeSet<String>) -> String {
    let mut text = String::new();
    for line in wanted.difference(list) {
        text += &format!("{line}\n");
    }
    text
}

/// The lines of `interface.txt` that today's `rps` calls for.
#[derive(Default)]
struct Interface {
    lines: BTreeSet<String>,
}

impl Interface {
    fn add(&mut self, line: String) {
        self.lines.insert(line);
    }

    fn add_global_flags(&mut self) {
        let help_of_any_command = run("bots -h").ok();
        for flag in GLOBAL_FLAGS {
            assert!(help_of_any_command.contains(flag), "{flag}");
            self.add(format!("flag rps {flag}"));
        }
    }

    /// Adds the flags and subcommands in the help of `command`, such as "rps account".
    fn add_command(&mut self, command: &str) {
        let arguments = command.trim_start_matches("rps");
        let help = run(&format!("{arguments} -h")).ok();
        let mut section = "";
        for line in help.lines() {
            // A heading has no indent. A subcommand has two spaces, and so has a flag with a short
            // form. Any other flag has six.
            let indent = line.len() - line.trim_start().len();
            match (section, indent) {
                (_, 0) => section = line,
                ("Commands:", 2) => self.add_subcommand(command, words(line)[0]),
                ("Examples:", _) => {}
                (_, 2 | 6) => self.add_flag(command, line),
                _ => {}
            }
        }
    }

    fn add_subcommand(&mut self, parent: &str, name: &str) {
        if name == "help" {
            return;
        }
        let command = format!("{parent} {name}");
        self.add(format!("command {command}"));
        // The server's tests have their own list of its flags.
        if command != "rps serve" {
            self.add_command(&command);
        }
    }

    /// Adds the long flag that a line of help describes, unless `rps` itself has that flag.
    fn add_flag(&mut self, command: &str, help_line: &str) {
        for word in help_line.split_whitespace().take(2) {
            if word.starts_with("--") && !self.lines.contains(&format!("flag rps {word}")) {
                self.add(format!("flag {command} {word}"));
            }
        }
    }

    /// Finds the variables in the source, because the help leaves out those that have no flag.
    fn add_variables(&mut self) {
        for path in glob::glob("src/**/*.rs").unwrap() {
            let source = fs::read_to_string(path.unwrap()).unwrap();
            for after_prefix in source.split("\"RPS_").skip(1) {
                let (name, _rest) = after_prefix.split_once('"').unwrap();
                let is_variable = name.chars().all(|c| c.is_ascii_uppercase() || c == '_');
                if is_variable {
                    self.add(format!("variable RPS_{name}"));
                }
            }
        }
    }

    /// Adds every key in some lines of JSON. Each kind of event is listed apart.
    fn add_json(&mut self, name: &str, output: &str) {
        for value in json_lines(output) {
            let prefix = match value["event"].as_str() {
                Some(event) => format!("json {name} {event} "),
                None => format!("json {name} "),
            };
            self.add_value(&prefix, &value);
        }
    }

    /// Adds the path and the type of every value inside `value` that is not null.
    fn add_value(&mut self, path: &str, value: &Value) {
        match value {
            Value::Object(fields) => {
                for (key, field) in fields {
                    self.add_value(&format!("{path}.{key}"), field);
                }
            }
            Value::Array(items) => {
                for item in items {
                    self.add_value(&format!("{path}[]"), item);
                }
            }
            Value::Null => {}
            Value::Bool(_) => self.add(format!("{path} boolean")),
            Value::String(_) => self.add(format!("{path} string")),
            Value::Number(number) if number.is_f64() => self.add(format!("{path} number")),
            Value::Number(_) => self.add(format!("{path} integer")),
        }
    }

    fn add_matches_and_records(&mut self) {
        let server = Server::start("");
        let as_ada = self.sign_up(&server, "Ada");
        let as_bo = self.sign_up(&server, "Bo");

        // The guest leaves in the last round, so that the host is sent a `presence` event.
        let mut host = server.spawn(&format!("host --first-to 2 {as_ada}"));
        let waiting = host.event("waiting");
        let mut guest = server.spawn(&format!("join {} {as_bo}", string(&waiting["code"])));
        let started = host.event("started");
        guest.write("r r s\n");
        host.write("r p\n");
        while guest.event("accepted")["round"] != 3 {}
        guest.kill();
        let presence = host.event("presence");
        let rest = host.write("r\n").finish().out;
        self.add_json(
            "match",
            &format!("{waiting}\n{started}\n{presence}\n{rest}"),
        );

        let recorded = server.run(&format!("play --throws rps {as_ada}")).ok();
        self.add_json("match", &recorded);
        self.add_json("match", &run("play --throws r --json").ok());
        self.add_json(
            "match",
            &run("play --bot frequency --throws rr --json").ok(),
        );

        let replay = format!("replay {}", string(&started["match_id"]));
        for command in ["history", "stats", "leaderboard", &replay] {
            let output = server.run(&format!("{command} {as_ada}")).ok();
            self.add_json(words(command)[0], &output);
        }

        // Which of the later events has `time_left` depends on timing, so only that of `started` counts.
        self.lines
            .retain(|line| !line.ends_with(".time_left number") || line.contains("started"));
    }

    /// Makes an account, and returns the flags that run a command as that account with JSON output.
    fn sign_up(&mut self, server: &Server, name: &str) -> String {
        let account = server.sign_up_with(name, "");
        self.add_json("signup", &account.to_string());
        format!("--json --player-token {}", string(&account["player_token"]))
    }

    fn add_tournament(&mut self) {
        let server = Server::start("");
        let mut host = server.spawn("tournament --json --players 2 --first-to 1 --pause 0");
        let code = string(&host.event("tournament")["code"]);
        let _loser = server.spawn(&format!("join {code} --throws r"));
        let _winner = server.spawn(&format!("join {code} --throws p"));
        self.add_json("tournament", &host.wait().out);
    }

    fn add_free_for_all(&mut self) {
        let server = Server::start("");
        let flags = "--rounds 1 --players 2 --pause 0 --play --throws p --json";
        let mut host = server.spawn(&format!("tournament --format free-for-all {flags}"));
        let code = string(&host.event("tournament")["code"]);
        let mut loser = server.spawn(&format!("join {code} --json"));
        // The round stays open until it has been printed, so that its number is among the keys.
        let open_round = loop {
            let state = loser.event("tournament");
            if !state["round"].is_null() {
                break state;
            }
        };
        loser.write("r\n");
        self.add_json("tournament", &format!("{open_round}\n{}", host.wait().out));
    }

    fn add_arena(&mut self) {
        // A program that forfeits brings out the keys that describe a fault.
        let failing_program = ["--program", "echo oops 1>&2"];

        let folder = tempfile::tempdir().unwrap();
        let log = folder.path().join("log");
        let mut arena = rps(&words("arena --bot rock --bot rock --bot cycle"));
        arena.args(words("--rounds 9 --matches 2 --seed 1 --json"));
        arena.args(failing_program).arg("--log").arg(&log);
        self.add_json("arena", &run_command(&mut arena).out);
        self.add_json("arena-log", &fs::read_to_string(log).unwrap());

        let mut check = rps(&words("arena --check --json --rounds 1"));
        check.args(["--program", "echo rock"]).args(failing_program);
        self.add_json("arena-check", &run_command(&mut check).out);

        let table = run("arena --bot rock --bot cycle --rounds 9 --seed 1 --csv").ok();
        let headers = table.lines().next().unwrap();
        for (index, header) in headers.split(',').enumerate() {
            self.add(format!("csv arena {:02} {header}", index + 1));
        }
    }

    fn add_load(&mut self) {
        let folder = tempfile::tempdir().unwrap();
        let scenario = folder.path().join("all.toml");
        fs::write(&scenario, SCENARIO).unwrap();

        let mut load = rps(&words("load --local --json --duration 1s --drain 1m"));
        // No machine keeps this rate, so the report always has a warning as well as a threshold.
        load.args(words("--streams 1 --rate 1e8 --max-p99 1h"));
        load.arg("--scenario").arg(scenario);
        self.add_json("load", &run_command(&mut load).out);
    }
}
