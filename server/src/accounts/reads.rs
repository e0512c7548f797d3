//! Reading what accounts have played: stats, history, the leaderboard and replays.

use std::ops::RangeInclusive;

use rps_core::{
    Throw,
    game::{Score, Seat},
};
use tokio::task::yield_now;
use tracing::{Span, field};

use super::{
    Accounts, names,
    paging::{List, Page, PageRequest},
};
use crate::{
    admission::Token,
    errors::{self, ServiceError},
    store::{
        LeaderboardPosition, ListedMatch, LogId, NameKeys, Player, PlayerId, PlayerKey, Record,
        RecordLookup,
    },
};

/// The most names that a leaderboard can be limited to.
const MAX_LEADERBOARD_NAMES: usize = 1000;
/// The hex digits in a whole match id.
const ID_DIGITS: usize = 32;
/// The fewest digits that a match id can be shortened to.
const MIN_ID_DIGITS: usize = 4;

/// A finished match, and the seat from which its reader sees it.
pub(crate) struct MatchView {
    pub(crate) listed: ListedMatch,
    pub(crate) seat: Seat,
}

impl MatchView {
    /// A reader who played in the match sees it from their own seat, and anyone else from seat one.
    fn new(listed: ListedMatch, reader: Option<PlayerId>) -> Self {
        let had_seat_two = reader.is_some() && listed.summary.player(Seat::Two) == reader;
        let seat = if had_seat_two { Seat::Two } else { Seat::One };
        Self { listed, seat }
    }
}

/// A round of a replay, as its reader sees it.
pub(crate) struct PlayedRound {
    pub(crate) yours: Throw,
    pub(crate) theirs: Throw,
    /// The score after this round. The number of rounds in it is therefore this round's number.
    pub(crate) score: Score,
}

/// A line of the leaderboard.
pub(crate) struct RankedPlayer {
    pub(crate) rank: u64,
    pub(crate) player: Player,
}

impl Accounts {
    /// The account called `name`, or if that is blank, the caller's own.
    pub(crate) async fn named_or_own(
        &self,
        name: &str,
        token: Option<&Token>,
    ) -> Result<Player, ServiceError> {
        let name = name.trim();
        if name.is_empty() {
            return self.signed_in(token).await;
        }
        let Some(keys) = names::keys_of_sought(name, &self.config) else {
            return Err(errors::unknown_player(name));
        };
        match self.replica.store.player(PlayerKey::Name(keys)).await? {
            Some(player) if !player.is_banned => Ok(player),
            _ => Err(errors::unknown_player(name)),
        }
    }

    /// A page of the caller's matches, newest first. A damaged record is left out.
    pub(crate) async fn history(
        &self,
        token: Option<&Token>,
        page: PageRequest<'_>,
    ) -> Result<Page<MatchView>, ServiceError> {
        let size = List::History.page_size(page.size);
        let below = match List::History.place(page.token)? {
            Some([last_number]) => last_number as i64,
            None => i64::MAX,
        };
        let reader = self.signed_in(token).await?.id;
        let rows = self.replica.store.history(reader, below, size + 1).await?;
        let rows = Page::cut(rows, size, |last| List::History.token([last.number as u64]));

        let mut matches = Vec::new();
        for row in rows.items {
            if let Ok(listed) = row.listed {
                matches.push(MatchView::new(listed, Some(reader)));
            }
        }
        Ok(Page {
            items: matches,
            next_token: rows.next_token,
        })
    }

    /// A page of the rated accounts, best first. Unless `only_names` is empty, only the accounts
    /// with those names are ranked.
    pub(crate) async fn leaderboard(
        &self,
        only_names: &[String],
        page: PageRequest<'_>,
    ) -> Result<Page<RankedPlayer>, ServiceError> {
        let size = List::Leaderboard.page_size(page.size);
        let (mut rank, below) = read_leaderboard_token(page.token)?;
        if only_names.len() > MAX_LEADERBOARD_NAMES {
            let cause = format!("there may be at most {MAX_LEADERBOARD_NAMES}");
            return Err(errors::invalid("names", cause));
        }
        let among = self.keys_of_all(only_names).await;
        if among.is_empty() && !only_names.is_empty() {
            return Ok(Page::cut(Vec::new(), size, leaderboard_token));
        }

        let mut lines = Vec::new();
        for player in self.replica.store.leaders(below, &among, size + 1).await? {
            rank = rank.saturating_add(1);
            lines.push(RankedPlayer { rank, player });
        }
        Ok(Page::cut(lines, size, leaderboard_token))
    }

    /// The keys of those `sought` names that anyone could have. Other calls run after every few.
    async fn keys_of_all(&self, sought: &[String]) -> Vec<NameKeys> {
        const NAMES_PER_SLICE: usize = 4;
        let mut keys = Vec::new();
        for slice in sought.chunks(NAMES_PER_SLICE) {
            for name in slice {
                keys.extend(names::keys_of_sought(name, &self.config));
            }
            yield_now().await;
        }
        keys
    }

    /// A finished match, and a page of its rounds. A match that has no record, such as one between
    /// guests, is looked for with `from_log`.
    pub(crate) async fn replay<FromLog>(
        &self,
        typed_id: &str,
        token: Option<&Token>,
        page: PageRequest<'_>,
        from_log: impl FnOnce(LogId) -> FromLog,
    ) -> Result<(MatchView, Page<PlayedRound>), ServiceError>
    where
        FromLog: Future<Output = Result<Option<(ListedMatch, Record)>, ServiceError>>,
    {
        let size = List::Rounds.page_size(page.size);
        let [rounds_seen] = List::Rounds.place(page.token)?.unwrap_or([0]);
        let reader = match token {
            Some(_) => Some(self.signed_in(token).await?.id),
            None => None,
        };
        let id = self.complete_id(typed_id.trim(), reader).await?;
        Span::current().record("match_id", field::display(id));

        let (listed, record) = match self.replica.store.record(id, reader).await? {
            RecordLookup::Found(listed, record) => (*listed, record),
            RecordLookup::Damaged => return Err(errors::damaged_match()),
            RecordLookup::Missing => match from_log(id).await? {
                Some(found) => found,
                None => return Err(errors::unknown_match(typed_id)),
            },
        };
        let view = MatchView::new(listed, reader);
        let rounds = page_of_rounds(&record, view.seat, rounds_seen, size);
        Ok((view, rounds))
    }

    /// Turns a match id that may be shortened into a whole one.
    ///
    /// A shortened id is looked for only among the reader's own matches. A match's id is all that
    /// keeps its replay private, and a few digits of a stranger's could be guessed.
    async fn complete_id(
        &self,
        typed: &str,
        reader: Option<PlayerId>,
    ) -> Result<LogId, ServiceError> {
        let Some(ids) = ids_beginning_with(typed) else {
            let rule = format!(
                "it must be {ID_DIGITS} hex digits, or the first {MIN_ID_DIGITS} or more for your own match"
            );
            return Err(errors::invalid("match_id", rule));
        };
        if typed.len() == ID_DIGITS {
            return Ok(*ids.start());
        }
        let Some(reader) = reader else {
            return Err(errors::unknown_match(typed));
        };
        // Two matches are enough to show that the id is ambiguous.
        let candidates = self.replica.store.matches_within(reader, ids, 2).await?;
        match candidates[..] {
            [] => Err(errors::unknown_match(typed)),
            [id] => Ok(id),
            _ => Err(errors::invalid(
                "match_id",
                "several of your matches begin like this; give more of it",
            )),
        }
    }
}

/// The range of the match ids that begin with `prefix`. Returns `None` if the prefix is too short,
/// too long, or not hex.
fn ids_beginning_with(prefix: &str) -> Option<RangeInclusive<LogId>> {
    let has_allowed_length = (MIN_ID_DIGITS..=ID_DIGITS).contains(&prefix.len());
    if !has_allowed_length || !prefix.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return None;
    }
    let missing_digits = ID_DIGITS - prefix.len();
    let first = prefix.to_owned() + &"0".repeat(missing_digits);
    let last = prefix.to_owned() + &"f".repeat(missing_digits);
    let first = LogId(const_hex::decode_to_array(first).ok()?);
    let last = LogId(const_hex::decode_to_array(last).ok()?);
    Some(first..=last)
}

/// The page token for the leaderboard's page after the line `last`. It holds that line's rank as
/// well as its rating and account id, so that the next page need not count the accounts above it.
fn leaderboard_token(last: &RankedPlayer) -> String {
    let rating = last.player.ranked_by.unwrap_or_default();
    List::Leaderboard.token([last.rank, rating.to_bits(), last.player.id as u64])
}

/// Decodes a leaderboard's page token into the rank and the position of the line that the previous
/// page ended with. For the first page, those are rank 0 and the top.
fn read_leaderboard_token(token: &str) -> Result<(u64, LeaderboardPosition), ServiceError> {
    let Some([rank, rating_bits, id]) = List::Leaderboard.place(token)? else {
        return Ok((0, LeaderboardPosition::TOP));
    };
    let position = LeaderboardPosition {
        rating: f64::from_bits(rating_bits),
        id: id as PlayerId,
    };
    Ok((rank, position))
}

/// The `size` rounds that follow the first `rounds_seen`, as `seat` saw them. A record holds no
/// scores, so the score is counted up from the first round.
fn page_of_rounds(record: &Record, seat: Seat, rounds_seen: u64, size: u32) -> Page<PlayedRound> {
    let mut score = Score::default();
    let mut rounds = Vec::new();
    for [yours, theirs] in record.throws_for(seat) {
        score = score.after(yours.against(theirs));
        if u64::from(score.rounds()) > rounds_seen {
            rounds.push(PlayedRound {
                yours,
                theirs,
                score,
            });
        }
        if rounds.len() > size as usize {
            break;
        }
    }
    Page::cut(rounds, size, |last| {
        List::Rounds.token([last.score.rounds().into()])
    })
}
