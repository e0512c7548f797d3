//! The ways a command can end early, and their exit statuses.

use std::{fmt::Display, io, process::ExitCode};

use rps_core::text::printable;

use crate::console;

pub(crate) const INTERRUPTED: u8 = 130;

#[derive(Debug, PartialEq)]
pub(crate) enum Failure {
    Failed(String),
    /// The server broke a commitment or a rule.
    Unfair(String),
    BadInput(String),
    Interrupted,
    /// Whoever was reading the output has seen enough.
    ClosedPipe,
}

impl Failure {
    pub(crate) fn bad_input(cause: impl Display) -> Self {
        Self::BadInput(cause.to_string())
    }

    /// The server sent something that the protocol does not allow.
    pub(crate) fn bad_answer(cause: impl Display) -> Self {
        Self::Failed(format!("the server's answer makes no sense: {cause}"))
    }

    /// What to tell the user, if anything.
    pub(crate) fn message(&self) -> Option<String> {
        match self {
            Self::Failed(cause) | Self::BadInput(cause) => Some(printable(cause)),
            Self::Unfair(fault) => Some(format!("UNFAIR PLAY in {fault}. Do not trust this server.")),
            Self::Interrupted | Self::ClosedPipe => None,
        }
    }

    pub(crate) fn report(self) -> ExitCode {
        if let Some(message) = self.message() {
            console::note(format_args!("rps: {message}"));
        }
        ExitCode::from(match self {
            Self::ClosedPipe => 0,
            Self::Failed(_) | Self::Unfair(_) => 1,
            Self::BadInput(_) => 2,
            Self::Interrupted => INTERRUPTED,
        })
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::ClosedPipe,
            _ => Self::Failed(error.to_string()),
        }
    }
}
