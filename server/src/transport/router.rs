//! Telling the protocols apart.

use std::sync::Arc;

use futures_util::{FutureExt, future::Either};
use http::{Method, Request, Response, StatusCode, Version, header::CONTENT_TYPE};
use hyper::body::Incoming;
use tonic::{Status, body::Body, service::Routes};
use tower::ServiceExt;

use super::{connect, origin, page};
use crate::config::Config;

pub(super) struct Router {
    pub(super) routes: Routes,
    pub(super) config: Arc<Config>,
    pub(super) is_tls: bool,
}

impl Router {
    pub(super) fn answer(self: &Arc<Self>, request: Request<Incoming>) -> impl Future<Output = Response<Body>> + use<> {
        let is_grpc = matches!(&*content_type(&request), "application/grpc" | "application/grpc+proto");
        if is_grpc && request.version() == Version::HTTP_2 {
            Either::Left(self.routes.clone().oneshot(request).map(|Ok(response)| response))
        } else {
            // Boxed, so that gRPC's streams do not carry its size.
            Either::Right(Box::pin(self.clone().answer_http(request)))
        }
    }

    async fn answer_http(self: Arc<Self>, request: Request<Incoming>) -> Response<Body> {
        if matches!(*request.method(), Method::GET | Method::HEAD) && !connect::is_rpc(request.uri().path()) {
            return match self.config.no_page {
                true => connect::refusal(StatusCode::NOT_FOUND, &Status::not_found("this server has --no-page")),
                false => page::answer(&request, &self.config, self.is_tls),
            };
        }
        let cors = match origin::check(&request, &self.config, self.is_tls) {
            Ok(cors) => cors,
            Err(refusal) => return connect::refusal(StatusCode::FORBIDDEN, &refusal),
        };
        let mut response = match request.method() == Method::OPTIONS && !cors.is_empty() {
            true => Response::default(),
            false => {
                connect::answer(&content_type(&request), request, &self.routes, self.config.max_request_bytes).await
            }
        };
        response.headers_mut().extend(cors);
        response
    }
}

/// Without its parameters, such as a character set.
fn content_type<B>(request: &Request<B>) -> String {
    let value = request.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok()).unwrap_or_default();
    value.split(';').next().unwrap_or_default().trim().to_ascii_lowercase()
}
