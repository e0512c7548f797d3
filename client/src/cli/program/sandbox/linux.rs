//! What a new process gives up between `fork` and `exec`. All that it starts inherits the loss.

use std::{fs, io, sync::LazyLock};

use landlock::{
    ABI, Access, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreated,
    RulesetCreatedAttr, RulesetError, RulesetStatus, Scope, path_beneath_rules,
};
use rustix::{
    process::{Resource, Rlimit, Signal, getrlimit, set_parent_process_death_signal, setrlimit},
    thread::{CapabilitySet, CapabilitySets, set_capabilities},
};
use seccompiler::BpfProgram;
use tokio::process::Command;

use super::{MAX_DISK_BYTES, Sandbox, system_calls};

/// The version of Landlock whose rights are asked for. An older kernel enforces those that it
/// knows, and `system_calls` closes the rest.
const LANDLOCK_VERSION: ABI = ABI::V6;
const MAX_OPEN_FILES: u64 = 256;
/// How many processes the kernel lets the programs add to the machine's. This holds a fork bomb
/// until its `Watch` gets a turn. The kernel counts by user, so the number is too large for one
/// program to use up unnoticed.
const SPARE_TASKS: u64 = 4096;

static FILTERS: LazyLock<Result<[BpfProgram; 2], String>> = LazyLock::new(|| {
    let required = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    let are_signals_scoped = required.scope(Scope::Signal).is_ok();
    system_calls::filters(are_signals_scoped).map_err(|error| format!("seccomp: {error}"))
});

pub(super) fn restrict(sandbox: &Sandbox, command: &mut Command) -> io::Result<()> {
    let rules = file_rules(sandbox).map_err(|_| {
        io::Error::other("the kernel offers no Landlock, which came with Linux 5.13")
    })?;
    let filters = FILTERS
        .as_ref()
        .map_err(|cause| io::Error::other(cause.clone()))?;
    let limits = [
        (Resource::Core, 0),
        // A file may pass the limit by a byte, so that the `Watch` sees that it was passed.
        (Resource::Fsize, MAX_DISK_BYTES + 1),
        (Resource::Nofile, MAX_OPEN_FILES),
        (Resource::Nproc, tasks_on_machine()? + SPARE_TASKS),
    ];
    let mut rules = Some(rules);

    // SAFETY: between `fork` and `exec`, code must neither allocate nor take a lock. The rules and
    // filters are built above, and the closure only passes them to system calls. `close_range`
    // takes no pointer, and with this flag closes nothing before `exec`.
    #[allow(unsafe_code)]
    unsafe {
        command.pre_exec(move || {
            // Landlock does not govern the files that `rps` was started with.
            let flags = libc::CLOSE_RANGE_CLOEXEC;
            if libc::syscall(libc::SYS_close_range, 3, libc::c_uint::MAX, flags) != 0 {
                return Err(io::Error::last_os_error());
            }
            let rules = rules.take().ok_or(io::ErrorKind::InvalidInput)?;
            enter(rules, filters, &limits)
        });
    }
    Ok(())
}

fn file_rules(sandbox: &Sandbox) -> Result<RulesetCreated, RulesetError> {
    let all = AccessFs::from_all(LANDLOCK_VERSION);
    let read = AccessFs::from_read(LANDLOCK_VERSION);
    // The arena reads and writes in a program's folder too, and must not be led out of it by a
    // link.
    let special_files =
        AccessFs::MakeSym | AccessFs::MakeChar | AccessFs::MakeBlock | AccessFs::MakeSock;
    Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_all(ABI::V1))?
        .set_compatibility(CompatLevel::BestEffort)
        .handle_access(all)?
        .scope(Scope::from_all(LANDLOCK_VERSION))?
        .create()?
        .add_rules(path_beneath_rules(&sandbox.readable, read))?
        .add_rules(path_beneath_rules(["/dev/null"], all))?
        .add_rules(path_beneath_rules(
            [&sandbox.own_folder],
            all & !special_files,
        ))
}

/// The number of processes and threads on the machine, which `/proc/loadavg` has after a slash.
fn tasks_on_machine() -> io::Result<u64> {
    let text = fs::read_to_string("/proc/loadavg").unwrap_or_default();
    let count = text.split([' ', '/']).nth(4);
    count
        .and_then(|count| count.parse().ok())
        .ok_or_else(|| io::Error::other("/proc cannot be read"))
}

/// Restricts the calling process for good. This runs after `fork`, so it must not allocate.
fn enter(
    rules: RulesetCreated,
    filters: &[BpfProgram],
    limits: &[(Resource, u64)],
) -> io::Result<()> {
    for &(resource, wanted) in limits {
        let allowed = getrlimit(resource).maximum.unwrap_or(u64::MAX);
        let value = Some(wanted.min(allowed));
        let limit = Rlimit {
            current: value,
            maximum: value,
        };
        setrlimit(resource, limit)?;
    }
    let no_capabilities = CapabilitySets {
        effective: CapabilitySet::empty(),
        permitted: CapabilitySet::empty(),
        inheritable: CapabilitySet::empty(),
    };
    set_capabilities(None, no_capabilities)?;
    set_parent_process_death_signal(Some(Signal::KILL))?;

    match rules.restrict_self() {
        Ok(status) if status.ruleset != RulesetStatus::NotEnforced => {}
        _ => return Err(io::ErrorKind::Unsupported.into()),
    }
    for filter in filters {
        seccompiler::apply_filter(filter).map_err(|_| io::Error::last_os_error())?;
    }
    Ok(())
}
