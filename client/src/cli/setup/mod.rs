//! Getting into a match or a tournament, and leaving it again.
//!
//! A [`Setup`] is an [`Activity`] (the match or the tournament) at a [`Venue`]. The venue is all
//! that surrounds the play: the connection, perhaps a server in this process for guests, and the
//! saved seat that lets `rps resume` find the way back. `matches` and `tournaments` set up the two
//! activities.

mod hosting;
mod matches;
mod saved_seat;
mod tournaments;
mod venue;

use std::net::SocketAddr;

use rps_proto::v1::TournamentState;
use saved_seat::SavedSeat;
pub(crate) use tournaments::host as host_tournament;
pub(crate) use venue::{Activity, Setup, Venue};

use crate::{
    cli::{console::Failure, input::Invitation, settings::Target},
    connection::Address,
    session::{Opening, Opponent, Terms, tournament},
};

/// The kind of match that the player has asked for. An invitation's code or a saved seat may turn
/// out to belong to a tournament instead.
#[derive(Clone)]
pub(crate) enum MatchRequest {
    Bot(Opponent, Terms),
    /// Invites a friend. With no server, this process serves the match, on this address if one is
    /// given.
    Host(Terms, Option<SocketAddr>),
    Join(Invitation),
    /// Plays a stranger, on this server or else on `--server`.
    Quick(Terms, Option<Address>),
    /// Goes back to the seat with this token, or else to the latest saved one.
    Resume(Option<String>),
    Watch(Invitation),
}

impl MatchRequest {
    /// Whether the player has an account on the server that the request goes to.
    pub(crate) fn is_signed_in(&self, target: &Target) -> bool {
        let named_server = match self {
            Self::Join(invitation) => invitation.server.as_ref(),
            Self::Quick(_, server) => server.as_ref(),
            _ => None,
        };
        let Some(server) = named_server.or(target.server()) else {
            return false;
        };
        matches!(target.player(target.secured(server)), Ok(Some(_)))
    }
}

/// Whether [`MatchRequest::Resume`] has anything to go back to.
pub(crate) fn has_saved_seat() -> bool {
    SavedSeat::is_any_waiting()
}

/// Sets up what `request` asks for. `name` is what the player is called if they are a guest.
pub(crate) async fn enter(
    request: MatchRequest,
    name: &str,
    target: &Target,
) -> Result<Setup, Failure> {
    match request {
        MatchRequest::Bot(bot, terms) => matches::play_bot(bot, terms, name, target).await,
        MatchRequest::Host(terms, listen) => matches::host(terms, listen, name, target).await,
        MatchRequest::Join(invitation) => {
            let joined = join(&invitation, name, target).await;
            joined.map_err(Failure::for_a_player)
        }
        MatchRequest::Quick(terms, server) => {
            let server = match &server {
                Some(server) => server,
                None => target.require_server()?,
            };
            let opening = Opening::play(Opponent::anyone(), terms);
            matches::take_seat(server, opening, name, target).await
        }
        MatchRequest::Resume(token) => resume(token.as_deref().map(str::trim), target).await,
        MatchRequest::Watch(invitation) => {
            let watched = watch(&invitation, target).await;
            watched.map_err(Failure::for_a_player)
        }
    }
}

/// If `request` would enter a tournament, reads that tournament without taking a place in it.
pub(crate) async fn preview_tournament(
    request: &MatchRequest,
    target: &Target,
) -> Result<Option<TournamentState>, Failure> {
    match request {
        MatchRequest::Join(invitation) if is_for_tournament(invitation) => {
            let server = server_of(invitation, target)?;
            let state = tournaments::preview(server, &invitation.code, target).await;
            state.map(Some).map_err(Failure::for_a_player)
        }
        _ => Ok(None),
    }
}

async fn join(invitation: &Invitation, name: &str, target: &Target) -> Result<Setup, Failure> {
    let server = server_of(invitation, target)?;
    if is_for_tournament(invitation) {
        tournaments::join(server, &invitation.code, name, target).await
    } else {
        matches::take_seat(server, Opening::join(&invitation.code), name, target).await
    }
}

async fn watch(invitation: &Invitation, target: &Target) -> Result<Setup, Failure> {
    let server = server_of(invitation, target)?;
    if is_for_tournament(invitation) {
        tournaments::watch(server, &invitation.code, target).await
    } else {
        matches::watch(server, &invitation.code, target).await
    }
}

async fn resume(token: Option<&str>, target: &Target) -> Result<Setup, Failure> {
    match SavedSeat::find(token, target.server()) {
        Some(saved) if saved.place().is_in_tournament() => tournaments::resume(saved, target).await,
        saved => matches::resume(token, saved, target).await,
    }
}

/// Only the length of its code tells a tournament's invitation from a match's.
fn is_for_tournament(invitation: &Invitation) -> bool {
    invitation.code.len() == tournament::CODE_LENGTH
}

/// The server that an invitation names, or else `--server`.
fn server_of<'a>(invitation: &'a Invitation, target: &'a Target) -> Result<&'a Address, Failure> {
    match (&invitation.server, target.server()) {
        (Some(server), _) => Ok(target.secured(server)),
        (None, Some(server)) => Ok(server),
        (None, None) => {
            let cause = format!("{}, or add --server", Invitation::INCOMPLETE);
            Err(Failure::BadInput(cause))
        }
    }
}
