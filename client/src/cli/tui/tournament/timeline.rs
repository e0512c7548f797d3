//! The timing of a tournament's animations: the hands of a free-for-all's round, and the podium.
//! The tournament on the server never waits for them.

use std::time::{Duration, Instant};

const SHAKE_TIME: Duration = Duration::from_millis(900);
/// How long the sparks fly after the hands have opened.
const CHEER_TIME: Duration = Duration::from_millis(600);
/// How long the last round stays on show before the podium, the shaking included.
const LAST_ROUND_TIME: Duration = Duration::from_secs(3);
/// How long the confetti falls on the podium.
const CELEBRATION_TIME: Duration = Duration::from_millis(2500);

/// How far the hands of the last round have come. Each number goes from 0 to 1.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reveal {
    Shaking(f32),
    Open(f32),
}

#[derive(Default)]
pub(super) struct Timeline {
    has_motion: bool,
    /// When the last round closed, if that happened on this screen.
    closed_at: Option<Instant>,
    /// When the podium appears.
    podium_at: Option<Instant>,
}

impl Timeline {
    pub(super) fn new(has_motion: bool) -> Self {
        Self {
            has_motion,
            ..Self::default()
        }
    }

    pub(super) fn close_round(&mut self, now: Instant) {
        self.closed_at = Some(now);
    }

    /// Schedules the podium. If a round has just closed, that round is shown first.
    pub(super) fn finish(&mut self, now: Instant) {
        self.podium_at = match self.closed_at {
            Some(closed_at) if self.has_motion => Some(now.max(closed_at + LAST_ROUND_TIME)),
            _ => Some(now),
        };
    }

    /// Whether a round closed so lately that a key may still have been meant for it.
    pub(super) fn is_recent(&self, now: Instant) -> bool {
        self.closed_at.is_some_and(|at| now < at + LAST_ROUND_TIME)
    }

    pub(super) fn reveal(&self, now: Instant) -> Reveal {
        let Some(closed_at) = self.closed_at.filter(|_| self.has_motion) else {
            return Reveal::Open(1.0);
        };
        match (now - closed_at).checked_sub(SHAKE_TIME) {
            None => Reveal::Shaking((now - closed_at).div_duration_f32(SHAKE_TIME)),
            Some(open_for) => Reveal::Open(open_for.div_duration_f32(CHEER_TIME).min(1.0)),
        }
    }

    /// In a finished tournament, how far the podium's confetti has fallen, from 0 to 1. It is `None`
    /// while the last round is still on show.
    pub(super) fn podium(&self, now: Instant) -> Option<f32> {
        let Some(podium_at) = self.podium_at.filter(|_| self.has_motion) else {
            return Some(1.0);
        };
        let shown_for = now.checked_duration_since(podium_at)?;
        Some(shown_for.div_duration_f32(CELEBRATION_TIME).min(1.0))
    }

    /// Whether anything is moving at `now`, or the podium is about to appear.
    pub(super) fn is_moving(&self, now: Instant) -> bool {
        self.reveal(now) != Reveal::Open(1.0) || self.podium(now) != Some(1.0)
    }
}
