//! Connecting a match's view to the terminal and to its session. A single match and a match in a
//! tournament are both shown by calling [`MatchScreen::step`] in a loop.

use std::time::{Duration, Instant};

use futures_util::{StreamExt, stream::BoxStream};
use tokio::time::sleep_until;

use super::{
    memory,
    state::{Context, MatchView, PlayerAction},
};
use crate::{
    cli::{
        console::Failure,
        progress::{ProgressFile, ladder::Rung},
        tui::{look::Look, window::Window},
    },
    session::{Event, RematchOffer, Session},
};

/// How long a finished match in a tournament stays on show, so that its last round and result are
/// seen.
const LINGERING_TIME: Duration = Duration::from_secs(4);

/// What the caller of [`MatchScreen::step`] is to do next.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::cli::tui) enum Step {
    Continue,
    /// The player has left the match, or there is nothing more to show.
    Leave,
    /// The player has left before the match began, so its room should be closed.
    Withdraw,
    /// The player wants another match against the same opponent.
    Rematch,
    /// The player wants a match against this bot of the ladder.
    Climb(&'static Rung),
}

pub(in crate::cli::tui) struct MatchScreen {
    view: MatchView,
    rematch_offers: BoxStream<'static, RematchOffer>,
    /// When a finished match in a tournament gives way to the bracket.
    closes_at: Option<Instant>,
}

impl MatchScreen {
    /// Makes the screen for a `session` that has sent nothing yet.
    pub(super) fn new(context: Context, session: &mut Session, file: &mut ProgressFile) -> Self {
        Self::with_view(MatchView::new(context), session, file)
    }

    /// Makes the screen for a match in a tournament, which has no rematch and closes by itself.
    /// `stage_name` is shown where the server's address would be.
    pub(in crate::cli::tui) fn in_tournament(
        stage_name: String,
        look: Look,
        session: &mut Session,
        file: &mut ProgressFile,
    ) -> Self {
        let context = Context {
            place: stage_name,
            is_in_tournament: true,
            has_motion: look.motion,
            ..Context::default()
        };
        Self::new(context, session, file)
    }

    /// Makes the screen for `session`, which follows the match on this screen.
    pub(super) fn for_rematch(
        self,
        context: Context,
        session: &mut Session,
        file: &mut ProgressFile,
    ) -> Self {
        Self::with_view(self.view.for_rematch(context), session, file)
    }

    fn with_view(mut view: MatchView, session: &mut Session, file: &mut ProgressFile) -> Self {
        memory::recall(session, &mut view, file);
        Self {
            view,
            rematch_offers: session.rematch_offers(),
            closes_at: None,
        }
    }

    /// Shows the match until the player or the server does something, and takes that in. This is
    /// cancel safe, so a tournament can wait for its own news at the same time.
    pub(in crate::cli::tui) async fn step(
        &mut self,
        window: &mut Window,
        session: &mut Session,
        file: &mut ProgressFile,
    ) -> Result<Step, Failure> {
        let is_over = self.view.state.finished.is_some();
        let may_get_offer =
            is_over && self.view.state.is_against_person() && !self.view.context.is_in_tournament;
        let closes_at = self.closes_at.unwrap_or_else(Instant::now);
        tokio::select! {
            input = window.show(&self.view) => {
                if let Some(action) = self.view.handle(&input?, window.area, Instant::now()) {
                    return Ok(self.perform(action, session));
                }
            }
            event = session.next(), if !is_over => match event? {
                Some(event) => self.take_in(&event, session, file),
                None => return Ok(Step::Leave),
            },
            Some(offer) = self.rematch_offers.next(), if may_get_offer => {
                self.view.rematch_offer = offer;
            }
            () = sleep_until(closes_at.into()), if self.closes_at.is_some() => return Ok(Step::Leave),
        }
        Ok(Step::Continue)
    }

    /// Sends a throw or a resignation to the session. Any other action ends this screen, and is
    /// returned for the caller to carry out.
    fn perform(&mut self, action: PlayerAction, session: &mut Session) -> Step {
        match action {
            PlayerAction::Throw(round, throw) => session.throw_in(round, throw),
            PlayerAction::Resign => session.resign(),
            PlayerAction::Withdraw => return Step::Withdraw,
            PlayerAction::Leave => return Step::Leave,
            PlayerAction::Rematch => return Step::Rematch,
            PlayerAction::Climb(rung) => return Step::Climb(rung),
        }
        self.view.state = session.state().clone();
        Step::Continue
    }

    /// Applies an event from the server to the screen and to the player's saved progress. When a
    /// tournament's match finishes, this also sets the time at which its screen closes.
    fn take_in(&mut self, event: &Event, session: &Session, file: &mut ProgressFile) {
        let now = Instant::now();
        self.view.update(event, session.state().clone(), now);
        memory::record(event, &mut self.view, file);
        if self.view.context.is_in_tournament && matches!(event, Event::Finished(_)) {
            self.closes_at = Some(now + LINGERING_TIME);
        }
    }
}
