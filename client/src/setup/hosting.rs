//! Serving one match or tournament from this process, so that a family needs nothing else.

use std::{
    net::{IpAddr, Ipv4Addr, SocketAddr},
    path::Path,
    time::Duration,
};

use rps_server::Service;
use tokio::{net::TcpListener, sync::oneshot, task::JoinHandle};

use crate::{
    connection::Client,
    console::Failure,
    settings::{in_process, in_process_config},
};

/// For the result to reach the guest before the host goes.
const PARTING_TIME: Duration = Duration::from_millis(300);
/// Containers, virtual machines and tunnels: a friend on the same network reaches none of them.
const VIRTUAL_INTERFACES: [&str; 11] =
    ["docker", "br-", "veth", "virbr", "vmnet", "vbox", "lxc", "cni", "tun", "utun", "wg"];

/// A browser keeps what a page stored, such as a player's name, only for the same port.
const USUAL_ADDRESS: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::UNSPECIFIED), 7770);

pub(super) async fn listen(address: Option<SocketAddr>) -> Result<TcpListener, Failure> {
    let listener = match address {
        Some(address) => TcpListener::bind(address).await,
        None => listen_at_or_near(USUAL_ADDRESS).await,
    };
    let address = address.unwrap_or(USUAL_ADDRESS);
    listener.map_err(|error| Failure::Failed(format!("cannot serve on {address}: {error}")))
}

/// On a free port if that one is taken.
async fn listen_at_or_near(address: SocketAddr) -> std::io::Result<TcpListener> {
    TcpListener::bind(&[address, (address.ip(), 0).into()][..]).await
}

pub(super) struct Hosting {
    pub(super) listen: SocketAddr,
    stop: oneshot::Sender<()>,
    serving: JoinHandle<()>,
}

impl Hosting {
    /// The host's own connection is in-process. Callers on the network can do only what `limit` leaves them.
    pub(super) async fn start(
        listener: TcpListener,
        database: &Path,
        limit: fn(&Service) -> Service,
    ) -> Result<(Self, Client), Failure> {
        let listen = listener.local_addr()?;
        let reachable = if listen.ip().is_unspecified() { network_address() } else { listen.ip() };
        let mut config = in_process_config()?;
        config.public_address = Some(SocketAddr::new(reachable, listen.port()).to_string());
        config.shutdown_grace = PARTING_TIME;
        let service =
            Service::with_database(config, database).await.map_err(|error| Failure::Failed(error.to_string()))?;
        let (stop, stopped) = oneshot::channel();
        let guests = limit(&service);
        let serving = tokio::spawn(async { _ = guests.serve(listener, async { _ = stopped.await }).await });
        Ok((Self { listen, stop, serving }, in_process(&service)))
    }

    pub(super) async fn stop(self) {
        drop(self.stop);
        _ = self.serving.await;
    }
}

/// Found by listing the interfaces, without contacting anything.
fn network_address() -> IpAddr {
    let interfaces = if_addrs::get_if_addrs().unwrap_or_default();
    likeliest(
        interfaces
            .iter()
            .filter(|interface| interface.is_oper_up())
            .map(|interface| (interface.name.as_str(), interface.ip())),
    )
}

fn likeliest<'a>(interfaces: impl Iterator<Item = (&'a str, IpAddr)>) -> IpAddr {
    let ranked = interfaces.filter_map(|(name, address)| match address {
        IpAddr::V4(ip) if !ip.is_loopback() => {
            let is_virtual = VIRTUAL_INTERFACES.iter().any(|prefix| name.to_ascii_lowercase().starts_with(prefix));
            Some(((is_virtual, ip.is_link_local(), !ip.is_private()), address))
        }
        _ => None,
    });
    ranked.min_by_key(|(rank, _)| *rank).map_or(Ipv4Addr::LOCALHOST.into(), |(_, address)| address)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn the_usual_port_is_tried_before_a_free_one() {
        let first = listen_at_or_near((Ipv4Addr::LOCALHOST, 0).into()).await.unwrap();
        let usual = first.local_addr().unwrap();
        assert_ne!(listen_at_or_near(usual).await.unwrap().local_addr().unwrap(), usual);
        drop(first);
        assert_eq!(listen_at_or_near(usual).await.unwrap().local_addr().unwrap(), usual);
    }

    #[test]
    fn the_home_network_is_preferred_and_loopback_is_the_last_resort() {
        let interfaces = [
            ("lo", "127.0.0.1"),
            ("eth0", "fe80::1"),
            ("docker0", "172.17.0.1"),
            ("eth1", "169.254.0.9"),
            ("wlan0", "192.168.1.5"),
        ];
        let among = |count| {
            likeliest(interfaces.into_iter().take(count).map(|(name, ip)| (name, ip.parse().unwrap()))).to_string()
        };
        assert_eq!([5, 4, 2].map(among), ["192.168.1.5", "169.254.0.9", "127.0.0.1"]);
    }
}
