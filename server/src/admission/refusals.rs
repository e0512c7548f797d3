//! Naming a bound that has been reached, and telling the operator.

use std::{sync::Mutex, time::Duration};

use prometheus_client::metrics::counter::Counter;
use tokio::time::Instant;
use tracing::field;

use super::caller::Caller;
use crate::lock::locked;

/// The least time between two lines about one bound, so that a caller cannot flood the log.
const QUIET_TIME: Duration = Duration::from_secs(60);

/// Counts the requests that one bound refuses, and logs some of them.
pub(super) struct Refusals {
    count: Counter,
    last_logged: Mutex<Option<Instant>>,
}

impl Refusals {
    pub(super) fn new(count: Counter) -> Self {
        Self {
            count,
            last_logged: Mutex::default(),
        }
    }

    /// Notes a refusal of `caller` that a higher `flag` would have prevented.
    pub(super) fn note(&self, flag: &str, caller: Caller) {
        self.count.inc();
        let mut last_logged = locked(&self.last_logged);
        if last_logged.is_none_or(|time| time.elapsed() >= QUIET_TIME) {
            *last_logged = Some(Instant::now());
            let refused_so_far = self.count.get();
            let caller = caller.network().map(field::display);
            tracing::warn!(flag, caller, refused_so_far, "a bound was reached");
        }
    }
}

/// The flag of a bound or a budget, from its label in the metrics, such as `heavy_bots`.
pub(super) fn flag_of(name: &str) -> String {
    format!("--max-{}", name.replace('_', "-"))
}

/// What a bound or a budget counts, in words, from its label in the metrics.
pub(super) fn things_of(name: &str) -> String {
    let name = name.trim_start_matches("visitor_");
    name.replace("self_", "self-").replace('_', " ")
}
