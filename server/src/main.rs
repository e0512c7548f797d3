//! The `rps-server` binary.

use std::{
    error::Error,
    io::{self, IsTerminal, Write},
    path::PathBuf,
    process::ExitCode,
};

use clap::{Parser, ValueEnum};
use rps_core::text::quoted;
use rps_server::{Config, Service, Tls};
use tokio::net::{TcpListener, TcpSocket, lookup_host};
use tracing_appender::non_blocking::{NonBlockingBuilder, WorkerGuard};
use tracing_subscriber::EnvFilter;

/// Lines that may wait for a slow reader of the log. Further ones are dropped, and play goes on.
const LOG_BACKLOG: usize = 8192;
/// Connections that may wait to be accepted, as when every client comes back after a restart.
const LISTEN_BACKLOG: u32 = 4096;

/// Rock paper scissors as a gRPC service
#[derive(Parser)]
#[command(name = "rps-server", version, about, long_about = None)]
struct Arguments {
    /// Address to listen on; port 0 picks a free one
    #[arg(long, env = "RPS_LISTEN", value_name = "HOST:PORT", default_value = "127.0.0.1:50051", value_parser = host_and_port)]
    listen: String,

    /// SQLite file or postgres:// URL for matches and accounts [default: rps.db in your data directory]
    #[arg(long, env = "RPS_DATABASE", value_name = "PATH|URL", hide_env_values = true)]
    database: Option<PathBuf>,

    /// Speak TLS, with this PEM certificate chain
    #[arg(long, env = "RPS_TLS_CERT", value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,

    /// The certificate's PEM private key
    #[arg(long, env = "RPS_TLS_KEY", value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,

    /// Address for /metrics, /health and /health/storage over HTTP [default: none]
    #[arg(long, env = "RPS_METRICS_LISTEN", value_name = "HOST:PORT", value_parser = host_and_port)]
    metrics_listen: Option<String>,

    /// What to log to standard error, such as "warn" or "rps_server=debug"
    #[arg(long, env = "RPS_LOG", value_name = "FILTER", default_value = "info", value_parser = log_filter)]
    log: String,

    /// How to write the log
    #[arg(long, env = "RPS_LOG_FORMAT", value_name = "FORMAT", default_value = "text", ignore_case = true)]
    log_format: LogFormat,

    #[command(flatten)]
    config: Config,
}

#[derive(Clone, Copy, ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

fn host_and_port(text: &str) -> Result<String, &'static str> {
    match text.rsplit_once(':') {
        Some((host, port)) if !host.is_empty() && port.parse::<u16>().is_ok() => Ok(text.to_owned()),
        _ => Err("expected HOST:PORT, such as 127.0.0.1:50051, or 0.0.0.0:50051 for every interface"),
    }
}

fn log_filter(text: &str) -> Result<String, String> {
    EnvFilter::try_new(text).map(|_| text.to_owned()).map_err(|error| error.to_string())
}

#[tokio::main]
async fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let log = start_log(&arguments.log, arguments.log_format);
    let result = run(arguments).await;
    drop(log);
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            _ = writeln!(io::stderr(), "rps-server: {error}");
            ExitCode::FAILURE
        }
    }
}

fn start_log(filter: &str, format: LogFormat) -> WorkerGuard {
    let (writer, guard) = NonBlockingBuilder::default().buffered_lines_limit(LOG_BACKLOG).finish(io::stderr());
    // These libraries can quote what they carry, which includes tokens and hidden throws.
    let filter = EnvFilter::new(format!("{filter},h2=off,hyper=off,rustls=off,sqlx=off"));
    let log = tracing_subscriber::fmt().with_env_filter(filter).with_writer(writer);
    match format {
        LogFormat::Text => log.with_ansi(io::stderr().is_terminal()).init(),
        LogFormat::Json => log.json().flatten_event(true).with_span_list(false).init(),
    }
    guard
}

async fn listen(address: &str, flag: &str) -> Result<TcpListener, String> {
    let listening = async {
        let mut listener = Err(io::Error::other("the name has no address"));
        for address in lookup_host(address).await? {
            listener = listener.or_else(|_| {
                let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
                // On Windows this would let another process take the port over.
                socket.set_reuseaddr(cfg!(unix))?;
                socket.bind(address)?;
                socket.listen(LISTEN_BACKLOG)
            });
        }
        listener
    };
    listening
        .await
        .map_err(|error| format!("cannot listen on {}: {error}; choose another address with {flag}", quoted(address)))
}

async fn run(mut arguments: Arguments) -> Result<(), Box<dyn Error>> {
    let termination = rps_server::termination()?;
    arguments.config.fit_to_open_file_limit();
    let tls = arguments.tls_cert.zip(arguments.tls_key).map(|(chain, key)| Tls::load(chain, key)).transpose()?;
    let listener = listen(&arguments.listen, "--listen").await?;
    let metrics = match &arguments.metrics_listen {
        Some(address) => Some(listen(address, "--metrics-listen").await?),
        None => None,
    };
    let database = arguments.database.or_else(|| Some(rps_server::data_directory()?.join("rps.db")));
    let database = database.ok_or("this user has no data directory; choose a file with --database")?;
    let service = Service::with_database(arguments.config, &database).await?;
    tracing::info!(tls = tls.is_some(), "ready");
    // Nobody reading standard output is no reason not to serve.
    _ = writeln!(io::stdout(), "listening on {}", listener.local_addr()?);
    if let Some(metrics) = metrics {
        _ = writeln!(io::stdout(), "metrics on {}", metrics.local_addr()?);
        tokio::spawn(service.serve_metrics(metrics));
    }
    Ok(tls.into_iter().fold(service, Service::with_tls).serve(listener, termination).await?)
}
