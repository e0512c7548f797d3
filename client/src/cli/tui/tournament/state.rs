//! What the screen knows of a tournament, and what each input does to it.

use std::{
    mem,
    time::{Duration, Instant},
};

use crossterm::event::KeyCode;
use ratatui::layout::Rect;
use rps_core::{Throw, Variant};
use rps_proto::v1::{self, Entrant, Pairing, TournamentPhase, TournamentState};

use super::{layout::Layout, timeline::Timeline};
use crate::{
    cli::tui::{
        button,
        input::{Input, RepeatFilter},
    },
    session::tournament::{Command, is_free_for_all, is_still_in, promptest, rounds_closed},
};

/// What the player has asked for.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum TournamentAction {
    Send(Command),
    /// A throw in the round of a free-for-all that has this number.
    Throw(u32, Throw),
    /// Watching the match that has this watch code.
    Watch(String),
    SaveResults,
    RunAnother,
    Quit,
}

/// A question that is asked before an action that cannot be undone.
pub(super) struct Question {
    pub(super) text: &'static str,
    if_yes: TournamentAction,
}

#[derive(Default)]
pub(super) struct TournamentView {
    /// The public state of the whole tournament, which is the same for every viewer.
    pub(super) state: TournamentState,
    /// The tournament's state as the server tells it to this player as an entrant, with their own
    /// entry first. It is empty if the player is not an entrant.
    pub(super) own: TournamentState,
    /// The entrants as they were before the last round that `state` has closed. They are shown
    /// while the hands shake, so that the table does not give the round away.
    pub(super) earlier_entrants: Vec<Entrant>,
    /// When the countdowns in [`Self::promptest`] were right.
    pub(super) received_at: Option<Instant>,
    /// The open round of a free-for-all, if this player has yet to throw in it.
    pub(super) turn: Option<u32>,
    pub(super) is_host: bool,
    pub(super) is_self_hosted: bool,
    pub(super) is_reconnecting: bool,
    /// Where others reach the server.
    pub(super) address: String,
    /// The invitation as a link to the server's web page, if a phone could open it.
    pub(super) link: Option<String>,
    pub(super) notices: Vec<String>,
    /// How the player's last action turned out.
    pub(super) message: Option<String>,
    /// The name of the entrant whom the host has picked with the arrow keys.
    pub(super) selected: Option<String>,
    pub(super) question: Option<Question>,
    pub(super) timeline: Timeline,
    pub(super) repeats: RepeatFilter,
}

impl TournamentView {
    /// Takes in the tournament's latest views. A new phase clears any message, question and
    /// selection, and a new round clears the message.
    pub(super) fn update(&mut self, state: TournamentState, own: TournamentState, now: Instant) {
        let is_first = self.state.version == 0;
        let old_phase = self.phase();
        let old_round = self.promptest().round;
        let old_rounds_closed = rounds_closed(self.promptest());
        let old_state = mem::replace(&mut self.state, state);
        self.own = own;

        if rounds_closed(&self.state) != rounds_closed(&old_state) {
            self.earlier_entrants = old_state.entrants;
        }
        if !is_first && rounds_closed(self.promptest()) > old_rounds_closed {
            self.timeline.close_round(now);
        }
        if self.promptest().round > old_round {
            self.message = None;
        }
        if self.phase() != old_phase {
            self.message = None;
            self.question = None;
            self.selected = None;
            if self.phase() == TournamentPhase::Finished {
                self.timeline.finish(now);
            }
        }
    }

    /// The view from which a free-for-all's rounds are shown.
    pub(super) fn promptest(&self) -> &TournamentState {
        promptest(&self.state, &self.own)
    }

    /// The phase to show. An entrant's rounds begin even if the whole view has yet to say so, but
    /// the end waits for that view, which has everyone's places.
    pub(super) fn phase(&self) -> TournamentPhase {
        match (self.state.phase(), self.promptest().phase()) {
            (TournamentPhase::Open, TournamentPhase::Playing) => TournamentPhase::Playing,
            (phase, _) => phase,
        }
    }

    pub(super) fn variant(&self) -> Variant {
        v1::Variant::read(self.state.variant).unwrap_or_default()
    }

    /// The time at `now` until the open round of a free-for-all closes, or the next one opens.
    pub(super) fn countdown(&self, now: Instant) -> Option<Duration> {
        let state = self.promptest();
        let when_sent = Duration::try_from(state.time_left.or(state.starts_in)?).ok()?;
        Some(when_sent.saturating_sub(now - self.received_at.unwrap_or(now)))
    }

    /// The player's own entrant, if they are one.
    pub(super) fn entrant(&self) -> Option<&Entrant> {
        self.own.entrants.first()
    }

    /// Whether the player is in a free-for-all, and so has the buttons and the keys that throw.
    pub(super) fn can_throw(&self) -> bool {
        is_free_for_all(&self.own) && self.entrant().is_some_and(|it| !it.withdrawn)
    }

    /// The name that stands out in the bracket or the table: the host's selection, or an entrant's
    /// own.
    pub(super) fn highlighted_name(&self) -> Option<&str> {
        match &self.selected {
            Some(name) => Some(name),
            None => Some(&self.entrant()?.name),
        }
    }

    /// The match that the key `w` opens for watching. This is the one that the server suggests to
    /// this entrant, or else the last match in the bracket that is being played.
    pub(super) fn match_to_watch(&self) -> Option<&Pairing> {
        if self.phase() != TournamentPhase::Playing {
            return None;
        }
        let latest_first = self.state.pairings.iter().rev();
        let mut candidates = self.own.to_watch.iter().chain(latest_first);
        candidates.find(|pairing| !pairing.watch_code.is_empty() && pairing.winner.is_empty())
    }

    /// Takes an input in a window of this `area`, and returns what it asks of the tournament, if
    /// anything.
    pub(super) fn handle(
        &mut self,
        input: &Input,
        area: Rect,
        now: Instant,
    ) -> Option<TournamentAction> {
        let is_fresh = self.repeats.is_fresh(input, now);
        let key = input.command();
        if self.question.is_some() {
            let key = key?;
            let question = self.question.take()?;
            return (key == KeyCode::Char('y')).then_some(question.if_yes);
        }
        self.message = None;
        // The key for scissors also saves the results, so it is a throw until the last round is past.
        let is_playing = self.phase() == TournamentPhase::Playing || self.timeline.is_recent(now);
        if is_playing && self.can_throw() {
            if let Some(throw) = self.throw_for(input, area) {
                return if is_fresh { self.throw(throw) } else { None };
            }
            if input.is_of_another_alphabet() {
                let count = self.variant().throws().len();
                self.message = Some(format!("Other layout? The digits 1 to {count} throw."));
            }
        }
        let is_finished = self.phase() == TournamentPhase::Finished;
        match key? {
            KeyCode::Char('w') => {
                let watch_code = self.match_to_watch()?.watch_code.clone();
                Some(TournamentAction::Watch(watch_code))
            }
            KeyCode::Char('s') if is_finished => Some(TournamentAction::SaveResults),
            KeyCode::Char('q') | KeyCode::Esc => self.handle_quit(),
            key if self.is_host => self.handle_as_host(key),
            _ => None,
        }
    }

    /// The throw that a key or a click stands for, if any.
    fn throw_for(&self, input: &Input, area: Rect) -> Option<Throw> {
        let throws = self.variant().throws();
        match input {
            Input::Click(position) => {
                button::throw_at(*position, Layout::of(area, true).choices, throws)
            }
            _ => button::throw_for_key(input.command()?, throws),
        }
    }

    /// Makes the throw if it is the player's turn, and otherwise says why it does not count.
    fn throw(&mut self, throw: Throw) -> Option<TournamentAction> {
        if let Some(round) = self.turn.take() {
            return Some(TournamentAction::Throw(round, throw));
        }
        let cause = if self.own.round == 0 {
            "No round is open, so that did not count."
        } else if self.own.your_turn || self.entrant()?.has_thrown {
            "You have thrown, and that throw stands."
        } else {
            "You do not play in this round."
        };
        self.message = Some(cause.into());
        None
    }

    /// Handles the key for leaving. It asks first if leaving would stop a tournament that this
    /// process serves, or would give up the place of an entrant who is still in. A host keeps their
    /// place, since they may want to come back to run the tournament.
    fn handle_quit(&mut self) -> Option<TournamentAction> {
        let is_in = self.entrant().is_some_and(|it| is_still_in(it, &self.own));
        if self.phase() == TournamentPhase::Finished {
            Some(TournamentAction::Quit)
        } else if self.is_self_hosted {
            self.ask("Stop serving the tournament?", TournamentAction::Quit);
            None
        } else if is_in && !self.is_host {
            let leave = TournamentAction::Send(Command::Leave);
            self.ask("Give up your place?", leave);
            None
        } else {
            Some(TournamentAction::Quit)
        }
    }

    fn handle_as_host(&mut self, key: KeyCode) -> Option<TournamentAction> {
        let phase = self.phase();
        if phase == TournamentPhase::Finished {
            return (key == KeyCode::Enter).then_some(TournamentAction::RunAnother);
        }
        let is_open = phase == TournamentPhase::Open;
        match key {
            KeyCode::Enter if is_open => return Some(TournamentAction::Send(Command::Start)),
            KeyCode::Char(' ') if !is_open || self.state.paused => {
                return Some(TournamentAction::Send(Command::Pause(!self.state.paused)));
            }
            KeyCode::Char('x') | KeyCode::Delete => {
                let name = self.selected.take()?;
                return Some(TournamentAction::Send(Command::Remove(name)));
            }
            KeyCode::Char('n') if self.selected.is_some() => {
                let name = self.selected.take()?;
                return Some(TournamentAction::Send(Command::MakeUpName(name)));
            }
            KeyCode::Left | KeyCode::Up => self.select_next(Direction::Backward),
            KeyCode::Right | KeyCode::Down => self.select_next(Direction::Forward),
            KeyCode::Char('n') if is_open => {
                let rename = TournamentAction::Send(Command::MakeUpNames);
                self.ask("Give everyone a made-up name?", rename);
            }
            KeyCode::Char('e') => {
                let end = TournamentAction::Send(Command::End);
                self.ask("End it with no winner?", end);
            }
            _ => {}
        }
        None
    }

    fn ask(&mut self, text: &'static str, if_yes: TournamentAction) {
        self.question = Some(Question { text, if_yes });
    }

    /// Moves the host's selection to the next entrant who is still in. After the last one, nobody
    /// is selected.
    fn select_next(&mut self, direction: Direction) {
        let state = &self.state;
        let still_in = state.entrants.iter().filter(|it| is_still_in(it, state));
        let mut entrants: Vec<&Entrant> = still_in.collect();
        // The lobby lists the newest first, and a free-for-all's table goes by place.
        if self.phase() == TournamentPhase::Playing && is_free_for_all(state) {
            entrants.sort_by_key(|entrant| entrant.place);
        } else {
            entrants.reverse();
        }
        if direction == Direction::Backward {
            entrants.reverse();
        }
        let selected = self.selected.as_ref();
        let next_index = match entrants.iter().position(|it| Some(&it.name) == selected) {
            Some(index) => index + 1,
            None => 0,
        };
        self.selected = entrants.get(next_index).map(|it| it.name.clone());
    }
}

/// A way through the entrants, as they are shown.
#[derive(PartialEq)]
enum Direction {
    Forward,
    Backward,
}
