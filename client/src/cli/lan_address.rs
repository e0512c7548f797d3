//! Guessing which of this machine's addresses a phone on the same network can reach.
//!
//! The guess comes from the list of network interfaces, and nothing is contacted. The routing table
//! would be no help, since a VPN usually takes over the default route.

use std::net::{IpAddr, Ipv4Addr};

/// How the names of containers' and virtual machines' interfaces begin, in lower case.
const VIRTUAL_NAME_PREFIXES: &[&str] = &[
    "br-",
    // macOS numbers its virtual machines' bridges from 100.
    "bridge10",
    "cni",
    "docker",
    "lxc",
    "vbox",
    "veth",
    "virbr",
    "virtualbox",
    "vmnet",
    "vmware",
    "vnic",
];
/// How the names of VPNs' interfaces begin, in lower case.
const VPN_NAME_PREFIXES: &[&str] = &[
    "cscotun",
    "feth",
    "hamachi",
    "ipsec",
    "nordlynx",
    "ppp",
    "tailscale",
    "tap",
    "tun",
    "utun",
    "wg",
    "zerotier",
    "zt",
];

/// How the hardware (MAC) addresses of virtual machines' networks begin. Windows may call any
/// adapter just "Ethernet 2", so its name does not tell. Only the adapters on the physical machine
/// are listed: inside a virtual machine, its real link to the network has another prefix.
const VIRTUAL_MAC_PREFIXES: &[&[u8]] = &[
    &[0x0a, 0x00, 0x27],       // VirtualBox
    &[0x00, 0x50, 0x56, 0xc0], // VMware
];
const VPN_MAC_PREFIXES: &[&[u8]] = &[
    &[0x00, 0xff],       // OpenVPN's TAP adapter
    &[0x00, 0x05, 0x9a], // Cisco AnyConnect
    &[0x00, 0x09, 0x0f], // FortiClient
    &[0x02, 0x50, 0x41], // GlobalProtect
];
const HYPER_V_MAC_PREFIX: &[u8] = &[0x00, 0x15, 0x5d];

/// Returns this machine's IPv4 address that another device on the network is likeliest to reach, or
/// the loopback address if there is no other.
pub(super) fn lan_address() -> Ipv4Addr {
    let mut interfaces = Vec::new();
    for interface in if_addrs::get_if_addrs().unwrap_or_default() {
        if let IpAddr::V4(ip) = interface.ip()
            && interface.is_oper_up()
        {
            interfaces.push(Interface {
                ip,
                mac: interface.mac_addr().map_or(NO_MAC, |mac| mac.octets()),
                is_point_to_point: interface.is_p2p(),
                name: interface.name,
            });
        }
    }
    best_address(&interfaces)
}

/// Picks the address for an invitation. Physical interfaces come before tunnels and virtual
/// networks, and within each kind a private address comes first. Loopback is the last resort.
fn best_address(interfaces: &[Interface]) -> Ipv4Addr {
    let best = interfaces
        .iter()
        .filter(|interface| !interface.ip.is_loopback())
        .min_by_key(|interface| (interface.kind(), interface.range()));
    match best {
        Some(interface) => interface.ip,
        None => Ipv4Addr::LOCALHOST,
    }
}

/// A network interface that is up, with one of its IPv4 addresses.
struct Interface {
    name: String,
    ip: Ipv4Addr,
    /// The hardware address, or `NO_MAC`.
    mac: [u8; 6],
    is_point_to_point: bool,
}

const NO_MAC: [u8; 6] = [0; 6];

/// What an interface leads to, from the best for an invitation to the worst.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    /// Ethernet or Wi-Fi.
    Physical,
    /// A VPN or another tunnel, which only its own members can reach.
    Tunnel,
    /// A network of containers or virtual machines, which no other machine can reach.
    Virtual,
}

/// The range that an address is in, from the best for an invitation to the worst.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Range {
    Private,
    Public,
    /// The interface chose this address itself, because no router gave it one.
    LinkLocal,
}

impl Interface {
    /// Guesses, from its name and hardware address, whether this network interface is a physical
    /// one, a VPN's tunnel, or a network of containers or virtual machines.
    fn kind(&self) -> Kind {
        let name = self.name.to_ascii_lowercase();
        let name_starts_with = |prefix: &&str| name.starts_with(prefix);
        let mac_starts_with = |prefix: &&[u8]| self.mac.starts_with(prefix);
        let has_mac = self.mac != NO_MAC;

        // Windows calls every Hyper-V virtual switch "vEthernet". One with a hardware address that
        // is not Hyper-V's has taken over a real adapter, and so is on the real network.
        if name.starts_with("vethernet") && has_mac && !mac_starts_with(&HYPER_V_MAC_PREFIX) {
            return Kind::Physical;
        }
        if VIRTUAL_NAME_PREFIXES.iter().any(name_starts_with)
            || VIRTUAL_MAC_PREFIXES.iter().any(mac_starts_with)
        {
            return Kind::Virtual;
        }
        // A user can give a tunnel any name, but most tunnels have no hardware address.
        if !has_mac
            || self.is_point_to_point
            || name.contains("vpn")
            || VPN_NAME_PREFIXES.iter().any(name_starts_with)
            || VPN_MAC_PREFIXES.iter().any(mac_starts_with)
        {
            return Kind::Tunnel;
        }
        Kind::Physical
    }

    fn range(&self) -> Range {
        if self.ip.is_private() {
            Range::Private
        } else if self.ip.is_link_local() {
            Range::LinkLocal
        } else {
            Range::Public
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ORDINARY_MAC: [u8; 6] = [0x3c, 1, 2, 3, 4, 5];

    fn interface(name: &str, mac: [u8; 6], ip: &str) -> Interface {
        Interface {
            name: name.into(),
            ip: ip.parse().unwrap(),
            mac,
            is_point_to_point: false,
        }
    }

    /// Whether an interface is chosen when it is listed before a Wi-Fi adapter.
    fn is_chosen_over_wifi(first: Interface) -> bool {
        let first_ip = first.ip;
        let wifi = interface("Wi-Fi", ORDINARY_MAC, "192.168.1.5");
        best_address(&[first, wifi]) == first_ip
    }

    #[test]
    fn the_home_network_is_preferred_and_loopback_is_the_last_resort() {
        let interfaces = [
            interface("lo", NO_MAC, "127.0.0.1"),
            interface("docker0", ORDINARY_MAC, "172.17.0.1"),
            interface("tun0", NO_MAC, "10.8.0.2"),
            interface("eth1", ORDINARY_MAC, "169.254.0.9"),
            interface("eth2", ORDINARY_MAC, "192.0.2.1"),
            interface("wlan0", ORDINARY_MAC, "192.168.1.5"),
        ];
        // Each interface is better than all those before it.
        for (index, last) in interfaces.iter().enumerate() {
            assert_eq!(best_address(&interfaces[..=index]), last.ip);
        }
    }

    #[test]
    fn the_adapters_of_virtual_machines_come_after_the_real_one() {
        for (name, mac) in [
            ("VMware Network Adapter VMnet8", ORDINARY_MAC),
            ("VirtualBox Host-Only Network", ORDINARY_MAC),
            ("vEthernet (WSL)", NO_MAC),
            ("vEthernet (Default Switch)", [0x00, 0x15, 0x5d, 1, 2, 3]),
            ("Ethernet 2", [0x0a, 0x00, 0x27, 0, 0, 0x11]),
            ("Ethernet 3", [0x00, 0x50, 0x56, 0xc0, 0, 8]),
            ("bridge100", ORDINARY_MAC),
            ("vnic0", ORDINARY_MAC),
        ] {
            let adapter = interface(name, mac, "192.168.56.1");
            assert!(!is_chosen_over_wifi(adapter), "{name}");
        }
    }

    #[test]
    fn a_virtual_adapter_that_leads_to_the_lan_counts_as_a_real_one() {
        for (name, mac) in [
            // The first three are inside VirtualBox, VMware and Hyper-V.
            ("Ethernet", [0x08, 0x00, 0x27, 1, 2, 3]),
            ("Ethernet0", [0x00, 0x50, 0x56, 0x21, 2, 3]),
            ("Ethernet", [0x00, 0x15, 0x5d, 1, 2, 3]),
            ("vEthernet (External)", ORDINARY_MAC),
        ] {
            let adapter = interface(name, mac, "192.168.56.1");
            assert!(is_chosen_over_wifi(adapter), "{name}");
        }
    }

    #[test]
    fn a_vpn_comes_after_the_lan() {
        for (name, mac) in [
            ("NordLynx", NO_MAC),
            ("ProtonVPN", NO_MAC),
            ("OpenVPN Wintun", NO_MAC),
            ("ppp0", NO_MAC),
            ("ipsec0", NO_MAC),
            ("cscotun0", NO_MAC),
            ("office", NO_MAC),
            ("Radmin VPN", ORDINARY_MAC),
            ("ZeroTier One [8056c2e21c]", ORDINARY_MAC),
            ("ztks57abcd", ORDINARY_MAC),
            ("tap0", ORDINARY_MAC),
            ("feth1234", ORDINARY_MAC),
            ("Local Area Connection", [0x00, 0xff, 1, 2, 3, 4]),
            ("Ethernet 2", [0x00, 0x05, 0x9a, 0x3c, 0x7a, 0x00]),
        ] {
            let vpn = interface(name, mac, "10.8.0.2");
            assert!(!is_chosen_over_wifi(vpn), "{name}");
        }

        let mut dial_up = interface("School", ORDINARY_MAC, "10.8.0.2");
        dial_up.is_point_to_point = true;
        assert!(!is_chosen_over_wifi(dial_up));
    }
}
