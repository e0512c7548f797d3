//! Drawing a match: the hands, what is said of them, and the buttons.

use std::{f32::consts::PI, time::Instant};

use ratatui::{
    buffer::Buffer,
    layout::{Margin, Rect},
    style::{Style, Stylize},
    text::{Line, Span},
    widgets::{Block, BorderType, Clear, Widget},
};
use rps_core::{Outcome, Throw};

use super::{
    ending,
    layout::Layout,
    lobby, scoreboard,
    state::{MatchView, Overlay},
    timeline::{CHEER_TIME, Phase, SETTLE_TIME},
};
use crate::{
    cli::{
        display::{forecast_sentence, wording},
        tui::{
            art::{self, Hand, Side},
            button::{self, Button},
            chant,
            look::{self, Look},
            text,
            window::Scene,
        },
    },
    session::{Round, Started},
};

/// The share of the animation after the hands open during which the caption says "SHOOT!". It ends
/// just as keys can throw again.
const SHOOT_FRACTION: f32 = SETTLE_TIME.div_duration_f32(CHEER_TIME);
/// The share of the animation after the hands open that passes before the loser's hand turns grey.
const FADE_FRACTION: f32 = 0.3;
const DIALOG_WIDTH: u16 = 38;
/// The caption keeps this many cells for the name of a learning bot that wins a round.
const MAX_BOT_NAME_WIDTH: u16 = 9;

impl Scene for MatchView {
    fn draw(&self, buffer: &mut Buffer, look: Look, now: Instant) {
        let Some(started) = &self.state.started else {
            lobby::draw(self, buffer, look);
            return;
        };
        let layout = Layout::of(buffer.area);
        let phase = self.phase(now);
        scoreboard::draw(self, started, buffer, &layout, look, now);
        if let Some(Overlay::Help(page)) = &self.overlay {
            page.draw_in(buffer, layout.help());
            return;
        }
        if let Phase::Over(progress) = phase {
            ending::draw(self, started, buffer, &layout, look, progress);
            return;
        }

        draw_hands(self, buffer, layout.stage, look, phase);
        let caption = caption(self, started, phase, layout.caption.width);
        text::put(buffer, layout.caption, caption.centered());
        if !started.is_watched() {
            draw_buttons(self, buffer, &layout, phase);
        }
        draw_keys(self, buffer, &layout);
        if matches!(self.overlay, Some(Overlay::Leaving)) {
            draw_leaving_dialog(self, buffer, layout.stage);
        }
    }

    fn next_change(&self, now: Instant) -> Option<Instant> {
        self.next_frame(now)
    }

    /// Clicks are taken only while the buttons show, so that an invitation can be selected and
    /// copied.
    fn takes_clicks(&self, now: Instant) -> bool {
        let shows_help = matches!(self.overlay, Some(Overlay::Help(_)));
        let is_playing = !matches!(self.phase(now), Phase::Lobby | Phase::Over(_));
        is_playing && !shows_help
    }
}

/// Draws both hands in the area `stage`: open to show the latest round, or else as fists. Before a
/// reveal the fists bob once for each word of the chant. While the opponent is still choosing, the
/// player may opt to see their own throw.
fn draw_hands(view: &MatchView, buffer: &mut Buffer, stage: Rect, look: Look, phase: Phase) {
    if let Phase::Open(progress) = phase
        && let Some(round) = view.rounds.last()
    {
        draw_open_hands(round, progress, buffer, stage, look);
        return;
    }
    let mut left = Hand::new(Throw::Rock, Side::Left);
    let mut right = Hand::new(Throw::Rock, Side::Right);
    if let Phase::Shaking(progress) = phase {
        let raised = chant::raised(progress);
        left.raised = raised;
        right.raised = raised;
    } else if view.shows_my_throw
        && let Some(throw) = view.my_throw
    {
        left.throw = throw;
    }
    left.draw(buffer, stage, look);
    right.draw(buffer, stage, look);
}

/// Draws the hands of a played round. The winner lunges and the loser recoils; in a draw both
/// recoil.
fn draw_open_hands(round: &Round, progress: f32, buffer: &mut Buffer, stage: Rect, look: Look) {
    let winner = match round.outcome {
        Outcome::Win => Some(Side::Left),
        Outcome::Loss => Some(Side::Right),
        Outcome::Draw => None,
    };
    let lunge = (progress * PI).sin();
    for (throw, side) in [(round.yours, Side::Left), (round.theirs, Side::Right)] {
        let mut hand = Hand::new(throw, side);
        match winner {
            None => hand.advanced = -0.5 * lunge,
            Some(winner) if winner == side => hand.advanced = 1.2 * lunge,
            Some(_) => {
                hand.advanced = -1.2 * lunge;
                hand.faded = progress > FADE_FRACTION;
            }
        }
        hand.draw(buffer, stage, look);
    }

    // The sparks go around the winner's hand, which is next to the middle. A hand's size is limited
    // by the height too, so in a wide, low window the sparks keep to four columns for each row, and
    // do not spread along the arm.
    let middle = stage.x + stage.width / 2;
    let width = (stage.width / 2).min(4 * stage.height);
    let x = match winner {
        Some(Side::Left) => middle - width,
        Some(Side::Right) => middle,
        None => return,
    };
    art::sparks(buffer, Rect { x, width, ..stage }, progress, look);
}

/// The line under the hands, in at most `width` cells. It tells of a lost connection or a refused
/// key if there is one, and otherwise gives the chant, the round's result or whose turn it is.
fn caption(view: &MatchView, started: &Started, phase: Phase, width: u16) -> Line<'static> {
    let mut words = if let Some(cause) = &view.state.outage {
        format!("Reconnecting: {cause}…").fg(look::RED)
    } else if let Some(refusal) = &view.refusal {
        refusal.clone().fg(look::RED)
    } else {
        match (phase, view.rounds.last()) {
            (Phase::Shaking(progress), _) => chant::word(progress).fg(look::GOLD),
            (Phase::Open(..SHOOT_FRACTION), _) => "SHOOT!".fg(look::GOLD),
            (Phase::Open(_), Some(round)) => return verdict(round, started, width),
            _ => Span::from(whose_turn(view, started, width)),
        }
    };
    words.content = text::shortened(&words.content, width).into();
    Line::from(words.bold())
}

fn whose_turn(view: &MatchView, started: &Started, width: u16) -> String {
    if started.is_watched() {
        "Waiting for both throws…".into()
    } else if !view.state.has_thrown() {
        "Choose your throw!".into()
    } else if view.state.opponent_locked {
        "Ready…".into()
    } else {
        let opponent = text::shortened(&started.opponent_name, width / 3);
        format!("Waiting for {opponent}…")
    }
}

/// Says what a learning bot expected, and why one throw beats the other. If both do not fit in
/// `width` cells, the second is left out, since the hands show it.
fn commentary(round: &Round, started: &Started, width: u16) -> String {
    let why = match wording::explanation(round.yours, round.theirs) {
        Some(explanation) => format!("{explanation}."),
        None => format!("Both threw {}.", wording::name(round.yours)),
    };
    let Some(forecast) = forecast_sentence(started, round) else {
        return why;
    };
    let both = format!("{forecast} {why}");
    if both.len() <= usize::from(width) {
        both
    } else {
        forecast
    }
}

/// Says who won a round, and why. A name is shortened so that the line fits in `width` cells.
fn verdict(round: &Round, started: &Started, width: u16) -> Line<'static> {
    let room = width.saturating_sub(" Point to .".len() as u16);
    let why = commentary(round, started, room.saturating_sub(MAX_BOT_NAME_WIDTH));
    let name_width = room.saturating_sub(why.len() as u16);
    let point_to = |name: &str, side: Side| {
        let name = text::shortened(name, name_width);
        format!("Point to {name}.").fg(side.colour())
    };
    let who = match round.outcome {
        Outcome::Draw => "A draw.".fg(look::GOLD),
        Outcome::Win if started.is_watched() => point_to(&started.player_name, Side::Left),
        Outcome::Win => "Point to you!".fg(look::GREEN),
        Outcome::Loss => point_to(&started.opponent_name, Side::Right),
    };
    Line::from(vec![format!("{why} ").bold(), who.bold()])
}

fn draw_buttons(view: &MatchView, buffer: &mut Buffer, layout: &Layout, phase: Phase) {
    let throws = view.state.variant().throws();
    let is_enabled = view.state.is_my_turn() && !matches!(phase, Phase::Shaking(_));
    for (index, area) in button::areas(layout.choices, throws)
        .into_iter()
        .enumerate()
    {
        let throw = throws[index];
        let is_my_shown_throw = view.shows_my_throw && view.my_throw == Some(throw);
        let button = Button {
            throw,
            digit: index + 1,
            is_enabled,
            is_highlighted: view.selected == Some(index) || is_my_shown_throw,
        };
        button.draw(buffer, area);
    }
}

/// Lists the keys that work now along the bottom of the window. Once the player has thrown against
/// a person, the keys for throwing give way to the key that shows or hides that throw.
fn draw_keys(view: &MatchView, buffer: &mut Buffer, layout: &Layout) {
    if view.state.finished.is_some() {
        text::put_keys(buffer, buffer.area, &[("any key", "go on")]);
        return;
    }
    let letters = button::letters(view.state.variant().throws());

    let mut keys = Vec::new();
    if view.state.is_against_person() && view.my_throw.is_some() {
        if view.shows_my_throw {
            keys.push(("h", "hide my throw"));
        } else {
            keys.push(("h", "show my throw"));
        }
    } else if !view.state.is_watched() {
        keys.push((letters.as_str(), "throw"));
        if layout.is_roomy {
            keys.push(("← → Enter", "pick"));
        }
    }
    keys.push(("?", "help"));
    keys.push(("q", "leave"));
    text::put_keys(buffer, buffer.area, &keys);
}

fn draw_leaving_dialog(view: &MatchView, buffer: &mut Buffer, stage: Rect) {
    let mut answers = Vec::new();
    // Giving up is not offered while the connection is lost, because the resignation could not be
    // sent.
    if view.state.outage.is_none() {
        answers.push(("y", "yes, I give up"));
    }
    if view.state.is_against_person() {
        answers.push(("b", "back later; the clock runs on"));
    }
    answers.push(("n", "no, keep playing"));

    let height = answers.len() as u16 + 2;
    let top = stage.height.saturating_sub(height) / 2;
    let dialog = text::narrowed(text::rows(stage, top, height), DIALOG_WIDTH);
    Clear.render(dialog, buffer);
    Block::bordered()
        .border_type(BorderType::Thick)
        .border_style(Style::new().fg(look::GOLD))
        .title(Line::from(" Leave this match? ").bold().centered())
        .render(dialog, buffer);

    let inside = dialog.inner(Margin::new(3, 1));
    for (row, (key, meaning)) in inside.rows().zip(answers) {
        let line = Line::from(vec![key.bold(), "  ".into(), meaning.into()]);
        text::put(buffer, row, line);
    }
}
