//! What a tournament showed. It is also the JSON.

use serde::Serialize;

use super::{
    estimate::{Estimate, Sample},
    tournament::{Record, Tournament},
};

#[derive(Serialize)]
pub(crate) struct Report {
    /// A string, because many JSON readers round numbers past 2^53.
    pub(crate) seed: String,
    pub(crate) variant: rps_core::Variant,
    pub(crate) rounds: u32,
    pub(crate) matches: u32,
    pub(crate) standings: Vec<Standing>,
}

#[derive(Serialize)]
pub(crate) struct Standing {
    pub(crate) rank: usize,
    pub(crate) name: String,
    pub(crate) mean: f64,
    pub(crate) margin: Option<f64>,
    pub(crate) forfeits: u32,
    /// Those whose mean differs from this one's by no more than chance explains.
    pub(crate) tied_with: Vec<String>,
    pub(crate) worst: Pairing,
    /// Its row of the cross-table, in the order of the standings and without itself.
    pub(crate) against: Vec<Pairing>,
    pub(crate) first_forfeit: Option<Explanation>,
}

#[derive(Clone, Serialize)]
pub(crate) struct Pairing {
    pub(crate) name: String,
    pub(crate) mean: f64,
    margin: Option<f64>,
}

#[derive(Serialize)]
pub(crate) struct Explanation {
    pub(crate) opponent: String,
    pub(crate) round: usize,
    pub(crate) reason: String,
    error_output: Vec<String>,
    hint: Option<&'static str>,
    #[serde(skip)]
    pub(crate) details: String,
}

impl Report {
    pub(crate) fn new(tournament: &Tournament, records: &[Record]) -> Self {
        let table = Table::new(records);
        let name = |place: usize| tournament.entrants[place].name.clone();
        let overall: Vec<Estimate> = (0..records.len()).map(|own| table.overall(own)).collect();
        let mut order: Vec<usize> = (0..records.len()).collect();
        order.sort_by(|&one, &two| overall[two].mean.total_cmp(&overall[one].mean).then(name(one).cmp(&name(two))));
        let standing = |(index, &own): (usize, &usize)| {
            let others = order.iter().copied().filter(|&other| other != own);
            let pairing = |other| {
                let Estimate { mean, margin } = Estimate::average([table.samples[own][other]]);
                Pairing { name: name(other), mean, margin }
            };
            let against: Vec<Pairing> = others.clone().map(pairing).collect();
            let worst = against.iter().min_by(|one, two| one.mean.total_cmp(&two.mean));
            Standing {
                rank: index + 1,
                name: name(own),
                mean: overall[own].mean,
                margin: overall[own].margin,
                forfeits: records[own].forfeits,
                tied_with: others.filter(|&other| table.lead(own, other).could_be_zero()).map(name).collect(),
                worst: worst.expect("a tournament has two entrants").clone(),
                against,
                first_forfeit: records[own].first_forfeit.as_ref().map(|incident| Explanation {
                    opponent: name(incident.fixture.1),
                    round: incident.round,
                    reason: incident.forfeit.fault.to_string(),
                    error_output: incident.forfeit.error_output.clone(),
                    hint: incident.forfeit.fault.hint(),
                    details: incident.forfeit.details(),
                }),
            }
        };
        Self {
            seed: tournament.terms.seed.to_string(),
            variant: tournament.terms.variant,
            rounds: tournament.terms.rounds,
            matches: tournament.matches,
            standings: order.iter().enumerate().map(standing).collect(),
        }
    }
}

impl Standing {
    /// Its mean against each of the standings in turn, with a gap for itself.
    pub(crate) fn row(&self) -> Vec<Option<f64>> {
        let mut row: Vec<_> = self.against.iter().map(|pairing| Some(pairing.mean)).collect();
        row.insert(self.rank - 1, None);
        row
    }
}

struct Table<'a> {
    records: &'a [Record],
    samples: Vec<Vec<Sample>>,
}

impl<'a> Table<'a> {
    fn new(records: &'a [Record]) -> Self {
        let row = |record: &Record| record.scores.iter().map(|scores| Sample::of(scores.iter().copied())).collect();
        Self { records, samples: records.iter().map(row).collect() }
    }

    fn overall(&self, own: usize) -> Estimate {
        Estimate::average((0..self.records.len()).filter(|&other| other != own).map(|other| self.samples[own][other]))
    }

    /// In proportion to how far `one` is ahead of `two`. What one gained in their own matches the
    /// other lost, so those are one sample and not two.
    fn lead(&self, one: usize, two: usize) -> Estimate {
        let shared = self.records[one].scores[two].iter().zip(&self.records[two].scores[one]);
        let others = (0..self.records.len()).filter(|&other| other != one && other != two);
        let apart = others.flat_map(|other| [self.samples[one][other], -self.samples[two][other]]);
        Estimate::average(apart.chain([Sample::of(shared.map(|(first, second)| first - second))]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_bots_are_told_apart_exactly_when_their_own_matches_show_a_winner() {
        // The means are 10 and 13, each with a margin of 12.7.
        for (scores, is_tie) in [([9, 11], true), ([12, 14], false)] {
            let rows = [vec![vec![], scores.to_vec()], vec![scores.map(|score| -score).to_vec(), vec![]]];
            let records = rows.map(|scores| Record { scores, forfeits: 0, first_forfeit: None });
            assert_eq!(Table::new(&records).lead(0, 1).could_be_zero(), is_tie, "{scores:?}");
        }
    }
}
