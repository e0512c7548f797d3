//! The one way to change a match: decide, append, and decide again after a lost race.

use std::sync::Arc;

use rps_core::game::{Seat, Timestamp};
use tokio::time::Instant;
use tonic::Status;

use super::{Followed, Hub};
use crate::{
    errors,
    gate::Caller,
    people::{
        room::{Fact, Opening, Room},
        sweeper,
    },
    store::{Append, MatchId, Stored},
    token::Token,
};

/// Each lost race means that someone else made progress, so a few are enough.
const MOST_ATTEMPTS: usize = 20;

/// The next entry of a log.
#[derive(Default)]
pub(in crate::people) struct Entry {
    pub(in crate::people) facts: Vec<Fact>,
    pub(in crate::people) tokens: Vec<(Seat, Token)>,
    pub(in crate::people) is_aborted: bool,
}

impl Entry {
    /// None if there is nothing to write.
    pub(in crate::people) fn of(facts: Vec<Fact>) -> Option<Self> {
        (!facts.is_empty()).then(|| Self { facts, ..Self::default() })
    }
}

/// Why a change was not made.
pub(in crate::people) enum Setback {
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
    pub(in crate::people) fn into_status(self) -> Status {
        match self {
            Self::LostRace => errors::storage("the match kept changing"),
            Self::Refused(status) => status,
        }
    }
}

/// Starts `attempt` again for as long as it loses races, within reason.
pub(in crate::people) async fn retrying<T, F: Future<Output = Result<T, Setback>>>(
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

impl Hub {
    /// Writes a match's first entry: its opening, and what `rest` adds to it.
    pub(in crate::people) async fn create(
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
    pub(in crate::people) async fn change<E>(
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
    pub(in crate::people) async fn record(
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
        record: match room.game.is_over() || entry.is_aborted {
            true => None,
            false => {
                room.record_after(id, &entry.facts).filter(|record| record.summary.is_worth_keeping()).map(Box::new)
            }
        },
    }
}
