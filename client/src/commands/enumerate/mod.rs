//! `rps enumerate`. It asks for letters, the cheapest encoding, and writes every format from them.

mod speller;

use clap::Args;
use http::uri::PathAndQuery;
use prost::bytes::Bytes;
use rps_core::{
    Throw, Variant,
    quantity::{parse_u32, parse_u64},
    text::printable,
};
use rps_proto::{
    build,
    v1::{self, enumerate_request::Start},
};
use speller::{Format, Speller};
use tonic::{Request, Status, Streaming, client::Grpc};
use tonic_prost::ProstCodec;

use crate::{
    connection::{Connection, Target},
    console,
    failure::Failure,
    throws,
};

const EXAMPLES: &str = "Examples:
  rps enumerate
  rps enumerate 40 --format letters | head
  rps enumerate 20 --offset 1e9 --limit 5 --format json
  rps enumerate 1000 --count";

#[derive(Args)]
#[command(after_help = EXAMPLES, allow_negative_numbers = true)]
pub(crate) struct Arguments {
    /// Throws in each sequence
    #[arg(default_value = "3", value_parser = parse_u32)]
    rounds: u32,

    /// Skip this many sequences
    #[arg(long, value_name = "K", value_parser = offset, conflicts_with = "start_at")]
    offset: Option<u64>,

    /// Begin with this sequence, such as rps
    #[arg(long, value_name = "SEQ")]
    start_at: Option<String>,

    /// Print at most this many sequences
    #[arg(long, value_name = "N", value_parser = parse_u64)]
    limit: Option<u64>,

    /// classic or lizard-spock
    #[arg(long, value_name = "V", default_value_t)]
    variant: Variant,

    /// Print only how many sequences these rounds have
    #[arg(long)]
    count: bool,

    /// How to write each sequence
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
}

fn offset(text: &str) -> Result<u64, String> {
    parse_u64(text).map_err(|error| format!("{error}; --start-at reaches any sequence"))
}

/// `EnumerateResponse` with its letters as bytes, which spares a copy and a check of their UTF-8.
#[derive(prost::Message)]
struct Batch {
    #[prost(string, tag = 1)]
    total: String,
    #[prost(bytes = "bytes", tag = 3)]
    letters: Bytes,
}

async fn batches(connection: &Connection, request: v1::EnumerateRequest) -> Result<Streaming<Batch>, Status> {
    let mut client = Grpc::new(connection.transport.clone());
    client.ready().await?;
    let path = PathAndQuery::from_static("/rps.v1.GameService/Enumerate");
    Ok(client.server_streaming(Request::new(request), path, ProstCodec::default()).await?.into_inner())
}

pub(crate) async fn run(arguments: Arguments, target: &Target) -> Result<(), Failure> {
    let start_at = arguments.start_at.as_deref().map(|list| letters_of(list, arguments.variant)).transpose()?;
    let mut request = build(|request: &mut v1::EnumerateRequest| {
        request.rounds = Some(arguments.rounds);
        request.set_variant(arguments.variant.into());
        request.start = start_at.map(Start::StartAt).or(arguments.offset.map(Start::Offset));
        request.limit = if arguments.count { Some(0) } else { arguments.limit };
        request.set_encoding(v1::Encoding::Letters);
    });
    let mut connection = target.connect().await?;
    let mut speller = Speller::new(arguments.format);
    let mut repeated_bytes = 0;
    loop {
        let explain = |status| connection.explain(status);
        let mut responses = batches(&connection, request.clone()).await.map_err(explain)?;
        let mut has_advanced = false;
        loop {
            let response = match responses.message().await {
                Ok(Some(response)) if arguments.count => return console::line(printable(&response.total)),
                Ok(Some(response)) => response,
                Ok(None) => return console::write(speller.closing().as_bytes()),
                // A server resets a stream that is not read, as when a pager is left open.
                Err(status) if has_advanced && status.details().is_empty() => break,
                Err(status) => return Err(explain(status)),
            };
            let letters = response.letters.get(std::mem::take(&mut repeated_bytes)..).unwrap_or_default();
            console::write(speller.spell(letters)?)?;
            has_advanced |= go_on_from_last(letters, &mut request);
        }
        // The server may be closing the old connection too.
        connection = target.connect_quietly().await?;
        repeated_bytes = arguments.rounds as usize + 1;
        request.limit = request.limit.map(|left| left.saturating_add(1));
    }
}

/// Makes `request` start with the last sequence of `letters`, and counts them off its limit.
fn go_on_from_last(letters: &[u8], request: &mut v1::EnumerateRequest) -> bool {
    let mut lines = letters.rchunks_exact(request.rounds() as usize + 1);
    request.limit = request.limit.map(|left| left.saturating_sub(lines.len() as u64));
    let Some(last) = lines.next() else { return false };
    request.start = Some(Start::StartAt(String::from_utf8_lossy(last.trim_ascii_end()).into_owned()));
    true
}

fn letters_of(list: &str, variant: Variant) -> Result<String, Failure> {
    let letters = throws::parse(list)
        .and_then(|typed| typed.iter().map(|typed| typed.within(variant).map(Throw::letter)).collect());
    letters.map_err(|error| Failure::BadInput(format!("--start-at: {error}")))
}
