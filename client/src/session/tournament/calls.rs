//! The tournament service's unary calls. Each is safe to repeat, and is repeated through an outage.

use rps_core::{Throw, text::printable};
use rps_proto::v1::{
    self, get_tournament_request::Viewer, tournament_service_client::TournamentServiceClient,
};
use tonic::{Response, Status};

use crate::connection::{Client, Error, Transport};

/// What a host may do to a tournament, or an entrant to their own place in it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Command {
    Start,
    /// Removes the entrant who has this name.
    Remove(String),
    /// Gives the entrant who has this name a made-up one.
    MakeUpName(String),
    MakeUpNames,
    /// Pauses the tournament, or with `false` lets it go on.
    Pause(bool),
    End,
    /// Gives up the entrant's own place.
    Leave,
}

/// Returns the generated client of the tournament service, on `client`'s connection.
pub(super) fn stub(client: &Client) -> TournamentServiceClient<Transport> {
    TournamentServiceClient::new(client.transport.clone())
}

/// Creates a tournament. `request` needs a `request_id` or a `previous_host_token`, so that a
/// repeat does not create a second one.
pub(crate) async fn create(
    client: &Client,
    request: &v1::CreateTournamentRequest,
) -> Result<v1::CreateTournamentResponse, Error> {
    let call = || async { stub(client).create_tournament(request.clone()).await };
    client.call(call).await
}

/// Enters the tournament that has this code, with a `token` of the caller's making. Returns the
/// name that the entrant was given.
pub(crate) async fn join(client: &Client, code: &str, token: &str) -> Result<String, Error> {
    let request = v1::JoinTournamentRequest {
        code: code.into(),
        entrant_token: token.into(),
        player_name: client.player_name.clone(),
    };
    let call = || async { stub(client).join_tournament(request.clone()).await };
    let response = client.call(call).await?;
    Ok(printable(&response.name))
}

/// Reads the tournament that has this code, as a watcher sees it.
pub(crate) async fn get(client: &Client, code: &str) -> Result<v1::TournamentState, Error> {
    let request = v1::GetTournamentRequest {
        viewer: Some(Viewer::Code(code.into())),
        ..Default::default()
    };
    let call = || async { stub(client).get_tournament(request.clone()).await };
    Ok(client.call(call).await?.state.unwrap_or_default())
}

/// Throws in a round of a free-for-all, as the entrant who holds `token`.
pub(crate) async fn throw(
    client: &Client,
    token: &str,
    round: u32,
    throw: Throw,
) -> Result<(), Error> {
    let request = v1::SubmitTournamentThrowRequest {
        entrant_token: token.into(),
        round,
        throw: v1::Throw::from(throw).into(),
    };
    let call = || async { stub(client).submit_tournament_throw(request.clone()).await };
    client.call(call).await?;
    Ok(())
}

/// Carries out a command, as the host or the entrant who holds `token`.
pub(crate) async fn send(client: &Client, token: &str, command: &Command) -> Result<(), Error> {
    client.call(|| send_once(client, token, command)).await
}

async fn send_once(
    client: &Client,
    token: &str,
    command: &Command,
) -> Result<Response<()>, Status> {
    let mut stub = stub(client);
    let token = token.to_owned();
    match command {
        Command::Start => {
            let request = v1::StartTournamentRequest { host_token: token };
            stub.start_tournament(request).await?;
        }
        Command::Remove(name) => {
            let request = v1::RemoveEntrantRequest {
                host_token: token,
                name: name.clone(),
            };
            stub.remove_entrant(request).await?;
        }
        Command::MakeUpName(name) => {
            let request = v1::MakeUpNamesRequest {
                host_token: token,
                name: name.clone(),
            };
            stub.make_up_names(request).await?;
        }
        Command::MakeUpNames => {
            let request = v1::MakeUpNamesRequest {
                host_token: token,
                name: String::new(),
            };
            stub.make_up_names(request).await?;
        }
        Command::Pause(paused) => {
            let request = v1::PauseTournamentRequest {
                host_token: token,
                paused: *paused,
            };
            stub.pause_tournament(request).await?;
        }
        Command::End => {
            let request = v1::EndTournamentRequest { host_token: token };
            stub.end_tournament(request).await?;
        }
        Command::Leave => {
            let request = v1::LeaveTournamentRequest {
                entrant_token: token,
            };
            stub.leave_tournament(request).await?;
        }
    }
    Ok(Response::new(()))
}
