//! The portable kernel: 64 lanes in an ordinary integer.

use super::{
    Totals,
    sliced::{self, Groups, Plane},
};

pub(super) fn play(state: u64, steps: u64) -> Totals {
    sliced::play::<u64>(state, steps)
}

impl Plane for u64 {
    const LANES: usize = 64;
    const CHEAP_POPCOUNT: bool = false;

    fn from_groups(groups: &Groups) -> Self {
        groups[0]
    }

    fn to_groups(self) -> Groups {
        [self, 0, 0, 0, 0, 0, 0, 0]
    }

    fn and(self, other: Self) -> Self {
        self & other
    }

    fn and_not(self, other: Self) -> Self {
        self & !other
    }

    fn or(self, other: Self) -> Self {
        self | other
    }

    fn xor(self, other: Self) -> Self {
        self ^ other
    }

    fn add_popcount(self, bits: Self) -> Self {
        self + u64::from(bits.count_ones())
    }
}
