//! The round robin: every pair's matches, several at a time.

use std::sync::Arc;

use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use tokio_util::task::AbortOnDropHandle;

use super::{
    entrants::Entrant,
    game::{ArenaTerms, Match, MatchResult},
    log::Log,
};
use crate::{
    console::{Failure, counted},
    program::Forfeit,
};

pub(crate) struct Tournament {
    pub(crate) entrants: Vec<Arc<Entrant>>,
    pub(crate) terms: ArenaTerms,
    /// Between each pair.
    pub(crate) matches: u32,
}

/// How one entrant fared.
pub(crate) struct Record {
    /// Against each entrant, its score in each match. Against itself it has none.
    pub(crate) scores: Vec<Vec<i32>>,
    pub(crate) forfeits: u32,
    /// First in the schedule, which does not depend on timing.
    pub(crate) first_forfeit: Option<Incident>,
}

pub(crate) struct Incident {
    /// The match's number, and the opponent's place in the field.
    pub(crate) fixture: (u32, usize),
    pub(crate) round: usize,
    pub(crate) forfeit: Forfeit,
}

impl Tournament {
    /// How many matches there are in all.
    pub(crate) fn length(&self) -> u64 {
        let entrants = self.entrants.len() as u64;
        entrants * (entrants - 1) / 2 * u64::from(self.matches)
    }

    /// A record for each entrant, in their order.
    pub(crate) async fn play(&self, jobs: usize, mut log: Option<Log>) -> Result<Vec<Record>, Failure> {
        let size = self.entrants.len();
        let mut records: Vec<Record> = (0..size).map(|own| Record::new(own, size, self.matches)).collect();
        let pairs = move || (0..size).flat_map(move |one| (one + 1..size).map(move |two| [one, two]));
        let schedule = (1..=self.matches).flat_map(|number| pairs().map(move |pair| (number, pair)));
        let games = schedule.map(|(number, pair)| {
            (pair, Match { entrants: pair.map(|place| self.entrants[place].clone()), number, terms: self.terms })
        });
        let (bar, mut forfeits) = (progress_bar(self.length()), 0u32);
        let mut results = play_all(games, jobs);
        while let Some((pair, game, played)) = results.try_next().await? {
            log.iter_mut().try_for_each(|log| log.add(&game, &played))?;
            for seat in [0, 1] {
                records[pair[seat]].add((game.number, pair[1 - seat]), &played, seat);
            }
            if played.forfeits.iter().any(Option::is_some) {
                forfeits += 1;
                bar.set_message(format!(", {}", counted(forfeits, "forfeit")));
            }
            bar.inc(1);
        }
        Ok(records)
    }
}

impl Record {
    fn new(own: usize, entrants: usize, matches: u32) -> Self {
        let scores = (0..entrants).map(|other| vec![0; if other == own { 0 } else { matches as usize }]).collect();
        Self { scores, forfeits: 0, first_forfeit: None }
    }

    fn add(&mut self, fixture: (u32, usize), played: &MatchResult, seat: usize) {
        let (number, opponent) = fixture;
        self.scores[opponent][number as usize - 1] = played.scores[seat];
        if let Some(forfeit) = &played.forfeits[seat] {
            self.forfeits += 1;
            if self.first_forfeit.as_ref().is_none_or(|first| fixture < first.fixture) {
                self.first_forfeit =
                    Some(Incident { fixture, round: played.rounds.len() + 1, forfeit: forfeit.clone() });
            }
        }
    }
}

/// Plays `jobs` matches at a time, and yields each with its tag as it ends. Dropping it stops them.
pub(crate) fn play_all<Tag>(
    games: impl Iterator<Item = (Tag, Match)>,
    jobs: usize,
) -> impl Stream<Item = Result<(Tag, Match, MatchResult), Failure>> + Unpin {
    let play = |(tag, game): (Tag, Match)| async move {
        let task = AbortOnDropHandle::new(tokio::spawn(async move { (game.play().await, game) }));
        let (played, game) = task.await.map_err(|error| Failure::Failed(error.to_string()))?;
        Ok((tag, game, played?))
    };
    stream::iter(games).map(play).buffer_unordered(jobs)
}

pub(crate) fn progress_bar(matches: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("[{bar:20}] {human_pos} of {human_len} matches, {eta} left{msg}");
    let bar = ProgressBar::new(matches).with_style(style.expect("a valid template").progress_chars("=> "));
    bar.tick();
    bar.with_finish(ProgressFinish::AndClear)
}
