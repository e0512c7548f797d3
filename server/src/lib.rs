//! The rps gRPC service as a library.
//!
//! ```no_run
//! # async fn example() -> Result<(), Box<dyn std::error::Error>> {
//! let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
//! let service = rps_server::Service::new(rps_server::Config::default());
//! service.serve(listener, rps_server::termination()?).await?;
//! # Ok(())
//! # }
//! ```

mod call;
mod config;
mod enumerate;
mod errors;
mod handlers;
mod play;
mod self_play;
mod service;
mod signals;

pub use config::Config;
pub use service::{ServeError, Service};
pub use signals::termination;
