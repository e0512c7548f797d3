//! A player at another address, who plays stored rounds against a bot and times each one.

use std::{
    sync::mpsc::{self, RecvTimeoutError},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use rps_proto::v1::{self, create_match_request::Length, game_service_client::GameServiceClient};
use tokio::runtime;

use crate::{binaries::Server, driver};

const TIME_BETWEEN_ROUNDS: Duration = Duration::from_millis(5);
/// The stranger calls from 127.0.0.99, and so has limits of their own.
const HOST: u8 = 99;

pub(super) struct Stranger {
    /// The stranger stops when this is dropped.
    keep_playing: mpsc::Sender<()>,
    milliseconds: JoinHandle<Vec<f64>>,
}

impl Stranger {
    pub(super) fn start(server: &Server) -> Self {
        let endpoint = driver::endpoint_from(server, HOST);
        let (keep_playing, stopped) = mpsc::channel();
        let milliseconds = thread::spawn(move || {
            let mut runtime = runtime::Builder::new_current_thread();
            let runtime = runtime.enable_all().build().unwrap();
            let mut client = GameServiceClient::new(runtime.block_on(endpoint.connect()).unwrap());
            let create = v1::CreateMatchRequest {
                bot: Some(v1::Bot::default()),
                length: Some(Length::Rounds(driver::MATCH_ROUNDS)),
                ..Default::default()
            };
            let created = runtime.block_on(client.create_match(create)).unwrap();
            let throw = v1::SubmitThrowRequest {
                token: created.into_inner().seat_one_token,
                throw: v1::Throw::Rock.into(),
                round: 0,
            };
            let mut milliseconds = Vec::new();
            loop {
                let began = Instant::now();
                runtime
                    .block_on(client.submit_throw(throw.clone()))
                    .unwrap();
                milliseconds.push(1000.0 * began.elapsed().as_secs_f64());
                if stopped.recv_timeout(TIME_BETWEEN_ROUNDS) != Err(RecvTimeoutError::Timeout) {
                    return milliseconds;
                }
            }
        });
        Self {
            keep_playing,
            milliseconds,
        }
    }

    /// Stops playing, and returns the p99 of the rounds in milliseconds.
    pub(super) fn stop(self) -> f64 {
        drop(self.keep_playing);
        let mut milliseconds = self.milliseconds.join().unwrap();
        milliseconds.sort_by(f64::total_cmp);
        milliseconds[milliseconds.len() * 99 / 100]
    }
}
