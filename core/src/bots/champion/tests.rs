//! Tests of how well the champion plays against simulated people, and against a copy of itself.

use std::collections::BTreeSet;

use crate::{
    Outcome, Throw, Variant,
    bots::{
        Bot, History,
        rng::BotRng,
        tests::{VARIANTS, lead, play},
    },
};

/// A finished round: the champion's throw, and then the player's.
type Round = [Throw; 2];

/// A champion that remembers the `earlier` rounds.
fn new_champion(variant: Variant, seed: u64, earlier: &[Round]) -> Bot {
    let mut history = History::default();
    history.extend(
        earlier
            .iter()
            .map(|&[champions, players]| [players, champions]),
    );
    let mut champion = Bot::new("champion", variant, seed.into()).unwrap();
    champion.recall(&history);
    champion
}

/// Plays `length` rounds against `player`, which picks each throw given the rounds so far.
fn play_against(
    mut champion: Bot,
    length: usize,
    mut player: impl FnMut(&[Round]) -> Throw,
) -> Vec<Round> {
    let mut rounds = Vec::new();
    for _ in 0..length {
        let champions = champion.choose();
        let players = player(&rounds);
        champion.observe(champions, players);
        rounds.push([champions, players]);
    }
    rounds
}

/// The throw that is listed `steps` places after `throw`, wrapping round at the end of the list.
fn step_from(variant: Variant, throw: Throw, steps: usize) -> Throw {
    let throws = variant.throws();
    throws[(throw as usize + steps) % throws.len()]
}

/// A generator for a simulated player, which differs from that of a champion with the same seed.
fn player_rng(seed: u64) -> BotRng {
    BotRng::new((u64::MAX - seed).into())
}

#[test]
fn the_champion_gains_nothing_on_random_play() {
    for variant in VARIANTS {
        let lead = lead(&play(["champion", "random"], variant, 10_000, 1));
        // The bound is three standard deviations of the lead, which are at most 90 each.
        assert!(lead.abs() < 270, "{lead} in {variant}");
    }
}

#[test]
fn the_champion_finds_a_human_habit_within_twenty_rounds() {
    let variant = Variant::Classic;
    // The player keeps a throw unless it lost, and then moves on to the throw that beats it.
    let player = |rounds: &[Round]| match rounds.last() {
        None => Throw::Rock,
        Some(&[champions, last]) if last.against(champions) == Outcome::Loss => {
            step_from(variant, last, 1)
        }
        Some(&[_, last]) => last,
    };
    let mut late_lead = 0;
    for seed in 0..20 {
        let rounds = play_against(new_champion(variant, seed, &[]), 20, player);
        late_lead += lead(&rounds[10..]);
    }
    assert!(late_lead > 160, "{late_lead} of 200");
}

#[test]
fn the_champion_follows_a_change_of_pattern_long_after_its_history_is_full() {
    let letters = "r".repeat(5000) + &"ppsrs".repeat(20);
    let script = Variant::Classic.read_letters(&letters).unwrap();
    let champion = new_champion(Variant::Classic, 1, &[]);
    let rounds = play_against(champion, script.len(), |rounds| script[rounds.len()]);
    let lead = lead(&rounds[5050..]);
    assert!(lead >= 45, "{lead} of 50");
}

#[test]
fn it_gains_in_the_first_ten_rounds_on_people_who_open_with_rock_and_seldom_repeat() {
    const FIRST_THROW_PROBABILITIES: [f32; 3] = [0.51, 0.245, 0.245];
    for (variant, step_probabilities, min_lead_per_thousand) in [
        (Variant::Classic, &[0.228, 0.386, 0.386][..], 70),
        (Variant::LizardSpock, &[0.08, 0.23, 0.23, 0.23, 0.23], 40),
    ] {
        let mut total_lead = 0;
        for seed in 0..1000 {
            let mut rng = player_rng(seed);
            let player = |rounds: &[Round]| match rounds.last() {
                None => variant.throws()[rng.weighted_index(&FIRST_THROW_PROBABILITIES)],
                Some(&[_, last]) => {
                    step_from(variant, last, rng.weighted_index(step_probabilities))
                }
            };
            total_lead += lead(&play_against(new_champion(variant, seed, &[]), 10, player));
        }
        let per_thousand = total_lead / 10;
        assert!(
            per_thousand >= min_lead_per_thousand,
            "{per_thousand} in {variant}"
        );
    }
}

#[test]
fn it_soon_expects_people_to_go_on_as_their_first_throws_went() {
    for variant in VARIANTS {
        let one_step_back = variant.throws().len() - 1;
        // Two equal throws are not yet a habit, since most people change after those.
        for (first, steps, rounds_to_learn) in [
            (Throw::Rock, 0, 3),
            (Throw::Paper, 1, 2),
            (Throw::Scissors, one_step_back, 2),
        ] {
            let player = |rounds: &[Round]| step_from(variant, first, steps * rounds.len());
            let mut later_lead = 0;
            for seed in 0..100 {
                let champion = new_champion(variant, seed, &[]);
                let rounds = play_against(champion, rounds_to_learn + 2, player);
                later_lead += lead(&rounds[rounds_to_learn..]);
            }
            assert!(
                later_lead > 80,
                "{later_lead} of 200 from {first} by {steps} in {variant}"
            );
        }
    }
}

#[test]
fn it_expects_a_stranger_to_open_with_rock() {
    let mut champion = new_champion(Variant::Classic, 1, &[]);
    let mut rocks = 0;
    for _ in 0..1000 {
        champion.choose();
        rocks += usize::from(champion.forecast() == Some(Throw::Rock));
    }
    assert!(rocks > 900, "{rocks}");
}

#[test]
fn it_gains_in_the_first_ten_rounds_on_people_who_shun_rock() {
    let mut total_lead = 0;
    for seed in 0..500 {
        let mut rng = player_rng(seed);
        let player = |_: &[Round]| rng.pick(&[Throw::Paper, Throw::Scissors]);
        let champion = new_champion(Variant::Classic, seed, &[]);
        total_lead += lead(&play_against(champion, 10, player));
    }
    assert!(total_lead > 150, "{total_lead} of 5,000");
}

#[test]
fn any_of_the_first_ten_throws_may_be_random_and_then_has_no_forecast() {
    for variant in VARIANTS {
        for opponent in ["rock", "cycle", "random"] {
            let rounds = play(["champion", opponent], variant, 10, 1);
            for played in 0..10 {
                let mut champion = new_champion(variant, 1, &rounds[..played]);
                let mut random_throws = BTreeSet::new();
                for _ in 0..3000 {
                    let throw = champion.choose();
                    if champion.forecast().is_none() {
                        random_throws.insert(throw);
                    }
                }
                assert_eq!(
                    random_throws.len(),
                    variant.throws().len(),
                    "after {played} against {opponent}"
                );
            }
        }
    }
}

#[test]
fn it_learns_from_rounds_in_which_it_chose_another_throw() {
    for variant in VARIANTS {
        let mut champion = new_champion(variant, 1, &[]);
        for _ in 0..30 {
            champion.choose();
            // Paper loses all of these rounds, but the prediction was not to blame.
            champion.observe(Throw::Paper, Throw::Scissors);
        }
        let rounds = play_against(champion, 10, |_| Throw::Scissors);
        assert_eq!(lead(&rounds), 10, "{variant}");
    }
}

/// Plays a match against someone who runs a copy of the champion, and beats what the copy throws.
fn play_against_a_copy(
    variant: Variant,
    seed: u64,
    earlier: &[Round],
    length: usize,
) -> Vec<Round> {
    let mut copy = new_champion(variant, u64::MAX - seed, earlier);
    let player = |rounds: &[Round]| {
        if let Some(&[champions, players]) = rounds.last() {
            copy.observe(champions, players);
        }
        let expected = copy.choose();
        let mut throws = variant.throws().iter().copied();
        throws
            .find(|throw| throw.against(expected) == Outcome::Win)
            .unwrap()
    };
    play_against(new_champion(variant, seed, earlier), length, player)
}

#[test]
fn someone_who_runs_a_copy_wins_a_few_rounds_and_after_ten_under_one_in_ten_even_in_short_matches()
{
    for variant in VARIANTS {
        for length in [3, 30] {
            let mut early_lead = 0;
            let mut late_lead = 0;
            for person in 0..100 {
                let mut rounds = Vec::new();
                while rounds.len() < 30 {
                    let seed = 30 * person + rounds.len() as u64;
                    rounds.extend(play_against_a_copy(variant, seed, &rounds, length));
                }
                early_lead += lead(&rounds[..10]);
                late_lead += lead(&rounds[10..]);
            }
            let case = format!("{variant} matches of {length}");
            assert!(early_lead > -5 * 100, "{early_lead} in {case}");
            assert!(late_lead > -2 * 100, "{late_lead} in {case}");
        }
    }
}

#[test]
fn someone_who_runs_a_copy_gains_little_after_the_opening() {
    for variant in VARIANTS {
        let late_lead: i64 = (0..10)
            .map(|seed| lead(&play_against_a_copy(variant, seed, &[], 1010)[10..]))
            .sum();
        // The copy gains about 8 a match, and the bound allows three standard deviations more.
        assert!(late_lead > -33 * 10, "{late_lead} in {variant}");
    }
}

#[test]
fn it_comes_back_when_someone_who_beat_it_in_earlier_matches_falls_into_a_habit() {
    for variant in VARIANTS {
        for seed in 0..3 {
            let earlier = play_against_a_copy(variant, seed, &[], 500);
            let champion = new_champion(variant, 100 + seed, &earlier);
            let cycler = |rounds: &[Round]| step_from(variant, Throw::Rock, rounds.len());
            let lead = lead(&play_against(champion, 60, cycler)[40..]);
            assert!(lead >= 18, "{lead} of 20 in {variant}");
        }
    }
}

/// The champion's lead over 300 rounds against one person, in remembered matches of `length`.
///
/// Seven times in ten, the person keeps a throw that won and moves on from any other. They start
/// each match afresh, with a random throw.
fn lead_over_remembered_matches(person: u64, length: usize) -> i64 {
    let variant = Variant::Classic;
    let mut rng = player_rng(person);
    let mut player = |rounds: &[Round]| {
        let Some(&[champions, last]) = rounds.last() else {
            return rng.throw(variant);
        };
        let follows_habit = rng.weighted_index(&[0.7, 0.3]) == 0;
        if !follows_habit {
            rng.throw(variant)
        } else if last.against(champions) == Outcome::Win {
            last
        } else {
            step_from(variant, last, 1)
        }
    };
    let mut rounds = Vec::new();
    while rounds.len() < 300 {
        let champion = new_champion(variant, 300 * person + rounds.len() as u64, &rounds);
        rounds.extend(play_against(champion, length, &mut player));
    }
    lead(&rounds)
}

#[test]
fn thirty_remembered_matches_of_ten_score_most_of_what_one_of_three_hundred_does() {
    let mut short_lead = 0;
    let mut long_lead = 0;
    for person in 0..20 {
        short_lead += lead_over_remembered_matches(person, 10);
        long_lead += lead_over_remembered_matches(person, 300);
    }
    assert!(long_lead > 20 * 150, "{long_lead}");
    assert!(
        short_lead * 100 >= long_lead * 85,
        "{short_lead} and {long_lead}"
    );
}

#[test]
fn it_reads_someone_who_evens_out_their_throws() {
    let variant = Variant::Classic;
    let mut rng = player_rng(1);
    // Four times in five the player makes their rarest throw so far, and otherwise their commonest.
    let player = |rounds: &[Round]| {
        let times_thrown = |throw| rounds.iter().filter(|round| round[1] == throw).count() as i64;
        let picks_rarest = rng.weighted_index(&[0.8, 0.2]) == 0;
        if picks_rarest {
            rng.best(variant, |throw| -times_thrown(throw))
        } else {
            rng.best(variant, times_thrown)
        }
    };
    let lead = lead(&play_against(new_champion(variant, 1, &[]), 1000, player));
    assert!(lead > 350, "{lead}");
}
