//! The other end of a connection, and whether the bound on connections had room for it.

use std::{
    future::pending,
    net::SocketAddr,
    sync::{Arc, Mutex},
    time::Duration,
};

use tokio::{sync::OwnedSemaphorePermit, time::sleep};

use crate::{
    admission::{Caller, Limits, Permit},
    errors::ServiceError,
    lock::locked,
};

/// How long a connection that is over the limit on connections is kept open, so that its calls can
/// be told why they are refused.
const TURNED_AWAY_TIME: Duration = Duration::from_secs(2);

/// Whether a connection was admitted under the limits on open connections, or turned away.
pub(super) enum Place {
    Admitted(Permit),
    /// The limit on connections had been reached, so this one is open only so that its calls can be
    /// told so.
    TurnedAway {
        /// Counts the connection against the small number of turned-away connections that may be
        /// open at once.
        _slot: OwnedSemaphorePermit,
    },
}

/// The other end of one connection. Each request on the connection carries this in its extensions.
pub(super) struct Peer {
    pub(super) address: SocketAddr,
    place: Mutex<Place>,
}

impl Peer {
    pub(super) fn new(address: SocketAddr, place: Place) -> Arc<Self> {
        Arc::new(Self {
            address,
            place: Mutex::new(place),
        })
    }

    /// Checks that a call from `caller` may use this connection.
    ///
    /// A connection is counted against its peer when it is accepted, before any call can show the
    /// shared key or a forwarded address. Each call then moves it to its own caller's share, or
    /// admits it after all if it was turned away and that caller has room. So a proxy that opens a
    /// connection for each call is not held to one caller's limit, and its callers are.
    pub(super) fn admit(&self, caller: Caller, limits: &Limits) -> Result<(), ServiceError> {
        match &mut *locked(&self.place) {
            Place::Admitted(permit) => permit.pass_to(caller),
            turned_away => {
                *turned_away = Place::Admitted(limits.connections.take(caller)?);
                Ok(())
            }
        }
    }

    /// Completes when it is time to close a connection that was turned away. For a connection that
    /// has been admitted by then, it never completes.
    pub(super) async fn turned_away(&self) {
        sleep(TURNED_AWAY_TIME).await;
        let is_admitted = matches!(*locked(&self.place), Place::Admitted(_));
        if is_admitted {
            pending().await
        }
    }
}
