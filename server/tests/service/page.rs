//! Tests how the web page's files are served. `tests/page/run` plays the page itself in browsers.

use std::{fs, io::Read, path::Path};

use bytes::Bytes;
use flate2::read::GzDecoder;
use http::Response;
use http_body_util::BodyExt;
use qrcode::{QrCode, render::svg};
use tonic::body::Body;
use tower::ServiceExt;

use crate::{connect_client::over_http1, harness::*};

const CRATE_FOLDER: &str = env!("CARGO_MANIFEST_DIR");
const INDEX_HTML: &str = include_str!("../../web/index.html");

async fn read_body(response: Response<Body>) -> Response<Bytes> {
    let (head, body) = response.into_parts();
    let bytes = body.collect().await.unwrap().to_bytes();
    Response::from_parts(head, bytes)
}

async fn get(server: &Server, path: &str, headers: &[(&str, &str)]) -> Response<Bytes> {
    let mut request = http::Request::get(path);
    for &(name, value) in headers {
        request = request.header(name, value);
    }
    let request = request.body(Body::empty()).unwrap();
    read_body(over_http1(server.address, request).await).await
}

/// Lists every file under one of the crate's folders, by its path from the crate's root.
fn files_under(folder: &str) -> Vec<String> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(Path::new(CRATE_FOLDER).join(folder)).unwrap() {
        let entry = entry.unwrap();
        let path = format!("{folder}/{}", entry.file_name().display());
        if entry.path().is_dir() {
            paths.extend(files_under(&path));
        } else {
            paths.push(path);
        }
    }
    paths
}

#[tokio::test]
async fn every_file_of_the_page_is_served_as_it_is_and_no_other() {
    let server = Server::start().await;
    let mut served = 0;
    for path in files_under("web") {
        let response = get(&server, &format!("/{path}"), &[]).await;
        let content_type = match path.rsplit('.').next() {
            Some("js") => "text/javascript; charset=utf-8",
            Some("css") => "text/css; charset=utf-8",
            Some("html") => "text/html; charset=utf-8",
            Some("svg") => "image/svg+xml",
            _ => {
                assert_eq!(response.status(), 404, "{path}");
                continue;
            }
        };
        let on_disk = fs::read(Path::new(CRATE_FOLDER).join(&path)).unwrap();
        assert!(*response.body() == on_disk, "{path} is not embedded");
        assert_eq!(response.headers()["content-type"], content_type, "{path}");
        served += 1;
    }
    assert!(served > 20);
}

#[tokio::test]
async fn every_link_gets_the_same_page_with_no_key() {
    let server = Server::with(|config| config.shared_key = Some("sesame".parse().unwrap())).await;
    for (path, status) in [
        ("/", 200),
        ("/?bot=rock&rounds=5", 200),
        ("/K7QM2X", 200),
        ("/metrics", 404),
        ("/k7qm2x/", 200),
        ("/K7QM2XC", 200),
        ("/K7QM2XCD", 200),
        ("/K7QM2", 404),
        ("/K7QM2X.", 404),
        ("/web/../Cargo.toml", 404),
        ("/web/tsconfig.json", 404),
        ("/web/api.d.ts", 404),
        ("/anything-else.svg", 404),
    ] {
        let response = get(&server, path, &[]).await;
        assert_eq!(response.status(), status, "{path}");
        assert!(response.body() == INDEX_HTML, "{path}");

        let policy = &response.headers()["content-security-policy"];
        let policy = policy.to_str().unwrap();
        assert!(policy.starts_with("default-src 'none';"), "{policy}");
        assert!(!policy.contains("unsafe"), "{policy}");
    }
}

#[tokio::test]
async fn a_file_is_compressed_only_for_a_browser_that_accepts_gzip() {
    let server = Server::start().await;
    let refuses_gzip = [("accept-encoding", "br, gzip;q=0")];
    let accepts_gzip = [("accept-encoding", "deflate, gzip")];
    let plain = get(&server, "/web/main.js", &refuses_gzip).await;
    let zipped = get(&server, "/web/main.js", &accepts_gzip).await;
    assert_eq!(zipped.headers()["content-encoding"], "gzip");

    let mut unzipped = Vec::new();
    GzDecoder::new(&zipped.body()[..])
        .read_to_end(&mut unzipped)
        .unwrap();
    assert!(*plain.body() == unzipped);
    assert!(zipped.body().len() < unzipped.len() / 2);
}

#[tokio::test]
async fn a_file_is_sent_again_only_if_it_differs_from_the_cached_copy() {
    let server = Server::start().await;
    let first = get(&server, "/web/main.js", &[]).await;
    assert_eq!(first.headers()["cache-control"], "no-cache");

    let cached = [("if-none-match", first.headers()["etag"].to_str().unwrap())];
    assert_eq!(get(&server, "/web/main.js", &cached).await.status(), 304);
    assert_eq!(get(&server, "/web/icon.svg", &cached).await.status(), 200);
}

#[tokio::test]
async fn a_head_over_http2_gets_the_length_alone() {
    let server = Server::start().await;
    let request = http::Request::head("/").body(Body::empty()).unwrap();
    let response = server.channel.clone().oneshot(request).await.unwrap();
    let response = read_body(response).await;
    assert_eq!(
        response.headers()["content-length"],
        INDEX_HTML.len().to_string()
    );
    assert!(response.body().is_empty());
}

#[tokio::test]
async fn a_qr_code_is_of_a_link_to_this_server() {
    for (public_address, path, link) in [
        (None, "/K7QM2X.svg", "http://kitchen:7/K7QM2X"),
        (None, "/K7QM2X.svg?https", "https://kitchen:7/K7QM2X"),
        (
            Some("10.0.0.2:9"),
            "/K7QM2XCD.svg?other",
            "http://10.0.0.2:9/K7QM2XCD",
        ),
        (
            Some("https://rps.example/"),
            "/K7QM2X.svg",
            "https://rps.example/K7QM2X",
        ),
    ] {
        let server =
            Server::with(|config| config.public_address = public_address.map(Into::into)).await;
        let picture = get(&server, path, &[("host", "kitchen:7")]).await;
        let expected = QrCode::new(link).unwrap().render::<svg::Color>().build();
        assert!(*picture.body() == expected, "{link}");
    }
}

#[tokio::test]
async fn there_is_no_qr_code_for_a_malformed_or_overlong_host() {
    let server = Server::start().await;
    for host in ["any text", &"a".repeat(300)] {
        let response = get(&server, "/K7QM2X.svg", &[("host", host)]).await;
        assert_eq!(response.status(), 404, "{host}");
    }
}

#[tokio::test]
async fn no_page_turns_it_all_off() {
    let server = Server::with(|config| config.no_page = true).await;
    for path in ["/", "/K7QM2X", "/K7QM2X.svg", "/web/main.js"] {
        let response = get(&server, path, &[]).await;
        assert_eq!(response.status(), 404);
        assert!(String::from_utf8_lossy(response.body()).contains("--no-page"));
    }
}
