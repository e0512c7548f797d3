//! Keeping keys and tokens off a connection that has no TLS and leads to a public address.
//!
//! The decision rests on the IP address of each socket that is opened, and not on how the server
//! was named. A name can resolve to anything, and to something else when the client reconnects.

use std::{
    net::IpAddr,
    sync::{Arc, OnceLock},
};

/// A loopback address that unit tests treat as public, so that none of them leaves this machine.
#[cfg(test)]
const PUBLIC_IN_TESTS: std::net::Ipv4Addr = std::net::Ipv4Addr::new(127, 0, 0, 2);

/// Listens on a free port of `PUBLIC_IN_TESTS`. Not every system has that address, but Linux does.
#[cfg(all(test, target_os = "linux"))]
pub(crate) async fn listen_at_public_address() -> (tokio::net::TcpListener, std::net::SocketAddr) {
    let listener = tokio::net::TcpListener::bind((PUBLIC_IN_TESTS, 0));
    let listener = listener.await.unwrap();
    let address = listener.local_addr().unwrap();
    (listener, address)
}

/// Guards a connection that has no TLS. It lets the connection either carry secrets (keys and
/// account tokens) or reach public addresses, but never both. Whichever is asked for first rules
/// out the other for good. Clones share that decision.
#[derive(Clone, Default)]
pub(super) struct CleartextGuard {
    first_use: Arc<OnceLock<Use>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Use {
    CarrySecrets,
    ReachPublicAddresses,
}

impl CleartextGuard {
    /// Returns whether a secret may be sent. If so, no public peer is admitted from now on.
    pub(super) fn admit_secret(&self) -> bool {
        self.claim(Use::CarrySecrets)
    }

    /// Returns whether a new socket to `peer` may be used. Once a public peer has been admitted, no
    /// secret is.
    pub(super) fn admit_peer(&self, peer: IpAddr) -> bool {
        !is_public(peer) || self.claim(Use::ReachPublicAddresses)
    }

    /// Commits the connection to the `wanted` use, unless it is already committed to the other.
    /// Returns whether `wanted` is allowed.
    fn claim(&self, wanted: Use) -> bool {
        *self.first_use.get_or_init(|| wanted) == wanted
    }
}

fn is_public(ip: IpAddr) -> bool {
    #[cfg(test)]
    if ip == PUBLIC_IN_TESTS {
        return true;
    }
    rps_core::network::is_public(ip)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ip(text: &str) -> IpAddr {
        text.parse().unwrap()
    }

    #[test]
    fn a_connection_that_has_reached_a_public_address_carries_no_secret() {
        let guard = CleartextGuard::default();
        assert!(guard.admit_peer(ip("192.0.2.1")));
        assert!(guard.admit_peer(ip("192.168.1.5")));
        assert!(!guard.clone().admit_secret());
    }

    #[test]
    fn a_connection_with_a_secret_does_not_follow_its_name_to_a_public_address() {
        let guard = CleartextGuard::default();
        assert!(guard.admit_peer(ip("192.168.1.5")));
        assert!(guard.admit_secret());
        assert!(!guard.clone().admit_peer(ip("192.0.2.1")));
        assert!(guard.admit_peer(ip("192.168.1.6")));
    }
}
