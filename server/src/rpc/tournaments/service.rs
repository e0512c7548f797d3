//! The RPCs of `TournamentService`.

use futures_util::{StreamExt, stream};
use rps_proto::v1::{
    self, get_tournament_request, tournament_service_server::TournamentService,
    watch_tournament_request, watch_tournament_response::Event,
};
use tonic::Request;

use super::{
    creating,
    watching::{self, Viewer},
};
use crate::{
    rpc::{
        caller::{caller_of, player_token_of},
        handlers::{Handlers, allow_long_poll},
        heartbeat,
        reply::{Reply, StreamReply, reply, reply_with_encoded},
    },
    tournaments::{
        hosting,
        joining::{self, JoinRequest},
        playing,
    },
    transport::ready_made,
};

#[tonic::async_trait]
impl TournamentService for Handlers {
    async fn create_tournament(
        &self,
        request: Request<v1::CreateTournamentRequest>,
    ) -> Reply<v1::CreateTournamentResponse> {
        self.require_full_access()?;
        let caller = caller_of(&request);
        let request = request.into_inner();
        reply(creating::create(self.tournaments()?, request, caller).await?)
    }

    async fn join_tournament(
        &self,
        request: Request<v1::JoinTournamentRequest>,
    ) -> Reply<v1::JoinTournamentResponse> {
        let caller = caller_of(&request);
        let player_token = player_token_of(&request);
        let request = request.into_inner();
        let asked = JoinRequest {
            code: &request.code,
            player_name: &request.player_name,
            entrant_token: &request.entrant_token,
        };
        let joined = joining::join(self.tournaments()?, asked, caller, player_token).await?;
        reply(v1::JoinTournamentResponse {
            entrant_token: joined.entrant_token.reveal(),
            name: joined.name,
        })
    }

    async fn leave_tournament(
        &self,
        request: Request<v1::LeaveTournamentRequest>,
    ) -> Reply<v1::LeaveTournamentResponse> {
        let entrant_token = &request.get_ref().entrant_token;
        playing::leave(self.tournaments()?, entrant_token).await?;
        reply(v1::LeaveTournamentResponse {})
    }

    async fn submit_tournament_throw(
        &self,
        request: Request<v1::SubmitTournamentThrowRequest>,
    ) -> Reply<v1::SubmitTournamentThrowResponse> {
        let request = request.into_inner();
        let throw = v1::Throw::read(request.throw).map_err(|_| request.throw);
        playing::throw(
            self.tournaments()?,
            &request.entrant_token,
            request.round,
            throw,
        )
        .await?;
        reply(v1::SubmitTournamentThrowResponse {})
    }

    async fn start_tournament(
        &self,
        request: Request<v1::StartTournamentRequest>,
    ) -> Reply<v1::StartTournamentResponse> {
        let host_token = &request.get_ref().host_token;
        hosting::start(self.tournaments()?, host_token).await?;
        reply(v1::StartTournamentResponse {})
    }

    async fn pause_tournament(
        &self,
        request: Request<v1::PauseTournamentRequest>,
    ) -> Reply<v1::PauseTournamentResponse> {
        let v1::PauseTournamentRequest { host_token, paused } = request.into_inner();
        hosting::set_paused(self.tournaments()?, &host_token, paused).await?;
        reply(v1::PauseTournamentResponse {})
    }

    async fn end_tournament(
        &self,
        request: Request<v1::EndTournamentRequest>,
    ) -> Reply<v1::EndTournamentResponse> {
        let host_token = &request.get_ref().host_token;
        hosting::end(self.tournaments()?, host_token).await?;
        reply(v1::EndTournamentResponse {})
    }

    async fn remove_entrant(
        &self,
        request: Request<v1::RemoveEntrantRequest>,
    ) -> Reply<v1::RemoveEntrantResponse> {
        let v1::RemoveEntrantRequest { host_token, name } = request.into_inner();
        hosting::remove_entrant(self.tournaments()?, &host_token, name).await?;
        reply(v1::RemoveEntrantResponse {})
    }

    async fn make_up_names(
        &self,
        request: Request<v1::MakeUpNamesRequest>,
    ) -> Reply<v1::MakeUpNamesResponse> {
        let v1::MakeUpNamesRequest { host_token, name } = request.into_inner();
        if name.is_empty() {
            hosting::make_up_names(self.tournaments()?, &host_token).await?;
        } else {
            hosting::make_up_name(self.tournaments()?, &host_token, name).await?;
        }
        reply(v1::MakeUpNamesResponse {})
    }

    async fn get_tournament(
        &self,
        request: Request<v1::GetTournamentRequest>,
    ) -> Reply<v1::GetTournamentResponse> {
        let caller = caller_of(&request);
        let wait = allow_long_poll(&request, request.get_ref().wait)?;
        let request = request.into_inner();
        let viewer = request.viewer.map(|viewer| match viewer {
            get_tournament_request::Viewer::Code(code) => Viewer::Code(code),
            get_tournament_request::Viewer::Token(token) => Viewer::Token(token),
        });
        let tournaments = self.tournaments()?;
        let state = watching::get(tournaments, viewer, request.after_version, wait, caller).await?;
        reply_with_encoded(stream::iter([Ok(state)]), Default::default())
    }

    async fn watch_tournament(
        &self,
        request: Request<v1::WatchTournamentRequest>,
    ) -> StreamReply<v1::WatchTournamentResponse> {
        let caller = caller_of(&request);
        let viewer = request.into_inner().viewer.map(|viewer| match viewer {
            watch_tournament_request::Viewer::Code(code) => Viewer::Code(code),
            watch_tournament_request::Viewer::Token(token) => Viewer::Token(token),
        });
        let states = watching::watch(self.tournaments()?, viewer, caller).await?;
        let responses = heartbeat::add(states.boxed(), || {
            let event = Some(Event::Heartbeat(v1::Heartbeat {}));
            ready_made::encode(&v1::WatchTournamentResponse { event })
        });
        reply_with_encoded(responses, stream::empty().boxed())
    }
}
