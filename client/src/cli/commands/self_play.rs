//! `rps self-play`, which has the server play random games against itself and reports the totals.

use std::time::Duration;

use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use rps_core::quantity::{parse_duration, parse_u32, parse_u64};
use rps_proto::v1::{self, run_self_play_request::Length};
use tokio::time::timeout;

use crate::{
    cli::{
        console::{self, Failure, Interrupt},
        settings::Target,
    },
    compute::{SelfPlay, SelfPlayReport},
};

const EXAMPLES: &str = "Examples:
  rps self-play
  rps self-play --games 1e12 --seed 42
  rps self-play --duration 3s --threads 1 --json
  RPS_KERNEL=avx2 rps self-play";

/// How long the server plays if the request has no length. Only the progress bar uses this.
const DEFAULT_DURATION: Duration = Duration::from_secs(10);
/// How long to wait after Ctrl-C for one more report from the server, which brings the totals of
/// the self-play run up to date.
const LAST_REPORT_WAIT: Duration = Duration::from_millis(300);
const BAR_STEPS: u64 = 1000;

/// What `--help` adds to `-h`.
const REFERENCE: &str = "\
The games are a fixed function of the seed, whatever the CPU and the threads.
Ctrl-C prints the totals so far. RPS_KERNEL forces a kernel in the process that
plays the games: scalar, avx2, avx512f, avx512 or neon.

The table of throws gets a chi-square test with 8 degrees of freedom. Its
verdict calls out the most even 1% and the most uneven 1% of fair runs, so about
one run in fifty is called unusual by chance. A short run from a small seed is
uneven far more often, because xorshift's first words are then mostly zeros;
--start-word 100 skips them.

--json has the fields of RunSelfPlayResponse, except that seed is a string and
seconds replaces elapsed. It adds games_per_second.";

#[derive(Args)]
#[command(after_help = EXAMPLES, allow_negative_numbers = true)]
#[command(after_long_help = format!("{EXAMPLES}\n\n{REFERENCE}"))]
pub(crate) struct Arguments {
    /// Play for this long [default: 10s]
    #[arg(long, value_name = "D", value_parser = parse_duration, group = "length")]
    duration: Option<Duration>,

    /// Play exactly this many games
    #[arg(long, value_name = "N", value_parser = parse_u64, group = "length")]
    games: Option<u64>,

    /// Play the games in this many generator words, about nine in each
    #[arg(long, value_name = "N", value_parser = parse_u64, group = "length")]
    words: Option<u64>,

    /// Jump over this many words first, to share a run among machines
    #[arg(long, value_name = "W", default_value = "0", value_parser = parse_u64)]
    start_word: u64,

    /// The generator's first state, 1 or more [default: a random one]
    #[arg(long, value_name = "S", value_parser = parse_u64)]
    seed: Option<u64>,

    /// Threads to use, up to one for each core [default: all]
    #[arg(long, value_name = "T", value_parser = parse_u32)]
    threads: Option<u32>,

    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Arguments {
    fn request(&self) -> v1::RunSelfPlayRequest {
        v1::RunSelfPlayRequest {
            seed: self.seed,
            length: self.length(),
            start_word: self.start_word,
            // The server takes 0 to mean all its threads.
            threads: self.threads.unwrap_or(0),
        }
    }

    /// Returns the length that a flag gives. Clap allows at most one of the three flags.
    fn length(&self) -> Option<Length> {
        if let Some(duration) = self.duration {
            Some(Length::Duration(rps_proto::duration(duration)))
        } else if let Some(games) = self.games {
            Some(Length::Games(games))
        } else {
            self.words.map(Length::Words)
        }
    }

    /// The flags of a run that plays the games after those in `report`.
    fn flags_for_rest(&self, report: &SelfPlayReport) -> String {
        let start_word = report.start_word.saturating_add(report.words);
        let flags = format!("--seed {} --start-word {start_word}", report.seed);
        if let Some(games) = self.games {
            format!("{flags} --games {}", games.saturating_sub(report.games))
        } else if let Some(words) = self.words {
            format!("{flags} --words {}", words.saturating_sub(report.words))
        } else {
            flags
        }
    }

    fn fraction_done(&self, report: &SelfPlayReport) -> f64 {
        if let Some(games) = self.games {
            report.games as f64 / games as f64
        } else if let Some(words) = self.words {
            report.words as f64 / words as f64
        } else {
            report.seconds / self.duration.unwrap_or(DEFAULT_DURATION).as_secs_f64()
        }
    }
}

/// Runs self-play, and prints the latest totals even if the run is interrupted or fails.
pub(crate) async fn run(
    arguments: Arguments,
    target: &Target,
    interrupt: &Interrupt,
) -> Result<(), Failure> {
    let start = async {
        let client = target.connect().await?;
        let reports = client.self_play(SelfPlay(arguments.request())).await;
        reports.map_err(Failure::of_computing)
    };
    let mut reports = interrupt.or_interrupted(start).await?;

    let bar = progress_bar();
    let mut latest = None;
    let follow = async {
        loop {
            let report = match (reports.next().await, &latest) {
                (Ok(Some(report)), _) => report,
                (Ok(None), _) => break,
                (Err(error), Some(latest)) if error.is_over_budget() => {
                    return Err(Failure::cut_off(&error, &arguments.flags_for_rest(latest)));
                }
                (Err(error), _) => return Err(Failure::of_computing(error)),
            };
            let steps_done = arguments.fraction_done(&report) * BAR_STEPS as f64;
            bar.set_position(steps_done as u64);
            bar.set_message(report.progress());
            let is_done = report.done;
            latest = Some(report);
            if is_done {
                break;
            }
        }
        Ok(())
    };
    let result = interrupt.or_interrupted(follow).await;
    if result == Err(Failure::Interrupted)
        && let Ok(Ok(Some(report))) = timeout(LAST_REPORT_WAIT, reports.next()).await
    {
        latest = Some(report);
    }
    // Dropping the stream stops the run on the server.
    drop(reports);
    bar.finish_and_clear();

    match latest {
        Some(report) if arguments.json => console::json_line(&report)?,
        Some(report) => console::line(report.summary(target.server()))?,
        None => {}
    }
    result
}

/// Returns a bar on standard error, which is drawn only if that is a terminal.
fn progress_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("[{bar:20}] {percent:>3}%  {msg}")
        .expect("the template is valid")
        .progress_chars("=> ");
    ProgressBar::new(BAR_STEPS).with_style(style)
}
