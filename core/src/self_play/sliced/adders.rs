//! Counting for CPUs without a vector popcount: a binary counter for each term in each lane, fed
//! by a tree of adders, so that only one plane in 32 reaches the slow popcount.

use std::hint::black_box;

use super::{
    Plane,
    lanes::Lanes,
    leave_planes_in_memory,
    terms::{self, Basis},
};
use crate::self_play::Totals;

/// Carries wait in memory for this many steps. Then each term adds up its own, which needs few
/// enough registers for any CPU.
const STEPS_PER_BATCH: usize = 4;
const PAIRS_PER_BATCH: usize = 4 * STEPS_PER_BATCH;

/// Plays `steps` words in each lane, together the `LANES * steps` words that follow `state`.
#[inline(always)]
pub(in crate::self_play) fn play<P: Plane>(state: u64, steps: u64) -> Totals {
    assert!(steps.is_multiple_of(STEPS_PER_BATCH as u64));
    let mut memory = [[P::zero(); 64]; 2];
    let mut lanes = Lanes::new(&mut memory, state, steps);
    let mut carries = [[Pair { differ: P::zero(), common: P::zero() }; PAIRS_PER_BATCH]; 9];
    let carries = black_box(&mut carries);
    let mut parity = Basis::zero();
    let mut counters = [Counter { digits: [P::zero(); 4], overflow: 0 }; 9];
    for _ in 0..steps / STEPS_PER_BATCH as u64 {
        for step in 0..STEPS_PER_BATCH {
            unroll!(quarter in [0 1 2 3] {
                add_four_nibbles(&lanes, 4 * quarter, &mut parity, carries, 4 * step + quarter);
                leave_planes_in_memory();
            });
            unroll!(part in [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15] {
                lanes.advance(part);
            });
        }
        for term in 0..9 {
            counters[term].add(&carries[term]);
        }
    }
    let mut sums = [0; 9];
    each_term!(term, {
        sums[term] = 2 * counters[term].total() + parity.terms()[term].lanes_set();
    });
    terms::totals(sums, P::LANES as u64 * steps)
}

/// [`Pair::add`] for the lowest digit of all nine counters, with its xors done on the basis alone.
#[inline(always)]
fn add_four_nibbles<P: Plane>(
    lanes: &Lanes<P>,
    lowest: usize,
    parity: &mut Basis<P>,
    carries: &mut [[Pair<P>; PAIRS_PER_BATCH]; 9],
    slot: usize,
) {
    let (between, differ) = add_two_nibbles(lanes, lowest, parity);
    each_term!(term, {
        // Parked in the slot, because nine more registers are not to be had.
        carries[term][slot].common = between[term].or(differ[term]);
    });
    leave_planes_in_memory();
    let midway = parity.terms();
    let (between, differ) = add_two_nibbles(lanes, lowest + 2, parity);
    each_term!(term, {
        let pair = &mut carries[term][slot];
        *pair = Pair::of_carries(midway[term], pair.common, between[term].and_not(differ[term]));
    });
}

/// Returns each term's lowest digit after the first nibble, and where the two nibbles differ.
#[inline(always)]
fn add_two_nibbles<P: Plane>(lanes: &Lanes<P>, lowest: usize, parity: &mut Basis<P>) -> ([P; 9], [P; 9]) {
    let first = Basis::of_nibble(lanes.nibble(lowest));
    let between = parity.xor(first);
    let second = Basis::of_nibble(lanes.nibble(lowest + 1));
    *parity = between.xor(second);
    (between.terms(), first.xor(second).terms())
}

/// Two bits of equal weight. In this form, two full adders take eight instructions instead of ten.
#[derive(Clone, Copy)]
struct Pair<P> {
    differ: P,
    /// The value of both bits, where they do not differ.
    common: P,
}

impl<P: Plane> Pair<P> {
    /// Adds four bits to `digit`, and returns the two carries.
    #[inline(always)]
    fn add(digit: &mut P, first: Self, second: Self) -> Self {
        let midway = digit.xor(first.differ);
        let first_carry = digit.xor(first.common).or(first.differ);
        let second_carry = midway.xor(second.common).and_not(second.differ);
        *digit = midway.xor(second.differ);
        Self::of_carries(midway, first_carry, second_carry)
    }

    /// Each carry comes xored with `midway`, the digit between the two additions.
    #[inline(always)]
    fn of_carries(midway: P, first: P, second: P) -> Self {
        Self { differ: first.xor(second), common: first.xor(midway) }
    }

    #[inline(always)]
    fn total(self) -> u64 {
        self.differ.lanes_set() + 2 * self.common.and_not(self.differ).lanes_set()
    }
}

/// Counts the carries out of one term's lowest digit.
#[derive(Clone, Copy)]
struct Counter<P> {
    digits: [P; 4],
    /// The carries out of the top digit, in all lanes together.
    overflow: u64,
}

impl<P: Plane> Counter<P> {
    #[inline(always)]
    fn add(&mut self, pairs: &[Pair<P>; PAIRS_PER_BATCH]) {
        let [ones, twos, fours, eights] = &mut self.digits;
        let mut quarters = [pairs[0]; 4];
        unroll!(quarter in [0 1 2 3] {
            let first = Pair::add(ones, pairs[4 * quarter], pairs[4 * quarter + 1]);
            let second = Pair::add(ones, pairs[4 * quarter + 2], pairs[4 * quarter + 3]);
            quarters[quarter] = Pair::add(twos, first, second);
        });
        let first = Pair::add(fours, quarters[0], quarters[1]);
        let second = Pair::add(fours, quarters[2], quarters[3]);
        self.overflow += Pair::add(eights, first, second).total();
    }

    #[inline(always)]
    fn total(&self) -> u64 {
        let mut total = self.overflow;
        unroll!(place in [3 2 1 0] {
            total = 2 * total + self.digits[place].lanes_set();
        });
        total
    }
}
