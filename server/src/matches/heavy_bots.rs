//! Keeping heavy bots in memory between their throws, within `--max-heavy-bots`.
//!
//! A bot is the same after being made again and shown its match's rounds. So when the bound is
//! full, a bot that is idle gives up its memory, and its match goes on.

use std::{
    collections::HashMap,
    sync::{
        Arc, Mutex,
        atomic::{AtomicU64, Ordering},
    },
};

use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore},
    time::Instant,
};

use super::brain::Brain;
use crate::{
    admission::{Caller, Full, Permit, Quota, Term, UNUSED_TIME},
    errors::{self, ServiceError},
    lock::locked,
};

/// How many heavy bots may exist beyond `--max-heavy-bots`. These spare places let a match in
/// progress go on while no bot can give way, and each is held for only one throw.
const SPARE_PLACES: usize = 32;

/// Why a heavy bot needs a place, which decides who gives way to it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    NewMatch,
    /// The match's clock is running, and it has this many rounds that the bot must be shown again.
    MatchInProgress {
        rounds: usize,
    },
}

/// What lets a heavy bot exist: a share of `--max-heavy-bots`, or a spare place beyond it.
pub(super) enum Place {
    InQuota(Permit),
    Spare { _permit: OwnedSemaphorePermit },
}

pub(super) struct HeavyBots {
    quota: Quota,
    spare_places: Arc<Semaphore>,
    next_key: AtomicU64,
    /// The bots that are waiting for their players, by the keys of their [`Slot`]s.
    waiting: Mutex<HashMap<u64, Waiting>>,
}

struct Waiting {
    brain: Brain,
    permit: Permit,
    since: Instant,
}

impl HeavyBots {
    pub(super) fn new(quota: Quota) -> Arc<Self> {
        Arc::new(Self {
            quota,
            spare_places: Arc::new(Semaphore::new(SPARE_PLACES)),
            next_key: AtomicU64::new(0),
            waiting: Mutex::default(),
        })
    }

    pub(super) fn slot(self: &Arc<Self>) -> Slot {
        Slot {
            bots: self.clone(),
            key: self.next_key.fetch_add(1, Ordering::Relaxed),
        }
    }

    /// Gets the place for one heavy bot. If none can be freed, a new match is refused, while a
    /// match in progress waits for a spare place.
    pub(super) async fn take_place(
        &self,
        caller: Caller,
        purpose: Purpose,
    ) -> Result<Place, ServiceError> {
        let full = loop {
            match self.quota.try_take(caller, 1, Term::Short) {
                Ok(permit) => return Ok(Place::InQuota(permit)),
                Err(full) if self.quota.is_turned_off(caller) => break full,
                Err(full) if !self.drop_one(full, purpose) => break full,
                Err(_) => {}
            }
        };
        if purpose == Purpose::NewMatch {
            return Err(self.quota.refuse(caller, full));
        }
        match self.spare_places.clone().acquire_owned().await {
            Ok(permit) => Ok(Place::Spare { _permit: permit }),
            Err(_closed) => Err(errors::shutting_down()),
        }
    }

    /// Drops a waiting bot to ease `full`, and returns whether there was one. An idle bot gives way
    /// to anyone. A busy one gives way only to a longer match, since that one's bot would otherwise
    /// be made again for every throw, at a greater cost.
    fn drop_one(&self, full: Full, purpose: Purpose) -> bool {
        let now = Instant::now();
        let rounds_at_stake = match purpose {
            Purpose::NewMatch => 0,
            Purpose::MatchInProgress { rounds } => rounds,
        };
        let mut waiting = locked(&self.waiting);
        let mut candidates = Vec::new();
        for (&key, bot) in waiting.iter() {
            let is_busy = now < bot.since + UNUSED_TIME;
            let rounds = bot.brain.rounds_seen;
            if full.is_eased_by(bot.permit.caller()) && (!is_busy || rounds < rounds_at_stake) {
                candidates.push((is_busy, rounds, key));
            }
        }
        let cheapest = candidates.into_iter().min();
        cheapest.is_some_and(|(_, _, key)| waiting.remove(&key).is_some())
    }
}

/// Where one match keeps its heavy bot between throws. Dropping the slot drops the bot.
pub(super) struct Slot {
    bots: Arc<HeavyBots>,
    key: u64,
}

impl Slot {
    /// Takes the bot out to think. Returns None if it has given way, or was never put here.
    pub(super) fn take(&self) -> Option<(Brain, Place)> {
        let waiting = locked(&self.bots.waiting).remove(&self.key)?;
        Some((waiting.brain, Place::InQuota(waiting.permit)))
    }

    /// Keeps the bot until its next throw, unless it has a spare place, which others may wait for.
    pub(super) fn put(&self, brain: Brain, place: Place) {
        if let Place::InQuota(permit) = place {
            let waiting = Waiting {
                brain,
                permit,
                since: Instant::now(),
            };
            locked(&self.bots.waiting).insert(self.key, waiting);
        }
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        self.take();
    }
}
