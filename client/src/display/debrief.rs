//! What a player is told after a match against a bot that studies them.

use rps_core::bots;

use super::match_state::MatchState;

/// The habit that gave the player away, or that none showed. `None` unless a bot that learns has had
/// a round to learn from.
pub(crate) fn habit_sentence(state: &MatchState) -> Option<String> {
    let started = state.started.as_ref().filter(|started| started.is_against_bot())?;
    let learns = bots::catalog().iter().any(|listing| listing.learns && listing.name == started.opponent_name);
    if !learns || state.rounds.is_empty() {
        return None;
    }
    let rounds: Vec<_> = state.rounds.iter().map(|round| [round.yours, round.theirs]).collect();
    Some(match bots::habit(started.variant, &rounds) {
        Some(habit) => habit.to_string(),
        None => "No habit of yours showed more than chance explains.".into(),
    })
}
