//! `--check`: each program plays a few whole matches and many openings, to show that it works and
//! that a seed repeats its throws. The program's name has no part in this, so a student gets at
//! home the verdict that the teacher will get.

use std::sync::Arc;

use futures_util::{StreamExt, TryStreamExt, stream};
use rps_core::{Throw, Variant};
use serde::Serialize;
use serde_json::{Value, json};

use super::{
    entrants::{Entrant, Field, Kind},
    game::{ArenaTerms, Match, MatchResult},
    problem::Problem,
    replay::UNREPEATABLE,
    report::Results,
    runner::{Runner, progress_bar},
    tally::Tally,
    tournament::Tournament,
};
use crate::cli::console::{self, Failure, counted};

/// The built-in bots of the whole matches. The two against `random` have the same seed, to show
/// whether the program repeats its throws. The match against `rock` catches a program that fails
/// when its opponent never makes one of the throws.
const OPPONENTS: [&str; 3] = ["random", "random", "rock"];
/// How many rounds of a match are played to try an opening.
const OPENING_ROUNDS: u32 = 30;

enum Verdict {
    Works {
        /// Whether the program made the same throws twice from the same seed.
        repeats: bool,
    },
    Fails {
        round: usize,
        opponent: String,
        problem: Problem,
    },
}

/// All that the check found of one program.
struct Finding<'a> {
    program: &'a Entrant,
    verdict: Verdict,
    against: Vec<Record>,
}

/// A program's rounds against one of the fixed opponents.
#[derive(Serialize)]
struct Record {
    name: String,
    #[serde(flatten)]
    tally: Tally,
}

/// One match of the check.
struct Trial {
    opponent: Arc<Entrant>,
    length: u32,
}

pub(crate) struct Check {
    pub(crate) field: Field,
    pub(crate) terms: ArenaTerms,
    /// How many matches a program plays against each fixed opponent.
    pub(crate) matches_per_pair: u32,
}

impl Check {
    /// Prints a verdict on each program, and fails if any program does.
    pub(crate) async fn run(&self, jobs: usize, as_json: bool) -> Result<(), Failure> {
        let programs = &self.field.entrants;
        let runner = Runner::new(jobs);
        let bar = progress_bar(programs.len() as u64, "programs");
        let verdicts: Vec<Verdict> = stream::iter(programs)
            .map(|program| self.judge(program, &runner))
            .buffered(jobs)
            .inspect_ok(|_| bar.inc(1))
            .try_collect()
            .await?;
        drop(bar);

        let results = self.play_fixed_opponents(jobs).await?;
        let findings: Vec<Finding> = programs
            .iter()
            .zip(verdicts)
            .map(|(program, verdict)| self.finding(program, verdict, &results))
            .collect();
        if as_json {
            let checks: Vec<Value> = findings.iter().map(Finding::json).collect();
            console::json_line(&json!({ "checks": checks }))?;
        } else {
            let text: String = findings.iter().map(Finding::text).collect();
            console::write(text.as_bytes())?;
        }

        let failed = findings
            .iter()
            .filter(|finding| matches!(finding.verdict, Verdict::Fails { .. }))
            .count();
        if failed > 0 {
            let total = counted(programs.len() as u64, "program");
            return Err(Failure::Failed(format!("{failed} of {total} failed")));
        }
        Ok(())
    }

    /// Plays the very tournament that the teacher's `--against` plays, so that the marks are the
    /// same, even for a program that fails.
    async fn play_fixed_opponents(&self, jobs: usize) -> Result<Results, Failure> {
        let mut results = Results::new(false);
        if !self.field.opponents.is_empty() {
            for program in &self.field.entrants {
                program.forget_unsettled();
            }
            let tournament = Tournament::new(self.field.clone(), self.terms, self.matches_per_pair);
            tournament.play(jobs, None, &mut results).await?;
        }
        Ok(results)
    }

    /// Adds a program's `results` against the fixed opponents to the verdict of its trials.
    fn finding<'a>(
        &self,
        program: &'a Entrant,
        mut verdict: Verdict,
        results: &Results,
    ) -> Finding<'a> {
        if matches!(verdict, Verdict::Works { .. })
            && let Some((opponent, forfeit)) = results.first_forfeit(&program.name)
        {
            verdict = Verdict::Fails {
                round: forfeit.round,
                opponent: opponent.to_owned(),
                problem: forfeit.problem.clone(),
            };
        }
        let against = self.field.opponents.iter().map(|opponent| Record {
            name: opponent.name.clone(),
            tally: results
                .tally(&program.name, &opponent.name)
                .unwrap_or_default(),
        });
        Finding {
            program,
            verdict,
            against: against.collect(),
        }
    }

    /// The matches that every program plays, in order.
    fn trials(&self) -> Vec<Trial> {
        let rounds = self.terms.rounds;
        let against_built_in = |name: &str, length: u32| Trial {
            opponent: Arc::new(Entrant::built_in(name)),
            length,
        };
        let mut trials = Vec::from(OPPONENTS.map(|name| against_built_in(name, rounds)));
        for letters in openings(self.terms.variant) {
            let length = rounds.min(OPENING_ROUNDS);
            trials.push(against_built_in(&format!("script:{letters}"), length));
        }
        trials
    }

    /// Plays a program's trials until it fails one.
    async fn judge(&self, program: &Arc<Entrant>, runner: &Runner) -> Result<Verdict, Failure> {
        let play = async |trial: Trial| -> Result<(Trial, MatchResult), Failure> {
            let game = Match {
                entrants: [program.clone(), trial.opponent.clone()],
                number: 1,
                length: trial.length,
                is_first_anonymous: true,
                terms: self.terms,
            };
            Ok((trial, runner.play(game).await?))
        };
        let share_of_jobs = (runner.jobs / self.field.entrants.len()).max(1);
        let mut results = stream::iter(self.trials())
            .map(play)
            .buffered(share_of_jobs);

        let mut first_two = Vec::new();
        while let Some((trial, result)) = results.try_next().await? {
            if let [Some(problem), _] = result.forfeits {
                return Ok(Verdict::Fails {
                    round: result.rounds.len() + 1,
                    opponent: trial.opponent.name.clone(),
                    problem,
                });
            }
            if first_two.len() < 2 {
                first_two.push(result.rounds);
            }
        }
        Ok(Verdict::Works {
            repeats: first_two[0] == first_two[1],
        })
    }
}

/// Every way for an opponent to begin: its first three throws, or its first two if there are five
/// to choose from.
fn openings(variant: Variant) -> Vec<String> {
    let throws = variant.throws();
    let length = if variant == Variant::Classic { 3 } else { 2 };
    let mut openings = vec![String::new()];
    for _ in 0..length {
        openings = openings
            .iter()
            .flat_map(|start| {
                throws
                    .iter()
                    .map(move |it| format!("{start}{}", it.letter()))
            })
            .collect();
    }
    openings
}

/// Names an opponent for a student, who may not know the built-in bots that repeat their throws.
fn in_words(opponent: &str) -> String {
    if opponent == "rock" {
        return "an opponent that only throws rock".to_owned();
    }
    let Some(letters) = opponent.strip_prefix("script:") else {
        return opponent.to_owned();
    };
    let throws = letters.chars().filter_map(Throw::from_letter);
    let names: Vec<String> = throws.map(|throw| throw.to_string()).collect();
    format!("an opponent that repeats {}", names.join("-"))
}

impl Finding<'_> {
    /// Words the finding for a terminal. A failure names its round unless the program could not
    /// even start, and names the opponent unless that is the usual one, `random`.
    fn text(&self) -> String {
        let description = &self.program.description;
        let mut heading = self.program.name.clone();
        if let Some(program) = description.program() {
            heading += &format!(" ({program})");
        }
        for note in &description.notes {
            heading += &format!("\n  {note}");
        }
        let mut text = match &self.verdict {
            Verdict::Works { repeats: true } => format!("ok    {heading}\n"),
            Verdict::Works { repeats: false } => format!("ok    {heading}\n  {UNREPEATABLE}\n"),
            Verdict::Fails {
                round,
                opponent,
                problem,
            } => {
                let subject = if matches!(self.program.kind, Kind::Unfit(_)) {
                    "It".to_owned()
                } else if opponent == OPPONENTS[0] {
                    format!("In round {round} it")
                } else {
                    format!("In round {round} against {} it", in_words(opponent))
                };
                let reason = &problem.reason;
                let details = problem.details();
                format!("FAIL  {heading}\n  {subject} {reason}.\n{details}")
            }
        };
        for Record { name, tally } in &self.against {
            text += &format!("  Against {name} it {tally}.\n");
        }
        text
    }

    fn json(&self) -> Value {
        let mut object = match &self.verdict {
            Verdict::Works { repeats } => json!({"ok": true, "repeats": repeats}),
            Verdict::Fails {
                round,
                opponent,
                problem,
            } => json!({
                "ok": false,
                "round": round,
                "opponent": opponent,
                "reason": problem.reason,
                "error_output": problem.error_output,
                "hint": problem.hint,
            }),
        };
        let description = &self.program.description;
        object["name"] = json!(self.program.name);
        object["file"] = json!(description.file);
        object["style"] = json!(description.style);
        object["notes"] = json!(description.notes);
        object["against"] = json!(self.against);
        object
    }
}
