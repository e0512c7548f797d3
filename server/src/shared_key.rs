//! The shared keys of a private server: reading them, and checking the one that a call presents.

use std::{collections::HashSet, fmt, str::FromStr};

use http::{HeaderMap, header::AUTHORIZATION};
use sha2::{Digest, Sha256};

type KeyHash = [u8; 32];

/// A key that callers of a private server must present.
///
/// Only the key's hash is kept. So the key cannot slip into a log, and the time that a comparison
/// takes tells a guesser nothing about it.
#[derive(Clone)]
pub struct SharedKey(KeyHash);

/// The error for text that cannot be a [`SharedKey`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a shared key is made of ASCII letters, digits and punctuation marks, with no spaces")]
#[non_exhaustive]
pub struct InvalidSharedKey;

impl FromStr for SharedKey {
    type Err = InvalidSharedKey;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let key = text.trim();
        if key.is_empty() || !key.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(InvalidSharedKey);
        }
        Ok(Self(hash(key)))
    }
}

impl fmt::Debug for SharedKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("SharedKey(..)")
    }
}

fn hash(key: &str) -> KeyHash {
    Sha256::digest(key).into()
}

/// Keys that are all valid at once, as they must be while callers change from one to another.
pub(crate) struct SharedKeys(HashSet<KeyHash>);

/// What a call's `authorization` header amounts to.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum PresentedKey {
    /// The call has no such header.
    Missing,
    /// The header is a login for a proxy's basic authentication, and so no guess at a key.
    ProxyLogin,
    /// The header holds anything but `Bearer` and a valid key.
    Wrong,
    Right,
}

impl SharedKeys {
    /// Parses a `--shared-key-file`, as `text_file` has read it: one key on each line, and comments
    /// from any `#` that begins a word. An error gives the line's number, and never its text.
    pub(crate) fn from_file_text(text: &str) -> Result<Self, String> {
        let mut keys = HashSet::new();
        for (index, line) in text.lines().enumerate() {
            if let Some(SharedKey(hash)) = parse_line(line, index + 1)? {
                keys.insert(hash);
            }
        }
        if keys.is_empty() {
            return Err("it has no key".into());
        }
        Ok(Self(keys))
    }

    pub(crate) fn count(&self) -> usize {
        self.0.len()
    }

    /// Checks the key in a call's headers.
    pub(crate) fn check(&self, headers: &HeaderMap) -> PresentedKey {
        let Some(header) = headers.get(AUTHORIZATION) else {
            return PresentedKey::Missing;
        };
        let text = header.to_str().unwrap_or_default();
        let (scheme, key) = text.split_once(' ').unwrap_or_default();
        if scheme.eq_ignore_ascii_case("basic") {
            PresentedKey::ProxyLogin
        } else if scheme.eq_ignore_ascii_case("bearer") && self.0.contains(&hash(key.trim())) {
            PresentedKey::Right
        } else {
            PresentedKey::Wrong
        }
    }
}

impl From<SharedKey> for SharedKeys {
    fn from(SharedKey(hash): SharedKey) -> Self {
        Self(HashSet::from([hash]))
    }
}

/// The key on one line of a key file, or None if the line is blank or only a comment.
fn parse_line(line: &str, number: usize) -> Result<Option<SharedKey>, String> {
    // Decoding removed the byte-order mark at the file's start. But a file that was joined from
    // several, as with `cat`, has another where each of them began.
    let line = line.trim_start_matches('\u{feff}');
    let words: Vec<&str> = line
        .split_whitespace()
        .take_while(|word| !word.starts_with('#'))
        .collect();
    match words[..] {
        [] => Ok(None),
        [word] if !looks_like_another_format(word) => match word.parse::<SharedKey>() {
            Ok(key) => Ok(Some(key)),
            Err(error) => Err(format!("line {number}: {error}")),
        },
        _ => Err(format!(
            "line {number} is not one key; write each alone, with no spaces, quotes, commas, \
             semicolons or NAME=, and begin a comment with #"
        )),
    }
}

/// Whether `word` looks like a piece of JSON, CSV, YAML or a shell script. Taken as a key, such a
/// piece would be the wrong key, or one that anybody can guess, such as `[` or `---`.
fn looks_like_another_format(word: &str) -> bool {
    // An `=` inside a word suggests `NAME=VALUE`, but one at its end may be the padding of a key in
    // base64, and is allowed.
    let without_padding = word.trim_end_matches('=');
    without_padding.contains(['"', '\'', ',', ';', '='])
        || word.ends_with(':')
        || !word.contains(char::is_alphanumeric)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text_file;

    fn read(file: &str) -> Result<HashSet<KeyHash>, String> {
        let text = text_file::read_from(file.as_bytes()).unwrap();
        SharedKeys::from_file_text(&text).map(|keys| keys.0)
    }

    #[test]
    fn a_list_of_keys_is_read_however_it_is_laid_out() {
        let expected = HashSet::from([hash("one"), hash("t#o==")]);
        for file in [
            "one\nt#o==",
            "one\r\n\r\n  t#o==\t\r\none\r\n",
            "one\rt#o==\r",
            "one\u{a0}\n\u{feff}t#o==\n",
            "# For the café\none # until May\n#retired\nt#o==\n",
        ] {
            assert_eq!(read(file).unwrap(), expected, "{file:?}");
        }
    }

    #[test]
    fn anything_else_is_refused_by_its_line_and_not_quoted() {
        for line in [
            "secret two",
            "secret,two",
            "\"secret\"",
            "'secret'",
            "KEY=secret",
            "secret:",
            "[",
            "---",
            "secreté",
        ] {
            let error = read(&format!("one\r\n\r\n{line}\r\n")).unwrap_err();
            assert!(error.starts_with("line 3"), "{line}: {error}");
            assert!(!error.contains("secret"), "{line}: {error}");
        }
        for file in ["", " \n\n", "# one\n"] {
            assert_eq!(read(file).unwrap_err(), "it has no key");
        }
    }
}
