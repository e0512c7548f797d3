//! All of the server's bounds and budgets, made from its settings.

use super::{budget::Budget, quota::Quota, turns::Turns};
use crate::{config::Config, metrics::Metrics};

/// How many of one caller's reads may be at the database at once. It is enough to keep every
/// connection busy, and few enough that another caller's read hardly waits behind them.
const READS_PER_CALLER: usize = 12;

/// How many hours' budgets of stored bytes a visitor may use in a week. What is stored stays for a
/// week by default, so the hourly budget alone would let one visitor fill any disk.
const STORING_HOURS_PER_WEEK: u64 = 6;

pub(crate) struct Limits {
    pub(crate) connections: Quota,
    pub(crate) streams: Quota,
    pub(crate) health_calls: Quota,
    pub(crate) rooms: Quota,
    pub(crate) tournaments: Quota,
    pub(crate) queued_throws: Quota,
    pub(crate) heavy_bots: Quota,
    pub(crate) enumerations: Quota,
    pub(crate) self_play_runs: Quota,
    pub(super) unread_bytes: Quota,
    pub(super) reads: Turns,
    pub(crate) self_play_time: Budget,
    pub(super) work_time: Budget,
    pub(super) sent_bytes: Budget,
    pub(crate) enumerated_bytes: Budget,
    pub(crate) stored_bytes: Budget,
    pub(super) weekly_stored_bytes: Budget,
}

impl Limits {
    pub(crate) fn new(config: &Config, metrics: &Metrics) -> Self {
        let quota = |name, total, per_caller| Quota::new(name, total, per_caller, metrics);
        let time = |name, limit| Budget::of_time(name, limit, metrics);
        let bytes = |name, limit| Budget::of_bytes(name, limit, metrics);
        let bounds = &config.bounds;
        let budgets = &config.budgets;
        Self {
            connections: quota(
                "connections",
                bounds.max_connections,
                bounds.max_connections_per_caller,
            ),
            streams: quota("streams", bounds.max_streams, bounds.max_streams_per_caller),
            health_calls: quota(
                "health_calls",
                bounds.max_health_calls,
                bounds.max_health_calls_per_caller,
            ),
            rooms: quota("rooms", bounds.max_rooms, bounds.max_rooms_per_caller),
            tournaments: quota(
                "tournaments",
                bounds.max_tournaments,
                bounds.max_tournaments_per_caller,
            ),
            queued_throws: quota(
                "queued_throws",
                bounds.max_queued_throws,
                bounds.max_queued_throws_per_caller,
            ),
            heavy_bots: quota(
                "heavy_bots",
                bounds.max_heavy_bots,
                bounds.max_heavy_bots_per_caller,
            ),
            enumerations: quota(
                "enumerations",
                bounds.max_enumerations,
                bounds.max_enumerations_per_caller,
            ),
            self_play_runs: quota(
                "self_play_runs",
                bounds.max_self_play_runs,
                bounds.max_self_play_runs_per_caller,
            ),
            unread_bytes: quota(
                "unread_bytes",
                bounds.max_unread_bytes,
                bounds.max_unread_bytes_per_caller,
            ),
            reads: Turns::new(READS_PER_CALLER),
            self_play_time: time("visitor_self_play_time", budgets.max_visitor_self_play_time),
            work_time: time("visitor_work_time", budgets.max_visitor_work_time),
            sent_bytes: bytes("visitor_sent_bytes", budgets.max_visitor_sent_bytes),
            enumerated_bytes: bytes(
                "visitor_enumerated_bytes",
                budgets.max_visitor_enumerated_bytes,
            ),
            stored_bytes: bytes("visitor_stored_bytes", budgets.max_visitor_stored_bytes),
            weekly_stored_bytes: Budget::of_weekly_bytes(
                "visitor_stored_bytes",
                STORING_HOURS_PER_WEEK.saturating_mul(budgets.max_visitor_stored_bytes),
                metrics,
            ),
        }
    }
}
