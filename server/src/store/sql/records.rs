//! Reading accounts and their records.

use std::ops::RangeInclusive;

use rps_core::Throw;
use skillratings::glicko2::Glicko2Rating;
use sqlx::query_as;

use super::{Backend, from_json, match_id};
use crate::store::{
    Listed, MatchId, NewPlayer, Player, PlayerId, PlayerKey, Record, Records, StoreError, Stored, TokenHash, Write,
};

macro_rules! select_players {
    ($rest:literal) => {
        query_as(concat!("SELECT id, name, signed_up, rating, deviation, volatility, tally FROM players ", $rest))
    };
}

/// With one more column first. `$tables` has `records` and `results`.
macro_rules! select_records {
    ($column:literal, $tables:literal, $rest:literal) => {
        query_as(concat!(
            "SELECT ",
            $column,
            ", records.id, finished, summary, one.name, two.name, rating_before, rating_after FROM ",
            $tables,
            " LEFT JOIN players one ON one.id = player_one LEFT JOIN players two ON two.id = player_two ",
            $rest
        ))
    };
}

type PlayerRow = (PlayerId, String, i64, Option<f64>, Option<f64>, Option<f64>, String);
type RecordRow<T> = (T, Vec<u8>, i64, String, Option<String>, Option<String>, Option<f64>, Option<f64>);

pub(super) fn rating(rating: Option<f64>, deviation: Option<f64>, volatility: Option<f64>) -> Option<Glicko2Rating> {
    Some(Glicko2Rating { rating: rating?, deviation: deviation?, volatility: volatility? })
}

fn player((id, name, signed_up_unix_millis, value, deviation, volatility, tally): PlayerRow) -> Stored<Player> {
    Ok(Player {
        id,
        name,
        signed_up_unix_millis,
        rating: rating(value, deviation, volatility),
        tally: from_json(&tally)?,
    })
}

fn listed<T>((column, id, finished, summary, one, two, before, after): RecordRow<T>) -> Stored<(T, Listed)> {
    let listed = Listed {
        id: match_id(id)?,
        summary: from_json(&summary)?,
        finished_unix_millis: Some(finished),
        account_names: [one, two],
        rating_change: before.zip(after).map(Into::into),
    };
    Ok((column, listed))
}

fn throws(letters: &str) -> Option<Vec<[Throw; 2]>> {
    let throw = |letter: Option<&u8>| Throw::from_letter(char::from(*letter?));
    letters.as_bytes().chunks(2).map(|round| Some([throw(round.first())?, throw(round.get(1))?])).collect()
}

#[tonic::async_trait]
impl Records for Backend {
    async fn add_player(&self, player: NewPlayer) -> Stored<bool> {
        self.write(Write::AddPlayer(player)).await
    }

    async fn player(&self, key: PlayerKey) -> Stored<Option<Player>> {
        let found = match &key {
            PlayerKey::Id(id) => select_players!("WHERE id = $1 AND name IS NOT NULL").bind(id),
            PlayerKey::Token(token) => select_players!("WHERE token_hash = $1").bind(&token[..]),
            PlayerKey::Name(keys) => select_players!("WHERE spelling = $1 OR likeness = $2 ORDER BY spelling = $1")
                .bind(&keys.spelling[..])
                .bind(&keys.likeness[..]),
        };
        self.rows(found).await?.pop().map(player).transpose()
    }

    async fn replace_token(&self, old: TokenHash, new: TokenHash) -> Stored<bool> {
        self.write(Write::ReplaceToken { old, new }).await
    }

    async fn delete_player(&self, id: PlayerId) -> Stored<()> {
        self.write(Write::DeletePlayer(id)).await.map(drop)
    }

    async fn purge(&self) -> Stored<bool> {
        let deleted = self.rows(query_as("SELECT id FROM players WHERE name IS NULL LIMIT 1")).await?;
        let Some(&(id,)) = deleted.first() else { return Ok(false) };
        self.write(Write::Purge(id)).await.map(|_| true)
    }

    async fn add_record(&self, record: Record) -> Stored<bool> {
        self.write(Write::AddRecord(record)).await
    }

    async fn history(&self, player: PlayerId, below: i64, limit: u32) -> Stored<Vec<(i64, Listed)>> {
        let page = select_records!(
            "number",
            "(SELECT * FROM results WHERE player = $1 AND number < $2 ORDER BY number DESC LIMIT $3) AS page
             JOIN records ON records.id = match_id",
            "ORDER BY number DESC"
        );
        self.rows(page.bind(player).bind(below).bind(i64::from(limit))).await?.into_iter().map(listed).collect()
    }

    async fn matches_within(&self, player: PlayerId, ids: RangeInclusive<MatchId>, limit: u32) -> Stored<Vec<MatchId>> {
        let found = query_as(
            "SELECT match_id FROM results WHERE player = $1 AND match_id BETWEEN $2 AND $3 ORDER BY match_id LIMIT $4",
        );
        let found = found.bind(player).bind(&ids.start().0[..]).bind(&ids.end().0[..]).bind(i64::from(limit));
        self.rows(found).await?.into_iter().map(|(id,)| match_id(id)).collect()
    }

    async fn record(&self, id: MatchId, reader: Option<PlayerId>) -> Stored<Option<(Listed, Record)>> {
        let found = select_records!(
            "throws",
            "records LEFT JOIN results ON player = $2 AND match_id = records.id",
            "WHERE records.id = $1"
        );
        let Some(row) = self.rows(found.bind(&id.0[..]).bind(reader)).await?.pop() else { return Ok(None) };
        let (letters, listed): (String, _) = listed(row)?;
        let throws = throws(&letters).ok_or_else(|| StoreError("a stored record is damaged".into()))?;
        let record = Record { id, summary: listed.summary.clone(), throws };
        Ok(Some((listed, record)))
    }

    async fn leaders(&self, (rating, id): (f64, PlayerId), limit: u32) -> Stored<Vec<Player>> {
        let page = select_players!(
            "WHERE rating IS NOT NULL AND (rating, id) < ($1, $2) ORDER BY rating DESC, id DESC LIMIT $3"
        );
        self.rows(page.bind(rating).bind(id).bind(i64::from(limit))).await?.into_iter().map(player).collect()
    }
}
