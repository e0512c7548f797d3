//! The real `rps` and `rps-server` binaries, as a script would use them.

mod arena;
mod enumerate;
mod harness;
mod liar;
mod load;
mod people;
mod play;
mod private;
mod proxy;
mod self_play;
mod server;
