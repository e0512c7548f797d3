//! Running a command line through the system's shell.

use std::path::Path;

use tokio::process::Command;

/// The variables in which `rps` and its server take a key, a token or a password. Programs do not
/// inherit them, because what a program prints ends up in logs and reports.
const SECRET_VARIABLES: [&str; 5] = [
    "RPS_SHARED_KEY",
    "RPS_PLAYER_TOKEN",
    "RPS_DATABASE",
    "DATABASE_URL",
    "PGPASSWORD",
];

/// Prepares to run `line` in `folder`.
pub(super) fn command(line: &str, folder: &Path) -> Command {
    let mut shell = system_shell(line);
    shell.current_dir(folder);
    for name in SECRET_VARIABLES {
        shell.env_remove(name);
    }
    shell
}

#[cfg(unix)]
fn system_shell(line: &str) -> Command {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", "--", line]);
    shell
}

#[cfg(windows)]
fn system_shell(line: &str) -> Command {
    let mut shell = Command::new("cmd");
    // /D skips the user's AutoRun commands. With /S, cmd drops the outer quotes and leaves the rest
    // of the line as it was typed.
    shell.args(["/D", "/S", "/C"]);
    shell.raw_arg(format!("\"{line}\""));
    shell
}

/// Quotes `text` as one word that the shell takes literally.
pub(crate) fn quote(text: &str) -> String {
    if cfg!(windows) {
        // No Windows file name holds a double quote. But cmd expands %NAME% even between quotes, so
        // each percent sign is escaped outside them.
        format!("\"{}\"", text.replace('%', "\"^%\""))
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}
