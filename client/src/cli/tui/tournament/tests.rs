use std::time::{Duration, Instant};

use crossterm::event::KeyCode;
use insta::assert_snapshot;
use rps_core::Throw;
use rps_proto::v1::{self, Decision, TournamentPhase};

use super::{
    state::{TournamentAction, TournamentView},
    timeline::Timeline,
};
use crate::{
    cli::tui::{input::Input, testing::*},
    session::tournament::Command,
};

const NAMES: [&str; 8] = [
    "Ada",
    "Bo",
    "石头剪刀布石头剪刀布",
    "Dev",
    "Eve",
    "Finn",
    "Gus",
    "Hana",
];
const DECISIONS: [Decision; 3] = [Decision::Played, Decision::Walkover, Decision::Lot];

/// The host's view of an open tournament with `size` entrants.
fn lobby(size: usize) -> TournamentView {
    let mut entrants = Vec::new();
    for index in 0..size {
        let name = match NAMES.get(index) {
            Some(name) => name.to_string(),
            None => format!("Player {index}"),
        };
        entrants.push(v1::Entrant {
            name,
            ..Default::default()
        });
    }
    let state = v1::TournamentState {
        phase: TournamentPhase::Open.into(),
        code: "K7QM2XW".into(),
        title: "Class 4b".into(),
        version: 1,
        first_to: 2,
        entrants,
        ..Default::default()
    };
    TournamentView {
        state,
        address: "192.168.1.5:7770".into(),
        link: Some("http://192.168.1.5:7770/K7QM2XW".into()),
        is_host: true,
        ..TournamentView::default()
    }
}

/// A bracket of `size` entrants, which is a power of two. Player one has won each of the first
/// `decided` pairings.
fn playing(size: usize, decided: usize) -> TournamentView {
    let mut view = lobby(size);
    let state = &mut view.state;
    state.set_phase(TournamentPhase::Playing);
    state.stages = size.ilog2();

    // Each pairing takes the next two names, and adds its winner's to the end.
    let mut names: Vec<String> = state.entrants.iter().map(|it| it.name.clone()).collect();
    for index in 0..size - 1 {
        let is_decided = index < decided;
        let mut pairing = v1::Pairing {
            stage: state.stages - (size - 1 - index).ilog2(),
            player_one: names[2 * index].clone(),
            player_two: names[2 * index + 1].clone(),
            ..Default::default()
        };
        if !pairing.player_two.is_empty() {
            pairing.watch_code = format!("W{index}");
            pairing.score = Some(v1::Score {
                wins: if is_decided { 2 } else { 1 },
                losses: 1,
                draws: 0,
            });
        }
        if is_decided {
            pairing.winner = pairing.player_one.clone();
            pairing.set_decision(DECISIONS[index % DECISIONS.len()]);
        }
        names.push(pairing.winner.clone());
        state.pairings.push(pairing);
    }
    view
}

fn finished() -> TournamentView {
    let mut view = playing(8, 7);
    view.state.set_phase(TournamentPhase::Finished);
    view.state.winner = "Ada".into();
    let places = [1, 5, 3, 5, 2, 5, 3, 5];
    for (entrant, place) in view.state.entrants.iter_mut().zip(places) {
        entrant.place = place;
    }
    view
}

fn screen(view: &TournamentView) -> String {
    as_text(&frame(view, USUAL, NO_COLOUR, Instant::now()))
}

fn press(view: &mut TournamentView, input: &Input) -> Option<TournamentAction> {
    view.handle(input, USUAL, Instant::now())
}

fn sends(command: Command) -> Option<TournamentAction> {
    Some(TournamentAction::Send(command))
}

#[test]
fn each_phase_is_drawn_at_every_size() {
    for (name, view) in [
        ("lobby", lobby(8)),
        ("bracket", playing(8, 3)),
        ("bracket_of_32", playing(32, 9)),
        ("crowd", playing(512, 230)),
        ("podium", finished()),
    ] {
        assert_snapshot!(name, screen(&view));
        check_every_size_and_look(&view, Instant::now());
    }
    for view in [lobby(0), lobby(1024), playing(2, 0), playing(1024, 1022)] {
        check_every_size_and_look(&view, Instant::now());
    }
}

#[test]
fn the_host_removes_the_selected_entrant_and_starts() {
    let mut view = lobby(3);
    assert_eq!(press(&mut view, &key('x')), None);
    assert_eq!(press(&mut view, &Input::Key(KeyCode::Left)), None);
    assert_shows(&screen(&view), &["Remove or rename Ada?"]);
    assert_eq!(
        press(&mut view, &key('x')),
        sends(Command::Remove("Ada".into()))
    );
    assert_eq!(press(&mut view, &ENTER), sends(Command::Start));
}

#[test]
fn the_host_is_asked_before_what_cannot_be_undone() {
    let mut view = lobby(3);
    for (typed, command) in [('e', Command::End), ('n', Command::MakeUpNames)] {
        assert_eq!(press(&mut view, &key(typed)), None);
        assert_eq!(press(&mut view, &key('n')), None);
        assert_eq!(press(&mut view, &key(typed)), None);
        assert_eq!(press(&mut view, &key('y')), sends(command));
    }
}

#[test]
fn after_the_end_the_host_runs_another_or_saves_the_results() {
    let mut view = finished();
    assert_eq!(press(&mut view, &ENTER), Some(TournamentAction::RunAnother));
    assert_eq!(
        press(&mut view, &key('s')),
        Some(TournamentAction::SaveResults)
    );
}

#[test]
fn an_entrant_is_told_who_is_next_and_has_none_of_the_hosts_keys() {
    let mut view = playing(4, 2);
    view.is_host = false;
    let pairings = &view.state.pairings;
    view.own = v1::TournamentState {
        phase: view.state.phase,
        entrants: vec![view.state.entrants[0].clone()],
        pairings: vec![pairings[0].clone(), pairings[2].clone()],
        ..Default::default()
    };
    assert_shows(&screen(&view), &["Next you play 石头"]);
    for input in [ENTER, key('e'), key('y'), key('q')] {
        assert_eq!(press(&mut view, &input), None, "{input:?}");
    }
    assert_eq!(press(&mut view, &key('y')), sends(Command::Leave));

    view.own.entrants[0].place = 3;
    assert_shows(&screen(&view), &["You finish in place 3."]);
    let watch_final = TournamentAction::Watch("W2".into());
    assert_eq!(press(&mut view, &key('w')), Some(watch_final));
    assert_eq!(press(&mut view, &key('q')), Some(TournamentAction::Quit));
}

/// The host's view of a free-for-all of `size` entrants, after its third round. They threw rock,
/// paper, rock, scissors and so on, except that the fifth is away.
fn after_a_round(size: usize) -> TournamentView {
    let mut view = lobby(size);
    let state = &mut view.state;
    state.set_format(v1::TournamentFormat::FreeForAll);
    state.set_phase(TournamentPhase::Playing);
    state.set_decide(v1::Decide::First);
    state.rounds = 10;
    state.entrant_count = size as u32;
    state.starts_in = Some(rps_proto::duration(Duration::from_secs(5)));

    let hand_of = |index: usize| (index != 4).then_some([0, 1, 0, 2][index % 4]);
    let mut counts = vec![0; 3];
    for hand in (0..size).filter_map(hand_of) {
        counts[hand] += 1;
    }
    let gains = vec![counts[2] + 1, counts[0] + 1, counts[1] + 1];
    for (index, entrant) in state.entrants.iter_mut().enumerate() {
        let hand = hand_of(index);
        entrant.place = index as u32 + 1;
        entrant.points = (2 * size - index) as u32;
        entrant.last_throw = hand.map_or(0, |hand| hand as i32 + 1);
        entrant.last_gain = Some(hand.map_or(0, |hand| gains[hand]));
        entrant.away = hand.is_none();
    }
    state.last_round = Some(v1::TournamentRound {
        number: 3,
        counts,
        no_hand_count: 1,
        gains,
    });
    view
}

/// The same with the next round open, in which all but two have thrown.
fn in_a_round(size: usize) -> TournamentView {
    let mut view = after_a_round(size);
    let state = &mut view.state;
    state.round = 4;
    state.time_left = state.starts_in.take();
    state.needed_count = size as u32;
    state.thrown_count = state.needed_count - 2;
    for (index, entrant) in state.entrants.iter_mut().enumerate() {
        entrant.has_thrown = index != 1 && index != 4;
    }
    view
}

fn settled(size: usize, decide: v1::Decide) -> TournamentView {
    let mut view = after_a_round(size);
    let state = &mut view.state;
    state.set_phase(TournamentPhase::Finished);
    state.set_decide(decide);
    state.starts_in = None;
    state.winner = "Ada".into();
    state.loser = state.entrants[size - 1].name.clone();
    view
}

/// Turns the host's view into that of the entrant with this index.
fn seen_by(index: usize, mut view: TournamentView) -> TournamentView {
    view.is_host = false;
    view.own = view.state.clone();
    view.own.entrants = vec![view.state.entrants[index].clone()];
    view.own.your_turn = view.own.round > 0 && !view.own.entrants[0].has_thrown;
    view.turn = view.own.your_turn.then_some(view.own.round);
    view
}

#[test]
fn a_free_for_all_is_drawn_at_every_size() {
    for (name, view) in [
        ("throwing", in_a_round(30)),
        ("your_turn", seen_by(1, in_a_round(6))),
        ("hands", after_a_round(6)),
        ("hands_of_1000", seen_by(700, after_a_round(1000))),
        ("who_pays", settled(6, v1::Decide::Last)),
        ("order", settled(30, v1::Decide::All)),
        ("you_win", seen_by(0, settled(6, v1::Decide::First))),
    ] {
        let smallest = as_text(&frame(&view, SMALLEST, NO_COLOUR, Instant::now()));
        assert_snapshot!(name, screen(&view) + "\n" + &smallest);
        check_every_size_and_look(&view, Instant::now());
    }
}

#[test]
fn a_play_off_is_named_and_its_gains_do_not_pass_for_points() {
    let mut view = settled(6, v1::Decide::Last);
    view.state.rounds = 2;
    view.state.entrants[4].points = view.state.entrants[5].points;
    let screen = screen(&view);
    assert!(
        screen.contains("Finn comes last, after a play-off."),
        "{screen}"
    );
    assert!(!screen.contains('+'), "{screen}");
}

#[test]
fn every_name_fits_or_is_counted() {
    for size in [30, 100, 1000] {
        for view in [lobby(size), after_a_round(size)] {
            let screen = screen(&view).replace('|', " ");
            let words: Vec<&str> = screen.split_whitespace().collect();
            let shown = screen.matches("Player").count();
            let named = NAMES.iter().filter(|it| screen.contains(*it)).count();
            let counted = match words.iter().position(|&word| word == "more") {
                Some(_) => screen.split(" and ").last().unwrap(),
                None => "0",
            };
            let counted: usize = counted.split_whitespace().next().unwrap().parse().unwrap();
            // The table shortens the one long name.
            let is_shortened = usize::from(screen.contains('…'));
            assert_eq!(shown + named + is_shortened + counted, size, "{screen}");
        }
    }
}

#[test]
fn an_entrant_throws_once_in_a_round_and_is_told_when_a_throw_does_not_count() {
    let mut view = seen_by(1, in_a_round(6));
    let throw = TournamentAction::Throw(4, Throw::Paper);
    assert_eq!(press(&mut view, &key('l')), None);
    assert_eq!(press(&mut view, &key('p')), Some(throw));
    assert_eq!(press(&mut view, &key('r')), None);
    assert_shows(&screen(&view), &["that throw stands"]);

    let mut view = seen_by(4, after_a_round(6));
    assert_shows(&screen(&view), &["Time ran out", "8 points: place 5 of 6"]);
    assert_eq!(press(&mut view, &key('r')), None);
    assert_shows(&screen(&view), &["No round is open"]);
}

#[test]
fn the_host_pauses_and_has_one_name_made_up() {
    let mut view = after_a_round(6);
    assert_eq!(press(&mut view, &key(' ')), sends(Command::Pause(true)));
    view.state.paused = true;
    assert_shows(&screen(&view), &["PAUSED", "Space go on", "Away: Eve"]);
    assert_eq!(press(&mut view, &key(' ')), sends(Command::Pause(false)));

    press(&mut view, &Input::Key(KeyCode::Down));
    let rename = Command::MakeUpName("Ada".into());
    assert_eq!(press(&mut view, &key('n')), sends(rename));
}

#[test]
fn the_last_round_is_revealed_before_the_answer_and_a_late_key_saves_nothing() {
    let mut view = seen_by(0, in_a_round(6));
    view.timeline = Timeline::new(true);
    let mut end = seen_by(0, settled(6, v1::Decide::First));
    for state in [&mut end.state, &mut end.own] {
        state.last_round.as_mut().unwrap().number = 4;
    }
    end.state.entrants[0].points = 77;
    let start = Instant::now();
    view.update(end.state, end.own, start);

    let at = |millis| start + Duration::from_millis(millis);
    let screen_at = |millis| as_text(&frame(&view, USUAL, NO_COLOUR, at(millis)));
    assert_shows(&screen_at(100), &["ROCK…"]);
    assert!(!screen_at(100).contains("77"));
    assert_shows(&screen_at(2000), &["Your rock beat 2 players.", "77"]);
    assert_shows(&screen_at(4000), &["Ada comes first!", "You come first"]);

    assert_eq!(view.handle(&key('s'), USUAL, at(500)), None);
    let saving = view.handle(&key('s'), USUAL, at(4000));
    assert_eq!(saving, Some(TournamentAction::SaveResults));
}

#[test]
fn in_a_knock_out_only_the_champion_gets_the_cups_and_a_time_out_is_called_one() {
    let champion = screen(&seen_by(0, finished()));
    let mut view = seen_by(1, finished());
    view.own.pairings.truncate(1);
    view.own.pairings[0].set_decision(Decision::TimedOut);
    let beaten = screen(&view);

    let cups_foot = "▄██▄▄▄▄▄██▄";
    assert_shows(&champion, &[cups_foot, "★ You are the champion!"]);
    assert_shows(&beaten, &["■ Your time ran out. You finish in place 5."]);
    assert!(!beaten.contains(cups_foot));
}
