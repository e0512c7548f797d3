//! The server's parts put together, and served: on a socket, with health and reflection beside
//! them, or to a client in the same process.

use std::{
    convert::Infallible, error::Error, ffi::OsStr, future::pending, sync::Arc, time::Duration,
};

use futures_util::{FutureExt, future::BoxFuture};
use http::Request;
use rps_proto::v1::{
    game_service_server::{self, GameServiceServer},
    tournament_service_server::{self, TournamentServiceServer},
};
use tokio::{
    net::TcpListener,
    time::{sleep, timeout},
};
use tokio_util::{sync::CancellationToken, task::TaskTracker};
use tonic::{body::Body, codec::CompressionEncoding, server::Grpc, service::Routes};
use tonic_health::{ServingStatus, server::HealthReporter};
use tower::{ServiceExt, service_fn};

use crate::{
    accounts::Accounts,
    config::{self, Config},
    event_log::Replica,
    lock::locked,
    matches::{BotPool, stored::MatchRegistry},
    metrics::Metrics,
    rpc::{
        Handlers, InMemoryMatches, StoredParts,
        enumerate::{self, EnumerateCodec},
    },
    shared_key::SharedKeys,
    store::{self, OpenError},
    tournaments::TournamentRegistry,
    transport::{self, CallKind, Gate, Tls, Transport},
};

/// The names in the health service that are serving until the server shuts down. By gRPC's
/// convention, the empty name is the server as a whole.
const SERVER_HEALTH_NAMES: [&str; 3] = [
    "",
    game_service_server::SERVICE_NAME,
    tournament_service_server::SERVICE_NAME,
];
/// The name in the gRPC health service that is serving only while the database can be used. It is
/// separate from the server's own health because much of the server goes on working through an
/// outage.
const STORAGE_HEALTH_NAME: &str = "storage";
/// How long a stopping server waits for its last statuses to reach their callers, and then again
/// for the database to close. A caller who does not read cannot delay the exit for longer.
const FLUSH_TIME: Duration = Duration::from_millis(500);
/// How often a draining server checks whether any call is still open.
const DRAIN_CHECK_INTERVAL: Duration = Duration::from_millis(10);

/// Lets a tonic service take gzipped requests, and gives it the limit on a request's size, which
/// also applies after inflating. This is a macro because tonic's services share these methods but
/// no trait.
macro_rules! with_request_limits {
    ($config:expr, $service:expr) => {
        $service
            .accept_compressed(CompressionEncoding::Gzip)
            .max_decoding_message_size($config.max_request_bytes as usize)
    };
}

/// Why the server stopped without being asked to.
#[derive(Debug, thiserror::Error)]
#[error("the server failed: {0}")]
pub struct ServeError(Box<dyn Error + Send + Sync>);

/// The services of `rps.v1`, and their state. Its clones share that state.
#[derive(Clone)]
pub struct Service {
    handlers: Handlers,
    transport: Arc<Transport>,
    tls: Option<Tls>,
}

impl Service {
    /// A service with no database. It does everything but accounts, stored matches and tournaments.
    pub fn new(config: Config) -> Self {
        Self::assemble(config, Arc::new(Metrics::new()), None)
    }

    /// A service that keeps its matches and accounts at `location`: a `postgres://` URL, or the
    /// path of an SQLite file, which is made if it is missing.
    pub async fn with_database(
        config: Config,
        location: impl AsRef<OsStr>,
    ) -> Result<Self, OpenError> {
        Self::open(config, location.as_ref()).await
    }

    /// Does the work of [`Service::with_database`]. The future is boxed because each crate that
    /// awaits an unboxed future compiles all of it again.
    fn open(config: Config, location: &OsStr) -> BoxFuture<'_, Result<Self, OpenError>> {
        Box::pin(async move {
            let (store, name) = store::open(location).await?;
            let metrics = Arc::new(Metrics::new());
            let replica = Replica::start(store, metrics.clone())
                .await
                .map_err(|error| OpenError::new(&name, error))?;
            Ok(Self::assemble(config, metrics, Some(replica)))
        })
    }

    fn assemble(config: Config, metrics: Arc<Metrics>, replica: Option<Arc<Replica>>) -> Self {
        let transport = Arc::new(Transport::new(config, metrics, replica.clone()));
        let bots = BotPool::new(transport.limits.heavy_bots.clone(), config::cores());
        let stored = replica.map(|replica| start_stored_parts(replica, &transport, bots.clone()));
        let in_memory = InMemoryMatches {
            config: transport.config.clone(),
            metrics: transport.metrics.clone(),
            bots,
        };
        let handlers = Handlers {
            config: transport.config.clone(),
            limits: transport.limits.clone(),
            metrics: transport.metrics.clone(),
            in_memory: Arc::new(in_memory),
            stored,
            invitation_only: false,
            bots_allowed: true,
            loopback_only: false,
        };
        Self {
            handlers,
            transport,
            tls: None,
        }
    }

    /// The same service for callers who may only join, resume and watch existing matches and
    /// tournaments, and ask for rematches.
    pub fn invitation_only(&self) -> Self {
        let mut service = self.clone();
        service.handlers.invitation_only = true;
        service.handlers.bots_allowed = false;
        service
    }

    /// As [`Service::invitation_only`], but its callers may play the bots too.
    pub fn invitation_and_bots_only(&self) -> Self {
        let mut service = self.invitation_only();
        service.handlers.bots_allowed = true;
        service
    }

    /// The same service, speaking only TLS on its socket.
    pub fn with_tls(mut self, tls: Tls) -> Self {
        self.publish_expiry(&tls);
        self.tls = Some(tls);
        self
    }

    /// Gives new connections the certificate of `new`. It does nothing if the service has no TLS.
    pub(crate) fn replace_tls(&self, new: &Tls) {
        if let Some(tls) = &self.tls {
            tls.replace(new);
            self.publish_expiry(tls);
        }
    }

    /// Sets the metric that tells when the TLS certificate expires.
    fn publish_expiry(&self, tls: &Tls) {
        let unix_seconds = tls.expiry().map(|time| time.as_secs() as i64);
        self.transport.metrics.set_certificate_expiry(unix_seconds);
    }

    /// Replaces the shared keys, one of which a caller of a private server presents. Only new calls
    /// are checked against them, so those that are already open go on.
    pub(crate) fn replace_shared_keys(&self, keys: SharedKeys) {
        *locked(&self.transport.shared_keys) = Some(keys);
    }

    /// The service without a socket. A generated client can wrap it as it would a channel.
    pub fn routes(&self) -> Routes {
        let config = &self.transport.config;
        let game = with_request_limits!(config, GameServiceServer::new(self.handlers.clone()));
        let tournaments =
            with_request_limits!(config, TournamentServiceServer::new(self.handlers.clone()));
        let routes = Routes::new(self.gate(game, CallKind::Game))
            .add_service(self.gate(tournaments, CallKind::Game));
        self.add_enumerate(routes)
    }

    /// Adds the route of `Enumerate`. Its exact path takes precedence over `GameService`'s
    /// wildcard.
    fn add_enumerate(&self, routes: Routes) -> Routes {
        let handlers = self.handlers.clone();
        let service = service_fn(move |call| {
            let grpc = with_request_limits!(handlers.config, Grpc::new(EnumerateCodec));
            enumerate::answer(handlers.clone(), grpc, call).map(Ok)
        });
        let service = self
            .gate(service, CallKind::Game)
            .map_request(|call: Request<_>| call.map(Body::new));
        routes
            .into_axum_router()
            .route_service(enumerate::PATH, service)
            .into()
    }

    /// Adds both versions of the reflection service, because clients differ in which they ask.
    fn add_reflection(&self, routes: Routes) -> Result<Routes, tonic_reflection::server::Error> {
        let builder = || {
            tonic_reflection::server::Builder::configure()
                .register_encoded_file_descriptor_set(rps_proto::FILE_DESCRIPTOR_SET)
                .register_encoded_file_descriptor_set(tonic_types::pb::FILE_DESCRIPTOR_SET)
                .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
        };
        let config = &self.transport.config;
        let v1 = with_request_limits!(config, builder().build_v1()?);
        let v1alpha = with_request_limits!(config, builder().build_v1alpha()?);
        Ok(routes
            .add_service(self.gate(v1, CallKind::Reflection))
            .add_service(self.gate(v1alpha, CallKind::Reflection)))
    }

    /// Adds the health service, and returns the handle that sets its answers.
    async fn add_health(&self, routes: Routes) -> (Routes, HealthReporter) {
        let (health, service) = tonic_health::server::health_reporter();
        set_server_health(&health, ServingStatus::Serving).await;
        set_storage_health(&health, ServingStatus::NotServing).await;
        let service = with_request_limits!(self.transport.config, service);
        let routes = routes.add_service(self.gate(service, CallKind::Health));
        (routes, health)
    }

    /// Wraps a gRPC service in the checks that admit each call, such as the shared key and the
    /// limit on open calls.
    fn gate<S>(&self, service: S, kind: CallKind) -> Gate<S> {
        Gate::new(service, kind, &self.transport)
    }

    /// Answers `GET /metrics` for Prometheus, and `/health` and `/health/storage` for proxies, for
    /// as long as it is polled.
    pub fn serve_metrics(&self, listener: TcpListener) -> impl Future<Output = Infallible> + use<> {
        transport::metrics_page::serve(listener, self.transport.clone())
    }

    /// Serves gRPC, Connect and the web page until `shutdown` completes. Then health turns to not
    /// serving, and after [`Config::shutdown_delay`] new calls are refused. Open streams get
    /// [`Config::shutdown_grace`] more before they end with `UNAVAILABLE`, and the database is
    /// closed.
    pub async fn serve(
        self,
        listener: TcpListener,
        shutdown: impl Future<Output = ()>,
    ) -> Result<(), ServeError> {
        let stop = CancellationToken::new();
        let mut serving = self.serve_boxed(listener, stop.clone());
        tokio::select! {
            biased;
            () = shutdown => stop.cancel(),
            ended = &mut serving => return ended,
        }
        serving.await
    }

    /// Boxes the future of [`Service::serve_until`], so that it is compiled only in this crate.
    fn serve_boxed(
        self,
        listener: TcpListener,
        stop: CancellationToken,
    ) -> BoxFuture<'static, Result<(), ServeError>> {
        Box::pin(self.serve_until(listener, stop))
    }

    async fn serve_until(
        mut self,
        listener: TcpListener,
        stop: CancellationToken,
    ) -> Result<(), ServeError> {
        let address = listener.local_addr();
        self.handlers.loopback_only = address.is_ok_and(|address| address.ip().is_loopback());
        let routes = self
            .add_reflection(self.routes())
            .map_err(|error| ServeError(error.into()))?;
        let (routes, health) = self.add_health(routes).await;

        let connections = TaskTracker::new();
        let tls = self.tls.clone();
        let accepting = transport::serve(
            listener,
            routes.prepare(),
            tls,
            &self.transport,
            &connections,
        );
        let running_then_draining = async {
            tokio::select! {
                () = stop.cancelled() => {}
                never = report_storage_health(&health, self.transport.replica.as_deref()) => match never {},
            }
            self.drain(&health).await;
        };
        // Connections are still accepted while the server waits for open calls to end. The future
        // that reports health is polled first, so that the database's status is set before any call
        // can ask for it.
        tokio::select! {
            biased;
            () = running_then_draining => {}
            () = accepting => {}
        }

        self.transport.shutdown.stop();
        connections.close();
        _ = timeout(FLUSH_TIME, connections.wait()).await;
        if let Some(replica) = &self.transport.replica {
            _ = timeout(FLUSH_TIME, replica.close()).await;
        }
        Ok(())
    }

    /// Turns the health off, waits for `--shutdown-delay`, refuses new calls, and then waits for
    /// open calls to end, for `--shutdown-grace` at most.
    async fn drain(&self, health: &HealthReporter) {
        let config = &self.transport.config;
        tracing::info!("shutting down");
        self.transport.shutdown.turn_unhealthy();
        set_server_health(health, ServingStatus::NotServing).await;
        set_storage_health(health, ServingStatus::NotServing).await;
        // With no `--shutdown-delay` the sleep is skipped, because even one of no length would let
        // other tasks run and admit one more call.
        if !config.shutdown_delay.is_zero() {
            sleep(config.shutdown_delay).await;
        }
        self.transport.shutdown.drain();

        // This pause lets callers who watch the health service hear that the server is stopping,
        // even if `--shutdown-grace` is zero.
        sleep(DRAIN_CHECK_INTERVAL).await;
        let calls_ended = async {
            while !self.transport.limits.streams.is_unused() {
                sleep(DRAIN_CHECK_INTERVAL).await;
            }
        };
        _ = timeout(config.shutdown_grace, calls_ended).await;
    }
}

/// Starts the parts that need the database, each with its background tasks.
fn start_stored_parts(replica: Arc<Replica>, transport: &Transport, bots: BotPool) -> StoredParts {
    let Transport { config, limits, .. } = transport;
    let accounts = Accounts::start(replica, config.clone());
    let matches =
        MatchRegistry::start(accounts.clone(), config.clone(), limits.rooms.clone(), bots);
    let tournaments = TournamentRegistry::start(
        matches.clone(),
        accounts.clone(),
        config.clone(),
        limits.tournaments.clone(),
    );
    StoredParts {
        accounts,
        matches,
        tournaments,
    }
}

async fn set_server_health(health: &HealthReporter, status: ServingStatus) {
    for name in SERVER_HEALTH_NAMES {
        health.set_service_status(name, status).await;
    }
}

async fn set_storage_health(health: &HealthReporter, status: ServingStatus) {
    health.set_service_status(STORAGE_HEALTH_NAME, status).await;
}

/// Keeps the storage's health in step with the database's outages, until this future is dropped.
async fn report_storage_health(health: &HealthReporter, replica: Option<&Replica>) -> Infallible {
    if let Some(replica) = replica {
        let mut outage = replica.clock.outages();
        // Marking the value as changed makes the loop report the present state first.
        outage.mark_changed();
        while outage.changed().await.is_ok() {
            let status = match *outage.borrow() {
                None => ServingStatus::Serving,
                Some(_) => ServingStatus::NotServing,
            };
            set_storage_health(health, status).await;
        }
    }
    pending().await
}
