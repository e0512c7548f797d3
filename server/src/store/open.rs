//! Opening the database that `--database` names.

use std::{
    ffi::OsStr,
    fmt::Display,
    path::{Component, Path},
};

use rps_core::text::printable;

use super::{Store, postgres, sqlite};

/// Why a database could not be opened. It is as it was.
#[derive(Debug, thiserror::Error)]
#[error("cannot use the database {name}: {cause}")]
pub struct OpenError {
    name: String,
    cause: String,
}

impl OpenError {
    pub(crate) fn new(name: &str, cause: impl Display) -> Self {
        Self { name: printable(name), cause: cause.to_string() }
    }
}

/// The store, and a name for it that holds no password.
pub(crate) async fn open(location: &OsStr) -> Result<(Box<dyn Store>, String), OpenError> {
    let text = location.to_string_lossy();
    let Some((scheme, _)) = text.trim_start().split_once("://") else {
        let mistake = mistake_in(&text);
        // It may be a connection string, with a password.
        let name = if text.contains(['=', '@']) && mistake.is_some() { "(its name is not shown)" } else { &text };
        if let Some(mistake) = mistake.filter(|_| !Path::new(location).exists()) {
            return Err(OpenError::new(name, format_args!("{mistake}; for a new file of this name, begin with ./")));
        }
        let store = sqlite::Backend::open(Path::new(location)).await.map_err(|error| OpenError::new(name, error))?;
        return Ok((Box::new(store), name.to_owned()));
    };
    let scheme = scheme.rsplit([' ', '=']).next().unwrap_or_default();
    let unreadable = |cause: &dyn Display| OpenError::new(&format!("{scheme}://..."), cause);
    if !["postgres", "postgresql"].contains(&scheme.to_ascii_lowercase().as_str()) {
        return Err(unreadable(&"expected the path of an SQLite file, or a postgres:// URL"));
    }
    let options = postgres::read_url(&text).map_err(|error| unreadable(&error))?;
    let name = postgres::without_password(&options);
    let store = postgres::Backend::open(options).await.map_err(|error| OpenError::new(&name, error))?;
    Ok((Box::new(store), name))
}

/// Why this was plainly not meant as the name of a file.
fn mistake_in(text: &str) -> Option<&'static str> {
    let first = match Path::new(text).components().next() {
        Some(Component::Normal(first)) => first.to_string_lossy(),
        Some(Component::CurDir) => return None,
        _ => "".into(),
    };
    if first.contains(['=', '@', ':']) {
        Some("expected a plain path, or postgres://USER:PASSWORD@HOST:PORT/DATABASE")
    } else if first.starts_with(['~', '$', '%', '"', '\'']) {
        Some("no shell has expanded or unquoted it, so write the whole path, without quotes")
    } else if text.trim() != text {
        Some("it begins or ends with a space or a line break")
    } else {
        None
    }
}
