//! This server's place among those that share a database: the matches that it follows, and its beat.

mod appending;
mod reading;

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};

pub(super) use appending::{Entry, Setback, retrying};
use rps_core::game::Timestamp;
use tokio::{
    sync::{self, Notify, watch},
    time::Instant,
};
use tokio_util::sync::CancellationToken;
use tonic::Status;

use super::{
    pulse::{Outage, Pulse},
    room::{Line, Room},
    sweeper,
};
use crate::{
    Config,
    allowance::Allowance,
    errors,
    handlers::State,
    limits::Quota,
    metrics::Metrics,
    store::{Beat, MatchId, ServerId, Store, Stored},
};

pub(crate) struct Hub {
    pub(crate) config: Arc<Config>,
    pub(super) metrics: Arc<Metrics>,
    rooms: Quota,
    pub(crate) store: Box<dyn Store>,
    pub(super) server: ServerId,
    /// Spent after the look-up, so that guesses made at once cannot all slip in.
    pub(super) guesses: Allowance,
    pub(crate) signups: Allowance,
    /// Strangers are paired one at a time here. Between servers, the unique key does it.
    pub(super) pairing: sync::Mutex<()>,
    pulse: Pulse,
    followed: Mutex<HashMap<MatchId, (Arc<Followed>, Instant)>>,
    pub(super) sweep_soon: Arc<Notify>,
    pub(super) closed: CancellationToken,
}

/// A match's state as far as this server has read its log.
pub(super) struct Followed {
    pub(super) id: MatchId,
    pub(super) room: watch::Sender<Room>,
    /// Held while reading or appending, so that this server does not race itself.
    turn: sync::Mutex<()>,
}

impl Drop for Hub {
    fn drop(&mut self) {
        self.closed.cancel();
    }
}

impl Hub {
    pub(crate) async fn start(store: Box<dyn Store>, state: &State) -> Stored<Arc<Self>> {
        let server = rand::random();
        let now = store.beat(server).await?.now;
        let hub = Arc::new(Self {
            guesses: Allowance::new(state.config.max_wrong_codes, errors::too_many_guesses),
            signups: Allowance::new(state.config.max_signups, errors::too_many_signups),
            config: state.config.clone(),
            metrics: state.metrics.clone(),
            rooms: state.limits.rooms.clone(),
            store,
            server,
            pairing: sync::Mutex::default(),
            pulse: Pulse::new(now),
            followed: Mutex::default(),
            sweep_soon: Arc::default(),
            closed: CancellationToken::new(),
        });
        hub.metrics.storage_up.set(1);
        sweeper::spawn(&hub);
        Ok(hub)
    }

    pub(crate) async fn close(&self) {
        self.closed.cancel();
        self.store.close().await;
    }

    /// Service time.
    pub(super) fn now(&self) -> Timestamp {
        self.pulse.now()
    }

    pub(super) async fn beat(&self) -> Stored<Beat> {
        let beat = self.store.beat(self.server).await;
        self.metrics.storage_up.set(beat.is_ok().into());
        self.pulse.note(beat.as_ref().map(|beat| beat.now).map_err(Clone::clone));
        beat
    }

    /// To be awaited before deciding anything by [`Hub::now`].
    pub(super) async fn know_the_time(&self) -> Result<(), Status> {
        self.pulse.become_current(|| self.sweep_soon.notify_one()).await
    }

    pub(crate) fn outages(&self) -> watch::Receiver<Outage> {
        self.pulse.outages()
    }

    pub(crate) fn is_down(&self) -> bool {
        self.pulse.is_down()
    }

    pub(super) fn new_line(&self) -> Line {
        Line { server: self.server, stream: rand::random() }
    }
}
