//! Accounts, and what they have played.

pub(crate) mod accounts;
mod bot_matches;
mod identity;
mod messages;
mod names;
mod paging;
pub(crate) mod reads;

pub(crate) use bot_matches::BotRecorder;
pub(crate) use identity::{Identity, identify};
