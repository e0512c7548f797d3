//! `--check`: each program plays a few whole matches and many openings, to show that it works and
//! that a seed repeats its throws. The program's name has no part in this, so a student gets at
//! home the verdict that the teacher will get.

use std::sync::Arc;

use futures_util::{StreamExt, TryStreamExt, stream};
use rps_core::Variant;
use serde::Serialize;
use serde_json::{Value, json};

use super::{
    entrants::{Entrant, Field, Kind},
    game::{ArenaTerms, Match, MatchResult},
    problem::Problem,
    runner::{Runner, progress_bar},
    tally::Tally,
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
        against: Vec<Record>,
    },
    Fails {
        round: usize,
        opponent: String,
        problem: Problem,
    },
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
    number: u32,
    length: u32,
    /// The opponent's place among the fixed opponents, if it is one of them.
    fixed_index: Option<usize>,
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

        let checks = programs.iter().zip(&verdicts);
        if as_json {
            let checks: Vec<Value> = checks
                .map(|(program, verdict)| verdict.json(program))
                .collect();
            console::json_line(&json!({ "checks": checks }))?;
        } else {
            let text: String = checks
                .map(|(program, verdict)| verdict.text(program))
                .collect();
            console::write(text.as_bytes())?;
        }

        let failed = verdicts
            .iter()
            .filter(|verdict| matches!(verdict, Verdict::Fails { .. }))
            .count();
        if failed > 0 {
            let total = counted(programs.len() as u64, "program");
            return Err(Failure::Failed(format!("{failed} of {total} failed")));
        }
        Ok(())
    }

    /// The matches that every program plays, in order.
    fn trials(&self) -> impl Iterator<Item = Trial> {
        let rounds = self.terms.rounds;
        let against_built_in = |name: &str, length: u32| Trial {
            opponent: Arc::new(Entrant::built_in(name)),
            number: 1,
            length,
            fixed_index: None,
        };
        let mut trials = Vec::from(OPPONENTS.map(|name| against_built_in(name, rounds)));
        for letters in openings(self.terms.variant) {
            let length = rounds.min(OPENING_ROUNDS);
            trials.push(against_built_in(&format!("script:{letters}"), length));
        }
        let opponents = self.field.opponents.iter().enumerate();
        let against_fixed = opponents.flat_map(move |(index, opponent)| {
            (1..=self.matches_per_pair).map(move |number| Trial {
                opponent: opponent.clone(),
                number,
                length: rounds,
                fixed_index: Some(index),
            })
        });
        trials.into_iter().chain(against_fixed)
    }

    /// Plays a program's trials until it fails one.
    async fn judge(&self, program: &Arc<Entrant>, runner: &Runner) -> Result<Verdict, Failure> {
        let play = async |trial: Trial| -> Result<(Trial, MatchResult), Failure> {
            let game = Match {
                entrants: [program.clone(), trial.opponent.clone()],
                number: trial.number,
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
        let mut against = Vec::new();
        for opponent in &self.field.opponents {
            against.push(Record {
                name: opponent.name.clone(),
                tally: Tally::default(),
            });
        }
        while let Some((trial, result)) = results.try_next().await? {
            if let [Some(problem), _] = result.forfeits {
                return Ok(Verdict::Fails {
                    round: result.rounds.len() + 1,
                    opponent: trial.opponent.name.clone(),
                    problem,
                });
            }
            if let Some(index) = trial.fixed_index {
                against[index].tally += Tally::of(&result.rounds);
            } else if first_two.len() < 2 {
                first_two.push(result.rounds);
            }
        }
        Ok(Verdict::Works {
            repeats: first_two[0] == first_two[1],
            against,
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

impl Verdict {
    /// Words the verdict on `entrant` for a terminal. A failure names its round unless the program
    /// could not even start, and names the opponent unless that is the usual one, `random`.
    fn text(&self, entrant: &Entrant) -> String {
        let mut name = entrant.name.clone();
        if let Some(program) = entrant.description.program() {
            name += &format!(" ({program})");
        }
        let mut notes = String::new();
        for note in &entrant.description.notes {
            notes += &format!("  {note}\n");
        }
        match self {
            Self::Works { repeats, against } => {
                let mut text = format!("ok    {name}\n{notes}");
                if !repeats {
                    text += "  It plays differently from the same seed. \
                             To repeat, seed it from RPS_BOT_SEED.\n";
                }
                for Record { name, tally } in against {
                    text += &format!("  Against {name} it {tally}.\n");
                }
                text
            }
            Self::Fails {
                round,
                opponent,
                problem,
            } => {
                let subject = if matches!(entrant.kind, Kind::Unfit(_)) {
                    "It".to_owned()
                } else if opponent == OPPONENTS[0] {
                    format!("In round {round} it")
                } else {
                    format!("In round {round} against {opponent} it")
                };
                let reason = &problem.reason;
                let details = problem.details();
                format!("FAIL  {name}\n{notes}  {subject} {reason}.\n{details}")
            }
        }
    }

    fn json(&self, entrant: &Entrant) -> Value {
        let mut object = match self {
            Self::Works { repeats, against } => {
                json!({"ok": true, "repeats": repeats, "against": against})
            }
            Self::Fails {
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
        object["name"] = json!(entrant.name);
        object["file"] = json!(entrant.description.file);
        object["style"] = json!(entrant.description.style);
        object["notes"] = json!(entrant.description.notes);
        object
    }
}
