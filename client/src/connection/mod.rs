//! Connecting to a server: its address, TLS, the secrets that calls carry, and retrying failed
//! calls.

mod address;
mod builder;
mod cleartext;
mod client;
mod error;
mod retry;
mod tls;

pub(crate) use address::{Address, DEFAULT_PORT, split_path};
pub use builder::ClientBuilder;
#[cfg(all(test, target_os = "linux"))]
pub(crate) use cleartext::listen_at_public_address;
pub use client::Client;
pub(crate) use client::{PROXY_ADVICE, Transport, new_token};
pub use error::Error;
pub(crate) use retry::{Backoff, Retry, RetryBudget};
pub(crate) use tls::CertificateVerifier;
