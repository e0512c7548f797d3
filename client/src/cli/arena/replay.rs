//! Finding the programs that play differently from the same seed, with which no table repeats.

use std::sync::Arc;

use super::{
    game::{Match, MatchResult},
    runner::Runner,
};
use crate::cli::console::Failure;

/// How much of a match is played again.
const MAX_ROUNDS: usize = 200;

/// What the author of such a program is told.
pub(super) const UNREPEATABLE: &str =
    "It plays differently from the same seed. To repeat, seed it from RPS_BOT_SEED.";

/// Plays the start of `game` again for the program in `seat`, and returns whether it threw
/// differently. The opponent's throws come from `result`, so its chance cannot be the cause.
///
/// A program is replayed only once, in its first match that has enough rounds to show.
pub(super) async fn differs(
    runner: &Runner,
    game: &Match,
    result: &MatchResult,
    seat: usize,
) -> Result<bool, Failure> {
    let other = 1 - seat;
    let rounds = &result.rounds[..result.rounds.len().min(MAX_ROUNDS)];
    let is_cut_by_opponent = result.faults[other].is_some() && rounds.len() < MAX_ROUNDS;
    if rounds.is_empty() || is_cut_by_opponent || !game.entrants[seat].claim_replay() {
        return Ok(false);
    }
    let letters: String = rounds.iter().map(|round| round[other].letter()).collect();
    let mut replay = game.clone();
    replay.entrants[other] = Arc::new(game.entrants[other].stand_in(&letters));
    replay.length = rounds.len() as u32;
    Ok(runner.play(replay).await?.rounds != rounds)
}
