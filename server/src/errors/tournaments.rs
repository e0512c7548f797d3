//! The errors that only tournaments have.

use rps_core::text::quoted;

use super::{ErrorKind, ServiceError};

pub(crate) fn unknown_tournament_token(field: &str) -> ServiceError {
    let message =
        format!("{field}: no tournament has this token in that role; it may have been deleted");
    ServiceError::new(ErrorKind::NotFound, "UNKNOWN_TOKEN", message)
}

/// The error for a `name` that is, or looks like, the name of `entrant`.
pub(crate) fn entrant_name_taken(name: &str, entrant: &str) -> ServiceError {
    let name = quoted(name);
    let entrant = quoted(entrant);
    let message = format!("player_name: {name} is too like the entrant {entrant}; choose another");
    ServiceError::new(ErrorKind::AlreadyExists, "NAME_TAKEN", message)
}

/// The error for a `name` that is, or looks like, one that the host has removed or replaced.
pub(crate) fn entrant_name_removed(name: &str) -> ServiceError {
    let name = quoted(name);
    let message = format!("player_name: the host has removed {name}; choose another name");
    ServiceError::new(ErrorKind::AlreadyExists, "NAME_REMOVED", message)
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

pub(crate) fn too_many_joins() -> ServiceError {
    let message = "too many have joined this tournament from your address and gone again; you can \
                   still watch it";
    ServiceError::new(ErrorKind::FailedPrecondition, "TOO_MANY_JOINS", message)
}

pub(crate) fn too_many_pauses() -> ServiceError {
    let message = "the tournament has been paused too often; let it run, or end it";
    ServiceError::new(ErrorKind::FailedPrecondition, "TOO_MANY_PAUSES", message)
}

/// The error for a free-for-all's throw that is sent to a knock-out.
pub(crate) fn not_a_free_for_all() -> ServiceError {
    let message = "this tournament is a knock-out; throw with its `seat_token` and SubmitThrow";
    ServiceError::new(ErrorKind::FailedPrecondition, "WRONG_FORMAT", message)
}
