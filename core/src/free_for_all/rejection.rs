//! The reasons for which a free-for-all rejects a throw.

use crate::{Throw, Variant};

/// Why a throw changed nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Rejection {
    /// The throw belongs to another variant.
    #[error("{0} is not a throw of the {1} game; throw {choices}", choices = .1.choices())]
    NotInVariant(Throw, Variant),
    /// The fields are the round that was named, and the player's next round, which is earlier.
    #[error("round {0} skips ahead; your next round is {1}")]
    Skipped(u32, u32),
    /// The player already threw something else in this round.
    #[error("you already threw in round {0}, and that throw stands")]
    Changed(u32),
    /// This round is the next to open.
    #[error("round {0} has not opened yet")]
    NotOpenYet(u32),
    /// This round closed without a throw from the player.
    #[error("round {0} closed before your throw arrived")]
    TooLate(u32),
    /// The player joined after this round had opened.
    #[error("round {0} began before you joined; you play from the next")]
    JoinedLate(u32),
    /// This round is a play-off between others.
    #[error("round {0} is a play-off between other players")]
    NotInPlayOff(u32),
    /// The player has left, or is not in the table.
    #[error("you have left the tournament, or have been removed")]
    Withdrawn,
    /// The free-for-all has ended.
    #[error("the tournament is over")]
    Over,
}

impl Rejection {
    /// A stable name that programs can match on. A match has the same ones.
    pub const fn reason(self) -> &'static str {
        match self {
            Self::NotInVariant(..) => "THROW_NOT_IN_VARIANT",
            Self::Skipped(..) => "ROUND_SKIPPED",
            Self::Changed(_) => "THROW_CHANGED",
            Self::NotOpenYet(_)
            | Self::TooLate(_)
            | Self::JoinedLate(_)
            | Self::NotInPlayOff(_) => "ROUND_NOT_OPEN",
            Self::Withdrawn | Self::Over => "MATCH_OVER",
        }
    }
}
