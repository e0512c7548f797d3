//! `Session`, which keeps a player's seat in a match across lost connections. It checks every event
//! from the server against the rules, gives each to its caller once, and reconnects by itself.

use std::{collections::VecDeque, fmt, time::Duration};

use futures_util::{
    StreamExt,
    stream::{self, BoxStream},
};
use rps_core::{
    Throw, Variant,
    audit::Audit,
    game::{Length, Rejection},
    text::printable,
};
use rps_proto::v1;
use tokio::{
    runtime::Handle,
    time::{Instant, timeout},
};
use tonic::{Code, ConnectError, Status};

use super::{
    event::{Event, Started},
    match_state::MatchState,
    opening::{BotMode, Opening, Opponent, Terms},
    rematch::{self, RematchOffer},
    stream::{MatchStream, Move},
};
use crate::connection::{Client, Error, Retry, RetryBudget};

/// How long a player who is leaving waits for the server to hear of it.
const LEAVING_TIME: Duration = Duration::from_millis(700);
/// How long a dropped session goes on trying to resign, in the background.
const BACKGROUND_LEAVING_TIME: Duration = Duration::from_secs(10);
const ENDED_EARLY: &str = "a stream ended before its match did";

/// What the client knows of its seat on the server. The `rps` command uses this to decide whether
/// to keep the seat's token for `rps resume`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum SeatStatus {
    /// No request has gone out that the server could have acted on.
    NotTaken,
    /// A request has gone out and has had no answer, so the seat may be taken.
    Unanswered,
    Taken,
    /// The match has ended, or was called off while it waited for an opponent.
    Over,
    /// The server knows no such seat or code.
    NotFound,
}

/// One match, as one of its players or a watcher follows it.
///
/// Call [`next`](Self::next) until it returns `None`: that is what drives the session. In a match
/// between people, or one against a bot that will be recorded, the session tries to restore a lost
/// connection for up to five minutes. Against a person, dropping the session keeps the seat, and
/// the turn clock runs on. Against a bot, dropping it resigns.
pub struct Session {
    client: Client,
    opening: Opening,
    stream: Option<MatchStream>,
    pub(crate) audit: Audit,
    state: MatchState,
    /// What is known of the seat. `Unanswered` is never stored here: [`Self::status`] works it out
    /// from `starts_sent`.
    status: SeatStatus,
    /// How many of the requests that ask for the seat, one on each stream, the server may have
    /// acted on.
    starts_sent: u32,
    /// The backoff for the failures since the server last answered.
    retry: Retry,
    /// The latest round for which the caller has been given `YourTurn`.
    announced_round: u32,
    /// The player's resignation, if any. It is kept so that it can be sent again after a
    /// reconnection.
    resignation: Option<Move>,
    /// Whether the server's latest response said how much time is left in the current round.
    has_servers_clock: bool,
    /// The events and errors that [`Self::next`] has yet to return. It returns these before it
    /// reads from the server again.
    untold: VecDeque<Result<Event, Error>>,
    /// The first event to arrive after a reconnection. It waits here until the caller has been
    /// given `Reconnected`, so that `state` never reflects an event that the caller has not seen.
    deferred: Option<Box<Received>>,
    /// Whether the match has finished, or an error has ended the session.
    has_ended: bool,
}

/// An event from the server that has yet to be audited.
struct Received {
    event: Event,
    time_left: Option<Duration>,
}

impl Session {
    /// Makes a session, which sends nothing until the first call of [`Self::next`].
    pub(crate) fn new(client: &Client, opening: Opening) -> Self {
        let status = match opening {
            Opening::Resume { .. } => SeatStatus::Taken,
            _ => SeatStatus::NotTaken,
        };
        let mut session = Self {
            client: client.clone(),
            opening,
            stream: None,
            audit: Audit::default(),
            state: MatchState::default(),
            status,
            starts_sent: 0,
            retry: Retry::default(),
            announced_round: 0,
            resignation: None,
            has_servers_clock: false,
            untold: VecDeque::new(),
            deferred: None,
            has_ended: false,
        };
        if let Some(terms) = session.opening.terms() {
            session.expect_terms(terms);
        }
        // A match that the server keeps only in memory has no seat token, so nobody else can act
        // for this player. The audit may then treat any move that was not made here as a fault.
        if !session.opening.is_stored() {
            session.audit.expect_sole_holder();
        }
        session
    }

    /// Makes a session and waits for the server's first answer, so that a refusal is reported here.
    /// That answer is put back, to be the first event that [`Self::next`] returns.
    pub(super) async fn open(client: &Client, opening: Opening) -> Result<Self, Error> {
        let mut session = Self::new(client, opening);
        if let Some(first) = session.next().await? {
            session.untold.push_front(Ok(first));
        }
        Ok(session)
    }

    /// Tells the audit which terms were asked for, so that it rejects a match that starts on
    /// others.
    fn expect_terms(&mut self, terms: Terms) {
        self.audit
            .expect_terms(terms.variant, terms.length, terms.turn_time);
    }

    /// The next event, or None after [`Event::Finished`] or an error that ended the session.
    /// Cancelling the wait loses nothing, so it can stand in a `select!`.
    pub async fn next(&mut self) -> Result<Option<Event>, Error> {
        loop {
            if let Some(untold) = self.untold.pop_front() {
                return untold.map(Some);
            }
            if self.has_ended {
                if let Some(stream) = self.stream.take() {
                    stream.close().await;
                }
                return Ok(None);
            }
            if let Err(error) = self.advance().await {
                self.has_ended = true;
                return Err(error);
            }
        }
    }

    /// Makes the player's throw in the round of the latest [`Event::YourTurn`]. A second throw in
    /// that round is ignored, and so is one that comes too late. If the variant does not allow the
    /// throw, [`next`](Self::next) returns [`Error::Invalid`], and the player may throw again.
    pub fn throw(&mut self, throw: Throw) {
        self.throw_in(self.announced_round, throw);
    }

    /// Makes the player's throw in `round`. It is ignored if that round is not the current one, or
    /// if the player has already thrown in it. Either can happen when the seat's token is also used
    /// elsewhere, as by a chat bot.
    pub(crate) fn throw_in(&mut self, round: u32, throw: Throw) {
        let is_open = self.state.started.is_some() && round == self.state.open_round();
        if !is_open || self.state.has_thrown() {
            return;
        }
        let variant = self.state.variant();
        if !variant.allows(throw) {
            let cause = Rejection::NotInVariant(throw, variant).to_string();
            self.untold.push_back(Err(Error::Invalid(cause)));
            return;
        }
        self.audit.note_throw(throw);
        self.state.note_throw();
        self.send(Move::Throw { throw, round });
    }

    /// Gives the match up, whatever the score. Keep calling [`next`](Self::next) until
    /// [`Event::Finished`], so that the server is sure to hear. Before [`Event::Started`], this
    /// only calls the match off, and is no loss even if an opponent has just arrived.
    pub fn resign(&mut self) {
        if self.resignation.is_some() {
            return;
        }
        let resignation = match self.state.started {
            Some(_) => Move::Resign,
            None => Move::Abort,
        };
        self.resignation = Some(resignation);
        self.audit.note_resignation();
        self.state.note_resignation();
        self.send(resignation);
    }

    /// Another match against the same opponent on the same terms. A person has to ask for it too.
    pub fn rematch(&self) -> Self {
        let mut session = Self::new(&self.client, self.rematch_opening());
        if let Some(started) = &self.state.started {
            session.expect_terms(terms_of(started));
        }
        session
    }

    /// A match of this `length` against `bot`, in this match's variant and with any turn time that
    /// was asked for here.
    pub(crate) fn against_bot(&self, bot: &str, length: Length) -> Self {
        let turn_time = self.opening.terms().and_then(|terms| terms.turn_time);
        let terms = Terms::from(length).variant(self.state.variant());
        let mut opening = Opening::play(Opponent::bot(bot), terms.turn_time(turn_time));
        if self.client.is_signed_in {
            opening = opening.for_account();
        }
        Self::new(&self.client, opening)
    }

    /// Returns the request that starts a rematch. Against a bot that is a new match, with a new
    /// seat token if it is to be stored. Against a person it quotes this seat's token, by which the
    /// server finds the same opponent. A watcher just watches this match again.
    fn rematch_opening(&self) -> Opening {
        match (&self.opening, &self.state.started) {
            (Opening::Bot { mode, .. }, _) => match mode {
                BotMode::InMemory => self.opening.clone(),
                BotMode::Stored { .. } | BotMode::GuestFallback => {
                    self.opening.clone().for_account()
                }
            },
            (Opening::Resume { .. }, Some(started)) if started.is_against_bot() => {
                let bot = Opponent::bot(&started.opponent_name);
                Opening::play(bot, terms_of(started)).for_account()
            }
            (Opening::Person { token, .. } | Opening::Resume { token, .. }, _) => {
                Opening::rematch(token)
            }
            (Opening::Watch(_), _) => self.opening.clone(),
        }
    }

    /// The secret to [resume](Client::resume) this seat with, in any process. None for a watcher,
    /// and in a match against a bot that will not be recorded.
    pub fn token(&self) -> Option<&str> {
        self.opening.token().filter(|token| !token.is_empty())
    }

    /// The time left in the current round. It is `None` unless a match that can be resumed or
    /// watched is in progress, since the server reports its clock only for those.
    pub fn time_left(&self) -> Option<Duration> {
        if !self.has_servers_clock {
            return None;
        }
        self.state.time_left(Instant::now().into_std())
    }

    /// The state of the match after the events that [`Self::next`] has returned.
    pub(crate) fn state(&self) -> &MatchState {
        &self.state
    }

    pub(crate) fn opening(&self) -> &Opening {
        &self.opening
    }

    /// The request for a bot opponent, which the caller may edit, and the match's variant. An edit
    /// has effect only before the first call of [`Self::next`], which sends the request.
    pub(crate) fn bot_mut(&mut self) -> Option<(&mut v1::Bot, Variant)> {
        match &mut self.opening {
            Opening::Bot { bot, terms, .. } => Some((bot, terms.variant)),
            _ => None,
        }
    }

    /// What is known of the seat. It is `Unanswered` if a request for the seat may have reached the
    /// server, and no answer has come.
    pub(crate) fn status(&self) -> SeatStatus {
        if self.status == SeatStatus::NotTaken && self.starts_sent > 0 {
            SeatStatus::Unanswered
        } else {
            self.status
        }
    }

    /// A stream that reports whether the opponent is offering a rematch, each time that this may
    /// have changed. Read it once the match is over. With no seat token it never yields.
    pub(crate) fn rematch_offers(&self) -> BoxStream<'static, RematchOffer> {
        match self.token() {
            Some(token) => rematch::watch(&self.client, token),
            None => stream::pending().boxed(),
        }
    }

    /// Calls off a match that is still waiting for an opponent, and waits briefly for the server to
    /// confirm that. A resumed seat about which the server has said nothing yet is left alone,
    /// since its match may be well under way.
    pub(crate) async fn leave_lobby(&mut self) {
        let is_in_lobby = self.state.waiting.is_some() || self.status() == SeatStatus::Unanswered;
        if !is_in_lobby || self.state.started.is_some() || self.token().is_none() {
            return;
        }
        self.resign();
        let read_to_end = async { while let Ok(Some(_)) = self.next().await {} };
        let _ = timeout(LEAVING_TIME, read_to_end).await;
    }

    /// Tidies up when the player quits: leaves the queue for a stranger, or resigns a stored match
    /// against a bot, and waits briefly for the server to confirm that. Any other seat is kept, so
    /// that the player can resume it.
    pub(crate) async fn leave(&mut self) {
        if self.is_queued() {
            // Leaving the queue explicitly calls off a match that was made at this very moment,
            // which the stranger would otherwise win on time.
            self.leave_lobby().await;
        } else if let Some(token) = self.stored_seat_against_bot() {
            let resigned = timeout(LEAVING_TIME, resign_seat(&self.client, token)).await;
            if let Ok(Ok(())) = resigned {
                self.status = SeatStatus::Over;
            }
            self.has_ended = true;
        }
    }

    /// The seat's token, if this session is in the middle of a stored match against a bot. Such a
    /// match is resigned when the player leaves.
    fn stored_seat_against_bot(&self) -> Option<&str> {
        // The match must have started in this session, so that a resumed seat is not resigned
        // before the player has even seen it.
        let is_playing = self.state.started.is_some() && !self.has_ended;
        if is_playing && self.opening.is_against_bot() {
            self.token()
        } else {
            None
        }
    }

    /// Whether the seat is waiting in the queue for a stranger.
    fn is_queued(&self) -> bool {
        self.state.started.is_none() && self.opening.is_quick()
    }

    /// Does the session's next piece of work: handles an event that was held back, announces the
    /// player's turn, opens a stream, or reads one response. Events for the caller are queued in
    /// `untold`. This is cancel safe, and an error ends the session.
    async fn advance(&mut self) -> Result<(), Error> {
        if let Some(received) = self.deferred.take() {
            return self.accept(*received);
        }
        if self.state.is_my_turn() && self.announced_round < self.state.open_round() {
            let round = self.state.open_round();
            self.announced_round = round;
            self.tell(Event::YourTurn { round });
            return Ok(());
        }
        let Some(stream) = &mut self.stream else {
            self.open_stream(Duration::ZERO);
            return Ok(());
        };
        match stream.next().await {
            Ok(Some(response)) => self.receive(response),
            Ok(None) if self.opening.is_stored() => self.recover(Status::unavailable(ENDED_EARLY)),
            Ok(None) => Err(Error::bad_answer(ENDED_EARLY)),
            Err(status) => self.recover(status),
        }
    }

    /// Handles one response from the server, skipping heartbeats and unknown kinds of event. If
    /// this is the first event after a lost connection, it is held back until the caller has been
    /// given `Reconnected`.
    fn receive(&mut self, response: v1::PlayMatchResponse) -> Result<(), Error> {
        let Some(event) = response.event else {
            return Ok(());
        };
        let Some(event) = Event::read(event, || dialled_address(&self.client))? else {
            return Ok(());
        };
        let time_left = response.time_left.and_then(|left| left.try_into().ok());
        let received = Received { event, time_left };
        self.retry = Retry::default();
        if self.state.outage.is_none() {
            return self.accept(received);
        }
        self.deferred = Some(Box::new(received));
        self.report_connection(Event::Reconnected);
        Ok(())
    }

    /// Checks an event from the server against the rules, and applies it to the match's state. It
    /// is queued for the caller unless it is a repeat, as the server sends after a reconnection.
    fn accept(&mut self, received: Received) -> Result<(), Error> {
        let mut event = received.event;
        self.status = SeatStatus::Taken;
        match &mut event {
            Event::Started(started) => started.opponent_is_bot = self.opening.is_against_bot(),
            Event::Finished(_) => {
                self.status = SeatStatus::Over;
                self.has_ended = true;
            }
            _ => {}
        }
        let is_new = match &event {
            Event::Presence(presence) => *presence != self.state.presence,
            _ => event.check(&mut self.audit)?,
        };
        if !is_new && matches!(event, Event::Round(_)) {
            return Ok(());
        }

        let now = Instant::now().into_std();
        self.state.apply(&event, received.time_left, now);
        self.has_servers_clock = received.time_left.is_some();
        if is_new {
            self.tell(event);
        }
        Ok(())
    }

    /// Applies `Reconnecting` or `Reconnected` to the match's state, and queues it for the caller.
    /// These two events do not come from the server, so they are not audited.
    fn report_connection(&mut self, event: Event) {
        self.state.apply(&event, None, Instant::now().into_std());
        self.tell(event);
    }

    /// Queues an event for [`Self::next`] to return.
    fn tell(&mut self, event: Event) {
        self.untold.push_back(Ok(event));
    }

    /// Sends a move on the current stream, if there is one. Otherwise `open_stream` sends it later.
    fn send(&self, player_move: Move) {
        if let Some(stream) = &self.stream {
            stream.send(player_move);
        }
    }

    /// Replaces the stream with one that connects after `delay`, and queues on it the moves that
    /// the server has not confirmed.
    fn open_stream(&mut self, delay: Duration) {
        // A seat that the server has confirmed is resumed. Otherwise the original request is
        // repeated, which is safe because it carries the same seat token. A place in the queue for
        // a stranger is lost with its stream, so that request is repeated too.
        let opening = match self.token() {
            Some(token) if self.status == SeatStatus::Taken && !self.is_queued() => {
                Opening::resume(token)
            }
            _ => self.opening.clone(),
        };
        // The server is asked to send the last finished round again, so that the audit can check
        // that its result has not changed.
        let after_round = self.state.score.rounds().saturating_sub(1);
        self.stream = Some(MatchStream::open(&self.client, opening, after_round, delay));
        self.starts_sent += 1;

        if let Some(throw) = self.audit.unaccepted_throw() {
            let round = self.state.open_round();
            self.send(Move::Throw { throw, round });
        }
        if let Some(resignation) = self.resignation {
            self.send(resignation);
        }
    }

    /// Handles a failed stream: arranges another after a backoff, or returns the error if trying
    /// again would not help. A request that never left, or that the server refused, cannot have
    /// taken a seat, so it is taken off `starts_sent`.
    fn recover(&mut self, status: Status) -> Result<(), Error> {
        self.stream = None;
        let never_connected = is_connect_error(&status);
        let error = self.client.error(status);
        let was_refused = !error.reason().is_empty() && error.code() != Some(Code::Unavailable);
        if never_connected || was_refused {
            self.starts_sent -= 1;
        }
        if self.fall_back_to_guest(&error) {
            return Ok(());
        }

        let retry_budget = self.retry_budget_for(&error);
        let Some(delay) = self.retry.wait_after(&error, retry_budget) else {
            match error.reason() {
                "UNKNOWN_TOKEN" | "UNKNOWN_CODE" => self.status = SeatStatus::NotFound,
                "NOBODY_JOINED" => self.status = SeatStatus::Over,
                _ => {}
            }
            return Err(error);
        };
        let is_holding_seat =
            self.status == SeatStatus::Taken && retry_budget == RetryBudget::SEATED;
        if is_holding_seat && self.state.outage.is_none() {
            let cause = outage_cause(&error);
            self.report_connection(Event::Reconnecting { cause });
        }
        self.open_stream(delay);
        Ok(())
    }

    /// If `error` says that a new match against a bot cannot be stored, arranges to play it in
    /// memory as a guest, which needs no database. Returns whether it did.
    fn fall_back_to_guest(&mut self, error: &Error) -> bool {
        let lacks_database = matches!(error.reason(), "STORAGE_UNAVAILABLE" | "NO_DATABASE");
        if !lacks_database || self.state.started.is_some() {
            return false;
        }
        let Opening::Bot { mode, .. } = &mut self.opening else {
            return false;
        };
        if !matches!(mode, BotMode::Stored { .. }) {
            return false;
        }
        *mode = BotMode::GuestFallback;
        self.audit.expect_sole_holder();
        true
    }

    /// How long to go on reconnecting after `error`. A player who is known to have a seat tries for
    /// far longer than one who is still asking for it.
    fn retry_budget_for(&self, error: &Error) -> RetryBudget {
        let has_had_answer = self.state.waiting.is_some() || self.state.started.is_some();
        if !self.opening.is_stored() {
            // A match that the server keeps only in memory ends with its stream, so there is
            // nothing to reconnect to. The only failure worth retrying is a busy server's refusal
            // to start it.
            if has_had_answer {
                return RetryBudget::NONE;
            }
            return RetryBudget {
                outage: Duration::ZERO,
                ..self.client.retry_budget
            };
        }
        // Only the rps service gives its errors a reason. Such an error shows that the address is
        // right, so a player who is resuming a seat waits as long as one who was cut off from it.
        let is_resume_delayed = self.status == SeatStatus::Taken && !error.reason().is_empty();
        if has_had_answer || is_resume_delayed {
            RetryBudget::SEATED
        } else {
            self.client.retry_budget
        }
    }
}

/// Dropping a session resigns its stored match against a bot, in the background. A match in memory
/// needs no such step, since it ends with its stream.
impl Drop for Session {
    fn drop(&mut self) {
        let Some(token) = self.stored_seat_against_bot() else {
            return;
        };
        // Outside a Tokio runtime the resignation cannot be sent. The server then ends the match
        // when the player's turn time runs out.
        let Ok(runtime) = Handle::try_current() else {
            return;
        };
        let client = self.client.clone();
        let token = token.to_owned();
        runtime.spawn(async move {
            let _ = timeout(BACKGROUND_LEAVING_TIME, resign_seat(&client, &token)).await;
        });
    }
}

impl fmt::Debug for Session {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session")
            .field("status", &self.status())
            .field("score", &self.state.score)
            .finish_non_exhaustive()
    }
}

/// Resigns a stored match without a stream. If the seat has never thrown, the match leaves no
/// record.
async fn resign_seat(client: &Client, token: &str) -> Result<(), Error> {
    let request = v1::ResignMatchRequest {
        token: token.into(),
        abort: true,
    };
    let call = || async { client.stub().resign_match(request.clone()).await };
    client.call(call).await?;
    Ok(())
}

fn terms_of(started: &Started) -> Terms {
    Terms::from(started.length)
        .variant(started.variant)
        .turn_time(started.turn_time)
}

/// The address that `client` dialled, which is empty for a service inside this process.
fn dialled_address(client: &Client) -> String {
    match &client.address {
        Some(address) => address.to_string(),
        None => String::new(),
    }
}

/// Whether a call failed because no connection could be made, so that its request never left.
fn is_connect_error(status: &Status) -> bool {
    let mut source = std::error::Error::source(status);
    while let Some(error) = source {
        if error.is::<ConnectError>() {
            return true;
        }
        source = error.source();
    }
    false
}

/// Why the connection is being tried again: in the service's own words, if it gave a reason.
fn outage_cause(error: &Error) -> String {
    if error.reason().is_empty() {
        "the connection was lost".into()
    } else {
        printable(&error.to_string())
    }
}
