//! The ways in which a program can fail to throw, in words for its author.

use std::{fmt, process::ExitStatus, time::Duration};

use rps_core::{
    Variant,
    quantity::{format_count, format_duration, format_size},
    text::quoted,
};

use super::sandbox::{MAX_DISK_BYTES, MAX_FILES, MAX_TASKS};

/// A Unix shell exits with this status when a command's file is not executable.
const NOT_EXECUTABLE: i32 = 126;
/// A Unix shell exits with this status when it cannot find a command.
const NOT_FOUND: i32 = 127;

/// Why a program gave no throw. A fault displays as a phrase to put after the program's name, such
/// as "gave no throw within 2s".
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Fault {
    /// The program's output ended. The status is `None` if the program is still running.
    Ended(Option<ExitStatus>),
    /// The program printed no throw for this long.
    Silent(Duration),
    /// The program printed a line that is not one of the variant's throws.
    Nonsense { line: String, variant: Variant },
    /// The program printed this many bytes without completing a line that is not blank.
    Endless { bytes: usize },
    /// The program was killed for using too much of the machine.
    Exceeded(Excess),
}

/// A limit that a program passed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
pub(crate) enum Excess {
    /// The program held more than this many bytes.
    Memory(u64),
    Disk,
    Tasks,
}

impl Fault {
    /// The likeliest remedy, whatever language the program is written in.
    pub(crate) fn hint(&self) -> Option<&'static str> {
        match self {
            Self::Ended(None) => None,
            Self::Ended(Some(status)) => match status.code() {
                Some(0) => Some("Keep throwing until the input ends: one run plays a whole match."),
                Some(NOT_EXECUTABLE) => {
                    Some("Make the file executable, or name the command that runs it.")
                }
                Some(NOT_FOUND) => {
                    Some("A command was not found: check its spelling, and that it is installed.")
                }
                _ => None,
            },
            Self::Silent(_) => Some(
                "Print a throw before you read one, end the line, and flush the output\n\
                 (in Python, print(throw, flush=True)). --turn-time allows more time.",
            ),
            Self::Nonsense { .. } | Self::Endless { .. } => {
                Some("Print one throw on each line, and anything else to standard error.")
            }
            Self::Exceeded(Excess::Memory(_)) => {
                Some("Look for a list that grows without end. --memory allows more.")
            }
            Self::Exceeded(Excess::Disk) => Some("Write less: no file outlasts its match."),
            Self::Exceeded(Excess::Tasks) => Some("Look for a loop that keeps starting them."),
        }
    }

    /// The hint as indented lines, or an empty string if there is no hint.
    pub(crate) fn advice(&self) -> String {
        indented_details(&[], self.hint())
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ended(None) => write!(f, "closed its output before the match was over"),
            Self::Ended(Some(status)) if status.success() => {
                write!(f, "exited before the match was over")
            }
            Self::Ended(Some(status)) => write!(f, "crashed ({status})"),
            Self::Silent(waited) => write!(f, "gave no throw within {}", format_duration(*waited)),
            Self::Nonsense { line, variant } => {
                let line = quoted(line);
                write!(f, "printed {line}, which is not {}", variant.choices())
            }
            Self::Endless { bytes } => {
                let bytes = format_count(*bytes as u64);
                write!(
                    f,
                    "printed {bytes} bytes without finishing a line with a throw"
                )
            }
            Self::Exceeded(Excess::Memory(bytes)) => {
                write!(f, "used over {} of memory", format_size(*bytes))
            }
            Self::Exceeded(Excess::Disk) => {
                let bytes = format_size(MAX_DISK_BYTES);
                let files = format_count(MAX_FILES as u64);
                write!(f, "kept over {bytes} or {files} files on disk, or hid some")
            }
            Self::Exceeded(Excess::Tasks) => {
                write!(f, "ran over {MAX_TASKS} processes or threads")
            }
        }
    }
}

/// The fault for which a program was stopped, with what it last wrote to standard error.
#[derive(Clone, Debug)]
pub(crate) struct Forfeit {
    pub(crate) fault: Fault,
    /// The last lines of error output, escaped so that they are safe to show on a terminal.
    pub(crate) error_output: Vec<String>,
    /// More of the end of the error output, as it was written.
    pub(crate) raw_errors: String,
}

impl Forfeit {
    /// The error output and the hint, as indented lines to print under the fault.
    pub(crate) fn details(&self) -> String {
        indented_details(&self.error_output, self.fault.hint())
    }
}

/// Lays out a program's error output, with a bar before each line, and then a hint.
pub(crate) fn indented_details(error_output: &[String], hint: Option<&str>) -> String {
    let mut details = String::new();
    for line in error_output {
        details += &format!("  | {line}\n");
    }
    for line in hint.unwrap_or_default().lines() {
        details += &format!("  {line}\n");
    }
    details
}
