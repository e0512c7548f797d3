//! Fuzzes the short texts that the server parses: headers, a file of keys, a database's URL and a
//! bot's history. Nothing is looked up or dialled.
//!
//! The input's first byte picks which of those the rest is.
#![no_main]

use std::{collections::HashSet, sync::LazyLock};

use http::{HeaderMap, HeaderName, HeaderValue, Request};
use rps_core::{bots::History, text::printable};
use rps_fuzz::words;
use rps_server::{
    Config,
    fuzzing::{key_file, logged_ids, origin_has_cors, postgres_url},
};

/// The one other site whose pages the server's configuration allows.
const ALLOWED_ORIGIN: &str = "https://localhost:65535";
/// How much of a request id the server logs.
const MAX_REQUEST_ID_BYTES: usize = 128;

static CONFIG: LazyLock<Config> = LazyLock::new(|| {
    let mut config = Config::default();
    config.allowed_origins = vec![ALLOWED_ORIGIN.into()];
    config
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    fuzz(input);
});

fn fuzz(input: &[u8]) {
    let [kind, bytes @ ..] = input else { return };
    let text = String::from_utf8_lossy(bytes);
    match kind % 6 {
        0 => check_origin(bytes),
        1 => check_logged_ids(bytes),
        2 => check_key_file(&text),
        3 => check_postgres_url(&text),
        kind => {
            let has_five_throws = kind == 4;
            check_history(&text, has_five_throws);
        }
    }
}

/// Makes headers of names and values, or `None` if HTTP cannot carry one of the values.
fn headers(pairs: &[(&'static str, &[u8])]) -> Option<HeaderMap> {
    let mut headers = HeaderMap::new();
    for &(name, value) in pairs {
        headers.insert(
            HeaderName::from_static(name),
            HeaderValue::from_bytes(value).ok()?,
        );
    }
    Some(headers)
}

/// Checks that an accepted `Origin` contains the parts of the site that it was accepted as: the
/// allowed origin if it gets CORS headers, and otherwise the request's own host.
fn check_origin(bytes: &[u8]) {
    let Some(headers) = headers(&[("origin", bytes), ("host", b"[::1]:7")]) else {
        return;
    };
    let mut request = Request::new(());
    *request.headers_mut() = headers;
    let origin = String::from_utf8_lossy(bytes).to_ascii_lowercase();
    match origin_has_cors(&request, &CONFIG, false) {
        Ok(true) => {
            assert!(origin.starts_with("https://"), "{origin}");
            assert!(origin.contains("localhost:"), "{origin}");
            assert!(origin.contains("65535"), "{origin}");
        }
        Ok(false) => {
            assert!(origin.contains("://"), "{origin}");
            assert!(origin.contains("[::1]"), "{origin}");
            assert!(origin.contains('7'), "{origin}");
        }
        Err(error) => {
            assert_ne!(origin, ALLOWED_ORIGIN);
            assert_eq!(printable(error.message()), error.message(), "{origin}");
        }
    }
}

/// Checks that the logged request id is short and printable, and that a trace id is logged exactly
/// when the `traceparent` is valid.
fn check_logged_ids(bytes: &[u8]) {
    let Some(headers) = headers(&[("x-request-id", bytes), ("traceparent", bytes)]) else {
        return;
    };
    let (request_id, trace_id) = logged_ids(&headers);
    let request_id = request_id.unwrap_or_default();
    assert_eq!(request_id.len(), bytes.len().min(MAX_REQUEST_ID_BYTES));
    assert_eq!(printable(&request_id), request_id);
    assert_eq!(trace_id.map(str::as_bytes), reference_trace_id(bytes));
}

/// The trace id of a valid W3C `traceparent`, which is `version-traceid-parentid-flags` in hex.
fn reference_trace_id(header: &[u8]) -> Option<&[u8]> {
    let fields: Vec<&[u8]> = header.splitn(5, |&byte| byte == b'-').collect();
    let &[version, trace_id, parent_id, flags, ref extension @ ..] = fields.as_slice() else {
        return None;
    };
    let is_hex = |field: &[u8], length: usize| {
        field.len() == length && field.iter().all(|byte| b"0123456789abcdef".contains(byte))
    };
    let is_zero = |field: &[u8]| field.iter().all(|&byte| byte == b'0');

    let is_well_formed =
        is_hex(version, 2) && is_hex(trace_id, 32) && is_hex(parent_id, 16) && is_hex(flags, 2);
    let has_forbidden_value = version == b"ff" || is_zero(trace_id) || is_zero(parent_id);
    // Only a version after the first may have more fields.
    let is_extension_allowed = extension.is_empty() || (version != b"00" && header.is_ascii());
    if is_well_formed && !has_forbidden_value && is_extension_allowed {
        Some(trace_id)
    } else {
        None
    }
}

/// Checks that the keys of a file are exactly the first words of its lines that are not comments.
fn check_key_file(text: &str) {
    let present = |key: &str| {
        let authorization = format!("Bearer {key}");
        let headers = headers(&[("authorization", authorization.as_bytes())]);
        key_file(text, &headers.unwrap_or_default())
    };
    let Ok((key_count, admits_empty_key)) = present("") else {
        return;
    };

    let mut expected_keys = HashSet::new();
    for line in text.split(['\n', '\r']) {
        let first_word = line
            .trim_start_matches('\u{feff}')
            .split_whitespace()
            .next();
        if let Some(word) = first_word
            && !word.starts_with('#')
        {
            expected_keys.insert(word);
        }
    }
    assert_eq!(key_count, expected_keys.len(), "{text:?}");
    assert!(key_count > 0, "{text:?}");
    assert!(!admits_empty_key, "{text:?}");
    for word in text.split_whitespace().take(8) {
        let is_key = expected_keys.contains(word);
        assert_eq!(present(word), Ok((key_count, is_key)), "{text:?}");
    }
}

/// Checks that `text` causes no panic anywhere in a URL. As a password that is escaped as the
/// server's error advises, it must also arrive whole and stay out of the logged name.
fn check_postgres_url(text: &str) {
    let _accepted_or_refused = postgres_url(&format!("postgres://{text}"));

    let escaped = text
        .replace('%', "%25")
        .replace('/', "%2F")
        .replace('@', "%40");
    let parsed = postgres_url(&format!("postgres://ada:SECRET{escaped}@db:7/rps"));
    let (logged_name, options) = parsed.unwrap_or_else(|error| panic!("{text:?}: {error}"));
    assert_eq!(logged_name, "postgres://ada@db:7/rps", "{text:?}");
    // A URL parser drops tabs and line breaks.
    let password = format!("SECRET{}", text.replace(['\t', '\n', '\r'], ""));
    assert!(
        options.contains(&format!("password: Some({password:?})")),
        "{text:?}"
    );
}

/// Checks that a history is accepted exactly when it is valid, and that a refusal is printable.
fn check_history(text: &str, has_five_throws: bool) {
    let letters = words::letters(has_five_throws);
    let lower_case = text.to_ascii_lowercase();
    let is_valid = lower_case.chars().all(|letter| letters.contains(letter))
        && text.len() <= 2 * History::MOST_ROUNDS
        && text.len().is_multiple_of(2);
    match History::parse(text, words::variant(has_five_throws)) {
        Ok(history) => {
            assert!(is_valid, "{text:?}");
            assert_eq!(history.to_string(), lower_case);
        }
        Err(error) => {
            assert!(!is_valid, "{text:?}");
            let message = error.to_string();
            assert_eq!(printable(&message), message, "{text:?}");
        }
    }
}
