//! Bounds on what is held at once, both by all callers together and by each one.
//!
//! Each resource has a [`Quota`]. Work that needs the resource takes a [`Permit`] from the quota,
//! and gives its share back by dropping the permit.

use std::{
    collections::{HashMap, hash_map::Entry},
    sync::{Arc, Mutex},
    time::Duration,
};

use prometheus_client::metrics::gauge::Gauge;
use rps_core::quantity::format_count;

use super::{
    caller::{Caller, Share},
    refusals::{Refusals, flag_of, things_of},
};
use crate::{
    errors::{self, ServiceError},
    lock::locked,
    metrics::Metrics,
};

/// When a bound is full, what nobody has used for this long gives way to a newcomer.
pub(crate) const UNUSED_TIME: Duration = Duration::from_secs(10);

/// How long a permit may be held with nobody at the server.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Term {
    Short,
    /// The permit is for a game that is played over hours or days, and so never gives way. Such
    /// permits may fill only half of a bound, which leaves room for people who are here now.
    Long,
}

impl Term {
    /// The term of a room, match or tournament whose players have `turn_time` for each throw.
    pub(crate) fn of_clock(turn_time: Duration) -> Self {
        if turn_time > Duration::from_secs(3600) {
            Self::Long
        } else {
            Self::Short
        }
    }
}

/// The bound on one resource. Its clones share one count.
#[derive(Clone)]
pub(crate) struct Quota(Arc<Ledger>);

/// A quota's limits, and who holds how much of it. The quota and all its permits share this.
struct Ledger {
    /// The resource's label in the metrics, such as `heavy_bots`. Its flags are named after it.
    name: &'static str,
    max_total: u32,
    max_per_caller: u32,
    held: Mutex<Held>,
    in_use: Gauge,
    refusals: Refusals,
}

#[derive(Default)]
struct Held {
    all: Counts,
    /// The part of `all` that has [`Term::Long`].
    long: Counts,
}

#[derive(Default)]
struct Counts {
    total: u64,
    /// A share that holds nothing has no entry, so the map is no larger than what is in use.
    by_share: HashMap<Share, u64>,
}

/// Which of a quota's limits a request would exceed.
#[derive(Clone, Copy)]
pub(crate) struct Full {
    /// None for the limit on the total.
    share: Option<Share>,
    /// Whether it is the half that permits of [`Term::Long`] may fill.
    is_long_half: bool,
}

impl Full {
    /// Whether there would be more room if `holder` gave back a permit of [`Term::Short`].
    pub(crate) fn is_eased_by(self, holder: Caller) -> bool {
        let holds = |full| holder.shares().any(|share| share == full);
        !self.is_long_half && self.share.is_none_or(holds)
    }
}

/// A share of a quota, which is given back when this is dropped.
pub(crate) struct Permit {
    ledger: Arc<Ledger>,
    caller: Caller,
    amount: u32,
    term: Term,
}

impl Quota {
    pub(crate) fn new(
        name: &'static str,
        max_total: u32,
        max_per_caller: u32,
        metrics: &Metrics,
    ) -> Self {
        Self(Arc::new(Ledger {
            name,
            max_total,
            max_per_caller,
            held: Mutex::default(),
            in_use: metrics.in_use(name, max_total),
            refusals: Refusals::new(metrics.refusals(name)),
        }))
    }

    /// Takes one unit for `caller`. A full quota refuses at once and never makes the caller wait,
    /// because a quick refusal lets the caller try later or elsewhere.
    pub(crate) fn take(&self, caller: Caller) -> Result<Permit, ServiceError> {
        self.take_many(caller, 1)
    }

    /// Takes `amount` units for `caller`, either all of them or none.
    pub(crate) fn take_many(&self, caller: Caller, amount: u32) -> Result<Permit, ServiceError> {
        let permit = self.try_take(caller, amount, Term::Short);
        permit.map_err(|full| self.refuse(caller, full))
    }

    /// As [`Self::take_many`], for a taker who may be able to make room before it refuses.
    pub(crate) fn try_take(&self, caller: Caller, amount: u32, term: Term) -> Result<Permit, Full> {
        let mut held = locked(&self.0.held);
        self.0.find_room(&held, caller, amount, term)?;
        Ok(self.grant(&mut held, caller, amount, term))
    }

    /// Refuses if `amount` more units would not fit now. It takes nothing.
    pub(super) fn check(&self, caller: Caller, amount: u32) -> Result<(), ServiceError> {
        let room = self
            .0
            .find_room(&locked(&self.0.held), caller, amount, Term::Short);
        room.map_err(|full| self.refuse(caller, full))
    }

    /// Counts `amount` units that are in use already, even if they do not fit.
    pub(super) fn count(&self, caller: Caller, amount: u32) -> Permit {
        self.grant(&mut locked(&self.0.held), caller, amount, Term::Short)
    }

    fn grant(&self, held: &mut Held, caller: Caller, amount: u32, term: Term) -> Permit {
        held.all.add(caller, amount);
        if term == Term::Long {
            held.long.add(caller, amount);
        }
        self.0.in_use.set(held.all.total as i64);
        Permit {
            ledger: self.0.clone(),
            caller,
            amount,
            term,
        }
    }

    /// Whether a bound of 0 keeps `caller` from having any of this resource.
    pub(crate) fn is_turned_off(&self, caller: Caller) -> bool {
        self.0.max_total == 0 || (self.0.max_per_caller == 0 && caller != Caller::Exempt)
    }

    /// The error for a request that did not fit. It names the limit, and the flag that raises it.
    pub(crate) fn refuse(&self, caller: Caller, full: Full) -> ServiceError {
        let ledger = &self.0;
        let mut things = things_of(ledger.name);
        let mut flag = flag_of(ledger.name);
        if self.is_turned_off(caller) {
            if ledger.max_total > 0 {
                flag.push_str("-per-caller");
            }
            return errors::turned_off(&things, &flag);
        }
        let holder = match full.share {
            None => "the server has",
            Some(Share::Own(_)) => "your address has",
            Some(Share::BehindProxy(_)) => "those who come through your proxy have",
        };
        match full.share {
            None => {}
            Some(Share::Own(_)) => flag.push_str("-per-caller"),
            Some(Share::BehindProxy(_)) => flag = "--trusted-proxy".into(),
        }
        if full.is_long_half {
            things.push_str(" with turns of over an hour, which is half of all");
        }
        ledger.refusals.note(&flag, caller);
        let limit = format_count(ledger.limit(full));
        errors::busy(format_args!(
            "{holder} reached the limit of {limit} {things} (the server's {flag})"
        ))
    }

    /// Whether no permit of this quota is held.
    pub(crate) fn is_unused(&self) -> bool {
        locked(&self.0.held).all.total == 0
    }
}

impl Ledger {
    /// Checks that every limit has room for `amount` more.
    fn find_room(&self, held: &Held, caller: Caller, amount: u32, term: Term) -> Result<(), Full> {
        let find_in = |counts: &Counts, is_long_half| {
            for share in caller.shares().map(Some).chain([None]) {
                let full = Full {
                    share,
                    is_long_half,
                };
                if counts.of(share) + u64::from(amount) > self.limit(full) {
                    return Err(full);
                }
            }
            Ok(())
        };
        if term == Term::Long {
            find_in(&held.long, true)?;
        }
        find_in(&held.all, false)
    }

    fn limit(&self, which: Full) -> u64 {
        let whole = match which.share {
            Some(share) => share.limit(self.max_per_caller.into()),
            None => self.max_total.into(),
        };
        if which.is_long_half { whole / 2 } else { whole }
    }
}

impl Counts {
    /// How much `share` holds, or with None, everyone.
    fn of(&self, share: Option<Share>) -> u64 {
        match share {
            Some(share) => self.by_share.get(&share).copied().unwrap_or(0),
            None => self.total,
        }
    }

    fn add(&mut self, caller: Caller, amount: u32) {
        self.total += u64::from(amount);
        for share in caller.shares() {
            *self.by_share.entry(share).or_default() += u64::from(amount);
        }
    }

    fn remove(&mut self, caller: Caller, amount: u32) {
        self.total -= u64::from(amount);
        for share in caller.shares() {
            if let Entry::Occupied(mut count) = self.by_share.entry(share) {
                *count.get_mut() -= u64::from(amount);
                if *count.get() == 0 {
                    count.remove();
                }
            }
        }
    }
}

impl Permit {
    pub(crate) fn caller(&self) -> Caller {
        self.caller
    }

    pub(crate) fn term(&self) -> Term {
        self.term
    }

    /// Counts this permit, which must have [`Term::Short`], against `caller` from now on. It fails,
    /// and changes nothing, if that caller has no room for it.
    pub(crate) fn pass_to(&mut self, caller: Caller) -> Result<(), ServiceError> {
        if caller == self.caller {
            return Ok(());
        }
        let mut held = locked(&self.ledger.held);
        held.all.remove(self.caller, self.amount);
        let room = self.ledger.find_room(&held, caller, self.amount, self.term);
        if room.is_ok() {
            self.caller = caller;
        }
        held.all.add(self.caller, self.amount);
        drop(held);
        room.map_err(|full| Quota(self.ledger.clone()).refuse(caller, full))
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        let mut held = locked(&self.ledger.held);
        held.all.remove(self.caller, self.amount);
        if self.term == Term::Long {
            held.long.remove(self.caller, self.amount);
        }
        self.ledger.in_use.set(held.all.total as i64);
    }
}

#[cfg(test)]
mod tests {
    use std::net::IpAddr;

    use super::*;

    fn caller(number: u8) -> Caller {
        Caller::from(IpAddr::from([192, 0, 2, number]))
    }

    #[test]
    fn each_caller_has_a_share_of_the_total_and_gets_it_back() {
        let ada = caller(1);
        let bo = caller(2);
        let quota = Quota::new("self_play_runs", 5, 2, &Metrics::new());
        let refusal = |caller| quota.take(caller).err().unwrap().message;

        let mut adas_share = quota.take_many(ada, 2).unwrap();
        let past_her_share = "2 self-play runs (the server's --max-self-play-runs-per-caller)";
        assert!(refusal(ada).contains(past_her_share));

        adas_share.pass_to(Caller::Exempt).unwrap();
        let the_rest = [
            quota.take(ada).unwrap(),
            quota.take_many(Caller::Exempt, 2).unwrap(),
        ];
        assert!(adas_share.pass_to(ada).is_err());
        let past_the_total = "5 self-play runs (the server's --max-self-play-runs)";
        assert!(refusal(bo).contains(past_the_total));
        assert!(refusal(Caller::Exempt).contains(past_the_total));

        drop(adas_share);
        drop(the_rest);
        assert!(quota.is_unused());
        assert!(locked(&quota.0.held).all.by_share.is_empty());
    }

    #[test]
    fn long_terms_fill_half_of_each_limit_and_nothing_gives_way_to_more_of_them() {
        let quota = Quota::new("rooms", 6, 4, &Metrics::new());
        let take = |number, term| quota.try_take(caller(number), 1, term);
        let mut held = vec![take(1, Term::Long).ok(), take(1, Term::Long).ok()];
        assert!(take(1, Term::Long).is_err());
        held.push(take(2, Term::Long).ok());
        let past_the_half = take(3, Term::Long).err().unwrap();
        assert!(!past_the_half.is_eased_by(caller(1)));

        held.extend([take(1, Term::Short).ok(), take(1, Term::Short).ok()]);
        let past_one_share = take(1, Term::Short).err().unwrap();
        assert!(past_one_share.is_eased_by(caller(1)));
        assert!(!past_one_share.is_eased_by(caller(2)));
        assert!(held.iter().all(Option::is_some));

        held.clear();
        assert!(take(3, Term::Long).is_ok());
    }
}
