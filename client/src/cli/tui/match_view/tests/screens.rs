use insta::assert_snapshot;
use rps_core::{
    Throw::{Lizard, Paper, Rock, Scissors, Spock},
    bots::History,
};
use unicode_width::UnicodeWidthStr;

use super::*;
use crate::{
    cli::tui::{match_view::ending::UnfairNotice, window::Scene},
    session::{Presence, RematchOffer, Waiting},
};

/// A host who waits for a friend, on a server at `address`.
fn lobby_at(address: &str, has_page: bool) -> Fixture {
    let mut game = Fixture::connecting();
    game.view.context.has_page = has_page;
    game.receive(Event::Waiting(Waiting {
        code: "K7QM2X".into(),
        resume_token: "token".into(),
        address: address.into(),
    }));
    game
}

fn lobby() -> Fixture {
    lobby_at("rps.example:50051", false)
}

/// A match after a draw and a round won, in which the opponent has locked in again.
fn midway(started: Started) -> Fixture {
    let mut game = Fixture::of(started);
    game.round(Scissors, Scissors).wait(A_WHILE).lock();
    game.round(Paper, Rock).wait(A_WHILE).lock();
    game
}

fn won() -> Fixture {
    let mut game = midway(against_person());
    game.round(Rock, Scissors).complete(Outcome::Win);
    game
}

#[test]
fn a_round_at_every_size_and_in_every_look() {
    let game = midway(against_person());
    assert_snapshot!("round", game.screen());
    assert_snapshot!("round_smallest", game.screen_at(SMALLEST, FULL));
    assert_snapshot!("round_large", game.screen_at(LARGE, FULL));
    assert_snapshot!("round_without_colour", game.screen_at(USUAL, NO_COLOUR));
    assert_snapshot!("round_in_ascii", game.screen_at(USUAL, ASCII));
    assert_snapshot!("round_smallest_in_ascii", game.screen_at(SMALLEST, ASCII));
}

#[test]
fn a_learning_bot_says_what_it_expected_and_then_how_often_it_was_right() {
    let mut game = Fixture::of(against_bot("champion"));
    game.round(Rock, Rock).wait(A_WHILE);
    assert!(
        game.screen()
            .contains("It threw at random. Both threw rock. A draw.")
    );

    game.round_expecting(Rock, Paper, Some(Rock));
    assert!(
        !game.screen().contains("expected"),
        "the hands are still shaking"
    );
    game.wait(A_WHILE);
    assert!(
        game.screen()
            .contains("It expected rock. Paper covers rock. Point to champion.")
    );
    let smallest = game.screen_at(SMALLEST, FULL);
    assert!(
        smallest.contains("It expected rock. Point to champion."),
        "{smallest}"
    );

    game.round_expecting(Scissors, Paper, Some(Rock))
        .wait(A_WHILE);
    game.round_expecting(Paper, Scissors, Some(Paper))
        .complete(Outcome::Loss);
    assert!(
        game.screen()
            .contains("It made 3 guesses, and got 2 right. Chance gets 1 in 3.")
    );
    game.check_every_size_and_look();
}

#[test]
fn a_habit_says_that_it_counts_earlier_matches() {
    for (remembered, counts_earlier) in [("", false), ("rprp", true)] {
        let mut game = Fixture::of(against_bot("markov"));
        game.view.remembered = History::parse(remembered, Variant::Classic).unwrap();
        for _ in 0..12 {
            game.round(Rock, Paper);
        }
        let screen = game.complete(Outcome::Loss).screen();
        assert!(screen.contains("You threw rock"), "{screen}");
        assert_eq!(
            screen.contains("earlier matches"),
            counts_earlier,
            "{screen}"
        );
    }
}

#[test]
fn a_bot_that_does_not_learn_expects_nothing() {
    let mut game = Fixture::of(against_bot("random"));
    game.round(Rock, Rock).wait(A_WHILE);
    assert!(!game.screen().contains("It threw"));
    game.complete(Outcome::Draw);
    assert!(!game.screen().contains("guess"));
}

#[test]
fn lizard_and_spock_have_hands_and_buttons() {
    let mut game = Fixture::of(with_five_throws());
    game.round(Lizard, Spock).wait(A_WHILE);
    assert_snapshot!("five_throws", game.screen_at(USUAL, NO_COLOUR));
    assert_snapshot!("five_throws_smallest", game.screen_at(SMALLEST, NO_COLOUR));
}

#[test]
fn the_lobby_has_the_command_for_a_friend() {
    assert_snapshot!("lobby", lobby().screen());
    let command = "rps join rps.example:50051/K7QM2X";
    assert_shows(&lobby().screen_at(SMALLEST, FULL), &[command]);
}

#[test]
fn a_win_is_celebrated_and_a_loss_gets_a_kind_word() {
    assert_snapshot!("won", won().screen());
    assert_snapshot!("won_smallest", won().screen_at(SMALLEST, FULL));

    let mut lost = midway(against_person());
    lost.round(Rock, Paper).round(Rock, Paper);
    lost.complete(Outcome::Loss);
    assert_snapshot!("lost", lost.screen());
}

#[test]
fn a_broken_commitment_fills_the_screen() {
    let cause = "UNFAIR PLAY in round 2: a commitment changed. Do not trust this server.";
    let notice = UnfairNotice(cause.into());
    let now = Instant::now();
    assert_snapshot!("alarm", as_text(&frame(&notice, USUAL, NO_COLOUR, now)));
    check_every_size_and_look(&notice, now);
}

#[test]
fn long_wide_names_keep_the_layout() {
    let game = midway(Started {
        player_name: "石".repeat(32),
        opponent_name: "🦎e\u{301}".repeat(10),
        opponent_is_guest: true,
        ..against_person()
    });
    assert_snapshot!("wide_names", game.screen());
    assert_snapshot!("wide_names_smallest", game.screen_at(SMALLEST, FULL));
    for width in 40..90 {
        let screen = game.screen_at(Rect { width, ..USUAL }, FULL);
        for row in screen.lines() {
            // A row of the text has a `|` at each end.
            assert_eq!(row.width(), usize::from(width) + 2, "{row}");
        }
    }
}

#[test]
fn what_matters_is_in_view_at_every_size_without_colour() {
    let game = midway(of_rounds(5));
    let phrases = [
        "Ada",
        "Bo",
        "0:55",
        "locked in",
        "S=S",
        "P>R✓",
        "Paper covers rock",
        "r p s throw",
        "q leave",
    ];
    let largest_tight = Rect::new(0, 0, 63, 20);
    let smallest_roomy = Rect::new(0, 0, 64, 21);
    for area in [SMALLEST, largest_tight, smallest_roomy, USUAL, LARGE] {
        assert_shows(&game.screen_at(area, NO_COLOUR), &phrases);
    }
}

#[test]
fn the_chant_comes_first_and_gives_nothing_away() {
    let mut winning = Fixture::of(of_rounds(3));
    let mut losing = Fixture::of(of_rounds(3));
    winning.round(Rock, Scissors).wait(100);
    losing.round(Rock, Paper).wait(100);

    for word in ["ROCK…", "PAPER…", "SCISSORS…"] {
        assert_shows(&winning.screen(), &[word]);
        assert_eq!(winning.screen(), losing.screen());
        winning.wait(250);
        losing.wait(250);
    }
    assert_shows(&winning.screen(), &["SHOOT!"]);

    winning.wait(250);
    losing.wait(250);
    assert_shows(&winning.screen(), &["Rock crushes scissors. Point to you!"]);
    assert_shows(&losing.screen(), &["Paper covers rock. Point to Bo."]);
}

#[test]
fn without_animation_the_result_shows_at_once_and_stays_still() {
    let mut game = Fixture::with_motion(false);
    game.receive(Event::Started(against_person()));
    let at_once = game.round(Paper, Rock).screen();
    assert_shows(&at_once, &["Paper covers rock"]);
    assert_eq!(game.wait(900).screen(), at_once);
}

#[test]
fn my_throw_against_a_person_is_hidden_until_i_ask() {
    let mut paper = Fixture::of(against_person());
    let mut scissors = Fixture::of(against_person());
    paper.press(key('p'));
    scissors.press(key('s'));
    // Whole cells are compared, since a colour could give the throw away too.
    let cells = |game: &Fixture| frame(&game.view, USUAL, FULL, game.now);
    assert_eq!(cells(&paper), cells(&scissors));

    paper.press(key('h'));
    scissors.press(key('h'));
    assert_ne!(paper.screen(), scissors.screen());
}

#[test]
fn an_absent_opponent_a_short_clock_and_an_outage_are_told_in_words() {
    let mut game = Fixture::of(against_person());
    game.receive(Event::Presence(Presence {
        opponent_away: true,
        player_away: false,
    }));
    game.wait(50_000);
    assert_shows(&game.screen(), &["! away", "0:05 left!"]);

    game.receive(Event::Reconnecting {
        cause: "the connection was lost".into(),
    });
    let screen = game.screen();
    assert_shows(&screen, &["Reconnecting: the connection was lost"]);
    assert!(!screen.contains("0:05"), "the server's clock has stopped");
}

#[test]
fn a_waiting_screen_is_redrawn_only_for_the_clock() {
    fn millis_to_next_change(game: &Fixture) -> Option<u128> {
        let change = game.view.next_change(game.now)?;
        Some((change - game.now).as_millis())
    }

    let mut playing = midway(against_person());
    playing.wait(1);
    assert_eq!(millis_to_next_change(&playing), Some(1000));
    assert_eq!(millis_to_next_change(&lobby()), None);
    assert_eq!(millis_to_next_change(&won()), None);
}

#[test]
fn every_moment_can_be_drawn_at_any_size() {
    let mut game = lobby();
    game.check_every_size_and_look();

    game.receive(Event::Started(Started {
        length: Length::FirstTo(u32::MAX),
        ..with_five_throws()
    }));
    game.check_every_size_and_look();

    for overlay_key in ['?', 'q'] {
        game.press(key(overlay_key));
        game.check_every_size_and_look();
        game.press(ESCAPE);
    }

    for _ in 0..1200 {
        game.round(Spock, Rock);
    }
    game.wait(A_WHILE).round(Lizard, Paper);
    game.finish(Outcome::Win, FinishReason::Completed);
    for _ in 0..16 {
        game.wait(300).check_every_size_and_look();
    }
}

#[test]
fn no_other_match_is_suggested_once_the_host_has_gone() {
    fn suggests_another(screen: &str) -> bool {
        screen.contains("One more") || screen.contains("The next one")
    }

    for (theirs, outcome) in [(Rock, Outcome::Draw), (Paper, Outcome::Loss)] {
        let mut game = Fixture::of(of_rounds(1));
        game.round(Rock, theirs).complete(outcome);
        assert!(suggests_another(&game.screen()));

        game.view.rematch_offer = RematchOffer::ServerGone;
        assert_shows(&game.screen(), &["No rematch"]);
        assert!(!suggests_another(&game.screen()));
    }
}

#[test]
fn the_lobby_shows_a_qr_code_where_it_fits_and_a_phone_could_follow_it() {
    let game = lobby_at("192.168.100.200:7770", true);
    let link = "http://192.168.100.200:7770/K7QM2X";
    let command = "rps join 192.168.100.200:7770/K7QM2X";
    assert_shows(&game.screen(), &["Scan this", link, command]);
    assert_snapshot!("lobby_with_code", game.screen_at(USUAL, NO_COLOUR));
    game.check_every_size_and_look();
    for (area, look) in [(SMALLEST, FULL), (USUAL, ASCII)] {
        let screen = game.screen_at(area, look);
        assert_shows(&screen, &["this link", link, "rps join"]);
    }

    let on_loopback = lobby_at("localhost:7770", true);
    assert_shows(&on_loopback.screen(), &["this command", "--listen"]);
    let without_page = lobby_at("192.168.100.200:7770", false);
    assert!(!without_page.screen().contains("http"));
}
