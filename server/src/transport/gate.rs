//! The checks that every call passes before it reaches its service: whether the caller may call,
//! and whether there is room for the call.

use std::{
    convert::Infallible,
    future::ready,
    sync::Arc,
    task::{Context, Poll},
};

use futures_util::future::BoxFuture;
use http::{HeaderMap, Request, Response};
use tonic::{body::Body, server::NamedService};
use tower::Service;
use tracing::Instrument;

use super::{
    call::{Call, CallKind},
    context::Transport,
    peer::Peer,
};
use crate::{
    admission::{Caller, LongPoll, Meter, Permit},
    errors::{self, ServiceError},
    lock::locked,
    shared_key::PresentedKey,
};

/// Middleware around one gRPC service. It admits or refuses each call, and runs it as a [`Call`].
#[derive(Clone)]
pub(crate) struct Gate<S> {
    service: S,
    kind: CallKind,
    transport: Arc<Transport>,
}

impl<S> Gate<S> {
    pub(crate) fn new(service: S, kind: CallKind, transport: &Arc<Transport>) -> Self {
        Self {
            service,
            kind,
            transport: transport.clone(),
        }
    }

    /// Admits a call, and returns the permit that counts it as open. The handler finds the caller
    /// in the request's extensions.
    fn admit(&self, request: &mut Request<Body>, caller: Caller) -> Result<Permit, ServiceError> {
        let limits = &self.transport.limits;
        if self.kind == CallKind::Health {
            return limits.health_calls.take(caller);
        }
        if self.transport.shutdown.is_draining() {
            return Err(errors::shutting_down());
        }
        let caller = self.check_key(request.headers(), caller)?;
        if let Some(peer) = request.extensions().get::<Arc<Peer>>() {
            peer.admit(caller, limits)?;
        }
        Meter::current().admit(caller)?;
        request.extensions_mut().insert(caller);
        limits.streams.take(caller)
    }

    /// Checks the call's shared key on a private server, and returns the caller whose bounds apply:
    /// the right key makes it no visitor, and exempt under `--exempt-shared-key`.
    fn check_key(&self, headers: &HeaderMap, caller: Caller) -> Result<Caller, ServiceError> {
        let config = &self.transport.config;
        let presented = match &*locked(&self.transport.shared_keys) {
            Some(keys) => keys.check(headers),
            None => return Ok(caller),
        };
        // A caller who has sent too many wrong shared keys is refused even with the right one, and
        // with the same error. Otherwise a guesser could go on, and watch for the answer that
        // differs.
        if let PresentedKey::Right | PresentedKey::Wrong = presented {
            let is_wrong = presented == PresentedKey::Wrong;
            self.transport.wrong_keys.spend(caller, is_wrong)?;
        }
        match presented {
            PresentedKey::Right if config.exempt_shared_key => Ok(Caller::Exempt),
            PresentedKey::Right => Ok(caller.with_shared_key()),
            PresentedKey::Wrong => Err(errors::wrong_shared_key()),
            _ if config.shared_key_optional => Ok(caller),
            PresentedKey::ProxyLogin => Err(errors::shared_key_displaced()),
            PresentedKey::Missing => Err(errors::shared_key_required()),
        }
    }
}

impl<S: NamedService> NamedService for Gate<S> {
    const NAME: &str = S::NAME;
}

impl<S> Service<Request<Body>> for Gate<S>
where
    S: Service<Request<Body>, Response = Response<Body>, Error = Infallible>,
    S::Future: Send + 'static,
{
    type Response = Response<Body>;
    type Error = Infallible;
    type Future = BoxFuture<'static, Result<Response<Body>, Infallible>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        self.service.poll_ready(context)
    }

    fn call(&mut self, mut request: Request<Body>) -> Self::Future {
        let (call, caller) = Call::begin(&self.transport, self.kind, &request);
        let permit = match self.admit(&mut request, caller) {
            Ok(permit) => permit,
            Err(refusal) => return Box::pin(ready(Ok(call.refuse(refusal.into())))),
        };
        let long_poll = LongPoll::default();
        request.extensions_mut().insert(long_poll.clone());
        let span = call.span.clone();
        let response = self.service.call(request);
        Box::pin(call.answer(response, permit, long_poll).instrument(span))
    }
}
