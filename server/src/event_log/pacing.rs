//! Serving a log's audience a few at a time.
//!
//! A change wakes every watcher at once. If all of them wrote their responses then, every other
//! call on the server would queue behind them. So they take turns, and those who must wait sleep.
//! Each caller has its own line at each log, so that nobody waits behind a stranger's crowd.

use std::{collections::HashMap, sync::Mutex, time::Duration};

use tokio::time::{Instant, sleep_until};

use crate::{admission::Caller, lock::locked, store::LogId};

/// The time from one watcher's turn to the next. A thousand are served in half a second.
const TURN_TIME: Duration = Duration::from_micros(500);
/// How far a line may run ahead of the clock. An audience of up to ten never waits.
const HEAD_START: Duration = Duration::from_millis(5);
/// The longest wait for a turn. Calls that are cancelled keep their turns, and without this bound
/// they could put the line off for ever.
const MAX_WAIT: Duration = Duration::from_secs(5);

/// When each line's next turn is. A line that has caught up with the clock is forgotten.
#[derive(Default)]
pub(super) struct Pacer(Mutex<HashMap<(LogId, Caller), Instant>>);

impl Pacer {
    pub(super) async fn turn(&self, id: LogId, caller: Caller) {
        let now = Instant::now();
        let turn = {
            let mut lines = locked(&self.0);
            let next_turn = lines.entry((id, caller)).or_insert(now);
            let turn = (*next_turn).clamp(now, now + MAX_WAIT);
            *next_turn = turn + TURN_TIME;
            turn
        };
        if turn > now + HEAD_START {
            sleep_until(turn - HEAD_START).await;
        }
    }

    pub(super) fn forget_idle_lines(&self) {
        let now = Instant::now();
        locked(&self.0).retain(|_, next_turn| *next_turn > now);
    }
}

#[cfg(test)]
mod tests {
    use std::net::IpAddr;

    use futures_util::future::join_all;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_crowd_is_served_in_turn_and_holds_up_nobody_else() {
        let pacer = Pacer::default();
        let crowd = Caller::from(IpAddr::from([192, 0, 2, 1]));
        let stranger = Caller::from(IpAddr::from([192, 0, 2, 2]));
        let mut watchers = vec![(LogId([1; 16]), crowd); 1000];
        watchers.push((LogId([1; 16]), stranger));
        watchers.push((LogId([2; 16]), crowd));

        let began = Instant::now();
        let wait = async |&(id, caller)| {
            pacer.turn(id, caller).await;
            began.elapsed().as_millis()
        };
        let waits = join_all(watchers.iter().map(wait)).await;
        assert_eq!(waits[..10], [0; 10]);
        assert!((490..=500).contains(&waits[999]), "{}", waits[999]);
        assert_eq!(waits[1000..], [0, 0]);
    }
}
