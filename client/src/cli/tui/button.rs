//! The row of buttons with which a player throws, and the keys that stand for them.

use crossterm::event::KeyCode;
use ratatui::{
    buffer::Buffer,
    layout::{Layout, Margin, Position, Rect},
    style::{Color, Stylize},
    text::{Line, Span},
    widgets::{Block, BorderType, Widget},
};
use rps_core::Throw;

use super::{look, text};
use crate::cli::display::wording;

pub(super) const BORDERED_HEIGHT: u16 = 3;
const MAX_BUTTON_WIDTH: u16 = 18;
/// The most cells that a button without a border has beyond its label.
const MAX_BUTTON_PADDING: u16 = 6;
/// A button that is wider than this leaves a gap on each side.
const MAX_UNSPACED_BUTTON_WIDTH: u16 = 14;

pub(super) struct Button {
    pub(super) throw: Throw,
    /// The digit key that makes this throw.
    pub(super) digit: usize,
    pub(super) is_enabled: bool,
    pub(super) is_highlighted: bool,
}

impl Button {
    /// Draws the button, with a border if `area` has the height for one.
    pub(super) fn draw(&self, buffer: &mut Buffer, area: Rect) {
        if area.height >= BORDERED_HEIGHT {
            self.draw_with_border(buffer, area);
        } else {
            text::put(buffer, area, self.label());
        }
    }

    fn accent(&self) -> Color {
        if self.is_enabled {
            look::BLUE
        } else {
            look::GREY
        }
    }

    /// The throw's name, with an underline on the letter that is its key.
    fn label(&self) -> Line<'static> {
        let name = wording::capitalised(self.throw.name());
        let key_index = self.throw.name().find(self.throw.letter()).unwrap_or(0);
        let (before, rest) = name.split_at(key_index);
        let (key, after) = rest.split_at(1);
        let mut label = Line::from(vec![
            Span::from(before.to_owned()),
            key.to_owned().bold().underlined().fg(self.accent()),
            Span::from(after.to_owned()),
        ]);
        if !self.is_enabled {
            label = label.fg(look::GREY);
        }
        if self.is_highlighted {
            label = label.reversed();
        }
        label.centered()
    }

    fn draw_with_border(&self, buffer: &mut Buffer, area: Rect) {
        let gap = u16::from(area.width > MAX_UNSPACED_BUTTON_WIDTH);
        let area = area.inner(Margin::new(gap, 0));
        let border_type = if self.is_highlighted {
            BorderType::Thick
        } else {
            BorderType::Rounded
        };
        Block::bordered()
            .border_type(border_type)
            .border_style(self.accent())
            .title(Line::from(format!(" {} ", self.digit)).centered())
            .render(area, buffer);
        text::put(buffer, area.inner(Margin::new(1, 1)), self.label());
    }
}

/// The area in `row` of each throw's button, in the same order.
pub(super) fn areas(row: Rect, throws: &[Throw]) -> Vec<Rect> {
    let widths = widths(row, throws);
    let row = text::narrowed(row, widths.iter().sum());
    Layout::horizontal(widths).split(row).to_vec()
}

/// Returns the width of each throw's button. Buttons with borders are equally wide. Without, each is
/// as wide as its label plus an equal share of padding.
fn widths(row: Rect, throws: &[Throw]) -> Vec<u16> {
    let count = throws.len() as u16;
    if row.height >= BORDERED_HEIGHT {
        let width = (row.width / count).min(MAX_BUTTON_WIDTH);
        return vec![width; throws.len()];
    }
    let label_widths: Vec<u16> = throws.iter().map(|it| it.name().len() as u16).collect();
    let spare = row.width.saturating_sub(label_widths.iter().sum());
    let padding = (spare / count).min(MAX_BUTTON_PADDING);
    label_widths.iter().map(|width| width + padding).collect()
}

/// The throw whose button in `row` is at `position`.
pub(super) fn throw_at(position: Position, row: Rect, throws: &[Throw]) -> Option<Throw> {
    let areas = areas(row, throws);
    let index = areas.iter().position(|it| it.contains(position))?;
    throws.get(index).copied()
}

/// The one of `throws` whose letter or digit is `key`.
pub(super) fn throw_for_key(key: KeyCode, throws: &[Throw]) -> Option<Throw> {
    match key {
        KeyCode::Char(digit @ '1'..='9') => throws.get(digit as usize - '1' as usize).copied(),
        KeyCode::Char(letter) => Throw::from_letter(letter).filter(|it| throws.contains(it)),
        _ => None,
    }
}

/// The letters that throw, as the list of keys gives them: "r p s".
pub(super) fn letters(throws: &[Throw]) -> String {
    let letters: Vec<String> = throws.iter().map(|it| it.letter().into()).collect();
    letters.join(" ")
}
