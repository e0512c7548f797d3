//! The algorithm of every kernel, written once over [`Plane`].
//!
//! Each bit position of a register is a lane: a generator with its own stretch of the one
//! sequence. Plane `i` holds bit `i` of every lane's word, so a shift is only a change of index,
//! and a logic instruction looks at one game in every lane.
//!
//! [`lanes`] makes the words and [`terms`] says what to count in them. A kernel counts with
//! [`popcount`] if its CPU has one for vectors, and otherwise with [`adders`].
//!
//! Everything is inlined into the kernel's entry point, which is what enables its instructions.
//! A closure or an iterator adapter that stayed out of line would lose them, hence the plain loops.

use std::sync::atomic::{Ordering, compiler_fence};

/// Repeats a block with a constant index, so that the planes it names are known at compile time.
macro_rules! unroll {
    ($index:ident in [$($value:literal)*] $body:block) => {
        $({
            let $index: usize = $value;
            $body
        })*
    };
}

/// Unrolls over the nine terms, in an order that frees registers early.
macro_rules! each_term {
    ($term:ident, $body:block) => {
        unroll!($term in [3 6 4 7 5 8 1 2 0] $body)
    };
}

pub(super) mod adders;
mod lanes;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
pub(super) mod popcount;
mod terms;

/// The lanes of the widest kernel, in groups of 64.
pub(super) type Groups = [u64; 8];

/// A register's worth of lanes.
pub(super) trait Plane: Copy {
    const LANES: usize;

    /// Takes as many groups as fit.
    fn from_groups(groups: &Groups) -> Self;
    /// The groups that do not fit are zero.
    fn to_groups(self) -> Groups;
    fn and_not(self, other: Self) -> Self;
    fn or(self, other: Self) -> Self;
    fn xor(self, other: Self) -> Self;

    #[inline(always)]
    fn zero() -> Self {
        Self::from_groups(&[0; 8])
    }

    #[inline(always)]
    fn lanes_set(self) -> u64 {
        let mut set = 0;
        for group in self.to_groups() {
            set += u64::from(group.count_ones());
        }
        set
    }
}

/// Keeps the optimiser from holding planes in registers across this point. Left alone it tries
/// to hold all 64, and spills more than it saves. It binds only memory that the optimiser has
/// lost sight of, through `black_box`.
#[inline(always)]
fn leave_planes_in_memory() {
    compiler_fence(Ordering::SeqCst);
}
