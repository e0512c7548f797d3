//! The web page's files.

use http::{Request, Response, StatusCode};
use tonic::body::Body;

use crate::config::Config;

/// Answers a `GET` or a `HEAD`.
pub(super) fn answer<B>(_request: &Request<B>, _config: &Config, _is_tls: bool) -> Response<Body> {
    let mut response = Response::default();
    *response.status_mut() = StatusCode::NOT_FOUND;
    response
}
