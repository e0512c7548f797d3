//! Reading the values of the server's flags.

use std::{
    net::{IpAddr, Ipv4Addr},
    time::Duration,
};

use http::Uri;
use ipnet::IpNet;
use rps_core::{
    network::is_public,
    quantity::{parse_count_up_to, parse_duration, parse_size},
};

/// The endings of names that only a private network resolves.
const PRIVATE_DOMAINS: [&str; 6] = [
    ".local",
    ".localhost",
    ".internal",
    ".lan",
    ".home",
    ".home.arpa",
];

/// Parses a count from 1 to `MAX`.
pub(super) fn count<const MAX: u32>(text: &str) -> Result<u32, String> {
    let count = parse_count_up_to(text, MAX.into()).map_err(|error| error.to_string())?;
    if count == 0 {
        return Err("the smallest allowed is 1".into());
    }
    Ok(count as u32)
}

/// Parses a bound, which 0 sets so low that its feature is off.
pub(super) fn bound(text: &str) -> Result<u32, String> {
    let count = parse_count_up_to(text, u32::MAX.into()).map_err(|error| error.to_string())?;
    Ok(count as u32)
}

pub(super) fn positive_bytes(text: &str) -> Result<u64, String> {
    match parse_size(text).map_err(|error| error.to_string())? {
        0 => Err("the smallest allowed is 1".into()),
        bytes => Ok(bytes),
    }
}

/// Parses a number of bytes from 1 to `MAX`.
pub(super) fn size<const MAX: u32>(text: &str) -> Result<u32, String> {
    match u32::try_from(positive_bytes(text)?) {
        Ok(bytes) if bytes <= MAX => Ok(bytes),
        _ => Err(format!("the largest allowed is {MAX}")),
    }
}

pub(super) fn positive_duration(text: &str) -> Result<Duration, String> {
    let duration = parse_duration(text).map_err(|error| error.to_string())?;
    if duration.is_zero() {
        return Err("it must be longer than 0".into());
    }
    Ok(duration)
}

/// Parses one of `--trusted-proxy`: a network such as `10.0.0.0/8`, one address, or `none`.
pub(super) fn proxy(text: &str) -> Result<IpNet, &'static str> {
    let text = text.trim();
    // Naming any proxy turns the default off, and no peer has the unspecified address.
    if text.eq_ignore_ascii_case("none") {
        return Ok(IpAddr::from(Ipv4Addr::UNSPECIFIED).into());
    }
    if let Ok(address) = text.parse::<IpAddr>() {
        return Ok(address.into());
    }
    text.parse()
        .map_err(|_| "expected an IP address, a network such as 10.0.0.0/8, or none")
}

/// Parses the value of `--public-address`. A blank value stays empty, which means no address.
pub(super) fn public_address(text: &str) -> Result<String, &'static str> {
    if text.trim().is_empty() {
        return Ok(String::new());
    }
    let address = trim_address(text);
    let (origin, path) = split_path(address);
    let Some(uri) = parse_bare_address(origin) else {
        return Err("expected HOST:PORT or a URL, such as https://example.com/rps");
    };
    if matches!(uri.host(), Some("0.0.0.0" | "[::]")) {
        return Err("nobody can connect to this; give this machine's address on the network");
    }
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"/-._~%".contains(&byte);
    if !path.bytes().all(is_plain) {
        return Err("a path has only letters, digits and - . _ ~ %, and no query");
    }
    Ok(address.to_owned())
}

/// Splits an address, with or without a scheme, where its path begins.
pub(super) fn split_path(address: &str) -> (&str, &str) {
    let host_start = address.find("://").map_or(0, |scheme_end| scheme_end + 3);
    match address[host_start..].find('/') {
        Some(host_length) => address.split_at(host_start + host_length),
        None => (address, ""),
    }
}

/// Whether an address with no path names a host on the internet.
pub(super) fn has_public_host(address: &str) -> bool {
    let Some(uri) = parse_bare_address(address) else {
        return false;
    };
    let host = uri.host().unwrap_or_default().to_ascii_lowercase();
    if let Ok(ip) = host.trim_matches(['[', ']']).parse() {
        return is_public(ip);
    }
    host.contains('.') && !PRIVATE_DOMAINS.iter().any(|domain| host.ends_with(domain))
}

/// Parses one site of `--allow-origin`.
pub(super) fn origin(text: &str) -> Result<String, &'static str> {
    let address = trim_address(text);
    match parse_bare_address(address) {
        Some(uri) if uri.scheme().is_some() && !address.contains('*') => Ok(address.to_owned()),
        _ => Err("expected one site with its scheme and no path, such as https://example.com"),
    }
}

/// Removes the spaces around an address, and the final slash that a browser adds when it is copied.
fn trim_address(text: &str) -> &str {
    text.trim().trim_end_matches('/')
}

/// Parses a host, with or without a port and `http://` or `https://`. Returns None if the address
/// has anything else, such as a user, a path or a query.
fn parse_bare_address(address: &str) -> Option<Uri> {
    let uri: Uri = address.parse().ok()?;
    let authority = uri.authority().filter(|it| !it.host().is_empty())?;
    let has_other_scheme = !matches!(uri.scheme_str(), None | Some("http" | "https"));
    // `Uri` accepts any text after the host's colon, and has no port if that text is not a number.
    let has_bad_port = authority.port().is_none() && authority.host() != authority.as_str();
    let has_path_or_query = !address.ends_with(authority.as_str());
    let has_user = address.contains('@');
    if has_other_scheme || has_bad_port || has_path_or_query || has_user {
        return None;
    }
    Some(uri)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_needs_a_host() {
        for text in [":50051", "http://:50051"] {
            assert!(public_address(text).is_err(), "{text}");
            assert!(origin(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_size_stays_within_its_range() {
        assert_eq!(size::<4_194_304>("4MB"), Ok(4_194_304));
        for text in ["0KB", "5MB", "4096MB"] {
            assert!(size::<4_194_304>(text).is_err(), "{text}");
        }
    }
}
