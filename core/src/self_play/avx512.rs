//! The AVX-512 self-play kernel. It runs 512 random generators side by side, one in each bit of a
//! register, and it counts with the vector popcount.
#![allow(unsafe_code)]

use std::arch::x86_64::*;

use super::{
    avx512f::Avx512Plane,
    sliced::{
        Plane,
        popcount::{self, Popcount},
    },
    totals::Totals,
};

/// A value of this type proves that the CPU has AVX-512F and VPOPCNTDQ, because only `detect` can
/// make one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Avx512(());

impl Avx512 {
    pub(super) const LANES: usize = Avx512Plane::LANES;

    pub(super) fn detect() -> Option<Self> {
        let has_features =
            is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512vpopcntdq");
        has_features.then_some(Self(()))
    }

    /// Counts the games in the `LANES * steps` random words that follow the generator's `state`.
    /// Each lane, a parallel copy of the generator, plays `steps` of them.
    pub(super) fn play(self, state: u64, steps: u64) -> Totals {
        // SAFETY: `self` exists, so `detect` found the features that the function enables.
        unsafe { play_with_features(state, steps) }
    }
}

/// Counts the games in `steps` random words for each of 512 parallel generators. The algorithm that
/// all kernels share is inlined here, and so is compiled with AVX-512 instructions.
#[target_feature(enable = "avx512f,avx512vpopcntdq")]
fn play_with_features(state: u64, steps: u64) -> Totals {
    popcount::play::<Avx512Plane>(state, steps)
}

// Only `play_with_features` above uses these methods, so they run only on a CPU that has VPOPCNTDQ.
impl Popcount for Avx512Plane {
    #[inline(always)]
    fn add_popcount(self, plane: Self) -> Self {
        // SAFETY: the CPU has the instructions (see above).
        Self(unsafe { _mm512_add_epi64(self.0, _mm512_popcnt_epi64(plane.0)) })
    }

    #[inline(always)]
    fn sum_counters(self) -> u64 {
        self.to_groups().iter().sum()
    }
}
