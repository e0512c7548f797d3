//! What is said of a finished match.

use rps_core::{
    Outcome, Variant,
    game::{FinishReason, Score},
};

use super::state::MatchView;
use crate::{
    cli::display::{accuracy_sentence, habit_sentence, wording},
    session::{Finished, Round, Started},
};

pub(super) fn headline(finished: Finished, started: &Started) -> &'static str {
    if started.is_watched() || finished.reason == FinishReason::Abandoned {
        return "GAME OVER";
    }
    match finished.outcome {
        Outcome::Win => "YOU WIN!",
        Outcome::Draw => "A DRAW",
        Outcome::Loss => "GOOD GAME",
    }
}

/// The sentences under the result. The most useful come first, since a small window shows only
/// some.
pub(super) fn remarks(view: &MatchView, finished: Finished, started: &Started) -> Vec<String> {
    let mut remarks = Vec::new();
    if started.is_watched() {
        return remarks;
    }
    remarks.extend(accuracy_sentence(started, &view.rounds));
    remarks.extend(habit_sentence(started, &view.remembered, &view.rounds));
    if finished.reason == FinishReason::Completed {
        remarks.push(kind_word(finished, view.can_rematch()).into());
    }
    remarks.extend(throw_counts(&view.rounds, started.variant));
    remarks.extend(fairness(&view.rounds));
    remarks
}

/// Praise or comfort, which suggests another match only if one can be had.
fn kind_word(finished: Finished, can_rematch: bool) -> &'static str {
    let Score { wins, losses, .. } = finished.score;
    match finished.outcome {
        Outcome::Win if losses == 0 => "You never lost a round!",
        Outcome::Win => "Well played!",
        Outcome::Draw if can_rematch => "Evenly matched. One more to settle it?",
        Outcome::Draw => "Evenly matched.",
        Outcome::Loss if !can_rematch => "It happens to the best.",
        Outcome::Loss if wins + 1 == losses => "So close! The next one could be yours.",
        Outcome::Loss => "It happens to the best. Another go?",
    }
}

/// Says how often the player made each throw.
fn throw_counts(rounds: &[Round], variant: Variant) -> Option<String> {
    if rounds.is_empty() {
        return None;
    }
    let mut counts = Vec::new();
    for &throw in variant.throws() {
        let count = rounds.iter().filter(|round| round.yours == throw).count();
        if count > 0 {
            counts.push(format!("{} {count}", wording::name(throw)));
        }
    }
    Some(format!("Your throws: {}.", counts.join(", ")))
}

/// Says in how many rounds the opponent is proven to have chosen first, if in any.
fn fairness(rounds: &[Round]) -> Option<String> {
    let proven = rounds.iter().filter(|round| round.proven).count();
    let all = rounds.len();
    if proven == 0 {
        None
    } else if proven == all {
        Some("✓ No peeking: they always chose first.".into())
    } else {
        Some(format!(
            "✓ No peeking: checked in {proven} of {all} rounds."
        ))
    }
}
