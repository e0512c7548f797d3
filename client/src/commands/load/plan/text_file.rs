//! Reading a small text file, however an editor saved it.

use std::{fs::File, io::Read, path::Path};

use encoding_rs::UTF_8;

const LARGEST_MIB: u64 = 16;

/// Follows a byte-order mark, and ends every line with a line feed alone.
pub(super) fn read(path: &Path) -> Result<String, String> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take((LARGEST_MIB << 20) + 1).read_to_end(&mut bytes))
        .map_err(|error| format!("cannot read {}: {error}", path.display()))?;
    if bytes.len() as u64 > LARGEST_MIB << 20 {
        return Err(format!("{} is larger than {LARGEST_MIB} MiB", path.display()));
    }
    let (text, ..) = UTF_8.decode(&bytes);
    if text.contains('\0') {
        return Err(format!("{} is not text; save it as UTF-8", path.display()));
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}
