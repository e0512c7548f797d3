//! Finding out which entrants are away.
//!
//! An entrant's calls may reach any server, so no server knows by itself. One that has not heard
//! from an entrant lately puts a roll call into the log, and one that has answers it. If none does,
//! the entrant is away. An entrant who stays connected to the only server adds nothing to the log.

use std::time::Duration;

use rps_core::game::Timestamp;
use tokio::time::Instant;

use super::{
    roster::{EntrantId, Presence},
    state::Tournament,
};
use crate::store::format::TournamentEvent;

/// How long a server goes without hearing from an entrant before it calls the roll.
const SILENCE: Duration = Duration::from_secs(7);
/// How long the other servers have to answer a roll call.
const ANSWER_TIME: Duration = Duration::from_secs(3);
/// The most roll calls for one entrant, which bounds the log. They are never shown as away again.
const MAX_ROLL_CALLS: u32 = 100;

/// What this server knows of each entrant's calls, indexed by the entrant's id.
#[derive(Default)]
pub(super) struct Contacts(Vec<Contact>);

#[derive(Clone, Copy)]
struct Contact {
    open_calls: u32,
    last_call_ended: Option<Instant>,
    next_roll_call: Instant,
    /// The time from the next roll call to the one after. It doubles each time, so an entrant who
    /// stays on another server is seldom asked after, yet is missed if that server dies.
    backoff: Duration,
}

impl Contact {
    fn new() -> Self {
        Self {
            open_calls: 0,
            last_call_ended: None,
            next_roll_call: Instant::now() + SILENCE,
            backoff: 2 * SILENCE,
        }
    }
}

/// What one server has to say about the entrants.
#[derive(Default)]
pub(super) struct Report {
    heard: Vec<EntrantId>,
    silent: Vec<EntrantId>,
    unanswered: Vec<EntrantId>,
}

impl Contacts {
    fn of(&mut self, entrant: EntrantId) -> &mut Contact {
        if entrant >= self.0.len() {
            self.0.resize(entrant + 1, Contact::new());
        }
        &mut self.0[entrant]
    }

    pub(super) fn begin_call(&mut self, entrant: EntrantId) {
        self.of(entrant).open_calls += 1;
    }

    pub(super) fn end_call(&mut self, entrant: EntrantId) {
        let contact = self.of(entrant);
        *contact = Contact {
            open_calls: contact.open_calls - 1,
            last_call_ended: Some(Instant::now()),
            ..Contact::new()
        };
    }

    /// Compares what this server knows with what the tournament's log says at `now`.
    pub(super) fn report(&mut self, tournament: &Tournament, now: Timestamp) -> Report {
        let instant = Instant::now();
        let mut report = Report::default();
        for (id, entrant) in tournament.roster.iter() {
            if !tournament.is_in(id) {
                continue;
            }
            let contact = self.of(id);
            let is_recent = |ended| instant < ended + SILENCE;
            if contact.open_calls > 0 {
                if tournament.is_missed(id) {
                    report.heard.push(id);
                }
            } else if contact.last_call_ended.is_some_and(is_recent) {
                if entrant.presence != Presence::Here {
                    report.heard.push(id);
                }
            } else if is_unanswered(entrant.presence, now) {
                report.unanswered.push(id);
            } else if can_be_called(tournament, id) && contact.next_roll_call <= instant {
                contact.next_roll_call = instant + contact.backoff;
                contact.backoff *= 2;
                report.silent.push(id);
            }
        }
        report
    }
}

impl Report {
    pub(super) fn is_empty(&self) -> bool {
        self.heard.is_empty() && self.silent.is_empty() && self.unanswered.is_empty()
    }

    /// The events for as much of this report as still holds.
    pub(super) fn events(&self, tournament: &Tournament, now: Timestamp) -> Vec<TournamentEvent> {
        let still = |ids: &[EntrantId], holds: &dyn Fn(EntrantId) -> bool| {
            let ids = ids.iter().copied();
            let ids = Vec::from_iter(ids.filter(|&id| tournament.is_in(id) && holds(id)));
            (!ids.is_empty()).then_some(ids)
        };
        let heard = still(&self.heard, &|id| tournament.is_missed(id));
        let silent = still(&self.silent, &|id| can_be_called(tournament, id));
        let unanswered = still(&self.unanswered, &|id| {
            is_unanswered(tournament.roster[id].presence, now)
        });

        let mut events = Vec::from_iter(heard.map(TournamentEvent::Heard));
        events.extend(silent.map(|entrants| TournamentEvent::RollCall { entrants, at: now }));
        events.extend(unanswered.map(TournamentEvent::WentAway));
        events
    }
}

fn can_be_called(tournament: &Tournament, id: EntrantId) -> bool {
    let entrant = &tournament.roster[id];
    entrant.presence == Presence::Here && entrant.roll_calls < MAX_ROLL_CALLS
}

fn is_unanswered(presence: Presence, now: Timestamp) -> bool {
    matches!(presence, Presence::Called(at) if at + ANSWER_TIME <= now)
}
