//! One match's stream, on a task of its own: it audits every event, and reconnects by itself.

use std::time::Duration;

use rps_core::Throw;
use rps_proto::{
    build,
    v1::{self, PlayMatchRequest, start::Opponent},
};
use tokio::{
    sync::{mpsc, watch},
    time::{Instant, sleep, sleep_until},
};
use tokio_stream::{Stream, StreamExt, wrappers::ReceiverStream};
use tokio_util::task::AbortOnDropHandle;
use tonic::{Code, Status};

use super::{
    audit::Audit,
    event::{Event, Presence, Timed},
};
use crate::{
    connection::{
        Connection,
        retry::{Backoff, may_pass},
    },
    failure::Failure,
};

const PATIENCE_WITH_A_SEAT: Duration = Duration::from_secs(5 * 60);
/// Until the server has answered once, it may be no rps server at all.
const PATIENCE_WITHOUT: Duration = Duration::from_secs(5);

/// A server sends a heartbeat every 20 s. Keepalives are not enough, since a proxy answers them.
const LONGEST_SILENCE: Duration = Duration::from_secs(30);

/// How the stream is first opened.
#[derive(Clone)]
pub(crate) enum Opener {
    Play(Box<v1::Start>),
    Watch(String),
}

pub(crate) enum Update {
    Event(Box<Timed>),
    /// The connection is lost, for this reason, and is being tried again.
    Reconnecting(String),
    /// With the time left in the round, since an outage stops the clock.
    Reconnected(Option<Duration>),
}

/// What is known of the seat, for deciding whether it is worth remembering.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Fate {
    Unanswered,
    Seated,
    Over,
    NotFound,
}

enum Action {
    Throw(u32, Throw),
    Resign,
}

pub(crate) struct Session {
    actions: mpsc::Sender<Action>,
    updates: mpsc::Receiver<Result<Update, Failure>>,
    _driver: AbortOnDropHandle<()>,
}

impl Session {
    pub(crate) fn open(connection: Connection, opener: Opener, fate: watch::Sender<Fate>) -> Self {
        let (actions, queued_actions) = mpsc::channel(16);
        let (update_sender, updates) = mpsc::channel(16);
        let driver = Driver {
            connection,
            opener,
            actions: queued_actions,
            updates: update_sender,
            fate,
            audit: Audit::default(),
            told: Told::default(),
            resigning: false,
            outage: None,
        };
        Self { actions, updates, _driver: AbortOnDropHandle::new(tokio::spawn(driver.run())) }
    }

    /// A round has one throw, so the queue cannot fill. If the stream has ended, `next` says why.
    pub(crate) fn throw(&self, round: u32, throw: Throw) {
        _ = self.actions.try_send(Action::Throw(round, throw));
    }

    pub(crate) fn resign(&self) {
        _ = self.actions.try_send(Action::Resign);
    }

    /// Cancelling the wait loses nothing.
    pub(crate) async fn next(&mut self) -> Result<Update, Failure> {
        self.updates.recv().await.unwrap_or_else(|| Err(Failure::Failed("the match's stream has ended".into())))
    }
}

/// What has been passed on already, since a resumed stream says it again.
#[derive(Default)]
struct Told {
    waiting: bool,
    started: bool,
    presence: Presence,
}

struct Driver {
    connection: Connection,
    opener: Opener,
    actions: mpsc::Receiver<Action>,
    updates: mpsc::Sender<Result<Update, Failure>>,
    fate: watch::Sender<Fate>,
    audit: Audit,
    told: Told,
    resigning: bool,
    /// When the connection was lost, and the wait before the next try.
    outage: Option<(Instant, Backoff)>,
}

enum Stop {
    Call(Status),
    Fatal(Failure),
}

type Responses = std::pin::Pin<Box<dyn Stream<Item = Result<v1::PlayMatchResponse, Status>> + Send>>;

impl Driver {
    async fn run(mut self) {
        let failure = loop {
            match self.stream().await {
                Ok(()) => return,
                Err(Stop::Fatal(failure)) => break failure,
                Err(Stop::Call(status)) if self.wait_to_retry(&status).await => {}
                Err(Stop::Call(status)) => {
                    match status.code() {
                        Code::NotFound => self.fate.send_replace(Fate::NotFound),
                        Code::DeadlineExceeded if !self.told.started => self.fate.send_replace(Fate::Over),
                        _ => *self.fate.borrow(),
                    };
                    break self.connection.explain(status);
                }
            }
        };
        _ = self.updates.send(Err(failure)).await;
    }

    fn outlives_stream(&self) -> bool {
        !matches!(&self.opener, Opener::Play(start) if matches!(start.opponent, Some(Opponent::Bot(_))))
    }

    /// Returns false if another try is pointless.
    async fn wait_to_retry(&mut self, status: &Status) -> bool {
        let is_seated = self.told.waiting || self.told.started;
        if !self.outlives_stream() || !may_pass(status, is_seated) {
            return false;
        }
        if self.outage.is_none() && is_seated {
            let cause = if status.details().is_empty() { "the connection was lost" } else { status.message() };
            _ = self.updates.send(Ok(Update::Reconnecting(rps_core::text::printable(cause)))).await;
        }
        let (since, backoff) = self.outage.get_or_insert_with(|| (Instant::now(), Backoff::default()));
        if since.elapsed() > if is_seated { PATIENCE_WITH_A_SEAT } else { PATIENCE_WITHOUT } {
            return false;
        }
        sleep(backoff.next(None)).await;
        true
    }

    async fn open(&self, requests: mpsc::Receiver<PlayMatchRequest>) -> Result<Responses, Status> {
        let (mut game, after_round) = (self.connection.game(), self.audit.open_round() - 1);
        match &self.opener {
            Opener::Watch(code) => {
                let request = build(|request: &mut v1::WatchMatchRequest| {
                    (request.watch_code, request.after_round) = (code.clone(), after_round)
                });
                Ok(Box::pin(game.watch_match(request).await?.into_inner().map(|response| response.map(Into::into))))
            }
            Opener::Play(start) => {
                // Until the seat is confirmed, repeating `start` is safe, because it has our own token.
                let mut start = v1::Start::clone(start);
                // In the queue it is also better, since a place there does not outlive its stream.
                if self.told.started || (self.told.waiting && !matches!(start.opponent, Some(Opponent::Quick(_)))) {
                    let token = std::mem::take(&mut start.resume_token);
                    start.opponent = Some(Opponent::Resume(build(|resume: &mut v1::Resume| {
                        (resume.token, resume.after_round) = (token, after_round)
                    })));
                }
                let unaccepted =
                    self.audit.unaccepted_throw().map(|throw| PlayMatchRequest::play(throw, after_round + 1));
                let opening =
                    [Some(PlayMatchRequest::start(start)), unaccepted, self.resigning.then(PlayMatchRequest::resign)];
                let requests = tokio_stream::iter(opening.into_iter().flatten().collect::<Vec<_>>())
                    .chain(ReceiverStream::new(requests));
                Ok(Box::pin(game.play_match(requests).await?.into_inner()))
            }
        }
    }

    /// Follows one stream to the end of the match.
    async fn stream(&mut self) -> Result<(), Stop> {
        let (requests, queued) = mpsc::channel(4);
        let mut responses = self.open(queued).await.map_err(Stop::Call)?;
        let address = self.connection.address.as_ref().map(ToString::to_string).unwrap_or_default();
        let mut last_heard = Instant::now();
        loop {
            tokio::select! {
                biased;
                Some(action) = self.actions.recv() => {
                    if let Some(request) = self.request_for(action) {
                        _ = requests.send(request).await;
                    }
                }
                response = responses.next() => {
                    let response = response.unwrap_or_else(|| Err(Status::unavailable("the stream ended early"))).map_err(Stop::Call)?;
                    last_heard = Instant::now();
                    let Some(timed) = Timed::read(response, &address).map_err(Stop::Fatal)? else { continue };
                    let is_last = matches!(timed.event, Event::Finished(_));
                    self.fate.send_replace(if is_last { Fate::Over } else { Fate::Seated });
                    self.pass_on(timed).await.map_err(Stop::Fatal)?;
                    if is_last {
                        return Ok(());
                    }
                }
                () = sleep_until(last_heard + LONGEST_SILENCE), if self.outlives_stream() => {
                    return Err(Stop::Call(Status::unavailable("the server has gone silent")));
                }
            }
        }
    }

    fn request_for(&mut self, action: Action) -> Option<PlayMatchRequest> {
        match action {
            // The seat may have thrown some other way, as through a chat bot, and the round be over.
            Action::Throw(round, _) if round != self.audit.open_round() => None,
            Action::Throw(round, throw) => {
                self.audit.note_throw(throw);
                Some(PlayMatchRequest::play(throw, round))
            }
            Action::Resign => {
                self.resigning = true;
                Some(PlayMatchRequest::resign())
            }
        }
    }

    async fn pass_on(&mut self, mut timed: Timed) -> Result<(), Failure> {
        let was_seated = self.told.waiting || self.told.started;
        let is_news = self.audit.check(&mut timed.event)?
            && match timed.event {
                Event::Waiting(_) => !std::mem::replace(&mut self.told.waiting, true),
                Event::Started(_) => !std::mem::replace(&mut self.told.started, true),
                Event::Presence(presence) => std::mem::replace(&mut self.told.presence, presence) != presence,
                _ => true,
            };
        if self.outage.take().is_some() && was_seated {
            _ = self.updates.send(Ok(Update::Reconnected(timed.time_left))).await;
        }
        if is_news {
            _ = self.updates.send(Ok(Update::Event(Box::new(timed)))).await;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU32, Ordering};

    use futures_util::stream::{self, BoxStream};
    use rps_proto::v1::{
        game_service_server::{GameService, GameServiceServer},
        play_match_response::Event as Wire,
    };
    use tonic::{Request, Response, Streaming};
    use tonic_types::{ErrorDetails, StatusExt};
    use tower::ServiceExt;

    use super::*;
    use crate::connection::Transport;

    /// It seats the player and freezes; then it is full; then it is well.
    struct Troubled(AtomicU32);

    #[tonic::async_trait]
    impl GameService for Troubled {
        async fn play_match(
            &self,
            _: Request<Streaming<PlayMatchRequest>>,
        ) -> Result<Response<BoxStream<'static, Result<v1::PlayMatchResponse, Status>>>, Status> {
            if self.0.fetch_add(1, Ordering::Relaxed) == 1 {
                let hint = ErrorDetails::with_retry_info(Some(Duration::from_secs(1)));
                return Err(Status::with_error_details(Code::ResourceExhausted, "full", hint));
            }
            let waiting = Ok(Wire::Waiting(v1::Waiting::default()).into());
            Ok(Response::new(Box::pin(stream::iter([waiting]).chain(stream::pending()))))
        }
    }

    #[tokio::test(start_paused = true)]
    async fn a_seat_is_resumed_after_silence_and_after_being_crowded_out() {
        let service = GameServiceServer::new(Troubled(AtomicU32::new(0)));
        let service = ServiceExt::<http::Request<tonic::body::Body>>::map_err(service, |never| match never {});
        let connection =
            Connection { transport: Transport::new(service), address: None, token_warning: None, player_name: None };
        let start = build(|start: &mut v1::Start| start.opponent = Some(Opponent::Host(v1::Host::default())));
        let mut session = Session::open(connection, Opener::Play(start.into()), watch::Sender::new(Fate::Unanswered));
        let began = Instant::now();
        assert!(matches!(session.next().await, Ok(Update::Event(_))));
        assert!(matches!(session.next().await, Ok(Update::Reconnecting(_))));
        assert_eq!(began.elapsed(), LONGEST_SILENCE);
        assert!(matches!(session.next().await, Ok(Update::Reconnected(_))));
    }
}
