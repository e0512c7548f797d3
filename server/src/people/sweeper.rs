//! What happens with nobody asking: the beat, timeouts, noticing other servers, and pruning.
//! Every server sweeps, and whichever finds a thing first appends it.

use std::{
    sync::{Arc, Weak},
    time::Duration,
};

use futures_util::{FutureExt, StreamExt, stream};
use rps_core::game::{Seat, Timestamp};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tonic::Status;

use super::{
    hub::{Entry, Followed, Hub},
    room::{Fact, Presence, Room},
};
use crate::store::{Beat, MatchId, ServerId};

pub(super) const INTERVAL: Duration = Duration::from_secs(1);
const SHORTEST_INTERVAL: Duration = Duration::from_millis(50);
const MATCHES_PER_SWEEP: u32 = 500;
const AT_ONCE: usize = 64;

/// The tasks end when the hub is closed or dropped.
pub(super) fn spawn(hub: &Arc<Hub>) {
    let (sweep_soon, weak) = (hub.sweep_soon.clone(), Arc::downgrade(hub));
    tokio::spawn(hub.closed.clone().run_until_cancelled_owned(async move {
        let mut failing = false;
        while let Some(wait) = beat_and_sweep(&weak, &mut failing).await {
            sleep(SHORTEST_INTERVAL).await;
            _ = timeout(wait.saturating_sub(SHORTEST_INTERVAL), sweep_soon.notified()).await;
        }
    }));
    let weak = Arc::downgrade(hub);
    let follow_news = hub.store.news().for_each_concurrent(AT_ONCE, move |grown| {
        let hub = weak.upgrade();
        async move {
            if let Some(hub) = hub
                && let Some(followed) = hub.behind_on(grown)
            {
                // If this fails, the next sweep tries again.
                _ = hub.catch_up(&followed, grown.entries).await;
            }
        }
    });
    tokio::spawn(hub.closed.clone().run_until_cancelled_owned(follow_news));
}

/// Returns the time until the next sweep.
async fn beat_and_sweep(hub: &Weak<Hub>, failing: &mut bool) -> Option<Duration> {
    let hub = hub.upgrade()?;
    hub.guesses.forget_old();
    hub.signups.forget_old();
    let attended = hub.attended();
    // Deadlines are judged only by the time of a beat that succeeded, so an outage has been
    // taken off the clock before any of them fires.
    let Ok(beat) = hub.beat().await else { return Some(INTERVAL) };
    // A long sweep must not look like an outage. A beat that has begun is not cut short.
    let done = CancellationToken::new();
    let keep_beating = async {
        while timeout(INTERVAL, done.cancelled()).await.is_err() {
            _ = hub.beat().await;
        }
    };
    let (swept, ()) = tokio::join!(sweep(&hub, attended, beat).inspect(|_| done.cancel()), keep_beating);
    if let (Err(error), false) = (&swept, std::mem::replace(failing, swept.is_err())) {
        tracing::error!("{}", error.message());
    }
    Some(swept.unwrap_or(INTERVAL))
}

async fn sweep(hub: &Hub, attended: Vec<Arc<Followed>>, beat: Beat) -> Result<Duration, Status> {
    let ids: Vec<MatchId> = attended.iter().map(|followed| followed.id).collect();
    let lengths = hub.store.lengths(&ids).await?;
    let catch_up = |(followed, length): (Arc<Followed>, u32)| async move {
        if length == 0 {
            hub.forget(followed.id);
        }
        let is_behind = length > followed.room.borrow().entries;
        if is_behind { hub.catch_up(&followed, length).await } else { Ok(()) }
    };
    let caught_up = for_all(attended.into_iter().zip(lengths).map(catch_up).collect()).await;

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
    backlog |= hub.store.purge().await?;
    caught_up.and(timed_out)?;
    Ok(if backlog { Duration::ZERO } else { next_due.map_or(INTERVAL, |wait| wait.min(INTERVAL)) })
}

/// One damaged match does not keep the others waiting.
async fn for_all(work: Vec<impl Future<Output = Result<(), Status>>>) -> Result<(), Status> {
    stream::iter(work).buffer_unordered(AT_ONCE).fold(Ok(()), |all, one| std::future::ready(all.and(one))).await
}

async fn record_in_each(hub: &Hub, ids: Vec<MatchId>, decide: impl Fn(&Room) -> Option<Entry>) -> Result<(), Status> {
    let decide = &decide;
    let record = |id| async move {
        let Some(followed) = hub.follow(id).await? else { return Ok(()) };
        hub.record(&followed, |room, _| decide(room)).await
    };
    for_all(ids.into_iter().map(record).collect()).await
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
