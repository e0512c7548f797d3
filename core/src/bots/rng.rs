//! A bot's source of randomness.
//!
//! The generator is named and the sampling is written out here, because a library's defaults may
//! change, and a seed must give the same numbers in every release.

use chacha20::{
    ChaCha20Rng,
    rand_core::{Rng, SeedableRng},
};

use crate::{Throw, Variant};

/// The key of a bot's generator: 32 secret bytes, or a number for a match that can be repeated.
#[derive(Clone, Copy)]
pub struct Seed([u8; 32]);

impl From<[u8; 32]> for Seed {
    fn from(secret: [u8; 32]) -> Self {
        Self(secret)
    }
}

impl From<u64> for Seed {
    fn from(number: u64) -> Self {
        let mut key = [0; 32];
        key[..8].copy_from_slice(&number.to_le_bytes());
        Self(key)
    }
}

/// The throws of `variant` that share the highest `score`.
pub(super) fn best_throws<Score: Ord>(
    variant: Variant,
    score: impl Fn(Throw) -> Score,
) -> Vec<Throw> {
    let mut candidates = variant.throws().to_vec();
    let best_score = candidates.iter().map(|&throw| score(throw)).max();
    candidates.retain(|&throw| Some(score(throw)) == best_score);
    candidates
}

/// A seeded ChaCha20 generator. An opponent cannot predict it from the throws that it has made.
pub(super) struct BotRng(ChaCha20Rng);

impl Clone for BotRng {
    fn clone(&self) -> Self {
        Self(ChaCha20Rng::deserialize_state(&self.0.serialize_state()))
    }
}

impl BotRng {
    pub(super) fn new(seed: Seed) -> Self {
        Self(ChaCha20Rng::from_seed(seed.0))
    }

    /// Picks any throw of `variant`, each with equal probability.
    pub(super) fn throw(&mut self, variant: Variant) -> Throw {
        self.pick(variant.throws())
    }

    /// Picks the throw with the highest `score`, and breaks a tie at random.
    pub(super) fn best<Score: Ord>(
        &mut self,
        variant: Variant,
        score: impl Fn(Throw) -> Score,
    ) -> Throw {
        self.pick(&best_throws(variant, score))
    }

    /// Picks an index into `probabilities`, which must sum to one, with the probability given
    /// there.
    pub(super) fn weighted_index(&mut self, probabilities: &[f32]) -> usize {
        let mut remaining = self.fraction();
        for (index, probability) in probabilities.iter().enumerate() {
            remaining -= probability;
            if remaining < 0.0 {
                return index;
            }
        }
        // Rounding can leave the sum of the probabilities a little short of one.
        probabilities.len() - 1
    }

    /// Returns true with the given probability.
    pub(super) fn chance(&mut self, probability: f32) -> bool {
        self.fraction() < probability
    }

    /// A uniform number that is at least 0 and less than 1, with the 24 bits that an `f32` holds.
    fn fraction(&mut self) -> f32 {
        let bits = self.0.next_u32() >> (u32::BITS - f32::MANTISSA_DIGITS);
        bits as f32 / (1 << f32::MANTISSA_DIGITS) as f32
    }

    /// Picks one of `throws`, each with equal probability. This draws a number even if there is
    /// only one throw, and skipping that draw would change all of a seed's later throws.
    pub(super) fn pick(&mut self, throws: &[Throw]) -> Throw {
        let count = throws.len() as u32;
        // A random number at or above this limit is drawn again, because taking it modulo `count`
        // would favour the first throws.
        let unbiased_limit = u32::MAX - u32::MAX % count;
        loop {
            let number = self.0.next_u32();
            if number < unbiased_limit {
                return throws[(number % count) as usize];
            }
        }
    }
}
