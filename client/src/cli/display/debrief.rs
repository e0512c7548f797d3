//! What a player is told of a bot that studies them: what it expected, and what it could learn.

use rps_core::bots::{self, History};

use super::wording;
use crate::session::{Round, Started};

/// The fewest rounds after which a player is told that they showed no habit. With fewer, finding
/// none says nothing about the player.
const MIN_ROUNDS_TO_CLEAR: usize = 20;

/// Whether the bot with this name learns from its opponent's throws.
pub(crate) fn learns(bot: &str) -> bool {
    bots::catalog()
        .iter()
        .any(|listing| listing.learns && listing.name.eq_ignore_ascii_case(bot))
}

fn is_against_learning_bot(started: &Started) -> bool {
    started.is_against_bot() && learns(&started.opponent_name)
}

/// Says what a learning bot expected in `round`. Returns `None` for any other opponent.
pub(crate) fn forecast_sentence(started: &Started, round: &Round) -> Option<String> {
    match round.forecast {
        Some(throw) => Some(format!("It expected {}.", wording::name(throw))),
        None if is_against_learning_bot(started) => Some("It threw at random.".into()),
        None => None,
    }
}

/// Says how often a bot's forecasts were right, beside chance. Returns `None` if it made none.
pub(crate) fn accuracy_sentence(started: &Started, played: &[Round]) -> Option<String> {
    let forecasts = played
        .iter()
        .filter(|round| round.forecast.is_some())
        .count();
    if forecasts == 0 {
        return None;
    }
    let is_right = |round: &&Round| round.forecast == Some(round.yours);
    let right = played.iter().filter(is_right).count();
    let guesses = if forecasts == 1 { "guess" } else { "guesses" };
    let choices = started.variant.throws().len();
    Some(format!(
        "It made {forecasts} {guesses}, and got {right} right. Chance gets 1 in {choices}."
    ))
}

/// Returns a sentence that names a habit in the player's throws, or says that they showed none. It
/// looks at this match's `played` rounds and the `remembered` ones from earlier matches. Returns
/// `None` if the opponent is not a bot that learns, or if there are too few rounds to say.
pub(crate) fn habit_sentence(
    started: &Started,
    remembered: &History,
    played: &[Round],
) -> Option<String> {
    if !is_against_learning_bot(started) || played.is_empty() {
        return None;
    }
    let mut rounds = remembered.rounds().to_vec();
    for round in played {
        rounds.push([round.yours, round.theirs]);
    }
    match bots::habit(started.variant, &rounds) {
        Some(habit) if remembered.rounds().is_empty() => Some(habit.to_string()),
        Some(habit) => Some(format!("{habit} That counts your earlier matches too.")),
        None if rounds.len() >= MIN_ROUNDS_TO_CLEAR => {
            Some("No habit of yours showed more than chance explains.".into())
        }
        None => None,
    }
}
