//! Means and their 95% intervals. The opponents are fixed, so only the spread among the matches of
//! each pair counts as chance.

use std::ops::Neg;

use statrs::distribution::{ContinuousCDF, StudentsT};

/// What the matches of one pair say.
#[derive(Clone, Copy)]
pub(crate) struct Sample {
    pub(crate) mean: f64,
    /// Of the mean, and not of one match.
    variance: f64,
    freedom: f64,
}

impl Sample {
    pub(crate) fn of(scores: impl ExactSizeIterator<Item = i32> + Clone) -> Self {
        let count = scores.len() as f64;
        let mean = scores.clone().map(f64::from).sum::<f64>() / count;
        let squares: f64 = scores.map(|score| (f64::from(score) - mean).powi(2)).sum();
        Self { mean, variance: squares / (count - 1.0) / count, freedom: count - 1.0 }
    }
}

impl Neg for Sample {
    type Output = Self;

    fn neg(self) -> Self {
        Self { mean: -self.mean, ..self }
    }
}

pub(crate) struct Estimate {
    pub(crate) mean: f64,
    /// Half the width of the interval. One match for each pair gives none.
    pub(crate) margin: Option<f64>,
}

impl Estimate {
    /// The average of independent samples, by Student's t with Welch and Satterthwaite's freedom.
    pub(crate) fn average(samples: impl IntoIterator<Item = Sample>) -> Self {
        let (mut count, mut total, mut variance, mut wobble) = (0.0, 0.0, 0.0, 0.0);
        for sample in samples {
            count += 1.0;
            total += sample.mean;
            variance += sample.variance;
            wobble += sample.variance.powi(2) / sample.freedom;
        }
        let margin = if variance == 0.0 {
            Some(0.0)
        } else {
            let t = StudentsT::new(0.0, 1.0, variance.powi(2) / wobble).ok();
            t.map(|t| t.inverse_cdf(0.975) * variance.sqrt() / count)
        };
        Self { mean: total / count, margin }
    }

    pub(crate) fn could_be_zero(&self) -> bool {
        self.margin.is_none_or(|margin| self.mean.abs() <= margin)
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::StdRng};

    use super::*;

    fn estimate(pairs: &[&[i32]]) -> (f64, Option<f64>) {
        let estimate = Estimate::average(pairs.iter().map(|scores| Sample::of(scores.iter().copied())));
        (estimate.mean, estimate.margin.map(|margin| (margin * 1000.0).round() / 1000.0))
    }

    #[test]
    fn margins_match_the_printed_t_table() {
        assert_eq!(estimate(&[&[1, 3]]), (2.0, Some(12.706)));
        // t is 4.303 with two degrees of freedom, and the standard error is 0.707.
        assert_eq!(estimate(&[&[1, 3], &[101, 103]]), (52.0, Some(3.042)));
        assert_eq!(estimate(&[&[5, 5], &[-9, -9]]), (-2.0, Some(0.0)));
        assert_eq!(estimate(&[&[5], &[7]]), (6.0, None));
    }

    #[test]
    fn nineteen_intervals_in_twenty_hold_the_true_mean() {
        let mut dice = StdRng::seed_from_u64(1);
        let mut sample = |rounds| {
            let scores = [(); 10].map(|()| (0..rounds).map(|_| dice.random_range(-1..=1)).sum());
            Sample::of(scores.into_iter())
        };
        let held = (0..1000).filter(|_| Estimate::average([4, 10, 30].map(&mut sample)).could_be_zero()).count();
        assert!((925..=975).contains(&held), "{held}");
    }
}
