//! The ways into a tournament: as its host, an entrant or a watcher.

use std::net::SocketAddr;

use rps_proto::v1;
use tonic::Code;

use super::{
    hosting,
    saved_seat::{Fate, Place, SavedSeat},
    venue::{Activity, Setup, Venue, saved_address, server_to_host_on},
};
use crate::{
    cli::{console::Failure, settings::Target},
    connection::{Address, Error, new_token},
    session::tournament::{self, Command, Role, TournamentSession},
};

/// Whether this client is entering a tournament for the first time or coming back to it. If the
/// server refuses, a newcomer's saved seat is removed, but a returning client's is kept.
#[derive(Clone, Copy, PartialEq)]
enum Visit {
    First,
    Return,
}

/// Opens a tournament on `--server`, or else on a server of this process's own. With a
/// `player_name`, which may be empty, the host enters it too.
pub(crate) async fn host(
    mut request: v1::CreateTournamentRequest,
    player_name: Option<&str>,
    listen: Option<SocketAddr>,
    target: &Target,
) -> Result<Setup, Failure> {
    // The seat is saved with no token at first, since the host's token comes from the server.
    let mut venue = match server_to_host_on(listen, target)? {
        Some(server) => {
            let mut venue = venue_on(server, player_name.is_some(), target).await?;
            venue.save_seat(Place::Tournament(server.to_string()), "");
            venue
        }
        None => {
            let listener = hosting::listen(listen).await?;
            let place = Place::HostedTournament(listener.local_addr()?);
            let saved = SavedSeat::create(place, "").map_err(|error| {
                Failure::Failed(format!("cannot store the tournament: {error}"))
            })?;
            Venue::serve(listener, saved, target).await?
        }
    };
    request.request_id = new_token();
    let created = match tournament::create(&venue.client, &request).await {
        Ok(created) => created,
        Err(error) => return Err(give_up(venue, error, Visit::First).await),
    };
    let mut role = Role::default();
    if let Some(name) = player_name {
        venue.client = venue.client.with_player_name(name);
        let token = new_token();
        if let Err(error) = tournament::join(&venue.client, &created.code, &token).await {
            // Nobody has been told the code, so the lobby would only wait to expire.
            let _ = tournament::send(&venue.client, &created.host_token, &Command::End).await;
            return Err(give_up(venue, error, Visit::First).await);
        }
        role.entrant_token = Some(token);
    }
    role.host_token = Some(created.host_token);
    enter(venue, role, &created.code, Visit::First).await
}

/// Reads the tournament that has this code, without entering it.
pub(super) async fn preview(
    server: &Address,
    code: &str,
    target: &Target,
) -> Result<v1::TournamentState, Failure> {
    Ok(tournament::get(&target.dial(server).await?, code).await?)
}

/// Enters a tournament, or watches it if it is too late for that. Joining again from this machine,
/// under the same name, goes back to the same place.
pub(super) async fn join(
    server: &Address,
    code: &str,
    name: &str,
    target: &Target,
) -> Result<Setup, Failure> {
    let mut venue = venue_on(server, true, target).await?;
    venue.client = venue.client.with_player_name(name);

    let place = Place::Entrant {
        server: server.to_string(),
        code: code.to_ascii_uppercase(),
        name: name.into(),
    };
    venue.saved = SavedSeat::find_at(&place);
    let (token, visit) = match &venue.saved {
        Some(saved) => (saved.token().to_owned(), Visit::Return),
        None => (new_token(), Visit::First),
    };
    venue.save_seat(place, &token);

    let mut role = Role::default();
    match tournament::join(&venue.client, code, &token).await {
        Ok(_) => role.entrant_token = Some(token),
        Err(error) if matches!(error.reason(), "TOURNAMENT_STARTED" | "TOURNAMENT_FULL") => {
            let notice = "It is too late to join, so you are watching.";
            venue.notices.push(notice.into());
        }
        Err(error) => return Err(give_up(venue, error, visit).await),
    }
    let is_latecomer = role.entrant_token.is_none();
    let mut setup = enter(venue, role, code, visit).await?;
    if let Activity::Tournament(tournament) = &mut setup.activity {
        tournament.is_latecomer = is_latecomer;
    }
    Ok(setup)
}

pub(super) async fn watch(server: &Address, code: &str, target: &Target) -> Result<Setup, Failure> {
    let venue = venue_on(server, false, target).await?;
    enter(venue, Role::default(), code, Visit::First).await
}

/// Goes back to the tournament of a saved seat.
pub(super) async fn resume(saved: SavedSeat, target: &Target) -> Result<Setup, Failure> {
    let role = saved.host_role();
    let venue = match saved.place().clone() {
        Place::Entrant { server, code, name } => {
            // Joining finds the seat again, so its lock must be released first.
            drop(saved);
            return join(&saved_address(&server, target)?, &code, &name, target).await;
        }
        Place::Tournament(server) | Place::Server(server) | Place::AgainstBot(server) => {
            let server = saved_address(&server, target)?;
            let mut venue = venue_on(&server, role.entrant_token.is_some(), target).await?;
            venue.saved = Some(saved);
            venue
        }
        Place::HostedTournament(listen) | Place::Hosted(listen) => {
            let listener = hosting::listen(Some(listen)).await?;
            Venue::serve(listener, saved, target).await?
        }
    };
    enter(venue, role, "", Visit::Return).await
}

/// Makes a venue for a tournament on `server`, and asks whether that has the web page, which decides
/// whether invitations include a link. Only someone who `plays` sends their account's token.
async fn venue_on(server: &Address, plays: bool, target: &Target) -> Result<Venue, Failure> {
    let mut venue = if plays {
        Venue::for_player(target.dial_as_player(server).await?, target)
    } else {
        Venue::new(target.dial(server).await?)
    };
    venue.look_for_page().await;
    Ok(venue)
}

/// Starts following the tournament, and waits for its first state.
async fn enter(mut venue: Venue, role: Role, code: &str, visit: Visit) -> Result<Setup, Failure> {
    let mut tournament = TournamentSession::new(&venue.client, role, code);
    venue.save_place_in(&tournament, code);
    while !tournament.has_arrived() {
        if let Err(error) = venue.follow(&mut tournament).await {
            return Err(give_up(venue, error, visit).await);
        }
    }
    Ok(Setup {
        venue,
        activity: Activity::Tournament(Box::new(tournament)),
    })
}

/// Cleans up after `error` has kept the client out of a tournament, and returns the failure to
/// report. The seat stays saved for `rps resume` if the client may still have a place there.
async fn give_up(venue: Venue, error: Error, visit: Visit) -> Failure {
    let has_token = match &venue.saved {
        Some(saved) => !saved.token().is_empty(),
        None => false,
    };
    let fate = match (error.code(), visit) {
        _ if !has_token => Fate::Remove,
        // The request may have been carried out, and only its answer lost.
        (Some(Code::Unavailable), _) => Fate::Keep,
        // After any other error, only a client that was in the tournament before has a place to go
        // back to.
        (_, Visit::First) => Fate::Remove,
        (Some(Code::NotFound), Visit::Return) => Fate::SetAside,
        (_, Visit::Return) => Fate::Keep,
    };
    venue.close(fate).await;
    error.into()
}
