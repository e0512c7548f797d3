//! Codes that people type, and tokens that hold seats.

use rand::seq::IndexedRandom;
use sha2::{Digest, Sha256};
use tonic::Status;

use crate::{
    errors,
    store::{MatchId, TokenHash},
};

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

fn derive(purpose: &str, source: &[u8]) -> [u8; 16] {
    let digest = Sha256::new().chain_update(purpose).chain_update([0]).chain_update(source).finalize();
    std::array::from_fn(|index| digest[index])
}

/// The secret that holds a seat. It has no `Debug`, so it cannot slip into a log.
#[derive(Clone)]
pub(super) struct Token(String);

impl Token {
    pub(super) fn random() -> Self {
        Self(const_hex::encode(rand::random::<[u8; 16]>()))
    }

    /// One that a caller presents. If it is malformed, it is simply unknown.
    pub(super) fn presented(text: &str) -> Self {
        Self(text.to_owned())
    }

    /// One of the caller's own making, if it gave one.
    pub(super) fn chosen(field: &str, text: &str) -> Result<Option<Self>, Status> {
        match text.len() {
            0 => Ok(None),
            16..=128 if text.bytes().all(|byte| byte.is_ascii_graphic()) => Ok(Some(Self::presented(text))),
            _ => Err(errors::invalid(
                field,
                "it must be 16 to 128 ASCII letters, digits or punctuation marks, such as a UUID",
            )),
        }
    }

    /// Only hashes are stored, so a token that a repeated request must get again is worked out anew.
    pub(super) fn derived(&self, purpose: &str) -> Self {
        Self(const_hex::encode(derive(purpose, self.0.as_bytes())))
    }

    pub(super) fn hash(&self) -> TokenHash {
        Sha256::digest(&self.0).into()
    }

    pub(super) fn reveal(&self) -> String {
        self.0.clone()
    }
}
