//! A room is the state that a stored match's event log adds up to: the game, and who sits at it.

use std::sync::Arc;

use rps_core::game::{Command, Ending, Event, FinishReason, Match, Score, Seat, Timestamp};

use tokio::sync::Mutex;

use crate::{
    accounts::Identity,
    admission::{Permit, derive},
    event_log::{Entry, Fold, LiveLog},
    matches::{
        bots::{self, BotSeat},
        brain::BOT_SEAT,
    },
    metrics::Metrics,
    store::{
        Index, LogId, LogKind, LogPhase, MATCH_LOG, PlayerId, Record, ServerId, Side, Store,
        StoreResult, Summary,
        format::{BotSetup, Closing, JoinPolicy, Opening, RoomEvent, StreamId, queue_key},
    },
};

pub(crate) type LiveMatch = Arc<LiveLog<Room>>;

/// This server's copy of a match's bot, which is None until a throw needs it. The log holds the
/// bot's setup and the throws, so each server that is sent a throw can make its own copy.
pub(super) type SharedBot = Arc<Mutex<Option<BotSeat>>>;

pub(super) const SEATS: [Seat; 2] = [Seat::One, Seat::Two];

/// The event that puts a guest or an account into `seat`.
pub(super) fn seated(seat: Seat, identity: Identity) -> RoomEvent {
    let name = identity.name;
    match identity.player {
        Some(player) => RoomEvent::SignedIn { seat, player, name },
        None => RoomEvent::Seated { seat, name },
    }
}

/// Whether a seat's player is connected.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Presence {
    /// The seat has never had a stream. Its player may be using unary calls such as `SubmitThrow`,
    /// and so is not shown as away.
    #[default]
    NeverStreamed,
    On(StreamId),
    Away,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Phase {
    /// The second seat is still empty.
    Waiting,
    Playing,
    Finished,
    /// The room ended before its match began.
    Closed(Closing),
}

/// Everything about a stored match but its rounds: its terms, phase, players and connections. It is
/// small, so it can be copied to see what events would do to it before they are stored.
#[derive(Clone)]
pub(crate) struct Lobby {
    pub(crate) opening: Opening,
    pub(crate) phase: Phase,
    pub(crate) players: [Identity; 2],
    pub(crate) bot: Option<BotSetup>,
    pub(crate) presence: [Presence; 2],
    /// How many streams each seat has had.
    pub(super) connections: [u32; 2],
    /// How many times a person has been seated. An account is seated again when its name changes.
    seatings: u32,
    /// When the room expires if it is waiting, or when the open round's time runs out.
    deadline: Timestamp,
}

impl Lobby {
    fn apply(&mut self, event: &RoomEvent) {
        match event {
            RoomEvent::Seated { seat, name } => self.seat(*seat, name, None),
            RoomEvent::SignedIn { seat, player, name } => self.seat(*seat, name, Some(*player)),
            RoomEvent::BotSeated(setup) => {
                self.players[BOT_SEAT.index()] = Identity::guest(bots::shown_name(setup));
                self.bot = Some(setup.clone());
            }
            RoomEvent::Connected { seat, stream } => {
                self.presence[seat.index()] = Presence::On(*stream);
                self.connections[seat.index()] += 1;
            }
            RoomEvent::Disconnected { seat } => self.presence[seat.index()] = Presence::Away,
            RoomEvent::Closed(closing) => self.phase = Phase::Closed(*closing),
            RoomEvent::Game(Event::ClockSet(deadline)) => {
                self.phase = Phase::Playing;
                self.deadline = *deadline;
            }
            RoomEvent::Game(Event::Finished(_)) => self.phase = Phase::Finished,
            RoomEvent::Opened(_) | RoomEvent::Game(_) => {}
        }
    }

    fn seat(&mut self, seat: Seat, name: &str, player: Option<PlayerId>) {
        let name = name.to_owned();
        self.players[seat.index()] = Identity { name, player };
        self.seatings += 1;
    }

    pub(crate) fn is_over(&self) -> bool {
        matches!(self.phase, Phase::Finished | Phase::Closed(_))
    }

    pub(crate) fn is_away(&self, seat: Seat) -> bool {
        self.presence[seat.index()] == Presence::Away
    }

    /// Whether `stream` is the one that may act for `seat`. No stream may once the room is over.
    pub(crate) fn is_held_by(&self, seat: Seat, stream: StreamId) -> bool {
        !self.is_over() && self.presence[seat.index()] == Presence::On(stream)
    }

    /// The server that has the seat's stream, if it has one.
    pub(super) fn server_of(&self, seat: Seat) -> Option<ServerId> {
        match self.presence[seat.index()] {
            Presence::On(stream) => Some(stream.server),
            Presence::NeverStreamed | Presence::Away => None,
        }
    }

    /// The seats in which an account sits. It has both if it plays itself.
    pub(super) fn seats_of(&self, account: PlayerId) -> Vec<Seat> {
        let is_own = |seat: &Seat| self.players[seat.index()].player == Some(account);
        SEATS.into_iter().filter(is_own).collect()
    }

    fn waits_for_stranger(&self) -> bool {
        self.phase == Phase::Waiting && self.opening.join_policy == JoinPolicy::Queue
    }

    /// Whether the room is waiting in the quick-match queue for a stranger. It is in the queue only
    /// while its player's stream is connected.
    pub(super) fn is_queued(&self) -> bool {
        self.waits_for_stranger() && !self.is_away(Seat::One)
    }

    /// Whether the room dropped out of the quick-match queue when its stream ended.
    pub(super) fn has_left_queue(&self) -> bool {
        self.waits_for_stranger() && self.is_away(Seat::One)
    }

    /// The code with which a friend can take the second seat, for as long as that is free.
    pub(crate) fn join_code(&self) -> Option<&str> {
        match &self.opening.join_policy {
            JoinPolicy::Code(code) if self.phase == Phase::Waiting => Some(code),
            _ => None,
        }
    }

    /// Whether this room is a rematch that was offered to whoever had `seat` in the match before.
    pub(crate) fn was_offered_to(&self, seat: Seat) -> bool {
        self.opening.join_policy == JoinPolicy::Rematch(seat.other())
    }

    /// The columns by which the database finds this match's log: its codes, its quick-match queue,
    /// its deadline or finishing time, its players' servers and its tournament.
    fn index(&self, now: Timestamp) -> Index {
        let phase = if self.is_over() {
            LogPhase::Finished(now)
        } else {
            LogPhase::Due(self.deadline)
        };
        Index {
            watch_code: self.opening.watch_code.clone(),
            join_code: self.join_code().map(str::to_owned),
            queue: self.is_queued().then(|| queue_key(self.opening.settings)),
            phase,
            servers: SEATS.map(|seat| self.server_of(seat)),
            parent: self.opening.tournament,
        }
    }
}

/// Who is looking at a match. The two players and the watchers see different things, so each has
/// its own version number.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Audience {
    Player(Seat),
    Watchers,
}

impl Audience {
    /// The audiences, in the order of [`Room::versions`].
    const ALL: [Self; 3] = [
        Self::Player(Seat::One),
        Self::Player(Seat::Two),
        Self::Watchers,
    ];
}

/// A summary of what one player, or the watchers, can see of a match. Comparing it before and after
/// a log entry tells whether their version number must rise.
#[derive(PartialEq)]
struct Outline {
    phase: Phase,
    events: usize,
    seatings: u32,
    shown_away: [bool; 2],
}

pub(crate) struct Room {
    id: LogId,
    pub(crate) lobby: Lobby,
    pub(crate) game: Match,
    /// The game's events that players are told of, in order.
    pub(crate) events: Vec<Event>,
    /// The position in `events` of each round that has been played.
    pub(crate) round_positions: Vec<usize>,
    /// The match's version for each [`Audience`], which is how many log entries have changed what
    /// that audience sees.
    versions: [u32; 3],
    /// The room's share of `--max-rooms`, on the server that made it. A room that waited gives it
    /// back when its second player comes. A match that began with both seats filled keeps it to the
    /// end.
    pub(super) permit: Option<Permit>,
    /// This server's copy of the bot, while a match against one is being played.
    pub(super) bot: Option<SharedBot>,
}

impl Room {
    /// A room as it is before its first entry.
    pub(super) fn new(id: LogId, opening: Opening) -> Self {
        let game = Match::new(opening.settings);
        let lobby = Lobby {
            deadline: opening.expires,
            opening,
            phase: Phase::Waiting,
            players: Default::default(),
            bot: None,
            presence: Default::default(),
            connections: [0; 2],
            seatings: 0,
        };
        Self {
            id,
            lobby,
            game,
            events: Vec::new(),
            round_positions: Vec::new(),
            versions: [0; 3],
            permit: None,
            bot: None,
        }
    }

    pub(crate) fn version(&self, audience: Audience) -> u32 {
        match audience {
            Audience::Player(seat) => self.versions[seat.index()],
            Audience::Watchers => self.versions[2],
        }
    }

    /// The id that this match's rematch has or will have. Both players arrive at the same id, which
    /// is why a match has at most one rematch. A match stored in database format 1 lacks that id,
    /// so it is derived from the match's own.
    pub(crate) fn rematch_id(&self) -> LogId {
        match self.lobby.opening.rematch {
            Some(id) => id,
            None => LogId(derive("rematch of", &self.id.0)),
        }
    }

    /// The score from seat one's side.
    pub(super) fn score(&self) -> Score {
        let last_position = self.round_positions.last();
        match last_position.map(|&position| self.events[position]) {
            Some(Event::RoundPlayed(round)) => round.score,
            _ => Score::default(),
        }
    }

    /// The ending from seat one's side, once there is one.
    pub(super) fn ending(&self) -> Option<Ending> {
        ending_in(&self.events)
    }

    /// The position in `events` at which the open round's events begin.
    pub(crate) fn open_round_start(&self) -> usize {
        self.round_positions.last().map_or(0, |last| last + 1)
    }

    /// The log entry for any command but a throw. The game rejects only throws, so this cannot
    /// fail.
    pub(super) fn entry_for(&self, command: Command, now: Timestamp) -> Entry<Self> {
        self.entry_of(self.game.decide(command, now).unwrap_or_default())
    }

    /// The entry that stores `events`. If they end the match, it carries the match's record too.
    pub(super) fn entry_of(&self, events: Vec<Event>) -> Entry<Self> {
        let record = ending_in(&events)
            .map(|ending| self.record(&events, ending))
            .filter(|record| self.is_recorded(record));
        Entry {
            events: events.into_iter().map(RoomEvent::Game).collect(),
            tokens: Vec::new(),
            record: record.map(Box::new),
        }
    }

    /// Whether this finished match, summed up in `record`, goes into its players' histories.
    pub(super) fn is_recorded(&self, record: &Record) -> bool {
        if !record.summary.is_worth_keeping() {
            return false;
        }
        let Some(bot) = &self.lobby.bot else {
            return true;
        };
        // Opening a match against a bot and never throwing is no loss.
        let never_began =
            record.throws.is_empty() && record.summary.ending.reason == FinishReason::TimedOut;
        bots::is_recorded(&bot.name, bot.seed) && !never_began
    }

    /// The record of the match, if it ends with `ending` after `new_events` have been added.
    pub(super) fn record(&self, new_events: &[Event], ending: Ending) -> Record {
        let mut throws = self.game.history().to_vec();
        for event in new_events {
            if let Event::RoundPlayed(round) = event {
                throws.push(round.throws);
            }
        }
        let mut sides = self.lobby.players.each_ref().map(Identity::side);
        if let Some(bot) = &self.lobby.bot {
            sides[BOT_SEAT.index()] = Side::Bot(bots::shown_name(bot));
        }
        let summary = Summary {
            sides,
            settings: self.game.settings(),
            ending,
            unrated: self.lobby.opening.unrated,
        };
        Record {
            id: self.id,
            summary,
            throws,
        }
    }

    /// Sums up what `audience` can see of the match, so that a change in it can be noticed.
    fn outline(&self, audience: Audience) -> Outline {
        // A player is never told that they themselves are away.
        let is_shown_away = |seat| self.lobby.is_away(seat) && audience != Audience::Player(seat);
        Outline {
            phase: self.lobby.phase,
            events: self.events.len(),
            seatings: self.lobby.seatings,
            shown_away: SEATS.map(is_shown_away),
        }
    }

    /// Applies an event to the game, and keeps it for sending to players unless it only sets the
    /// clock.
    fn apply_game_event(&mut self, event: &Event) {
        self.game.apply(event);
        if let Event::RoundPlayed(_) = event {
            self.round_positions.push(self.events.len());
        }
        if !matches!(event, Event::ClockSet(_)) {
            self.events.push(*event);
        }
    }
}

fn ending_in(events: &[Event]) -> Option<Ending> {
    match events.last() {
        Some(&Event::Finished(ending)) => Some(ending),
        _ => None,
    }
}

impl Fold for Room {
    const KIND: LogKind = MATCH_LOG;
    type Event = RoomEvent;

    fn initial(id: LogId, first_event: &RoomEvent) -> Option<Self> {
        match first_event {
            RoomEvent::Opened(opening) => Some(Self::new(id, opening.clone())),
            _ => None,
        }
    }

    fn apply(&mut self, events: &[RoomEvent]) {
        let outlines_before = Audience::ALL.map(|audience| self.outline(audience));
        for event in events {
            self.lobby.apply(event);
            if let RoomEvent::Game(event) = event {
                self.apply_game_event(event);
            }
        }
        for (index, audience) in Audience::ALL.into_iter().enumerate() {
            let is_first_entry = self.versions[index] == 0;
            if is_first_entry || self.outline(audience) != outlines_before[index] {
                self.versions[index] += 1;
            }
        }

        let has_been_joined = self.lobby.phase == Phase::Playing
            && self.lobby.opening.join_policy != JoinPolicy::None;
        if has_been_joined || self.is_over() {
            self.permit = None;
        }
        if self.is_over() {
            self.bot = None;
        } else if self.lobby.bot.is_some() {
            self.bot.get_or_insert_default();
        }
    }

    fn index_after(&self, events: &[RoomEvent], now: Timestamp) -> Index {
        if events.is_empty() {
            return self.lobby.index(now);
        }
        let mut lobby = self.lobby.clone();
        for event in events {
            lobby.apply(event);
        }
        lobby.index(now)
    }

    fn overdue(&self, now: Timestamp) -> Entry<Self> {
        if self.lobby.phase == Phase::Waiting && now >= self.lobby.deadline {
            return Entry::new(vec![RoomEvent::Closed(Closing::Expired)]);
        }
        self.entry_for(Command::CheckClock, now)
    }

    fn is_over(&self) -> bool {
        self.lobby.is_over()
    }

    fn permit(&self) -> Option<&Permit> {
        self.permit.as_ref()
    }

    fn is_unused(&self) -> bool {
        let is_unused_seat = |&seat: &Seat| {
            let is_bot = seat == BOT_SEAT && self.lobby.bot.is_some();
            let has_thrown = self.game.next_round(seat) > 1;
            is_bot || (!has_thrown && self.lobby.server_of(seat).is_none())
        };
        !self.is_over() && SEATS.iter().all(is_unused_seat)
    }

    fn giving_way(&self, now: Timestamp) -> Entry<Self> {
        if self.lobby.phase == Phase::Waiting {
            return Entry::new(vec![RoomEvent::Closed(Closing::Left)]);
        }
        Entry {
            record: None,
            ..self.entry_for(Command::Abort(Seat::One), now)
        }
    }

    fn account_in(event: &RoomEvent) -> Option<PlayerId> {
        match event {
            RoomEvent::SignedIn { player, .. } => Some(*player),
            _ => None,
        }
    }

    async fn look_up_names(events: &mut [RoomEvent], store: &dyn Store) -> StoreResult<()> {
        for event in events {
            if let RoomEvent::SignedIn { player, name, .. } = event {
                *name = Identity::name_of(store, *player).await?;
            }
        }
        Ok(())
    }

    fn count(&self, events: &[RoomEvent], metrics: &Metrics) {
        let counters = match self.lobby.bot {
            Some(_) => &metrics.against_bots,
            None => &metrics.between_people,
        };
        for event in events.iter().filter_map(RoomEvent::game_event) {
            counters.count(event);
        }
    }
}
