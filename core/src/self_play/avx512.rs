//! The AVX-512 kernel: 512 lanes, ternary logic and a native popcount.
#![allow(unsafe_code)]

use std::arch::x86_64::*;

use super::{
    Totals,
    sliced::{self, Groups, Plane},
};

/// Proof that this CPU has AVX-512 with VPOPCNTDQ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Avx512(());

impl Avx512 {
    pub(super) const LANES: usize = Zmm::LANES;

    pub(super) fn detect() -> Option<Self> {
        (is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512vpopcntdq")).then_some(Self(()))
    }

    pub(super) fn play(self, state: u64, steps: u64) -> Totals {
        // SAFETY: only `detect` makes a `Self`.
        unsafe { play(state, steps) }
    }
}

#[target_feature(enable = "avx512f,avx512vpopcntdq")]
fn play(state: u64, steps: u64) -> Totals {
    sliced::play::<Zmm>(state, steps)
}

/// Private, and used by `play` alone, so its methods run only where the CPU has those features.
#[derive(Clone, Copy)]
struct Zmm(__m512i);

impl Plane for Zmm {
    const LANES: usize = 512;
    const CHEAP_POPCOUNT: bool = true;

    #[inline(always)]
    fn from_groups(groups: &Groups) -> Self {
        // SAFETY: see `Zmm`; `groups` is the 64 bytes read.
        Self(unsafe { _mm512_loadu_si512(groups.as_ptr().cast()) })
    }

    #[inline(always)]
    fn to_groups(self) -> Groups {
        let mut groups = [0; 8];
        // SAFETY: see `Zmm`; `groups` is the 64 bytes written.
        unsafe { _mm512_storeu_si512(groups.as_mut_ptr().cast(), self.0) };
        groups
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        // SAFETY: see `Zmm`.
        Self(unsafe { _mm512_and_si512(self.0, other.0) })
    }

    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        // SAFETY: see `Zmm`.
        Self(unsafe { _mm512_andnot_si512(other.0, self.0) })
    }

    #[inline(always)]
    fn or(self, other: Self) -> Self {
        // SAFETY: see `Zmm`.
        Self(unsafe { _mm512_or_si512(self.0, other.0) })
    }

    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        // SAFETY: see `Zmm`.
        Self(unsafe { _mm512_xor_si512(self.0, other.0) })
    }

    #[inline(always)]
    fn add_popcount(self, bits: Self) -> Self {
        // SAFETY: see `Zmm`.
        Self(unsafe { _mm512_add_epi64(self.0, _mm512_popcnt_epi64(bits.0)) })
    }

    /// A carry is the counter falling from 1 to 0, so it is read off the counter's three values.
    /// That leaves `first` and `second` with one use each, and the compiler folds them into it.
    #[inline(always)]
    fn add_pair(&mut self, first: Self, second: Self) -> Self {
        const BEFORE: i32 = 0b1111_0000;
        const BETWEEN: i32 = 0b1100_1100;
        const AFTER: i32 = 0b1010_1010;
        const FELL: i32 = BEFORE & !BETWEEN | BETWEEN & !AFTER;
        let before = *self;
        let between = before.xor(first);
        *self = between.xor(second);
        // SAFETY: see `Zmm`.
        Self(unsafe { _mm512_ternarylogic_epi64::<FELL>(before.0, between.0, self.0) })
    }
}
