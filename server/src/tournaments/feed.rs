//! Making a large audience cheap: a view is encoded once for all who share it, and the more there
//! are, the less often it is sent.

use std::{sync::Mutex, time::Duration};

use bytes::Bytes;
use tokio::time::{Instant, sleep_until};

use crate::lock::locked;

/// The least time between two encodings of a shared view, and between two sendings of it.
const MIN_INTERVAL: Duration = Duration::from_millis(250);
/// The most time that news is held back, however large the audience.
pub(crate) const MAX_INTERVAL: Duration = Duration::from_secs(10);
/// The rate at which one view is sent to all its followers together, up to [`MAX_INTERVAL`].
const BYTES_PER_SECOND: f64 = 8e6;
/// Sending any message costs about as much as sending this many bytes more.
const BYTES_PER_MESSAGE: usize = 8000;

/// One version of a view, encoded.
#[derive(Clone)]
pub(crate) struct Snapshot {
    pub(crate) bytes: Bytes,
    pub(crate) version: u32,
    /// Whether a stream ends with this one.
    pub(crate) is_last: bool,
}

/// A view that many callers share.
#[derive(Default)]
pub(crate) struct Feed {
    pub(crate) pace: Pace,
    /// The last snapshot, and when it was made.
    latest: Mutex<Option<(Snapshot, Instant)>>,
}

impl Feed {
    /// A snapshot of `version` or a later one. If the last will not do, `encode` makes another as
    /// soon as [`MIN_INTERVAL`] allows. None is used for longer, since a view holds countdowns.
    pub(crate) async fn snapshot(&self, version: u32, encode: impl Fn() -> Snapshot) -> Snapshot {
        loop {
            let expires = {
                let mut latest = locked(&self.latest);
                match &*latest {
                    Some((snapshot, made)) if made.elapsed() < MIN_INTERVAL => {
                        if snapshot.version >= version {
                            return snapshot.clone();
                        }
                        *made + MIN_INTERVAL
                    }
                    _ => return latest.insert((encode(), Instant::now())).0.clone(),
                }
            };
            sleep_until(expires).await;
        }
    }

    /// The time between two sendings of this view to so many followers.
    pub(crate) fn interval(&self, followers: usize) -> Duration {
        let latest = locked(&self.latest);
        let bytes = latest.as_ref().map_or(0, |(latest, _)| latest.bytes.len());
        interval(followers, bytes)
    }
}

/// The time between two sendings to so many entrants of what their small views share.
pub(crate) fn interval_for_entrants(entrants: usize) -> Duration {
    interval(entrants, 0)
}

fn interval(followers: usize, bytes: usize) -> Duration {
    let total_bytes = followers as f64 * (bytes + BYTES_PER_MESSAGE) as f64;
    Duration::from_secs_f64(total_bytes / BYTES_PER_SECOND).clamp(MIN_INTERVAL, MAX_INTERVAL)
}

/// Lets news out to its followers in waves. A long poll is paced like a stream, because the version
/// that it has seen tells whether it has had the last wave.
#[derive(Default)]
pub(crate) struct Pace(Mutex<Option<Wave>>);

#[derive(Clone, Copy)]
struct Wave {
    version: u32,
    began: Instant,
}

impl Pace {
    /// Waits for a wave with a version past `seen`. The `current` version must be past it already.
    pub(crate) async fn wait(&self, seen: u32, current: impl Fn() -> u32, interval: Duration) {
        loop {
            let next_wave = {
                let mut last_wave = locked(&self.0);
                match *last_wave {
                    Some(wave) if wave.version > seen => return,
                    Some(wave) if wave.began.elapsed() < interval => wave.began + interval,
                    _ => {
                        *last_wave = Some(Wave {
                            version: current(),
                            began: Instant::now(),
                        });
                        return;
                    }
                }
            };
            sleep_until(next_wave).await;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use futures_util::future::join_all;
    use tokio::time::sleep;

    use super::*;

    /// Lets so many followers follow a view of 72 kB, which changes every 10 ms, for 20 seconds.
    /// Returns how often it was encoded, and how often each follower got it at most.
    async fn follow(followers: usize) -> (u32, u32) {
        let feed = Feed::default();
        let began = Instant::now();
        let version = || 1 + began.elapsed().as_millis() as u32 / 10;
        let encodings = Cell::new(0);
        let encode = || {
            encodings.set(encodings.get() + 1);
            Snapshot {
                bytes: vec![0; 72_000].into(),
                version: version(),
                is_last: false,
            }
        };
        let follower = async |_| {
            let mut received = 0;
            while began.elapsed() < Duration::from_secs(20) {
                let wanted = version();
                let seen = feed.snapshot(wanted, encode).await.version;
                assert!(seen >= wanted);
                received += 1;
                sleep(Duration::from_millis(10)).await;
                feed.pace
                    .wait(seen, version, feed.interval(followers))
                    .await;
            }
            received
        };
        let received = join_all((0..followers).map(follower)).await;
        (encodings.get(), received.into_iter().max().unwrap())
    }

    #[tokio::test(start_paused = true)]
    async fn a_view_is_encoded_once_for_all_and_sent_less_often_to_more() {
        for (followers, expected) in [(1, 78..=82), (20, 78..=82), (200, 10..=12), (5000, 2..=4)] {
            let (encodings, received) = follow(followers).await;
            assert!(expected.contains(&encodings), "{followers}: {encodings}");
            assert!(expected.contains(&received), "{followers}: {received}");
        }
    }
}
