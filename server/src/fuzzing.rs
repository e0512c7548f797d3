//! The entry points of the fuzz targets. This module exists only under `--cfg fuzzing`, and is no
//! part of the library's API.

use std::{convert::Infallible, net::IpAddr};

use bytes::Bytes;
use futures_util::{FutureExt, StreamExt, TryStreamExt, stream};
use http::{HeaderMap, Request};
use http_body::Frame;
use http_body_util::{BodyExt, StreamBody};
use tonic::{Status, body::Body};

use crate::{
    accounts::paging::List,
    admission::Source,
    config::Config,
    shared_key::{PresentedKey, SharedKeys},
    store, text_file,
    transport::{connect, correlation, origin, page},
};

/// Converts the body of a Connect request, which arrives in these `pieces`, to gRPC's
/// length-prefixed messages, as the server does for the RPC at `path`.
pub fn connect_request(
    path: &str,
    is_json: bool,
    is_gzip: bool,
    max_bytes: u32,
    pieces: Vec<Vec<u8>>,
) -> Result<Vec<Bytes>, Status> {
    let to_frame = |piece| Ok::<_, Infallible>(Frame::data(Bytes::from(piece)));
    let connect_body = Body::new(StreamBody::new(stream::iter(pieces).map(to_frame)));
    let grpc_body = connect::to_grpc(path, is_json, is_gzip, max_bytes, connect_body)
        .expect("the fuzz target names only RPCs that exist");
    grpc_body
        .into_data_stream()
        .try_collect()
        .now_or_never()
        .expect("the whole body is in memory, so reading it never waits")
}

/// Runs the server's check of a request's `Origin` header. Returns whether the response gets CORS
/// headers, or the status with which the request is refused.
pub fn origin_has_cors(
    request: &Request<()>,
    config: &Config,
    is_tls: bool,
) -> Result<bool, Status> {
    let cors_headers = origin::check(request, config, is_tls)?;
    Ok(!cors_headers.is_empty())
}

/// The request id and the trace id in these headers, as they would be logged.
pub fn logged_ids(headers: &HeaderMap) -> (Option<String>, Option<&str>) {
    let request_id = correlation::request_id(headers);
    let trace_id = correlation::trace_id(headers);
    (request_id, trace_id)
}

/// The address that a call from `peer` is counted against, and whether it is a visitor's.
pub fn caller(peer: IpAddr, headers: &HeaderMap, config: &Config) -> (IpAddr, bool) {
    let source = Source::of(peer, headers, config);
    (source.address, source.caller.is_visitor())
}

/// The link that the page's QR codes would start with, for this request.
pub fn page_root(request: &Request<()>, config: &Config) -> Option<String> {
    page::root_url(request, config, false)
}

/// Parses `contents` as a `--shared-key-file`. Returns how many keys it has, and whether the
/// `authorization` header in `headers` presents one of them.
pub fn key_file(contents: &str, headers: &HeaderMap) -> Result<(usize, bool), String> {
    let text = text_file::read_from(contents.as_bytes()).map_err(|error| error.to_string())?;
    let keys = SharedKeys::from_file_text(&text)?;
    Ok((keys.count(), keys.check(headers) == PresentedKey::Right))
}

/// A PostgreSQL URL as it would be logged, and all of its options in their `Debug` form. No
/// connection is made.
pub fn postgres_url(url: &str) -> Result<(String, String), String> {
    let options = store::read_url(url).map_err(|error| error.to_string())?;
    Ok((store::without_password(&options), format!("{options:?}")))
}

/// One of the lists that are read in pages, for writing and reading its page tokens.
#[derive(Clone, Copy)]
pub struct PagedList(List);

impl PagedList {
    /// Every such list.
    pub const ALL: [Self; 3] = [
        Self(List::History),
        Self(List::Leaderboard),
        Self(List::Rounds),
    ];

    /// Encodes a position in the list as a page token, with which a client asks for the page that
    /// starts there.
    pub fn token<const N: usize>(self, place: [u64; N]) -> String {
        self.0.token(place)
    }

    /// Decodes a page token into the position in the list where the next page starts. The empty
    /// token asks for the first page, and gives `None`.
    pub fn place<const N: usize>(self, token: &str) -> Result<Option<[u64; N]>, Status> {
        Ok(self.0.place(token)?)
    }
}
