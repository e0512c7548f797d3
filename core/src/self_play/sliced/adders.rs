//! Counts self-play's games on a CPU that has only two-input logic, with a tree of carry-save
//! adders. What it counts are the nine terms: conditions on a game's throws, from which the totals
//! follow.
//!
//! Four nibbles are added to the lowest digit of each term's count, and the two carries go to a
//! [`Counter`]. Carries travel two planes at a time, in the encoding of [`Pair`].

use std::hint::black_box;

use super::{
    Plane,
    counter::{BATCHES_PER_PASS, CARRIES_PER_STEP, Carry, Counter, STEPS_PER_BATCH},
    lanes::Lanes,
    leave_planes_in_memory,
    terms::{self, Basis},
};
use crate::self_play::totals::Totals;

/// Counts the games in the `LANES * steps` random words that follow the generator's `state`. Each
/// lane (a bit position of the register `P`) plays `steps` of them, and counts in binary counters
/// built from logic instructions. `steps` must be a power of two, and at least `STEPS_PER_BATCH`.
#[inline(always)]
pub(in crate::self_play) fn play<P: Plane>(state: u64, steps: u64) -> Totals {
    assert!(steps.is_power_of_two() && steps >= STEPS_PER_BATCH as u64);
    let batches = steps / STEPS_PER_BATCH as u64;
    let mut memory = [[P::zero(); 64]; 2];
    let mut lanes = Lanes::new(&mut memory, state, steps);
    let mut parity = Basis::zero();
    let mut counters = [Counter::zero(); 9];
    // `black_box` hides the counters from the optimiser; see `leave_planes_in_memory`.
    let counters = black_box(&mut counters);
    // `batches` is a power of two, so a pass is short only if it is the only one.
    for _ in 0..batches.div_ceil(BATCHES_PER_PASS) {
        for batch in 0..batches.min(BATCHES_PER_PASS) as usize {
            for step in 0..STEPS_PER_BATCH {
                // `Basis::of_words` explains why the words are passed twice.
                let words = [lanes.words(), black_box(lanes.words())];
                // This stays a loop, because unrolled code is slower when two threads share a core.
                for quarter in 0..CARRIES_PER_STEP {
                    let first_nibble = 4 * quarter;
                    let slot = CARRIES_PER_STEP * step + quarter;
                    add_four_nibbles(words, first_nibble, &mut parity, counters, slot);
                    leave_planes_in_memory();
                }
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
        sums[term] = 2 * counters[term].total() + parity.terms()[term].count_ones();
    });
    terms::totals(sums, P::LANES as u64 * steps)
}

/// Counts four nibbles (possible games) of each lane's random word. There is a counter for each of
/// nine terms, or conditions on the throws. This adds to their lowest digits, `parity`, and puts
/// each counter's pair of carries in `low_inputs[slot]`. It is [`Pair::add`] with its xors done
/// only on the four terms of the [`Basis`], from which the other five follow.
///
/// The speed is limited by stores, so the work is ordered to spill almost nothing from 16
/// registers: the first carry goes to its slot at once, and the second is xored into it there.
#[inline(always)]
fn add_four_nibbles<P: Plane>(
    words: [&[P; 64]; 2],
    first_nibble: usize,
    parity: &mut Basis<P>,
    counters: &mut [Counter<P, Pair<P>>; 9],
    slot: usize,
) {
    let first = add_two_nibbles(words, first_nibble, parity);
    each_term!(term, {
        let first_carry = first.parity_between.terms()[term].or(first.differ.terms()[term]);
        counters[term].low_inputs[slot] =
            Pair::of_carries(parity.terms()[term], first_carry, P::zero());
    });
    leave_planes_in_memory();
    let second = add_two_nibbles(words, first_nibble + 2, parity);
    each_term!(term, {
        let second_carry = second.parity_between.terms()[term].and_not(second.differ.terms()[term]);
        let pair = &mut counters[term].low_inputs[slot];
        pair.differ = pair.differ.xor(second_carry);
    });
}

/// The intermediate values from adding two nibbles to the counters' lowest digits. The carries are
/// computed from them.
struct TwoNibbles<P> {
    /// The lowest digits after the first nibble was added, and before the second.
    parity_between: Basis<P>,
    /// The xor of the two nibbles' terms.
    differ: Basis<P>,
}

/// Counts two nibbles (possible games) of each lane's random word, `first_nibble` and the next, in
/// `parity`, which holds the counters' lowest digits. Returns what is needed to compute the
/// carries.
#[inline(always)]
fn add_two_nibbles<P: Plane>(
    words: [&[P; 64]; 2],
    first_nibble: usize,
    parity: &mut Basis<P>,
) -> TwoNibbles<P> {
    let first = Basis::of_words(words, first_nibble);
    let parity_between = parity.xor(first);
    let second = Basis::of_words(words, first_nibble + 1);
    *parity = parity_between.xor(second);
    TwoNibbles {
        parity_between,
        differ: first.xor(second),
    }
}

/// Two bits of equal weight in each lane, encoded as their xor and one of the two.
///
/// A full adder needs the xor of its two inputs anyway. With inputs and carries both in this form,
/// two full adders take eight instructions instead of ten.
#[derive(Clone, Copy)]
struct Pair<P> {
    /// The lanes in which the two bits differ, and so add up to 1.
    differ: P,
    /// The value of both bits in the other lanes. It means nothing where they differ.
    common: P,
}

impl<P: Plane> Pair<P> {
    /// Encodes two carry bits as a pair: their xor, and the first one's value. `first` and `second`
    /// arrive xored with `midway`, which cancels in their xor and is undone for the value.
    #[inline(always)]
    fn of_carries(midway: P, first: P, second: P) -> Self {
        Self {
            differ: first.xor(second),
            common: first.xor(midway),
        }
    }
}

impl<P: Plane> Carry<P> for Pair<P> {
    #[inline(always)]
    fn none() -> Self {
        Self {
            differ: P::zero(),
            common: P::zero(),
        }
    }

    /// Adds the four bits of two pairs to `digit` with two full adders, and returns their two
    /// carries.
    ///
    /// A full adder's carry is the old digit where its pair differs, and the pair's common bit
    /// elsewhere. Both carries are computed xored with `midway`, the digit between the two
    /// additions, because in that form each takes only two instructions.
    #[inline(always)]
    fn add(digit: &mut P, first: Self, second: Self) -> Self {
        let midway = digit.xor(first.differ);
        let first_carry = digit.xor(first.common).or(first.differ);
        let second_carry = midway.xor(second.common).and_not(second.differ);
        *digit = midway.xor(second.differ);
        Self::of_carries(midway, first_carry, second_carry)
    }

    #[inline(always)]
    fn total(self) -> u64 {
        self.differ.count_ones() + 2 * self.common.and_not(self.differ).count_ones()
    }
}
