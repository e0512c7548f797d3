//! The real `rps` and `rps-server` binaries, as a script would use them, and the library against them.

mod arena;
#[cfg(unix)]
mod class;
mod completions;
mod enumerate;
#[cfg(unix)]
mod free_for_all;
mod harness;
mod hosted;
mod interface;
mod liar;
mod library;
mod load;
mod people;
mod play;
mod private;
#[cfg(unix)]
mod progress;
mod proxy;
#[cfg(unix)]
mod pty;
mod recorded;
mod records;
#[cfg(unix)]
mod reload;
#[cfg(unix)]
mod screen;
mod self_play;
mod server;
mod settings;
#[cfg(unix)]
mod terminal;
#[cfg(unix)]
mod tournament;
mod truthful;
