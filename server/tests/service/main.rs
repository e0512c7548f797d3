//! The service through its generated client: over real sockets, or in-process on a paused clock.

mod access;
mod bounds;
mod clocks;
mod enumerate;
mod formats;
mod harness;
mod lifecycle;
mod people;
mod play_bot;
mod records;
mod self_play;
mod slow_callers;
mod without_stream;
