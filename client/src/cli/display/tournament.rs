//! A tournament in words.

use rps_core::quantity::format_count;
use rps_proto::v1::{Decision, Entrant, Pairing, TournamentPhase, TournamentState};

use super::{free_for_all, standing::Standing};
use crate::{
    cli::console::counted,
    session::tournament::{is_free_for_all, is_still_in},
};

pub(crate) fn title(state: &TournamentState) -> &str {
    if state.title.is_empty() {
        "Tournament"
    } else {
        &state.title
    }
}

/// How the tournament is played, such as "a knock-out, with each match first to 2 wins".
pub(crate) fn terms(state: &TournamentState) -> String {
    if is_free_for_all(state) {
        return free_for_all::terms(state);
    }
    let wins = counted(state.first_to, "win");
    format!("a knock-out, with each match first to {wins}")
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
        wanted => {
            let joined = format_count(joined);
            format!("{joined} of {}", counted(wanted, "player"))
        }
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

/// Tells an entrant where they stand, from `own`, their private view of the tournament.
pub(crate) fn own_status(own: &TournamentState) -> Option<(Standing, String)> {
    let entrant = own.entrants.first()?;
    let name = &entrant.name;
    if entrant.removed {
        Some((Standing::Out, "The host has removed you.".into()))
    } else if entrant.withdrawn {
        Some((Standing::Out, "You have left this tournament.".into()))
    } else if own.phase() == TournamentPhase::Open {
        let sentence = format!("You are in, as {name}. Waiting for the start...");
        Some((Standing::Waiting, sentence))
    } else if is_free_for_all(own) {
        free_for_all::own_status(entrant, own)
    } else {
        status_in_bracket(entrant, own)
    }
}

/// Where an entrant stands in a knock-out. A place of 0 means that they have no final place yet.
fn status_in_bracket(entrant: &Entrant, own: &TournamentState) -> Option<(Standing, String)> {
    let last_decision = own.pairings.last().map(Pairing::decision);
    Some(match entrant.place {
        0 if own.phase() == TournamentPhase::Finished => return None,
        0 => match next_opponent(&entrant.name, own) {
            Some(opponent) => {
                let sentence = format!("Next you play {opponent}. Get ready!");
                (Standing::Waiting, sentence)
            }
            None => {
                let sentence = "You are through. Your next opponent is still playing.";
                (Standing::Through, sentence.into())
            }
        },
        1 => (Standing::Won, "You are the champion!".into()),
        place if last_decision == Some(Decision::TimedOut) => {
            let sentence = format!("Your time ran out. You finish in place {place}.");
            (Standing::Out, sentence)
        }
        place => (Standing::Out, format!("You finish in place {place}.")),
    })
}

/// The opponent in the first undecided pairing of the entrant `name`, if that opponent is known
/// yet. `own` is the entrant's private view of the tournament, which has only their pairings.
fn next_opponent<'a>(name: &str, own: &'a TournamentState) -> Option<&'a str> {
    let undecided = own.pairings.iter().find(|it| it.winner.is_empty())?;
    non_empty(opponent_of(name, undecided))
}

/// The outcome of a finished tournament. A knock-out has a sentence for each of its first three
/// places.
pub(crate) fn podium(state: &TournamentState) -> Vec<String> {
    if is_free_for_all(state) {
        return free_for_all::answer(state);
    }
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

/// The names of the entrants who are still in, and have not been heard from lately.
pub(crate) fn away(state: &TournamentState) -> Vec<&str> {
    let mut names = Vec::new();
    for entrant in &state.entrants {
        if entrant.away && is_still_in(entrant, state) {
            names.push(entrant.name.as_str());
        }
    }
    names
}

pub(super) fn non_empty(text: &str) -> Option<&str> {
    if text.is_empty() { None } else { Some(text) }
}
