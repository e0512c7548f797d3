//! The shared key of a private deployment.

use std::{fmt, str::FromStr};

use http::{HeaderMap, header::AUTHORIZATION};
use sha2::{Digest, Sha256};

/// Only its hash is kept, so it cannot slip into a log, and comparing tells nothing by its timing.
#[derive(Clone)]
pub struct SharedKey([u8; 32]);

/// Text that is no [`SharedKey`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a shared key is made of ASCII letters, digits and punctuation marks, with no spaces")]
#[non_exhaustive]
pub struct InvalidSharedKey;

impl FromStr for SharedKey {
    type Err = InvalidSharedKey;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let key = text.trim();
        let is_valid = !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_graphic());
        is_valid.then(|| Self(Sha256::digest(key).into())).ok_or(InvalidSharedKey)
    }
}

impl fmt::Debug for SharedKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("SharedKey(..)")
    }
}

impl SharedKey {
    /// None if the call presents no key at all.
    pub(crate) fn is_presented(&self, headers: &HeaderMap) -> Option<bool> {
        let (scheme, key) =
            headers.get(AUTHORIZATION)?.to_str().unwrap_or_default().split_once(' ').unwrap_or_default();
        Some(scheme.eq_ignore_ascii_case("bearer") && Sha256::digest(key.trim())[..] == self.0)
    }
}
