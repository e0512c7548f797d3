//! Tests of a free-for-all's rules, as tables and as properties.

use chacha20::{
    ChaCha20Rng,
    rand_core::{Rng, SeedableRng},
};
use proptest::prelude::*;

use super::*;
use crate::Outcome;

const VARIANTS: [Variant; 2] = [Variant::Classic, Variant::LizardSpock];
const DECIDES: [Decide; 3] = [Decide::First, Decide::Last, Decide::All];

fn new_game(variant: Variant, players: usize, rounds: u32, decide: Decide) -> FreeForAll {
    let ids = Vec::from_iter(0..players);
    FreeForAll::new(variant, Rules { rounds, decide }, &ids)
}

/// Makes a throw for each letter of `hands`, by player. Any other character is no throw.
fn throw_all(game: &mut FreeForAll, hands: &str) {
    for (id, letter) in hands.chars().enumerate() {
        if let Some(throw) = Throw::from_letter(letter) {
            assert_eq!(game.check_throw(id, 0, throw), Ok(true), "{id} of {hands}");
            game.throw(id, throw);
        }
    }
}

/// Plays whole rounds, which are separated by spaces.
fn play(game: &mut FreeForAll, rounds: &str) {
    for hands in rounds.split(' ') {
        game.open();
        throw_all(game, hands);
        game.close(1);
    }
}

fn column<T>(game: &FreeForAll, value: fn(Standing) -> T) -> Vec<T> {
    let standings = (0..game.players.len()).filter_map(|id| game.standing(id));
    standings.map(value).collect()
}

fn places(game: &FreeForAll) -> Vec<u32> {
    column(game, |standing| standing.place)
}

#[test]
fn points_and_places_follow_the_rule() {
    use Decide::*;
    for (decide, rounds, played, points, expected_places) in [
        (First, 1, "rsss", [3, 0, 0, 0], [1, 2, 2, 2]),
        (First, 1, "rp-s", [2, 2, 0, 2], [1, 1, 4, 1]),
        (First, 1, "rrps sr--", [1, 1, 2, 1], [2, 2, 1, 2]),
        (First, 1, "rrss sr", [2, 2, 0, 0], [2, 1, 3, 3]),
        (First, 2, "rsss prrp", [5, 0, 0, 2], [1, 3, 3, 2]),
        (First, 1, "klrs", [2, 1, 2, 1], [1, 3, 1, 3]),
        (Last, 1, "rsss -rrp -sr-", [3, 0, 0, 0], [1, 4, 3, 2]),
        // Each tie is scored by itself, so paper in the second gains nothing from the first's rocks.
        (All, 1, "rrss rrps rp--", [2, 2, 0, 0], [2, 1, 4, 3]),
    ] {
        let mut game = new_game(Variant::LizardSpock, 4, rounds, decide);
        for hands in played.split(' ') {
            if !game.is_over() {
                play(&mut game, hands);
            }
        }
        assert_eq!(column(&game, |standing| standing.points), points);
        assert_eq!(places(&game), expected_places, "{played}");
        let is_first_shared = expected_places.iter().filter(|&&place| place == 1).count() > 1;
        assert_eq!(game.is_over(), !is_first_shared, "{played}");
    }
}

#[test]
fn two_players_get_the_ordinary_game() {
    for variant in VARIANTS {
        for decide in DECIDES {
            for &mine in variant.throws() {
                for &theirs in variant.throws() {
                    let mut game = new_game(variant, 2, 1, decide);
                    play(&mut game, &format!("{}{}", mine.letter(), theirs.letter()));
                    let expected = match mine.against(theirs) {
                        Outcome::Win => [Some(0), Some(1)],
                        Outcome::Loss => [Some(1), Some(0)],
                        Outcome::Draw => [None, None],
                    };
                    assert_eq!([game.winner(), game.loser()], expected);
                    assert_eq!(game.is_over(), mine != theirs);
                }
            }
        }
    }
}

#[test]
fn a_tie_is_settled_by_lot_if_nobody_throws_or_after_fifty_rounds() {
    let mut game = new_game(Variant::Classic, 4, 1, Decide::All);
    play(&mut game, "rrss rr--");
    let by_lot = |game: &FreeForAll| column(game, |standing| standing.by_lot);
    assert_eq!(by_lot(&game), [false, false, true, true]);
    while !game.is_over() {
        play(&mut game, "rr--");
    }
    assert_eq!(game.rounds_closed(), 1 + MAX_PLAY_OFFS);
    assert_eq!(by_lot(&game), [true; 4]);
    assert!(game.winner() < Some(2) && game.loser() >= Some(2));
}

#[test]
fn a_refused_throw_says_why() {
    use {
        crate::game::Rejection::{Changed, NotInVariant, Skipped},
        Rejection::*,
        Throw::*,
    };
    let mut game = new_game(Variant::Classic, 4, 2, Decide::First);
    assert_eq!(game.check_throw(0, 0, Rock), Err(NotOpenYet(1)));
    play(&mut game, "rr--");
    game.open();
    game.throw(0, Paper);
    game.leave(3);
    game.join(4);
    for (id, round, throw, expected) in [
        (0, 1, Rock, Ok(false)),
        (0, 0, Paper, Ok(false)),
        (0, 1, Paper, Err(Changed(1).into())),
        (0, 2, Rock, Err(Changed(2).into())),
        (0, 3, Rock, Err(NotOpenYet(3))),
        (0, u32::MAX, Rock, Err(Skipped(u32::MAX, 3).into())),
        (1, 3, Rock, Err(Skipped(3, 2).into())),
        (
            1,
            2,
            Spock,
            Err(NotInVariant(Spock, Variant::Classic).into()),
        ),
        (2, 1, Rock, Err(TooLate(1))),
        (2, 2, Rock, Ok(true)),
        (3, 2, Rock, Err(Withdrawn)),
        (4, 2, Rock, Err(JoinedLate(2))),
        (9, 2, Rock, Err(Withdrawn)),
    ] {
        assert_eq!(game.check_throw(id, round, throw), expected, "{id} {round}");
    }
    game.throw(1, Paper);
    game.close(1);
    game.open();
    assert_eq!(game.check_throw(2, 3, Rock), Err(NotInPlayOff(3)));
    throw_all(&mut game, "rs");
    game.close(1);
    assert_eq!(game.check_throw(0, 3, Rock), Ok(false));
    assert_eq!(game.check_throw(0, 4, Rock), Err(Over));
}

#[test]
fn a_regular_round_does_not_wait_for_a_sleeper_once_two_have_thrown() {
    let is_complete_after = |game: &FreeForAll, hands| {
        let mut game = game.clone();
        game.open();
        throw_all(&mut game, hands);
        game.open_round().unwrap().is_complete()
    };
    let mut game = new_game(Variant::Classic, 3, 3, Decide::All);
    play(&mut game, "rr-");
    assert!(!is_complete_after(&game, "rr-"));
    play(&mut game, "rr-");
    assert!(is_complete_after(&game, "rr-"));
    assert!(!is_complete_after(&game, "r-r"));

    let mut heard_from = game.clone();
    heard_from.wake(2);
    assert!(!is_complete_after(&heard_from, "rr-"));
    game.leave(1);
    assert!(!is_complete_after(&game, "r--"));

    let mut tied = new_game(Variant::Classic, 3, 2, Decide::First);
    play(&mut tied, "--- ---");
    assert!(!is_complete_after(&tied, "rr-"));
}

#[test]
fn a_leaver_can_come_last_and_a_removed_player_leaves_the_table() {
    let mut game = new_game(Variant::Classic, 4, 1, Decide::Last);
    assert!(!game.takes_latecomers());
    game.open();
    throw_all(&mut game, "rrp-");
    game.leave(1);
    game.leave(3);
    game.remove(2);
    assert!(game.open_round().unwrap().is_complete());
    game.close(1);
    assert_eq!(column(&game, |standing| standing.points), [1, 1, 0]);
    assert_eq!(game.last_round().unwrap().tally.count(Throw::Paper), 0);
    assert_eq!(game.loser(), Some(3));
}

#[test]
fn a_latecomer_plays_from_the_next_round_until_the_last_opens() {
    let mut game = new_game(Variant::Classic, 2, 2, Decide::First);
    game.open();
    game.join(2);
    throw_all(&mut game, "rs");
    assert!(game.open_round().unwrap().is_complete());
    game.close(1);
    let gains = column(&game, |standing| standing.last_gain);
    assert_eq!(gains, [Some(1), Some(0), None]);
    game.join(3);
    assert_eq!(places(&game), [1, 2, 2, 2]);
    assert!(game.takes_latecomers());
    game.open();
    assert!(!game.takes_latecomers());
    assert_eq!(game.open_round().unwrap().due(), 4);
}

/// Plays to the end. Each player throws at random, or with `throws` false never.
fn play_out(game: &mut FreeForAll, random: &mut ChaCha20Rng, throws: bool) {
    while !game.is_over() {
        game.open();
        for id in (0..game.players.len()).filter(|_| throws) {
            let choices = game.variant.throws();
            game.throw(id, choices[random.next_u32() as usize % choices.len()]);
        }
        game.close(random.next_u64());
    }
}

#[test]
fn random_players_and_absent_ones_have_equal_chances_whatever_their_order() {
    const GAMES: u32 = 3000;
    const PLAYERS: usize = 6;
    let mut random = ChaCha20Rng::from_seed([1; 32]);
    for variant in VARIANTS {
        for decide in DECIDES {
            for throws in [true, false] {
                let mut times_picked = [0; PLAYERS];
                for _ in 0..GAMES {
                    let mut game = new_game(variant, PLAYERS, 1, decide);
                    play_out(&mut game, &mut random, throws);
                    let picked = match decide {
                        Decide::Last => game.loser(),
                        _ => game.winner(),
                    };
                    times_picked[picked.unwrap()] += 1;
                }
                // Each count is 500 on average, with a standard deviation of 20.
                let is_fair = times_picked.iter().all(|count| (420..=580).contains(count));
                assert!(is_fair, "{variant} {decide:?} {times_picked:?}");
            }
        }
    }
}

#[test]
fn ten_thousand_players_get_a_place_each_without_a_lot() {
    let mut game = new_game(Variant::Classic, MAX_PLAYERS, 1, Decide::All);
    play_out(&mut game, &mut ChaCha20Rng::from_seed([2; 32]), true);
    let mut places = places(&game);
    places.sort();
    assert!(places.into_iter().eq(1..=MAX_PLAYERS as u32));
    assert!(game.rounds_closed() < MAX_PLAY_OFFS);
}

#[derive(Clone, Copy, Debug)]
enum Step {
    Throw(usize, usize),
    Join(usize),
    Wake(usize),
    Leave(usize),
    Remove(usize),
    NextRound(u64),
}

fn any_step() -> impl Strategy<Value = Step> {
    let id = || 0..9_usize;
    prop_oneof![
        24 => (id(), 0..15_usize).prop_map(|(id, choice)| Step::Throw(id, choice)),
        1 => id().prop_map(Step::Join),
        1 => id().prop_map(Step::Wake),
        1 => id().prop_map(Step::Leave),
        1 => id().prop_map(Step::Remove),
        4 => any::<u64>().prop_map(Step::NextRound),
    ]
}

fn take_step(game: &mut FreeForAll, step: Step) {
    let choices = game.variant.throws();
    match step {
        _ if game.is_over() => {}
        Step::Throw(id, choice) => game.throw(id, choices[choice % choices.len()]),
        Step::Join(id) if game.takes_latecomers() => game.join(id),
        Step::Join(_) => {}
        Step::Wake(id) => game.wake(id),
        Step::Leave(id) => game.leave(id),
        Step::Remove(id) => game.remove(id),
        Step::NextRound(lot) => {
            game.close(lot);
            game.open();
        }
    }
}

fn any_game() -> impl Strategy<Value = (Variant, usize, u32, Decide)> {
    let variant = prop::sample::select(&VARIANTS[..]);
    let decide = prop::sample::select(&DECIDES[..]);
    (variant, 2..8_usize, 1..5_u32, decide)
}

/// All that can be read from a game without a player's own throw.
fn outputs(game: &FreeForAll) -> impl PartialEq + std::fmt::Debug + use<> {
    (
        column(game, |standing| standing),
        game.open_round(),
        game.last_round(),
        [game.winner(), game.loser()],
        [game.is_over(), game.takes_latecomers()],
        game.play_off_count(),
    )
}

/// Checks the counts and the places, which are kept up step by step, against their definitions.
fn check_against_definitions(game: &FreeForAll) {
    let standings = column(game, |standing| standing);
    let count = |holds: &dyn Fn(&Standing) -> bool| standings.iter().filter(|s| holds(s)).count();
    for own in &standings {
        let above = count(&|other| other.place < own.place);
        assert_eq!(own.place as usize, above + 1);
        let misranked = count(&|other| other.points > own.points && other.place >= own.place);
        assert_eq!(misranked, 0);
    }
    if let Some(round) = game.open_round() {
        assert_eq!(round.thrown as usize, count(&|s| s.has_thrown));
        let may_throw = round.awaited + round.asleep;
        assert_eq!(may_throw as usize, count(&|s| s.may_throw));
    }
}

proptest! {
    #![proptest_config(crate::seeded_proptest(500))]

    #[test]
    fn no_output_depends_on_a_hidden_throw(
        (variant, players, rounds, decide) in any_game(),
        earlier in prop::collection::vec(any_step(), 0..40),
        in_the_open_round in prop::collection::vec((any_step(), 1..15_usize), 0..20),
    ) {
        let mut game = new_game(variant, players, rounds, decide);
        game.open();
        for step in earlier {
            take_step(&mut game, step);
        }
        let mut twin = game.clone();
        for (step, shift) in in_the_open_round {
            let twins_step = match step {
                Step::NextRound(_) => continue,
                Step::Throw(id, choice) => Step::Throw(id, choice + shift),
                other => other,
            };
            take_step(&mut game, step);
            take_step(&mut twin, twins_step);
            prop_assert_eq!(outputs(&game), outputs(&twin));
        }
    }

    #[test]
    fn whatever_the_players_do_it_ends_with_one_holder_for_each_place_that_matters(
        (variant, players, rounds, decide) in any_game(),
        steps in prop::collection::vec(any_step(), 0..120),
    ) {
        let mut game = new_game(variant, players, rounds, decide);
        for step in steps {
            take_step(&mut game, step);
            check_against_definitions(&game);
        }
        // From here on everyone throws rock, which settles nothing.
        while !game.is_over() {
            for id in 0..game.players.len() {
                game.throw(id, Throw::Rock);
            }
            take_step(&mut game, Step::NextRound(1));
            check_against_definitions(&game);
            prop_assert!(game.rounds_closed() <= rounds + MAX_PLAY_OFFS);
        }

        let mut places = places(&game);
        places.sort();
        match decide {
            Decide::First => prop_assert!(game.winner().is_some()),
            Decide::Last => prop_assert!(game.loser().is_some() || places.len() == 1),
            Decide::All => prop_assert!(places.iter().copied().eq(1..=places.len() as u32)),
        }
    }

    #[test]
    fn a_gain_is_the_number_of_players_beaten_one_by_one(
        hands in prop::collection::vec(prop::option::of(0..5_usize), 2..30),
    ) {
        let throws = Variant::LizardSpock.throws();
        let hands = Vec::from_iter(hands.into_iter().map(|hand| Some(throws[hand?])));
        let tally: Tally = hands.iter().copied().collect();
        for &mine in &hands {
            let beaten = hands.iter().filter(|&&theirs| match (mine, theirs) {
                (Some(mine), Some(theirs)) => mine.against(theirs) == Outcome::Win,
                (mine, _) => mine.is_some(),
            });
            prop_assert_eq!(tally.gain(mine) as usize, beaten.count());
        }
    }
}
