//! Resubmissions. A browser saves a second `RPS.py` as `RPS (1).py`, and Canvas as `RPS-1.py`.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use super::part::{Part, has_extension};
use crate::cli::arena::language::Language;

/// A file's name without the number that marks it as a later copy.
pub(crate) struct Version {
    pub(crate) name: String,
    pub(crate) number: u8,
    /// Whether the number was in brackets. One after a dash may be part of the student's own name
    /// for the file.
    pub(crate) is_bracketed: bool,
}

pub(crate) fn split_number(name: &str) -> Option<Version> {
    let (stem, extension) = name.rsplit_once('.')?;
    let bracketed = stem
        .strip_suffix(')')
        .and_then(|rest| rest.rsplit_once('('));
    let (base, digits) = bracketed.or_else(|| stem.rsplit_once('-'))?;
    let base = base.trim_end();
    if base.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    Some(Version {
        name: format!("{base}.{extension}"),
        number: digits.parse().ok()?,
        is_bracketed: bracketed.is_some(),
    })
}

/// The name of a program that was saved as text, such as `bot.py.txt`, without the `.txt`.
pub(super) fn without_txt(path: &Path) -> Option<PathBuf> {
    let inner = path.with_extension("");
    (has_extension(path, "txt") && Language::of(&inner) != Language::Unknown).then_some(inner)
}

/// Whether a file's name says that it is a program, or may hold one.
pub(super) fn holds_code(path: &Path) -> bool {
    Language::of(path) != Language::Unknown
        || has_extension(path, "ipynb")
        || has_extension(path, "zip")
        || without_txt(path).is_some()
}

/// Keeps only the latest version of each program, under its first name, and adds a note for each
/// choice. `parts` are in the order of their upload. `is_renumbered` says that a number after a
/// dash is the platform's, even if no earlier version is there.
pub(super) fn keep_latest(
    parts: Vec<Part>,
    is_renumbered: bool,
    notes: &mut Vec<String>,
) -> Vec<Part> {
    let mut families: BTreeMap<PathBuf, Vec<(Option<Version>, Part)>> = BTreeMap::new();
    for part in parts {
        let version = split_number(part.file_name());
        let first_path = match &version {
            Some(version) => part.path.with_file_name(&version.name),
            None => part.path.clone(),
        };
        families
            .entry(first_path)
            .or_default()
            .push((version, part));
    }

    let mut kept = Vec::new();
    for (first_path, mut family) in families {
        family.sort_by_key(|(version, _)| version.as_ref().map(|version| version.number));
        let is_one_file = is_renumbered
            || family
                .iter()
                .any(|(version, _)| version.as_ref().is_none_or(|it| it.is_bracketed));
        let is_clear = is_one_file && !has_two_latest(&family);
        let mut family: Vec<Part> = family.into_iter().map(|(_, part)| part).collect();
        if is_clear && holds_code(&first_path) {
            let mut latest = family.pop().expect("a family has a member");
            if let Some(earlier) = family.last() {
                notes.push(format!(
                    "Took {} for a resubmission, in place of {}.",
                    latest.shown, earlier.shown
                ));
            }
            latest.path = first_path;
            kept.push(latest);
            continue;
        }
        // A file of data may be opened under either name, so it gets both.
        if is_renumbered
            && let [only] = &family[..]
            && only.path != first_path
        {
            kept.push(Part::new(first_path, only.content.clone()));
        }
        kept.extend(family);
    }
    kept
}

/// Whether two different names have the highest number, as `RPS (1).py` and `RPS-1.py` do.
fn has_two_latest(sorted_family: &[(Option<Version>, Part)]) -> bool {
    match sorted_family {
        [.., (Some(one), one_part), (Some(two), two_part)] => {
            one.number == two.number && one_part.path != two_part.path
        }
        _ => false,
    }
}
