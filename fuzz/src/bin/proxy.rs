//! Fuzzes what a server behind a proxy parses: `x-forwarded-for`, the way to the page's root, and
//! the flags for addresses, networks and budgets. Nothing is looked up or dialled.
//!
//! The input's first byte picks which of those the rest is.
#![no_main]

use std::{
    cell::RefCell,
    net::{IpAddr, Ipv4Addr, SocketAddr},
    sync::LazyLock,
};

use clap::{Args, Command, FromArgMatches};
use http::{HeaderMap, HeaderValue, Request, Uri};
use rps_core::{network::is_public, text::printable};
use rps_server::{
    Config,
    fuzzing::{caller, page_root},
};

const PROXY: IpAddr = IpAddr::V4(Ipv4Addr::new(10, 0, 0, 1));
const STRANGER: IpAddr = IpAddr::V4(Ipv4Addr::new(192, 0, 2, 1));

static DEFAULTS: LazyLock<Config> = LazyLock::new(Config::default);
static NAMING_PROXIES: LazyLock<Config> =
    LazyLock::new(|| with_flag("trusted-proxy", "10.0.0.0/8").unwrap());

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    fuzz(input);
});

fn fuzz(input: &[u8]) {
    let [kind, bytes @ ..] = input else { return };
    let text = String::from_utf8_lossy(bytes);
    match kind % 6 {
        0 | 1 => check_forwarded(bytes),
        2 => check_root_in_query(&text),
        3 => check_public_address(&text),
        4 => check_networks(&text),
        _ => _ = with_flag("max-visitor-sent-bytes", &text),
    }
}

/// The server's settings with one flag, or `None` if its value is refused.
fn with_flag(name: &str, value: &str) -> Option<Config> {
    thread_local! {
        static FLAGS: RefCell<Command> = RefCell::new(Config::augment_args(Command::new("rps")));
    }
    let arguments = ["rps", &format!("--{name}={value}")];
    let matches = FLAGS.with_borrow_mut(|flags| flags.try_get_matches_from_mut(arguments));
    match matches {
        Ok(matches) => Some(Config::from_arg_matches(&matches).unwrap()),
        Err(error) => {
            assert_ne!(error.kind(), clap::error::ErrorKind::UnknownArgument);
            None
        }
    }
}

/// Makes a header of each line, or returns `None` if HTTP cannot carry one.
fn forwarded_for(lines: &[u8]) -> Option<HeaderMap> {
    let mut headers = HeaderMap::new();
    for line in lines.split(|&byte| byte == b'\n') {
        headers.append("x-forwarded-for", HeaderValue::from_bytes(line).ok()?);
    }
    Some(headers)
}

/// Checks that a caller gains nothing by the header, and that a proxy's is read from its end.
fn check_forwarded(bytes: &[u8]) {
    let Some(forged) = forwarded_for(bytes) else {
        return;
    };
    let passed_on = forwarded_for(&[bytes, b", 192.0.2.1"].concat()).unwrap();
    for config in [&*DEFAULTS, &*NAMING_PROXIES] {
        assert_eq!(caller(STRANGER, &forged, config), (STRANGER, true));
        assert_eq!(caller(PROXY, &passed_on, config), (STRANGER, true));
    }

    let text = String::from_utf8_lossy(bytes);
    let hops: Vec<IpAddr> = text.rsplit([',', '\n']).map_while(hop).collect();
    let first_public = hops.iter().find(|&&hop| is_public(hop));
    let (address, is_visitor) = caller(PROXY, &forged, &DEFAULTS);
    assert_eq!(address, *first_public.unwrap_or(&PROXY));
    assert_eq!(is_visitor, first_public.is_some());

    let first_unnamed = hops.iter().find(|hop| !hop.to_string().starts_with("10."));
    let (address, _) = caller(PROXY, &forged, &NAMING_PROXIES);
    assert_eq!(address, *first_unnamed.or(hops.last()).unwrap_or(&PROXY));
}

fn hop(entry: &str) -> Option<IpAddr> {
    let entry = entry.trim();
    let with_port = entry.parse().map(|address: SocketAddr| address.ip());
    Some(with_port.or(entry.parse()).ok()?.to_canonical())
}

/// Checks that no query makes a QR code lead to another host.
fn check_root_in_query(query: &str) {
    let request = Request::get(format!("/K7QM2X.svg?{query}")).header("host", "example.com");
    if let Ok(request) = request.body(())
        && let Some(root) = page_root(&request, &DEFAULTS)
    {
        let (_scheme, address) = root.split_once("://").unwrap();
        assert!(address.starts_with("example.com/") && address.ends_with('/'));
    }
}

/// Checks that an accepted address makes a link that is a URL, and whose path ends in the code.
fn check_public_address(text: &str) {
    let Some(config) = with_flag("public-address", text) else {
        return;
    };
    _ = caller(PROXY, &HeaderMap::new(), &config);
    if text.trim().is_empty() {
        return;
    }
    let link = page_root(&Request::new(()), &config).unwrap() + "K7QM2X";
    assert_eq!(printable(&link), link);
    let url: Uri = link.parse().unwrap();
    assert!(url.host().is_some_and(|host| !host.is_empty()), "{link}");
    assert!(url.path().ends_with("/K7QM2X"), "{link}");
}

/// Checks that a peer is believed exactly if it is in one of the networks.
fn check_networks(text: &str) {
    let Some(config) = with_flag("trusted-proxy", text) else {
        return;
    };
    let is_named = config.trusted_proxies.iter().any(|it| it.contains(&PROXY));
    let (address, _) = caller(PROXY, &forwarded_for(b"192.0.2.1").unwrap(), &config);
    assert_eq!(address == STRANGER, is_named, "{text:?}");
}
