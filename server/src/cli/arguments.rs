//! The command line of `rps-server`, and the variables that stand in for its flags.

use std::{env, ffi::OsString, path::PathBuf};

use clap::{
    Arg, CommandFactory, FromArgMatches, Parser,
    error::{ContextKind, ContextValue, ErrorKind},
};

use super::{
    listen::{self, ListenAddress},
    logging::{self, LogFormat},
};
use crate::{admin, config::Config, reload::CredentialFiles};

/// Rock paper scissors as a service: gRPC, HTTP and JSON, and a web page
#[derive(Parser)]
#[command(name = "rps-server", version, long_about = None)]
pub(super) struct Arguments {
    /// Address to listen on; with no port, it has that of the variable PORT, or else 50051; port 0 picks a free one
    ///
    /// 0.0.0.0 or `[::]` opens the server to other machines. Windows reserves ranges of ports for
    /// Hyper-V, WSL and Docker, and 50051 is often in one; choose another port there.
    #[arg(
        long,
        env = "RPS_LISTEN",
        value_name = "HOST[:PORT]",
        default_value = "127.0.0.1"
    )]
    pub(super) listen: ListenAddress,

    /// SQLite file or postgres:// URL for matches and accounts [default: the variable DATABASE_URL, or else rps.db in your data directory]
    #[arg(
        long,
        env = "RPS_DATABASE",
        value_name = "PATH|URL",
        hide_env_values = true,
        global = true
    )]
    pub(super) database: Option<PathBuf>,

    #[command(flatten)]
    pub(super) files: CredentialFiles,

    /// Address for /metrics, /health and /health/storage over HTTP [default: none]
    #[arg(
        long,
        env = "RPS_METRICS_LISTEN",
        value_name = "HOST:PORT",
        value_parser = listen::host_and_port
    )]
    pub(super) metrics_listen: Option<String>,

    /// What to log to standard error, such as "warn" or "rps_server=debug"
    ///
    /// It is a `tracing` filter, and modules that it does not name are logged from warn up.
    /// Libraries can quote secrets, so only the server's own lines are written, whatever the filter
    /// says. Their targets begin with rps_server, and a call's is rps_server::transport::call. A
    /// call that is over budget is logged only at debug. If standard error is not read, lines are
    /// dropped and the server goes on.
    #[arg(
        long,
        env = "RPS_LOG",
        value_name = "FILTER",
        default_value = "info",
        value_parser = logging::parse_filter
    )]
    pub(super) log: String,

    /// How to write the log
    #[arg(
        long,
        env = "RPS_LOG_FORMAT",
        value_name = "FORMAT",
        default_value = "text",
        ignore_case = true
    )]
    pub(super) log_format: LogFormat,

    #[command(flatten)]
    pub(super) config: Config,

    #[command(subcommand)]
    pub(super) command: Option<admin::Command>,
}

impl Arguments {
    /// Parses a command line, the program's name first. `port_variable` is the value of `PORT`.
    pub(super) fn read(
        words: impl IntoIterator<Item = OsString>,
        port_variable: Option<OsString>,
    ) -> Result<Self, clap::Error> {
        let mut parser = Self::command().mut_args(ignore_empty_variable);
        let matches = parser
            .try_get_matches_from_mut(words)
            .map_err(hide_secrets)?;
        let mut arguments = Self::from_arg_matches(&matches)?;
        // An operator's command listens on nothing, so a bad PORT does not concern it.
        if arguments.command.is_none() {
            arguments
                .listen
                .take_port_from(port_variable)
                .map_err(|cause| parser.error(ErrorKind::ValueValidation, cause))?;
        }
        Ok(arguments)
    }
}

/// Makes `flag` treat its environment variable as unset if that is empty, since Docker Compose
/// passes an unset variable on as an empty one. The shared key's variables are the exception: a key
/// that went missing must stop a private server, and not open it to everyone.
fn ignore_empty_variable(flag: Arg) -> Arg {
    if matches!(flag.get_id().as_str(), "shared_key" | "shared_key_file") {
        return flag;
    }
    match flag.get_env().and_then(env::var_os) {
        Some(value) if value.to_string_lossy().trim().is_empty() => flag.env(None),
        _ => flag,
    }
}

/// Removes secrets from a command-line error. clap quotes the argument that it refuses, and a
/// service's standard error ends up in its log. So this replaces the argument if it is a shared
/// key, or if it may be a database URL with a password.
fn hide_secrets(mut error: clap::Error) -> clap::Error {
    let is_about_shared_key = matches!(
        error.get(ContextKind::InvalidArg),
        Some(ContextValue::String(flag)) if flag.starts_with("--shared-key ")
    );
    for place in [
        ContextKind::InvalidValue,
        ContextKind::InvalidArg,
        ContextKind::InvalidSubcommand,
    ] {
        let Some(ContextValue::String(word)) = error.get(place) else {
            continue;
        };
        let is_key = is_about_shared_key && place == ContextKind::InvalidValue && !word.is_empty();
        let may_hold_password = word.contains('@') || word.contains("password=");
        if is_key || may_hold_password {
            error.insert(place, ContextValue::String("(not shown)".into()));
            // clap's suggestions are removed too, because they would quote the secret argument
            // again.
            error.remove(ContextKind::Suggested);
        }
    }
    error
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(flag: &str, value: &str) -> Option<Arguments> {
        let words = ["rps-server", flag, value].map(OsString::from);
        Arguments::read(words, None).ok()
    }

    #[test]
    fn a_public_address_is_understood_or_refused() {
        for (typed, meant) in [
            ("rps.example.com", "rps.example.com"),
            (" https://rps.example:8443/\r", "https://rps.example:8443"),
            ("[fe80::1]:7", "[fe80::1]:7"),
            ("https://example.com/rps/", "https://example.com/rps"),
            ("example.com:8080/games/rps", "example.com:8080/games/rps"),
        ] {
            let config = read("--public-address", typed).unwrap().config;
            assert_eq!(config.public_address.unwrap(), meant);
        }
        for typed in [
            "0.0.0.0:50051",
            "https://example.com/rps?x=1",
            "https://example.com/my game",
            "example.com:port",
            "my laptop",
        ] {
            assert!(read("--public-address", typed).is_none(), "{typed}");
        }
    }

    #[test]
    fn an_allowed_origin_is_one_whole_site() {
        let typed = "https://a.example/, http://localhost:3000";
        let config = read("--allow-origin", typed).unwrap().config;
        assert_eq!(
            config.allowed_origins,
            ["https://a.example", "http://localhost:3000"]
        );
        for typed in [
            "*",
            "a.example",
            "https://*.example",
            "https://a.example/chat",
        ] {
            assert!(read("--allow-origin", typed).is_none(), "{typed}");
        }
    }

    #[test]
    fn with_no_trusted_proxy_a_private_peer_is_not_believed() {
        let mut headers = http::HeaderMap::new();
        headers.insert("x-forwarded-for", "192.0.2.1".parse().unwrap());
        let peer = [127, 0, 0, 1].into();
        for (typed, expected) in [("None", "127.0.0.1"), ("127.0.0.1", "192.0.2.1")] {
            let config = read("--trusted-proxy", typed).unwrap().config;
            let source = crate::admission::Source::of(peer, &headers, &config);
            assert_eq!(source.address.to_string(), expected);
        }
    }

    #[test]
    fn only_a_bound_whose_feature_can_be_done_without_may_be_zero() {
        for flag in [
            "--max-rooms",
            "--max-signups",
            "--max-visitor-self-play-time",
        ] {
            assert!(read(flag, "0").is_some(), "{flag}");
        }
        for flag in [
            "--max-streams",
            "--max-connections",
            "--max-visitor-sent-bytes",
        ] {
            assert!(read(flag, "0").is_none(), "{flag}");
        }
    }

    #[test]
    fn the_default_address_is_on_loopback() {
        let arguments = read("--log", "info").unwrap();
        assert_eq!(arguments.listen.to_string(), "127.0.0.1:50051");
    }

    /// Users rely on every released flag and variable, so no line is ever removed from the list.
    #[test]
    fn the_flags_and_variables_are_those_of_the_list() {
        let mut flags = Vec::new();
        for flag in Arguments::command().get_arguments() {
            let name = flag.get_long().unwrap();
            let variable = flag.get_env().unwrap().display();
            flags.push(format!("--{name} {variable}"));
        }
        flags.sort();
        let listed: Vec<_> = include_str!("../../tests/flags.txt").lines().collect();
        assert_eq!(flags, listed);
    }
}
