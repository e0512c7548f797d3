//! Who is calling, and how much they may hold and do: callers' addresses and tokens, the bounds on
//! what is held at once, the limits on how often something is done, and visitors' budgets.

mod budget;
pub(crate) mod caller;
mod limits;
mod long_poll;
mod meter;
mod quota;
mod rate_limiter;
mod refusals;
mod tally;
mod token;
mod turns;

pub(crate) use budget::Budget;
pub(crate) use caller::{Caller, Source};
pub(crate) use limits::Limits;
pub(crate) use long_poll::LongPoll;
pub(crate) use meter::{Meter, for_everyone};
pub(crate) use quota::{Full, Permit, Quota, Term, UNUSED_TIME};
pub(crate) use rate_limiter::RateLimiter;
pub(crate) use token::{Token, TokenHash, derive};
pub(crate) use turns::{Turn, Turns};
