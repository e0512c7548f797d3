//! Splitting a class's folder or zip into the hand-ins of its students.

use std::{
    collections::{BTreeMap, HashSet},
    fs::File,
    io,
    path::{Path, PathBuf},
};

use super::{
    part::{self, Content, Part, ZipListing, has_extension},
    platform::{self, Owner},
    versions::{holds_code, split_number},
};

/// A file of one of these kinds is nobody's hand-in, unless a platform's name says whose it is.
const STRAY_EXTENSIONS: [&str; 7] = ["csv", "htm", "html", "json", "jsonl", "md", "xlsx"];

/// One student's work.
pub(crate) struct HandIn {
    pub(crate) name: String,
    /// The parts, in the order of their upload.
    pub(super) parts: Vec<Part>,
    /// Whether the platform adds `-1` to a file's name that the student has used before.
    pub(super) is_renumbered: bool,
}

impl HandIn {
    /// The hand-in that is the one file or folder at `path`.
    pub(crate) fn at(name: String, path: &Path) -> Self {
        let mut hand_in = Entry::on_disk(path.to_owned()).into_hand_in();
        hand_in.name = name;
        hand_in
    }
}

pub(crate) struct Class {
    pub(crate) hand_ins: Vec<HandIn>,
    /// What the teacher should know of how the export was read.
    pub(crate) notes: Vec<String>,
}

/// A file or folder at the top of an export.
struct Entry {
    name: String,
    is_folder: bool,
    /// The paths are relative to the entry, so a file is one part with an empty path.
    parts: Vec<Part>,
}

impl Entry {
    fn on_disk(path: PathBuf) -> Self {
        Self {
            name: part::text_of(path.file_name().unwrap_or_default()),
            is_folder: path.is_dir(),
            parts: vec![Part::new(PathBuf::new(), Content::OnDisk(path))],
        }
    }

    fn parts_under(self, name: &Path) -> impl Iterator<Item = Part> {
        self.parts.into_iter().map(|part| part.inside(name))
    }

    /// Makes the entry a hand-in by itself, under its own name.
    fn into_hand_in(self) -> HandIn {
        let name = self.name.clone();
        let place = if self.is_folder { "" } else { &name };
        HandIn {
            parts: self.parts_under(Path::new(place)).collect(),
            name,
            is_renumbered: false,
        }
    }

    fn is_stray(&self) -> bool {
        let path = Path::new(&self.name);
        let mut kinds = STRAY_EXTENSIONS.iter();
        !self.is_folder && kinds.any(|kind| has_extension(path, kind))
    }
}

/// Reads the folder or zip at `path`. Files for which `is_own_output` holds are passed over.
pub(crate) fn read_class(path: &Path, is_own_output: impl Fn(&Path) -> bool) -> io::Result<Class> {
    let mut entries = if path.is_file() {
        entries_of_zip(path)?
    } else {
        entries_of_folder(path, &is_own_output)?
    };
    entries.retain(|entry| entry.name != part::NODE_PACKAGES);
    Ok(group_by_student(entries))
}

fn entries_of_folder(
    path: &Path,
    is_own_output: &impl Fn(&Path) -> bool,
) -> io::Result<Vec<Entry>> {
    let list = |folder: &Path| -> io::Result<Vec<PathBuf>> {
        let mut paths = part::list(folder)?;
        paths.retain(|path| !part::is_clutter(path.file_name().unwrap_or_default()));
        paths.retain(|path| !is_own_output(path) && !part::is_generated(path));
        // Opening a named pipe or a device could wait for ever.
        paths.retain(|path| path.is_dir() || path.is_file());
        Ok(paths)
    };
    let paths = list(path)?;
    // A lone folder is one student's, unless the names in it are those of several.
    if let [only] = &paths[..]
        && let Ok(inner) = list(only)
    {
        let inner: Vec<Entry> = inner.into_iter().map(Entry::on_disk).collect();
        let owners = owners_of(&inner).into_iter().flatten();
        if owners.map(|it| it.student).collect::<HashSet<_>>().len() > 1 {
            return Ok(inner);
        }
    }
    Ok(paths.into_iter().map(Entry::on_disk).collect())
}

fn owners_of(entries: &[Entry]) -> Vec<Option<Owner>> {
    let names: Vec<&str> = entries.iter().map(|entry| entry.name.as_str()).collect();
    platform::owners(&names)
}

fn entries_of_zip(path: &Path) -> io::Result<Vec<Entry>> {
    if !has_extension(path, "zip") {
        let cause = "this is neither a folder nor a .zip; unpack an archive of another kind first";
        return Err(io::Error::other(cause));
    }
    let ZipListing { files, folders } = part::list_zip(File::open(path)?)?;
    let mut root = PathBuf::new();
    let mut entries = entries_under(&root, files, &folders);
    // Google Drive puts all in a folder named after the task, as does zipping a folder by hand.
    while let [only] = &entries[..]
        && only.is_folder
        && owners_of(&entries)[0].is_none()
    {
        root.push(&only.name);
        entries = entries_under(&root, entries.remove(0).parts, &folders);
    }
    Ok(entries)
}

/// Gathers the `parts` of a zip's folder `root` by the first name in their paths. Each of the zip's
/// `folders` that is in `root` is an entry even if it has no parts, so that no student goes missing.
fn entries_under(root: &Path, parts: Vec<Part>, folders: &[PathBuf]) -> Vec<Entry> {
    let mut entries: BTreeMap<String, Entry> = BTreeMap::new();
    for folder in folders.iter().filter(|it| it.parent() == Some(root)) {
        let name = part::text_of(folder.file_name().unwrap_or_default());
        let entry = Entry {
            name: name.clone(),
            is_folder: true,
            parts: Vec::new(),
        };
        entries.insert(name, entry);
    }
    for part in parts {
        let mut names = part.path.iter();
        let Some(first) = names.next().filter(|name| !part::is_clutter(name)) else {
            continue;
        };
        let name = part::text_of(first);
        let rest: PathBuf = names.collect();
        let entry = entries.entry(name.clone()).or_insert(Entry {
            name,
            is_folder: rest.file_name().is_some(),
            parts: Vec::new(),
        });
        entry.parts.push(Part::new(rest, part.content));
    }
    entries.into_values().collect()
}

fn group_by_student(entries: Vec<Entry>) -> Class {
    let owners = owners_of(&entries);
    let mut notes = Vec::new();
    let mut hand_ins = Vec::new();
    let mut by_student: BTreeMap<[String; 2], Vec<(Owner, Entry)>> = BTreeMap::new();
    for (entry, owner) in entries.into_iter().zip(owners) {
        match owner {
            Some(owner) => {
                let key = [owner.student.clone(), owner.id.clone()];
                by_student.entry(key).or_default().push((owner, entry));
            }
            None if entry.is_stray() => {
                notes.push(format!(
                    "{} is nobody's program, and is left out",
                    entry.name
                ));
            }
            None => hand_ins.push(entry.into_hand_in()),
        }
    }
    let nameless: HashSet<&str> = hand_ins.iter().map(|it| it.name.as_str()).collect();
    notes.extend(hand_ins.iter().filter_map(|it| doubt_about(it, &nameless)));

    let students: Vec<String> = by_student.keys().map(|[name, _]| name.clone()).collect();
    for ([student, id], files) in by_student {
        let has_namesake = students.iter().filter(|other| **other == student).count() > 1;
        let name = if has_namesake {
            format!("{student} ({id})")
        } else {
            student
        };
        hand_ins.push(hand_in_of(name, files));
    }
    hand_ins.sort_by(|one, two| one.name.cmp(&two.name));
    Class { hand_ins, notes }
}

/// Google Drive calls a second student's `RPS.py` `RPS(1).py`, and a browser does the same to one
/// student's second version. With no student's name on them, the two cannot be told apart.
fn doubt_about(hand_in: &HandIn, names: &HashSet<&str>) -> Option<String> {
    let first = split_number(&hand_in.name).filter(|version| version.is_bracketed)?;
    let is_there = names.contains(&*first.name);
    (is_there && holds_code(Path::new(&first.name))).then(|| {
        let second = &hand_in.name;
        let first = first.name;
        format!("{first} and {second} are entered apart, since nothing says whose they are")
    })
}

fn hand_in_of(name: String, mut files: Vec<(Owner, Entry)>) -> HandIn {
    files.sort_by_key(|(owner, _)| owner.upload);
    let mut hand_in = HandIn {
        name,
        parts: Vec::new(),
        is_renumbered: false,
    };
    for (owner, entry) in files {
        let place = match part::enclosed_path(&owner.file) {
            Some(place) => place,
            None if entry.is_folder => PathBuf::new(),
            None => PathBuf::from(&entry.name),
        };
        hand_in.is_renumbered |= owner.is_renumbered;
        hand_in.parts.extend(entry.parts_under(&place));
    }
    hand_in
}
