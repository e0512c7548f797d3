//! The server's settings. Their flags, variables and defaults are all written here, once. The doc
//! comment of each field is also its flag's line in `--help`.

mod bounds;
mod values;

use std::{env, num::NonZero, path::PathBuf, thread, time::Duration};

pub use bounds::{Bounds, Budgets};
use clap::{Args, Command, FromArgMatches, builder::BoolishValueParser};
use ipnet::IpNet;
use rps_core::{quantity::parse_duration, self_play::Kernel};
use values::{bound, count, origin, positive_duration, proxy, public_address, size};

use crate::{open_files::raise_open_file_limit, shared_key::SharedKey};

/// How many connections past `--max-connections` are kept for a moment, so that their calls can be
/// told why they are refused. Further ones are closed at once.
pub(crate) const MAX_TURNED_AWAY: usize = 128;

/// Settings and limits. Start from `default()`, or flatten it into a clap parser.
#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Limits")]
#[non_exhaustive]
pub struct Config {
    /// Most rounds in a match
    #[arg(
        long,
        env = "RPS_MAX_ROUNDS",
        value_name = "N",
        default_value = "100000",
        value_parser = count::<10_000_000>
    )]
    pub max_rounds: u32,

    /// Most rounds to enumerate
    ///
    /// Past 16,000 rounds, a request with start_at needs a higher --max-request-bytes.
    #[arg(
        long,
        env = "RPS_MAX_ENUMERATE_ROUNDS",
        value_name = "N",
        default_value = "1000",
        value_parser = count::<100_000>
    )]
    pub max_enumerate_rounds: u32,

    /// Most characters in a player's name
    #[arg(
        long,
        env = "RPS_MAX_NAME_LENGTH",
        value_name = "N",
        default_value = "32",
        value_parser = count::<1000>
    )]
    pub max_name_length: u32,

    /// Most bytes in a request message, such as 16384 or 16KiB
    ///
    /// The bytes are counted after any gzip is undone. This also limits a script: bot, start_at,
    /// and the names in GetLeaderboard. In any size, KB and MB mean KiB and MiB.
    #[arg(
        long,
        env = "RPS_MAX_REQUEST_BYTES",
        value_name = "N",
        default_value = "16384",
        value_parser = size::<4_194_304>
    )]
    pub max_request_bytes: u32,

    /// Longest wait for a handshake, a call's request, or a match's `start`
    ///
    /// A call's own `wait` is added to this.
    #[arg(
        long,
        env = "RPS_START_TIMEOUT",
        value_name = "D",
        default_value = "10s",
        value_parser = positive_duration
    )]
    pub start_timeout: Duration,

    /// Time until a connection with no calls is closed
    ///
    /// It also closes an idle reflection stream.
    #[arg(
        long,
        env = "RPS_IDLE_TIMEOUT",
        value_name = "D",
        default_value = "1m",
        value_parser = positive_duration
    )]
    pub idle_timeout: Duration,

    /// Time until a stream that its caller does not read is reset
    #[arg(
        long,
        env = "RPS_STALL_TIMEOUT",
        value_name = "D",
        default_value = "1m",
        value_parser = positive_duration
    )]
    pub stall_timeout: Duration,

    /// Longest turn against a bot, and the default one
    #[arg(
        long,
        env = "RPS_MAX_BOT_TURN_TIME",
        value_name = "D",
        default_value = "10m",
        value_parser = positive_duration
    )]
    pub max_bot_turn_time: Duration,

    /// Longest turn between people
    #[arg(
        long,
        env = "RPS_MAX_TURN_TIME",
        value_name = "D",
        default_value = "7d",
        value_parser = positive_duration
    )]
    pub max_turn_time: Duration,

    /// Longest wait for a tournament to start, or for somebody to join a room with a shorter turn time
    ///
    /// A room with a longer turn time waits for that long, up to a day.
    #[arg(
        long,
        env = "RPS_ROOM_TIMEOUT",
        value_name = "D",
        default_value = "30m",
        value_parser = positive_duration
    )]
    pub room_timeout: Duration,

    /// Time until a finished match's or tournament's log is deleted; accounts keep their records
    #[arg(
        long,
        env = "RPS_KEEP_FINISHED",
        value_name = "D",
        default_value = "7d",
        value_parser = positive_duration
    )]
    pub keep_finished: Duration,

    /// Most wrong codes from one caller in a minute, and likewise wrong shared keys
    ///
    /// A code that is taken or has expired is not wrong, and a call with no key is not a guess.
    /// Past the limit, even a right code or key is refused until the minute ends, so that a right
    /// guess looks like a wrong one. The caller's open calls go on.
    #[arg(
        long,
        env = "RPS_MAX_WRONG_CODES",
        value_name = "N",
        default_value = "120",
        value_parser = count::<1_000_000>
    )]
    pub max_wrong_codes: u32,

    /// Most sign-ups from one caller in a minute; 0 turns signing up off
    #[arg(
        long,
        env = "RPS_MAX_SIGNUPS",
        value_name = "N",
        default_value = "1200",
        value_parser = bound
    )]
    pub max_signups: u32,

    /// Longest self-play run
    ///
    /// There is no limit when `rps` runs the service inside its own process.
    #[arg(
        long,
        env = "RPS_MAX_SELF_PLAY_TIME",
        value_name = "D",
        default_value = "10m",
        value_parser = positive_duration
    )]
    pub max_self_play_time: Duration,

    /// Most threads in one self-play run [default: one for each core]
    #[arg(long, env = "RPS_MAX_SELF_PLAY_THREADS", value_name = "N", value_parser = count::<4096>)]
    pub max_self_play_threads: Option<u32>,

    /// Let self-play compete with matches for the cores, rather than give way to them as it does on Linux
    #[arg(long, env = "RPS_SELF_PLAY_AT_FULL_PRIORITY", value_parser = BoolishValueParser::new())]
    pub self_play_at_full_priority: bool,

    /// Time that calls are still served after SIGTERM or Ctrl-C, while health says not serving
    #[arg(
        long,
        env = "RPS_SHUTDOWN_DELAY",
        value_name = "D",
        default_value = "0s",
        value_parser = parse_duration
    )]
    pub shutdown_delay: Duration,

    /// Time that open streams get to finish after --shutdown-delay
    #[arg(
        long,
        env = "RPS_SHUTDOWN_GRACE",
        value_name = "D",
        default_value = "1s",
        value_parser = parse_duration
    )]
    pub shutdown_grace: Duration,

    /// Address that others reach this server at, for invitations: HOST:PORT, or a URL such as https://example.com/rps
    #[arg(
        long,
        env = "RPS_PUBLIC_ADDRESS",
        value_name = "ADDRESS",
        value_parser = public_address,
        help_heading = None
    )]
    pub public_address: Option<String>,

    /// Self-play kernel: scalar, avx2, avx512f, avx512 or neon [default: the fastest that the CPU has]
    #[arg(long, env = "RPS_KERNEL", value_name = "NAME", help_heading = None)]
    pub kernel: Option<Kernel>,

    /// Key that callers must present as a bearer token [default: none]
    #[arg(
        long,
        env = "RPS_SHARED_KEY",
        value_name = "KEY",
        hide_env_values = true,
        help_heading = "Access"
    )]
    pub shared_key: Option<SharedKey>,

    /// Serve callers without the shared key too
    #[arg(
        long,
        env = "RPS_SHARED_KEY_OPTIONAL",
        value_parser = BoolishValueParser::new(),
        help_heading = "Access"
    )]
    pub shared_key_optional: bool,

    /// Free callers with the shared key from the bounds for each caller
    #[arg(
        long,
        env = "RPS_EXEMPT_SHARED_KEY",
        value_parser = BoolishValueParser::new(),
        help_heading = "Access"
    )]
    pub exempt_shared_key: bool,

    /// Proxies whose x-forwarded-for names the caller: addresses, networks such as 10.0.0.0/8, or none [default: any private peer, within limits]
    #[arg(
        long = "trusted-proxy",
        env = "RPS_TRUSTED_PROXY",
        value_name = "ADDRESS",
        value_delimiter = ',',
        value_parser = proxy,
        help_heading = "Access"
    )]
    pub trusted_proxies: Vec<IpNet>,

    /// Sites whose pages may call this server from a browser, such as https://example.com
    ///
    /// A call with an Origin header is served only from these sites, for which CORS is then on, and
    /// from the server's own page. Any other gets 403.
    ///
    /// A page is the server's own if its origin is that of --public-address, whatever Host says. It
    /// also is if its origin is the request's Host, and it is under https:// or that host is an IP
    /// address, a name with no dot or a .local name. That keeps out a page on a stranger's domain
    /// that has been pointed at this server.
    #[arg(
        long = "allow-origin",
        env = "RPS_ALLOW_ORIGIN",
        value_name = "ORIGIN",
        value_delimiter = ',',
        value_parser = origin,
        help_heading = "Access"
    )]
    pub allowed_origins: Vec<String>,

    /// Do not serve the web page
    #[arg(
        long,
        env = "RPS_NO_PAGE",
        value_parser = BoolishValueParser::new(),
        help_heading = "Access"
    )]
    pub no_page: bool,

    /// How much callers may hold at once.
    #[command(flatten)]
    pub bounds: Bounds,

    /// What each visitor may use in an hour.
    #[command(flatten)]
    pub budgets: Budgets,
}

impl Config {
    /// Raises this process's limit on open files as far as it may, and keeps connections below
    /// it, so that the database always has files to open.
    pub fn fit_to_open_file_limit(&mut self) {
        // These are the files that the server needs apart from admitted connections: those of the
        // database, the listeners and the runtime, and the connections that are being turned away.
        const OTHER_FILES: u64 = 96 + MAX_TURNED_AWAY as u64;

        let wanted = u64::from(self.bounds.max_connections) + OTHER_FILES;
        let files = raise_open_file_limit(wanted);
        if files >= wanted {
            return;
        }
        // Under a very low limit, connections still get half, so that the server can serve someone.
        let connections = files.saturating_sub(OTHER_FILES).max(files / 2) as u32;
        self.bounds.max_connections = self.bounds.max_connections.min(connections);
        tracing::warn!(
            files,
            connections,
            "the limit on open files lowers --max-connections"
        );
    }

    /// `--public-address` without its path.
    pub(crate) fn public_origin(&self) -> Option<&str> {
        let (origin, _path) = values::split_path(self.public_address.as_deref()?);
        Some(origin)
    }

    /// Whether `--public-address` says that strangers can reach this server.
    pub(crate) fn is_on_the_internet(&self) -> bool {
        self.public_origin().is_some_and(values::has_public_host)
    }

    /// How long a room whose players have `turn_time` for each throw waits for its second player.
    pub(crate) fn room_wait(&self, turn_time: Duration) -> Duration {
        const DAY: Duration = Duration::from_secs(24 * 3600);
        self.room_timeout.max(turn_time.min(DAY))
    }

    /// The most threads that one self-play run may have.
    pub(crate) fn self_play_threads(&self) -> u32 {
        self.max_self_play_threads.unwrap_or_else(cores).max(1)
    }
}

impl Default for Config {
    /// The flags' defaults, whatever the environment says.
    fn default() -> Self {
        let flags = Self::augment_args(Command::new("defaults")).mut_args(|flag| flag.env(None));
        let no_arguments = flags.get_matches_from(["defaults"]);
        Self::from_arg_matches(&no_arguments).expect("the defaults are valid")
    }
}

/// How many cores this process may use.
pub(crate) fn cores() -> u32 {
    thread::available_parallelism().map_or(1, NonZero::get) as u32
}

/// Where rps keeps the user's data: `RPS_DATA_DIR`, or else a folder in the system's place for it.
pub fn data_directory() -> Option<PathBuf> {
    match env::var_os("RPS_DATA_DIR") {
        Some(path) if !path.is_empty() => Some(path.into()),
        _ => Some(dirs::data_local_dir()?.join("rps")),
    }
}
