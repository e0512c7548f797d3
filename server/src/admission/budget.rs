//! What a visitor may use in an hour. Other callers have no budgets.

use std::{sync::Arc, time::Duration};

use rps_core::quantity::{format_count, format_duration};

use super::{
    caller::Caller,
    refusals::{Refusals, flag_of, things_of},
    tally::Tally,
};
use crate::{
    errors::{self, ServiceError},
    metrics::Metrics,
};

const HOUR: Duration = Duration::from_secs(3600);
const WEEK: Duration = Duration::from_secs(7 * 24 * 3600);

/// Each visitor's budget of one thing: bytes, or nanoseconds. Its clones share the counts.
#[derive(Clone)]
pub(crate) struct Budget(Arc<Ledger>);

struct Ledger {
    /// The budget's label in the metrics, such as `visitor_sent_bytes`. Its flag is named after it.
    name: &'static str,
    /// The limit, as an error gives it.
    shown_limit: String,
    tally: Tally,
    refusals: Refusals,
}

impl Budget {
    pub(super) fn of_bytes(name: &'static str, limit: u64, metrics: &Metrics) -> Self {
        let shown_limit = format!("{} {} in an hour", format_count(limit), things_of(name));
        Self::new(name, Tally::new(limit, HOUR), shown_limit, metrics)
    }

    /// As [`Self::of_bytes`], with the `limit` for a week.
    pub(super) fn of_weekly_bytes(name: &'static str, limit: u64, metrics: &Metrics) -> Self {
        let shown_limit = format!("{} {} in a week", format_count(limit), things_of(name));
        Self::new(name, Tally::new(limit, WEEK), shown_limit, metrics)
    }

    pub(super) fn of_time(name: &'static str, limit: Duration, metrics: &Metrics) -> Self {
        let shown_limit = format!(
            "{} of {} in an hour",
            format_duration(limit),
            things_of(name)
        );
        Self::new(
            name,
            Tally::new(nanoseconds(limit), HOUR),
            shown_limit,
            metrics,
        )
    }

    fn new(name: &'static str, tally: Tally, shown_limit: String, metrics: &Metrics) -> Self {
        Self(Arc::new(Ledger {
            name,
            shown_limit,
            tally,
            refusals: Refusals::new(metrics.refusals(name)),
        }))
    }

    /// Whether a budget of 0 keeps `caller` from using any of this.
    pub(crate) fn is_turned_off(&self, caller: Caller) -> bool {
        caller.is_visitor() && self.0.tally.limit == 0
    }

    /// Refuses a visitor who has used the budget up.
    pub(crate) fn check(&self, caller: Caller) -> Result<(), ServiceError> {
        self.spend(caller, 0)
    }

    /// Counts `amount` against a visitor, or refuses if it does not fit.
    pub(super) fn spend(&self, caller: Caller, amount: u64) -> Result<(), ServiceError> {
        let ledger = &self.0;
        if !caller.is_visitor() {
            return Ok(());
        }
        let Err(exhausted) = ledger.tally.spend(caller, amount) else {
            return Ok(());
        };
        let own_flag = flag_of(ledger.name);
        if self.is_turned_off(caller) {
            return Err(errors::turned_off(&things_of(ledger.name), &own_flag));
        }
        let flag = exhausted.flag(&own_flag);
        ledger.refusals.note(flag, caller);
        Err(errors::over_budget(
            &ledger.shown_limit,
            flag,
            exhausted.wait,
        ))
    }

    /// Counts an `amount` that a visitor has used already.
    pub(super) fn add(&self, caller: Caller, amount: u64) {
        if caller.is_visitor() {
            self.0.tally.add(caller, amount);
        }
    }

    /// As [`Self::add`], for a budget of time.
    pub(crate) fn add_time(&self, caller: Caller, time: Duration) {
        self.add(caller, nanoseconds(time));
    }
}

fn nanoseconds(time: Duration) -> u64 {
    time.as_nanos().try_into().unwrap_or(u64::MAX)
}

#[cfg(test)]
mod tests {
    use std::net::IpAddr;

    use tokio::time::advance;

    use super::*;
    use crate::errors::Detail;

    #[tokio::test(start_paused = true)]
    async fn a_visitors_budget_comes_back_an_hour_after_its_first_use() {
        let visitor = Caller::from(IpAddr::from([192, 0, 2, 1]));
        let budget = Budget::of_bytes("visitor_sent_bytes", 1000, &Metrics::new());
        budget.spend(visitor, 600).unwrap();
        advance(HOUR / 2).await;
        budget.spend(visitor, 400).unwrap();

        let refusal = budget.check(visitor).unwrap_err();
        let cause = "1,000 sent bytes in an hour (the server's --max-visitor-sent-bytes)";
        assert!(refusal.message.contains(cause), "{}", refusal.message);
        let Detail::RetryAfter(wait) = *refusal.detail.unwrap() else {
            panic!("no retry hint");
        };
        assert_eq!(wait.as_secs(), 1801);
        budget.spend(visitor.with_shared_key(), 5000).unwrap();

        advance(wait).await;
        budget.spend(visitor, 1000).unwrap();
    }
}
