use tonic::Code;
use tonic_health::pb::{HealthCheckRequest, health_check_response::ServingStatus, health_client::HealthClient};

use crate::harness::*;

#[tokio::test]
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
            let symbol = MessageRequest::FileContainingSymbol("rps.v1.GameService".into());
            let requests =
                tokio_stream::once(ServerReflectionRequest { host: String::new(), message_request: Some(symbol) });
            let mut client = ServerReflectionClient::new(server.channel.clone());
            let response = client.server_reflection_info(requests).await.unwrap().into_inner().message().await.unwrap();
            let Some(MessageResponse::FileDescriptorResponse(files)) = response.unwrap().message_response else {
                panic!()
            };
            assert!(String::from_utf8_lossy(&files.file_descriptor_proto[0]).contains("Plays one match."));
        }
    };
}

reflection_test!(reflection_v1_serves_the_api_with_its_comments, v1);
reflection_test!(reflection_v1alpha_serves_the_api_with_its_comments, v1alpha);
