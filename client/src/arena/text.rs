//! A tournament's report for people.

use unicode_truncate::{Alignment, UnicodeTruncateStr};

use super::standings::{Report, Standing};
use crate::console::counted;

const PAGE_WIDTH: usize = 80;
const WIDEST_NAME: usize = 22;
/// More ties than this are counted instead of named.
const NAMED_TIES: usize = 3;

pub(crate) fn summary(report: &Report) -> String {
    let heading = format!(
        "{}, {} of {} for each pair, seed {}\n",
        counted(report.standings.len() as u64, "bot"),
        if report.matches == 1 { "1 match".into() } else { format!("{} matches", report.matches) },
        counted(report.rounds, "round"),
        report.seed
    );
    let parts = [heading, standings(report), ties(report), cross_table(report), forfeits(report)];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
}

fn standings(report: &Report) -> String {
    let label = labeller(report);
    let mut table = format!("{}  {:>8}  {:>7}  forfeits  worst opponent\n", label("", "bot"), "mean", "95%");
    for Standing { rank, name, mean, margin, forfeits, worst, .. } in &report.standings {
        let margin = margin.map_or("?".into(), |margin| format!("±{margin:.1}"));
        table += &format!(
            "{}  {:>8}  {margin:>7}  {forfeits:>8}  {} ({})\n",
            label(&rank.to_string(), name),
            signed(*mean, 1),
            shortened(&worst.name, 15),
            signed(worst.mean, 0)
        );
    }
    table + "\nThe mean is rounds won less rounds lost in a match.\n"
}

fn ties(report: &Report) -> String {
    if report.matches == 1 {
        return "With one match for each pair, no two bots can be told apart: raise --matches.\n".into();
    }
    let sentence = |standing: &Standing| {
        let below = report.standings[standing.rank..].iter().map(|other| &other.name);
        let tied: Vec<&str> = below.filter(|name| standing.tied_with.contains(name)).map(String::as_str).collect();
        let others = match tied.split_last()? {
            (only, []) => only.to_string(),
            (last, rest) if tied.len() <= NAMED_TIES => format!("{} or {last}", rest.join(", ")),
            (last, _) => format!("{} bots below it, down to {last}", tied.len()),
        };
        Some(format!("{} cannot be told apart from {others}.\n", standing.name))
    };
    let sentences: String = report.standings.iter().filter_map(sentence).collect();
    if sentences.is_empty() { "Every gap in the standings is more than chance explains.\n".into() } else { sentences }
}

/// In as many blocks of columns as it takes to fit the page.
fn cross_table(report: &Report) -> String {
    let label = labeller(report);
    let cell = |mean: Option<f64>| mean.map_or(".".into(), |mean| signed(mean, 0));
    let mut rows = vec![(label("", "against"), report.standings.iter().map(|row| row.rank.to_string()).collect())];
    for standing in &report.standings {
        let cells: Vec<String> = standing.row().into_iter().map(cell).collect();
        rows.push((label(&standing.rank.to_string(), &standing.name), cells));
    }
    let width = 1 + rows.iter().flat_map(|(_, cells)| cells).map(String::len).max().unwrap_or(0);
    let columns = (PAGE_WIDTH - rows[0].0.len()) / width;
    let block = |first: usize| {
        let line = |(label, cells): &(String, Vec<String>)| {
            let cells: String = cells.iter().skip(first).take(columns).map(|cell| format!("{cell:>width$}")).collect();
            format!("{label}{cells}\n")
        };
        rows.iter().map(line).collect()
    };
    (0..report.standings.len()).step_by(columns).map(block).collect::<Vec<String>>().join("\n")
}

pub(crate) fn forfeits(report: &Report) -> String {
    let matches = u64::from(report.matches) * (report.standings.len() as u64 - 1);
    let paragraph = |standing: &Standing| {
        let first = standing.first_forfeit.as_ref()?;
        Some(format!(
            "{} forfeited {} of {matches}, first in round {} against {}:\n  It {}.\n{}",
            standing.name, standing.forfeits, first.round, first.opponent, first.reason, first.details
        ))
    };
    report.standings.iter().filter_map(paragraph).collect::<Vec<_>>().join("\n")
}

/// Lays out a rank and a name in the same width on every row.
fn labeller(report: &Report) -> impl Fn(&str, &str) -> String {
    let rank_width = report.standings.len().to_string().len();
    let widths = report.standings.iter().map(|standing| standing.name.unicode_truncate(WIDEST_NAME).1);
    let width = widths.fold("against".len(), usize::max);
    move |rank, name| {
        format!("{rank:>rank_width$}  {}", shortened(name, width).unicode_pad(width, Alignment::Left, false))
    }
}

/// Keeps the end, which is where paths and commands differ.
fn shortened(name: &str, width: usize) -> String {
    if name.unicode_truncate(width).0 == name {
        name.to_owned()
    } else {
        format!("...{}", name.unicode_truncate_start(width - 3).0)
    }
}

/// With its sign, unless it rounds to zero.
fn signed(number: f64, decimals: usize) -> String {
    let text = format!("{number:+.decimals$}");
    if text.contains(|digit| matches!(digit, '1'..='9')) { text } else { text[1..].to_owned() }
}
