//! The settings that share the server out among its callers.

use std::time::Duration;

use clap::Args;
use rps_core::quantity::{parse_duration, parse_size};

use super::values::{bound, count, positive_bytes, positive_duration, size};

/// How much callers may hold at once, in total and each. A caller is an address.
#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Bounds (0 turns a feature off)")]
#[non_exhaustive]
pub struct Bounds {
    /// Most connections at once
    ///
    /// Each counts against the caller of its latest call. 128 more are kept for 2 s to be told why
    /// they are refused, and the rest are closed. The server raises its limit on open files as far
    /// as it may; if that is still too low, it lowers this bound and logs a warning. It cannot be
    /// 0.
    #[arg(
        long,
        env = "RPS_MAX_CONNECTIONS",
        value_name = "N",
        default_value = "16000",
        value_parser = count::<{ u32::MAX }>
    )]
    pub max_connections: u32,

    /// Most connections of one caller at once
    #[arg(
        long,
        env = "RPS_MAX_CONNECTIONS_PER_CALLER",
        value_name = "N",
        default_value = "8000",
        value_parser = count::<{ u32::MAX }>
    )]
    pub max_connections_per_caller: u32,

    /// Most open calls at once
    ///
    /// Health calls are counted apart, so that a full server still answers them. It cannot be 0.
    #[arg(
        long,
        env = "RPS_MAX_STREAMS",
        value_name = "N",
        default_value = "100000",
        value_parser = count::<{ u32::MAX }>
    )]
    pub max_streams: u32,

    /// Most open calls of one caller at once
    #[arg(
        long,
        env = "RPS_MAX_STREAMS_PER_CALLER",
        value_name = "N",
        default_value = "20000",
        value_parser = count::<{ u32::MAX }>
    )]
    pub max_streams_per_caller: u32,

    /// Most open health calls at once
    #[arg(
        long,
        env = "RPS_MAX_HEALTH_CALLS",
        value_name = "N",
        default_value = "2000",
        value_parser = bound
    )]
    pub max_health_calls: u32,

    /// Most open health calls of one caller at once
    #[arg(
        long,
        env = "RPS_MAX_HEALTH_CALLS_PER_CALLER",
        value_name = "N",
        default_value = "200",
        value_parser = bound
    )]
    pub max_health_calls_per_caller: u32,

    /// Most waiting rooms, and stored matches that began with both seats filled, at once
    ///
    /// Those stored matches are the unfinished ones against a bot or from CreateMatch.
    #[arg(
        long,
        env = "RPS_MAX_ROOMS",
        value_name = "N",
        default_value = "20000",
        value_parser = bound
    )]
    pub max_rooms: u32,

    /// Most waiting rooms and stored matches of one caller at once
    #[arg(
        long,
        env = "RPS_MAX_ROOMS_PER_CALLER",
        value_name = "N",
        default_value = "5000",
        value_parser = bound
    )]
    pub max_rooms_per_caller: u32,

    /// Most unfinished tournaments at once
    #[arg(
        long,
        env = "RPS_MAX_TOURNAMENTS",
        value_name = "N",
        default_value = "200",
        value_parser = bound
    )]
    pub max_tournaments: u32,

    /// Most unfinished tournaments of one caller at once
    #[arg(
        long,
        env = "RPS_MAX_TOURNAMENTS_PER_CALLER",
        value_name = "N",
        default_value = "50",
        value_parser = bound
    )]
    pub max_tournaments_per_caller: u32,

    /// Most throws sent ahead at once
    ///
    /// The first 256 on each stream are not counted.
    #[arg(
        long,
        env = "RPS_MAX_QUEUED_THROWS",
        value_name = "N",
        default_value = "16000000",
        value_parser = bound
    )]
    pub max_queued_throws: u32,

    /// Most throws sent ahead of one caller at once
    #[arg(
        long,
        env = "RPS_MAX_QUEUED_THROWS_PER_CALLER",
        value_name = "N",
        default_value = "4000000",
        value_parser = bound
    )]
    pub max_queued_throws_per_caller: u32,

    /// Most heavy bots in memory at once
    ///
    /// The heavy bot is champion. When this bound is full, one that has been idle for 10 s gives up
    /// its memory. At its player's next throw it is made again from the match's rounds, and throws
    /// what it would have.
    #[arg(
        long,
        env = "RPS_MAX_HEAVY_BOTS",
        value_name = "N",
        default_value = "2000",
        value_parser = bound
    )]
    pub max_heavy_bots: u32,

    /// Most heavy bots in memory for one caller at once
    #[arg(
        long,
        env = "RPS_MAX_HEAVY_BOTS_PER_CALLER",
        value_name = "N",
        default_value = "1200",
        value_parser = bound
    )]
    pub max_heavy_bots_per_caller: u32,

    /// Most enumerations at once
    #[arg(
        long,
        env = "RPS_MAX_ENUMERATIONS",
        value_name = "N",
        default_value = "128",
        value_parser = bound
    )]
    pub max_enumerations: u32,

    /// Most enumerations of one caller at once
    #[arg(
        long,
        env = "RPS_MAX_ENUMERATIONS_PER_CALLER",
        value_name = "N",
        default_value = "64",
        value_parser = bound
    )]
    pub max_enumerations_per_caller: u32,

    /// Most self-play runs at once
    #[arg(
        long,
        env = "RPS_MAX_SELF_PLAY_RUNS",
        value_name = "N",
        default_value = "64",
        value_parser = bound
    )]
    pub max_self_play_runs: u32,

    /// Most self-play runs of one caller at once
    #[arg(
        long,
        env = "RPS_MAX_SELF_PLAY_RUNS_PER_CALLER",
        value_name = "N",
        default_value = "32",
        value_parser = bound
    )]
    pub max_self_play_runs_per_caller: u32,

    /// Most bytes of large responses that wait for their callers to read them
    ///
    /// A large response is a message of over 8 KiB. It cannot be 0.
    #[arg(
        long,
        env = "RPS_MAX_UNREAD_BYTES",
        value_name = "SIZE",
        default_value = "256MiB",
        value_parser = size::<{ u32::MAX }>
    )]
    pub max_unread_bytes: u32,

    /// Most bytes of large responses that wait for one caller to read them
    #[arg(
        long,
        env = "RPS_MAX_UNREAD_BYTES_PER_CALLER",
        value_name = "SIZE",
        default_value = "128MiB",
        value_parser = size::<{ u32::MAX }>
    )]
    pub max_unread_bytes_per_caller: u32,
}

/// What each visitor may use in an hour. A visitor is a caller from the internet with no shared key.
#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Each visitor's budgets for an hour (0 turns a feature off)")]
#[non_exhaustive]
pub struct Budgets {
    /// Most self-play, as time with all the cores
    ///
    /// Runs that share the cores count for their share.
    #[arg(
        long,
        env = "RPS_MAX_VISITOR_SELF_PLAY_TIME",
        value_name = "D",
        default_value = "5m",
        value_parser = parse_duration
    )]
    pub max_visitor_self_play_time: Duration,

    /// Most time of one core for all other work
    ///
    /// A bot's thinking counts, and so does 0.1 ms for each request. It cannot be 0.
    #[arg(
        long,
        env = "RPS_MAX_VISITOR_WORK_TIME",
        value_name = "D",
        default_value = "20m",
        value_parser = positive_duration
    )]
    pub max_visitor_work_time: Duration,

    /// Most bytes of enumerations
    #[arg(
        long,
        env = "RPS_MAX_VISITOR_ENUMERATED_BYTES",
        value_name = "SIZE",
        default_value = "900MiB",
        value_parser = parse_size
    )]
    pub max_visitor_enumerated_bytes: u64,

    /// Most bytes of all responses
    ///
    /// The page's files count too. It cannot be 0.
    #[arg(
        long,
        env = "RPS_MAX_VISITOR_SENT_BYTES",
        value_name = "SIZE",
        default_value = "8GiB",
        value_parser = positive_bytes
    )]
    pub max_visitor_sent_bytes: u64,

    /// Most bytes added to the database, and six times as many in a week
    ///
    /// This is an estimate for matches, tournaments and accounts, in which a round is 600 bytes.
    #[arg(
        long,
        env = "RPS_MAX_VISITOR_STORED_BYTES",
        value_name = "SIZE",
        default_value = "1GiB",
        value_parser = parse_size
    )]
    pub max_visitor_stored_bytes: u64,
}
