//! A knock-out with no pauses, whose entrants take a moment over each throw.

use std::time::Duration;

use futures_util::future::join_all;
use rps_proto::v1::{
    self, TournamentPhase, game_service_client::GameServiceClient,
    tournament_service_client::TournamentServiceClient, watch_tournament_request::Viewer,
    watch_tournament_response::Event,
};
use tokio::{task::JoinSet, time::sleep};
use tonic::transport::Channel;

use crate::{binaries::Server, driver, options::sized};

pub(super) struct Knockout {
    pub(super) code: String,
    host_token: String,
    entrant_tokens: Vec<String>,
    channels: Vec<Channel>,
}

impl Knockout {
    /// Opens the lobby, and fills it.
    pub(super) async fn open(server: &Server, entrants: usize) -> Self {
        let channels = driver::connect_several(server).await;
        let mut client = TournamentServiceClient::new(channels[0].clone());
        let create = v1::CreateTournamentRequest {
            pause: Some(rps_proto::duration(Duration::ZERO)),
            ..Default::default()
        };
        let created = client.create_tournament(create).await.unwrap().into_inner();
        let join = async |_| {
            let request = v1::JoinTournamentRequest {
                code: created.code.clone(),
                ..Default::default()
            };
            let joined = client.clone().join_tournament(request).await;
            joined.unwrap().into_inner().entrant_token
        };
        Self {
            entrant_tokens: join_all((0..entrants).map(join)).await,
            code: created.code,
            host_token: created.host_token,
            channels,
        }
    }

    pub(super) async fn draw(&self) {
        let mut client = TournamentServiceClient::new(self.channels[0].clone());
        let host_token = self.host_token.clone();
        let start = v1::StartTournamentRequest { host_token };
        client.start_tournament(start).await.unwrap();
    }

    /// Starts the knock-out, and plays it until there is a winner.
    pub(super) async fn play(&self) {
        let mut entrants = JoinSet::new();
        for (token, channel) in self.entrant_tokens.iter().zip(self.channels.iter().cycle()) {
            entrants.spawn(take_part(channel.clone(), token.clone()));
        }
        self.draw().await;
        entrants.join_all().await;
    }
}

async fn take_part(channel: Channel, entrant_token: String) {
    let viewer = Some(Viewer::Token(entrant_token));
    let mut client = TournamentServiceClient::new(channel.clone());
    let watching = client.watch_tournament(v1::WatchTournamentRequest { viewer });
    let mut states = watching.await.unwrap().into_inner();
    let mut last_seat = String::new();
    while let Some(response) = states.message().await.unwrap() {
        let Some(Event::State(state)) = response.event else {
            continue;
        };
        if state.phase() == TournamentPhase::Finished {
            return;
        }
        if !state.seat_token.is_empty() && state.seat_token != last_seat {
            last_seat = state.seat_token;
            play_match(GameServiceClient::new(channel.clone()), &last_seat).await;
        }
    }
}

async fn play_match(mut client: GameServiceClient<Channel>, token: &str) {
    let longest_thought = sized(500, 10);
    for round in 1.. {
        sleep(Duration::from_millis(rand::random_range(
            0..longest_thought,
        )))
        .await;
        let throw = v1::SubmitThrowRequest {
            token: token.into(),
            throw: rand::random_range(v1::Throw::Rock as i32..=v1::Throw::Scissors as i32),
            round,
        };
        let submitted = client.submit_throw(throw).await.unwrap();
        let mut state = submitted.into_inner().state.unwrap();
        while state.rounds.is_empty() {
            let get = v1::GetMatchRequest {
                viewer: Some(v1::get_match_request::Viewer::Token(token.into())),
                after_round: round - 1,
                after_version: state.version,
                wait: Some(rps_proto::duration(Duration::from_secs(60))),
            };
            let response = client.get_match(get).await.unwrap();
            state = response.into_inner().state.unwrap();
        }
        if state.finished.is_some() {
            return;
        }
    }
}
