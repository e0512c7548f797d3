//! Reading a user's text file, however an editor saved it.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

const LARGEST_MIB: u64 = 16;

pub(crate) fn read(path: &Path) -> io::Result<String> {
    read_from(File::open(path)?)
}

/// Follows a byte-order mark, and ends every line with a line feed alone.
pub(crate) fn read_from(file: impl Read) -> io::Result<String> {
    let mut bytes = Vec::new();
    if file.take((LARGEST_MIB << 20) + 1).read_to_end(&mut bytes)? as u64 > LARGEST_MIB << 20 {
        return Err(io::Error::other(format!("it is longer than {LARGEST_MIB} MiB")));
    }
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    if text.contains('\0') {
        return Err(io::Error::other("it is not text; save it as UTF-8"));
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}
