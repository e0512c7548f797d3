//! The algorithm of every kernel, written once over [`Plane`].
//!
//! Each bit position of a register is a lane: a generator with its own stretch of the one
//! sequence. Plane `i` holds bit `i` of every lane's word, so a shift is only a change of index,
//! and a logic instruction looks at one game in every lane.
//!
//! Everything is inlined into the kernel's entry point, which is what enables its instructions.
//! A closure or an iterator adapter that stayed out of line would lose them, hence the plain loops.

use std::{
    hint::black_box,
    mem,
    sync::atomic::{Ordering, compiler_fence},
};

use super::{Totals, xorshift::jump};

/// The lanes of the widest kernel, in groups of 64.
pub(super) type Groups = [u64; 8];

/// A register's worth of lanes.
pub(super) trait Plane: Copy {
    const LANES: usize;
    /// Whether [`Plane::add_popcount`] is as cheap as [`Plane::add_pair`].
    const CHEAP_POPCOUNT: bool;

    /// Takes as many groups as fit.
    fn from_groups(groups: &Groups) -> Self;
    /// The groups that do not fit are zero.
    fn to_groups(self) -> Groups;
    fn and(self, other: Self) -> Self;
    fn and_not(self, other: Self) -> Self;
    fn or(self, other: Self) -> Self;
    fn xor(self, other: Self) -> Self;
    /// Adds the number of bits set in each group of `bits` to that group of `self`.
    fn add_popcount(self, bits: Self) -> Self;

    /// Adds two bits to the one-bit counter in each lane, and returns the carries.
    #[inline(always)]
    fn add_pair(&mut self, first: Self, second: Self) -> Self {
        let between = self.xor(first);
        let carries = self.and(first).or(between.and(second));
        *self = between.xor(second);
        carries
    }
}

/// Repeats a block with a constant index, so that the planes it names are known at compile time.
macro_rules! unroll {
    ($index:ident in [$($value:literal)*] $body:block) => {
        $({
            let $index: usize = $value;
            $body
        })*
    };
}

/// Keeps the optimiser from holding planes in registers across this point. Left alone it tries
/// to hold all 64, and spills more than it saves.
#[inline(always)]
fn leave_planes_in_memory() {
    compiler_fence(Ordering::SeqCst);
}

/// Plays `steps` words in each lane, together the `LANES * steps` words that follow `state`.
#[inline(always)]
pub(super) fn play<P: Plane>(state: u64, steps: u64) -> Totals {
    let mut planes = starting_planes::<P>(state, steps);
    let mut scratch = planes;
    // The fence binds only memory that the optimiser has lost sight of.
    let (words, partial) = (black_box(&mut planes), black_box(&mut scratch));
    let zero = P::from_groups(&[0; 8]);
    let mut counters = [Counter { digits: [zero; 4], overflow: zero }; 9];
    for _ in 0..steps {
        first_two_shifts(words, partial);
        leave_planes_in_memory();
        let mut carries = [[zero; 8]; 9];
        unroll!(byte in [0 1 2 3 4 5 6 7] {
            let low = terms(last_shift(partial, words, 8 * byte));
            let high = terms(last_shift(partial, words, 8 * byte + 4));
            unroll!(term in [0 1 2 3 4 5 6 7 8] {
                let counter = &mut counters[term];
                let carry = counter.digits[0].add_pair(low[term], high[term]);
                if P::CHEAP_POPCOUNT {
                    counter.overflow = counter.overflow.add_popcount(carry);
                } else {
                    carries[term][byte] = carry;
                }
            });
            leave_planes_in_memory();
        });
        if !P::CHEAP_POPCOUNT {
            unroll!(term in [0 1 2 3 4 5 6 7 8] {
                counters[term].add_carries(&carries[term]);
            });
        }
    }
    let mut sums = [0; 9];
    unroll!(term in [0 1 2 3 4 5 6 7 8] {
        sums[term] = counters[term].total();
    });
    totals_from_terms(sums, P::LANES as u64 * steps)
}

#[inline(always)]
fn starting_planes<P: Plane>(mut state: u64, steps: u64) -> [P; 64] {
    let mut bits: [Groups; 64] = [[0; 8]; 64];
    for group in 0..P::LANES / 64 {
        let mut lanes = [0; 64];
        for lane in &mut lanes {
            *lane = state;
            state = jump(state, steps);
        }
        transpose(&mut lanes);
        for (groups, lanes) in bits.iter_mut().zip(lanes) {
            groups[group] = lanes;
        }
    }
    let mut planes = [P::from_groups(&bits[0]); 64];
    for bit in 1..64 {
        planes[bit] = P::from_groups(&bits[bit]);
    }
    planes
}

/// Transposes a 64×64 bit matrix by swapping ever smaller off-diagonal blocks.
#[inline(always)]
fn transpose(rows: &mut [u64; 64]) {
    unroll!(size in [32 16 8 4 2 1] {
        let low_halves = u64::MAX / ((1 << size) + 1);
        for block in (0..64).step_by(2 * size) {
            for row in block..block + size {
                let difference = (rows[row] >> size ^ rows[row + size]) & low_halves;
                rows[row] ^= difference << size;
                rows[row + size] ^= difference;
            }
        }
    });
}

/// `x ^= x << 13; x ^= x >> 7`. Walking down in sevens hands each result of the first shift
/// straight to the plane that needs it, so it is never stored.
#[inline(always)]
fn first_two_shifts<P: Plane>(words: &[P; 64], partial: &mut [P; 64]) {
    unroll!(residue in [0 1 2 3 4 5 6] {
        let mut seven_above = P::from_groups(&[0; 8]);
        unroll!(multiple in [9 8 7 6 5 4 3 2 1 0] {
            let bit = residue + 7 * multiple;
            if bit < 64 {
                let shifted = xor_below(words, bit, 13);
                partial[bit] = shifted.xor(mem::replace(&mut seven_above, shifted));
            }
        });
    });
}

/// `x ^= x << 17` for the nibble at `lowest`, which is counted while it is still in registers.
#[inline(always)]
fn last_shift<P: Plane>(partial: &[P; 64], words: &mut [P; 64], lowest: usize) -> [P; 4] {
    unroll!(bit in [0 1 2 3] {
        words[lowest + bit] = xor_below(partial, lowest + bit, 17);
    });
    [words[lowest], words[lowest + 1], words[lowest + 2], words[lowest + 3]]
}

#[inline(always)]
fn xor_below<P: Plane>(planes: &[P; 64], bit: usize, shift: usize) -> P {
    match bit.checked_sub(shift) {
        Some(below) => planes[bit].xor(planes[below]),
        None => planes[bit],
    }
}

/// Nine things to count in a nibble, from which [`totals_from_terms`] gets the nine cells by
/// subtraction. Each has just two inputs, so ternary logic folds it into the adder for free.
#[inline(always)]
fn terms<P: Plane>([two_low, two_high, one_low, one_high]: [P; 4]) -> [P; 9] {
    let discarded = two_low.and(two_high).or(one_low.and(one_high));
    [
        discarded,
        one_low.and_not(discarded),
        one_high.and_not(discarded),
        two_low.and_not(discarded),
        two_high.and_not(discarded),
        one_high.or(two_high),
        one_high.or(two_low),
        one_low.or(two_high),
        one_low.or(two_low),
    ]
}

fn totals_from_terms(sums: [u64; 9], words: u64) -> Totals {
    let nibbles = 16 * words;
    let games = nibbles - sums[0];
    // Each player's count of paper, then of scissors.
    let (one, two) = ([sums[1], sums[2]], [sums[3], sums[4]]);
    let mut cells = [[0; 3]; 3];
    // A clear bit means a valid throw, so the nibbles where two bits are clear are all games:
    // those where neither player threw what the bit stands for. The rest is inclusion–exclusion.
    for (i, j, either_bit) in [(1, 1, sums[5]), (1, 0, sums[6]), (0, 1, sums[7]), (0, 0, sums[8])] {
        cells[i + 1][j + 1] = one[i] + two[j] + (nibbles - either_bit) - games;
    }
    for i in 0..2 {
        cells[i + 1][0] = one[i] - cells[i + 1][1] - cells[i + 1][2];
        cells[0][i + 1] = two[i] - cells[1][i + 1] - cells[2][i + 1];
    }
    cells[0][0] = games - cells.as_flattened().iter().sum::<u64>();
    Totals::of_words(std::array::from_fn(|cell| cells[cell / 3][cell % 3]), words)
}

/// A binary counter in each lane, whose carries out of the top digit in use go to `overflow`.
#[derive(Clone, Copy)]
struct Counter<P> {
    digits: [P; 4],
    overflow: P,
}

impl<P: Plane> Counter<P> {
    const DIGITS_IN_USE: usize = if P::CHEAP_POPCOUNT { 1 } else { 4 };

    /// Adds a word's eight carries out of the lowest digit, for the price of one popcount.
    #[inline(always)]
    fn add_carries(&mut self, carries: &[P; 8]) {
        let [_, twos, fours, eights] = &mut self.digits;
        let (first, second) = (twos.add_pair(carries[0], carries[1]), twos.add_pair(carries[2], carries[3]));
        let low = fours.add_pair(first, second);
        let (third, fourth) = (twos.add_pair(carries[4], carries[5]), twos.add_pair(carries[6], carries[7]));
        let high = fours.add_pair(third, fourth);
        self.overflow = self.overflow.add_popcount(eights.add_pair(low, high));
    }

    #[inline(always)]
    fn total(self) -> u64 {
        let mut total: u64 = self.overflow.to_groups().iter().sum();
        for place in (0..Self::DIGITS_IN_USE).rev() {
            let set: u32 = self.digits[place].to_groups().iter().map(|group| group.count_ones()).sum();
            total = 2 * total + u64::from(set);
        }
        total
    }
}
