//! The arena's log: one line of JSON for each match, holding all that a report needs.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read},
    path::{Path, PathBuf},
};

use rps_core::{Throw, Variant, text::printable};
use serde::{Deserialize, Serialize};

use super::{
    output_file::{OutputFile, RunStatus},
    tally::Tally,
};
use crate::cli::{
    console::{self, Failure},
    input::text_file,
};

/// Every serialized [`LogEntry`] begins with these bytes, which is how a log is told from other
/// files.
const LOG_SIGNATURE: &[u8] = br#"{"bots":"#;
const MAX_LINE_BYTES: usize = 1 << 20;

/// One match. Each array has an element for each seat.
///
/// Logs from earlier versions of `rps` may lack any key after `throws`.
#[derive(Serialize, Deserialize)]
pub(crate) struct LogEntry {
    pub(crate) bots: [String; 2],
    /// Which of this pair's matches it is, counted from 1.
    #[serde(rename = "match")]
    pub(crate) number: u32,
    /// The scores of the match by itself, in which a forfeit gives the opponent the rounds left.
    /// A report does not give those rounds to anyone.
    pub(crate) scores: [i64; 2],
    /// The reason for each seat's forfeit, if it forfeited.
    pub(crate) forfeits: [Option<String>; 2],
    /// Each seat's throws, as one letter for each finished round. If the match was forfeited, that
    /// happened in the round after the last letter.
    pub(crate) throws: [String; 2],
    #[serde(default)]
    pub(crate) error_output: [Vec<String>; 2],
    #[serde(default)]
    pub(crate) hints: [Option<String>; 2],
    /// Whether this match was played again for a seat, which then threw differently.
    #[serde(default)]
    pub(crate) unrepeatable: [bool; 2],
    /// The short names that tables show.
    pub(crate) labels: Option<[String; 2]>,
    #[serde(default)]
    pub(crate) programs: [Description; 2],
    /// Where each bot stands in the list of entrants, counted from 0.
    #[serde(default)]
    pub(crate) entrant_indexes: [usize; 2],
    pub(crate) tournament: Option<Settings>,
}

/// The tournament that a match belongs to.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Settings {
    /// The seed is a string, because many JSON readers round numbers past 2^53.
    pub(crate) seed: String,
    pub(crate) variant: Variant,
    pub(crate) rounds: u32,
    /// How many matches each pair plays.
    pub(crate) matches: u32,
    /// How many bots are ranked.
    pub(crate) entrants: usize,
    /// The names of the fixed opponents. If there are any, the entrants play only these.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) against: Vec<String>,
}

impl Settings {
    /// The settings may come from anyone's log, so this saturates rather than overflows.
    pub(crate) fn total_matches(&self) -> u64 {
        let entrants = self.entrants as u64;
        let pairs = match self.against.len() as u64 {
            0 => entrants.saturating_mul(entrants.saturating_sub(1)) / 2,
            opponents => entrants.saturating_mul(opponents),
        };
        pairs.saturating_mul(self.matches.into())
    }
}

/// What was run for an entrant. It is empty for a built-in bot or a command. Every text is safe to
/// show on a terminal.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Description {
    /// The file, by the name under which it was handed in.
    pub(crate) file: Option<String>,
    pub(crate) style: Option<String>,
    /// The choices that were made among a student's files, as sentences.
    pub(crate) notes: Vec<String>,
}

impl Description {
    /// Every line of the log repeats the notes, so a student with a great many gets only these.
    const MAX_NOTES: usize = 8;
    const MAX_NOTE_CHARACTERS: usize = 500;

    pub(crate) fn add_notes(&mut self, notes: impl IntoIterator<Item = String>) {
        for note in notes.into_iter().take(Self::MAX_NOTES) {
            let note: String = note.chars().take(Self::MAX_NOTE_CHARACTERS).collect();
            self.notes.push(printable(&note));
        }
    }

    /// The file and its style, as a phrase.
    pub(crate) fn program(&self) -> Option<String> {
        let file = self.file.as_ref()?;
        let style = self.style.as_ref()?;
        Some(format!("{file}, in the style of {style}"))
    }
}

impl LogEntry {
    /// The finished rounds, each with `seat`'s throw first.
    pub(crate) fn rounds(&self, seat: usize) -> Vec<[Throw; 2]> {
        let own = self.throws[seat].chars().filter_map(Throw::from_letter);
        let other = self.throws[1 - seat].chars().filter_map(Throw::from_letter);
        own.zip(other).map(|(own, other)| [own, other]).collect()
    }

    /// Counts the rounds of `seat` in a match of `length` rounds. If it forfeited, the rounds left
    /// are lost. If only its opponent did, they do not count.
    pub(super) fn tally(&self, seat: usize, length: u32) -> Tally {
        let mut tally = Tally::of(&self.rounds(seat));
        if self.forfeits[seat].is_some() {
            tally.lost += self.unplayed(length);
        }
        tally
    }

    fn unplayed(&self, length: u32) -> u64 {
        u64::from(length).saturating_sub(self.throws[0].len() as u64)
    }

    /// What [`Self::scores`] must be in a match of `length` rounds.
    pub(super) fn scores_by_throws(&self, length: u32) -> [i64; 2] {
        let lead = Tally::of(&self.rounds(0)).score();
        let unplayed = self.unplayed(length) as i64;
        let for_unplayed = |seat: usize| match self.forfeits[seat] {
            Some(_) => -unplayed,
            None => unplayed,
        };
        [lead + for_unplayed(0), -lead + for_unplayed(1)]
    }

    /// Says why this cannot be a match of a tournament with `settings`, if it cannot.
    pub(super) fn verify(&self, settings: &Settings) -> Result<(), String> {
        let played = self.throws[0].len();
        let length = settings.rounds as usize;
        let is_forfeited = self.forfeits.iter().any(Option::is_some);
        if played > length || is_forfeited != (played < length) {
            return Err(format!(
                "{played} rounds of {length} were played, which does not fit the forfeits"
            ));
        }
        let mut throws = self.throws.iter().flat_map(|letters| letters.chars());
        let is_allowed = |it| Throw::from_letter(it).is_some_and(|it| settings.variant.allows(it));
        if !throws.all(is_allowed) {
            return Err(format!("a throw is not {}", settings.variant.choices()));
        }
        let expected = self.scores_by_throws(settings.rounds);
        if self.scores != expected {
            let logged = self.scores;
            return Err(format!(
                "the scores are {logged:?}, but the throws give {expected:?}"
            ));
        }
        let are_fixed = self.bots.each_ref().map(|it| settings.against.contains(it));
        if !settings.against.is_empty() && are_fixed != [false, true] {
            return Err("this is not a match of an entrant against a fixed opponent".into());
        }
        Ok(())
    }

    /// Decodes and checks one line of a log. A blank line gives `None`.
    fn parse(line: &[u8]) -> Result<Option<Self>, String> {
        let text = text_file::read_from(line).map_err(|error| error.to_string())?;
        if text.trim().is_empty() {
            return Ok(None);
        }
        let mut entry: Self = serde_json::from_str(text.trim())
            .map_err(|error| format!("not a match of a --log ({error})"))?;
        let rounds = entry.rounds(0).len();
        if entry.throws.iter().any(|throws| throws.len() != rounds) {
            return Err("the throws are not two rows of letters of one length".into());
        }
        entry.escape_text();
        Ok(Some(entry))
    }

    /// Makes every text safe for a terminal, since a log may have come from anyone.
    fn escape_text(&mut self) {
        let mut texts: Vec<&mut String> = Vec::new();
        texts.extend(&mut self.bots);
        texts.extend(self.forfeits.iter_mut().flatten());
        texts.extend(self.error_output.iter_mut().flatten());
        texts.extend(self.labels.iter_mut().flatten());
        for program in &mut self.programs {
            texts.extend(&mut program.file);
            texts.extend(&mut program.style);
            texts.extend(&mut program.notes);
        }
        if let Some(settings) = &mut self.tournament {
            texts.extend(&mut settings.against);
            texts.push(&mut settings.seed);
        }
        for text in texts {
            *text = printable(text);
        }
        // A hint is the only text that keeps its line breaks.
        for hint in self.hints.iter_mut().flatten() {
            let lines: Vec<String> = hint.lines().map(printable).collect();
            *hint = lines.join("\n");
        }
    }
}

/// Gives each match of the log at `path` to `add`, which may refuse it with a reason.
///
/// A log can be far larger than `text_file` will read at once, so it is decoded a line at a time.
pub(crate) fn read(
    path: &Path,
    mut add: impl FnMut(&LogEntry) -> Result<(), String>,
) -> Result<(), Failure> {
    let flag = format!("--from {}", path.display());
    let unreadable = |error: io::Error| Failure::BadInput(format!("{flag}: {error}"));
    let mut file = BufReader::new(File::open(path).map_err(unreadable)?);
    let mut line = Vec::new();
    for number in 1u64.. {
        line.clear();
        let mut limited = (&mut file).take(MAX_LINE_BYTES as u64);
        let length = limited.read_until(b'\n', &mut line).map_err(unreadable)?;
        if length == 0 {
            break;
        }
        let refuse = |cause: String| Failure::BadInput(format!("{flag}: line {number}: {cause}"));
        // A run that was killed can leave half a line at the end of an otherwise good log.
        let is_cut_short = number > 1 && !line.ends_with(b"\n") && length < MAX_LINE_BYTES;
        match LogEntry::parse(&line) {
            Ok(Some(entry)) => add(&entry).map_err(refuse)?,
            Ok(None) => {}
            Err(_) if is_cut_short => {
                let note = format!("rps: {flag}: line {number} is cut short, and left out");
                console::note(printable(&note));
            }
            Err(cause) => return Err(refuse(cause)),
        }
    }
    Ok(())
}

/// A log that is being written.
pub(crate) struct Log {
    path: PathBuf,
    file: OutputFile,
}

impl Log {
    pub(crate) fn create(path: &Path) -> Result<Self, Failure> {
        let unusable =
            |error: io::Error| Failure::BadInput(format!("--log {}: {error}", path.display()));
        // Without this check, `--log *.py` would overwrite the first program that the shell's
        // wildcard matches.
        if is_another_kind_of_file(path).map_err(unusable)? {
            let cause = "the file exists and is not an earlier log, so it is left alone";
            return Err(unusable(io::Error::other(cause)));
        }
        Ok(Self {
            path: path.to_owned(),
            file: OutputFile::create(path).map_err(unusable)?,
        })
    }

    pub(crate) fn add(&mut self, entry: &LogEntry) -> Result<(), Failure> {
        let mut line = serde_json::to_vec(entry).map_err(io::Error::from)?;
        line.push(b'\n');
        self.file
            .write_all(&line)
            .map_err(|error| write_failure(&self.path, &error))
    }

    /// Ends the log. It replaces an earlier log of the same name only if the run is complete.
    pub(crate) fn close(self, status: RunStatus) -> Result<(), Failure> {
        self.file
            .close(status)
            .map_err(|error| write_failure(&self.path, &error))
    }
}

fn write_failure(path: &Path, error: &io::Error) -> Failure {
    Failure::Failed(format!("--log {}: {error}", path.display()))
}

/// Whether `path` is a file whose contents do not begin as a log does.
fn is_another_kind_of_file(path: &Path) -> io::Result<bool> {
    if !path.is_file() {
        return Ok(false);
    }
    let mut start = Vec::new();
    File::open(path)?
        .take(LOG_SIGNATURE.len() as u64)
        .read_to_end(&mut start)?;
    Ok(!LOG_SIGNATURE.starts_with(&start))
}
