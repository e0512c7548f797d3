//! The self-play kernel for AVX-512 without a vector popcount, as on Skylake and Cascade Lake. It
//! runs 512 random generators side by side, one in each bit of a register, and it counts with
//! adders of ternary logic.
#![allow(unsafe_code)]

use std::arch::x86_64::*;

use super::{
    sliced::{
        LaneGroups, Plane,
        ternary::{self, Ternary},
    },
    totals::Totals,
};

/// A value of this type proves that the CPU has AVX-512F, because only `detect` can make one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Avx512f(());

impl Avx512f {
    pub(super) const LANES: usize = Avx512Plane::LANES;

    pub(super) fn detect() -> Option<Self> {
        is_x86_feature_detected!("avx512f").then_some(Self(()))
    }

    /// Counts the games in the `LANES * steps` random words that follow the generator's `state`.
    /// Each lane, a parallel copy of the generator, plays `steps` of them.
    pub(super) fn play(self, state: u64, steps: u64) -> Totals {
        // SAFETY: `self` exists, so `detect` found the features that the function enables.
        unsafe { play_with_features(state, steps) }
    }
}

/// Counts the games in `steps` random words for each of 512 parallel generators. The algorithm that
/// all kernels share is inlined here, and so is compiled with AVX-512F instructions.
#[target_feature(enable = "avx512f")]
fn play_with_features(state: u64, steps: u64) -> Totals {
    ternary::play::<Avx512Plane>(state, steps)
}

/// A SIMD register that holds one bit from each of 512 parallel generators. Only the
/// `play_with_features` of this kernel and of `avx512` use the type, so its methods run only on a
/// CPU that has AVX-512F.
#[derive(Clone, Copy)]
pub(super) struct Avx512Plane(pub(super) __m512i);

impl Plane for Avx512Plane {
    const LANES: usize = 512;

    #[inline(always)]
    fn from_groups(groups: &LaneGroups) -> Self {
        // SAFETY: the CPU has the instruction (see `Avx512Plane`), and
        // `groups` is the 64 bytes read.
        Self(unsafe { _mm512_loadu_si512(groups.as_ptr().cast()) })
    }

    #[inline(always)]
    fn to_groups(self) -> LaneGroups {
        let mut groups = [0; 8];
        // SAFETY: the CPU has the instruction (see `Avx512Plane`), and
        // `groups` is the 64 bytes written.
        unsafe { _mm512_storeu_si512(groups.as_mut_ptr().cast(), self.0) };
        groups
    }

    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        // The intrinsic inverts its first operand, so the operands are swapped.
        // SAFETY: the CPU has the instruction (see `Avx512Plane`).
        Self(unsafe { _mm512_andnot_si512(other.0, self.0) })
    }

    #[inline(always)]
    fn or(self, other: Self) -> Self {
        // SAFETY: the CPU has the instruction (see `Avx512Plane`).
        Self(unsafe { _mm512_or_si512(self.0, other.0) })
    }

    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        // SAFETY: the CPU has the instruction (see `Avx512Plane`).
        Self(unsafe { _mm512_xor_si512(self.0, other.0) })
    }

    #[inline(always)]
    fn xor3(self, second: Self, third: Self) -> Self {
        Self::ternary::<{ ternary::XOR3 }>(self, second, third)
    }

    #[inline(always)]
    fn xor_or(self, second: Self, third: Self) -> Self {
        Self::ternary::<{ ternary::XOR_OR }>(self, second, third)
    }
}

impl Ternary for Avx512Plane {
    #[inline(always)]
    fn ternary<const TABLE: i32>(first: Self, second: Self, third: Self) -> Self {
        // SAFETY: the CPU has the instruction (see `Avx512Plane`).
        Self(unsafe { _mm512_ternarylogic_epi64::<TABLE>(first.0, second.0, third.0) })
    }
}
