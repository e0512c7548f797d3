//! Drawing a free-for-all's table: each entrant's place, last hand and points.

use ratatui::{
    buffer::Buffer,
    layout::{
        Constraint::{Fill, Length},
        Layout as Split, Rect,
    },
    style::{Style, Stylize},
    text::{Line, Span},
};
use rps_core::quantity::format_count;
use rps_proto::v1::{self, Entrant};

use crate::cli::{
    display::{free_for_all, wording},
    tui::{look, text},
};

const MIN_COLUMN_WIDTH: u16 = 36;
const MAX_COLUMN_WIDTH: u16 = 48;
const GAP_BETWEEN_COLUMNS: u16 = 3;
/// The width of the longest note on an entrant, which is "scissors".
const NOTE_WIDTH: u16 = 8;

pub(super) struct Table<'a> {
    pub(super) entrants: &'a [Entrant],
    /// The entrant who stands out, and is shown however low their place.
    pub(super) highlighted: Option<&'a str>,
    /// Whether to say who has thrown in the open round, and not what they threw in the last.
    pub(super) is_round_open: bool,
    /// Whether the last round was a play-off. Its gains are left out, since they are not points.
    pub(super) was_play_off: bool,
}

impl Table<'_> {
    /// Draws as many entrants as fit in `area`, column by column, and counts the rest.
    pub(super) fn draw(&self, buffer: &mut Buffer, area: Rect) {
        if area.is_empty() || self.entrants.is_empty() {
            return;
        }
        let max_columns = usize::from((area.width / MIN_COLUMN_WIDTH).max(1));
        let columns = self.entrants.len().div_ceil(area.height.into());
        let columns = columns.min(max_columns);
        let rows = self.entrants.len().div_ceil(columns);
        let rows = rows.min(area.height.into());
        let column_width = (area.width / columns as u16).min(MAX_COLUMN_WIDTH);
        let area = text::narrowed(area, column_width * columns as u16);
        let cell = |index: usize| {
            let x = area.x + (index / rows) as u16 * column_width + 1;
            let y = area.y + (index % rows) as u16;
            Rect::new(x, y, column_width - GAP_BETWEEN_COLUMNS, 1)
        };

        let shown = self.shown(rows * columns);
        let width_of = |number: fn(&Entrant) -> u32| {
            let largest = shown.iter().map(|&entrant| number(entrant)).max();
            largest.unwrap_or(0).to_string().len() as u16
        };
        let fields = Split::horizontal([
            Length(width_of(|entrant| entrant.place)),
            Fill(1),
            Length(NOTE_WIDTH),
            Length(1 + width_of(Entrant::last_gain)),
            Length(width_of(|entrant| entrant.points).max(2)),
        ]);
        let fields = fields.spacing(1);
        for (index, entrant) in shown.iter().enumerate() {
            self.draw_entrant(entrant, buffer, fields.areas(cell(index)));
        }
        if shown.len() < self.entrants.len() {
            let more = format_count((self.entrants.len() - shown.len()) as u64);
            let line = Line::from(format!("and {more} more").fg(look::GREY));
            text::put(buffer, cell(shown.len()), line.centered());
        }
    }

    /// The entrants to show in so many `cells`. If not all fit, a cell is kept for the count of the
    /// rest, and those who play off come before the leaders.
    fn shown(&self, cells: usize) -> Vec<&Entrant> {
        let mut entrants = free_for_all::ranked(self.entrants);
        if entrants.len() > cells {
            entrants.sort_by_key(|it| (!self.is_highlighted(it), !it.in_play_off));
            entrants.truncate(cells - 1);
            entrants.sort_by_key(|entrant| entrant.place);
        }
        entrants
    }

    fn is_highlighted(&self, entrant: &Entrant) -> bool {
        self.highlighted == Some(&entrant.name)
    }

    fn draw_entrant(&self, entrant: &Entrant, buffer: &mut Buffer, fields: [Rect; 5]) {
        let [place, name, note, gain, points] = fields;
        let mut style = if entrant.withdrawn {
            Style::new().fg(look::GREY)
        } else if entrant.in_play_off {
            Style::new().bold().fg(look::PINK)
        } else if entrant.place == 1 && entrant.points > 0 {
            Style::new().bold().fg(look::GOLD)
        } else {
            Style::new()
        };
        let number = |number: u32| Line::styled(number.to_string(), style).right_aligned();
        text::put(buffer, place, number(entrant.place));
        text::put(buffer, points, number(entrant.points).bold());
        text::put(buffer, note, self.note(entrant).into());
        if !self.is_round_open && !self.was_play_off && entrant.last_gain() > 0 {
            let gained = format!("+{}", entrant.last_gain()).fg(look::GREEN);
            text::put(buffer, gain, Line::from(gained).right_aligned());
        }
        if self.is_highlighted(entrant) {
            style = style.reversed();
        }
        let shown_name = Span::styled(text::shortened(&entrant.name, name.width), style);
        text::put(buffer, name, shown_name.into());
    }

    /// What an entrant threw, or in an open round whether they have, or else why not.
    fn note(&self, entrant: &Entrant) -> Span<'static> {
        match v1::Throw::read(entrant.last_throw) {
            Ok(throw) if !self.is_round_open => wording::name(throw).into(),
            _ if self.is_round_open && entrant.has_thrown => "■ thrown".fg(look::GREEN),
            _ if entrant.withdrawn => "left".fg(look::GREY),
            _ if entrant.away => "! away".bold().fg(look::RED),
            _ if !self.is_round_open && entrant.last_gain.is_some() => "no hand".fg(look::GREY),
            _ => Span::default(),
        }
    }
}
