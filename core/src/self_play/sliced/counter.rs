//! The upper digits of a term's count, for the kernels that have no vector popcount.
//!
//! Each lane has a binary counter, stored as one plane for each digit. A full adder adds two planes
//! to a digit and gives one plane of carries, so each digit receives half as many planes as the
//! digit below it. This is the Harley-Seal method of counting bits. With eight digits, only one
//! input in 256 comes out at the top and needs the slow popcount.
//!
//! ```text
//! 4 nibbles  --> the kernel's own digits --> 1 carry     four times a step
//! 16 carries --> low (4 digits)          --> 1 carry     once a batch of 4 steps
//! 16 carries --> high (4 digits)         --> popcount    once a pass of 16 batches
//! ```

use super::Plane;

/// How many carries [`Digits::add`] takes at once. Each of its four binary digits halves their
/// number, which leaves one.
const CARRIES_PER_SUM: usize = 16;
/// A step plays one 16-nibble word in each lane, and every four nibbles give each counter a carry.
pub(super) const CARRIES_PER_STEP: usize = 4;
/// The carries from this many steps (of one word in each lane) wait in memory, until there are
/// enough for [`Digits::add`]. The nine counters then add up their carries one counter at a time,
/// which needs few enough registers for any CPU.
pub(super) const STEPS_PER_BATCH: usize = CARRIES_PER_SUM / CARRIES_PER_STEP;
/// A batch of steps gives each counter one carry for its high digits. Those carries are added up
/// once in this many batches, which is a pass.
pub(super) const BATCHES_PER_PASS: u64 = CARRIES_PER_SUM as u64;

/// What travels from one digit to the next: bits of equal weight in every lane, in the form that
/// the CPU's instructions add best.
pub(super) trait Carry<P>: Copy {
    /// The carry with no bit set.
    fn none() -> Self;
    /// Adds `first` and `second` to `digit`, and returns what is carried out of it.
    fn add(digit: &mut P, first: Self, second: Self) -> Self;
    /// The sum of the bits over all lanes.
    fn total(self) -> u64;
}

/// Four digits of a binary counter in each lane.
#[derive(Clone, Copy)]
struct Digits<P> {
    /// Two lowest digits of equal weight, which take the inputs in turn. Each addition to a digit
    /// waits for the one before it, so a single one would leave the CPU's logic units idle.
    ones: [P; 2],
    twos: P,
    fours: P,
    eights: P,
}

impl<P: Plane> Digits<P> {
    /// Adds 16 carries to the lowest digits through a tree of adders, and returns the carry out of
    /// the top digit.
    #[inline(always)]
    fn add<C: Carry<P>>(&mut self, carries: &[C; CARRIES_PER_SUM]) -> C {
        let Self {
            ones: [ones, other_ones],
            twos,
            fours,
            eights,
        } = self;
        let mut quarters = [carries[0]; 4];
        unroll!(quarter in [0 1 2 3] {
            let first = C::add(ones, carries[4 * quarter], carries[4 * quarter + 1]);
            let second = C::add(other_ones, carries[4 * quarter + 2], carries[4 * quarter + 3]);
            quarters[quarter] = C::add(twos, first, second);
        });
        let first = C::add(fours, quarters[0], quarters[1]);
        let second = C::add(fours, quarters[2], quarters[3]);
        C::add(eights, first, second)
    }

    /// The sum of the counters of all lanes, given how many `carries` have left the top digit.
    #[inline(always)]
    fn total(&self, carries: u64) -> u64 {
        let ones = self.ones[0].count_ones() + self.ones[1].count_ones();
        ones + 2 * self.twos.count_ones()
            + 4 * self.fours.count_ones()
            + 8 * self.eights.count_ones()
            + 16 * carries
    }
}

/// The eight upper binary digits of one of the nine counters that each lane has. It counts the
/// carries out of the lowest digits, which the kernel keeps apart.
#[derive(Clone, Copy)]
pub(super) struct Counter<P, C> {
    /// The carries that wait to be added to `low`. A batch of steps fills them all.
    pub(super) low_inputs: [C; CARRIES_PER_SUM],
    low: Digits<P>,
    /// The carries out of `low` that wait to be added to `high`.
    high_inputs: [C; CARRIES_PER_SUM],
    high: Digits<P>,
    /// How many carries have left `high`, in all lanes together.
    overflow: u64,
}

impl<P: Plane, C: Carry<P>> Counter<P, C> {
    #[inline(always)]
    pub(super) fn zero() -> Self {
        let carries = [C::none(); CARRIES_PER_SUM];
        let digits = Digits {
            ones: [P::zero(); 2],
            twos: P::zero(),
            fours: P::zero(),
            eights: P::zero(),
        };
        Self {
            low_inputs: carries,
            low: digits,
            high_inputs: carries,
            high: digits,
            overflow: 0,
        }
    }

    /// Adds up the carries of a batch, given its number within the pass.
    #[inline(always)]
    pub(super) fn end_batch(&mut self, batch: usize) {
        self.high_inputs[batch] = self.low.add(&self.low_inputs);
    }

    /// Adds up the carries of a pass. A pass may be short only if it is the first, because the
    /// unused part of `high_inputs` is then still zero, and adds nothing.
    #[inline(always)]
    pub(super) fn end_pass(&mut self) {
        self.overflow += self.high.add(&self.high_inputs).total();
    }

    /// How many carries this has counted, in all lanes together.
    #[inline(always)]
    pub(super) fn total(&self) -> u64 {
        self.low.total(self.high.total(self.overflow))
    }
}
