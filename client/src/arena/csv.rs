//! The standings and the cross-table for a spreadsheet.

use std::io;

use super::standings::Report;

const COLUMNS: [&str; 9] =
    ["rank", "name", "mean", "margin", "forfeits", "worst_opponent", "worst_mean", "tied_with", "seed"];

pub(crate) fn table(report: &Report) -> io::Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let opponents = report.standings.iter().map(|standing| format!("vs {}", standing.name));
    writer.write_record(COLUMNS.map(String::from).into_iter().chain(opponents))?;
    for standing in &report.standings {
        let tied: Vec<String> = standing.tied_with.iter().map(|name| text(name)).collect();
        let fields = [
            standing.rank.to_string(),
            text(&standing.name),
            number(Some(standing.mean)),
            number(standing.margin),
            standing.forfeits.to_string(),
            text(&standing.worst.name),
            number(Some(standing.worst.mean)),
            tied.join("; "),
            report.seed.clone(),
        ];
        writer.write_record(fields.into_iter().chain(standing.row().into_iter().map(number)))?;
    }
    writer.into_inner().map_err(|error| error.into_error())
}

fn number(value: Option<f64>) -> String {
    value.map(|value| format!("{value:.2}")).unwrap_or_default()
}

/// An apostrophe keeps a spreadsheet from running a name as a formula.
fn text(name: &str) -> String {
    if name.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{name}") } else { name.to_owned() }
}
