//! The requests that wait at a tournament to be stored together. `joining` and `playing` decide them.

use rps_core::Throw;

use super::roster::EntrantId;
use crate::{
    accounts::{Identity, names},
    admission::{Caller, Token},
    store::NameKeys,
};

/// Someone who asks to join. A whole school may do so at once, so they are stored together.
pub(super) struct Applicant {
    /// With an empty name, the applicant gets a made-up one.
    pub(super) identity: Identity,
    pub(super) keys: NameKeys,
    pub(super) token: Token,
    pub(super) caller: Caller,
    pub(super) stored_bytes: usize,
}

impl Applicant {
    pub(super) fn new(
        identity: Identity,
        token: Token,
        caller: Caller,
        stored_bytes: usize,
    ) -> Self {
        Self {
            keys: names::keys(&identity.name),
            identity,
            token,
            caller,
            stored_bytes,
        }
    }
}

/// An entrant's request. Thousands may come at once, so they are stored together.
pub(super) struct Move {
    pub(super) entrant: EntrantId,
    pub(super) action: Action,
}

#[derive(Clone, Copy)]
pub(super) enum Action {
    /// The entrant has called, and asks for no change.
    Attend,
    /// A throw for `round`, where 0 means the open one.
    Throw {
        round: u32,
        throw: Throw,
    },
    Leave,
}
