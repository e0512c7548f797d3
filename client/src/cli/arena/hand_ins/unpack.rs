//! Writing a hand-in to a folder of its own, within limits.

use std::{
    collections::HashSet,
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use super::{
    export::HandIn,
    notebook::{self, CellLine},
    part::{self, Content, NODE_PACKAGES, Part, has_extension},
    versions::{self, holds_code, without_txt},
};
use crate::cli::{arena::language::Language, input::text_file};

/// The most files that are unpacked of one hand-in.
const MAX_FILES: usize = 2000;
const MAX_MIB: u64 = 100;
/// The most bytes of zips within zips that are opened for one hand-in. This is more than
/// [`MAX_MIB`], since a zip may be mostly a virtual environment, which is not unpacked.
const MAX_INNER_ZIP_BYTES: u64 = 1 << 30;
const MAX_ZIPS: usize = 20;
const MAX_ZIP_DEPTH: usize = 3;

/// A file that a student wrote or chose, as opposed to one of a tool's or a package's.
#[derive(Clone)]
pub(crate) struct StudentFile {
    /// The path in the unpacked folder.
    pub(crate) path: PathBuf,
    /// The name by which the student knows the file.
    pub(crate) shown: String,
    /// Where each line is in the notebook that the file was made from. It is empty for other files.
    origins: Vec<CellLine>,
}

impl StudentFile {
    pub(crate) fn new(path: PathBuf, shown: String) -> Self {
        Self {
            path,
            shown,
            origins: Vec::new(),
        }
    }

    pub(crate) fn is_from_notebook(&self) -> bool {
        !self.origins.is_empty()
    }

    /// Says where a line of the file, counted from 1, is in what the student handed in.
    pub(crate) fn place_of(&self, line: usize) -> String {
        match self.origins.get(line.wrapping_sub(1)) {
            Some(CellLine { cell, line }) => {
                format!("line {line} of cell {cell} of {}", self.shown)
            }
            None => format!("line {line} of {}", self.shown),
        }
    }
}

pub(crate) struct Unpacked {
    pub(crate) files: Vec<StudentFile>,
    /// The choices that were made for the student, as sentences.
    pub(crate) notes: Vec<String>,
}

/// Whether the file at `path` cannot be run as it is, and must be unpacked as a hand-in first.
pub(crate) fn needs_unpacking(path: &Path) -> bool {
    let is_wrapped = holds_code(path) && Language::of(path) == Language::Unknown;
    let is_misencoded = || {
        let is_interpreted = Language::of(path).interpreter().is_some();
        is_interpreted && fs::read(path).is_ok_and(|bytes| needs_resaving(path, &bytes))
    };
    path.is_file() && (is_wrapped || path.to_str().is_none() || is_misencoded())
}

/// Writes `hand_in` into the new folder `target`, and nowhere else.
pub(crate) fn unpack(hand_in: &HandIn, target: &Path) -> io::Result<Unpacked> {
    fs::create_dir_all(target)?;
    let mut unpacker = Unpacker {
        target,
        files_left: MAX_FILES,
        bytes_left: MAX_MIB << 20,
        zips_left: MAX_ZIPS,
        zip_bytes_left: MAX_INNER_ZIP_BYTES,
        packages: Vec::new(),
        done: Unpacked {
            files: Vec::new(),
            notes: Vec::new(),
        },
    };
    let mut parts = Vec::new();
    for part in &hand_in.parts {
        parts.extend(files_of(part)?);
    }
    unpacker.add_all(parts, hand_in.is_renumbered, 0)?;
    unpacker.add_packages_if_used()?;
    Ok(unpacker.done)
}

/// The files in a part that is a folder, or else the part itself.
fn files_of(part: &Part) -> io::Result<Vec<Part>> {
    match &part.content {
        Content::OnDisk(folder) if folder.is_dir() => {
            let files = part::list_tree(folder)?.into_iter();
            Ok(files.map(|file| file.inside(&part.path)).collect())
        }
        _ => Ok(vec![part.clone()]),
    }
}

struct Unpacker<'a> {
    target: &'a Path,
    files_left: usize,
    bytes_left: u64,
    zips_left: usize,
    zip_bytes_left: u64,
    /// What is in `node_modules`, which is unpacked only if it is used.
    packages: Vec<Part>,
    done: Unpacked,
}

impl Unpacker<'_> {
    /// Unpacks the files of a hand-in, or of a zip that is inside `depth` others.
    fn add_all(&mut self, parts: Vec<Part>, is_renumbered: bool, depth: usize) -> io::Result<()> {
        let (packages, parts): (Vec<Part>, Vec<Part>) = parts
            .into_iter()
            .partition(|part| part.path.iter().any(|name| name == NODE_PACKAGES));
        self.packages.extend(packages);
        let mut parts = versions::keep_latest(parts, is_renumbered, &mut self.done.notes);

        // Files that are made from others come last, so that they can avoid the names in use.
        parts.sort_by_key(|part| Language::of(&part.path) == Language::Unknown);
        let is_zip = |part: &Part| has_extension(&part.path, "zip");
        let has_loose_code = parts.iter().any(|it| holds_code(&it.path) && !is_zip(it));
        for part in &parts {
            if part::is_clutter(part.file_name().as_ref()) {
                self.write(part)?;
            } else if !is_zip(part) {
                self.add_file(part)?;
            } else if has_loose_code {
                self.add_zip_beside_code(part, depth)?;
            } else {
                let named = |error| io::Error::other(format!("{}: {error}", part.shown));
                self.add_zip(part, depth).map_err(named)?;
            }
        }
        Ok(())
    }

    /// A zip beside a program may be its data. So it is kept, and need not open.
    fn add_zip_beside_code(&mut self, zip: &Part, depth: usize) -> io::Result<()> {
        self.write(zip)?;
        if let Err(error) = self.add_zip(zip, depth) {
            let note = format!("Could not unpack {}: {error}.", zip.shown);
            self.done.notes.push(note);
        }
        Ok(())
    }

    fn add_zip(&mut self, zip: &Part, depth: usize) -> io::Result<()> {
        if depth == MAX_ZIP_DEPTH || self.zips_left == 0 {
            return Err(io::Error::other(format!(
                "it has over {MAX_ZIPS} zips, or zips over {MAX_ZIP_DEPTH} deep"
            )));
        }
        self.zips_left -= 1;
        let file = match &zip.content {
            Content::OnDisk(path) => File::open(path)?,
            Content::Zipped { .. } => {
                let mut file = tempfile::tempfile_in(self.target)?;
                let bytes = zip.copy_to(&mut file, self.zip_bytes_left)?;
                let left = self.zip_bytes_left.checked_sub(bytes);
                self.zip_bytes_left = left.ok_or_else(too_large)?;
                file
            }
        };
        let folder = self.unused(zip.path.with_extension(""));
        let mut parts = Vec::new();
        for part in part::list_zip(file)?.files {
            let shown = format!("{}/{}", zip.shown, part.shown);
            parts.push(Part {
                shown,
                ..part.inside(&folder)
            });
        }
        self.add_all(parts, false, depth + 1)
    }

    fn add_file(&mut self, part: &Part) -> io::Result<()> {
        let mut part = part.clone();
        if let Some(path) = without_txt(&part.path) {
            part.path = self.unused(path);
        }
        let written = self.write(&part)?;
        if has_extension(&part.path, "ipynb") {
            return self.add_notebook(&part, &written);
        }
        let bytes = fs::read(&written)?;
        if needs_resaving(&part.path, &bytes)
            && let Ok(text) = text_file::read_from(&bytes[..])
        {
            fs::write(&written, text)?;
        }
        self.done
            .files
            .push(StudentFile::new(part.path, part.shown));
        Ok(())
    }

    fn add_notebook(&mut self, part: &Part, written: &Path) -> io::Result<()> {
        let json = text_file::read(written);
        let scripts = json.and_then(|json| Ok(notebook::scripts(&json)?));
        let scripts = scripts.unwrap_or_else(|error| {
            let note = format!("Could not read {}: {error}.", part.shown);
            self.done.notes.push(note);
            Vec::new()
        });
        if scripts.is_empty() {
            let file = StudentFile::new(part.path.clone(), part.shown.clone());
            self.done.files.push(file);
        }
        for script in scripts {
            let name = script.name.as_deref().and_then(part::enclosed_path);
            let (path, shown) = match name {
                Some(name) => {
                    let shown = format!("{} ({})", part.shown, name.display());
                    (part.path.with_file_name(name), shown)
                }
                None => (part.path.with_extension("py"), part.shown.clone()),
            };
            let path = self.unused(path);
            self.count(script.text.len() as u64)?;
            fs::write(self.target.join(&path), script.text)?;
            self.done.files.push(StudentFile {
                path,
                shown,
                origins: script.origins,
            });
        }
        Ok(())
    }

    /// Unpacks `node_modules` if the student's JavaScript names a package in it.
    fn add_packages_if_used(&mut self) -> io::Result<()> {
        let mut quoted_names = HashSet::new();
        for file in &self.done.files {
            if Language::of(&file.path) == Language::JavaScript {
                let source = text_file::read(&self.target.join(&file.path)).unwrap_or_default();
                let pieces = source.split(['"', '\'', '`']);
                let first_names = pieces.filter_map(|piece| piece.split('/').next());
                quoted_names.extend(first_names.map(PathBuf::from));
            }
        }
        if quoted_names.is_empty() {
            return Ok(());
        }
        let mut files = Vec::new();
        for part in &self.packages {
            files.extend(files_of(part)?);
        }
        let is_used = files.iter().any(|file| {
            let mut names = file.path.iter().skip_while(|name| *name != NODE_PACKAGES);
            names
                .nth(1)
                .is_some_and(|package| quoted_names.contains(Path::new(package)))
        });
        if is_used {
            for file in &files {
                self.write(file)?;
            }
        }
        Ok(())
    }

    /// Copies a part byte for byte, and returns where to.
    fn write(&mut self, part: &Part) -> io::Result<PathBuf> {
        let path = self.target.join(&part.path);
        fs::create_dir_all(path.parent().unwrap_or(self.target))?;
        let bytes = part.copy_to(&mut File::create(&path)?, self.bytes_left)?;
        self.count(bytes)?;
        Ok(path)
    }

    /// Counts a file of this size against the limits.
    fn count(&mut self, bytes: u64) -> io::Result<()> {
        self.files_left = self.files_left.checked_sub(1).ok_or_else(too_large)?;
        self.bytes_left = self.bytes_left.checked_sub(bytes).ok_or_else(too_large)?;
        Ok(())
    }

    /// Returns `path`, with underscores before its name if it is taken.
    fn unused(&self, mut path: PathBuf) -> PathBuf {
        while self.target.join(&path).exists() {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            path = path.with_file_name(format!("_{name}"));
        }
        path
    }
}

fn too_large() -> io::Error {
    io::Error::other(format!("it has over {MAX_FILES} files or {MAX_MIB} MiB"))
}

/// Whether a program is saved in a way that its own language cannot read, and so has to be saved
/// again as plain UTF-8. Any other file keeps its bytes.
fn needs_resaving(path: &Path, bytes: &[u8]) -> bool {
    let mark = encoding_rs::Encoding::for_bom(bytes).map(|(encoding, _)| encoding);
    let is_utf16 = mark.is_some_and(|encoding| encoding != encoding_rs::UTF_8);
    let is_utf8 = str::from_utf8(bytes).is_ok();
    let has_returns = bytes.contains(&b'\r');
    let has_only_returns = has_returns && !bytes.contains(&b'\n');
    match Language::of(path) {
        Language::Python(_) => {
            let mut first_lines = bytes.split(|&byte| byte == b'\n').take(2);
            let names_its_coding = first_lines.any(|line| {
                let line = String::from_utf8_lossy(line);
                line.starts_with('#') && (line.contains("coding:") || line.contains("coding="))
            });
            is_utf16 || (!is_utf8 && !names_its_coding)
        }
        Language::Shell => mark.is_some() || has_returns,
        Language::Java | Language::Rust => mark.is_some() || !is_utf8 || has_only_returns,
        Language::C | Language::Cpp | Language::JavaScript => is_utf16,
        Language::Ruby => is_utf16 || has_only_returns,
        Language::Unknown => bytes.starts_with(b"#!") && is_utf8 && has_returns,
    }
}
