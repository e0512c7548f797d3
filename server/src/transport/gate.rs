//! What every call passes through: who is calling, whether they may, and whether there is room.

use std::{convert::Infallible, sync::Arc};

use futures_util::future::BoxFuture;
use http::{HeaderMap, Request, Response};
use tonic::{Status, body::Body, server::NamedService, transport::server::TcpConnectInfo};
use tower::Service;
use tracing::{Instrument, field};

use super::{
    Peer, Transport,
    call::{Call, CallKind},
};
use crate::{
    admission::{Caller, LongPoll, Permit, caller},
    errors,
};

#[derive(Clone)]
pub(crate) struct Gate<S> {
    service: S,
    kind: CallKind,
    transport: Arc<Transport>,
}

impl<S> Gate<S> {
    pub(crate) fn new(service: S, kind: CallKind, transport: &Arc<Transport>) -> Self {
        Self { service, kind, transport: transport.clone() }
    }

    /// Whether the call holds the shared key. A wrong key is refused even where none is needed.
    fn check_key(&self, headers: &HeaderMap) -> Result<bool, Status> {
        let config = &self.transport.config;
        match config.shared_key.as_ref().map(|key| key.is_presented(headers)) {
            Some(Some(true)) => Ok(true),
            Some(Some(false)) => Err(errors::wrong_shared_key()),
            Some(None) if !config.shared_key_optional => Err(errors::shared_key_required()),
            _ => Ok(false),
        }
    }

    fn admit(&self, request: &mut Request<Body>, mut caller: Caller) -> Result<Permit, Status> {
        let Transport { config, limits, .. } = &*self.transport;
        if self.kind == CallKind::Health {
            return limits.health_calls.take(caller);
        }
        if self.transport.shutdown.is_draining() {
            return Err(errors::shutting_down());
        }
        if self.check_key(request.headers())? && config.exempt_shared_key {
            caller = Caller::Exempt;
        }
        if let Some(peer) = request.extensions().get::<Arc<Peer>>() {
            peer.admit(caller, limits)?;
        }
        request.extensions_mut().insert(caller);
        limits.streams.take(caller)
    }
}

impl<S: NamedService> NamedService for Gate<S> {
    const NAME: &str = S::NAME;
}

impl<S> Service<Request<Body>> for Gate<S>
where
    S: Service<Request<Body>, Response = Response<Body>, Error = Infallible, Future: Send + 'static>,
{
    type Response = Response<Body>;
    type Error = Infallible;
    type Future = BoxFuture<'static, Result<Response<Body>, Infallible>>;

    fn poll_ready(&mut self, context: &mut std::task::Context<'_>) -> std::task::Poll<Result<(), Infallible>> {
        self.service.poll_ready(context)
    }

    fn call(&mut self, mut request: Request<Body>) -> Self::Future {
        let peer = request.extensions().get().and_then(TcpConnectInfo::remote_addr);
        let origin =
            peer.map(|peer| caller::origin(peer.ip(), request.headers(), &self.transport.config.trusted_proxies));
        let method = crate::metrics::method_at(request.uri().path());
        let span = tracing::info_span!(target: "rps_server::gate", "call", method, caller = origin.map(field::display), match_id = field::Empty);
        let mut call = Call::new(self.transport.clone(), self.kind, method, request.headers(), span.clone());
        match self.admit(&mut request, origin.map_or(Caller::Exempt, Caller::from)) {
            Ok(permit) => {
                let long_poll = LongPoll::default();
                request.extensions_mut().insert(long_poll.clone());
                Box::pin(call.answer(self.service.call(request), permit, long_poll).instrument(span))
            }
            Err(refusal) => Box::pin(std::future::ready(Ok(call.refuse(refusal)))),
        }
    }
}
