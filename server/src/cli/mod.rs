//! The `rps-server` command, which is `rps serve` too: it reads the command line, starts the log,
//! and then runs a server or one of the operator's commands.

mod arguments;
mod database;
mod listen;
mod logging;

use std::{
    env,
    error::Error,
    ffi::OsString,
    io::{self, Write},
    net::SocketAddr,
    path::Path,
    pin::Pin,
    process::ExitCode,
};

use arguments::Arguments;
pub use listen::describe_bind_error;

use crate::{service::Service, shutdown::termination};

/// A function that is given the scheme of a server's URLs, and the address that it listens on.
pub type Announce = fn(&str, SocketAddr);

/// Runs a server until it is told to stop, or one of the operator's commands. `words` is a command
/// line, the program's name first. It starts the process's log, so there must be none yet.
/// `announce` is told where the page is served, if it is and the server has no public address.
pub fn run(words: Vec<OsString>, announce: Announce) -> Pin<Box<dyn Future<Output = ExitCode>>> {
    // The future is boxed so that it is compiled once, here, and not in each program that awaits
    // it.
    Box::pin(run_and_report(words, announce))
}

async fn run_and_report(words: Vec<OsString>, announce: Announce) -> ExitCode {
    let arguments = match Arguments::read(words, env::var_os("PORT")) {
        Ok(arguments) => arguments,
        Err(error) => {
            _ = error.print();
            return ExitCode::from(error.exit_code() as u8);
        }
    };
    let log = logging::start(&arguments.log, arguments.log_format);
    let result = dispatch(arguments, announce).await;
    // Dropping the guard flushes the log, so the error below is the last line printed.
    drop(log);
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            _ = writeln!(io::stderr(), "rps-server: {error}");
            ExitCode::FAILURE
        }
    }
}

async fn dispatch(mut arguments: Arguments, announce: Announce) -> Result<(), Box<dyn Error>> {
    let database = database::choose(arguments.database.take()).await?;
    match arguments.command.take() {
        Some(command) => command.run(&database, &arguments.config).await,
        None => serve(arguments, &database, announce).await,
    }
}

/// Runs a server until it is told to stop. The database is opened last, so that a mistake in a file
/// or an address does not leave a new database behind.
async fn serve(
    arguments: Arguments,
    database: &Path,
    announce: Announce,
) -> Result<(), Box<dyn Error>> {
    let files = arguments.files;
    let mut config = arguments.config;
    // The signal handlers are installed before any slow step, because a signal that came before
    // them would kill the process.
    let termination = termination()?;
    let hangups = files.hangups()?;
    config.fit_to_open_file_limit();

    let tls = files.certificate()?;
    let file_keys = files.shared_keys()?;
    if let Some(tls) = &tls {
        if tls.has_expired() {
            tracing::warn!("the certificate has expired");
        }
        if let Some(address) = &mut config.public_address {
            default_to_https(address);
        }
    }
    let has_key = config.shared_key.is_some() || file_keys.is_some();
    if !has_key && (config.shared_key_optional || config.exempt_shared_key) {
        tracing::warn!(
            "--shared-key-optional and --exempt-shared-key do nothing without --shared-key"
        );
    }

    let listener = listen::bind(&arguments.listen.to_string(), "--listen").await?;
    let metrics_listener = match &arguments.metrics_listen {
        Some(address) => Some(listen::bind(address, "--metrics-listen").await?),
        None => None,
    };
    let scheme = if tls.is_some() { "https" } else { "http" };
    let is_page_local = !config.no_page && config.public_address.is_none();
    let mut service = Service::with_database(config, database).await?;
    tracing::info!(tls = tls.is_some(), "ready");
    if let Some(tls) = tls {
        service = service.with_tls(tls);
    }
    if let Some(keys) = file_keys {
        service.replace_shared_keys(keys);
    }
    tokio::spawn(files.reload_on(hangups, service.clone()));

    // Errors from these writes are ignored: the server serves even if nobody reads its output.
    _ = writeln!(io::stdout(), "listening on {}", listener.local_addr()?);
    if let Some(listener) = metrics_listener {
        _ = writeln!(io::stdout(), "metrics on {}", listener.local_addr()?);
        tokio::spawn(service.serve_metrics(listener));
    }
    if is_page_local {
        announce(scheme, listener.local_addr()?);
    }
    service.serve(listener, termination).await?;
    Ok(())
}

/// Gives the public address of a TLS server its scheme, if it was typed without one. A client would
/// otherwise follow the server's invitations in plain text.
fn default_to_https(public_address: &mut String) {
    if !public_address.is_empty() && !public_address.contains("://") {
        public_address.insert_str(0, "https://");
    }
}
