//! What the full-screen game remembers from one start to the next, and its screens of records.

use std::{fs, path::Path};

use crate::{harness::*, pty::Pty};

const CONTROL_C: &str = "\x03";
const BACKSPACE: &str = "\x7f";
const ENTER: &str = "\r";
/// Text that shows only when the menu's main list is on the screen.
const MENU: &str = "q quit";

/// Waits for this round of a match of `total` rounds, and throws paper.
fn throw_paper(player: &mut Pty, round: usize, total: usize) {
    // The word "round" has a capital letter on some screens.
    player.sees(&format!("ound {round} of {total}"));
    player.sees("locked in").breathes();
    // Paper's two keys are used in turn, so that neither counts as held.
    let key = if round.is_multiple_of(2) { "p" } else { "2" };
    player.types(key);
}

fn throw_paper_in_every_round(player: &mut Pty, total: usize) {
    for round in 1..=total {
        throw_paper(player, round, total);
    }
}

#[test]
fn the_menu_leads_up_the_ladder_with_no_flag_and_the_next_start_goes_on_from_there() {
    let folder = tempfile::tempdir().unwrap();

    // The first start gives a name, and beats the lowest rung.
    let mut player = Pty::start_in(folder.path(), "");
    player.sees(MENU).clicks("Name");
    player.sees("What is your name?").types("Ada\r");
    player.sees(MENU).clicks("Play the computer");
    player.sees("Ladder: 0 of 8 beaten").types(ENTER);
    throw_paper_in_every_round(&mut player, 5);
    player.sees("You beat rock! Next: cycle.").types(CONTROL_C);
    player.exits_tidily(130).sees("You win the match, 5 to 0.");

    // The second start remembers both, and changes the length and the variant.
    let mut player = Pty::start_in(folder.path(), "");
    player.sees("Ada").sees("1 of 8 beaten");
    player.clicks("Length").sees("best of 3");
    player.clicks("Game").sees("lizard and Spock");
    player.clicks("My progress").sees("against").sees("cycle.");
    player.types("qq").exits_tidily(0);

    // The third start plays the next rung with those settings.
    let mut player = Pty::start_in(folder.path(), "");
    player.sees(MENU).types(ENTER);
    player.sees("▸ cycle").types(ENTER);
    player.sees("Lizard and Spock · first to 2 wins");

    Pty::start_in(folder.path(), "play").sees("Ada");
}

#[test]
fn enter_leads_to_the_next_bot_and_leaving_before_a_throw_is_no_loss() {
    let folder = tempfile::tempdir().unwrap();
    let mut player = Pty::start_in(folder.path(), "play --bot rock --rounds 5 --no-animation");
    throw_paper_in_every_round(&mut player, 5);
    player.sees("You beat rock! Next: cycle.").breathes();
    player.types(ENTER).sees("ound 1 of 10").sees("cycle");
    player.breathes().types("q").exits_tidily(0);

    let progress = fs::read_to_string(folder.path().join("progress.json")).unwrap();
    assert!(
        progress.contains("win") && !progress.contains("loss"),
        "{progress}"
    );
}

/// Starts a match of two rounds against a bot that learns.
fn play_frequency(folder: &Path, more_flags: &str) -> Pty {
    let command = format!("play --bot frequency --rounds 2 --no-animation {more_flags}");
    Pty::start_in(folder, &command)
}

#[test]
fn rounds_reach_the_bot_after_a_quit_and_in_a_rematch_until_they_are_forgotten() {
    let folder = tempfile::tempdir().unwrap();
    let mut killed = play_frequency(folder.path(), "");
    throw_paper(&mut killed, 1, 2);
    killed.sees("round 2 of 2").signal("KILL");

    // A seeded match is given no rounds, and adds none.
    let mut seeded = play_frequency(folder.path(), "--seed 1");
    seeded.sees("locked in");
    assert!(!seeded.text().contains("remembers"));
    throw_paper_in_every_round(&mut seeded, 2);
    seeded.sees("rematch");

    // The bot is sure to open with scissors, and so to win 2-0, only if it was told of the earlier paper.
    let mut player = play_frequency(folder.path(), "");
    for remembered in ["last round.", "last 3 rounds.", "last 5 rounds."] {
        player.sees(remembered);
        throw_paper_in_every_round(&mut player, 2);
        player.sees("You lose the match, 0 to 2.");
        player.breathes().types(ENTER);
    }
    player.sees("last 7 rounds.");
    throw_paper_in_every_round(&mut player, 2);
    player.sees("You threw paper 9 times out of 9");

    let mut menu = Pty::start_in(folder.path(), "");
    menu.sees(MENU).clicks("Forget my rounds");
    menu.sees("Forget your rounds?").types("yq").exits_tidily(0);

    let mut forgotten = play_frequency(folder.path(), "");
    forgotten.sees("locked in");
    assert!(!forgotten.text().contains("remembers"));
}

#[test]
fn a_damaged_file_is_reported_and_the_game_goes_on() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("progress.json"), "{\"format\": 1, \"na").unwrap();
    let mut player = Pty::start_in(folder.path(), "");
    player.sees("could not be read").sees("Play the computer");
    player.types("q").exits_tidily(0).sees("was damaged");
}

#[test]
fn an_unusable_folder_is_reported_and_the_game_goes_on() {
    let not_a_folder = tempfile::NamedTempFile::new().unwrap();
    let mut player = Pty::start_in(not_a_folder.path(), "play --bot rock --rounds 1");
    throw_paper_in_every_round(&mut player, 1);
    player.sees("You win the match").sees("cannot be saved");
    player.breathes().types("q").exits_tidily(0);
    player.sees("cannot save your progress");
}

#[test]
fn signing_up_opens_the_records_and_a_match_is_replayed_from_its_list() {
    let server = Server::start("");
    let folder = tempfile::tempdir().unwrap();
    let mut player = Pty::start_in(folder.path(), &format!("--server {}", server.address));
    player.sees(MENU);
    assert!(!player.text().contains("My matches"));

    player.clicks("Sign up").sees("Which name").types("Ada\r");
    player.sees("Hello, Ada!").types(ENTER);
    player.sees("My matches").sees(MENU);
    assert!(!player.text().contains("Sign up"));

    let command = format!("play --bot rock --throws psp --server {}", server.address);
    let mut play = rps(&words(&command));
    play.env("RPS_CONFIG_DIR", folder.path());
    Process::start(&mut play).finish().ok();

    player.clicks("My matches").sees("Won 2-1");
    player.types(ENTER).sees("Round 1 of 3");
    player.types(" ").sees("Rock crushes scissors");
    player.types(" ").sees("You won the match!");
    player.types("qq").sees(MENU);

    player.clicks("My stats").sees("Ada: no points yet");
    player.types("q").sees(MENU);
    player.clicks("Leaderboard").sees("Nobody has points yet");
    player.types("q").sees(MENU);
    player.clicks("Start a tournament").sees("rps join");
}

#[test]
fn an_invitation_that_leads_nowhere_brings_no_advice_about_starting_servers() {
    let mut stopped = Server::start("");
    stopped.process.kill();
    let invitation = format!("{}/K7QM2X", stopped.address);

    let mut player = Pty::start("");
    player.sees(MENU).clicks("Join a friend");
    player.types(&invitation).types(ENTER);
    player.sees("That did not work").sees("Esc back");
    assert!(!player.text().contains("docker"));

    run(&format!("join {invitation}")).fails(1, "check the address");
}

#[test]
fn a_mistyped_invitation_comes_back_for_correcting() {
    let server = Server::start("");
    let invitation = format!("{}/K7QM2X", server.address);

    let mut player = Pty::start("");
    player.sees(MENU).clicks("Join a friend");
    player.types(&invitation).types(ENTER);
    player.sees("Nothing here has the code 'K7QM2X'");
    player.types(ENTER).sees(&invitation);
    player.types(BACKSPACE).types("Y").types(ENTER);
    player.sees("the code 'K7QM2Y'");
}
