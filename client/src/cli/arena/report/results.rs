//! The sums that are kept of a tournament's matches. Their size grows with the number of pairs, and
//! not with the number of matches.

use std::collections::BTreeMap;

use rps_core::{
    Variant,
    bots::{self, Habit},
};

use super::estimate::Sums;
use crate::cli::arena::{
    entrants::MAX_ENTRANTS,
    log::{Description, LogEntry, Settings},
    problem::Problem,
    tally::Tally,
};

/// How many line segments the plot of a match has, at most.
const MAX_PLOT_STEPS: usize = 100;

/// A bot's index in [`Results::records`].
pub(super) type BotId = usize;

#[derive(Default)]
pub(crate) struct Results {
    pub(super) settings: Settings,
    pub(crate) matches_played: u64,
    pub(super) ids_by_name: BTreeMap<String, BotId>,
    pub(super) records: Vec<Record>,
    keeps_examples: bool,
}

/// One bot's results.
#[derive(Default)]
pub(super) struct Record {
    pub(super) name: String,
    pub(super) label: String,
    pub(super) description: Description,
    pub(super) against: BTreeMap<BotId, HeadToHead>,
    pub(super) is_unrepeatable: bool,
    pub(super) forfeits: u32,
    /// The forfeit that comes first in the schedule. Which match happened to end first would differ
    /// from run to run.
    pub(super) first_forfeit: Option<RecordedForfeit>,
}

/// One bot's results against one opponent.
#[derive(Default)]
pub(super) struct HeadToHead {
    /// The bot's rounds in all the matches.
    pub(super) tally: Tally,
    /// The sums of the bot's scores, with nothing for the rounds that the opponent forfeited.
    pub(super) scores: Sums,
    /// The sums of the bot's lead in each match, which is its score less the opponent's. A lead is
    /// twice the bot's score, unless one forfeited.
    pub(super) leads: Sums,
    pub(super) worst_match: Option<Box<Example>>,
}

pub(crate) struct RecordedForfeit {
    /// The match's number, how far apart its players are among the entrants, and the opponent's
    /// place there, which together sort as the schedule does.
    schedule_order: (u32, usize, usize),
    pub(super) opponent: BotId,
    pub(crate) round: usize,
    pub(crate) problem: Problem,
}

/// One match as one of its bots played it, for the web page to show.
#[derive(Clone)]
pub(super) struct Example {
    /// The final score, with any rounds that the bot forfeited.
    pub(super) score: i64,
    /// Which of the pair's matches it was.
    pub(super) number: u32,
    /// The running score, from round 0 to the last round that was finished.
    pub(super) plot: Vec<PlotPoint>,
    /// The bot's clearest habit in the match, if it showed one.
    pub(super) habit: Option<Habit>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct PlotPoint {
    pub(super) round: u32,
    pub(super) score: i32,
}

impl Results {
    /// `keeps_examples` says whether to keep each pair's worst match. That takes time, and only the
    /// web page shows those matches.
    pub(crate) fn new(keeps_examples: bool) -> Self {
        Self {
            keeps_examples,
            ..Self::default()
        }
    }

    /// Adds a match, or says why it cannot belong with the matches so far.
    pub(crate) fn add(&mut self, entry: &LogEntry) -> Result<(), String> {
        let ids = [self.register(entry, 0)?, self.register(entry, 1)?];
        self.adopt_settings(entry)?;
        entry.verify(&self.settings)?;
        self.matches_played += 1;
        let tallies = [0, 1].map(|seat| entry.tally(seat, self.settings.rounds));
        for seat in [0, 1] {
            let opponent = ids[1 - seat];
            let record = &mut self.records[ids[seat]];
            let head_to_head = record.against.entry(opponent).or_default();
            head_to_head.add(tallies[seat], tallies[1 - seat]);
            if head_to_head.scores.count > self.settings.matches || opponent == ids[seat] {
                let [one, two] = &entry.bots;
                return Err(format!("{one} and {two} have too many matches"));
            }
            if self.keeps_examples {
                let score = tallies[seat].score();
                head_to_head.keep_if_worst(entry, seat, score, self.settings.variant);
            }
            record.is_unrepeatable |= entry.unrepeatable[seat];
            record.add_any_forfeit(entry, seat, opponent);
        }
        Ok(())
    }

    /// The rounds of the bot called `name` against `opponent`, if the two have met.
    pub(in crate::cli::arena) fn tally(&self, name: &str, opponent: &str) -> Option<Tally> {
        let record = &self.records[*self.ids_by_name.get(name)?];
        Some(record.against.get(self.ids_by_name.get(opponent)?)?.tally)
    }

    /// The first forfeit of the bot called `name`, after the name of its opponent in that match.
    pub(crate) fn first_forfeit(&self, name: &str) -> Option<(&str, &RecordedForfeit)> {
        let record = &self.records[*self.ids_by_name.get(name)?];
        let forfeit = record.first_forfeit.as_ref()?;
        Some((&self.records[forfeit.opponent].name, forfeit))
    }

    /// Returns the id of the bot in `seat`, and starts a record for it if it is new.
    fn register(&mut self, entry: &LogEntry, seat: usize) -> Result<BotId, String> {
        let name = &entry.bots[seat];
        if let Some(&id) = self.ids_by_name.get(name) {
            return Ok(id);
        }
        let id = self.records.len();
        if id == MAX_ENTRANTS {
            return Err(format!("the arena takes at most {MAX_ENTRANTS} bots"));
        }
        let labels = entry.labels.as_ref().unwrap_or(&entry.bots);
        self.ids_by_name.insert(name.clone(), id);
        self.records.push(Record {
            name: name.clone(),
            label: labels[seat].clone(),
            description: entry.programs[seat].clone(),
            ..Record::default()
        });
        Ok(id)
    }

    /// Takes the tournament's settings from the first match, and checks later matches against them.
    fn adopt_settings(&mut self, entry: &LogEntry) -> Result<(), String> {
        match &entry.tournament {
            Some(settings) if self.matches_played == 0 => self.settings = settings.clone(),
            Some(settings) if *settings == self.settings => {}
            None if self.settings.seed.is_empty() => self.infer_settings(entry),
            _ => return Err("this match is from another tournament than the first".into()),
        }
        Ok(())
    }

    /// Works the settings out from the matches, since logs from early versions of `rps` do not
    /// state them.
    fn infer_settings(&mut self, entry: &LogEntry) {
        let rounds = entry.rounds(0);
        // A forfeit adds or takes away one point for each round left unplayed. So the gap between
        // the logged score and the score of the logged throws is the number of those rounds.
        if self.matches_played == 0 {
            let unplayed = Tally::of(&rounds).score().abs_diff(entry.scores[0]);
            let length = unplayed.saturating_add(rounds.len() as u64);
            self.settings.rounds = length.try_into().unwrap_or(u32::MAX);
        }
        self.settings.matches = self.settings.matches.max(entry.number);
        self.settings.entrants = self.records.len();
        let is_classic = rounds
            .iter()
            .flatten()
            .all(|&throw| Variant::Classic.allows(throw));
        if !is_classic {
            self.settings.variant = Variant::LizardSpock;
        }
    }
}

impl Record {
    /// Counts the forfeit of the bot in `seat`, if it forfeited this match.
    fn add_any_forfeit(&mut self, entry: &LogEntry, seat: usize, opponent: BotId) {
        let Some(reason) = &entry.forfeits[seat] else {
            return;
        };
        self.forfeits += 1;
        let [one, two] = entry.entrant_indexes;
        let opponents_index = entry.entrant_indexes[1 - seat];
        let schedule_order = (entry.number, one.abs_diff(two), opponents_index);
        if let Some(first) = &self.first_forfeit
            && first.schedule_order <= schedule_order
        {
            return;
        }
        self.first_forfeit = Some(RecordedForfeit {
            schedule_order,
            opponent,
            round: entry.throws[seat].len() + 1,
            problem: Problem {
                reason: reason.clone(),
                error_output: entry.error_output[seat].clone(),
                hint: entry.hints[seat].clone(),
            },
        });
    }
}

impl HeadToHead {
    fn add(&mut self, own: Tally, other: Tally) {
        self.tally += own;
        self.scores.add(own.score());
        self.leads.add(own.score() - other.score());
    }

    /// Keeps this match if it has the lowest score so far. Of two with the same score, the one that
    /// is earlier in the schedule is kept.
    fn keep_if_worst(&mut self, entry: &LogEntry, seat: usize, score: i64, variant: Variant) {
        if let Some(worst) = &self.worst_match
            && (worst.score, worst.number) <= (score, entry.number)
        {
            return;
        }
        self.worst_match = Some(Box::new(Example::new(entry, seat, score, variant)));
    }
}

impl Example {
    /// Sums up a logged match from the side of the bot in `seat`, with its running score thinned to
    /// at most [`MAX_PLOT_STEPS`] steps for plotting.
    fn new(entry: &LogEntry, seat: usize, score: i64, variant: Variant) -> Self {
        let rounds = entry.rounds(seat);
        let rounds_per_step = rounds.len().div_ceil(MAX_PLOT_STEPS).max(1);
        let mut point = PlotPoint::default();
        let mut plot = vec![point];
        for step in rounds.chunks(rounds_per_step) {
            point.round += step.len() as u32;
            point.score += Tally::of(step).score() as i32;
            plot.push(point);
        }
        Self {
            score,
            number: entry.number,
            plot,
            habit: bots::habit(variant, &rounds),
        }
    }
}
