//! Copies and lists the files of the web page in `web/`, so that `transport/page.rs` can embed them.

use std::{env, error::Error, fs, io, path::PathBuf};

/// Only files of these kinds are served. The rest of `web/` is for the type checker.
const SERVED_EXTENSIONS: [&str; 4] = [".css", ".html", ".js", ".svg"];
/// Every JSON file in this folder is a language, and is served too.
const LOCALES: &str = "web/locales";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=web");
    let mut paths = served_files("web")?;
    // The order of a folder's entries depends on the file system, and the build should not.
    paths.sort();

    let out_dir = PathBuf::from(env::var_os("OUT_DIR").ok_or("cargo did not set OUT_DIR")?);
    let mut source = String::from("&[\n");
    for path in paths {
        let mut contents = fs::read_to_string(&path).map_err(|error| format!("{path}: {error}"))?;
        if path.ends_with(".js") || path.ends_with(".css") {
            contents = without_comment_lines(&contents);
        }
        let copy = out_dir.join(path.replace('/', "-"));
        fs::write(&copy, contents)?;
        source.push_str(&format!("    ({path:?}, include_bytes!({copy:?})),\n"));
    }
    source.push_str("]\n");
    fs::write(out_dir.join("web_files.rs"), source)?;
    Ok(())
}

/// Empties each line that holds only a comment or a part of one, since comments would be a third of
/// what a phone downloads. The lines stay, so that a browser's line numbers are the source's.
fn without_comment_lines(source: &str) -> String {
    let mut kept = String::new();
    let mut is_in_block = false;
    for line in source.lines() {
        let text = line.trim();
        if is_in_block || text.starts_with("/*") {
            let after_comment = text.split_once("*/").map(|(_, rest)| rest);
            is_in_block = after_comment.is_none();
            kept.push_str(after_comment.unwrap_or(""));
        } else if !text.starts_with("//") {
            kept.push_str(line);
        }
        kept.push('\n');
    }
    kept
}

/// Returns the path of every served file under `folder`. Paths are joined with `/` on every
/// system, because each is also the file's URL.
fn served_files(folder: &str) -> io::Result<Vec<String>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().display().to_string();
        // Editors and file managers leave hidden files, which are no part of the page.
        if name.starts_with('.') {
            continue;
        }
        let path = format!("{folder}/{name}");
        if entry.file_type()?.is_dir() {
            paths.extend(served_files(&path)?);
        } else if SERVED_EXTENSIONS
            .iter()
            .any(|ending| name.ends_with(ending))
            || (folder == LOCALES && name.ends_with(".json"))
        {
            paths.push(path);
        }
    }
    Ok(paths)
}
