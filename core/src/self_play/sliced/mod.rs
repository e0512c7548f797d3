//! The bit-sliced algorithm that every kernel runs, written once over the [`Plane`] trait.
//!
//! # Bit slicing
//!
//! An ordinary loop keeps one generator's 64-bit word in a register. Bit slicing turns that on its
//! side. Each bit position of a register is a *lane*, which runs a generator of its own over its
//! own stretch of the one sequence. A *plane* is a register that holds the same bit of every lane's
//! word, so 64 planes hold a word for each lane:
//!
//! ```text
//!             lane 0   lane 1   lane 2   ...
//! plane 0     bit 0    bit 0    bit 0
//! plane 1     bit 1    bit 1    bit 1
//! ...
//! plane 63    bit 63   bit 63   bit 63
//! ```
//!
//! Shifting the words then costs nothing, because it only changes which plane is read. And one
//! logic instruction on the planes of a nibble looks at a game in every lane at once. A *step*
//! counts the games in one word of every lane, and makes the next words.
//!
//! [`lanes`] makes the words, and [`terms`] says what to count in them. A kernel counts with
//! [`popcount`] if its CPU has a vector popcount, else with [`ternary`] if it has three-input
//! logic, and else with [`adders`]. [`operations`](super::operations) says what each of them costs.
//!
//! # Changing this code
//!
//! Everything is inlined into the kernel's entry point, because only that function is compiled with
//! the kernel's SIMD instructions. A closure or an iterator adapter that stayed out of line would
//! lose them, so the code uses plain loops and macros. The order of operations is tuned to keep
//! planes in registers: compare the assembly or the speed after any change.

use std::sync::atomic::{Ordering, compiler_fence};

/// Repeats a block with a constant index, so that the array entries it names are known at compile
/// time.
macro_rules! unroll {
    ($index:ident in [$($value:literal)*] $body:block) => {
        $({
            let $index: usize = $value;
            $body
        })*
    };
}

/// Repeats a block for the index of each of the nine terms (the conditions on a game's throws that
/// the kernels count), in an order that frees registers early.
macro_rules! each_term {
    ($term:ident, $body:block) => {
        unroll!($term in [3 6 4 7 5 8 1 2 0] $body)
    };
}

pub(super) mod adders;
mod counter;
mod lanes;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64", test))]
pub(super) mod parity;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64", test))]
pub(super) mod popcount;
mod terms;
#[cfg(any(target_arch = "x86_64", test))]
pub(super) mod ternary;

/// One bit for each lane of the widest kernel, as integers of 64 lanes each.
pub(super) type LaneGroups = [u64; 8];

/// A register that holds one bit for each lane, where a lane is one of many random generators that
/// run side by side. Its operations work on all lanes at once.
pub(super) trait Plane: Copy {
    const LANES: usize;

    /// Loads the register from the first `LANES / 64` integers of `groups`, each of which holds the
    /// bits of 64 lanes.
    fn from_groups(groups: &LaneGroups) -> Self;
    /// Returns the register's bits as `LANES / 64` integers of 64 lanes each, followed by zeros.
    fn to_groups(self) -> LaneGroups;
    /// Computes `self & !other`.
    fn and_not(self, other: Self) -> Self;
    fn or(self, other: Self) -> Self;
    fn xor(self, other: Self) -> Self;

    /// Computes `self ^ second ^ third`.
    #[inline(always)]
    fn xor3(self, second: Self, third: Self) -> Self {
        second.xor(third).xor(self)
    }

    /// Computes `self ^ (second | third)`.
    #[inline(always)]
    fn xor_or(self, second: Self, third: Self) -> Self {
        self.xor(second.or(third))
    }

    #[inline(always)]
    fn zero() -> Self {
        Self::from_groups(&[0; 8])
    }

    /// Counts the lanes whose bit is 1. This is slow, so it is kept out of the inner loops.
    #[inline(always)]
    fn count_ones(self) -> u64 {
        let mut ones = 0;
        for group in self.to_groups() {
            ones += u64::from(group.count_ones());
        }
        ones
    }
}

/// Stops the optimiser from holding the planes (the 64 register-sized slices of the generators'
/// words) in registers across this point. Left alone it tries to hold all 64, and spills more than
/// it saves.
///
/// The fence emits no instruction. It affects only memory whose address has been passed through
/// `black_box`, since the optimiser knows that nothing else could see the rest.
#[inline(always)]
fn leave_planes_in_memory() {
    compiler_fence(Ordering::SeqCst);
}
