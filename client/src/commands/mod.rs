//! A module for each command.

pub(crate) mod account;
pub(crate) mod arena;
pub(crate) mod bots;
pub(crate) mod completions;
mod counts;
pub(crate) mod enumerate;
pub(crate) mod health;
pub(crate) mod load;
pub(crate) mod play;
pub(crate) mod records;
pub(crate) mod self_play;
