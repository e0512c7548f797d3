//! What the servers that share a database learn from it about each other: which of them are alive,
//! what the time is, and which logs have grown.

use std::time::Duration;

use futures_util::stream::BoxStream;
use rps_core::game::Timestamp;

use super::{LogId, StoreResult};

/// A server that makes no liveness tick for this long counts as gone. If no server makes one for
/// this long, that is an outage.
pub(crate) const MAX_TICK_GAP: Duration = Duration::from_secs(3);
/// After a time in which no server could write to the database, the clock that deadlines use is set
/// back by this much, so that players have time to reconnect.
pub(crate) const OUTAGE_GRACE: Duration = Duration::from_secs(3);

/// How long a server waits after a batch of entries, notifications or reads, so that the next batch
/// can gather. Each other server adds a millisecond, so the database gets about the same number of
/// statements however many servers share the load.
pub(crate) fn batch_pause(servers: usize) -> Duration {
    const MAX_PAUSE: Duration = Duration::from_millis(15);
    let other_servers = servers.saturating_sub(1);
    Duration::from_millis(other_servers as u64).min(MAX_PAUSE)
}

/// The random id of one run of a server process.
pub(crate) type ServerId = i64;

/// What a server learns from a liveness tick. A tick is the write, made about once a second, by
/// which a server shows that it is alive and moves the database's clock on.
#[derive(Debug)]
pub(crate) struct LivenessTick {
    /// The service time: a clock in the database that stops while no server can write.
    pub(crate) now: Timestamp,
    /// The servers that were alive before this tick, in order of id. This server is not among them
    /// if it is new or has been silent.
    pub(crate) live_servers: Vec<ServerId>,
    /// The servers that have made no liveness tick for [`MAX_TICK_GAP`], and whose rows
    /// [`Liveness::forget_server`] has not deleted yet.
    pub(crate) silent_servers: Vec<ServerId>,
    /// Whether a log may have grown since the last tick without a notification to this server.
    pub(crate) missed_notifications: bool,
}

/// A notification from another server that a log has grown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Notification {
    pub(crate) id: LogId,
    /// How many entries the log now has.
    pub(crate) entries: u32,
}

#[tonic::async_trait]
pub(crate) trait Liveness {
    /// Makes a liveness tick: moves service time on, and notes that `server` is alive.
    ///
    /// The first tick after an outage does not count the outage as service time, and sets the clock
    /// back by [`OUTAGE_GRACE`]. The clock is never more than that behind the latest time that it
    /// has shown, however many outages follow each other.
    async fn liveness_tick(&self, server: ServerId) -> StoreResult<LivenessTick>;

    /// Up to `limit` unfinished matches in which a player's stream is connected to `server`.
    async fn served_by(&self, server: ServerId, limit: u32) -> StoreResult<Vec<LogId>>;

    /// Deletes the row of a server that has stopped making liveness ticks, and its subscriptions to
    /// event logs.
    async fn forget_server(&self, server: ServerId) -> StoreResult<()>;

    /// Notifications of what other servers append to the logs that `server` has subscribed to. A
    /// notification about any other log is possible, and harmless.
    fn notifications(&self, server: ServerId) -> BoxStream<'static, Notification>;

    /// Whether any server but `server` has subscribed to a log, because someone there watches it.
    async fn is_watched_elsewhere(&self, id: LogId, server: ServerId) -> StoreResult<bool>;

    /// Changes the set of logs that `server` gets notifications about.
    ///
    /// Read the added logs after this call. Every entry that the read does not find brings a
    /// notification, unless a liveness tick reports [`LivenessTick::missed_notifications`] or that
    /// a server fell silent. In both of those cases, the caller must subscribe and read again.
    async fn subscribe(
        &self,
        server: ServerId,
        added: &[LogId],
        removed: &[LogId],
    ) -> StoreResult<()>;
}
