//! The reasons for which a free-for-all rejects a throw.

use crate::game;

/// Why a throw changed nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Rejection {
    /// A match would reject the throw for the same reason, such as a throw that was changed.
    #[error(transparent)]
    AsInMatch(#[from] game::Rejection),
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
            Self::AsInMatch(rejection) => rejection.reason(),
            Self::NotOpenYet(_)
            | Self::TooLate(_)
            | Self::JoinedLate(_)
            | Self::NotInPlayOff(_) => "ROUND_NOT_OPEN",
            Self::Withdrawn | Self::Over => "MATCH_OVER",
        }
    }
}
