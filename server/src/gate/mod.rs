//! What every call passes through: who is calling, whether they may, and whether there is room.

mod call;
pub(crate) mod caller;
mod key;

use std::{convert::Infallible, sync::Arc};

use call::Call;
pub(crate) use caller::Caller;
use futures_util::future::BoxFuture;
use http::{HeaderMap, Request, Response};
pub use key::{InvalidSharedKey, SharedKey};
use tonic::{Status, body::Body, server::NamedService, transport::server::TcpConnectInfo};
use tower::Service;
use tracing::{Instrument, field};

use crate::{errors, handlers::State, limits::Permit, net::Peer};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Game,
    Reflection,
    /// Answered without a key, and however full the server is, or it would be restarted for being busy.
    Health,
}

#[derive(Clone)]
pub(crate) struct Gate<S> {
    service: S,
    kind: Kind,
    state: Arc<State>,
}

impl<S> Gate<S> {
    pub(crate) fn new(service: S, kind: Kind, state: &Arc<State>) -> Self {
        Self { service, kind, state: state.clone() }
    }

    /// Whether the call holds the shared key. A wrong key is refused even where none is needed.
    fn check_key(&self, headers: &HeaderMap) -> Result<bool, Status> {
        let config = &self.state.config;
        match config.shared_key.as_ref().map(|key| key.is_presented(headers)) {
            Some(Some(true)) => Ok(true),
            Some(Some(false)) => Err(errors::wrong_shared_key()),
            Some(None) if !config.shared_key_optional => Err(errors::shared_key_required()),
            _ => Ok(false),
        }
    }

    fn admit(&self, request: &mut Request<Body>, mut caller: Caller) -> Result<Permit, Status> {
        let State { config, limits, .. } = &*self.state;
        if self.kind == Kind::Health {
            return limits.health_calls.take(caller);
        }
        if self.state.draining.is_cancelled() {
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
        let origin = peer.map(|peer| caller::origin(peer.ip(), request.headers(), &self.state.config.trusted_proxies));
        let method = crate::metrics::method_at(request.uri().path());
        let span = tracing::info_span!("call", method, caller = origin.map(field::display), match_id = field::Empty);
        let mut call = Call::new(self.state.clone(), self.kind, method, request.headers(), span.clone());
        match self.admit(&mut request, origin.map_or(Caller::Exempt, Caller::from)) {
            Ok(permit) => Box::pin(call.answer(self.service.call(request), permit).instrument(span)),
            Err(refusal) => Box::pin(std::future::ready(Ok(call.refuse(refusal)))),
        }
    }
}
