//! Accounts: who a caller is, which names are free, and what each account has played.

mod identity;
mod lifecycle;
pub(crate) mod names;
pub(crate) mod paging;
mod reads;

use std::{sync::Arc, time::Duration};

pub(crate) use identity::Identity;
pub(crate) use reads::{MatchView, PlayedRound, RankedPlayer};

use crate::{admission::RateLimiter, config::Config, errors, event_log::Replica};

/// The server's access to accounts. It caches none of them, so every call sees what other servers
/// and the operator's commands have changed.
pub(crate) struct Accounts {
    pub(crate) replica: Arc<Replica>,
    config: Arc<Config>,
    signups: RateLimiter,
}

impl Accounts {
    /// Makes the server's access to accounts, and starts the background task that purges the
    /// history of deleted ones. That task goes on without a pause for as long as it finds more to
    /// delete.
    pub(crate) fn start(replica: Arc<Replica>, config: Arc<Config>) -> Arc<Self> {
        replica.spawn_background_task(
            "purging deleted accounts",
            &replica,
            Arc::default(),
            |replica| async move {
                let may_have_more = replica.store.purge().await?;
                if may_have_more {
                    Ok(Duration::ZERO)
                } else {
                    Ok(replica.idle_interval())
                }
            },
        );
        Arc::new(Self {
            signups: RateLimiter::new(
                config.max_signups,
                "--max-signups",
                errors::too_many_signups,
            ),
            replica,
            config,
        })
    }
}
