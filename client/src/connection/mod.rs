//! Reaching the service: a server's, or one inside this process. Either way it is called through
//! the generated stub, so there is one code path.

mod address;
mod credentials;
mod player;
pub(crate) mod retry;
mod saved_account;

use std::{env, error::Error, time::Duration};

pub(crate) use address::Address;
use address::DEFAULT_PORT;
use clap::Args;
use credentials::Credentials;
use http::{HeaderMap, Request, Response};
use player::PlayerFlags;
pub(crate) use player::new_token;
use rps_core::self_play::Kernel;
use rps_proto::v1::game_service_client::GameServiceClient;
use rps_server::{Config, Service};
pub(crate) use saved_account::{Account, AccountFile};
use tonic::{Code, Status, body::Body, transport::Endpoint};
use tower::{BoxError, ServiceExt, util::BoxCloneSyncService};

use crate::{console, failure::Failure};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// Until a call's response headers; a stream may then last as long as it likes.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(10);
const KEEPALIVE: Duration = Duration::from_secs(7);
/// h2 allows unread small frames in proportion to the connection window.
const CONNECTION_WINDOW_BYTES: u32 = 16 * 1024 * 1024;
const STREAM_WINDOW_BYTES: u32 = 2 * 1024 * 1024;
const HOW_TO_START: &str = "start one with `rps-server` or `docker compose up`";

pub(crate) type Transport = BoxCloneSyncService<Request<Body>, Response<Body>, Status>;

#[derive(Args, Clone)]
pub(crate) struct Target {
    /// Server to use, as HOST:PORT or a URL [default: the same service, inside this process]
    #[arg(long, env = "RPS_SERVER", global = true, value_name = "ADDRESS", value_parser = address_or_blank, display_order = 900)]
    server: Option<std::option::Option<Address>>,

    #[command(flatten)]
    credentials: Credentials,

    #[command(flatten)]
    player: PlayerFlags,
}

/// A variable that is set but empty means no server, as it does in most tools.
fn address_or_blank(text: &str) -> Result<Option<Address>, &'static str> {
    (!text.is_empty()).then(|| text.parse()).transpose()
}

impl Target {
    pub(crate) fn server(&self) -> Option<&Address> {
        self.server.as_ref()?.as_ref()
    }

    /// The server if one was given, otherwise the service inside this process.
    pub(crate) async fn connect_quietly(&self) -> Result<Connection, Failure> {
        match self.server() {
            Some(address) => self.dial(address).await,
            None => Ok(Connection::in_process(&Service::new(in_process_config()?))),
        }
    }

    fn is_ours(&self, address: &Address) -> bool {
        self.server().is_none_or(|server| server.is_same_place(address) && (address.tls || !server.tls))
    }

    /// An address that leaves out our server's `https://` does not turn its TLS off.
    pub(crate) fn secured<'a>(&'a self, address: &'a Address) -> &'a Address {
        self.server().filter(|server| server.tls && server.is_same_place(address)).unwrap_or(address)
    }

    /// An invitation may lead to a stranger's server, which is not shown what is meant for ours.
    fn credentials_for(&self, address: &Address) -> &Credentials {
        if self.is_ours(address) { &self.credentials } else { &Credentials::NONE }
    }

    /// A connection of its own to `address`, with no player's token.
    pub(crate) async fn dial(&self, address: &Address) -> Result<Connection, Failure> {
        Connection::remote(address, self.credentials_for(address)).await
    }

    /// As `connect_quietly`, saying on a terminal which it is.
    pub(crate) async fn connect(&self) -> Result<Connection, Failure> {
        let connection = self.connect_quietly().await?;
        connection.announce();
        Ok(connection)
    }

    /// For commands that make no sense without a server.
    pub(crate) fn require_server(&self) -> Result<&Address, Failure> {
        self.server().ok_or_else(|| {
            Failure::BadInput(format!(
                "this command needs a server: {HOW_TO_START}, then add --server localhost:{DEFAULT_PORT}"
            ))
        })
    }
}

pub(crate) fn in_process_config() -> Result<Config, Failure> {
    let mut config = Config::default();
    config.max_self_play_time = Duration::MAX;
    config.self_play_at_full_priority = true;
    if let Some(name) = env::var_os("RPS_KERNEL").filter(|name| !name.is_empty()) {
        let kernel = name.to_string_lossy().parse::<Kernel>();
        config.kernel = Some(kernel.map_err(|error| Failure::BadInput(format!("RPS_KERNEL: {error}")))?);
    }
    Ok(config)
}

#[derive(Clone)]
pub(crate) struct Connection {
    pub(crate) transport: Transport,
    pub(crate) address: Option<Address>,
    /// Set if every call carries a token that others could read.
    pub(crate) token_warning: Option<String>,
    /// Whose token every call carries. The name is empty if it is not known here.
    pub(crate) player_name: Option<String>,
}

impl Connection {
    pub(crate) fn in_process(service: &Service) -> Self {
        let routes = ServiceExt::<Request<Body>>::map_err(service.routes(), |never| match never {});
        Self { transport: Transport::new(routes), address: None, token_warning: None, player_name: None }
    }

    async fn remote(address: &Address, credentials: &Credentials) -> Result<Self, Failure> {
        let tls = credentials.tls_for(address)?;
        let unreachable = |error: tonic::transport::Error| {
            let cause = root_cause(&error);
            let advice = match &tls {
                Some(_) if cause.contains("certificate") => "--tls-ca names a certificate authority to trust",
                Some(_) if !cause.contains("os error") => {
                    "if the server does not speak TLS, drop https:// and --tls-ca"
                }
                _ => HOW_TO_START,
            };
            Failure::Failed(format!("cannot reach a server at {address} ({cause}); {advice}"))
        };
        let endpoint = Endpoint::from_shared(address.url(tls.is_some()))
            .and_then(|endpoint| tls.iter().cloned().try_fold(endpoint, Endpoint::tls_config))
            .map_err(unreachable)?
            .connect_timeout(CONNECT_TIMEOUT)
            .timeout(ANSWER_TIMEOUT)
            .http2_keep_alive_interval(KEEPALIVE)
            .keep_alive_timeout(KEEPALIVE)
            .initial_connection_window_size(CONNECTION_WINDOW_BYTES)
            .initial_stream_window_size(STREAM_WINDOW_BYTES);
        let channel = endpoint.connect().await.map_err(unreachable)?;
        let channel = channel.map_err(|error| Status::from_error(BoxError::from(error)));
        Ok(Self {
            transport: with_headers(Transport::new(channel), credentials.headers()?),
            address: Some(address.clone()),
            token_warning: None,
            player_name: None,
        })
    }

    pub(crate) fn announce(&self) {
        match &self.address {
            Some(address) => console::aside(format_args!("Using the server at {address}.")),
            None => console::aside("Using the built-in engine, as no --server was given."),
        }
    }

    pub(crate) fn game(&self) -> GameServiceClient<Transport> {
        GameServiceClient::new(self.transport.clone())
    }

    /// Turns a failed call into what the user should read.
    pub(crate) fn explain(&self, status: Status) -> Failure {
        // Every error of the service itself has details.
        let from_service = !status.details().is_empty();
        match &self.address {
            _ if let Some(failure) = player::explain(&status) => failure,
            _ if status.code() == Code::InvalidArgument => Failure::bad_input(status.message()),
            Some(address) if !from_service => Failure::Failed(format!(
                "no answer from an rps server at {address} ({}); if it speaks TLS, use https://; if none is running there, {HOW_TO_START}",
                status.source().map_or_else(|| format!("{:?}: {}", status.code(), status.message()), root_cause)
            )),
            _ => Failure::Failed(status.message().to_owned()),
        }
    }
}

fn with_headers(transport: Transport, headers: HeaderMap) -> Transport {
    Transport::new(transport.map_request(move |mut request: Request<Body>| {
        request.headers_mut().extend(headers.clone());
        request
    }))
}

pub(crate) fn root_cause(error: &(dyn Error + 'static)) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}
