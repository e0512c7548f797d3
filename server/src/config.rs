//! The server's settings. Their flags, variables and defaults are all written here, once.

use std::{env, num::NonZero, path::PathBuf, thread, time::Duration};

use clap::{Args, Command, FromArgMatches};
use rps_core::{
    quantity::{parse_count_up_to, parse_duration},
    self_play::Kernel,
};

/// Settings and limits. Start from `default()`, or flatten it into a clap parser.
#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Limits")]
#[non_exhaustive]
pub struct Config {
    /// Most rounds in a match
    #[arg(long, env = "RPS_MAX_ROUNDS", value_name = "N", default_value = "100000", value_parser = count::<10_000_000>)]
    pub max_rounds: u32,

    /// Most rounds to enumerate
    #[arg(long, env = "RPS_MAX_ENUMERATE_ROUNDS", value_name = "N", default_value = "1000", value_parser = count::<100_000>)]
    pub max_enumerate_rounds: u32,

    /// Most characters in a player's name
    #[arg(long, env = "RPS_MAX_NAME_LENGTH", value_name = "N", default_value = "32", value_parser = count::<1000>)]
    pub max_name_length: u32,

    /// Most bytes in a request message
    #[arg(long, env = "RPS_MAX_REQUEST_BYTES", value_name = "N", default_value = "16384", value_parser = count::<4_194_304>)]
    pub max_request_bytes: u32,

    /// Longest silence before a match's `start`
    #[arg(long, env = "RPS_START_TIMEOUT", value_name = "D", default_value = "10s", value_parser = positive_duration)]
    pub start_timeout: Duration,

    /// Longest turn against a bot, and the default one
    #[arg(long, env = "RPS_MAX_BOT_TURN_TIME", value_name = "D", default_value = "10m", value_parser = positive_duration)]
    pub max_bot_turn_time: Duration,

    /// Longest turn between people
    #[arg(long, env = "RPS_MAX_TURN_TIME", value_name = "D", default_value = "7d", value_parser = positive_duration)]
    pub max_turn_time: Duration,

    /// Longest wait for somebody to join a room
    #[arg(long, env = "RPS_ROOM_TIMEOUT", value_name = "D", default_value = "30m", value_parser = positive_duration)]
    pub room_timeout: Duration,

    /// Time until a finished match is deleted
    #[arg(long, env = "RPS_KEEP_FINISHED", value_name = "D", default_value = "7d", value_parser = positive_duration)]
    pub keep_finished: Duration,

    /// Most wrong codes from one caller in a minute
    #[arg(long, env = "RPS_MAX_WRONG_CODES", value_name = "N", default_value = "20", value_parser = count::<1_000_000>)]
    pub max_wrong_codes: u32,

    /// Longest self-play run
    #[arg(long, env = "RPS_MAX_SELF_PLAY_TIME", value_name = "D", default_value = "10m", value_parser = positive_duration)]
    pub max_self_play_time: Duration,

    /// Most self-play runs at once
    #[arg(long, env = "RPS_MAX_SELF_PLAY_RUNS", value_name = "N", default_value = "16", value_parser = count::<1000>)]
    pub max_self_play_runs: u32,

    /// Most threads in one self-play run [default: one for each core]
    #[arg(long, env = "RPS_MAX_SELF_PLAY_THREADS", value_name = "N", value_parser = count::<4096>)]
    pub max_self_play_threads: Option<u32>,

    /// Time that open streams get to finish after SIGTERM or Ctrl-C
    #[arg(long, env = "RPS_SHUTDOWN_GRACE", value_name = "D", default_value = "1s", value_parser = parse_duration)]
    pub shutdown_grace: Duration,

    /// Address that others reach this server at, for invitations
    #[arg(long, env = "RPS_PUBLIC_ADDRESS", value_name = "HOST:PORT", help_heading = None)]
    pub public_address: Option<String>,

    /// Self-play kernel: scalar, avx2 or avx512 [default: the fastest that the CPU has]
    #[arg(long, env = "RPS_KERNEL", value_name = "NAME", help_heading = None)]
    pub kernel: Option<Kernel>,
}

impl Config {
    pub(crate) fn self_play_threads(&self) -> u32 {
        let cores = || thread::available_parallelism().map_or(1, NonZero::get) as u32;
        self.max_self_play_threads.unwrap_or_else(cores).max(1)
    }
}

impl Default for Config {
    /// The flags' defaults, whatever the environment says.
    fn default() -> Self {
        let flags = Self::augment_args(Command::new("defaults")).mut_args(|flag| flag.env(None));
        Self::from_arg_matches(&flags.get_matches_from(["defaults"])).expect("the defaults are valid")
    }
}

/// Where rps keeps the user's data: `RPS_DATA_DIR`, or else a folder in the system's place for it.
pub fn data_directory() -> Option<PathBuf> {
    let chosen = env::var_os("RPS_DATA_DIR").filter(|path| !path.is_empty());
    chosen.map(PathBuf::from).or_else(|| Some(dirs::data_local_dir()?.join("rps")))
}

fn count<const MAX: u32>(text: &str) -> Result<u32, String> {
    match parse_count_up_to(text, MAX.into()).map_err(|error| error.to_string())? {
        0 => Err("the smallest allowed is 1".into()),
        count => Ok(count as u32),
    }
}

fn positive_duration(text: &str) -> Result<Duration, String> {
    match parse_duration(text).map_err(|error| error.to_string())? {
        Duration::ZERO => Err("it must be longer than 0".into()),
        duration => Ok(duration),
    }
}
