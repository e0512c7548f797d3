//! Codes that people type, and the ids of matches.

use rand::seq::IndexedRandom;

use crate::{store::MatchId, token::derive};

/// For a seat's token of a caller's own making.
pub(super) const SHORTEST_TOKEN: usize = 16;
pub(super) const JOIN_CODE_LENGTH: usize = 6;
/// Longer, because it lives as long as its match is kept.
pub(super) const WATCH_CODE_LENGTH: usize = 8;
/// No pair that looks alike (0 and O, 1 and L, 2 and Z, 5 and S, 6 and G, 8 and B, U and V), and no
/// vowels to spell words with.
const CODE_ALPHABET: &[u8] = b"23479CDFHJKMNPQRTWXY";

pub(super) fn new_code(length: usize) -> String {
    (0..length).filter_map(|_| CODE_ALPHABET.choose(&mut rand::rng()).copied().map(char::from)).collect()
}

pub(super) fn read_code(typed: &str) -> String {
    typed.trim().to_ascii_uppercase()
}

pub(super) fn new_match_id() -> MatchId {
    MatchId(rand::random())
}

/// Both players arrive at the same id, which is why a match has at most one rematch.
pub(super) fn rematch_id(previous: MatchId) -> MatchId {
    MatchId(derive("rematch of", &previous.0))
}
