use std::time::Instant;

use crossterm::event::KeyCode;
use insta::assert_snapshot;
use ratatui::layout::Rect;
use rps_core::{Variant, game::Length};
use rps_proto::{
    build,
    v1::{self, Difficulty},
};

use super::{
    entries::ENTRIES,
    state::{Menu, MenuAction},
};
use crate::{
    screen::{input::Input, look::Look, page::Page, rules, testing::*},
    session::{Opponent, Terms},
    setup::MatchRequest,
};

const DOWN: Input = Input::Key(KeyCode::Down);

fn screen(menu: &Menu, area: Rect, look: Look) -> String {
    as_text(&frame(menu, area, look, Instant::now()))
}

fn choose(menu: &mut Menu, label: &str) -> Option<MenuAction> {
    menu.handle(&click_on(&screen(menu, USUAL, FULL), label), USUAL)
}

fn answer(menu: &mut Menu, text: &str) -> Option<MenuAction> {
    menu.handle(&Input::Paste(text.into()), USUAL);
    menu.handle(&ENTER, USUAL)
}

fn plan(action: Option<MenuAction>) -> Option<MatchRequest> {
    if let MenuAction::Play(plan) = action? { Some(*plan) } else { None }
}

fn offer_bots(menu: &mut Menu) {
    let bots = [
        ("sly", Difficulty::Hard),
        ("script:LETTERS", Difficulty::Easy),
        ("rock", Difficulty::Easy),
        ("wary", Difficulty::Medium),
        ("random", Difficulty::Luck),
    ];
    let listing = |(name, difficulty): (&str, Difficulty)| {
        build(|bot: &mut v1::BotInfo| {
            (bot.name, bot.description) = (name.into(), format!("How {name} plays.\u{1b}[2J"));
            bot.set_difficulty(difficulty);
        })
    };
    menu.offer_bots(bots.map(listing).into());
}

#[test]
fn the_menu_at_every_size_and_in_every_look() {
    let menu = Menu::default();
    assert_snapshot!("menu", screen(&menu, USUAL, FULL));
    assert_snapshot!("menu_smallest", screen(&menu, SMALLEST, FULL));
    assert_snapshot!("menu_large", screen(&menu, LARGE, NO_COLOUR));
    assert_snapshot!("menu_in_ascii", screen(&menu, USUAL, ASCII));
    check_every_size_and_look(&menu, Instant::now());
}

#[test]
fn bots_are_listed_by_difficulty_and_their_text_stays_text() {
    let mut menu = Menu::default();
    offer_bots(&mut menu);
    assert_snapshot!("bots", screen(&menu, USUAL, NO_COLOUR));
    check_every_size_and_look(&menu, Instant::now());
}

#[test]
fn every_entry_scrolls_into_the_smallest_window_with_its_whole_hint() {
    let mut menu = Menu::default();
    for entry in ENTRIES {
        let last_word = entry.hint.rsplit(' ').next().unwrap();
        assert_shows(&screen(&menu, SMALLEST, FULL), &[&format!("▸ {}", entry.label), last_word]);
        menu.handle(&DOWN, SMALLEST);
    }
    assert_eq!(menu.entry, 0);
}

#[test]
fn the_chosen_length_game_name_and_bot_reach_the_request() {
    let mut menu = Menu::default();
    for label in ["Length", "Game", "Name"] {
        choose(&mut menu, label);
    }
    answer(&mut menu, " 石 Ada ");
    assert_shows(&screen(&menu, USUAL, FULL), &["best of 5", "lizard and Spock", "石 Ada"]);
    assert!(matches!(choose(&mut menu, "Play the computer"), Some(MenuAction::ListBots)));
    offer_bots(&mut menu);
    let Some(MatchRequest::Bot(bot, terms)) = plan(choose(&mut menu, "sly")) else { panic!("no match against a bot") };
    assert_eq!((menu.name.as_str(), bot), ("石 Ada", Opponent::bot("sly")));
    assert_eq!(terms, Terms::from(Length::FirstTo(3)).variant(Variant::LizardSpock));
}

#[test]
fn a_pasted_command_is_an_invitation() {
    let mut menu = Menu::default();
    choose(&mut menu, "Join a friend");
    let Some(MatchRequest::Join(invitation)) = plan(answer(&mut menu, "rps join localhost:7/K7QM2X\r\n")) else {
        panic!("no match to join")
    };
    assert_eq!(Ok(invitation), "localhost:7/K7QM2X".parse());
}

#[test]
fn a_bad_answer_is_explained_and_kept_for_correcting() {
    let mut menu = Menu::default();
    choose(&mut menu, "Join a friend");
    assert!(answer(&mut menu, "localhost:7").is_none());
    assert_snapshot!("bad_invitation", screen(&menu, SMALLEST, FULL));
    assert!(answer(&mut menu, &"\u{1b}[2J\u{202e}石".repeat(1000)).is_none());
    check_every_size_and_look(&menu, Instant::now());
}

#[test]
fn playing_anyone_asks_for_a_server_only_if_there_is_none() {
    assert!(matches!(
        plan(choose(&mut Menu::new(String::new(), true), "Play anyone")),
        Some(MatchRequest::Quick(_, None))
    ));
    let mut menu = Menu::default();
    assert!(choose(&mut menu, "Play anyone").is_none());
    assert!(matches!(plan(answer(&mut menu, "localhost:7")), Some(MatchRequest::Quick(_, Some(_)))));
}

#[test]
fn an_empty_list_of_bots_can_only_be_left() {
    let mut menu = Menu::default();
    menu.offer_bots(Vec::new());
    for input in [DOWN, Input::Key(KeyCode::Up), Input::Key(KeyCode::End), ENTER] {
        assert!(menu.handle(&input, USUAL).is_none());
    }
    assert_shows(&screen(&menu, USUAL, FULL), &["no bots"]);
    menu.handle(&ESCAPE, USUAL);
    assert_shows(&screen(&menu, USUAL, FULL), &["Play the computer"]);
}

#[test]
fn the_rules_scroll_to_their_end() {
    let mut page = Page::new(rules::TITLE, rules::lines());
    let screen = |page: &Page, area| as_text(&frame(page, area, FULL, Instant::now()));
    assert_snapshot!("rules", screen(&page, USUAL));
    assert_shows(&screen(&page, SMALLEST), &["↓ more"]);
    assert!(page.handle(&Input::Key(KeyCode::End), Page::whole(SMALLEST)));
    assert_shows(&screen(&page, SMALLEST), &["seal."]);
    check_every_size_and_look(&page, Instant::now());
    assert!(!page.handle(&ESCAPE, Page::whole(SMALLEST)));
}

#[test]
fn a_short_page_gets_a_box_of_its_own_height() {
    let page = Page::new("That did not work", ["There is no unfinished match to resume.".into()]);
    assert_snapshot!("short_page", as_text(&frame(&page, SMALLEST, FULL, Instant::now())));
}
