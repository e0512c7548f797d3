//! The RPCs. Each converts and forwards; none holds a rule.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use futures_util::{StreamExt, TryStreamExt, stream::BoxStream};
use rps_core::bots;
use rps_proto::{
    build,
    v1::{self, game_service_server::GameService},
};
use tokio_util::sync::CancellationToken;
use tonic::{Request, Response, Status, Streaming};

use crate::{
    Config, config, enumerate, errors,
    gate::Caller,
    heavy::Lane,
    limits::Limits,
    metrics::Metrics,
    people::{self, Hub, unary},
    play::{self, heartbeat, inbox::Order},
    records::{accounts, reads},
    self_play,
    store::{Store, Stored},
    token::Token,
};

pub(crate) type Responses<T> = BoxStream<'static, Result<T, Status>>;

pub(crate) struct State {
    pub(crate) config: Arc<Config>,
    pub(crate) metrics: Arc<Metrics>,
    pub(crate) limits: Limits,
    pub(crate) heavy_lane: Lane,
    /// Cancelled when new calls must be refused.
    pub(crate) draining: CancellationToken,
    /// Cancelled when open streams must end.
    pub(crate) shutdown: CancellationToken,
    /// The same as a flag, which takes no lock to read.
    stopping: AtomicBool,
    hub: Option<Arc<Hub>>,
}

impl State {
    pub(crate) fn new(config: Config) -> Self {
        let metrics = Arc::new(Metrics::new());
        Self {
            limits: Limits::new(&config, &metrics),
            heavy_lane: Lane::new(config::cores()),
            config: Arc::new(config),
            metrics,
            draining: CancellationToken::new(),
            shutdown: CancellationToken::new(),
            stopping: AtomicBool::new(false),
            hub: None,
        }
    }

    pub(crate) async fn with_store(self, store: Box<dyn Store>) -> Stored<Self> {
        Ok(Self { hub: Some(Hub::start(store, &self).await?), ..self })
    }

    pub(crate) fn stop_streams(&self) {
        self.stopping.store(true, Ordering::Release);
        self.shutdown.cancel();
    }

    pub(crate) fn is_stopping(&self) -> bool {
        self.stopping.load(Ordering::Acquire)
    }

    pub(crate) fn has_storage(&self) -> bool {
        self.hub.as_ref().is_some_and(|hub| !hub.is_down())
    }

    pub(crate) fn hub(&self) -> Result<&Arc<Hub>, Status> {
        self.hub.as_ref().ok_or_else(errors::no_database)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Audience {
    Everyone,
    /// They may take part in existing matches, and start nothing.
    Invited,
}

#[derive(Clone)]
pub(crate) struct Handlers {
    pub(crate) state: Arc<State>,
    pub(crate) audience: Audience,
}

impl Handlers {
    pub(crate) fn refuse_the_invited(&self) -> Result<(), Status> {
        if self.audience == Audience::Invited { Err(errors::invitation_only()) } else { Ok(()) }
    }

    fn records(&self) -> Result<&Hub, Status> {
        self.refuse_the_invited()?;
        Ok(self.state.hub()?)
    }
}

#[tonic::async_trait]
impl GameService for Handlers {
    async fn play_match(
        &self,
        request: Request<Streaming<v1::PlayMatchRequest>>,
    ) -> Result<Response<Responses<v1::PlayMatchResponse>>, Status> {
        let (caller, player_token) = (Caller::of(&request), Token::of_player(&request));
        Ok(Response::new(play::responses(request.into_inner(), self.clone(), caller, player_token).boxed()))
    }

    async fn enumerate(
        &self,
        request: Request<v1::EnumerateRequest>,
    ) -> Result<Response<Responses<v1::EnumerateResponse>>, Status> {
        self.refuse_the_invited()?;
        Ok(Response::new(enumerate::responses(request.get_ref(), Caller::of(&request), &self.state)?.boxed()))
    }

    async fn run_self_play(
        &self,
        request: Request<v1::RunSelfPlayRequest>,
    ) -> Result<Response<Responses<v1::RunSelfPlayResponse>>, Status> {
        self.refuse_the_invited()?;
        Ok(Response::new(self_play::responses(request.get_ref(), Caller::of(&request), &self.state)?.boxed()))
    }

    async fn list_bots(&self, _: Request<v1::ListBotsRequest>) -> Result<Response<v1::ListBotsResponse>, Status> {
        let describe = |listing: &bots::Listing| {
            build(|bot: &mut v1::BotInfo| {
                bot.name = listing.name.into();
                bot.description = listing.description.into();
                bot.set_difficulty(listing.difficulty.into());
                bot.learns = listing.learns;
            })
        };
        let bots = bots::catalog().iter().map(describe).collect();
        Ok(Response::new(build(|response: &mut v1::ListBotsResponse| response.bots = bots)))
    }

    async fn watch_match(
        &self,
        request: Request<v1::WatchMatchRequest>,
    ) -> Result<Response<Responses<v1::WatchMatchResponse>>, Status> {
        let caller = Caller::of(&request);
        let events = people::watch(self.state.hub()?.clone(), request.into_inner(), caller).await?;
        Ok(Response::new(heartbeat::in_silence(events).map_ok(Into::into).boxed()))
    }

    async fn create_match(
        &self,
        request: Request<v1::CreateMatchRequest>,
    ) -> Result<Response<v1::CreateMatchResponse>, Status> {
        self.refuse_the_invited()?;
        unary::create_match(self.state.hub()?, Caller::of(&request), request.into_inner()).await.map(Response::new)
    }

    async fn submit_throw(
        &self,
        request: Request<v1::SubmitThrowRequest>,
    ) -> Result<Response<v1::SubmitThrowResponse>, Status> {
        let v1::SubmitThrowRequest { token, throw, round, .. } = request.into_inner();
        let state = unary::act(self.state.hub()?, &token, Order::Play { throw, round }).await?;
        Ok(Response::new(build(|response: &mut v1::SubmitThrowResponse| response.state = Some(state))))
    }

    async fn resign_match(
        &self,
        request: Request<v1::ResignMatchRequest>,
    ) -> Result<Response<v1::ResignMatchResponse>, Status> {
        let v1::ResignMatchRequest { token, abort, .. } = request.into_inner();
        let state = unary::act(self.state.hub()?, &token, Order::Resign { abort }).await?;
        Ok(Response::new(build(|response: &mut v1::ResignMatchResponse| response.state = Some(state))))
    }

    async fn get_match(&self, request: Request<v1::GetMatchRequest>) -> Result<Response<v1::GetMatchResponse>, Status> {
        let caller = Caller::of(&request);
        let state = unary::get_match(self.state.hub()?, request.into_inner(), caller).await?;
        Ok(Response::new(build(|response: &mut v1::GetMatchResponse| response.state = Some(state))))
    }

    async fn sign_up(&self, request: Request<v1::SignUpRequest>) -> Result<Response<v1::SignUpResponse>, Status> {
        accounts::sign_up(self.records()?, request).await.map(Response::new)
    }

    async fn replace_token(
        &self,
        request: Request<v1::ReplaceTokenRequest>,
    ) -> Result<Response<v1::ReplaceTokenResponse>, Status> {
        accounts::replace_token(self.records()?, request).await.map(Response::new)
    }

    async fn delete_account(
        &self,
        request: Request<v1::DeleteAccountRequest>,
    ) -> Result<Response<v1::DeleteAccountResponse>, Status> {
        accounts::delete(self.records()?, request).await.map(Response::new)
    }

    async fn get_stats(&self, request: Request<v1::GetStatsRequest>) -> Result<Response<v1::GetStatsResponse>, Status> {
        reads::stats(self.records()?, request).await.map(Response::new)
    }

    async fn list_history(
        &self,
        request: Request<v1::ListHistoryRequest>,
    ) -> Result<Response<v1::ListHistoryResponse>, Status> {
        reads::history(self.records()?, request).await.map(Response::new)
    }

    async fn get_replay(
        &self,
        request: Request<v1::GetReplayRequest>,
    ) -> Result<Response<v1::GetReplayResponse>, Status> {
        reads::replay(self.records()?, request).await.map(Response::new)
    }

    async fn get_leaderboard(
        &self,
        request: Request<v1::GetLeaderboardRequest>,
    ) -> Result<Response<v1::GetLeaderboardResponse>, Status> {
        reads::leaderboard(self.records()?, request.into_inner()).await.map(Response::new)
    }
}
