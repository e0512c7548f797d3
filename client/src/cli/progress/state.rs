//! A player's progress, and the changes that the game makes to it.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use rps_core::{
    Outcome, Throw, Variant,
    bots::History,
    game::{FinishReason, Length},
    text::player_name,
};
use serde::{Deserialize, Serialize};

use super::ladder::{self, RUNGS, Rung};
use crate::{
    cli::{console::counted, display::learns},
    session::{Event, Finished, Started},
};

/// The most characters in a player's name.
pub(crate) const MAX_NAME: usize = 32;

/// Everything that the game remembers. Users' files hold this as JSON, so no field may be renamed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Progress {
    pub(crate) name: String,
    /// The length chosen in the menu. `None` is "automatic", where the opponent decides the length.
    pub(crate) length: Option<Length>,
    pub(crate) variant: Variant,
    /// The names of the bots that the player has beaten on the ladder, which is the list of bots to
    /// beat from the easiest to the hardest.
    beaten: BTreeSet<String>,
    /// How many matches ended in each outcome.
    pub(crate) matches: HashMap<Outcome, u32>,
    /// How often the player made each throw.
    pub(crate) throws: BTreeMap<Throw, u32>,
    /// For each variant, the latest rounds against bots that learn, as the letters of a `History`.
    rounds: HashMap<Variant, String>,
    /// Fields that a later version has added, which are written back unchanged.
    #[serde(flatten)]
    unknown: serde_json::Map<String, serde_json::Value>,
}

/// One change to a `Progress`. A game saves its changes rather than its whole state, so that two
/// games that are open at once do not overwrite each other's.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Change {
    Name(String),
    Length(Option<Length>),
    Variant(Variant),
    Round {
        variant: Variant,
        /// The player's throw, then the opponent's.
        throws: [Throw; 2],
        /// Whether the round is added to the history that the learning bots are given.
        is_remembered: bool,
    },
    Match {
        outcome: Outcome,
        /// The step of the ladder of bots that the player has climbed by winning this match, if
        /// any.
        beaten: Option<&'static Rung>,
    },
    ForgetRounds,
}

impl Change {
    /// Returns the change that a match's `event` makes to the player's saved progress, if it makes
    /// one. `started` is the event with which that match began.
    pub(crate) fn of(event: &Event, started: &Started) -> Option<Self> {
        if started.is_watched() {
            return None;
        }
        match event {
            // A resumed match sends its earlier rounds again, and those were counted already.
            Event::Round(round) if round.number > started.rounds_played => {
                // Only rounds against a bot that learns are remembered. Throwing paper ten times
                // against the bot `rock` is good play, and not a habit.
                let is_remembered = started.is_against_bot() && learns(&started.opponent_name);
                Some(Self::Round {
                    variant: started.variant,
                    throws: [round.yours, round.theirs],
                    is_remembered,
                })
            }
            Event::Finished(finished) if finished.reason != FinishReason::Abandoned => {
                let rung = ladder::won_against(started, *finished);
                let beaten = rung.filter(|rung| rung.is_long_enough(*finished));
                Some(Self::Match {
                    outcome: finished.outcome,
                    beaten,
                })
            }
            _ => None,
        }
    }
}

impl Progress {
    pub(crate) fn apply(&mut self, change: &Change) {
        match change {
            Change::Name(name) => self.name = name.clone(),
            Change::Length(length) => self.length = *length,
            Change::Variant(variant) => self.variant = *variant,
            Change::Round {
                variant,
                throws,
                is_remembered,
            } => {
                let count = self.throws.entry(throws[0]).or_default();
                *count = count.saturating_add(1);
                if *is_remembered {
                    self.remember_round(*variant, *throws);
                }
            }
            Change::Match { outcome, beaten } => {
                let count = self.matches.entry(*outcome).or_default();
                *count = count.saturating_add(1);
                if let Some(rung) = beaten {
                    self.beaten.insert(rung.bot.into());
                }
            }
            Change::ForgetRounds => self.rounds.clear(),
        }
    }

    /// Adds a round to the saved history of `variant`, which bots that learn are given at the start
    /// of the player's later matches.
    fn remember_round(&mut self, variant: Variant, throws: [Throw; 2]) {
        let mut history = self.history(variant);
        history.extend([throws]);
        self.rounds.insert(variant, history.to_string());
    }

    /// Refuses values that no game could have saved, and that would make a server refuse every
    /// match.
    pub(super) fn check(&self) -> Result<(), String> {
        player_name(&self.name, MAX_NAME).map_err(|error| error.to_string())?;
        for (&variant, letters) in &self.rounds {
            if let Err(error) = History::parse(letters, variant) {
                return Err(format!("in the rounds of {variant}, {error}"));
            }
        }
        match self.length {
            Some(Length::Rounds(0) | Length::FirstTo(0)) => Err("the length is 0".into()),
            _ => Ok(()),
        }
    }

    /// Returns the remembered rounds of `variant`.
    pub(crate) fn history(&self, variant: Variant) -> History {
        match self.rounds.get(&variant) {
            Some(letters) => History::parse(letters, variant).unwrap_or_default(),
            None => History::default(),
        }
    }

    /// Whether any round is remembered, of either variant.
    pub(crate) fn has_rounds(&self) -> bool {
        self.rounds.values().any(|letters| !letters.is_empty())
    }

    pub(crate) fn has_beaten(&self, bot: &str) -> bool {
        self.beaten.contains(bot)
    }

    pub(crate) fn rungs_beaten(&self) -> usize {
        RUNGS
            .iter()
            .filter(|rung| self.has_beaten(rung.bot))
            .count()
    }

    /// Returns the first step on the ladder of bots whose bot the player has not beaten.
    pub(crate) fn next_rung(&self) -> Option<&'static Rung> {
        RUNGS.iter().find(|rung| !self.has_beaten(rung.bot))
    }

    /// If this match takes the player up the ladder, returns the lowest rung that is left. Call it
    /// before the match's `Change` is applied.
    pub(crate) fn rung_after(
        &self,
        started: &Started,
        finished: Finished,
    ) -> Option<&'static Rung> {
        let won = ladder::won_against(started, finished)?;
        if self.has_beaten(won.bot) || !won.is_long_enough(finished) {
            return None;
        }
        RUNGS
            .iter()
            .find(|&rung| rung != won && !self.has_beaten(rung.bot))
    }

    /// If the player has just beaten a bot of the ladder that they had yet to beat, returns a
    /// sentence that says which bot is next, or that the match was too short to count. Call it
    /// before the match's `Change` is applied, which marks the bot as beaten.
    pub(crate) fn ladder_news(&self, started: &Started, finished: Finished) -> Option<String> {
        let won = ladder::won_against(started, finished)?;
        if self.has_beaten(won.bot) {
            return None;
        }
        if !won.is_long_enough(finished) {
            let rounds = counted(won.rounds, "round");
            return Some(format!("To climb the ladder, win a match of {rounds}."));
        }
        match self.rung_after(started, finished) {
            Some(next) => Some(format!("You beat {}! Next: {}.", won.bot, next.bot)),
            None => Some("You beat every bot on the ladder!".into()),
        }
    }
}
