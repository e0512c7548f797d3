//! A run's totals, for people and as JSON.

use std::time::Duration;

use rps_core::{Variant, quantity::format_count, text::printable};
use rps_proto::v1;
use serde::Serialize;

use crate::{chi_square::ChiSquare, connection::Address, console::counted, failure::Failure};

#[derive(Serialize)]
pub(super) struct Report {
    pub(super) done: bool,
    /// A string, because many JSON readers round numbers past 2^53.
    seed: String,
    start_word: u64,
    pub(super) games: u64,
    player_one_wins: u64,
    player_two_wins: u64,
    ties: u64,
    counts: [u64; 9],
    pub(super) words: u64,
    discarded: u64,
    pub(super) seconds: f64,
    games_per_second: f64,
    kernel: String,
    threads: u32,
}

impl TryFrom<v1::RunSelfPlayResponse> for Report {
    type Error = Failure;

    fn try_from(response: v1::RunSelfPlayResponse) -> Result<Self, Failure> {
        let seconds =
            Duration::try_from(response.elapsed.unwrap_or_default()).map_err(Failure::bad_answer)?.as_secs_f64();
        Ok(Self {
            done: response.done,
            seed: response.seed.to_string(),
            start_word: response.start_word,
            games: response.games,
            player_one_wins: response.player_one_wins,
            player_two_wins: response.player_two_wins,
            ties: response.ties,
            counts: response
                .counts
                .try_into()
                .map_err(|_| Failure::bad_answer("`counts` does not have nine numbers"))?,
            words: response.words,
            discarded: response.discarded,
            seconds,
            games_per_second: if seconds > 0.0 { response.games as f64 / seconds } else { 0.0 },
            kernel: printable(&response.kernel),
            threads: response.threads,
        })
    }
}

impl Report {
    pub(super) fn progress(&self) -> String {
        format!("{} games, {} a second", roughly(self.games as f64), roughly(self.games_per_second))
    }

    pub(super) fn summary(&self, server: Option<&Address>) -> String {
        let heading = format!(
            "{} in {:.2} s{}",
            counted(self.games, "game"),
            self.seconds,
            if self.done { "" } else { " (stopped early)" }
        );
        let rate = format!(
            "{} games a second ({}, {})",
            roughly(self.games_per_second),
            self.kernel,
            counted(self.threads, "thread")
        );
        let fairness = match ChiSquare::of(&self.counts) {
            Some(test) => format!("{} (chi-square {:.2}, p = {:.3})", test.verdict(), test.statistic, test.p_value),
            None => "too few games for a chi-square test".into(),
        };
        let mut repeat = format!("rps self-play --seed {} --games {}", self.seed, self.games);
        if self.start_word > 0 {
            repeat += &format!(" --start-word {}", self.start_word);
        }
        if let Some(address) = server {
            repeat += &format!(" --server {address}");
        }
        format!(
            "{heading}\n\n{}\n{}\nRate:     {rate}\nFairness: {fairness}\nRepeat:   {repeat}",
            self.scores(),
            self.table()
        )
    }

    fn scores(&self) -> String {
        let width = format_count(self.games).len();
        let row = |(label, count): (&str, u64)| {
            format!(
                "{label:16} {:>width$}  {:7.3}%\n",
                format_count(count),
                100.0 * count as f64 / self.games.max(1) as f64
            )
        };
        [("Player one wins", self.player_one_wins), ("Player two wins", self.player_two_wins), ("Ties", self.ties)]
            .map(row)
            .concat()
    }

    fn table(&self) -> String {
        let cells = self.counts.map(format_count);
        let names: Vec<String> = Variant::Classic.throws().iter().map(ToString::to_string).collect();
        let width = cells.iter().chain(&names).map(String::len).max().unwrap_or(0) + 2;
        let row = |label: &str, cells: &[String]| {
            format!("{label:9}{:>width$}{:>width$}{:>width$}\n", cells[0], cells[1], cells[2])
        };
        let rows: String = names.iter().zip(cells.chunks(3)).map(|(name, cells)| row(name, cells)).collect();
        row("one \\ two", &names) + &rows
    }
}

/// "41.7 billion".
fn roughly(number: f64) -> String {
    match [(1e12, "trillion"), (1e9, "billion"), (1e6, "million")].into_iter().find(|&(size, _)| number >= size) {
        Some((size, name)) => format!("{:.1} {name}", number / size),
        None => format_count(number as u64),
    }
}
