//! The computer's players. A bot is told only of finished rounds, so it cannot see a hidden throw.
//!
//! To add a bot, implement `Strategy` in a file beside this one, list it in `catalog.rs`, and pin
//! its throws in `tests/released_throws.rs`.

mod catalog;
mod champion;
mod counting;
mod habit;
mod history;
mod reactive;
mod rng;
mod simple;
mod strategy;
#[cfg(test)]
mod tests;

pub use catalog::{Difficulty, Listing, catalog};
pub use habit::{Habit, habit};
pub use history::{History, InvalidHistory};
pub use rng::Seed;
use strategy::{Setup, Strategy};

use crate::{Throw, Variant, text::quoted};

/// The bot that plays when none is named.
pub const DEFAULT: &str = "random";

/// The error for a name that no bot has, or an argument that the bot cannot use.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct InvalidBot(String);

/// A computer player for one match. A clone goes on to throw what the original would.
#[derive(Clone)]
pub struct Bot {
    name: &'static str,
    learns: bool,
    strategy: Box<dyn Strategy>,
}

impl Bot {
    /// Makes the bot called `name`, in any letter case. A bot that takes an argument has it after a
    /// colon, as in `script:rrp`.
    pub fn new(name: &str, variant: Variant, seed: Seed) -> Result<Self, InvalidBot> {
        let requested = BotName::parse(name);
        let Some(listing) = find_listing(&requested) else {
            return Err(unknown_bot(name));
        };
        let setup = Setup {
            variant,
            seed,
            argument: requested.argument.unwrap_or_default(),
        };
        let strategy = (listing.build)(setup).map_err(InvalidBot)?;
        Ok(Self {
            name: BotName::parse(listing.name).base,
            learns: listing.learns,
            strategy,
        })
    }

    /// The bot's name, without any argument.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Whether the bot takes tens of microseconds a round, and hundreds of kilobytes of memory. The
    /// other bots cost next to nothing.
    pub fn is_heavy(&self) -> bool {
        self.strategy.is_heavy()
    }

    /// Teaches a bot that [learns](Listing::learns) the rounds of `history`, as if this match had
    /// begun with them, which costs as much as playing them. Any other bot ignores them.
    pub fn recall(&mut self, history: &History) {
        if !self.learns {
            return;
        }
        for &[players_throw, bots_throw] in history.rounds() {
            self.observe(bots_throw, players_throw);
        }
    }

    /// Picks the bot's throw for the next round.
    pub fn choose(&mut self) -> Throw {
        self.strategy.choose()
    }

    /// The throw that a bot that [learns](Listing::learns) expected of its opponent when it last
    /// chose: the likeliest of those that its own throw beats. Returns None if it threw at random,
    /// and for any other bot. The forecast gives the bot's throw away, so it is as secret as that
    /// throw.
    pub fn forecast(&self) -> Option<Throw> {
        self.strategy.forecast()
    }

    /// Tells the bot of a finished round. `mine` is the bot's own throw.
    pub fn observe(&mut self, mine: Throw, theirs: Throw) {
        self.strategy.observe(mine, theirs);
    }
}

/// A name such as `script:rrp`, split at its colon.
struct BotName<'a> {
    base: &'a str,
    argument: Option<&'a str>,
}

impl<'a> BotName<'a> {
    fn parse(name: &'a str) -> Self {
        match name.split_once(':') {
            Some((base, argument)) => Self {
                base,
                argument: Some(argument),
            },
            None => Self {
                base: name,
                argument: None,
            },
        }
    }
}

/// Finds a bot in the catalog. A name with an argument finds only a bot that takes one.
fn find_listing(requested: &BotName<'_>) -> Option<&'static Listing> {
    catalog().iter().find(|listing| {
        let listed = BotName::parse(listing.name);
        let has_unwanted_argument = requested.argument.is_some() && listed.argument.is_none();
        listed.base.eq_ignore_ascii_case(requested.base) && !has_unwanted_argument
    })
}

fn unknown_bot(name: &str) -> InvalidBot {
    let names: Vec<&str> = catalog().iter().map(|listing| listing.name).collect();
    InvalidBot(format!(
        "there is no bot {}; the bots are {}",
        quoted(name),
        names.join(", ")
    ))
}
