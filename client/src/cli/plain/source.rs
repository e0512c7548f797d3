//! Where a player's throws come from: the keyboard, a pipe, a list or a program.
//!
//! Standard input is read on a thread of its own, because a read cannot be cancelled.

use std::{
    collections::VecDeque,
    io::{self, BufRead, IsTerminal, Read},
    ops::ControlFlow,
    path::Path,
    thread,
    time::Duration,
};

use rps_core::{Throw, Variant, text::quoted};
use rps_proto::v1::{self, TournamentState};
use tokio::{sync::mpsc, time::timeout};

use super::program_source::ProgramSource;
use crate::{
    cli::{
        console::{Failure, counted},
        input::{
            text_file,
            throw_list::{self, InvalidList},
            throw_stream,
        },
    },
    session::{Event, tournament::is_free_for_all},
};

const MAX_TYPED_LINE_BYTES: u64 = 64 * 1024;
/// How many lines of either kind a host who plays may type ahead, before the other kind waits.
const MAX_LINES_AHEAD: usize = 256;
/// When the match ends, how long to wait for more throws on piped input, in order to warn that some
/// were left unplayed.
const LEFTOVER_WAIT: Duration = Duration::from_millis(20);

/// What the player did when asked for a throw.
pub(super) enum Choice {
    Throw(Throw),
    Resign,
    /// The typed line was no throw. This says what was wrong with it, unless it was blank.
    AskAgain(Option<String>),
}

pub(crate) struct Source {
    /// The throws that have been read and not yet played.
    ready: VecDeque<Throw>,
    feed: Feed,
    /// How many throws have been taken from `ready`, so that an error can give a throw's position.
    taken: u64,
}

/// Where more throws come from, once those that were already read have been played.
enum Feed {
    /// No more throws come, since a list is read whole at the start.
    List,
    /// Batches of throws, or the reason why the rest cannot be read.
    Pipe(mpsc::Receiver<Result<Vec<Throw>, String>>),
    /// Typed lines.
    Keyboard(mpsc::Receiver<String>),
    Program(Box<ProgramSource>),
}

impl Source {
    fn new(ready: Vec<Throw>, feed: Feed) -> Self {
        Self {
            ready: ready.into(),
            feed,
            taken: 0,
        }
    }

    /// The source of a watcher or a host, who throws nothing.
    pub(super) fn none() -> Self {
        Self::new(Vec::new(), Feed::List)
    }

    /// The throws of `--throws`.
    pub(crate) fn list(text: &str) -> Result<Self, Failure> {
        match throw_list::parse(text) {
            Ok(throws) => Ok(Self::new(throws, Feed::List)),
            Err(error) => Err(Failure::BadInput(format!("--throws: {error}"))),
        }
    }

    /// The throws of `--throws-file`, which is read whole. The path `-` is standard input.
    pub(crate) fn file(path: &Path) -> Result<Self, Failure> {
        match read_list_file(path) {
            Ok(throws) => Ok(Self::new(throws, Feed::List)),
            Err(cause) => {
                let path = path.display();
                Err(Failure::BadInput(format!("--throws-file {path}: {cause}")))
            }
        }
    }

    /// The throws of `--program`. The system's shell runs `command` when the match starts.
    pub(crate) fn program(command: &str) -> Self {
        let program = Box::new(ProgramSource::new(command));
        Self::new(Vec::new(), Feed::Program(program))
    }

    /// The keyboard if standard input is a terminal, and otherwise the pipe.
    pub(super) fn standard_input() -> Self {
        let feed = if io::stdin().is_terminal() {
            Feed::Keyboard(typed_lines())
        } else {
            Feed::Pipe(piped_throws())
        };
        Self::new(Vec::new(), feed)
    }

    /// Shares standard input between a tournament's host and their throws. The source gets the
    /// lines that are lists of throws, and all other lines are returned beside it.
    pub(super) fn among_commands() -> (Self, mpsc::Receiver<String>) {
        let (command_sender, commands) = mpsc::channel(MAX_LINES_AHEAD);
        let (line_sender, lines) = mpsc::channel(MAX_LINES_AHEAD);
        let (batch_sender, batches) = mpsc::channel(MAX_LINES_AHEAD);
        let is_terminal = io::stdin().is_terminal();
        thread::spawn(move || {
            while let Some(line) = read_typed_line() {
                let is_sent = match throw_list::parse(&line) {
                    Ok(_) if is_terminal => line_sender.blocking_send(line).is_ok(),
                    Ok(throws) => batch_sender.blocking_send(Ok(throws)).is_ok(),
                    Err(_) => command_sender.blocking_send(line).is_ok(),
                };
                if !is_sent {
                    break;
                }
            }
        });
        let feed = if is_terminal {
            Feed::Keyboard(lines)
        } else {
            Feed::Pipe(batches)
        };
        (Self::new(Vec::new(), feed), commands)
    }

    pub(super) fn is_keyboard(&self) -> bool {
        matches!(self.feed, Feed::Keyboard(_))
    }

    /// Whether the next throw has yet to be typed.
    pub(super) fn needs_prompt(&self) -> bool {
        self.is_keyboard() && self.ready.is_empty()
    }

    /// How many throws there are, if they are a list.
    pub(crate) fn list_length(&self) -> Option<u32> {
        match self.feed {
            Feed::List => Some(self.ready.len().try_into().unwrap_or(u32::MAX)),
            _ => None,
        }
    }

    /// Checks that `variant` allows all the throws that are known so far.
    pub(crate) fn check(&self, variant: Variant) -> Result<(), InvalidList> {
        throw_list::check(self.ready.iter().copied(), self.taken, variant)
    }

    /// Checks that these throws can be played in `tournament`.
    pub(crate) fn check_for_tournament(&self, tournament: &TournamentState) -> Result<(), Failure> {
        if matches!(self.feed, Feed::Program(_)) && is_free_for_all(tournament) {
            return Err(Failure::bad_input(
                "--program cannot enter a free-for-all: a program is told one opponent's throws, \
                 and here everyone is the opponent; use --throws, or pipe throws in and read --json",
            ));
        }
        let variant = v1::Variant::read(tournament.variant)?;
        self.check(variant).map_err(Failure::bad_input)
    }

    /// Waits for the player's choice in the open round. This is cancel safe.
    pub(super) async fn next(&mut self, variant: Variant) -> Result<Choice, Failure> {
        loop {
            if let Some(throw) = self.ready.pop_front() {
                throw_list::check([throw], self.taken, variant).map_err(Failure::bad_input)?;
                self.taken += 1;
                return Ok(Choice::Throw(throw));
            }
            let throws = match &mut self.feed {
                Feed::List => return Err(self.too_few_throws()),
                Feed::Program(program) => return Ok(Choice::Throw(program.next_throw().await?)),
                Feed::Pipe(batches) => match batches.recv().await {
                    Some(batch) => batch.map_err(Failure::BadInput)?,
                    None => return Err(self.too_few_throws()),
                },
                Feed::Keyboard(lines) => match read_answer(lines.recv().await, variant) {
                    Answer::Throws(throws) => throws,
                    // Standard input has stopped being a terminal, so its window was closed. That
                    // ends the input as Ctrl-D does, but must not resign the match.
                    _ if !io::stdin().is_terminal() => return Err(Failure::Interrupted),
                    Answer::Resign => return Ok(Choice::Resign),
                    Answer::Blank => return Ok(Choice::AskAgain(None)),
                    Answer::Invalid(complaint) => return Ok(Choice::AskAgain(Some(complaint))),
                },
            };
            self.ready.extend(throws);
        }
    }

    fn too_few_throws(&self) -> Failure {
        let throws = counted(self.taken, "throw");
        Failure::BadInput(format!(
            "too few throws: the match is not over after {throws}"
        ))
    }

    /// Tells the source of throws about an event of its match. A list is checked against the
    /// match's variant. A user's program is started, told each of the opponent's throws, and ended.
    pub(super) async fn observe(&mut self, event: &Event) -> Result<(), Failure> {
        match (&mut self.feed, event) {
            // A player who joins a match learns its variant only now.
            (Feed::List, Event::Started(started)) => {
                self.check(started.variant).map_err(Failure::bad_input)?;
            }
            (Feed::Program(program), Event::Started(started)) => {
                program.start(started.variant, started.length)?;
            }
            (Feed::Program(program), Event::Round(round)) => program.tell(round.theirs),
            (Feed::Program(program), Event::Finished(_)) => program.finish().await,
            _ => {}
        }
        Ok(())
    }

    /// Whether a list or a pipe still has throws that the finished match did not use.
    pub(super) async fn has_leftovers(&mut self) -> bool {
        match &mut self.feed {
            Feed::Keyboard(_) => false,
            Feed::Pipe(batches) if self.ready.is_empty() => {
                let batch = timeout(LEFTOVER_WAIT, batches.recv()).await;
                matches!(batch, Ok(Some(_)))
            }
            _ => !self.ready.is_empty(),
        }
    }

    /// Drops any throws that were typed ahead, and waits for a line. Anything but a yes is a no.
    pub(super) async fn says_yes(&mut self) -> bool {
        self.ready.clear();
        let Feed::Keyboard(lines) = &mut self.feed else {
            return false;
        };
        let line = lines.recv().await.unwrap_or_default();
        matches!(line.trim().to_ascii_lowercase().as_str(), "y" | "yes")
    }
}

fn read_list_file(path: &Path) -> Result<Vec<Throw>, String> {
    let text = if path == "-" {
        text_file::read_from(io::stdin())
    } else {
        text_file::read(path)
    };
    let text = text.map_err(|error| error.to_string())?;
    throw_list::parse(&text).map_err(|error| error.to_string())
}

/// Starts a thread that reads throws from standard input, only as fast as they are received.
fn piped_throws() -> mpsc::Receiver<Result<Vec<Throw>, String>> {
    let (sender, batches) = mpsc::channel(1);
    thread::spawn(move || {
        let deliver = |throws| match sender.blocking_send(Ok(throws)) {
            Ok(()) => ControlFlow::Continue(()),
            Err(_) => ControlFlow::Break(()),
        };
        if let Err(cause) = throw_stream::read_list(io::stdin(), deliver) {
            let _ = sender.blocking_send(Err(cause));
        }
    });
    batches
}

/// Starts a thread that reads lines from standard input. The channel closes at the end of the
/// input.
pub(super) fn typed_lines() -> mpsc::Receiver<String> {
    let (sender, lines) = mpsc::channel(1);
    thread::spawn(move || {
        while let Some(line) = read_typed_line() {
            if sender.blocking_send(line).is_err() {
                break;
            }
        }
    });
    lines
}

fn read_typed_line() -> Option<String> {
    let mut input = io::stdin().lock().take(MAX_TYPED_LINE_BYTES);
    let mut line = Vec::new();
    match input.read_until(b'\n', &mut line) {
        Ok(0) | Err(_) => None,
        Ok(_) => Some(String::from_utf8_lossy(&line).into_owned()),
    }
}

/// What a line that was typed at the prompt means.
enum Answer {
    Throws(Vec<Throw>),
    Resign,
    Blank,
    /// The line is neither throws nor a command, and this tells the player so.
    Invalid(String),
}

/// Reads a typed line. `None` is the end of the input, as after Ctrl-D, which resigns.
fn read_answer(line: Option<String>, variant: Variant) -> Answer {
    let Some(line) = line else {
        return Answer::Resign;
    };
    let line = line.trim();
    if matches!(line.to_ascii_lowercase().as_str(), "q" | "quit" | "resign") {
        return Answer::Resign;
    }
    match throw_list::parse(line) {
        Ok(throws) if throws.is_empty() => Answer::Blank,
        Ok(throws) if throws.iter().all(|&throw| variant.allows(throw)) => Answer::Throws(throws),
        _ => Answer::Invalid(format!(
            "{} is not a throw here. Type {}, or q to give up.",
            quoted(line),
            variant.choices()
        )),
    }
}
