//! What happens with nobody asking: the beat, timeouts, noticing other servers, and pruning.
//! Every server sweeps, and whichever finds a thing first appends it.

use std::{
    sync::{Arc, Weak},
    time::Duration,
};

use futures_util::{StreamExt, stream};
use rps_core::game::{Seat, Timestamp};
use tokio::time::{sleep, timeout};
use tonic::Status;

use super::{
    hub::{Entry, Hub},
    room::{Fact, Presence, Room},
};
use crate::store::{MatchId, ServerId};

pub(super) const INTERVAL: Duration = Duration::from_secs(1);
const SHORTEST_INTERVAL: Duration = Duration::from_millis(50);
/// Small enough that a backlog does not hold the beat up, which would look like an outage.
const MATCHES_PER_SWEEP: u32 = 500;
const AT_ONCE: usize = 64;

/// The task ends when the hub is closed or dropped.
pub(super) fn spawn(hub: &Arc<Hub>) {
    let (sweep_soon, closed, hub) = (hub.sweep_soon.clone(), hub.closed.clone(), Arc::downgrade(hub));
    tokio::spawn(closed.run_until_cancelled_owned(async move {
        let mut failing = false;
        while let Some(wait) = sweep_and_log(&hub, &mut failing).await {
            sleep(SHORTEST_INTERVAL).await;
            _ = timeout(wait.saturating_sub(SHORTEST_INTERVAL), sweep_soon.notified()).await;
        }
    }));
}

async fn sweep_and_log(hub: &Weak<Hub>, failing: &mut bool) -> Option<Duration> {
    let hub = hub.upgrade()?;
    let swept = sweep(&hub).await;
    hub.metrics.storage_up.set(swept.is_ok().into());
    match (&swept, std::mem::replace(failing, swept.is_err())) {
        (Err(error), false) => tracing::error!("{}", error.message()),
        (Ok(_), true) => tracing::info!("the database works again"),
        _ => {}
    }
    Some(swept.unwrap_or(INTERVAL))
}

/// Returns the time until the next sweep.
async fn sweep(hub: &Hub) -> Result<Duration, Status> {
    hub.guesses.forget_old();
    let attended = hub.attended();
    // Deadlines are judged only by the time of a beat that succeeded, so an outage has been
    // taken off the clock before any of them fires.
    let beat = hub.store.beat(hub.server).await?;
    hub.set_time(beat.now);

    let ids: Vec<MatchId> = attended.iter().map(|followed| followed.id).collect();
    for (followed, length) in attended.iter().zip(hub.store.lengths(&ids).await?) {
        if length > followed.room.borrow().entries {
            hub.catch_up(followed).await?;
        } else if length == 0 {
            hub.forget(followed.id);
        }
    }

    let soonest = hub.store.soonest_due(MATCHES_PER_SWEEP).await?;
    let due: Vec<MatchId> = soonest.iter().filter(|(_, due)| *due <= beat.now).map(|(id, _)| *id).collect();
    let next_due = soonest.get(due.len()).map(|(_, due)| due.since(hub.now()));
    let mut backlog = due.len() == MATCHES_PER_SWEEP as usize;
    // An empty entry is written too: it puts off a `due` that was early.
    let timed_out = record_in_each(hub, due, |room| {
        (!room.lobby.is_over()).then(|| Entry { facts: room.overdue(beat.now), ..Entry::default() })
    })
    .await;

    for server in beat.silent_servers {
        backlog |= mark_seats_away(hub, server).await?;
    }
    backlog |= prune(hub, beat.now).await?;
    timed_out?;
    Ok(if backlog { Duration::ZERO } else { next_due.map_or(INTERVAL, |wait| wait.min(INTERVAL)) })
}

/// One damaged match does not keep the others waiting.
async fn record_in_each(hub: &Hub, ids: Vec<MatchId>, decide: impl Fn(&Room) -> Option<Entry>) -> Result<(), Status> {
    let decide = &decide;
    let record = |id| async move {
        let Some(followed) = hub.follow(id).await? else { return Ok(()) };
        hub.record(&followed, |room, _| decide(room)).await
    };
    stream::iter(ids).map(record).buffer_unordered(AT_ONCE).collect::<Vec<_>>().await.into_iter().collect()
}

/// Returns whether there may be more.
async fn mark_seats_away(hub: &Hub, server: ServerId) -> Result<bool, Status> {
    let ids = hub.store.served_by(server, MATCHES_PER_SWEEP).await?;
    if ids.is_empty() {
        hub.store.forget_server(server).await?;
        return Ok(false);
    }
    let disconnect = |room: &Room| {
        let was_there =
            |seat: &Seat| matches!(room.lobby.presence[seat.index()], Presence::On(line) if line.server == server);
        let seats = [Seat::One, Seat::Two].into_iter().filter(was_there).filter(|_| !room.lobby.is_over());
        Entry::of(seats.map(|seat| Fact::Disconnected { seat }).collect())
    };
    record_in_each(hub, ids, disconnect).await.map(|()| true)
}

/// Returns whether there may be more.
async fn prune(hub: &Hub, now: Timestamp) -> Result<bool, Status> {
    let cutoff = Timestamp(now.0.saturating_sub((Timestamp(0) + hub.config.keep_finished).0));
    let old = hub.store.finished_before(cutoff, AT_ONCE as u32).await?;
    futures_util::future::try_join_all(old.iter().map(|&id| hub.store.delete(id))).await?;
    old.iter().for_each(|&id| hub.forget(id));
    Ok(old.len() == AT_ONCE)
}
