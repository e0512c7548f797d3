//! The matches that this server is following, and the one way to change them.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use rps_core::game::{Seat, Timestamp};
use tokio::{
    sync::{self, Notify, watch},
    time::Instant,
};
use tokio_util::sync::CancellationToken;
use tonic::Status;

use super::{
    pulse::{Outage, Pulse},
    room::{Fact, Line, Opening, Room},
    secrets, sweeper,
};
use crate::{
    Config,
    allowance::Allowance,
    errors,
    gate::Caller,
    handlers::State,
    limits::Quota,
    metrics::Metrics,
    records::Identity,
    store::{Append, Beat, Grown, Key, Listed, MatchId, Record, ServerId, Store, Stored},
    token::Token,
};

const ENTRIES_PER_READ: u32 = 1000;
/// Each lost race means that someone else made progress, so a few are enough.
const MOST_ATTEMPTS: usize = 20;
/// Calls without a stream would otherwise fold the whole log every time.
const KEEP_UNUSED: Duration = Duration::from_secs(20);

pub(crate) struct Hub {
    pub(crate) config: Arc<Config>,
    pub(super) metrics: Arc<Metrics>,
    rooms: Quota,
    pub(crate) store: Box<dyn Store>,
    pub(super) server: ServerId,
    /// Spent after the look-up, so that guesses made at once cannot all slip in.
    pub(super) guesses: Allowance,
    pub(crate) signups: Allowance,
    /// Strangers are paired one at a time here. Between servers, the unique key does it.
    pub(super) pairing: sync::Mutex<()>,
    pulse: Pulse,
    followed: Mutex<HashMap<MatchId, (Arc<Followed>, Instant)>>,
    pub(super) sweep_soon: Arc<Notify>,
    pub(super) closed: CancellationToken,
}

/// A match's state as far as this server has read its log.
pub(super) struct Followed {
    pub(super) id: MatchId,
    pub(super) room: watch::Sender<Room>,
    /// Held while reading or appending, so that this server does not race itself.
    turn: sync::Mutex<()>,
}

/// The next entry of a log.
#[derive(Default)]
pub(super) struct Entry {
    pub(super) facts: Vec<Fact>,
    pub(super) tokens: Vec<(Seat, Token)>,
}

impl Entry {
    /// None if there is nothing to write.
    pub(super) fn of(facts: Vec<Fact>) -> Option<Self> {
        (!facts.is_empty()).then(|| Self { facts, tokens: Vec::new() })
    }
}

/// Why a change was not made.
pub(super) enum Setback {
    /// A code, queue or token was taken meanwhile, or the match is gone. Start again.
    LostRace,
    Refused(Status),
}

impl<E: Into<Status>> From<E> for Setback {
    fn from(error: E) -> Self {
        Self::Refused(error.into())
    }
}

impl Setback {
    pub(super) fn into_status(self) -> Status {
        match self {
            Self::LostRace => errors::storage("the match kept changing"),
            Self::Refused(status) => status,
        }
    }
}

/// Starts `attempt` again for as long as it loses races, within reason.
pub(super) async fn retrying<T, F: Future<Output = Result<T, Setback>>>(
    mut attempt: impl FnMut() -> F,
) -> Result<T, Status> {
    for _ in 1..MOST_ATTEMPTS {
        match attempt().await {
            Err(Setback::LostRace) => {}
            result => return result.map_err(Setback::into_status),
        }
    }
    attempt().await.map_err(Setback::into_status)
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Drop for Hub {
    fn drop(&mut self) {
        self.closed.cancel();
    }
}

impl Hub {
    pub(crate) async fn start(store: Box<dyn Store>, state: &State) -> Stored<Arc<Self>> {
        let server = rand::random();
        let now = store.beat(server).await?.now;
        let hub = Arc::new(Self {
            guesses: Allowance::new(state.config.max_wrong_codes, errors::too_many_guesses),
            signups: Allowance::new(state.config.max_signups, errors::too_many_signups),
            config: state.config.clone(),
            metrics: state.metrics.clone(),
            rooms: state.limits.rooms.clone(),
            store,
            server,
            pairing: sync::Mutex::default(),
            pulse: Pulse::new(now),
            followed: Mutex::default(),
            sweep_soon: Arc::default(),
            closed: CancellationToken::new(),
        });
        hub.metrics.storage_up.set(1);
        sweeper::spawn(&hub);
        Ok(hub)
    }

    pub(crate) async fn close(&self) {
        self.closed.cancel();
        self.store.close().await;
    }

    /// Service time.
    pub(super) fn now(&self) -> Timestamp {
        self.pulse.now()
    }

    pub(super) async fn beat(&self) -> Stored<Beat> {
        let beat = self.store.beat(self.server).await;
        self.metrics.storage_up.set(beat.is_ok().into());
        self.pulse.note(beat.as_ref().map(|beat| beat.now).map_err(Clone::clone));
        beat
    }

    /// To be awaited before deciding anything by [`Hub::now`].
    pub(super) async fn know_the_time(&self) -> Result<(), Status> {
        self.pulse.become_current(|| self.sweep_soon.notify_one()).await
    }

    pub(crate) fn outages(&self) -> watch::Receiver<Outage> {
        self.pulse.outages()
    }

    pub(crate) fn is_down(&self) -> bool {
        self.pulse.is_down()
    }

    pub(super) fn new_line(&self) -> Line {
        Line { server: self.server, stream: rand::random() }
    }

    pub(super) async fn find_seat(&self, token: &Token) -> Result<Option<(Arc<Followed>, Seat)>, Status> {
        let Some((id, seat)) = self.store.find_seat(token.hash()).await? else { return Ok(None) };
        Ok(self.follow(id).await?.map(|followed| (followed, seat)))
    }

    pub(super) async fn find(&self, key: Key<'_>) -> Result<Option<Arc<Followed>>, Status> {
        match self.store.find(key).await? {
            Some(id) => self.follow(id).await,
            None => Ok(None),
        }
    }

    pub(super) async fn find_watched(&self, typed: &str, caller: Caller) -> Result<Arc<Followed>, Status> {
        let found = self.find(Key::WatchCode(&secrets::read_code(typed))).await?;
        self.guesses.spend(caller, found.is_none())?;
        found.ok_or_else(|| errors::unknown_code("watch_code", typed, secrets::WATCH_CODE_LENGTH))
    }

    /// The match, read to the end of its log.
    pub(super) async fn follow(&self, id: MatchId) -> Result<Option<Arc<Followed>>, Status> {
        let known = locked(&self.followed).get_mut(&id).map(|(followed, used)| {
            *used = Instant::now();
            followed.clone()
        });
        let followed = match known {
            Some(followed) => followed,
            None => {
                let Some(first) = self.store.read(id, 0, 1).await?.pop() else { return Ok(None) };
                let facts = self.parse(id, &first).await?;
                let Some(Fact::Opened(opening)) = facts.first() else { return Err(errors::damaged_match()) };
                self.remember(id, Room::new(opening.clone()), &facts)
            }
        };
        self.catch_up(&followed, u32::MAX).await?;
        Ok(Some(followed))
    }

    /// A finished match that has no record, because only guests played it.
    pub(crate) async fn replay_from_log(&self, id: MatchId) -> Result<Option<(Listed, Record)>, Status> {
        let Some(followed) = self.follow(id).await? else { return Ok(None) };
        let room = followed.room.borrow();
        let record = room.record_after(id, &[]).filter(|record| !record.summary.is_worth_keeping());
        Ok(record.map(|record| {
            let account_names = room.lobby.players.clone().map(|player| Some(player.name));
            let summary = record.summary.clone();
            (Listed { id, summary, finished_unix_millis: None, account_names, rating_change: None }, record)
        }))
    }

    async fn parse(&self, id: MatchId, entry: &str) -> Result<Vec<Fact>, Status> {
        let mut facts: Vec<Fact> = serde_json::from_str(entry).map_err(|error| {
            // The error's own text could quote a hidden throw.
            tracing::error!(match_id = %id, column = error.column(), "a stored entry cannot be read");
            errors::damaged_match()
        })?;
        for fact in &mut facts {
            if let Fact::SignedIn { player, name, .. } = fact {
                *name = Identity::name_of(self, *player).await?;
            }
        }
        Ok(facts)
    }

    fn remember(&self, id: MatchId, mut room: Room, first_entry: &[Fact]) -> Arc<Followed> {
        room.apply_entry(first_entry);
        let new = Arc::new(Followed { id, room: watch::Sender::new(room), turn: sync::Mutex::default() });
        locked(&self.followed).entry(id).or_insert((new, Instant::now())).0.clone()
    }

    pub(super) fn forget(&self, id: MatchId) {
        locked(&self.followed).remove(&id);
    }

    /// Lets go of the matches that nobody has used lately, and returns those whose news matters
    /// here: they have streams, or count against a caller.
    pub(super) fn attended(&self) -> Vec<Arc<Followed>> {
        let mut attended = Vec::new();
        locked(&self.followed).retain(|_, (followed, used)| {
            let room = followed.room.borrow();
            if followed.room.receiver_count() > 0 || room.permit.is_some() {
                attended.push(followed.clone());
            }
            Arc::strong_count(followed) > 1 || (used.elapsed() < KEEP_UNUSED && !room.lobby.is_over())
        });
        attended
    }

    /// The match that another server has added to, if that is news here.
    pub(super) fn behind_on(&self, Grown { id, entries }: Grown) -> Option<Arc<Followed>> {
        let followed = locked(&self.followed).get(&id)?.0.clone();
        let is_behind = followed.room.borrow().entries < entries;
        is_behind.then_some(followed)
    }

    /// Reads on, unless this server has that many entries by the time it gets its turn.
    pub(super) async fn catch_up(&self, followed: &Followed, entries: u32) -> Result<(), Status> {
        let _turn = followed.turn.lock().await;
        if followed.room.borrow().entries >= entries {
            return Ok(());
        }
        self.read_on(followed).await.map(drop)
    }

    /// Returns whether there was anything new.
    async fn read_on(&self, followed: &Followed) -> Result<bool, Status> {
        let before = followed.room.borrow().entries;
        loop {
            let from = followed.room.borrow().entries;
            let entries = self.store.read(followed.id, from, ENTRIES_PER_READ).await?;
            for entry in &entries {
                let facts = self.parse(followed.id, entry).await?;
                followed.room.send_modify(|room| room.apply_entry(&facts));
            }
            if entries.len() < ENTRIES_PER_READ as usize {
                return Ok(followed.room.borrow().entries > before);
            }
        }
    }

    /// Writes a match's first entry: its opening, and what `rest` adds to it.
    pub(super) async fn create(
        &self,
        id: MatchId,
        opening: Opening,
        caller: Caller,
        rest: impl FnOnce(&Room) -> Entry,
    ) -> Result<Arc<Followed>, Setback> {
        let mut room = Room::new(opening.clone());
        room.permit = Some(self.rooms.take(caller)?);
        let mut entry = rest(&room);
        entry.facts.insert(0, Fact::Opened(opening));
        if !self.append(prepare(id, &room, &entry, self.now())).await? {
            return Err(Setback::LostRace);
        }
        Ok(self.remember(id, room, &entry.facts))
    }

    /// Appends what `decide` makes of the match, deciding again if another server got in first.
    /// Nobody is told of an entry until it is durable.
    pub(super) async fn change<E>(
        &self,
        followed: &Followed,
        decide: impl Fn(&Room, Timestamp) -> Result<Option<Entry>, E>,
    ) -> Result<Result<(), E>, Setback> {
        let _turn = followed.turn.lock().await;
        self.know_the_time().await?;
        for _ in 0..MOST_ATTEMPTS {
            let (append, entry) = {
                let (room, now) = (followed.room.borrow(), self.now());
                match decide(&room, now) {
                    Ok(Some(entry)) => (prepare(followed.id, &room, &entry, now), entry),
                    nothing_to_write => return Ok(nothing_to_write.map(drop)),
                }
            };
            if self.append(append).await? {
                followed.room.send_modify(|room| room.apply_entry(&entry.facts));
                entry
                    .facts
                    .iter()
                    .filter_map(Fact::game_event)
                    .for_each(|event| self.metrics.between_people.count(event));
                return Ok(Ok(()));
            }
            if !self.read_on(followed).await? {
                break;
            }
        }
        Err(Setback::LostRace)
    }

    /// A change that nothing can refuse.
    pub(super) async fn record(
        &self,
        followed: &Followed,
        decide: impl Fn(&Room, Timestamp) -> Option<Entry>,
    ) -> Result<(), Status> {
        self.change(followed, |room, now| Ok(decide(room, now))).await.map_err(Setback::into_status)?
    }

    async fn append(&self, append: Append) -> Stored<bool> {
        let due = append.index.as_ref().and_then(|index| index.due);
        let began = Instant::now();
        let appended = self.store.append(append).await?;
        self.metrics.storage_append_seconds.observe(began.elapsed().as_secs_f64());
        if due.is_some_and(|due| due.since(self.now()) < sweeper::INTERVAL) {
            self.sweep_soon.notify_one();
        }
        Ok(appended)
    }
}

fn prepare(id: MatchId, room: &Room, entry: &Entry, now: Timestamp) -> Append {
    Append {
        id,
        number: room.entries,
        facts: serde_json::to_string(&entry.facts).expect("facts are plain data"),
        index: room.index_after(&entry.facts, now),
        tokens: entry.tokens.iter().map(|(seat, token)| (*seat, token.hash())).collect(),
        record: match room.game.is_over() {
            true => None,
            false => {
                room.record_after(id, &entry.facts).filter(|record| record.summary.is_worth_keeping()).map(Box::new)
            }
        },
    }
}
