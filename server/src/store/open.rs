//! Opening the database that `--database` names.

use std::{ffi::OsStr, fmt::Display, path::Path};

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
    let Some((scheme, _)) = text.split_once("://") else {
        let store = sqlite::Backend::open(Path::new(location)).await.map_err(|error| OpenError::new(&text, error))?;
        return Ok((Box::new(store), text.into_owned()));
    };
    let unreadable = |cause: &dyn Display| OpenError::new(&format!("{scheme}://..."), cause);
    if !["postgres", "postgresql"].contains(&scheme.to_ascii_lowercase().as_str()) {
        return Err(unreadable(&"expected the path of an SQLite file, or a postgres:// URL"));
    }
    let options = postgres::read_url(&text).map_err(|error| unreadable(&error))?;
    let name = postgres::without_password(&options);
    let store = postgres::Backend::open(options).await.map_err(|error| OpenError::new(&name, error))?;
    Ok((Box::new(store), name))
}
