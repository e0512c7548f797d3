//! tonic's protobuf codec, with smaller buffers.
//!
//! tonic's default buffers take 16 KiB for each stream, while a match's messages are about 100
//! bytes. These buffers start small, and still grow to fit a larger message.

use std::marker::PhantomData;

use prost::Message;
use tonic::codec::{BufferSettings, Codec};
use tonic_prost::{ProstCodec, ProstDecoder, ProstEncoder};

/// The size at which each buffer starts.
const INITIAL_BUFFER_BYTES: usize = 512;
/// Messages that are ready together are sent together, up to about this many bytes. A stream that
/// is not read holds one such batch, which with its last message still fits in 8 KiB.
const MAX_BATCH_BYTES: usize = 7 * 1024;

fn buffer_settings() -> BufferSettings {
    BufferSettings::new(INITIAL_BUFFER_BYTES, MAX_BATCH_BYTES)
}

/// The codec that `build.rs` gives to every generated client and server.
pub(crate) struct SmallBuffers<Sent, Received>(PhantomData<(Sent, Received)>);

impl<Sent, Received> Default for SmallBuffers<Sent, Received> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<Sent: Message + 'static, Received: Message + Default + 'static> Codec
    for SmallBuffers<Sent, Received>
{
    type Encode = Sent;
    type Decode = Received;
    type Encoder = ProstEncoder<Sent>;
    type Decoder = ProstDecoder<Received>;

    fn encoder(&mut self) -> Self::Encoder {
        ProstCodec::<Sent, Received>::raw_encoder(buffer_settings())
    }

    fn decoder(&mut self) -> Self::Decoder {
        ProstCodec::<Sent, Received>::raw_decoder(buffer_settings())
    }
}
