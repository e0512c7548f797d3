//! The statements that write accounts, records and ratings. Each runs in its caller's transaction.
//!
//! A finished match has one row in `records`, and one row in `results` for each account that played
//! in it. An account's rating and totals are columns of its row in `players`.

use rps_core::game::Seat;
use sqlx::{query, query_as, query_scalar};

use super::{Connection, Text, from_json, records::read_rating, to_json};
use crate::{
    admission::TokenHash,
    ratings::{self, Rating},
    store::{NewPlayer, PlayerId, Record, Summary, Totals, damage::Damaged},
};

/// How many matches one call of [`purge`] deletes. They are few enough that other writes hardly
/// wait, even if each match is a long one.
const RESULTS_PER_PURGE: i64 = 32;

pub(super) async fn add(connection: &mut Connection, player: &NewPlayer) -> sqlx::Result<()> {
    query("INSERT INTO players (id, name, spelling, likeness, token_hash) VALUES ($1, $2, $3, $4, $5)")
        .bind(player.id)
        .bind(&player.name)
        .bind(&player.keys.spelling[..])
        .bind(&player.keys.likeness[..])
        .bind(&player.token[..])
        .execute(connection)
        .await?;
    Ok(())
}

/// Replaces the hash of an account's token. Returns false if no account has the old token.
pub(super) async fn replace_token(
    connection: &mut Connection,
    old: &TokenHash,
    new: &TokenHash,
) -> sqlx::Result<bool> {
    let updated = query("UPDATE players SET token_hash = $2 WHERE token_hash = $1")
        .bind(&old[..])
        .bind(&new[..])
        .execute(connection)
        .await?;
    Ok(updated.rows_affected() == 1)
}

/// Deletes an account by clearing the name, token, rating and totals in its row. [`purge`] later
/// finds the row by its missing name, and deletes the account's history and then the row.
pub(super) async fn blank(connection: &mut Connection, id: PlayerId) -> sqlx::Result<()> {
    query(
        "UPDATE players SET name = NULL, spelling = NULL, likeness = NULL, token_hash = NULL,
             rating = NULL, deviation = NULL, volatility = NULL, tally = '{}'
         WHERE id = $1",
    )
    .bind(id)
    .execute(connection)
    .await?;
    Ok(())
}

/// Deletes the oldest few matches from a deleted account's history in `results`, or the account's
/// row once none is left. Each match's record is deleted too, unless the opponent still has an
/// account.
pub(super) async fn purge(connection: &mut Connection, id: PlayerId) -> sqlx::Result<()> {
    // The outer SELECT always gives one row, which is NULL if the account has no results.
    let oldest: Option<i64> = query_scalar(
        "SELECT (SELECT number FROM results WHERE player = $1 ORDER BY number LIMIT 1)",
    )
    .bind(id)
    .fetch_one(&mut *connection)
    .await?;
    let Some(oldest) = oldest else {
        query("DELETE FROM players WHERE id = $1")
            .bind(id)
            .execute(connection)
            .await?;
        return Ok(());
    };

    let first_kept = oldest.saturating_add(RESULTS_PER_PURGE);
    query(
        "DELETE FROM records WHERE id IN (SELECT match_id FROM results WHERE player = $1 AND number < $2)
         AND NOT EXISTS (SELECT 1 FROM players WHERE players.id IN (player_one, player_two) AND name IS NOT NULL)",
    )
    .bind(id)
    .bind(first_kept)
    .execute(&mut *connection)
    .await?;
    query("DELETE FROM results WHERE player = $1 AND number < $2")
        .bind(id)
        .bind(first_kept)
        .execute(connection)
        .await?;
    Ok(())
}

/// An account that played in the match being recorded. Its row is locked until the transaction
/// ends, so no other match can change its rating or totals meanwhile.
struct LockedAccount {
    id: PlayerId,
    seat: Seat,
    /// The number that the match gets in this account's history.
    result_number: i64,
    rating: Option<Rating>,
    totals: Result<Totals, Damaged>,
}

/// Stores a finished match, and adds it to the history, totals and rating of each of its accounts.
/// Nothing is stored if all of those accounts have been deleted.
pub(super) async fn add_record(connection: &mut Connection, record: &Record) -> sqlx::Result<()> {
    let accounts = lock_accounts(connection, &record.summary).await?;
    if accounts.is_empty() {
        return Ok(());
    }
    insert_record(connection, record).await?;

    let mut new_ratings = None;
    if let [first, second] = &accounts[..]
        && !record.summary.unrated
    {
        let ending = record.summary.ending_for(first.seat);
        new_ratings = ratings::after(ending, [first.rating, second.rating]);
    }
    for (index, account) in accounts.into_iter().enumerate() {
        let new_rating = new_ratings.map(|ratings| ratings[index]);
        insert_result(connection, record, &account, new_rating).await?;
        update_account(connection, record, account, new_rating).await?;
    }
    Ok(())
}

/// Locks the accounts that played in a match, apart from any that has been deleted since.
async fn lock_accounts(
    connection: &mut Connection,
    summary: &Summary,
) -> sqlx::Result<Vec<LockedAccount>> {
    // Rows are locked in the order of their ids. Otherwise two matches between the same accounts
    // could each lock one row, and deadlock over the other.
    let mut seats = [Seat::One, Seat::Two];
    seats.sort_by_key(|&seat| summary.player(seat));

    let mut accounts = Vec::new();
    for seat in seats {
        if let Some(id) = summary.player(seat)
            && let Some(account) = lock_account(connection, id, seat).await?
        {
            accounts.push(account);
        }
    }
    Ok(accounts)
}

/// Takes the next number in an account's history, which locks the account's row. Returns `None` if
/// the account has been deleted.
async fn lock_account(
    connection: &mut Connection,
    id: PlayerId,
    seat: Seat,
) -> sqlx::Result<Option<LockedAccount>> {
    type Row = (i64, Option<f64>, Option<f64>, Option<f64>, Text);
    let mut rows: Vec<Row> = query_as(
        "UPDATE players SET results = results + 1 WHERE id = $1 AND name IS NOT NULL
         RETURNING results, rating, deviation, volatility, tally",
    )
    .bind(id)
    .fetch_all(connection)
    .await?;
    let Some((result_number, rating, deviation, volatility, totals)) = rows.pop() else {
        return Ok(None);
    };
    Ok(Some(LockedAccount {
        id,
        seat,
        result_number,
        rating: read_rating(id, rating, deviation, volatility),
        totals: from_json(&totals, "players", id),
    }))
}

/// Writes a match's row in `records`. Each round is stored as two letters, seat one's first.
async fn insert_record(connection: &mut Connection, record: &Record) -> sqlx::Result<()> {
    let mut letters = String::new();
    for [one, two] in &record.throws {
        letters.push(one.letter());
        letters.push(two.letter());
    }
    query("INSERT INTO records (id, player_one, player_two, summary, throws) VALUES ($1, $2, $3, $4, $5)")
        .bind(&record.id.0[..])
        .bind(record.summary.player(Seat::One))
        .bind(record.summary.player(Seat::Two))
        .bind(to_json(&record.summary))
        .bind(letters)
        .execute(connection)
        .await?;
    Ok(())
}

/// Adds a match to an account's history. `new_rating` is `None` if the match is not rated.
async fn insert_result(
    connection: &mut Connection,
    record: &Record,
    account: &LockedAccount,
    new_rating: Option<Rating>,
) -> sqlx::Result<()> {
    let old_rating = account.rating.unwrap_or_default();
    let rating_before = new_rating.is_some().then_some(old_rating.rating);
    let rating_after = new_rating.map(|new| new.rating);
    query("INSERT INTO results (player, number, match_id, rating_before, rating_after) VALUES ($1, $2, $3, $4, $5)")
        .bind(account.id)
        .bind(account.result_number)
        .bind(&record.id.0[..])
        .bind(rating_before)
        .bind(rating_after)
        .execute(connection)
        .await?;
    Ok(())
}

/// Adds a match to an account's totals, and stores `new_rating` if the match is rated.
async fn update_account(
    connection: &mut Connection,
    record: &Record,
    account: LockedAccount,
    new_rating: Option<Rating>,
) -> sqlx::Result<()> {
    let new_totals = match account.totals {
        Ok(mut totals) => {
            totals.add(record, account.seat);
            if new_rating.is_some() {
                totals.rated_matches += 1;
            }
            Some(to_json(&totals))
        }
        // Totals that cannot be read are left as they are, so that an operator can repair them.
        Err(Damaged) => None,
    };
    let rating = new_rating.or(account.rating);
    query("UPDATE players SET rating = $2, deviation = $3, volatility = $4, tally = coalesce($5, tally) WHERE id = $1")
        .bind(account.id)
        .bind(rating.map(|rating| rating.rating))
        .bind(rating.map(|rating| rating.deviation))
        .bind(rating.map(|rating| rating.volatility))
        .bind(new_totals)
        .execute(connection)
        .await?;
    Ok(())
}
