//! The sandbox for other people's programs, which needs Linux but no privilege.
//!
//! Landlock decides which files a program reaches (`linux`), and seccomp which system calls it
//! makes (`system_calls`). Neither bounds memory or disk, so the program's `Watch` does that.

use std::{ffi::OsString, io, path::PathBuf};

use tokio::process::Command;

cfg_select! {
    all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")) => {
        mod linux;
        mod system_calls;

        use linux::restrict;
    }
    _ => {
        fn restrict(_sandbox: &Sandbox, _command: &mut Command) -> io::Result<()> {
            Err(io::Error::other("it needs Linux, on 64-bit x86 or Arm"))
        }
    }
}

/// The most that a program's own folder may hold, with the files that it was given.
pub(super) const MAX_DISK_BYTES: u64 = 256 << 20;
pub(super) const MAX_FILES: usize = 5000;
/// The most processes and threads that a program may have at once.
pub(super) const MAX_TASKS: usize = 256;

/// All that a program is given of this machine.
#[derive(Clone, Default)]
pub(crate) struct Sandbox {
    /// The only folder in which the program may write. It is also its home and temporary folder.
    pub(crate) own_folder: PathBuf,
    /// The files and folders that it may read and execute.
    pub(crate) readable: Vec<PathBuf>,
    /// Its environment, of which it inherits nothing.
    pub(crate) variables: Vec<(&'static str, OsString)>,
}

impl Sandbox {
    /// Makes `command` start in the sandbox. If that cannot be done, the command does not start.
    pub(super) fn confine(&self, command: &mut Command) -> io::Result<()> {
        command.env_clear();
        command.envs(self.variables.iter().cloned());
        command.env("HOME", &self.own_folder);
        command.env("TMPDIR", &self.own_folder);
        restrict(self, command)
    }
}
