//! The strongest bot. It starts each match knowing nothing of its opponent; `docs/champion.md` has
//! the method.
//!
//! Clues are mixed into a dozen forecasts, those are mixed again, and a judge weighs them all.

mod aspect;
mod clues;
mod echo;
mod mixers;
mod panel;
mod ring;
mod tally;
mod vectors;

use clues::Clues;
use mixers::{Bayes, Leaders, Mimic, Mixer, Regression};
use panel::Panel;
use ring::{Hint, MINE, Round, THEIRS, certain, softmax, worth};
use vectors::faded;

use super::{BotRng, Setup, Strategy};
use crate::{
    Throw::{self, Lizard, Paper, Rock, Scissors, Spock},
    Variant,
};

/// How strongly a better throw is preferred. Near-equal ones stay a matter of chance, and so give nothing away.
const GREED: f32 = 200.0;
const FORM_MEMORY: f32 = 0.98;
/// Below this it plays at random, which no opponent can beat, until the losses have faded.
const WORST_FORM: f32 = -10.0;
const JUDGE_FICKLENESS: f32 = 0.002;
const FORECAST_TURN_PRIOR: f32 = 0.02;

pub(super) fn champion(setup: Setup<'_>) -> Result<Box<dyn Strategy>, String> {
    let rng = BotRng::new(setup.seed);
    Ok(match setup.variant {
        Variant::Classic => Box::new(Champion::new([Rock, Paper, Scissors], rng)),
        Variant::LizardSpock => Box::new(Champion::new([Rock, Spock, Paper, Lizard, Scissors], rng)),
    })
}

/// A mixer, with its latest forecast.
struct Forecaster<const N: usize> {
    mixer: Box<dyn Mixer<N>>,
    /// The judge's trust in it at the start.
    prior: f32,
    forecast: Hint<N>,
}

impl<const N: usize> Forecaster<N> {
    fn new(mixer: impl Mixer<N> + 'static, prior: f32) -> Self {
        Self { mixer: Box::new(mixer), prior, forecast: [0.0; N] }
    }

    fn read(&mut self, panel: &Panel<N>) {
        self.forecast = self.mixer.forecast(panel);
    }

    fn learn(&mut self, panel: &Panel<N>, round: Round) {
        self.mixer.learn(panel, self.forecast, round);
    }
}

fn first_stage<const N: usize>() -> Vec<Forecaster<N>> {
    vec![
        // These two learn fastest, so they start with the most trust.
        Forecaster::new(Bayes::new(THEIRS, 0.001), 30.0),
        Forecaster::new(Bayes::new(THEIRS, 0.03), 30.0),
        Forecaster::new(Regression::new(THEIRS, 0.1, 0.9995), 1.0),
        Forecaster::new(Regression::new(THEIRS, 0.13, 0.985), 1.0),
        Forecaster::new(Leaders::new(0.8), 1.0),
        Forecaster::new(Leaders::new(0.93), 1.0),
        Forecaster::new(Leaders::new(0.98), 1.0),
        Forecaster::new(Leaders::new(0.998), 1.0),
        // The rest take the opponent's point of view.
        Forecaster::new(Bayes::new(MINE, 0.01), 1.0),
        Forecaster::new(Regression::new(MINE, 0.1, 0.995), 1.0),
        Forecaster::new(Mimic::new(0.8, 2.5), 1.0),
        Forecaster::new(Mimic::new(0.92, 1.8), 1.0),
        Forecaster::new(Mimic::new(0.985, 0.9), 1.0),
        Forecaster::new(Mimic::new(0.97, 1.25).dropping_losers(), 1.0),
    ]
}

fn second_stage<const N: usize>() -> Vec<Forecaster<N>> {
    vec![
        Forecaster::new(Regression::new(THEIRS, 0.25, 0.999), 2.0),
        Forecaster::new(Regression::new(THEIRS, 0.13, 0.975), 2.0),
        Forecaster::new(Leaders::new(0.93), 1.0),
    ]
}

/// Forecasters, and the panel that they read.
struct Stage<const N: usize> {
    panel: Panel<N>,
    forecasters: Vec<Forecaster<N>>,
}

impl<const N: usize> Stage<N> {
    fn new(turn_prior: f32, forecasters: Vec<Forecaster<N>>) -> Self {
        Self { panel: Panel::new(turn_prior), forecasters }
    }

    fn forecast(&mut self, fill: impl FnOnce(&mut Panel<N>)) {
        self.panel.clear();
        fill(&mut self.panel);
        self.forecasters.iter_mut().for_each(|forecaster| forecaster.read(&self.panel));
    }

    fn fill(&self, next: &mut Panel<N>) {
        self.forecasters.iter().for_each(|forecaster| next.add(forecaster.forecast, forecaster.prior));
    }

    fn learn(&mut self, round: Round) {
        self.forecasters.iter_mut().for_each(|forecaster| forecaster.learn(&self.panel, round));
    }
}

struct Champion<const N: usize> {
    ring: [Throw; N],
    rng: BotRng,
    clues: Clues<N>,
    /// The last is the judge alone.
    stages: [Stage<N>; 3],
    /// Recent rounds won less rounds lost.
    form: f32,
    /// For its next throw.
    odds: [f32; N],
}

impl<const N: usize> Champion<N> {
    fn new(ring: [Throw; N], rng: BotRng) -> Self {
        let stages = [
            Stage::new(clues::TURN_PRIOR, first_stage()),
            Stage::new(FORECAST_TURN_PRIOR, second_stage()),
            Stage::new(FORECAST_TURN_PRIOR, vec![Forecaster::new(Bayes::new(THEIRS, JUDGE_FICKLENESS), 1.0)]),
        ];
        let mut champion = Self { ring, rng, clues: Clues::new(), stages, form: 0.0, odds: [0.0; N] };
        champion.think();
        champion
    }

    fn think(&mut self) {
        let [first, second, judge] = &mut self.stages;
        first.forecast(|panel| self.clues.fill(panel));
        second.forecast(|panel| first.fill(panel));
        judge.forecast(|panel| [&*first, &*second].into_iter().for_each(|stage| stage.fill(panel)));
        let greed = if self.form < WORST_FORM { 0.0 } else { GREED };
        self.odds = softmax(worth(judge.forecasters[0].forecast).map(|worth| worth * greed));
    }
}

impl<const N: usize> Strategy for Champion<N> {
    fn choose(&mut self) -> Throw {
        self.ring[self.rng.by_odds(&self.odds)]
    }

    fn observe(&mut self, mine: Throw, theirs: Throw) {
        let place = |throw| self.ring.iter().position(|&known| known == throw);
        let (Some(mine), Some(theirs)) = (place(mine), place(theirs)) else { return };
        self.stages.iter_mut().for_each(|stage| stage.learn([mine, theirs]));
        self.clues.observe([mine, theirs]);
        self.form = faded(self.form, FORM_MEMORY) + worth(certain::<N>(theirs))[mine];
        self.think();
    }

    fn is_heavy(&self) -> bool {
        true
    }
}
