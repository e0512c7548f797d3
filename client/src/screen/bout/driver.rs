//! Connecting a match's state to the terminal and the server.

use std::{
    pin::pin,
    time::{Duration, Instant},
};

use crossterm::event::KeyCode;
use futures_util::{Stream, StreamExt, stream};
use rps_proto::{build, v1};
use tokio::time::{sleep, timeout};
use tonic::Code;

use super::{
    ending::Alarm,
    state::{Bout, Order, Rematch, Setting},
};
use crate::{
    connection::Connection,
    console,
    failure::Failure,
    game::{Session, Update, event::Event, wording},
    interrupt::Interrupt,
    screen::page,
    screen::{look::Look, window::Window},
    venue::Venue,
};

/// For the server to close a room that its host gives up.
const WITHDRAWAL: Duration = Duration::from_millis(700);
const OFFER_INTERVAL: Duration = Duration::from_secs(1);
/// As long as a server keeps an offer open.
const MOST_OFFER_CHECKS: usize = 30 * 60;

/// What stays in the terminal once the screen has closed.
#[derive(Default)]
pub(crate) struct Parting {
    result: Option<String>,
    advice: Option<&'static str>,
}

impl Parting {
    pub(crate) fn print(self) {
        self.result.into_iter().for_each(|result| _ = console::line(result));
        self.advice.into_iter().for_each(console::note);
    }
}

pub(crate) async fn play_on_screen(venue: Venue, look: Look, interrupt: &Interrupt) -> Result<(), Failure> {
    let mut parting = Parting::default();
    let played = match Window::open(look, interrupt) {
        Ok(mut window) => play(&mut window, venue, &mut parting).await,
        Err(failure) => {
            parting.advice = venue.leave().await;
            Err(failure)
        }
    };
    parting.print();
    played
}

/// Plays a match and its rematches, and packs up.
pub(in crate::screen) async fn play(
    window: &mut Window,
    mut venue: Venue,
    parting: &mut Parting,
) -> Result<(), Failure> {
    let mut bout = Bout::default();
    *parting = Parting::default();
    let played = loop {
        if let Err(failure) = page::warn(window, venue.warnings()).await {
            break Err(failure);
        }
        let rival = bout.standing.started.as_ref().map(|started| started.opponent_name.clone());
        bout = Bout::new(setting(&venue, rival, window.look), bout);
        let wants_rematch = follow(window, &venue, &mut bout).await;
        if let (Some(finished), Some(started)) = (bout.standing.finished, &bout.standing.started) {
            parting.result = Some(wording::result(finished, Some(started)));
        }
        match wants_rematch {
            Ok(true) => venue.plan_rematch(),
            other => break other.map(drop),
        }
    };
    if let Err(failure @ Failure::Unfair(_)) = &played {
        let alarm = Alarm(failure.message().unwrap_or_default());
        let is_quit = |key| matches!(key, Some(KeyCode::Esc | KeyCode::Char('q')));
        while window.show(&alarm).await.is_ok_and(|input| !is_quit(input.command())) {}
    }
    parting.advice = venue.leave().await;
    played
}

fn setting(venue: &Venue, rival: Option<String>, look: Look) -> Setting {
    let place = match &venue.connection.address {
        Some(address) => format!("server {address}"),
        None if venue.is_self_hosted() => "hosted here".into(),
        None => "built-in engine".into(),
    };
    Setting { place, notices: venue.notices(), is_self_hosted: venue.is_self_hosted(), rival, has_motion: look.motion }
}

/// One match, until the player leaves its summary. Returns whether they want another.
async fn follow(window: &mut Window, venue: &Venue, bout: &mut Bout) -> Result<bool, Failure> {
    let mut session = venue.session();
    let mut offers = pin!(offers(&venue.connection, venue.token()));
    loop {
        let is_over = bout.standing.finished.is_some();
        if is_over && bout.standing.started.is_none() {
            return Err(Failure::Failed("the match was called off before it began".into()));
        }
        tokio::select! {
            input = window.show(bout) => match bout.handle(&input?, window.area, Instant::now()) {
                Some(Order::Throw(round, throw)) => session.throw(round, throw),
                Some(Order::Resign) => session.resign(),
                Some(Order::Withdraw) => {
                    _ = timeout(WITHDRAWAL, withdraw(&mut session, bout)).await;
                    return Ok(false);
                }
                Some(Order::Leave) => return Ok(false),
                Some(Order::Rematch) => return Ok(true),
                None => {}
            },
            update = session.next(), if !is_over => bout.apply(&update?, Instant::now()),
            Some(rematch) = offers.next(), if is_over && bout.is_against_person() => bout.rematch = rematch,
        }
    }
}

/// Until the server has said that we are waiting, this may be a resumed match, which must not be resigned.
async fn withdraw(session: &mut Session, bout: &Bout) {
    if bout.standing.waiting.is_some() {
        session.resign();
        let is_last = |update| matches!(update, Update::Event(timed) if matches!(timed.event, Event::Finished(_)));
        while session.next().await.is_ok_and(|update| !is_last(update)) {}
    }
}

/// A finished match has no stream, so the server has to be asked whether the opponent wants another.
fn offers(connection: &Connection, token: &str) -> impl Stream<Item = Rematch> {
    let ask = move |_| async move {
        sleep(OFFER_INTERVAL).await;
        let viewer = v1::get_match_request::Viewer::Token(token.into());
        let request = build(|request: &mut v1::GetMatchRequest| {
            (request.viewer, request.after_round) = (Some(viewer), u32::MAX);
        });
        match connection.game().get_match(request).await {
            Ok(answer) if answer.get_ref().state.as_ref().is_some_and(|state| state.rematch_offered) => {
                Rematch::Offered
            }
            Err(status) if status.code() == Code::Unavailable => Rematch::ServerGone,
            _ => Rematch::Possible,
        }
    };
    stream::iter(0..MOST_OFFER_CHECKS).then(ask)
}
