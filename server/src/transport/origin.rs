//! Which pages may call the server from a browser.
//!
//! A browser names the site of the calling page in the `Origin` header. The server's own page may
//! call, and so may the sites in `--allow-origin`. Any other page is refused, so that a stranger's
//! site cannot use a visitor's browser to reach a server on the visitor's network.

use std::net::IpAddr;

use http::{HeaderMap, HeaderValue, Request, Uri, header};

use crate::{
    config::Config,
    errors::{self, ServiceError},
};

const DEFAULT_PORTS: [u16; 2] = [80, 443];
/// How long a browser may remember the answer to a preflight request.
const PREFLIGHT_SECONDS: &str = "7200";

/// A host and a port, in a form in which two spellings of one site are equal.
#[derive(PartialEq)]
struct Site {
    /// The name or IP address, in lower case.
    host: String,
    /// None for the default port of HTTP or HTTPS.
    port: Option<u16>,
}

impl Site {
    /// Reads an address with or without a scheme.
    fn parse(address: &str) -> Option<Self> {
        let uri: Uri = address.parse().ok()?;
        Some(Self {
            host: uri.host()?.to_ascii_lowercase(),
            port: uri.port_u16().filter(|port| !DEFAULT_PORTS.contains(port)),
        })
    }

    fn is_at(&self, address: &str) -> bool {
        Self::parse(address).is_some_and(|other| other == *self)
    }
}

/// Checks that a request does not come from the page of a site that may not call. Returns the CORS
/// headers for the response, which are empty unless the page is another site's.
pub(crate) fn check<B>(
    request: &Request<B>,
    config: &Config,
    is_tls: bool,
) -> Result<HeaderMap, ServiceError> {
    let Some(origin_header) = request.headers().get(header::ORIGIN) else {
        return Ok(HeaderMap::new());
    };
    let origin = String::from_utf8_lossy(origin_header.as_bytes());
    let site = match Site::parse(&origin) {
        // A sandboxed page or a local file has the origin "null", which has no scheme.
        Some(site) if origin.contains("://") => site,
        _ => return Err(errors::origin_not_allowed(&origin)),
    };

    for allowed in &config.allowed_origins {
        if site.is_at(allowed) && is_https(allowed) == is_https(&origin) {
            return Ok(cors_headers(origin_header, request.headers()));
        }
    }
    // A proxy may send its own address as `Host`, as nginx does by default.
    if let Some(public) = config.public_origin()
        && site.is_at(public)
        && (is_https(&origin) || !is_https(public))
    {
        return Ok(HeaderMap::new());
    }
    let is_tls = is_tls || is_https(&origin);
    let is_same_site = requested_host(request).is_some_and(|host| site.is_at(host));
    if is_same_site && is_own_name(&site.host, config, is_tls) {
        return Ok(HeaderMap::new());
    }
    Err(errors::origin_not_allowed(&origin))
}

fn is_https(address: &str) -> bool {
    let start = address.get(.."https:".len());
    start.is_some_and(|scheme| scheme.eq_ignore_ascii_case("https:"))
}

/// The host and port that a request was sent to: HTTP/2's `:authority`, or HTTP/1's `Host`.
fn requested_host<B>(request: &Request<B>) -> Option<&str> {
    match request.uri().authority() {
        Some(authority) => Some(authority.as_str()),
        None => request.headers().get(header::HOST)?.to_str().ok(),
    }
}

/// Whether `host` is a name for this server that no stranger can control.
///
/// A matching `Host` header is not enough. In DNS rebinding, a stranger points a public name of
/// their own at this server, and their page's `Origin` and `Host` then agree. Under TLS that fails,
/// because neither the server nor its proxy has a certificate for the stranger's name.
fn is_own_name(host: &str, config: &Config, is_tls: bool) -> bool {
    let is_ip_address = host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok();
    let is_local_name = !host.contains('.') || host.ends_with(".local");
    let public_site = config.public_origin().and_then(Site::parse);
    let is_public_name = public_site.is_some_and(|site| site.host == host);
    is_tls || is_ip_address || is_local_name || is_public_name
}

/// The headers that let the page at `origin` read a response. If the request is a preflight, they
/// also allow whichever request headers it asks for.
fn cors_headers(origin: &HeaderValue, request_headers: &HeaderMap) -> HeaderMap {
    let mut headers = HeaderMap::new();
    headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin.clone());
    headers.insert(header::VARY, HeaderValue::from_static("origin"));
    if let Some(names) = request_headers.get(header::ACCESS_CONTROL_REQUEST_HEADERS) {
        let max_age = HeaderValue::from_static(PREFLIGHT_SECONDS);
        headers.insert(header::ACCESS_CONTROL_ALLOW_HEADERS, names.clone());
        headers.insert(header::ACCESS_CONTROL_MAX_AGE, max_age);
    }
    headers
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug, PartialEq)]
    enum Verdict {
        OwnPage,
        NamedSite,
        Refused,
    }

    fn verdict(origin: &str, host: &str, is_tls: bool) -> Verdict {
        let config = Config {
            public_address: Some("https://rps.example.com/game".into()),
            allowed_origins: vec!["https://Chat.example.com:443".into()],
            ..Config::default()
        };
        let request = Request::post("/")
            .header("origin", origin)
            .header("host", host)
            .body(())
            .unwrap();
        match check(&request, &config, is_tls) {
            Ok(cors_headers) if cors_headers.is_empty() => Verdict::OwnPage,
            Ok(_) => Verdict::NamedSite,
            Err(_) => Verdict::Refused,
        }
    }

    #[test]
    fn only_the_servers_own_pages_and_named_sites_may_call() {
        use Verdict::{NamedSite, OwnPage, Refused};
        for (origin, host, expected) in [
            ("http://192.168.1.5:7770", "192.168.1.5:7770", OwnPage),
            ("http://[::1]:7770", "[::1]:7770", OwnPage),
            ("http://laptop", "LAPTOP:80", OwnPage),
            ("http://laptop.local:7770", "laptop.local:7770", OwnPage),
            ("https://rps.example.com", "rps.example.com", OwnPage),
            ("https://rps.example.com", "127.0.0.1:50051", OwnPage),
            ("http://rps.example.com", "127.0.0.1:50051", Refused),
            ("https://rps.example.com:8443", "127.0.0.1:50051", Refused),
            ("https://app.example.net", "app.example.net", OwnPage),
            ("https://other.example.net", "app.example.net", Refused),
            ("https://chat.example.com", "localhost:7770", NamedSite),
            ("http://chat.example.com", "localhost:7770", Refused),
            ("http://rebound.example:77", "rebound.example:77", Refused),
            ("http://localhost:3000", "localhost:7770", Refused),
            ("null", "null", Refused),
        ] {
            assert_eq!(verdict(origin, host, false), expected, "{origin} at {host}");
        }
    }

    #[test]
    fn under_tls_any_name_that_reaches_the_server_is_its_own() {
        let own = verdict("https://any.example.org", "any.example.org:443", true);
        assert_eq!(own, Verdict::OwnPage);
        let other = verdict("https://other.example.org", "any.example.org", true);
        assert_eq!(other, Verdict::Refused);
    }
}
