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

mod allowance;
mod config;
mod enumerate;
mod errors;
mod gate;
mod handlers;
mod heavy;
mod limits;
mod lock;
mod metrics;
mod net;
mod people;
mod play;
mod records;
mod self_play;
mod service;
mod signals;
mod store;
mod token;

pub use config::{Bounds, Config, data_directory};
pub use gate::{InvalidSharedKey, SharedKey};
pub use net::{Tls, TlsError};
pub use service::{ServeError, Service};
pub use signals::termination;
pub use store::OpenError;
