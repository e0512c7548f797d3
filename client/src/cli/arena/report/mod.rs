//! What a tournament showed.
//!
//! `results` sums up the matches, `estimate` puts intervals on those sums, and `standings` ranks
//! the bots. `text`, `csv` and `html` lay the ranking out, and `output` prints or saves it.

mod csv;
mod estimate;
mod html;
mod output;
mod results;
mod standings;
mod text;

pub(crate) use output::{FileFormat, PrintFormat, ReportFile, print};
pub(crate) use results::Results;
pub(crate) use standings::Report;

/// Lays a report out in every format, for the fuzz targets. Returns the text and the web page.
#[cfg(fuzzing)]
pub(crate) fn in_every_format(report: &Report) -> (String, String) {
    csv::spreadsheet(report).expect("a report can be written as CSV");
    serde_json::to_string(report).expect("a report can be written as JSON");
    let page = html::page(report).expect("a report can be written as HTML");
    (text::summary(report), page)
}
