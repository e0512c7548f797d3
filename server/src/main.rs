//! The `rps-server` binary.

use std::{
    error::Error,
    io::{self, IsTerminal, Write},
    path::PathBuf,
    process::ExitCode,
};

use clap::Parser;
use rps_core::text::quoted;
use rps_server::{Config, Service};
use tokio::net::TcpListener;
use tracing_subscriber::EnvFilter;

/// Rock paper scissors as a gRPC service
#[derive(Parser)]
#[command(name = "rps-server", version, about, long_about = None)]
struct Arguments {
    /// Address to listen on; port 0 picks a free one
    #[arg(long, env = "RPS_LISTEN", value_name = "HOST:PORT", default_value = "127.0.0.1:50051", value_parser = host_and_port)]
    listen: String,

    /// SQLite file for matches between people [default: rps.db in your data directory]
    #[arg(long, env = "RPS_DATABASE", value_name = "PATH")]
    database: Option<PathBuf>,

    /// What to log to standard error, such as "warn" or "rps_server=debug"
    #[arg(long, env = "RPS_LOG", value_name = "FILTER", default_value = "info", value_parser = log_filter)]
    log: String,

    #[command(flatten)]
    config: Config,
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
    tracing_subscriber::fmt()
        .with_env_filter(EnvFilter::new(&arguments.log))
        .with_writer(io::stderr)
        .with_ansi(io::stderr().is_terminal())
        .init();
    match run(arguments).await {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            _ = writeln!(io::stderr(), "rps-server: {error}");
            ExitCode::FAILURE
        }
    }
}

async fn run(arguments: Arguments) -> Result<(), Box<dyn Error>> {
    let termination = rps_server::termination()?;
    let listener = TcpListener::bind(&arguments.listen).await.map_err(|error| {
        format!("cannot listen on {}: {error}; choose another address with --listen", quoted(&arguments.listen))
    })?;
    let database = arguments.database.or_else(|| Some(rps_server::data_directory()?.join("rps.db")));
    let database = database.ok_or("this user has no data directory; choose a file with --database")?;
    let service = Service::with_database(arguments.config, &database).await?;
    tracing::info!(database = %database.display(), "ready");
    // Nobody reading standard output is no reason not to serve.
    _ = writeln!(io::stdout(), "listening on {}", listener.local_addr()?);
    Ok(service.serve(listener, termination).await?)
}
