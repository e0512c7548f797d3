//! Counts self-play's games on a CPU that has a vector popcount. What it counts are the nine terms:
//! conditions on a game's throws, from which the totals follow.
//!
//! The [`parity`](super::parity) of each term gives a plane of carries for each byte, and one
//! popcount counts them. In the end, a term's count is twice its carries, plus the lanes whose
//! parity is left at 1.

use std::hint::black_box;

use super::{
    lanes::Lanes,
    leave_planes_in_memory,
    parity::{Byte, ParityPlane},
    terms,
};
use crate::self_play::totals::Totals;

/// How many steps (of one random word in each lane) the SIMD accumulators take before they are
/// flushed into 64-bit sums. A step adds at most 8 × 16 to one of NEON's 16-bit counters, so this
/// many steps cannot overflow it.
const STEPS_PER_FLUSH: u64 = 256;

/// A plane whose register can also serve as an accumulator: a row of integer counters, as wide as
/// suits the CPU.
pub(in crate::self_play) trait Popcount: ParityPlane {
    /// Returns this accumulator with the number of ones in `plane` added to its counters.
    fn add_popcount(self, plane: Self) -> Self;
    /// The sum of this accumulator's counters.
    fn sum_counters(self) -> u64;
}

/// Counts the games in the `LANES * steps` random words that follow the generator's `state`. Each
/// lane (a bit position of the register `P`) plays `steps` of them. For each of nine terms, or
/// conditions on the throws, a lane keeps the lowest bit of its count in `parity`, and a popcount
/// adds up the carries out of that bit.
#[inline(always)]
pub(in crate::self_play) fn play<P: Popcount>(state: u64, steps: u64) -> Totals {
    let mut memory = [[P::zero(); 64]; 2];
    let mut lanes = Lanes::new(&mut memory, state, steps);
    let mut parity = [P::zero(); 9];
    let mut carry_counts = [0; 9];
    // `black_box` keeps these counts in memory. If the optimiser can see them, each step spills
    // more registers.
    let carry_counts = black_box(&mut carry_counts);
    for steps_done in (0..steps).step_by(STEPS_PER_FLUSH as usize) {
        let mut accumulators = [P::zero(); 9];
        for _ in 0..STEPS_PER_FLUSH.min(steps - steps_done) {
            unroll!(byte in [0 1 2 3 4 5 6 7] {
                let nibbles = Byte::read(&lanes, byte, &parity);
                // The four terms of the basis come first, which spills the fewest registers.
                unroll!(term in [4 5 7 8 3 6 1 2 0] {
                    let carries = nibbles.add(term, &mut parity);
                    accumulators[term] = accumulators[term].add_popcount(carries);
                });
                leave_planes_in_memory();
                // Making the next words is limited by stores, and counting by arithmetic, so the
                // CPU overlaps the two when they are interleaved.
                lanes.advance(2 * byte);
                lanes.advance(2 * byte + 1);
            });
        }
        each_term!(term, {
            carry_counts[term] += accumulators[term].sum_counters();
        });
    }
    let mut sums = [0; 9];
    each_term!(term, {
        sums[term] = 2 * carry_counts[term] + parity[term].count_ones();
    });
    terms::totals(sums, P::LANES as u64 * steps)
}
