//! Each match's own copy of a student's files, so that no match sees what another wrote.

use std::{
    env, fs,
    io::{self, Read},
    path::{Path, PathBuf},
    thread,
    time::Duration,
};

use crate::cli::console::Failure;

/// A disk with less room than this counts as full.
const MIN_FREE_BYTES: u64 = 8 << 20;
/// A program that has just been killed may still be writing, so removal is tried this often.
const REMOVAL_ATTEMPTS: u32 = 5;
const REMOVAL_PAUSE: Duration = Duration::from_millis(10);

/// A folder that is deleted when this is dropped.
pub(crate) struct PrivateCopy {
    pub(super) root: PathBuf,
}

impl PrivateCopy {
    /// Copies the folder `master` to a new one beside it, with a name that nobody can guess.
    pub(super) fn of(master: &Path) -> io::Result<Self> {
        let copy = Self {
            root: master.with_file_name(random_name()),
        };
        copy_tree(master, &copy.root)?;
        Ok(copy)
    }
}

impl Drop for PrivateCopy {
    fn drop(&mut self) {
        for _ in 0..REMOVAL_ATTEMPTS {
            if fs::remove_dir_all(&self.root).is_ok() || !self.root.exists() {
                return;
            }
            _ = flatten(&self.root);
            thread::sleep(REMOVAL_PAUSE);
        }
    }
}

/// Fails if the disk of the folder `scratch` is full. Unpacking and compiling then fail in many
/// ways, and none of them is the student's fault.
pub(super) fn require_free_space(scratch: &Path) -> Result<(), Failure> {
    let mut filler = io::repeat(1).take(MIN_FREE_BYTES);
    let file = tempfile::tempfile_in(scratch);
    match file.and_then(|mut file| io::copy(&mut filler, &mut file)) {
        Ok(_) => Ok(()),
        Err(error) => Err(Failure::Failed(format!(
            "cannot write to {}: {error}; TMPDIR chooses another folder",
            env::temp_dir().display()
        ))),
    }
}

pub(super) fn random_name() -> String {
    format!("{:016x}", rand::random::<u64>())
}

fn copy_tree(source: &Path, target: &Path) -> io::Result<()> {
    fs::create_dir(target)?;
    for entry in fs::read_dir(source)? {
        let entry = entry?;
        let kind = entry.file_type()?;
        if kind.is_dir() {
            copy_tree(&entry.path(), &target.join(entry.file_name()))?;
        } else if kind.is_file() {
            fs::copy(entry.path(), target.join(entry.file_name()))?;
        }
    }
    Ok(())
}

/// Opens up every folder below `root`, and moves it to the top. A program may leave folders that
/// their owner cannot read, or that are too deep to remove as they are.
fn flatten(root: &Path) -> io::Result<()> {
    let mut to_visit = vec![root.to_owned()];
    while let Some(folder) = to_visit.pop() {
        let entries: Vec<fs::DirEntry> = fs::read_dir(folder)?.collect::<io::Result<_>>()?;
        for entry in entries {
            if entry.file_type()?.is_dir() {
                set_mode(&entry.path(), 0o700)?;
                let moved = root.join(random_name());
                fs::rename(entry.path(), &moved)?;
                to_visit.push(moved);
            }
        }
    }
    Ok(())
}

/// Sets a file's permissions, on a system that has them.
pub(super) fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    cfg_select! {
        unix => fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(mode)),
        _ => {
            _ = (path, mode);
            Ok(())
        }
    }
}
