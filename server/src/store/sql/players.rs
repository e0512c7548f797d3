//! Writing accounts, records and ratings.

use rps_core::{Outcome, game::Seat};
use skillratings::{
    Outcomes,
    glicko2::{Glicko2Config, Glicko2Rating, glicko2},
};
use sqlx::{query, query_as, query_scalar};

use super::{Connection, from_json, records::rating, to_json};
use crate::store::{NewPlayer, PlayerId, Record, Tally, TokenHash};

/// Few enough that other writes hardly wait.
const RESULTS_PER_PURGE: i64 = 500;

pub(super) async fn add(connection: &mut Connection, player: &NewPlayer) -> sqlx::Result<()> {
    let row = query("INSERT INTO players (id, name, spelling, likeness, token_hash) VALUES ($1, $2, $3, $4, $5)");
    let row = row.bind(player.id).bind(&player.name).bind(&player.keys.spelling[..]).bind(&player.keys.likeness[..]);
    row.bind(&player.token[..]).execute(connection).await.map(drop)
}

pub(super) async fn replace_token(connection: &mut Connection, old: &TokenHash, new: &TokenHash) -> sqlx::Result<bool> {
    let change = query("UPDATE players SET token_hash = $2 WHERE token_hash = $1").bind(&old[..]).bind(&new[..]);
    Ok(change.execute(connection).await?.rows_affected() == 1)
}

pub(super) async fn blank(connection: &mut Connection, id: PlayerId) -> sqlx::Result<()> {
    let change = query(
        "UPDATE players SET name = NULL, spelling = NULL, likeness = NULL, token_hash = NULL,
             rating = NULL, deviation = NULL, volatility = NULL, tally = '{}'
         WHERE id = $1",
    );
    change.bind(id).execute(connection).await.map(drop)
}

/// A record stays for as long as either of its players has an account.
pub(super) async fn purge(connection: &mut Connection, id: PlayerId) -> sqlx::Result<()> {
    let oldest = query_scalar("SELECT min(number) FROM results WHERE player = $1").bind(id);
    let Some::<i64>(oldest) = oldest.fetch_one(&mut *connection).await? else {
        return query("DELETE FROM players WHERE id = $1").bind(id).execute(connection).await.map(drop);
    };
    let statements = [
        "DELETE FROM records WHERE id IN (SELECT match_id FROM results WHERE player = $1 AND number < $2)
         AND NOT EXISTS (SELECT 1 FROM players WHERE players.id IN (player_one, player_two) AND name IS NOT NULL)",
        "DELETE FROM results WHERE player = $1 AND number < $2",
    ];
    for sql in statements {
        query(sql).bind(id).bind(oldest + RESULTS_PER_PURGE).execute(&mut *connection).await?;
    }
    Ok(())
}

/// A player's row, locked until the transaction ends.
struct Locked {
    id: PlayerId,
    seat: Seat,
    result_number: i64,
    rating: Option<Glicko2Rating>,
    tally: Tally,
}

/// None if the account has been deleted.
async fn lock(connection: &mut Connection, id: PlayerId, seat: Seat) -> sqlx::Result<Option<Locked>> {
    let row = query_as(
        "UPDATE players SET results = results + 1 WHERE id = $1 AND name IS NOT NULL
         RETURNING results, rating, deviation, volatility, tally",
    );
    let row: Option<(_, _, _, _, String)> = row.bind(id).fetch_all(connection).await?.pop();
    let Some((result_number, value, deviation, volatility, tally)) = row else { return Ok(None) };
    Ok(Some(Locked {
        id,
        seat,
        result_number,
        rating: rating(value, deviation, volatility),
        tally: from_json(&tally)?,
    }))
}

pub(super) async fn add_record(connection: &mut Connection, record: &Record) -> sqlx::Result<()> {
    let summary = &record.summary;
    let mut seats = [Seat::One, Seat::Two];
    // Always in one order, or two matches of the same pair could each wait for the other.
    seats.sort_by_key(|&seat| summary.player(seat));
    let mut players = Vec::new();
    for seat in seats {
        if let Some(id) = summary.player(seat) {
            players.extend(lock(connection, id, seat).await?);
        }
    }
    if players.is_empty() {
        return Ok(());
    }
    let letters: String = record.throws.iter().flatten().map(|throw| throw.letter()).collect();
    let row = query("INSERT INTO records (id, player_one, player_two, summary, throws) VALUES ($1, $2, $3, $4, $5)");
    let row = row.bind(&record.id.0[..]).bind(summary.player(Seat::One)).bind(summary.player(Seat::Two));
    row.bind(to_json(summary)).bind(letters).execute(&mut *connection).await?;
    let new_ratings = match &players[..] {
        [first, second] if summary.may_be_rated() => {
            rate(first.rating, second.rating, summary.ending_for(first.seat).outcome).map(Some)
        }
        _ => [None; 2],
    };
    for (player, new_rating) in players.into_iter().zip(new_ratings) {
        add_result(connection, record, player, new_rating).await?;
    }
    Ok(())
}

/// Each match is a rating period of its own.
fn rate(first: Option<Glicko2Rating>, second: Option<Glicko2Rating>, for_first: Outcome) -> [Glicko2Rating; 2] {
    let outcome = match for_first {
        Outcome::Win => Outcomes::WIN,
        Outcome::Loss => Outcomes::LOSS,
        Outcome::Draw => Outcomes::DRAW,
    };
    glicko2(&first.unwrap_or_default(), &second.unwrap_or_default(), &outcome, &Glicko2Config::new()).into()
}

async fn add_result(
    connection: &mut Connection,
    record: &Record,
    mut player: Locked,
    new_rating: Option<Glicko2Rating>,
) -> sqlx::Result<()> {
    let row = query(
        "INSERT INTO results (player, number, match_id, rating_before, rating_after) VALUES ($1, $2, $3, $4, $5)",
    );
    let row = row.bind(player.id).bind(player.result_number).bind(&record.id.0[..]);
    let before = new_rating.map(|_| player.rating.unwrap_or_default().rating);
    row.bind(before).bind(new_rating.map(|new| new.rating)).execute(&mut *connection).await?;

    player.tally.add(record, player.seat);
    player.tally.rated_matches += u64::from(new_rating.is_some());
    let now = new_rating.or(player.rating);
    let row = query("UPDATE players SET rating = $2, deviation = $3, volatility = $4, tally = $5 WHERE id = $1");
    let row = row.bind(player.id).bind(now.map(|now| now.rating)).bind(now.map(|now| now.deviation));
    row.bind(now.map(|now| now.volatility)).bind(to_json(&player.tally)).execute(connection).await.map(drop)
}
