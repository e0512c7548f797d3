//! Results in words, shared by the full screen and the line-by-line form.

mod chi_square;
mod debrief;
pub(crate) mod free_for_all;
pub(crate) mod self_play;
pub(crate) mod sequences;
pub(crate) mod standing;
pub(crate) mod tournament;
pub(crate) mod tournament_data;
pub(crate) mod wording;

pub(crate) use debrief::{accuracy_sentence, forecast_sentence, habit_sentence, learns};
