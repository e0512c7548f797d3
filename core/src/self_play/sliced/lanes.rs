//! A generator in every lane.

use std::mem;

use super::{Groups, Plane, leave_planes_in_memory};
use crate::self_play::xorshift::jump;

/// The order in which to finish nibbles. Each reads the nibbles four and five below it, so it comes
/// before them, and it shares three loads with its partner.
pub(super) const NIBBLE_PAIRS: [[usize; 2]; 8] = [[15, 11], [14, 10], [13, 9], [12, 8], [7, 3], [6, 2], [5, 1], [4, 0]];

/// A step is [`Lanes::start_step`], then [`Lanes::finish_nibble`] for all of [`NIBBLE_PAIRS`].
pub(super) struct Lanes<P>([P; 64]);

impl<P: Plane> Lanes<P> {
    /// The first lane is at `state`, and each of the others `steps` further on.
    #[inline(always)]
    pub(super) fn new(mut state: u64, steps: u64) -> Self {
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
        let mut planes = [P::zero(); 64];
        for bit in 0..64 {
            planes[bit] = P::from_groups(&bits[bit]);
        }
        Self(planes)
    }

    /// `x ^= x << 13; x ^= x >> 7`. Walking down in rows of seven hands each result of the first
    /// shift straight to the plane that needs it, so it is never stored.
    #[inline(always)]
    pub(super) fn start_step(&mut self) {
        let mut row_above = [P::zero(); 7];
        unroll!(row in [9 8 7 6 5 4 3 2 1 0] {
            unroll!(column in [6 5 4 3 2 1 0] {
                let bit = 7 * row + column;
                if bit < 64 {
                    let shifted = self.xor_below(bit, 13);
                    self.0[bit] = shifted.xor(mem::replace(&mut row_above[column], shifted));
                }
            });
            leave_planes_in_memory();
        });
    }

    /// `x ^= x << 17` for one nibble, which can then be counted while it is still in registers.
    #[inline(always)]
    pub(super) fn finish_nibble(&mut self, nibble: usize) -> [P; 4] {
        let lowest = 4 * nibble;
        unroll!(bit in [3 2 1 0] {
            self.0[lowest + bit] = self.xor_below(lowest + bit, 17);
        });
        [self.0[lowest], self.0[lowest + 1], self.0[lowest + 2], self.0[lowest + 3]]
    }

    /// Plane `bit` of `x ^ (x << shift)`.
    #[inline(always)]
    fn xor_below(&self, bit: usize, shift: usize) -> P {
        match bit.checked_sub(shift) {
            Some(below) => self.0[bit].xor(self.0[below]),
            None => self.0[bit],
        }
    }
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
