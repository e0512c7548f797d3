//! The computer's players. A bot is told finished rounds only, so it cannot peek.

mod dice;
mod simple;

use dice::Dice;
pub use dice::Seed;

use crate::{Throw, Variant, text::quoted};

/// The bot that plays when none is named.
pub const DEFAULT: &str = "random";

trait Strategy: Send {
    fn choose(&mut self) -> Throw;

    fn observe(&mut self, _mine: Throw, _theirs: Throw) {}
}

/// What a bot is made from. `argument` is the text after the colon in a name like `script:rps`.
struct Setup<'a> {
    variant: Variant,
    seed: Seed,
    argument: &'a str,
}

type Build = fn(Setup<'_>) -> Result<Box<dyn Strategy>, String>;

/// How hard a bot is to beat.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Difficulty {
    /// Skill makes no difference.
    Luck,
    /// It has a pattern to spot.
    Easy,
    /// It punishes simple habits.
    Medium,
    /// It finds nearly any habit.
    Hard,
}

/// An entry of [`catalog`].
#[derive(Debug)]
pub struct Listing {
    /// The name to ask for. Capitals after a colon stand for an argument.
    pub name: &'static str,
    /// How it plays, in one line.
    pub description: &'static str,
    /// How hard it is to beat.
    pub difficulty: Difficulty,
    build: Build,
}

static CATALOG: [Listing; 4] = [
    Listing {
        name: "random",
        description: "Every throw equally likely, from a secure generator.",
        difficulty: Difficulty::Luck,
        build: simple::random,
    },
    Listing { name: "rock", description: "Always throws rock.", difficulty: Difficulty::Easy, build: simple::rock },
    Listing {
        name: "cycle",
        description: "Goes through the throws in order, starting with rock.",
        difficulty: Difficulty::Easy,
        build: simple::cycle,
    },
    Listing {
        name: "script:LETTERS",
        description: "Repeats the throws that you give it, such as script:rrp.",
        difficulty: Difficulty::Easy,
        build: simple::script,
    },
];

/// Every bot.
pub fn catalog() -> &'static [Listing] {
    &CATALOG
}

/// A name that no bot answers to, or an argument that the bot cannot use.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct InvalidBot(String);

/// A computer player for one match.
pub struct Bot {
    name: &'static str,
    strategy: Box<dyn Strategy>,
}

impl Bot {
    /// Makes the bot called `name`, in any letter case.
    pub fn new(name: &str, variant: Variant, seed: Seed) -> Result<Self, InvalidBot> {
        let (kind, argument) = split_argument(name);
        for listing in catalog() {
            let (listed, placeholder) = split_argument(listing.name);
            if listed.eq_ignore_ascii_case(kind) && (placeholder.is_some() || argument.is_none()) {
                let setup = Setup { variant, seed, argument: argument.unwrap_or_default() };
                return Ok(Self { name: listed, strategy: (listing.build)(setup).map_err(InvalidBot)? });
            }
        }
        let names: Vec<&str> = catalog().iter().map(|listing| listing.name).collect();
        Err(InvalidBot(format!("there is no bot {}; the bots are {}", quoted(name), names.join(", "))))
    }

    /// Its name, without any argument.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Its throw for the next round.
    pub fn choose(&mut self) -> Throw {
        self.strategy.choose()
    }

    /// Tells it of a finished round.
    pub fn observe(&mut self, mine: Throw, theirs: Throw) {
        self.strategy.observe(mine, theirs);
    }
}

fn split_argument(name: &str) -> (&str, Option<&str>) {
    name.split_once(':').map_or((name, None), |(kind, argument)| (kind, Some(argument)))
}

#[cfg(test)]
mod tests {
    use super::*;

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
}
