//! Callers who are slow to send or to read: each must be dropped in time, and free what it held.

use std::time::Duration;

use bytes::Bytes;
use http_body::Frame;
use http_body_util::StreamBody;
use rps_proto::v1::{self, run_self_play_request::Length};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
    task::JoinSet,
    time::{sleep, timeout},
};
use tonic::{Code, Request, Status, body::Body};
use tower::ServiceExt;

use crate::harness::*;

over_both! {
    a_stream_that_is_not_read_is_reset_and_a_quiet_one_is_not
    a_deadline_ends_the_work_even_if_nothing_can_be_sent
    large_responses_that_are_not_read_are_refused_past_a_bound_and_small_ones_are_not
}

const MOMENT: Duration = Duration::from_millis(100);
/// All that an HTTP/2 client must send to open a connection: the preface, and an empty SETTINGS frame.
const PREFACE_AND_SETTINGS: &[u8] = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\x04\0\0\0\0\0";
/// The keepalive closes a silent connection after 20 s, so one that closes sooner has another cause.
const SOONER_THAN_KEEPALIVE: Duration = Duration::from_secs(15);

/// Whether the server closes a connection that sends `greeting` and nothing more.
async fn is_closed_after(server: &Server, greeting: &[u8]) -> bool {
    let mut socket = TcpStream::connect(server.address).await.unwrap();
    socket.write_all(greeting).await.unwrap();
    let mut ignored = Vec::new();
    let until_closed = socket.read_to_end(&mut ignored);
    timeout(SOONER_THAN_KEEPALIVE, until_closed).await.is_ok()
}

#[tokio::test]
async fn a_handshake_that_is_never_finished_is_dropped() {
    let server = Server::with(|config| config.start_timeout = MOMENT).await;
    assert!(is_closed_after(&server, b"").await);
    assert!(is_closed_after(&server, &PREFACE_AND_SETTINGS[..9]).await);
}

#[tokio::test]
async fn a_connection_is_closed_when_it_has_no_calls_and_kept_while_it_has_one() {
    let server = Server::with(|config| config.idle_timeout = MOMENT).await;
    let player = Player::start(server.client(), against("rock", 1)).await;
    assert!(is_closed_after(&server, PREFACE_AND_SETTINGS).await);
    player.throw("p");
    assert_eq!(player.rest().await.len(), 4);

    let connections = r#"rps_in_use{resource="connections"}"#;
    server.await_metric(connections, 0).await;
    server
        .client()
        .list_bots(v1::ListBotsRequest::default())
        .await
        .expect("a client connects again by itself");
}

#[tokio::test]
async fn a_call_whose_request_never_comes_is_ended() {
    let server = Server::with(|config| config.start_timeout = 5 * MOMENT).await;
    let silence = tokio_stream::pending::<Result<Frame<Bytes>, Status>>();
    let request = http::Request::post("/rps.v1.GameService/Enumerate")
        .header("content-type", "application/grpc")
        .body(Body::new(StreamBody::new(silence)))
        .unwrap();
    let response = server.channel.clone().oneshot(request).await.unwrap();
    let status = Status::from_header_map(response.headers()).unwrap();
    assert_error(
        &status,
        Code::DeadlineExceeded,
        "START_TIMEOUT",
        "did not arrive",
    );
}

async fn a_stream_that_is_not_read_is_reset_and_a_quiet_one_is_not() {
    let server = Server::with(|config| config.stall_timeout = 3 * MOMENT).await;
    let own_connection = connect(server.address).await;
    let quiet = Player::start(client(&own_connection, &[]), against("rock", 1)).await;
    let endless = v1::EnumerateRequest {
        rounds: Some(40),
        ..Default::default()
    };
    let _unread = server.client().enumerate(endless).await.unwrap();
    server.await_metric("rps_stalled_streams_total", 1).await;
    let enumerations = r#"rps_in_use{resource="enumerations"}"#;
    server.await_metric(enumerations, 0).await;

    sleep(3 * MOMENT).await;
    quiet.throw("p");
    assert_eq!(quiet.rest().await.len(), 4);
}

async fn a_deadline_ends_the_work_even_if_nothing_can_be_sent() {
    let server = Server::start().await;
    let one_byte_window = with_window(server.address, Some(1)).await;
    let mut request = Request::new(v1::RunSelfPlayRequest {
        threads: 1,
        length: Some(Length::Words(u64::MAX)),
        ..Default::default()
    });
    request.set_timeout(10 * MOMENT);
    let mut client = client(&one_byte_window, &[]);
    let _unread = client.run_self_play(request).await.unwrap();

    let overdue_calls = r#"rps_calls_total{method="RunSelfPlay",code="DEADLINE_EXCEEDED"}"#;
    server.await_metric(overdue_calls, 1).await;
    let runs = r#"rps_in_use{resource="self_play_runs"}"#;
    server.await_metric(runs, 0).await;
}

async fn large_responses_that_are_not_read_are_refused_past_a_bound_and_small_ones_are_not() {
    let server = Server::with(|config| config.bounds.max_unread_bytes_per_caller = 100_000).await;
    let create = v1::CreateMatchRequest {
        bot: Some(v1::Bot::default()),
        length: Some(v1::create_match_request::Length::Rounds(200)),
        ..Default::default()
    };
    let created = server.client().create_match(create).await.unwrap();
    let token = created.into_inner().seat_one_token;
    for _ in 0..200 {
        let throw = v1::SubmitThrowRequest {
            token: token.clone(),
            throw: v1::Throw::Rock.into(),
            round: 0,
        };
        server.client().submit_throw(throw).await.unwrap();
    }
    let get = |after_round| v1::GetMatchRequest {
        viewer: Some(v1::get_match_request::Viewer::Token(token.clone())),
        after_round,
        ..Default::default()
    };

    // With a window of one byte, each of these responses takes thousands of round trips to read.
    let mut slow_readers = JoinSet::new();
    let one_byte_window = with_window(server.address, Some(1)).await;
    for _ in 0..20 {
        let mut client = client(&one_byte_window, &[]);
        let request = get(0);
        slow_readers.spawn(async move { client.get_match(request).await });
    }
    let refusal = slow_readers
        .join_next()
        .await
        .unwrap()
        .unwrap()
        .unwrap_err();
    let flag = "--max-unread-bytes-per-caller";
    assert_error(&refusal, Code::ResourceExhausted, "BUSY", flag);
    server.client().get_match(get(199)).await.unwrap();

    drop(slow_readers);
    let unread = r#"rps_in_use{resource="unread_bytes"}"#;
    server.await_metric(unread, 0).await;
    server.client().get_match(get(0)).await.unwrap();
}
