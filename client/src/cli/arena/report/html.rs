//! The report as one web page, with no script and nothing to fetch.
//!
//! This module works out the values that the template `report.html` shows. The template escapes
//! all text.

use minijinja::{Environment, Value, context};

use super::{
    results::{Example, PlotPoint},
    standings::{Pairing, Player, Report, Standing},
    text::{caveat_on_seed, heading, margin, rule_for_forfeits, signed},
};

/// The size of a match's plot, in the units of the template's SVG.
const PLOT_WIDTH: u32 = 300;
const PLOT_HEIGHT: i64 = 100;

pub(super) fn page(report: &Report) -> Result<String, minijinja::Error> {
    let table = &report.standings;
    let scale = Scale::fitting(table);
    let bot = |standing: &Standing| bot_values(standing, &scale, report.settings.rounds);

    let values = context! {
        heading => heading(report),
        has_intervals => table.iter().all(|standing| standing.margin.is_some()),
        zero => scale.position(0.0),
        ranked => table.iter().map(bot).collect::<Value>(),
        opponents => report.opponents.iter().map(player_values).collect::<Value>(),
        forfeiters => report.forfeiters().count(),
        rule_for_forfeits => rule_for_forfeits(report),
        caveat_on_seed => caveat_on_seed(report),
    };
    Environment::new().render_named_str("report.html", include_str!("report.html"), values)
}

/// The ranges of scores that the ranking's bars and the heat map's colours have to cover.
struct Scale {
    lowest: f64,
    highest: f64,
    /// The largest mean, won or lost, of any one pair.
    largest_pair_mean: f64,
}

impl Scale {
    fn fitting(table: &[Standing]) -> Self {
        // The scale spans at least -1 to 1, so that a table of draws does not divide by zero.
        let mut scale = Self {
            lowest: -1.0,
            highest: 1.0,
            largest_pair_mean: 1.0,
        };
        for standing in table {
            let margin = standing.margin.unwrap_or(0.0);
            scale.lowest = scale.lowest.min(standing.mean - margin);
            scale.highest = scale.highest.max(standing.mean + margin);
            for Pairing { mean, .. } in standing.against.iter().flatten() {
                scale.largest_pair_mean = scale.largest_pair_mean.max(mean.abs());
            }
        }
        scale
    }

    /// Where a score lies along a bar, as a percentage with one decimal.
    fn position(&self, score: f64) -> f64 {
        let per_mille = 1000.0 * (score - self.lowest) / (self.highest - self.lowest);
        per_mille.round() / 10.0
    }

    /// The strength of colour, as a percentage, for a heat map cell that shows one bot's `mean`
    /// score against another. The square root keeps small wins visible beside very large ones.
    fn heat(&self, mean: f64) -> u8 {
        (100.0 * (mean.abs() / self.largest_pair_mean).sqrt()) as u8
    }
}

/// What the page shows of an entrant and of a fixed opponent alike.
fn player_values(player: &Player) -> Value {
    let forfeit = player.first_forfeit.as_ref();
    context! {
        name => player.name,
        label => player.label,
        program => player.description.program(),
        notes => player.description.notes,
        forfeits => player.forfeits,
        played => player.matches_played,
        first_forfeit => forfeit,
        first_forfeit_opponent => forfeit.map(|forfeit| &forfeit.opponent_label),
    }
}

/// All that the page shows of one entrant.
fn bot_values(standing: &Standing, scale: &Scale, rounds: u32) -> Value {
    let reach = standing.margin.unwrap_or(0.0);
    let cells: Value = standing
        .against
        .iter()
        .map(|cell| cell.as_ref().map(|it| heat_map_cell(it, scale)))
        .collect();
    let worst_match = standing.worst_match.as_ref();
    context! {
        rank => standing.rank,
        tier => standing.tier,
        mean => signed(standing.mean, 1),
        margin => margin(standing),
        interval_start => scale.position(standing.mean - reach),
        mean_position => scale.position(standing.mean),
        interval_end => scale.position(standing.mean + reach),
        cells => cells,
        worst => standing.worst.label,
        worst_mean => signed(standing.worst.mean, 1),
        worst_match => worst_match.and_then(|example| plot_values(example, rounds)),
        ..player_values(&standing.player)
    }
}

fn heat_map_cell(pairing: &Pairing, scale: &Scale) -> Value {
    let mean = pairing.mean;
    context! {
        tally => pairing.tally,
        win_rate => format!("{:.1}", pairing.tally.win_rate()),
        text => signed(mean, 0),
        wins => mean > 0.0,
        heat => scale.heat(mean),
    }
}

/// The plot of the score through a match of `rounds` rounds, or `None` if no round was played.
fn plot_values(example: &Example, rounds: u32) -> Option<Value> {
    let end: &PlotPoint = example.plot.last()?;
    if end.round == 0 {
        return None;
    }
    let scores = example.plot.iter().map(|point| i64::from(point.score));
    let low = scores.clone().min()?.min(example.score);
    let high = scores.max()?;
    // In SVG, y grows downwards.
    let y_of = |score: i64| PLOT_HEIGHT * (high - score) / (high - low).max(1);
    let x_of = |round: u32| PLOT_WIDTH * round / rounds;

    let mut points = String::new();
    for point in &example.plot {
        points += &format!("{},{} ", x_of(point.round), y_of(point.score.into()));
    }
    Some(context! {
        points => points,
        last_x => x_of(end.round),
        last_y => y_of(end.score.into()),
        final_y => y_of(example.score),
        zero => y_of(0),
        low => low,
        high => high,
        rounds => rounds,
        played => end.round,
        forfeited => i64::from(end.score) - example.score,
        number => example.number,
        score => signed(example.score as f64, 0),
        habit => example.habit.map(|habit| habit.to_string()),
    })
}
