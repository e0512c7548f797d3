//! The line-by-line form: a match or a tournament as lines of text or of JSON.

mod host_commands;
mod matches;
mod program_source;
mod source;
mod tournament;
mod tournament_printer;

pub(crate) use source::Source;

use crate::cli::{
    console::{self, Failure},
    setup::{Activity, Setup},
};

/// Shows a match or a tournament until it ends. With no `source`, a player's throws come from
/// standard input.
pub(crate) async fn show_by_lines(
    setup: &mut Setup,
    source: Option<Source>,
    json: bool,
) -> Result<(), Failure> {
    let venue = &mut setup.venue;
    for message in venue.warnings.iter().chain(&venue.notices) {
        console::note(message);
    }
    match &mut setup.activity {
        Activity::Match(session) => matches::play(venue, session, source, json).await,
        Activity::Tournament(session) => tournament::follow(venue, session, source, json).await,
    }
}
