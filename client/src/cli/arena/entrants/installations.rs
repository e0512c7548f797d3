//! Finding the interpreters and libraries that a sandboxed program may read.
//!
//! The system's are in known places. One that the user installed, with pyenv, rustup or a virtual
//! environment, is asked where it lives. Only its code is then readable, and not what lies beside it.

use std::{
    collections::HashMap,
    env,
    ffi::OsString,
    path::{self, Path, PathBuf},
    time::Duration,
};

use tokio::sync::Mutex;

use crate::cli::{
    console::Failure,
    program::{self, Sandbox, Site},
};

/// What every program may read, as patterns. Most of `/etc`, `/proc` and `/usr/src` is left out,
/// since they hold secrets, other programs' arguments, and in containers often the class itself.
const SYSTEM: [&str; 42] = [
    "/bin",
    "/sbin",
    "/lib*",
    "/usr/bin",
    "/usr/sbin",
    "/usr/include",
    "/usr/lib*",
    "/usr/share",
    "/usr/*-linux-*",
    "/usr/local/bin",
    "/usr/local/include",
    "/usr/local/lib*",
    "/usr/local/share",
    "/gnu/store",
    "/nix/store",
    "/home/linuxbrew/.linuxbrew/Cellar",
    "/dev/random",
    "/dev/urandom",
    "/dev/zero",
    "/etc/.java",
    "/etc/crypto-policies",
    "/etc/fonts",
    "/etc/group",
    "/etc/java*",
    "/etc/ld-musl*",
    "/etc/ld.so.*",
    "/etc/localtime",
    "/etc/matplotlibrc",
    "/etc/mime.types",
    "/etc/nsswitch.conf",
    "/etc/os-release",
    "/etc/passwd",
    "/etc/perl",
    "/etc/pki/tls/openssl.*",
    "/etc/python*",
    "/etc/ssl/openssl.cnf",
    "/etc/timezone",
    "/proc/cpuinfo",
    "/proc/meminfo",
    "/proc/stat",
    "/sys/devices/system/cpu",
    "/sys/kernel/mm/transparent_hugepage",
];
/// The parts of an installation, as patterns within the folder above its `bin`.
const INSTALLED: [&str; 9] = [
    "bin",
    "conf",
    "include",
    "lib",
    "lib64",
    "libexec",
    "pyvenv.cfg",
    "ssl/openssl.cnf",
    "*-linux-gnu",
];
const MAX_ANSWER_TIME: Duration = Duration::from_secs(60);

/// How to ask a tool about itself.
struct Question {
    /// A shell command that prints the tool's real file, and then any other folders that it reads.
    command: String,
    /// The variables in which the user may name more libraries for it.
    library_variables: &'static [&'static str],
}

impl Question {
    fn for_tool(tool: &str) -> Self {
        let (command, library_variables): (&str, &[&str]) = match tool {
            "python3" => (
                r#"python3 -c 'import sys; print(sys.executable, sys.base_prefix + "/lib", *sys.path, sep="\n")'"#,
                &["PYTHONPATH"],
            ),
            "node" => ("node -p process.execPath", &["NODE_PATH"]),
            "ruby" => (
                "ruby -e 'puts RbConfig.ruby, Gem.path'",
                &["GEM_HOME", "GEM_PATH", "RUBYLIB"],
            ),
            "rustc" => (r#"echo "$(rustc --print sysroot)/bin/rustc""#, &[]),
            "java" => (
                r"java -XshowSettings:properties -version 2>&1 | sed -n 's|^ *java.home = \(.*\)|\1/bin/java|p'",
                &[],
            ),
            _ => (&format!("command -v {tool}"), &["CPATH", "LIBRARY_PATH"]),
        };
        Self {
            command: command.to_owned(),
            library_variables,
        }
    }
}

/// Where one tool is installed. All is empty if the tool is missing.
#[derive(Default)]
struct Installation {
    bin_folder: Option<PathBuf>,
    readable: Vec<PathBuf>,
    variables: Vec<(&'static str, OsString)>,
}

/// Makes sandboxes. Each tool is looked for once, when it is first needed.
pub(crate) struct Installations {
    /// An empty folder in which to ask the tools, where no student's file can sway them.
    scratch: PathBuf,
    /// What no program may read: the hand-ins, the results and the user's home folder.
    private: Vec<PathBuf>,
    system: Vec<PathBuf>,
    by_tool: Mutex<HashMap<&'static str, Installation>>,
}

impl Installations {
    /// Fails, with the cause, if a trial command does not run in a sandbox on this machine.
    pub(crate) async fn new(scratch: &Path, mut private: Vec<PathBuf>) -> Result<Self, String> {
        private.push(scratch.to_owned());
        private.extend(dirs::home_dir());
        let installations = Self {
            scratch: scratch.to_owned(),
            private: private.iter().map(|path| real_path(path)).collect(),
            system: existing(Path::new(""), &SYSTEM),
            by_tool: Mutex::default(),
        };
        let trial = Sandbox {
            own_folder: scratch.to_owned(),
            readable: installations.system.clone(),
            variables: Vec::new(),
        };
        let site = installations.site(Some(trial));
        match program::run_tool("/bin/sh -c :", &site, MAX_ANSWER_TIME).await {
            Ok(run) if run.has_succeeded() => Ok(installations),
            Ok(run) => Err(format!(
                "sh does not run in it. {}",
                run.first_errors.join(" ")
            )),
            Err(error) => Err(error.to_string()),
        }
    }

    fn site(&self, sandbox: Option<Sandbox>) -> Site {
        Site {
            folder: self.scratch.clone(),
            sandbox,
            max_memory: u64::MAX,
        }
    }

    /// A sandbox in which `tools` run by their usual names. Fails if it would show what is private.
    pub(super) async fn sandbox(
        &self,
        tools: &[&'static str],
        own_folder: &Path,
    ) -> Result<Sandbox, Failure> {
        let mut sandbox = Sandbox {
            own_folder: own_folder.to_owned(),
            readable: self.system.clone(),
            // Each of numpy's idle threads would be charged to the program's clock.
            variables: vec![("LANG", "C.UTF-8".into()), ("OMP_NUM_THREADS", "1".into())],
        };
        let mut search_path = Vec::new();
        let mut by_tool = self.by_tool.lock().await;
        for &tool in tools {
            if !by_tool.contains_key(tool) {
                by_tool.insert(tool, self.find(tool).await);
            }
            let installation = &by_tool[tool];
            search_path.extend(installation.bin_folder.clone());
            sandbox.readable.extend(installation.readable.clone());
            sandbox.variables.extend(installation.variables.clone());
        }
        let mut users_path = folders_in("PATH");
        users_path.retain(|folder| self.is_systems(folder));
        search_path.extend(users_path);
        let search_path = env::join_paths(search_path).unwrap_or_default();
        sandbox.variables.push(("PATH", search_path));

        self.refuse_to_show_private(&sandbox.readable)?;
        Ok(sandbox)
    }

    fn is_systems(&self, path: &Path) -> bool {
        let path = real_path(path);
        self.system.iter().any(|folder| path.starts_with(folder))
    }

    /// Landlock cannot hide part of a readable folder, so what is private has to be elsewhere.
    fn refuse_to_show_private(&self, readable: &[PathBuf]) -> Result<(), Failure> {
        for folder in readable {
            if let Some(shown) = self.private.iter().find(|it| it.starts_with(folder)) {
                return Err(Failure::BadInput(format!(
                    "every program could read {}, since it is among the libraries in {}; \
                     move it, or take that folder off the libraries' path",
                    shown.display(),
                    folder.display()
                )));
            }
        }
        Ok(())
    }

    async fn find(&self, tool: &str) -> Installation {
        let question = Question::for_tool(tool);
        let run = program::run_tool(&question.command, &self.site(None), MAX_ANSWER_TIME).await;
        let answer = run.map(|run| run.output).unwrap_or_default();
        let mut paths = answer.lines().map(PathBuf::from);
        let Some(file) = paths.next().filter(|it| it.is_absolute() && it.is_file()) else {
            return Installation::default();
        };
        let mut readable: Vec<PathBuf> = paths.filter(|path| path.is_absolute()).collect();
        // In a virtual environment, the file is a link into another installation.
        for file in [file.clone(), real_path(&file)] {
            if let Some(bin) = file.parent().filter(|folder| folder.ends_with("bin")) {
                readable.extend(existing(&bin.with_file_name(""), &INSTALLED));
            }
            readable.push(file);
        }

        let mut variables = Vec::new();
        for &name in question
            .library_variables
            .iter()
            .chain(&["LD_LIBRARY_PATH"])
        {
            let folders = folders_in(name);
            if let Some(value) = env::join_paths(&folders).ok().filter(|it| !it.is_empty()) {
                variables.push((name, value));
                readable.extend(folders);
            }
        }
        // Python finds what `pip install --user` installed by the home folder, which is changed.
        if let Some(home) = dirs::home_dir().filter(|_| tool == "python3") {
            let base = env::var_os("PYTHONUSERBASE").unwrap_or(home.join(".local").into());
            variables.push(("PYTHONUSERBASE", base));
        }

        let mut readable: Vec<PathBuf> = readable.iter().map(|path| real_path(path)).collect();
        // An empty entry in a variable stands for the current folder, which was the scratch folder.
        readable.retain(|it| it.exists() && !self.is_systems(it) && *it != self.scratch);
        readable.sort();
        readable.dedup_by(|path, earlier| path.starts_with(earlier));
        Installation {
            bin_folder: file.parent().map(Path::to_owned),
            readable,
            variables,
        }
    }
}

/// The absolute paths in a variable such as `PATH`.
fn folders_in(variable: &str) -> Vec<PathBuf> {
    let value = env::var_os(variable).unwrap_or_default();
    let paths = env::split_paths(&value);
    paths.filter(|path| path.is_absolute()).collect()
}

/// The real paths of what `patterns` match in `folder`, without repeats.
fn existing(folder: &Path, patterns: &[&str]) -> Vec<PathBuf> {
    let folder = glob::Pattern::escape(&folder.to_string_lossy());
    let mut paths = Vec::new();
    for pattern in patterns {
        let matches = glob::glob(&format!("{folder}{pattern}"))
            .into_iter()
            .flatten();
        paths.extend(matches.flatten().filter_map(|it| it.canonicalize().ok()));
    }
    paths.sort();
    paths.dedup_by(|path, earlier| path.starts_with(earlier));
    paths
}

/// The absolute path with no links in it, of a file that may not exist yet.
fn real_path(path: &Path) -> PathBuf {
    let path = path::absolute(path).unwrap_or(path.to_owned());
    match (path.canonicalize(), path.parent(), path.file_name()) {
        (Ok(real), ..) => real,
        (_, Some(folder), Some(name)) => real_path(folder).join(name),
        _ => path,
    }
}
