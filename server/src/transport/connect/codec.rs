//! Converting messages between protobuf and the form in which a Connect caller writes them.

use std::fmt::Display;

use bytes::Bytes;
use prost::Message;
use prost_reflect::{DynamicMessage, Kind, MessageDescriptor};

use super::json::{self, LargeResponse};
use crate::errors::{self, ServiceError};

/// How a Connect caller writes its messages, and wants the responses written.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::transport) enum Codec {
    Json,
    /// Protobuf's own encoding.
    Binary,
}

impl Codec {
    /// Checks a request, and returns it as protobuf. An unknown field in JSON is refused, because
    /// it is most often a typing mistake.
    pub(super) fn read(
        self,
        descriptor: MessageDescriptor,
        request: &[u8],
    ) -> Result<Vec<u8>, ServiceError> {
        let malformed = |cause: &dyn Display| {
            errors::malformed(format_args!("this is no {}: {cause}", descriptor.name()))
        };
        // An empty body is protobuf for a message with no fields set, and JSON callers may send it
        // too.
        let message = if self == Self::Binary || request.is_empty() {
            DynamicMessage::decode(descriptor.clone(), request)
                .map_err(|error| malformed(&error))?
        } else {
            parse_json(descriptor.clone(), request).map_err(|error| {
                let advice = advice(&descriptor, &error.to_string());
                malformed(&format_args!("{error}; {advice}"))
            })?
        };
        Ok(message.encode_to_vec())
    }

    /// Converts a response from protobuf to the caller's form.
    pub(super) fn write(
        self,
        descriptor: &MessageDescriptor,
        protobuf: Bytes,
    ) -> Result<Bytes, ServiceError> {
        if self == Self::Binary {
            return Ok(protobuf);
        }
        if protobuf.len() >= json::LARGE_BYTES {
            return Ok(LargeResponse::of(descriptor, protobuf)?.json.clone());
        }
        json::of(descriptor, protobuf)
    }
}

/// Parses one message, and refuses any text after it.
fn parse_json(descriptor: MessageDescriptor, json: &[u8]) -> serde_json::Result<DynamicMessage> {
    let mut deserializer = serde_json::Deserializer::from_slice(json);
    let message = DynamicMessage::deserialize(descriptor, &mut deserializer)?;
    deserializer.end()?;
    Ok(message)
}

/// Says what is allowed in a request, since the JSON parser's `error` says only what was wrong.
fn advice(request: &MessageDescriptor, error: &str) -> String {
    if error.contains("enum value") {
        return "write an enum's whole name, such as THROW_ROCK or VARIANT_CLASSIC".into();
    }
    if error.contains("duration") {
        return "write a duration in seconds, such as \"300s\"".into();
    }
    let mut fields = Vec::new();
    for field in request.fields() {
        let name = field.json_name();
        // The advice marks a field with `{...}` if it is one of this API's own messages, which are
        // JSON objects. Other packages' messages, such as durations, are not.
        fields.push(match field.kind() {
            Kind::Message(inner) if inner.package_name() == request.package_name() => {
                format!("{name} {{...}}")
            }
            _ => name.to_owned(),
        });
    }
    format!("its fields are [{}]", fields.join(", "))
}
