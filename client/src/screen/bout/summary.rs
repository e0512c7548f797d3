//! What is said of a finished match.

use rps_core::{
    Outcome,
    game::{FinishReason, Score},
};

use crate::game::{
    event::{Finished, Started},
    habit_sentence,
    standing::Standing,
    wording,
};

pub(super) fn headline(finished: Finished, started: &Started) -> &'static str {
    match finished.outcome {
        _ if started.is_watched() || finished.reason == FinishReason::Abandoned => "GAME OVER",
        Outcome::Win => "YOU WIN!",
        Outcome::Draw => "A DRAW",
        Outcome::Loss => "GOOD GAME",
    }
}

/// Sentences under the result, the most worth reading first, since a small window shows only some.
pub(super) fn remarks(standing: &Standing, finished: Finished, started: &Started) -> Vec<String> {
    if started.is_watched() {
        return Vec::new();
    }
    let kind_word = kind_word(finished).map(String::from);
    [habit_sentence(standing), kind_word, throw_counts(standing), proof(standing)].into_iter().flatten().collect()
}

fn kind_word(finished: Finished) -> Option<&'static str> {
    let Score { wins, losses, .. } = finished.score;
    (finished.reason == FinishReason::Completed).then_some(match finished.outcome {
        Outcome::Win if losses == 0 => "You never lost a round!",
        Outcome::Win => "Well played!",
        Outcome::Draw => "Evenly matched. One more to settle it?",
        Outcome::Loss if wins + 1 == losses => "So close! The next one could be yours.",
        Outcome::Loss => "It happens to the best. Another go?",
    })
}

fn throw_counts(standing: &Standing) -> Option<String> {
    let counts = standing.variant().throws().iter().filter_map(|&throw| {
        let count = standing.rounds.iter().filter(|round| round.yours == throw).count();
        (count > 0).then(|| format!("{} {count}", wording::name(throw)))
    });
    (!standing.rounds.is_empty()).then(|| format!("Your throws: {}.", counts.collect::<Vec<_>>().join(", ")))
}

fn proof(standing: &Standing) -> Option<String> {
    match (standing.rounds.iter().filter(|round| round.proven).count(), standing.rounds.len()) {
        (0, _) => None,
        (proven, all) if proven == all => Some("✓ Their throws were all sealed first.".into()),
        (proven, all) => Some(format!("✓ Sealed before you threw: {proven} of {all}.")),
    }
}
