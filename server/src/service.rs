//! The service on a socket, with health and reflection beside it, or in the caller's own process.

use std::{error::Error, sync::Arc, time::Duration};

use rps_proto::v1::game_service_server::{GameServiceServer, SERVICE_NAME};
use tokio::{net::TcpListener, sync::oneshot, time::sleep};
use tonic::{
    Status,
    body::Body,
    service::{LayerExt, Routes},
    transport::{Server, server::TcpIncoming},
};
use tonic_health::ServingStatus;
use tower::util::MapResponseLayer;

use crate::{Config, errors, handlers::Handlers};

/// h2 ends a connection when its unread small frames, at 256 bytes each, pass half the connection
/// window. This pair leaves room for several streams that each fill their window with throws.
const STREAM_WINDOW_BYTES: u32 = 64 * 1024;
const CONNECTION_WINDOW_BYTES: u32 = 16 * 1024 * 1024;
const STREAMS_PER_CONNECTION: u32 = 10_000;
const KEEPALIVE_INTERVAL: Duration = Duration::from_secs(15);
const KEEPALIVE_TIMEOUT: Duration = Duration::from_secs(15);
/// For the last statuses to reach their callers. A caller that does not read is not waited for.
const FLUSH_TIME: Duration = Duration::from_millis(500);

/// Why the server stopped without being asked to.
#[derive(Debug, thiserror::Error)]
#[error("the server failed: {0}")]
pub struct ServeError(Box<dyn Error + Send + Sync>);

/// `rps.v1.GameService` and its state.
#[derive(Clone)]
pub struct Service {
    handlers: Arc<Handlers>,
}

impl Service {
    /// A service with these settings.
    pub fn new(config: Config) -> Self {
        Self { handlers: Arc::new(Handlers::new(config)) }
    }

    /// The service without a socket. A generated client can wrap it as it would a channel.
    pub fn routes(&self) -> Routes {
        let limit = self.handlers.config.max_request_bytes;
        let game = GameServiceServer::from_arc(self.handlers.clone()).max_decoding_message_size(limit as usize);
        let explain = MapResponseLayer::new(move |response: http::Response<Body>| {
            match Status::from_header_map(response.headers()) {
                Some(refusal) => errors::explain_oversize(refusal, limit).into_http(),
                None => response,
            }
        });
        Routes::new(explain.named_layer(game))
    }

    /// Serves until `shutdown` completes. Then new calls are refused, and open streams get
    /// [`Config::shutdown_grace`] before they end with `UNAVAILABLE`.
    pub async fn serve(self, listener: TcpListener, shutdown: impl Future<Output = ()>) -> Result<(), ServeError> {
        self.serve_until(listener, shutdown).await.map_err(ServeError)
    }

    async fn serve_until(
        self,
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
            sleep(self.handlers.config.shutdown_grace).await;
            self.handlers.shutdown.cancel();
            sleep(FLUSH_TIME).await;
        };
        tokio::select! {
            served = serving => Ok(served?),
            () = winding_down => Ok(()),
        }
    }
}
