//! Telling callers apart by their addresses, and which of them are visitors.

use std::net::{IpAddr, Ipv6Addr, SocketAddr};

use http::HeaderMap;
use ipnet::IpNet;
use rps_core::network::is_public;

use crate::config::Config;

/// Keeps the first 64 bits of an IPv6 address, which name the subscriber's network.
const IPV6_NETWORK_MASK: u128 = u128::MAX << 64;
/// All who come through a proxy that `--trusted-proxy` does not name may together have this many
/// times what one caller may. That is the most that a forged `x-forwarded-for` can gain.
const CALLERS_PER_UNNAMED_PROXY: u32 = 16;

/// Who a call is counted against, for the limits that apply to each caller.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Caller {
    Remote {
        /// An IPv4 address, or an IPv6 /64, because one subscriber may use any address in its /64.
        network: IpAddr,
        /// The proxy that forwarded the address, if it is believed only for being a private peer.
        unnamed_proxy: Option<IpAddr>,
        /// Whether this is a stranger from the internet, to whom the hourly budgets apply.
        is_visitor: bool,
    },
    /// A caller that only the total bounds apply to: this process itself, a trusted proxy's
    /// connection, or a holder of the shared key under `--exempt-shared-key`.
    Exempt,
}

/// A count that a caller's use of something adds to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Share {
    Own(IpAddr),
    /// The count of all the callers who come through one unnamed proxy.
    BehindProxy(IpAddr),
}

impl Share {
    /// The limit of this count, given the limit of one caller.
    pub(super) fn limit(self, per_caller: u64) -> u64 {
        match self {
            Self::Own(_) => per_caller,
            Self::BehindProxy(_) => per_caller.saturating_mul(CALLERS_PER_UNNAMED_PROXY.into()),
        }
    }
}

impl Caller {
    pub(crate) fn is_visitor(self) -> bool {
        matches!(self, Self::Remote { is_visitor, .. } if is_visitor)
    }

    pub(super) fn network(self) -> Option<IpAddr> {
        match self {
            Self::Remote { network, .. } => Some(network),
            Self::Exempt => None,
        }
    }

    /// This caller once it has shown the shared key, which makes it no visitor.
    pub(crate) fn with_shared_key(mut self) -> Self {
        if let Self::Remote { is_visitor, .. } = &mut self {
            *is_visitor = false;
        }
        self
    }

    pub(super) fn shares(self) -> impl Iterator<Item = Share> {
        let shares = match self {
            Self::Remote {
                network,
                unnamed_proxy,
                ..
            } => [
                Some(Share::Own(network)),
                unnamed_proxy.map(Share::BehindProxy),
            ],
            Self::Exempt => [None, None],
        };
        shares.into_iter().flatten()
    }
}

/// The caller that connects from `address`, before anything is known of its calls.
impl From<IpAddr> for Caller {
    fn from(address: IpAddr) -> Self {
        Self::Remote {
            network: network_of(address),
            unnamed_proxy: None,
            is_visitor: is_public(address),
        }
    }
}

fn network_of(address: IpAddr) -> IpAddr {
    // An IPv4 caller of an IPv6 socket has an address like ::ffff:192.0.2.1, which this undoes.
    match address.to_canonical() {
        IpAddr::V4(address) => address.into(),
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() & IPV6_NETWORK_MASK).into(),
    }
}

/// Where a request came from.
#[derive(Clone, Copy)]
pub(crate) struct Source {
    /// The address that a proxy forwarded, if it is believed, and otherwise the peer's.
    pub(crate) address: IpAddr,
    pub(crate) caller: Caller,
}

impl Source {
    pub(crate) fn of(peer: IpAddr, headers: &HeaderMap, config: &Config) -> Self {
        let peer = peer.to_canonical();
        let named_proxies = &config.trusted_proxies;
        let forwarded = if named_proxies.is_empty() {
            let forwarded = forwarded_address(peer, headers, |hop| !is_public(hop));
            forwarded.filter(|&address| is_public(address))
        } else {
            forwarded_address(peer, headers, |hop| is_named_proxy(hop, named_proxies))
        };
        let address = forwarded.unwrap_or(peer);
        // On a public server, a private peer that forwards no address may be a proxy that stands
        // for anyone at all.
        let may_be_anyone = forwarded.is_none() && config.is_on_the_internet();
        let is_proxy_unnamed = forwarded.is_some() && named_proxies.is_empty();
        let caller = Caller::Remote {
            network: network_of(address),
            unnamed_proxy: is_proxy_unnamed.then(|| network_of(peer)),
            is_visitor: is_public(address) || may_be_anyone,
        };
        Self { address, caller }
    }

    /// Whether this is a private peer of a public server, whose own callers cannot be told apart.
    pub(crate) fn hides_its_callers(self) -> bool {
        self.caller.is_visitor() && !is_public(self.address)
    }
}

/// Whether `address` is in one of the networks of `--trusted-proxy`.
pub(crate) fn is_named_proxy(address: IpAddr, proxies: &[IpNet]) -> bool {
    let address = address.to_canonical();
    proxies.iter().any(|network| network.contains(&address))
}

/// The address that proxies forwarded a call for, or None if none is believed.
///
/// Each proxy adds its own peer's address to the end of `x-forwarded-for`, and a caller can forge
/// whatever comes before that. So the list is read from the end, and an entry is believed only if
/// the machine that added it is.
fn forwarded_address(
    peer: IpAddr,
    headers: &HeaderMap,
    is_believed: impl Fn(IpAddr) -> bool,
) -> Option<IpAddr> {
    let lists = headers.get_all("x-forwarded-for").into_iter().rev();
    let mut entries = lists.flat_map(|list| list.as_bytes().rsplit(|&byte| byte == b','));
    let mut forwarded = None;
    while is_believed(forwarded.unwrap_or(peer))
        && let Some(entry) = entries.next()
        && let Some(address) = parse_forwarded_address(entry)
    {
        forwarded = Some(address.to_canonical());
    }
    forwarded
}

/// Reads one entry of `x-forwarded-for`. Some proxies write the caller's port after its address.
fn parse_forwarded_address(entry: &[u8]) -> Option<IpAddr> {
    let entry = str::from_utf8(entry).ok()?.trim();
    if let Ok(with_port) = entry.parse::<SocketAddr>() {
        return Some(with_port.ip());
    }
    entry.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    const PROXY: &str = "10.0.0.1";

    fn source(peer: &str, lists: &[&str], config: &Config) -> Source {
        let mut headers = HeaderMap::new();
        for list in lists {
            headers.append("x-forwarded-for", list.parse().unwrap());
        }
        Source::of(peer.parse().unwrap(), &headers, config)
    }

    fn naming_proxies() -> Config {
        Config {
            trusted_proxies: vec!["10.0.0.0/8".parse().unwrap()],
            ..Config::default()
        }
    }

    #[test]
    fn a_public_address_is_believed_from_a_named_proxy_or_by_default_from_a_private_one() {
        for (peer, lists, expected) in [
            ("192.0.2.1", &["192.0.2.9"][..], "192.0.2.1"),
            (PROXY, &[], PROXY),
            (PROXY, &["192.0.2.9"], "192.0.2.9"),
            ("::ffff:10.0.0.1", &["192.0.2.9:4711"], "192.0.2.9"),
            (PROXY, &["192.0.2.66, 192.0.2.9, 10.0.0.2"], "192.0.2.9"),
            (PROXY, &["192.0.2.66", "[2001:db8::1]:80"], "2001:db8::1"),
            (PROXY, &["192.0.2.66, unknown"], PROXY),
        ] {
            for config in [Config::default(), naming_proxies()] {
                let address = source(peer, lists, &config).address;
                assert_eq!(address.to_string(), expected, "{lists:?}");
            }
        }
    }

    #[test]
    fn only_a_named_proxy_is_believed_about_a_private_address_and_then_no_other_is() {
        let address = |peer, list, config| source(peer, &[list], &config).address.to_string();
        assert_eq!(address(PROXY, "192.168.1.5", Config::default()), PROXY);
        assert_eq!(
            address(PROXY, "192.168.1.5", naming_proxies()),
            "192.168.1.5"
        );
        assert_eq!(address("::1", "192.0.2.9", Config::default()), "192.0.2.9");
        assert_eq!(address("::1", "192.0.2.9", naming_proxies()), "::1");
    }

    #[test]
    fn a_visitor_comes_from_a_public_address_or_may_have() {
        for (public_address, peer, lists, is_visitor) in [
            (None, "192.0.2.1", &[][..], true),
            (None, PROXY, &["192.0.2.9"], true),
            (None, PROXY, &[], false),
            (None, "127.0.0.1", &[], false),
            (Some("https://rps.example.com/game"), PROXY, &[], true),
            (Some("192.0.2.1:50051"), PROXY, &[], true),
            (Some("[2001:db8::1]:50051"), PROXY, &[], true),
            (Some("https://rps.example.com"), PROXY, &["10.1.1.1"], false),
            (Some("192.168.1.5:50051"), PROXY, &[], false),
            (Some("laptop:50051"), PROXY, &[], false),
            (Some("http://Laptop.LOCAL"), PROXY, &[], false),
            (Some("rps.games.svc.cluster.local"), PROXY, &[], false),
            (Some("rps.internal:50051"), PROXY, &[], false),
        ] {
            let config = Config {
                public_address: public_address.map(Into::into),
                ..naming_proxies()
            };
            let caller = source(peer, lists, &config).caller;
            assert_eq!(caller.is_visitor(), is_visitor, "{public_address:?} {peer}");
            assert!(!caller.with_shared_key().is_visitor());
        }
    }
}
