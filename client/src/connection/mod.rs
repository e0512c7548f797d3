//! Reaching a server: its address, TLS, what every call carries, and which failures to try again.

mod address;
mod builder;
mod client;
mod error;
mod retry;
mod tls;

pub(crate) use address::{Address, DEFAULT_PORT};
pub use builder::ClientBuilder;
pub use client::Client;
pub(crate) use client::{Transport, new_token};
pub use error::Error;
pub(crate) use retry::{Backoff, Patience, Retry};
pub(crate) use tls::Trust;
