//! What only HTTP has: its statuses, its bodies, browsers, and HTTP/1's connections.

use std::{
    io::{self, Write},
    time::Duration,
};

use bytes::Bytes;
use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use http::{Request, Response};
use http_body_util::{BodyExt, Full};
use prost::Message;
use rps_proto::v1;
use serde_json::Value;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
    time::{sleep, timeout},
};
use tonic::{Code, Status, body::Body, codec::CompressionEncoding};
use tower::ServiceExt;

use crate::{
    connect_client::{END_OF_STREAM, PREFIX_BYTES, envelope, over_http1},
    harness::*,
};

type Header<'a> = (&'a str, &'a str);

const JSON: Header = ("content-type", "application/json");
const BINARY: Header = ("content-type", "application/proto");
const STREAM: Header = ("content-type", "application/connect+json");
const GZIP: Header = ("content-encoding", "gzip");
const MOMENT: Duration = Duration::from_millis(100);

/// A request to `GameService`. `line` is an HTTP method and an RPC, such as `POST ListBots`.
fn request(line: &str, headers: &[Header], body: impl Into<Bytes>) -> Request<Body> {
    let (method, rpc) = line.split_once(' ').unwrap();
    let mut request = Request::builder()
        .method(method)
        .uri(format!("/rps.v1.GameService/{rpc}"));
    for &(name, value) in headers {
        request = request.header(name, value);
    }
    request.body(Body::new(Full::new(body.into()))).unwrap()
}

/// Sends a [`request`] over HTTP/1, and reads the whole response.
async fn send(
    server: &Server,
    line: &str,
    headers: &[Header<'_>],
    body: impl Into<Bytes>,
) -> Response<Bytes> {
    let response = over_http1(server.address, request(line, headers, body)).await;
    let (head, body) = response.into_parts();
    Response::from_parts(head, body.collect().await.unwrap().to_bytes())
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// The error in the body of a refused call.
fn error_of(response: &Response<Bytes>) -> Value {
    serde_json::from_slice(response.body()).unwrap()
}

/// The error of a stream that ended before its first message.
fn stream_error_of(response: &Response<Bytes>) -> Value {
    assert_eq!(response.status(), 200);
    assert_eq!(response.body()[0], END_OF_STREAM);
    let end: Value = serde_json::from_slice(&response.body()[PREFIX_BYTES..]).unwrap();
    end["error"].clone()
}

/// An error's reason, read from where docs/api.md says that it is.
fn reason_of(error: &Value) -> &Value {
    &error["details"][0]["debug"]["reason"]
}

#[track_caller]
fn assert_refused(response: &Response<Bytes>, status: u16, cause: &str) {
    assert_eq!(response.status(), status, "{response:?}");
    let error = error_of(response);
    let message = error["message"].as_str().unwrap();
    assert!(message.contains(cause), "{message:?} lacks {cause:?}");
}

#[tokio::test]
async fn bad_json_gets_a_400_that_names_the_cause() {
    let server = Server::start().await;
    let nested = format!(r#"{{"bot": {}"#, "[".repeat(9000));
    for (body, cause) in [
        (&br#"{"rounds": 3"#[..], "EOF while parsing"),
        (br#"{"round": 3}"#, "unrecognized field name 'round'"),
        (br#"{"variant": "spock"}"#, "VARIANT_CLASSIC"),
        (br#"{"turnTime": "5m"}"#, "300s"),
        (br#"{"bot": "rock"}"#, "firstTo, bot {...}"),
        (b"{} {}", "trailing"),
        (b"{\"playerOneName\": \"\xff\"}", "unicode"),
        (br#"{"rounds": 0}"#, "rounds: it must be at least 1"),
        (nested.as_bytes(), "invalid type"),
    ] {
        let response = send(&server, "POST CreateMatch", &[JSON], body.to_vec()).await;
        assert_refused(&response, 400, cause);
    }
    let response = send(&server, "POST GetMatch", &[JSON], r#"{"wait": "61s"}"#).await;
    assert_refused(&response, 400, "wait: it must be from 0s to 60s");
}

#[tokio::test]
async fn a_body_that_its_headers_misdescribe_gets_a_4xx_that_names_the_cause() {
    let server = Server::start().await;
    let bad_timeout = ("connect-timeout-ms", "soon");
    let plain_text = ("content-type", "text/plain");
    for (headers, body, status, cause) in [
        (&[JSON, GZIP][..], &b"{}"[..], 400, "gzip"),
        (&[JSON, bad_timeout], b"{}", 400, "connect-timeout-ms"),
        (&[BINARY], b"\xff", 400, "CreateMatchRequest"),
        (&[plain_text], b"{}", 415, "application/json"),
        (
            &[("content-type", "application/grpc-web+proto")],
            b"",
            415,
            "use Connect",
        ),
    ] {
        let response = send(&server, "POST CreateMatch", headers, body).await;
        assert_refused(&response, status, cause);
    }
}

#[tokio::test]
async fn a_call_to_the_wrong_place_is_told_the_right_one() {
    let server = Server::start().await;
    let other_service = "try /rps.v1.TournamentService/CreateTournament";
    for (line, content_type, status, cause) in [
        ("POST CreateTournament", JSON, 404, other_service),
        ("POST Cheat", JSON, 404, "no RPC"),
        ("POST Enumerate", JSON, 415, "application/connect+json"),
        ("POST PlayMatch", STREAM, 505, "TakeSeat"),
    ] {
        let response = send(&server, line, &[content_type], "{}").await;
        assert_refused(&response, status, cause);
    }
    let response = send(&server, "GET ListBots", &[], "").await;
    assert_refused(&response, 405, "POST");
    let response = send(&server, "POST GetMatch", &[JSON], r#"{"token": "x"}"#).await;
    assert_refused(&response, 404, "no seat has this token");
}

#[tokio::test]
async fn an_oversized_request_gets_a_429_and_is_counted() {
    let server = Server::start().await;
    let long = format!("{}{{}}", " ".repeat(20_000)).into_bytes();
    let zipped = gzip(&long);
    for (headers, body) in [(&[JSON][..], long), (&[JSON, GZIP], zipped)] {
        let response = send(&server, "POST CreateMatch", headers, body).await;
        assert_refused(&response, 429, "--max-request-bytes");
    }
    let refused_calls = r#"rps_calls_total{method="CreateMatch",code="RESOURCE_EXHAUSTED"}"#;
    server.await_metric(refused_calls, 2).await;
}

#[tokio::test]
async fn the_first_detail_of_every_error_holds_its_reason() {
    let server = Server::with(|config| {
        config.bounds.max_rooms = 1;
        config.no_page = true;
    })
    .await;
    let only_room = send(&server, "POST CreateMatch", &[JSON], "{}").await;
    assert_eq!(only_room.status(), 200);

    let brotli = ("content-encoding", "br");
    for (line, headers, body, reason) in [
        ("POST CreateMatch", &[JSON][..], "{}", "BUSY"),
        ("POST GetMatch", &[JSON], "{}", "INVALID_FIELD"),
        ("POST Cheat", &[JSON], "{}", "UNKNOWN_RPC"),
        ("POST ListBots", &[JSON, brotli], "{}", "MALFORMED_REQUEST"),
        ("GET index.html", &[], "", "NO_PAGE"),
    ] {
        let error = error_of(&send(&server, line, headers, body).await);
        assert_eq!(reason_of(&error), reason, "{error}");
    }
}

#[tokio::test]
async fn a_grpc_request_that_tonic_refuses_has_a_reason_too() {
    let server = Server::start().await;
    let grpc = ("content-type", "application/grpc");
    let call = async |line, headers: &[Header<'_>], message: &[u8]| {
        let request = request(line, headers, envelope(0, message));
        let response = server.channel.clone().oneshot(request).await.unwrap();
        Status::from_header_map(response.headers()).unwrap()
    };

    let undecodable = call("POST GetMatch", &[grpc], b"\xff").await;
    assert_error(&undecodable, Code::Internal, "MALFORMED_REQUEST", "decode");
    let unknown = call("POST Cheat", &[grpc], b"").await;
    assert_error(&unknown, Code::Unimplemented, "UNKNOWN_RPC", "no RPC");
    let brotli = call("POST ListBots", &[grpc, ("grpc-encoding", "br")], b"").await;
    assert_error(&brotli, Code::Unimplemented, "MALFORMED_REQUEST", "br");
    assert!(brotli.metadata().contains_key("grpc-accept-encoding"));
}

#[tokio::test]
async fn unexpected_requests_get_the_codes_that_connects_conformance_suite_wants() {
    let server = Server::start().await;
    let message = envelope(0, b"{}");
    let two_messages = Bytes::from(message.repeat(2));
    let unannounced_gzip = envelope(1, &gzip(b"{}"));
    let with_trailing_junk = Bytes::from([&message[..], b"\n"].concat());
    for (body, code) in [
        (Bytes::new(), "unimplemented"),
        (two_messages, "unimplemented"),
        (unannounced_gzip, "internal"),
        (with_trailing_junk, "invalid_argument"),
    ] {
        let error = stream_error_of(&send(&server, "POST Enumerate", &[STREAM], body).await);
        assert_eq!(error["code"], code, "{error}");
        assert_eq!(reason_of(&error), "MALFORMED_REQUEST");
    }

    let xml = ("content-type", "application/xml");
    let brotli = ("content-encoding", "br");
    for (line, headers, status, code) in [
        ("DELETE ListBots", &[JSON][..], 405, "unknown"),
        ("POST ListBots", &[xml], 415, "unknown"),
        ("POST Cheat", &[JSON], 404, "unimplemented"),
        ("POST ListBots", &[JSON, brotli], 501, "unimplemented"),
    ] {
        let response = send(&server, line, headers, "{}").await;
        assert_eq!(response.status(), status, "{line}");
        assert_eq!(error_of(&response)["code"], code, "{line}");
    }
}

#[tokio::test]
async fn a_head_request_gets_no_body_over_http2() {
    let server = Server::with(|config| config.no_page = true).await;
    for (line, headers, status) in [
        ("HEAD ListBots", &[][..], 405),
        ("HEAD ListBots", &[("origin", "https://other.example")], 403),
        ("HEAD index.html", &[], 404),
    ] {
        let request = request(line, headers, "");
        let response = server.channel.clone().oneshot(request).await.unwrap();
        assert_eq!(response.status(), status, "{line}");
        let body = response.into_body().collect().await.unwrap().to_bytes();
        assert_eq!(body, "", "{line}");
    }
}

#[tokio::test]
async fn a_stream_is_envelopes_and_ends_with_its_status() {
    let server = Server::start().await;
    let request = br#"{"rounds": 1, "encoding": "ENCODING_LETTERS"}"#;
    let expected = [
        envelope(0, br#"{"total":"3","letters":"r\np\ns\n"}"#),
        envelope(END_OF_STREAM, b"{}"),
    ]
    .concat();
    let plain = envelope(0, request);
    let response = send(&server, "POST Enumerate", &[STREAM], plain.clone()).await;
    assert_eq!(response.body(), &expected);

    let announced = [STREAM, ("connect-content-encoding", "gzip")];
    let zipped = envelope(1, &gzip(request));
    let response = send(&server, "POST Enumerate", &announced, zipped).await;
    assert_eq!(response.body(), &expected);

    for not_an_envelope in [&b""[..], b"{}", request, &plain[..20]] {
        let body = not_an_envelope.to_vec();
        let error = stream_error_of(&send(&server, "POST Enumerate", &[STREAM], body).await);
        assert_eq!(reason_of(&error), "MALFORMED_REQUEST");
    }
}

#[tokio::test]
async fn binary_and_gzip_are_served_with_the_limit_counted_after_inflating() {
    let server = Server::start().await;
    let response = send(&server, "POST ListBots", &[BINARY], "").await;
    let listed = v1::ListBotsResponse::decode(response.into_body()).unwrap();
    assert_eq!(listed.bots[0].name, "random");

    let mut zipping = server.client().send_compressed(CompressionEncoding::Gzip);
    let short = v1::CreateMatchRequest::default();
    zipping.create_match(short).await.unwrap();
    let long = v1::CreateMatchRequest {
        request_id: "a".repeat(20_000),
        ..Default::default()
    };
    assert_error(
        &zipping.create_match(long).await.unwrap_err(),
        Code::ResourceExhausted,
        "REQUEST_TOO_LARGE",
        "16384",
    );
}

#[tokio::test]
async fn large_json_is_gzipped_for_a_caller_who_takes_that() {
    let server = Server::start().await;
    let create = r#"{"bot": {}, "rounds": 30}"#;
    let created = send(&server, "POST CreateMatch", &[JSON], create).await;
    let created: Value = serde_json::from_slice(created.body()).unwrap();
    let token = &created["seatOneToken"];
    let takes_gzip = [JSON, ("accept-encoding", "br, gzip")];
    for _ in 0..30 {
        let throw = format!(r#"{{"token": {token}, "throw": "THROW_ROCK"}}"#);
        let small = send(&server, "POST SubmitThrow", &takes_gzip, throw).await;
        assert!(!small.headers().contains_key("content-encoding"));
    }

    let get = format!(r#"{{"token": {token}}}"#);
    let plain = send(&server, "POST GetMatch", &[JSON], get.clone()).await;
    let gzipped = send(&server, "POST GetMatch", &takes_gzip, get).await;
    assert_eq!(gzipped.headers()["content-encoding"], "gzip");
    let inflated = io::read_to_string(GzDecoder::new(&gzipped.body()[..])).unwrap();
    assert_eq!(inflated.as_bytes(), plain.body());
}

#[tokio::test]
async fn another_sites_page_is_refused_unless_it_is_named() {
    const NAMED_SITE: &str = "https://chat.example";
    let server = Server::with(|config| config.allowed_origins = vec![NAMED_SITE.into()]).await;

    let stranger = ("origin", "https://other.example");
    let refusal = send(&server, "POST CreateMatch", &[JSON, stranger], "{}").await;
    assert_refused(&refusal, 403, "--allow-origin");
    assert_eq!(server.meddle("SELECT 1 FROM matches").await, 0);

    let own_site = format!("http://{}", server.address);
    let own_page = [JSON, ("origin", &own_site)];
    let response = send(&server, "POST ListBots", &own_page, "{}").await;
    assert_eq!(response.status(), 200);
    assert_eq!(response.headers().get("access-control-allow-origin"), None);

    let named = ("origin", NAMED_SITE);
    let wanted_headers = ("access-control-request-headers", "authorization");
    let preflight = send(&server, "OPTIONS ListBots", &[named, wanted_headers], "").await;
    assert_eq!(
        preflight.headers()["access-control-allow-headers"],
        "authorization"
    );
    let call = send(&server, "POST ListBots", &[JSON, named], "{}").await;
    for response in [preflight, call] {
        assert_eq!(response.status(), 200);
        assert_eq!(
            response.headers()["access-control-allow-origin"],
            NAMED_SITE
        );
    }
}

/// Opens a connection and sends these bytes on it.
async fn open(server: &Server, bytes: &[u8]) -> TcpStream {
    let mut socket = TcpStream::connect(server.address).await.unwrap();
    socket.write_all(bytes).await.unwrap();
    socket
}

/// The request line and the headers of an HTTP/1 call whose body has `length` bytes.
fn head(rpc: &str, (_, content_type): Header, length: usize) -> String {
    format!(
        "POST /rps.v1.GameService/{rpc} HTTP/1.1\r\nhost: a\r\n\
         content-type: {content_type}\r\ncontent-length: {length}\r\n\r\n"
    )
}

/// Sends `text`, and returns all that the server says before it closes the connection.
async fn answer_until_closed(server: &Server, text: &str) -> String {
    let mut socket = open(server, text.as_bytes()).await;
    let mut answer = Vec::new();
    // A reset closes the connection too, so an error from the read is no failure.
    _ = timeout(PATIENCE, socket.read_to_end(&mut answer))
        .await
        .expect("the connection stayed open");
    String::from_utf8_lossy(&answer).into_owned()
}

#[tokio::test]
async fn an_http1_connection_is_closed_when_slow_or_idle_and_kept_while_it_has_a_stream() {
    let server = Server::with(|config| {
        config.idle_timeout = 3 * MOMENT;
        config.start_timeout = 10 * MOMENT;
    })
    .await;
    let start = envelope(0, br#"{"start": {"host": {}}}"#);
    let take_seat = head("TakeSeat", STREAM, start.len());
    let seat = open(&server, &[take_seat.as_bytes(), &start].concat()).await;

    let list_bots = head("ListBots", JSON, 2);
    let after_half_the_headers = answer_until_closed(&server, &list_bots[..60]).await;
    assert_eq!(after_half_the_headers, "");
    let after_no_body = answer_until_closed(&server, &list_bots).await;
    assert!(after_no_body.contains("START_TIMEOUT"));
    let two_calls = format!("{list_bots}{{}}").repeat(2);
    let after_two_calls = answer_until_closed(&server, &two_calls).await;
    assert_eq!(after_two_calls.matches("200 OK").count(), 2);

    sleep(5 * MOMENT).await;
    let open_streams = r#"rps_in_use{resource="streams"}"#;
    server.await_metric(open_streams, 1).await;
    drop(seat);
    let cancelled_seats = r#"rps_calls_total{method="TakeSeat",code="CANCELLED"}"#;
    server.await_metric(cancelled_seats, 1).await;
}

#[tokio::test]
async fn past_the_connections_an_http1_caller_is_told_why_and_when_to_retry() {
    let server = Server::with(|config| config.bounds.max_connections_per_caller = 1).await;
    let refusal = send(&server, "POST ListBots", &[JSON], "{}").await;
    assert_refused(&refusal, 429, "--max-connections-per-caller");
    assert_eq!(refusal.headers()["retry-after"], "1");
}
