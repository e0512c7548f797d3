//! Limiting how fast a caller can guess codes.

use std::{
    collections::HashMap,
    sync::{Mutex, PoisonError},
    time::Duration,
};

use tokio::time::Instant;
use tonic::Status;

use crate::{errors, gate::Caller};

const WINDOW: Duration = Duration::from_secs(60);
/// Past this many guessers in a minute, the rest share one allowance.
const MOST_CALLERS: usize = 100_000;

pub(super) struct Guesses {
    limit: u32,
    /// When each caller's minute began, and its wrong guesses since. None is the shared allowance.
    wrong: Mutex<HashMap<Option<Caller>, (Instant, u32)>>,
}

impl Guesses {
    pub(super) fn new(limit: u32) -> Self {
        Self { limit, wrong: Mutex::default() }
    }

    /// Called after the look-up, so that guesses made at once cannot all slip in. A caller past
    /// the limit is refused even a right code; otherwise the refusals would be the answers.
    pub(super) fn judge(&self, caller: Caller, was_right: bool) -> Result<(), Status> {
        if caller == Caller::Exempt {
            return Ok(());
        }
        let mut wrong = self.wrong.lock().unwrap_or_else(PoisonError::into_inner);
        let key = Some(caller).filter(|&caller| wrong.len() < MOST_CALLERS || wrong.contains_key(&Some(caller)));
        let current = wrong.get(&key).copied().filter(|(since, _)| since.elapsed() < WINDOW);
        let (since, count) = current.unwrap_or((Instant::now(), 0));
        if count >= self.limit {
            return Err(errors::too_many_guesses(WINDOW.saturating_sub(since.elapsed())));
        }
        if !was_right {
            wrong.insert(key, (since, count + 1));
        }
        Ok(())
    }

    pub(super) fn forget_old(&self) {
        self.wrong.lock().unwrap_or_else(PoisonError::into_inner).retain(|_, (since, _)| since.elapsed() < WINDOW);
    }
}

#[cfg(test)]
mod tests {
    use std::net::IpAddr;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn wrong_guesses_shut_one_network_out_for_the_rest_of_the_minute() {
        let caller = |address: &str| Caller::from(address.parse::<IpAddr>().unwrap());
        let guesses = Guesses::new(2);
        for was_right in [true, true, true, false, false] {
            assert!(guesses.judge(caller("2001:db8::1"), was_right).is_ok());
        }
        assert!(guesses.judge(caller("2001:db8::2"), true).is_err());
        assert!(guesses.judge(caller("2001:db8:0:1::1"), false).is_ok());
        tokio::time::advance(WINDOW).await;
        assert!(guesses.judge(caller("2001:db8::1"), true).is_ok());
    }
}
