//! The state of a knock-out once it has been drawn: its bracket, and how each pairing stands.

use std::{collections::HashMap, time::Duration};

use rps_core::{
    game::{Score, Seat, Timestamp},
    tournament::{Bracket, Decision},
};

use super::roster::EntrantId;
use crate::store::format::TournamentEvent;

/// A pairing's number in the [`Bracket`].
pub(crate) type PairingId = usize;

#[derive(Default)]
pub(crate) struct Pairing {
    /// When the pairing's match is to be opened. It is known once both players are.
    pub(crate) starts: Option<Timestamp>,
    /// The watch code of the match, once that has been opened.
    pub(crate) watch_code: Option<String>,
    pub(crate) score: Score,
    pub(crate) decision: Option<Decision>,
}

/// A summary of one entrant's latest pairing. Comparing it before and after a log entry tells
/// whether the entrant must be sent a new state.
#[derive(PartialEq)]
pub(super) struct Progress {
    latest_pairing: PairingId,
    players: [Option<EntrantId>; 2],
    has_begun: bool,
    score: Score,
    decision: Option<Decision>,
}

pub(crate) struct Knockout {
    pub(crate) bracket: Bracket,
    pairings: HashMap<PairingId, Pairing>,
    /// The time between both players of a pairing being known and its match being opened.
    pause: Duration,
}

impl Knockout {
    /// A knock-out whose entrants were shuffled into `order` at the time `now`, or None if that
    /// order makes no bracket. The first matches start after `pause`, and an entrant with no first
    /// opponent gets a bye.
    pub(super) fn new(order: &[EntrantId], pause: Duration, now: Timestamp) -> Option<Self> {
        let bracket = Bracket::new(order)?;
        let mut pairings = HashMap::new();
        for id in bracket.pairings() {
            let pairing = Pairing {
                starts: bracket.ready_players(id).map(|_| now + pause),
                decision: bracket.winner(id).map(|_| Decision::Bye),
                ..Pairing::default()
            };
            pairings.insert(id, pairing);
        }
        Some(Self {
            bracket,
            pairings,
            pause,
        })
    }

    /// The pairing with an id that came from this knock-out's bracket.
    pub(crate) fn pairing(&self, id: PairingId) -> &Pairing {
        &self.pairings[&id]
    }

    /// Whether a round has been played, or a match is open. An open match's throws are in a log of
    /// its own, so it may have some.
    pub(super) fn is_in_use(&self) -> bool {
        self.pairings.values().any(|pairing| {
            let is_open = pairing.watch_code.is_some() && pairing.decision.is_none();
            is_open || pairing.score.rounds() > 0
        })
    }

    /// Applies an event, if it is one that concerns the bracket.
    pub(super) fn apply(&mut self, event: &TournamentEvent) {
        match *event {
            TournamentEvent::MatchBegan {
                pairing,
                ref watch_code,
            } => {
                if let Some(pairing) = self.pairings.get_mut(&pairing) {
                    pairing.watch_code = Some(watch_code.clone());
                }
            }
            TournamentEvent::Scored { pairing, score } => {
                if let Some(pairing) = self.pairings.get_mut(&pairing) {
                    pairing.score = score;
                }
            }
            TournamentEvent::Decided {
                pairing,
                winner,
                decision,
                at,
            } => self.decide(pairing, winner, decision, at),
            TournamentEvent::Resumed { at } => self.resume(at),
            _ => {}
        }
    }

    /// Moves a pairing's winner on to the next pairing, which is number `id / 2` because the
    /// bracket is numbered like a binary heap. That pairing's match is scheduled if its other
    /// player is known.
    fn decide(&mut self, id: PairingId, winner: Seat, how: Decision, now: Timestamp) {
        if !self.bracket.apply(id, winner) {
            return;
        }
        if let Some(pairing) = self.pairings.get_mut(&id) {
            pairing.decision = Some(how);
        }
        let next_id = id / 2;
        if self.bracket.ready_players(next_id).is_some()
            && let Some(next) = self.pairings.get_mut(&next_id)
        {
            next.starts = Some(now + self.pause);
        }
    }

    /// Lets no match that has yet to begin do so until the usual pause after `now`.
    fn resume(&mut self, now: Timestamp) {
        for pairing in self.pairings.values_mut() {
            if let Some(starts) = &mut pairing.starts {
                *starts = now + self.pause;
            }
        }
    }

    /// The undecided pairing in which an entrant faces an opponent, and the entrant's seat in it.
    pub(crate) fn open_pairing_of(&self, entrant: EntrantId) -> Option<(PairingId, Seat)> {
        let id = self.bracket.pairings_of(entrant).last()?;
        let [first_player, _] = self.bracket.ready_players(id)?;
        let seat = if first_player == entrant {
            Seat::One
        } else {
            Seat::Two
        };
        Some((id, seat))
    }

    /// The pairing whose match an entrant may watch while they wait or are out: the one that matters
    /// most to them. Returns None if that pairing is their own, or if its match has not begun.
    pub(crate) fn pairing_to_watch(&self, entrant: EntrantId) -> Option<PairingId> {
        let id = self.bracket.pairing_to_watch(entrant);
        let has_begun = self.pairing(id).watch_code.is_some();
        let is_own = self.bracket.players(id).contains(&Some(entrant));
        (has_begun && !is_own).then_some(id)
    }

    /// How far an entrant has come, or None for one who is not in the bracket.
    pub(super) fn progress_of(&self, entrant: EntrantId) -> Option<Progress> {
        let id = self.bracket.pairings_of(entrant).last()?;
        let pairing = self.pairing(id);
        Some(Progress {
            latest_pairing: id,
            players: self.bracket.players(id),
            has_begun: pairing.watch_code.is_some(),
            score: pairing.score,
            decision: pairing.decision,
        })
    }
}
