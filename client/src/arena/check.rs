//! `--check`: each program plays the same short match twice, to show that it works and repeats.

use std::sync::Arc;

use futures_util::TryStreamExt;
use serde_json::{Value, json};

use super::{
    entrants::Entrant,
    game::{ArenaTerms, Match, MatchResult},
    tournament::{play_all, progress_bar},
};
use crate::{
    console::{self, Failure, counted},
    program::Forfeit,
};

const MOST_ROUNDS: u32 = 50;

enum Verdict {
    Works { repeats: bool },
    Fails { round: usize, forfeit: Forfeit },
}

pub(crate) async fn run(
    programs: Vec<Arc<Entrant>>,
    terms: ArenaTerms,
    jobs: usize,
    json: bool,
) -> Result<(), Failure> {
    let terms = ArenaTerms { rounds: terms.rounds.min(MOST_ROUNDS), ..terms };
    let verdicts = try_out(&programs, terms, jobs).await?;
    let results = programs.iter().zip(&verdicts);
    if json {
        let checks: Vec<Value> = results.map(|(program, verdict)| verdict.json(&program.name)).collect();
        console::json_line(&json!({ "checks": checks }))?;
    } else {
        console::write(results.map(|(program, verdict)| verdict.text(&program.name)).collect::<String>().as_bytes())?;
    }
    match verdicts.iter().filter(|verdict| matches!(verdict, Verdict::Fails { .. })).count() {
        0 => Ok(()),
        failed => Err(Failure::Failed(format!("{failed} of {} failed", counted(programs.len() as u64, "program")))),
    }
}

async fn try_out(programs: &[Arc<Entrant>], terms: ArenaTerms, jobs: usize) -> Result<Vec<Verdict>, Failure> {
    let opponent = Arc::new(Entrant::built_in("random"));
    let games = programs.iter().enumerate().flat_map(|(place, program)| {
        [(); 2].map(|()| (place, Match { entrants: [program.clone(), opponent.clone()], number: 1, terms }))
    });
    let mut matches: Vec<Vec<MatchResult>> = programs.iter().map(|_| Vec::new()).collect();
    let bar = progress_bar(2 * programs.len() as u64);
    let mut results = play_all(games, jobs);
    while let Some((place, _, played)) = results.try_next().await? {
        matches[place].push(played);
        bar.inc(1);
    }
    Ok(matches.iter().map(|twice| Verdict::of(twice)).collect())
}

impl Verdict {
    fn of(matches: &[MatchResult]) -> Self {
        let failure = |played: &MatchResult| {
            Some(Self::Fails { round: played.rounds.len() + 1, forfeit: played.forfeits[0].clone()? })
        };
        let repeats = matches.windows(2).all(|pair| pair[0].rounds == pair[1].rounds);
        matches.iter().find_map(failure).unwrap_or(Self::Works { repeats })
    }

    fn text(&self, name: &str) -> String {
        match self {
            Self::Works { repeats: true } => format!("ok    {name}\n"),
            Self::Works { repeats: false } => {
                format!(
                    "ok    {name}\n  It plays differently from the same seed. To repeat, seed it from RPS_BOT_SEED.\n"
                )
            }
            Self::Fails { round, forfeit } => {
                format!("FAIL  {name}\n  In round {round} it {}.\n{}", forfeit.fault, forfeit.details())
            }
        }
    }

    fn json(&self, name: &str) -> Value {
        match self {
            Self::Works { repeats } => json!({"name": name, "ok": true, "repeats": repeats}),
            Self::Fails { round, forfeit } => json!({
                "name": name,
                "ok": false,
                "round": round,
                "reason": forfeit.fault.to_string(),
                "error_output": forfeit.error_output,
                "hint": forfeit.fault.hint(),
            }),
        }
    }
}
