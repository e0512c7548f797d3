//! Connections that never keep a caller waiting for long.
//!
//! sqlx's pool checks each returned connection with no time limit, so a network that drops packets
//! would use it up. Here a connection is kept only if its work succeeded in time.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use sqlx::{ConnectOptions, Connection, PgConnection, postgres::PgConnectOptions, raw_sql};
use tokio::{
    sync::Semaphore,
    time::{Instant, timeout},
};
use tokio_util::sync::CancellationToken;

use crate::{
    lock::locked,
    store::{StoreError, StoreResult},
};

/// For a turn at a connection, and again for the work.
pub(super) const PATIENCE: Duration = Duration::from_secs(4);
/// A connection idle for longer may have outlived its server.
const TRUSTED_IDLE_TIME: Duration = Duration::from_millis(1500);
const PING_TIME: Duration = Duration::from_secs(1);
/// A server that is cut off must not keep its locks, or its connections.
const SESSION: &str = "SET statement_timeout = '4s'; SET idle_in_transaction_session_timeout = '2s';
    SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3;
    SET default_transaction_isolation = 'read committed'; SET jit = off";

pub(super) struct Pool {
    options: Arc<PgConnectOptions>,
    turns: Semaphore,
    idle: Mutex<Vec<(PgConnection, Instant)>>,
    closed: CancellationToken,
}

pub(super) fn no_answer() -> StoreError {
    StoreError("it did not answer in time".into())
}

impl Pool {
    pub(super) fn new(options: Arc<PgConnectOptions>, size: usize, closed: CancellationToken) -> Self {
        Self { options, turns: Semaphore::new(size), idle: Mutex::default(), closed }
    }

    pub(super) async fn run<T, F>(&self, work: impl FnOnce(PgConnection) -> F) -> StoreResult<T>
    where
        F: Future<Output = (sqlx::Result<T>, PgConnection)>,
    {
        if self.closed.is_cancelled() {
            return Err(StoreError::closed());
        }
        let _turn = timeout(PATIENCE, self.turns.acquire()).await.map_err(|_| no_answer())?;
        let attempt = async {
            let (result, connection) = work(self.connection().await?).await;
            let value = result?;
            locked(&self.idle).push((connection, Instant::now()));
            Ok(value)
        };
        timeout(PATIENCE, attempt).await.map_err(|_| no_answer())?
    }

    pub(super) async fn close(&self) {
        let idle = std::mem::take(&mut *locked(&self.idle));
        for (connection, _) in idle {
            _ = timeout(PING_TIME, connection.close()).await;
        }
    }

    async fn connection(&self) -> sqlx::Result<PgConnection> {
        let idle = locked(&self.idle).pop();
        if let Some((mut connection, since)) = idle
            && (since.elapsed() < TRUSTED_IDLE_TIME
                || matches!(timeout(PING_TIME, connection.ping()).await, Ok(Ok(()))))
        {
            return Ok(connection);
        }
        let mut connection = self.options.connect().await?;
        raw_sql(SESSION).execute(&mut connection).await?;
        Ok(connection)
    }
}
