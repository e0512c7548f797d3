//! A server on the internet: telling callers apart behind a proxy, visitors' budgets, and features
//! that are turned off.

use std::time::Duration;

use futures_util::TryStreamExt;
use rps_proto::v1::{self, Feature, run_self_play_request::Length, start::Opponent};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};
use tonic::{Code, Status};
use tonic_types::StatusExt;

use crate::harness::*;

over_both! {
    a_visitors_enumerations_end_at_the_budget_and_other_callers_have_none
    a_visitors_self_play_ends_at_the_budget_with_its_totals
    every_response_counts_against_the_sent_bytes
    a_proxys_connection_counts_against_the_caller_that_it_carries
}

const KEY: &str = "a-key-that-is-long-enough";

/// A client whose calls a proxy on this machine forwards for a public address.
fn visitor(server: &Server, number: u8) -> Client {
    let address = format!("192.0.2.{number}");
    client(&server.channel, &[("x-forwarded-for", &address)])
}

#[track_caller]
fn assert_over_budget(refusal: &Status, flag: &str) {
    assert_error(refusal, Code::ResourceExhausted, "OVER_BUDGET", flag);
    let hint = refusal.get_details_retry_info().unwrap().retry_delay;
    assert!((3500..=3601).contains(&hint.unwrap().as_secs()));
}

/// The reason with which a wrong code is refused.
async fn guess(mut client: Client) -> String {
    let request = v1::GetInvitationRequest {
        code: "222222".into(),
    };
    let refusal = client.get_invitation(request).await.unwrap_err();
    refusal.get_details_error_info().unwrap().reason
}

async fn get(server: &Server, path: &str, headers: &str) -> String {
    let mut socket = TcpStream::connect(server.address).await.unwrap();
    let request = format!("GET {path} HTTP/1.1\r\nhost: a\r\nconnection: close\r\n{headers}\r\n");
    socket.write_all(request.as_bytes()).await.unwrap();
    let mut response = String::new();
    socket.read_to_string(&mut response).await.unwrap();
    response
}

#[tokio::test]
async fn with_no_flag_callers_behind_a_proxy_are_told_apart_and_a_forger_gains_sixteen_times() {
    let server = Server::with(|config| config.max_wrong_codes = 1).await;
    assert_eq!(guess(visitor(&server, 1)).await, "UNKNOWN_CODE");
    assert_eq!(guess(visitor(&server, 1)).await, "TOO_MANY_WRONG_CODES");
    for number in 2..=16 {
        assert_eq!(guess(visitor(&server, number)).await, "UNKNOWN_CODE");
    }
    assert_eq!(guess(visitor(&server, 17)).await, "TOO_MANY_WRONG_CODES");

    let server = Server::with(|config| {
        config.max_wrong_codes = 1;
        config.trusted_proxies = vec!["127.0.0.1/32".parse().unwrap()];
    })
    .await;
    for number in 1..=20 {
        assert_eq!(guess(visitor(&server, number)).await, "UNKNOWN_CODE");
    }
}

async fn a_proxys_connection_counts_against_the_caller_that_it_carries() {
    let server = Server::with(|config| config.bounds.max_connections_per_caller = 1).await;
    let play_as = async |address| {
        let channel = connect(server.address).await;
        let client = client(&channel, &[("x-forwarded-for", address)]);
        Player::take_seat(client, against("rock", 1)).await
    };
    let _first = play_as("192.0.2.1").await.unwrap();
    let _second = play_as("192.0.2.2").await.unwrap();
    let refusal = play_as("192.0.2.1").await.err().unwrap();
    let flag = "--max-connections-per-caller";
    assert_error(&refusal, Code::ResourceExhausted, "BUSY", flag);
}

/// How many letters of 100,000 sequences of 12 rounds arrive, and the error that ends them.
async fn enumerate(mut client: Client) -> (usize, Option<Status>) {
    let request = v1::EnumerateRequest {
        rounds: Some(12),
        encoding: v1::Encoding::Letters.into(),
        limit: Some(100_000),
        ..Default::default()
    };
    let mut letters = 0;
    let reading = async {
        let mut responses = client.enumerate(request).await?.into_inner();
        while let Some(response) = responses.try_next().await? {
            letters += response.letters.len();
        }
        Ok(())
    };
    let error = reading.await.err();
    (letters, error)
}

async fn a_visitors_enumerations_end_at_the_budget_and_other_callers_have_none() {
    let server = Server::with(|config| {
        config.budgets.max_visitor_enumerated_bytes = 200_000;
        config.shared_key = Some(KEY.parse().unwrap());
        config.shared_key_optional = true;
    })
    .await;
    for expected_letters in [150_000..300_000, 0..1] {
        let (letters, error) = enumerate(visitor(&server, 1)).await;
        assert_over_budget(&error.unwrap(), "--max-visitor-enumerated-bytes");
        assert!(expected_letters.contains(&letters), "{letters}");
    }
    assert!(enumerate(visitor(&server, 2)).await.0 > 150_000);
    let player = Player::take_seat(visitor(&server, 1), against("rock", 1)).await;
    player.unwrap().expect(&["started against rock"]).await;

    let bearer = format!("Bearer {KEY}");
    let with_key = [("x-forwarded-for", "192.0.2.1"), ("authorization", &bearer)];
    for client in [server.client(), client(&server.channel, &with_key)] {
        assert_eq!(enumerate(client).await.0, 1_300_000);
    }
}

#[tokio::test]
async fn on_a_public_server_a_caller_with_no_forwarded_address_is_a_visitor() {
    let server = Server::with(|config| {
        config.budgets.max_visitor_enumerated_bytes = 1;
        config.public_address = Some("https://rps.example.com".into());
    })
    .await;
    let (_, error) = enumerate(server.client()).await;
    assert_over_budget(&error.unwrap(), "--max-visitor-enumerated-bytes");
}

async fn a_visitors_self_play_ends_at_the_budget_with_its_totals() {
    let budget = Duration::from_millis(20);
    let server = Server::with(|config| config.budgets.max_visitor_self_play_time = budget).await;
    let request = v1::RunSelfPlayRequest {
        length: seconds(600).map(Length::Duration),
        ..Default::default()
    };
    let run = visitor(&server, 1).run_self_play(request).await;
    let mut reports = run.unwrap().into_inner();
    let mut games = 0;
    let refusal = loop {
        match reports.message().await {
            Ok(report) => games = report.unwrap().games,
            Err(refusal) => break refusal,
        }
    };
    assert_over_budget(&refusal, "--max-visitor-self-play-time");
    assert!(games > 0);

    let again = visitor(&server, 1).run_self_play(request).await;
    assert_over_budget(&again.unwrap_err(), "--max-visitor-self-play-time");
}

async fn database_bytes(server: &Server) -> u64 {
    let page = metrics_port(&server.service, "/metrics").await;
    let sample = page
        .lines()
        .find(|line| line.starts_with("rps_database_bytes"));
    let (_, value) = sample.unwrap().split_once(' ').unwrap();
    value.parse().unwrap()
}

#[tokio::test]
async fn a_visitors_stored_bytes_are_about_what_the_database_grows_by() {
    const BUDGET: u64 = 400_000;
    let server = Server::with(|config| config.budgets.max_visitor_stored_bytes = BUDGET).await;
    let size_before = database_bytes(&server).await;
    let mut client = visitor(&server, 1);
    let mut make_and_resign = async || {
        let create = v1::CreateMatchRequest::default();
        let created = client.create_match(create).await?.into_inner();
        let resign = v1::ResignMatchRequest {
            token: created.seat_one_token,
            ..Default::default()
        };
        client.resign_match(resign).await
    };
    let refusal = loop {
        if let Err(refusal) = make_and_resign().await {
            break refusal;
        }
    };
    assert_over_budget(&refusal, "--max-visitor-stored-bytes");
    let growth = database_bytes(&server).await - size_before;
    assert!((BUDGET / 2..2 * BUDGET).contains(&growth), "{growth}");

    let sign_up = v1::SignUpRequest {
        name: "Ada".into(),
        ..Default::default()
    };
    visitor(&server, 2).sign_up(sign_up).await.unwrap();
}

async fn every_response_counts_against_the_sent_bytes() {
    let server = Server::with(|config| config.budgets.max_visitor_sent_bytes = 30_000).await;
    let player = Player::start(visitor(&server, 1), against("rock", 2000)).await;
    player.throw(&"p".repeat(2000));
    assert_over_budget(&player.error().await, "--max-visitor-sent-bytes");

    let page = get(&server, "/", "x-forwarded-for: 192.0.2.1\r\n").await;
    assert!(page.starts_with("HTTP/1.1 429"), "{page}");
    let page = get(&server, "/", "x-forwarded-for: 192.0.2.2\r\n").await;
    assert!(page.starts_with("HTTP/1.1 200"), "{page}");
}

#[tokio::test]
async fn a_heavy_bots_thinking_counts_against_the_work_time() {
    let budget = Duration::from_millis(100);
    let server = Server::with(|config| config.budgets.max_visitor_work_time = budget).await;
    let bot = v1::Bot {
        name: "champion".into(),
        history: "rp".repeat(1000),
        ..Default::default()
    };
    let create = v1::CreateMatchRequest {
        bot: Some(bot),
        ..Default::default()
    };
    for _ in 0..20 {
        if let Err(refusal) = visitor(&server, 1).create_match(create.clone()).await {
            return assert_over_budget(&refusal, "--max-visitor-work-time");
        }
    }
    panic!("20,000 rounds of thinking fitted in {budget:?}");
}

#[tokio::test]
async fn a_bound_of_zero_turns_its_feature_off_and_the_server_says_so() {
    let server = Server::with(|config| {
        config.bounds.max_rooms = 0;
        config.bounds.max_tournaments_per_caller = 0;
        config.bounds.max_heavy_bots = 0;
        config.bounds.max_enumerations = 0;
        config.max_signups = 0;
        config.budgets.max_visitor_self_play_time = Duration::ZERO;
    })
    .await;
    let mut client = visitor(&server, 1);
    let host = v1::Start {
        opponent: Some(Opponent::Host(v1::Host::default())),
        ..Default::default()
    };
    let sign_up = v1::SignUpRequest {
        name: "Ada".into(),
        ..Default::default()
    };
    let champion = Player::start(client.clone(), against("champion", 1)).await;
    let self_play = client
        .run_self_play(v1::RunSelfPlayRequest::default())
        .await;
    for (refusal, flag) in [
        (Player::take_seat(client.clone(), host).await.err(), "rooms"),
        (Some(champion.error().await), "heavy-bots"),
        (enumerate(client.clone()).await.1, "enumerations"),
        (client.sign_up(sign_up).await.err(), "signups"),
        (self_play.err(), "visitor-self-play-time"),
    ] {
        let cause = format!("--max-{flag} is 0");
        assert_error(
            &refusal.unwrap(),
            Code::PermissionDenied,
            "TURNED_OFF",
            &cause,
        );
    }

    let turned_off = async |mut client: Client| {
        let info = client.get_server_info(v1::GetServerInfoRequest {}).await;
        info.unwrap().get_ref().turned_off().collect::<Vec<_>>()
    };
    assert_eq!(turned_off(client).await.len(), 6);
    let for_a_private_caller = turned_off(server.client()).await;
    assert_eq!(for_a_private_caller.len(), 5);
    assert!(!for_a_private_caller.contains(&Feature::SelfPlay));
    assert_eq!(turned_off(Server::start().await.client()).await, []);
}

#[tokio::test]
async fn health_is_on_the_main_port_with_no_key_and_no_page() {
    let server = Server::with(|config| {
        config.shared_key = Some(KEY.parse().unwrap());
        config.no_page = true;
    })
    .await;
    for path in ["/health", "/health/storage"] {
        let response = get(&server, path, "").await;
        assert!(response.starts_with("HTTP/1.1 200"), "{response}");
        assert!(response.ends_with("\r\nserving\n"), "{response}");
    }
}

#[tokio::test]
async fn a_proxys_login_is_no_guess_at_the_key_and_is_named_as_the_cause() {
    let server = Server::with(|config| {
        config.shared_key = Some(KEY.parse().unwrap());
        config.max_wrong_codes = 1;
    })
    .await;
    let mut client = client(&server.channel, &[("authorization", "Basic YTpi")]);
    for _ in 0..2 {
        let refusal = client.list_bots(v1::ListBotsRequest {}).await.unwrap_err();
        let cause = "basic authentication";
        assert_error(&refusal, Code::Unauthenticated, "WRONG_SHARED_KEY", cause);
    }
}
