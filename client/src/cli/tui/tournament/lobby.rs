//! Drawing a tournament's lobby: the invitation, and who has joined.

use ratatui::{buffer::Buffer, layout::Rect, style::Style};

use super::state::TournamentView;
use crate::cli::{
    display::{tournament, wording},
    tui::{
        art,
        look::{self, Look},
        text,
    },
};

const MAX_TEXT_WIDTH: u16 = 78;
/// The fewest cells that a name takes in the list, with its comma and space.
const MIN_CELLS_PER_NAME: usize = 3;

const PLAIN: Style = Style::new();
const BOLD: Style = Style::new().bold();
const QUIET: Style = Style::new().fg(look::GREY);

pub(super) fn draw(view: &TournamentView, buffer: &mut Buffer, body: Rect, look: Look) {
    let beside_qr_code = match &view.link {
        Some(link) => art::qr_code(buffer, body, link, look),
        None => None,
    };
    let (area, instruction) = match beside_qr_code {
        Some(area) => (area, "Scan this to join, or use"),
        None => (text::narrowed(body, MAX_TEXT_WIDTH), "Join with"),
    };

    let mut paragraphs = vec![(instruction.to_owned(), PLAIN)];
    if let Some(link) = &view.link {
        paragraphs.push((link.clone(), BOLD.fg(look::BLUE)));
    }
    let command = format!("rps join {}/{}", view.address, view.state.code);
    paragraphs.push((command, BOLD.fg(look::BLUE)));
    paragraphs.push((String::new(), PLAIN));
    paragraphs.push((tournament::head_count(&view.state), BOLD.fg(look::GOLD)));

    let terms = wording::capitalised(&tournament::terms(&view.state));
    let mut remarks = vec![(format!("{terms}."), QUIET)];
    if view.is_host {
        if let Some(advice) = wording::loopback_advice(&view.address, view.is_self_hosted) {
            remarks.push((advice.into(), QUIET));
        }
        for notice in &view.notices {
            remarks.push((notice.clone(), QUIET));
        }
    }

    let mut free_rows = usize::from(area.height);
    for (paragraph, _) in paragraphs.iter().chain(&remarks) {
        free_rows = free_rows.saturating_sub(text::wrapped(paragraph, area.width).len());
    }
    paragraphs.push((name_list(view, area.width, free_rows.max(1)), PLAIN));
    paragraphs.push((String::new(), PLAIN));
    paragraphs.extend(remarks);
    text::put_centred(buffer, area, &paragraphs);
}

/// As many entrants' names as fit in so many `rows`, and the count of the rest. The newest come
/// first, so that everyone sees their own name arrive, however many there are.
fn name_list(view: &TournamentView, width: u16, rows: usize) -> String {
    let newest_first = view.state.entrants.iter().rev();
    let names: Vec<&str> = newest_first.map(|it| it.name.as_str()).collect();
    let fits = |count| text::wrapped(&wording::listed(&names, count), width).len() <= rows;
    if names.len() * MIN_CELLS_PER_NAME <= usize::from(width) * rows && fits(names.len()) {
        return wording::listed(&names, names.len());
    }
    let counts: Vec<usize> = (1..names.len().min(usize::from(width) * rows)).collect();
    let most_that_fit = counts.partition_point(|&count| fits(count));
    wording::listed(&names, most_that_fit.max(1))
}
