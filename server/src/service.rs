//! The service on a socket, with health and reflection beside it, or in the caller's own process.

use std::{error::Error, path::Path, sync::Arc, time::Duration};

use rps_proto::v1::game_service_server::{GameServiceServer, SERVICE_NAME};
use tokio::{
    net::TcpListener,
    sync::oneshot,
    time::{sleep, timeout},
};
use tonic::{
    Status,
    body::Body,
    service::{LayerExt, Routes},
    transport::{Server, server::TcpIncoming},
};
use tonic_health::ServingStatus;
use tower::util::MapResponseLayer;

use crate::{
    Config, OpenError, errors,
    handlers::{Audience, Handlers, State},
    people::Hub,
    store::Sqlite,
};

/// h2 ends a connection when its unread small frames, at 256 bytes each, pass half the connection
/// window. This pair leaves room for several streams that each fill their window with throws.
const STREAM_WINDOW_BYTES: u32 = 64 * 1024;
const CONNECTION_WINDOW_BYTES: u32 = 16 * 1024 * 1024;
const STREAMS_PER_CONNECTION: u32 = 10_000;
const KEEPALIVE_INTERVAL: Duration = Duration::from_secs(10);
const KEEPALIVE_TIMEOUT: Duration = Duration::from_secs(10);
/// For the last statuses to reach their callers. A caller that does not read is not waited for.
const FLUSH_TIME: Duration = Duration::from_millis(500);

/// Why the server stopped without being asked to.
#[derive(Debug, thiserror::Error)]
#[error("the server failed: {0}")]
pub struct ServeError(Box<dyn Error + Send + Sync>);

/// `rps.v1.GameService` and its state.
#[derive(Clone)]
pub struct Service {
    state: Arc<State>,
    audience: Audience,
}

impl Service {
    /// A service with no database. It does everything but matches between people.
    pub fn new(config: Config) -> Self {
        Self::with_hub(Arc::new(config), None)
    }

    /// A service that keeps matches between people in an SQLite file, which is made if it is missing.
    pub async fn with_database(config: Config, path: impl AsRef<Path>) -> Result<Self, OpenError> {
        let (config, path) = (Arc::new(config), path.as_ref());
        let store = Sqlite::open(path).await?;
        let hub = Hub::start(Box::new(store), config.clone()).await.map_err(|error| OpenError::new(path, error))?;
        Ok(Self::with_hub(config, Some(hub)))
    }

    fn with_hub(config: Arc<Config>, hub: Option<Arc<Hub>>) -> Self {
        Self { state: Arc::new(State::new(config, hub)), audience: Audience::Everyone }
    }

    /// The same service for callers who may only join, resume, replay and watch existing matches.
    pub fn for_guests(&self) -> Self {
        Self { state: self.state.clone(), audience: Audience::Guests }
    }

    /// The service without a socket. A generated client can wrap it as it would a channel.
    pub fn routes(&self) -> Routes {
        let limit = self.state.config.max_request_bytes;
        let game = GameServiceServer::new(Handlers { state: self.state.clone(), audience: self.audience })
            .max_decoding_message_size(limit as usize);
        let explain = MapResponseLayer::new(move |response: http::Response<Body>| {
            match Status::from_header_map(response.headers()) {
                Some(refusal) => errors::explain_oversize(refusal, limit).into_http(),
                None => response,
            }
        });
        Routes::new(explain.named_layer(game))
    }

    /// Serves until `shutdown` completes. Then new calls are refused, and open streams get
    /// [`Config::shutdown_grace`] before they end with `UNAVAILABLE`, and the database is closed.
    pub async fn serve(self, listener: TcpListener, shutdown: impl Future<Output = ()>) -> Result<(), ServeError> {
        let served = self.serve_until(listener, shutdown).await.map_err(ServeError);
        if let Ok(hub) = self.state.hub() {
            _ = timeout(FLUSH_TIME, hub.close()).await;
        }
        served
    }

    async fn serve_until(
        &self,
        listener: TcpListener,
        shutdown: impl Future<Output = ()>,
    ) -> Result<(), Box<dyn Error + Send + Sync>> {
        let (health, health_service) = tonic_health::server::health_reporter();
        health.set_service_status(SERVICE_NAME, ServingStatus::Serving).await;
        let reflection = || {
            tonic_reflection::server::Builder::configure()
                .register_encoded_file_descriptor_set(rps_proto::FILE_DESCRIPTOR_SET)
                .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
        };
        let (stop_accepting, stopped_accepting) = oneshot::channel::<()>();
        let serving = Server::builder()
            .initial_stream_window_size(STREAM_WINDOW_BYTES)
            .initial_connection_window_size(CONNECTION_WINDOW_BYTES)
            .max_concurrent_streams(STREAMS_PER_CONNECTION)
            .http2_keepalive_interval(Some(KEEPALIVE_INTERVAL))
            .http2_keepalive_timeout(Some(KEEPALIVE_TIMEOUT))
            .add_routes(self.routes())
            .add_service(health_service)
            .add_service(reflection().build_v1()?)
            .add_service(reflection().build_v1alpha()?)
            .serve_with_incoming_shutdown(TcpIncoming::from(listener).with_nodelay(Some(true)), async {
                _ = stopped_accepting.await
            });
        let winding_down = async {
            shutdown.await;
            tracing::info!("shutting down");
            for name in ["", SERVICE_NAME] {
                health.set_service_status(name, ServingStatus::NotServing).await;
            }
            drop(stop_accepting);
            sleep(self.state.config.shutdown_grace).await;
            self.state.shutdown.cancel();
            sleep(FLUSH_TIME).await;
        };
        tokio::select! {
            served = serving => Ok(served?),
            () = winding_down => Ok(()),
        }
    }
}
