//! Running a free-for-all: opening and closing its rounds.
//!
//! No server is in charge. A deadline is enforced like any log's, and the server that stores the
//! throw which completes a round also closes it.

use rps_core::game::Timestamp;

use super::{LiveTournament, Tournament};
use crate::{
    errors::ServiceError,
    event_log::{Entry, Fold, Registry},
    store::format::TournamentEvent,
    tournaments::timetable::{NextStep, Phase},
};

/// The events of the step that a free-for-all is to take at `now`, if any.
pub(super) fn due_events(tournament: &Tournament, now: Timestamp) -> Vec<TournamentEvent> {
    let (Phase::Playing, Some(game)) = (tournament.phase(), &tournament.free_for_all) else {
        return Vec::new();
    };
    if game.is_over() {
        return vec![TournamentEvent::Finished];
    }
    match tournament.timetable.next_step() {
        Some(NextStep::Open(at)) if at <= now => vec![TournamentEvent::RoundOpened { at: now }],
        Some(NextStep::Close(at)) if at <= now || has_nothing_to_wait_for(tournament) => {
            let lot = rand::random();
            let mut events = vec![TournamentEvent::RoundClosed { at: now, lot }];
            let mut after = game.clone();
            after.close(lot);
            if after.is_over() {
                events.push(TournamentEvent::Finished);
            } else if tournament.terms.pause.is_zero() && !tournament.timetable.is_paused() {
                events.push(TournamentEvent::RoundOpened { at: now });
            }
            events
        }
        _ => Vec::new(),
    }
}

/// Whether a free-for-all's open round is complete, or a removal has settled the whole of it.
fn has_nothing_to_wait_for(tournament: &Tournament) -> bool {
    let (Phase::Playing, Some(game)) = (tournament.phase(), &tournament.free_for_all) else {
        return false;
    };
    game.is_over() || game.open_round().is_some_and(|round| round.is_complete())
}

/// Takes a free-for-all's next step ahead of its deadline, if there is nothing to wait for.
pub(in crate::tournaments) async fn advance(
    logs: &Registry<Tournament>,
    live: &LiveTournament,
) -> Result<(), ServiceError> {
    if !has_nothing_to_wait_for(&live.state()) {
        return Ok(());
    }
    let step = |tournament: &Tournament, now| -> Option<Entry<Tournament>> {
        has_nothing_to_wait_for(tournament).then(|| tournament.overdue(now))
    };
    logs.append(live, step).await
}
