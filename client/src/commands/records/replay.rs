//! `rps replay`.

use clap::Args;
use rps_core::Outcome;
use rps_proto::{build, v1};
use serde_json::{Value, json};

use super::{Paging, history, lower_case, matches};
use crate::{
    connection::{Connection, Target},
    console,
    failure::Failure,
    game::wording,
};

/// No server allows a longer match.
const MOST_ROUNDS: u32 = 10_000_000;

#[derive(Args)]
#[command(after_help = "Examples:\n  rps replay\n  rps replay 3fa85f64 --json")]
pub(crate) struct Arguments {
    /// A match's id, or its beginning as `rps history` shows it [default: your latest]
    #[arg(value_name = "MATCH")]
    id: Option<String>,

    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub(crate) async fn run(arguments: Arguments, target: &Target) -> Result<(), Failure> {
    let (summary, rounds) = fetch(&super::connect_and_warn(target).await?, arguments.id).await?;
    if !arguments.json {
        return super::print(lines(&summary, &rounds)?, "");
    }
    console::json_line(&json!({"match": matches::json(&summary), "rounds": Vec::from_iter(rounds.iter().map(json))}))
}

pub(crate) async fn page(id: Option<String>, target: &Target) -> Result<Vec<String>, Failure> {
    let (summary, rounds) = fetch(&super::connect(target).await?, id).await?;
    lines(&summary, &rounds)
}

async fn fetch(connection: &Connection, id: Option<String>) -> Result<(v1::MatchSummary, Vec<v1::Round>), Failure> {
    let id = match id {
        Some(id) => id,
        None => {
            let latest = history::fetch(connection, &Paging::first(1)).await?.0.pop();
            latest.ok_or_else(|| Failure::Failed("you have no recorded match yet".into()))?.match_id
        }
    };
    let summary = std::cell::OnceCell::new();
    let page = async |size, token| {
        let request = build(|request: &mut v1::GetReplayRequest| {
            (request.match_id, request.page_size, request.page_token) = (id.clone(), size, token);
        });
        let page = connection.game().get_replay(request).await?.into_inner();
        _ = summary.set(page.r#match);
        Ok((page.rounds, page.next_page_token))
    };
    let (rounds, _) = Paging::first(MOST_ROUNDS).gather(connection, page).await?;
    Ok((summary.into_inner().flatten().ok_or_else(|| Failure::bad_answer("the replay has no match"))?, rounds))
}

fn lines(summary: &v1::MatchSummary, rounds: &[v1::Round]) -> Result<Vec<String>, Failure> {
    let (player, opponent) = (matches::label(&summary.player), matches::label(&summary.opponent));
    let when = summary.finish_time.map(|time| format!(", {}", matches::age(time))).unwrap_or_default();
    let mut lines =
        vec![format!("{}, {player} against {opponent}{when}.", wording::title(v1::Variant::read(summary.variant)?))];
    for round in rounds {
        let (yours, theirs) = (v1::Throw::read(round.yours)?, v1::Throw::read(round.theirs)?);
        let winner = if yours.against(theirs) == Outcome::Win { &player } else { &opponent };
        let verdict =
            wording::explanation(yours, theirs).map_or("A draw".into(), |why| format!("{why}: {winner} wins"));
        lines.push(wording::round(round.number, [yours, theirs], &verdict, round.score.unwrap_or_default().into()));
    }
    let finished = summary.finished.unwrap_or_default();
    let score = wording::score(finished.score.unwrap_or_default().into());
    lines.push(format!("{player} {}, {score}.", matches::verdict(finished)));
    lines.extend(summary.rating_change.map(|change| format!("Rating: {}.", matches::rating_change(change))));
    Ok(lines)
}

fn json(round: &v1::Round) -> Value {
    json!({
        "number": round.number,
        "yours": lower_case(round.yours().as_str_name(), "THROW_"),
        "theirs": lower_case(round.theirs().as_str_name(), "THROW_"),
        "outcome": lower_case(round.outcome().as_str_name(), "OUTCOME_"),
        "score": matches::score_json(round.score),
    })
}
