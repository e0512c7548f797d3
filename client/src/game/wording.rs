//! A match in plain words.

use rps_core::{
    Outcome, Throw, Variant,
    game::{FinishReason, Length, Score},
};

use super::event::Finished;
use crate::console::counted;

pub(super) fn title(variant: Variant) -> &'static str {
    if variant == Variant::Classic { "Rock paper scissors" } else { "Rock paper scissors lizard Spock" }
}

pub(super) fn length(length: Length) -> String {
    match length {
        Length::Rounds(rounds) => counted(rounds, "round"),
        Length::FirstTo(wins) => format!("first to {}", counted(wins, "win")),
        _ => "until it ends".into(),
    }
}

pub(super) fn name(throw: Throw) -> &'static str {
    if throw == Throw::Spock { "Spock" } else { throw.name() }
}

pub(super) fn capitalised(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}

/// "Paper covers rock", or nothing for a draw.
pub(super) fn explanation(one: Throw, other: Throw) -> Option<String> {
    let beats = |winner: Throw, loser| {
        Some(format!("{} {} {}", capitalised(name(winner)), winner.verb_against(loser)?, name(loser)))
    };
    beats(one, other).or_else(|| beats(other, one))
}

/// "2 to 1, with 2 draws".
pub(super) fn score(Score { wins, losses, draws }: Score) -> String {
    match draws {
        0 => format!("{wins} to {losses}"),
        _ => format!("{wins} to {losses}, with {}", counted(draws, "draw")),
    }
}

pub(super) fn result(finished: Finished, opponent: &str) -> String {
    let score = score(finished.score);
    let (loser, verdict) = if finished.outcome == Outcome::Win { (opponent, "win") } else { ("You", "lose") };
    match finished.reason {
        FinishReason::Resigned => format!("{loser} resigned, so you {verdict} the match. The score was {score}."),
        FinishReason::TimedOut => {
            format!("{loser} ran out of time, so you {verdict} the match. The score was {score}.")
        }
        FinishReason::Abandoned => format!("Nobody threw in time, so the match is abandoned. The score was {score}."),
        _ if finished.outcome == Outcome::Draw => format!("The match is a draw, {score}."),
        _ => format!("You {verdict} the match, {score}."),
    }
}
