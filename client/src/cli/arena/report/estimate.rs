//! Mean scores and their 95% confidence intervals.
//!
//! The opponents are fixed rather than drawn at random, so only the spread among the matches of
//! each pair counts as chance.

use statrs::distribution::{ContinuousCDF, StudentsT};

/// A two-sided 95% interval leaves 2.5% of the distribution above it.
const UPPER_QUANTILE: f64 = 0.975;
/// More than a sum of means can be off by, and less than two different means can differ by.
pub(super) const ROUNDING_ERROR: f64 = 1e-9;

/// Running sums of one pair's scores. They are integers, so the order in which matches end cannot
/// change how they round.
#[derive(Default)]
pub(super) struct Sums {
    pub(super) count: u32,
    total: i64,
    total_of_squares: i128,
}

impl Sums {
    pub(super) fn add(&mut self, score: i64) {
        self.count += 1;
        self.total += score;
        self.total_of_squares += i128::from(score).pow(2);
    }

    /// Returns the mean of the scores so far, with the variance of that mean.
    pub(super) fn sample(&self) -> Sample {
        let count = f64::from(self.count);
        // The sum of squared deviations is (n Σx² - (Σx)²) / n, whose numerator is exact.
        let numerator =
            self.total_of_squares * i128::from(self.count) - i128::from(self.total).pow(2);
        let squared_deviations = numerator as f64 / count;
        let degrees_of_freedom = count - 1.0;
        Sample {
            mean: self.total as f64 / count,
            variance_of_mean: squared_deviations / degrees_of_freedom / count,
            degrees_of_freedom,
        }
    }
}

/// The statistics of one pair's matches.
#[derive(Clone, Copy)]
pub(super) struct Sample {
    pub(super) mean: f64,
    /// The square of the mean's standard error. It is NaN for a single match, which says nothing of
    /// the spread.
    variance_of_mean: f64,
    degrees_of_freedom: f64,
}

impl Sample {
    /// The statistics that the matches would have with every score multiplied by `factor`.
    pub(super) fn times(self, factor: f64) -> Self {
        Self {
            mean: self.mean * factor,
            variance_of_mean: self.variance_of_mean * factor.powi(2),
            ..self
        }
    }
}

/// A mean with its confidence interval.
pub(super) struct Estimate {
    /// The mean is NaN if there were no samples.
    pub(super) mean: f64,
    /// Half the width of the interval, or `None` if some pair has played only one match.
    pub(super) margin: Option<f64>,
}

impl Estimate {
    /// Averages independent samples. The interval is by Student's t, with the degrees of freedom
    /// from the Welch-Satterthwaite equation.
    pub(super) fn average(samples: impl IntoIterator<Item = Sample>) -> Self {
        let mut count = 0.0;
        let mut total = 0.0;
        let mut variance = 0.0;
        let mut welch_denominator = 0.0;
        for sample in samples {
            count += 1.0;
            total += sample.mean;
            variance += sample.variance_of_mean;
            welch_denominator += sample.variance_of_mean.powi(2) / sample.degrees_of_freedom;
        }
        let margin = if variance == 0.0 && count > 0.0 {
            Some(0.0)
        } else {
            let degrees_of_freedom = variance.powi(2) / welch_denominator;
            critical_t(degrees_of_freedom).map(|t| t * variance.sqrt() / count)
        };
        Self {
            mean: total / count,
            margin,
        }
    }

    /// Whether the interval holds zero. With no interval, zero cannot be ruled out.
    pub(super) fn could_be_zero(&self) -> bool {
        self.margin
            .is_none_or(|margin| self.mean.abs() <= margin + ROUNDING_ERROR)
    }
}

/// How many standard errors a 95% interval reaches to each side, or `None` if the degrees of
/// freedom are NaN.
fn critical_t(degrees_of_freedom: f64) -> Option<f64> {
    let distribution = StudentsT::new(0.0, 1.0, degrees_of_freedom).ok()?;
    Some(distribution.inverse_cdf(UPPER_QUANTILE))
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::StdRng};

    use super::*;

    fn sample_of(scores: &[i64]) -> Sample {
        let mut sums = Sums::default();
        for &score in scores {
            sums.add(score);
        }
        sums.sample()
    }

    /// The mean over the pairs' scores, and its margin to three decimals.
    fn mean_and_margin(pairs: &[&[i64]]) -> (f64, Option<f64>) {
        let estimate = Estimate::average(pairs.iter().map(|scores| sample_of(scores)));
        let margin = estimate.margin.map(|margin| (margin * 1e3).round() / 1e3);
        (estimate.mean, margin)
    }

    #[test]
    fn margins_match_the_printed_t_table() {
        assert_eq!(mean_and_margin(&[&[1, 3]]), (2.0, Some(12.706)));
        // With two degrees of freedom t is 4.303, and the standard error here is 0.707.
        assert_eq!(
            mean_and_margin(&[&[1, 3], &[101, 103]]),
            (52.0, Some(3.042))
        );
        assert_eq!(mean_and_margin(&[&[5, 5], &[-9, -9]]), (-2.0, Some(0.0)));
        assert_eq!(mean_and_margin(&[&[5], &[7]]), (6.0, None));
    }

    /// Ten matches of pure luck, whose true mean is zero.
    fn random_sample(rng: &mut StdRng, rounds: u32) -> Sample {
        let mut sums = Sums::default();
        for _ in 0..10 {
            let score: i32 = (0..rounds).map(|_| rng.random_range(-1..=1)).sum();
            sums.add(score.into());
        }
        sums.sample()
    }

    #[test]
    fn nineteen_intervals_in_twenty_hold_the_true_mean() {
        let mut rng = StdRng::seed_from_u64(1);
        let mut held = 0;
        for _ in 0..1000 {
            let samples = [4, 10, 30].map(|rounds| random_sample(&mut rng, rounds));
            if Estimate::average(samples).could_be_zero() {
                held += 1;
            }
        }
        assert!((925..=975).contains(&held), "{held}");
    }
}
