//! A program together with every process that it starts: a process group on Unix, and a job object
//! on Windows.
//!
//! The terminal's signals do not reach such a group. So every running group is kept in one global
//! registry, from which all of them are killed however this process comes to exit.

use std::{
    collections::BTreeMap,
    future, io,
    process::{ExitStatus, Stdio},
    sync::{Mutex, MutexGuard, Once, PoisonError},
    time::Duration,
};

use process_wrap::tokio::{ChildWrapper, CommandWrap};
use tokio::{
    process::{ChildStderr, ChildStdin, ChildStdout, Command},
    signal::ctrl_c,
    time::{Instant, sleep},
};

/// How often to ask whether a program has exited. Its handle cannot be awaited, because the handle
/// lives behind the registry's lock.
const EXIT_POLL_INTERVAL: Duration = Duration::from_millis(1);

struct Registry {
    groups: BTreeMap<u64, Box<dyn ChildWrapper>>,
    next_id: u64,
    /// Whether this process is about to exit, in which case no more programs may start.
    is_closed: bool,
}

fn registry() -> MutexGuard<'static, Registry> {
    static REGISTRY: Mutex<Registry> = Mutex::new(Registry {
        groups: BTreeMap::new(),
        next_id: 0,
        is_closed: false,
    });
    REGISTRY.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Kills every program, and lets no more start. Call this when the process is about to exit.
pub(crate) fn end_all() {
    let mut registry = registry();
    registry.is_closed = true;
    while let Some((_, mut group)) = registry.groups.pop_first() {
        _ = group.start_kill();
    }
}

/// This process's ends of a program's standard streams.
pub(super) struct Pipes {
    pub(super) input: ChildStdin,
    pub(super) output: ChildStdout,
    pub(super) errors: ChildStderr,
}

/// A handle to one group in the registry. Dropping the handle kills the group.
pub(super) struct Group {
    id: u64,
    /// The id of the first process, which on Unix is also the group's.
    pub(super) process_id: u32,
}

impl Group {
    /// Starts `command` in a new group. Fails with `Interrupted` once [`end_all`] has been called.
    pub(super) fn spawn(mut command: Command) -> io::Result<(Self, Pipes)> {
        watch_signals();
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut command = CommandWrap::from(command);
        #[cfg(unix)]
        command.wrap(process_wrap::tokio::ProcessGroup::leader());
        #[cfg(windows)]
        command
            .wrap(process_wrap::tokio::KillOnDrop)
            .wrap(process_wrap::tokio::JobObject);

        // The lock is held across the spawn, so that `end_all` cannot miss a program that is
        // starting.
        let mut registry = registry();
        if registry.is_closed {
            return Err(io::ErrorKind::Interrupted.into());
        }
        let mut child = command.spawn()?;
        let pipes = Pipes {
            input: child.stdin().take().expect("the input is piped"),
            output: child.stdout().take().expect("the output is piped"),
            errors: child.stderr().take().expect("the error output is piped"),
        };
        let process_id = child.id().expect("the child has not been waited for");
        let id = registry.next_id;
        registry.next_id += 1;
        registry.groups.insert(id, child);
        Ok((Self { id, process_id }, pipes))
    }

    pub(super) fn kill(&self) {
        if let Some(mut group) = registry().groups.remove(&self.id) {
            _ = group.start_kill();
        }
    }

    /// Asks the group to end, and returns whether it could be asked. A `docker run` passes this
    /// request on to its container, which killing it would leave running.
    #[cfg(unix)]
    pub(super) fn terminate(&self) -> bool {
        registry().groups.get(&self.id).is_some_and(|group| {
            let signal = rustix::process::Signal::TERM;
            group.signal(signal.as_raw()).is_ok()
        })
    }

    #[cfg(not(unix))]
    pub(super) fn terminate(&self) -> bool {
        false
    }

    /// Waits up to `time_limit` for the program to exit, and returns its status if it does.
    pub(super) async fn exit_status(&self, time_limit: Duration) -> Option<ExitStatus> {
        let deadline = Instant::now() + time_limit;
        loop {
            // Only the group's first process, the shell, is asked. Processes that it left running
            // do not change how it exited.
            let polled = registry()
                .groups
                .get_mut(&self.id)
                .map(|group| group.inner_mut().try_wait());
            match polled {
                Some(Ok(Some(status))) => return Some(status),
                Some(Ok(None)) if Instant::now() < deadline => sleep(EXIT_POLL_INTERVAL).await,
                Some(Ok(None) | Err(_)) => return None,
                // The group is no longer registered because `end_all` has killed it, and this
                // process is about to exit. This waits for ever, since the caller would otherwise
                // report the kill as the program's own fault.
                None => future::pending().await,
            }
        }
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.kill();
    }
}

/// Arranges for every program to be killed when a signal ends this process.
///
/// The first call spawns the tasks that listen, so it must be made on a runtime that lasts as long
/// as the process. Later calls do nothing.
pub(crate) fn watch_signals() {
    static WATCH: Once = Once::new();
    WATCH.call_once(|| {
        // The console's `Interrupt` handles the rest of Ctrl-C. It may exit without running the
        // destructors that kill the programs, so they are killed here.
        tokio::spawn(async {
            if ctrl_c().await.is_ok() {
                end_all();
            }
        });
        #[cfg(unix)]
        exit_on_termination_signals();
    });
}

/// Makes SIGTERM, SIGQUIT and SIGHUP kill every program before they end this process.
#[cfg(unix)]
fn exit_on_termination_signals() {
    use std::io::IsTerminal;

    use tokio::signal::unix::{SignalKind, signal};

    /// Shells report a death by signal as this status plus the signal's number.
    const KILLED_BY_SIGNAL: i32 = 128;

    let mut kinds = vec![SignalKind::terminate(), SignalKind::quit()];
    // SIGHUP is handled only on a terminal. Under `nohup` there is none and the signal is ignored,
    // and a handler would make it end this process after all.
    if io::stderr().is_terminal() {
        kinds.push(SignalKind::hangup());
    }
    for kind in kinds {
        let Ok(mut signals) = signal(kind) else {
            continue;
        };
        tokio::spawn(async move {
            if signals.recv().await.is_some() {
                end_all();
                std::process::exit(KILLED_BY_SIGNAL + kind.as_raw_value());
            }
        });
    }
}
