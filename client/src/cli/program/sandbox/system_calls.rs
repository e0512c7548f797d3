//! The system calls that a sandboxed program may make.
//!
//! Any other call fails with `ENOSYS`, as on a kernel that lacks it, so a C library falls back to
//! an older call, and a call that Linux gains later is shut out. Among those left out are sockets,
//! io_uring, ptrace, inotify, extended attributes, System V and POSIX IPC, `memfd_create`, and
//! `setsid` and `setpgid`. Without the last two, a program's process group is its whole tree.

use std::{collections::BTreeMap, env::consts::ARCH};

use libc::*;
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition,
    SeccompFilter, SeccompRule,
};

/// Calls on files. Landlock decides which files.
#[rustfmt::skip]
const FILES: &[c_long] = &[
    SYS_read, SYS_readv, SYS_pread64, SYS_preadv, SYS_preadv2,
    SYS_write, SYS_writev, SYS_pwrite64, SYS_pwritev, SYS_pwritev2,
    SYS_close, SYS_close_range, SYS_dup, SYS_dup3, SYS_lseek, SYS_pipe2, SYS_flock,
    SYS_fstat, SYS_newfstatat, SYS_statx, SYS_statfs, SYS_fstatfs, SYS_faccessat, SYS_faccessat2,
    SYS_getdents64, SYS_readlinkat, SYS_getcwd, SYS_chdir, SYS_fchdir, SYS_umask,
    SYS_mkdirat, SYS_mknodat, SYS_linkat, SYS_unlinkat, SYS_renameat2,
    SYS_ftruncate, SYS_fsync, SYS_fdatasync,
];

/// Calls that concern only the caller and its children, or that only ask.
#[rustfmt::skip]
const OWN_PROCESS: &[c_long] = &[
    SYS_brk, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_msync, SYS_membarrier,
    SYS_execve, SYS_exit, SYS_exit_group, SYS_wait4, SYS_waitid,
    SYS_futex, SYS_set_tid_address, SYS_set_robust_list, SYS_rseq, SYS_sched_yield,
    SYS_getpid, SYS_getppid, SYS_gettid, SYS_getpgid, SYS_getsid, SYS_getpriority, SYS_capget,
    SYS_getuid, SYS_geteuid, SYS_getresuid, SYS_getgid, SYS_getegid, SYS_getresgid, SYS_getgroups,
    SYS_sched_getaffinity, SYS_sched_getparam, SYS_sched_getscheduler,
    SYS_sched_get_priority_max, SYS_sched_get_priority_min,
    SYS_getrusage, SYS_times, SYS_sysinfo, SYS_uname, SYS_getcpu, SYS_getrandom,
    SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_rt_sigpending, SYS_rt_sigsuspend,
    SYS_rt_sigtimedwait, SYS_sigaltstack, SYS_restart_syscall,
];

#[rustfmt::skip]
const WAITING: &[c_long] = &[
    SYS_clock_gettime, SYS_clock_getres, SYS_gettimeofday, SYS_clock_nanosleep, SYS_nanosleep,
    SYS_getitimer, SYS_setitimer, SYS_timer_create, SYS_timer_settime, SYS_timer_delete,
    SYS_timerfd_create, SYS_timerfd_settime, SYS_eventfd2, SYS_ppoll, SYS_pselect6,
    SYS_epoll_create1, SYS_epoll_ctl, SYS_epoll_pwait,
];

/// Calls on a connected pair of sockets, which some runtimes use in place of a pipe.
#[rustfmt::skip]
const SOCKET_PAIRS: &[c_long] = &[
    SYS_sendto, SYS_recvfrom, SYS_recvmsg, SYS_shutdown, SYS_getsockname, SYS_getsockopt,
];

/// Older forms of the calls above, which newer architectures never had.
#[cfg(target_arch = "x86_64")]
#[rustfmt::skip]
const OLDER_FORMS: &[c_long] = &[
    SYS_access, SYS_stat, SYS_lstat, SYS_readlink, SYS_getdents, SYS_creat, SYS_mkdir,
    SYS_rmdir, SYS_link, SYS_unlink, SYS_rename, SYS_renameat, SYS_dup2, SYS_pipe,
    SYS_poll, SYS_select, SYS_epoll_create, SYS_epoll_wait, SYS_pause, SYS_alarm, SYS_time,
    SYS_fork, SYS_vfork, SYS_getpgrp, SYS_getrlimit, SYS_arch_prctl,
];
#[cfg(target_arch = "aarch64")]
const OLDER_FORMS: &[c_long] = &[38]; // renameat, which the `libc` crate does not name here.

/// Calls that change a file's mode, owner or times. Landlock would allow them on any file, and
/// programs that copy files stop if they fail. So they report success, and do nothing.
#[rustfmt::skip]
const IGNORED: &[c_long] = &[
    SYS_fchmod, SYS_fchmodat, SYS_fchown, SYS_fchownat, SYS_utimensat,
    #[cfg(target_arch = "x86_64")] SYS_chmod,
    #[cfg(target_arch = "x86_64")] SYS_chown,
];

const SIGNALS: [c_long; 3] = [SYS_kill, SYS_tkill, SYS_tgkill];

/// Builds the filters, in the order in which to apply them. `are_signals_scoped` says whether
/// Landlock keeps signals inside the sandbox, as it does from Linux 6.12.
pub(super) fn filters(are_signals_scoped: bool) -> Result<[BpfProgram; 2], BackendError> {
    let mut allowed = allowed_with_some_arguments()?;
    for calls in [FILES, OWN_PROCESS, WAITING, SOCKET_PAIRS, OLDER_FORMS, IGNORED] {
        allowed.extend(with_any_arguments(calls));
    }
    if are_signals_scoped {
        allowed.extend(with_any_arguments(&SIGNALS));
    } else {
        // Process 0 stands for the caller's own group.
        allowed.insert(SYS_kill, one_of(0, &[0])?);
    }

    let architecture = ARCH.try_into()?;
    let ignore = SeccompFilter::new(
        with_any_arguments(IGNORED).collect(),
        SeccompAction::Allow,
        SeccompAction::Errno(0),
        architecture,
    )?;
    let allow = SeccompFilter::new(
        allowed,
        SeccompAction::Errno(ENOSYS as u32),
        SeccompAction::Allow,
        architecture,
    )?;
    Ok([ignore.try_into()?, allow.try_into()?])
}

fn with_any_arguments(calls: &[c_long]) -> impl Iterator<Item = (i64, Vec<SeccompRule>)> {
    calls.iter().map(|&call| (call, Vec::new()))
}

/// The calls that are allowed if one of their rules holds.
fn allowed_with_some_arguments() -> Result<BTreeMap<i64, Vec<SeccompRule>>, BackendError> {
    const SOCKET_TYPE: c_int = 0xf;
    let leaves_the_tree = CLONE_PARENT
        | CLONE_NEWCGROUP
        | CLONE_NEWIPC
        | CLONE_NEWNET
        | CLONE_NEWNS
        | CLONE_NEWPID
        | CLONE_NEWUSER
        | CLONE_NEWUTS;
    // F_SETOWN is left out, since it has signals sent to any process.
    #[rustfmt::skip]
    let file_controls = [
        F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL, F_SETFL, F_GETLK, F_SETLK, F_SETLKW,
    ];
    let device_controls = [TCGETS, TIOCGWINSZ, FIONREAD, FIONBIO, FIOCLEX, FIONCLEX];

    let mut rules = BTreeMap::new();
    rules.insert(SYS_openat, truncates_only_to_write(2)?);
    #[cfg(target_arch = "x86_64")]
    rules.insert(SYS_open, truncates_only_to_write(1)?);
    rules.insert(SYS_clone, vec![bits(0, leaves_the_tree, 0)?]);
    rules.insert(SYS_fcntl, one_of(1, &file_controls)?);
    rules.insert(SYS_ioctl, one_of(1, &device_controls.map(|code| code as _))?);
    rules.insert(SYS_prctl, one_of(0, &[PR_GET_NAME, PR_SET_NAME])?);
    // Process 0 stands for the caller.
    rules.insert(SYS_prlimit64, one_of(0, &[0])?);
    // Memory that is both shared and anonymous can be held where no count of the process shows it.
    let countable = vec![bits(3, MAP_SHARED, 0)?, bits(3, MAP_ANONYMOUS, 0)?];
    rules.insert(SYS_mmap, countable);
    // A datagram socket could send to any other socket on the machine.
    let connected = vec![
        bits(1, SOCKET_TYPE, SOCK_STREAM)?,
        bits(1, SOCKET_TYPE, SOCK_SEQPACKET)?,
    ];
    rules.insert(SYS_socketpair, connected);
    Ok(rules)
}

/// The rules for the flags of `open`. Before Linux 6.2, Landlock lets a program empty a file by
/// opening it with `O_TRUNC` and not for writing.
fn truncates_only_to_write(argument: u8) -> Result<Vec<SeccompRule>, BackendError> {
    let access = O_WRONLY | O_RDWR;
    Ok(vec![
        bits(argument, O_TRUNC, 0)?,
        bits(argument, access, O_WRONLY)?,
        bits(argument, access, O_RDWR)?,
    ])
}

fn one_of(argument: u8, values: &[c_int]) -> Result<Vec<SeccompRule>, BackendError> {
    values
        .iter()
        .map(|&value| bits(argument, !0, value))
        .collect()
}

/// The rule that the bits of `mask` in a call's argument, counted from 0, are `value`.
fn bits(argument: u8, mask: c_int, value: c_int) -> Result<SeccompRule, BackendError> {
    let condition = SeccompCondition::new(
        argument,
        SeccompCmpArgLen::Dword,
        SeccompCmpOp::MaskedEq(mask.cast_unsigned().into()),
        value.cast_unsigned().into(),
    )?;
    SeccompRule::new(vec![condition])
}

#[cfg(test)]
mod tests {
    use std::{
        fs::{self, File},
        os::unix::{
            fs::{OpenOptionsExt, PermissionsExt},
            net::{UnixDatagram, UnixStream},
        },
        thread,
    };

    use rustix::{
        io::Errno,
        process::{getpid, test_kill_process},
    };

    use super::*;

    /// No Landlock rule is in force here, so this shows what holds on the oldest kernels.
    #[test]
    fn the_filters_close_what_an_old_landlock_leaves_open() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let path = file.path();
        fs::write(path, "grades").unwrap();

        // A filter binds only the thread that applies it.
        let filtered = || {
            for filter in filters(false).unwrap() {
                seccompiler::apply_filter(&filter).unwrap();
            }
            assert_eq!(test_kill_process(getpid()), Err(Errno::NOSYS));
            let emptied = File::options().read(true).custom_flags(O_TRUNC).open(path);
            assert!(emptied.is_err());
            assert!(UnixDatagram::unbound().is_err());
            assert!(UnixDatagram::pair().is_err());
            assert!(UnixStream::pair().is_ok());
            fs::set_permissions(path, PermissionsExt::from_mode(0o777)).unwrap();
        };
        thread::scope(|scope| scope.spawn(filtered).join().unwrap());

        assert_eq!(fs::read_to_string(path).unwrap(), "grades");
        let mode = fs::metadata(path).unwrap().permissions().mode();
        assert_eq!(mode & 0o777, 0o600);
    }
}
