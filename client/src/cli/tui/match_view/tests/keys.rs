use crossterm::event::KeyCode;
use rps_core::Throw::{Lizard, Paper, Rock, Scissors, Spock};

use super::*;

fn throws(round: u32, throw: Throw) -> Option<PlayerAction> {
    Some(PlayerAction::Throw(round, throw))
}

#[test]
fn a_throw_is_its_letter_in_either_case_or_its_number() {
    for keys in ["rpslk", "RPSLK", "12345"] {
        for (typed, throw) in keys.chars().zip([Rock, Paper, Scissors, Lizard, Spock]) {
            let mut game = Fixture::of(with_five_throws());
            assert_eq!(game.press(key(typed)), throws(1, throw), "{typed}");
        }
    }
}

#[test]
fn other_keys_and_pasted_text_throw_nothing() {
    let mut game = Fixture::of(against_person());
    for typed in "lk409x石 ".chars() {
        assert_eq!(game.press(key(typed)), None, "{typed}");
    }
    assert_eq!(game.press(ENTER), None);
    assert_eq!(game.press(Input::Paste("r".into())), None);
    assert_eq!(game.press(Input::Click((0, 0).into())), None);
    assert_eq!(game.press(key('r')), throws(1, Rock));
}

#[test]
fn the_arrows_pick_a_throw_and_enter_makes_it_once() {
    use KeyCode::{Left, Right};
    for (arrows, throw) in [
        (vec![Right], Rock),
        (vec![Right, Right], Paper),
        (vec![Left], Scissors),
        (vec![Left, Right], Rock),
    ] {
        let mut game = Fixture::of(against_person());
        for arrow in arrows {
            assert_eq!(game.press(Input::Key(arrow)), None);
        }
        assert_eq!(game.press(ENTER), throws(1, throw));
        game.round(throw, throw).wait(A_WHILE);
        assert_eq!(game.press(ENTER), None);
    }
}

#[test]
fn a_click_throws_the_button_under_it_at_every_size() {
    for area in [SMALLEST, USUAL, LARGE] {
        for (label, throw) in [
            ("Rock", Rock),
            ("Scissors", Scissors),
            ("Lizard", Lizard),
            ("Spock", Spock),
        ] {
            let mut game = Fixture::of(with_five_throws());
            let click = click_on(&game.screen_at(area, FULL), label);
            let action = game.view.handle(&click, area, game.now);
            assert_eq!(action, throws(1, throw), "{area}");
        }
    }
}

#[test]
fn a_double_click_in_the_menu_does_not_make_the_first_throw() {
    let mut game = Fixture::connecting();
    game.receive(Event::Started(against_bot("cycle"))).lock();
    let click = click_on(&game.screen(), "Paper");
    assert_eq!(game.wait(200).press(click.clone()), None);
    assert_eq!(game.wait(400).press(click), throws(1, Paper));
}

#[test]
fn a_round_takes_one_throw() {
    let mut game = Fixture::of(against_person());
    assert_eq!(game.press(key('r')), throws(1, Rock));
    assert_eq!(game.wait(A_WHILE).press(key('p')), None);
}

#[test]
fn a_throw_against_a_bot_waits_for_its_commitment() {
    let mut game = Fixture::of(against_bot("cycle"));
    assert_eq!(game.press(key('r')), None);
    assert_eq!(game.lock().press(key('p')), throws(1, Paper));
}

#[test]
fn a_held_key_throws_once_with_or_without_animation() {
    for (has_motion, first_repeat) in [(true, 250), (true, 660), (false, 250), (false, 660)] {
        let mut game = Fixture::with_motion(has_motion);
        game.receive(Event::Started(against_bot("cycle")));
        game.lock().wait(A_WHILE);
        assert_eq!(game.press(key('r')), throws(1, Rock));

        game.round(Rock, Rock).lock().wait(first_repeat);
        for _ in 0..100 {
            assert_eq!(game.press(key('r')), None);
            game.wait(40);
        }
        assert_eq!(game.wait(300).press(key('r')), throws(2, Rock));
    }
}

#[test]
fn a_key_during_the_shake_opens_the_hands_and_throws_nothing() {
    let click = Input::Click((40, 20).into());
    for input in [key('p'), key('q'), key('x'), ENTER, click] {
        let mut game = Fixture::of(against_person());
        game.round(Paper, Rock).wait(100);
        assert_eq!(game.press(input), None);
        // A key that follows so soon was meant for the shake too.
        assert_eq!(game.wait(100).press(key('s')), None);
        assert_shows(&game.screen(), &["Paper covers rock"]);
        assert!(game.view.overlay.is_none());
    }
}

#[test]
fn the_animation_takes_one_second_of_the_next_turn() {
    let mut game = Fixture::of(against_person());
    game.round(Paper, Rock).wait(1000);
    assert_eq!(game.press(key('s')), throws(2, Scissors));
}

#[test]
fn giving_up_takes_two_different_keys() {
    let mut game = Fixture::of(against_person());
    for input in [
        key('y'),
        key('b'),
        key('q'),
        key('q'),
        key('q'),
        ENTER,
        ESCAPE,
        ESCAPE,
        key('r'),
        key('y'),
    ] {
        assert_eq!(game.wait(100).press(input.clone()), None, "{input:?}");
    }
    assert_eq!(game.press(key('q')), None);
    assert_eq!(game.press(key('y')), Some(PlayerAction::Resign));
}

#[test]
fn only_a_match_between_people_can_be_left_for_later() {
    for (started, action) in [
        (against_person(), Some(PlayerAction::Leave)),
        (against_bot("cycle"), None),
    ] {
        let mut game = Fixture::of(started);
        game.lock().round(Throw::Rock, Throw::Rock).wait(A_WHILE);
        assert_eq!(game.press(key('q')), None);
        assert_eq!(game.press(key('b')), action);
    }
}

#[test]
fn a_match_against_a_bot_is_left_without_resigning_until_the_first_throw() {
    let mut game = Fixture::of(against_bot("cycle"));
    assert_eq!(game.press(key('q')), Some(PlayerAction::Leave));
}

#[test]
fn a_watcher_throws_nothing_and_leaves_with_one_key() {
    let mut game = Fixture::of(watched());
    assert_eq!(game.press(key('r')), None);
    assert_eq!(game.press(key('q')), Some(PlayerAction::Leave));
}

#[test]
fn a_held_enter_does_not_run_through_the_summary_into_a_rematch() {
    let mut game = Fixture::of(of_rounds(1));
    game.press(Input::Key(KeyCode::Right));
    assert_eq!(game.press(ENTER), throws(1, Rock));

    game.round(Rock, Scissors);
    game.finish(Outcome::Win, FinishReason::Completed);
    for _ in 0..200 {
        assert_eq!(game.wait(40).press(ENTER), None);
    }
    assert_eq!(game.wait(300).press(ENTER), Some(PlayerAction::Rematch));
}

#[test]
fn a_key_that_lands_just_as_the_opponent_resigns_does_not_close_the_summary() {
    let mut game = Fixture::of(against_person());
    game.finish(Outcome::Win, FinishReason::Resigned).wait(100);
    assert_eq!(game.press(key('q')), None);
    game.wait(A_WHILE);
    assert_eq!(game.press(key('q')), Some(PlayerAction::Leave));
}

#[test]
fn help_takes_the_keys_until_it_is_closed() {
    let mut game = Fixture::of(against_person());
    assert_eq!(game.press(key('?')), None);
    assert_eq!(game.press(key('r')), None);
    let invitation = "rps watch localhost:50051/W3HX7KDP";
    assert_shows(&game.screen(), &[invitation, "0:55 left"]);
    assert_eq!(game.press(ESCAPE), None);
    assert_eq!(game.press(key('p')), throws(1, Paper));
}

#[test]
fn a_letter_of_another_layout_gets_a_hint_that_the_digits_work() {
    let mut game = Fixture::of(against_person());
    assert_eq!(game.press(key('з')), None);
    let hint = "The digits 1 to 3 throw.";
    assert_shows(&game.screen_at(SMALLEST, FULL), &[hint]);
    assert_eq!(game.press(key('2')), throws(1, Paper));
    assert!(!game.screen().contains("digits"));

    assert_eq!(game.press(ESCAPE), None);
    assert_eq!(game.press(key('н')), None);
    assert_shows(&game.screen(), &["Leave this match?", "Latin letters"]);
}
