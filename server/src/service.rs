//! The service on a socket, with health and reflection beside it, or in the caller's own process.

use std::{convert::Infallible, error::Error, ffi::OsStr, sync::Arc, time::Duration};

use rps_proto::v1::game_service_server::{GameServiceServer, SERVICE_NAME};
use tokio::{
    net::TcpListener,
    sync::watch,
    time::{sleep, timeout},
};
use tokio_util::task::TaskTracker;
use tonic::service::Routes;
use tonic_health::{ServingStatus, server::HealthReporter};

use crate::{
    Config, OpenError, Tls,
    gate::{Gate, Kind},
    handlers::{Audience, Handlers, State},
    net,
    people::Outage,
    store,
};

/// The health name of what needs the database. Everything else goes on without it.
const STORAGE: &str = "storage";
/// For the last statuses to reach their callers. A caller that does not read is not waited for.
const FLUSH_TIME: Duration = Duration::from_millis(500);
const DRAIN_POLL: Duration = Duration::from_millis(10);

/// Why the server stopped without being asked to.
#[derive(Debug, thiserror::Error)]
#[error("the server failed: {0}")]
pub struct ServeError(Box<dyn Error + Send + Sync>);

/// `rps.v1.GameService` and its state.
#[derive(Clone)]
pub struct Service {
    state: Arc<State>,
    audience: Audience,
    tls: Option<Tls>,
}

impl Service {
    /// A service with no database. It does everything but accounts and matches between people.
    pub fn new(config: Config) -> Self {
        Self::of(State::new(config))
    }

    /// A service that keeps its matches and accounts at `location`: a `postgres://` URL, or the path
    /// of an SQLite file, which is made if it is missing.
    pub async fn with_database(config: Config, location: impl AsRef<OsStr>) -> Result<Self, OpenError> {
        let (store, name) = store::open(location.as_ref()).await?;
        let state = State::new(config).with_store(store).await.map_err(|error| OpenError::new(&name, error))?;
        tracing::info!(database = name, "opened the database");
        Ok(Self::of(state))
    }

    fn of(state: State) -> Self {
        Self { state: Arc::new(state), audience: Audience::Everyone, tls: None }
    }

    /// The same service for callers who may only join, resume, replay and watch existing matches.
    pub fn invitation_only(&self) -> Self {
        Self { audience: Audience::Invited, ..self.clone() }
    }

    /// The same service, speaking only TLS on its socket.
    pub fn with_tls(self, tls: Tls) -> Self {
        Self { tls: Some(tls), ..self }
    }

    /// The service without a socket. A generated client can wrap it as it would a channel.
    pub fn routes(&self) -> Routes {
        let game = GameServiceServer::new(Handlers { state: self.state.clone(), audience: self.audience })
            .max_decoding_message_size(self.state.config.max_request_bytes as usize);
        Routes::new(Gate::new(game, Kind::Game, &self.state))
    }

    /// Answers `GET /metrics` for Prometheus, and `/health` and `/health/storage` for proxies, for as
    /// long as it is polled.
    pub fn serve_metrics(&self, listener: TcpListener) -> impl Future<Output = Infallible> + use<> {
        net::metrics_page::serve(listener, self.state.clone())
    }

    /// Serves until `shutdown` completes. Then new calls are refused, and open streams get
    /// [`Config::shutdown_grace`] before they end with `UNAVAILABLE`, and the database is closed.
    pub async fn serve(self, listener: TcpListener, shutdown: impl Future<Output = ()>) -> Result<(), ServeError> {
        let (state, connections) = (&self.state, TaskTracker::new());
        let (health, health_service) = tonic_health::server::health_reporter();
        health.set_service_status(SERVICE_NAME, ServingStatus::Serving).await;
        let health_service = health_service.max_decoding_message_size(state.config.max_request_bytes as usize);
        let routes =
            self.with_reflection().map_err(ServeError)?.add_service(Gate::new(health_service, Kind::Health, state));
        let outages = state.hub().ok().map(|hub| hub.outages());
        health.set_service_status(STORAGE, serving_if(state.has_storage())).await;
        let draining = async {
            tokio::select! {
                () = shutdown => {}
                never = report_storage(&health, outages) => match never {},
            }
            tracing::info!("shutting down");
            state.draining.cancel();
            for name in ["", SERVICE_NAME, STORAGE] {
                health.set_service_status(name, ServingStatus::NotServing).await;
            }
            // At least one pause, in which watchers of the health are told.
            sleep(DRAIN_POLL).await;
            _ = timeout(state.config.shutdown_grace, self.streams_ended()).await;
        };
        tokio::select! {
            () = net::serve(listener, routes.prepare(), self.tls.clone(), state, &connections) => {}
            () = draining => {}
        }
        state.stop_streams();
        connections.close();
        _ = timeout(FLUSH_TIME, connections.wait()).await;
        if let Ok(hub) = state.hub() {
            _ = timeout(FLUSH_TIME, hub.close()).await;
        }
        Ok(())
    }

    fn with_reflection(&self) -> Result<Routes, Box<dyn Error + Send + Sync>> {
        let limit = self.state.config.max_request_bytes as usize;
        let reflection = || {
            tonic_reflection::server::Builder::configure()
                .register_encoded_file_descriptor_set(rps_proto::FILE_DESCRIPTOR_SET)
                .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
        };
        let v1 = reflection().build_v1()?.max_decoding_message_size(limit);
        let v1alpha = reflection().build_v1alpha()?.max_decoding_message_size(limit);
        let routes = self.routes().add_service(Gate::new(v1, Kind::Reflection, &self.state));
        Ok(routes.add_service(Gate::new(v1alpha, Kind::Reflection, &self.state)))
    }

    async fn streams_ended(&self) {
        while !self.state.limits.streams.is_unused() {
            sleep(DRAIN_POLL).await;
        }
    }
}

fn serving_if(is_serving: bool) -> ServingStatus {
    if is_serving { ServingStatus::Serving } else { ServingStatus::NotServing }
}

async fn report_storage(health: &HealthReporter, outages: Option<watch::Receiver<Outage>>) -> Infallible {
    if let Some(mut outages) = outages {
        while outages.changed().await.is_ok() {
            let status = serving_if(outages.borrow().is_none());
            health.set_service_status(STORAGE, status).await;
        }
    }
    std::future::pending().await
}
