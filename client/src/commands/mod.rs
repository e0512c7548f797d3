//! A module for each command.

pub(crate) mod arena;
pub(crate) mod bots;
pub(crate) mod enumerate;
pub(crate) mod health;
pub(crate) mod load;
pub(crate) mod play;
pub(crate) mod self_play;
