//! Printing a report, and saving it to the files of `--out`.

use std::{
    fs::File,
    io,
    path::{Path, PathBuf},
};

use super::{csv, html, standings::Report, text};
use crate::cli::{
    arena::output_file::{OutputFile, RunStatus},
    console::{self, Failure},
};

#[derive(Clone, Copy)]
pub(crate) enum PrintFormat {
    Text,
    Csv,
    Json,
}

/// Prints the report to standard output.
pub(crate) fn print(report: &Report, format: PrintFormat) -> Result<(), Failure> {
    match format {
        PrintFormat::Text => console::write(text::summary(report).as_bytes()),
        PrintFormat::Json => console::json_line(report),
        PrintFormat::Csv => {
            // This table has no column for verdicts, so they are explained on standard error.
            let rule = text::rule_for_forfeits(report).map(|sentence| sentence + "\n");
            console::prompt(rule.unwrap_or_default());
            console::prompt(text::forfeits(report) + &text::notes(report));
            console::write(&csv::plain(report)?)
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum FileFormat {
    Html,
    Csv,
    Json,
}

/// A file named by `--out`.
#[derive(Clone)]
pub(crate) struct ReportFile {
    pub(crate) path: PathBuf,
    pub(crate) format: FileFormat,
}

impl ReportFile {
    /// Reads the format from the file's extension. This also checks that the file can be written,
    /// so that a mistake does not show only after the last match.
    pub(crate) fn parse(text: &str) -> Result<Self, String> {
        let path = Path::new(".").join(text);
        if path.is_dir() {
            return Err("this is a folder".into());
        }
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let format = match extension.to_str() {
            Some("html" | "htm") => FileFormat::Html,
            Some("csv") => FileFormat::Csv,
            Some("json") => FileFormat::Json,
            _ => return Err("the name must end in .html, .csv or .json".into()),
        };
        check_writable(&path).map_err(|error| format!("it cannot be written: {}", error.kind()))?;
        Ok(Self {
            path: PathBuf::from(text),
            format,
        })
    }

    /// Saves the report. It replaces an earlier file of this name only if the run is complete.
    pub(crate) fn save(&self, report: &Report, status: RunStatus) -> Result<(), Failure> {
        self.write(report, status)
            .map_err(|error| Failure::Failed(format!("--out {}: {error}", self.path.display())))
    }

    fn write(&self, report: &Report, status: RunStatus) -> io::Result<()> {
        let bytes = match self.format {
            FileFormat::Html => html::page(report).map_err(io::Error::other)?.into_bytes(),
            FileFormat::Csv => csv::spreadsheet(report)?,
            FileFormat::Json => (serde_json::to_string(report)? + "\n").into_bytes(),
        };
        let mut file = OutputFile::create(&self.path)?;
        file.write_all(&bytes)?;
        file.close(status)
    }
}

/// Checks, without changing anything, that `path` can be written, and that a temporary file can be
/// made in its folder. An existing report is replaced by way of such a file.
fn check_writable(path: &Path) -> io::Result<()> {
    if path.exists() {
        File::options().append(true).open(path)?;
    }
    tempfile::tempfile_in(path.parent().unwrap_or(path))?;
    Ok(())
}
