//! A match as lines of text or of JSON.

use std::time::Instant;

use rps_core::{Outcome, Variant, game::FinishReason};

use super::{
    Update,
    event::{Event, Presence, Round, Started, Timed, Waiting},
    habit_sentence,
    session::Session,
    standing::Standing,
    wording,
};
use crate::{
    console,
    failure::Failure,
    throws::{Choice, Source},
    venue::Venue,
};

pub(crate) async fn play_by_lines(venue: &mut Venue, source: Source, json: bool) -> Result<(), Failure> {
    venue.warnings().into_iter().chain(venue.notices()).for_each(console::note);
    if !venue.is_self_hosted() {
        venue.connection.announce();
    }
    let mut lines = Lines { source, json, self_hosted: venue.is_self_hosted(), prompted: false };
    loop {
        let standing = lines.play(venue.session()).await?;
        let between_people = standing.started.is_some_and(|started| !started.is_against_bot());
        if json || !between_people || !lines.source.is_keyboard() {
            return Ok(());
        }
        console::prompt("Offer a rematch? (y/N) ");
        if !lines.source.says_yes().await {
            return Ok(());
        }
        venue.plan_rematch();
    }
}

struct Lines {
    source: Source,
    json: bool,
    self_hosted: bool,
    /// Whether the cursor is at a prompt.
    prompted: bool,
}

impl Lines {
    async fn play(&mut self, mut session: Session) -> Result<Standing, Failure> {
        let (mut standing, mut resigned) = (Standing::default(), false);
        while standing.finished.is_none() {
            let my_turn = standing.is_my_turn() && !resigned;
            if my_turn && self.source.needs_prompt() && !std::mem::replace(&mut self.prompted, true) {
                console::prompt(prompt(&standing));
            }
            tokio::select! {
                biased;
                update = session.next() => {
                    let update = update.inspect_err(|_| self.leave_prompt())?;
                    self.show(&update, &standing)?;
                    standing.apply(&update, Instant::now());
                    self.inform_source(&update).await?;
                }
                choice = self.source.next(standing.variant()), if my_turn => {
                    self.prompted = false;
                    match choice? {
                        Choice::Throw(throw) => {
                            session.throw(standing.open_round(), throw);
                            standing.note_throw();
                        }
                        Choice::Resign => {
                            session.resign();
                            resigned = true;
                        }
                        Choice::AskAgain(why) => why.into_iter().for_each(console::note),
                    }
                }
            }
        }
        if !self.json {
            habit_sentence(&standing).into_iter().try_for_each(console::line)?;
        }
        if standing.finished.is_some_and(|end| end.reason == FinishReason::Completed)
            && self.source.has_leftovers().await
        {
            console::note("rps: warning: the match ended with throws left over; set its length with --rounds");
        }
        Ok(standing)
    }

    async fn inform_source(&mut self, update: &Update) -> Result<(), Failure> {
        let Update::Event(timed) = update else { return Ok(()) };
        match &timed.event {
            Event::Started(started) => self.source.match_started(started.variant, started.length)?,
            Event::Round(round) => self.source.opponent_threw(round.theirs),
            Event::Finished(_) => self.source.match_ended().await,
            _ => {}
        }
        Ok(())
    }

    fn leave_prompt(&mut self) {
        if std::mem::take(&mut self.prompted) {
            console::note("");
        }
    }

    /// `standing` is from before the update.
    fn show(&mut self, update: &Update, standing: &Standing) -> Result<(), Failure> {
        let note = match update {
            Update::Event(timed) => return self.show_event(timed, standing),
            Update::Reconnecting(cause) => format!("Reconnecting, because {cause}..."),
            Update::Reconnected(_) => "Reconnected.".into(),
        };
        self.leave_prompt();
        console::note(note);
        Ok(())
    }

    fn show_event(&mut self, timed: &Timed, standing: &Standing) -> Result<(), Failure> {
        let text = describe(&timed.event, standing);
        if self.json || text.is_some() {
            self.leave_prompt();
        }
        match text {
            _ if self.json => console::json_line(timed)?,
            Some(text) => console::line(text)?,
            None => {}
        }
        match (&timed.event, &standing.started) {
            (Event::Waiting(waiting), _) if !waiting.code.is_empty() => {
                wording::loopback_advice(&waiting.address, self.self_hosted).into_iter().for_each(console::note);
            }
            (Event::Accepted(_), Some(started)) if self.source.is_keyboard() && !standing.opponent_locked => {
                console::note(format_args!("Waiting for {}...", started.opponent_name));
            }
            (Event::Rejected { message, .. }, _) => {
                return Err(Failure::Failed(format!("the server refused a throw: {message}")));
            }
            _ => {}
        }
        Ok(())
    }
}

fn prompt(standing: &Standing) -> String {
    let choices = match standing.variant() {
        Variant::Classic => "(r)ock, (p)aper or (s)cissors",
        _ => "(r)ock, (p)aper, (s)cissors, (l)izard or Spoc(k)",
    };
    let clock = standing.time_left(Instant::now()).filter(|left| left.as_secs() < wording::PRESSING_SECONDS);
    let clock = clock.map(|left| format!(" ({} left)", wording::clock(left))).unwrap_or_default();
    format!("Round {}{clock}: {choices}? ", standing.open_round())
}

fn describe(event: &Event, standing: &Standing) -> Option<String> {
    match (event, standing.started.as_ref()) {
        (Event::Waiting(waiting), _) => Some(describe_waiting(waiting)),
        (Event::Started(started), _) => Some(describe_start(started)),
        (Event::Round(round), Some(started)) => Some(describe_round(round, started)),
        (Event::Presence(now), Some(started)) => Some(describe_presence(standing.presence, *now, started)),
        (Event::Finished(finished), started) => Some(wording::result(*finished, started)),
        _ => None,
    }
}

fn describe_waiting(Waiting { code, address, .. }: &Waiting) -> String {
    match code.as_str() {
        "" => "Waiting for an opponent...".into(),
        code => {
            format!("Send your friend this command:\n\n    rps join {address}/{code}\n\nWaiting for them to join...")
        }
    }
}

fn describe_start(started: &Started) -> String {
    let (title, length) = (wording::title(started.variant), wording::length(started.length));
    let Started { address, watch_code, .. } = started;
    let [player_name, opponent_name] = started.marked_names().map(|(name, mark)| format!("{name}{mark}"));
    if started.is_watched() {
        format!("{title}, {player_name} against {opponent_name}: {length}.")
    } else if started.is_against_bot() {
        format!("{title} against {opponent_name}: {length}.")
    } else {
        format!("{title} against {opponent_name}: {length}.\nOthers can watch with: rps watch {address}/{watch_code}")
    }
}

fn describe_round(round: &Round, started: &Started) -> String {
    let won = round.outcome == Outcome::Win;
    let verdict = match wording::explanation(round.yours, round.theirs) {
        Some(why) if started.is_watched() => {
            format!("{why}: {} wins", if won { &started.player_name } else { &started.opponent_name })
        }
        Some(why) => format!("{why}: you {}", if won { "win" } else { "lose" }),
        None => "A draw".into(),
    };
    wording::round(round.number, [round.yours, round.theirs], &verdict, round.score)
}

fn describe_presence(before: Presence, now: Presence, started: &Started) -> String {
    let sides = [
        (&started.player_name, before.player_away, now.player_away),
        (&started.opponent_name, before.opponent_away, now.opponent_away),
    ];
    let changes = sides.into_iter().filter(|(_, before, now)| before != now);
    changes
        .map(|(name, _, away)| format!("{name} is {}.", if away { "away" } else { "back" }))
        .collect::<Vec<_>>()
        .join(" ")
}
