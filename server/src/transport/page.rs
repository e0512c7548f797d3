//! Serves the web page: its files, which are embedded in the binary, and the QR code of a link.

use std::{
    collections::{BTreeMap, HashMap},
    ops::RangeInclusive,
    sync::LazyLock,
};

use bytes::Bytes;
use flate2::Compression;
use http::{
    HeaderMap, HeaderValue, Method, Request, Response, StatusCode,
    header::{
        ACCEPT_ENCODING, CACHE_CONTROL, CONTENT_ENCODING, CONTENT_LENGTH, CONTENT_SECURITY_POLICY,
        CONTENT_TYPE, ETAG, HOST, IF_NONE_MATCH, REFERRER_POLICY, VARY, X_CONTENT_TYPE_OPTIONS,
    },
    uri::Authority,
};
use http_body_util::Full;
use qrcode::{QrCode, render::svg};
use sha2::{Digest, Sha256};
use tonic::body::Body;

use super::compression::{gzip, header_lists};
use crate::config::Config;

/// The path and contents of each of the page's files, as `build.rs` lists them.
const EMBEDDED_FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/web_files.rs"));

/// The page's files by their paths, such as `web/main.js`. They are compressed on first use.
static FILES: LazyLock<HashMap<&str, File>> = LazyLock::new(|| {
    EMBEDDED_FILES
        .iter()
        .map(|&(path, contents)| (path, File::new(path, Bytes::from_static(contents))))
        .collect()
});

/// Each language's texts, by its code.
static LANGUAGES: LazyLock<BTreeMap<&str, serde_json::Value>> = LazyLock::new(|| {
    let language = |&(path, contents): &(&'static str, &[u8])| {
        let code = path.strip_prefix("web/locales/")?.strip_suffix(".json")?;
        Some((code, serde_json::from_slice(contents).ok()?))
    };
    EMBEDDED_FILES.iter().filter_map(language).collect()
});

/// `index.html` with the list of languages filled in, each as `de=Deutsch`.
static INDEX_HTML: LazyLock<String> = LazyLock::new(|| {
    let entry = |code: &&str| Some(format!("{code}={}", text(code, "language.name")?));
    let languages: Vec<String> = LANGUAGES.keys().filter_map(entry).collect();
    let source = String::from_utf8_lossy(&FILES["web/index.html"].plain);
    source.replace(ONLY_ENGLISH, &languages.join(","))
});

/// The page as it is served at the root and for a code, which is nearly always.
static INDEX: LazyLock<File> = LazyLock::new(|| index(0, ""));

/// These parts of `index.html` are rewritten: its list of languages, and the way to the page's root.
const ONLY_ENGLISH: &str = "en=English";
const BASE_TAG: &str = r#"<base href="./">"#;

/// The web page's Content Security Policy. The page may use only this server's files and calls,
/// with no inline script or style, and no markup made from strings.
const PAGE_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; \
    img-src 'self' data:; connect-src 'self'; base-uri 'self'; form-action 'none'; \
    frame-ancestors 'none'; require-trusted-types-for 'script'";

const HTML: &str = "text/html; charset=utf-8";
const SVG: &str = "image/svg+xml";

/// These paths look like a join or watch code, which would be answered with the web page and status
/// 200. They get 404 instead, so that a health check or a metrics scraper that is aimed at the
/// wrong port does not see a success.
const PROBE_PATHS: [&str; 3] = ["healthz", "readyz", "metrics"];

/// The length of a room's join code, which is the shortest kind of code in a link. A code for
/// watching is the longest.
const MIN_CODE_LENGTH: usize = 6;
const MAX_CODE_LENGTH: usize = 8;

/// The longest host name and port that a QR code is drawn for.
const MAX_AUTHORITY_LENGTH: usize = 260;

/// The longest path of the page's root that a QR code is drawn for.
const MAX_ROOT_LENGTH: usize = 100;
/// The lengths of an account's token that a QR code is drawn for.
const TOKEN_LENGTHS: RangeInclusive<usize> = 32..=128;

/// How much of a file's SHA-256 digest makes its ETag.
const ETAG_BYTES: usize = 8;

/// Answers a `GET` or a `HEAD` with one of the web page's files, with the QR code of a link for
/// `/CODE.svg` and `/secret-link.svg`, or else with the page itself, whose head then has any
/// `preview` tags. It needs no shared key, and never checks whether a code or a token exists.
pub(super) fn answer<B>(
    request: &Request<B>,
    config: &Config,
    is_tls: bool,
    preview: &str,
) -> Response<Body> {
    let path = request.uri().path().trim_matches('/');
    if let Some(file) = FILES.get(path)
        && file.content_type != HTML
    {
        return file.answer(StatusCode::OK, request);
    }
    if let Some(target) = qr_code_target(path, request.headers())
        && let Some(root) = root_url(request, config, is_tls)
        && let Ok(qr_code) = QrCode::new(format!("{root}{target}"))
    {
        let picture = qr_code.render::<svg::Color>().build();
        let mut response = File::new(path, picture.into()).answer(StatusCode::OK, request);
        // The picture may hold an account's token, which no cache must keep or give to another.
        let no_store = HeaderValue::from_static("no-store");
        response.headers_mut().insert(CACHE_CONTROL, no_store);
        return response;
    }
    // A mistyped link gets the page too, because the page tells the player what to do next.
    let status = if path.is_empty() || looks_like_code(path) {
        StatusCode::OK
    } else {
        StatusCode::NOT_FOUND
    };
    let depth = request.uri().path().matches('/').count().saturating_sub(1);
    if depth == 0 && preview.is_empty() {
        return INDEX.answer(status, request);
    }
    index(depth, preview).answer(status, request)
}

/// The page for an address that is `depth` folders below its root. The way up is relative, because
/// a proxy may have stripped a path that this server never sees.
fn index(depth: usize, preview: &str) -> File {
    let tags = format!(r#"<base href="./{}">{preview}"#, "../".repeat(depth));
    File::new("index.html", INDEX_HTML.replace(BASE_TAG, &tags).into())
}

/// One of the page's texts, in the first language of an `Accept-Language` list that the page has,
/// or else in English.
pub(super) fn text(accepted: &str, key: &str) -> Option<&'static str> {
    let mut codes = accepted.split([',', ';', '-']).map(str::trim).chain(["en"]);
    codes.find_map(|code| LANGUAGES.get(code)?[key].as_str())
}

/// If `path` asks for a QR code, returns what follows the page's root in that code's link. An
/// account's token comes in a header, since a proxy may log the path.
fn qr_code_target(path: &str, headers: &HeaderMap) -> Option<String> {
    let name = path.strip_suffix(".svg")?;
    if name != "secret-link" {
        return looks_like_code(name).then(|| name.to_owned());
    }
    let token = headers.get("rps-player-token")?.to_str().ok()?;
    TOKEN_LENGTHS
        .contains(&token.len())
        .then(|| format!("#signin/{token}"))
}

/// Whether a URL's path has the shape of a join or watch code. The usual paths of health checks and
/// metrics have that shape too, and are excluded.
fn looks_like_code(text: &str) -> bool {
    !PROBE_PATHS.contains(&text)
        && (MIN_CODE_LENGTH..=MAX_CODE_LENGTH).contains(&text.len())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

pub(super) fn looks_like_join_code(text: &str) -> bool {
    looks_like_code(text) && text.len() == MIN_CODE_LENGTH
}

/// Returns the URL of the page's root, with a slash at its end, or `None` if the server's address
/// is not known. The query cannot change the host, so a QR code cannot lead elsewhere.
pub(crate) fn root_url<B>(request: &Request<B>, config: &Config, is_tls: bool) -> Option<String> {
    // A proxy may end TLS and strip a path, neither of which this server can see. The page then
    // asks with `?https&root=/PATH/`.
    let query: Vec<&str> = request.uri().query().unwrap_or("").split('&').collect();
    let address = match &config.public_address {
        Some(address) => format!("{}/", address.trim_end_matches('/')),
        None => {
            let root = query.iter().find_map(|item| item.strip_prefix("root="));
            let root = root.unwrap_or("/");
            if !root.starts_with('/') || !root.ends_with('/') || root.len() > MAX_ROOT_LENGTH {
                return None;
            }
            format!("{}{root}", requested_authority(request)?)
        }
    };
    if address.contains("://") && config.public_address.is_some() {
        return Some(address);
    }
    let scheme = if is_tls || query.contains(&"https") {
        "https"
    } else {
        "http"
    };
    Some(format!("{scheme}://{address}"))
}

/// Returns the host and port that a request was sent to. HTTP/2 has them in the URI, and HTTP/1 in
/// the `Host` header.
fn requested_authority<B>(request: &Request<B>) -> Option<Authority> {
    let authority = match request.uri().authority() {
        Some(authority) => authority.clone(),
        None => {
            let host = request.headers().get(HOST)?;
            Authority::try_from(host.as_bytes()).ok()?
        }
    };
    if authority.as_str().len() > MAX_AUTHORITY_LENGTH {
        return None;
    }
    Some(authority)
}

/// A file that is ready to be sent, with or without compression.
struct File {
    content_type: &'static str,
    plain: Bytes,
    gzipped: Bytes,
    /// The ETag is a weak one, because the plain and the gzipped bytes share it.
    etag: String,
}

impl File {
    fn new(path: &str, plain: Bytes) -> Self {
        let digest = Sha256::digest(&plain);
        Self {
            content_type: content_type_of(path),
            gzipped: gzip(&plain, Compression::default()),
            plain,
            etag: format!("W/\"{}\"", const_hex::encode(&digest[..ETAG_BYTES])),
        }
    }

    /// Answers with this file and `status`, or with 304 if the browser's cached copy is current.
    fn answer<B>(&self, status: StatusCode, request: &Request<B>) -> Response<Body> {
        let mut response = Response::builder()
            .header(CONTENT_TYPE, self.content_type)
            .header(ETAG, &self.etag)
            // The browser checks its copy on every load, so an upgraded server never meets an old
            // page.
            .header(CACHE_CONTROL, "no-cache")
            .header(VARY, HeaderValue::from(ACCEPT_ENCODING))
            .header(X_CONTENT_TYPE_OPTIONS, "nosniff");
        // Policies apply only to documents. On every script they would add 8 kB to the first load.
        if [HTML, SVG].contains(&self.content_type) {
            response = response
                .header(CONTENT_SECURITY_POLICY, PAGE_SECURITY_POLICY)
                // Under `no-referrer` the page's own calls would have the origin "null", and be
                // refused.
                .header(REFERRER_POLICY, "same-origin");
        }

        let mut body = Body::empty();
        let is_cached = header_lists(request.headers(), IF_NONE_MATCH, &self.etag);
        if status == StatusCode::OK && is_cached {
            response = response.status(StatusCode::NOT_MODIFIED);
        } else {
            let mut contents = &self.plain;
            if header_lists(request.headers(), ACCEPT_ENCODING, "gzip") {
                contents = &self.gzipped;
                response = response.header(CONTENT_ENCODING, "gzip");
            }
            response = response
                .status(status)
                .header(CONTENT_LENGTH, contents.len());
            if request.method() != Method::HEAD {
                body = Body::new(Full::new(contents.clone()));
            }
        }
        response.body(body).expect("the headers are valid")
    }
}

/// Gives the type of each kind of file that `build.rs` embeds.
fn content_type_of(path: &str) -> &'static str {
    match path.rsplit('.').next() {
        Some("html") => HTML,
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => SVG,
        Some("json") => "application/json",
        _ => "text/javascript; charset=utf-8",
    }
}
