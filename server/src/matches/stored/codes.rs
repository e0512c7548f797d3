//! Codes that people type.

use rand::seq::IndexedRandom;

pub(super) const JOIN_CODE_LENGTH: usize = 6;
pub(crate) const TOURNAMENT_CODE_LENGTH: usize = 7;
/// Longer, because it lives as long as its match is kept.
pub(super) const WATCH_CODE_LENGTH: usize = 8;
/// No pair that looks alike (0 and O, 1 and L, 2 and Z, 5 and S, 6 and G, 8 and B, U and V), and no
/// vowels to spell words with.
const CODE_ALPHABET: &[u8] = b"23479CDFHJKMNPQRTWXY";

pub(crate) fn random(length: usize) -> String {
    (0..length).filter_map(|_| CODE_ALPHABET.choose(&mut rand::rng()).copied().map(char::from)).collect()
}

pub(crate) fn read(typed: &str) -> String {
    typed.trim().to_ascii_uppercase()
}
