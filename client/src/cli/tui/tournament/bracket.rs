//! Drawing a knock-out's bracket: a column for each stage, and a row for each pairing.

use ratatui::{
    buffer::Buffer,
    layout::Rect,
    style::{Style, Stylize},
    text::{Line, Span},
};
use rps_proto::v1::{Decision, Pairing, TournamentState};

use crate::cli::{
    display::tournament::stage_name,
    tui::{look, text},
};

const MIN_COLUMN_WIDTH: u16 = 26;
const MAX_COLUMN_WIDTH: u16 = 44;
/// The cells at the right of a column, for the lines that join its pairings to the next stage's.
const GUTTER_WIDTH: u16 = 2;
const SCORE_WIDTH: u16 = 5;
/// The most rows that a pairing of the first column is given, however tall the window is.
const MAX_ROWS_PER_PAIRING: usize = 4;

/// Draws the stage of the knock-out that is being played, and as many stages around it as fit. A
/// stage with more pairings than there are rows is drawn alone, as a grid. The player called
/// `highlighted` stands out.
pub(super) fn draw(
    state: &TournamentState,
    highlighted: Option<&str>,
    buffer: &mut Buffer,
    area: Rect,
) {
    let stages: Vec<&[Pairing]> = state.pairings.chunk_by(|a, b| a.stage == b.stage).collect();
    if stages.is_empty() {
        return;
    }
    let bracket = Bracket {
        stage_count: state.stages,
        highlighted,
    };
    let undecided = stages.iter().position(|it| !it.iter().all(is_decided));
    let current = undecided.unwrap_or(stages.len() - 1);
    if fits(stages[current], area) {
        bracket.draw_tree(shown_stages(&stages, current, area), buffer, area);
    } else {
        bracket.draw_crowd(stages[current], buffer, area);
    }
}

fn is_decided(pairing: &Pairing) -> bool {
    !pairing.winner.is_empty()
}

/// Whether `area` has a row for each pairing of a stage, under the stage's name.
fn fits(stage: &[Pairing], area: Rect) -> bool {
    stage.len() < usize::from(area.height)
}

fn max_columns(area: Rect) -> u16 {
    (area.width / MIN_COLUMN_WIDTH).max(1)
}

/// Chooses the stages of the knock-out that fit side by side in `area`: the `current` one and those
/// after it. Columns that are left over go to earlier stages, if those are not too tall.
fn shown_stages<'a>(stages: &'a [&[Pairing]], current: usize, area: Rect) -> &'a [&'a [Pairing]] {
    let columns = usize::from(max_columns(area));
    let mut first = stages.len().saturating_sub(columns).min(current);
    while first < current && !fits(stages[first], area) {
        first += 1;
    }
    let end = stages.len().min(first + columns);
    &stages[first..end]
}

/// What every part of the bracket is drawn with.
struct Bracket<'a> {
    stage_count: u32,
    highlighted: Option<&'a str>,
}

impl Bracket<'_> {
    fn name_of(&self, stage: &[Pairing]) -> String {
        stage_name(stage[0].stage, self.stage_count)
    }

    /// Draws `stages` side by side in the middle of `area`, joined by lines.
    fn draw_tree(&self, stages: &[&[Pairing]], buffer: &mut Buffer, area: Rect) {
        let columns = stages.len() as u16;
        let column_width = (area.width / columns).min(MAX_COLUMN_WIDTH);
        let left = text::narrowed(area, column_width * columns).x;
        let rows = text::rows(area, 1, area.height);
        let height = usize::from(rows.height).min(MAX_ROWS_PER_PAIRING * stages[0].len()) as u16;
        let top = rows.y + (rows.height - height) / 2;

        for (index, stage) in stages.iter().enumerate() {
            let x = left + index as u16 * column_width;
            let column = Rect::new(x, top, column_width - GUTTER_WIDTH, height);
            self.draw_column(stage, buffer, column);
            if index + 1 < stages.len() {
                draw_connectors(stage.len(), buffer, column);
            }
        }
    }

    /// Draws a stage's pairings in `column`, and its name in the row above.
    fn draw_column(&self, stage: &[Pairing], buffer: &mut Buffer, column: Rect) {
        let row_at = |y| Rect::new(column.x, y, column.width, 1);
        let heading = Line::from(self.name_of(stage).fg(look::GOLD).bold());
        text::put(buffer, row_at(column.y - 1), heading.centered());
        for (index, pairing) in stage.iter().enumerate() {
            let y = pairing_y(index, stage.len(), column);
            self.draw_pairing(pairing, buffer, row_at(y));
        }
    }

    /// Draws a stage that has more pairings than there are rows, as a grid of those that matter
    /// most: the highlighted player's, then those still to be decided, and byes last.
    fn draw_crowd(&self, stage: &[Pairing], buffer: &mut Buffer, area: Rect) {
        let name = self.name_of(stage);
        let decided = stage.iter().filter(|pairing| is_decided(pairing)).count();
        let heading = format!("{name}: {decided} of {} decided", stage.len());
        let heading = Line::from(heading.fg(look::GOLD).bold());
        text::put(buffer, text::row(area, 0), heading.centered());

        let mut pairings: Vec<&Pairing> = stage.iter().collect();
        pairings.sort_by_key(|pairing| {
            let is_highlighted = self.is_highlighted(&pairing.player_one)
                || self.is_highlighted(&pairing.player_two);
            let is_bye = pairing.decision() == Decision::Bye;
            (!is_highlighted, is_decided(pairing), is_bye)
        });

        let columns = max_columns(area);
        let column_width = area.width / columns;
        let rows = text::rows(area, 1, area.height).rows();
        for (row, row_pairings) in rows.zip(pairings.chunks(columns.into())) {
            for (index, pairing) in row_pairings.iter().enumerate() {
                let x = row.x + index as u16 * column_width;
                self.draw_pairing(pairing, buffer, Rect::new(x, row.y, column_width - 1, 1));
            }
        }
    }

    /// Draws the two names in `row`, with the score between them.
    fn draw_pairing(&self, pairing: &Pairing, buffer: &mut Buffer, row: Rect) {
        let name_width = (row.width - SCORE_WIDTH) / 2;
        let left = Rect::new(row.x, row.y, name_width, 1);
        let middle = Rect::new(left.right(), row.y, SCORE_WIDTH, 1);
        let right = Rect::new(middle.right(), row.y, name_width, 1);

        let player_one = self.styled_name(&pairing.player_one, pairing, name_width);
        let player_two = self.styled_name(&pairing.player_two, pairing, name_width);
        text::put(buffer, left, Line::from(player_one).right_aligned());
        text::put(buffer, middle, Line::from(styled_score(pairing)).centered());
        text::put(buffer, right, Line::from(player_two));
    }

    fn is_highlighted(&self, name: &str) -> bool {
        self.highlighted == Some(name)
    }

    /// One of a pairing's names, styled for how that player stands in it.
    fn styled_name(&self, name: &str, pairing: &Pairing, width: u16) -> Span<'static> {
        if name.is_empty() {
            // An empty name in a bye means that there is no opponent. In any other pairing it means
            // that the match that decides this player has not ended.
            return match pairing.decision() {
                Decision::Bye => Span::default(),
                _ => "…".fg(look::GREY),
            };
        }
        let shown = Span::from(text::shortened(name, width));
        if self.is_highlighted(name) {
            shown.reversed()
        } else if !is_decided(pairing) {
            shown
        } else if pairing.winner == name {
            shown.bold().fg(look::GREEN)
        } else {
            shown.fg(look::GREY).crossed_out()
        }
    }
}

/// The text between a pairing's two names. This is the score, in gold while the match is on, or "v"
/// before the match starts. A pairing that was decided by a bye, a walkover or drawing lots says
/// that instead.
fn styled_score(pairing: &Pairing) -> Span<'static> {
    match (pairing.decision(), pairing.score) {
        (Decision::Bye, _) => "bye".fg(look::GREY),
        (Decision::Walkover, _) => "w/o".fg(look::GREY),
        (Decision::TimedOut, _) => "time".fg(look::GREY),
        (Decision::Lot, _) => "lot".fg(look::GREY),
        (_, None) => "v".fg(look::GREY),
        (decision, Some(score)) => {
            let score = Span::from(format!("{}-{}", score.wins, score.losses));
            if decision == Decision::Unspecified {
                score.bold().fg(look::GOLD)
            } else {
                score
            }
        }
    }
}

/// The row of one of `count` pairings, each of which is in the middle of an equal share of
/// `column`.
fn pairing_y(index: usize, count: usize, column: Rect) -> u16 {
    let offset = (2 * index + 1) * usize::from(column.height) / (2 * count);
    column.y + offset as u16
}

/// Draws, to the right of a `column` of `count` pairings, the lines that join each two of them to
/// the pairing that their winners go on to.
fn draw_connectors(count: usize, buffer: &mut Buffer, column: Rect) {
    let style = Style::new().fg(look::GREY);
    for next_index in 0..count / 2 {
        let upper = pairing_y(2 * next_index, count, column);
        let lower = pairing_y(2 * next_index + 1, count, column);
        let onward = pairing_y(next_index, count / 2, column);
        for y in upper..=lower {
            let (plain, with_branch) = if y == upper {
                ("╮", "┬─")
            } else if y == lower {
                ("╯", "┴─")
            } else {
                ("│", "├─")
            };
            let symbol = if y == onward { with_branch } else { plain };
            buffer.set_string(column.right(), y, symbol, style);
        }
    }
}
