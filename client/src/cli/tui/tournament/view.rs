//! Drawing a tournament: its heading, status and keys, around the part that its phase calls for.
//! The host's secret token is never drawn, so the screen is safe to show on a projector.

use std::time::{Duration, Instant};

use ratatui::{
    buffer::Buffer,
    style::{Style, Stylize},
    text::Line,
};
use rps_proto::v1::TournamentPhase;

use super::{bracket, layout, lobby, podium, rounds, state::TournamentView, timeline::Reveal};
use crate::{
    cli::{
        display::{standing::Standing, tournament, wording},
        tui::{
            button,
            look::{self, Look},
            text,
            window::{FRAME_INTERVAL, Scene},
        },
    },
    session::tournament::is_free_for_all,
};

/// The host's list of who is away has a name for each so many columns of the window.
const COLUMNS_PER_AWAY_NAME: u16 = 20;

const BOLD: Style = Style::new().bold();

impl Scene for TournamentView {
    fn draw(&self, buffer: &mut Buffer, look: Look, now: Instant) {
        let area = buffer.area;
        text::put(buffer, text::row(area, 0), heading(self, area.width));

        let body = layout::body(area);
        let phase = shown_phase(self, now);
        match phase {
            TournamentPhase::Open => lobby::draw(self, buffer, body, look),
            TournamentPhase::Finished => {
                let progress = self.timeline.podium(now).unwrap_or_default();
                podium::draw(self, buffer, body, look, progress);
            }
            _ if is_free_for_all(&self.state) => rounds::draw(self, buffer, look, now),
            _ => bracket::draw(&self.state, self.highlighted_name(), buffer, body),
        }

        if let Some((status, style)) = status(self, area.width, now) {
            let line = Line::styled(text::shortened(&status, area.width), style);
            text::put(buffer, text::row(area, area.height - 2), line.centered());
        }
        let letters = button::letters(self.variant().throws());
        text::put_keys(buffer, area, &keys(self, phase, &letters));
    }

    fn next_change(&self, now: Instant) -> Option<Instant> {
        if self.timeline.is_moving(now) {
            return Some(now + FRAME_INTERVAL);
        }
        let countdown = self.countdown(now).filter(|left| !left.is_zero())?;
        Some(now + Duration::from_millis(u64::from(countdown.subsec_millis()) + 1))
    }

    /// Clicks are taken only while the buttons show, so that an invitation can be selected and
    /// copied.
    fn takes_clicks(&self, _: Instant) -> bool {
        self.can_throw() && self.phase() == TournamentPhase::Playing
    }
}

/// The tournament's phase, except that it is still being played while its last round is on show.
fn shown_phase(view: &TournamentView, now: Instant) -> TournamentPhase {
    match view.phase() {
        TournamentPhase::Finished if view.timeline.podium(now).is_none() => {
            TournamentPhase::Playing
        }
        phase => phase,
    }
}

fn heading(view: &TournamentView, width: u16) -> Line<'static> {
    let state = &view.state;
    let pause = if view.promptest().paused {
        " PAUSED "
    } else {
        ""
    };
    let words = format!("{} · {}", tournament::title(state), state.code);
    let mut line = Line::from(text::shortened(&words, width - pause.len() as u16 - 1).bold());
    if !pause.is_empty() {
        line.push_span(" ");
        line.push_span(pause.bold().reversed().fg(look::GOLD));
    }
    line.centered()
}

/// The most pressing thing to tell the player, for the line above the keys.
fn status(view: &TournamentView, width: u16, now: Instant) -> Option<(String, Style)> {
    if let Some(question) = &view.question {
        return Some((question.text.into(), BOLD.fg(look::GOLD)));
    }
    if let Some(message) = &view.message {
        return Some((message.clone(), BOLD));
    }
    if view.phase() != TournamentPhase::Finished {
        if view.is_reconnecting {
            return Some(("Reconnecting…".into(), BOLD.fg(look::RED)));
        }
        if let Some(name) = &view.selected {
            return Some((format!("Remove or rename {name}?"), BOLD));
        }
        let away = tournament::away(&view.state);
        if view.is_host && !away.is_empty() {
            let names = wording::listed(&away, (width / COLUMNS_PER_AWAY_NAME).into());
            return Some((format!("! Away: {names}"), BOLD.fg(look::RED)));
        }
    }
    // An entrant's standing would give away a round whose hands are still closed.
    let is_shaking = matches!(view.timeline.reveal(now), Reveal::Shaking(_));
    if (is_shaking && view.promptest().round == 0) || shown_phase(view, now) != view.phase() {
        return None;
    }
    match tournament::own_status(&view.own) {
        Some((standing, sentence)) => Some(band(standing, &sentence)),
        None if view.is_host => None,
        None => Some((view.notices.last()?.clone(), BOLD.fg(look::BLUE))),
    }
}

/// An entrant's standing, as a band whose colour and mark tell it without the words.
fn band(standing: Standing, sentence: &str) -> (String, Style) {
    let (mark, colour) = match standing {
        Standing::Waiting => ("▸", look::BLUE),
        Standing::Through => ("✓", look::GREEN),
        Standing::Out => ("■", look::GREY),
        Standing::Won => ("★", look::GOLD),
    };
    (format!("{mark} {sentence}"), BOLD.reversed().fg(colour))
}

/// The keys that work in this `phase`. `letters` are those that throw.
fn keys<'a>(
    view: &TournamentView,
    phase: TournamentPhase,
    letters: &'a str,
) -> Vec<(&'a str, &'static str)> {
    if view.question.is_some() {
        return vec![("y", "yes"), ("n", "no")];
    }
    if view.selected.is_some() {
        return vec![("x", "remove"), ("n", "make up a name"), ("← →", "another")];
    }
    let mut keys = Vec::new();
    if phase == TournamentPhase::Playing && view.can_throw() {
        keys.push((letters, "throw"));
    }
    match phase {
        TournamentPhase::Open if view.is_host => keys.extend([
            ("Enter", "start"),
            ("← →", "pick"),
            ("n", "make up names"),
            ("e", "end"),
        ]),
        TournamentPhase::Playing if view.is_host => {
            let pause = if view.state.paused { "go on" } else { "pause" };
            keys.extend([("Space", pause), ("← →", "pick"), ("e", "end")]);
        }
        TournamentPhase::Finished if view.is_host => {
            keys.extend([("Enter", "run another"), ("s", "save results")]);
        }
        TournamentPhase::Finished => keys.push(("s", "save results")),
        _ => {}
    }
    if view.match_to_watch().is_some() {
        keys.push(("w", "watch a match"));
    }
    keys.push(("q", "leave"));
    keys
}
