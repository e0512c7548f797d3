//! Drawing what is always in view during a match: names, score, the clock and recent rounds.

use std::time::{Duration, Instant};

use ratatui::{
    buffer::Buffer,
    layout::{Alignment, Rect},
    style::Stylize,
    text::{Line, Span},
};
use rps_core::{
    Outcome, Variant,
    game::{Length, Score},
};

use super::{layout::Layout, state::MatchView, timeline::Phase};
use crate::{
    cli::{
        display::wording,
        tui::{
            art::{self, Side},
            look::{self, Look},
            text,
        },
    },
    session::{Round, Started},
};

/// With this much time left or less, the clock turns red.
const HURRY_TIME: Duration = Duration::from_secs(10);
/// The most dots that are drawn under a player's name to count their wins. If more would be needed,
/// none are drawn.
const MAX_PIPS: u32 = 10;
/// The cells that one round, such as `P>R✓`, takes in the row of recent rounds.
const CHIP_WIDTH: u16 = 5;
/// The cells between the two names that the score takes when it is in big digits.
const BIG_SCORE_WIDTH: u16 = 26;

/// Draws the title, the score, both players, the clock and the row of recent rounds. Before the
/// first round, that row says how many of the player's earlier rounds the bot remembers, if any.
pub(super) fn draw(
    view: &MatchView,
    started: &Started,
    buffer: &mut Buffer,
    layout: &Layout,
    look: Look,
    now: Instant,
) {
    let rounds = view.shown_rounds(now);
    let scoreboard = Scoreboard {
        view,
        started,
        layout,
        now,
        phase: view.phase(now),
        rounds,
        score: rounds.last().map(|round| round.score).unwrap_or_default(),
    };
    scoreboard.draw_title(buffer);
    scoreboard.draw_score(buffer, look);
    scoreboard.draw_player(buffer, Side::Left);
    scoreboard.draw_player(buffer, Side::Right);
    if !scoreboard.is_over() {
        scoreboard.draw_progress(buffer);
    }
    match wording::memory(&view.remembered) {
        Some(memory) if rounds.is_empty() => {
            let line = Line::from(memory.fg(look::GOLD)).centered();
            text::put(buffer, layout.history, line);
        }
        _ => scoreboard.draw_history(buffer),
    }
}

/// What one frame of the scoreboard is drawn from.
struct Scoreboard<'a> {
    view: &'a MatchView,
    started: &'a Started,
    layout: &'a Layout,
    now: Instant,
    phase: Phase,
    /// The rounds that have been revealed. They lag behind the match while the hands shake.
    rounds: &'a [Round],
    /// The score after those rounds.
    score: Score,
}

impl Scoreboard<'_> {
    fn is_over(&self) -> bool {
        matches!(self.phase, Phase::Over(_))
    }

    /// Draws the title row: the game and its length on the left, and where it is played on the
    /// right.
    fn draw_title(&self, buffer: &mut Buffer) {
        let row = self.layout.title;
        let game = match self.started.variant {
            Variant::Classic => "Classic",
            _ => "Lizard and Spock",
        };
        let terms = format!("{game} · {}", wording::length(self.started.length));
        let room = row.width.saturating_sub(terms.len() as u16 + 1);
        let place = text::shortened(&self.view.context.place, room).fg(look::GREY);
        text::put(buffer, row, Line::from(terms.fg(look::GREY)));
        text::put(buffer, row, Line::from(place).right_aligned());
    }

    fn score_width(&self) -> u16 {
        if self.layout.is_roomy {
            return BIG_SCORE_WIDTH;
        }
        let padded = format!(" {} - {} ", self.score.wins, self.score.losses);
        padded.len() as u16
    }

    fn draw_score(&self, buffer: &mut Buffer, look: Look) {
        let wins = self.score.wins.to_string();
        let losses = self.score.losses.to_string();
        let digits = [
            (wins.as_str(), Side::Left.colour()),
            (" - ", look::GREY),
            (losses.as_str(), Side::Right.colour()),
        ];
        let height = if self.layout.is_roomy { 3 } else { 1 };
        let rows = text::rows(self.layout.scoreboard, 0, height);
        let area = text::narrowed(rows, self.score_width());
        art::shout(buffer, area, &digits, look);
    }

    /// Draws one player's name, wins and status, on their side of the score.
    fn draw_player(&self, buffer: &mut Buffer, side: Side) {
        let board = self.layout.scoreboard;
        let width = board.width.saturating_sub(self.score_width()) / 2;
        let (x, alignment, wins) = match side {
            Side::Left => (board.x, Alignment::Left, self.score.wins),
            Side::Right => (board.right() - width, Alignment::Right, self.score.losses),
        };
        let mut lines = vec![self.name(side, width).bold().fg(side.colour())];
        if self.layout.is_roomy {
            lines.push(pips(self.started.length, wins).fg(side.colour()));
        }
        lines.push(self.status(side));

        let area = Rect { x, width, ..board };
        for (row, line) in area.rows().zip(lines) {
            text::put(buffer, row, Line::from(line).alignment(alignment));
        }
    }

    /// A player's name in at most `width` cells. Any mark after the name, which shows that the
    /// player is a guest with no account, is kept when the name is shortened.
    fn name(&self, side: Side, width: u16) -> String {
        let started = self.started;
        let (name, mark) = match side {
            Side::Left => (&started.player_name, wording::player_mark(started)),
            Side::Right => (&started.opponent_name, wording::opponent_mark(started)),
        };
        // Nearly all of a tournament's entrants are guests, and no two have the same name.
        let mark = if self.view.context.is_in_tournament {
            ""
        } else {
            mark
        };
        text::shortened(name, width.saturating_sub(mark.len() as u16)) + mark
    }

    /// The words under a player's name, which say whether they are disconnected, have thrown
    /// ("locked in") or are still choosing. Both stay locked in while the hands shake before a
    /// reveal.
    fn status(&self, side: Side) -> Span<'static> {
        let state = &self.view.state;
        let (is_away, is_locked) = match side {
            Side::Left => (state.presence.player_away, state.has_thrown()),
            Side::Right => (state.presence.opponent_away, state.opponent_locked),
        };
        let is_shaking = matches!(self.phase, Phase::Shaking(_));
        if state.finished.is_some() && !is_shaking {
            "".into()
        } else if is_away {
            "! away".bold().fg(look::RED)
        } else if is_locked || is_shaking {
            "■ locked in".fg(look::GREEN)
        } else if side == Side::Left && !state.is_watched() {
            "▸ your turn".bold()
        } else {
            "thinking…".fg(look::GREY)
        }
    }

    /// Draws the round's number and the clock: in words if they have a row of their own, and
    /// otherwise briefly, under the score.
    fn draw_progress(&self, buffer: &mut Buffer) {
        if self.layout.progress.height > 0 {
            text::put(buffer, self.layout.progress, self.progress_in_words());
        } else {
            let row = text::row(self.layout.scoreboard, 1);
            text::put(buffer, row, self.progress_in_brief());
        }
    }

    /// Whether the match has finished, and its last round has been revealed.
    fn is_decided(&self) -> bool {
        self.view.state.finished.is_some() && self.score == self.view.state.score
    }

    /// The number of the round to be played, or of the last round once the match is decided.
    fn round_number(&self) -> u32 {
        if self.is_decided() {
            self.score.rounds()
        } else {
            self.score.rounds() + 1
        }
    }

    /// The time left for this turn. It is `None` while the connection is lost, since the server's
    /// clock may have stopped.
    fn time_left(&self) -> Option<Duration> {
        if self.view.state.outage.is_some() {
            return None;
        }
        self.view.state.time_left(self.now)
    }

    fn progress_in_words(&self) -> Line<'static> {
        // While the hands still show the previous round, the label says "Next", so that the number
        // is not taken for that of the round on show.
        let shows_previous_round = matches!(self.phase, Phase::Open(_)) && !self.is_decided();
        let label = if shows_previous_round {
            "Next: round"
        } else {
            "Round"
        };
        let round = self.round_number();
        let position = match self.started.length {
            Length::Rounds(rounds) => format!("{label} {round} of {rounds}"),
            Length::FirstTo(wins) => format!("{label} {round}, first to {wins}"),
            _ => format!("{label} {round}"),
        };
        let mut line = Line::from(position.fg(look::GREY));
        if let Some(time_left) = self.time_left() {
            let clock = wording::clock(time_left);
            line.push_span(" · ".fg(look::GREY));
            if time_left <= HURRY_TIME {
                line.push_span(urgent(format!(" {clock} left! ")));
            } else {
                line.push_span(format!("{clock} left"));
            }
        }
        line.centered()
    }

    /// The round's number and the clock in a few characters, to fit under the score in a small
    /// window.
    fn progress_in_brief(&self) -> Line<'static> {
        let round = self.round_number();
        let position = match self.started.length {
            Length::Rounds(rounds) => format!("{round}/{rounds}"),
            Length::FirstTo(wins @ ..10) => format!("first to {wins}"),
            Length::FirstTo(wins) => format!("to {wins}"),
            _ => format!("Round {round}"),
        };
        let mut line = Line::from(position.fg(look::GREY));
        if let Some(time_left) = self.time_left() {
            let clock = wording::clock(time_left);
            line.push_span(" ".fg(look::GREY));
            if time_left <= HURRY_TIME {
                line.push_span(urgent(clock));
            } else {
                line.push_span(clock);
            }
        }
        line.centered()
    }

    /// Draws as many recent rounds as fit, and dots for those to come. The right of the row is kept
    /// for saying that the client has checked, for the round on show, that the opponent's throw was
    /// fixed before the player's.
    fn draw_history(&self, buffer: &mut Buffer) {
        let row = self.layout.history;
        let proof = if self.layout.is_roomy {
            "✓ no peeking: they chose first"
        } else {
            "✓ no peeking"
        };
        let max_chips = usize::from(row.width.saturating_sub(proof.len() as u16) / CHIP_WIDTH);
        let recent = &self.rounds[self.rounds.len().saturating_sub(max_chips)..];
        let mut line: Line = recent.iter().map(chip).collect();
        if let Length::Rounds(total) = self.started.length
            && !self.is_over()
        {
            let to_come = (total as usize).saturating_sub(self.rounds.len());
            let placeholders = to_come.min(max_chips - recent.len());
            line.push_span("···  ".repeat(placeholders).fg(look::GREY));
        }
        text::put(buffer, row, line);

        let is_proven = self.rounds.last().is_some_and(|round| round.proven);
        if is_proven && matches!(self.phase, Phase::Open(_)) {
            let line = Line::from(proof.fg(look::GREEN)).right_aligned();
            text::put(buffer, row, line);
        }
    }
}

fn urgent(text: String) -> Span<'static> {
    text.bold().reversed().fg(look::RED)
}

/// A full dot for each round won and, in a match to a number of wins, an empty one for each still
/// needed.
fn pips(length: Length, wins: u32) -> String {
    let total = match length {
        Length::FirstTo(needed) => needed,
        _ => wins,
    };
    if total > MAX_PIPS {
        return String::new();
    }
    let mut pips = Vec::new();
    for index in 0..total {
        pips.push(if index < wins { "●" } else { "○" });
    }
    pips.join(" ")
}

/// One round for the row of recent rounds. For example, `P>R✓` says that the left player's paper
/// beat rock, and the tick says that the round was proven fair.
fn chip(round: &Round) -> Span<'static> {
    let (sign, colour) = match round.outcome {
        Outcome::Win => ('>', Side::Left.colour()),
        Outcome::Loss => ('<', Side::Right.colour()),
        Outcome::Draw => ('=', look::GREY),
    };
    let yours = round.yours.letter().to_ascii_uppercase();
    let theirs = round.theirs.letter().to_ascii_uppercase();
    let mark = if round.proven { '✓' } else { ' ' };
    format!("{yours}{sign}{theirs}{mark} ").fg(colour)
}
