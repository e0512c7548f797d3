//! Where a command runs, and within what limits. Every program and compiler starts here.

use std::{io, path::PathBuf};

use super::{
    group::{Group, Pipes},
    sandbox::Sandbox,
    shell,
    watch::{Subject, Watch},
};

#[derive(Clone)]
pub(crate) struct Site {
    /// The folder in which the command starts.
    pub(crate) folder: PathBuf,
    pub(crate) sandbox: Option<Sandbox>,
    pub(crate) max_memory: u64,
}

impl Site {
    /// Starts `line` through the system's shell, with `variables` added to its environment. In a
    /// sandbox, the line must be one simple command.
    pub(super) fn start(
        &self,
        line: &str,
        variables: &[(&str, String)],
    ) -> io::Result<(Group, Pipes)> {
        let mut command = match &self.sandbox {
            None => shell::command(line, &self.folder),
            Some(sandbox) => {
                // The kernel kills the first process if this one dies, so that is to be the
                // program, and not its shell.
                let mut command = shell::command(&format!("exec {line}"), &self.folder);
                sandbox.confine(&mut command)?;
                command
            }
        };
        command.envs(variables.iter().cloned());
        Group::spawn(command)
    }

    /// Holds a group that was started here to this site's limits.
    pub(super) fn watch(&self, group: &Group) -> Watch {
        let sandbox = self.sandbox.as_ref();
        Watch::start(Subject {
            group_id: group.process_id,
            max_memory: self.max_memory,
            own_folder: sandbox.map(|sandbox| sandbox.own_folder.clone()),
        })
    }
}
