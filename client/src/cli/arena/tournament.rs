//! The schedule: every pair of entrants plays the same number of matches, or every entrant plays
//! that many against each fixed opponent.

use std::sync::Arc;

use futures_util::{StreamExt, TryStreamExt, stream};

use super::{
    entrants::{Entrant, Field},
    game::{ArenaTerms, Match, MatchResult},
    log::{Log, LogEntry, Settings},
    replay,
    report::Results,
    runner::{Runner, progress_bar},
};
use crate::cli::console::{Failure, counted};

pub(crate) struct Tournament {
    /// The entrants, and then the fixed opponents.
    players: Vec<Arc<Entrant>>,
    terms: ArenaTerms,
    settings: Settings,
}

/// One match of the schedule.
#[derive(Clone, Copy)]
struct Fixture {
    /// The two players' positions in the list of players.
    entrant_indexes: [usize; 2],
    /// Which of this pair's matches it is, counted from 1.
    number: u32,
}

impl Tournament {
    pub(crate) fn new(field: Field, terms: ArenaTerms, matches_per_pair: u32) -> Self {
        let settings = Settings {
            seed: terms.seed.to_string(),
            variant: terms.variant,
            rounds: terms.rounds,
            matches: matches_per_pair,
            entrants: field.entrants.len(),
            against: field.opponents.iter().map(|it| it.name.clone()).collect(),
        };
        Self {
            players: [field.entrants, field.opponents].concat(),
            terms,
            settings,
        }
    }

    pub(crate) fn total_matches(&self) -> u64 {
        self.settings.total_matches()
    }

    /// Plays every match. Each is added to `log` and `results` as it ends, so both hold what was
    /// played even if this future is dropped.
    pub(crate) async fn play(
        &self,
        jobs: usize,
        mut log: Option<&mut Log>,
        results: &mut Results,
    ) -> Result<(), Failure> {
        let runner = Runner::new(jobs);
        let play = async |fixture| -> Result<LogEntry, Failure> {
            let game = self.match_for(fixture);
            let result = runner.play(game.clone()).await?;
            let unrepeatable = [
                replay::differs(&runner, &game, &result, 0).await?,
                replay::differs(&runner, &game, &result, 1).await?,
            ];
            Ok(self.log_entry(fixture, result, unrepeatable))
        };
        let bar = progress_bar(self.total_matches(), "matches");
        let mut forfeits = 0u32;

        // What a program has done bears on its later matches only from the end of a stage. Each
        // stage is twice as long as the one before, so that few cores wait for a stage to end.
        let mut days = self.days().peekable();
        let mut stage_length = 1;
        while days.peek().is_some() {
            let stage = days.by_ref().take(stage_length).flatten();
            let mut ended = stream::iter(stage).map(&play).buffer_unordered(jobs);
            while let Some(entry) = ended.try_next().await? {
                if let Some(log) = &mut log {
                    log.add(&entry)?;
                }
                results.add(&entry).map_err(Failure::Failed)?;
                if entry.forfeits.iter().any(Option::is_some) {
                    forfeits += 1;
                    bar.set_message(format!(", {}", counted(forfeits, "forfeit")));
                }
                bar.inc(1);
            }
            for player in &self.players {
                player.settle();
            }
            stage_length *= 2;
        }
        Ok(())
    }

    /// Whether any program from `--class` has made a throw so far.
    pub(crate) fn has_class_thrown(&self) -> bool {
        self.players
            .iter()
            .any(|entrant| entrant.is_in_class && entrant.has_thrown())
    }

    /// Lists the matches in the order in which they start, as days on which nobody plays more than
    /// twice, apart from a fixed opponent. Every pair plays its first match before any plays its
    /// second, so that a tournament that is stopped early has still compared everyone.
    fn days(&self) -> impl Iterator<Item = Vec<Fixture>> {
        let entrants = self.settings.entrants;
        let mut pairs_by_day: Vec<Vec<[usize; 2]>> = Vec::new();
        if self.settings.against.is_empty() {
            for distance in 1..entrants {
                let pairs = (distance..entrants).map(|two| [two - distance, two]);
                pairs_by_day.push(pairs.collect());
            }
        }
        for opponent in entrants..self.players.len() {
            pairs_by_day.push((0..entrants).map(|one| [one, opponent]).collect());
        }
        (1..=self.settings.matches).flat_map(move |number| {
            let fixture = move |entrant_indexes| Fixture {
                entrant_indexes,
                number,
            };
            let days = pairs_by_day.clone().into_iter();
            days.map(move |pairs| pairs.into_iter().map(fixture).collect())
        })
    }

    fn match_for(&self, fixture: Fixture) -> Match {
        Match {
            entrants: fixture
                .entrant_indexes
                .map(|index| self.players[index].clone()),
            number: fixture.number,
            length: self.terms.rounds,
            is_first_anonymous: !self.settings.against.is_empty(),
            terms: self.terms,
        }
    }

    fn log_entry(
        &self,
        fixture: Fixture,
        result: MatchResult,
        unrepeatable: [bool; 2],
    ) -> LogEntry {
        let entrants = fixture.entrant_indexes.map(|index| &self.players[index]);
        let letters_of = |seat: usize| -> String {
            let throws = result.rounds.iter().map(|round| round[seat]);
            throws.map(|throw| throw.letter()).collect()
        };
        let mut entry = LogEntry {
            bots: entrants.map(|entrant| entrant.name.clone()),
            number: fixture.number,
            scores: [0, 0],
            forfeits: [None, None],
            throws: [letters_of(0), letters_of(1)],
            error_output: [Vec::new(), Vec::new()],
            hints: [None, None],
            unrepeatable,
            labels: Some(entrants.map(|entrant| entrant.label.clone())),
            programs: entrants.map(|entrant| entrant.description.clone()),
            entrant_indexes: fixture.entrant_indexes,
            tournament: Some(self.settings.clone()),
        };
        for (seat, forfeit) in result.forfeits.into_iter().enumerate() {
            if let Some(problem) = forfeit {
                entry.forfeits[seat] = Some(problem.reason);
                entry.error_output[seat] = problem.error_output;
                entry.hints[seat] = problem.hint;
            }
        }
        entry.scores = entry.scores_by_throws(self.terms.rounds);
        entry
    }
}
