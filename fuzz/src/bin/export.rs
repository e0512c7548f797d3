//! Fuzzes the unpacking of a class's zip, in a temporary folder.
//!
//! Chance seldom makes a valid zip, so one is built from the input. Its first three bytes may damage
//! that zip, and the rest lists files: a name on a line, the contents, and a byte 1 between files.
#![no_main]

use std::{
    fs,
    io::{Cursor, Write},
    path::{Component, Path},
};

use rps_client::cli::fuzzing::unpack_export;
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

/// The byte between the files of the export. The zips inside it use the bytes after this one.
const SEPARATOR: u8 = 1;
const MAX_ZIP_DEPTH: u8 = 5;
/// The folders above the one that is unpacked to, in which a file that escapes would be seen.
const NESTING: &str = "a/b/c";

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    fuzz(input);
});

fn fuzz(input: &[u8]) {
    let &[high, low, damage, ref files @ ..] = input else {
        return;
    };
    let mut zip = zip_of(files, SEPARATOR);
    let position = usize::from(u16::from_be_bytes([high, low]));
    if let Some(byte) = zip.iter_mut().rev().nth(position) {
        *byte ^= damage;
    }

    let scratch = tempfile::tempdir().unwrap();
    let export = scratch.path().join("export.zip");
    fs::write(&export, zip).unwrap();
    let outside = scratch.path().join("outside");
    let target = outside.join(NESTING);
    fs::create_dir_all(&target).unwrap();

    for file in unpack_export(&export, &target).unwrap_or_default() {
        let mut names = file.strip_prefix(&target).unwrap().components();
        assert!(names.all(|name| matches!(name, Component::Normal(_))));
        assert!(file.is_file(), "{file:?}");
    }
    check_nothing_escaped(&outside, &target);
}

/// A file whose name ends in `.zip` is made a zip in the same way, with the next separator.
fn zip_of(files: &[u8], separator: u8) -> Vec<u8> {
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for file in files.split(|&byte| byte == separator) {
        let mut parts = file.splitn(2, |&byte| byte == b'\n');
        let name = String::from_utf8_lossy(parts.next().unwrap_or_default());
        let contents = parts.next().unwrap_or_default();
        // The writer refuses a name that it has had before.
        if zip.start_file(&name, options).is_err() {
            continue;
        }
        if name.ends_with(".zip") && separator < MAX_ZIP_DEPTH {
            zip.write_all(&zip_of(contents, separator + 1)).unwrap();
        } else {
            zip.write_all(contents).unwrap();
        }
    }
    zip.finish().unwrap().into_inner()
}

/// Checks that the target has only the hand-ins' numbered folders, and that nothing is beside it.
fn check_nothing_escaped(outside: &Path, target: &Path) {
    for entry in fs::read_dir(target).unwrap() {
        let name = entry.unwrap().file_name();
        assert!(name.to_string_lossy().parse::<u32>().is_ok(), "{name:?}");
    }
    let above = target.ancestors().skip(1);
    for folder in above.take_while(|folder| folder.starts_with(outside)) {
        assert_eq!(fs::read_dir(folder).unwrap().count(), 1, "{folder:?}");
    }
}
