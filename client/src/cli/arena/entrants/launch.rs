//! Working out the shell command that starts a bot, from a file on the command line or from a
//! hand-in (the work of one student).

use std::{
    fs,
    io::{self, Read},
    path::{MAIN_SEPARATOR, Path, PathBuf},
    time::Duration,
};

use super::{
    advice,
    choice::{self, Candidate, Likelihood},
    copies::{PrivateCopy, set_mode},
    installations::Installations,
    place::failed_line,
    toolchain::{Toolchain, fill_template, shell_word},
};
use crate::cli::{
    arena::{
        hand_ins::{self, HandIn, StudentFile, Unpacked},
        language::{Language, PYTHON_INTERPRETER, Style},
        log::Description,
        problem::Problem,
    },
    console::Failure,
    input::text_file,
    program::{Fault, Forfeit, Sandbox, Site, last_displayable_lines},
};

/// The total time by which a bot written for Kaggle may overrun its turns in one match. Kaggle
/// allows this, so such bots may rely on it.
const KAGGLE_OVERTIME: Duration = Duration::from_secs(60);
/// The folder for the files that are generated to run a student's program: compiled code, or
/// `adapter.py`. It is made beside the program, in the arena's copy of the student's files, because
/// a sandbox may see nothing else.
const BUILD_FOLDER: &str = "_rps";
/// What `adapter.py` prints before the line at which the arena stopped a bot.
const STOPPED_AT: &str = "Stopped at:\n";
/// An executable begins with these bytes: those of Mach-O on macOS, and of ELF on any other Unix.
const BINARY_SIGNATURE: &[u8] = if cfg!(target_os = "macos") {
    b"\xcf\xfa\xed\xfe"
} else {
    b"\x7fELF"
};

/// What keeps hand-ins from the user's files and from each other.
pub(super) enum Isolation {
    Sandbox(Installations),
    /// The command template of `--run`, through which every command goes.
    Wrapper(String),
    None,
}

impl Isolation {
    async fn sandbox(
        &self,
        tools: &[&'static str],
        own_folder: &Path,
    ) -> Result<Option<Sandbox>, Failure> {
        match self {
            Self::Sandbox(installations) => {
                installations.sandbox(tools, own_folder).await.map(Some)
            }
            Self::Wrapper(_) | Self::None => Ok(None),
        }
    }

    fn wrapper(&self) -> Option<&str> {
        match self {
            Self::Wrapper(template) => Some(template),
            Self::Sandbox(_) | Self::None => None,
        }
    }
}

/// Why a program cannot be launched.
pub(super) enum LaunchError {
    /// This program cannot start, and the others go on.
    Unfit(Problem),
    /// No program should be run.
    Fatal(Failure),
}

impl From<Problem> for LaunchError {
    fn from(problem: Problem) -> Self {
        Self::Unfit(problem)
    }
}

impl From<io::Error> for LaunchError {
    fn from(error: io::Error) -> Self {
        Self::Unfit(error.into())
    }
}

impl From<Failure> for LaunchError {
    fn from(failure: Failure) -> Self {
        Self::Fatal(failure)
    }
}

/// How to start one program.
pub(crate) struct Launch {
    /// The line for the shell.
    pub(crate) command: String,
    /// Whether the command goes through `--run`, which may do the work where no watch sees it.
    pub(crate) is_wrapped: bool,
    language: Language,
    /// The files in which a line may be to blame.
    sources: Vec<StudentFile>,
    /// Where the program was built.
    site: Site,
    /// The folder of a student's built files, from which each match takes a copy. A program that is
    /// not a hand-in has none, and runs in the current folder.
    master_copy: Option<PathBuf>,
}

impl Launch {
    /// A shell command, to be run as it was typed.
    pub(super) fn from_command(command: String, max_memory: u64) -> Self {
        Self {
            command,
            is_wrapped: false,
            language: Language::Unknown,
            sources: Vec::new(),
            site: Site {
                folder: PathBuf::from("."),
                sandbox: None,
                max_memory,
            },
            master_copy: None,
        }
    }

    /// Starts a file by `template`, the command of `--run`.
    pub(super) fn from_template(template: &str, path: &Path, max_memory: u64) -> Self {
        let file = shell_word(path);
        Self {
            is_wrapped: true,
            ..Self::from_command(fill_template(template, &file, &file), max_memory)
        }
    }

    /// Works out how to start a file that was named on the command line. It runs in the current
    /// folder, and any files that are generated for it go in `build_folder`.
    pub(super) async fn from_file(
        path: &Path,
        build_folder: PathBuf,
        max_memory: u64,
        description: &mut Description,
    ) -> Result<Self, LaunchError> {
        let mut launch = Self::from_command(String::new(), max_memory);
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let file = StudentFile::new(path.to_owned(), name.into_owned());
        let mut toolchain = Toolchain {
            site: launch.site.clone(),
            build_folder,
            wrapper: None,
            sources: vec![file.clone()],
        };
        let mut candidates = [Candidate::new(file, String::new())];
        toolchain.survey_python(&mut candidates).await?;
        let [program] = candidates;
        program.describe(description);
        launch.command = toolchain
            .build(&program.file, path, program.language, &[])
            .await?;
        launch.language = program.language;
        launch.sources = toolchain.sources;
        Ok(launch)
    }

    /// Finds the program in a hand-in, and builds it. The work is done in the new folder `copy`, so
    /// the original is never run or changed. `description` is filled in as far as the work gets.
    pub(super) async fn from_hand_in(
        hand_in: &HandIn,
        copy: PathBuf,
        isolation: &Isolation,
        max_memory: u64,
        description: &mut Description,
    ) -> Result<Self, LaunchError> {
        let Unpacked { files, notes } = hand_ins::unpack(hand_in, &copy)?;
        description.add_notes(notes);
        let mut candidates = Vec::new();
        for file in &files {
            if let Some(source) = source_of_program(&copy.join(&file.path))? {
                candidates.push(Candidate::new(file.clone(), source));
            }
        }

        let mut toolchain = Toolchain {
            site: Site {
                folder: copy.clone(),
                sandbox: None,
                max_memory,
            },
            build_folder: PathBuf::from(BUILD_FOLDER),
            wrapper: isolation.wrapper(),
            sources: candidates.iter().map(|it| it.file.clone()).collect(),
        };
        if candidates.iter().any(Candidate::is_python) {
            toolchain.site.sandbox = isolation.sandbox(&[PYTHON_INTERPRETER], &copy).await?;
            toolchain.survey_python(&mut candidates).await?;
        }
        let choice = choice::choose(&candidates, &files)?;
        let program = choice.program;
        program.describe(description);
        description.add_notes(choice.note);

        let path = &program.file.path;
        let program_folder = path.parent().unwrap_or(path);
        let file_name = Path::new(path.file_name().unwrap_or_default());
        let helpers = helpers_to_link(program, program_folder, &candidates);
        let tools = program.language.tools(&program.source);
        toolchain.site.folder = copy.join(program_folder);
        toolchain.site.sandbox = isolation.sandbox(&tools, &copy).await?;
        let command = toolchain
            .build(&program.file, file_name, program.language, &helpers)
            .await?;
        Ok(Self {
            command,
            is_wrapped: toolchain.wrapper.is_some(),
            language: program.language,
            sources: toolchain.sources,
            site: toolchain.site,
            master_copy: Some(copy),
        })
    }

    /// Makes a site for one match. For a hand-in it is in a new copy of the student's files, which
    /// is returned too and must outlive the program.
    pub(crate) fn site_for_match(&self) -> io::Result<(Site, Option<PrivateCopy>)> {
        let mut site = self.site.clone();
        let Some(master) = &self.master_copy else {
            return Ok((site, None));
        };
        let copy = PrivateCopy::of(master)?;
        let program_folder = site.folder.strip_prefix(master).map_err(io::Error::other)?;
        site.folder = copy.root.iter().chain(program_folder).collect();
        if let Some(sandbox) = &mut site.sandbox {
            sandbox.own_folder = copy.root.clone();
        }
        Ok((site, Some(copy)))
    }

    /// The time by which the program's turns may, over a whole match, exceed their limit.
    pub(crate) fn overtime(&self) -> Duration {
        if self.language == Language::Python(Style::Kaggle) {
            KAGGLE_OVERTIME
        } else {
            Duration::ZERO
        }
    }

    /// Words a forfeit at `site` for the program's author, with the line that failed and a hint
    /// that fits the program's language.
    pub(crate) fn explain(&self, mut forfeit: Forfeit, site: &Site, has_thrown: bool) -> Problem {
        let mut errors = forfeit.raw_errors.clone();
        // Where a program was stopped explains nothing but its taking too long.
        if !matches!(forfeit.fault, Fault::Silent(_))
            && let Some(at) = errors.rfind(STOPPED_AT)
        {
            errors.truncate(at);
        }
        // A copy's name differs in every run, and Node's own calls would crowd the error out.
        if self.master_copy.is_some() {
            errors = errors.replace(&format!("{}{MAIN_SEPARATOR}", site.folder.display()), "");
        }
        let lines: Vec<&str> = errors
            .lines()
            .filter(|it| !it.contains("node:internal"))
            .collect();
        forfeit.error_output = last_displayable_lines(&lines.join("\n"));

        let problem = Problem {
            reason: forfeit.fault.to_string(),
            hint: advice::hint(self.language, &forfeit, has_thrown, site.sandbox.is_some()),
            error_output: forfeit.error_output,
        };
        problem.at(failed_line(&errors, &self.sources, self.language))
    }
}

/// The source files that a compiler must be given beside `program`, relative to its folder. These
/// are the files of its language that have no `main` and that it does not `#include`.
fn helpers_to_link<'a>(
    program: &Candidate,
    program_folder: &Path,
    candidates: &'a [Candidate],
) -> Vec<&'a Path> {
    let mut helpers = Vec::new();
    for other in candidates {
        let is_helper = other.language == program.language
            && other.likelihood < Likelihood::Certain
            && other.file.path != program.file.path;
        if is_helper && let Ok(helper) = other.file.path.strip_prefix(program_folder) {
            let name_in_quotes = format!("\"{}\"", helper.display());
            if !program.source.contains(&name_in_quotes) {
                helpers.push(helper);
            }
        }
    }
    helpers
}

/// Returns the source code of an unpacked file, or `None` if the file is not a program. The text
/// is empty for a binary. An executable file is given the permission to execute, which archives and
/// learning platforms lose.
fn source_of_program(path: &Path) -> io::Result<Option<String>> {
    if is_executable(path)? {
        set_mode(path, 0o755)?;
    } else if Language::of(path) == Language::Unknown {
        return Ok(None);
    }
    Ok(Some(text_file::read(path).unwrap_or_default()))
}

/// Whether the system can run a file by itself, judging by its name and its first bytes.
fn is_executable(path: &Path) -> io::Result<bool> {
    if cfg!(windows) {
        return Ok(path.extension().is_some_and(|extension| extension == "exe"));
    }
    let mut start = Vec::new();
    fs::File::open(path)?
        .take(BINARY_SIGNATURE.len() as u64)
        .read_to_end(&mut start)?;
    // Object files and libraries begin in the same way, but they have an extension.
    let is_binary = start == BINARY_SIGNATURE && path.extension().is_none();
    Ok(is_binary || start.starts_with(b"#!"))
}
