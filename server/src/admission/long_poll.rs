//! Letting a call wait for longer than `--start-timeout`, once its request has asked to.

use std::{
    sync::{Arc, OnceLock},
    time::Duration,
};

use tonic::Request;

/// It travels with each request.
#[derive(Clone, Default)]
pub(crate) struct LongPoll(Arc<OnceLock<Duration>>);

impl LongPoll {
    pub(crate) const LONGEST: Duration = Duration::from_secs(60);

    pub(crate) fn allow<T>(request: &Request<T>, wait: Duration) {
        if let Some(Self(allowed)) = request.extensions().get() {
            _ = allowed.set(wait);
        }
    }

    pub(crate) fn allowed(&self) -> Duration {
        self.0.get().copied().unwrap_or_default()
    }
}
