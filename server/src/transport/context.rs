//! The state that all of a server's connections and calls share.

use std::{
    net::IpAddr,
    sync::{Arc, Mutex, Once},
};

use http::HeaderMap;

use crate::{
    admission::{Limits, RateLimiter, Source},
    config::Config,
    errors,
    event_log::Replica,
    metrics::Metrics,
    shared_key::SharedKeys,
    shutdown::Shutdown,
};

/// The settings, bounds and keys that hold for every connection and call.
pub(crate) struct Transport {
    pub(crate) config: Arc<Config>,
    pub(crate) limits: Arc<Limits>,
    pub(crate) metrics: Arc<Metrics>,
    pub(crate) shutdown: Arc<Shutdown>,
    /// The keys that admit a caller, or None on a public server. SIGHUP may replace them.
    pub(crate) shared_keys: Mutex<Option<SharedKeys>>,
    /// Counts each caller's wrong shared keys. They have the same limit as wrong join and watch
    /// codes, `--max-wrong-codes`, but are counted separately.
    pub(super) wrong_keys: RateLimiter,
    /// None if the service has no database.
    pub(crate) replica: Option<Arc<Replica>>,
    warning_of_hidden_callers: Once,
}

impl Transport {
    pub(crate) fn new(
        config: Config,
        metrics: Arc<Metrics>,
        replica: Option<Arc<Replica>>,
    ) -> Self {
        Self {
            limits: Arc::new(Limits::new(&config, &metrics)),
            metrics,
            shutdown: Arc::default(),
            shared_keys: Mutex::new(config.shared_key.clone().map(SharedKeys::from)),
            wrong_keys: RateLimiter::new(
                config.max_wrong_codes,
                "--max-wrong-codes",
                errors::too_many_wrong_keys,
            ),
            config: Arc::new(config),
            replica,
            warning_of_hidden_callers: Once::new(),
        }
    }

    /// Where a request from `peer` came from, looking through any proxies.
    pub(super) fn source(&self, peer: IpAddr, headers: &HeaderMap) -> Source {
        let source = Source::of(peer, headers, &self.config);
        if source.hides_its_callers() {
            self.warning_of_hidden_callers.call_once(|| {
                tracing::warn!(
                    %peer,
                    "a private peer forwards no public address, so all who call through it count as \
                     one visitor; if it is a proxy, have it set x-forwarded-for"
                );
            });
        }
        source
    }

    /// This server's access to its database, or None if it has no database or cannot use it now.
    pub(super) fn working_replica(&self) -> Option<&Replica> {
        let replica = self.replica.as_deref();
        replica.filter(|replica| !replica.clock.is_down())
    }
}
