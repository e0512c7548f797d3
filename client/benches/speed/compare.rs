//! Repeating a measurement and printing its median. A subject and its baseline are measured in
//! turn, so that a machine's changing speed affects both alike.

use crate::options::repeats;

/// Repeated measurements of one figure.
struct Sample {
    sorted: Vec<f64>,
}

impl Sample {
    fn new(values: impl IntoIterator<Item = f64>) -> Self {
        let mut sorted: Vec<f64> = values.into_iter().collect();
        sorted.sort_by(f64::total_cmp);
        Self { sorted }
    }

    fn median(&self) -> f64 {
        self.sorted[self.sorted.len() / 2]
    }

    /// The median with `unit` after it, and then the range.
    fn describe(&self, unit: &str) -> String {
        let lowest = self.sorted[0];
        let highest = self.sorted[self.sorted.len() - 1];
        format!("{:.2}{unit} ({lowest:.2} to {highest:.2})", self.median())
    }
}

/// Prints the medians of a subject and its baseline, and the median and range of their ratio, which
/// is taken run by run.
pub(crate) fn ratio(
    label: &str,
    unit: &str,
    mut subject: impl FnMut() -> f64,
    mut baseline: impl FnMut() -> f64,
) {
    ratios([(label, unit)], || [subject()], || [baseline()]);
}

/// Does as [`ratio`] for a measurement that gives several figures, each with a label and a unit.
pub(crate) fn ratios<const N: usize>(
    figures: [(&str, &str); N],
    mut subject: impl FnMut() -> [f64; N],
    mut baseline: impl FnMut() -> [f64; N],
) {
    let mut subject_runs = Vec::new();
    let mut baseline_runs = Vec::new();
    for _ in 0..repeats() {
        subject_runs.push(subject());
        baseline_runs.push(baseline());
    }
    for (figure, (label, unit)) in figures.into_iter().enumerate() {
        let subjects = subject_runs.iter().map(|run| run[figure]);
        let baselines = baseline_runs.iter().map(|run| run[figure]);
        let pairs = subjects.clone().zip(baselines.clone());
        let ratios = Sample::new(pairs.map(|(subject, baseline)| subject / baseline));
        println!(
            "  {label}: {:.2} beside {:.2} {unit} = {}",
            Sample::new(subjects).median(),
            Sample::new(baselines).median(),
            ratios.describe("x")
        );
    }
}

/// Prints the median and range of a measurement that has no baseline.
pub(crate) fn alone(label: &str, unit: &str, mut measure: impl FnMut() -> f64) {
    print_sample(label, unit, (0..repeats()).map(|_| measure()));
}

/// Prints the median and range of values that have been measured already.
pub(crate) fn print_sample(label: &str, unit: &str, values: impl IntoIterator<Item = f64>) {
    let sample = Sample::new(values);
    println!("  {label}: {}", sample.describe(&format!(" {unit}")));
}
