//! A match as lines of text or of JSON.

use rps_core::{Outcome, Variant, game::FinishReason};

use super::{
    event::{Event, Round},
    session::Session,
    wording,
};
use crate::{
    console,
    failure::Failure,
    throws::{Choice, Source},
};

pub(crate) async fn play_by_lines(mut session: Session, mut source: Source, json: bool) -> Result<(), Failure> {
    let (mut variant, mut opponent) = (Variant::default(), String::new());
    // A throw waits for the bot's commitment, which proves nothing if it comes second.
    let mut my_turn = false;
    loop {
        let prompting = my_turn && source.needs_prompt();
        if prompting {
            console::prompt(format_args!("Round {}: {}? ", session.open_round(), choices(variant)));
        }
        let event = tokio::select! {
            biased;
            event = session.next() => event,
            choice = source.next(variant), if my_turn => {
                my_turn = false;
                match choice? {
                    Choice::Throw(throw) => session.throw(throw).await,
                    Choice::Resign => session.resign().await,
                    Choice::AskAgain(why) => {
                        why.into_iter().for_each(console::note);
                        my_turn = true;
                    }
                }
                continue;
            }
        };
        if prompting {
            console::note("");
        }
        let event = event?;
        if json {
            console::json_line(&event)?;
        } else if let Some(text) = describe(&event, &opponent) {
            console::line(text)?;
        }
        match event {
            Event::Started(started) => (variant, opponent) = (started.variant, started.opponent_name),
            Event::Locked { .. } => my_turn = true,
            Event::Round(_) => {}
            Event::Rejected { message, .. } => {
                return Err(Failure::Failed(format!("the server refused a throw: {message}")));
            }
            Event::Finished(finished) => {
                if finished.reason == FinishReason::Completed && source.has_leftovers().await {
                    console::note("rps: warning: the match ended with throws left over; set its length with --rounds");
                }
                return Ok(());
            }
        }
    }
}

fn choices(variant: Variant) -> &'static str {
    if variant == Variant::Classic {
        "(r)ock, (p)aper or (s)cissors"
    } else {
        "(r)ock, (p)aper, (s)cissors, (l)izard or Spoc(k)"
    }
}

fn describe(event: &Event, opponent: &str) -> Option<String> {
    Some(match event {
        Event::Started(started) => {
            format!(
                "{} against {}: {}.",
                wording::title(started.variant),
                started.opponent_name,
                wording::length(started.length)
            )
        }
        Event::Round(round) => describe_round(round),
        Event::Finished(finished) => wording::result(*finished, opponent),
        _ => return None,
    })
}

fn describe_round(round: &Round) -> String {
    let verdict = match wording::explanation(round.yours, round.theirs) {
        Some(why) if round.outcome == Outcome::Win => format!("{why}: you win"),
        Some(why) => format!("{why}: you lose"),
        None => "A draw".into(),
    };
    let (yours, theirs) = (wording::name(round.yours), wording::name(round.theirs));
    format!(
        "Round {}: {yours} against {theirs}. {verdict}. Score {}-{}.",
        round.number, round.score.wins, round.score.losses
    )
}
