//! The NEON self-play kernel. It runs 128 random generators side by side, one in each bit of a
//! register, and it counts with NEON's popcount of each byte.
#![allow(unsafe_code)]

use std::arch::{aarch64::*, asm, is_aarch64_feature_detected};

use super::{
    sliced::{
        LaneGroups, Plane,
        parity::ParityPlane,
        popcount::{self, Popcount},
    },
    totals::Totals,
};

/// A value of this type proves that the CPU has NEON, because only `detect` can make one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Neon(());

impl Neon {
    pub(super) const LANES: usize = NeonPlane::LANES;

    pub(super) fn detect() -> Option<Self> {
        is_aarch64_feature_detected!("neon").then_some(Self(()))
    }

    /// Counts the games in the `LANES * steps` random words that follow the generator's `state`.
    /// Each lane, a parallel copy of the generator, plays `steps` of them.
    pub(super) fn play(self, state: u64, steps: u64) -> Totals {
        // SAFETY: `self` exists, so `detect` found the features that the function enables.
        unsafe { play_with_features(state, steps) }
    }
}

/// Counts the games in `steps` random words for each of 128 parallel generators. The algorithm that
/// all kernels share is inlined here, and so is compiled with NEON instructions.
#[target_feature(enable = "neon")]
fn play_with_features(state: u64, steps: u64) -> Totals {
    popcount::play::<NeonPlane>(state, steps)
}

/// A SIMD register that holds one bit from each of 128 parallel generators. The type is private and
/// only `play_with_features` uses it, so its methods run only on a CPU that has NEON.
#[derive(Clone, Copy)]
struct NeonPlane(uint16x8_t);

impl Plane for NeonPlane {
    const LANES: usize = 128;

    #[inline(always)]
    fn from_groups(groups: &LaneGroups) -> Self {
        // SAFETY: the CPU has the instruction (see `NeonPlane`), and
        // `groups` is longer than the 16 bytes read.
        Self(unsafe { vld1q_u16(groups.as_ptr().cast()) })
    }

    #[inline(always)]
    fn to_groups(self) -> LaneGroups {
        let mut groups = [0; 8];
        // SAFETY: the CPU has the instruction (see `NeonPlane`), and
        // `groups` is longer than the 16 bytes written.
        unsafe { vst1q_u16(groups.as_mut_ptr().cast(), self.0) };
        groups
    }

    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        // SAFETY: the CPU has the instruction (see `NeonPlane`).
        Self(unsafe { vbicq_u16(self.0, other.0) })
    }

    #[inline(always)]
    fn or(self, other: Self) -> Self {
        // SAFETY: the CPU has the instruction (see `NeonPlane`).
        Self(unsafe { vorrq_u16(self.0, other.0) })
    }

    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        // SAFETY: the CPU has the instruction (see `NeonPlane`).
        Self(unsafe { veorq_u16(self.0, other.0) })
    }
}

// `carries` and `add_popcount` are written in assembly. Given intrinsics, the compiler splits them
// into simpler operations, puts those off until the end of the step, and spills their inputs
// meanwhile.
impl ParityPlane for NeonPlane {
    #[inline(always)]
    fn carries(before: Self, between: Self, after: Self) -> Self {
        // `bit` selects by `between`: where it is set the result is `!after`, and elsewhere
        // `before`.
        let mut carries = before.0;
        // SAFETY: the CPU has the instruction (see `NeonPlane`), and
        // it touches only the registers that are named.
        unsafe {
            asm!(
                "bit {carries:v}.16b, {not_after:v}.16b, {between:v}.16b",
                carries = inout(vreg) carries,
                not_after = in(vreg) vmvnq_u16(after.0),
                between = in(vreg) between.0,
                options(nomem, nostack, preserves_flags),
            );
        }
        Self(carries)
    }
}

impl Popcount for NeonPlane {
    #[inline(always)]
    fn add_popcount(self, plane: Self) -> Self {
        // `uadalp` adds each pair of adjacent bytes of `counts` to one 16-bit counter.
        let mut counters = self.0;
        // SAFETY: the CPU has the instruction (see `NeonPlane`), and
        // it touches only the registers that are named.
        unsafe {
            asm!(
                "uadalp {counters:v}.8h, {counts:v}.16b",
                counters = inout(vreg) counters,
                counts = in(vreg) vcntq_u8(vreinterpretq_u8_u16(plane.0)),
                options(nomem, nostack, preserves_flags),
            );
        }
        Self(counters)
    }

    #[inline(always)]
    fn sum_counters(self) -> u64 {
        // SAFETY: the CPU has the instruction (see `NeonPlane`).
        unsafe { vaddlvq_u16(self.0) }.into()
    }
}
