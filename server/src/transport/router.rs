//! Telling the protocols on the one port apart: gRPC, Connect, and a browser that fetches the page.

use std::sync::Arc;

use futures_util::{FutureExt, future::Either};
use http::{Method, Request, Response, StatusCode, Version};
use hyper::body::Incoming;
use tonic::{body::Body, service::Routes};
use tower::ServiceExt;

use super::{
    call::Call,
    connect::{self, ContentType},
    context::Transport,
    health, origin, page,
    peer::Peer,
    preview,
};
use crate::{admission::Meter, errors};

/// Routes the requests of one connection.
pub(super) struct Router {
    /// The gRPC services. Each is wrapped in a `Gate`, which checks the shared key and the limit on
    /// open calls.
    pub(super) routes: Routes,
    pub(super) transport: Arc<Transport>,
    pub(super) is_tls: bool,
}

impl Router {
    /// Sends a gRPC request straight to the services, and any other to the web page or the Connect
    /// gateway.
    pub(super) fn answer(
        self: &Arc<Self>,
        request: Request<Incoming>,
    ) -> impl Future<Output = Response<Body>> + use<> {
        let content_type = ContentType::of(request.headers());
        let is_grpc = content_type == Some(ContentType::Grpc)
            && request.version() == Version::HTTP_2
            && request.method() != Method::HEAD;
        if is_grpc {
            let call = self.routes.clone().oneshot(request);
            Either::Left(call.map(|Ok(response)| response))
        } else {
            // The future that answers a request other than gRPC is large. It is boxed so that gRPC
            // streams do not carry its size too.
            Either::Right(Box::pin(self.clone().answer_http(request, content_type)))
        }
    }

    /// Answers any request that is not gRPC.
    async fn answer_http(
        self: Arc<Self>,
        request: Request<Incoming>,
        content_type: Option<ContentType>,
    ) -> Response<Body> {
        let is_head = request.method() == Method::HEAD;
        let is_fetch = is_head || request.method() == Method::GET;
        let mut response = if is_fetch && !connect::is_rpc(request.uri().path()) {
            self.answer_page(request).await
        } else {
            self.answer_connect(request, content_type).await
        };
        // hyper drops the body of a response to HEAD over HTTP/1, but would send it over HTTP/2.
        if is_head {
            *response.body_mut() = Body::empty();
        }
        response
    }

    async fn answer_page(&self, request: Request<Incoming>) -> Response<Body> {
        let transport = &self.transport;
        if let Some(health) = health::answer(request.uri().path(), transport) {
            return health.map(Body::new);
        }
        if transport.config.no_page {
            return connect::refusal(StatusCode::NOT_FOUND, &errors::no_page().into());
        }
        // The page's files count against a visitor's budgets as calls do.
        if let Some(peer) = request.extensions().get::<Arc<Peer>>() {
            let source = transport.source(peer.address.ip(), request.headers());
            if let Err(refusal) = Meter::current().admit(source.caller) {
                let text = health::plain_text(StatusCode::TOO_MANY_REQUESTS, refusal.message);
                return text.map(Body::new);
            }
        }
        let preview = preview::tags(&request, &self.routes)
            .await
            .unwrap_or_default();
        page::answer(&request, &transport.config, self.is_tls, &preview)
    }

    /// Answers a Connect call, unless it comes from the page of a site that may not call.
    async fn answer_connect(
        &self,
        request: Request<Incoming>,
        content_type: Option<ContentType>,
    ) -> Response<Body> {
        let cors_headers = match origin::check(&request, &self.transport.config, self.is_tls) {
            Ok(headers) => headers,
            Err(error) => {
                let refusal = error.into();
                Call::log_refused(&self.transport, &request, &refusal);
                return connect::refusal(StatusCode::FORBIDDEN, &refusal);
            }
        };
        // Before another site's call, a browser sends a preflight, which needs only the CORS
        // headers.
        let is_preflight = request.method() == Method::OPTIONS && !cors_headers.is_empty();
        let mut response = if is_preflight {
            Response::default()
        } else {
            connect::answer(content_type, request, &self.routes, &self.transport).await
        };
        response.headers_mut().extend(cors_headers);
        response
    }
}
