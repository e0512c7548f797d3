//! `rps` against a server on the internet: behind a proxy, under a path, and with budgets.

use std::{
    convert::Infallible,
    io::{Read, Write},
    thread,
};

use http::{Response, StatusCode};
use rps_proto::v1::{self, game_service_client::GameServiceClient};
use tokio::{net::TcpListener, runtime::Runtime};
use tonic::transport::server::TcpIncoming;
use tower::service_fn;

use crate::harness::*;

/// With this address, every caller is a visitor. It is only ever printed, and never dialled.
const PUBLIC: &str = "--public-address https://example.com/rps";

/// Starts what speaks HTTP/2 to its callers, but answers in plain HTTP with this status.
fn start_front(runtime: &Runtime, status: StatusCode) -> String {
    let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let service = service_fn(move |_| async move {
        let response = Response::builder().status(status);
        Ok::<_, Infallible>(response.body(String::from(r#"{"code":"no"}"#)).unwrap())
    });
    let server = tonic::transport::Server::builder();
    runtime.spawn(server.serve_with_incoming(service, TcpIncoming::from(listener)));
    address
}

#[test]
fn a_proxy_that_does_not_pass_grpc_or_wants_a_password_is_named_as_the_cause() {
    let runtime = Runtime::new().unwrap();
    for (status, cause) in [
        (StatusCode::HTTP_VERSION_NOT_SUPPORTED, "must pass gRPC"),
        (StatusCode::UNAUTHORIZED, "basic authentication"),
    ] {
        let address = start_front(&runtime, status);
        for command in ["bots", "host --throws r", "join K7QM2XW", "enumerate"] {
            let ran = run(&format!("{command} --server {address}"));
            ran.fails(1, cause);
            assert!(!ran.err.contains("https://"), "{ran:?}");
        }
    }
}

#[test]
fn a_front_that_speaks_only_http_1_is_told_to_pass_grpc() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    thread::spawn(move || {
        for mut socket in listener.incoming().flatten() {
            let _ = socket.read(&mut [0; 1024]);
            let _ = socket.write_all(b"HTTP/1.1 400 Bad Request\r\nConnection: close\r\n\r\n");
        }
    });
    let ran = run(&format!("bots --server {address}"));
    ran.fails(1, "must pass gRPC, as the recipes in docs/hosting.md do");
}

#[test]
fn links_keep_a_public_path_and_joining_one_dials_the_root() {
    let server = Server::start(PUBLIC);
    let mut host = server.spawn("host --throws p");
    let link = host.line_with("    https://example.com/rps/");
    let (_, code) = link.rsplit_once('/').unwrap();

    let link = format!("http://{}/rps/{code}?lang=de", server.address);
    let guest = run(&format!("join {link} --throws r")).ok();
    assert!(guest.contains("You lose the match"), "{guest}");
}

/// The flags with which a command that a budget has cut off says to go on.
#[track_caller]
fn flags_to_go_on(ran: &Ran) -> &str {
    ran.fails(1, "in an hour");
    ran.err.split_once("go on with ").unwrap().1
}

#[test]
fn an_enumeration_that_a_budget_cuts_off_says_where_to_go_on() {
    let server = Server::start(&format!("{PUBLIC} --max-visitor-enumerated-bytes 100000"));
    let command = "enumerate 14 --format letters";
    let first_part = server.run(&format!("{command} --limit 300000"));
    let rest = run(&format!("{command} {}", flags_to_go_on(&first_part))).ok();
    let whole = run(&format!("{command} --limit 300000")).ok();
    assert!(first_part.out + &rest == whole);

    server.run(command).fails(1, "it runs on this computer");
}

#[test]
fn self_play_that_a_budget_cuts_off_says_how_to_go_on() {
    let server = Server::start(&format!("{PUBLIC} --max-visitor-self-play-time 1ms"));
    let ran = server.run("self-play --seed 7 --games 1e13 --threads 1 --json");
    let report = json_lines(&ran.out).remove(0);
    let games_left = 10_u64.pow(13) - report["games"].as_u64().unwrap();
    let expected = format!(
        "--seed 7 --start-word {} --games {games_left}\n",
        report["words"]
    );
    assert_eq!(flags_to_go_on(&ran), expected);
}

#[test]
fn what_is_turned_off_is_named_with_its_flag() {
    let server = Server::start("--max-self-play-runs 0 --max-tournaments 0");
    let self_play = server.run("self-play");
    self_play.fails(1, "--max-self-play-runs is 0); without --server");
    server.run("tournament").fails(1, "--max-tournaments is 0");
}

#[test]
fn a_challenge_whose_first_throw_came_before_the_friend_is_resumed_and_joined() {
    let server = Server::start("");
    let mut host = server.spawn("host --rounds 2 --turn-time 1d --json");
    let room = host.event("waiting");
    host.kill();
    let token = string(&room["resume_token"]);
    Runtime::new().unwrap().block_on(async {
        let url = format!("http://{}", server.address);
        let request = v1::SubmitThrowRequest {
            token: token.clone(),
            throw: v1::Throw::Paper.into(),
            round: 1,
        };
        let mut client = GameServiceClient::connect(url).await.unwrap();
        client.submit_throw(request).await.unwrap();
    });

    let mut host = server.spawn(&format!("resume {token} --throws s --json"));
    host.event("waiting");
    let guest = server.run(&format!(
        "join {} --throws rr --json",
        string(&room["code"])
    ));
    assert_eq!(crate::people::rounds(&guest.ok()), ["rr", "ps"]);
    assert_eq!(crate::people::rounds(&host.finish().out), ["ps", "rr"]);
}
