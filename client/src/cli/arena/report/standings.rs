//! Ranking the bots. Serialized, the [`Report`] is what `--json` prints.
//!
//! A bot's mean is over the opponents that never forfeited, so that a crash changes nobody else's.
//! If fewer than two never did, or the opponents are fixed, it is over all of them.

use serde::Serialize;

use super::{
    estimate::{Estimate, ROUNDING_ERROR, Sample},
    results::{BotId, Example, HeadToHead, Record, Results},
};
use crate::cli::arena::{
    log::{Description, Settings},
    problem::Problem,
    replay::UNREPEATABLE,
    tally::Tally,
};

#[derive(Serialize)]
pub(crate) struct Report {
    #[serde(flatten)]
    pub(super) settings: Settings,
    /// How many matches were played, which is fewer than were scheduled if the run was stopped.
    pub(super) played: u64,
    /// The bots that forfeited, and against which results therefore count in no mean.
    pub(super) left_out: Vec<String>,
    /// The programs that were seen to play differently from the same seed.
    pub(super) unrepeatable: Vec<String>,
    /// Every entrant, best first.
    pub(super) standings: Vec<Standing>,
    /// The fixed opponents, which have no rank.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) opponents: Vec<Player>,
}

/// What is told of every bot, whether or not it has a rank.
#[derive(Serialize)]
pub(super) struct Player {
    pub(super) name: String,
    pub(super) label: String,
    #[serde(flatten)]
    pub(super) description: Description,
    pub(super) forfeits: u32,
    pub(super) first_forfeit: Option<FirstForfeit>,
    #[serde(skip)]
    pub(super) matches_played: u32,
}

/// One bot's row in the ranking.
#[derive(Serialize)]
pub(super) struct Standing {
    /// One more than the number of bots with a higher mean, so that equal means share a rank.
    pub(super) rank: usize,
    #[serde(flatten)]
    pub(super) player: Player,
    pub(super) mean: f64,
    /// Half the width of the mean's 95% interval.
    pub(super) margin: Option<f64>,
    /// The bots whose means differ from this bot's by no more than chance explains.
    pub(super) tied_with: Vec<String>,
    /// Of the opponents in this bot's mean, the one against which it does worst.
    pub(super) worst: Pairing,
    /// This bot's results against each of [`Report::columns`], or `None` where they have not met.
    #[serde(serialize_with = "serialize_those_met")]
    pub(super) against: Vec<Option<Pairing>>,
    /// The bot's tier, counted from 1. A tier is a run of bots in the ranking whose means differ
    /// from that of the run's best bot by no more than chance explains.
    #[serde(skip)]
    pub(super) tier: usize,
    /// This bot's lowest-scoring match against its worst opponent. It is kept only when a web page
    /// is to be written.
    #[serde(skip)]
    pub(super) worst_match: Option<Box<Example>>,
}

fn serialize_those_met<S: serde::Serializer>(
    pairings: &[Option<Pairing>],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(pairings.iter().flatten())
}

/// A bot's results against the opponent that is named here.
#[derive(Serialize)]
pub(super) struct Pairing {
    pub(super) name: String,
    #[serde(skip)]
    pub(super) label: String,
    pub(super) mean: f64,
    margin: Option<f64>,
    #[serde(flatten)]
    pub(super) tally: Tally,
}

#[derive(Serialize)]
pub(super) struct FirstForfeit {
    opponent: String,
    #[serde(skip)]
    pub(super) opponent_label: String,
    pub(super) round: usize,
    #[serde(flatten)]
    pub(super) problem: Problem,
}

impl Report {
    pub(crate) fn new(results: &Results) -> Self {
        let fixed_names = &results.settings.against;
        let ids_by_name = &results.ids_by_name;
        let fixed: Vec<BotId> = fixed_names
            .iter()
            .filter_map(|name| ids_by_name.get(name).copied())
            .collect();
        // The bots are in order of name, in which those of equal means are listed.
        let mut ranked: Vec<BotId> = ids_by_name.values().copied().collect();
        ranked.retain(|id| !fixed.contains(id));
        let mut left_out = ranked.clone();
        left_out.retain(|&id| results.records[id].forfeits > 0);
        if !fixed.is_empty() || ranked.len() - left_out.len() < 2 {
            left_out.clear();
        }

        let league = League::new(results, &left_out);
        let means: Vec<f64> = (0..results.records.len())
            .map(|bot| league.overall(bot).mean)
            .collect();
        ranked.sort_by(|&one, &two| means[two].total_cmp(&means[one]));
        let columns = if fixed.is_empty() { &ranked } else { &fixed };
        let name_of = |&id: &BotId| results.records[id].name.clone();
        let unrepeatable = ids_by_name
            .values()
            .filter(|&&id| results.records[id].is_unrepeatable);
        Self {
            settings: results.settings.clone(),
            played: results.matches_played,
            left_out: left_out.iter().map(name_of).collect(),
            unrepeatable: unrepeatable.map(name_of).collect(),
            standings: league.standings(&ranked, columns),
            opponents: fixed.iter().map(|&id| league.player(id)).collect(),
        }
    }

    /// The bots across the top of the cross-table: the fixed opponents, or else the ranking.
    pub(super) fn columns(&self) -> Vec<&Player> {
        if self.opponents.is_empty() {
            self.standings.iter().map(|row| &row.player).collect()
        } else {
            self.opponents.iter().collect()
        }
    }

    /// The entrants, best first, and then the fixed opponents.
    pub(super) fn players(&self) -> impl Iterator<Item = &Player> {
        let entrants = self.standings.iter().map(|row| &row.player);
        entrants.chain(&self.opponents)
    }

    /// Each bot that forfeited, with its first forfeit.
    pub(super) fn forfeiters(&self) -> impl Iterator<Item = (&Player, &FirstForfeit)> {
        self.players()
            .filter_map(|player| Some((player, player.first_forfeit.as_ref()?)))
    }
}

/// The results that count towards the means.
struct League<'a> {
    results: &'a Results,
    /// For each bot, its samples against the opponents that count, in order of their names. The
    /// order of the log's lines therefore cannot change how a sum rounds.
    samples: Vec<Vec<(BotId, Sample)>>,
}

impl<'a> League<'a> {
    fn new(results: &'a Results, left_out: &[BotId]) -> Self {
        let mut samples = Vec::new();
        for record in &results.records {
            let mut met = Vec::new();
            for &other in results.ids_by_name.values() {
                if let Some(pair) = record.against.get(&other) {
                    met.push((other, pair.scores.sample()));
                }
            }
            // If a run is stopped early, a bot may have met only those that are left out.
            if met.iter().any(|(other, _)| !left_out.contains(other)) {
                met.retain(|(other, _)| !left_out.contains(other));
            }
            samples.push(met);
        }
        Self { results, samples }
    }

    fn record(&self, bot: BotId) -> &Record {
        &self.results.records[bot]
    }

    fn head_to_head(&self, own: BotId, other: BotId) -> Option<&HeadToHead> {
        self.record(own).against.get(&other)
    }

    fn overall(&self, bot: BotId) -> Estimate {
        Estimate::average(self.samples[bot].iter().map(|(_, sample)| *sample))
    }

    /// The rows for `ranked`, which is in order of rank, with results against each of `columns`.
    fn standings(&self, ranked: &[BotId], columns: &[BotId]) -> Vec<Standing> {
        let mut standings: Vec<Standing> = Vec::new();
        let mut tier = 0;
        let mut best_of_tier = None;
        for (index, &own) in ranked.iter().enumerate() {
            let overall = self.overall(own);
            let equal = standings
                .last()
                .filter(|above| above.mean - overall.mean < ROUNDING_ERROR);
            let rank = equal.map_or(index + 1, |above| above.rank);
            if equal.is_none() && best_of_tier.is_none_or(|best| !self.are_tied(best, own)) {
                tier += 1;
                best_of_tier = Some(own);
            }
            let worst = self.worst_opponent(own, columns);
            let tied_with = ranked
                .iter()
                .filter(|&&other| other != own && self.are_tied(own, other))
                .map(|&other| self.record(other).name.clone());
            standings.push(Standing {
                rank,
                player: self.player(own),
                mean: overall.mean,
                margin: overall.margin,
                tied_with: tied_with.collect(),
                worst: self.pairing(own, worst).expect("the two have met"),
                against: columns.iter().map(|&it| self.pairing(own, it)).collect(),
                tier,
                worst_match: self.record(own).against[&worst].worst_match.clone(),
            });
        }
        standings
    }

    /// The opponent against which `own` has its lowest mean. Among equals, the first in `order`.
    fn worst_opponent(&self, own: BotId, order: &[BotId]) -> BotId {
        let place = |bot: &BotId| order.iter().position(|other| other == bot);
        let worst = self.samples[own].iter().min_by(|(one, a), (two, b)| {
            let by_mean = a.mean.total_cmp(&b.mean);
            by_mean.then_with(|| place(one).cmp(&place(two)))
        });
        worst.expect("a bot has a record only once it has played").0
    }

    fn pairing(&self, own: BotId, other: BotId) -> Option<Pairing> {
        let head_to_head = self.head_to_head(own, other)?;
        let estimate = Estimate::average([head_to_head.scores.sample()]);
        let opponent = self.record(other);
        Some(Pairing {
            name: opponent.name.clone(),
            label: opponent.label.clone(),
            mean: estimate.mean,
            margin: estimate.margin,
            tally: head_to_head.tally,
        })
    }

    fn player(&self, bot: BotId) -> Player {
        let record = self.record(bot);
        let first_forfeit = record.first_forfeit.as_ref().map(|forfeit| {
            let opponent = self.record(forfeit.opponent);
            FirstForfeit {
                opponent: opponent.name.clone(),
                opponent_label: opponent.label.clone(),
                round: forfeit.round,
                problem: forfeit.problem.clone(),
            }
        });
        let mut description = record.description.clone();
        if record.is_unrepeatable {
            description.notes.push(UNREPEATABLE.to_owned());
        }
        Player {
            name: record.name.clone(),
            label: record.label.clone(),
            description,
            forfeits: record.forfeits,
            first_forfeit,
            matches_played: record.against.values().map(|pair| pair.scores.count).sum(),
        }
    }

    /// Whether chance could explain the difference between two bots' means.
    fn are_tied(&self, one: BotId, two: BotId) -> bool {
        let counts = |own: BotId, other: BotId| self.samples[own].iter().any(|it| it.0 == other);
        let count_each_other = counts(one, two) && counts(two, one);
        // The two means may be over different numbers of opponents. Multiplying each side by the
        // other's number puts them over one denominator.
        let weight_of_one = self.samples[two].len() as f64;
        let weight_of_two = self.samples[one].len() as f64;

        let mut differences = Vec::new();
        for (own, rival, weight) in [(one, two, weight_of_one), (two, one, -weight_of_two)] {
            for &(other, sample) in &self.samples[own] {
                if other != rival || !count_each_other {
                    differences.push(sample.times(weight));
                }
            }
        }
        // In the two bots' matches against each other, one's gain is the other's loss. So those
        // matches are a single sample, and not two independent ones.
        if let Some(head_to_head) = self.head_to_head(one, two).filter(|_| count_each_other) {
            let weight = weight_of_one.midpoint(weight_of_two);
            differences.push(head_to_head.leads.sample().times(weight));
        }
        Estimate::average(differences).could_be_zero()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// The standings after two matches in which one bot scored `scores` against another.
    fn standings_after(scores: [usize; 2]) -> Vec<Standing> {
        let mut results = Results::new(false);
        for (index, score) in scores.into_iter().enumerate() {
            let line = json!({
                "bots": ["a", "b"],
                "match": index + 1,
                "scores": [score, -(score as i64)],
                "forfeits": [null, null],
                "throws": ["p".repeat(score) + &"r".repeat(20 - score), "r".repeat(20)],
            });
            results.add(&serde_json::from_value(line).unwrap()).unwrap();
        }
        Report::new(&results).standings
    }

    #[test]
    fn two_bots_are_told_apart_exactly_when_their_own_matches_show_a_winner() {
        // Two scores that differ by 2 have a margin of 12.7, which exceeds a mean of 10 but not 13.
        let close = standings_after([9, 11]);
        assert_eq!([close[0].tier, close[1].tier], [1, 1]);
        assert_eq!(close[0].tied_with, ["b"]);

        let clear = standings_after([12, 14]);
        assert_eq!([clear[0].tier, clear[1].tier], [1, 2]);
        assert!(clear[0].tied_with.is_empty());
    }
}
