//! The jobs `json-round` and `waiting`: what single calls cost the server, as JSON and while they
//! wait.

use std::{thread, time::Duration};

use futures_util::future::join_all;
use rps_core::quantity::format_count;
use rps_proto::v1::{
    self, create_match_request::Length, game_service_client::GameServiceClient,
    get_match_request::Viewer,
};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::TcpStream,
    runtime::Runtime,
    task::JoinHandle,
};

use crate::{binaries::Server, compare, driver, options::sized};

const MATCHES_AT_ONCE: usize = 64;
const MAX_CONCURRENT_CREATIONS: usize = 500;
/// The pause between starting one waiting call and the next, so that they do not arrive in a burst.
const WAIT_SPACING: Duration = Duration::from_micros(300);

/// Creates matches between two people that will outlast any measurement. Returns the two seats'
/// tokens for each.
pub(crate) async fn create_matches(server: &Server, count: usize) -> Vec<[String; 2]> {
    let client = GameServiceClient::new(driver::connect(server).await);
    let request = v1::CreateMatchRequest {
        length: Some(Length::Rounds(driver::MATCH_ROUNDS)),
        turn_time: Some(rps_proto::duration(Duration::from_secs(600))),
        ..Default::default()
    };
    let mut tokens = Vec::new();
    while tokens.len() < count {
        let batch_size = (count - tokens.len()).min(MAX_CONCURRENT_CREATIONS);
        let calls =
            (0..batch_size).map(async |_| client.clone().create_match(request.clone()).await);
        for response in join_all(calls).await {
            let created = response.unwrap().into_inner();
            tokens.push([created.seat_one_token, created.seat_two_token]);
        }
    }
    tokens
}

#[derive(Clone, Copy)]
enum Protocol {
    Json,
    Grpc,
}

pub(crate) fn json_round() {
    compare::ratio(
        "server CPU for a round by JSON calls over HTTP/1.1, beside gRPC calls",
        "µs",
        || micros_per_round(Protocol::Json),
        || micros_per_round(Protocol::Grpc),
    );
}

fn micros_per_round(protocol: Protocol) -> f64 {
    let rounds = sized(50, 3);
    let server = Server::start();
    let runtime = Runtime::new().unwrap();
    let matches = runtime.block_on(create_matches(&server, MATCHES_AT_ONCE));
    let playing = matches.iter().map(async |seats| {
        let throwers = seats.iter().cycle().take(2 * rounds);
        match protocol {
            Protocol::Json => throw_by_json(&server, throwers).await,
            Protocol::Grpc => throw_by_grpc(&server, throwers).await,
        }
    });
    let seconds = server.process.cpu_seconds_during(|| {
        runtime.block_on(join_all(playing));
    });
    1e6 * seconds / (MATCHES_AT_ONCE * rounds) as f64
}

/// Throws rock once for each token, over one connection.
async fn throw_by_grpc(server: &Server, tokens: impl Iterator<Item = &String>) {
    let mut client = GameServiceClient::new(driver::connect(server).await);
    for token in tokens {
        let request = v1::SubmitThrowRequest {
            token: token.clone(),
            throw: v1::Throw::Rock.into(),
            ..Default::default()
        };
        client.submit_throw(request).await.unwrap();
    }
}

/// Does as [`throw_by_grpc`], with JSON over HTTP/1.1.
async fn throw_by_json(server: &Server, tokens: impl Iterator<Item = &String>) {
    let mut socket = BufReader::new(TcpStream::connect(&server.address).await.unwrap());
    for token in tokens {
        let body = format!(r#"{{"token":"{token}","throw":"THROW_ROCK"}}"#);
        post_json(&mut socket, "GameService/SubmitThrow", &body).await;
    }
}

/// Calls `rpc` as a browser does, and returns the body of its response, which must be a success.
pub(crate) async fn post_json(socket: &mut BufReader<TcpStream>, rpc: &str, body: &str) -> Vec<u8> {
    let request = format!(
        "POST /rps.v1.{rpc} HTTP/1.1\r\n\
         host: rps\r\n\
         accept-encoding: gzip\r\n\
         content-type: application/json\r\n\
         content-length: {}\r\n\
         \r\n\
         {body}",
        body.len()
    );
    socket.write_all(request.as_bytes()).await.unwrap();
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        let length = socket.read_line(&mut head).await.unwrap();
        assert!(length > 0, "the server closed the connection");
    }
    assert!(head.starts_with("HTTP/1.1 200"), "{head}");
    let body_length = head
        .lines()
        .find_map(|line| line.strip_prefix("content-length: "))
        .unwrap();
    let mut body = vec![0; body_length.parse().unwrap()];
    socket.read_exact(&mut body).await.unwrap();
    body
}

/// Starts a `GetMatch` for each token. Nothing happens in these matches, so each waits a minute.
pub(crate) fn wait_at_seats(
    runtime: &Runtime,
    server: &Server,
    tokens: Vec<String>,
) -> Vec<JoinHandle<()>> {
    let channels = runtime.block_on(driver::connect_several(server));
    let mut waits = Vec::new();
    for (token, channel) in tokens.into_iter().zip(channels.into_iter().cycle()) {
        let request = v1::GetMatchRequest {
            viewer: Some(Viewer::Token(token)),
            // A match that has only been created is at version 1.
            after_version: 1,
            wait: Some(rps_proto::duration(Duration::from_secs(60))),
            ..Default::default()
        };
        thread::sleep(WAIT_SPACING);
        waits.push(runtime.spawn(async {
            // Any answer ends the task, which `assert_still_waiting` notices.
            _ = GameServiceClient::new(channel).get_match(request).await;
        }));
    }
    waits
}

pub(crate) fn assert_still_waiting(waits: &[JoinHandle<()>]) {
    assert!(
        !waits.iter().any(JoinHandle::is_finished),
        "a call did not wait"
    );
}

pub(crate) fn waiting() {
    let calls = sized(10_000, 200);
    let period = sized(Duration::from_secs(2), Duration::from_millis(200));
    let server = Server::start();
    let runtime = Runtime::new().unwrap();
    let kib_before = server.process.resident_kib();
    let tokens = runtime
        .block_on(create_matches(&server, calls / 2))
        .concat();
    let waits = wait_at_seats(&runtime, &server, tokens);
    thread::sleep(period);

    let label = format!(
        "server CPU for {} waiting GetMatch calls",
        format_count(calls as u64)
    );
    compare::alone(&label, "% of a core", || {
        let seconds = server.process.cpu_seconds_during(|| thread::sleep(period));
        100.0 * seconds / period.as_secs_f64()
    });
    assert_still_waiting(&waits);
    let kib_per_call = (server.process.resident_kib() - kib_before) / calls as f64;
    println!("  memory for each, with its half of a match: {kib_per_call:.1} KiB");
}
