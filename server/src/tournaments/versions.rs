//! The versions of the entrants' own views.
//!
//! An entrant's version is the sum of two counts. One is of the changes that concern that entrant,
//! and has a channel that wakes only their calls. The other is of the changes in what all entrants
//! are shown alike, such as how many have joined or thrown. So a join or a throw raises every
//! entrant's version in constant time, and those who only share in it can be told at leisure.

use tokio::sync::watch;

use super::{
    knockout::{PairingId, Progress},
    roster::{EntrantId, Status},
    timetable::Phase,
};

#[derive(Default)]
pub(crate) struct Versions {
    shared: watch::Sender<u32>,
    /// Indexed by the entrant's id.
    entrants: Vec<EntrantView>,
}

#[derive(Default)]
struct EntrantView {
    news: watch::Sender<OwnNews>,
    /// A summary of what the entrant saw after their last news. With None, the next log entry that
    /// concerns them is news whatever it changes.
    outline: Option<Outline>,
}

/// The changes that have concerned one entrant.
#[derive(Clone, Copy, Default)]
pub(crate) struct OwnNews {
    pub(crate) count: u32,
    /// The entrant's version after the last of them.
    pub(crate) version: u32,
}

/// A summary of what concerns one entrant. Comparing it before and after a log entry tells whether
/// the entrant must be sent a new state at once.
#[derive(PartialEq)]
pub(super) struct Outline {
    pub(super) phase: Phase,
    pub(super) is_paused: bool,
    pub(super) made_up_names: bool,
    pub(super) has_next_code: bool,
    pub(super) status: Status,
    pub(super) is_away: bool,
    pub(super) progress: Option<Progress>,
    pub(super) to_watch: Option<PairingId>,
    /// How many of a free-for-all's rounds have opened, and how many have closed.
    pub(super) rounds: Option<[u32; 2]>,
    pub(super) has_thrown: bool,
}

impl Versions {
    pub(crate) fn of(&self, entrant: EntrantId) -> u32 {
        self.entrants[entrant].news.borrow().count + *self.shared.borrow()
    }

    /// The channels of an entrant's own news, and of the count of shared changes.
    pub(crate) fn subscribe(
        &self,
        entrant: EntrantId,
    ) -> (watch::Receiver<OwnNews>, watch::Receiver<u32>) {
        (
            self.entrants[entrant].news.subscribe(),
            self.shared.subscribe(),
        )
    }

    pub(super) fn make_room_for(&mut self, entrants: usize) {
        self.entrants.resize_with(entrants, Default::default);
    }

    pub(super) fn count_shared_change(&mut self) {
        self.shared.send_modify(|count| *count += 1);
    }

    /// Makes the next [`Self::update`] news to an entrant, for a change that no outline shows.
    pub(super) fn forget(&mut self, entrant: EntrantId) {
        self.entrants[entrant].outline = None;
    }

    /// Raises an entrant's version if their outline has changed.
    pub(super) fn update(&mut self, entrant: EntrantId, outline: Outline) {
        let view = &mut self.entrants[entrant];
        if view.outline.as_ref() == Some(&outline) {
            return;
        }
        view.outline = Some(outline);
        let shared = *self.shared.borrow();
        view.news.send_modify(|news| {
            news.count += 1;
            news.version = news.count + shared;
        });
    }
}
