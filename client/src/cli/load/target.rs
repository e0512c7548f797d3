//! What is put under load, and connecting to it.

use futures_util::{StreamExt, TryStreamExt, stream};
use rps_server::Service;
use tempfile::TempDir;

use super::plan::{Kind, Plan, Workload};
use crate::{
    cli::{
        console::Failure,
        settings::{Target, in_process, in_process_config},
    },
    connection::{Address, Client},
};

const MAX_CONCURRENT_DIALS: usize = 16;

pub(crate) enum LoadTarget<'a> {
    /// A server at this address, reached with the command line's credentials.
    Server(&'a Target, &'a Address),
    /// The service inside this process.
    Local {
        service: Service,
        _database_folder: Option<TempDir>,
    },
}

impl LoadTarget<'_> {
    /// Starts the service inside this process, with a temporary database if the plan needs one.
    pub(crate) async fn local(plan: &Plan) -> Result<Self, Failure> {
        let config = in_process_config()?;
        if !plan.has_workload(&[Kind::Pairs, Kind::Calls, Kind::Tournament, Kind::FreeForAll]) {
            return Ok(Self::Local {
                service: Service::new(config),
                _database_folder: None,
            });
        }
        let folder = TempDir::with_prefix("rps-load-").map_err(|error| {
            Failure::Failed(format!(
                "cannot make a temporary folder for the database: {error}"
            ))
        })?;
        let service = Service::with_database(config, folder.path().join("rps.db"))
            .await
            .map_err(|error| Failure::Failed(error.to_string()))?;
        Ok(Self::Local {
            service,
            _database_folder: Some(folder),
        })
    }

    /// Opens one workload's connections. Workloads share none, so that a round never queues behind
    /// an enumeration.
    pub(super) async fn connect(
        &self,
        plan: &Plan,
        workload: &Workload,
    ) -> Result<Vec<Client>, Failure> {
        match self {
            Self::Local { service, .. } => Ok(vec![in_process(service)]),
            Self::Server(target, address) => {
                stream::iter(0..plan.connections_of(workload))
                    .map(|_| dial(target, address, workload))
                    .buffer_unordered(MAX_CONCURRENT_DIALS)
                    .try_collect()
                    .await
            }
        }
    }

    pub(super) fn address(&self) -> Option<&Address> {
        match self {
            Self::Server(_, address) => Some(address),
            Self::Local { .. } => None,
        }
    }

    /// The target as a phrase for people, such as "the server at localhost:50051".
    pub(crate) fn description(&self) -> String {
        match self.address() {
            Some(address) => format!("the server at {address}"),
            None => "the built-in engine".to_owned(),
        }
    }
}

/// Opens one connection. If the workload would send accounts' tokens over it to a public address
/// without TLS, the run fails here, before any load starts.
async fn dial(target: &Target, address: &Address, workload: &Workload) -> Result<Client, Failure> {
    let client = target.dial(address).await?;
    if workload.seats_accounts() {
        client.admit_secret()?;
    }
    Ok(client)
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::{
        cli::load::{plan::Task, tokens::PlayerTokens},
        connection::listen_at_public_address,
    };

    #[tokio::test]
    async fn only_guests_are_seated_at_a_public_address_without_tls() {
        let (_listener, server) = listen_at_public_address().await;
        let target = Target::from_flags(&format!("--server {server}"));
        let load_target = LoadTarget::Server(&target, target.server().unwrap());
        let plan = Plan::default();
        for kind in [Kind::Pairs, Kind::Calls] {
            let mut workload = Workload::with_defaults(kind);
            assert!(load_target.connect(&plan, &workload).await.is_ok());

            if let Task::Pairs(settings) | Task::Calls(settings) = &mut workload.task {
                settings.player_tokens = Some(Arc::new(PlayerTokens::parse("a\nb").unwrap()));
            }
            let refusal = load_target.connect(&plan, &workload).await.unwrap_err();
            assert!(refusal.message().unwrap().contains("without TLS"));
        }
    }
}
