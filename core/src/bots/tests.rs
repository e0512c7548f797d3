//! Tests of every bot through [`Bot`], and helpers that play one bot against another.

use std::collections::BTreeSet;

use super::*;
use crate::Outcome;

pub(super) const VARIANTS: [Variant; 2] = [Variant::Classic, Variant::LizardSpock];

/// Plays a match between two bots, and returns its rounds with the first bot's throw first.
pub(super) fn play(
    names: [&str; 2],
    variant: Variant,
    length: usize,
    seed: u64,
) -> Vec<[Throw; 2]> {
    let mut one = Bot::new(names[0], variant, (2 * seed).into()).unwrap();
    let mut two = Bot::new(names[1], variant, (2 * seed + 1).into()).unwrap();
    let mut rounds = Vec::new();
    for _ in 0..length {
        let first = one.choose();
        let second = two.choose();
        one.observe(first, second);
        two.observe(second, first);
        rounds.push([first, second]);
    }
    rounds
}

/// The rounds that the first seat won, minus those that it lost.
pub(super) fn lead(rounds: &[[Throw; 2]]) -> i64 {
    let mut lead = 0;
    for &[first, second] in rounds {
        match first.against(second) {
            Outcome::Win => lead += 1,
            Outcome::Loss => lead -= 1,
            Outcome::Draw => {}
        }
    }
    lead
}

/// The letters of a bot's first throws, when it is told of no rounds.
fn letters(name: &str, variant: Variant, seed: u64, rounds: usize) -> String {
    let mut bot = Bot::new(name, variant, seed.into()).unwrap();
    (0..rounds).map(|_| bot.choose().letter()).collect()
}

/// A name that makes the listed bot, with an argument if it needs one.
fn playable_name(listing: &Listing) -> String {
    listing.name.replace("LETTERS", "rp")
}

#[test]
fn fixed_bots_play_their_pattern() {
    assert_eq!(letters("rock", Variant::Classic, 0, 3), "rrr");
    assert_eq!(letters("Cycle", Variant::Classic, 0, 5), "rpsrp");
    assert_eq!(letters("cycle", Variant::LizardSpock, 0, 6), "rpslkr");
    assert_eq!(letters("script:PPk", Variant::LizardSpock, 0, 5), "ppkpp");
}

#[test]
fn a_seed_gives_the_same_throws_in_every_release() {
    // These are the first words of the ChaCha20 stream of the all-zero key (RFC 8439, A.1).
    let words: [usize; 4] = [0xade0b876, 0x903df1a0, 0xe56a5d40, 0x28bd8653];
    let expected: String = words.iter().map(|word| ['r', 'p', 's'][word % 3]).collect();
    assert_eq!(letters("random", Variant::Classic, 0, 4), expected);
    assert_ne!(
        letters("random", Variant::Classic, 1, 40),
        letters("random", Variant::Classic, 2, 40)
    );
}

#[test]
fn the_random_bot_is_uniform_in_both_variants() {
    for variant in [Variant::Classic, Variant::LizardSpock] {
        let throws = letters("random", variant, 7, 10_000 * variant.throws().len());
        for throw in variant.throws() {
            let count = throws.matches(throw.letter()).count();
            assert!(count.abs_diff(10_000) < 350, "{count} of {throw}");
        }
    }
}

#[test]
fn a_bad_name_or_script_says_what_is_allowed() {
    for (name, expected) in [
        ("nobody", "there is no bot 'nobody'; the bots are random, "),
        ("rock:p", "there is no bot 'rock:p'"),
        ("script", "needs at least one throw"),
        ("script:", "needs at least one throw"),
        ("script:rl", "'l' at position 2"),
    ] {
        let error = Bot::new(name, Variant::Classic, 0.into())
            .err()
            .unwrap()
            .to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn reactive_bots_answer_the_last_round_by_their_rule() {
    for (name, variant, last, expected) in [
        ("copy", Variant::Classic, "rs", "s"),
        ("copy", Variant::LizardSpock, "rk", "k"),
        ("beat-last", Variant::Classic, "rs", "r"),
        ("beat-last", Variant::LizardSpock, "sr", "pk"),
        ("win-stay", Variant::Classic, "pr", "p"),
        ("win-stay", Variant::Classic, "ps", "rs"),
        ("win-stay", Variant::LizardSpock, "ll", "rpsk"),
    ] {
        let mut bot = Bot::new(name, variant, 1.into()).unwrap();
        let last = variant.read_letters(last).unwrap();
        bot.observe(last[0], last[1]);
        let answers: BTreeSet<Throw> = (0..100).map(|_| bot.choose()).collect();
        let answers: String = answers.into_iter().map(Throw::letter).collect();
        assert_eq!(answers, expected, "{name} after {last:?}");
    }
}

#[test]
fn each_learning_bot_beats_those_below_it() {
    for variant in VARIANTS {
        for (winner, losers, min_lead) in [
            ("frequency", &["rock", "script:rrp"][..], 150),
            (
                "markov",
                &[
                    "rock",
                    "cycle",
                    "copy",
                    "beat-last",
                    "win-stay",
                    "frequency",
                ],
                100,
            ),
            (
                "champion",
                &["rock", "cycle", "copy", "script:rrpsprssp"],
                450,
            ),
            (
                "champion",
                &["beat-last", "win-stay", "frequency", "markov"],
                100,
            ),
        ] {
            for loser in losers {
                let lead = lead(&play([winner, loser], variant, 500, 1));
                assert!(
                    lead >= min_lead,
                    "{winner} leads {loser} by {lead} in {variant}"
                );
            }
        }
    }
}

#[test]
fn every_bot_keeps_to_its_variant_and_repeats_from_a_seed() {
    for variant in VARIANTS {
        for name in catalog().iter().map(playable_name) {
            let rounds = play([&name, "random"], variant, 200, 5);
            assert!(
                rounds.iter().all(|&[throw, _]| variant.allows(throw)),
                "{name}"
            );
            assert_eq!(rounds, play([&name, "random"], variant, 200, 5), "{name}");
        }
    }
}

#[test]
fn a_bot_starts_from_a_history_only_if_it_learns() {
    for variant in VARIANTS {
        let history = History::parse(&"sp".repeat(20), variant).unwrap();
        for listing in catalog() {
            let name = playable_name(listing);
            let mut bot = Bot::new(&name, variant, 1.into()).unwrap();
            bot.recall(&history);
            let throws: Vec<Throw> = (0..20).map(|_| bot.choose()).collect();
            if listing.learns {
                for throw in throws {
                    assert_eq!(throw.against(Throw::Scissors), Outcome::Win, "{name}");
                }
            } else {
                let with_history: String = throws.into_iter().map(Throw::letter).collect();
                assert_eq!(with_history, letters(&name, variant, 1, 20));
            }
        }
    }
}

#[test]
fn only_the_champion_is_heavy() {
    for name in catalog().iter().map(playable_name) {
        let bot = Bot::new(&name, Variant::Classic, 0.into()).unwrap();
        assert_eq!(bot.is_heavy(), name == "champion", "{name}");
    }
}

/// A round with a bot's forecast, which was read before the opponent chose.
struct ForecastRound {
    forecast: Option<Throw>,
    own: Throw,
    theirs: Throw,
}

/// Plays a match, and checks that the opponent's throw never changes a forecast.
fn play_with_forecasts(
    names: [&str; 2],
    variant: Variant,
    length: usize,
    seed: u64,
) -> Vec<ForecastRound> {
    let mut bot = Bot::new(names[0], variant, (2 * seed).into()).unwrap();
    let mut opponent = Bot::new(names[1], variant, (2 * seed + 1).into()).unwrap();
    assert_eq!(bot.forecast(), None);
    let mut rounds = Vec::new();
    for _ in 0..length {
        let own = bot.choose();
        let forecast = bot.forecast();
        let theirs = opponent.choose();
        bot.observe(own, theirs);
        opponent.observe(theirs, own);
        assert_eq!(bot.forecast(), forecast);
        rounds.push(ForecastRound {
            forecast,
            own,
            theirs,
        });
    }
    rounds
}

const LEARNERS: [&str; 3] = ["frequency", "markov", "champion"];

#[test]
fn a_bot_forecasts_only_if_it_learns_and_its_throw_beats_its_forecast() {
    for variant in VARIANTS {
        for listing in catalog() {
            let name = playable_name(listing);
            let mut has_forecast = false;
            for round in play_with_forecasts([&name, "random"], variant, 200, 1) {
                if let Some(forecast) = round.forecast {
                    has_forecast = true;
                    assert_eq!(round.own.against(forecast), Outcome::Win, "{name}");
                }
            }
            assert_eq!(has_forecast, listing.learns, "{name} in {variant}");
        }
    }
}

#[test]
fn forecasts_of_a_player_with_one_throw_come_to_be_right() {
    for variant in VARIANTS {
        for name in LEARNERS {
            for throw in variant.throws() {
                let script = format!("script:{}", throw.letter());
                for round in &play_with_forecasts([name, &script], variant, 60, 1)[50..] {
                    assert_eq!(round.forecast, Some(*throw), "{name} in {variant}");
                }
            }
        }
    }
}

#[test]
fn forecasts_of_random_play_are_right_only_by_chance() {
    for variant in VARIANTS {
        for name in LEARNERS {
            let mut rounds: Vec<ForecastRound> = (0..100)
                .flat_map(|seed| play_with_forecasts([name, "random"], variant, 60, seed))
                .collect();
            rounds.retain(|round| round.forecast.is_some());
            let right = rounds
                .iter()
                .filter(|round| round.forecast == Some(round.theirs));
            let share = right.count() as f64 / rounds.len() as f64;
            let chance = 1.0 / variant.throws().len() as f64;
            // With 2,000 forecasts, the bound is three standard deviations.
            assert!(rounds.len() > 2000, "{name} in {variant}");
            assert!(
                (share - chance).abs() < 0.032,
                "{share} for {name} in {variant}"
            );
        }
    }
}

#[test]
fn a_counting_bot_has_no_forecast_without_counts_or_when_its_answers_disagree() {
    for (name, variant, history, expected) in [
        ("frequency", Variant::Classic, "", None),
        ("frequency", Variant::Classic, "srsr", Some(Throw::Scissors)),
        ("frequency", Variant::Classic, "rrprsr", None),
        // Against two rocks and a scissors, rock and paper score alike.
        ("frequency", Variant::Classic, "rrrrsr", None),
        // Paper and Spock tie, and both are answers to rock.
        ("frequency", Variant::LizardSpock, "rr", Some(Throw::Rock)),
        ("markov", Variant::Classic, "rrpr", None),
        ("markov", Variant::Classic, "rrprrr", Some(Throw::Paper)),
    ] {
        let mut bot = Bot::new(name, variant, 1.into()).unwrap();
        bot.recall(&History::parse(history, variant).unwrap());
        bot.choose();
        assert_eq!(bot.forecast(), expected, "{name} after {history}");
    }
}
