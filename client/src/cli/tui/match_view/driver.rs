//! Playing a match that is not part of a tournament, and its rematches.

use rps_core::game::Length;

use super::{
    ending::UnfairNotice,
    screen::{MatchScreen, Step},
    state::{Context, is_quit},
};
use crate::{
    cli::{
        console::Failure,
        display::wording,
        progress::ProgressFile,
        setup::Venue,
        tui::{exit_message::ExitMessage, look::Look, window::Window},
    },
    session::Session,
};

/// Plays the match of `session`, and then rematches or the ladder's next bots, until the player leaves.
pub(in crate::cli::tui) async fn play(
    window: &mut Window,
    venue: &mut Venue,
    session: &mut Session,
    file: &mut ProgressFile,
    exit_message: &mut ExitMessage,
) -> Result<(), Failure> {
    let mut screen = MatchScreen::new(context(venue, window.look), session, file);
    loop {
        let last_step = play_one(window, &mut screen, session, file).await;
        let state = session.state();
        // The result is printed when the game exits. A rematch that has started replaces it, even
        // with nothing, so that the earlier match's result is not taken for the rematch's.
        if let Some(started) = &state.started {
            let describe = |finished| wording::result(finished, Some(started));
            exit_message.result = state.finished.map(describe);
        }
        let next = match last_step? {
            Step::Rematch => session.rematch(),
            Step::Climb(rung) => session.against_bot(rung.bot, Length::Rounds(rung.rounds)),
            _ => return Ok(()),
        };
        venue.go_on_to(next, session);
        screen = screen.for_rematch(context(venue, window.look), session, file);
    }
}

/// Shows one match until the player leaves it, and returns how they did: by leaving, by withdrawing
/// before it began, or by asking for another match.
async fn play_one(
    window: &mut Window,
    screen: &mut MatchScreen,
    session: &mut Session,
    file: &mut ProgressFile,
) -> Result<Step, Failure> {
    loop {
        let step = screen.step(window, session, file).await?;
        if step == Step::Withdraw {
            session.leave_lobby().await;
        }
        if step != Step::Continue {
            return Ok(step);
        }
        let state = session.state();
        if state.finished.is_some() && state.started.is_none() {
            let cause = "the match was called off before it began";
            return Err(Failure::Failed(cause.into()));
        }
    }
}

/// Collects what the match's screen shows about where the match is played: on a server, hosted by
/// this process for others to join, or on this computer alone.
fn context(venue: &Venue, look: Look) -> Context {
    let place = match &venue.client.address {
        Some(address) => format!("server {address}"),
        None if venue.is_self_hosted() => "hosted here".into(),
        None => "on this computer".into(),
    };
    Context {
        place,
        notices: venue.notices.clone(),
        is_self_hosted: venue.is_self_hosted(),
        has_page: venue.has_page,
        has_motion: look.motion,
        ..Context::default()
    }
}

/// Fills the window with the news that the server has cheated, until the player leaves.
pub(in crate::cli::tui) async fn show_unfair_notice(window: &mut Window, failure: &Failure) {
    let notice = UnfairNotice(failure.message().unwrap_or_default());
    while let Ok(input) = window.show(&notice).await {
        if is_quit(input.command()) {
            return;
        }
    }
}
