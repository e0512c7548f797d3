//! `Enumerate`, which streams every sequence of throws.
//!
//! The generated service would build and encode a message for each sequence, which costs far more
//! than listing them. So this RPC has a route and a codec of its own: `rps_core` writes each batch
//! of sequences directly as protobuf, and the codec only copies those bytes. A batch is made only
//! when the transport asks for one, so memory stays constant however long the list is.

use std::{future::ready, iter};

use bytes::BufMut;
use futures_util::{Stream, StreamExt, stream};
use prost::Message;
use rps_core::{
    Variant,
    enumerate::{self, Batch, Sequences},
    quantity::format_count,
};
use rps_proto::v1::{self, Encoding, enumerate_request::Start};
use tokio::task::yield_now;
use tonic::{
    Request, Status,
    body::Body,
    codec::{BufferSettings, Codec, EncodeBuf, Encoder},
    server::Grpc,
};
use tonic_prost::ProstDecoder;
use tower::service_fn;

use super::{caller::caller_of, fields, handlers::Handlers, reply::reply};
use crate::{
    admission::{Caller, Limits, Meter},
    config::Config,
    errors::{self, ServiceError},
    metrics::Metrics,
};

pub(crate) const PATH: &str = "/rps.v1.GameService/Enumerate";

const DEFAULT_ROUNDS: u32 = 3;
/// The size of one response's batch of sequences under `ENCODING_THROWS`, counting one for each
/// throw and one for each sequence's end. It is small because that encoding makes each sequence a
/// protobuf message, which is slow to decode and to turn into JSON.
const LETTERS_PER_BATCH_OF_THROWS: usize = 4 * 1024;
/// About this many bytes of responses are made at a time, and tonic sends them in one frame.
const BURST_BYTES: usize = 56 * 1024;
/// The size of tonic's encoding buffer, which has room for a burst and the response that ends it.
const BUFFER_BYTES: usize = BURST_BYTES + 8 * 1024;
/// The byte that begins `EnumerateResponse.letters` in protobuf: field 3, in wire type 2 (with a
/// length).
const LETTERS_KEY: u8 = 3 << 3 | 2;

/// Answers one call of `Enumerate`, as the generated service does for the other RPCs.
pub(crate) async fn answer(
    handlers: Handlers,
    mut grpc: Grpc<EnumerateCodec>,
    call: http::Request<Body>,
) -> http::Response<Body> {
    let handle = |request: Request<v1::EnumerateRequest>| {
        handlers.require_full_access()?;
        let responses = responses(
            request.get_ref(),
            caller_of(&request),
            &handlers.config,
            &handlers.limits,
            &handlers.metrics,
        )?;
        reply(responses.map(Ok::<_, Status>))
    };
    let service = service_fn(|request| ready(handle(request)));
    grpc.server_streaming(service, call).await
}

/// Checks an `Enumerate` request, and returns its responses. There is always at least one, and the
/// first carries the total number of sequences.
fn responses(
    request: &v1::EnumerateRequest,
    caller: Caller,
    config: &Config,
    limits: &Limits,
    metrics: &Metrics,
) -> Result<impl Stream<Item = EncodedResponse> + use<>, ServiceError> {
    let variant = fields::read_variant(request.variant)?;
    let rounds = read_rounds(request.rounds, config)?;
    let encoding = read_encoding(request.encoding)?;
    let sequences = select_sequences(request, variant, rounds)?;

    Meter::current().begin_enumeration()?;
    let permit = limits.enumerations.take(caller)?;
    let sequences_sent = metrics.enumerated_sequences.clone();
    let mut batches = batches(sequences, rounds, encoding).inspect(move |batch| {
        // Naming the permit moves it into the iterator, so the call counts against
        // `--max-enumerations` until its stream is dropped.
        let _held = &permit;
        sequences_sent.inc_by(batch.sequences() as u64);
    });
    let total = enumerate::total(variant, rounds);
    let first = EncodedResponse::new(total, batches.next().unwrap_or_default(), encoding);
    let rest = batches.map(move |batch| EncodedResponse::new(String::new(), batch, encoding));
    Ok(in_bursts(iter::once(first).chain(rest)))
}

fn read_rounds(asked: Option<u32>, config: &Config) -> Result<u32, ServiceError> {
    let rounds = asked.unwrap_or(DEFAULT_ROUNDS);
    if rounds > config.max_enumerate_rounds {
        let limit = format_count(config.max_enumerate_rounds.into());
        let flag = "--max-enumerate-rounds";
        return Err(errors::over_limit("rounds", limit, flag));
    }
    Ok(rounds)
}

fn read_encoding(number: i32) -> Result<Encoding, ServiceError> {
    Encoding::try_from(number).map_err(|_| {
        let cause = format!("{number} is unknown; use ENCODING_THROWS or ENCODING_LETTERS");
        errors::invalid("encoding", cause)
    })
}

/// The part of the whole list that the request's `start` and `limit` ask for.
fn select_sequences(
    request: &v1::EnumerateRequest,
    variant: Variant,
    rounds: u32,
) -> Result<Sequences, ServiceError> {
    let sequences = match &request.start {
        Some(Start::StartAt(letters)) => Sequences::from_letters(variant, rounds, letters)
            .map_err(|error| errors::invalid("start_at", error))?,
        Some(Start::Offset(offset)) => Sequences::from_offset(variant, rounds, *offset),
        None => Sequences::from_offset(variant, rounds, 0),
    };
    Ok(match request.limit {
        Some(limit) => sequences.limited_to(limit),
        None => sequences,
    })
}

/// Writes the sequences in batches: as the text of `EnumerateResponse.letters`, or as the protobuf
/// of `EnumerateResponse.sequences`.
fn batches(sequences: Sequences, rounds: u32, encoding: Encoding) -> impl Iterator<Item = Batch> {
    let rounds = rounds as usize;
    let (mut records, max_per_batch) = match encoding {
        Encoding::Letters => (sequences.into_lines(), usize::MAX),
        Encoding::Throws | Encoding::Unspecified => {
            let header = sequence_header(rounds);
            let records = sequences.into_records(&header, |throw| v1::Throw::from(throw) as u8);
            (records, LETTERS_PER_BATCH_OF_THROWS / (rounds + 1))
        }
    };
    iter::from_fn(move || records.next_batch(max_per_batch))
}

/// The protobuf that precedes the throws of each item in `EnumerateResponse.sequences`. Throws are
/// packed at one byte each, so it is the encoding of any one sequence without its last `rounds`
/// bytes.
fn sequence_header(rounds: usize) -> Vec<u8> {
    let sequence = v1::Sequence {
        throws: vec![v1::Throw::Rock.into(); rounds],
    };
    let response = v1::EnumerateResponse {
        sequences: vec![sequence],
        ..Default::default()
    };
    let mut encoded = response.encode_to_vec();
    encoded.truncate(encoded.len() - rounds);
    encoded
}

/// Streams `responses`, and yields to other tasks after each [`BURST_BYTES`]. A fast reader never
/// makes the stream wait, so otherwise one call could keep a thread to itself.
fn in_bursts(
    responses: impl Iterator<Item = EncodedResponse>,
) -> impl Stream<Item = EncodedResponse> {
    stream::unfold(
        (responses, 0),
        |(mut responses, mut burst_bytes)| async move {
            if burst_bytes >= BURST_BYTES {
                yield_now().await;
                burst_bytes = 0;
            }
            let response = responses.next()?;
            burst_bytes += response.batch.bytes().len();
            Some((response, (responses, burst_bytes)))
        },
    )
}

/// An `EnumerateResponse` as protobuf. It is kept in two parts so that the batch is copied only
/// once, into tonic's buffer.
pub(crate) struct EncodedResponse {
    /// The bytes that precede the batch of sequences: the response's `total` field and, if the
    /// batch is text, the protobuf key and length of the `letters` field.
    head: Vec<u8>,
    batch: Batch,
}

impl EncodedResponse {
    fn new(total: String, batch: Batch, encoding: Encoding) -> Self {
        let without_batch = v1::EnumerateResponse {
            total,
            ..Default::default()
        };
        let mut head = without_batch.encode_to_vec();
        if encoding == Encoding::Letters && batch.sequences() > 0 {
            head.push(LETTERS_KEY);
            prost::encode_length_delimiter(batch.bytes().len(), &mut head)
                .expect("a Vec always has room");
        }
        Self { head, batch }
    }

    fn write_to(&self, buffer: &mut impl BufMut) {
        buffer.put_slice(&self.head);
        buffer.put_slice(self.batch.bytes());
    }
}

/// The codec of `Enumerate`. It decodes the request as usual, and copies out responses that are
/// already encoded.
pub(crate) struct EnumerateCodec;

impl Codec for EnumerateCodec {
    type Encode = EncodedResponse;
    type Decode = v1::EnumerateRequest;
    type Encoder = Self;
    type Decoder = ProstDecoder<v1::EnumerateRequest>;

    fn encoder(&mut self) -> Self {
        Self
    }

    fn decoder(&mut self) -> Self::Decoder {
        ProstDecoder::default()
    }
}

impl Encoder for EnumerateCodec {
    type Item = EncodedResponse;
    type Error = Status;

    fn encode(
        &mut self,
        response: EncodedResponse,
        buffer: &mut EncodeBuf<'_>,
    ) -> Result<(), Status> {
        response.write_to(buffer);
        Ok(())
    }

    fn buffer_settings(&self) -> BufferSettings {
        BufferSettings::new(BUFFER_BYTES, BURST_BYTES)
    }
}

#[cfg(test)]
mod tests {
    use rps_core::Throw;

    use super::*;

    #[derive(Clone, Copy, Debug)]
    struct Case {
        variant: Variant,
        rounds: u32,
        offset: u64,
        limit: u64,
        encoding: Encoding,
    }

    fn sequence_of(letters: &str) -> v1::Sequence {
        let throw = |letter| v1::Throw::from(Throw::from_letter(letter).unwrap()).into();
        v1::Sequence {
            throws: letters.chars().map(throw).collect(),
        }
    }

    /// The responses of a case, built field by field and encoded by prost.
    fn encoded_by_prost(case: Case) -> Vec<Vec<u8>> {
        let all = Sequences::from_offset(case.variant, case.rounds, case.offset);
        let mut sequences = all.limited_to(case.limit);
        let max_letters = match case.encoding {
            Encoding::Letters => usize::MAX,
            _ => 4096,
        };
        let mut responses = Vec::new();
        while let Some(lines) = sequences.next_batch(max_letters) {
            let mut response = v1::EnumerateResponse::default();
            match case.encoding {
                Encoding::Letters => response.letters = lines.into(),
                _ => response.sequences = lines.lines().map(sequence_of).collect(),
            }
            responses.push(response);
        }
        if responses.is_empty() {
            responses.push(v1::EnumerateResponse::default());
        }
        responses[0].total = enumerate::total(case.variant, case.rounds);
        responses.iter().map(Message::encode_to_vec).collect()
    }

    async fn encoded_by_the_server(case: Case) -> Vec<Vec<u8>> {
        let config = Config {
            max_enumerate_rounds: 20_000,
            ..Config::default()
        };
        let metrics = Metrics::new();
        let limits = Limits::new(&config, &metrics);
        let request = v1::EnumerateRequest {
            variant: v1::Variant::from(case.variant).into(),
            rounds: Some(case.rounds),
            start: Some(Start::Offset(case.offset)),
            limit: Some(case.limit),
            encoding: case.encoding.into(),
        };
        let responses = responses(&request, Caller::Exempt, &config, &limits, &metrics).unwrap();
        let to_bytes = |response: EncodedResponse| {
            let mut bytes = Vec::new();
            response.write_to(&mut bytes);
            bytes
        };
        responses.map(to_bytes).collect().await
    }

    #[tokio::test]
    async fn responses_are_the_bytes_that_prost_would_write() {
        // Protobuf needs one more byte for a length of 128, and another at 16,384.
        for rounds in [
            0, 1, 2, 9, 17, 125, 126, 127, 128, 1000, 16_380, 16_381, 16_383, 16_384,
        ] {
            let several_batches = 150_000 / (u64::from(rounds) + 1);
            for (variant, offset, limit, encoding) in [
                (Variant::Classic, 0, several_batches, Encoding::Unspecified),
                (Variant::LizardSpock, 5u64.pow(8) - 3, 10, Encoding::Throws),
                (Variant::Classic, 0, 0, Encoding::Throws),
                (Variant::Classic, 1, several_batches, Encoding::Letters),
                (Variant::Classic, 0, 0, Encoding::Letters),
            ] {
                let case = Case {
                    variant,
                    rounds,
                    offset,
                    limit,
                    encoding,
                };
                let sent = encoded_by_the_server(case).await;
                // `assert_eq!` would print hundreds of kilobytes.
                assert!(sent == encoded_by_prost(case), "{case:?}");
            }
        }
    }
}
