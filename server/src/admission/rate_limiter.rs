//! Limiting how often in a minute a caller can do something, such as guess a code or sign up.

use std::time::Duration;

use prometheus_client::metrics::counter::Counter;

use super::{caller::Caller, refusals::Refusals, tally::Tally};
use crate::errors::ServiceError;

const WINDOW: Duration = Duration::from_secs(60);

pub(crate) struct RateLimiter {
    tally: Tally,
    flag: &'static str,
    /// Makes the error for a caller who has reached the limit, given the time until it is lifted.
    refusal: fn(Duration) -> ServiceError,
    refusals: Refusals,
}

impl RateLimiter {
    pub(crate) fn new(
        max_per_minute: u32,
        flag: &'static str,
        refusal: fn(Duration) -> ServiceError,
    ) -> Self {
        Self {
            tally: Tally::new(max_per_minute.into(), WINDOW),
            flag,
            refusal,
            refusals: Refusals::new(Counter::default()),
        }
    }

    /// Refuses a caller who has reached the limit, and otherwise counts this act if `counts` is
    /// true.
    ///
    /// A caller at the limit is refused even an act that would not count, such as a right guess. If
    /// only wrong guesses were refused, a guesser could go on until one was not.
    pub(crate) fn spend(&self, caller: Caller, counts: bool) -> Result<(), ServiceError> {
        let Err(exhausted) = self.tally.spend(caller, counts.into()) else {
            return Ok(());
        };
        self.refusals.note(exhausted.flag(self.flag), caller);
        Err((self.refusal)(exhausted.wait))
    }
}

#[cfg(test)]
mod tests {
    use std::net::IpAddr;

    use super::*;
    use crate::errors;

    const WRONG: bool = true;
    const RIGHT: bool = false;

    fn caller(address: &str) -> Caller {
        Caller::from(address.parse::<IpAddr>().unwrap())
    }

    #[tokio::test(start_paused = true)]
    async fn wrong_guesses_shut_one_network_out_for_the_rest_of_the_minute() {
        let guesser = caller("2001:db8::1");
        let same_network = caller("2001:db8::2");
        let other_network = caller("2001:db8:0:1::1");
        let guesses = RateLimiter::new(2, "--max-wrong-codes", errors::too_many_guesses);
        for guess in [RIGHT, RIGHT, RIGHT, WRONG, WRONG] {
            assert!(guesses.spend(guesser, guess).is_ok());
        }
        assert!(guesses.spend(same_network, RIGHT).is_err());
        assert!(guesses.spend(other_network, WRONG).is_ok());

        tokio::time::advance(WINDOW).await;
        assert!(guesses.spend(guesser, RIGHT).is_ok());
    }
}
