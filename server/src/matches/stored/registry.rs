//! This server's access to stored matches: finding a room, opening one, and storing an action.

use std::{sync::Arc, time::Duration};

use rps_core::game::{Command, Seat, Settings, Timestamp};
use tokio::sync::Mutex;
use tracing::{Span, field};

use super::{
    codes,
    room::{LiveMatch, Room, SEATS},
    rules::{self, ActionError, Actor, RoundToAnswer},
};
use crate::{
    accounts::Accounts,
    admission::{Caller, Meter, Quota, RateLimiter, Term, Token},
    config::Config,
    errors::{self, ServiceError},
    event_log::{AppendError, Entry, INTERVAL, Registry, TokenUse, retrying},
    lock::locked_on_own_task,
    matches::{
        action::Action,
        bots::{BotPool, BotSeat},
        brain::Choice,
    },
    store::{
        Key, LogId, Role, ServerId,
        format::{BotSetup, JoinPolicy, Opening, RoomEvent},
    },
};

/// The least length of a seat's token or a request id that a caller makes itself.
pub(crate) const MIN_TOKEN_LENGTH: usize = 16;
/// The most matches of one dead server whose players are marked as away in one run of the
/// background task.
const ORPHANED_MATCHES_PER_RUN: u32 = 500;

/// A match that is about to be opened.
pub(super) struct NewMatch {
    pub(super) id: LogId,
    pub(super) settings: Settings,
    pub(super) join_policy: JoinPolicy,
    pub(super) bot: Option<BotSetup>,
    pub(super) tournament: Option<LogId>,
    pub(super) unrated: bool,
}

impl NewMatch {
    /// A match between people, with a random id and outside any tournament.
    pub(super) fn new(settings: Settings, join_policy: JoinPolicy) -> Self {
        Self {
            id: LogId(rand::random()),
            settings,
            join_policy,
            bot: None,
            tournament: None,
            unrated: false,
        }
    }
}

pub(crate) struct MatchRegistry {
    pub(crate) logs: Arc<Registry<Room>>,
    pub(crate) accounts: Arc<Accounts>,
    pub(crate) config: Arc<Config>,
    rooms: Quota,
    bots: BotPool,
    /// The rate limit on wrong join, watch and tournament codes. It is checked after each look-up
    /// rather than before, so that many guesses made at once cannot all pass before any is counted.
    pub(crate) guesses: RateLimiter,
    /// Held while pairing strangers for a quick match, so that two calls on this server do not both
    /// find the queue empty. Between servers, a unique key in the database settles that race.
    pub(super) pairing_lock: Mutex<()>,
}

impl MatchRegistry {
    pub(crate) fn start(
        accounts: Arc<Accounts>,
        config: Arc<Config>,
        rooms: Quota,
        bots: BotPool,
    ) -> Arc<Self> {
        let logs = Registry::start(accounts.replica.clone(), config.keep_finished);
        logs.replica.spawn_background_task(
            "seats of dead servers",
            &logs,
            Arc::default(),
            disconnect_dead_servers,
        );
        Arc::new(Self {
            logs,
            accounts,
            guesses: RateLimiter::new(
                config.max_wrong_codes,
                "--max-wrong-codes",
                errors::too_many_guesses,
            ),
            config,
            rooms,
            bots,
            pairing_lock: Mutex::default(),
        })
    }

    /// The match and the seat that `token` opens, if it opens any.
    pub(crate) async fn find_seat(
        &self,
        token: &Token,
    ) -> Result<Option<(LiveMatch, Seat)>, ServiceError> {
        match self.logs.find_token(token).await? {
            TokenUse::Opens(live, Role::Player(seat)) => Ok(Some((live, seat))),
            _ => Ok(None),
        }
    }

    /// Finds the match and the seat that have `token`, or returns None if the token is unused and
    /// so free for a new seat. It fails if the token is a tournament host's or entrant's, with an
    /// error that names the request's `field`.
    pub(super) async fn find_seat_or_vacancy(
        &self,
        token: &Token,
        field: &str,
    ) -> Result<Option<(LiveMatch, Seat)>, ServiceError> {
        match self.logs.find_token(token).await? {
            TokenUse::Unused => Ok(None),
            TokenUse::Opens(live, Role::Player(seat)) => Ok(Some((live, seat))),
            _ => Err(errors::token_taken(field)),
        }
    }

    /// The match that has this watch code. A wrong code counts against the caller's limit.
    pub(crate) async fn find_watched(
        &self,
        field: &str,
        typed: &str,
        caller: Caller,
    ) -> Result<LiveMatch, ServiceError> {
        let found = self.logs.find(Key::WatchCode(&codes::read(typed))).await?;
        self.guesses.spend(caller, found.is_none())?;
        found.ok_or_else(|| codes::unknown(field, typed, codes::WATCH_CODE_LENGTH))
    }

    /// The error for a join code that leads to no free seat. A code that was valid once does not
    /// count against the wrong-code limit.
    pub(crate) async fn refuse_join_code(&self, typed: &str, caller: Caller) -> ServiceError {
        let code = codes::read(typed);
        let mut was_issued = false;
        if code.len() == codes::JOIN_CODE_LENGTH {
            match self.logs.replica.store.find(Key::IssuedCode(&code)).await {
                Ok(found) => was_issued = found.is_some(),
                Err(error) => return error.into(),
            }
        }
        match self.guesses.spend(caller, !was_issued) {
            Err(too_many_guesses) => too_many_guesses,
            Ok(()) if was_issued => errors::code_taken(typed),
            Ok(()) => codes::unknown("code", typed, codes::JOIN_CODE_LENGTH),
        }
    }

    /// Creates a match by writing the first entry of its event log. `seating` has the events that
    /// seat its people, and their seats' tokens. If nobody else is to join, the clock starts at
    /// once.
    pub(super) async fn open(
        &self,
        new: NewMatch,
        seating: Entry<Room>,
        caller: Caller,
    ) -> Result<LiveMatch, AppendError> {
        let replica = &self.logs.replica;
        replica.sync_clock().await?;
        let opening = Opening {
            settings: new.settings,
            join_policy: new.join_policy,
            watch_code: codes::random(codes::WATCH_CODE_LENGTH),
            expires: replica.clock.now() + self.config.room_wait(new.settings.turn_time),
            rematch: Some(LogId(rand::random())),
            tournament: new.tournament,
            unrated: new.unrated,
        };
        let mut room = Room::new(new.id, opening.clone());
        // A tournament's matches do not count against `--max-rooms`, which could stall its bracket.
        // `--max-tournaments` bounds them instead.
        if new.tournament.is_none() {
            let term = Term::of_clock(new.settings.turn_time);
            room.permit = Some(self.logs.take_permit(&self.rooms, caller, term).await?);
        }

        let mut bot_events = Vec::new();
        if let Some(setup) = new.bot {
            let mut bot = self.bots.seat(&setup, new.settings.variant)?;
            let first_choice = bot.first_choice(caller).await?;
            bot_events.push(RoomEvent::BotSeated(setup));
            bot_events.push(RoomEvent::Game(first_choice.event(1)));
            room.bot = Some(Arc::new(Mutex::new(Some(bot))));
        }

        let is_full = opening.join_policy == JoinPolicy::None;
        let mut entry = seating;
        entry.events.insert(0, RoomEvent::Opened(opening));
        if is_full {
            // The time is read again, so that the player's first turn is not shortened by however
            // long a bot took to set up.
            let starting = room.entry_for(Command::StartClock, replica.clock.now());
            entry.events.extend(starting.events);
        }
        entry.events.extend(bot_events);
        self.logs.create(new.id, room, entry).await
    }

    /// Decides and stores a throw or a resignation, whether it came on a stream or not.
    pub(crate) async fn act(
        &self,
        live: &LiveMatch,
        actor: Actor,
        action: Action,
        caller: Caller,
    ) -> Result<(), ActionError> {
        retrying(|| self.try_to_act(live, actor, action, caller)).await
    }

    /// Makes one attempt to decide and store a player's action. It fails with `LostRace` if the
    /// match changed in a way that calls for another attempt.
    ///
    /// If the action finishes a round against a bot, the bot's next throw is stored in the same log
    /// entry. So that throw is fixed before the player's can arrive, even if a server dies.
    async fn try_to_act(
        &self,
        live: &LiveMatch,
        actor: Actor,
        action: Action,
        caller: Caller,
    ) -> Result<(), ActionError> {
        // The log is locked while an entry is decided. So the bot thinks beforehand, about the
        // round that this action is expected to complete.
        let expected_round = expected_round(&live.state(), actor, action);
        let mut bots_answer = None;
        if let Some(round) = expected_round {
            // The future is boxed so that matches between people do not carry its size.
            bots_answer = Some(Box::pin(self.ask_bot(live, round, caller)).await?);
        }
        let decide = move |room: &Room, now| {
            let Some(mut entry) = rules::decide(room, actor, action, now)? else {
                return Ok(None);
            };
            if let Some(round) = rules::round_to_answer(room, &entry) {
                let Some(choice) = bots_answer.filter(|_| expected_round == Some(round)) else {
                    return Err(AppendError::LostRace.into());
                };
                let thrown = choice.event(round.number + 1);
                entry.events.push(RoomEvent::Game(thrown));
            }
            Ok(Some(entry))
        };
        self.logs.change(live, decide).await
    }

    /// The bot's next choice, which it makes after seeing the finished `round`.
    ///
    /// The bot is locked while it thinks, so it does that on a task of its own, which a stalled
    /// caller cannot hold up. If the caller gives up while the bot catches up on a long match, the
    /// work goes on, and the caller's next try finds it done.
    async fn ask_bot(
        &self,
        live: &LiveMatch,
        round: RoundToAnswer,
        caller: Caller,
    ) -> Result<Choice, AppendError> {
        // A match drops its bot when it ends, so a missing bot means that the action must be
        // decided again.
        let shared_bot = live.state().bot.clone().ok_or(AppendError::LostRace)?;
        let pool = self.bots.clone();
        let live = live.clone();
        let meter = Meter::current();
        let thinking = locked_on_own_task(shared_bot, move |mut kept_bot| {
            meter.run(async move { answer_round(&mut kept_bot, &pool, &live, round, caller).await })
        });
        thinking.await.ok_or_else(errors::shutting_down)?
    }
}

/// The round that `action` would finish, if the match is against a bot and would go on afterwards.
/// The bot must see that round to choose its next throw.
fn expected_round(room: &Room, actor: Actor, action: Action) -> Option<RoundToAnswer> {
    room.lobby.bot.as_ref()?;
    // Any time will do for this trial of the action, since it only affects the next round's
    // deadline.
    match rules::decide(room, actor, action, Timestamp(0)) {
        Ok(Some(entry)) => rules::round_to_answer(room, &entry),
        Ok(None) | Err(_) => None,
    }
}

/// The choice with which this server's copy of a bot answers `round`. The copy is made if there is
/// none.
async fn answer_round(
    kept_bot: &mut Option<BotSeat>,
    pool: &BotPool,
    live: &LiveMatch,
    round: RoundToAnswer,
    caller: Caller,
) -> Result<Choice, AppendError> {
    if live.state().game.open_round() != round.number {
        return Err(AppendError::LostRace);
    }
    let bot = match kept_bot {
        Some(bot) => bot,
        None => {
            let setup = live.state().lobby.bot.clone();
            let setup = setup.ok_or(AppendError::LostRace)?;
            let variant = live.state().game.settings().variant;
            kept_bot.insert(pool.seat(&setup, variant)?)
        }
    };
    let earlier_rounds = round.number as usize - 1;
    let played = |index| (index < earlier_rounds).then(|| live.state().game.history()[index]);
    Ok(bot.next_choice(caller, played, Some(round.throws)).await?)
}

/// The background task that marks players as away if the server that had their streams has died.
async fn disconnect_dead_servers(logs: Arc<Registry<Room>>) -> Result<Duration, ServiceError> {
    let store = &logs.replica.store;
    let mut wait = INTERVAL;
    let mut first_error = None;
    for server in logs.replica.silent_servers() {
        let ids = store.served_by(server, ORPHANED_MATCHES_PER_RUN).await?;
        if ids.is_empty() {
            store.forget_server(server).await?;
            continue;
        }
        wait = Duration::ZERO;
        let disconnect = move |room: &Room| Some(disconnection(room, server));
        if let Err(error) = logs.append_to_each(ids, disconnect).await {
            first_error.get_or_insert(error);
        }
    }
    match first_error {
        Some(error) => Err(error),
        None => Ok(wait),
    }
}

/// The log entry that disconnects the seats whose streams were on the dead `server`. It is worth
/// appending even if it is empty, because that rewrites the database's note of which servers the
/// match's players are on, so the match is not found under `server` again.
fn disconnection(room: &Room, server: ServerId) -> Entry<Room> {
    let mut entry = Entry::empty();
    for seat in SEATS {
        if !room.lobby.is_over() && room.lobby.server_of(seat) == Some(server) {
            entry.events.push(RoomEvent::Disconnected { seat });
        }
    }
    entry
}

/// Adds the match's id to the current call's tracing span, so that it appears in the server's log.
pub(crate) fn record_match_id(live: &LiveMatch) {
    Span::current().record("match_id", field::display(live.id));
}
