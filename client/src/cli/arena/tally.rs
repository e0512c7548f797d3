//! Counting a player's rounds.

use std::{fmt, ops::AddAssign};

use rps_core::{Outcome, Throw, quantity::format_count};
use serde::Serialize;

#[derive(Clone, Copy, Default, Serialize)]
pub(super) struct Tally {
    pub(super) won: u64,
    pub(super) lost: u64,
    pub(super) drawn: u64,
}

impl Tally {
    /// Counts the rounds of the player whose throw is first in each.
    pub(super) fn of(rounds: &[[Throw; 2]]) -> Self {
        let mut tally = Self::default();
        for &[mine, theirs] in rounds {
            match mine.against(theirs) {
                Outcome::Win => tally.won += 1,
                Outcome::Loss => tally.lost += 1,
                Outcome::Draw => tally.drawn += 1,
            }
        }
        tally
    }

    /// Rounds won less rounds lost.
    pub(super) fn score(self) -> i64 {
        self.won as i64 - self.lost as i64
    }

    /// The percentage won of the rounds that were not drawn, as freeCodeCamp reckons it.
    pub(super) fn win_rate(self) -> f64 {
        100.0 * self.won as f64 / (self.won + self.lost).max(1) as f64
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.won += other.won;
        self.lost += other.lost;
        self.drawn += other.drawn;
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "won {}, lost {}, drew {} ({:.1}%)",
            format_count(self.won),
            format_count(self.lost),
            format_count(self.drawn),
            self.win_rate()
        )
    }
}
