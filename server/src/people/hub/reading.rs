//! Finding matches, and reading their logs into rooms.

use std::{sync::Arc, time::Duration};

use rps_core::game::Seat;
use tokio::{
    sync::{self, watch},
    time::Instant,
};
use tonic::Status;

use super::{Followed, Hub};
use crate::{
    errors,
    gate::Caller,
    lock::locked,
    people::{
        room::{Fact, Room},
        secrets,
    },
    records::Identity,
    store::{Grown, Key, Listed, MatchId, Record},
    token::Token,
};

const ENTRIES_PER_READ: u32 = 1000;
/// Calls without a stream would otherwise fold the whole log every time.
const KEEP_UNUSED: Duration = Duration::from_secs(20);

impl Hub {
    pub(in crate::people) async fn find_seat(&self, token: &Token) -> Result<Option<(Arc<Followed>, Seat)>, Status> {
        let Some((id, seat)) = self.store.find_seat(token.hash()).await? else { return Ok(None) };
        Ok(self.follow(id).await?.map(|followed| (followed, seat)))
    }

    pub(in crate::people) async fn find(&self, key: Key<'_>) -> Result<Option<Arc<Followed>>, Status> {
        match self.store.find(key).await? {
            Some(id) => self.follow(id).await,
            None => Ok(None),
        }
    }

    pub(in crate::people) async fn find_watched(&self, typed: &str, caller: Caller) -> Result<Arc<Followed>, Status> {
        let found = self.find(Key::WatchCode(&secrets::read_code(typed))).await?;
        self.guesses.spend(caller, found.is_none())?;
        found.ok_or_else(|| errors::unknown_code("watch_code", typed, secrets::WATCH_CODE_LENGTH))
    }

    /// The match, read to the end of its log.
    pub(in crate::people) async fn follow(&self, id: MatchId) -> Result<Option<Arc<Followed>>, Status> {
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

    pub(super) fn remember(&self, id: MatchId, mut room: Room, first_entry: &[Fact]) -> Arc<Followed> {
        room.apply_entry(first_entry);
        let new = Arc::new(Followed { id, room: watch::Sender::new(room), turn: sync::Mutex::default() });
        locked(&self.followed).entry(id).or_insert((new, Instant::now())).0.clone()
    }

    pub(in crate::people) fn forget(&self, id: MatchId) {
        locked(&self.followed).remove(&id);
    }

    /// Lets go of the matches that nobody has used lately, and returns those whose news matters
    /// here: they have streams, or count against a caller.
    pub(in crate::people) fn attended(&self) -> Vec<Arc<Followed>> {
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
    pub(in crate::people) fn behind_on(&self, Grown { id, entries }: Grown) -> Option<Arc<Followed>> {
        let followed = locked(&self.followed).get(&id)?.0.clone();
        let is_behind = followed.room.borrow().entries < entries;
        is_behind.then_some(followed)
    }

    /// Reads on, unless this server has that many entries by the time it gets its turn.
    pub(in crate::people) async fn catch_up(&self, followed: &Followed, entries: u32) -> Result<(), Status> {
        let _turn = followed.turn.lock().await;
        if followed.room.borrow().entries >= entries {
            return Ok(());
        }
        self.read_on(followed).await.map(drop)
    }

    /// Returns whether there was anything new.
    pub(super) async fn read_on(&self, followed: &Followed) -> Result<bool, Status> {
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
}
