//! A tournament as JSON, and as a table for a spreadsheet.

use std::{fs, io, path::Path};

use rps_core::game::Score;
use rps_proto::v1::{self, Entrant, Pairing, TournamentState};
use serde_json::{Value, json};

use super::{tournament::non_empty, wording};
use crate::{
    cli::console::Failure,
    session::tournament::{TournamentRound, is_free_for_all, rounds_closed},
};

/// The line that `--json` prints for a state. `address` is where others reach the server.
pub(crate) fn json(state: &TournamentState, address: &str) -> Value {
    let entrants: Vec<Value> = state
        .entrants
        .iter()
        .map(|it| entrant_json(it, state))
        .collect();
    let pairings: Vec<Value> = state.pairings.iter().map(pairing_json).collect();
    let mut line = json!({
        "event": "tournament",
        "code": state.code,
        "address": address,
        "title": state.title,
        "format": wording::lower_case(state.format().as_str_name(), "TOURNAMENT_FORMAT_"),
        "phase": wording::lower_case(state.phase().as_str_name(), "TOURNAMENT_PHASE_"),
        "paused": state.paused,
        "winner": non_empty(&state.winner),
        "entrants": entrants,
        "pairings": pairings,
    });
    if is_free_for_all(state) {
        line["rounds"] = json!(state.rounds);
        line["decide"] = wording::lower_case(state.decide().as_str_name(), "DECIDE_");
        line["round"] = json!((state.round > 0).then_some(state.round));
        line["thrown_count"] = json!(state.thrown_count);
        line["needed_count"] = json!(state.needed_count);
        line["last_round"] = json!(TournamentRound::last_of(state));
        line["loser"] = json!(non_empty(&state.loser));
    }
    line
}

/// The line that `--json` prints for an entrant when a round of a free-for-all has closed. `own` is
/// their private view of the tournament.
pub(crate) fn standing_json(entrant: &Entrant, own: &TournamentState) -> Value {
    json!({
        "event": "standing",
        "round": rounds_closed(own),
        "you": entrant_json(entrant, own),
    })
}

fn entrant_json(entrant: &Entrant, state: &TournamentState) -> Value {
    let mut object = json!({
        "name": entrant.name,
        "place": place_of(entrant),
        "withdrawn": entrant.withdrawn,
        "away": entrant.away,
    });
    if is_free_for_all(state) {
        object["points"] = json!(entrant.points);
        object["last_throw"] = json!(v1::Throw::read(entrant.last_throw).ok());
        object["last_gain"] = json!(entrant.last_gain);
    }
    object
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

/// An entrant's place, once they have one.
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
    let has_points = is_free_for_all(state);
    // Only the host's view has the names that were typed, and only where they were replaced.
    let has_typed_names = entrants.iter().any(|it| !it.typed_name.is_empty());
    let mut header = vec!["place", "name", "withdrawn"];
    header.extend(has_points.then_some("points"));
    header.extend(has_typed_names.then_some("typed_name"));
    writer.write_record(header)?;
    for entrant in entrants {
        let place = match place_of(entrant) {
            Some(place) => place.to_string(),
            None => String::new(),
        };
        let name = as_spreadsheet_text(&entrant.name);
        let mut record = vec![place, name, entrant.withdrawn.to_string()];
        record.extend(has_points.then(|| entrant.points.to_string()));
        record.extend(has_typed_names.then(|| as_spreadsheet_text(&entrant.typed_name)));
        writer.write_record(record)?;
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
