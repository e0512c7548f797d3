//! A match on the screen, with the test as its server and its clock.

mod keys;
mod progress;
mod screens;

use std::time::{Duration, Instant};

use ratatui::layout::Rect;
use rps_core::{
    Outcome, Throw, Variant,
    game::{FinishReason, Length},
};

use super::{
    memory,
    state::{Context, MatchView, PlayerAction},
};
use crate::{
    cli::{
        progress::ProgressFile,
        tui::{input::Input, look::Look, testing::*},
    },
    session::{Commitment, Event, Finished, Round, Started},
};

/// A number of milliseconds that is longer than any animation.
const A_WHILE: u64 = 5000;

fn against_person() -> Started {
    Started {
        match_id: "1".into(),
        player_name: "Ada".into(),
        opponent_name: "Bo".into(),
        player_is_guest: false,
        opponent_is_guest: false,
        variant: Variant::Classic,
        turn_time: Duration::from_secs(60),
        length: Length::FirstTo(2),
        resume_token: "token".into(),
        watch_code: "W3HX7KDP".into(),
        address: "localhost:50051".into(),
        rounds_played: 0,
        next_round: 1,
        round_limit: 100_000,
        opponent_is_bot: false,
    }
}

fn against_bot(name: &str) -> Started {
    Started {
        opponent_name: name.into(),
        resume_token: String::new(),
        watch_code: String::new(),
        opponent_is_bot: true,
        ..against_person()
    }
}

/// A match of exactly this many rounds, against a person.
fn of_rounds(rounds: u32) -> Started {
    Started {
        length: Length::Rounds(rounds),
        ..against_person()
    }
}

fn watched() -> Started {
    Started {
        resume_token: String::new(),
        ..against_person()
    }
}

fn with_five_throws() -> Started {
    Started {
        variant: Variant::LizardSpock,
        ..of_rounds(10)
    }
}

/// A view, with a progress file and a clock of its own. It does for the view what a session would.
struct Fixture {
    view: MatchView,
    file: ProgressFile,
    now: Instant,
    _folder: tempfile::TempDir,
}

impl Fixture {
    /// A match of which the server has said nothing yet.
    fn connecting() -> Self {
        Self::with_motion(true)
    }

    fn with_motion(has_motion: bool) -> Self {
        let context = Context {
            place: "server localhost:50051".into(),
            has_motion,
            ..Context::default()
        };
        let folder = tempfile::tempdir().unwrap();
        Self {
            view: MatchView::new(context),
            file: ProgressFile::at(Some(folder.path().join("progress.json"))),
            now: Instant::now(),
            _folder: folder,
        }
    }

    /// A match that started a while ago.
    fn of(started: Started) -> Self {
        let mut game = Self::connecting();
        game.receive(Event::Started(started)).wait(A_WHILE);
        game
    }

    fn wait(&mut self, milliseconds: u64) -> &mut Self {
        self.now += Duration::from_millis(milliseconds);
        self
    }

    fn receive(&mut self, event: Event) -> &mut Self {
        let mut state = self.view.state.clone();
        state.apply(&event, None, self.now);
        self.view.update(&event, state, self.now);
        memory::record(&event, &mut self.view, &mut self.file);
        self
    }

    /// Fixes the opponent's throw in the open round.
    fn lock(&mut self) -> &mut Self {
        self.receive(Event::Locked(Commitment {
            round: self.view.state.open_round(),
            commitment: String::new(),
        }))
    }

    /// Plays the open round. It counts as proven if the opponent had locked in.
    fn round(&mut self, yours: Throw, theirs: Throw) -> &mut Self {
        self.round_expecting(yours, theirs, None)
    }

    fn round_expecting(
        &mut self,
        yours: Throw,
        theirs: Throw,
        forecast: Option<Throw>,
    ) -> &mut Self {
        let state = &self.view.state;
        let outcome = yours.against(theirs);
        let round = Round {
            number: state.open_round(),
            yours,
            theirs,
            outcome,
            score: state.score.after(outcome),
            salt: String::new(),
            your_salt: String::new(),
            forecast,
            proven: state.opponent_locked,
        };
        self.receive(Event::Round(round))
    }

    fn finish(&mut self, outcome: Outcome, reason: FinishReason) -> &mut Self {
        self.receive(Event::Finished(Finished {
            outcome,
            score: self.view.state.score,
            reason,
            by_operator: false,
        }))
    }

    /// Finishes the match as played to its end, and waits for the summary.
    fn complete(&mut self, outcome: Outcome) -> &mut Self {
        self.finish(outcome, FinishReason::Completed).wait(A_WHILE)
    }

    fn press(&mut self, input: Input) -> Option<PlayerAction> {
        let action = self.view.handle(&input, USUAL, self.now);
        if let Some(PlayerAction::Throw(..)) = action {
            self.view.state.note_throw();
        }
        action
    }

    fn screen_at(&self, area: Rect, look: Look) -> String {
        as_text(&frame(&self.view, area, look, self.now))
    }

    fn screen(&self) -> String {
        self.screen_at(USUAL, FULL)
    }

    fn check_every_size_and_look(&self) {
        check_every_size_and_look(&self.view, self.now);
    }
}
