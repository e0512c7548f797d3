//! Turning the files, bots and commands that `rps arena` was given into a list of entrants with
//! distinct names.

use std::{
    collections::HashSet,
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use futures_util::{StreamExt, TryStreamExt, stream};
use rps_core::{
    Variant,
    bots::{self, Bot},
    text::printable,
};
use unicode_width::UnicodeWidthStr;

use super::{
    copies::{random_name, require_free_space},
    entrant::{Entrant, Kind},
    installations::Installations,
    labels,
    launch::{Isolation, Launch, LaunchError},
};
use crate::cli::{
    arena::{
        hand_ins::{self, HandIn},
        log::Description,
        output_file::is_output_or_draft,
    },
    console::{self, Failure},
};

pub(crate) const MAX_ENTRANTS: usize = 500;
/// How many columns a row of a table has for an entrant's label.
pub(crate) const MAX_LABEL_WIDTH: usize = 22;

/// The participants that were named on the command line of `rps arena`, and how to prepare them.
pub(crate) struct Entries {
    /// The folder or zip of `--class`, with a hand-in for each student.
    pub(crate) class: Option<PathBuf>,
    /// Programs' files, or patterns that match them.
    pub(crate) files: Vec<PathBuf>,
    /// The names of built-in bots.
    pub(crate) bots: Vec<String>,
    /// Shell commands that print throws.
    pub(crate) programs: Vec<String>,
    /// The fixed opponents: built-in bots' names, or files.
    pub(crate) against: Vec<PathBuf>,
    /// The command template of `--run`. For `files` it says how to start each file. For the
    /// students' work in `class` it wraps every command, compilers included, as a sandbox would.
    pub(crate) run: Option<String>,
    pub(crate) no_sandbox: bool,
    pub(crate) max_memory: u64,
    /// The log and the reports that this run writes. They must not be taken for a student's work,
    /// even if they are in the folder of `--class`.
    pub(crate) outputs: Vec<PathBuf>,
    /// A temporary folder for copies and compilers' output, if one could be made.
    pub(crate) scratch: Option<PathBuf>,
}

/// Everyone who plays, ready to start.
#[derive(Clone)]
pub(crate) struct Field {
    pub(crate) entrants: Vec<Arc<Entrant>>,
    /// The fixed opponents, who get no rank. If there are any, the entrants play only these.
    pub(crate) opponents: Vec<Arc<Entrant>>,
}

/// What is to become an entrant.
enum Submission {
    /// A student's work from `--class`.
    InClass(HandIn),
    /// A path from the command line that is treated as a student's work would be.
    AsHandIn(HandIn),
    /// A file from the command line, which runs where it is. `--run` may say how.
    File {
        name: String,
        path: PathBuf,
        template: Option<String>,
    },
    Command(String),
    BuiltIn(String),
}

/// What the entrants are prepared for.
#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Tournament,
    Check,
}

impl Entries {
    /// Prepares everyone for a tournament. If fewer than two were entered, and no built-in bot or
    /// fixed opponent was named, all the built-in bots are added.
    pub(crate) async fn for_tournament(
        &self,
        variant: Variant,
        jobs: usize,
    ) -> Result<Field, Failure> {
        let mut submissions = self.submissions(Purpose::Tournament)?;
        let needed = if self.against.is_empty() { 2 } else { 1 };
        if submissions.len() < needed && self.bots.is_empty() {
            for listing in bots::catalog() {
                // A name such as `script:LETTERS` is a pattern, and needs an argument to be a bot.
                if !listing.name.contains(':') {
                    submissions.push(Submission::BuiltIn(listing.name.to_owned()));
                }
            }
        }
        if submissions.len() < needed {
            return Err(Failure::bad_input(
                "a tournament needs at least two bots; add a FILE, --bot or --program",
            ));
        }
        self.prepare_all(submissions, variant, jobs).await
    }

    /// Prepares the users' programs for `--check`, leaving out any built-in bots that were entered.
    pub(crate) async fn for_check(&self, variant: Variant, jobs: usize) -> Result<Field, Failure> {
        let mut submissions = self.submissions(Purpose::Check)?;
        submissions.retain(|submission| !matches!(submission, Submission::BuiltIn(_)));
        if submissions.is_empty() {
            return Err(Failure::bad_input(
                "--check needs a FILE, a --class or a --program to try",
            ));
        }
        self.prepare_all(submissions, variant, jobs).await
    }

    fn submissions(&self, purpose: Purpose) -> Result<Vec<Submission>, Failure> {
        let mut submissions = self.hand_ins()?;
        submissions.extend(self.named_files(purpose)?);
        submissions.extend(self.programs.iter().cloned().map(Submission::Command));
        submissions.extend(self.bots.iter().cloned().map(Submission::BuiltIn));
        Ok(submissions)
    }

    /// Makes an entrant of every submission and fixed opponent. Files are copied and compiled where
    /// they need it, `jobs` at a time.
    async fn prepare_all(
        &self,
        submissions: Vec<Submission>,
        variant: Variant,
        jobs: usize,
    ) -> Result<Field, Failure> {
        // The opponents come first, so that their names do not depend on the class.
        let mut all = self.opponents(variant)?;
        let opponent_count = all.len();
        all.extend(submissions);
        if all.len() > MAX_ENTRANTS {
            return Err(Failure::BadInput(format!(
                "the arena takes at most {MAX_ENTRANTS} bots"
            )));
        }
        // A misspelt bot is reported before any time is spent on compiling.
        for name in &self.bots {
            Bot::new(name, variant, 0.into()).map_err(Failure::bad_input)?;
        }

        let isolation = self.isolation(&all).await?;
        let prepared: Vec<Entrant> = stream::iter(all)
            .map(|submission| self.prepare(submission, &isolation))
            .buffered(jobs)
            .try_collect()
            .await?;
        let mut opponents = with_distinct_names(prepared);
        let entrants = opponents.split_off(opponent_count);
        for opponent in &opponents {
            if let Kind::Unfit(problem) = &opponent.kind {
                console::prompt(problem.details());
                let cause = format!("--against {}: it {}", opponent.name, problem.reason);
                return Err(Failure::BadInput(cause));
            }
        }
        Ok(Field {
            entrants,
            opponents,
        })
    }

    fn scratch(&self) -> Result<&Path, Failure> {
        let cause = "no temporary folder can be made; set TMPDIR to a folder that you can write to";
        let scratch = self.scratch.as_deref();
        scratch.ok_or_else(|| Failure::Failed(cause.into()))
    }

    /// Decides how hand-ins are run. A class is never run unprotected unless that was asked for.
    async fn isolation(&self, submissions: &[Submission]) -> Result<Isolation, Failure> {
        if let Some(template) = &self.run {
            return Ok(Isolation::Wrapper(template.clone()));
        }
        let has_hand_ins = submissions
            .iter()
            .any(|it| matches!(it, Submission::InClass(_) | Submission::AsHandIn(_)));
        if self.no_sandbox || !has_hand_ins {
            return Ok(Isolation::None);
        }
        let mut private = self.outputs.clone();
        private.extend(self.class.clone());
        private.extend(self.against.iter().filter(|path| path.exists()).cloned());
        match Installations::new(self.scratch()?, private).await {
            Ok(installations) => Ok(Isolation::Sandbox(installations)),
            Err(cause) if self.class.is_none() => {
                console::note(format!(
                    "rps: no sandbox can be had here ({cause}), so programs run with your rights"
                ));
                Ok(Isolation::None)
            }
            Err(cause) => Err(Failure::BadInput(format!(
                "--class: no sandbox can be had here ({cause}); give one of your own with --run, \
                 or run the programs with your rights with --no-sandbox"
            ))),
        }
    }

    /// Makes an entrant of one submission. One that cannot be built still enters, and forfeits
    /// every match.
    async fn prepare(
        &self,
        submission: Submission,
        isolation: &Isolation,
    ) -> Result<Entrant, Failure> {
        let memory = self.max_memory;
        let mut description = Description::default();
        let (name, launch) = match &submission {
            Submission::BuiltIn(name) => return Ok(Entrant::built_in(name)),
            Submission::Command(line) => (line, Ok(Launch::from_command(line.clone(), memory))),
            Submission::File {
                name,
                path,
                template: Some(template),
            } => (name, Ok(Launch::from_template(template, path, memory))),
            Submission::File { name, path, .. } => {
                let folder = self.scratch()?.join(random_name());
                let launch = Launch::from_file(path, folder, memory, &mut description);
                (name, launch.await)
            }
            Submission::InClass(hand_in) | Submission::AsHandIn(hand_in) => {
                let copy = self.scratch()?.join(random_name());
                let launch =
                    Launch::from_hand_in(hand_in, copy, isolation, memory, &mut description);
                (&hand_in.name, launch.await)
            }
        };
        let kind = match launch {
            Ok(launch) => Kind::Program(Box::new(launch)),
            Err(LaunchError::Unfit(problem)) => {
                require_free_space(self.scratch()?)?;
                Kind::Unfit(problem)
            }
            Err(LaunchError::Fatal(failure)) => return Err(failure),
        };
        let mut entrant = Entrant::new(name, kind);
        entrant.description = description;
        entrant.is_in_class = matches!(submission, Submission::InClass(_));
        Ok(entrant)
    }

    /// Lists the students' work. This run's own log and reports are not taken for any, even if they
    /// are in the class's folder.
    fn hand_ins(&self) -> Result<Vec<Submission>, Failure> {
        let Some(path) = &self.class else {
            return Ok(Vec::new());
        };
        let flag = format!("--class {}", path.display());
        let is_output = |path: &Path| self.outputs.iter().any(|it| is_output_or_draft(path, it));
        let class = hand_ins::read_class(path, is_output)
            .map_err(|error| Failure::BadInput(format!("{flag}: {error}")))?;
        for note in class.notes {
            console::note(printable(&format!("rps: {flag}: {note}")));
        }
        if class.hand_ins.is_empty() {
            return Err(Failure::Failed(format!("{flag}: the folder is empty")));
        }
        Ok(class
            .hand_ins
            .into_iter()
            .map(Submission::InClass)
            .collect())
    }

    /// Lists the files on the command line. Each is called by its file name, or by its whole path
    /// if another has the same file name.
    fn named_files(&self, purpose: Purpose) -> Result<Vec<Submission>, Failure> {
        let paths: Vec<PathBuf> = self
            .files
            .iter()
            .flat_map(|pattern| expand(pattern))
            .collect();
        let mut submissions = Vec::new();
        for path in &paths {
            self.check_file(path, purpose)
                .map_err(|cause| Failure::BadInput(format!("{}: {cause}", path.display())))?;
            let has_namesake = paths
                .iter()
                .any(|other| other != path && other.file_name() == path.file_name());
            let name = if has_namesake {
                path.display().to_string()
            } else {
                last_component(path)
            };
            submissions.push(self.submission_at(name, path, self.run.clone()));
        }
        let is_plain = |it: &Submission| matches!(it, Submission::File { template: None, .. });
        if !self.no_sandbox && submissions.iter().any(is_plain) {
            console::note(
                "rps: a plain file runs with your rights, outside the sandbox. For someone else's\n\
                 work, give its folder to --check, or the whole class to --class.",
            );
        }
        Ok(submissions)
    }

    /// Checks that a path from the command line can be run. In a tournament, a folder is more likely
    /// a class than one student's work, so it passes only with `--run`, which may know how to start
    /// it.
    fn check_file(&self, path: &Path, purpose: Purpose) -> Result<(), String> {
        let metadata = fs::metadata(path).map_err(|error| error.to_string())?;
        if metadata.is_dir() && self.run.is_none() && purpose == Purpose::Tournament {
            return Err(
                "this is a folder; put --check before it if it is one student's work, \
                 or --class if it holds a whole class's"
                    .into(),
            );
        }
        if self.run.is_some() && path.to_str().is_none() {
            return Err("its name is not UTF-8".into());
        }
        Ok(())
    }

    /// Lists the opponents of `--against`. A built-in bot's name comes before a file of that name.
    fn opponents(&self, variant: Variant) -> Result<Vec<Submission>, Failure> {
        let mut opponents = Vec::new();
        for path in self.against.iter().flat_map(|pattern| expand(pattern)) {
            let text = path.to_string_lossy();
            opponents.push(match Bot::new(&text, variant, 0.into()) {
                Ok(_) => Submission::BuiltIn(text.into_owned()),
                Err(_) if path.exists() => self.submission_at(last_component(&path), &path, None),
                Err(error) => {
                    let cause = format!("--against {text}: there is no such file, and {error}");
                    return Err(Failure::BadInput(cause));
                }
            });
        }
        Ok(opponents)
    }

    /// The submission for a path on the command line. `template` is the command of `--run`.
    fn submission_at(&self, name: String, path: &Path, template: Option<String>) -> Submission {
        // A file among the hand-ins may be a student's, or import a student's.
        let class = self.class.as_ref().and_then(|it| it.canonicalize().ok());
        let real_path = path.canonicalize().unwrap_or_default();
        let is_in_class = class.is_some_and(|class| real_path.starts_with(class));
        if template.is_none() && (is_in_class || path.is_dir() || hand_ins::needs_unpacking(path)) {
            return Submission::AsHandIn(HandIn::at(name, path));
        }
        Submission::File {
            name,
            path: path.to_owned(),
            template,
        }
    }
}

fn last_component(path: &Path) -> String {
    let name = path.file_name().unwrap_or(path.as_os_str());
    name.to_string_lossy().into_owned()
}

/// Returns the files that `pattern` matches, because `cmd` and PowerShell leave wildcards to the
/// program. A pattern that names an existing file, or matches nothing, stands for itself.
fn expand(pattern: &Path) -> Vec<PathBuf> {
    if !pattern.exists()
        && let Some(text) = pattern.to_str()
        && let Ok(paths) = glob::glob(text)
    {
        let matched: Vec<PathBuf> = paths.flatten().take(MAX_ENTRANTS + 1).collect();
        if !matched.is_empty() {
            return matched;
        }
    }
    vec![pattern.to_owned()]
}

/// Numbers the second and later entrants of the same name, and gives each entrant its label.
fn with_distinct_names(mut entrants: Vec<Entrant>) -> Vec<Arc<Entrant>> {
    let mut taken = HashSet::new();
    for entrant in &mut entrants {
        let plain_name = entrant.name.clone();
        let mut number = 1;
        while !taken.insert(entrant.name.clone()) {
            number += 1;
            entrant.name = format!("{plain_name} #{number}");
        }
        entrant.label = entrant.name.clone();
    }
    shorten_labels(&mut entrants, taken);
    entrants.into_iter().map(Arc::new).collect()
}

/// Gives students' entries, and any entrant with a long name, a shorter label for tables. A label
/// that is already `taken` by another entrant is not used.
fn shorten_labels(entrants: &mut [Entrant], mut taken: HashSet<String>) {
    let to_shorten: Vec<&mut Entrant> = entrants
        .iter_mut()
        .filter(|entrant| entrant.is_in_class || entrant.name.width() > MAX_LABEL_WIDTH)
        .collect();
    let names: Vec<&str> = to_shorten
        .iter()
        .map(|entrant| entrant.name.as_str())
        .collect();
    let labels = labels::distinguish(&names);
    for (entrant, label) in to_shorten.into_iter().zip(labels) {
        if taken.insert(label.clone()) {
            entrant.label = label;
        }
    }
}
