//! `GET /metrics`, and health for proxies that cannot ask by gRPC, on a port of their own.

use std::{convert::Infallible, future::ready, sync::Arc, time::Duration};

use http::{HeaderValue, Request, Response, StatusCode, header::CONTENT_TYPE};
use hyper::{body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::TokioIo;
use tokio::{net::TcpListener, task::JoinSet, time::timeout};

use super::Transport;
use crate::log::Replica;

const MOST_SCRAPES: usize = 16;
const SCRAPE_TIME: Duration = Duration::from_secs(5);
const PLAIN: &str = "text/plain";
const FORMAT: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub(crate) async fn serve(
    listener: TcpListener,
    transport: Arc<Transport>,
    replica: Option<Arc<Replica>>,
) -> Infallible {
    let mut scrapes = JoinSet::new();
    loop {
        if scrapes.len() == MOST_SCRAPES {
            scrapes.join_next().await;
        }
        let (socket, _) = super::accept(&listener).await;
        let (transport, replica) = (transport.clone(), replica.clone());
        let service =
            service_fn(move |request| ready(Ok::<_, Infallible>(answer(&request, &transport, replica.as_deref()))));
        let connection = http1::Builder::new().keep_alive(false).serve_connection(TokioIo::new(socket), service);
        scrapes.spawn(timeout(SCRAPE_TIME, connection));
    }
}

fn answer(request: &Request<Incoming>, transport: &Transport, replica: Option<&Replica>) -> Response<String> {
    let health = |is_well: bool| match is_well && !transport.shutdown.is_draining() {
        true => (StatusCode::OK, "serving\n".into(), PLAIN),
        false => (StatusCode::SERVICE_UNAVAILABLE, "not serving\n".into(), PLAIN),
    };
    let (status, body, format) = match request.uri().path() {
        "/metrics" => (StatusCode::OK, transport.metrics.text(), FORMAT),
        "/health" => health(true),
        "/health/storage" => health(replica.is_some_and(|replica| !replica.clock.is_down())),
        _ => (StatusCode::NOT_FOUND, "The pages are /metrics, /health and /health/storage.\n".into(), PLAIN),
    };
    let mut response = Response::new(body);
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(format));
    response
}
