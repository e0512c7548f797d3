//! The rps gRPC service as a library.
//!
//! ```no_run
//! # async fn example() -> Result<(), Box<dyn std::error::Error>> {
//! let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
//! let service = rps_server::Service::with_database(rps_server::Config::default(), "rps.db").await?;
//! service.serve(listener, rps_server::termination()?).await?;
//! # Ok(())
//! # }
//! ```

mod call;
mod caller;
mod config;
mod enumerate;
mod errors;
mod handlers;
mod people;
mod play;
mod self_play;
mod service;
mod signals;
mod store;

pub use config::{Config, data_directory};
pub use service::{ServeError, Service};
pub use signals::termination;
pub use store::OpenError;
