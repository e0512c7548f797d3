//! The full-screen game, played through a pseudo-terminal.

use rps_proto::v1::{PlayMatchRequest, PlayMatchResponse, play_match_response::Event};

use crate::{harness::*, liar::Liar, pty::Pty};

const CONTROL_C: &str = "\x03";
const ENTER: &str = "\r";
const RIGHT: &str = "\x1b[C";
/// Text that shows only when the menu's main list is on the screen.
const MENU: &str = "q quit";

/// Waits for the host's lobby, and returns the command in it: `rps join HOST:PORT/CODE`.
fn join_command(host: &mut Pty) -> String {
    let lobby = host.sees("Waiting for them to join").text();
    let line = lobby.lines().find(|line| line.contains("rps join"));
    line.unwrap().trim().to_owned()
}

/// Returns the lobby's command without the program's name.
fn join_arguments(host: &mut Pty) -> String {
    join_command(host).trim_start_matches("rps ").to_owned()
}

/// Returns what a terminal sends when `text` is pasted.
fn pasted(text: &str) -> String {
    format!("\x1b[200~{text}\x1b[201~")
}

#[test]
fn two_people_play_a_whole_match_and_a_rematch() {
    let mut ada = Pty::start("host --listen 127.0.0.1:0 --name Ada --best-of 3");
    let mut bo = Pty::start("");
    bo.sees(MENU).clicks("Name");
    bo.sees("What is your name?").types("Bo\r");
    bo.sees(MENU).clicks("Join a friend");
    bo.types(&pasted(&join_command(&mut ada))).types(ENTER);

    // The first round is thrown with a letter and a digit.
    ada.sees("Choose your throw").breathes().types("p");
    ada.sees("Waiting for Bo");
    bo.sees("locked in").breathes().types("1");
    bo.sees("Paper covers rock. Point to Ada.").sees("R<P✓");
    ada.sees("Paper covers rock. Point to you!");

    // The second round is thrown with the mouse and the arrows.
    bo.breathes().clicks("Scissors");
    ada.sees("locked in").breathes();
    ada.types(RIGHT).types(RIGHT).types(ENTER);
    ada.sees("Scissors cut paper. Point to Bo.");

    // Bo plays the third round in the smallest window.
    bo.resizes(40, 12).sees("Scissors cut paper. Point to you!");
    bo.breathes().types("s");
    ada.breathes().types("r").sees("You win the match, 2 to 1.");
    bo.sees("You lose the match, 1 to 2.");

    // Bo asks for a rematch, and resigns it.
    bo.breathes().types(ENTER).sees("Waiting for Ada");
    ada.sees("Bo wants a rematch!").types(ENTER);
    ada.sees("Choose your throw");
    bo.sees("Choose your throw").breathes().types("q");
    bo.sees("Leave this match?").types("y").sees("You resigned");

    // Ada leaves to the shell that she came from, and Bo to the menu.
    ada.sees("Bo resigned").breathes().types("q");
    ada.exits_tidily(0)
        .sees("Bo resigned, so you win the match.");
    bo.breathes().types("q").sees(MENU);
    bo.breathes().types("q").exits_tidily(0);
}

#[test]
fn a_signal_gives_the_terminal_back() {
    for signal in ["TERM", "INT", "HUP", "QUIT"] {
        let mut player = Pty::start("play");
        player.sees("Choose your throw");
        assert!(player.is_full_screen());
        player.signal(signal).exits_tidily(130);
    }
}

#[test]
fn control_c_keeps_the_seat_and_says_how_to_go_back() {
    let server = Server::start("");
    let mut ada = Pty::start(&format!("host --server {}", server.address));
    let _bo = server.spawn(&format!("{} --json", join_arguments(&mut ada)));
    ada.sees("Choose your throw").types(CONTROL_C);
    ada.exits_tidily(130).sees("rps resume");
}

#[test]
fn control_c_in_a_rematch_does_not_tell_of_the_match_before() {
    let mut ada = Pty::start("host --listen 127.0.0.1:0 --rounds 1 --no-animation");
    let mut bo = Pty::start(&format!("{} --no-animation", join_arguments(&mut ada)));
    ada.sees("Choose your throw").breathes().types("p");
    bo.sees("locked in").breathes().types("r");
    bo.sees("You lose the match");

    ada.sees("You win the match").breathes().types(ENTER);
    bo.sees("wants a rematch").types(ENTER);
    bo.sees("Choose your throw").types(CONTROL_C);
    bo.exits_tidily(130);
    assert_eq!(
        bo.text().trim(),
        "The match is not over. Go back to it with: rps resume"
    );
}

#[test]
fn a_lost_server_gives_the_terminal_back_with_the_cause() {
    let mut server = Server::start("");
    let mut player = Pty::start(&format!("play --server {}", server.address));
    player.sees("locked in");
    server.process.kill();
    player.exits_tidily(1).sees("rps: ").sees(&server.address);
}

#[test]
fn a_broken_commitment_fills_the_screen_with_a_warning_and_the_status_is_1() {
    let server = Server::start("");
    let replace_salt = |mut response: PlayMatchResponse| {
        if let Some(Event::Round(round)) = &mut response.event {
            round.salt = "0".repeat(32);
        }
        vec![Ok(response)]
    };
    let liar = Liar::start::<PlayMatchRequest, _>(&server.address, replace_salt);

    let mut player = Pty::start(&format!("play --server {}", liar.address));
    player.sees("locked in").breathes().types("r");
    player.sees("UNFAIR PLAY in round 1");
    assert!(player.is_full_screen());
    player.types("q").exits_tidily(1);
    player.sees("UNFAIR PLAY in round 1");
}

#[test]
fn plain_and_json_stay_line_by_line_on_a_terminal() {
    let cases = [
        ("--plain", "1 round", "You win the match"),
        ("--json", "locked", "finished"),
    ];
    for (flag, opening, result) in cases {
        let mut player = Pty::start(&format!("play --bot rock --rounds 1 {flag}"));
        player.sees(opening);
        assert!(!player.is_full_screen());
        player.types("paper\n").exits_tidily(0).sees(result);
    }
}

#[test]
fn a_server_on_a_terminal_says_where_to_play() {
    let mut server = Pty::start("serve --listen 127.0.0.1:0 --log warn");
    server.sees("Play in a browser at http://127.0.0.1:");
}
