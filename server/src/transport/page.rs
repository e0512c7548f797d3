//! Serves the web page: its files, which are embedded in the binary, and the QR code of a link.

use std::{collections::HashMap, io::Read, sync::LazyLock};

use bytes::Bytes;
use flate2::{Compression, read::GzEncoder};
use http::{
    HeaderMap, HeaderName, HeaderValue, Method, Request, Response, StatusCode,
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

/// The web page's Content Security Policy. The page may use only this server's files and calls,
/// with no inline script or style, and no markup made from strings.
const PAGE_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; \
    img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; \
    frame-ancestors 'none'; require-trusted-types-for 'script'";

/// These paths look like a join or watch code, which would be answered with the web page and status
/// 200. They get 404 instead, so that a health check or a metrics scraper that is aimed at the
/// wrong port does not see a success.
const PROBE_PATHS: [&str; 4] = ["health", "healthz", "readyz", "metrics"];

/// The length of a room's join code, which is the shortest kind of code in a link. A code for
/// watching is the longest.
const MIN_CODE_LENGTH: usize = 6;
const MAX_CODE_LENGTH: usize = 8;

/// The longest host name and port that a QR code is drawn for.
const MAX_AUTHORITY_LENGTH: usize = 260;

/// How much of a file's SHA-256 digest makes its ETag.
const ETAG_BYTES: usize = 8;

/// Answers a `GET` or a `HEAD` with one of the web page's files, with the QR code of a link for
/// `/CODE.svg`, or else with the page itself. It needs no shared key, and never checks whether a
/// join or watch code exists.
pub(super) fn answer<B>(request: &Request<B>, config: &Config, is_tls: bool) -> Response<Body> {
    let path = request.uri().path().trim_matches('/');
    if let Some(file) = FILES.get(path) {
        return file.answer(StatusCode::OK, request);
    }
    if let Some(code) = path.strip_suffix(".svg")
        && looks_like_code(code)
        && let Some(link) = link_to_code(code, request, config, is_tls)
        && let Ok(qr_code) = QrCode::new(link)
    {
        let picture = qr_code.render::<svg::Color>().build();
        return File::new(path, picture.into()).answer(StatusCode::OK, request);
    }
    // A mistyped link gets the page too, because the page tells the player what to do next.
    let status = if path.is_empty() || looks_like_code(path) {
        StatusCode::OK
    } else {
        StatusCode::NOT_FOUND
    };
    FILES["web/index.html"].answer(status, request)
}

/// Whether a URL's path has the shape of a join or watch code. The usual paths of health checks and
/// metrics have that shape too, and are excluded.
fn looks_like_code(text: &str) -> bool {
    !PROBE_PATHS.contains(&text)
        && (MIN_CODE_LENGTH..=MAX_CODE_LENGTH).contains(&text.len())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

/// Returns the URL at which `code` opens on this server, or `None` if the server's address is not
/// known. The caller chooses nothing but the code and the scheme, so a QR code cannot lead
/// elsewhere.
fn link_to_code<B>(
    code: &str,
    request: &Request<B>,
    config: &Config,
    is_tls: bool,
) -> Option<String> {
    let address = match &config.public_address {
        Some(address) => address.trim_end_matches('/').to_owned(),
        None => requested_authority(request)?.to_string(),
    };
    if address.contains("://") {
        return Some(format!("{address}/{code}"));
    }
    // TLS may end at a proxy, which this server cannot see. The page then asks with `?https`.
    let scheme = if is_tls || request.uri().query() == Some("https") {
        "https"
    } else {
        "http"
    };
    Some(format!("{scheme}://{address}/{code}"))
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
        let mut gzipped = Vec::new();
        GzEncoder::new(&plain[..], Compression::default())
            .read_to_end(&mut gzipped)
            .expect("reading from memory cannot fail");
        let digest = Sha256::digest(&plain);
        Self {
            content_type: content_type_of(path),
            plain,
            gzipped: gzipped.into(),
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
            .header(CONTENT_SECURITY_POLICY, PAGE_SECURITY_POLICY)
            .header(X_CONTENT_TYPE_OPTIONS, "nosniff")
            // Under `no-referrer` the page's own calls would have the origin "null", and be
            // refused.
            .header(REFERRER_POLICY, "same-origin");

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
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    }
}

/// Whether `wanted` is one of the comma-separated items of the header `name`.
pub(super) fn header_lists(headers: &HeaderMap, name: HeaderName, wanted: &str) -> bool {
    headers
        .get_all(name)
        .iter()
        .filter_map(|value| value.to_str().ok())
        .flat_map(|list| list.split(','))
        .any(|item| item.trim() == wanted)
}
