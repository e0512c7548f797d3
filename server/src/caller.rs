//! Who is calling, for the limits that apply to each caller.

use std::net::{IpAddr, Ipv6Addr};

use tonic::Request;

/// An IPv4 address or an IPv6 /64, since one subscriber has all of that. None is this process.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Caller(Option<IpAddr>);

impl Caller {
    pub(crate) fn of<T>(request: &Request<T>) -> Self {
        request.remote_addr().map_or(Self(None), |address| address.ip().into())
    }
}

impl From<IpAddr> for Caller {
    fn from(address: IpAddr) -> Self {
        Self(Some(match address.to_canonical() {
            IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
            address => address,
        }))
    }
}
