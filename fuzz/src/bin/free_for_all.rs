//! Plays a free-for-all by any steps in any order, and checks it against the rules after each.
//!
//! The input is a byte for the terms, a byte for the number of players, and two bytes for each step.
#![no_main]

use rps_core::{
    Outcome, Throw, Variant,
    free_for_all::{Decide, FreeForAll, MAX_PLAY_OFFS, Rules, Standing},
};
use rps_fuzz::{flag, words};

const MAX_PLAYERS: usize = 8;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    fuzz(input);
});

fn fuzz(input: &[u8]) {
    let &[terms, players, ref steps @ ..] = input else {
        return;
    };
    let rules = Rules {
        rounds: u32::from(terms >> 1) % 4 + 1,
        decide: [Decide::First, Decide::Last, Decide::All][usize::from(terms >> 3) % 3],
    };
    let players: Vec<usize> = (0..2 + usize::from(players) % (MAX_PLAYERS - 1)).collect();
    let variant = words::variant(flag(terms, 0));
    let mut run = Run {
        game: FreeForAll::new(variant, rules, &players),
        variant,
        rules,
        hands: [None; MAX_PLAYERS],
        is_playing: [false; MAX_PLAYERS],
        points: [0; MAX_PLAYERS],
    };
    for &[action, argument] in steps.as_chunks().0 {
        if run.game.is_over() {
            break;
        }
        run.step(action, argument);
        run.check_table();
    }
    run.play_out();
    run.check_table();
    run.check_ending();
}

/// A game, and what has been done to it, from which the points are worked out one pair at a time.
struct Run {
    game: FreeForAll,
    variant: Variant,
    rules: Rules,
    /// The throws that the open round has accepted.
    hands: [Option<Throw>; MAX_PLAYERS],
    /// Who has been in the table since the open round opened.
    is_playing: [bool; MAX_PLAYERS],
    points: [u32; MAX_PLAYERS],
}

impl Run {
    fn step(&mut self, action: u8, argument: u8) {
        let id = usize::from(action >> 4) % MAX_PLAYERS;
        match action & 15 {
            0 | 1 => self.open(),
            2 | 3 => self.close(argument.into()),
            4 if self.game.takes_latecomers() => self.game.join(id),
            5 => self.game.wake(id),
            6 => self.game.leave(id),
            7 => {
                self.game.remove(id);
                self.is_playing[id] = false;
                self.hands[id] = None;
                self.points[id] = 0;
            }
            _ => {
                let throw = Variant::LizardSpock.throws()[usize::from(argument & 15) % 5];
                self.throw(id, (argument >> 4).into(), throw);
            }
        }
    }

    fn open(&mut self) {
        if self.game.open_round().is_none() {
            self.is_playing = std::array::from_fn(|id| self.game.standing(id).is_some());
        }
        self.game.open();
    }

    fn throw(&mut self, id: usize, round: u32, throw: Throw) {
        if self.game.check_throw(id, round, throw) != Ok(true) {
            return;
        }
        let open_round = self.game.open_round().unwrap().number;
        assert!(round == 0 || round == open_round);
        assert!(self.variant.allows(throw));
        assert!(self.is_playing[id] && self.hands[id].is_none());

        // Nothing that others can read tells this throw from another.
        let mut twin = self.game.clone();
        twin.throw(id, Throw::Rock);
        self.game.throw(id, throw);
        assert_eq!(standings(&self.game), standings(&twin));
        assert_eq!(self.game.open_round(), twin.open_round());

        assert_eq!(self.game.check_throw(id, round, throw), Ok(false));
        self.hands[id] = Some(throw);
    }

    fn close(&mut self, lot: u64) {
        let Some(round) = self.game.open_round() else {
            return;
        };
        self.game.close(lot);
        if round.number <= self.rules.rounds {
            for id in 0..MAX_PLAYERS {
                self.points[id] += self.players_beaten_by(id);
            }
        }
        self.hands = [None; MAX_PLAYERS];
    }

    fn players_beaten_by(&self, id: usize) -> u32 {
        let Some(own) = self.hands[id] else { return 0 };
        let others = (0..MAX_PLAYERS).filter(|&other| self.is_playing[other]);
        let loses = |hand: Option<Throw>| hand.is_none_or(|it| own.against(it) == Outcome::Win);
        others.filter(|&other| loses(self.hands[other])).count() as u32
    }

    /// Everyone throws rock from now on, which makes the game as long as it can be.
    fn play_out(&mut self) {
        while !self.game.is_over() {
            self.open();
            for id in 0..MAX_PLAYERS {
                self.throw(id, 0, Throw::Rock);
            }
            assert!(self.game.open_round().unwrap().is_complete());
            self.close(0);
            assert!(self.game.rounds_closed() <= self.rules.rounds + MAX_PLAY_OFFS);
        }
    }

    fn check_table(&self) {
        let table = standings(&self.game);
        let count = |holds: &dyn Fn(&Standing) -> bool| {
            table.iter().filter(|(_, standing)| holds(standing)).count() as u32
        };
        for &(id, own) in &table {
            assert_eq!(own.points, self.points[id]);
            assert_eq!(own.has_thrown, self.hands[id].is_some());
            assert_eq!(own.place, count(&|other| other.place < own.place) + 1);
            let misranked =
                |other: &Standing| other.points > own.points && other.place >= own.place;
            assert_eq!(count(&misranked), 0);
        }
        assert_eq!(self.game.play_off_count(), count(&|it| it.in_play_off));
        if let Some(round) = self.game.open_round() {
            assert_eq!(round.thrown, count(&|it| it.has_thrown));
            assert!(round.due() <= round.thrown + count(&|it| it.may_throw));
        }
    }

    fn check_ending(&self) {
        let table = standings(&self.game);
        let mut places: Vec<u32> = table.iter().map(|(_, it)| it.place).collect();
        places.sort_unstable();
        places.dedup();
        match self.rules.decide {
            Decide::First => assert_eq!(self.game.winner().is_some(), !table.is_empty()),
            Decide::Last => assert_eq!(self.game.loser().is_some(), table.len() > 1),
            Decide::All => assert_eq!(places.len(), table.len()),
        }
    }
}

/// The players in the table, by their ids.
fn standings(game: &FreeForAll) -> Vec<(usize, Standing)> {
    let with_id = |id| Some((id, game.standing(id)?));
    (0..MAX_PLAYERS).filter_map(with_id).collect()
}
