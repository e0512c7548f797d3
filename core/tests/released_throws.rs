//! Pins what every bot throws from a seed and a history.
//!
//! The champion's throws are the same on every machine, but may change with the version. The other
//! bots' throws are the same in every version too, so never change [`RELEASED_DIGESTS`].

use rps_core::{
    Variant,
    bots::{Bot, History, catalog},
};
use sha2::{Digest, Sha256};

/// Long enough to fill the champion's window of 1,024 rounds, and go on well past it.
const ROUNDS: usize = 1500;

/// Opponents with no pattern, with a fixed one, with a rule, and with a model of their own. The
/// champion is not among them, so that a change to it leaves the other bots' digests alone.
const OPPONENTS: [&str; 4] = ["random", "script:rrpsprssp", "win-stay", "markov"];

/// Each bot, with the digest of its throws in the classic game and then with lizard and Spock.
const RELEASED_DIGESTS: [(&str, [&str; 2]); 9] = [
    ("random", ["41501d45990615d4", "8227c5c58b2cb16c"]),
    ("rock", ["750b6b98fc2f8161", "750b6b98fc2f8161"]),
    ("cycle", ["7a93dfa12954624a", "6f0e4d0a03592f22"]),
    ("script:rrpsp", ["52580c500b0d9da7", "52580c500b0d9da7"]),
    ("copy", ["13efceea0128294d", "cb29e376b120dda2"]),
    ("beat-last", ["2ef2665288ae7ddb", "deba004847ff1fc7"]),
    ("win-stay", ["9eb5d1916a3daaa5", "6b5bac2b54d5818e"]),
    ("frequency", ["1b3ef2793734f916", "da905ced34477ca9"]),
    ("markov", ["c42a08a215294d42", "39536d28f6a2d21c"]),
];

/// The champion's digests. Set them again when its play is changed on purpose.
const CHAMPION_DIGESTS: [&str; 2] = ["c345cd86b3f7fd72", "7edd540a0c17f1f1"];

/// Plays a match, and returns the letters of `bot`'s throws.
fn play(mut bot: Bot, mut opponent: Bot) -> String {
    let mut letters = String::new();
    for _ in 0..ROUNDS {
        let own_throw = bot.choose();
        let opponent_throw = opponent.choose();
        bot.observe(own_throw, opponent_throw);
        opponent.observe(opponent_throw, own_throw);
        letters.push(own_throw.letter());
    }
    letters
}

/// A short hash of all that a bot throws against each opponent, without a history and with one.
fn digest_of_throws(name: &str, variant: Variant) -> String {
    let remembered = History::parse(&"rpspprrsssrr".repeat(5), variant).unwrap();
    let mut hasher = Sha256::new();
    let mut seed: u64 = 0;
    for history in [History::default(), remembered] {
        for opponent_name in OPPONENTS {
            seed += 2;
            let mut bot = Bot::new(name, variant, seed.into()).unwrap();
            bot.recall(&history);
            let opponent = Bot::new(opponent_name, variant, (seed + 1).into()).unwrap();
            hasher.update(play(bot, opponent));
        }
    }
    const_hex::encode(&hasher.finalize()[..8])
}

fn digests(name: &str) -> [String; 2] {
    [Variant::Classic, Variant::LizardSpock].map(|variant| digest_of_throws(name, variant))
}

#[test]
fn the_simpler_bots_throw_as_they_did_in_the_release() {
    for (name, released) in RELEASED_DIGESTS {
        assert_eq!(digests(name), released, "{name}");
    }
}

#[test]
fn the_champion_throws_alike_on_every_machine() {
    assert_eq!(digests("champion"), CHAMPION_DIGESTS);
}

#[test]
fn every_bot_in_the_catalog_is_pinned() {
    for listing in catalog() {
        let name = listing.name.replace("LETTERS", "rrpsp");
        let is_pinned = RELEASED_DIGESTS.iter().any(|(pinned, _)| *pinned == name);
        assert!(
            is_pinned || name == "champion",
            "add {name} to RELEASED_DIGESTS"
        );
    }
}
