//! Matches between people. Each is a stored log, so reconnecting, watching and surviving a
//! restart are all one operation: fold it.

mod admission;
mod follower;
mod hub;
mod pulse;
mod room;
mod seat_stream;
mod secrets;
mod sweeper;
pub(crate) mod unary;
mod viewpoint;

pub(crate) use follower::watch;
pub(crate) use hub::Hub;
pub(crate) use pulse::Outage;
pub(crate) use seat_stream::play;
