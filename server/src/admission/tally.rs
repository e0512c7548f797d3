//! Counting what each caller does within a window of time.
//!
//! A caller's first counted act opens its window. Once the caller has reached the limit, nothing
//! more fits until that window ends.

use std::{collections::HashMap, sync::Mutex, time::Duration};

use tokio::time::Instant;

use super::caller::{Caller, Share};
use crate::lock::locked;

/// The most shares that have a count of their own, which bounds a tally's memory.
const MAX_SHARES: usize = 100_000;
/// The least time between two searches for windows that have ended. Each visits every share.
const PRUNING_INTERVAL: Duration = Duration::from_secs(60);

pub(super) struct Tally {
    pub(super) limit: u64,
    window_length: Duration,
    windows: Mutex<Windows>,
}

struct Windows {
    /// The key None counts all the shares that came while [`MAX_SHARES`] others had their own.
    by_share: HashMap<Option<Share>, Window>,
    last_pruned: Instant,
}

struct Window {
    ends: Instant,
    count: u64,
}

/// Why an amount did not fit in a caller's window.
pub(super) struct Exhausted {
    /// The time until the window ends.
    pub(super) wait: Duration,
    /// Whether the count that is full is that of everyone behind a proxy.
    is_behind_proxy: bool,
}

impl Exhausted {
    /// The flag that would have let the amount in, given the flag of the tally's own limit.
    pub(super) fn flag<'a>(&self, own_flag: &'a str) -> &'a str {
        if self.is_behind_proxy {
            "--trusted-proxy"
        } else {
            own_flag
        }
    }
}

impl Tally {
    pub(super) fn new(limit: u64, window_length: Duration) -> Self {
        Self {
            limit,
            window_length,
            windows: Mutex::new(Windows {
                by_share: HashMap::new(),
                last_pruned: Instant::now(),
            }),
        }
    }

    /// Counts `amount` against `caller` if it fits. An amount of 0 fits only below the limit.
    pub(super) fn spend(&self, caller: Caller, amount: u64) -> Result<(), Exhausted> {
        let now = Instant::now();
        let mut windows = locked(&self.windows);
        for share in caller.shares() {
            let window = windows.by_share.get(&windows.key_of(share));
            let (count, wait) = match window {
                Some(window) if window.ends > now => (window.count, window.ends - now),
                _ => (0, self.window_length),
            };
            if count.saturating_add(amount.max(1)) > share.limit(self.limit) {
                return Err(Exhausted {
                    wait,
                    is_behind_proxy: matches!(share, Share::BehindProxy(_)),
                });
            }
        }
        if amount > 0 {
            self.add_to(&mut windows, caller, amount, now);
        }
        Ok(())
    }

    /// Counts an `amount` that has been used already, whether it fits or not.
    pub(super) fn add(&self, caller: Caller, amount: u64) {
        self.add_to(&mut locked(&self.windows), caller, amount, Instant::now());
    }

    fn add_to(&self, windows: &mut Windows, caller: Caller, amount: u64, now: Instant) {
        windows.prune(now);
        let new_window = || Window {
            ends: now + self.window_length,
            count: 0,
        };
        for share in caller.shares() {
            let key = windows.key_of(share);
            let window = windows.by_share.entry(key).or_insert_with(new_window);
            if window.ends <= now {
                *window = new_window();
            }
            window.count = window.count.saturating_add(amount);
        }
    }
}

impl Windows {
    fn prune(&mut self, now: Instant) {
        if now > self.last_pruned + PRUNING_INTERVAL {
            self.by_share.retain(|_, window| window.ends > now);
            self.last_pruned = now;
        }
    }

    fn key_of(&self, share: Share) -> Option<Share> {
        let own = Some(share);
        own.filter(|_| self.by_share.len() < MAX_SHARES || self.by_share.contains_key(&own))
    }
}
