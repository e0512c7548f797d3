//! A tournament's report for a terminal: the ranking, and as much more as fits on one screen.

use rps_core::quantity::format_count;
use unicode_truncate::{Alignment, UnicodeTruncateStr};
use unicode_width::UnicodeWidthStr;

use super::standings::{Player, Report, Standing};
use crate::cli::{arena::entrants::MAX_LABEL_WIDTH, console::counted};

const PAGE_WIDTH: usize = 80;
const PAGE_HEIGHT: usize = 40;
/// The most bots for which the report names the ties in sentences, and may show each bot's mean
/// against each other bot. A larger tournament gets a column of tiers (groups of tied bots)
/// instead.
const MAX_SMALL_FIELD: usize = 10;
/// A sentence about more ties than this counts them instead of naming them.
const MAX_NAMED_TIES: usize = 3;
/// The width that two columns of the ranking share, so that a row fits the page: the column of
/// forfeits or tiers, and the name of the bot's worst opponent.
const COUNT_AND_OPPONENT_WIDTH: usize = 23;
/// The heading of the cross-table's first column, which sets that column's least width.
const CROSS_TABLE_CORNER: &str = "against";

/// Lays out the report for a terminal. The ranking is always shown. In a small tournament, the
/// details of forfeits and the cross-table are added as far as they fit on one screen.
pub(super) fn summary(report: &Report) -> String {
    let is_small_field = report.standings.len() <= MAX_SMALL_FIELD;
    let mut page = ranking_with_notes(report, is_small_field);

    let mut forfeit_text = forfeits(report);
    let has_room_for_details = is_small_field && fits_on_page(&[&page, &forfeit_text]);
    if !has_room_for_details && !forfeit_text.is_empty() {
        forfeit_text = forfeits_in_brief(report);
    }
    if !report.opponents.is_empty() {
        page += &tallies(report);
    } else if is_small_field
        && let Some(table) = cross_table(&report.standings)
        && fits_on_page(&[&page, &table, &forfeit_text])
    {
        page += &format!("\n{table}");
    }
    for part in [forfeit_text, notes(report)] {
        if !part.is_empty() {
            page += &format!("\n{part}");
        }
    }
    page
}

/// Whether these parts fit on the page, with a blank line after each.
fn fits_on_page(parts: &[&str]) -> bool {
    let lines: usize = parts.iter().map(|part| part.lines().count() + 1).sum();
    lines <= PAGE_HEIGHT
}

/// The part of the summary that is always shown: the heading, the ranking, and how to read it.
fn ranking_with_notes(report: &Report, is_small_field: bool) -> String {
    let table = &report.standings;
    let count_column = if is_small_field {
        CountColumn::Forfeits
    } else {
        CountColumn::Tier
    };

    let mut text = format!("{}\n\n", heading(report));
    text += &ranking(table, count_column);
    text += "\nThe mean is rounds won less rounds lost in a match.\n";
    for sentence in [rule_for_forfeits(report), caveat_on_seed(report)]
        .into_iter()
        .flatten()
    {
        text += &wrapped(&sentence);
    }
    if table.len() == 1 {
        return text;
    }
    if report.settings.matches == 1 {
        text += "With one match for each pair, no two bots can be told apart: raise --matches.\n";
    } else if is_small_field {
        text += &format!("\n{}", ties(table));
    } else {
        text += "A tier is its best bot, and any that cannot be told apart from it.\n";
    }
    text
}

/// Says how forfeits bear on the means, if there were any.
pub(super) fn rule_for_forfeits(report: &Report) -> Option<String> {
    report.forfeiters().next()?;
    let mut sentence = "A bot loses the rounds that it forfeits, and nobody wins them.".to_owned();
    let names = labels_of(report, &report.left_out);
    if !names.is_empty() {
        sentence += &format!(" Results against these are left out of the means: {names}.");
    }
    Some(sentence)
}

/// Says with which bots the seed does not repeat the table, if there are any.
pub(super) fn caveat_on_seed(report: &Report) -> Option<String> {
    report.unrepeatable.first()?;
    let names = labels_of(report, &report.unrepeatable);
    Some(format!(
        "The same seed may give another table, since these do not repeat: {names}."
    ))
}

/// Lists the labels of the bots with these names, best first.
fn labels_of(report: &Report, names: &[String]) -> String {
    let labels: Vec<&str> = report
        .players()
        .filter(|player| names.contains(&player.name))
        .map(|player| player.label.as_str())
        .collect();
    labels.join(", ")
}

/// Breaks a paragraph into lines that fit the page.
fn wrapped(paragraph: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in paragraph.split(' ') {
        match lines.last_mut() {
            Some(line) if line.width() + word.width() < PAGE_WIDTH => *line += &format!(" {word}"),
            _ => lines.push(word.to_owned()),
        }
    }
    lines.join("\n") + "\n"
}

/// A table for each fixed opponent, with every entrant's rounds against it.
fn tallies(report: &Report) -> String {
    let names = NameColumn::fitting(&report.standings);
    let mut text = String::new();
    for (column, opponent) in report.opponents.iter().enumerate() {
        let row = |name: String, [won, lost, drawn, rate]: [String; 4]| {
            format!("{name}  {won:>9}  {lost:>9}  {drawn:>9}  {rate:>8}\n")
        };
        let headings = ["won", "lost", "drawn", "win rate"].map(String::from);
        text += &format!("\nRounds against {}:\n", opponent.label);
        text += &row(names.unranked("bot"), headings);
        for standing in &report.standings {
            if let Some(pairing) = &standing.against[column] {
                let tally = pairing.tally;
                let [won, lost, drawn] = [tally.won, tally.lost, tally.drawn].map(format_count);
                let rate = format!("{:.1}%", tally.win_rate());
                text += &row(names.ranked(standing), [won, lost, drawn, rate]);
            }
        }
    }
    text + "\nThe win rate leaves out drawn rounds.\n"
}

/// Each bot's notes, such as the choices that were made among a student's files.
pub(super) fn notes(report: &Report) -> String {
    let mut text = String::new();
    for player in report.players() {
        for note in &player.description.notes {
            text += &wrapped(&format!("{}: {note}", player.label));
        }
    }
    text
}

/// Says what was played, and on a line of its own whether the run was stopped early.
pub(super) fn heading(report: &Report) -> String {
    let settings = &report.settings;
    let bots = counted(settings.entrants as u64, "bot");
    let matches = match settings.matches {
        1 => "1 match".to_owned(),
        count => format!("{count} matches"),
    };
    let rounds = counted(settings.rounds, "round");
    let pairs = match settings.against.len() as u64 {
        0 => "for each pair".to_owned(),
        1 => "against 1 opponent".to_owned(),
        count => format!("against each of {count} opponents"),
    };
    let mut heading = format!("{bots}, {matches} of {rounds} {pairs}");
    if !settings.seed.is_empty() {
        let seed = format!("seed {}", settings.seed);
        let fits = heading.len() + ", ".len() + seed.len() <= PAGE_WIDTH;
        heading += if fits { ", " } else { ",\n" };
        heading += &seed;
    }

    let scheduled = settings.total_matches();
    if report.played < scheduled {
        heading += &format!(
            "\nStopped after {} of {} matches.",
            format_count(report.played),
            format_count(scheduled)
        );
    }
    heading
}

/// What the ranking's one column of small numbers shows.
#[derive(Clone, Copy)]
enum CountColumn {
    Forfeits,
    Tier,
}

fn ranking(table: &[Standing], count_column: CountColumn) -> String {
    let names = NameColumn::fitting(table);
    let count_heading = match count_column {
        CountColumn::Forfeits => "forfeits",
        CountColumn::Tier => "tier",
    };
    let count_width = count_heading.len();
    let mut text = format!(
        "{}  {:>8}  {:>7}  {count_heading}  worst opponent\n",
        names.unranked("bot"),
        "mean",
        "95%"
    );
    for standing in table {
        let count = match count_column {
            CountColumn::Forfeits => standing.player.forfeits as usize,
            CountColumn::Tier => standing.tier,
        };
        text += &format!(
            "{}  {:>8}  {:>7}  {count:>count_width$}  {} ({})\n",
            names.ranked(standing),
            signed(standing.mean, 1),
            margin(standing),
            shortened(
                &standing.worst.label,
                COUNT_AND_OPPONENT_WIDTH - count_width
            ),
            signed(standing.worst.mean, 0),
        );
    }
    text
}

/// A sentence for each bot whose lead over some bot below it is no more than chance explains.
fn ties(table: &[Standing]) -> String {
    let mut sentences = String::new();
    for (index, standing) in table.iter().enumerate() {
        let tied_below: Vec<&str> = table[index + 1..]
            .iter()
            .filter(|other| standing.tied_with.contains(&other.player.name))
            .map(|other| other.player.label.as_str())
            .collect();
        let others = match tied_below.split_last() {
            None => continue,
            Some((only, [])) => only.to_string(),
            Some((last, rest)) if tied_below.len() <= MAX_NAMED_TIES => {
                format!("{} or {last}", rest.join(", "))
            }
            Some((last, _)) => format!("{} bots below it, down to {last}", tied_below.len()),
        };
        sentences += &format!(
            "{} cannot be told apart from {others}.\n",
            standing.player.label
        );
    }
    if sentences.is_empty() {
        return "Every gap in the standings is more than chance explains.\n".to_owned();
    }
    sentences
}

/// Each bot's mean against each other bot, or `None` if that is wider than the page.
fn cross_table(table: &[Standing]) -> Option<String> {
    struct Row {
        name: String,
        cells: Vec<String>,
    }

    let names = NameColumn::fitting(table);
    let mut rows = vec![Row {
        name: names.unranked(CROSS_TABLE_CORNER),
        cells: table.iter().map(|other| other.rank.to_string()).collect(),
    }];
    for standing in table {
        let cells = standing.against.iter().map(|cell| match cell {
            Some(pairing) => signed(pairing.mean, 0),
            None => ".".to_owned(),
        });
        rows.push(Row {
            name: names.ranked(standing),
            cells: cells.collect(),
        });
    }

    let all_cells = rows.iter().flat_map(|row| &row.cells);
    let cell_width = 1 + all_cells.map(String::len).max()?;
    if rows[0].name.len() + cell_width * table.len() > PAGE_WIDTH {
        return None;
    }
    let mut text = String::new();
    for row in &rows {
        text += &row.name;
        for cell in &row.cells {
            text += &format!("{cell:>cell_width$}");
        }
        text.push('\n');
    }
    Some(text)
}

/// A paragraph for each bot that forfeited, with its error output and a hint.
pub(super) fn forfeits(report: &Report) -> String {
    let mut paragraphs = Vec::new();
    for (player, first) in report.forfeiters() {
        paragraphs.push(format!(
            "{} forfeited {} of {}, first in round {} against {}:\n  It {}.\n{}",
            label_with_program(player),
            player.forfeits,
            player.matches_played,
            first.round,
            first.opponent_label,
            first.problem.reason,
            first.problem.details()
        ));
    }
    paragraphs.join("\n")
}

fn label_with_program(player: &Player) -> String {
    match player.description.program() {
        Some(program) => format!("{} ({program})", player.label),
        None => player.label.clone(),
    }
}

/// One line for each bot that forfeited.
fn forfeits_in_brief(report: &Report) -> String {
    const ELLIPSIS: &str = "...";
    let names = NameColumn::fitting(&report.standings);
    let mut text = "Forfeits (--check or --out report.html explains them):\n".to_owned();
    for (player, first) in report.forfeiters() {
        let line = format!(
            "{}  {} of {}: {}",
            names.unranked(&player.label),
            player.forfeits,
            player.matches_played,
            first.problem.reason
        );
        if line.width() > PAGE_WIDTH {
            let (start, _) = line.unicode_truncate(PAGE_WIDTH - ELLIPSIS.len());
            text += &format!("{start}{ELLIPSIS}\n");
        } else {
            text += &format!("{line}\n");
        }
    }
    text
}

/// Lays out a rank and a label in the same width on every row of a table.
struct NameColumn {
    rank_width: usize,
    label_width: usize,
}

impl NameColumn {
    fn fitting(table: &[Standing]) -> Self {
        let labels = table.iter().map(|standing| standing.player.label.width());
        let widest = labels.max().unwrap_or(0);
        Self {
            rank_width: table.len().to_string().len(),
            label_width: widest.clamp(CROSS_TABLE_CORNER.len(), MAX_LABEL_WIDTH),
        }
    }

    fn ranked(&self, standing: &Standing) -> String {
        self.cell(&standing.rank.to_string(), &standing.player.label)
    }

    fn unranked(&self, label: &str) -> String {
        self.cell("", label)
    }

    fn cell(&self, rank: &str, label: &str) -> String {
        let label = shortened(label, self.label_width);
        let padded = label.unicode_pad(self.label_width, Alignment::Left, false);
        format!("{rank:>width$}  {padded}", width = self.rank_width)
    }
}

/// Cuts the middle out of a name that is wider than `width`. The start is kept because it has a
/// student's name, and a little of the end because that is where paths differ.
fn shortened(name: &str, width: usize) -> String {
    const GAP: &str = "..";
    if name.width() <= width {
        return name.to_owned();
    }
    let end_width = width / 4;
    let (start, _) = name.unicode_truncate(width - GAP.len() - end_width);
    let (end, _) = name.unicode_truncate_start(end_width);
    format!("{start}{GAP}{end}")
}

/// Formats half the width of the 95% interval around a bot's mean, as in "±1.5". Returns "?" if
/// there were too few matches for an interval.
pub(super) fn margin(standing: &Standing) -> String {
    match standing.margin {
        Some(margin) => format!("±{margin:.1}"),
        None => "?".to_owned(),
    }
}

/// Formats a number with its sign, unless it rounds to zero.
pub(super) fn signed(number: f64, decimals: usize) -> String {
    let text = format!("{number:+.decimals$}");
    let is_zero = !text.contains(|digit| matches!(digit, '1'..='9'));
    if is_zero { text[1..].to_owned() } else { text }
}
