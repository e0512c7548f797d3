//! Choosing which of a student's files is the program.

use std::{cmp::Reverse, collections::HashSet};

use rps_core::text::printable;
use serde::Deserialize;

use crate::cli::arena::{
    hand_ins::StudentFile,
    language::{Language, code_lines, code_words},
    log::Description,
    problem::Problem,
};

/// How many files a message names before it ends with "...".
const MAX_LISTED_FILES: usize = 8;
const ARCHIVE_EXTENSIONS: [&str; 6] = ["7z", "rar", "tar", "gz", "tgz", "xz"];
/// A word in a file's name that says that the file has been replaced.
const OUTDATED_WORDS: [&str; 5] = ["old", "backup", "bak", "copy", "previous"];

/// How likely a student's file is to be the bot, from least to most. `survey.py`, the script that
/// examines Python files, prints these same names in lower case.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Likelihood {
    /// The file holds no code.
    Empty,
    /// The file only defines things, as a helper does.
    Definitions,
    /// The file does something when it is run, but shows no sign of playing.
    Script,
    /// The file looks like a whole bot, or its language gives no way to tell that it is not one.
    Certain,
}

/// A file that may be the program.
pub(super) struct Candidate {
    pub(super) file: StudentFile,
    pub(super) language: Language,
    pub(super) likelihood: Likelihood,
    /// The modules that a Python file imports, or every word of a script in another language.
    pub(super) imports: HashSet<String>,
    pub(super) source: String,
}

/// How strong a file's claim is to be the student's program. Two merits are compared field by
/// field, so each field only breaks ties among the fields above it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Merit {
    is_not_a_test: bool,
    is_not_a_helper: bool,
    likelihood: Likelihood,
    /// Whether the file's name is one by which a platform would run it.
    is_called_main: bool,
    /// Whether another file tries this one out, as freeCodeCamp's `main.py` does.
    is_imported_by_main: bool,
    is_not_a_notebook: bool,
    shallowness: Reverse<usize>,
}

impl Candidate {
    /// Guesses from a file's extension and source whether it is the program. For a Python file,
    /// `survey.py` later replaces this guess with one from the file's syntax.
    pub(super) fn new(file: StudentFile, source: String) -> Self {
        let language = Language::of(&file.path);
        let likelihood = if language == Language::Unknown {
            Likelihood::Script
        } else if language.is_compiled() && !code_words(&source).contains(&"main") {
            Likelihood::Definitions
        } else {
            Likelihood::Certain
        };
        let imports = match language {
            Language::JavaScript | Language::Ruby | Language::Shell => code_lines(&source)
                .flat_map(|line| line.split([' ', '/', '"', '\'', ';']))
                .map(String::from)
                .collect(),
            _ => HashSet::new(),
        };
        Self {
            file,
            language,
            likelihood,
            imports,
            source,
        }
    }

    pub(super) fn is_python(&self) -> bool {
        matches!(self.language, Language::Python(_))
    }

    /// Records that this is the file to run, and in what style.
    pub(super) fn describe(&self, description: &mut Description) {
        description.file = Some(printable(&self.file.shown));
        description.style = Some(self.language.style().name().to_owned());
    }

    fn stem(&self) -> String {
        let stem = self.file.path.file_stem().unwrap_or_default();
        stem.to_string_lossy().into_owned()
    }

    fn is_named_with(&self, words: &[&str]) -> bool {
        self.stem()
            .to_lowercase()
            .split(['_', '.', '-', ' '])
            .any(|word| words.contains(&word))
    }

    fn is_test(&self) -> bool {
        self.is_named_with(&["test", "tests"])
    }

    fn is_called_main(&self) -> bool {
        matches!(&*self.stem().to_lowercase(), "main" | "submission")
    }

    /// Whether this file imports or names `other`. A test does not count, since tests import the
    /// program itself.
    fn uses(&self, other: &Self) -> bool {
        let path = &other.file.path;
        let is_named = [path.file_stem(), path.file_name()]
            .into_iter()
            .any(|name| {
                self.imports
                    .contains(&*name.unwrap_or_default().to_string_lossy())
            });
        is_named && self.file.path != *path && !self.is_test()
    }

    /// Whether this file is a module that `other` uses, or a shell script that only builds or
    /// starts `other`.
    fn is_helper_of(&self, other: &Self) -> bool {
        if self.file.path.extension() == other.file.path.extension() {
            other.uses(self) && !self.uses(other) && other.likelihood >= self.likelihood
        } else {
            self.language == Language::Shell && self.uses(other)
        }
    }

    /// Rates this file's claim to be the program, among `all` the candidates in one student's
    /// folder.
    fn merit(&self, all: &[Self]) -> Merit {
        Merit {
            is_not_a_test: !self.is_test(),
            is_not_a_helper: !all.iter().any(|other| self.is_helper_of(other)),
            likelihood: self.likelihood,
            is_called_main: self.is_called_main(),
            is_imported_by_main: all.iter().any(|it| it.is_called_main() && it.uses(self)),
            is_not_a_notebook: !self.file.is_from_notebook(),
            shallowness: Reverse(self.file.path.iter().count()),
        }
    }
}

pub(super) struct Choice<'a> {
    pub(super) program: &'a Candidate,
    /// A sentence that names the other files that could have played.
    pub(super) note: Option<String>,
}

/// Picks the file that is most likely to be a student's program, and fails if there is none or the
/// choice is in doubt. `files` is everything that the student handed in, for the error message.
pub(super) fn choose<'a>(
    candidates: &'a [Candidate],
    files: &[StudentFile],
) -> Result<Choice<'a>, Problem> {
    let mut rated: Vec<(Merit, &Candidate)> = candidates
        .iter()
        .map(|candidate| (candidate.merit(candidates), candidate))
        .collect();
    rated.sort_by(|(one, _), (two, _)| two.cmp(one));
    let Some(((highest, program), others)) = rated.split_first() else {
        return Err(no_program(files));
    };

    let mut in_doubt = vec![&program.file];
    let mut passed_over = Vec::new();
    for (merit, other) in others {
        if !other.source.is_empty() && other.source == program.source {
            continue;
        }
        let could_play = merit.is_not_a_test && merit.is_not_a_helper;
        let is_as_likely = could_play && merit.likelihood == highest.likelihood;
        let is_other_version = other.file.path.file_name() == program.file.path.file_name();
        let is_newer = program.is_named_with(&OUTDATED_WORDS)
            && program.stem().contains(&other.stem())
            && !program.uses(other);
        if merit == highest || (is_as_likely && is_other_version) || is_newer {
            in_doubt.push(&other.file);
        } else if is_as_likely {
            passed_over.push(&other.file);
        }
    }
    if in_doubt.len() > 1 {
        return Err(Problem::new(
            &format!("has several programs: {}", list_files(&in_doubt)),
            "Remove the others, or call the one to run main, as in main.py.",
        ));
    }
    let note = (!passed_over.is_empty()).then(|| {
        let others = list_files(&passed_over);
        format!("Chose {} over {others}.", program.file.shown)
    });
    Ok(Choice { program, note })
}

/// Tells a student that none of the files that they handed in is a program, and what to do about
/// it.
fn no_program(files: &[StudentFile]) -> Problem {
    if files.is_empty() {
        return Problem::new("is an empty folder", "Put the program in it.");
    }
    let has_extension = |wanted: &str| {
        files
            .iter()
            .filter_map(|file| file.path.extension())
            .any(|extension| extension.eq_ignore_ascii_case(wanted))
    };
    let hint = if ARCHIVE_EXTENSIONS.into_iter().any(has_extension) {
        "Hand in a .zip, or the files themselves."
    } else if has_extension("ipynb") {
        "Save the bot's cell of the notebook as a .py file."
    } else {
        "A program's name ends in .py, .js, .rb, .sh, .c, .cpp, .rs or .java."
    };
    let files: Vec<&StudentFile> = files.iter().collect();
    Problem::new(
        &format!("has no program, only {}", list_files(&files)),
        hint,
    )
}

fn list_files(files: &[&StudentFile]) -> String {
    let mut names: Vec<String> = files
        .iter()
        .take(MAX_LISTED_FILES)
        .map(|file| file.shown.clone())
        .collect();
    if files.len() > MAX_LISTED_FILES {
        names.push("...".to_owned());
    }
    names.join(", ")
}
