//! The rounds of a player's earlier matches, which a learning bot can start from.

use std::fmt::{self, Write};

use crate::{Throw, Variant, quantity::format_count};

/// A player's latest rounds against bots, oldest first. As text it has two letters a round, the
/// player's first: `rpss` is rock against paper, and then scissors against scissors.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct History(Vec<[Throw; 2]>);

/// The error for text that is not a [`History`]. It says why.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct InvalidHistory(String);

impl History {
    /// The most rounds that a history holds. Extending a full one drops its oldest rounds.
    pub const MOST_ROUNDS: usize = 1000;

    /// Parses the text form, with its letters in upper or lower case.
    pub fn parse(letters: &str, variant: Variant) -> Result<Self, InvalidHistory> {
        let throws = variant.read_letters(letters).map_err(InvalidHistory)?;
        let (rounds, odd_throw) = throws.as_chunks::<2>();
        if !odd_throw.is_empty() {
            let message = "its last round has only one letter; \
                           a round has two, the player's and then the bot's";
            return Err(InvalidHistory(message.into()));
        }
        if rounds.len() > Self::MOST_ROUNDS {
            return Err(InvalidHistory(format!(
                "it has {} rounds; keep only the latest {}",
                format_count(rounds.len() as u64),
                format_count(Self::MOST_ROUNDS as u64)
            )));
        }
        Ok(Self(rounds.to_vec()))
    }

    /// The rounds, oldest first. Each is the player's throw and then the bot's.
    pub fn rounds(&self) -> &[[Throw; 2]] {
        &self.0
    }
}

impl Extend<[Throw; 2]> for History {
    fn extend<Rounds: IntoIterator<Item = [Throw; 2]>>(&mut self, rounds: Rounds) {
        self.0.extend(rounds);
        let excess = self.0.len().saturating_sub(Self::MOST_ROUNDS);
        self.0.drain(..excess);
    }
}

impl fmt::Display for History {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for throw in self.0.as_flattened() {
            f.write_char(throw.letter())?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Throw::{Lizard, Paper, Rock, Spock};

    #[test]
    fn a_history_is_two_letters_a_round_in_either_case() {
        let history = History::parse("rPKl", Variant::LizardSpock).unwrap();
        assert_eq!(history.rounds(), [[Rock, Paper], [Spock, Lizard]]);
        assert_eq!(history.to_string(), "rpkl");
        assert_eq!(History::parse("", Variant::Classic), Ok(History::default()));
    }

    #[test]
    fn a_bad_history_says_why() {
        for (letters, cause) in [
            ("rps", "its last round has only one letter"),
            (
                "rprk",
                "'k' at position 4 is not a throw of the classic game",
            ),
            ("rp ss", "' ' at position 3"),
            ("r石", "'石' at position 2"),
            (
                &"rp".repeat(1001),
                "it has 1,001 rounds; keep only the latest 1,000",
            ),
        ] {
            let error = History::parse(letters, Variant::Classic)
                .unwrap_err()
                .to_string();
            assert!(error.contains(cause), "{error}");
        }
    }

    #[test]
    fn a_history_keeps_the_latest_thousand_rounds() {
        let mut history =
            History::parse(&format!("sssp{}", "rr".repeat(998)), Variant::Classic).unwrap();
        history.extend([[Paper, Rock]]);
        assert_eq!(history.to_string(), format!("sp{}pr", "rr".repeat(998)));
    }
}
