//! Accounts and their records, as the rest of the server sees them.

use std::ops::RangeInclusive;

use skillratings::glicko2::Glicko2Rating;

use super::{MatchId, Record, Stored, Summary, Tally, TokenHash};

pub(crate) type PlayerId = i64;

/// Two names are one if they share either key.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct NameKeys {
    pub(crate) spelling: [u8; 32],
    pub(crate) likeness: [u8; 32],
}

#[derive(Clone, Debug)]
pub(crate) struct NewPlayer {
    pub(crate) id: PlayerId,
    pub(crate) name: String,
    pub(crate) keys: NameKeys,
    pub(crate) token: TokenHash,
}

#[derive(Clone, Debug)]
pub(crate) struct Player {
    pub(crate) id: PlayerId,
    pub(crate) name: String,
    pub(crate) signed_up_unix_millis: i64,
    pub(crate) rating: Option<Glicko2Rating>,
    pub(crate) tally: Tally,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum PlayerKey {
    Id(PlayerId),
    Token(TokenHash),
    Name(NameKeys),
}

/// A record without its throws, as one player reads it.
#[derive(Clone, Debug)]
pub(crate) struct Listed {
    pub(crate) id: MatchId,
    pub(crate) summary: Summary,
    pub(crate) finished_unix_millis: Option<i64>,
    /// None for a side that is no account, or no longer one.
    pub(crate) account_names: [Option<String>; 2],
    /// The reader's rating before and after.
    pub(crate) rating_change: Option<[f64; 2]>,
}

/// Every read follows an index, so none takes longer as matches pile up.
#[tonic::async_trait]
pub(crate) trait Records: Send + Sync {
    /// False if its id, name or token is taken.
    async fn add_player(&self, player: NewPlayer) -> Stored<bool>;

    async fn player(&self, key: PlayerKey) -> Stored<Option<Player>>;

    /// False if nobody has the old token, or somebody has the new one.
    async fn replace_token(&self, old: TokenHash, new: TokenHash) -> Stored<bool>;

    /// Frees the name and the token at once, and leaves the rest to [`Records::purge`].
    async fn delete_player(&self, id: PlayerId) -> Stored<()>;

    /// Removes some of what deleted players left. Returns whether there may be more.
    async fn purge(&self) -> Stored<bool>;

    /// Keeps a match that has no log. False if it is kept already.
    async fn add_record(&self, record: Record) -> Stored<bool>;

    /// A player's matches with their numbers, newest first, from below a number.
    async fn history(&self, player: PlayerId, below: i64, limit: u32) -> Stored<Vec<(i64, Listed)>>;

    /// At most `limit` of a player's matches with ids in a range.
    async fn matches_within(&self, player: PlayerId, ids: RangeInclusive<MatchId>, limit: u32) -> Stored<Vec<MatchId>>;

    async fn record(&self, id: MatchId, reader: Option<PlayerId>) -> Stored<Option<(Listed, Record)>>;

    /// Rated players, best first, from below a rating and id.
    async fn leaders(&self, below: (f64, PlayerId), limit: u32) -> Stored<Vec<Player>>;
}
