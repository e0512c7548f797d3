//! What a kind of state must provide to be kept in an event log.

use rps_core::game::Timestamp;
use serde::{Serialize, de::DeserializeOwned};

use crate::{
    admission::{Permit, TokenHash},
    metrics::Metrics,
    store::{Index, LogId, LogKind, PlayerId, Record, Role, Store, StoreResult},
};

/// State that is rebuilt by applying the entries of a log in order.
pub(crate) trait Fold: Sized + Send + Sync + 'static {
    const KIND: LogKind;
    type Event: Serialize + DeserializeOwned + Send + Sync;

    /// The state of a log before its first entry, given that entry's first event. Returns None if
    /// no log of this kind begins with such an event.
    fn initial(id: LogId, first_event: &Self::Event) -> Option<Self>;

    /// Applies the events of one entry.
    fn apply(&mut self, events: &[Self::Event]);

    /// The index that the log would have if an entry of `events` were appended at `now`.
    fn index_after(&self, events: &[Self::Event], now: Timestamp) -> Index;

    /// The entry that carries out whatever deadline has passed by `now`, such as a player's time to
    /// throw. It has no events if no deadline has passed.
    fn overdue(&self, now: Timestamp) -> Entry<Self>;

    fn is_over(&self) -> bool;

    /// The state's share of a quota, such as `--max-rooms`, if it holds one on this server. Such a
    /// state is kept up to date even if nobody watches it, or this server would never learn when to
    /// release the permit.
    fn permit(&self) -> Option<&Permit> {
        None
    }

    /// Whether nobody has thrown, and the log shows nobody as connected.
    fn is_unused(&self) -> bool {
        false
    }

    /// The entry that ends an unused log, so that a newcomer can have its permit.
    fn giving_way(&self, _now: Timestamp) -> Entry<Self> {
        Entry::empty()
    }

    /// The account that `event` brings into the log, if any. The store notes it, so that an
    /// account's logs can be found when it is renamed or deleted.
    fn account_in(_event: &Self::Event) -> Option<PlayerId> {
        None
    }

    /// Fills in the names of accounts in events that have just been read. A log holds only an
    /// account's id, so that deleting the account removes its name from every log.
    fn look_up_names(
        _events: &mut [Self::Event],
        _store: &dyn Store,
    ) -> impl Future<Output = StoreResult<()>> + Send {
        async { Ok(()) }
    }

    /// Counts an entry in the metrics. Only the server that appended the entry calls this, so a sum
    /// over all servers counts it once.
    fn count(&self, _events: &[Self::Event], _metrics: &Metrics) {}
}

/// The next entry of a log, and what is stored in the same transaction.
pub(crate) struct Entry<S: Fold> {
    pub(crate) events: Vec<S::Event>,
    /// The hashes of the tokens that this entry adds, each with the role that it gives its holder
    /// in the match or tournament.
    pub(crate) tokens: Vec<(Role, TokenHash)>,
    /// The record of the match that this entry ends.
    pub(crate) record: Option<Box<Record>>,
}

impl<S: Fold> Entry<S> {
    pub(crate) fn new(events: Vec<S::Event>) -> Self {
        Self {
            events,
            tokens: Vec::new(),
            record: None,
        }
    }

    /// An entry with no events. Appending one rewrites the log's index and wakes its watchers.
    pub(crate) fn empty() -> Self {
        Self::new(Vec::new())
    }

    /// The entry, or None if it has no events.
    pub(crate) fn unless_empty(self) -> Option<Self> {
        if self.events.is_empty() {
            None
        } else {
            Some(self)
        }
    }
}
