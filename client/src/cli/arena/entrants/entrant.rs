//! One participant in the arena, and what the tournament has learned about it so far.

use std::sync::{
    Mutex, MutexGuard, PoisonError,
    atomic::{AtomicBool, Ordering},
};

use rps_core::{Throw, text::printable};

use super::launch::Launch;
use crate::cli::{
    arena::{log::Description, problem::Problem},
    program::Fault,
};

/// A program whose every first turn has timed out is no longer started after this many matches. It
/// forfeits the rest at once, so that the tournament does not wait for it each time.
const MAX_SILENT_STARTS: u32 = 3;

pub(crate) struct Entrant {
    /// The name is unique in its tournament, and safe to show on a terminal.
    pub(crate) name: String,
    /// The part of the name that tells this entrant from the others, for tables.
    pub(crate) label: String,
    pub(crate) kind: Kind,
    pub(crate) description: Description,
    /// Whether the entrant is a student's work from `--class`.
    pub(crate) is_in_class: bool,
    /// What the entrant has done in every match that has ended.
    latest: Mutex<History>,
    /// The history as it was at [`Self::settle`]. Only this decides how a match is played, since
    /// the order in which matches end differs from run to run.
    settled: Mutex<History>,
    is_replayed: AtomicBool,
}

pub(crate) enum Kind {
    /// One of the built-in bots, by name.
    BuiltIn(String),
    Program(Box<Launch>),
    /// A program that cannot be started, and so forfeits every match.
    Unfit(Problem),
}

#[derive(Clone, Copy, Default)]
struct History {
    has_thrown: bool,
    /// Whether the first turn of any match has ended before its time limit, with a throw, with
    /// other output or with a crash.
    has_answered: bool,
    /// In how many matches the entrant's first turn has timed out.
    silent_starts: u32,
    has_timed_out: bool,
}

fn lock(history: &Mutex<History>) -> MutexGuard<'_, History> {
    history.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Entrant {
    pub(super) fn new(name: &str, kind: Kind) -> Self {
        let name = printable(name);
        Self {
            label: name.clone(),
            name,
            kind,
            description: Description::default(),
            is_in_class: false,
            latest: Mutex::default(),
            settled: Mutex::default(),
            is_replayed: AtomicBool::new(false),
        }
    }

    pub(crate) fn built_in(name: &str) -> Self {
        Self::new(&name.to_ascii_lowercase(), Kind::BuiltIn(name.to_owned()))
    }

    /// A bot that makes the throws of `letters` under this entrant's name, which keeps the seeds of
    /// its matches the same.
    pub(crate) fn stand_in(&self, letters: &str) -> Self {
        Self {
            name: self.name.clone(),
            ..Self::built_in(&format!("script:{letters}"))
        }
    }

    /// Returns true once for a program, and never for a built-in bot, which always repeats.
    pub(crate) fn claim_replay(&self) -> bool {
        matches!(self.kind, Kind::Program(_)) && !self.is_replayed.swap(true, Ordering::Relaxed)
    }

    /// Records how the entrant's part in a match went, so that the arena can stop waiting for a
    /// program that always times out.
    pub(crate) fn record(&self, rounds: &[[Throw; 2]], fault: Option<&Fault>) {
        let has_timed_out = matches!(fault, Some(Fault::Silent(_)));
        let mut history = lock(&self.latest);
        history.has_thrown |= !rounds.is_empty() || fault.is_none();
        history.has_timed_out |= has_timed_out;
        if has_timed_out && rounds.is_empty() {
            history.silent_starts += 1;
        } else {
            history.has_answered = true;
        }
    }

    /// Lets the matches so far bear on later ones. Call this only while no match is being played.
    pub(crate) fn settle(&self) {
        *lock(&self.settled) = *lock(&self.latest);
    }

    /// Keeps the matches since [`Self::settle`] from bearing on later ones.
    pub(crate) fn forget_unsettled(&self) {
        *lock(&self.latest) = *lock(&self.settled);
    }

    pub(crate) fn has_thrown(&self) -> bool {
        lock(&self.latest).has_thrown
    }

    pub(crate) fn has_timed_out(&self) -> bool {
        lock(&self.settled).has_timed_out
    }

    /// Whether the entrant has timed out on the first turn of several matches and has never done
    /// anything else, so that waiting for it again would only hold up the tournament.
    pub(crate) fn is_unresponsive(&self) -> bool {
        let history = lock(&self.settled);
        !history.has_answered && history.silent_starts >= MAX_SILENT_STARTS
    }

    /// Whether the entrant's turns are timed by the wall's clock, which a busy machine runs down.
    pub(crate) fn is_timed_by_the_wall(&self) -> bool {
        let is_wrapped = matches!(&self.kind, Kind::Program(launch) if launch.is_wrapped);
        is_wrapped || !cfg!(target_os = "linux")
    }
}
