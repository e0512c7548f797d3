//! Raising the process's limit on open files, whose default is as low as 256.

/// Raises the process's limit on open files towards `wanted`, and returns the limit that then
/// holds.
#[cfg(unix)]
pub fn raise_open_file_limit(wanted: u64) -> u64 {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

    // In both the current and the maximum limit, None means that there is no limit.
    let limit = getrlimit(Resource::Nofile);
    let reachable = limit.maximum.unwrap_or(u64::MAX).min(wanted);
    raise(limit.current.unwrap_or(u64::MAX), reachable, |files| {
        let raised = Rlimit {
            current: Some(files),
            maximum: limit.maximum,
        };
        setrlimit(Resource::Nofile, raised).is_ok()
    })
}

/// Returns `wanted`, because only Unix limits how many sockets a process may have open.
#[cfg(not(unix))]
pub fn raise_open_file_limit(wanted: u64) -> u64 {
    wanted
}

/// Asks `try_set` for `wanted` and then for less and less, and returns the limit that then holds.
/// macOS reports no maximum, and yet may refuse more than its `kern.maxfilesperproc`.
#[cfg(unix)]
fn raise(current: u64, mut wanted: u64, try_set: impl Fn(u64) -> bool) -> u64 {
    while wanted > current && !try_set(wanted) {
        wanted -= wanted.div_ceil(16);
    }
    wanted.max(current)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn the_limit_comes_close_to_a_maximum_that_the_system_does_not_report() {
        let up_to_10240 = |files| files <= 10_240;
        assert_eq!(raise(256, 100, up_to_10240), 256);
        assert_eq!(raise(256, 5_000, up_to_10240), 5_000);
        assert!((9_600..=10_240).contains(&raise(256, 50_000, up_to_10240)));
        assert_eq!(raise(256, 50_000, |_| false), 256);
    }
}
