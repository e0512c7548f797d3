//! The service on a socket, with health and reflection beside it, or in the caller's own process.

use std::{convert::Infallible, error::Error, path::Path, sync::Arc, time::Duration};

use rps_proto::v1::game_service_server::{GameServiceServer, SERVICE_NAME};
use tokio::{
    net::TcpListener,
    time::{sleep, timeout},
};
use tokio_util::task::TaskTracker;
use tonic::service::Routes;
use tonic_health::ServingStatus;

use crate::{
    Config, OpenError, Tls,
    gate::{Gate, Kind},
    handlers::{Audience, Handlers, State},
    net,
    store::Sqlite,
};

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
    /// A service with no database. It does everything but matches between people.
    pub fn new(config: Config) -> Self {
        Self::of(State::new(config))
    }

    /// A service that keeps matches between people in an SQLite file, which is made if it is missing.
    pub async fn with_database(config: Config, path: impl AsRef<Path>) -> Result<Self, OpenError> {
        let path = path.as_ref();
        let store = Box::new(Sqlite::open(path).await?);
        State::new(config).with_store(store).await.map(Self::of).map_err(|error| OpenError::new(path, error))
    }

    fn of(state: State) -> Self {
        Self { state: Arc::new(state), audience: Audience::Everyone, tls: None }
    }

    /// The same service for callers who may only join, resume, replay and watch existing matches.
    pub fn for_guests(&self) -> Self {
        Self { audience: Audience::Guests, ..self.clone() }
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

    /// Answers `GET /metrics` for Prometheus, for as long as it is polled.
    pub fn serve_metrics(&self, listener: TcpListener) -> impl Future<Output = Infallible> + use<> {
        net::metrics_page::serve(listener, self.state.metrics.clone())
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
        let draining = async {
            shutdown.await;
            tracing::info!("shutting down");
            state.draining.cancel();
            for name in ["", SERVICE_NAME] {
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
        state.shutdown.cancel();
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
