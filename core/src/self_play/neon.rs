//! The NEON kernel: 128 lanes and a popcount for each byte.
#![allow(unsafe_code)]

use std::arch::{aarch64::*, asm, is_aarch64_feature_detected};

use super::{
    Totals,
    sliced::{
        Groups, Plane,
        popcount::{self, Popcount},
    },
};

/// Proof that this CPU has NEON.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Neon(());

impl Neon {
    pub(super) const LANES: usize = Quadword::LANES;

    pub(super) fn detect() -> Option<Self> {
        is_aarch64_feature_detected!("neon").then_some(Self(()))
    }

    pub(super) fn play(self, state: u64, steps: u64) -> Totals {
        // SAFETY: only `detect` makes a `Self`.
        unsafe { play(state, steps) }
    }
}

#[target_feature(enable = "neon")]
fn play(state: u64, steps: u64) -> Totals {
    popcount::play::<Quadword>(state, steps)
}

/// Private, and used by `play` alone, so its methods run only where the CPU has NEON.
#[derive(Clone, Copy)]
struct Quadword(uint16x8_t);

impl Plane for Quadword {
    const LANES: usize = 128;

    #[inline(always)]
    fn from_groups(groups: &Groups) -> Self {
        // SAFETY: see `Quadword`; `groups` is longer than the 16 bytes read.
        Self(unsafe { vld1q_u16(groups.as_ptr().cast()) })
    }

    #[inline(always)]
    fn to_groups(self) -> Groups {
        let mut groups = [0; 8];
        // SAFETY: see `Quadword`; `groups` is longer than the 16 bytes written.
        unsafe { vst1q_u16(groups.as_mut_ptr().cast(), self.0) };
        groups
    }

    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        // SAFETY: see `Quadword`.
        Self(unsafe { vbicq_u16(self.0, other.0) })
    }

    #[inline(always)]
    fn or(self, other: Self) -> Self {
        // SAFETY: see `Quadword`.
        Self(unsafe { vorrq_u16(self.0, other.0) })
    }

    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        // SAFETY: see `Quadword`.
        Self(unsafe { veorq_u16(self.0, other.0) })
    }
}

// Assembly, because the compiler takes the intrinsics apart, puts them off until the end of the
// step, and spills their inputs meanwhile.
impl Popcount for Quadword {
    #[inline(always)]
    fn falls(before: Self, between: Self, after: Self) -> Self {
        let mut falls = before.0;
        // SAFETY: see `Quadword`; the instruction touches only these registers.
        unsafe {
            asm!(
                "bit {falls:v}.16b, {not_after:v}.16b, {between:v}.16b",
                falls = inout(vreg) falls,
                not_after = in(vreg) vmvnq_u16(after.0),
                between = in(vreg) between.0,
                options(nomem, nostack, preserves_flags),
            );
        }
        Self(falls)
    }

    #[inline(always)]
    fn tally(self, plane: Self) -> Self {
        let mut tally = self.0;
        // SAFETY: see `Quadword`; the instruction touches only these registers.
        unsafe {
            asm!(
                "uadalp {tally:v}.8h, {counts:v}.16b",
                tally = inout(vreg) tally,
                counts = in(vreg) vcntq_u8(vreinterpretq_u8_u16(plane.0)),
                options(nomem, nostack, preserves_flags),
            );
        }
        Self(tally)
    }

    #[inline(always)]
    fn sum_of_tally(self) -> u64 {
        // SAFETY: see `Quadword`.
        unsafe { vaddlvq_u16(self.0) }.into()
    }
}
