//! The formats of `rps enumerate`.

use clap::ValueEnum;
use rps_core::Variant;

use crate::{connection::Error, console::Failure};

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub(crate) enum Format {
    /// rock rock paper
    #[default]
    Words,
    /// rrp
    Letters,
    /// One array of arrays of names
    Json,
    /// A row of names for each sequence, with no header
    Csv,
}

/// Rewrites lines of letters in a format.
pub(crate) struct Speller {
    format: Format,
    /// For each letter's byte, its name and the separator that follows.
    names: [Vec<u8>; 256],
    text: Vec<u8>,
    any_written: bool,
}

impl Speller {
    pub(crate) fn new(format: Format) -> Self {
        let mut names = [const { Vec::new() }; 256];
        for throw in Variant::LizardSpock.throws() {
            names[throw.letter() as usize] = match format {
                Format::Json => format!("\"{throw}\",").into(),
                Format::Csv => format!("{throw},").into(),
                _ => format!("{throw} ").into(),
            };
        }
        Self { format, names, text: Vec::new(), any_written: false }
    }

    pub(crate) fn spell<'a>(&'a mut self, letters: &'a [u8]) -> Result<&'a [u8], Failure> {
        // No early exit, so that the check is vectorised.
        let oddness = |byte: &u8| byte.wrapping_sub(b'a').saturating_sub(b'z' - b'a').min(byte ^ b'\n');
        let is_text = letters.iter().fold(0, |any, byte| any | oddness(byte)) == 0;
        if !is_text || letters.last().is_some_and(|&last| last != b'\n') {
            return Err(Error::bad_answer("a batch is not whole lines of letters").into());
        }
        if self.format == Format::Letters {
            return Ok(letters);
        }
        let json = self.format == Format::Json;
        self.text.clear();
        for line in letters.split_inclusive(|&byte| byte == b'\n') {
            if json {
                self.text.extend_from_slice(if self.any_written { b",\n[" } else { b"[\n[" });
            }
            let line = &line[..line.len() - 1];
            for &letter in line {
                match &self.names[usize::from(letter)][..] {
                    [] => return Err(Error::bad_answer("a batch has a letter that is no throw").into()),
                    name => self.text.extend_from_slice(name),
                }
            }
            if !line.is_empty() {
                self.text.pop();
            }
            self.text.push(if json { b']' } else { b'\n' });
            self.any_written = true;
        }
        Ok(&self.text)
    }

    pub(crate) fn closing(&self) -> &'static str {
        match (self.format, self.any_written) {
            (Format::Json, true) => "\n]\n",
            (Format::Json, false) => "[]\n",
            _ => "",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_batch_that_is_not_throws_never_reaches_the_terminal() {
        for byte in 0..=u8::MAX {
            let is_text = byte.is_ascii_lowercase() || byte == b'\n';
            assert_eq!(Speller::new(Format::Letters).spell(&[b'r', byte, b'\n']).is_ok(), is_text);
        }
        assert!(Speller::new(Format::Words).spell(b"rx\n").is_err());
        assert!(Speller::new(Format::Csv).spell(b"rp").is_err());
    }
}
