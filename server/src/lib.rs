//! The rps service as a library.
//!
//! A [`Service`] is made from a [`Config`], with or without a database. It serves gRPC, Connect and
//! the web page on a socket, plain or with [`Tls`], or hands out its routes for calls within the
//! process. [`cli::run`] is the whole `rps-server` command.
//!
//! No module uses one from a row above its own:
//!
//! | module | job |
//! |---|---|
//! | `cli`, `reload`, `service` | the command; the files that SIGHUP reads again; the whole |
//! | `admin` | the operator's commands |
//! | `rpc` | each RPC: protobuf in and out, and who may call it |
//! | `transport` | sockets, TLS, HTTP, Connect, the page, errors as statuses; it knows no RPC |
//! | `account_changes` | carrying a deletion or a renaming through to matches and tournaments |
//! | `tournaments` | a lobby, and a bracket or a free-for-all, as an event log |
//! | `matches` | stored matches, and the bots that play on this server |
//! | `accounts`, `compute` | identity and records; the threads of self-play |
//! | `event_log` | reading, appending and sweeping, for any state that is the fold of a log |
//! | `store` | both databases, copies between them, and the stored types in `format` |
//! | `admission` | who is calling; quotas, rate limits, tokens and budgets |
//! | `config`, `errors`, `metrics`, `ratings` | every flag, error and metric; the rating rule |
//!
//! ```no_run
//! # async fn example() -> Result<(), Box<dyn std::error::Error>> {
//! let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
//! let service = rps_server::Service::with_database(rps_server::Config::default(), "rps.db").await?;
//! service.serve(listener, rps_server::termination()?).await?;
//! # Ok(())
//! # }
//! ```

mod account_changes;
mod accounts;
mod admin;
mod admission;
pub mod cli;
mod compute;
mod config;
mod errors;
mod event_log;
mod lock;
mod matches;
mod metrics;
mod open_files;
mod ratings;
mod reload;
mod request_reader;
mod rpc;
mod service;
mod shared_key;
mod shutdown;
mod store;
pub mod text_file;
mod tournaments;
mod transport;

pub use config::{Bounds, Budgets, Config, data_directory};
pub use open_files::raise_open_file_limit;
pub use service::{ServeError, Service};
pub use shared_key::{InvalidSharedKey, SharedKey};
pub use shutdown::termination;
pub use store::OpenError;
pub use transport::{Tls, TlsError};

#[cfg(fuzzing)]
#[doc(hidden)]
pub mod fuzzing;
