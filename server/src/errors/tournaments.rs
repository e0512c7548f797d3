//! The errors that only tournaments have.

use rps_core::text::quoted;

use super::{ErrorKind, ServiceError};

pub(crate) fn unknown_tournament_token(field: &str) -> ServiceError {
    let message = format!("{field}: no tournament has this token; it may have been deleted");
    ServiceError::new(ErrorKind::NotFound, "UNKNOWN_TOKEN", message)
}

/// The error for a `name` that is, or looks like, the name of `entrant`.
pub(crate) fn entrant_name_taken(name: &str, entrant: &str) -> ServiceError {
    let name = quoted(name);
    let entrant = quoted(entrant);
    let message = format!("player_name: {name} is too like the entrant {entrant}; choose another");
    ServiceError::new(ErrorKind::AlreadyExists, "NAME_TAKEN", message)
}

pub(crate) fn unknown_entrant(name: &str) -> ServiceError {
    let message = format!("name: no entrant is called {}", quoted(name));
    ServiceError::new(ErrorKind::NotFound, "UNKNOWN_ENTRANT", message)
}

pub(crate) fn tournament_started() -> ServiceError {
    let message = "the tournament has started or ended; you can still watch it";
    ServiceError::new(ErrorKind::FailedPrecondition, "TOURNAMENT_STARTED", message)
}

pub(crate) fn tournament_full() -> ServiceError {
    let message = "the tournament takes no more entrants; you can still watch it";
    ServiceError::new(ErrorKind::FailedPrecondition, "TOURNAMENT_FULL", message)
}

pub(crate) fn too_few_entrants() -> ServiceError {
    let message = "a tournament needs at least two entrants";
    ServiceError::new(ErrorKind::FailedPrecondition, "TOO_FEW_ENTRANTS", message)
}
