//! A tournament's phase, and what its clock is to do next.

use std::time::Duration;

use rps_core::{game::Timestamp, tournament::Bracket};

use crate::store::format::{TournamentEvent, TournamentTerms};

/// A tournament that stays paused for this long ends, so that none is kept for ever.
const MAX_PAUSED_TIME: Duration = Duration::from_secs(24 * 3600);

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Phase {
    /// The lobby is open for entrants.
    #[default]
    Open,
    Playing,
    Finished,
}

/// What happens next to a free-for-all's rounds, and when.
#[derive(Clone, Copy)]
pub(crate) enum NextStep {
    Open(Timestamp),
    Close(Timestamp),
}

/// It is small, so it can be copied to see what events would do to it before they are stored.
#[derive(Clone, Copy, Default)]
pub(crate) struct Timetable {
    pub(crate) phase: Phase,
    pub(crate) was_ended_early: bool,
    /// How many times the tournament has been paused.
    pub(super) pauses: u32,
    paused_since: Option<Timestamp>,
    step: Option<NextStep>,
}

impl Timetable {
    pub(super) fn apply(&mut self, event: &TournamentEvent, terms: &TournamentTerms) {
        match *event {
            TournamentEvent::Drawn { at, .. } => {
                self.phase = Phase::Playing;
                self.step = terms.free_for_all.map(|_| NextStep::Open(at + terms.pause));
            }
            TournamentEvent::RoundOpened { at } => {
                self.step = Some(NextStep::Close(at + terms.settings.turn_time));
            }
            TournamentEvent::RoundClosed { at, .. } => {
                self.step = Some(NextStep::Open(at + terms.pause));
            }
            TournamentEvent::Paused { at } => {
                self.paused_since = Some(at);
                self.pauses += 1;
            }
            TournamentEvent::Resumed { at } => {
                self.paused_since = None;
                if let Some(NextStep::Open(opens)) = &mut self.step {
                    *opens = at + terms.pause;
                }
            }
            TournamentEvent::Ended => {
                self.was_ended_early = true;
                self.finish();
            }
            _ if is_last_of_play(event) => self.finish(),
            _ => {}
        }
    }

    fn finish(&mut self) {
        self.phase = Phase::Finished;
        self.paused_since = None;
        self.step = None;
    }

    pub(crate) fn is_paused(&self) -> bool {
        self.paused_since.is_some()
    }

    /// A free-for-all's next step, unless a pause holds that up.
    pub(crate) fn next_step(&self) -> Option<NextStep> {
        match self.step {
            Some(NextStep::Open(_)) if self.is_paused() => None,
            step => step,
        }
    }

    /// When the tournament ends unless its host starts it, or lets it go on.
    pub(super) fn expiry(&self, terms: &TournamentTerms) -> Option<Timestamp> {
        match self.phase {
            Phase::Open => Some(terms.expires),
            _ => self.paused_since.map(|since| since + MAX_PAUSED_TIME),
        }
    }

    /// The next time at which something happens without anybody asking.
    pub(super) fn deadline(&self, terms: &TournamentTerms) -> Option<Timestamp> {
        match self.next_step() {
            Some(NextStep::Open(at) | NextStep::Close(at)) => Some(at),
            None => self.expiry(terms),
        }
    }
}

/// Whether a tournament has been played to its end with `event`.
pub(super) fn is_last_of_play(event: &TournamentEvent) -> bool {
    match event {
        TournamentEvent::Decided { pairing, .. } => *pairing == Bracket::FINAL,
        TournamentEvent::Finished => true,
        _ => false,
    }
}
