//! Accepting connections, within the bound on how many may be open.

use std::{io, net::SocketAddr, sync::Arc, time::Duration};

use tokio::{
    net::{TcpListener, TcpStream},
    sync::Semaphore,
    time::sleep,
};
use tokio_util::task::TaskTracker;
use tonic::service::Routes;

use super::{
    connection,
    context::Transport,
    peer::{Peer, Place},
    tls::Tls,
};
use crate::{
    admission::{Caller, caller},
    config::MAX_TURNED_AWAY,
};

/// The wait before trying again when the system cannot accept a connection.
const ACCEPT_RETRY_PAUSE: Duration = Duration::from_millis(50);

/// Accepts connections until this future is dropped, and serves each on a new task of `tasks`.
pub(crate) async fn serve(
    listener: TcpListener,
    routes: Routes,
    tls: Option<Tls>,
    transport: &Arc<Transport>,
    tasks: &TaskTracker,
) {
    let turned_away = Arc::new(Semaphore::new(MAX_TURNED_AWAY));
    loop {
        let (socket, address) = accept(&listener).await;
        let Some(place) = find_place(address, transport, &turned_away) else {
            // Dropping the socket closes the connection with no answer.
            continue;
        };
        tasks.spawn(connection::serve(
            socket,
            Peer::new(address, place),
            routes.clone(),
            tls.clone(),
            transport.clone(),
        ));
    }
}

/// Counts a new connection against the bound. Past the bound, the connection takes one of the
/// `turned_away` slots instead, so that its calls can be told why they are refused. Returns None if
/// those slots are taken too.
fn find_place(
    address: SocketAddr,
    transport: &Transport,
    turned_away: &Arc<Semaphore>,
) -> Option<Place> {
    // A trusted proxy's connections carry many callers' calls, so they count against
    // `--max-connections` but not against the limit for each caller.
    let caller = if caller::is_named_proxy(address.ip(), &transport.config.trusted_proxies) {
        Caller::Exempt
    } else {
        Caller::from(address.ip())
    };
    match transport.limits.connections.take(caller) {
        Ok(permit) => Some(Place::Admitted(permit)),
        Err(_full) => {
            let slot = turned_away.clone().try_acquire_owned().ok()?;
            Some(Place::TurnedAway { _slot: slot })
        }
    }
}

/// Waits for the next connection. Every error is retried, because its cause, such as a lack of file
/// descriptors or memory, passes when other connections close.
pub(super) async fn accept(listener: &TcpListener) -> (TcpStream, SocketAddr) {
    let mut has_warned = false;
    loop {
        match listener.accept().await {
            Ok(accepted) => return accepted,
            // The caller gave up while it waited to be accepted, which says nothing of the next
            // one.
            Err(error) if error.kind() == io::ErrorKind::ConnectionAborted => {}
            Err(error) => {
                if !has_warned {
                    tracing::warn!(%error, "cannot accept connections for now");
                    has_warned = true;
                }
                sleep(ACCEPT_RETRY_PAUSE).await;
            }
        }
    }
}
