use super::*;
use crate::Outcome;

const VARIANTS: [Variant; 2] = [Variant::Classic, Variant::LizardSpock];

/// The rounds of a match between two bots.
pub(super) fn play(names: [&str; 2], variant: Variant, rounds: usize, seed: u64) -> Vec<[Throw; 2]> {
    let [mut one, mut two] =
        [0, 1].map(|seat| Bot::new(names[seat], variant, (2 * seed + seat as u64).into()).unwrap());
    let round = |_| {
        let (first, second) = (one.choose(), two.choose());
        one.observe(first, second);
        two.observe(second, first);
        [first, second]
    };
    (0..rounds).map(round).collect()
}

/// Rounds won less rounds lost by the first seat.
fn lead(rounds: &[[Throw; 2]]) -> i64 {
    let count = |outcome| rounds.iter().filter(|[first, second]| first.against(*second) == outcome).count() as i64;
    count(Outcome::Win) - count(Outcome::Loss)
}

fn letters(name: &str, variant: Variant, seed: u64, rounds: usize) -> String {
    let mut bot = Bot::new(name, variant, seed.into()).unwrap();
    (0..rounds).map(|_| bot.choose().letter()).collect()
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
    // The ChaCha20 stream of the all-zero key starts ade0b876 903df1a0 e56a5d40 28bd8653 (RFC 8439, A.1).
    let expected: String = [0xade0b876u32, 0x903df1a0, 0xe56a5d40, 0x28bd8653]
        .map(|word| b"rps"[word as usize % 3] as char)
        .iter()
        .collect();
    assert_eq!(letters("random", Variant::Classic, 0, 4), expected);
    assert_ne!(letters("random", Variant::Classic, 1, 40), letters("random", Variant::Classic, 2, 40));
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
        let error = Bot::new(name, Variant::Classic, 0.into()).err().unwrap().to_string();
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
        let (mut bot, last) = (Bot::new(name, variant, 1.into()).unwrap(), variant.read_letters(last).unwrap());
        bot.observe(last[0], last[1]);
        let answers: std::collections::BTreeSet<Throw> = (0..100).map(|_| bot.choose()).collect();
        assert_eq!(answers.into_iter().map(Throw::letter).collect::<String>(), expected, "{name} after {last:?}");
    }
}

#[test]
fn each_learning_bot_beats_those_below_it() {
    for variant in VARIANTS {
        for (winner, losers, least) in [
            ("frequency", &["rock", "script:rrp"][..], 150),
            ("markov", &["rock", "cycle", "copy", "beat-last", "win-stay", "frequency"], 100),
            ("champion", &["rock", "cycle", "copy", "script:rrpsprssp"], 450),
            ("champion", &["beat-last", "win-stay", "frequency", "markov"], 100),
        ] {
            for loser in losers {
                let lead = lead(&play([winner, loser], variant, 500, 1));
                assert!(lead >= least, "{winner} leads {loser} by {lead} in {variant}");
            }
        }
    }
}

#[test]
fn every_bot_keeps_to_its_variant_and_repeats_from_a_seed() {
    for variant in VARIANTS {
        for name in catalog().iter().map(|listing| listing.name.replace("LETTERS", "rp")) {
            let rounds = play([&name, "random"], variant, 200, 5);
            assert!(rounds.iter().all(|&[throw, _]| variant.allows(throw)), "{name}");
            assert_eq!(rounds, play([&name, "random"], variant, 200, 5), "{name}");
        }
    }
}

#[test]
fn only_the_champion_is_heavy() {
    let is_heavy = |name: &&str| Bot::new(name, Variant::Classic, 0.into()).is_ok_and(|bot| bot.is_heavy());
    assert_eq!(catalog().iter().map(|listing| listing.name).filter(is_heavy).collect::<Vec<_>>(), ["champion"]);
}

#[test]
fn the_champion_gains_nothing_on_random_play() {
    for variant in VARIANTS {
        // The standard deviation is 90 at most.
        let lead = lead(&play(["champion", "random"], variant, 10_000, 1));
        assert!(lead.abs() < 270, "{lead} in {variant}");
    }
}

#[test]
fn the_champion_finds_a_human_habit_within_twenty_rounds() {
    // The player keeps a throw unless it lost, and then moves on to the one that beats it.
    let late_lead = |seed: u64| {
        let mut champion = Bot::new("champion", Variant::Classic, seed.into()).unwrap();
        let mut place = 0;
        let round = |_| {
            let (mine, theirs) = (champion.choose(), Variant::Classic.throws()[place % 3]);
            champion.observe(mine, theirs);
            place += usize::from(mine.against(theirs) == Outcome::Win);
            [mine, theirs]
        };
        lead(&(0..20).map(round).collect::<Vec<_>>()[10..])
    };
    let total: i64 = (0..20).map(late_lead).sum();
    assert!(total > 160, "{total} of 200");
}

#[test]
fn the_champion_follows_a_change_of_pattern_long_after_its_history_is_full() {
    let mut champion = Bot::new("champion", Variant::Classic, 1.into()).unwrap();
    let script = Variant::Classic.read_letters(&("r".repeat(5000) + &"ppsrs".repeat(20))).unwrap();
    let round = |theirs| {
        let mine = champion.choose();
        champion.observe(mine, theirs);
        [mine, theirs]
    };
    let lead = lead(&script.into_iter().map(round).collect::<Vec<_>>()[5050..]);
    assert!(lead >= 45, "{lead} of 50");
}

#[test]
fn an_opponent_who_runs_a_copy_of_the_champion_gains_under_one_round_in_ten() {
    let [mut champion, mut copy] = [1, 2].map(|seed| Bot::new("champion", Variant::Classic, seed.into()).unwrap());
    let round = |_| {
        let (mine, expected) = (champion.choose(), copy.choose());
        let theirs = Variant::Classic.throws()[(expected as usize + 1) % 3];
        champion.observe(mine, theirs);
        copy.observe(mine, theirs);
        [mine, theirs]
    };
    // Without random play when losing, it would lose most of the rounds.
    let lead = lead(&(0..2000).map(round).collect::<Vec<_>>());
    assert!(lead > -200, "{lead}");
}
