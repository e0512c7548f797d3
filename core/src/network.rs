//! Which addresses are on the internet. The server gives budgets to callers from there, and the
//! client keeps secrets from going there in the clear.

use std::net::{IpAddr, Ipv4Addr};

/// Whether `ip` is outside this machine and the ranges that are set aside for private networks.
pub fn is_public(ip: IpAddr) -> bool {
    let ip = ip.to_canonical();
    let is_on_private_network = match ip {
        IpAddr::V4(ip) => ip.is_private() || ip.is_link_local() || is_shared_address_space(ip),
        IpAddr::V6(ip) => ip.is_unique_local() || ip.is_unicast_link_local(),
    };
    !(is_on_private_network || ip.is_loopback() || ip.is_unspecified())
}

/// Whether `ip` is in 100.64.0.0/10, which the internet does not route. Tailscale and some
/// container networks take their addresses from it.
fn is_shared_address_space(ip: Ipv4Addr) -> bool {
    matches!(ip.octets(), [100, 64..=127, _, _])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ip(text: &str) -> IpAddr {
        text.parse().unwrap()
    }

    #[test]
    fn this_machine_and_private_networks_are_not_public() {
        for text in [
            "127.0.0.1",
            "0.0.0.0",
            "10.1.2.3",
            "172.31.0.1",
            "192.168.1.5",
            "169.254.0.9",
            "100.64.0.1",
            "100.127.255.254",
            "::1",
            "fd12::1",
            "fe80::1",
            "::ffff:192.168.1.5",
        ] {
            assert!(!is_public(ip(text)), "{text}");
        }
    }

    #[test]
    fn every_other_address_is_public() {
        for text in [
            "192.0.2.1",
            "172.32.0.1",
            "100.63.255.255",
            "100.128.0.0",
            "2001:db8::1",
            "::ffff:192.0.2.1",
            "64:ff9b::192.0.2.1",
        ] {
            assert!(is_public(ip(text)), "{text}");
        }
    }
}
