//! A free-for-all's rounds, points and answer in words.

use rps_core::quantity::format_count;
use rps_proto::v1::{self, Decide, Entrant, TournamentPhase, TournamentState};

use super::{standing::Standing, wording};
use crate::{cli::console::counted, session::tournament::TournamentRound};

const MAX_LEADERS: usize = 3;
/// The most names that a sentence gives for the players in a play-off.
const MAX_TIED_NAMES: usize = 4;
/// The most names that a sentence gives for the final order.
const MAX_ORDERED_NAMES: usize = 50;

pub(super) fn terms(state: &TournamentState) -> String {
    let goal = match state.decide() {
        Decide::Last => "see who comes last",
        Decide::All => "put everyone in order",
        _ => "see who comes first",
    };
    let rounds = counted(state.rounds, "round");
    format!("a free-for-all of {rounds}, to {goal}")
}

/// The name of the round with this number, such as "Round 3 of 10" or "Play-off 1".
pub(crate) fn round_name(number: u32, state: &TournamentState) -> String {
    if number > state.rounds {
        format!("Play-off {}", number - state.rounds)
    } else {
        format!("Round {number} of {}", state.rounds)
    }
}

/// The entrants from the first place to the last. Those who share one are in the order of joining.
pub(crate) fn ranked(entrants: &[Entrant]) -> Vec<&Entrant> {
    let mut ranked: Vec<&Entrant> = entrants.iter().collect();
    ranked.sort_by_key(|entrant| entrant.place);
    ranked
}

/// What was thrown in the last round that has closed, and what each throw gained.
pub(crate) fn last_round(state: &TournamentState) -> Option<String> {
    let round = TournamentRound::last_of(state)?;
    let mut parts = Vec::new();
    for hand in round.hands.iter().filter(|hand| hand.count > 0) {
        let count = format_count(hand.count.into());
        let mut part = format!("{count} {}", wording::name(hand.throw));
        if let Some(gain) = hand.gain {
            part += &format!(" (+{})", format_count(gain.into()));
        }
        parts.push(part);
    }
    if round.no_hand_count > 0 {
        let count = format_count(round.no_hand_count.into());
        parts.push(format!("{count} with no hand"));
    }
    let name = round_name(round.number, state);
    Some(format!("{name}: {}.", parts.join(", ")))
}

/// Names those who are about to play off, if any are. `state` is the whole view.
pub(crate) fn play_off(state: &TournamentState) -> Option<String> {
    let tied = state.entrants.iter().filter(|it| it.in_play_off);
    let names: Vec<&str> = tied.map(|it| it.name.as_str()).collect();
    let list = wording::listed(&names, MAX_TIED_NAMES);
    (!names.is_empty()).then(|| format!("{list} play off."))
}

/// The first few entrants with their points. `state` is the whole view.
pub(crate) fn leaders(state: &TournamentState) -> String {
    let mut parts = Vec::new();
    for entrant in ranked(&state.entrants).into_iter().take(MAX_LEADERS) {
        let points = format_count(entrant.points.into());
        parts.push(format!("{} ({points})", entrant.name));
    }
    format!("Leaders: {}.", parts.join(", "))
}

/// How an entrant fared in the last round that has closed, if they played in it.
pub(crate) fn own_round(entrant: &Entrant) -> Option<String> {
    let gain = entrant.last_gain.filter(|_| !entrant.withdrawn)?;
    let Ok(throw) = v1::Throw::read(entrant.last_throw) else {
        return Some("Time ran out, so you showed no hand.".into());
    };
    let beaten = match gain {
        0 => "nobody".into(),
        _ => counted(gain, "player"),
    };
    Some(format!("Your {} beat {beaten}.", wording::name(throw)))
}

/// An entrant's points and place, once the free-for-all has started.
pub(super) fn own_status(entrant: &Entrant, own: &TournamentState) -> Option<(Standing, String)> {
    let points = counted(entrant.points, "point");
    let place = format!(
        "place {} of {}",
        format_count(entrant.place.into()),
        format_count(own.entrant_count.into())
    );
    if own.phase() != TournamentPhase::Finished {
        let sentence = if own.last_round.is_none() {
            format!("You are in, as {}.", entrant.name)
        } else if entrant.in_play_off {
            format!("Tied in {place}: you play off!")
        } else {
            format!("You have {points}: {place}.")
        };
        return Some((Standing::Waiting, sentence));
    }
    let is_about_last = is_about_last_place(own);
    Some(if entrant.place == 0 {
        return None;
    } else if is_about_last && own.loser == entrant.name {
        (Standing::Out, format!("You come last, with {points}."))
    } else if !is_about_last && own.winner == entrant.name {
        (Standing::Won, format!("You come first, with {points}!"))
    } else {
        let standing = if is_about_last {
            Standing::Through
        } else {
            Standing::Waiting
        };
        (standing, format!("You finish in {place}, with {points}."))
    })
}

/// Whether a finished free-for-all's answer is who came last.
pub(crate) fn is_about_last_place(state: &TournamentState) -> bool {
    state.decide() == Decide::Last && !state.loser.is_empty() && state.loser != state.winner
}

/// Whether a finished tournament was played to its end.
pub(crate) fn has_answer(state: &TournamentState) -> bool {
    !state.winner.is_empty() || !state.loser.is_empty()
}

/// Whether the last round that has closed was a play-off, whose gains are not added to the points.
pub(crate) fn was_play_off(state: &TournamentState) -> bool {
    let last_round = state.last_round.as_ref();
    last_round.is_some_and(|round| round.number > state.rounds)
}

/// How the named entrant got their place, if not by points alone, as the end of a sentence.
fn how_placed(name: &str, state: &TournamentState) -> &'static str {
    let Some(entrant) = state.entrants.iter().find(|it| it.name == name) else {
        return "";
    };
    let is_tied = |other: &Entrant| other.name != name && other.points == entrant.points;
    if entrant.by_lot {
        ", by lot"
    } else if was_play_off(state) && state.entrants.iter().any(is_tied) {
        ", after a play-off"
    } else {
        ""
    }
}

/// What a finished free-for-all has settled. `state` is the whole view.
pub(super) fn answer(state: &TournamentState) -> Vec<String> {
    if !has_answer(state) {
        return vec!["The tournament ended with no answer.".into()];
    }
    if is_about_last_place(state) {
        let loser = &state.loser;
        return vec![format!("{loser} comes last{}.", how_placed(loser, state))];
    }
    let winner = &state.winner;
    let first = format!("{winner} comes first{}!", how_placed(winner, state));
    if state.decide() != Decide::All {
        return vec![first];
    }
    let ranked = ranked(&state.entrants);
    let names: Vec<&str> = ranked.iter().map(|it| it.name.as_str()).collect();
    let order = wording::listed(&names, MAX_ORDERED_NAMES);
    vec![first, format!("The order: {order}.")]
}
