//! The two ways that work goes wrong.

use std::{error::Error, fmt::Display};

use tonic::Status;

use crate::connection::root_cause;

#[derive(Debug)]
pub(super) enum Setback {
    Error(Status),
    WrongAnswer(String),
}

impl Setback {
    pub(super) fn wrong(fault: impl Display) -> Self {
        Self::WrongAnswer(fault.to_string())
    }

    pub(super) fn unless(holds: bool, fault: &str) -> Result<(), Self> {
        if holds { Ok(()) } else { Err(Self::wrong(fault)) }
    }
}

impl From<Status> for Setback {
    fn from(status: Status) -> Self {
        Self::Error(status)
    }
}

pub(super) fn cause_of(status: &Status) -> String {
    status.source().map_or_else(|| status.message().to_owned(), root_cause)
}
