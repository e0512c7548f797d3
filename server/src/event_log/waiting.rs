//! Waiting for a log to change, as streams and long polls do.

use std::{sync::Arc, time::Duration};

use tokio::{
    sync::watch,
    time::{Instant, timeout},
};

use super::{clock::Outage, fold::Fold, reader::LiveLog};
use crate::errors::{self, ServiceError};

/// A hold on a log. While it exists, this server keeps the log's state up to date with what any
/// server appends.
pub(crate) struct Watch<S> {
    pub(crate) log: Arc<LiveLog<S>>,
    changes: watch::Receiver<S>,
    outages: watch::Receiver<Outage>,
    /// Shows the log as being in use. It is None if this watches for the server's own purposes.
    caller: Option<Arc<()>>,
}

impl<S: Fold> Watch<S> {
    pub(super) fn new(log: Arc<LiveLog<S>>, outages: watch::Receiver<Outage>) -> Self {
        Self {
            changes: log.state.subscribe(),
            caller: Some(log.callers.clone()),
            log,
            outages,
        }
    }

    /// The same hold for the server's own purposes, which does not keep the log from giving way.
    pub(crate) fn in_background(mut self) -> Self {
        self.caller = None;
        self
    }

    /// The present state. [`Self::changed`] then waits for a later one.
    pub(crate) fn latest(&mut self) -> watch::Ref<'_, S> {
        self.changes.borrow_and_update()
    }

    /// Waits for an entry that [`Self::latest`] has not shown yet. It fails if the database goes
    /// away, because the caller is then better off on another server.
    pub(crate) async fn changed(&mut self) -> Result<(), ServiceError> {
        change_or_outage(&mut self.changes, &mut self.outages).await
    }

    /// As [`Self::changed`], but it waits on `part`, a channel that signals changes to only one
    /// part of the state, such as one entrant's view of a tournament.
    pub(crate) async fn part_changed<T>(
        &mut self,
        part: &mut watch::Receiver<T>,
    ) -> Result<(), ServiceError> {
        change_or_outage(part, &mut self.outages).await
    }
}

impl<S> Drop for Watch<S> {
    fn drop(&mut self) {
        if self.caller.is_some() {
            self.log.note_use();
        }
    }
}

/// Waits until `changes` signals. Fails if the database becomes unusable first, or if the server is
/// shutting down.
async fn change_or_outage<T>(
    changes: &mut watch::Receiver<T>,
    outages: &mut watch::Receiver<Outage>,
) -> Result<(), ServiceError> {
    loop {
        tokio::select! {
            biased;
            changed = changes.changed() => return changed.map_err(|_| errors::shutting_down()),
            changed = outages.changed() => changed.map_err(|_| errors::shutting_down())?,
        }
        // The channel of outages also signals that the database is back, which is no reason to
        // stop.
        if let Some(error) = outages.borrow().clone() {
            return Err(error.into());
        }
    }
}

/// One caller's view of a match or a tournament, whose version rises each time the view changes.
pub(crate) trait Versioned {
    /// The view's present version.
    fn version(&mut self) -> impl Future<Output = Result<u32, ServiceError>> + Send;

    /// Waits until the version may have risen since [`Self::version`] was last called.
    fn changed(&mut self) -> impl Future<Output = Result<(), ServiceError>> + Send;
}

/// How [`wait_for_version`] ended.
#[derive(PartialEq)]
pub(crate) enum Waited {
    NewVersion,
    TimedOut,
}

/// Waits until the version of `view` is above `after_version`, for `limit` at most.
pub(crate) async fn wait_for_version(
    view: &mut impl Versioned,
    after_version: u32,
    limit: Duration,
) -> Result<Waited, ServiceError> {
    let began = Instant::now();
    while view.version().await? <= after_version {
        let time_left = limit.saturating_sub(began.elapsed());
        if time_left.is_zero() {
            return Ok(Waited::TimedOut);
        }
        // When the time runs out, the loop reads the version once more before it gives up.
        if let Ok(changed) = timeout(time_left, view.changed()).await {
            changed?;
        }
    }
    Ok(Waited::NewVersion)
}
