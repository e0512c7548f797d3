//! How many operations each kernel needs for a step, which plays one word in every lane, and what
//! else limits its speed.
//!
//! | operations in a step                    | `avx512` | `avx512f` | `neon` | `avx2`, `scalar` |
//! |-----------------------------------------|----------|-----------|--------|------------------|
//! | xorshift                                | 145      | 145       | 155    | 155              |
//! | the terms, their parity and its carries | 216      | 216       | 352    | 404              |
//! | counting the carries                    | 144      | 144       | 144    | 287              |
//! | all                                     | 505      | 505       | 651    | 846              |
//!
//! These count each distinct result once, and leave out loads, stores, copies and the rare slow
//! popcount. A test traces the algorithms to check the totals. The compiled vector kernels are
//! within 3% of them.
//!
//! - `avx512` is limited by its operations. It stores about 80 planes in a step.
//! - `avx512f` stores about 140, because its counters do not fit in registers. That is what limits
//!   it on Zen 5, where a store among ternary instructions takes the time of six of them. Skylake
//!   has only two 512-bit logic units, so there the operations should be the limit.
//! - `avx2` stores about 190 planes, nearly all in the first two rows, so those rows wait for
//!   stores on a CPU that makes one in a cycle, such as Zen 3. A step is about 1,230
//!   instructions, which is the limit on a CPU that starts only four in a cycle, such as Skylake.
//! - `scalar` on x86-64 also pays for copies, since an instruction overwrites one of its two
//!   operands, and it takes two instructions for `and_not`.

/// The operations in a step of `scalar` and `avx2`.
pub(super) const ADDERS: u32 = 846;
/// The operations in a step of `avx512f`.
#[cfg(any(target_arch = "x86_64", test))]
pub(super) const TERNARY: u32 = 505;
/// The operations in a step of `avx512`.
#[cfg(any(target_arch = "x86_64", test))]
pub(super) const TERNARY_POPCOUNT: u32 = 505;
/// The operations in a step of `neon`.
#[cfg(any(target_arch = "aarch64", test))]
pub(super) const POPCOUNT: u32 = 651;

#[cfg(test)]
mod tests {
    use std::{
        cell::RefCell,
        collections::HashSet,
        hash::{DefaultHasher, Hash, Hasher},
    };

    use super::*;
    use crate::self_play::{
        Totals,
        sliced::{
            LaneGroups, Plane, adders,
            parity::ParityPlane,
            popcount::{self, Popcount},
            ternary::{self, Ternary},
        },
    };

    thread_local! {
        /// The label of every result that this thread has computed.
        static RESULTS: RefCell<HashSet<u64>> = RefCell::default();
    }

    /// A plane that holds no bits, but a label for how it was computed. The same operation on the
    /// same operands gives the same label, so it counts once, as it does after optimisation.
    #[derive(Clone, Copy)]
    struct Traced<const HAS_TERNARY: bool>(u64);

    /// Records an operation, and returns the label of its result.
    #[inline(never)]
    fn record(operation: &str, operands: &[u64]) -> u64 {
        let mut hasher = DefaultHasher::new();
        (operation, operands).hash(&mut hasher);
        let label = hasher.finish();
        RESULTS.with_borrow_mut(|results| results.insert(label));
        label
    }

    impl<const HAS_TERNARY: bool> Plane for Traced<HAS_TERNARY> {
        const LANES: usize = 64;

        fn from_groups(groups: &LaneGroups) -> Self {
            Self(groups[0])
        }

        fn to_groups(self) -> LaneGroups {
            [0; 8]
        }

        fn and_not(self, other: Self) -> Self {
            Self(record("and_not", &[self.0, other.0]))
        }

        fn or(self, other: Self) -> Self {
            Self(record("or", &[self.0, other.0]))
        }

        #[inline(never)]
        fn xor(self, other: Self) -> Self {
            // The optimiser removes an xor with `Plane::zero`.
            match (self.0, other.0) {
                (0, label) | (label, 0) => Self(label),
                (first, second) => Self(record("xor", &[first, second])),
            }
        }

        fn xor3(self, second: Self, third: Self) -> Self {
            if HAS_TERNARY {
                Self(record("xor3", &[self.0, second.0, third.0]))
            } else {
                second.xor(third).xor(self)
            }
        }

        fn xor_or(self, second: Self, third: Self) -> Self {
            if HAS_TERNARY {
                Self(record("xor_or", &[self.0, second.0, third.0]))
            } else {
                self.xor(second.or(third))
            }
        }
    }

    impl Ternary for Traced<true> {
        fn ternary<const TABLE: i32>(first: Self, second: Self, third: Self) -> Self {
            let operands = [TABLE as u64, first.0, second.0, third.0];
            Self(record("ternary", &operands))
        }
    }

    impl ParityPlane for Traced<false> {
        fn carries(before: Self, between: Self, after: Self) -> Self {
            let not_after = record("not", &[after.0]);
            Self(record("select", &[between.0, not_after, before.0]))
        }
    }

    impl<const HAS_TERNARY: bool> Popcount for Traced<HAS_TERNARY>
    where
        Self: ParityPlane,
    {
        fn add_popcount(self, plane: Self) -> Self {
            let counts = record("popcount", &[plane.0]);
            Self(record("add", &[self.0, counts]))
        }

        fn sum_counters(self) -> u64 {
            0
        }
    }

    /// The mean operations in a step, to the nearest whole number. Subtracting a run that is half as
    /// long leaves out the start and the end.
    fn operations_per_step(play: fn(u64, u64) -> Totals) -> u32 {
        const STEPS: u64 = 64;
        let operations_in = |steps| {
            play(42, steps);
            RESULTS.take().len() as f64
        };
        let operations = operations_in(2 * STEPS) - operations_in(STEPS);
        (operations / STEPS as f64).round() as u32
    }

    #[test]
    fn the_stated_operations_are_those_that_the_algorithms_make() {
        let traced = [
            adders::play::<Traced<false>>,
            ternary::play::<Traced<true>>,
            popcount::play::<Traced<true>>,
            popcount::play::<Traced<false>>,
        ];
        assert_eq!(
            traced.map(operations_per_step),
            [ADDERS, TERNARY, TERNARY_POPCOUNT, POPCOUNT]
        );
    }
}
