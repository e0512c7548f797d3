//! What a group of processes is using, as Linux's `/proc` tells it.

use std::{
    collections::HashMap,
    fs::{self, Metadata},
    io,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    time::Duration,
};

// rustix's `getpgid` cannot return 0, which is the group of the kernel's own threads.
use nix::unistd::{Pid, getpgid};

use super::sandbox::{MAX_DISK_BYTES, MAX_FILES};

/// The unit of the times in `/proc/PID/stat`.
const CLOCK_TICK: Duration = Duration::from_millis(10);

/// Returns the folder in `/proc` of each process of the group `group_id`.
pub(super) fn processes_of(group_id: u32) -> Vec<PathBuf> {
    let group = Pid::from_raw(group_id as i32);
    let mut processes = Vec::new();
    for entry in fs::read_dir("/proc").into_iter().flatten().flatten() {
        let number = entry
            .file_name()
            .to_str()
            .and_then(|name| name.parse().ok());
        if let Some(process) = number.map(Pid::from_raw)
            && getpgid(Some(process)) == Ok(group)
        {
            processes.push(entry.path());
        }
    }
    processes
}

#[derive(Default)]
pub(super) struct Usage {
    /// How many processes and threads there are.
    pub(super) tasks: usize,
    /// Whether any of them is running, or waits only for a processor or the disk.
    pub(super) is_busy: bool,
    pub(super) processor_time: Duration,
    /// What the processes hold together, or the most that one of them has held if that is more.
    pub(super) memory: u64,
    /// A living thread of each process. Its files and memory cannot be seen through a dead one.
    living_threads: Vec<PathBuf>,
}

impl Usage {
    /// Adds up `processes`. One that ends meanwhile is left out.
    pub(super) fn of(processes: &[PathBuf]) -> Self {
        let mut usage = Self::default();
        let mut peak = 0;
        for process in processes {
            let Some(stat) = Stat::read(process) else {
                continue;
            };
            usage.tasks += stat.threads;
            usage.processor_time += stat.processor_time;
            usage.is_busy |= stat.is_busy;
            let mut threads = vec![process.clone()];
            if stat.threads > 1 {
                threads = list(&process.join("task"));
                let mut stats = threads.iter().filter_map(|thread| Stat::read(thread));
                usage.is_busy |= stats.any(|stat| stat.is_busy);
            }
            for thread in threads {
                if let Some(memory) = Memory::read(&thread) {
                    usage.memory += memory.held;
                    peak = peak.max(memory.peak);
                    usage.living_threads.push(thread);
                    break;
                }
            }
        }
        usage.memory = usage.memory.max(peak);
        usage
    }

    /// Whether the processes keep more on the disk than the sandbox allows, in `folder` or in files
    /// that they have deleted from it and still hold. What cannot be measured counts as too much.
    pub(super) fn overfills(&self, folder: &Path) -> bool {
        let mut sizes_by_inode = HashMap::new();
        for thread in &self.living_threads {
            for descriptor in list(&thread.join("fd")) {
                if let Ok(file) = fs::metadata(&descriptor)
                    && file.nlink() == 0
                    && fs::read_link(&descriptor).is_ok_and(|path| path.starts_with(folder))
                {
                    sizes_by_inode.insert(file.ino(), size_of(&file));
                }
            }
            // Only root may ask the size of a file that is held by a mapping alone.
            if mapped_deleted_inodes(thread, folder).any(|id| !sizes_by_inode.contains_key(&id)) {
                return true;
            }
        }
        let deleted: u64 = sizes_by_inode.values().sum();
        size_of_folder(folder).map_or(true, |bytes| bytes + deleted > MAX_DISK_BYTES)
    }
}

fn list(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).collect()
}

/// Reads a file of `/proc`. A process chooses its own name, which need not be UTF-8.
fn read_text(path: &Path) -> Option<String> {
    Some(String::from_utf8_lossy(&fs::read(path).ok()?).into_owned())
}

fn size_of(file: &Metadata) -> u64 {
    file.len().max(file.blocks() * 512)
}

fn mapped_deleted_inodes(thread: &Path, folder: &Path) -> impl Iterator<Item = u64> {
    let maps = read_text(&thread.join("maps")).unwrap_or_default();
    let folder = folder.to_string_lossy();
    let inodes: Vec<u64> = maps
        .lines()
        .filter(|line| line.ends_with(" (deleted)") && line.contains(&*folder))
        .filter_map(|line| line.split_whitespace().nth(4)?.parse().ok())
        .collect();
    inodes.into_iter()
}

/// Adds up all that is in `folder`. Fails if that is too many files, or some are hidden.
fn size_of_folder(folder: &Path) -> io::Result<u64> {
    let mut to_visit = vec![folder.to_owned()];
    let mut files = 0;
    let mut bytes = 0;
    while let Some(folder) = to_visit.pop() {
        let Some(entries) = unless_gone(fs::read_dir(folder))? else {
            continue;
        };
        for entry in entries.flatten() {
            files += 1;
            if files > MAX_FILES {
                return Err(io::ErrorKind::QuotaExceeded.into());
            }
            let Some(file) = unless_gone(entry.metadata())? else {
                continue;
            };
            bytes += size_of(&file);
            if file.is_dir() {
                to_visit.push(entry.path());
            }
        }
    }
    Ok(bytes)
}

/// Forgives the error for a file that the program removed while its folder was being read.
fn unless_gone<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    use io::ErrorKind::{NotADirectory, NotFound};

    match result {
        Err(error) if matches!(error.kind(), NotFound | NotADirectory) => Ok(None),
        other => other.map(Some),
    }
}

/// The fields of a `stat` file that are needed.
struct Stat {
    is_busy: bool,
    /// The time of all the process's threads, and of the children that it has waited for.
    processor_time: Duration,
    threads: usize,
}

impl Stat {
    fn read(task: &Path) -> Option<Self> {
        let text = read_text(&task.join("stat"))?;
        // The name before the last bracket may hold anything. The state is the next field.
        let fields: Vec<&str> = text.rsplit_once(')')?.1.split_whitespace().collect();
        let mut ticks: u32 = 0;
        for field in fields.get(11..15)? {
            ticks = ticks.saturating_add(field.parse().ok()?);
        }
        Some(Self {
            is_busy: matches!(fields[0], "R" | "D"),
            processor_time: CLOCK_TICK * ticks,
            threads: fields.get(17)?.parse().ok()?,
        })
    }
}

/// A process's memory in bytes, without the files that it shares with others, such as libraries.
struct Memory {
    held: u64,
    peak: u64,
}

impl Memory {
    /// Returns `None` for a thread that has ended.
    fn read(thread: &Path) -> Option<Self> {
        let status = read_text(&thread.join("status"))?;
        let bytes = |key: &str| -> Option<u64> {
            let value = status.lines().find_map(|line| line.strip_prefix(key))?;
            let kibibytes: u64 = value.trim_end_matches("kB").trim().parse().ok()?;
            Some(kibibytes * 1024)
        };
        let resident = bytes("RssAnon:")? + bytes("RssShmem:")?;
        Some(Self {
            held: resident + bytes("VmSwap:")? + bytes("VmPTE:")?,
            peak: bytes("VmHWM:")?.saturating_sub(bytes("RssFile:")?),
        })
    }
}
