//! Compressing a response that is whole in memory, and reading the headers that list choices.

use std::io::Read;

use bytes::Bytes;
use flate2::{Compression, read::GzEncoder};
use http::{HeaderMap, HeaderName};

pub(super) fn gzip(plain: &[u8], level: Compression) -> Bytes {
    let mut gzipped = Vec::new();
    GzEncoder::new(plain, level)
        .read_to_end(&mut gzipped)
        .expect("reading from memory cannot fail");
    gzipped.into()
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
