//! Counting what one request costs against its caller: the time that it takes, the bytes that it
//! is sent and stores, and its turns at the database.
//!
//! A request runs under its [`Meter`], as it does in a tracing span. So the code that spends
//! something calls a function here, and need not be told on whose behalf it works. Work under no
//! meter, such as a background task's, is counted against nobody.

use std::{
    future::poll_fn,
    pin::pin,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use bytes::Bytes;

use super::{caller::Caller, limits::Limits, quota::Permit, turns::Turn};
use crate::errors::ServiceError;

/// A piece of a response that is larger than this counts against `--max-unread-bytes` until it has
/// been sent. A match's events come in smaller pieces, so a full bound never ends a match.
const SMALL_PIECE_BYTES: usize = 8 * 1024;
/// About what a request costs outside its own tasks: in its connection, and in the database.
const WORK_PER_REQUEST: Duration = Duration::from_micros(100);
/// About the size of a response's headers.
const HEADER_BYTES: u64 = 300;

tokio::task_local! {
    static CURRENT: Meter;
}

/// The meter of one request. The default one counts nothing.
#[derive(Clone, Default)]
pub(crate) struct Meter(Option<Arc<Request>>);

struct Request {
    limits: Arc<Limits>,
    /// It is set once the request has been admitted.
    caller: OnceLock<Caller>,
    is_enumeration: AtomicBool,
}

impl Meter {
    pub(crate) fn new(limits: Arc<Limits>) -> Self {
        Self(Some(Arc::new(Request {
            limits,
            caller: OnceLock::new(),
            is_enumeration: AtomicBool::new(false),
        })))
    }

    /// The meter of the request that is being served, for a new task to run under.
    pub(crate) fn current() -> Self {
        CURRENT.try_with(Self::clone).unwrap_or_default()
    }

    /// Runs `work` under this meter, and counts the time that it takes.
    pub(crate) fn measure<T>(&self, work: impl FnOnce() -> T) -> T {
        // Only a visitor's time counts, so every other caller is spared reading the clock.
        let may_be_visitor = self
            .admitted()
            .is_none_or(|(_, caller)| caller.is_visitor());
        let began = may_be_visitor.then(Instant::now);
        let result = CURRENT.sync_scope(self.clone(), work);
        if let Some(began) = began
            && let Some((request, caller)) = self.admitted()
        {
            request.limits.work_time.add_time(caller, began.elapsed());
        }
        result
    }

    /// As [`Self::measure`], for a future. The time for which it waits does not count.
    pub(crate) async fn run<F: Future>(self, work: F) -> F::Output {
        let mut work = pin!(work);
        poll_fn(|context| self.measure(|| work.as_mut().poll(context))).await
    }

    /// Counts the request against `caller` from now on. It refuses a visitor who is over budget.
    pub(crate) fn admit(&self, caller: Caller) -> Result<(), ServiceError> {
        let Some(request) = &self.0 else {
            return Ok(());
        };
        let limits = &request.limits;
        limits.work_time.check(caller)?;
        limits.sent_bytes.spend(caller, HEADER_BYTES)?;
        limits.work_time.add_time(caller, WORK_PER_REQUEST);
        _ = request.caller.set(caller);
        Ok(())
    }

    /// Counts the response against the budget of enumerated bytes too, or refuses if that is used
    /// up.
    pub(crate) fn begin_enumeration(&self) -> Result<(), ServiceError> {
        let Some((request, caller)) = self.admitted() else {
            return Ok(());
        };
        request.is_enumeration.store(true, Ordering::Relaxed);
        request.limits.enumerated_bytes.check(caller)
    }

    /// Refuses to let a response go on with a piece of this many `bytes`, if its caller is over
    /// budget or leaves too much unread.
    pub(crate) fn check_before_sending(&self, bytes: usize) -> Result<(), ServiceError> {
        let Some((request, caller)) = self.admitted() else {
            return Ok(());
        };
        let limits = &request.limits;
        limits.work_time.check(caller)?;
        limits.sent_bytes.check(caller)?;
        if request.is_enumeration() {
            limits.enumerated_bytes.check(caller)
        } else if bytes > SMALL_PIECE_BYTES {
            limits.unread_bytes.check(caller, bytes as u32)
        } else {
            Ok(())
        }
    }

    /// Counts a piece of the response, in the form in which it is sent. A large one is returned
    /// with a permit inside, which it holds until the connection has written it.
    pub(crate) fn send(&self, piece: Bytes) -> Bytes {
        let Some((request, caller)) = self.admitted() else {
            return piece;
        };
        let limits = &request.limits;
        limits.sent_bytes.add(caller, piece.len() as u64);
        // `--max-enumerations` bounds the memory of enumerations.
        if request.is_enumeration() {
            limits.enumerated_bytes.add(caller, piece.len() as u64);
            return piece;
        }
        if piece.len() <= SMALL_PIECE_BYTES {
            return piece;
        }
        Bytes::from_owner(Unread {
            _permit: limits.unread_bytes.count(caller, piece.len() as u32),
            piece,
        })
    }

    /// Counts `bytes` that are about to be stored, or refuses if they are over the budget.
    pub(crate) fn store(&self, bytes: usize) -> Result<(), ServiceError> {
        let Some((request, caller)) = self.admitted() else {
            return Ok(());
        };
        let limits = &request.limits;
        limits.weekly_stored_bytes.check(caller)?;
        limits.stored_bytes.spend(caller, bytes as u64)?;
        limits.weekly_stored_bytes.add(caller, bytes as u64);
        Ok(())
    }

    /// Waits until few enough of the caller's other reads are at the database.
    pub(crate) async fn turn_to_read(&self) -> Option<Turn> {
        let (request, caller) = self.admitted()?;
        Some(request.limits.reads.wait(caller).await)
    }

    fn admitted(&self) -> Option<(&Request, Caller)> {
        let request = self.0.as_deref()?;
        Some((request, *request.caller.get()?))
    }
}

impl Request {
    fn is_enumeration(&self) -> bool {
        self.is_enumeration.load(Ordering::Relaxed)
    }
}

/// Runs `work`, which other callers may be waiting for, so that its reads do not wait behind the
/// current caller's others.
pub(crate) async fn for_everyone<F: Future>(work: F) -> F::Output {
    CURRENT.scope(Meter::default(), work).await
}

/// A piece of a response that its caller has not yet taken.
struct Unread {
    piece: Bytes,
    _permit: Permit,
}

impl AsRef<[u8]> for Unread {
    fn as_ref(&self) -> &[u8] {
        &self.piece
    }
}

#[cfg(test)]
mod tests {
    use std::net::IpAddr;

    use tokio::time::advance;

    use super::*;
    use crate::{config::Config, metrics::Metrics};

    #[tokio::test(start_paused = true)]
    async fn a_visitor_who_never_stops_stores_six_hours_worth_in_a_week() {
        let config = Config::default();
        let hourly = config.budgets.max_visitor_stored_bytes as usize;
        let meter = Meter::new(Arc::new(Limits::new(&config, &Metrics::new())));
        let visitor = Caller::from(IpAddr::from([192, 0, 2, 1]));
        meter.admit(visitor).unwrap();

        let mut hours_of_storing = Vec::new();
        for hour in 0..170 {
            if meter.store(hourly).is_ok() {
                hours_of_storing.push(hour);
            }
            assert!(meter.store(1).is_err());
            advance(Duration::from_secs(3600)).await;
        }
        assert_eq!(hours_of_storing, [0, 1, 2, 3, 4, 5, 168, 169]);
    }
}
