//! The files of a hand-in before they are unpacked, and how folders and zips are listed.

use std::{
    collections::HashSet,
    ffi::OsStr,
    fs::{self, File},
    io::{self, Read, Write},
    path::{Component, Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
};

use rps_core::{quantity::format_count, text::quoted};
use zip::ZipArchive;

/// The most names that are read from one zip or one tree of folders.
const MAX_LISTED: usize = 200_000;
const MAX_FOLDER_DEPTH: usize = 32;
/// The names of what operating systems, interpreters and the arena itself leave in folders.
const CLUTTER_NAMES: [&str; 6] = [
    "__MACOSX",
    "__pycache__",
    "_rps",
    "desktop.ini",
    "site-packages",
    "Thumbs.db",
];
/// A folder that holds one of these files is a virtual environment or a build's output.
const GENERATED_FOLDER_MARKERS: [&str; 2] = ["pyvenv.cfg", "CACHEDIR.TAG"];
pub(super) const NODE_PACKAGES: &str = "node_modules";

#[derive(Clone)]
pub(super) struct Part {
    /// Where the part belongs in its hand-in. The path is relative, and is UTF-8.
    pub(super) path: PathBuf,
    /// The path under which it was handed in, for messages.
    pub(super) shown: String,
    pub(super) content: Content,
}

#[derive(Clone)]
pub(super) enum Content {
    /// A file, or a folder that has not been listed yet.
    OnDisk(PathBuf),
    Zipped {
        archive: Arc<Mutex<ZipArchive<File>>>,
        index: usize,
    },
}

impl Part {
    pub(super) fn new(path: PathBuf, content: Content) -> Self {
        Self {
            shown: path.to_string_lossy().into_owned(),
            path,
            content,
        }
    }

    /// The same part, with `folder` put before its path.
    pub(super) fn inside(self, folder: &Path) -> Self {
        Self::new(folder.iter().chain(&self.path).collect(), self.content)
    }

    pub(super) fn file_name(&self) -> &str {
        let name = self.path.file_name().and_then(OsStr::to_str);
        name.unwrap_or_default()
    }

    /// Writes the part's bytes to `target`, and returns how many. It stops one byte past `limit`,
    /// whatever size a zip claims for the part.
    pub(super) fn copy_to(&self, target: &mut impl Write, limit: u64) -> io::Result<u64> {
        match &self.content {
            Content::OnDisk(path) => io::copy(&mut File::open(path)?.take(limit + 1), target),
            Content::Zipped { archive, index } => {
                let mut archive = archive.lock().unwrap_or_else(PoisonError::into_inner);
                let file = archive.by_index(*index).map_err(io::Error::other)?;
                io::copy(&mut file.take(limit + 1), target)
            }
        }
    }
}

pub(super) fn has_extension(path: &Path, wanted: &str) -> bool {
    let extension = path.extension().unwrap_or_default();
    extension.eq_ignore_ascii_case(wanted)
}

/// A file's name as text. A byte that is not UTF-8 becomes `%E9`, so that names stay distinct.
pub(super) fn text_of(name: &OsStr) -> String {
    let mut text = String::new();
    for chunk in name.as_encoded_bytes().utf8_chunks() {
        text += chunk.valid();
        for byte in chunk.invalid() {
            text += &format!("%{byte:02X}");
        }
    }
    text
}

/// Whether a file or folder is hidden, or was made by a tool rather than by the student.
pub(super) fn is_clutter(name: &OsStr) -> bool {
    let name = name.to_string_lossy();
    name.starts_with('.') || CLUTTER_NAMES.contains(&&*name)
}

pub(super) fn is_generated(folder: &Path) -> bool {
    let mut markers = GENERATED_FOLDER_MARKERS.iter();
    markers.any(|marker| folder.join(marker).exists())
}

fn too_many_files() -> io::Error {
    let limit = format_count(MAX_LISTED as u64);
    io::Error::other(format!("it has over {limit} files"))
}

fn check_depth(path: &Path) -> io::Result<()> {
    if path.iter().count() > MAX_FOLDER_DEPTH {
        let cause = format!("its folders are over {MAX_FOLDER_DEPTH} deep");
        return Err(io::Error::other(cause));
    }
    Ok(())
}

/// Lists what is directly inside a folder, sorted by name.
pub(super) fn list(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder)? {
        if paths.len() == MAX_LISTED {
            return Err(too_many_files());
        }
        paths.push(entry?.path());
    }
    paths.sort();
    Ok(paths)
}

/// Lists the files in `root` and below, leaving out folders of clutter. A `node_modules` is one part,
/// unless it is `root` itself or inside another, since it is large and seldom needed.
pub(super) fn list_tree(root: &Path) -> io::Result<Vec<Part>> {
    let root = root.canonicalize()?;
    let is_in_packages = root.ends_with(NODE_PACKAGES);
    let mut parts = Vec::new();
    let mut to_visit = vec![(root.clone(), PathBuf::new())];
    let mut visited = 0;
    while let Some((folder, folder_path)) = to_visit.pop() {
        check_depth(&folder_path)?;
        for source in list(&folder)? {
            visited += 1;
            if visited > MAX_LISTED {
                return Err(too_many_files());
            }
            let name = source.file_name().unwrap_or_default();
            let path = folder_path.join(text_of(name));
            let is_folder = source.is_dir() && !source.is_symlink();
            if !is_folder {
                // A link to anywhere else would hand the student a file of someone else's.
                let is_own = source.canonicalize().is_ok_and(|to| to.starts_with(&root));
                if is_own && source.is_file() {
                    parts.push(Part::new(path, Content::OnDisk(source)));
                }
            } else if name == NODE_PACKAGES && !is_in_packages {
                parts.push(Part::new(path, Content::OnDisk(source)));
            } else if !is_clutter(name) && !is_generated(&source) {
                to_visit.push((source, path));
            }
        }
    }
    parts.sort_by(|one, two| one.path.cmp(&two.path));
    Ok(parts)
}

/// What a zip holds.
pub(super) struct ZipListing {
    pub(super) files: Vec<Part>,
    /// The folders that the zip names by themselves, which is the only trace of an empty one.
    pub(super) folders: Vec<PathBuf>,
}

/// Lists a zip, leaving out links and folders of clutter. Nothing is unpacked yet.
pub(super) fn list_zip(file: File) -> io::Result<ZipListing> {
    let mut archive = ZipArchive::new(file).map_err(io::Error::other)?;
    if archive.len() > MAX_LISTED {
        return Err(too_many_files());
    }
    let mut files = Vec::new();
    let mut folders = Vec::new();
    for index in 0..archive.len() {
        let entry = archive.by_index_raw(index).map_err(io::Error::other)?;
        // macOS writes names in UTF-8 without saying so.
        let name = str::from_utf8(entry.name_raw()).unwrap_or(entry.name());
        if entry.is_dir() {
            folders.extend(enclosed_path(name));
            continue;
        }
        if entry.is_symlink() {
            continue;
        }
        let Some(path) = enclosed_path(name) else {
            let cause = format!("{} is outside its folder, or too deep", quoted(name));
            return Err(io::Error::other(cause));
        };
        files.push((path, index));
    }
    files.sort();

    let generated: HashSet<PathBuf> = files
        .iter()
        .filter(|(path, _)| GENERATED_FOLDER_MARKERS.iter().any(|m| path.ends_with(m)))
        .filter_map(|(path, _)| Some(path.parent()?.to_owned()))
        .collect();
    let is_left_out = |folder: &Path| {
        let name = folder.file_name();
        name.is_some_and(|name| is_clutter(name) || generated.contains(folder))
    };
    folders.retain(|folder| !folder.ancestors().any(is_left_out));
    files.retain(|(path, _)| !path.ancestors().skip(1).any(is_left_out));

    let archive = Arc::new(Mutex::new(archive));
    let as_part = |(path, index)| {
        let archive = archive.clone();
        Part::new(path, Content::Zipped { archive, index })
    };
    Ok(ZipListing {
        files: files.into_iter().map(as_part).collect(),
        folders,
    })
}

/// Turns a name in a zip into a relative path. Returns `None` if it could lead out of the folder
/// that it is joined to, or is too deep.
pub(crate) fn enclosed_path(name: &str) -> Option<PathBuf> {
    let mut path = PathBuf::new();
    // Some of Windows' tools write backslashes. A leading slash is dropped, as `unzip` does.
    for piece in name.split(['/', '\\']) {
        for component in Path::new(piece).components() {
            match component {
                Component::Normal(name) => path.push(name),
                Component::CurDir => {}
                _ => return None,
            }
        }
    }
    let is_usable = path.file_name().is_some() && check_depth(&path).is_ok();
    is_usable.then_some(path)
}
