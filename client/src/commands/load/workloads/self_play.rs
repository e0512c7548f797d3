//! One self-play run, whose counts must be those of the same games played here.

use std::num::NonZeroU64;

use rps_core::self_play::{Goal, Kernel, Run, Totals};
use rps_proto::{
    build,
    v1::{self, run_self_play_request::Length},
};
use tokio::task::yield_now;

use super::{Player, Setback};

/// Every run asks for the same games, so that they are played here once, before the clock starts.
pub(super) struct Expected {
    seed: NonZeroU64,
    totals: Totals,
}

impl Expected {
    pub(super) async fn work_out(seed: u64, games: u64) -> Self {
        let seed = NonZeroU64::new(seed).unwrap_or(NonZeroU64::MAX);
        let mut run = Run::new(Kernel::fastest(), seed, 0, Goal::Games(games));
        while let Some(block) = run.claim() {
            run.record(block.play());
            // Lets Ctrl-C in.
            yield_now().await;
        }
        Self { seed, totals: run.totals() }
    }
}

pub(super) async fn run(player: &mut Player<'_>, threads: u32) -> Result<(), Setback> {
    let Expected { seed, totals: expected } = player.crew.self_play;
    let request = build(|request: &mut v1::RunSelfPlayRequest| {
        (request.seed, request.threads) = (Some(seed.get()), threads);
        request.length = Some(Length::Games(expected.games()));
    });
    let mut reports = player.connection(0).game().run_self_play(request).await?.into_inner();
    let (mut totals, mut done) = (Totals::default(), false);
    while let Some(report) = reports.message().await? {
        let earlier = totals;
        totals.counts = report.counts.as_slice().try_into().map_err(|_| Setback::wrong("there are not nine counts"))?;
        (totals.words, totals.discarded, done) = (report.words, report.discarded, report.done);
        let is_on_course =
            (0..9).all(|cell| (earlier.counts[cell]..=expected.counts[cell]).contains(&totals.counts[cell]));
        let is_right = report.seed == seed.get() && is_on_course && (!done || totals == expected);
        Setback::unless(is_right, "self-play's counts are not those of its seed")?;
        let sums = [totals.games(), totals.player_one_wins(), totals.player_two_wins(), totals.ties()];
        let adds_up = sums == [report.games, report.player_one_wins, report.player_two_wins, report.ties];
        Setback::unless(adds_up, "self-play's totals are not the sums of its counts")?;
        player.crew.tally().games += totals.games() - earlier.games();
    }
    Setback::unless(done, "a self-play run ended before it was done")
}
