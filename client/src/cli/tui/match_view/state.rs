//! What the screen knows of a match, and what each input does to it.

use std::time::{Duration, Instant};

use crossterm::event::KeyCode;
use ratatui::layout::Rect;
use rps_core::{Throw, bots::History, game::FinishReason};

use super::{
    layout::Layout,
    timeline::{Phase, Timeline},
};
use crate::{
    cli::{
        progress::ladder::Rung,
        tui::{
            button,
            input::{Input, RepeatFilter},
            page::Page,
            rules,
            window::FRAME_INTERVAL,
        },
    },
    session::{Event, MatchState, RematchOffer, Round},
};

/// The longest time between the two halves of a double click.
const DOUBLE_CLICK_TIME: Duration = Duration::from_millis(500);

/// A dialog that is drawn over the hands and receives the player's keys, while the match goes on.
pub(super) enum Overlay {
    /// The question of whether to leave the match.
    Leaving,
    Help(Page),
}

/// What the player has asked for.
#[derive(Debug, PartialEq)]
pub(super) enum PlayerAction {
    /// A throw in the round with this number.
    Throw(u32, Throw),
    Resign,
    /// Closing the room that nobody has joined, and going.
    Withdraw,
    Leave,
    Rematch,
    /// A match against the ladder's next bot.
    Climb(&'static Rung),
}

/// What is known of a match before the server says anything.
#[derive(Default)]
pub(super) struct Context {
    /// Where the match is played, in a few words.
    pub(super) place: String,
    /// What the player may like to know while they wait.
    pub(super) notices: Vec<String>,
    pub(super) is_self_hosted: bool,
    pub(super) has_page: bool,
    pub(super) is_in_tournament: bool,
    pub(super) has_motion: bool,
}

#[derive(Default)]
pub(super) struct MatchView {
    pub(super) context: Context,
    /// A copy of the session's state, since the session is borrowed while it waits for the server.
    pub(super) state: MatchState,
    /// The rounds that have been played.
    pub(super) rounds: Vec<Round>,
    /// The player's rounds from earlier matches, which were sent to a bot that learns from them.
    pub(super) remembered: History,
    /// The opponent's name, if this is a rematch.
    pub(super) last_opponent: Option<String>,
    pub(super) overlay: Option<Overlay>,
    /// The index of the button that the arrow keys are on.
    pub(super) selected: Option<usize>,
    /// What the player has thrown in the open round, from this screen.
    pub(super) my_throw: Option<Throw>,
    pub(super) shows_my_throw: bool,
    pub(super) rematch_offer: RematchOffer,
    /// Why a throw or a key in this round did nothing.
    pub(super) refusal: Option<String>,
    /// Whether the opponent is a seeded or scripted bot, which plays the same each time. Such a
    /// match is not saved in the player's progress.
    pub(super) is_repeatable: bool,
    /// Sentences about what the finished match did for the player's progress.
    pub(super) news: Vec<String>,
    /// The bot to play next, if the finished match took the player up the ladder.
    pub(super) next_rung: Option<&'static Rung>,
    started_at: Option<Instant>,
    timeline: Timeline,
    repeats: RepeatFilter,
}

impl MatchView {
    pub(super) fn new(context: Context) -> Self {
        Self {
            timeline: Timeline::new(context.has_motion),
            context,
            ..Self::default()
        }
    }

    /// Makes the view for this match's rematch. It keeps the record of the latest key, so that a
    /// key that is still held down does not count as a fresh press in the new match.
    pub(super) fn for_rematch(self, context: Context) -> Self {
        Self {
            last_opponent: self.state.started.map(|started| started.opponent_name),
            shows_my_throw: self.shows_my_throw,
            repeats: self.repeats,
            ..Self::new(context)
        }
    }

    /// Takes in an event, and the `state` that the session has after it.
    pub(super) fn update(&mut self, event: &Event, state: MatchState, now: Instant) {
        self.state = state;
        match event {
            Event::Started(_) => {
                self.overlay = None;
                self.started_at = Some(now);
            }
            Event::Round(round) => {
                // On resuming a match, the server sends its earlier rounds again. Those are shown
                // without animation.
                let is_replayed = match &self.state.started {
                    Some(started) => round.number <= started.rounds_played,
                    None => false,
                };
                self.rounds.push(round.clone());
                self.timeline.add_round(is_replayed, now);
                self.my_throw = None;
                self.refusal = None;
            }
            Event::Finished(finished) => {
                let ended_by_a_round = finished.reason == FinishReason::Completed;
                self.timeline.end(ended_by_a_round, now);
                self.overlay = None;
            }
            Event::Rejected { message, .. } => self.refusal = Some(message.clone()),
            _ => {}
        }
    }

    pub(super) fn phase(&self, now: Instant) -> Phase {
        if self.state.started.is_none() {
            return Phase::Lobby;
        }
        match self.timeline.phase(now) {
            // The hands close again as soon as the player has thrown in the next round.
            Phase::Open(_) if self.state.has_thrown() && !self.state.is_watched() => Phase::Fists,
            phase => phase,
        }
    }

    /// The rounds whose results may be shown. The latest round is left out while the hands are
    /// still shaking, so that the score does not give it away.
    pub(super) fn shown_rounds(&self, now: Instant) -> &[Round] {
        match (self.phase(now), self.rounds.split_last()) {
            (Phase::Shaking(_), Some((_, earlier))) => earlier,
            _ => &self.rounds,
        }
    }

    pub(super) fn can_rematch(&self) -> bool {
        !self.state.is_watched()
            && !self.context.is_in_tournament
            && self.rematch_offer != RematchOffer::ServerGone
    }

    /// When the picture will next change without any input.
    pub(super) fn next_frame(&self, now: Instant) -> Option<Instant> {
        match self.phase(now) {
            Phase::Shaking(_) | Phase::Open(..1.0) | Phase::Over(..1.0) => {
                Some(now + FRAME_INTERVAL)
            }
            Phase::Lobby | Phase::Over(_) => None,
            Phase::Fists | Phase::Open(_) => match self.timeline.summary_at() {
                Some(summary_at) => Some(summary_at),
                None => self.next_clock_tick(now),
            },
        }
    }

    /// When the turn clock will next show another second.
    fn next_clock_tick(&self, now: Instant) -> Option<Instant> {
        let time_left = self.state.time_left(now)?;
        if time_left.is_zero() {
            return None;
        }
        let millis_to_tick = u64::from(time_left.subsec_millis()) + 1;
        Some(now + Duration::from_millis(millis_to_tick))
    }

    /// Takes an input in a window of this `area`, and returns what it asks of the match, if
    /// anything.
    pub(super) fn handle(
        &mut self,
        input: &Input,
        area: Rect,
        now: Instant,
    ) -> Option<PlayerAction> {
        if self.is_rest_of_double_click(input, now) {
            return None;
        }
        // An input is fresh if it is not the repeat of a held key. It is deliberate if, in
        // addition, the screen last changed long enough ago for the player to have seen it.
        let is_fresh = self.repeats.is_fresh(input, now);
        let is_deliberate = is_fresh && self.timeline.is_settled(now);
        let key = input.command();
        let phase = self.phase(now);

        // Any key skips the shaking of the hands, even a held one. Only a fresh press skips the
        // later animations, so that a held key cannot hurry the result out of sight.
        if is_fresh || matches!(phase, Phase::Shaking(_)) {
            self.timeline.skip(now);
        }
        if input.is_of_another_alphabet() && matches!(phase, Phase::Fists | Phase::Open(_)) {
            self.hint_at_keyboard_layout();
            return None;
        }
        if self.overlay.is_some() {
            return self.handle_in_overlay(input, area, is_fresh);
        }
        match phase {
            Phase::Lobby if is_fresh && is_quit(key) => Some(PlayerAction::Withdraw),
            Phase::Over(_) if is_deliberate => self.answer_summary(key),
            Phase::Lobby | Phase::Over(_) => None,
            // The match is over, and its last round is still on show.
            _ if self.state.finished.is_some() => None,
            _ if self.state.is_watched() && is_quit(key) => Some(PlayerAction::Leave),
            _ if is_fresh && is_quit(key) && self.is_free_to_leave() => Some(PlayerAction::Leave),
            Phase::Shaking(_) => None,
            Phase::Fists | Phase::Open(_) => {
                let throw = self.handle_in_turn(input, area)?;
                if !is_deliberate || !self.state.is_my_turn() {
                    return None;
                }
                Some(self.throw(throw))
            }
        }
    }

    /// Whether leaving gives nothing up, because the opponent is a bot and the player has yet to
    /// make a first throw.
    fn is_free_to_leave(&self) -> bool {
        let Some(started) = &self.state.started else {
            return false;
        };
        let has_played = started.rounds_played > 0 || !self.rounds.is_empty();
        started.is_against_bot() && !has_played && !self.state.has_thrown()
    }

    /// Whether `input` may be the second half of the double click that started the match from the
    /// menu. That half could land on a throw's button.
    fn is_rest_of_double_click(&self, input: &Input, now: Instant) -> bool {
        match (input, self.started_at) {
            (Input::Click(_), Some(started_at)) => now < started_at + DOUBLE_CLICK_TIME,
            _ => false,
        }
    }

    /// Tells a player who has typed a letter of another alphabet how to go on.
    fn hint_at_keyboard_layout(&mut self) {
        match self.overlay {
            Some(Overlay::Leaving) => {
                self.refusal = Some("Switch the keyboard to Latin letters.".into());
            }
            None if self.state.is_my_turn() => {
                let count = self.state.variant().throws().len();
                self.refusal = Some(format!("Other layout? The digits 1 to {count} throw."));
            }
            _ => {}
        }
    }

    /// Passes an input to the open dialog: the help, or the question whether to leave. `is_fresh`
    /// is false for the repeat of a held key.
    fn handle_in_overlay(
        &mut self,
        input: &Input,
        area: Rect,
        is_fresh: bool,
    ) -> Option<PlayerAction> {
        match &mut self.overlay {
            Some(Overlay::Help(page)) => {
                let stays_open = page.handle(input, Layout::of(area).help());
                if !stays_open {
                    self.overlay = None;
                }
                None
            }
            // The key that opened the question whether to leave may still be held down, and its
            // repeats must not answer that question.
            Some(Overlay::Leaving) if is_fresh => {
                self.overlay = None;
                self.answer_leaving(input.command())
            }
            _ => None,
        }
    }

    /// Reads the answer to "Leave this match?". `y` resigns, which needs a connection. `b` ("back
    /// later") leaves a match against a person without resigning. Any other key goes on playing.
    fn answer_leaving(&self, key: Option<KeyCode>) -> Option<PlayerAction> {
        match key? {
            KeyCode::Char('y') if self.state.outage.is_none() => Some(PlayerAction::Resign),
            KeyCode::Char('b') if self.state.is_against_person() => Some(PlayerAction::Leave),
            _ => None,
        }
    }

    /// Reads a key on the summary of a finished match, where the player can go on to the next bot,
    /// ask for a rematch or leave.
    fn answer_summary(&self, key: Option<KeyCode>) -> Option<PlayerAction> {
        if key == Some(KeyCode::Enter)
            && let Some(rung) = self.next_rung
        {
            Some(PlayerAction::Climb(rung))
        } else if key == Some(KeyCode::Enter) && self.can_rematch() {
            Some(PlayerAction::Rematch)
        } else if is_quit(key) {
            Some(PlayerAction::Leave)
        } else {
            None
        }
    }

    /// Takes an input while a round is open. Returns the throw that it stands for, if any.
    fn handle_in_turn(&mut self, input: &Input, area: Rect) -> Option<Throw> {
        let throws = self.state.variant().throws();
        if let Input::Click(position) = input {
            return button::throw_at(*position, Layout::of(area).choices, throws);
        }
        let count = throws.len();
        let is_my_turn = self.state.is_my_turn();
        match input.command()? {
            KeyCode::Left | KeyCode::BackTab if is_my_turn => {
                self.selected = match self.selected {
                    None | Some(0) => Some(count - 1),
                    Some(index) => Some(index - 1),
                };
            }
            KeyCode::Right | KeyCode::Tab if is_my_turn => {
                self.selected = match self.selected {
                    None => Some(0),
                    Some(index) => Some((index + 1) % count),
                };
            }
            KeyCode::Enter | KeyCode::Char(' ') => return throws.get(self.selected?).copied(),
            KeyCode::Char('h') => self.shows_my_throw = !self.shows_my_throw,
            KeyCode::Char('?') => self.overlay = Some(Overlay::Help(self.help())),
            key if is_quit(Some(key)) => self.overlay = Some(Overlay::Leaving),
            key => return button::throw_for_key(key, throws),
        }
        None
    }

    fn throw(&mut self, throw: Throw) -> PlayerAction {
        self.my_throw = Some(throw);
        self.refusal = None;
        // The highlight is taken off the button. Otherwise it would show the throw to anyone who
        // can see the screen, and a stray Enter would repeat the throw in the next round.
        self.selected = None;
        PlayerAction::Throw(self.state.open_round(), throw)
    }

    /// Makes the help page: the rules, and above them, in a match between people, the command with
    /// which others can watch.
    fn help(&self) -> Page {
        let mut lines = Vec::new();
        if let Some(started) = &self.state.started
            && !started.is_against_bot()
        {
            let invitation = format!("{}/{}", started.address, started.watch_code);
            lines.push("# Others can watch with".into());
            lines.push(format!("rps watch {invitation}"));
            lines.push(String::new());
        }
        lines.extend(rules::lines());
        Page::new(rules::TITLE, lines)
    }
}

pub(super) fn is_quit(key: Option<KeyCode>) -> bool {
    matches!(key, Some(KeyCode::Esc | KeyCode::Char('q')))
}
