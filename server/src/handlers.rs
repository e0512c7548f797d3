//! The RPCs. Each converts and forwards; none holds a rule.

use std::sync::Arc;

use rps_core::bots;
use rps_proto::{
    build,
    v1::{self, game_service_server::GameService},
};
use tokio_util::sync::CancellationToken;
use tonic::{Request, Response, Status, Streaming};

use crate::{
    Config,
    call::{Call, Responses},
    enumerate, play,
    self_play::SelfPlay,
};

pub(crate) struct Handlers {
    pub(crate) config: Arc<Config>,
    /// Cancelled when open streams must end.
    pub(crate) shutdown: CancellationToken,
    self_play: SelfPlay,
}

impl Handlers {
    pub(crate) fn new(config: Config) -> Self {
        Self { self_play: SelfPlay::new(&config), config: Arc::new(config), shutdown: CancellationToken::new() }
    }
}

#[tonic::async_trait]
impl GameService for Handlers {
    type PlayMatchStream = Responses<v1::PlayMatchResponse>;
    type EnumerateStream = Responses<v1::EnumerateResponse>;
    type RunSelfPlayStream = Responses<v1::RunSelfPlayResponse>;

    async fn play_match(
        &self,
        request: Request<Streaming<v1::PlayMatchRequest>>,
    ) -> Result<Response<Self::PlayMatchStream>, Status> {
        let call = Call::new(&request, &self.shutdown);
        Ok(call.respond(play::responses(request.into_inner(), self.config.clone())))
    }

    async fn enumerate(
        &self,
        request: Request<v1::EnumerateRequest>,
    ) -> Result<Response<Self::EnumerateStream>, Status> {
        let call = Call::new(&request, &self.shutdown);
        Ok(call.respond(enumerate::responses(request.into_inner(), &self.config)?))
    }

    async fn run_self_play(
        &self,
        request: Request<v1::RunSelfPlayRequest>,
    ) -> Result<Response<Self::RunSelfPlayStream>, Status> {
        let call = Call::new(&request, &self.shutdown);
        Ok(call.respond(self.self_play.responses(request.into_inner())?))
    }

    async fn list_bots(&self, _: Request<v1::ListBotsRequest>) -> Result<Response<v1::ListBotsResponse>, Status> {
        let describe = |listing: &bots::Listing| {
            build(|bot: &mut v1::BotInfo| {
                bot.name = listing.name.into();
                bot.description = listing.description.into();
                bot.set_difficulty(listing.difficulty.into());
            })
        };
        let bots = bots::catalog().iter().map(describe).collect();
        Ok(Response::new(build(|response: &mut v1::ListBotsResponse| response.bots = bots)))
    }
}
