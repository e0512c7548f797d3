//! The standings and the cross-table as CSV.

use std::io;

use super::standings::{Report, Standing};

const BYTE_ORDER_MARK: &str = "\u{feff}";
/// The first columns. Those for each opponent follow them.
const COLUMNS: [&str; 9] = [
    "rank",
    "name",
    "mean",
    "margin",
    "forfeits",
    "worst_opponent",
    "worst_mean",
    "tied_with",
    "seed",
];
/// The columns for each fixed opponent, after all the means.
const TALLY_COLUMNS: [&str; 4] = ["won", "lost", "drawn", "win_rate"];
/// The columns that end a row for a spreadsheet.
const VERDICT_COLUMNS: [&str; 4] = ["file", "style", "notes", "error"];
/// A spreadsheet shows a longer number rounded, and saves it so.
const MAX_EXACT_DIGITS: usize = 11;

/// Returns the standings as CSV for a script to read.
pub(super) fn plain(report: &Report) -> io::Result<Vec<u8>> {
    let seed = text_cell(&report.settings.seed);
    let mut rows = vec![header(report)];
    for standing in &report.standings {
        rows.push(row(report, standing, &seed));
    }
    encode(rows, Vec::new())
}

/// Returns the standings as CSV for a spreadsheet, with each bot's verdict. The file begins with a
/// byte-order mark, by which spreadsheets recognise UTF-8.
pub(super) fn spreadsheet(report: &Report) -> io::Result<Vec<u8>> {
    let seed = match &report.settings.seed {
        long if long.len() > MAX_EXACT_DIGITS => format!("'{long}"),
        short => text_cell(short),
    };
    let mut names = header(report);
    names.extend(VERDICT_COLUMNS.map(String::from));

    let mut rows = vec![names];
    for standing in &report.standings {
        let description = &standing.player.description;
        let mut cells = row(report, standing, &seed);
        cells.extend([
            text_cell(description.file.as_deref().unwrap_or_default()),
            text_cell(description.style.as_deref().unwrap_or_default()),
            notes_cell(report, standing),
            error_cell(standing),
        ]);
        rows.push(cells);
    }
    encode(rows, BYTE_ORDER_MARK.into())
}

/// Appends `rows` to `bytes` as CSV.
fn encode(rows: Vec<Vec<String>>, bytes: Vec<u8>) -> io::Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(bytes);
    for row in rows {
        writer.write_record(row)?;
    }
    writer.into_inner().map_err(|error| error.into_error())
}

fn header(report: &Report) -> Vec<String> {
    let mut names = COLUMNS.map(String::from).to_vec();
    for opponent in report.columns() {
        names.push(format!("vs {}", opponent.name));
    }
    for opponent in &report.opponents {
        names.extend(TALLY_COLUMNS.map(|count| format!("{count} vs {}", opponent.name)));
    }
    names
}

fn row(report: &Report, standing: &Standing, seed: &str) -> Vec<String> {
    let tied_with: Vec<String> = standing
        .tied_with
        .iter()
        .map(|name| text_cell(name))
        .collect();
    let mut cells = vec![
        standing.rank.to_string(),
        text_cell(&standing.player.name),
        number_cell(Some(standing.mean)),
        number_cell(standing.margin),
        standing.player.forfeits.to_string(),
        text_cell(&standing.worst.name),
        number_cell(Some(standing.worst.mean)),
        tied_with.join("; "),
        seed.to_owned(),
    ];
    for pairing in &standing.against {
        cells.push(number_cell(pairing.as_ref().map(|pairing| pairing.mean)));
    }
    for pairing in &standing.against[..report.opponents.len()] {
        let tally = pairing.as_ref().map(|pairing| pairing.tally);
        let tally = tally.unwrap_or_default();
        cells.extend([tally.won, tally.lost, tally.drawn].map(|count| count.to_string()));
        cells.push(number_cell(Some(tally.win_rate())));
    }
    cells
}

fn notes_cell(report: &Report, standing: &Standing) -> String {
    let mut notes = standing.player.description.notes.clone();
    if report.left_out.contains(&standing.player.name) {
        notes.push("It forfeited, so the scores against it count in nobody's mean.".into());
    }
    text_cell(&notes.join(" "))
}

fn error_cell(standing: &Standing) -> String {
    let Some(forfeit) = &standing.player.first_forfeit else {
        return String::new();
    };
    let reason = &forfeit.problem.reason;
    let verdict = match forfeit.round {
        ..=1 => format!("It {reason}."),
        round => format!("In round {round} it {reason}."),
    };
    match cause(&forfeit.problem.error_output) {
        Some(cause) => format!("{verdict} {cause}"),
        None => verdict,
    }
}

/// The line of error output that says what went wrong: the last exception, else a compiler's first
/// error, else the program's last words. Calls and quoted source are indented, under a heading.
fn cause(error_output: &[String]) -> Option<&String> {
    let mut lines = error_output.iter().filter(|line| {
        !line.starts_with(' ') && !line.ends_with(':') && !line.starts_with("note: ")
    });
    let exception = lines
        .clone()
        .rfind(|line| line.contains("Error") || line.contains("Exception"));
    exception
        .or_else(|| lines.clone().find(|line| line.contains("error")))
        .or_else(|| lines.next_back())
}

fn number_cell(value: Option<f64>) -> String {
    match value {
        Some(value) => format!("{value:.2}"),
        None => String::new(),
    }
}

/// Puts an apostrophe before text that a spreadsheet would otherwise run as a formula.
fn text_cell(text: &str) -> String {
    if text.trim_start().starts_with(['=', '+', '-', '@']) {
        format!("'{text}")
    } else {
        text.to_owned()
    }
}
