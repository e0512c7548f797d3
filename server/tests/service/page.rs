//! Tests how the web page's files are served. `tests/page/run` plays the page itself in browsers.

use std::{fs, io::Read, path::Path};

use bytes::Bytes;
use flate2::read::GzDecoder;
use http::Response;
use http_body_util::BodyExt;
use qrcode::{QrCode, render::svg};
use rps_proto::v1::{self, play_match_response::Event, start::Opponent};
use tonic::body::Body;
use tower::ServiceExt;

use crate::{connect_client::over_http1, harness::*};

const CRATE_FOLDER: &str = env!("CARGO_MANIFEST_DIR");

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

fn text_of(response: &Response<Bytes>) -> &str {
    str::from_utf8(response.body()).unwrap()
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
async fn every_file_of_the_page_is_served_without_its_comments_and_no_other() {
    let server = Server::start().await;
    let mut served = 0;
    for path in files_under("web") {
        let response = get(&server, &format!("/{path}"), &[]).await;
        let content_type = match path.rsplit('.').next() {
            Some("js") => "text/javascript; charset=utf-8",
            Some("css") => "text/css; charset=utf-8",
            Some("json") if path.starts_with("web/locales/") => "application/json",
            Some("svg") => "image/svg+xml",
            _ => {
                assert_eq!(response.status(), 404, "{path}");
                continue;
            }
        };
        let on_disk = fs::read_to_string(Path::new(CRATE_FOLDER).join(&path)).unwrap();
        let body = text_of(&response);
        assert_eq!(body.lines().count(), on_disk.lines().count(), "{path}");
        for (sent, written) in body.lines().zip(on_disk.lines()) {
            let is_comment = ["//", "/*", "* ", "*/"]
                .iter()
                .any(|start| written.trim().starts_with(start));
            let is_shortened = (is_comment || written.trim() == "*") && written.ends_with(sent);
            assert!(sent == written || is_shortened, "{path}: {written}");
            assert!(!sent.trim().starts_with("/*"), "{path}: {sent}");
        }
        assert_eq!(response.headers()["content-type"], content_type, "{path}");
        served += 1;
    }
    assert!(served > 20);
}

#[tokio::test]
async fn every_link_gets_the_page_with_no_key_and_the_way_to_its_root() {
    let server = Server::with(|config| config.shared_key = Some("sesame".parse().unwrap())).await;
    let at_root = get(&server, "/", &[]).await;
    for (path, status, base) in [
        ("/", 200, "./"),
        ("/?bot=rock&rounds=5&from=a/b", 200, "./"),
        ("/K7QM2X", 200, "./"),
        ("/metrics", 404, "./"),
        ("/k7qm2x/", 200, "./../"),
        ("/K7QM2XC", 200, "./"),
        ("/K7QM2XCD", 200, "./"),
        ("/K7QM2", 404, "./"),
        ("/K7QM2X.", 404, "./"),
        ("/web/../Cargo.toml", 404, "./../../"),
        ("/web/tsconfig.json", 404, "./../"),
        ("/web/api.d.ts", 404, "./../"),
        ("/anything-else.svg", 404, "./"),
        ("/secret-link.svg", 404, "./"),
    ] {
        let response = get(&server, path, &[]).await;
        assert_eq!(response.status(), status, "{path}");
        let base_tag = format!(r#"<base href="{base}">"#);
        let (_, after_base) = text_of(&response).split_once(&base_tag).expect(path);
        assert!(text_of(&at_root).ends_with(after_base), "{path}");

        let policy = &response.headers()["content-security-policy"];
        let policy = policy.to_str().unwrap();
        assert!(policy.starts_with("default-src 'none';"), "{policy}");
        assert!(!policy.contains("unsafe"), "{policy}");
    }
}

#[tokio::test]
async fn the_page_lists_every_language_by_its_own_name() {
    let mut entries = Vec::new();
    for path in files_under("web/locales") {
        let file = Path::new(CRATE_FOLDER).join(&path);
        let texts: serde_json::Value = serde_json::from_slice(&fs::read(&file).unwrap()).unwrap();
        let code = file.file_stem().unwrap().display();
        let name = texts["language.name"].as_str().unwrap();
        entries.push(format!("{code}={name}"));
    }
    let page = get(&Server::start().await, "/", &[]).await;
    let (_, rest) = text_of(&page)
        .split_once(r#"<meta name="languages" content=""#)
        .unwrap();
    let mut listed: Vec<&str> = rest.split_once('"').unwrap().0.split(',').collect();
    listed.sort_unstable();
    entries.sort();
    assert_eq!(listed, entries);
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
        get(&server, "/", &[]).await.body().len().to_string()
    );
    assert!(response.body().is_empty());
}

#[tokio::test]
async fn a_qr_code_is_of_a_link_to_this_server() {
    for (public_address, path, link) in [
        (None, "/K7QM2X.svg", "http://kitchen:7/K7QM2X"),
        (None, "/K7QM2X.svg?https", "https://kitchen:7/K7QM2X"),
        (
            None,
            "/K7QM2X.svg?https&root=/games/rps/",
            "https://kitchen:7/games/rps/K7QM2X",
        ),
        (
            Some("https://example.org/rps"),
            "/K7QM2X.svg?root=/other/",
            "https://example.org/rps/K7QM2X",
        ),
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
async fn the_qr_code_of_a_secret_link_is_kept_by_no_cache() {
    let server = Server::start().await;
    let token = "CD23-HJ47-CD23-HJ47-CD23-HJ47-CD23-HJ47";
    let headers = [("host", "kitchen:7"), ("rps-player-token", token)];
    let picture = get(&server, "/secret-link.svg", &headers).await;
    let expected = QrCode::new(format!("http://kitchen:7/#signin/{token}")).unwrap();
    assert!(*picture.body() == expected.render::<svg::Color>().build());
    assert_eq!(picture.headers()["cache-control"], "no-store");
}

#[tokio::test]
async fn there_is_no_qr_code_for_a_root_that_would_change_the_host() {
    let server = Server::start().await;
    for root in [".example.org/", "@example.org/", "/rps", ""] {
        let response = get(&server, &format!("/K7QM2X.svg?root={root}"), &[]).await;
        assert_eq!(response.status(), 404, "{root}");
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

#[tokio::test]
async fn a_rooms_link_says_who_challenges_as_text_takes_no_seat_and_counts_as_a_guess() {
    let server = Server::with(|config| config.max_wrong_codes = 1).await;
    let start = v1::Start {
        opponent: Some(Opponent::Host(v1::Host::default())),
        player_name: r#""><b>A & B"#.into(),
        ..Default::default()
    };
    let mut host = Player::start(server.client(), start).await;
    let Event::Waiting(waiting) = host.next().await else {
        panic!("a host's first event is `waiting`");
    };
    let link = format!("/{}", waiting.code);
    let page_at = async |path: &str, headers| {
        let response = get(&server, path, headers).await;
        text_of(&response).to_owned()
    };
    let title = r#""og:title" content="&quot;&gt;&lt;b&gt;A &amp; B challenges you!">"#;
    for _ in 0..2 {
        let page = page_at(&link, &[]).await;
        assert!(page.contains(title), "{page}");
        assert!(!page.contains(&waiting.resume_token));
        page_at("/222222", &[("sec-fetch-dest", "image")]).await;
    }

    assert!(!page_at("/222222", &[]).await.contains("og:title"));
    assert!(!page_at(&link, &[]).await.contains("og:title"));
}
