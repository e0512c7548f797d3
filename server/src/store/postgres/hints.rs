//! Telling the other servers which logs have grown. It is only a hint, since they also poll.
//!
//! `NOTIFY` takes a global lock at commit, so it is sent apart from the writes, many to a message.
//! A message is the sender's name, then ` ID:ENTRIES` for each log.

use std::{fmt::Write, sync::Arc, time::Duration};

use futures_util::{
    StreamExt,
    stream::{self, BoxStream},
};
use sqlx::{
    postgres::{PgConnectOptions, PgListener, PgPoolOptions},
    query,
};
use tokio::{
    sync::mpsc,
    time::{sleep, timeout},
};

use super::pool::{PATIENCE, Pool};
use crate::store::{AppendHint, LogId};

const CHANNEL: &str = "rps";
/// A message has fewer than 8,000 bytes.
const LOGS_PER_MESSAGE: usize = 175;
const QUEUE_LENGTH: usize = 8192;
const RETRY_PAUSE: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub(super) struct Announcer {
    name: u64,
    queue: mpsc::Sender<Option<AppendHint>>,
}

impl Announcer {
    pub(super) fn start(pool: Pool) -> Self {
        let (name, (queue, waiting)) = (rand::random(), mpsc::channel(QUEUE_LENGTH));
        tokio::spawn(send(pool, name, waiting));
        Self { name, queue }
    }

    pub(super) fn sender_name(&self) -> String {
        self.name.to_string()
    }

    /// None is sent with each beat, so that a listener can take silence for a dead connection.
    pub(super) fn announce(&self, hint: Option<AppendHint>) {
        _ = self.queue.try_send(hint);
    }
}

async fn send(pool: Pool, name: u64, mut waiting: mpsc::Receiver<Option<AppendHint>>) {
    let mut group = Vec::new();
    while waiting.recv_many(&mut group, LOGS_PER_MESSAGE).await > 0 {
        let mut message = name.to_string();
        group.drain(..).flatten().for_each(|AppendHint { id, entries }| _ = write!(message, " {id}:{entries}"));
        let notify = query("SELECT pg_notify($1, $2)").bind(CHANNEL).bind(message);
        _ = pool.run(|mut connection| async { (notify.execute(&mut connection).await, connection) }).await;
    }
}

/// What others announce. It never ends, and reconnects by itself.
pub(super) fn listen(options: Arc<PgConnectOptions>, own_name: String) -> BoxStream<'static, AppendHint> {
    let messages = stream::unfold((options, None), |(options, listener)| async move {
        match timeout(PATIENCE, receive(&options, listener)).await {
            Ok(Ok((message, listener))) => Some((message, (options, Some(listener)))),
            _ => {
                sleep(RETRY_PAUSE).await;
                Some((String::new(), (options, None)))
            }
        }
    });
    messages.flat_map(move |message| stream::iter(read(&message, &own_name))).boxed()
}

async fn receive(options: &PgConnectOptions, listener: Option<PgListener>) -> sqlx::Result<(String, PgListener)> {
    let mut listener = match listener {
        Some(listener) => listener,
        None => {
            let pool = PgPoolOptions::new().max_connections(1).connect_lazy_with(options.clone());
            let mut listener = PgListener::connect_with(&pool).await?;
            listener.listen(CHANNEL).await?;
            listener
        }
    };
    Ok((listener.recv().await?.payload().to_owned(), listener))
}

fn read(message: &str, own_name: &str) -> Vec<AppendHint> {
    let grown = |word: &str| {
        let (id, entries) = word.split_once(':')?;
        Some(AppendHint { id: LogId(const_hex::decode_to_array(id).ok()?), entries: entries.parse().ok()? })
    };
    let mut words = message.split(' ');
    if words.next() == Some(own_name) { Vec::new() } else { words.filter_map(grown).collect() }
}
