//! Watching a running program: its own clock, and its use of memory, disk and processes.
//!
//! The clock counts the processor time that the program uses, and the time in which it sleeps. It
//! leaves out time spent waiting for a processor, so a busy machine makes no program late. Only
//! Linux tells all this. Elsewhere the clock is the wall's, and there are no limits.

use std::{future, path::PathBuf, time::Duration};

use tokio::{
    sync::watch,
    time::{Instant, sleep},
};
use tokio_util::task::AbortOnDropHandle;

use super::fault::{Excess, Fault};

const INTERVAL: Duration = Duration::from_millis(50);
/// The most sleep that one interval counts for. A longer one means that this process was held up.
const MAX_SLEEP: Duration = Duration::from_millis(200);
/// The least that one interval counts for, so that every time limit is reached in the end.
const MIN_STEP: Duration = Duration::from_micros(500);

/// The group of processes to watch, and its limits.
#[derive(Clone)]
#[cfg_attr(not(target_os = "linux"), expect(dead_code))]
pub(super) struct Subject {
    pub(super) group_id: u32,
    pub(super) max_memory: u64,
    /// The program's own folder, if it is in the sandbox. Disk and processes are limited only there.
    pub(super) own_folder: Option<PathBuf>,
}

/// What a program within its limits was seen to do.
#[derive(Default)]
struct Activity {
    is_busy: bool,
    processor_time: Duration,
}

pub(super) struct Watch {
    subject: Subject,
    /// The time on the program's clock, or why the program was killed.
    clock: watch::Receiver<Result<Duration, Excess>>,
    /// How much of the program's time the latest call of [`Self::within`] took.
    pub(super) time_taken: Duration,
    _task: AbortOnDropHandle<()>,
}

impl Watch {
    /// Starts a task that watches `subject`, whether or not anyone is waiting for the program.
    pub(super) fn start(subject: Subject) -> Self {
        let (sender, clock) = watch::channel(Ok(Duration::ZERO));
        let task = tokio::spawn(keep_clock(subject.clone(), sender));
        Self {
            subject,
            clock,
            time_taken: Duration::ZERO,
            _task: AbortOnDropHandle::new(task),
        }
    }

    /// Waits for `work`, until `time_limit` has passed on the program's clock.
    pub(super) async fn within<T>(
        &mut self,
        time_limit: Duration,
        work: impl Future<Output = T>,
    ) -> Result<T, Fault> {
        self.time_taken = Duration::ZERO;
        tokio::select! {
            biased;
            result = work => Ok(result),
            fault = self.run_out(time_limit) => Err(fault),
        }
    }

    async fn run_out(&mut self, time_limit: Duration) -> Fault {
        // Part of the interval that is under way came before this wait, so none of it is counted.
        self.clock.mark_unchanged();
        let mut start = None;
        while self.time_taken < time_limit {
            let has_stopped = self.clock.changed().await.is_err();
            let reading = *self.clock.borrow();
            match reading {
                Err(excess) => return Fault::Exceeded(excess),
                Ok(_) if has_stopped => future::pending().await,
                Ok(now) => self.time_taken = now - *start.get_or_insert(now),
            }
        }
        Fault::Silent(time_limit)
    }

    /// The limit that the program has passed, if any. This takes a fresh look, so that a match
    /// which is over within one interval is judged as a longer one is.
    pub(super) fn excess(&self) -> Option<Excess> {
        let earlier = self.clock.borrow().err();
        earlier.or_else(|| self.subject.inspect().err())
    }
}

async fn keep_clock(subject: Subject, clock: watch::Sender<Result<Duration, Excess>>) {
    let mut time = Duration::ZERO;
    let mut before = Activity::default();
    loop {
        let started = Instant::now();
        sleep(INTERVAL).await;
        let now = match subject.inspect() {
            Ok(activity) => activity,
            Err(excess) => {
                _ = clock.send(Err(excess));
                return;
            }
        };
        let mut step = now.processor_time.saturating_sub(before.processor_time);
        if !now.is_busy && !before.is_busy {
            step = step.max(started.elapsed().min(MAX_SLEEP));
        }
        time += step.max(MIN_STEP);
        _ = clock.send(Ok(time));
        before = now;
    }
}

#[cfg(target_os = "linux")]
impl Subject {
    /// Looks at the program, and kills it if it has passed a limit.
    fn inspect(&self) -> Result<Activity, Excess> {
        use rustix::process::{Pid, Signal, kill_process_group};

        let activity = self.measure();
        if activity.is_err()
            && let Some(group) = Pid::from_raw(self.group_id as i32)
        {
            _ = kill_process_group(group, Signal::KILL);
        }
        activity
    }

    fn measure(&self) -> Result<Activity, Excess> {
        use super::{
            sandbox::MAX_TASKS,
            usage::{Usage, processes_of},
        };

        let is_too_many = |tasks: usize| self.own_folder.is_some() && tasks > MAX_TASKS;
        let processes = processes_of(self.group_id);
        // A fork bomb is ended before any time is spent on measuring its processes.
        if is_too_many(processes.len()) {
            return Err(Excess::Tasks);
        }
        let usage = Usage::of(&processes);
        if is_too_many(usage.tasks) {
            return Err(Excess::Tasks);
        }
        if usage.memory > self.max_memory {
            return Err(Excess::Memory(self.max_memory));
        }
        if let Some(folder) = &self.own_folder
            && usage.overfills(folder)
        {
            return Err(Excess::Disk);
        }
        Ok(Activity {
            is_busy: usage.is_busy,
            processor_time: usage.processor_time,
        })
    }
}

#[cfg(not(target_os = "linux"))]
impl Subject {
    fn inspect(&self) -> Result<Activity, Excess> {
        Ok(Activity::default())
    }
}
