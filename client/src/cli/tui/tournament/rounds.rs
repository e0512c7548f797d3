//! Drawing a free-for-all that is being played: the wait for throws, the hands, and the table.

use std::time::Instant;

use ratatui::{
    buffer::Buffer,
    layout::{Margin, Rect},
    style::{Color, Style, Stylize},
    text::{Line, Span},
};
use rps_core::{Throw, quantity::format_count};
use rps_proto::v1::TournamentState;

use super::{layout::Layout, state::TournamentView, table::Table, timeline::Reveal};
use crate::{
    cli::{
        display::{free_for_all, wording},
        tui::{
            art::{self, Hand, Side},
            button::{self, Button},
            chant,
            look::{self, Look},
            text,
        },
    },
    session::tournament::{HandCount, TournamentRound, rounds_closed},
};

const MAX_BAR_WIDTH: u16 = 60;
const MAX_BANNER_HEIGHT: u16 = 10;
/// A hand's column is at most so many cells wide for each row of the stage.
const MAX_COLUMN_WIDTH_PER_ROW: u16 = 3;
/// The most names that the caption gives for those who have yet to throw.
const MAX_AWAITED_NAMES: usize = 3;
/// The clock turns red for this many last seconds of a round.
const URGENT_SECONDS: u64 = 5;

pub(super) fn draw(view: &TournamentView, buffer: &mut Buffer, look: Look, now: Instant) {
    let layout = Layout::of(buffer.area, view.can_throw());
    let state = view.promptest();
    text::put(buffer, layout.headline, headline(view, now).centered());

    let mut entrants = &view.state.entrants;
    let caption = if state.round > 0 {
        draw_open_round(view, buffer, &layout, look);
        waiting_caption(view).into()
    } else if let Some(round) = TournamentRound::last_of(state) {
        let reveal = view.timeline.reveal(now);
        draw_hands(&round, reveal, buffer, &layout, look);
        if let Reveal::Shaking(progress) = reveal {
            if rounds_closed(&view.state) == round.number {
                entrants = &view.earlier_entrants;
            }
            chant::word(progress).fg(look::GOLD)
        } else {
            result_caption(view, &round).into()
        }
    } else {
        let words = if state.paused { "PAUSED" } else { "GET READY" };
        draw_banner(words, look::BLUE, buffer, layout.stage, look);
        Span::from("A point for each player that you beat.")
    };
    let words = text::shortened(&caption.content, layout.caption.width);
    let caption = Line::styled(words, caption.style.bold());
    text::put(buffer, layout.caption, caption.centered());

    if view.can_throw() {
        draw_buttons(view, buffer, layout.choices);
    }
    let table = Table {
        entrants,
        highlighted: view.highlighted_name(),
        is_round_open: state.round > 0,
        was_play_off: free_for_all::was_play_off(state),
    };
    table.draw(buffer, layout.table);
}

/// The round's name, and how long it is until it closes or the next one opens.
fn headline(view: &TournamentView, now: Instant) -> Line<'static> {
    let state = view.promptest();
    let number = state.round.max(rounds_closed(state)).max(1);
    let name = free_for_all::round_name(number, state);
    let mut line = Line::from(name.bold().fg(look::GOLD));
    let Some(countdown) = view.countdown(now).filter(|_| !view.is_reconnecting) else {
        return line;
    };
    let clock = wording::clock(countdown);
    line.push_span(" · ".fg(look::GREY));
    line.push_span(match (state.round, &state.last_round) {
        (0, None) => format!("begins in {clock}").into(),
        (0, Some(_)) => format!("next in {clock}").into(),
        _ if countdown.as_secs() < URGENT_SECONDS => format!("{clock} left").bold().fg(look::RED),
        _ => format!("{clock} left").bold(),
    });
    line
}

fn draw_banner(words: &str, colour: Color, buffer: &mut Buffer, area: Rect, look: Look) {
    let height = area.height.min(MAX_BANNER_HEIGHT);
    let area = text::rows(area, (area.height - height) / 2, height);
    art::shout(
        buffer,
        area.inner(Margin::new(1, 0)),
        &[(words, colour)],
        look,
    );
}

/// Calls on the player to throw, or else shows how many have. A bar under that fills as they do.
fn draw_open_round(view: &TournamentView, buffer: &mut Buffer, layout: &Layout, look: Look) {
    let state = view.promptest();
    let mut banner = layout.stage;
    if layout.is_roomy {
        banner = text::rows(layout.stage, 0, layout.stage.height - 1);
        let bar = text::narrowed(text::row(layout.stage, banner.height), MAX_BAR_WIDTH);
        draw_bar(state, buffer, bar);
    }
    if view.turn.is_some() {
        draw_banner("THROW!", look::PINK, buffer, banner, look);
    } else {
        let count = format!("{} OF {}", state.thrown_count, state.needed_count);
        draw_banner(&count, look::BLUE, buffer, banner, look);
    }
}

fn draw_bar(state: &TournamentState, buffer: &mut Buffer, area: Rect) {
    let width = u64::from(area.width);
    let filled =
        (width * u64::from(state.thrown_count) / u64::from(state.needed_count.max(1))).min(width);
    let bar = Line::from(vec![
        "■".repeat(filled as usize).fg(look::GREEN),
        "·".repeat((width - filled) as usize).fg(look::GREY),
    ]);
    text::put(buffer, area, bar);
}

/// Says whom the open round waits for once those are few, and until then how many have thrown.
fn waiting_caption(view: &TournamentView) -> String {
    let state = view.promptest();
    if view.turn.is_some() {
        return "Choose your throw!".into();
    }
    let is_play_off = state.round > state.rounds;
    let mut awaited = Vec::new();
    for entrant in &view.state.entrants {
        let plays = !entrant.withdrawn && (entrant.in_play_off || !is_play_off);
        if plays && !entrant.has_thrown {
            awaited.push(&entrant.name);
        }
    }
    if view.state.round == state.round && (1..=MAX_AWAITED_NAMES).contains(&awaited.len()) {
        return format!(
            "Waiting for {}…",
            wording::listed(&awaited, MAX_AWAITED_NAMES)
        );
    }
    let thrown = format_count(state.thrown_count.into());
    format!(
        "{thrown} of {} have thrown.",
        format_count(state.needed_count.into())
    )
}

/// Tells an entrant how they did in the round. Anyone else is told who plays off or which throw
/// gained most.
fn result_caption(view: &TournamentView, round: &TournamentRound) -> String {
    if let Some(sentence) = view.entrant().and_then(free_for_all::own_round) {
        return sentence;
    }
    if let Some(sentence) = free_for_all::play_off(&view.state) {
        return sentence;
    }
    let best = round.hands.iter().filter(|hand| is_best(hand, round));
    let names: Vec<&str> = best.map(|hand| wording::name(hand.throw)).collect();
    let mut sentence = match names[..] {
        [] if round.number > view.state.rounds => "That settles it!".into(),
        [] => "Nobody gains a point.".into(),
        [name] => format!("{} gains most!", wording::capitalised(name)),
        _ => wording::capitalised(&wording::listed(&names, names.len())) + " gain most!",
    };
    if round.no_hand_count > 0 {
        sentence += &format!(" No hand: {}.", format_count(round.no_hand_count.into()));
    }
    sentence
}

/// Whether somebody gained points with this throw, and nobody gained more.
fn is_best(hand: &HandCount, round: &TournamentRound) -> bool {
    let shown = round.hands.iter().filter(|other| other.count > 0);
    let most = shown.filter_map(|other| other.gain).max();
    hand.count > 0 && hand.gain == most && most > Some(0)
}

/// Draws a column for each throw: its hand if there is room, how many made it, and what it gained.
fn draw_hands(
    round: &TournamentRound,
    reveal: Reveal,
    buffer: &mut Buffer,
    layout: &Layout,
    look: Look,
) {
    let count = round.hands.len().max(1) as u16;
    let mut width = layout.stage.width / count;
    if layout.is_roomy {
        width = width.min(MAX_COLUMN_WIDTH_PER_ROW * layout.stage.height);
    }
    let stage = text::narrowed(layout.stage, width * count);
    for (index, hand) in (0..).zip(&round.hands) {
        let column = Rect::new(stage.x + index * width, stage.y, width, stage.height);
        let is_best = is_best(hand, round);
        let labels = labels(hand, is_best, layout.is_roomy);
        let picture = text::rows(column, 0, column.height.saturating_sub(labels.len() as u16));
        if layout.is_roomy {
            draw_hand(hand, is_best, reveal, buffer, picture, look);
        }
        if matches!(reveal, Reveal::Open(_)) {
            for (row, label) in (picture.height..).zip(labels) {
                text::put(buffer, text::row(column, row), label.centered());
            }
        }
    }
}

/// Draws a shaking fist in `area`, or once the hands are open, the throw of `count`.
fn draw_hand(
    count: &HandCount,
    is_best: bool,
    reveal: Reveal,
    buffer: &mut Buffer,
    area: Rect,
    look: Look,
) {
    let mut hand = Hand::new(Throw::Rock, Side::Left);
    match reveal {
        Reveal::Shaking(progress) => hand.raised = chant::raised(progress),
        Reveal::Open(_) => {
            hand.throw = count.throw;
            hand.faded = count.count == 0;
        }
    }
    // A hand is drawn in its own half of a stage, so that half is made to be `area`.
    let width = 2 * area.width;
    hand.draw(buffer, Rect { width, ..area }, look);
    if is_best && let Reveal::Open(progress) = reveal {
        art::sparks(buffer, area, progress, look);
    }
}

/// The lines under a hand. In a small window they stand alone, in a narrow column.
fn labels(hand: &HandCount, is_best: bool, is_roomy: bool) -> Vec<Line<'static>> {
    let style = match hand.count {
        0 => Style::new().fg(look::GREY),
        _ if is_best => Style::new().bold().fg(look::GOLD),
        _ => Style::new().bold(),
    };
    let name = wording::name(hand.throw);
    let count = format_count(hand.count.into());
    let mut labels = if is_roomy {
        vec![Line::styled(format!("{count} {name}"), style)]
    } else {
        vec![Line::styled(count, style), Line::styled(name, style)]
    };
    labels.push(match hand.gain {
        Some(gain) if hand.count > 0 => {
            let each = if is_roomy && hand.count > 1 {
                " each"
            } else {
                ""
            };
            let colour = if gain > 0 { look::GREEN } else { look::GREY };
            format!("+{}{each}", format_count(gain.into()))
                .fg(colour)
                .into()
        }
        _ => Line::default(),
    });
    labels
}

/// Draws the buttons. None is highlighted after a throw, since a host's screen may be in view.
fn draw_buttons(view: &TournamentView, buffer: &mut Buffer, row: Rect) {
    let throws = view.variant().throws();
    for (index, area) in button::areas(row, throws).into_iter().enumerate() {
        let button = Button {
            throw: throws[index],
            digit: index + 1,
            is_enabled: view.turn.is_some(),
            is_highlighted: false,
        };
        button.draw(buffer, area);
    }
}
