//! The metrics port: `/metrics` for Prometheus, and the server's health for proxies that cannot ask
//! by gRPC.

use std::{convert::Infallible, sync::Arc, time::Duration};

use http::{HeaderValue, Request, Response, StatusCode, header::CONTENT_TYPE};
use hyper::{body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::TokioIo;
use tokio::{net::TcpListener, sync::Mutex, task::JoinSet, time::timeout};

use super::{
    context::Transport,
    health::{self, plain_text},
    listener::accept,
};

const MAX_CONNECTIONS: usize = 16;
/// A connection to the metrics port carries one request, and is closed after this long at most.
const MAX_CONNECTION_TIME: Duration = Duration::from_secs(5);
/// How long a scrape waits for the database's own figures. After that it leaves them out,
/// so that a slow database does not cost it the other metrics.
const MAX_COUNT_TIME: Duration = Duration::from_secs(1);
const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// Serves the metrics port until this future is dropped.
pub(crate) async fn serve(listener: TcpListener, transport: Arc<Transport>) -> Infallible {
    let pages = Arc::new(Pages {
        transport,
        count_lock: Mutex::default(),
    });
    let mut connections = JoinSet::new();
    loop {
        if connections.len() == MAX_CONNECTIONS {
            connections.join_next().await;
        }
        let (socket, _) = accept(&listener).await;
        let pages = pages.clone();
        let service = service_fn(move |request| pages.clone().answer(request));
        let connection = http1::Builder::new()
            .keep_alive(false)
            .serve_connection(TokioIo::new(socket), service);
        connections.spawn(timeout(MAX_CONNECTION_TIME, connection));
    }
}

struct Pages {
    transport: Arc<Transport>,
    /// Held while the database is asked, so that scrapes use one database connection at most.
    count_lock: Mutex<()>,
}

impl Pages {
    async fn answer(
        self: Arc<Self>,
        request: Request<Incoming>,
    ) -> Result<Response<String>, Infallible> {
        let path = request.uri().path();
        if path == "/metrics" {
            return Ok(self.metrics().await);
        }
        let advice = "The pages are /metrics, /health and /health/storage.\n";
        let health = health::answer(path, &self.transport);
        Ok(health.unwrap_or_else(|| plain_text(StatusCode::NOT_FOUND, advice)))
    }

    async fn metrics(&self) -> Response<String> {
        let figures = timeout(MAX_COUNT_TIME, self.ask_database()).await;
        let (stored_matches, bytes) = figures.unwrap_or(None).unzip();
        let metrics = &self.transport.metrics;
        metrics.set_stored_matches(stored_matches);
        metrics.set_database_bytes(bytes);

        let mut response = Response::new(metrics.text());
        let content_type = HeaderValue::from_static(OPEN_METRICS);
        response.headers_mut().insert(CONTENT_TYPE, content_type);
        response
    }

    /// Asks the database how many matches are in progress, and for its size. No server owns a
    /// stored match, so no server can count them by itself.
    async fn ask_database(&self) -> Option<(i64, i64)> {
        let _guard = self.count_lock.lock().await;
        let store = &self.transport.working_replica()?.store;
        let matches = store.count_in_progress().await.ok()?;
        Some((matches, store.size().await.ok()?))
    }
}
