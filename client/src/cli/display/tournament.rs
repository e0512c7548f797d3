//! A tournament in words, as JSON and as a table for a spreadsheet.

use std::{fs, io, path::Path};

use rps_core::game::Score;
use rps_proto::v1::{Decision, Entrant, Pairing, TournamentPhase, TournamentState};
use serde_json::{Value, json};

use super::wording;
use crate::cli::console::{Failure, counted};

pub(crate) fn title(state: &TournamentState) -> &str {
    if state.title.is_empty() {
        "Tournament"
    } else {
        &state.title
    }
}

/// The name of a stage, counted from 1, in a knock-out of so many `stages`.
pub(crate) fn stage_name(stage: u32, stages: u32) -> String {
    match stages.saturating_sub(stage) {
        0 => "Final".into(),
        1 => "Semi-finals".into(),
        2 => "Quarter-finals".into(),
        // Each later stage doubles the number of players in this one. The count of stages comes
        // from the server, so it is capped to keep the shift from overflowing.
        later_stages => format!("Round of {}", 2u64 << later_stages.min(32)),
    }
}

/// How many players have joined a tournament, such as "3 players", or "3 of 8 players" if it starts
/// at a set number.
pub(crate) fn head_count(state: &TournamentState) -> String {
    let joined = state.entrants.len() as u64;
    match state.players {
        0 => counted(joined, "player"),
        wanted => format!("{joined} of {wanted} players"),
    }
}

/// The player whom `name` faces in a pairing. It is empty while that player is not known.
fn opponent_of<'a>(name: &str, pairing: &'a Pairing) -> &'a str {
    if pairing.player_one == name {
        &pairing.player_two
    } else {
        &pairing.player_one
    }
}

/// The result of a pairing as a sentence, once it has been decided.
pub(crate) fn result(pairing: &Pairing, stages: u32) -> Option<String> {
    let winner = &pairing.winner;
    if winner.is_empty() {
        return None;
    }
    let loser = opponent_of(winner, pairing);
    let how = match pairing.decision() {
        Decision::Bye => "has a bye".into(),
        Decision::Walkover => format!("beats {loser} by a walkover"),
        Decision::TimedOut => format!("beats {loser}, whose time ran out"),
        Decision::Lot => format!("beats {loser} by lot"),
        _ => {
            let score = pairing.score.unwrap_or_default();
            let higher = score.wins.max(score.losses);
            let lower = score.wins.min(score.losses);
            format!("beats {loser}, {higher} to {lower}")
        }
    };
    let stage = stage_name(pairing.stage, stages);
    Some(format!("{stage}: {winner} {how}."))
}

/// Returns a sentence that tells an entrant where they stand, from `own`, their private view of the
/// tournament. A place of 0 means that they have no final place yet.
pub(crate) fn own_status(own: &TournamentState) -> Option<String> {
    let entrant = own.entrants.first()?;
    if entrant.withdrawn {
        return Some("You are no longer in this tournament.".into());
    }
    match entrant.place {
        0 => {}
        1 => return Some("You are the champion!".into()),
        place => return Some(format!("You finish in place {place}.")),
    }
    let name = &entrant.name;
    match own.phase() {
        TournamentPhase::Open => Some(format!("You are in, as {name}. Waiting for the start...")),
        TournamentPhase::Finished => None,
        _ => Some(match next_opponent(name, own) {
            Some(opponent) => format!("Next you play {opponent}. Get ready!"),
            None => "You are through. Your next opponent is still playing.".into(),
        }),
    }
}

/// The opponent in the first undecided pairing of the entrant `name`, if that opponent is known
/// yet. `own` is the entrant's private view of the tournament, which has only their pairings.
fn next_opponent<'a>(name: &str, own: &'a TournamentState) -> Option<&'a str> {
    let undecided = own.pairings.iter().find(|it| it.winner.is_empty())?;
    non_empty(opponent_of(name, undecided))
}

/// A sentence for each of the first three places of a finished tournament.
pub(crate) fn podium(state: &TournamentState) -> Vec<String> {
    if state.winner.is_empty() {
        return vec!["The tournament ended with no champion.".into()];
    }
    let mut lines = vec![format!("{} is the champion!", state.winner)];
    for (place, label) in [(2, "Second"), (3, "Third")] {
        let mut names = Vec::new();
        for entrant in &state.entrants {
            if entrant.place == place {
                names.push(entrant.name.as_str());
            }
        }
        if !names.is_empty() {
            lines.push(format!("{label}: {}.", names.join(" and ")));
        }
    }
    lines
}

/// The line that `--json` prints for a state. `address` is where others reach the server.
pub(crate) fn json(state: &TournamentState, address: &str) -> Value {
    let entrants: Vec<Value> = state.entrants.iter().map(entrant_json).collect();
    let pairings: Vec<Value> = state.pairings.iter().map(pairing_json).collect();
    json!({
        "event": "tournament",
        "code": state.code,
        "address": address,
        "title": state.title,
        "phase": wording::lower_case(state.phase().as_str_name(), "TOURNAMENT_PHASE_"),
        "winner": non_empty(&state.winner),
        "entrants": entrants,
        "pairings": pairings,
    })
}

fn entrant_json(entrant: &Entrant) -> Value {
    json!({
        "name": entrant.name,
        "place": place_of(entrant),
        "withdrawn": entrant.withdrawn,
    })
}

fn pairing_json(pairing: &Pairing) -> Value {
    json!({
        "stage": pairing.stage,
        "player_one": non_empty(&pairing.player_one),
        "player_two": non_empty(&pairing.player_two),
        "winner": non_empty(&pairing.winner),
        "decision": wording::lower_case(pairing.decision().as_str_name(), "DECISION_"),
        "score": pairing.score.map(Score::from),
        "watch_code": non_empty(&pairing.watch_code),
    })
}

fn non_empty(text: &str) -> Option<&str> {
    if text.is_empty() { None } else { Some(text) }
}

/// An entrant's final place, once they have one.
fn place_of(entrant: &Entrant) -> Option<u32> {
    (entrant.place > 0).then_some(entrant.place)
}

/// Writes everyone's place to a CSV file.
pub(crate) fn save_results(state: &TournamentState, path: &Path) -> Result<(), Failure> {
    let saved = results_csv(state).and_then(|table| fs::write(path, table));
    saved.map_err(|error| {
        let path = path.display();
        Failure::Failed(format!("cannot save the results as {path}: {error}"))
    })
}

fn results_csv(state: &TournamentState) -> io::Result<Vec<u8>> {
    let mut entrants: Vec<&Entrant> = state.entrants.iter().collect();
    // Entrants with no place come last.
    entrants.sort_by_key(|entrant| place_of(entrant).unwrap_or(u32::MAX));

    // The byte-order mark makes a spreadsheet read the file as UTF-8.
    let mut writer = csv::Writer::from_writer(Vec::from("\u{feff}"));
    writer.write_record(["place", "name", "withdrawn"])?;
    for entrant in entrants {
        let place = match place_of(entrant) {
            Some(place) => place.to_string(),
            None => String::new(),
        };
        let name = as_spreadsheet_text(&entrant.name);
        writer.write_record([place, name, entrant.withdrawn.to_string()])?;
    }
    writer.into_inner().map_err(|error| error.into_error())
}

/// Puts an apostrophe before a name that a spreadsheet would otherwise run as a formula.
fn as_spreadsheet_text(name: &str) -> String {
    if name.trim_start().starts_with(['=', '+', '-', '@']) {
        format!("'{name}")
    } else {
        name.to_owned()
    }
}
