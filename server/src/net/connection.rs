//! One HTTP/2 connection, from its handshake until it is idle, dead or shut down.

use std::{
    io,
    net::SocketAddr,
    pin::pin,
    sync::{Arc, Mutex},
    time::Duration,
};

use http::Request;
use hyper::{body::Incoming, server::conn::http2, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::TcpStream,
    sync::{OwnedSemaphorePermit, watch},
    time::{sleep, timeout},
};
use tonic::{Status, service::Routes, transport::server::TcpConnectInfo};
use tower::ServiceExt;

use super::{Tls, handshake::Handshake, stall::Supervisor};
use crate::{
    gate::Caller,
    handlers::State,
    limits::{Limits, Permit},
    lock::locked,
};

/// h2 ends a connection when its unread small frames, at 256 bytes each, pass half the connection
/// window. This pair leaves room for several streams that each fill their window with throws.
const STREAM_WINDOW_BYTES: u32 = 64 * 1024;
const CONNECTION_WINDOW_BYTES: u32 = 16 * 1024 * 1024;
const STREAMS_PER_CONNECTION: u32 = 10_000;
const KEEPALIVE_INTERVAL: Duration = Duration::from_secs(10);
const KEEPALIVE_TIMEOUT: Duration = Duration::from_secs(10);
/// How long a connection past the bound is kept, for its calls to be refused with the reason.
const TURNED_AWAY_TIME: Duration = Duration::from_secs(2);
/// How long a caller gets to agree that a connection with no calls is closed.
const PARTING_TIME: Duration = Duration::from_secs(1);

/// A place among the connections, or why there is none and a place among those turned away.
type Place = Result<Permit, (Status, OwnedSemaphorePermit)>;

/// The other end of a connection.
pub(crate) struct Peer {
    address: SocketAddr,
    place: Mutex<Place>,
}

impl Peer {
    pub(super) fn new(address: SocketAddr, place: Place) -> Arc<Self> {
        Arc::new(Self { address, place: Mutex::new(place) })
    }

    /// Whether a call may use this connection. Only a call can show that its caller is exempt.
    pub(crate) fn admit(&self, caller: Caller, limits: &Limits) -> Result<(), Status> {
        match (&mut *locked(&self.place), caller) {
            (Ok(permit), Caller::Exempt) => permit.exempt(),
            (place @ Err(_), Caller::Exempt) => *place = Ok(limits.connections.take(caller)?),
            (Err((refusal, _)), _) => return Err(refusal.clone()),
            (Ok(_), _) => {}
        }
        Ok(())
    }

    async fn turned_away(&self) {
        sleep(TURNED_AWAY_TIME).await;
        if locked(&self.place).is_ok() {
            std::future::pending().await
        }
    }
}

pub(super) async fn serve(socket: TcpStream, peer: Arc<Peer>, routes: Routes, tls: Option<Tls>, state: Arc<State>) {
    _ = socket.set_nodelay(true);
    let serving = async {
        let socket = Handshake::within(state.config.start_timeout, socket);
        match tls {
            // Boxed, so that plain connections do not carry its size.
            Some(tls) => Box::pin(async { speak(socket.secure(&tls).await?, &peer, routes, &state).await }).await,
            None => speak(socket, &peer, routes, &state).await,
        }
    };
    tokio::select! {
        served = serving => if let Err(error) = served {
            tracing::debug!(peer = %peer.address, %error, "a connection failed");
        },
        () = peer.turned_away() => {}
    }
}

async fn speak(
    socket: impl AsyncRead + AsyncWrite + Unpin,
    peer: &Arc<Peer>,
    routes: Routes,
    state: &Arc<State>,
) -> io::Result<()> {
    let calls = watch::Sender::new(());
    let service = service_fn(|mut request: Request<Incoming>| {
        request.extensions_mut().insert(TcpConnectInfo { local_addr: None, remote_addr: Some(peer.address) });
        request.extensions_mut().insert(peer.clone());
        routes.clone().oneshot(request)
    });
    let mut connection = pin!(
        http2::Builder::new(Supervisor { state: state.clone(), calls: calls.clone() })
            .timer(TokioTimer::new())
            .auto_date_header(false)
            .initial_stream_window_size(STREAM_WINDOW_BYTES)
            .initial_connection_window_size(CONNECTION_WINDOW_BYTES)
            .max_concurrent_streams(STREAMS_PER_CONNECTION)
            // A caller may cancel all of its calls at once.
            .max_pending_accept_reset_streams(STREAMS_PER_CONNECTION as usize)
            .keep_alive_interval(KEEPALIVE_INTERVAL)
            .keep_alive_timeout(KEEPALIVE_TIMEOUT)
            .serve_connection(TokioIo::new(socket), service)
    );
    let shutdown = state.shutdown.child_token();
    tokio::select! {
        biased;
        ended = &mut connection => return ended.map_err(io::Error::other),
        () = without_calls_for(state.config.idle_timeout, &calls) => {}
        () = shutdown.cancelled() => {}
    }
    // Calls that crossed the goodbye on the wire are still served.
    connection.as_mut().graceful_shutdown();
    tokio::select! {
        ended = connection => ended.map_err(io::Error::other),
        () = without_calls_for(PARTING_TIME, &calls) => Ok(()),
    }
}

/// Each call changes `calls` as it begins, and holds a receiver until it ends.
async fn without_calls_for(time: Duration, calls: &watch::Sender<()>) {
    loop {
        calls.closed().await;
        if timeout(time, calls.subscribe().changed()).await.is_err() {
            return;
        }
    }
}
