//! Drawing how a match ended: with a result, or with a server caught cheating.

use std::time::Instant;

use ratatui::{
    buffer::Buffer,
    layout::{Margin, Rect},
    style::Style,
    widgets::{Block, BorderType, Clear, Widget},
};
use rps_core::Outcome;

use super::{layout::Layout, state::MatchView, summary};
use crate::{
    cli::{
        display::wording,
        tui::{
            art,
            look::{self, Look},
            text,
            window::Scene,
        },
    },
    session::{Finished, RematchOffer, Started},
};

/// From this many rows, the headline is at its largest.
const MIN_TALL_HEIGHT: u16 = 26;
const MAX_TEXT_ROWS: u16 = 18;
const MAX_TEXT_WIDTH: u16 = 70;
/// From this width, a winner's text is narrowed to make room for a cup on each side.
const MIN_WIDTH_FOR_CUPS: u16 = 80;
const MAX_TEXT_WIDTH_BETWEEN_CUPS: u16 = 60;
const MIN_CUP_WIDTH: u16 = 20;
const MAX_CUP_WIDTH: u16 = 40;
const MAX_NAME_WIDTH: u16 = 20;

/// Draws the summary of a finished match. `progress` is how far a winner's confetti has fallen.
pub(super) fn draw(
    view: &MatchView,
    started: &Started,
    buffer: &mut Buffer,
    layout: &Layout,
    look: Look,
    progress: f32,
) {
    let Some(finished) = view.state.finished else {
        return;
    };
    let body = Rect {
        height: layout.history.y - layout.stage.y,
        ..layout.stage
    };
    let is_won = finished.outcome == Outcome::Win && !started.is_watched();
    let (banner, below) = split_off_banner(body);
    let words = text::narrowed(below, text_width(below, is_won));

    let colour = match is_won {
        true if look.unicode => look::BRIGHT_GOLD,
        true => look::GOLD,
        false => look::BLUE,
    };
    let headline = [(summary::headline(finished, started), colour)];
    art::shout(buffer, banner.inner(Margin::new(1, 0)), &headline, look);
    if is_won {
        draw_cups(buffer, below, words, look);
        art::confetti(buffer, body, progress);
        Clear.render(words, buffer);
    }
    text::put_centred(buffer, words, &paragraphs(view, finished, started));
    text::put_keys(buffer, buffer.area, &keys(view));
}

/// The width for the text under a finished match's headline. In a wide enough window, a winner's
/// text is narrowed to leave room for a cup on each side.
fn text_width(area: Rect, is_won: bool) -> u16 {
    if is_won && area.width >= MIN_WIDTH_FOR_CUPS {
        (area.width - 2 * MIN_CUP_WIDTH).min(MAX_TEXT_WIDTH_BETWEEN_CUPS)
    } else {
        MAX_TEXT_WIDTH
    }
}

/// Draws a cup on each side of `words`, which is in the middle of `area`.
fn draw_cups(buffer: &mut Buffer, area: Rect, words: Rect, look: Look) {
    let width = (words.x - area.x).min(MAX_CUP_WIDTH);
    for x in [words.x - width, words.right()] {
        art::cup(buffer, Rect { x, width, ..area }, look);
    }
}

/// The text under a finished match's headline: the result, any news of a rematch or of the player's
/// progress, and remarks on how they played.
fn paragraphs(view: &MatchView, finished: Finished, started: &Started) -> Vec<(String, Style)> {
    let plain = Style::new();
    let bold = Style::new().bold();
    let mut paragraphs = vec![(wording::result(finished, Some(started)), bold)];
    match view.rematch_offer {
        RematchOffer::NotOffered => {}
        RematchOffer::Offered => {
            let opponent = text::shortened(&started.opponent_name, MAX_NAME_WIDTH);
            let offer = format!(" {opponent} wants a rematch! ");
            paragraphs.push((offer, bold.reversed().fg(look::GREEN)));
        }
        RematchOffer::ServerGone => {
            let apology = "No rematch: the host has gone.";
            paragraphs.push((apology.into(), plain.fg(look::GREY)));
        }
    }
    for news in &view.news {
        paragraphs.push((news.clone(), bold.fg(look::GOLD)));
    }
    paragraphs.push((String::new(), plain));
    for remark in summary::remarks(view, finished, started) {
        paragraphs.push((remark, plain));
    }
    paragraphs
}

fn keys(view: &MatchView) -> Vec<(&'static str, &'static str)> {
    let mut keys = Vec::new();
    if view.next_rung.is_some() {
        keys.push(("Enter", "play the next bot"));
    } else if view.can_rematch() {
        keys.push(match view.rematch_offer {
            RematchOffer::Offered => ("Enter", "accept the rematch"),
            _ => ("Enter", "rematch"),
        });
    }
    keys.push(("q", "leave"));
    keys
}

/// Divides `area` into a banner for big letters, and the rows for text below it. The taller the
/// area, the taller the banner and the more blank rows above it.
fn split_off_banner(area: Rect) -> (Rect, Rect) {
    let (top, height) = match area.height {
        ..12 => (0, 3),
        12..16 => (1, 3),
        16..MIN_TALL_HEIGHT => (2, 5),
        MIN_TALL_HEIGHT.. => ((area.height - MIN_TALL_HEIGHT) / 3 + 2, 8),
    };
    let banner = text::rows(area, top, height);
    let below = text::rows(area, top + height, MAX_TEXT_ROWS);
    (banner, below)
}

/// The full-screen warning that the server has cheated, by changing a throw that it had committed
/// to or by breaking a rule. The string says how.
pub(super) struct UnfairNotice(pub(super) String);

impl Scene for UnfairNotice {
    fn draw(&self, buffer: &mut Buffer, look: Look, _: Instant) {
        let area = buffer.area;
        let frame = text::rows(area, 0, area.height - 1);
        Block::bordered()
            .border_type(BorderType::Thick)
            .border_style(look::RED)
            .render(frame, buffer);
        let (banner, below) = split_off_banner(frame.inner(Margin::new(2, 1)));
        art::shout(buffer, banner, &[("UNFAIR!", look::RED)], look);
        let explanation = (self.0.clone(), Style::new().bold());
        text::put_centred(buffer, text::narrowed(below, 60), &[explanation]);
        text::put_keys(buffer, area, &[("q", "leave")]);
    }
}
