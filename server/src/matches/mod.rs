//! The running of matches. Their protobuf messages are handled in `rpc/matches`.
//!
//! A match against a bot on a `PlayMatch` stream is played in memory if it will not be recorded. It
//! is then no more than its stream, which is in `rpc/matches/in_memory.rs`. Every other match is
//! [`stored`]. The two kinds share a player's [`action`] and the [`bots`].

pub(crate) mod action;
pub(crate) mod bots;
pub(crate) mod brain;
mod heavy_bots;
pub(crate) mod stored;

pub(crate) use bots::BotPool;
