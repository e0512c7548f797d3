//! The standings and the cross-table for a spreadsheet.

use std::io;

use super::standings::Report;

const COLUMNS: [&str; 9] =
    ["rank", "name", "mean", "margin", "forfeits", "worst_opponent", "worst_mean", "tied_with", "seed"];
/// They come last, since scripts count on the places of the others.
const FORFEIT_COLUMNS: [&str; 4] = ["rank_among_finishers", "mean_among_finishers", "margin_among_finishers", "error"];

/// With the byte-order mark by which spreadsheets know UTF-8.
pub(super) fn spreadsheet(report: &Report) -> io::Result<Vec<u8>> {
    Ok(["\u{feff}".as_bytes(), &table(report, report.forfeiters().next().is_some())?].concat())
}

pub(super) fn table(report: &Report, explains_forfeits: bool) -> io::Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let opponents = report.standings.iter().map(|standing| format!("vs {}", standing.name));
    let last = FORFEIT_COLUMNS.map(String::from).into_iter().filter(|_| explains_forfeits);
    writer.write_record(COLUMNS.map(String::from).into_iter().chain(opponents).chain(last))?;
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
            text(&report.settings.seed),
        ];
        let (place, problem) =
            (standing.among_finishers.as_ref(), standing.first_forfeit.as_ref().map(|first| &first.problem));
        let last = [
            place.map(|place| place.rank.to_string()).unwrap_or_default(),
            number(place.map(|place| place.mean)),
            number(place.and_then(|place| place.margin)),
            problem
                .map(|problem| format!("It {}. {}", problem.reason, problem.error_output.join(" | ")))
                .unwrap_or_default(),
        ];
        let row = standing.row.iter().copied().map(number);
        writer.write_record(fields.into_iter().chain(row).chain(last.into_iter().filter(|_| explains_forfeits)))?;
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
