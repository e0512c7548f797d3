//! What the kernels count in each nibble, and how the nine pairs of throws follow from those
//! counts.
//!
//! Testing a nibble for each pair of throws would take many instructions. The kernels count nine
//! cheaper *terms* instead. Term `3 * i + j` is set by a game in which player one did not throw `i`
//! and player two did not throw `j`. For one player's two bits, those conditions are simple:
//!
//! ```text
//! bits   throw      not paper   not scissors   not rock
//!                   (!low)      (!high)        (low ^ high)
//! 00     rock       1           1              0
//! 01     paper      0           1              1
//! 10     scissors   1           0              1
//! 11     none       0           0              0
//! ```
//!
//! The last row is all zeros, so a discarded nibble sets no term and needs no mask.
//!
//! The four terms that do not mention rock take one instruction each, and form the [`Basis`]. "Not
//! rock" is the xor of the other two conditions, so the other five terms are xors of those four.
//! The lowest bit of a term's count is the xor of all its values so far, so those nine bits also
//! follow from four. The five other terms of a nibble therefore never need to be computed.

use super::Plane;
use crate::self_play::totals::{NIBBLES_PER_WORD, Totals};

/// The indices, among the nine conditions that are counted, of the four that a [`Basis`] holds
/// inverted. Each is a `nor` of two bits, an instruction that few CPUs have, so its inverse is
/// counted with an `or`. In the other five, the inversions cancel.
const INVERTED_TERMS: [usize; 4] = [4, 5, 7, 8];

/// Four of the nine terms, from which the other five follow by xor. A term is the condition that
/// player one did not make one given throw and player two did not make another, and each field is
/// named for those two throws. The values are inverted, and are for one nibble or xored over
/// several.
#[derive(Clone, Copy)]
pub(super) struct Basis<P> {
    paper_paper: P,
    paper_scissors: P,
    scissors_paper: P,
    scissors_scissors: P,
}

impl<P: Plane> Basis<P> {
    #[inline(always)]
    pub(super) fn zero() -> Self {
        Self {
            paper_paper: P::zero(),
            paper_scissors: P::zero(),
            scissors_paper: P::zero(),
            scissors_scissors: P::zero(),
        }
    }

    /// Picks the four terms of the basis out of all nine.
    #[inline(always)]
    pub(super) fn of_terms(terms: &[P; 9]) -> Self {
        Self {
            paper_paper: terms[4],
            paper_scissors: terms[5],
            scissors_paper: terms[7],
            scissors_scissors: terms[8],
        }
    }

    /// Tests one nibble (a possible game) in every lane, given its four bits, lowest first. A
    /// throw's low bit means paper and its high bit scissors, so `paper_scissors` is set if player
    /// one has the paper bit or player two has the scissors bit.
    #[inline(always)]
    fn of_nibble([two_low, two_high, one_low, one_high]: [P; 4]) -> Self {
        Self {
            paper_paper: one_low.or(two_low),
            paper_scissors: one_low.or(two_high),
            scissors_paper: one_high.or(two_low),
            scissors_scissors: one_high.or(two_high),
        }
    }

    /// The same result as [`Basis::of_nibble`], for CPUs with few registers.
    ///
    /// `words` and `same_words` refer to the same planes, but the optimiser must not know that. It
    /// then reads each of player one's planes twice, as a memory operand of the two instructions
    /// that use it, and spends no register on it.
    #[inline(always)]
    pub(super) fn of_words([words, same_words]: [&[P; 64]; 2], nibble: usize) -> Self {
        let two_low = 4 * nibble;
        let two_high = 4 * nibble + 1;
        let one_low = 4 * nibble + 2;
        let one_high = 4 * nibble + 3;
        let first_read = Self::of_nibble([
            words[two_low],
            words[two_high],
            words[one_low],
            words[one_high],
        ]);
        let second_read = Self::of_nibble([
            words[two_low],
            words[two_high],
            same_words[one_low],
            same_words[one_high],
        ]);
        Self {
            paper_paper: first_read.paper_paper,
            paper_scissors: second_read.paper_scissors,
            scissors_paper: first_read.scissors_paper,
            scissors_scissors: second_read.scissors_scissors,
        }
    }

    /// Computes `self.xor(Self::of_nibble(nibble))`, which ternary logic does in one instruction
    /// for each term.
    #[inline(always)]
    pub(super) fn xor_nibble(self, [two_low, two_high, one_low, one_high]: [P; 4]) -> Self {
        Self {
            paper_paper: self.paper_paper.xor_or(one_low, two_low),
            paper_scissors: self.paper_scissors.xor_or(one_low, two_high),
            scissors_paper: self.scissors_paper.xor_or(one_high, two_low),
            scissors_scissors: self.scissors_scissors.xor_or(one_high, two_high),
        }
    }

    #[inline(always)]
    pub(super) fn xor(self, other: Self) -> Self {
        Self {
            paper_paper: self.paper_paper.xor(other.paper_paper),
            paper_scissors: self.paper_scissors.xor(other.paper_scissors),
            scissors_paper: self.scissors_paper.xor(other.scissors_paper),
            scissors_scissors: self.scissors_scissors.xor(other.scissors_scissors),
        }
    }

    /// Derives one of the nine terms from these four. Term `3 * i + j` is the condition that player
    /// one did not throw `i` and player two did not throw `j`. "Not rock" is the xor of "not paper"
    /// and "not scissors", which gives the five terms that mention rock.
    #[inline(always)]
    pub(super) fn term(self, term: usize) -> P {
        match term {
            0 => {
                let rock_paper = self.paper_paper.xor(self.scissors_paper);
                let rock_scissors = self.paper_scissors.xor(self.scissors_scissors);
                rock_paper.xor(rock_scissors)
            }
            1 => self.paper_paper.xor(self.scissors_paper),
            2 => self.paper_scissors.xor(self.scissors_scissors),
            3 => self.paper_paper.xor(self.paper_scissors),
            4 => self.paper_paper,
            5 => self.paper_scissors,
            6 => self.scissors_paper.xor(self.scissors_scissors),
            7 => self.scissors_paper,
            8 => self.scissors_scissors,
            _ => unreachable!("there are nine terms"),
        }
    }

    /// Derives all nine terms at once. With 16 registers, that spills less than deriving each where
    /// it is used.
    #[inline(always)]
    pub(super) fn terms(self) -> [P; 9] {
        let mut terms = [P::zero(); 9];
        unroll!(term in [0 1 2 3 4 5 6 7 8] {
            terms[term] = self.term(term);
        });
        terms
    }
}

/// Works out how many games had each pair of throws, in `words` random words. `sums[3 * i + j]`
/// counts the games in which player one did not throw `i` and player two did not throw `j`, except
/// that each of `INVERTED_TERMS` counts all the other nibbles.
pub(super) fn totals(mut sums: [u64; 9], words: u64) -> Totals {
    for term in INVERTED_TERMS {
        sums[term] = NIBBLES_PER_WORD * words - sums[term];
    }
    // Each player did not make two of the three throws. So a game sets four terms of the 3×3 table:
    // two in each of two rows, which are also two in each of two columns.
    let games = sums.iter().sum::<u64>() / 4;
    let row_sum = |row: usize| sums[3 * row] + sums[3 * row + 1] + sums[3 * row + 2];
    let column_sum = |column: usize| sums[column] + sums[3 + column] + sums[6 + column];

    let counts = std::array::from_fn(|cell| {
        let one_threw_it = games - row_sum(cell / 3) / 2;
        let two_threw_it = games - column_sum(cell % 3) / 2;
        let neither_threw_it = sums[cell];
        // By inclusion and exclusion, this is how often both players made the cell's throws.
        neither_threw_it + one_threw_it + two_threw_it - games
    });
    Totals::of_words(counts, words)
}
