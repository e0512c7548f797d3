//! Reading an enumeration, and resuming it when its stream breaks.
//!
//! The client asks for letters, the cheapest encoding, in which each sequence is one line. To
//! resume, it asks the server to start at the last sequence that arrived, and drops that sequence
//! when it arrives again. A numeric offset would not do, since a position can be too large for 64
//! bits.

use std::{
    mem,
    ops::{Bound, RangeBounds},
};

use http::uri::PathAndQuery;
use prost::bytes::Bytes;
use rps_core::{Throw, Variant};
use rps_proto::v1::{self, enumerate_request::Start};
use tonic::{Code, Request, Status, Streaming, client::Grpc};
use tonic_prost::ProstCodec;

use crate::connection::{Client, Error};

const ENUMERATE_PATH: &str = "/rps.v1.GameService/Enumerate";

/// An `EnumerateResponse` whose letters are decoded as bytes, which saves copying them and checking
/// that they are UTF-8.
#[derive(prost::Message)]
struct Batch {
    #[prost(string, tag = 1)]
    total: String,
    #[prost(bytes = "bytes", tag = 3)]
    letters: Bytes,
}

/// The sequences of throws that [`Client::enumerate`] asked for. If their stream breaks, they go on
/// from where it stopped.
#[derive(Debug)]
pub struct Sequences {
    client: Client,
    /// The request that would resume the enumeration. It starts at the last sequence that arrived,
    /// and its limit counts the sequences that are still to come.
    request: v1::EnumerateRequest,
    /// The open stream, or `None` if a new one is needed.
    stream: Option<Streaming<Batch>>,
    /// Whether the open stream has delivered anything new. A stream that breaks before it has done
    /// so is not replaced, which keeps a failing server from being asked for ever.
    has_advanced: bool,
    /// How many bytes to drop from the start of the next batch. A resumed stream begins by
    /// repeating the last sequence that arrived before the break.
    repeated_bytes: usize,
    total: String,
    /// Whole lines that have arrived, and that the caller has not yet taken.
    unread: Bytes,
}

impl Client {
    /// Lists the sequences of `rounds` throws that one player could make, with the last round
    /// changing fastest. `positions` count from 0, and `..` selects all of them.
    pub async fn enumerate(
        &self,
        variant: Variant,
        rounds: u32,
        positions: impl RangeBounds<u64>,
    ) -> Result<Sequences, Error> {
        let offset = match positions.start_bound() {
            Bound::Included(&first) => first,
            Bound::Excluded(&before) => before.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let limit = match positions.end_bound() {
            Bound::Included(&last) if last < offset => Some(0),
            Bound::Included(&last) => Some((last - offset).saturating_add(1)),
            Bound::Excluded(&end) => Some(end.saturating_sub(offset)),
            Bound::Unbounded => None,
        };
        Sequences::open(self, variant, rounds, Start::Offset(offset), limit).await
    }
}

impl Sequences {
    /// Starts an enumeration, and waits for its first batch, which has the total.
    pub(crate) async fn open(
        client: &Client,
        variant: Variant,
        rounds: u32,
        start: Start,
        limit: Option<u64>,
    ) -> Result<Self, Error> {
        let request = v1::EnumerateRequest {
            variant: v1::Variant::from(variant).into(),
            encoding: v1::Encoding::Letters.into(),
            rounds: Some(rounds),
            start: Some(start),
            limit,
        };
        let mut sequences = Self {
            client: client.clone(),
            request,
            stream: None,
            has_advanced: false,
            repeated_bytes: 0,
            total: String::new(),
            unread: Bytes::new(),
        };
        sequences.unread = sequences.next_letters().await?.unwrap_or_default();
        Ok(sequences)
    }

    /// Returns how many sequences of this length there are, whatever positions were asked for. The
    /// number is in decimal, because it may not fit in any integer type.
    pub fn total(&self) -> &str {
        &self.total
    }

    /// Returns the letters of the last sequence that has arrived, if any has, and how many more
    /// were asked for.
    pub(crate) fn progress(&self) -> Option<(&str, Option<u64>)> {
        match &self.request.start {
            Some(Start::StartAt(last)) if self.has_advanced => Some((last, self.request.limit)),
            // A stream that is being resumed has had its limit raised by one.
            Some(Start::StartAt(last)) if self.repeated_bytes > 0 => {
                Some((last, self.request.limit.map(|limit| limit - 1)))
            }
            _ => None,
        }
    }

    /// Returns the next sequence, or `None` after the last. It is safe to cancel.
    pub async fn next(&mut self) -> Result<Option<Vec<Throw>>, Error> {
        while self.unread.is_empty() {
            match self.next_letters().await? {
                Some(letters) => self.unread = letters,
                None => return Ok(None),
            }
        }
        let length = self.line_length().min(self.unread.len());
        let line = self.unread.split_to(length);
        match parse_line(&line) {
            Some(throws) if throws.len() == self.request.rounds() as usize => Ok(Some(throws)),
            _ => Err(Error::bad_answer("a sequence is not a line of letters")),
        }
    }

    /// Returns the next batch of sequences as lines of letters, or `None` after the last. A batch
    /// may be empty.
    pub(crate) async fn next_letters(&mut self) -> Result<Option<Bytes>, Error> {
        if !self.unread.is_empty() {
            return Ok(Some(mem::take(&mut self.unread)));
        }
        loop {
            let stream = match &mut self.stream {
                Some(stream) => stream,
                None => {
                    let stream = open_stream(&self.client, &self.request).await?;
                    self.stream.insert(stream)
                }
            };
            match stream.message().await {
                Ok(Some(batch)) => return Ok(Some(self.accept(batch))),
                Ok(None) => return Ok(None),
                Err(status) if self.has_advanced && is_broken_stream(&status) => {
                    self.prepare_to_resume();
                }
                Err(status) => return Err(self.client.error(status)),
            }
        }
    }

    /// Moves the point at which to resume past the sequences in `batch`, and takes them off the
    /// limit. Returns the batch's lines, without the one that a resumed stream repeats.
    fn accept(&mut self, mut batch: Batch) -> Bytes {
        let mut lines_from_last = batch.letters.rchunks_exact(self.line_length());
        if let Some(limit) = &mut self.request.limit {
            *limit = limit.saturating_sub(lines_from_last.len() as u64);
        }
        if let Some(last_line) = lines_from_last.next() {
            let sequence = String::from_utf8_lossy(last_line.trim_ascii_end());
            self.request.start = Some(Start::StartAt(sequence.into_owned()));
        }
        if self.total.is_empty() {
            self.total = batch.total;
        }

        let repeated_bytes = mem::take(&mut self.repeated_bytes).min(batch.letters.len());
        let new_letters = batch.letters.split_off(repeated_bytes);
        if !new_letters.is_empty() {
            self.has_advanced = true;
        }
        new_letters
    }

    /// Drops the broken stream. Its replacement starts at the last sequence that arrived, so that
    /// line is marked to be skipped, and the request's limit grows by one to make up for it.
    fn prepare_to_resume(&mut self) {
        self.stream = None;
        self.has_advanced = false;
        self.repeated_bytes = self.line_length();
        if let Some(limit) = &mut self.request.limit {
            *limit = limit.saturating_add(1);
        }
    }

    /// Returns the bytes in one line: a letter for each round, and a line feed.
    fn line_length(&self) -> usize {
        self.request.rounds() as usize + 1
    }
}

/// Calls `Enumerate` without the generated stub, so that the responses are decoded as `Batch`.
async fn open_stream(
    client: &Client,
    request: &v1::EnumerateRequest,
) -> Result<Streaming<Batch>, Error> {
    let call = || async {
        let mut grpc = Grpc::new(client.transport.clone());
        grpc.ready().await?;
        let request = Request::new(request.clone());
        let path = PathAndQuery::from_static(ENUMERATE_PATH);
        grpc.server_streaming(request, path, ProstCodec::default())
            .await
    };
    client.call(call).await
}

/// Whether a failed stream is worth resuming: the server is unavailable, or the error did not come
/// from the rps service, whose errors all have details. An error without details is a lost
/// connection, or the reset that a server sends when a stream goes unread, as it does while a pager
/// is left open.
fn is_broken_stream(status: &Status) -> bool {
    status.details().is_empty() || status.code() == Code::Unavailable
}

/// Returns the throws in a line of letters, or `None` if it has any other character.
fn parse_line(line: &[u8]) -> Option<Vec<Throw>> {
    let letters = line.trim_ascii_end();
    let mut throws = Vec::with_capacity(letters.len());
    for &letter in letters {
        throws.push(Throw::from_letter(letter.into())?);
    }
    Some(throws)
}
