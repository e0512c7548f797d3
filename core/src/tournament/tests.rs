//! Tests of how a bracket is drawn, decided and played out.

use proptest::prelude::*;

use super::*;
use crate::game::Score;

fn ready_pairings(bracket: &Bracket) -> Vec<usize> {
    bracket
        .pairings()
        .filter(|&pairing| bracket.ready_players(pairing).is_some())
        .collect()
}

#[test]
fn byes_come_in_the_first_stage_only_one_each_and_evenly() {
    for size in 2..=MAX_ENTRANTS {
        let bracket = Bracket::new(&Vec::from_iter(0..size)).unwrap();
        let byes: Vec<usize> = bracket
            .pairings()
            .filter(|&pairing| bracket.winner(pairing).is_some())
            .collect();
        assert_eq!(byes.len(), size.next_power_of_two() - size);
        for &bye in &byes {
            assert_eq!(bracket.stage(bye), 1);
            assert_eq!(bracket.players(bye), [bracket.winner(bye), None]);
        }
        // The first stage's pairings are numbered from half the bracket's size up to its size.
        let middle_pairing = size.next_power_of_two() * 3 / 4;
        let in_top_half = byes.iter().filter(|&&bye| bye < middle_pairing).count();
        assert_eq!(in_top_half, byes.len() / 2, "{size}");
    }
}

#[test]
fn only_2_to_1024_different_entrants_are_drawn() {
    for order in [
        vec![],
        vec![7],
        vec![7, 7],
        Vec::from_iter(0..=MAX_ENTRANTS),
    ] {
        assert!(Bracket::new(&order).is_none());
    }
}

#[test]
fn every_pairing_yields_someone() {
    use {
        Decision::{Lot, Played, Walkover},
        FinishReason::*,
        Outcome::*,
        Seat::*,
    };
    let ended = |outcome, reason| Some(Ending::new(outcome, Score::default(), reason));
    for (ending, withdrawn, expected) in [
        (ended(Win, Completed), [false, false], (One, Played)),
        (ended(Win, Completed), [true, false], (One, Played)),
        (
            ended(Loss, TimedOut),
            [false, false],
            (Two, Decision::TimedOut),
        ),
        (ended(Loss, TimedOut), [false, true], (One, Walkover)),
        (ended(Loss, Resigned), [false, false], (Two, Walkover)),
        (ended(Win, Resigned), [true, false], (Two, Walkover)),
        (None, [false, true], (One, Walkover)),
        (ended(Draw, Completed), [false, false], (Two, Lot)),
        (ended(Draw, Abandoned), [false, false], (Two, Lot)),
        (ended(Win, Resigned), [true, true], (Two, Lot)),
        (None, [false, false], (Two, Lot)),
    ] {
        assert_eq!(
            decide(ending, withdrawn, Two),
            expected,
            "{ending:?} {withdrawn:?}"
        );
    }
}

/// Gives the ready `pairing` to `winner`, and checks the bracket before and after.
fn decide_and_check(bracket: &mut Bracket, pairing: usize, winner: Seat) {
    let players = bracket.ready_players(pairing).unwrap();
    for player in players {
        assert_eq!(bracket.pairing_to_watch(player), pairing);
        assert_eq!(bracket.place(player), None);
    }
    assert!(bracket.apply(pairing, winner));
    for decided_or_unknown in [pairing, 0, 2 * MAX_ENTRANTS, usize::MAX] {
        assert!(!bracket.apply(decided_or_unknown, Seat::One));
    }
    assert_eq!(bracket.winner(pairing), Some(players[winner.index()]));
}

/// Checks that every entrant's place is one more than the number of those who came further.
fn check_places(bracket: &Bracket, entrants: &[usize]) {
    let mut places: Vec<u32> = entrants
        .iter()
        .map(|&entrant| bracket.place(entrant).unwrap())
        .collect();
    places.sort();
    for &place in &places {
        let came_further = places.partition_point(|&other| other < place);
        assert_eq!(place as usize, came_further + 1);
    }
    assert_eq!(places[..2], [1, 2]);
}

proptest! {
    #![proptest_config(crate::seeded_proptest(200))]

    #[test]
    fn any_order_of_endings_gives_one_champion_and_everyone_a_place(
        size in prop_oneof![9 => 2..40_usize, 1 => 2..=MAX_ENTRANTS],
        choices in prop::collection::vec(any::<(usize, bool)>(), MAX_ENTRANTS),
    ) {
        // The entrants' numbers have gaps, so that none can be mistaken for an index.
        let entrants: Vec<usize> = (0..size).map(|index| 3 * index + 1).collect();
        let mut bracket = Bracket::new(&entrants).unwrap();
        let mut matches_played = 0;
        while bracket.winner(Bracket::FINAL).is_none() {
            let (choice, seat_one_wins) = choices[matches_played];
            let ready = ready_pairings(&bracket);
            let watched = bracket.pairing_to_watch(entrants[choice % size]);
            prop_assert!(ready.contains(&watched));

            let winner = if seat_one_wins { Seat::One } else { Seat::Two };
            decide_and_check(&mut bracket, ready[choice % ready.len()], winner);
            matches_played += 1;
        }
        prop_assert_eq!(matches_played, size - 1);
        check_places(&bracket, &entrants);
    }
}
