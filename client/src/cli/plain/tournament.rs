//! Following a tournament line by line, and playing an entrant's matches or rounds in it.

use std::time::Duration;

use rps_core::Variant;
use rps_proto::v1::{self, TournamentPhase};
use tokio::time::sleep;

use super::{
    host_commands, matches,
    source::{Choice, Source, typed_lines},
    tournament_printer::Printer,
};
use crate::{
    cli::{
        console::{self, Failure},
        display::wording,
        setup::Venue,
    },
    session::tournament::{Command, TournamentSession},
};

/// How long this process goes on serving a finished tournament that it hosts, so that every
/// entrant's device receives the result.
const LINGERING_TIME: Duration = Duration::from_secs(2);
const BELL: &str = "\x07";

/// Follows a tournament until it ends. An entrant's throws come from `source`, or else from
/// standard input. A host's commands come from standard input.
pub(super) async fn follow(
    venue: &mut Venue,
    session: &mut TournamentSession,
    source: Option<Source>,
    json: bool,
) -> Result<(), Failure> {
    let plays = session.entrant().is_some();
    if plays && let Some(source) = &source {
        source.check_for_tournament(&session.state)?;
    }
    let Some(host_token) = session.role.host_token.clone() else {
        let source = match source {
            _ if !plays => Source::none(),
            Some(source) => source,
            None => Source::standard_input(),
        };
        return take_part(venue, session, source, json).await;
    };

    if let Some(advice) = wording::loopback_advice(&session.address(), venue.is_self_hosted()) {
        console::note(advice);
    }
    console::aside(host_commands::HELP);
    let (source, commands) = match source {
        _ if !plays => (Source::none(), typed_lines()),
        Some(source) => (source, typed_lines()),
        None => Source::among_commands(),
    };
    let obeying = host_commands::obey(commands, venue.client.clone(), host_token);
    tokio::select! {
        result = take_part(venue, session, source, json) => result,
        never = obeying => match never {},
    }
}

/// Prints what happens until the tournament ends, and plays whenever it is this entrant's turn.
async fn take_part(
    venue: &mut Venue,
    session: &mut TournamentSession,
    mut source: Source,
    json: bool,
) -> Result<(), Failure> {
    let variant = v1::Variant::read(session.state.variant)?;
    // Someone at the keyboard is asked again after a throw that the variant lacks. A pipe's throw is
    // left for the server to refuse, so that the throws after it stay with their rounds.
    let accepted_throws = if source.is_keyboard() {
        variant
    } else {
        Variant::LizardSpock
    };
    let mut printer = Printer::new(json, venue.has_page);
    // The round of a free-for-all that the next throw is for. It stays set between rounds, so that a
    // late throw is refused as such, and is not taken for the next round's.
    let mut unanswered_round = None;
    let mut has_left = false;
    loop {
        printer.print_changes(session)?;
        if has_ended(session) {
            if venue.is_self_hosted() {
                sleep(LINGERING_TIME).await;
            }
            return Ok(());
        }
        if was_removed_from_lobby(session) && !session.is_host() {
            let cause = "the host has removed you; you may join again under another name";
            return Err(Failure::Failed(cause.into()));
        }
        if let Some(mut seat) = session.take_seat() {
            if source.is_keyboard() {
                console::prompt(BELL);
            }
            matches::play_one(venue, &mut seat, &mut source, json).await?;
        }
        if let Some(round) = session.turn().filter(|_| !has_left) {
            unanswered_round = Some(round);
            if source.needs_prompt() {
                printer.prompt(session, variant);
            }
        }

        let choice = tokio::select! {
            // News comes first, so that no throw is read for a tournament that has already ended.
            biased;
            news = venue.follow(session) => {
                if let Some(refusal) = news.inspect_err(|_| printer.leave_prompt())? {
                    printer.print_refusal(&refusal)?;
                }
                continue;
            }
            choice = source.next(accepted_throws), if unanswered_round.is_some() => choice,
        };
        printer.note_answer();
        match choice {
            Ok(Choice::Throw(throw)) => {
                session.throw(unanswered_round.take().unwrap_or_default(), throw);
                continue;
            }
            Ok(Choice::AskAgain(complaint)) => {
                if let Some(complaint) = complaint {
                    console::note(complaint);
                }
                continue;
            }
            Ok(Choice::Resign) => {}
            // A host whose throws have run out only stops playing, since everyone else needs them.
            Err(Failure::BadInput(cause)) if session.is_host() => console::note(cause),
            Err(failure) => return Err(failure),
        }
        session.send(Command::Leave).await?;
        if !session.is_host() {
            session.note_withdrawal();
            return Ok(());
        }
        has_left = true;
        unanswered_round = None;
    }
}

/// Whether the tournament is over and all its results have arrived, or the host has opened the next
/// one. An entrant also waits for their private view to finish, since that gives their place.
fn has_ended(session: &TournamentSession) -> bool {
    if !session.state.next_code.is_empty() {
        return true;
    }
    if session.entrant().is_some() && session.own.phase() != TournamentPhase::Finished {
        return false;
    }
    session.state.phase() == TournamentPhase::Finished
}

fn was_removed_from_lobby(session: &TournamentSession) -> bool {
    let is_withdrawn = session.entrant().is_some_and(|entrant| entrant.withdrawn);
    is_withdrawn && session.own.phase() == TournamentPhase::Open
}
