//! The ways in which a stream gets a seat: against a bot, by hosting, by joining, from the
//! quick-match queue, in a rematch, and by resuming. A stream that ends is disconnected from its
//! seat here too.

use std::{sync::Arc, time::Duration};

use rps_core::game::{Command, Seat, Settings};
use tokio::time::sleep;

use super::{
    codes,
    registry::{MatchRegistry, NewMatch},
    room::{LiveMatch, Lobby, Phase, Room, seated},
};
use crate::{
    accounts::Identity,
    admission::{Caller, Token, for_everyone},
    errors::{self, ErrorKind, ServiceError},
    event_log::{AppendError, Entry, Registry, retrying},
    matches::bots,
    store::{
        Key, Role,
        format::{BotSetup, JoinPolicy, RoomEvent, StreamId, queue_key},
    },
};

/// Each time that a seat is resumed adds to the match's event log. To bound the log, a seat may be
/// resumed only this many times, plus [`CONNECTIONS_PER_ROUND`] for each round.
const BASE_CONNECTIONS: u32 = 1000;
const CONNECTIONS_PER_ROUND: u32 = 10;

/// How many times a server tries to store that a player's stream has ended.
const DISCONNECT_ATTEMPTS: usize = 60;
const DISCONNECT_RETRY_PAUSE: Duration = Duration::from_secs(1);

/// A stream's request for a seat.
pub(crate) struct SeatRequest {
    pub(crate) way_in: WayIn,
    pub(crate) caller: Caller,
    /// The token of the caller's account, if it is signed in.
    pub(crate) player_token: Option<Token>,
    pub(crate) guest_name: String,
    /// The token of the seat to resume, or for a new seat to have. With None, a new seat gets a
    /// random one.
    pub(crate) seat_token: Option<Token>,
}

/// How a stream asks to be seated.
pub(crate) enum WayIn {
    Bot(AskedSettings, BotSetup),
    Host(AskedSettings),
    Join { code: String },
    Quick(AskedSettings),
    Rematch { old_token: Token },
    Resume { after_round: u32 },
}

/// The settings of a new match, or why this server does not allow them. That error is returned only
/// if a new seat is needed, so a repeated request gets its seat back even from a server with lower
/// limits than the one that seated it.
type AskedSettings = Result<Settings, ServiceError>;

/// A seat that a stream now holds.
pub(crate) struct Seated {
    pub(crate) live: LiveMatch,
    pub(crate) seat: Seat,
    pub(crate) token: Token,
    pub(crate) stream: StreamId,
    /// The last round that the caller has seen, or None if it is new to the match.
    pub(crate) after_round: Option<u32>,
}

/// Gives a new stream the seat that `request` asks for. If a seat already has the request's seat
/// token, the stream takes that seat over, which makes every request with such a token safe to
/// repeat.
pub(crate) async fn seat(
    registry: &MatchRegistry,
    request: SeatRequest,
) -> Result<Seated, ServiceError> {
    let may_have_seat = request.seat_token.is_some();
    let seating = Seating {
        registry,
        way_in: request.way_in,
        caller: request.caller,
        player_token: request.player_token,
        guest_name: request.guest_name,
        token: request.seat_token.unwrap_or_else(Token::random),
        stream: StreamId {
            server: registry.logs.replica.id,
            stream: rand::random(),
        },
    };
    registry.logs.replica.sync_clock().await?;
    if !may_have_seat {
        return Ok(retrying(|| seating.take_new_seat()).await?);
    }

    // A request to host or join is seldom a repeat, so a new seat is tried first, which saves
    // looking the seat's token up. If it is a repeat after all, that attempt fails, since the
    // database lets a token be stored only once.
    if let WayIn::Host(_) | WayIn::Join { .. } = seating.way_in {
        match seating.take_new_seat().await {
            Ok(seated) => return Ok(seated),
            Err(AppendError::LostRace) => {}
            Err(AppendError::Failed(error)) => {
                if seating.existing_seat().await?.is_none() {
                    return Err(error);
                }
            }
        }
    }
    Ok(retrying(|| seating.resume_or_take_new_seat()).await?)
}

/// A request that is being seated, with the token and the stream that its seat will have.
struct Seating<'a> {
    registry: &'a MatchRegistry,
    way_in: WayIn,
    caller: Caller,
    /// The token of the caller's account, if it is signed in.
    player_token: Option<Token>,
    guest_name: String,
    /// The token of the seat.
    token: Token,
    stream: StreamId,
}

impl Seating<'_> {
    /// The seat that already has this request's seat token, if any. Unless the request only
    /// resumes, it is an error for a tournament's host or entrant to have that token.
    async fn existing_seat(&self) -> Result<Option<(LiveMatch, Seat)>, ServiceError> {
        let registry = self.registry;
        match self.way_in {
            WayIn::Resume { .. } => registry.find_seat(&self.token).await,
            _ => {
                registry
                    .find_seat_or_vacancy(&self.token, "resume_token")
                    .await
            }
        }
    }

    async fn resume_or_take_new_seat(&self) -> Result<Seated, AppendError> {
        match self.existing_seat().await? {
            Some((live, seat)) => self.resume(live, seat).await,
            None => self.take_new_seat().await,
        }
    }

    async fn take_new_seat(&self) -> Result<Seated, AppendError> {
        match &self.way_in {
            WayIn::Bot(settings, bot) => self.challenge_bot(settings.clone()?, bot).await,
            WayIn::Host(settings) => {
                let code = codes::random(codes::JOIN_CODE_LENGTH);
                let new = NewMatch::new(settings.clone()?, JoinPolicy::Code(code));
                self.open(new, self.player().await?).await
            }
            WayIn::Join { code } => self.join(code).await,
            WayIn::Quick(settings) => {
                let settings = settings.clone()?;
                self.pair_with_stranger(settings, self.player().await?)
                    .await
            }
            WayIn::Rematch { old_token } => self.rematch(old_token).await,
            WayIn::Resume { .. } => Err(errors::unknown_token().into()),
        }
    }

    /// Who is to sit in a new seat: the caller's account, or a guest. Resuming does not call this,
    /// because the seat's token is proof enough.
    async fn player(&self) -> Result<Identity, ServiceError> {
        self.account_or_guest(&self.guest_name).await
    }

    async fn account_or_guest(&self, guest_name: &str) -> Result<Identity, ServiceError> {
        let accounts = &self.registry.accounts;
        accounts
            .identify(self.player_token.as_ref(), guest_name)
            .await
    }

    fn seated(&self, live: LiveMatch, seat: Seat) -> Seated {
        Seated {
            live,
            seat,
            token: self.token.clone(),
            stream: self.stream,
            after_round: None,
        }
    }

    /// Fails with `LostRace`, so that the request is tried again, if a seat has this request's seat
    /// token by now. It is called before refusing a seat as taken, because an earlier copy of this
    /// very request may be what took it.
    async fn retry_if_seated(&self) -> Result<(), AppendError> {
        match self.registry.find_seat(&self.token).await? {
            Some(_) => Err(AppendError::LostRace),
            None => Ok(()),
        }
    }

    /// Opens a room with `player` in its first seat.
    async fn open(&self, new: NewMatch, player: Identity) -> Result<Seated, AppendError> {
        let entry = sitting_down(Seat::One, player, &self.token, self.stream);
        let live = self.registry.open(new, entry, self.caller).await?;
        Ok(self.seated(live, Seat::One))
    }

    /// Seats `player` in the second seat and starts the clock, if `is_free` still holds for the
    /// room.
    async fn take_second_seat(
        &self,
        live: LiveMatch,
        player: Identity,
        is_free: fn(&Lobby) -> bool,
    ) -> Result<Seated, AppendError> {
        let token = self.token.clone();
        let stream = self.stream;
        let sit_down = move |room: &Room, now| {
            if !is_free(&room.lobby) {
                return Err(AppendError::LostRace);
            }
            let mut entry = sitting_down(Seat::Two, player.clone(), &token, stream);
            let starting = room.entry_for(Command::StartClock, now);
            entry.events.extend(starting.events);
            Ok(Some(entry))
        };
        self.registry.logs.change(&live, sit_down).await?;
        Ok(self.seated(live, Seat::Two))
    }

    async fn challenge_bot(
        &self,
        settings: Settings,
        bot: &BotSetup,
    ) -> Result<Seated, AppendError> {
        let new = NewMatch {
            bot: Some(bot.clone()),
            ..NewMatch::new(settings, JoinPolicy::None)
        };
        self.open(new, self.player().await?).await
    }

    async fn join(&self, typed: &str) -> Result<Seated, AppendError> {
        let registry = self.registry;
        let player = self.player().await?;
        let code = codes::read(typed);
        let Some(live) = registry.logs.find_to_change(Key::JoinCode(&code)).await? else {
            self.retry_if_seated().await?;
            return Err(registry.refuse_join_code(typed, self.caller).await.into());
        };
        // A caller who has tried too many wrong codes is refused even with a right one, or else the
        // limit would not stop a guesser.
        registry.guesses.spend(self.caller, false)?;
        self.take_second_seat(live, player, is_waiting).await
    }

    /// Joins the stranger who is waiting with the same settings, or else waits for the next one.
    async fn pair_with_stranger(
        &self,
        settings: Settings,
        player: Identity,
    ) -> Result<Seated, AppendError> {
        let _pairing_guard = self.registry.pairing_lock.lock().await;
        let queue = queue_key(settings);
        let waiting = match for_everyone(self.registry.logs.find(Key::Queue(&queue))).await {
            // The waiting room's log is damaged. Reading it has set it aside, which took it out of
            // the quick-match queue, so nobody is waiting now.
            Err(error) if error.kind == ErrorKind::DataLoss => None,
            found => found?,
        };
        match waiting {
            Some(live) => self.take_second_seat(live, player, Lobby::is_queued).await,
            None => {
                self.open(NewMatch::new(settings, JoinPolicy::Queue), player)
                    .await
            }
        }
    }

    /// Offers a rematch of the match that `old_token` had a seat in, or accepts the opponent's
    /// offer.
    async fn rematch(&self, old_token: &Token) -> Result<Seated, AppendError> {
        let found = self.registry.find_seat(old_token).await?;
        let (previous, old_seat) = found.ok_or_else(errors::unknown_token)?;
        if previous.state().lobby.phase != Phase::Finished {
            return Err(errors::no_rematch("the match has not been played to its end").into());
        }
        // In a rematch, a guest keeps the name that they had. An account's token is checked again,
        // since it may have been replaced since the first match.
        let old_player = previous.state().lobby.players[old_seat.index()].clone();
        let player = match old_player.player {
            None => self.account_or_guest(&old_player.name).await?,
            Some(_) => self.player().await?,
        };

        let rematch_id = previous.state().rematch_id();
        let Some(live) = self.registry.logs.read(rematch_id).await? else {
            return self.offer_rematch(&previous, old_seat, player).await;
        };
        let phase = live.state().lobby.phase;
        if phase == Phase::Waiting && live.state().lobby.was_offered_to(old_seat) {
            return self.take_second_seat(live, player, is_waiting).await;
        }
        self.retry_if_seated().await?;
        let cause = match phase {
            Phase::Closed(_) => "the offer was withdrawn or has expired",
            _ => "a match has only one; resume it",
        };
        Err(errors::no_rematch(cause).into())
    }

    /// Opens the room of `previous`'s rematch with `player` in it, for the opponent to join.
    /// `old_seat` is the seat that the player had in `previous`.
    async fn offer_rematch(
        &self,
        previous: &LiveMatch,
        old_seat: Seat,
        player: Identity,
    ) -> Result<Seated, AppendError> {
        let new = rematch_of(&previous.state(), old_seat)?;
        let seated = self.open(new, player).await?;
        // An empty entry in the old match wakes any `GetMatch` that waits on it, on any server. If
        // this fails, such a call still finds the offer when its wait ends.
        let logs = &self.registry.logs;
        _ = logs.append(previous, |_, _| Some(Entry::empty())).await;
        Ok(seated)
    }

    /// Connects this stream to a seat that already exists, in place of any earlier stream. A player
    /// who had dropped out of the quick-match queue is queued again instead.
    async fn resume(&self, live: LiveMatch, seat: Seat) -> Result<Seated, AppendError> {
        if live.state().lobby.has_left_queue() {
            return Ok(self.queue_again(&live).await?);
        }
        let stream = self.stream;
        let connect = move |room: &Room, _| {
            if room.lobby.is_over() {
                return Ok(None);
            }
            if room.lobby.has_left_queue() {
                return Err(AppendError::LostRace);
            }
            let allowed = BASE_CONNECTIONS + CONNECTIONS_PER_ROUND * room.game.open_round();
            if room.lobby.connections[seat.index()] > allowed {
                return Err(errors::too_many_resumes().into());
            }
            let connected = RoomEvent::Connected { seat, stream };
            Ok(Some(Entry::new(vec![connected])))
        };
        self.registry.logs.change(&live, connect).await?;

        let after_round = match self.way_in {
            WayIn::Resume { after_round } => after_round,
            _ => 0,
        };
        Ok(Seated {
            after_round: Some(after_round),
            ..self.seated(live, seat)
        })
    }

    /// Puts a player who dropped out of the quick-match queue back into it. Someone else may be
    /// waiting there by now, so the old room is deleted, and its token is used for the new seat.
    async fn queue_again(&self, old: &LiveMatch) -> Result<Seated, ServiceError> {
        let settings = old.state().lobby.opening.settings;
        let player = old.state().lobby.players[Seat::One.index()].clone();
        self.registry.logs.delete(old.id).await?;
        Ok(retrying(|| self.pair_with_stranger(settings, player.clone())).await?)
    }
}

/// The entry in which `player` takes `seat` on `stream`.
fn sitting_down(seat: Seat, player: Identity, token: &Token, stream: StreamId) -> Entry<Room> {
    Entry {
        events: vec![seated(seat, player), RoomEvent::Connected { seat, stream }],
        tokens: vec![(Role::Player(seat), token.hash())],
        record: None,
    }
}

fn is_waiting(lobby: &Lobby) -> bool {
    lobby.phase == Phase::Waiting
}

/// The rematch that the player in seat `asker` of `previous` opens. A bot accepts at once.
fn rematch_of(previous: &Room, asker: Seat) -> Result<NewMatch, ServiceError> {
    let settings = previous.lobby.opening.settings;
    let mut new = NewMatch {
        id: previous.rematch_id(),
        unrated: previous.lobby.opening.unrated,
        ..NewMatch::new(settings, JoinPolicy::Rematch(asker))
    };
    if let Some(bot) = previous.lobby.bot.clone() {
        let played = previous.game.history();
        new.bot = Some(bots::rematch_setup(bot, settings.variant, played)?);
        new.join_policy = JoinPolicy::None;
    }
    Ok(new)
}

/// Stores that `stream` has left `seat`, unless another stream has taken the seat over. If the
/// write fails, it is tried again for a while, since no caller is left to repeat it.
pub(crate) async fn disconnect(
    logs: Arc<Registry<Room>>,
    live: LiveMatch,
    seat: Seat,
    stream: StreamId,
) {
    let decide = move |room: &Room, _| {
        let is_held = room.lobby.is_held_by(seat, stream);
        is_held.then(|| Entry::new(vec![RoomEvent::Disconnected { seat }]))
    };
    for _ in 0..DISCONNECT_ATTEMPTS {
        if logs.replica.is_closed() || logs.append(&live, decide).await.is_ok() {
            return;
        }
        sleep(DISCONNECT_RETRY_PAUSE).await;
    }
}
