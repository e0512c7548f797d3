//! The chant before hands open, as its `progress` runs from 0 to 1.

use std::f32::consts::PI;

/// One word for each time that the hands go up and down.
const WORDS: [&str; 3] = ["ROCK…", "PAPER…", "SCISSORS…"];

pub(super) fn word(progress: f32) -> &'static str {
    let index = (progress * WORDS.len() as f32) as usize;
    WORDS[index.min(WORDS.len() - 1)]
}

/// How far the fists are above their resting place, from 0 to 1.
pub(super) fn raised(progress: f32) -> f32 {
    (progress * WORDS.len() as f32 * PI).sin().abs()
}
