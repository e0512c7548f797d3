//! Drawing how a tournament ended.

use ratatui::{
    buffer::Buffer,
    layout::{Margin, Rect},
    style::{Color, Style},
    widgets::{Clear, Widget},
};
use rps_proto::v1::Decide;

use super::{state::TournamentView, table::Table};
use crate::{
    cli::{
        display::{free_for_all, standing::Standing, tournament},
        tui::{
            art,
            look::{self, Look},
            text,
        },
    },
    session::tournament::is_free_for_all,
};

const MAX_BANNER_HEIGHT: u16 = 8;
const TEXT_WIDTH: u16 = 40;
const TEXT_HEIGHT: u16 = 14;
const CUP_WIDTH: u16 = 20;

const BOLD: Style = Style::new().bold();

/// The big letters at the top.
struct Headline {
    words: String,
    colour: Color,
    /// Whether there are cups and confetti.
    celebrates: bool,
}

/// Draws the outcome of a finished tournament under a headline. `progress` is how far any confetti
/// has fallen.
pub(super) fn draw(
    view: &TournamentView,
    buffer: &mut Buffer,
    body: Rect,
    look: Look,
    progress: f32,
) {
    let headline = headline(view, look);
    let banner_height = (body.height / 3).min(MAX_BANNER_HEIGHT);
    let top = if is_free_for_all(&view.state) {
        body.height / 16
    } else {
        body.height / 8
    };
    let banner = text::rows(body, top, banner_height);
    let words = [(headline.words.as_str(), headline.colour)];
    art::shout(buffer, banner.inner(Margin::new(1, 0)), &words, look);

    let below = text::rows(body, top + banner_height, body.height);
    let is_table_wide = view.state.entrants.len() > usize::from(below.height.saturating_sub(2));
    if is_free_for_all(&view.state) && is_table_wide {
        // Confetti among the columns of a table would make it hard to read.
        if headline.celebrates {
            art::confetti(buffer, text::rows(body, 0, top + banner_height), progress);
        }
        draw_answer(view, buffer, below);
        return;
    }

    let middle = text::narrowed(below, TEXT_WIDTH);
    if headline.celebrates {
        if middle.x >= CUP_WIDTH {
            for x in [middle.x - CUP_WIDTH, middle.right()] {
                let cup = Rect::new(x, below.y, CUP_WIDTH, below.height.min(TEXT_HEIGHT));
                art::cup(buffer, cup, look);
            }
        }
        art::confetti(buffer, body, progress);
        Clear.render(middle, buffer);
    }
    if is_free_for_all(&view.state) {
        draw_answer(view, buffer, middle);
    } else {
        draw_places(view, buffer, text::rows(middle, 0, TEXT_HEIGHT));
    }
}

/// An entrant's headline is about them, and anyone else's is about the tournament. A host who plays
/// gets the latter, since their screen is everyone's.
fn headline(view: &TournamentView, look: Look) -> Headline {
    let state = &view.state;
    let plain = |words: &str, colour| Headline {
        words: words.into(),
        colour,
        celebrates: false,
    };
    let golden = |words: &str| Headline {
        words: words.into(),
        colour: if look.unicode {
            look::BRIGHT_GOLD
        } else {
            look::GOLD
        },
        celebrates: true,
    };
    if !free_for_all::has_answer(state) {
        return plain("GAME OVER", look::GREY);
    }
    let is_about_last = free_for_all::is_about_last_place(state);
    if !view.is_host
        && let Some(entrant) = view.entrant().filter(|it| it.place > 0 && !it.withdrawn)
        && let Some((standing, _)) = tournament::own_status(&view.own)
    {
        return match standing {
            Standing::Won => golden("YOU WIN!"),
            Standing::Out if is_about_last => plain("LAST!", look::PINK),
            Standing::Through => plain("SAFE!", look::GREEN),
            _ => plain(&format!("PLACE {}", entrant.place), look::BLUE),
        };
    }
    if is_about_last {
        plain("LAST PLACE", look::PINK)
    } else if state.decide() == Decide::All {
        plain("THE ORDER", look::BLUE)
    } else {
        golden("WINNER!")
    }
}

/// Draws a knock-out's first three places.
fn draw_places(view: &TournamentView, buffer: &mut Buffer, area: Rect) {
    let styles_by_place = [BOLD.fg(look::GOLD), BOLD, Style::new()];
    let mut paragraphs = Vec::new();
    for (line, style) in tournament::podium(&view.state)
        .into_iter()
        .zip(styles_by_place)
    {
        paragraphs.push((line, style));
        paragraphs.push((String::new(), Style::new()));
    }
    text::put_centred(buffer, area, &paragraphs);
}

/// Draws what a free-for-all has settled, and under that its table, which gives the order.
fn draw_answer(view: &TournamentView, buffer: &mut Buffer, area: Rect) {
    let state = &view.state;
    let answer = tournament::podium(state).swap_remove(0);
    let answer = [(answer, BOLD.fg(look::GOLD))];
    text::put_centred(buffer, text::rows(area, 0, 2), &answer);

    let loser = free_for_all::is_about_last_place(state).then_some(state.loser.as_str());
    let table = Table {
        entrants: &state.entrants,
        highlighted: loser.or(view.highlighted_name()),
        is_round_open: false,
        was_play_off: free_for_all::was_play_off(state),
    };
    table.draw(buffer, text::rows(area, 2, area.height));
}
