//! The framing that gRPC and Connect's streams share. An envelope is one byte of flags, the
//! message's length in four big-endian bytes, and the message.

use bytes::{Buf, BufMut, Bytes, BytesMut};

/// The size of the flags and the length together.
pub(super) const PREFIX_BYTES: usize = 5;

/// The flags byte that precedes an uncompressed message in a gRPC or Connect stream.
pub(in crate::transport) const PLAIN: u8 = 0;
/// The flags byte that precedes a compressed message in a gRPC or Connect stream.
pub(super) const COMPRESSED: u8 = 1;
/// The flags of the last envelope of a Connect response, which holds the stream's status.
pub(super) const END_OF_STREAM: u8 = 2;

/// The five bytes that precede each message in a gRPC or Connect stream: its flags and its length.
pub(super) struct Prefix {
    pub(super) flags: u8,
    pub(super) length: usize,
}

impl Prefix {
    /// Reads the prefix at the start of `bytes`, or returns None if they are too few to hold one.
    pub(super) fn read(mut bytes: &[u8]) -> Option<Self> {
        let flags = bytes.try_get_u8().ok()?;
        let length = bytes.try_get_u32().ok()? as usize;
        Some(Self { flags, length })
    }
}

/// Puts `message` in an envelope, which is how gRPC and Connect's streams frame it: a byte of
/// flags, the length in four big-endian bytes, and the message.
pub(in crate::transport) fn wrap(flags: u8, message: &[u8]) -> Bytes {
    let mut envelope = BytesMut::with_capacity(PREFIX_BYTES + message.len());
    envelope.put_u8(flags);
    envelope.put_u32(message.len() as u32);
    envelope.put_slice(message);
    envelope.freeze()
}

/// Takes the first envelope off `envelopes`, and returns its message. Returns None if there is no
/// whole envelope left.
pub(super) fn take_message(envelopes: &mut Bytes) -> Option<Bytes> {
    let prefix = Prefix::read(envelopes)?;
    if envelopes.len() < PREFIX_BYTES + prefix.length {
        return None;
    }
    envelopes.advance(PREFIX_BYTES);
    Some(envelopes.split_to(prefix.length))
}
