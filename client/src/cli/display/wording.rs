//! A match in plain words.

use std::time::Duration;

use rps_core::{
    Outcome, Throw, Variant,
    bots::History,
    game::{FinishReason, Length, Score},
    quantity::format_count,
};
use rps_proto::v1;
use serde_json::Value;

use crate::{
    cli::console::counted,
    connection::{Address, split_path},
    session::{Finished, Started},
};

pub(crate) fn title(variant: Variant) -> &'static str {
    if variant == Variant::Classic {
        "Rock paper scissors"
    } else {
        "Rock paper scissors lizard Spock"
    }
}

/// A match's length, such as "3 rounds" or "first to 2 wins".
pub(crate) fn length(length: Length) -> String {
    match length {
        Length::Rounds(rounds) => counted(rounds, "round"),
        Length::FirstTo(wins) => format!("first to {}", counted(wins, "win")),
        _ => "until it ends".into(),
    }
}

/// A throw's name in the middle of a sentence, where only Spock has a capital.
pub(crate) fn name(throw: Throw) -> &'static str {
    if throw == Throw::Spock {
        "Spock"
    } else {
        throw.name()
    }
}

/// The throws that a prompt offers, with the letter to type for each.
pub(crate) fn choices(variant: Variant) -> &'static str {
    match variant {
        Variant::Classic => "(r)ock, (p)aper or (s)cissors",
        _ => "(r)ock, (p)aper, (s)cissors, (l)izard or Spoc(k)",
    }
}

/// At most `max` of `items` as a list, such as "Ada, Bo and Cy", or "Ada, Bo and 28 more".
pub(crate) fn listed(items: &[impl AsRef<str>], max: usize) -> String {
    let mut shown: Vec<&str> = items.iter().take(max).map(AsRef::as_ref).collect();
    let more = format!("{} more", format_count((items.len() - shown.len()) as u64));
    if shown.len() < items.len() {
        shown.push(&more);
    }
    match shown.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => shown.concat(),
    }
}

/// `text` with its first letter in upper case.
pub(crate) fn capitalised(text: &str) -> String {
    let mut characters = text.chars();
    match characters.next() {
        Some(first) => format!("{}{}", first.to_uppercase(), characters.as_str()),
        None => String::new(),
    }
}

/// Why one of two throws beats the other, such as "Paper covers rock". A draw has no explanation.
pub(crate) fn explanation(one: Throw, other: Throw) -> Option<String> {
    let (winner, loser) = match one.against(other) {
        Outcome::Win => (one, other),
        Outcome::Loss => (other, one),
        Outcome::Draw => return None,
    };
    let verb = winner.verb_against(loser)?;
    let subject = capitalised(name(winner));
    Some(format!("{subject} {verb} {}", name(loser)))
}

/// Returns " (guest)", to follow the name of a player who is not signed in and so could have chosen
/// any name. It is empty for other players, and for the default name "Guest".
pub(crate) fn guest_mark(name: &str, is_guest: bool) -> &'static str {
    if is_guest && name != "Guest" {
        " (guest)"
    } else {
        ""
    }
}

/// The " (guest)" suffix, if any, for the first player's name. Only a watcher is shown it, since a
/// player knows whether they are signed in.
pub(crate) fn player_mark(started: &Started) -> &'static str {
    let is_marked = started.player_is_guest && started.is_watched();
    guest_mark(&started.player_name, is_marked)
}

/// The [`guest_mark`] of the opponent's name.
pub(crate) fn opponent_mark(started: &Started) -> &'static str {
    guest_mark(&started.opponent_name, started.opponent_is_guest)
}

/// A bot's difficulty, such as "easy".
pub(crate) fn difficulty(bot: &v1::BotInfo) -> String {
    let name = bot.difficulty().as_str_name();
    name.trim_start_matches("DIFFICULTY_").to_ascii_lowercase()
}

/// Says how many earlier rounds a bot that learns starts from, if there are any.
pub(crate) fn memory(history: &History) -> Option<String> {
    match history.rounds().len() {
        0 => None,
        1 => Some("It remembers your last round.".into()),
        count => {
            let rounds = counted(count as u64, "round");
            Some(format!("It remembers your last {rounds}."))
        }
    }
}

/// One round as a line: its throws, the `verdict` on them, and the score.
pub(crate) fn round(number: u32, throws: [Throw; 2], verdict: &str, score: Score) -> String {
    let yours = name(throws[0]);
    let theirs = name(throws[1]);
    let Score { wins, losses, .. } = score;
    format!("Round {number}: {yours} against {theirs}. {verdict}. Score {wins}-{losses}.")
}

/// A score, such as "2 to 1, with 2 draws".
pub(crate) fn score(score: Score) -> String {
    let Score { wins, losses, .. } = score;
    match score.draws {
        0 => format!("{wins} to {losses}"),
        draws => format!("{wins} to {losses}, with {}", counted(draws, "draw")),
    }
}

/// How a match ended, in a sentence or two.
pub(crate) fn result(finished: Finished, started: Option<&Started>) -> String {
    let Some(started) = started else {
        return "The match was called off before it began.".into();
    };
    let loser = loser(finished, started);
    let verdict = verdict(finished, started);
    let cause = match finished.reason {
        FinishReason::Resigned => format!("{loser} resigned, so {verdict} the match"),
        FinishReason::TimedOut => format!("{loser} ran out of time, so {verdict} the match"),
        FinishReason::Abandoned if finished.by_operator => {
            "The server's operator ended the match".into()
        }
        FinishReason::Abandoned if finished.score.rounds() == 0 => {
            return "The match was abandoned before a round was played.".into();
        }
        FinishReason::Abandoned => "Nobody threw in time, so the match is abandoned".into(),
        _ => return result_of_complete_match(finished, started),
    };
    format!("{cause}. The score was {}.", score(finished.score))
}

/// The result of a match that was played to its end, as a sentence for a player or a watcher.
fn result_of_complete_match(finished: Finished, started: &Started) -> String {
    if finished.outcome == Outcome::Draw {
        return format!("The match is a draw, {}.", score(finished.score));
    }
    let verdict = verdict(finished, started);
    if !started.is_watched() {
        let verdict = capitalised(&verdict);
        return format!("{verdict} the match, {}.", score(finished.score));
    }
    // A watcher is told the winner's name, so the winner's points come first.
    let mut winners_score = finished.score;
    if finished.outcome == Outcome::Loss {
        winners_score.wins = finished.score.losses;
        winners_score.losses = finished.score.wins;
    }
    format!("{verdict} the match, {}.", score(winners_score))
}

/// Who won a match that was not drawn: "you win", "you lose", or for a watcher "Ada wins".
fn verdict(finished: Finished, started: &Started) -> String {
    match finished.outcome {
        Outcome::Win if started.is_watched() => format!("{} wins", started.player_name),
        Outcome::Win => "you win".into(),
        _ if started.is_watched() => format!("{} wins", started.opponent_name),
        _ => "you lose".into(),
    }
}

/// Who lost a match that was not drawn, as the subject of a sentence.
fn loser(finished: Finished, started: &Started) -> &str {
    if finished.outcome == Outcome::Win {
        &started.opponent_name
    } else if started.is_watched() {
        &started.player_name
    } else {
        "You"
    }
}

/// The time left on a clock, such as "4:59". From 100 minutes it is in hours, and from 48 hours in
/// days.
pub(crate) fn clock(time_left: Duration) -> String {
    const MINUTE: u128 = 60;
    const HOUR: u128 = 60 * MINUTE;
    const DAY: u128 = 24 * HOUR;

    let seconds = time_left.as_millis().div_ceil(1000);
    if seconds < 100 * MINUTE {
        format!("{}:{:02}", seconds / MINUTE, seconds % MINUTE)
    } else if seconds < 2 * DAY {
        format!("{}h", seconds / HOUR)
    } else {
        format!("{}d", seconds / DAY)
    }
}

/// An invitation as the page's URL. Returns `None` if there is no code, or if the address works
/// only on this machine.
pub(crate) fn link(address: &str, code: &str) -> Option<String> {
    let (origin, path) = split_path(address);
    let server: Address = origin.parse().ok()?;
    if code.is_empty() || server.is_this_machine() {
        None
    } else if origin.contains("://") {
        Some(format!("{address}/{code}"))
    } else {
        Some(format!("{}{path}/{code}", server.url(false)))
    }
}

/// If an invitation's address works only on this machine, returns advice on getting one that others
/// can reach. `is_self_hosted` says that this process is the server.
pub(crate) fn loopback_advice(address: &str, is_self_hosted: bool) -> Option<&'static str> {
    let address: Address = split_path(address).0.parse().ok()?;
    if !address.is_this_machine() {
        return None;
    }
    Some(if is_self_hosted {
        "This address works only on this machine. For a phone or a friend elsewhere, connect to a network and host without --listen."
    } else {
        "This address works only on this machine. For a phone or a friend elsewhere, start the server with --listen 0.0.0.0:50051 and --public-address HOST:50051."
    })
}

/// The value of a generated enum as `--json` spells it: `name` without `prefix` and in lower case,
/// such as `timed_out`. An unspecified value is null.
pub(crate) fn lower_case(name: &str, prefix: &str) -> Value {
    match name.strip_prefix(prefix) {
        None | Some("UNSPECIFIED") => Value::Null,
        Some(value) => Value::String(value.to_ascii_lowercase()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_keeps_the_path_of_a_public_address() {
        for (address, expected) in [
            ("192.168.1.5:7770", "http://192.168.1.5:7770/K7"),
            ("https://example.com/rps", "https://example.com/rps/K7"),
            ("example.com:8080/a/b", "http://example.com:8080/a/b/K7"),
        ] {
            assert_eq!(link(address, "K7").unwrap(), expected);
        }
        assert_eq!(link("http://localhost/rps", "K7"), None);
    }

    #[test]
    fn a_list_counts_what_it_leaves_out() {
        let names = ["Ada", "Bo", "Cy"];
        assert_eq!(listed(&names[..1], 3), "Ada");
        assert_eq!(listed(&names, 3), "Ada, Bo and Cy");
        assert_eq!(listed(&names, 1), "Ada and 2 more");
    }
}
