//! The interface that every bot implements, and what a bot is built from.

use dyn_clone::{DynClone, clone_trait_object};

use super::rng::Seed;
use crate::{Throw, Variant};

/// A way of playing. In each round, `choose` is called and then `observe`.
pub(super) trait Strategy: DynClone + Send + Sync {
    /// Picks the throw for the next round.
    fn choose(&mut self) -> Throw;

    /// What the last `choose` expected of the opponent; see [`super::Bot::forecast`].
    fn forecast(&self) -> Option<Throw> {
        None
    }

    /// Takes note of a finished round.
    fn observe(&mut self, _mine: Throw, _theirs: Throw) {}

    /// Whether the strategy costs much time and memory; see [`super::Bot::is_heavy`].
    fn is_heavy(&self) -> bool {
        false
    }
}

clone_trait_object!(Strategy);

/// What a strategy is built from.
pub(super) struct Setup<'a> {
    pub(super) variant: Variant,
    pub(super) seed: Seed,
    /// The text after the colon in a name such as `script:rps`. It is empty if there is none.
    pub(super) argument: &'a str,
}

/// A new strategy, or a message that says why its argument cannot be used.
pub(super) type BuildResult = Result<Box<dyn Strategy>, String>;
