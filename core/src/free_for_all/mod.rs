//! A free-for-all: everyone throws at once, and gets a point for each player whom they beat.
//!
//! After the regular rounds, those who are tied for a place that matters play off among themselves.
//! [`FreeForAll`] is the state machine. Its caller keeps the time, and says when a round opens and
//! closes. A throw stays hidden until then: nothing that can be read from the state depends on it.

mod rejection;
mod scoring;
#[cfg(test)]
mod tests;

use std::mem;

use serde::{Deserialize, Serialize};

pub use self::{rejection::Rejection, scoring::Tally};
use crate::{Throw, Variant, game};

/// The most players that a free-for-all can have.
pub const MAX_PLAYERS: usize = 10_000;
/// The most regular rounds that a free-for-all can have.
pub const MAX_ROUNDS: u32 = 100;
/// A tie that is left after this many play-offs is settled by lot.
pub const MAX_PLAY_OFFS: u32 = 50;
/// A player who has missed this many rounds in a row is taken to be asleep until heard from.
const MISSES_UNTIL_ASLEEP: u32 = 2;
/// A round with fewer throws than this is no game, so it waits even for those who are asleep.
const MIN_THROWS: u32 = 2;

/// Which places may not be shared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Decide {
    /// There is one winner.
    First,
    /// There is one loser.
    Last,
    /// Everyone has a place of their own.
    All,
}

/// The terms of a free-for-all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rules {
    /// The number of regular rounds.
    pub rounds: u32,
    /// Which places may not be shared.
    pub decide: Decide,
}

impl Rules {
    /// Whether anyone may join after the start. Nobody may where the last place is at stake, since
    /// a latecomer would be the likeliest to get it.
    pub fn takes_latecomers(self) -> bool {
        self.decide != Decide::Last
    }
}

/// What everyone may know of one player.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Standing {
    /// The player's rank so far, which ties share: 1, 2, 2, 4 and so on.
    pub place: u32,
    /// The points from the regular rounds.
    pub points: u32,
    /// The throw in the last round that closed.
    pub last_throw: Option<Throw>,
    /// How many players they beat in the last round that closed, if they played in it.
    pub last_gain: Option<u32>,
    /// Whether the player has thrown in the open round.
    pub has_thrown: bool,
    /// Whether the player may throw in the open round, and has not.
    pub may_throw: bool,
    /// Whether the player is tied for a place that matters, with the regular rounds over.
    pub in_play_off: bool,
    /// Whether the place was settled by lot.
    pub by_lot: bool,
    /// Whether the player missed the last rounds, and has not been heard from since.
    pub is_asleep: bool,
}

/// A round that has closed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ClosedRound {
    /// The round's number, counted from 1.
    pub number: u32,
    /// What its players showed.
    pub tally: Tally,
}

/// How far the open round has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OpenRound {
    /// The round's number, counted from 1.
    pub number: u32,
    /// How many have thrown.
    pub thrown: u32,
    /// How many may still throw, and are awake.
    awaited: u32,
    /// How many may still throw, and are asleep.
    asleep: u32,
}

impl OpenRound {
    /// How many throws complete the round, those that have been made included.
    pub fn due(self) -> u32 {
        let awake = self.thrown + self.awaited;
        if awake < MIN_THROWS {
            return awake + self.asleep;
        }
        awake
    }

    /// Whether all who are due have thrown.
    pub fn is_complete(self) -> bool {
        self.thrown == self.due()
    }

    /// The one of this round's counts that `player` is in, if any.
    fn count_of(&mut self, player: &Player) -> Option<&mut u32> {
        let standing = &player.standing;
        if standing.has_thrown {
            Some(&mut self.thrown)
        } else if !standing.may_throw {
            None
        } else if standing.is_asleep {
            Some(&mut self.asleep)
        } else {
            Some(&mut self.awaited)
        }
    }
}

#[derive(Clone, Default)]
struct Player {
    standing: Standing,
    is_in_table: bool,
    has_left: bool,
    /// Whether the player is in the open round, even if only as one with no hand.
    is_playing: bool,
    /// How many rounds in a row the player has missed.
    misses: u32,
    /// The player's throws, by round. That of the open round is hidden.
    throws: Vec<Option<Throw>>,
}

impl Player {
    fn throw_in(&self, round: u32) -> Option<Throw> {
        *self.throws.get(round as usize - 1)?
    }
}

/// The state of a free-for-all. It has no `Debug`, because it holds hidden throws.
///
/// A player is an index of the caller's choice, and memory grows with the largest. Opening or
/// closing a round, and removing a player, take time in proportion to the number of players. All
/// else takes constant time.
#[derive(Clone)]
pub struct FreeForAll {
    variant: Variant,
    rules: Rules,
    players: Vec<Player>,
    /// The players who are in the table, from the first place to the last.
    table: Vec<usize>,
    open_round: Option<OpenRound>,
    last_round: Option<ClosedRound>,
    play_off_count: u32,
}

impl FreeForAll {
    /// A free-for-all between `players`, before its first round.
    pub fn new(variant: Variant, rules: Rules, players: &[usize]) -> Self {
        let mut game = Self {
            variant,
            rules,
            players: Vec::new(),
            table: Vec::new(),
            open_round: None,
            last_round: None,
            play_off_count: 0,
        };
        for &id in players {
            game.join(id);
        }
        game
    }

    /// The round in which players may throw now.
    pub fn open_round(&self) -> Option<OpenRound> {
        self.open_round
    }

    /// The last round that has closed.
    pub fn last_round(&self) -> Option<ClosedRound> {
        self.last_round
    }

    /// How many rounds have closed.
    pub fn rounds_closed(&self) -> u32 {
        self.last_round.map_or(0, |round| round.number)
    }

    /// How many rounds have opened, whether or not they have closed again.
    pub fn rounds_opened(&self) -> u32 {
        self.rounds_closed() + u32::from(self.open_round.is_some())
    }

    /// How a player stands, or `None` if they are not in the table.
    pub fn standing(&self, id: usize) -> Option<Standing> {
        Some(self.player(id)?.standing)
    }

    /// How many players are tied for places that matter, once the regular rounds are over.
    pub fn play_off_count(&self) -> u32 {
        self.play_off_count
    }

    /// Whether a latecomer has a regular round left to play, and may join.
    pub fn takes_latecomers(&self) -> bool {
        let has_rounds_left = self.rounds_opened() < self.rules.rounds && !self.is_over();
        has_rounds_left && self.rules.takes_latecomers()
    }

    /// Whether every place that matters has one holder for good.
    pub fn is_over(&self) -> bool {
        self.are_points_final() && self.play_off_count == 0
    }

    /// The only holder of the first place, once the regular rounds are over.
    pub fn winner(&self) -> Option<usize> {
        self.sole_holder(self.table.iter().copied())
    }

    /// The only holder of the last place, once the regular rounds are over. A player who is alone
    /// in the table is its winner, and not its loser.
    pub fn loser(&self) -> Option<usize> {
        let last = self.sole_holder(self.table.iter().copied().rev());
        last.filter(|_| self.table.len() > 1)
    }

    /// Checks a throw for `round`, where 0 means the open one. Returns true if the throw is to be
    /// made with [`Self::throw`], and false if it has been made before.
    pub fn check_throw(&self, id: usize, round: u32, throw: Throw) -> Result<bool, Rejection> {
        if !self.variant.allows(throw) {
            return Err(game::Rejection::NotInVariant(throw, self.variant).into());
        }
        let player = self.player(id).ok_or(Rejection::Withdrawn)?;
        let current = self.rounds_closed() + 1;
        let round = if round == 0 { current } else { round };
        match player.throw_in(round) {
            Some(earlier) if earlier == throw => return Ok(false),
            Some(_) => return Err(game::Rejection::Changed(round).into()),
            None => {}
        }
        if self.is_over() {
            return Err(Rejection::Over);
        }
        if player.has_left {
            return Err(Rejection::Withdrawn);
        }

        let next = if player.standing.may_throw {
            current
        } else {
            self.rounds_opened() + 1
        };
        if round < current {
            Err(Rejection::TooLate(round))
        } else if round > next {
            Err(game::Rejection::Skipped(round, next).into())
        } else if player.standing.may_throw {
            Ok(true)
        } else if round == next {
            Err(Rejection::NotOpenYet(round))
        } else if round > self.rules.rounds {
            Err(Rejection::NotInPlayOff(round))
        } else {
            Err(Rejection::JoinedLate(round))
        }
    }

    /// Makes a player's throw in the open round. It does nothing if they may not throw.
    pub fn throw(&mut self, id: usize, throw: Throw) {
        let earlier_rounds = self.rounds_closed() as usize;
        self.change_player(id, |player| {
            if player.standing.may_throw {
                player.throws.resize(earlier_rounds, None);
                player.throws.push(Some(throw));
                player.standing.may_throw = false;
                player.standing.has_thrown = true;
                player.standing.is_asleep = false;
            }
        });
    }

    /// Adds a player to the table with no points. They play from the next round that opens.
    pub fn join(&mut self, id: usize) {
        if self.player(id).is_some() {
            return;
        }
        let place = match self.table.last().map(|&last| self.players[last].standing) {
            Some(last) if last.points == 0 => last.place,
            _ => self.table.len() as u32 + 1,
        };
        if id >= self.players.len() {
            self.players.resize_with(id + 1, Player::default);
        }
        self.players[id].is_in_table = true;
        self.players[id].standing.place = place;
        self.table.push(id);
    }

    /// Notes that a player has been heard from, so that rounds wait for them again.
    pub fn wake(&mut self, id: usize) {
        self.change_player(id, |player| player.standing.is_asleep = false);
    }

    /// Lets a player leave. They stay in the table, and show no hand unless they have thrown.
    pub fn leave(&mut self, id: usize) {
        self.change_player(id, |player| {
            player.has_left = true;
            player.standing.may_throw = false;
        });
    }

    /// Takes a player out of the table, together with any throw in the open round.
    pub fn remove(&mut self, id: usize) {
        let Some(removed) = self.standing(id) else {
            return;
        };
        self.change_player(id, |player| *player = Player::default());
        self.table.retain(|&other| other != id);
        for &other in &self.table {
            let place = &mut self.players[other].standing.place;
            if *place > removed.place {
                *place -= 1;
            }
        }
        self.mark_play_offs();
    }

    /// Opens the next round. It does nothing if one is open, or if the free-for-all is over.
    pub fn open(&mut self) {
        if self.open_round.is_some() || self.is_over() {
            return;
        }
        let is_play_off = self.are_points_final();
        let mut round = OpenRound {
            number: self.rounds_closed() + 1,
            thrown: 0,
            awaited: 0,
            asleep: 0,
        };
        for &id in &self.table {
            let player = &mut self.players[id];
            player.is_playing = !is_play_off || player.standing.in_play_off;
            player.standing.may_throw = player.is_playing && !player.has_left;
            if let Some(count) = round.count_of(player) {
                *count += 1;
            }
        }
        self.open_round = Some(round);
    }

    /// Closes the open round, if there is one, and scores it. Any tie that must be settled by lot
    /// is ordered by `lot`, which should be random.
    pub fn close(&mut self, lot: u64) {
        let Some(OpenRound { number, .. }) = self.open_round.take() else {
            return;
        };
        let mut table = mem::take(&mut self.table);
        for &id in &table {
            let player = &mut self.players[id];
            player.standing.last_throw = player.throw_in(number);
            player.standing.last_gain = None;
        }
        let tally = self.tally(&table);
        if number <= self.rules.rounds {
            self.score_regular_round(&mut table, tally);
        } else {
            self.score_play_off(&mut table, number - self.rules.rounds, lot);
        }

        // A play-off waits for all its players, so nobody is asleep after the last regular round.
        let is_next_regular = number < self.rules.rounds;
        for &id in &table {
            let player = &mut self.players[id];
            let has_missed = player.standing.may_throw;
            player.misses = if has_missed { player.misses + 1 } else { 0 };
            player.standing.is_asleep = is_next_regular && player.misses >= MISSES_UNTIL_ASLEEP;
            player.standing.has_thrown = false;
            player.standing.may_throw = false;
            player.is_playing = false;
        }
        self.table = table;
        self.last_round = Some(ClosedRound { number, tally });
        self.mark_play_offs();
    }

    fn player(&self, id: usize) -> Option<&Player> {
        self.players.get(id).filter(|player| player.is_in_table)
    }

    /// Changes a player who is in the table, and keeps the open round's counts right.
    fn change_player(&mut self, id: usize, change: impl FnOnce(&mut Player)) {
        let Some(player) = self.players.get_mut(id).filter(|player| player.is_in_table) else {
            return;
        };
        let Some(round) = &mut self.open_round else {
            return change(player);
        };
        if let Some(count) = round.count_of(player) {
            *count -= 1;
        }
        change(player);
        if let Some(count) = round.count_of(player) {
            *count += 1;
        }
    }

    /// Whether the regular rounds are over, or there is nobody left to play them against.
    fn are_points_final(&self) -> bool {
        self.rounds_closed() >= self.rules.rounds || self.table.len() < 2
    }

    /// The first of `ranked`, if the points are final and the next does not share their place.
    fn sole_holder(&self, mut ranked: impl Iterator<Item = usize>) -> Option<usize> {
        let place = |id: usize| self.players[id].standing.place;
        let holder = ranked.next()?;
        let is_shared = ranked.next().map(place) == Some(place(holder));
        (self.are_points_final() && !is_shared).then_some(holder)
    }
}
