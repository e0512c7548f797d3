//! A match as lines: its events, the prompts for throws, and the offer of a rematch.

use std::time::{Duration, Instant};

use rps_core::{Outcome, bots::History, game::FinishReason};
use serde::Serialize;

use super::source::{Choice, Source};
use crate::{
    cli::{
        console::{self, Failure},
        display::{accuracy_sentence, forecast_sentence, habit_sentence, wording},
        settings::announce,
        setup::Venue,
    },
    session::{Event, MatchState, Opening, Presence, Round, Session, Started, Waiting},
};

/// The prompt for a throw mentions the turn clock only when less than this is left.
const MAX_MENTIONED_TIME: Duration = Duration::from_secs(9 * 60);

/// Plays a match, and then each rematch that a player at the keyboard asks a person for.
pub(super) async fn play(
    venue: &mut Venue,
    session: &mut Session,
    source: Option<Source>,
    json: bool,
) -> Result<(), Failure> {
    if !venue.is_self_hosted() {
        announce(&venue.client);
    }
    let mut source = match source {
        Some(source) => source,
        None if matches!(session.opening(), Opening::Watch(_)) => Source::none(),
        None => Source::standard_input(),
    };
    loop {
        play_one(venue, session, &mut source, json).await?;

        let state = session.state();
        let reason = state.finished.map(|finished| finished.reason);
        if reason == Some(FinishReason::Completed) && source.has_leftovers().await {
            console::note(
                "rps: warning: the match ended with throws left over; whoever begins one sets its --rounds",
            );
        }
        if json || !state.is_against_person() || !source.is_keyboard() {
            return Ok(());
        }
        console::prompt("Offer a rematch? (y/N) ");
        if !source.says_yes().await {
            return Ok(());
        }
        venue.go_on_to(session.rematch(), session);
    }
}

/// Plays one match to its end, with throws from `source`.
pub(super) async fn play_one(
    venue: &Venue,
    session: &mut Session,
    source: &mut Source,
    json: bool,
) -> Result<(), Failure> {
    let mut printer = Printer {
        venue,
        json,
        is_at_keyboard: source.is_keyboard(),
        is_at_prompt: false,
        told_presence: Presence::default(),
        rounds: Vec::new(),
    };
    while session.state().finished.is_none() {
        let is_my_turn = session.state().is_my_turn();
        let variant = session.state().variant();
        if is_my_turn && source.needs_prompt() {
            printer.prompt(session.state());
        }
        tokio::select! {
            // Events come first, so that no throw is read for a match that has already ended.
            biased;
            event = session.next() => {
                let Some(event) = event.inspect_err(|_| printer.leave_prompt())? else {
                    break;
                };
                printer.print(&event, session)?;
                source.observe(&event).await?;
            }
            choice = source.next(variant), if is_my_turn => {
                // The Enter that ended the player's line has moved the cursor off the prompt.
                printer.is_at_prompt = false;
                carry_out(choice?, session);
            }
        }
    }
    printer.print_debrief(session.state())
}

fn carry_out(choice: Choice, session: &mut Session) {
    match choice {
        Choice::Throw(throw) => session.throw_in(session.state().open_round(), throw),
        Choice::Resign => session.resign(),
        Choice::AskAgain(Some(complaint)) => console::note(complaint),
        Choice::AskAgain(None) => {}
    }
}

/// An event as `--json` prints it.
#[derive(Serialize)]
struct JsonLine<'a> {
    #[serde(flatten)]
    event: &'a Event,
    /// The seconds that are left in the open round.
    #[serde(skip_serializing_if = "Option::is_none")]
    time_left: Option<f64>,
}

/// Writes the lines of one match.
struct Printer<'a> {
    venue: &'a Venue,
    json: bool,
    is_at_keyboard: bool,
    /// Whether the cursor stands after a prompt, so that any other output must begin a new line.
    is_at_prompt: bool,
    /// Who was last said to be away, so that only changes are told.
    told_presence: Presence,
    /// The rounds that were printed as text. They are summed up when the match ends.
    rounds: Vec<Round>,
}

impl Printer<'_> {
    /// Asks for a throw, unless the question is already waiting for its answer.
    fn prompt(&mut self, state: &MatchState) {
        if self.is_at_prompt {
            return;
        }
        let choices = wording::choices(state.variant());
        let clock = match state.time_left(Instant::now()) {
            Some(left) if left < MAX_MENTIONED_TIME => format!(" ({} left)", wording::clock(left)),
            _ => String::new(),
        };
        let round = state.open_round();
        console::prompt(format_args!("Round {round}{clock}: {choices}? "));
        self.is_at_prompt = true;
    }

    /// Ends the line of an unanswered prompt, so that the next output starts on a line of its own.
    fn leave_prompt(&mut self) {
        if self.is_at_prompt {
            console::note("");
            self.is_at_prompt = false;
        }
    }

    /// Prints the event that `session` has just returned. The match's own events go to standard
    /// output, and news of the connection to standard error. A rejected throw is a failure.
    fn print(&mut self, event: &Event, session: &Session) -> Result<(), Failure> {
        match event {
            Event::YourTurn { .. } => {}
            Event::Reconnecting { cause } => {
                self.leave_prompt();
                console::note(format_args!("Reconnecting, because {cause}..."));
            }
            Event::Reconnected => {
                self.leave_prompt();
                console::note("Reconnected.");
            }
            _ if self.json => self.print_json(event, session.time_left())?,
            _ => self.print_text(event, session.state())?,
        }
        if let Event::Rejected { message, .. } = event {
            let cause = format!("the server refused a throw: {message}");
            return Err(Failure::Failed(cause));
        }
        self.print_hint(event, session.state());
        Ok(())
    }

    fn print_json(&mut self, event: &Event, time_left: Option<Duration>) -> Result<(), Failure> {
        self.leave_prompt();
        let time_left = time_left.map(|left| (left.as_secs_f64() * 1e3).round() / 1e3);
        console::json_line(&JsonLine { event, time_left })
    }

    fn print_text(&mut self, event: &Event, state: &MatchState) -> Result<(), Failure> {
        let text = match (event, &state.started) {
            (Event::Waiting(waiting), _) => describe_waiting(waiting, self.venue.has_page),
            (Event::Started(started), _) => describe_start(started),
            (Event::Round(round), Some(started)) => {
                self.rounds.push(round.clone());
                describe_round(round, started)
            }
            (Event::Presence(presence), Some(started)) => {
                let text = describe_presence(self.told_presence, *presence, started);
                self.told_presence = *presence;
                text
            }
            (Event::Finished(finished), started) => wording::result(*finished, started.as_ref()),
            _ => return Ok(()),
        };
        self.leave_prompt();
        console::line(text)
    }

    /// Adds on standard error what a person may need to know after an event.
    fn print_hint(&self, event: &Event, state: &MatchState) {
        match (event, &state.started) {
            (Event::Waiting(waiting), _) if !waiting.code.is_empty() => {
                let is_self_hosted = self.venue.is_self_hosted();
                if let Some(advice) = wording::loopback_advice(&waiting.address, is_self_hosted) {
                    console::note(advice);
                }
            }
            (Event::Accepted(_), Some(started))
                if self.is_at_keyboard && !state.opponent_locked =>
            {
                console::note(format_args!("Waiting for {}...", started.opponent_name));
            }
            _ => {}
        }
    }

    /// After a match in text against a bot that learns, says how often the bot guessed right, and
    /// names the habit that it could use.
    fn print_debrief(&self, state: &MatchState) -> Result<(), Failure> {
        let Some(started) = &state.started else {
            return Ok(());
        };
        let accuracy = accuracy_sentence(started, &self.rounds);
        let habit = habit_sentence(started, &History::default(), &self.rounds);
        for sentence in [accuracy, habit].into_iter().flatten() {
            console::line(sentence)?;
        }
        Ok(())
    }
}

fn describe_waiting(waiting: &Waiting, has_page: bool) -> String {
    let Waiting { code, address, .. } = waiting;
    if code.is_empty() {
        return "Waiting for an opponent...".into();
    }
    let mut text = format!("Send your friend this command:\n\n    rps join {address}/{code}\n\n");
    if has_page && let Some(link) = wording::link(address, code) {
        text += &format!("Or this link, for a phone or a browser:\n\n    {link}\n\n");
    }
    text + "Waiting for them to join..."
}

fn describe_start(started: &Started) -> String {
    let title = wording::title(started.variant);
    let length = wording::length(started.length);
    let opponent = started.opponent_name.clone() + wording::opponent_mark(started);
    if started.is_watched() {
        let player = started.player_name.clone() + wording::player_mark(started);
        return format!("{title}, {player} against {opponent}: {length}.");
    }
    let mut text = format!("{title} against {opponent}: {length}.");
    if !started.is_against_bot() {
        let invitation = format!("{}/{}", started.address, started.watch_code);
        text += &format!("\nOthers can watch with: rps watch {invitation}");
    }
    text
}

fn describe_round(round: &Round, started: &Started) -> String {
    let winner = match round.outcome {
        Outcome::Win if started.is_watched() => format!("{} wins", started.player_name),
        Outcome::Win => "you win".into(),
        _ if started.is_watched() => format!("{} wins", started.opponent_name),
        _ => "you lose".into(),
    };
    let verdict = match wording::explanation(round.yours, round.theirs) {
        Some(why) => format!("{why}: {winner}"),
        None => "A draw".into(),
    };
    let throws = [round.yours, round.theirs];
    let line = wording::round(round.number, throws, &verdict, round.score);
    match forecast_sentence(started, round) {
        Some(forecast) => format!("{line} {forecast}"),
        None => line,
    }
}

/// Says which players have lost their connection or come back, between `before` and `now`.
fn describe_presence(before: Presence, now: Presence, started: &Started) -> String {
    let mut changes = Vec::new();
    if now.player_away != before.player_away {
        changes.push(describe_absence(&started.player_name, now.player_away));
    }
    if now.opponent_away != before.opponent_away {
        changes.push(describe_absence(&started.opponent_name, now.opponent_away));
    }
    changes.join(" ")
}

fn describe_absence(name: &str, is_away: bool) -> String {
    if is_away {
        format!("{name} is away.")
    } else {
        format!("{name} is back.")
    }
}
