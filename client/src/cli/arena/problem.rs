//! Why a program forfeited or could not start, in words for its author.

use std::io;

use rps_core::text::printable;
use serde::Serialize;

use crate::cli::program::indented_details;

/// A verdict on a program. Every field is safe to show on a terminal.
#[derive(Clone, Serialize)]
pub(crate) struct Problem {
    /// A phrase to put after the word "it", such as "is an empty folder".
    pub(crate) reason: String,
    pub(crate) error_output: Vec<String>,
    pub(crate) hint: Option<String>,
}

impl Problem {
    pub(crate) fn new(reason: &str, hint: &str) -> Self {
        Self {
            reason: printable(reason),
            error_output: Vec::new(),
            hint: Some(hint.to_owned()),
        }
    }

    /// Adds to the reason where the program failed, such as "line 3 of bot.py", if that is known.
    pub(crate) fn at(mut self, place: Option<String>) -> Self {
        if let Some(place) = place {
            self.reason += &format!(", at {}", printable(&place));
        }
        self
    }

    /// The error output and the hint, as indented lines to print under the reason.
    pub(crate) fn details(&self) -> String {
        indented_details(&self.error_output, self.hint.as_deref())
    }
}

impl From<io::Error> for Problem {
    fn from(error: io::Error) -> Self {
        Self {
            reason: printable(&format!("could not be prepared: {error}")),
            error_output: Vec::new(),
            hint: None,
        }
    }
}
