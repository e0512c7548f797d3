//! How a match uses the player's saved progress: a bot that learns is given their past rounds, and
//! each new round and result is saved.

use super::state::MatchView;
use crate::{
    cli::{
        display::learns,
        progress::{Change, ProgressFile},
    },
    session::{Event, Session},
};

/// If the opponent is a bot that learns, gives it the player's saved rounds from earlier matches. A
/// seeded or scripted bot gets none, so that it plays the same each time. Call this before the
/// session's first event, because the rounds go in the opening request.
pub(super) fn recall(session: &mut Session, view: &mut MatchView, file: &mut ProgressFile) {
    view.is_repeatable = session.opening().is_repeatable();
    if !view.is_repeatable
        && let Some((bot, variant)) = session.bot_mut()
        && learns(&bot.name)
    {
        file.sync();
        view.remembered = file.progress().history(variant);
        bot.history = view.remembered.to_string();
    }
}

/// Adds an event to the player's progress. Each round is saved as it ends, so that it counts
/// however the game is left. A match against a seeded or scripted bot is not saved.
pub(super) fn record(event: &Event, view: &mut MatchView, file: &mut ProgressFile) {
    if view.is_repeatable {
        return;
    }
    let Some(started) = &view.state.started else {
        return;
    };
    let Some(change) = Change::of(event, started) else {
        return;
    };
    let Event::Finished(finished) = event else {
        file.save(change);
        return;
    };
    // The news about the ladder (the bots to beat, in order) compares this match with the progress
    // from before it, so it is worked out before the match is saved.
    let ladder_news = file.progress().ladder_news(started, *finished);
    view.news.extend(ladder_news);
    view.next_rung = file.progress().rung_after(started, *finished);
    file.save(change);
    if let Some(notice) = file.take_notice() {
        view.news.push(notice.into());
    }
}
