//! A knock-out tournament's bracket.
//!
//! [`decide`] is the rule that gives a pairing its winner, and [`Bracket::apply`] moves that winner
//! on to the next stage.

#[cfg(test)]
mod tests;

use std::{collections::HashMap, iter::successors};

use serde::{Deserialize, Serialize};

use crate::{
    Outcome,
    game::{Ending, FinishReason, Seat},
};

/// The most entrants that a bracket can have.
pub const MAX_ENTRANTS: usize = 1024;

/// How a pairing got its winner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Decision {
    /// The match was played to its end.
    Played,
    /// The winner had no opponent.
    Bye,
    /// The loser withdrew or resigned.
    Walkover,
    /// The loser let the clock run out.
    TimedOut,
    /// The winner was drawn by lot, because the players were level or both were absent.
    Lot,
}

/// Decides which seat of a pairing goes on to the next stage, and why.
///
/// `ending` is the match's ending as seat one saw it, if there was one. `withdrawn` says for each
/// seat whether its player has left the tournament. Somebody always goes on: if nothing tells the
/// two apart, it is the seat that `lot` names.
pub fn decide(ending: Option<Ending>, withdrawn: [bool; 2], lot: Seat) -> (Seat, Decision) {
    if let Some(ending) = ending
        && let Some(winner) = winning_seat(ending)
    {
        // A win that was played to its end stands, even if the winner has since withdrawn.
        if ending.reason == FinishReason::Completed {
            return (winner, Decision::Played);
        }
        if ending.reason == FinishReason::TimedOut && withdrawn == [false, false] {
            return (winner, Decision::TimedOut);
        }
    }
    let walkover_winner = match withdrawn {
        [true, false] => Some(Seat::Two),
        [false, true] => Some(Seat::One),
        [false, false] => ending.and_then(winning_seat),
        [true, true] => None,
    };
    match walkover_winner {
        Some(winner) => (winner, Decision::Walkover),
        None => (lot, Decision::Lot),
    }
}

fn winning_seat(ending_for_seat_one: Ending) -> Option<Seat> {
    match ending_for_seat_one.outcome {
        Outcome::Win => Some(Seat::One),
        Outcome::Loss => Some(Seat::Two),
        Outcome::Draw => None,
    }
}

/// Who meets whom in a knock-out, and who has won so far.
///
/// An entrant is any number of the caller's choice. Pairings are numbered like the nodes of a
/// binary heap: the final is 1, and the winners of pairings `2n` and `2n + 1` meet in pairing `n`.
#[derive(Clone, Debug)]
pub struct Bracket {
    /// The heap of entrants. In the first half, slot `n` holds the winner of pairing `n`, and slot
    /// 0 is unused. The second half holds the leaves, where the entrants start. So the players of
    /// pairing `n` are always in slots `2n` and `2n + 1`.
    slots: Vec<Option<usize>>,
    /// For each entrant, the index in `slots` at which they start.
    first_slots: HashMap<usize, usize>,
}

impl Bracket {
    /// The pairing number of the final.
    pub const FINAL: usize = 1;

    /// Draws a bracket of the entrants in `order`, from top to bottom, with its byes already won.
    /// Returns `None` unless there are 2 to [`MAX_ENTRANTS`] entrants, all different.
    pub fn new(order: &[usize]) -> Option<Self> {
        if !(2..=MAX_ENTRANTS).contains(&order.len()) {
            return None;
        }
        let leaves = order.len().next_power_of_two();
        let first_stage_pairings = leaves / 2;
        let byes = leaves - order.len();
        // Byes are spread evenly, so that neither half of the bracket is the easier one.
        let byes_among_first = |pairings: usize| pairings * byes / first_stage_pairings;

        let mut slots = vec![None; 2 * leaves];
        let mut unplaced = order.iter().copied();
        for index in 0..first_stage_pairings {
            let pairing = first_stage_pairings + index;
            slots[2 * pairing] = unplaced.next();
            let is_bye = byes_among_first(index + 1) > byes_among_first(index);
            if is_bye {
                slots[pairing] = slots[2 * pairing];
            } else {
                slots[2 * pairing + 1] = unplaced.next();
            }
        }

        let mut first_slots = HashMap::new();
        for (slot, entrant) in slots.iter().enumerate().skip(leaves) {
            if let Some(entrant) = *entrant {
                first_slots.insert(entrant, slot);
            }
        }
        let has_duplicates = first_slots.len() < order.len();
        if has_duplicates {
            return None;
        }
        Some(Self { slots, first_slots })
    }

    /// How many starting places the bracket has: the number of entrants, rounded up to a power of
    /// two.
    fn leaves(&self) -> usize {
        self.slots.len() / 2
    }

    fn has_pairing(&self, pairing: usize) -> bool {
        (Self::FINAL..self.leaves()).contains(&pairing)
    }

    /// How many stages there are, the final included.
    pub fn stages(&self) -> u32 {
        self.leaves().ilog2()
    }

    /// Every pairing's number: the first stage from top to bottom, then the next, up to the final.
    pub fn pairings(&self) -> impl Iterator<Item = usize> + use<> {
        let depths = (0..self.stages()).rev();
        depths.flat_map(|depth| {
            let top_pairing = 1 << depth;
            top_pairing..2 * top_pairing
        })
    }

    /// The stage that `pairing` belongs to, counted from 1.
    pub fn stage(&self, pairing: usize) -> u32 {
        let stages_before_final = pairing.max(Self::FINAL).ilog2();
        self.stages().saturating_sub(stages_before_final)
    }

    /// The two players of `pairing`, as far as they are known. A bye has no second player.
    pub fn players(&self, pairing: usize) -> [Option<usize>; 2] {
        if !self.has_pairing(pairing) {
            return [None, None];
        }
        [self.slots[2 * pairing], self.slots[2 * pairing + 1]]
    }

    /// The winner of `pairing`, once it is decided.
    pub fn winner(&self, pairing: usize) -> Option<usize> {
        if !self.has_pairing(pairing) {
            return None;
        }
        self.slots[pairing]
    }

    /// The players of `pairing` if it is ready to play: both are known, and it has no winner yet.
    pub fn ready_players(&self, pairing: usize) -> Option<[usize; 2]> {
        match self.players(pairing) {
            [Some(one), Some(two)] if self.winner(pairing).is_none() => Some([one, two]),
            _ => None,
        }
    }

    /// Records the winner of `pairing`, which moves them on to the next stage. Returns false, with
    /// nothing changed, if the pairing was not [ready](Self::ready_players).
    pub fn apply(&mut self, pairing: usize, winner: Seat) -> bool {
        let Some(players) = self.ready_players(pairing) else {
            return false;
        };
        self.slots[pairing] = Some(players[winner.index()]);
        true
    }

    /// The pairings from an entrant's first to the final, whether or not they get that far.
    /// Pairings are numbered like a binary heap, so the winner of pairing `n` goes on to `n / 2`.
    fn path_to_final(&self, entrant: usize) -> impl Iterator<Item = usize> + use<> {
        let first_pairing = self.first_slots.get(&entrant).map(|slot| slot / 2);
        successors(first_pairing, |&pairing| {
            if pairing == Self::FINAL {
                None
            } else {
                Some(pairing / 2)
            }
        })
    }

    /// The pairings that `entrant` has reached, in order.
    pub fn pairings_of(&self, entrant: usize) -> impl Iterator<Item = usize> {
        self.path_to_final(entrant)
            .take_while(move |&pairing| self.players(pairing).contains(&Some(entrant)))
    }

    /// The pairing that matters most to `entrant`, of those that have both players and no winner
    /// yet: their own, or else one that must finish before theirs can start. An entrant who is out
    /// follows whoever knocked them out. When the tournament is over, the answer is the final.
    pub fn pairing_to_watch(&self, entrant: usize) -> usize {
        let first_undecided = self
            .path_to_final(entrant)
            .find(|&pairing| self.winner(pairing).is_none());
        let Some(mut pairing) = first_undecided else {
            return Self::FINAL;
        };
        // A pairing's empty seat waits for the winner of an earlier pairing, so follow those back
        // to a pairing that has both its players.
        while let Some(empty_seat) = self.players(pairing).iter().position(Option::is_none) {
            pairing = 2 * pairing + empty_seat;
        }
        pairing
    }

    /// The final place of `entrant`, once they are out or have won. Those who go out in the same
    /// stage share a place: 1, 2, 3, 3, 5 and so on.
    pub fn place(&self, entrant: usize) -> Option<u32> {
        let last_pairing = self.pairings_of(entrant).last()?;
        // An entrant who won their last pairing has no further one to reach, so it was the final.
        if self.winner(last_pairing)? == entrant {
            return Some(1);
        }
        let winners_of_that_stage = 1 << last_pairing.ilog2();
        Some(winners_of_that_stage + 1)
    }
}
