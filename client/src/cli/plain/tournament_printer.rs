//! Writing what has changed in a tournament, as lines of text or of JSON.

use std::{collections::HashSet, time::Duration};

use rps_core::{Variant, text::printable};
use rps_proto::v1::{TournamentPhase, TournamentState};
use serde_json::{Value, json};

use crate::{
    cli::{
        console::{self, Failure, counted},
        display::{free_for_all, tournament, tournament_data, wording},
    },
    session::tournament::{Refusal, TournamentSession, rounds_closed},
};

/// Remembers what it has written, so that it writes only what is new.
#[derive(Default)]
pub(super) struct Printer {
    json: bool,
    has_page: bool,
    /// Whether the cursor stands after a prompt, so that any other output must begin a new line.
    is_at_prompt: bool,
    told_state: TournamentState,
    /// The last round of a free-for-all whose result was told.
    told_round: u32,
    /// The last round of a free-for-all in which the entrant was told to throw.
    told_turn: u32,
    /// What the entrant was last told of their own standing.
    told_status: Option<String>,
    told_reconnecting: bool,
}

impl Printer {
    pub(super) fn new(json: bool, has_page: bool) -> Self {
        Self {
            json,
            has_page,
            ..Self::default()
        }
    }

    pub(super) fn print_changes(&mut self, session: &TournamentSession) -> Result<(), Failure> {
        if self.json {
            for line in self.new_json(session) {
                self.leave_prompt();
                console::json_line(&line)?;
            }
        } else {
            for line in self.new_text(session) {
                self.leave_prompt();
                console::line(line)?;
            }
        }
        if session.state != self.told_state {
            self.told_state = session.state.clone();
        }
        self.told_round = rounds_closed(session.promptest());

        if session.is_reconnecting != self.told_reconnecting {
            self.told_reconnecting = session.is_reconnecting;
            self.leave_prompt();
            console::note(if session.is_reconnecting {
                "Reconnecting..."
            } else {
                "Reconnected."
            });
        }
        Ok(())
    }

    /// Says why the entrant's throw did not count.
    pub(super) fn print_refusal(&mut self, refusal: &Refusal) -> Result<(), Failure> {
        let message = printable(&refusal.error.to_string());
        self.leave_prompt();
        if !self.json {
            console::note(format_args!("Your throw did not count: {message}."));
            return Ok(());
        }
        console::json_line(&json!({
            "event": "rejected",
            "round": refusal.round,
            "reason": refusal.error.reason(),
            "message": message,
        }))
    }

    /// Asks for a throw in the open round, unless the question is already waiting for its answer.
    pub(super) fn prompt(&mut self, session: &TournamentSession, variant: Variant) {
        if self.is_at_prompt {
            return;
        }
        let round = free_for_all::round_name(session.own.round, &session.own);
        let clock = wording::clock(time_left(session));
        let choices = wording::choices(variant);
        console::prompt(format_args!("{round} ({clock} left): {choices}? "));
        self.is_at_prompt = true;
    }

    /// Notes that the Enter that ended the player's line has moved the cursor off the prompt.
    pub(super) fn note_answer(&mut self) {
        self.is_at_prompt = false;
    }

    /// Ends the line of an unanswered prompt, so that the next output starts on a line of its own.
    pub(super) fn leave_prompt(&mut self) {
        if self.is_at_prompt {
            console::note("");
            self.is_at_prompt = false;
        }
    }

    /// The whole state if it has changed, and then an entrant's own result and turn.
    fn new_json(&mut self, session: &TournamentSession) -> Vec<Value> {
        let mut lines = Vec::new();
        if session.state != self.told_state {
            lines.push(tournament_data::json(&session.state, &session.address()));
        }
        if rounds_closed(&session.own) > self.told_round
            && let Some(entrant) = session.entrant()
        {
            lines.push(tournament_data::standing_json(entrant, &session.own));
        }
        if let Some(round) = session.turn()
            && round > self.told_turn
        {
            self.told_turn = round;
            let seconds = time_left(session).as_millis() as f64 / 1e3;
            lines.push(json!({"event": "your_turn", "round": round, "time_left": seconds}));
        }
        lines
    }

    fn new_text(&mut self, session: &TournamentSession) -> Vec<String> {
        let before = &self.told_state;
        let state = &session.state;
        let mut lines = Vec::new();
        if before.version == 0 {
            let title = tournament::title(state);
            let separator = if title.ends_with(['?', '!']) { "" } else { ":" };
            lines.push(format!("{title}{separator} {}.", tournament::terms(state)));
            if session.is_host() {
                lines.push(self.describe_invitation(session));
            }
        }
        let is_new_state = state != before;
        if is_new_state {
            lines.extend(entrant_news(before, state, session.is_host()));
            lines.extend(bracket_news(before, state));
        }
        if rounds_closed(session.promptest()) > self.told_round {
            lines.extend(free_for_all::last_round(session.promptest()));
            lines.extend(session.entrant().and_then(free_for_all::own_round));
        }
        if is_new_state {
            lines.extend(progress_news(before, state));
        }

        let status = tournament::own_status(&session.own).map(|(_, sentence)| sentence);
        if status != self.told_status {
            lines.extend(status.clone());
            self.told_status = status;
        }
        lines
    }

    fn describe_invitation(&self, session: &TournamentSession) -> String {
        let address = session.address();
        let code = &session.state.code;
        let mut text = String::from("Everyone joins with:\n\n");
        if self.has_page
            && let Some(link) = wording::link(&address, code)
        {
            text += &format!("    {link}\n");
        }
        text + &format!("    rps join {address}/{code}\n")
    }
}

/// The time that the entrant has left in the open round of a free-for-all.
fn time_left(session: &TournamentSession) -> Duration {
    let when_sent = session.own.time_left.unwrap_or_default();
    let when_sent = Duration::try_from(when_sent).unwrap_or_default();
    when_sent.saturating_sub(session.received_at.elapsed())
}

/// Who has left or joined between two states. The host is also told who is away, or back.
fn entrant_news(before: &TournamentState, state: &TournamentState, is_host: bool) -> Vec<String> {
    let mut lines = Vec::new();
    for name in only_in(names(before), names(state)) {
        lines.push(format!("{name} has left."));
    }
    for name in only_in(names(state), names(before)) {
        lines.push(format!("{name} has joined."));
    }
    if !is_host || state.phase() == TournamentPhase::Finished {
        return lines;
    }
    for name in only_in(tournament::away(state), tournament::away(before)) {
        lines.push(format!("{name} is away."));
    }
    let was_away: HashSet<&str> = tournament::away(before).into_iter().collect();
    for entrant in &state.entrants {
        if !entrant.away && !entrant.withdrawn && was_away.contains(entrant.name.as_str()) {
            lines.push(format!("{} is back.", entrant.name));
        }
    }
    lines
}

fn names(state: &TournamentState) -> Vec<&str> {
    state.entrants.iter().map(|it| it.name.as_str()).collect()
}

/// Those of `names` that are not among `others`.
fn only_in<'a>(mut names: Vec<&'a str>, others: Vec<&str>) -> Vec<&'a str> {
    let others: HashSet<&str> = others.into_iter().collect();
    names.retain(|name| !others.contains(name));
    names
}

/// How the tournament as a whole has moved on between two states: its leaders, a pause, or its end.
fn progress_news(before: &TournamentState, state: &TournamentState) -> Vec<String> {
    let mut lines = Vec::new();
    if rounds_closed(state) > rounds_closed(before) {
        if rounds_closed(before) < state.rounds {
            lines.push(free_for_all::leaders(state));
        }
        lines.extend(free_for_all::play_off(state));
    }
    if state.phase() == TournamentPhase::Finished {
        if before.phase != state.phase {
            lines.extend(tournament::podium(state));
        }
    } else if state.paused && !before.paused {
        lines.push("The host has paused the tournament.".into());
    } else if before.paused && !state.paused {
        lines.push("The tournament goes on.".into());
    }
    lines
}

/// What has happened in a knock-out's bracket between two states: the draw, and each new result.
fn bracket_news(before: &TournamentState, state: &TournamentState) -> Vec<String> {
    let mut lines = Vec::new();
    if state.stages > before.stages {
        let players = counted(state.entrants.len() as u64, "player");
        lines.push(format!("The bracket is drawn, for {players}."));
    }
    for (index, pairing) in state.pairings.iter().enumerate() {
        let earlier = before.pairings.get(index);
        let was_decided = earlier.is_some_and(|earlier| !earlier.winner.is_empty());
        if !was_decided {
            lines.extend(tournament::result(pairing, state.stages));
        }
    }
    lines
}
