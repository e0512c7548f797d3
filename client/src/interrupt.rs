//! Ctrl-C, and the other signals that must not leave the full screen behind.

use std::{io, process, time::Duration};

use tokio::{signal::ctrl_c, task::spawn_blocking, time::timeout};
use tokio_util::sync::CancellationToken;

use crate::{
    failure::{Failure, INTERRUPTED},
    screen::restore_terminal,
};

/// How long a command gets to say its last words, since it may be blocked in a write.
const PATIENCE: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub(crate) struct Interrupt(CancellationToken);

impl Interrupt {
    /// The first Ctrl-C asks the command to stop, and a second one ends the process.
    pub(crate) fn listen() -> Self {
        let token = CancellationToken::new();
        let requested = token.clone();
        tokio::spawn(async move {
            if ctrl_c().await.is_ok() {
                stop(requested).await;
            }
        });
        Self(token)
    }

    /// From now on, SIGTERM, SIGHUP and SIGQUIT count as Ctrl-C.
    pub(crate) fn include_termination(&self) -> io::Result<()> {
        #[cfg(unix)]
        {
            use tokio::signal::unix::{SignalKind, signal};
            for kind in [SignalKind::terminate(), SignalKind::hangup(), SignalKind::quit()] {
                let (mut signals, requested) = (signal(kind)?, self.0.clone());
                tokio::spawn(async move {
                    if signals.recv().await.is_some() {
                        stop(requested).await;
                    }
                });
            }
        }
        Ok(())
    }

    /// Runs `work`, and drops it at Ctrl-C.
    pub(crate) async fn abandons<T>(&self, work: impl Future<Output = Result<T, Failure>>) -> Result<T, Failure> {
        tokio::select! {
            biased;
            () = self.0.cancelled() => Err(Failure::Interrupted),
            result = work => result,
        }
    }
}

async fn stop(requested: CancellationToken) {
    requested.cancel();
    _ = timeout(PATIENCE, ctrl_c()).await;
    // Exiting runs no destructor. The terminal itself may be what is blocked.
    _ = timeout(PATIENCE, spawn_blocking(restore_terminal)).await;
    process::exit(INTERRUPTED.into());
}
