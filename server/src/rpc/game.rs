//! The RPCs of `GameService`, apart from `Enumerate`, which has a route of its own.

use futures_util::TryStreamExt;
use rps_core::bots;
use rps_proto::v1::{self, game_service_server::GameService};
use tonic::{Request, Streaming};

use super::{
    caller::{caller_of, player_token_of},
    handlers::{Handlers, allow_long_poll},
    heartbeat,
    matches::{calls, messages, streams},
    play, records,
    reply::{Reply, StreamReply, reply, reply_with_stream},
    self_play,
    tournaments::watching,
};
use crate::{
    account_changes::{AccountLogs, DeletedBy},
    errors,
    matches::{
        action::Action,
        stored::{admin::Matches, codes, replay},
    },
    tournaments::admin::Tournaments,
};

#[tonic::async_trait]
impl GameService for Handlers {
    async fn play_match(
        &self,
        request: Request<Streaming<v1::PlayMatchRequest>>,
    ) -> StreamReply<v1::PlayMatchResponse> {
        let caller = caller_of(&request);
        let player_token = player_token_of(&request);
        let responses = play::responses(self.clone(), request.into_inner(), caller, player_token);
        reply_with_stream(responses)
    }

    async fn take_seat(
        &self,
        request: Request<v1::TakeSeatRequest>,
    ) -> StreamReply<v1::TakeSeatResponse> {
        let caller = caller_of(&request);
        let player_token = player_token_of(&request);
        let Some(start) = request.into_inner().start else {
            return Err(errors::invalid("start", "it is missing").into());
        };
        self.check_may_start(&start)?;
        let matches = self.matches()?;
        let events = streams::take_seat(matches, &start, None, caller, player_token).await?;
        reply_with_stream(heartbeat::add_to_match(events).map_ok(Into::into))
    }

    async fn get_invitation(
        &self,
        request: Request<v1::GetInvitationRequest>,
    ) -> Reply<v1::GetInvitationResponse> {
        let caller = caller_of(&request);
        let code = &request.get_ref().code;
        // Only a code's length tells whether it invites to a tournament or to a single match.
        if codes::read(code).len() == codes::TOURNAMENT_CODE_LENGTH {
            reply(watching::invitation(self.tournaments()?, code, caller).await?)
        } else {
            reply(calls::invitation(self.matches()?, code, caller).await?)
        }
    }

    async fn get_server_info(
        &self,
        request: Request<v1::GetServerInfoRequest>,
    ) -> Reply<v1::GetServerInfoResponse> {
        reply(v1::GetServerInfoResponse {
            public_address: self.config.public_address.clone().unwrap_or_default(),
            invitation_only: self.invitation_only,
            loopback_only: self.loopback_only,
            bots_allowed: self.bots_allowed,
            no_database: self.stored.is_none(),
            no_page: self.config.no_page,
            turned_off: self.turned_off(caller_of(&request)),
        })
    }

    async fn run_self_play(
        &self,
        request: Request<v1::RunSelfPlayRequest>,
    ) -> StreamReply<v1::RunSelfPlayResponse> {
        self.require_full_access()?;
        let caller = caller_of(&request);
        reply_with_stream(self_play::responses(self, request.get_ref(), caller)?)
    }

    async fn list_bots(&self, _: Request<v1::ListBotsRequest>) -> Reply<v1::ListBotsResponse> {
        let bots = bots::catalog().iter().map(bot_info).collect();
        reply(v1::ListBotsResponse { bots })
    }

    async fn watch_match(
        &self,
        request: Request<v1::WatchMatchRequest>,
    ) -> StreamReply<v1::WatchMatchResponse> {
        let caller = caller_of(&request);
        let events = streams::watch(self.matches()?, request.into_inner(), caller).await?;
        reply_with_stream(heartbeat::add_to_match(events).map_ok(Into::into))
    }

    async fn create_match(
        &self,
        request: Request<v1::CreateMatchRequest>,
    ) -> Reply<v1::CreateMatchResponse> {
        self.require_full_access()?;
        let caller = caller_of(&request);
        let request = request.into_inner();
        reply(calls::create_match(self.matches()?, request, caller).await?)
    }

    async fn submit_throw(
        &self,
        request: Request<v1::SubmitThrowRequest>,
    ) -> Reply<v1::SubmitThrowResponse> {
        let caller = caller_of(&request);
        let request = request.into_inner();
        let action = messages::read_play(request.throw, request.round);
        let state = calls::submit(self.matches()?, &request.token, action, caller).await?;
        reply(v1::SubmitThrowResponse { state: Some(state) })
    }

    async fn resign_match(
        &self,
        request: Request<v1::ResignMatchRequest>,
    ) -> Reply<v1::ResignMatchResponse> {
        let caller = caller_of(&request);
        let request = request.into_inner();
        let action = Action::Resign {
            abort: request.abort,
        };
        let state = calls::submit(self.matches()?, &request.token, action, caller).await?;
        reply(v1::ResignMatchResponse { state: Some(state) })
    }

    async fn get_match(
        &self,
        request: Request<v1::GetMatchRequest>,
    ) -> Reply<v1::GetMatchResponse> {
        let caller = caller_of(&request);
        let wait = allow_long_poll(&request, request.get_ref().wait)?;
        let request = request.into_inner();
        let state = calls::get_match(self.matches()?, request, wait, caller).await?;
        reply(v1::GetMatchResponse { state: Some(state) })
    }

    async fn sign_up(&self, request: Request<v1::SignUpRequest>) -> Reply<v1::SignUpResponse> {
        let caller = caller_of(&request);
        let v1::SignUpRequest { name, player_token } = request.into_inner();
        let accounts = self.accounts()?;
        let account = accounts.sign_up(&name, &player_token, caller).await?;
        reply(v1::SignUpResponse {
            name: account.name,
            player_token: account.token.reveal(),
        })
    }

    async fn replace_token(
        &self,
        request: Request<v1::ReplaceTokenRequest>,
    ) -> Reply<v1::ReplaceTokenResponse> {
        let player_token = player_token_of(&request);
        let new_token = &request.get_ref().new_player_token;
        let accounts = self.accounts()?;
        let account = accounts.replace_token(new_token, player_token).await?;
        reply(v1::ReplaceTokenResponse {
            name: account.name,
            player_token: account.token.reveal(),
        })
    }

    async fn delete_account(
        &self,
        request: Request<v1::DeleteAccountRequest>,
    ) -> Reply<v1::DeleteAccountResponse> {
        let accounts = self.accounts()?;
        let player_token = player_token_of(&request);
        let name = &request.get_ref().name;
        let account = accounts.confirm_deletion(name, player_token).await?;
        let logs = AccountLogs {
            matches: Matches::of_server(self.matches()?),
            tournaments: Tournaments::of_server(self.tournaments()?),
        };
        let deleting = accounts.delete(account);
        logs.delete_account(account, DeletedBy::Owner, deleting)
            .await?;
        reply(v1::DeleteAccountResponse {})
    }

    async fn get_stats(
        &self,
        request: Request<v1::GetStatsRequest>,
    ) -> Reply<v1::GetStatsResponse> {
        reply(records::stats(self.accounts()?, request).await?)
    }

    async fn list_history(
        &self,
        request: Request<v1::ListHistoryRequest>,
    ) -> Reply<v1::ListHistoryResponse> {
        reply(records::history(self.accounts()?, request).await?)
    }

    async fn get_replay(
        &self,
        request: Request<v1::GetReplayRequest>,
    ) -> Reply<v1::GetReplayResponse> {
        let accounts = self.accounts()?;
        let matches = self.matches()?;
        // A match between guests is in no account's history, but it can be replayed for as long as
        // its event log is kept.
        let replay_from_log = |id| replay::from_log(matches, id);
        reply(records::replay(accounts, request, replay_from_log).await?)
    }

    async fn get_leaderboard(
        &self,
        request: Request<v1::GetLeaderboardRequest>,
    ) -> Reply<v1::GetLeaderboardResponse> {
        reply(records::leaderboard(self.accounts()?, request.into_inner()).await?)
    }
}

fn bot_info(listing: &bots::Listing) -> v1::BotInfo {
    v1::BotInfo {
        name: listing.name.into(),
        description: listing.description.into(),
        difficulty: v1::Difficulty::from(listing.difficulty).into(),
        learns: listing.learns,
    }
}
