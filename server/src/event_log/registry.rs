//! The interface through which the rest of the server finds, watches and changes logs.

use std::{sync::Arc, time::Duration};

use futures_util::{Stream, StreamExt, TryStreamExt, future::try_join_all, stream};
use rps_core::game::Timestamp;

use super::{
    append::{AppendError, Appender},
    batch::{self, Batch, Batched},
    fold::{Entry, Fold},
    making_room::RoomMaker,
    pacing::Pacer,
    reader::{LiveLog, Reader},
    replica::{INTERVAL, Replica},
    subscriptions::Subscriptions,
    sweep::Sweeper,
    waiting::Watch,
};
use crate::{
    admission::{Caller, Meter, Permit, Quota, Term, Token},
    errors::{ErrorKind, ServiceError},
    store::{Key, LogId, PlayerId, Role},
};

/// How many logs a listing of all unfinished logs reads at the same time.
const LOGS_PER_PAGE: u32 = 16;

/// What a seat's, a host's or an entrant's token belongs to, as seen by the registry of matches or
/// by that of tournaments.
pub(crate) enum TokenUse<S> {
    Unused,
    Opens(Arc<LiveLog<S>>, Role),
    /// The token belongs to a log of the other kind, as a tournament's token does when a match is
    /// looked for, so it cannot be used for a new log either.
    Elsewhere,
}

/// Finds, watches and changes the event logs of one kind: either matches or tournaments.
pub(crate) struct Registry<S> {
    pub(crate) replica: Arc<Replica>,
    reader: Arc<Reader<S>>,
    appender: Arc<Appender<S>>,
    subscriptions: Arc<Subscriptions<S>>,
    sweeper: Arc<Sweeper<S>>,
    pacer: Arc<Pacer>,
    room_maker: RoomMaker<S>,
}

impl<S: Fold> Registry<S> {
    /// Starts the registry's background tasks, which prune a log `keep_finished` after its end.
    pub(crate) fn start(replica: Arc<Replica>, keep_finished: Duration) -> Arc<Self> {
        let reader = Arc::new(Reader::new(replica.clone()));
        let appender = Arc::new(Appender::new(reader.clone()));
        let pacer = Arc::new(Pacer::default());
        let forget = |pacer: Arc<Pacer>| async move {
            pacer.forget_idle_lines();
            Ok(INTERVAL)
        };
        replica.spawn_background_task("audiences", &pacer, Arc::default(), forget);
        Arc::new(Self {
            replica,
            pacer,
            room_maker: RoomMaker::new(appender.clone()),
            subscriptions: Subscriptions::start(reader.clone()),
            sweeper: Sweeper::start(appender.clone(), keep_finished),
            reader,
            appender,
        })
    }

    /// The log, read to its end. Returns None if there is no such log of this kind.
    pub(crate) async fn read(&self, id: LogId) -> Result<Option<Arc<LiveLog<S>>>, ServiceError> {
        let log = self.reader.read(id).await;
        // An operator's command runs no background task that would drop the log from memory later,
        // so it is dropped now.
        if self.replica.is_detached {
            self.reader.evict(id);
        }
        log
    }

    /// As [`Self::read`], but a damaged log counts as missing.
    pub(crate) async fn read_if_sound(
        &self,
        id: LogId,
    ) -> Result<Option<Arc<LiveLog<S>>>, ServiceError> {
        match self.read(id).await {
            Err(error) if error.kind == ErrorKind::DataLoss => Ok(None),
            result => result,
        }
    }

    /// The log that has this code or is in this queue, read to its end.
    pub(crate) async fn find(&self, key: Key<'_>) -> Result<Option<Arc<LiveLog<S>>>, ServiceError> {
        if let Key::WatchCode(code) = key {
            return self.reader.find_watched(code).await;
        }
        match self.replica.store.find(key).await? {
            Some(id) => self.read(id).await,
            None => Ok(None),
        }
    }

    /// As [`Self::find`], but a log that is in memory may lack its latest entries. That saves a
    /// read before a [`Self::change`], which catches up by itself if its append loses a race.
    pub(crate) async fn find_to_change(
        &self,
        key: Key<'_>,
    ) -> Result<Option<Arc<LiveLog<S>>>, ServiceError> {
        let Some(id) = self.replica.store.find(key).await? else {
            return Ok(None);
        };
        match self.reader.cached(id) {
            Some(log) => Ok(Some(log)),
            None => self.read(id).await,
        }
    }

    /// Finds the log that a seat's, a host's or an entrant's token belongs to, and reads it to its
    /// end.
    pub(crate) async fn find_token(&self, token: &Token) -> Result<TokenUse<S>, ServiceError> {
        let store = &self.replica.store;
        let Some((id, role)) = store.find_token(token.hash()).await? else {
            return Ok(TokenUse::Unused);
        };
        if let Some(log) = self.read(id).await? {
            return Ok(TokenUse::Opens(log, role));
        }
        // The token's log was not found among this kind. Either it is of the other kind, or it has
        // just been deleted along with its tokens. Looking the token up again tells which.
        match store.find_token(token.hash()).await? {
            Some((same_id, _)) if same_id == id => Ok(TokenUse::Elsewhere),
            _ => Ok(TokenUse::Unused),
        }
    }

    /// The ids of an account's logs that are unfinished, or that finished at most `within` ago.
    pub(crate) async fn ids_of_account(
        &self,
        account: PlayerId,
        within: Duration,
    ) -> Result<Vec<LogId>, ServiceError> {
        let since = self.replica.clock.ago(within);
        let store = &self.replica.store;
        Ok(store.logs_of_account(S::KIND, account, since).await?)
    }

    /// Every unfinished log that is not damaged.
    ///
    /// Each page is read completely before any of its logs is handed out. A read that was left
    /// half done would keep its database connection for as long as the consumer is busy.
    pub(crate) fn unfinished(&self) -> impl Stream<Item = Result<Arc<LiveLog<S>>, ServiceError>> {
        let pages = stream::try_unfold(None, move |after| async move {
            let store = &self.replica.store;
            let ids = store.unfinished(S::KIND, after, LOGS_PER_PAGE).await?;
            let Some(&last_id) = ids.last() else {
                return Ok::<_, ServiceError>(None);
            };
            let logs = try_join_all(ids.into_iter().map(|id| self.read_if_sound(id))).await?;
            let page = stream::iter(logs.into_iter().flatten()).map(Ok);
            Ok(Some((page, Some(last_id))))
        });
        pages.try_flatten()
    }

    /// Starts watching a log. While the result exists, this server keeps the log's state up to date
    /// with what any server appends.
    pub(crate) fn watch(&self, log: Arc<LiveLog<S>>) -> Watch<S> {
        // The `Watch` is made before subscribing, because the subscription task skips any log that
        // nobody watches.
        let watch = Watch::new(log, self.replica.clock.outages());
        self.subscriptions.subscribe(watch.log.id);
        watch
    }

    /// Waits until it is the turn of one of a log's watchers to be sent its view. A watcher calls
    /// this before each response, so that a large audience does not hold up other calls.
    pub(crate) async fn audience_turn(&self, id: LogId, caller: Caller) {
        self.pacer.turn(id, caller).await;
    }

    /// Takes a permit of `quota` for a new log. If the quota is full, a log that holds one and has
    /// never been used gives way.
    pub(crate) async fn take_permit(
        &self,
        quota: &Quota,
        caller: Caller,
        term: Term,
    ) -> Result<Permit, ServiceError> {
        self.room_maker.take_permit(quota, caller, term).await
    }

    /// Writes the first entry of a new log, whose state before that entry is `initial`.
    pub(crate) async fn create(
        &self,
        id: LogId,
        initial: S,
        entry: Entry<S>,
    ) -> Result<Arc<LiveLog<S>>, AppendError> {
        self.appender.clone().create(id, initial, entry).await
    }

    /// Appends the entry that `decide` makes from the state and the time, if it makes one. If
    /// another server appends first, `decide` is called again with the new state. Watchers are told
    /// of an entry only once it is durable.
    pub(crate) async fn change<E>(
        &self,
        log: &Arc<LiveLog<S>>,
        decide: impl Fn(&S, Timestamp) -> Result<Option<Entry<S>>, E> + Send + 'static,
    ) -> Result<(), E>
    where
        E: From<AppendError> + Send + 'static,
    {
        let appender = self.appender.clone();
        appender.change(log.clone(), Meter::current(), decide).await
    }

    /// As [`Self::change`], for a request that many callers make of one log at once. All those that
    /// wait in `batch`, which must be that log's own, are decided together and stored as one entry.
    pub(crate) async fn change_together<R: Batched<S>>(
        &self,
        log: &Arc<LiveLog<S>>,
        batch: Arc<Batch<R>>,
        request: R,
    ) -> Result<(), AppendError> {
        batch::change(&self.appender, log, batch, request).await
    }

    /// As [`Self::change`], for a `decide` that never refuses.
    pub(crate) async fn append(
        &self,
        log: &Arc<LiveLog<S>>,
        decide: impl Fn(&S, Timestamp) -> Option<Entry<S>> + Send + 'static,
    ) -> Result<(), ServiceError> {
        self.change(log, move |state, now| Ok(decide(state, now)))
            .await
    }

    /// Appends to many logs for a background task. Appends that are slow go on after this returns.
    pub(crate) async fn append_to_each(
        &self,
        ids: Vec<LogId>,
        decide: impl Fn(&S) -> Option<Entry<S>> + Copy + Send + 'static,
    ) -> Result<(), ServiceError> {
        self.sweeper.append_to_each(ids, decide).await
    }

    pub(crate) async fn delete(&self, id: LogId) -> Result<(), ServiceError> {
        self.reader.delete(id).await
    }
}
