//! `rps enumerate`, which prints every sequence of throws of a given length.

use clap::Args;
use rps_core::{
    Throw, Variant,
    quantity::{parse_u32, parse_u64},
    text::printable,
};
use rps_proto::v1::enumerate_request::Start;

use crate::{
    cli::{
        console::{self, Failure},
        display::sequences::{Format, Speller},
        input::throw_list,
        settings::Target,
    },
    compute::Sequences,
    connection::Error,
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
    #[arg(long, value_name = "K", value_parser = parse_offset, conflicts_with = "start_at")]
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

    /// Print the number of sequences of throws, instead of listing them
    #[arg(long)]
    count: bool,

    /// How to write each sequence
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
}

fn parse_offset(text: &str) -> Result<u64, String> {
    parse_u64(text).map_err(|error| format!("{error}; --start-at reaches any sequence"))
}

pub(crate) async fn run(arguments: Arguments, target: &Target) -> Result<(), Failure> {
    let variant = arguments.variant;
    let rounds = arguments.rounds;
    let start = match &arguments.start_at {
        Some(list) => Start::StartAt(start_letters(list, variant)?),
        None => Start::Offset(arguments.offset.unwrap_or(0)),
    };
    // The server's answer always begins with the total, so counting asks for no sequences.
    let limit = if arguments.count {
        Some(0)
    } else {
        arguments.limit
    };

    let client = target.connect().await?;
    let opened = Sequences::open(&client, variant, rounds, start, limit).await;
    let mut sequences = opened.map_err(Failure::of_computing)?;
    if arguments.count {
        return console::line(printable(sequences.total()));
    }

    let mut speller = Speller::new(arguments.format, rounds as usize);
    console::enlarge_pipe();
    let ending = loop {
        match sequences.next_letters().await {
            Ok(Some(letters)) => speller.spell(&letters, console::write)?,
            Ok(None) => break Ok(()),
            Err(error) if error.is_over_budget() => break cut_off(error, &sequences, variant),
            Err(error) => return Err(error.into()),
        }
    };
    console::write(speller.closing().as_bytes())?;
    ending
}

/// The failure of an enumeration that a budget has stopped, with the flags that list the rest.
fn cut_off(error: Error, sequences: &Sequences, variant: Variant) -> Result<(), Failure> {
    let Some((last, limit)) = sequences.progress() else {
        return Err(Failure::of_computing(error));
    };
    let next = sequence_after(last, variant);
    let (Some(next), None | Some(1..)) = (next, limit) else {
        return Ok(());
    };
    let mut flags = format!("--start-at {next}");
    if let Some(limit) = limit {
        flags += &format!(" --limit {limit}");
    }
    Err(Failure::cut_off(&error, &flags))
}

/// The letters of the sequence that follows `letters`, or `None` if that is the very last.
fn sequence_after(letters: &str, variant: Variant) -> Option<String> {
    let alphabet: Vec<char> = variant.throws().iter().map(|it| it.letter()).collect();
    let mut letters: Vec<char> = letters.chars().collect();
    for index in (0..letters.len()).rev() {
        let position = alphabet.iter().position(|&it| it == letters[index])?;
        if let Some(&next) = alphabet.get(position + 1) {
            letters[index] = next;
            return Some(letters.into_iter().collect());
        }
        letters[index] = alphabet[0];
    }
    None
}

/// Converts the list of throws in `--start-at` to the letters that the server takes.
fn start_letters(list: &str, variant: Variant) -> Result<String, Failure> {
    let bad_input = |error| Failure::BadInput(format!("--start-at: {error}"));
    let throws = throw_list::parse(list).map_err(bad_input)?;
    throw_list::check(throws.iter().copied(), 0, variant).map_err(bad_input)?;
    Ok(throws.into_iter().map(Throw::letter).collect())
}
