//! Runs an xorshift generator in every lane, or bit position, of a register. The generators' words
//! are held in 64 registers called planes: plane `n` has bit `n` of every lane's word.
//!
//! On planes, each of xorshift's three shifts becomes an offset in the index:
//!
//! ```text
//! first_shift[bit]  = words[bit]        ^ words[bit - 13]           x ^= x << 13
//! second_shift[bit] = first_shift[bit]  ^ first_shift[bit + 7]      x ^= x >> 7
//! next_words[bit]   = second_shift[bit] ^ second_shift[bit - 17]    x ^= x << 17
//! ```
//!
//! A plane that is out of range counts as zero. To keep the two intermediate results in registers,
//! the 64 planes are treated as a grid with 17 columns, and are made one column at a time. The last
//! shift then reads only the row below in the same column, and the middle shift reads only the
//! column seven further on.
//!
//! With ternary logic, sharing terms between the rows would save another twelve instructions. More
//! of them would have three inputs, though, and on Zen 5 that is slower.

use std::{hint::black_box, mem};

use super::{LaneGroups, Plane};
use crate::self_play::xorshift::{jump, step};

/// The 64 bits of the next random words are computed as a grid of this width, one column at a time.
/// It is the distance of xorshift's last shift, so that shift stays within a column.
const COLUMNS: usize = 17;

/// The order in which the columns of bits (bit numbers modulo 17) of the next random words are
/// computed. For `x ^= x >> 7`, a column needs the result of `x ^= x << 13` from the column seven
/// further on. It comes right after that column, while the result is still in registers.
const COLUMN_ORDER: [usize; COLUMNS] = [9, 2, 12, 5, 15, 8, 1, 11, 4, 14, 7, 0, 10, 3, 13, 6, 16];
const LAST_COLUMN: usize = COLUMN_ORDER[COLUMNS - 1];

/// The present word of every lane's random generator, and the next words while they are being made.
/// Making them stores each plane once, and is split into parts that a caller can interleave with
/// its counting.
pub(super) struct Lanes<'a, P> {
    words: &'a mut [P; 64],
    next_words: &'a mut [P; 64],
    /// The planes of `x ^ (x << 13)`. Each is needed only for its own column and the next one made,
    /// so the optimiser keeps them in registers and this array never reaches memory.
    first_shift: [P; 64],
}

impl<'a, P: Plane> Lanes<'a, P> {
    /// Starts one random generator in each lane (a bit position of the register `P`). The first
    /// starts at the word after `state`, and each further one `steps` words later in the same
    /// sequence, so that their stretches join up.
    #[inline(always)]
    pub(super) fn new(memory: &'a mut [[P; 64]; 2], state: u64, steps: u64) -> Self {
        // `black_box` hides the memory from the optimiser; see `leave_planes_in_memory`.
        let [words, next_words] = black_box(memory);
        *words = starting_planes(step(state), steps);
        Self {
            words,
            next_words,
            first_shift: [P::zero(); 64],
        }
    }

    #[inline(always)]
    pub(super) fn words(&self) -> &[P; 64] {
        self.words
    }

    /// The four bits of one nibble of the present random words, lowest first. Each is a plane: a
    /// register that holds that bit for every generator.
    #[inline(always)]
    pub(super) fn nibble(&self, nibble: usize) -> [P; 4] {
        let lowest = 4 * nibble;
        [
            self.words[lowest],
            self.words[lowest + 1],
            self.words[lowest + 2],
            self.words[lowest + 3],
        ]
    }

    /// Does one of the 16 parts of an xorshift step in all the generators. The step is split so
    /// that the caller can interleave it with counting. Call this with parts 0 to 15 in order;
    /// after the last, the new words replace the present ones.
    #[inline(always)]
    pub(super) fn advance(&mut self, part: usize) {
        if part == 0 {
            // The first column of bits to be made needs `x ^= x << 13` from the last column.
            // Computing that twice is cheaper than holding it in registers for the whole step.
            self.apply_first_shift(LAST_COLUMN);
        }
        self.make_column(COLUMN_ORDER[part]);
        if part == 15 {
            self.make_column(LAST_COLUMN);
            mem::swap(&mut self.words, &mut self.next_words);
        }
    }

    /// Computes xorshift's `x ^= x << 13` in all the generators, for the bits whose number modulo
    /// 17 is `column`.
    #[inline(always)]
    fn apply_first_shift(&mut self, column: usize) {
        unroll!(row in [0 1 2 3] {
            let bit = COLUMNS * row + column;
            if bit < 64 {
                self.first_shift[bit] = xor_with_offset(self.words, bit, -13);
            }
        });
    }

    /// Computes xorshift's `x ^= x >> 7` and then `x ^= x << 17` in all the generators, for the
    /// bits whose number modulo 17 is `column`, and stores them in `next_words`.
    #[inline(always)]
    fn apply_last_shifts(&mut self, column: usize) {
        let mut last_row = P::zero();
        unroll!(row in [0 1 2 3] {
            let bit = COLUMNS * row + column;
            if bit + COLUMNS >= 64 && bit + 7 < 64 {
                // No row above needs this bit's second shift, so both shifts are one xor of three.
                self.next_words[bit] =
                    last_row.xor3(self.first_shift[bit], self.first_shift[bit + 7]);
            } else if bit < 64 {
                let second_shift = xor_with_offset(&self.first_shift, bit, 7);
                let row_below = mem::replace(&mut last_row, second_shift);
                self.next_words[bit] = second_shift.xor(row_below);
            }
        });
    }

    /// Computes the bits whose number modulo 17 is `column`, in every generator's next word.
    #[inline(always)]
    fn make_column(&mut self, column: usize) {
        self.apply_first_shift(column);
        self.apply_last_shifts(column);
    }
}

/// Computes one bit of `x ^ (x >> offset)` for many words at once, where `planes[n]` holds bit `n`
/// of them all. A negative `offset` shifts left, and a bit from outside the word counts as zero.
#[inline(always)]
fn xor_with_offset<P: Plane>(planes: &[P; 64], bit: usize, offset: isize) -> P {
    match planes.get(bit.wrapping_add_signed(offset)) {
        Some(&other) => planes[bit].xor(other),
        None => planes[bit],
    }
}

/// Returns the starting word of each lane's generator: `state`, and then every `steps`-th word
/// after it. The words are computed 64 at a time and transposed, so that entry `n` of the result
/// holds bit `n` of them all.
#[inline(always)]
fn starting_planes<P: Plane>(mut state: u64, steps: u64) -> [P; 64] {
    let mut groups_by_bit: [LaneGroups; 64] = [[0; 8]; 64];
    for group in 0..P::LANES / 64 {
        let mut words = [0; 64];
        for word in &mut words {
            *word = state;
            state = jump(state, steps);
        }
        transpose(&mut words);
        for (groups, bit_of_each_lane) in groups_by_bit.iter_mut().zip(words) {
            groups[group] = bit_of_each_lane;
        }
    }
    let mut planes = [P::zero(); 64];
    for bit in 0..64 {
        planes[bit] = P::from_groups(&groups_by_bit[bit]);
    }
    planes
}

/// Transposes a 64×64 bit matrix by swapping ever smaller off-diagonal blocks.
#[inline(always)]
fn transpose(rows: &mut [u64; 64]) {
    unroll!(size in [32 16 8 4 2 1] {
        // This mask has the low `size` bits of every `2 * size` set: 0x5555... when `size` is 1.
        let low_halves = u64::MAX / ((1 << size) + 1);
        for block in (0..64).step_by(2 * size) {
            for row in block..block + size {
                // Xoring both blocks with their difference swaps them.
                let difference = (rows[row] >> size ^ rows[row + size]) & low_halves;
                rows[row] ^= difference << size;
                rows[row + size] ^= difference;
            }
        }
    });
}
