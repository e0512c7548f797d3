//! `rps health`, which is also the Docker image's health check.

use clap::Args;
use tonic_health::pb::{HealthCheckRequest, health_check_response::ServingStatus, health_client::HealthClient};

use crate::{connection::Target, console, failure::Failure};

#[derive(Args)]
#[command(after_help = "Examples:\n  rps health --server localhost:50051")]
pub(crate) struct Arguments {}

pub(crate) async fn run(_: Arguments, target: &Target) -> Result<(), Failure> {
    let address = target.require_server()?;
    let connection = target.dial(address).await?;
    let request = HealthCheckRequest { service: rps_proto::v1::game_service_server::SERVICE_NAME.into() };
    let response = HealthClient::new(connection.transport.clone()).check(request).await;
    match response.map_err(|status| connection.explain(status))?.into_inner().status() {
        ServingStatus::Serving => console::line("serving"),
        _ => Err(Failure::Failed(format!("the server at {address} is not serving"))),
    }
}
