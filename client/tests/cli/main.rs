//! The real `rps` and `rps-server` binaries, as a script would use them.

mod arena;
mod completions;
mod enumerate;
mod harness;
mod interface;
mod liar;
mod load;
mod people;
mod play;
mod private;
mod proxy;
#[cfg(unix)]
mod pty;
mod records;
#[cfg(unix)]
mod screen;
mod self_play;
mod server;
