//! The lowest digit of each term's count, for the kernels that take its carries as one plane.
//!
//! Each term has a one-bit counter in each lane, which is the parity of its count so far. Such a
//! counter carries when it falls from 1 to 0, and it cannot fall twice in a row. So one plane holds
//! the carries of two nibbles, which are a byte of the word.

use super::{Plane, lanes::Lanes, terms::Basis};

/// A plane that finds the carries out of a one-bit counter in one or two instructions.
pub(in crate::self_play) trait ParityPlane: Plane {
    /// The lanes in which a one-bit counter carried, given its three successive values. Those are
    /// the lanes that fell from 1 to 0 in either of the two moves.
    fn carries(before: Self, between: Self, after: Self) -> Self;
}

/// The values that the one-bit counters take while two nibbles are added to them.
pub(super) struct Byte<P> {
    /// The counters after the first nibble, and before the second.
    between: Basis<P>,
    after: Basis<P>,
}

impl<P: ParityPlane> Byte<P> {
    /// Reads one byte of each lane's word, given the present one-bit counter of each term.
    #[inline(always)]
    pub(super) fn read(lanes: &Lanes<P>, byte: usize, parity: &[P; 9]) -> Self {
        let between = Basis::of_terms(parity).xor_nibble(lanes.nibble(2 * byte));
        let after = between.xor_nibble(lanes.nibble(2 * byte + 1));
        Self { between, after }
    }

    /// Adds both nibbles to one term's counter in `parity`, and returns the carries.
    #[inline(always)]
    pub(super) fn add(&self, term: usize, parity: &mut [P; 9]) -> P {
        let before = parity[term];
        parity[term] = self.after.term(term);
        P::carries(before, self.between.term(term), parity[term])
    }
}
