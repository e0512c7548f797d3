//! The server's health over plain HTTP, for proxies and platforms that cannot ask by gRPC.

use http::{HeaderValue, Response, StatusCode, header::CONTENT_TYPE};

use super::context::Transport;

/// The answer to `GET /health` or `GET /health/storage`, or None for any other path.
pub(super) fn answer(path: &str, transport: &Transport) -> Option<Response<String>> {
    let is_running = transport.shutdown.is_healthy();
    let is_serving = match path {
        "/health" => is_running,
        "/health/storage" => is_running && transport.working_replica().is_some(),
        _ => return None,
    };
    Some(if is_serving {
        plain_text(StatusCode::OK, "serving\n")
    } else {
        plain_text(StatusCode::SERVICE_UNAVAILABLE, "not serving\n")
    })
}

pub(super) fn plain_text(status: StatusCode, body: impl Into<String>) -> Response<String> {
    let mut response = Response::new(body.into());
    *response.status_mut() = status;
    let content_type = HeaderValue::from_static("text/plain");
    response.headers_mut().insert(CONTENT_TYPE, content_type);
    response
}
