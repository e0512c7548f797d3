use rps_proto::v1;
use tonic::Code;
use tonic_health::pb::{HealthCheckRequest, health_check_response::ServingStatus, health_client::HealthClient};

use crate::harness::*;

over_both! {
    shutting_down_turns_health_off_and_ends_open_streams_as_unavailable
    during_the_grace_new_calls_are_refused_and_open_matches_finish
    metrics_count_calls_rounds_and_work
}

async fn shutting_down_turns_health_off_and_ends_open_streams_as_unavailable() {
    let server = Server::start().await;
    let mut health =
        HealthClient::new(server.channel.clone()).watch(HealthCheckRequest::default()).await.unwrap().into_inner();
    assert_eq!(health.message().await.unwrap().unwrap().status(), ServingStatus::Serving);
    let mut player = Player::start(server.client(), against("rock", 3)).await;
    player.expect(&["started against rock"]).await;

    server.stop().await;
    assert_eq!(health.message().await.unwrap().unwrap().status(), ServingStatus::NotServing);
    assert_error(&player.error().await, Code::Unavailable, "SHUTTING_DOWN", "shutting down");
}

async fn during_the_grace_new_calls_are_refused_and_open_matches_finish() {
    let server = Server::with(|config| config.shutdown_grace = 10 * PATIENCE).await;
    let (mut client, mut health) = (server.client(), HealthClient::new(server.channel.clone()));
    let mut player = Player::start(server.client(), against("rock", 1)).await;
    player.expect(&["started against rock", "locked 1"]).await;

    let stopped = tokio::spawn(server.stop());
    while health.check(HealthCheckRequest::default()).await.unwrap().get_ref().status() == ServingStatus::Serving {}
    let refusal = client.list_bots(v1::ListBotsRequest::default()).await.unwrap_err();
    assert_error(&refusal, Code::Unavailable, "SHUTTING_DOWN", "shutting down");
    player.throw("p");
    assert_eq!(player.rest().await[1], "finished Win 1-0-0 Completed");
    tokio::time::timeout(PATIENCE, stopped).await.expect("it stops once no stream is open").unwrap();
}

async fn metrics_count_calls_rounds_and_work() {
    let server = Server::start().await;
    let player = Player::start(server.client(), against("rock", 2)).await;
    player.throw("pp");
    player.rest().await;
    let mut sequences = server.client().enumerate(v1::EnumerateRequest::default()).await.unwrap().into_inner();
    while sequences.message().await.unwrap().is_some() {}
    server.client().get_match(v1::GetMatchRequest::default()).await.unwrap_err();
    drop(Player::start(server.client(), against("rock", 2)).await);
    for (sample, value) in [
        (r#"rps_calls_total{method="PlayMatch",code="OK"}"#, 1),
        (r#"rps_calls_total{method="GetMatch",code="INVALID_ARGUMENT"}"#, 1),
        (r#"rps_rounds_total{opponent="bot"}"#, 2),
        ("rps_enumerated_sequences_total", 27),
        (r#"rps_in_use{resource="streams"}"#, 0),
        ("rps_storage_up", 1),
    ] {
        server.await_metric(sample, value).await;
    }
}

/// `v1` and `v1alpha` are separate packages with the same shape.
macro_rules! reflection_test {
    ($name:ident, $version:ident) => {
        #[tokio::test]
        async fn $name() {
            use tonic_reflection::pb::$version::{
                ServerReflectionRequest, server_reflection_client::ServerReflectionClient,
                server_reflection_request::MessageRequest, server_reflection_response::MessageResponse,
            };
            let server = Server::start().await;
            for (symbol, text) in [("rps.v1.GameService", "Plays one match."), ("google.rpc.ErrorInfo", "reason")] {
                let symbol = MessageRequest::FileContainingSymbol(symbol.into());
                let requests =
                    tokio_stream::once(ServerReflectionRequest { host: String::new(), message_request: Some(symbol) });
                let mut client = ServerReflectionClient::new(server.channel.clone());
                let response =
                    client.server_reflection_info(requests).await.unwrap().into_inner().message().await.unwrap();
                let Some(MessageResponse::FileDescriptorResponse(files)) = response.unwrap().message_response else {
                    panic!()
                };
                assert!(String::from_utf8_lossy(&files.file_descriptor_proto[0]).contains(text));
            }
        }
    };
}

reflection_test!(reflection_v1_serves_the_api_with_its_comments, v1);
reflection_test!(reflection_v1alpha_serves_the_api_with_its_comments, v1alpha);
