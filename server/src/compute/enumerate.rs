//! `Enumerate`. A batch is made only when the transport asks for one, so memory stays constant.

use std::iter;

use futures_util::{Stream, StreamExt, stream};
use rps_core::{
    Throw,
    enumerate::{self, Sequences},
    quantity::format_count,
};
use rps_proto::{
    build,
    v1::{self, Encoding, enumerate_request::Start},
};
use tokio::task::yield_now;
use tonic::Status;

use crate::{
    admission::{Caller, Limits},
    config::Config,
    errors,
    metrics::Metrics,
};

const DEFAULT_ROUNDS: u32 = 3;
/// A message for each sequence takes far longer to make than its letters, and rounds wait meanwhile.
const LETTERS_PER_BATCH_OF_THROWS: usize = 4 * 1024;

pub(crate) fn responses(
    request: &v1::EnumerateRequest,
    caller: Caller,
    config: &Config,
    limits: &Limits,
    metrics: &Metrics,
) -> Result<impl Stream<Item = Result<v1::EnumerateResponse, Status>> + use<>, Status> {
    let variant = errors::read_variant(request.variant)?;
    let rounds = request.rounds.unwrap_or(DEFAULT_ROUNDS);
    if rounds > config.max_enumerate_rounds {
        let limit = format_count(config.max_enumerate_rounds.into());
        return Err(errors::over_limit("rounds", limit, "--max-enumerate-rounds"));
    }
    let encoding = Encoding::try_from(request.encoding).map_err(|_| {
        errors::invalid(
            "encoding",
            format_args!("{} is unknown; use ENCODING_THROWS or ENCODING_LETTERS", request.encoding),
        )
    })?;
    let mut sequences = match &request.start {
        Some(Start::StartAt(letters)) => {
            Sequences::from_letters(variant, rounds, letters).map_err(|error| errors::invalid("start_at", error))?
        }
        &Some(Start::Offset(offset)) => Sequences::from_offset(variant, rounds, offset),
        _ => Sequences::from_offset(variant, rounds, 0),
    };
    if let Some(limit) = request.limit {
        sequences = sequences.limited_to(limit);
    }

    let longest = if encoding == Encoding::Letters { usize::MAX } else { LETTERS_PER_BATCH_OF_THROWS };
    let (permit, sent) = (limits.enumerations.take(caller)?, metrics.enumerated_sequences.clone());
    let mut batches = iter::from_fn(move || {
        let (lines, _held) = (sequences.next_batch(longest)?, &permit);
        sent.inc_by((lines.len() / (rounds as usize + 1)) as u64);
        Some(encode(lines, encoding))
    });
    let mut first = batches.next().unwrap_or_default();
    first.total = enumerate::total(variant, rounds);
    let rest = stream::unfold(batches, |mut batches| async {
        // A fast reader never makes this stream wait, so it gives other calls their turn itself.
        yield_now().await;
        Some((batches.next()?, batches))
    });
    Ok(stream::iter([first]).chain(rest).map(Ok))
}

fn encode(lines: &str, encoding: Encoding) -> v1::EnumerateResponse {
    let sequence = |line: &str| {
        let throws = line.chars().filter_map(Throw::from_letter).map(|throw| i32::from(v1::Throw::from(throw)));
        build(|sequence: &mut v1::Sequence| sequence.throws = throws.collect())
    };
    build(|response: &mut v1::EnumerateResponse| match encoding {
        Encoding::Letters => response.letters = lines.to_owned(),
        _ => response.sequences = lines.lines().map(sequence).collect(),
    })
}
