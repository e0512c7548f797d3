//! Converting responses to JSON, and a large one only once, however many callers are sent it.
//!
//! A tournament's spectators are all sent the same protobuf, and converting it takes milliseconds.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex, OnceLock},
};

use bytes::Bytes;
use flate2::Compression;
use prost_reflect::{DynamicMessage, MessageDescriptor};

use crate::{
    errors::{self, ServiceError},
    lock::locked,
    transport::compression::gzip,
};

/// A smaller response is converted faster than it is worth keeping or compressing.
pub(super) const LARGE_BYTES: usize = 2 * 1024;
/// How many responses are kept. The one that was sent longest ago makes room for a new one.
const KEPT: usize = 16;

static RECENT: Mutex<VecDeque<Arc<LargeResponse>>> = Mutex::new(VecDeque::new());

pub(super) fn of(descriptor: &MessageDescriptor, protobuf: Bytes) -> Result<Bytes, ServiceError> {
    let message = DynamicMessage::decode(descriptor.clone(), protobuf)
        .map_err(errors::unwritable_response)?;
    let json = serde_json::to_vec(&message).map_err(errors::unwritable_response)?;
    Ok(json.into_boxed_slice().into())
}

pub(super) struct LargeResponse {
    descriptor: MessageDescriptor,
    protobuf: Bytes,
    pub(super) json: Bytes,
    gzipped: OnceLock<Bytes>,
}

impl LargeResponse {
    /// The JSON of `protobuf`, which is converted unless the very same bytes were lately.
    pub(super) fn of(
        descriptor: &MessageDescriptor,
        protobuf: Bytes,
    ) -> Result<Arc<Self>, ServiceError> {
        if let Some(known) = Self::recall(descriptor, &protobuf) {
            return Ok(known);
        }
        let response = Arc::new(Self {
            descriptor: descriptor.clone(),
            json: of(descriptor, protobuf.clone())?,
            protobuf,
            gzipped: OnceLock::new(),
        });
        let mut recent = locked(&RECENT);
        recent.push_front(response.clone());
        recent.truncate(KEPT);
        Ok(response)
    }

    fn recall(descriptor: &MessageDescriptor, protobuf: &Bytes) -> Option<Arc<Self>> {
        let mut recent = locked(&RECENT);
        let is_same =
            |kept: &Arc<Self>| kept.protobuf == protobuf && kept.descriptor == *descriptor;
        let position = recent.iter().position(is_same)?;
        let known = recent.remove(position)?;
        recent.push_front(known.clone());
        Some(known)
    }

    pub(super) fn gzipped_json(&self) -> Bytes {
        let compress = || gzip(&self.json, Compression::fast());
        self.gzipped.get_or_init(compress).clone()
    }
}

#[cfg(test)]
mod tests {
    use prost::Message;
    use rps_proto::v1;

    use super::*;
    use crate::transport::connect::descriptors;

    #[test]
    fn only_the_same_bytes_share_their_json() {
        let descriptor = descriptors::message_named("rps.v1.Entrant").unwrap();
        let convert = |letter: &str| {
            let entrant = v1::Entrant {
                name: letter.repeat(LARGE_BYTES),
                ..Default::default()
            };
            LargeResponse::of(&descriptor, entrant.encode_to_vec().into()).unwrap()
        };
        let first = convert("a");
        assert!(convert("b").json.ends_with(br#"bbb"}"#));
        assert!(Arc::ptr_eq(&first, &convert("a")));
    }
}
