//! Making room for the files and sockets that a command opens.

/// An allowance for the files that every run has open, such as the standard streams.
const OTHER_FILES: u64 = 64;

/// Raises the limit until `count` more files fit, as far as the system allows. If they still do not
/// fit, the error is the limit.
pub(crate) fn allow_open_files(count: u64) -> Result<(), u64> {
    let wanted = count + OTHER_FILES;
    let limit = rps_server::raise_open_file_limit(wanted);
    if limit < wanted {
        return Err(limit);
    }
    Ok(())
}
