//! Who takes part, what each is called, and how a file is run.

use std::{
    collections::HashSet,
    fs,
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU32, Ordering::Relaxed},
    },
};

use rps_core::{
    Variant,
    bots::{self, Bot},
    text::printable,
};

use crate::{
    console::Failure,
    program::{self, Fault},
};

const MOST_ENTRANTS: usize = 500;
/// How many matches a program may sit through without a word before it is no longer waited for.
const CHANCES: u32 = 3;
const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };
const INTERPRETERS: [(&str, &str); 4] = [("py", PYTHON), ("js", "node"), ("rb", "ruby"), ("sh", "sh")];

pub(crate) struct Entries {
    pub(crate) files: Vec<PathBuf>,
    pub(crate) bots: Vec<String>,
    /// Shell commands.
    pub(crate) programs: Vec<String>,
    /// How to run each file.
    pub(crate) run: Option<String>,
}

pub(crate) struct Entrant {
    /// Unique in its tournament, and safe to show on a terminal.
    pub(crate) name: String,
    pub(crate) kind: Kind,
    has_answered: AtomicBool,
    silent_starts: AtomicU32,
}

pub(crate) enum Kind {
    BuiltIn(String),
    Command(String),
}

impl Entrant {
    fn new(name: &str, kind: Kind) -> Self {
        Self { name: printable(name), kind, has_answered: false.into(), silent_starts: 0.into() }
    }

    pub(crate) fn built_in(name: &str) -> Self {
        Self::new(&name.to_ascii_lowercase(), Kind::BuiltIn(name.to_owned()))
    }

    /// Notes how the first round of a match went for it.
    pub(crate) fn note_opening(&self, fault: Option<&Fault>) {
        match fault {
            Some(Fault::Silent(_)) => _ = self.silent_starts.fetch_add(1, Relaxed),
            _ => self.has_answered.store(true, Relaxed),
        }
    }

    /// Whether waiting for it in every match would only hold up the tournament.
    pub(crate) fn is_mute(&self) -> bool {
        !self.has_answered.load(Relaxed) && self.silent_starts.load(Relaxed) >= CHANCES
    }
}

impl Entries {
    /// Everyone in a tournament.
    pub(crate) fn field(&self, variant: Variant) -> Result<Vec<Arc<Entrant>>, Failure> {
        let mut field = self.entered(variant)?;
        if field.len() < 2 && self.bots.is_empty() {
            let names = bots::catalog().iter().map(|listing| listing.name);
            field.extend(names.filter(|name| !name.contains(':')).map(Entrant::built_in));
        }
        if field.len() < 2 {
            return Err(Failure::bad_input("a tournament needs at least two bots; add a FILE, --bot or --program"));
        }
        Ok(named_apart(field))
    }

    /// The programs alone, for a check.
    pub(crate) fn programs(&self, variant: Variant) -> Result<Vec<Arc<Entrant>>, Failure> {
        let mut programs = self.entered(variant)?;
        programs.retain(|entrant| matches!(entrant.kind, Kind::Command(_)));
        if programs.is_empty() {
            return Err(Failure::bad_input("--check needs a FILE or a --program to try"));
        }
        Ok(named_apart(programs))
    }

    fn entered(&self, variant: Variant) -> Result<Vec<Entrant>, Failure> {
        let files: Vec<PathBuf> = self.files.iter().flat_map(|pattern| expand(pattern)).collect();
        if files.len() + self.programs.len() + self.bots.len() > MOST_ENTRANTS {
            return Err(Failure::BadInput(format!("the arena takes at most {MOST_ENTRANTS} bots")));
        }
        let mut entered = Vec::new();
        for path in &files {
            let command =
                self.command(path).map_err(|cause| Failure::BadInput(format!("{}: {cause}", path.display())))?;
            let has_namesake = files.iter().any(|other| other != path && other.file_name() == path.file_name());
            let name = path.file_name().filter(|_| !has_namesake).unwrap_or(path.as_os_str());
            entered.push(Entrant::new(&name.to_string_lossy(), Kind::Command(command)));
        }
        entered.extend(self.programs.iter().map(|command| Entrant::new(command, Kind::Command(command.clone()))));
        for name in &self.bots {
            Bot::new(name, variant, 0.into()).map_err(Failure::bad_input)?;
            entered.push(Entrant::built_in(name));
        }
        Ok(entered)
    }

    fn command(&self, path: &Path) -> Result<String, String> {
        if fs::metadata(path).map_err(|error| error.to_string())?.is_dir() && self.run.is_none() {
            return Err(format!("this is a folder; name the files in it, as in {}", path.join("*.py").display()));
        }
        // With `./` before it, a name is neither an option nor a command to look up.
        let file = program::quote(Path::new(".").join(path).to_str().ok_or("its name is not UTF-8")?);
        let extension = path.extension().unwrap_or_default();
        let interpreter = INTERPRETERS.into_iter().find(|(known, _)| extension.eq_ignore_ascii_case(known));
        Ok(match self.run.as_deref().or(interpreter.map(|(_, command)| command)) {
            // Quotes around the placeholder would undo those that the file has already.
            Some(run) if run.contains("{}") => run.replace("'{}'", "{}").replace("\"{}\"", "{}").replace("{}", &file),
            Some(run) => format!("{run} {file}"),
            None => file,
        })
    }
}

/// The files that `pattern` matches, since Windows shells leave that to the program, or else itself.
fn expand(pattern: &Path) -> Vec<PathBuf> {
    let paths = pattern.to_str().filter(|_| !pattern.exists()).and_then(|pattern| glob::glob(pattern).ok());
    let matched: Vec<PathBuf> = paths.into_iter().flatten().flatten().take(MOST_ENTRANTS + 1).collect();
    if matched.is_empty() { vec![pattern.to_owned()] } else { matched }
}

/// Numbers the second and later entrants of the same name.
fn named_apart(entrants: Vec<Entrant>) -> Vec<Arc<Entrant>> {
    let mut taken = HashSet::new();
    let rename = |mut entrant: Entrant| {
        let (plain, mut number) = (entrant.name.clone(), 1);
        while !taken.insert(entrant.name.clone()) {
            number += 1;
            entrant.name = format!("{plain} #{number}");
        }
        Arc::new(entrant)
    };
    entrants.into_iter().map(rename).collect()
}
