//! The real `rps` and `rps-server` binaries, as a script would use them.

mod enumerate;
mod harness;
mod play;
mod self_play;
mod server;
