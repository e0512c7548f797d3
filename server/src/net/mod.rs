//! Sockets. tonic's own server cannot bound a handshake, close an idle connection or reset a stream
//! that nobody reads, so connections are served with hyper directly.

pub(crate) mod companion;
mod connection;
mod handshake;
pub(crate) mod metrics_page;
pub(crate) mod stall;
mod tls;

use std::{io, net::SocketAddr, sync::Arc, time::Duration};

pub(crate) use connection::Peer;
pub use tls::{Tls, TlsError};
use tokio::{
    net::{TcpListener, TcpStream},
    sync::Semaphore,
    time::sleep,
};
use tokio_util::task::TaskTracker;
use tonic::service::Routes;

use crate::{
    gate::{Caller, caller},
    handlers::State,
};

/// Connections past the bound that are kept for a moment, to be told why. Further ones are closed at once.
pub(crate) const MOST_TURNED_AWAY: usize = 128;
const ACCEPT_PAUSE: Duration = Duration::from_millis(50);

/// Serves each connection on a task of `tasks`, for as long as this is polled.
pub(crate) async fn serve(
    listener: TcpListener,
    routes: Routes,
    tls: Option<Tls>,
    state: &Arc<State>,
    tasks: &TaskTracker,
) {
    let turned_away = Arc::new(Semaphore::new(MOST_TURNED_AWAY));
    loop {
        let (socket, address) = accept(&listener).await;
        let is_proxy = caller::is_proxy(address.ip(), &state.config.trusted_proxies);
        let place = match state.limits.connections.take(if is_proxy { Caller::Exempt } else { address.ip().into() }) {
            Ok(permit) => Ok(permit),
            Err(refusal) => match turned_away.clone().try_acquire_owned() {
                Ok(slot) => Err((refusal, slot)),
                Err(_) => continue,
            },
        };
        tasks.spawn(connection::serve(socket, Peer::new(address, place), routes.clone(), tls.clone(), state.clone()));
    }
}

/// Outlasts every error, since running out of file descriptors or memory passes.
async fn accept(listener: &TcpListener) -> (TcpStream, SocketAddr) {
    let mut has_warned = false;
    loop {
        match listener.accept().await {
            Ok(accepted) => return accepted,
            Err(error) if error.kind() == io::ErrorKind::ConnectionAborted => {}
            Err(error) => {
                if !std::mem::replace(&mut has_warned, true) {
                    tracing::warn!(%error, "cannot accept connections for now");
                }
                sleep(ACCEPT_PAUSE).await;
            }
        }
    }
}
