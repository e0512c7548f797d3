//! Counts self-play's games on a CPU that has ternary logic but no vector popcount. What it counts
//! are the nine terms: conditions on a game's throws, from which the totals follow.
//!
//! Ternary logic computes any function of three planes in one instruction, so a full adder takes
//! two. The [`parity`](super::parity) of each term gives a plane of carries for each byte. A full
//! adder adds every two of those to a second digit, and its carries go to a [`Counter`]. Each digit
//! receives half as many planes as the one below, so a plane costs one full adder in all. That is
//! as few instructions as a popcount and its addition, but more planes pass through memory.

use std::hint::black_box;

use super::{
    Plane,
    counter::{BATCHES_PER_PASS, CARRIES_PER_STEP, Carry, Counter, STEPS_PER_BATCH},
    lanes::Lanes,
    leave_planes_in_memory,
    parity::{Byte, ParityPlane},
    terms,
};
use crate::self_play::totals::Totals;

// These are the truth tables of the three operands, so a formula over them is that formula's table.
const FIRST: i32 = 0xf0;
const SECOND: i32 = 0xcc;
const THIRD: i32 = 0xaa;
/// The truth table of [`Plane::xor3`].
pub(in crate::self_play) const XOR3: i32 = FIRST ^ SECOND ^ THIRD;
/// The truth table of [`Plane::xor_or`].
pub(in crate::self_play) const XOR_OR: i32 = FIRST ^ (SECOND | THIRD);
/// The truth table of [`ParityPlane::carries`].
const PARITY_CARRIES: i32 = (FIRST & !SECOND) | (SECOND & !THIRD);
/// The truth table of a full adder's carry, given the two bits that were added and the new digit.
/// The instruction overwrites an operand, so using the old digit would take a copy of it.
const ADDER_CARRY: i32 = (FIRST & SECOND) | ((FIRST ^ SECOND) & !THIRD);

/// A plane with an instruction that computes any function of three planes.
pub(in crate::self_play) trait Ternary: Plane {
    /// In each lane, the result is bit `4 * first + 2 * second + third` of the truth table `TABLE`.
    fn ternary<const TABLE: i32>(first: Self, second: Self, third: Self) -> Self;
}

impl<P: Ternary> ParityPlane for P {
    #[inline(always)]
    fn carries(before: Self, between: Self, after: Self) -> Self {
        Self::ternary::<PARITY_CARRIES>(before, between, after)
    }
}

/// With ternary logic, carries need no encoding: each is a plane.
impl<P: Ternary> Carry<P> for P {
    #[inline(always)]
    fn none() -> Self {
        P::zero()
    }

    #[inline(always)]
    fn add(digit: &mut P, first: Self, second: Self) -> Self {
        *digit = digit.xor3(first, second);
        P::ternary::<ADDER_CARRY>(first, second, *digit)
    }

    #[inline(always)]
    fn total(self) -> u64 {
        self.count_ones()
    }
}

/// Counts the games in the `LANES * steps` random words that follow the generator's `state`. Each
/// lane (a bit position of the register `P`) plays `steps` of them. `steps` must be a power of two,
/// and at least `STEPS_PER_BATCH`.
#[inline(always)]
pub(in crate::self_play) fn play<P: Ternary>(state: u64, steps: u64) -> Totals {
    assert!(steps.is_power_of_two() && steps >= STEPS_PER_BATCH as u64);
    let batches = steps / STEPS_PER_BATCH as u64;
    let mut memory = [[P::zero(); 64]; 2];
    let mut lanes = Lanes::new(&mut memory, state, steps);
    let mut parity = [P::zero(); 9];
    let mut twos = [P::zero(); 9];
    let mut counters = [Counter::zero(); 9];
    // `black_box` hides the counters from the optimiser; see `leave_planes_in_memory`.
    let counters = black_box(&mut counters);
    // `batches` is a power of two, so a pass is short only if it is the only one.
    for _ in 0..batches.div_ceil(BATCHES_PER_PASS) {
        for batch in 0..batches.min(BATCHES_PER_PASS) as usize {
            for step in 0..STEPS_PER_BATCH {
                unroll!(quarter in [0 1 2 3] {
                    let slot = CARRIES_PER_STEP * step + quarter;
                    add_two_bytes(&lanes, 2 * quarter, &mut parity, &mut twos, counters, slot);
                });
                // Counting leaves no registers free, so this is not interleaved with it.
                unroll!(part in [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15] {
                    lanes.advance(part);
                });
            }
            for counter in &mut *counters {
                counter.end_batch(batch);
            }
        }
        for counter in &mut *counters {
            counter.end_pass();
        }
    }
    let mut sums = [0; 9];
    each_term!(term, {
        let low_digits = 2 * twos[term].count_ones() + parity[term].count_ones();
        sums[term] = 4 * counters[term].total() + low_digits;
    });
    terms::totals(sums, P::LANES as u64 * steps)
}

/// Counts `first_byte` of each lane's random word, and the next byte. This adds to each term's two
/// lowest digits, `parity` and `twos`, and puts the carries in its counter's `low_inputs[slot]`.
///
/// The terms are in the order that spills the fewest registers: one outside the basis comes
/// soon after the two that it follows from.
#[inline(always)]
fn add_two_bytes<P: Ternary>(
    lanes: &Lanes<P>,
    first_byte: usize,
    parity: &mut [P; 9],
    twos: &mut [P; 9],
    counters: &mut [Counter<P, P>; 9],
    slot: usize,
) {
    let first = Byte::read(lanes, first_byte, parity);
    let mut first_carries = [P::zero(); 9];
    unroll!(term in [4 5 3 7 1 8 6 2 0] {
        first_carries[term] = first.add(term, parity);
    });
    let second = Byte::read(lanes, first_byte + 1, parity);
    unroll!(term in [4 5 3 7 1 8 6 2 0] {
        let second_carries = second.add(term, parity);
        counters[term].low_inputs[slot] =
            P::add(&mut twos[term], first_carries[term], second_carries);
        leave_planes_in_memory();
    });
}
