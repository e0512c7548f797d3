//! A server's address, as a user types it: `HOST`, `HOST:PORT` or a URL.

use std::{
    fmt,
    net::{IpAddr, Ipv6Addr},
    str::FromStr,
};

use http::uri::Authority;

/// The port of an address that has neither a port nor a scheme.
pub(crate) const DEFAULT_PORT: u16 = 50051;
const HTTP_PORT: u16 = 80;
const HTTPS_PORT: u16 = 443;

const MALFORMED: &str =
    "expected HOST:PORT or a URL, such as localhost:50051 or https://example.com";

/// Where a server is. It displays as `HOST:PORT`, after `https://` if it had that scheme.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Address {
    /// A name or an IP address. An IPv6 address keeps its brackets.
    host: String,
    port: u16,
    /// Whether the address began with `https://`.
    pub(crate) tls: bool,
    /// Whether the address began with `http://`, which is how a user agrees that a key or a token
    /// may go to a public address without TLS.
    pub(crate) allows_cleartext: bool,
}

impl Address {
    /// Returns the URL that reaches this host and port, with or without TLS.
    pub(crate) fn url(&self, tls: bool) -> String {
        let scheme = if tls { "https" } else { "http" };
        format!("{scheme}://{}:{}", self.host, self.port)
    }

    /// Returns the host as a certificate names it, with no brackets around an IPv6 address.
    pub(crate) fn bare_host(&self) -> &str {
        self.host.trim_matches(['[', ']'])
    }

    /// Whether the host's spelling alone shows that it is this machine. No name is looked up.
    pub(crate) fn is_this_machine(&self) -> bool {
        match self.bare_host().parse::<IpAddr>() {
            Ok(ip) => ip.is_loopback() || ip.is_unspecified(),
            Err(_) => self.host.eq_ignore_ascii_case("localhost"),
        }
    }

    /// Returns a name for the host and port that is safe as a file's name on any system. Letter
    /// case does not change it, and neither does the way that this machine is spelled.
    pub(crate) fn file_stem(&self) -> String {
        let host = if self.is_this_machine() {
            "localhost"
        } else {
            self.bare_host()
        };
        let mut escaped_host = String::new();
        for byte in host.to_ascii_lowercase().bytes() {
            match byte {
                b'a'..=b'z' | b'0'..=b'9' | b'.' | b'-' => escaped_host.push(char::from(byte)),
                _ => escaped_host += &format!("%{byte:02x}"),
            }
        }
        format!("{escaped_host}_{}", self.port)
    }

    /// Whether both addresses have the same host and port, whatever their schemes. It compares
    /// their file stems, which ignore letter case and treat every spelling of this machine alike.
    pub(crate) fn is_same_place(&self, other: &Self) -> bool {
        self.file_stem() == other.file_stem()
    }
}

impl FromStr for Address {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim();
        let Some((scheme, rest)) = text.split_once("://") else {
            return parse_host_and_port(text, DEFAULT_PORT);
        };
        match scheme.to_ascii_lowercase().as_str() {
            "http" => Ok(Self {
                allows_cleartext: true,
                ..parse_host_and_port(rest, HTTP_PORT)?
            }),
            "https" => Ok(Self {
                tls: true,
                ..parse_host_and_port(rest, HTTPS_PORT)?
            }),
            _ => Err("a URL starts with http:// or https://"),
        }
    }
}

/// Splits a server's public address where its path begins. Only the web page is served under such
/// a path, while gRPC stays at the root of the host.
pub(crate) fn split_path(address: &str) -> (&str, &str) {
    let host_start = address.find("://").map_or(0, |scheme_end| scheme_end + 3);
    match address[host_start..].find('/') {
        Some(host_length) => address.split_at(host_start + host_length),
        None => (address, ""),
    }
}

/// Parses `HOST` or `HOST:PORT` into an address that has no scheme.
fn parse_host_and_port(text: &str, default_port: u16) -> Result<Address, &'static str> {
    let text = text.trim_end_matches('/');
    let authority: Authority = text.parse().map_err(|_| MALFORMED)?;
    let host = authority.host();
    if !is_valid_host(host) {
        return Err(MALFORMED);
    }
    // `Authority` accepts `user@` before the host and a bad port after it, so both are checked
    // here.
    let after_host = text.strip_prefix(host).ok_or(MALFORMED)?;
    let port = match after_host.strip_prefix(':') {
        Some(digits) => digits.parse().map_err(|_| MALFORMED)?,
        None if after_host.is_empty() => default_port,
        None => return Err(MALFORMED),
    };
    Ok(Address {
        host: host.to_owned(),
        port,
        tls: false,
        allows_cleartext: false,
    })
}

/// Whether a host is not empty, and has brackets only around an IPv6 address with an optional zone.
/// `Authority` allows brackets around anything.
fn is_valid_host(host: &str) -> bool {
    let is_bracketed = host.starts_with('[') && host.ends_with(']');
    if !is_bracketed {
        return !host.is_empty() && !host.contains(['[', ']']);
    }
    let inside = &host[1..host.len() - 1];
    let ip = match inside.split_once('%') {
        Some((ip, _zone)) => ip,
        None => inside,
    };
    ip.parse::<Ipv6Addr>().is_ok()
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scheme = if self.tls { "https://" } else { "" };
        write!(f, "{scheme}{}:{}", self.host, self.port)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn address(typed: &str) -> Address {
        typed.parse().unwrap()
    }

    #[test]
    fn every_spelling_of_a_place_has_one_file_name() {
        for (typed, stem) in [
            ("LocalHost", "localhost_50051"),
            ("127.0.0.1:50051", "localhost_50051"),
            ("[::1]:7", "localhost_7"),
            ("https://RPS.example.com", "rps.example.com_443"),
            ("[2001:db8::1]:7", "2001%3adb8%3a%3a1_7"),
        ] {
            assert_eq!(address(typed).file_stem(), stem);
        }
    }

    #[test]
    fn an_address_may_be_a_host_a_host_and_port_or_a_url() {
        for (typed, shown) in [
            ("localhost:7", "localhost:7"),
            ("localhost", "localhost:50051"),
            ("localhost:7/", "localhost:7"),
            (" HTTP://127.0.0.1:7/ ", "127.0.0.1:7"),
            ("http://localhost", "localhost:80"),
            ("https://localhost", "https://localhost:443"),
            ("[::1]:7", "[::1]:7"),
            ("[::1%1]:7", "[::1%1]:7"),
        ] {
            assert_eq!(address(typed).to_string(), shown);
        }
    }

    #[test]
    fn what_is_no_address_is_refused() {
        for typed in [
            ":7",
            "[]",
            "[localhost]:7",
            "local[host]",
            "localhost:",
            "localhost:70000",
            "localhost:x",
            "a b",
            "me@localhost:7",
            "ftp://localhost",
            "localhost:7/x",
        ] {
            assert!(typed.parse::<Address>().is_err(), "{typed}");
        }
    }

    #[test]
    fn only_the_http_scheme_allows_secrets_in_the_clear() {
        assert!(address("HTTP://rps.example:7").allows_cleartext);
        assert!(!address("rps.example:80").allows_cleartext);
        assert!(!address("https://rps.example:7").allows_cleartext);
    }
}
