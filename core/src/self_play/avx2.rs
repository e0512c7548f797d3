//! The AVX2 kernel: 256 lanes.
#![allow(unsafe_code)]

use std::arch::x86_64::*;

use super::{
    Totals,
    sliced::{Groups, Plane, adders},
};

/// Proof that this CPU has AVX2.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Avx2(());

impl Avx2 {
    pub(super) const LANES: usize = Ymm::LANES;

    pub(super) fn detect() -> Option<Self> {
        is_x86_feature_detected!("avx2").then_some(Self(()))
    }

    pub(super) fn play(self, state: u64, steps: u64) -> Totals {
        // SAFETY: only `detect` makes a `Self`.
        unsafe { play(state, steps) }
    }
}

#[target_feature(enable = "avx2")]
fn play(state: u64, steps: u64) -> Totals {
    adders::play::<Ymm>(state, steps)
}

/// Private, and used by `play` alone, so its methods run only where the CPU has AVX2.
#[derive(Clone, Copy)]
struct Ymm(__m256i);

impl Plane for Ymm {
    const LANES: usize = 256;

    #[inline(always)]
    fn from_groups(groups: &Groups) -> Self {
        // SAFETY: see `Ymm`; `groups` is longer than the 32 bytes read.
        Self(unsafe { _mm256_loadu_si256(groups.as_ptr().cast()) })
    }

    #[inline(always)]
    fn to_groups(self) -> Groups {
        let mut groups = [0; 8];
        // SAFETY: see `Ymm`; `groups` is longer than the 32 bytes written.
        unsafe { _mm256_storeu_si256(groups.as_mut_ptr().cast(), self.0) };
        groups
    }

    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        // SAFETY: see `Ymm`.
        Self(unsafe { _mm256_andnot_si256(other.0, self.0) })
    }

    #[inline(always)]
    fn or(self, other: Self) -> Self {
        // SAFETY: see `Ymm`.
        Self(unsafe { _mm256_or_si256(self.0, other.0) })
    }

    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        // SAFETY: see `Ymm`.
        Self(unsafe { _mm256_xor_si256(self.0, other.0) })
    }
}
