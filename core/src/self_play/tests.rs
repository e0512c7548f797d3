//! Tests that every kernel gives exactly the counts of the loop that defines the games.

use std::num::NonZeroU64;

use proptest::prelude::*;

use super::{portable::Portable, xorshift::*, *};

/// Plays the games as the module's documentation defines them, sharing no code with the kernels.
fn oracle(mut x: u64, start_word: u64, goal: Goal) -> Totals {
    let mut next_word = || {
        x ^= x << 13;
        x ^= x >> 7;
        x ^= x << 17;
        x
    };
    for _ in 0..start_word {
        next_word();
    }
    let mut totals = Totals::default();
    let mut games = 0;
    while goal != Goal::Words(totals.words) && goal != Goal::Games(games) {
        let mut word = next_word();
        totals.words += 1;
        for _ in 0..16 {
            if goal == Goal::Games(games) {
                break;
            }
            match (word >> 2 & 3, word & 3) {
                (3, _) | (_, 3) => totals.discarded += 1,
                (one, two) => {
                    totals.counts[(3 * one + two) as usize] += 1;
                    games += 1;
                }
            }
            word >>= 4;
        }
    }
    totals
}

/// Plays a whole run. It claims `workers` blocks at a time and records the newest first, which is
/// the worst order for the run.
fn play(kernel: Kernel, seed: u64, start_word: u64, goal: Goal, workers: usize) -> Totals {
    let mut run = Run::new(kernel, NonZeroU64::new(seed).unwrap(), start_word, goal);
    while !run.is_complete() {
        let blocks: Vec<Block> = (0..workers).map_while(|_| run.claim()).collect();
        assert!(!blocks.is_empty(), "an incomplete run has no more blocks");
        for block in blocks.into_iter().rev() {
            run.record(block.play());
        }
    }
    assert!(run.claim().is_none());
    run.totals()
}

#[test]
fn every_kernel_gives_the_reference_counts() {
    use Goal::{Games, Words};
    // Each row is a seed, the words to skip, the goal, and the nine counts.
    #[rustfmt::skip]
    let vectors = [
        (1, 0, Games(1), [0, 1, 0, 0, 0, 0, 0, 0, 0]),
        (1, 0, Games(10), [4, 1, 2, 2, 0, 0, 1, 0, 0]),
        (42, 0, Games(1000), [120, 109, 115, 104, 115, 96, 122, 104, 115]),
        (88172645463325252, 0, Games(1000003), [110664, 110868, 111675, 110373, 111668, 110850, 111246, 111387, 111272]),
        (18446744073709551615, 0, Games(123456789), [13721352, 13710157, 13715395, 13717896, 13714885, 13719279, 13717901, 13717620, 13722304]),
        (2026, 0, Games(5000000000), [555543087, 555607168, 555532346, 555559709, 555532960, 555540615, 555531067, 555565180, 555587868]),
        (42, 0, Words(1), [7, 1, 0, 1, 2, 0, 0, 1, 4]),
        (42, 0, Words(100000000), [99992415, 100005951, 100003299, 100007505, 99998013, 100004765, 99997055, 99981502, 99996251]),
        (7, 30000001, Words(40000002), [39999345, 39999847, 40004292, 40002461, 39989186, 39999982, 40001405, 40002058, 39991355]),
    ];
    for kernel in Kernel::supported() {
        for (seed, start_word, goal, counts) in vectors {
            assert_eq!(
                play(kernel, seed, start_word, goal, 2).counts,
                counts,
                "{kernel} {seed} {goal:?}"
            );
        }
        // CI compares these lines with the CPU's own list of features.
        println!("kernel checked: {kernel}");
    }
}

#[test]
fn the_avx512_algorithms_equal_the_plain_loop_on_any_cpu() {
    // The lengths are one batch, part of a pass, one pass, and several passes and flushes.
    for (seed, steps) in [(1, 4), (42, 8), (7, 64), (u64::MAX, 1024)] {
        let expected = oracle(seed, 0, Goal::Words(512 * steps));
        assert_eq!(sliced::ternary::play::<Portable>(seed, steps), expected);
        assert_eq!(sliced::popcount::play::<Portable>(seed, steps), expected);
    }
}

#[test]
fn wins_and_ties_follow_the_rules() {
    use crate::{Outcome, Variant};
    let throws = Variant::Classic.throws();
    for cell in 0..9 {
        let mut counts = [0; 9];
        counts[cell] = 1;
        let totals = Totals::of_words(counts, 1);
        let outcome = throws[cell / 3].against(throws[cell % 3]);
        assert_eq!(totals.player_one_wins(), u64::from(outcome == Outcome::Win));
        assert_eq!(
            totals.player_two_wins(),
            u64::from(outcome == Outcome::Loss)
        );
        assert_eq!(totals.ties(), u64::from(outcome == Outcome::Draw));
    }
}

#[test]
fn totals_wait_for_the_earliest_block() {
    let mut run = Run::new(
        Kernel::fastest(),
        NonZeroU64::MIN,
        0,
        Goal::Games(1_000_000),
    );
    let first = run.claim().unwrap();
    let second = run.claim().unwrap();
    run.record(second.play());
    assert_eq!(run.totals(), Totals::default());
    run.record(first.play());
    assert_ne!(run.totals(), Totals::default());
    assert_eq!(run.totals(), oracle(1, 0, Goal::Words(run.totals().words)));
}

#[test]
fn a_run_of_games_that_ends_with_a_block_discards_nothing_after_its_last_game() {
    for seed in 1..20 {
        // The first block of a short run is 4,096 words.
        let goal = Goal::Games(oracle(seed, 0, Goal::Words(4096)).games());
        assert_eq!(
            play(Kernel::fastest(), seed, 0, goal, 1),
            oracle(seed, 0, goal)
        );
    }
}

#[test]
fn an_unknown_kernel_is_refused_with_the_choices() {
    assert_eq!("SCALAR".parse::<Kernel>().unwrap().name(), "scalar");
    let error = "gpu".parse::<Kernel>().unwrap_err().to_string();
    assert!(
        error.starts_with("'gpu' is not a kernel that this CPU can run; it has scalar"),
        "{error}"
    );
}

proptest! {
    #![proptest_config(crate::seeded_proptest(200))]

    #[test]
    fn every_kernel_equals_the_plain_loop(
        seed in prop_oneof![1..100u64, 1..=u64::MAX],
        start_word in prop_oneof![Just(0), 0..100_000u64],
        goal in prop_oneof![
            (0..40u64).prop_map(Goal::Games),
            (0..2_000_000u64).prop_map(Goal::Games),
            (0..40u64).prop_map(Goal::Words),
            (0..200_000u64).prop_map(Goal::Words),
        ],
        workers in 1..9usize,
    ) {
        let expected = oracle(seed, start_word, goal);
        for kernel in Kernel::supported() {
            let totals = play(kernel, seed, start_word, goal, workers);
            prop_assert_eq!(totals, expected, "{}", kernel);
        }
    }

    #[test]
    fn long_jumps_add_up_and_come_round_after_the_period(x in 1..=u64::MAX, steps: u64) {
        // The generator's period is 2^64 - 1.
        prop_assert_eq!(jump(jump(x, steps), u64::MAX - steps), x);
        prop_assert_eq!(jump(x, steps / 2 + 1), step(jump(x, steps / 2)));
    }
}
