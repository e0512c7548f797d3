//! Where each part of a free-for-all's round goes. Drawing and clicking both use this, so they
//! always agree.

use ratatui::layout::{
    Constraint::{Fill, Length},
    Layout as Split, Rect,
};

use crate::cli::tui::{button, text};

const MIN_ROOMY_WIDTH: u16 = 64;
const MIN_ROOMY_HEIGHT: u16 = 21;
/// The rows of a stage that has only words or small letters.
const SMALL_STAGE_HEIGHT: u16 = 3;
const MIN_ROOMY_STAGE_HEIGHT: u16 = 8;
const MAX_STAGE_HEIGHT: u16 = 20;

/// The parts of the screen, from top to bottom.
pub(super) struct Layout {
    /// Whether there is room for hands, and for buttons with borders.
    pub(super) is_roomy: bool,
    /// The round's name and the clock.
    pub(super) headline: Rect,
    /// Where the hands or the big letters are.
    pub(super) stage: Rect,
    pub(super) caption: Rect,
    /// The row of buttons, which has no height for someone who does not throw.
    pub(super) choices: Rect,
    pub(super) table: Rect,
}

/// The part of the window between a tournament's heading, and its status and keys.
pub(super) fn body(area: Rect) -> Rect {
    text::rows(area, 1, area.height.saturating_sub(3))
}

impl Layout {
    pub(super) fn of(area: Rect, has_buttons: bool) -> Self {
        let is_roomy = area.width >= MIN_ROOMY_WIDTH && area.height >= MIN_ROOMY_HEIGHT;
        let body = body(area);
        let stage_height = if is_roomy {
            (body.height / 7 * 3).clamp(MIN_ROOMY_STAGE_HEIGHT, MAX_STAGE_HEIGHT)
        } else {
            SMALL_STAGE_HEIGHT
        };
        let choices_height = match (has_buttons, is_roomy) {
            (true, true) => button::BORDERED_HEIGHT,
            (true, false) => 1,
            (false, _) => 0,
        };
        let rows = Split::vertical([
            Length(1),
            Length(stage_height),
            Length(1),
            Length(choices_height),
            Length(u16::from(is_roomy && !has_buttons)),
            Fill(1),
        ]);
        let [headline, stage, caption, choices, _, table] = rows.areas(body);
        Self {
            is_roomy,
            headline,
            stage,
            caption,
            choices,
            table,
        }
    }
}
