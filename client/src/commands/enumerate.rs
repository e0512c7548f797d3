//! `rps enumerate`. It asks for letters, the cheapest encoding, and writes every format from them.

use clap::{Args, ValueEnum};
use rps_core::{
    Throw, Variant,
    quantity::{parse_u32, parse_u64},
    text::printable,
};
use rps_proto::{
    build,
    v1::{self, enumerate_request::Start},
};

use crate::{connection::Target, console, failure::Failure, throws};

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

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum Format {
    /// rock rock paper
    #[default]
    Words,
    /// rrp
    Letters,
    /// One array of arrays of names
    Json,
    /// A row of names for each sequence, with no header
    Csv,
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
        let mut responses = connection.game().enumerate(request.clone()).await.map_err(explain)?.into_inner();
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
            let letters = response.letters.as_bytes().get(std::mem::take(&mut repeated_bytes)..).unwrap_or_default();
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

/// Rewrites lines of letters in a format.
struct Speller {
    format: Format,
    /// For each letter's byte, its name and the separator that follows.
    names: [Vec<u8>; 256],
    text: Vec<u8>,
    any_written: bool,
}

impl Speller {
    fn new(format: Format) -> Self {
        let mut names = [const { Vec::new() }; 256];
        for throw in Variant::LizardSpock.throws() {
            names[throw.letter() as usize] = match format {
                Format::Json => format!("\"{throw}\",").into(),
                Format::Csv => format!("{throw},").into(),
                _ => format!("{throw} ").into(),
            };
        }
        Self { format, names, text: Vec::new(), any_written: false }
    }

    fn spell<'a>(&'a mut self, letters: &'a [u8]) -> Result<&'a [u8], Failure> {
        // No early exit, so that the check is vectorised.
        let is_text = letters.iter().fold(true, |all, byte| all & (byte.is_ascii_lowercase() | (*byte == b'\n')));
        if !is_text || letters.last().is_some_and(|&last| last != b'\n') {
            return Err(Failure::bad_answer("a batch is not whole lines of letters"));
        }
        if self.format == Format::Letters {
            return Ok(letters);
        }
        let json = self.format == Format::Json;
        self.text.clear();
        for line in letters.split_inclusive(|&byte| byte == b'\n') {
            if json {
                self.text.extend_from_slice(if self.any_written { b",\n[" } else { b"[\n[" });
            }
            let line = &line[..line.len() - 1];
            for &letter in line {
                match &self.names[usize::from(letter)][..] {
                    [] => return Err(Failure::bad_answer("a batch has a letter that is no throw")),
                    name => self.text.extend_from_slice(name),
                }
            }
            if !line.is_empty() {
                self.text.pop();
            }
            self.text.push(if json { b']' } else { b'\n' });
            self.any_written = true;
        }
        Ok(&self.text)
    }

    fn closing(&self) -> &'static str {
        match (self.format, self.any_written) {
            (Format::Json, true) => "\n]\n",
            (Format::Json, false) => "[]\n",
            _ => "",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_batch_that_is_not_throws_never_reaches_the_terminal() {
        assert!(Speller::new(Format::Letters).spell(b"r\x1b[2J\n").is_err());
        assert!(Speller::new(Format::Words).spell(b"rx\n").is_err());
        assert!(Speller::new(Format::Csv).spell(b"rp").is_err());
    }
}
