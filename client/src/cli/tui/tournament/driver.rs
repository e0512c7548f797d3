//! Connecting a tournament's view to the terminal and the server, and showing its matches.

use std::{
    future::pending,
    path::{Path, PathBuf},
    time::Instant,
};

use futures_util::future::BoxFuture;
use rps_proto::v1::{self, Pairing, TournamentPhase};

use super::{
    state::{TournamentAction, TournamentView},
    timeline::Timeline,
};
use crate::{
    cli::{
        console::{self, Failure},
        display::{tournament, tournament_data, wording},
        progress::ProgressFile,
        setup::Venue,
        tui::{
            exit_message::ExitMessage,
            input::Input,
            match_view::{MatchScreen, Step},
            window::Window,
        },
    },
    connection::Error,
    session::{
        Session,
        tournament::{Command, TournamentSession},
    },
};

const BELL: &[u8] = b"\x07";

/// Shows a tournament, and any that its host runs after it, until the player leaves. The results of
/// each one that finishes are saved as `csv`, if that is given.
pub(in crate::cli::tui) async fn follow(
    window: &mut Window,
    venue: &mut Venue,
    session: &mut TournamentSession,
    csv: Option<&Path>,
    file: &mut ProgressFile,
    exit_message: &mut ExitMessage,
) -> Result<(), Failure> {
    let view = TournamentView {
        timeline: Timeline::new(window.look.motion),
        ..TournamentView::default()
    };
    let driver = Driver {
        window,
        venue,
        session,
        csv,
        file,
        view,
        shown_match: None,
        pending_call: None,
        shown_final: String::new(),
        is_leaving: false,
    };
    let result = driver.run().await;
    if session.state.phase() == TournamentPhase::Finished {
        exit_message.result = Some(tournament::podium(&session.state).join(" "));
    }
    result
}

struct Driver<'a> {
    window: &'a mut Window,
    venue: &'a mut Venue,
    session: &'a mut TournamentSession,
    csv: Option<&'a Path>,
    file: &'a mut ProgressFile,
    view: TournamentView,
    /// The match that is on show in place of the bracket.
    shown_match: Option<ShownMatch>,
    /// The call that the player's last command began, while it is under way.
    pending_call: Option<BoxFuture<'static, Result<CallEffect, Error>>>,
    /// The watch code of the last final that was opened automatically, so that the final is not
    /// opened again for a viewer who has left it.
    shown_final: String,
    is_leaving: bool,
}

struct ShownMatch {
    session: Session,
    screen: MatchScreen,
}

impl ShownMatch {
    /// Whether the player has a seat in this match, and it is still on.
    fn is_being_played(&self) -> bool {
        self.session.token().is_some() && self.session.state().finished.is_none()
    }
}

/// What a successful call means for this screen.
enum CallEffect {
    /// The screen has nothing to do, since the call's result will show in the tournament's next
    /// state.
    None,
    /// The entrant has given up their place, so the screen closes.
    Withdrawn,
}

/// What has happened on the screen.
enum ScreenEvent {
    /// The player did something while the tournament was on show.
    Input(Input),
    /// The match that is on show has taken a step.
    MatchStep(Step),
}

impl Driver<'_> {
    async fn run(mut self) -> Result<(), Failure> {
        self.update_view()?;
        while !self.is_leaving {
            self.choose_match()?;
            let showing = show(self.window, &self.view, &mut self.shown_match, self.file);
            tokio::select! {
                event = showing => match event? {
                    ScreenEvent::Input(input) => self.handle(&input),
                    ScreenEvent::MatchStep(Step::Continue) => {}
                    ScreenEvent::MatchStep(_) => self.close_match(),
                },
                changed = self.venue.follow(self.session) => match changed {
                    Ok(None) => self.update_view()?,
                    Ok(Some(refusal)) => self.report(refusal.error.into()),
                    // Once the tournament is over, a lost server is no error: the final results
                    // stay on show even if the host has stopped serving.
                    Err(_) if self.view.state.phase() == TournamentPhase::Finished => {}
                    Err(error) => return Err(error.into()),
                },
                result = finish_call(&mut self.pending_call) => match result {
                    Ok(CallEffect::None) => {}
                    Ok(CallEffect::Withdrawn) => {
                        self.session.note_withdrawal();
                        self.is_leaving = true;
                    }
                    Err(error) => self.report(error.into()),
                },
            }
        }
        Ok(())
    }

    /// Copies the tournament's latest state, and the facts about its server, into the view. When
    /// the tournament finishes, this saves the results if a CSV file was asked for.
    fn update_view(&mut self) -> Result<(), Failure> {
        let is_new_phase = self.view.state.phase != self.session.state.phase;
        let is_new_turn = self.view.turn.is_none() && self.session.turn().is_some();
        let view = &mut self.view;
        let state = self.session.state.clone();
        view.update(state, self.session.own.clone(), Instant::now());
        view.received_at = Some(self.session.received_at);
        view.turn = self.session.turn();
        view.is_host = self.session.is_host();
        view.is_reconnecting = self.session.is_reconnecting;
        view.address = self.session.address();
        view.is_self_hosted = self.venue.is_self_hosted();
        view.notices = self.venue.notices.clone();
        view.link = if self.venue.has_page {
            wording::link(&view.address, &view.state.code)
        } else {
            None
        };
        // The bell calls only someone who did not throw in the last round, and may be looking away.
        let was_idle = view
            .entrant()
            .is_some_and(|it| it.last_throw() == v1::Throw::Unspecified);
        if is_new_turn && was_idle {
            console::write(BELL)?;
        }
        if is_new_phase && view.phase() == TournamentPhase::Finished && self.csv.is_some() {
            self.save_results();
        }
        Ok(())
    }

    /// Opens the match that this player should see now, unless they are in the middle of playing
    /// one. An entrant is taken to their own new match, with the terminal's bell. Anyone who is not
    /// a finalist is shown the final when it starts.
    fn choose_match(&mut self) -> Result<(), Failure> {
        if let Some(shown) = &self.shown_match
            && shown.is_being_played()
        {
            return Ok(());
        }
        if let Some(seat) = self.session.take_seat() {
            let stage = self.session.own.pairings.last().map_or(1, |it| it.stage);
            self.show_match(seat, stage);
            self.view.question = None;
            return console::write(BELL);
        }
        if let Some(last) = self.final_to_watch()
            && last.watch_code != self.shown_final
        {
            let watch_code = last.watch_code.clone();
            self.watch(&watch_code);
            self.shown_final = watch_code;
        }
        Ok(())
    }

    /// The final, if it is on and this player is not in it.
    fn final_to_watch(&self) -> Option<&Pairing> {
        let state = &self.session.state;
        let last = state.pairings.last()?;
        let is_on = state.phase() == TournamentPhase::Playing && !last.watch_code.is_empty();
        let is_finalist = match self.session.entrant() {
            Some(entrant) => entrant.name == last.player_one || entrant.name == last.player_two,
            None => false,
        };
        (is_on && last.stage == state.stages && !is_finalist).then_some(last)
    }

    fn watch(&mut self, watch_code: &str) {
        let pairings = &self.session.state.pairings;
        let pairing = pairings.iter().find(|it| it.watch_code == watch_code);
        let stage = pairing.map_or(1, |pairing| pairing.stage);
        self.show_match(self.session.watch_match(watch_code), stage);
    }

    fn show_match(&mut self, mut session: Session, stage: u32) {
        let stage_name = tournament::stage_name(stage, self.session.state.stages);
        let look = self.window.look;
        let screen = MatchScreen::in_tournament(stage_name, look, &mut session, self.file);
        self.shown_match = Some(ShownMatch { session, screen });
    }

    /// Goes back to the bracket. A player who leaves a match that they are still playing has chosen
    /// "back later", and leaves the tournament's screen too.
    fn close_match(&mut self) {
        if let Some(closed) = self.shown_match.take() {
            self.is_leaving = closed.is_being_played();
        }
    }

    fn handle(&mut self, input: &Input) {
        match self.view.handle(input, self.window.area, Instant::now()) {
            Some(TournamentAction::Throw(round, throw)) => self.session.throw(round, throw),
            Some(TournamentAction::Send(command)) => {
                let effect = match command {
                    Command::Leave => CallEffect::Withdrawn,
                    _ => CallEffect::None,
                };
                self.begin_call(self.session.send(command), effect);
            }
            Some(TournamentAction::RunAnother) => {
                self.begin_call(self.session.run_another(), CallEffect::None);
            }
            Some(TournamentAction::Watch(watch_code)) => self.watch(&watch_code),
            Some(TournamentAction::SaveResults) => self.save_results(),
            Some(TournamentAction::Quit) => self.is_leaving = true,
            None => {}
        }
    }

    /// Makes `call` the request that the main loop waits for alongside the player's input, in place
    /// of any earlier one. If it succeeds, the loop applies `effect`.
    fn begin_call<T: 'static>(
        &mut self,
        call: BoxFuture<'static, Result<T, Error>>,
        effect: CallEffect,
    ) {
        self.pending_call = Some(Box::pin(async move {
            call.await?;
            Ok(effect)
        }));
    }

    fn save_results(&mut self) {
        let path = match self.csv {
            Some(path) => path.to_owned(),
            None => default_results_path(&self.view.state.code),
        };
        match tournament_data::save_results(&self.view.state, &path) {
            Ok(()) => self.view.message = Some(format!("Saved as {}.", path.display())),
            Err(failure) => self.report(failure),
        }
    }

    fn report(&mut self, failure: Failure) {
        let cause = failure.message();
        self.view.message = cause.map(|cause| format!("{}.", wording::capitalised(&cause)));
    }
}

/// Shows the match if there is one, and otherwise the tournament, until something happens there.
async fn show(
    window: &mut Window,
    view: &TournamentView,
    shown_match: &mut Option<ShownMatch>,
    file: &mut ProgressFile,
) -> Result<ScreenEvent, Failure> {
    match shown_match {
        Some(shown) => {
            let step = shown.screen.step(window, &mut shown.session, file).await?;
            Ok(ScreenEvent::MatchStep(step))
        }
        None => Ok(ScreenEvent::Input(window.show(view).await?)),
    }
}

/// Waits for the call to end, and clears it. With no call, this waits for ever. It is cancel safe.
async fn finish_call<T>(call: &mut Option<BoxFuture<'static, T>>) -> T {
    let result = match call {
        Some(call) => call.await,
        None => pending().await,
    };
    *call = None;
    result
}

/// Names a file in the current folder for a tournament's results. The tournament's `code` comes
/// from the server, so only its letters and digits are used, and it cannot lead to another folder.
fn default_results_path(code: &str) -> PathBuf {
    let code: String = code.chars().filter(char::is_ascii_alphanumeric).collect();
    PathBuf::from(format!("tournament-{code}.csv"))
}
