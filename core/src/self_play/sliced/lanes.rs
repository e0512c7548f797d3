//! A generator in every lane.

use super::{Groups, Plane, leave_planes_in_memory};
use crate::self_play::xorshift::jump;

/// A step is [`Lanes::start_step`], then [`Lanes::finish_nibble`] from the highest nibble down.
/// Going down lets both work in place, since a left shift reads only the planes below.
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

    /// `x ^= x << 13; x ^= x >> 7`, in rows of seven planes. The first shift's results are never
    /// stored, and with ternary logic those of every other row are not even computed.
    #[inline(always)]
    pub(super) fn start_step(&mut self) {
        let mut row_above = [P::zero(); 7];
        unroll!(column in [0 1 2 3 4 5 6] {
            row_above[column] = self.xor_below(63 - column, 13);
            self.0[63 - column] = row_above[column];
        });
        unroll!(top in [56 42 28 14] {
            unroll!(column in [0 1 2 3 4 5 6] {
                let bit = top - column;
                let below = self.xor_below(bit - 7, 13);
                [self.0[bit], self.0[bit - 7]] = self.xor_first_shift(bit, [row_above[column], below]);
                row_above[column] = below;
            });
            leave_planes_in_memory();
        });
        self.0[0] = self.0[0].xor(row_above[0]);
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

    /// Each of `others`, xor plane `bit` of `x ^ (x << 13)`.
    #[inline(always)]
    fn xor_first_shift(&self, bit: usize, others: [P; 2]) -> [P; 2] {
        match bit.checked_sub(13) {
            Some(below) => {
                let pair = [self.0[bit], self.0[below]];
                [others[0].xor_pair(pair), others[1].xor_pair(pair)]
            }
            None => [others[0].xor(self.0[bit]), others[1].xor(self.0[bit])],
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
