//! Ctrl-C.

use std::{process, time::Duration};

use tokio::{signal::ctrl_c, time::timeout};
use tokio_util::sync::CancellationToken;

use crate::failure::{Failure, INTERRUPTED};

/// How long a command gets to say its last words, since it may be blocked in a write.
const PATIENCE: Duration = Duration::from_secs(1);

pub(crate) struct Interrupt(CancellationToken);

impl Interrupt {
    /// The first Ctrl-C asks the command to stop, and a second one ends the process.
    pub(crate) fn listen() -> Self {
        let token = CancellationToken::new();
        let requested = token.clone();
        tokio::spawn(async move {
            if ctrl_c().await.is_ok() {
                requested.cancel();
                _ = timeout(PATIENCE, ctrl_c()).await;
                process::exit(INTERRUPTED.into());
            }
        });
        Self(token)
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
