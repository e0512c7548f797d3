//! Scoring a round that closes: the points, the places, and the ties that are left.

use std::{cmp::Reverse, mem};

use chacha20::{
    ChaCha20Rng,
    rand_core::{Rng, SeedableRng},
};

use super::{Decide, FreeForAll, MAX_PLAY_OFFS, Standing};
use crate::{Outcome, Throw, Variant};

/// How many players showed each hand, and how many showed none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// The count of each throw, in the order of the enum.
    counts: [u32; 5],
    no_hand: u32,
}

impl Tally {
    /// How many showed `throw`.
    pub fn count(&self, throw: Throw) -> u32 {
        self.counts[throw as usize]
    }

    /// How many showed no hand.
    pub fn no_hand(&self) -> u32 {
        self.no_hand
    }

    /// How many of these players `hand` beats. Any hand beats no hand.
    pub fn gain(&self, hand: Option<Throw>) -> u32 {
        let Some(throw) = hand else {
            return 0;
        };
        let all = Variant::LizardSpock.throws().iter();
        let beaten = all.filter(|&&other| throw.against(other) == Outcome::Win);
        self.no_hand + beaten.map(|&other| self.count(other)).sum::<u32>()
    }
}

impl FromIterator<Option<Throw>> for Tally {
    fn from_iter<I: IntoIterator<Item = Option<Throw>>>(hands: I) -> Self {
        let mut tally = Self::default();
        for hand in hands {
            match hand {
                Some(throw) => tally.counts[throw as usize] += 1,
                None => tally.no_hand += 1,
            }
        }
        tally
    }
}

impl FreeForAll {
    /// What those of `ids` who play in the round that is closing have shown.
    pub(super) fn tally(&self, ids: &[usize]) -> Tally {
        let players = ids.iter().map(|&id| &self.players[id]);
        let playing = players.filter(|player| player.is_playing);
        playing.map(|player| player.standing.last_throw).collect()
    }

    pub(super) fn score_regular_round(&mut self, table: &mut [usize], tally: Tally) {
        for &id in table.iter() {
            let player = &mut self.players[id];
            if player.is_playing {
                let gain = tally.gain(player.standing.last_throw);
                player.standing.last_gain = Some(gain);
                player.standing.points += gain;
            }
        }
        // Those who showed the same hand stay in order. So the first sort, on at most six values,
        // leaves at most six sorted runs for the second to merge, and both take linear time.
        table.sort_by_key(|&id| self.players[id].standing.last_throw);
        self.rank(table, 1, |standing| standing.points);
    }

    /// Scores each tie that played in the play-off with this `ordinal`, counted from 1.
    pub(super) fn score_play_off(&mut self, table: &mut [usize], ordinal: u32, lot: u64) {
        let mut key = [0; 32];
        key[..8].copy_from_slice(&lot.to_le_bytes());
        let mut lots = ChaCha20Rng::from_seed(key);

        let mut silent_places = Vec::new();
        for tie in self.ties(table) {
            if !self.players[tie[0]].is_playing {
                continue;
            }
            let place = self.players[tie[0]].standing.place;
            let tally = self.tally(tie);
            for &id in tie.iter() {
                let standing = &mut self.players[id].standing;
                standing.last_gain = Some(tally.gain(standing.last_throw));
            }
            self.rank(tie, place, |standing| standing.last_gain.unwrap_or(0));
            if tally.no_hand() as usize == tie.len() {
                silent_places.push(place);
            }
        }

        let players = table.len();
        for tie in self.ties(table) {
            let place = self.players[tie[0]].standing.place;
            let is_silent = silent_places.binary_search(&place).is_ok();
            if (is_silent || ordinal >= MAX_PLAY_OFFS) && self.matters(tie, players) {
                tie.sort_by_cached_key(|_| lots.next_u64());
                for (&id, place) in tie.iter().zip(place..) {
                    self.players[id].standing.place = place;
                    self.players[id].standing.by_lot = true;
                }
            }
        }
    }

    /// Orders `ids` by `score`, highest first, and gives them the places from `first_place` on.
    fn rank(&mut self, ids: &mut [usize], first_place: u32, score: fn(&Standing) -> u32) {
        ids.sort_by_key(|&id| Reverse(score(&self.players[id].standing)));
        let mut above: Option<Standing> = None;
        for (&id, position) in ids.iter().zip(first_place..) {
            let standing = &mut self.players[id].standing;
            standing.place = match above {
                Some(above) if score(&above) == score(standing) => above.place,
                _ => position,
            };
            above = Some(*standing);
        }
    }

    /// Cuts `table` into the groups of players who share a place, those of one player included.
    fn ties<'a>(&self, table: &'a mut [usize]) -> Vec<&'a mut [usize]> {
        let place = |id: usize| self.players[id].standing.place;
        table.chunk_by_mut(|&a, &b| place(a) == place(b)).collect()
    }

    /// Whether `tie`, in a table of so many `players`, shares a place that may not be shared.
    fn matters(&self, tie: &[usize], players: usize) -> bool {
        let above = self.players[tie[0]].standing.place as usize - 1;
        let is_at_stake = match self.rules.decide {
            Decide::First => above == 0,
            Decide::Last => above + tie.len() == players,
            Decide::All => true,
        };
        is_at_stake && tie.len() > 1
    }

    /// Notes who must play off, once the points are final.
    pub(super) fn mark_play_offs(&mut self) {
        if !self.are_points_final() {
            return;
        }
        let mut table = mem::take(&mut self.table);
        let players = table.len();
        self.play_off_count = 0;
        for tie in self.ties(&mut table) {
            let matters = self.matters(tie, players);
            for &id in tie.iter() {
                self.players[id].standing.in_play_off = matters;
                self.play_off_count += u32::from(matters);
            }
        }
        self.table = table;
    }
}
