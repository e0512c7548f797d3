//! `GET /metrics`, on a port of its own.

use std::{convert::Infallible, future::ready, sync::Arc, time::Duration};

use http::{HeaderValue, Request, Response, StatusCode, header::CONTENT_TYPE};
use hyper::{body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::TokioIo;
use tokio::{net::TcpListener, task::JoinSet, time::timeout};

use crate::metrics::Metrics;

const MOST_SCRAPES: usize = 16;
const SCRAPE_TIME: Duration = Duration::from_secs(5);
const FORMAT: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub(crate) async fn serve(listener: TcpListener, metrics: Arc<Metrics>) -> Infallible {
    let mut scrapes = JoinSet::new();
    loop {
        if scrapes.len() == MOST_SCRAPES {
            scrapes.join_next().await;
        }
        let (socket, _) = super::accept(&listener).await;
        let metrics = metrics.clone();
        let service = service_fn(move |request| ready(Ok::<_, Infallible>(answer(&request, &metrics))));
        let connection = http1::Builder::new().keep_alive(false).serve_connection(TokioIo::new(socket), service);
        scrapes.spawn(timeout(SCRAPE_TIME, connection));
    }
}

fn answer(request: &Request<Incoming>, metrics: &Metrics) -> Response<String> {
    let mut response = Response::new(String::new());
    if request.uri().path() == "/metrics" {
        response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(FORMAT));
        *response.body_mut() = metrics.text();
    } else {
        *response.status_mut() = StatusCode::NOT_FOUND;
        *response.body_mut() = "The metrics are at /metrics.\n".into();
    }
    response
}
