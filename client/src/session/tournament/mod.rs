//! Taking part in a tournament. `calls` has the service's unary calls, `watch` keeps one view of a
//! tournament up to date, and a `player` makes an entrant's moves.
//!
//! The library's [`Tournament`] follows one view, and turns it into events. The `rps` command uses a
//! [`TournamentSession`], which combines all the views that its screens need.

mod calls;
mod event;
mod player;
mod public;
mod session;
mod terms;
mod watch;

pub(crate) use calls::{Command, create, get, join, send, throw};
pub use event::{Entrant, HandCount, TournamentEvent, TournamentRound};
pub(crate) use player::Refusal;
pub use public::Tournament;
pub(crate) use rps_proto::v1::watch_tournament_request::Viewer;
use rps_proto::v1::{TournamentFormat, TournamentState};
pub(crate) use session::{Change, Role, TournamentSession};
pub use terms::TournamentTerms;
pub(crate) use watch::watch;

/// The length of a tournament's code. A room's code is shorter, and a watch code is longer.
pub(crate) const CODE_LENGTH: usize = 7;

pub(crate) fn is_free_for_all(state: &TournamentState) -> bool {
    state.format() == TournamentFormat::FreeForAll
}

/// The number of a free-for-all's last round that has closed, or 0 before the first.
pub(crate) fn rounds_closed(state: &TournamentState) -> u32 {
    state.last_round.as_ref().map_or(0, |round| round.number)
}

/// The view from which to show a free-for-all's rounds. An entrant's `own` is told of each round at
/// once, while the `whole` may reach a large audience seconds later.
pub(crate) fn promptest<'a>(
    whole: &'a TournamentState,
    own: &'a TournamentState,
) -> &'a TournamentState {
    if is_free_for_all(own) { own } else { whole }
}

/// Whether an entrant of the tournament in `state` may have more to play.
pub(crate) fn is_still_in(entrant: &rps_proto::v1::Entrant, state: &TournamentState) -> bool {
    // A knock-out gives a place only to those who are out or have won.
    !entrant.withdrawn && (is_free_for_all(state) || entrant.place == 0)
}
