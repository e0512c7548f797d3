//! Everything between a socket and an RPC's handler, for gRPC and Connect over HTTP/1 or HTTP/2,
//! and the web page. Nothing here answers any particular RPC.
//!
//! A request passes through these modules in order:
//!
//! 1. `listener` accepts the socket, and counts it against the bound on connections.
//! 2. `connection` completes the `handshake`, and has hyper speak HTTP on the socket.
//! 3. `router` sends the request to the `page`, to `health`, to the `connect` gateway, or
//!    straight to the gRPC services. The gateway calls those same services.
//! 4. `gate` wraps each gRPC service. It checks the shared key and the bound on open calls.
//! 5. `call` enforces the call's deadline and the server's shutdown, and logs how the call ended.
//!
//! Meanwhile `stall` watches every response, and resets one that its caller has stopped reading.
//!
//! tonic's own server cannot bound a handshake, close an idle connection or reset a stream that
//! nobody reads, which is why connections are served with hyper directly.

mod call;
mod compression;
pub(crate) mod connect;
mod connection;
mod context;
pub(crate) mod correlation;
mod gate;
mod handshake;
mod health;
mod interruption;
mod listener;
pub(crate) mod metrics_page;
pub(crate) mod origin;
pub(crate) mod page;
mod peer;
mod preview;
pub(crate) mod ready_made;
mod router;
mod stall;
pub(crate) mod status;
mod tls;

pub(crate) use call::CallKind;
pub(crate) use context::Transport;
pub(crate) use gate::Gate;
pub(crate) use listener::serve;
pub use tls::{Tls, TlsError};
