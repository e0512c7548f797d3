//! Where each part of a match's screen goes. Drawing and clicking both use this, so they always
//! agree.

use ratatui::layout::{
    Constraint::{Fill, Length},
    Layout as Split, Margin, Rect,
};

use crate::cli::tui::{button, text};

/// In a wider window than this, the text stays in the middle, and only the arms reach the edges.
const MAX_TEXT_WIDTH: u16 = 110;
const MIN_ROOMY_WIDTH: u16 = 64;
const MIN_ROOMY_HEIGHT: u16 = 21;
/// In a window of at least this many rows, blank rows separate the parts of the match's screen.
const MIN_SPACED_HEIGHT: u16 = 30;
/// In a window of at least this many rows, the round's number and the clock have a row of their
/// own.
const MIN_PROGRESS_HEIGHT: u16 = 13;

/// The parts of the screen, from top to bottom. A part that there is no room for has no height.
pub(super) struct Layout {
    /// Whether there is room for a title, a large score and buttons with borders.
    pub(super) is_roomy: bool,
    pub(super) title: Rect,
    pub(super) scoreboard: Rect,
    /// Where the hands are.
    pub(super) stage: Rect,
    pub(super) caption: Rect,
    /// The round's number and the clock.
    pub(super) progress: Rect,
    /// The row of buttons.
    pub(super) choices: Rect,
    pub(super) history: Rect,
}

impl Layout {
    pub(super) fn of(area: Rect) -> Self {
        let is_roomy = area.width >= MIN_ROOMY_WIDTH && area.height >= MIN_ROOMY_HEIGHT;
        let gap = Length(u16::from(area.height >= MIN_SPACED_HEIGHT));
        let title_height = if is_roomy { 1 } else { 0 };
        let scoreboard_height = if is_roomy { 3 } else { 2 };
        let progress_height = u16::from(area.height >= MIN_PROGRESS_HEIGHT);
        let choices_height = if is_roomy { button::BORDERED_HEIGHT } else { 1 };
        let rows = Split::vertical([
            Length(title_height),
            gap,
            Length(scoreboard_height),
            Fill(1),
            Length(1),
            Length(progress_height),
            gap,
            Length(choices_height),
            Length(1),
            gap,
            Length(1),
        ]);
        let [
            title,
            _,
            scoreboard,
            stage,
            caption,
            progress,
            _,
            choices,
            history,
            _,
            _keys,
        ] = rows.areas(area);

        let margin = Margin::new(if is_roomy { 2 } else { 0 }, 0);
        let centred = |part| text::narrowed(part, MAX_TEXT_WIDTH);
        Self {
            is_roomy,
            title: centred(title).inner(margin),
            scoreboard: centred(scoreboard).inner(margin),
            stage,
            caption: centred(caption),
            progress: centred(progress),
            choices: centred(choices),
            history: centred(history).inner(margin),
        }
    }

    /// The area of the help. It leaves the score and the clock in view, since the match goes on.
    pub(super) fn help(&self) -> Rect {
        self.stage.union(self.caption)
    }
}
