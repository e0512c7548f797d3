//! The portable kernel: 64 lanes in an ordinary integer.

use super::{
    Totals,
    sliced::{Groups, Plane, adders},
};

pub(super) fn play(state: u64, steps: u64) -> Totals {
    adders::play::<u64>(state, steps)
}

impl Plane for u64 {
    const LANES: usize = 64;

    fn from_groups(groups: &Groups) -> Self {
        groups[0]
    }

    fn to_groups(self) -> Groups {
        [self, 0, 0, 0, 0, 0, 0, 0]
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
}
