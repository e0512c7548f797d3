//! Finding an invitation, `[HOST:PORT/]CODE` or the page's URL, in a pasted chat message.
//!
//! The message is cut into words, each word is rated by how much it looks like an invitation, and
//! the best one is taken.

use std::{ops::RangeInclusive, str::FromStr};

use crate::connection::{Address, split_path};

/// The lengths of the codes that a server gives out.
const CODE_LENGTHS: RangeInclusive<usize> = 6..=8;
/// The characters, apart from letters and digits, that an address or a URL can have.
const ADDRESS_PUNCTUATION: &str = ".:/-_[]%~";

/// The code of a match or a tournament, with its server if the invitation named one.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Invitation {
    pub(crate) server: Option<Address>,
    pub(crate) code: String,
}

impl Invitation {
    /// The error for an invitation that names no server, when the user has not chosen one either.
    pub(crate) const INCOMPLETE: &str =
        "that is only the code; give the whole invitation, such as 192.168.1.5:7770/K7QM2X";
}

impl FromStr for Invitation {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let mut candidates = candidates(&words(text));
        candidates.sort_by_key(|candidate| candidate.evidence);
        let Some(best) = candidates.pop() else {
            return Err("expected a code such as K7QM2X, or HOST:PORT/CODE");
        };
        let is_ambiguous = candidates
            .iter()
            .any(|other| other.evidence == best.evidence && other.invitation != best.invitation);
        if is_ambiguous {
            return Err("this has more than one invitation in it; give just the one");
        }
        Ok(best.invitation)
    }
}

/// What suggests that a word is an invitation rather than "and/or" or "thanks", from the weakest
/// evidence to the strongest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Evidence {
    Nothing,
    AllCapitals,
    HasDigit,
    /// The word follows "join" or "watch", and is not an ordinary word in lower case.
    FollowsCommand,
    /// The code follows a server that has a port or a dot.
    HasAddress,
}

/// A word that has the form of an invitation.
struct Candidate {
    invitation: Invitation,
    evidence: Evidence,
}

/// Cuts `text` into words, without the punctuation and markup around each.
fn words(text: &str) -> Vec<&str> {
    let is_separator = |character: char| {
        !character.is_ascii_alphanumeric() && !ADDRESS_PUNCTUATION.contains(character)
    };
    text.split(is_separator)
        .map(trim_punctuation)
        .filter(|word| !word.is_empty())
        .collect()
}

/// Strips the punctuation around a word of a pasted message, such as a sentence's full stop.
fn trim_punctuation(word: &str) -> &str {
    let word = word
        .trim_start_matches(['.', ':', '/', '-', '_', ']', '%', '~'])
        .trim_end_matches(|last: char| !last.is_ascii_alphanumeric());
    // A word with a slash may be `SERVER/CODE`, where an opening bracket can begin an IPv6 address,
    // so the bracket is kept.
    if word.contains('/') {
        word
    } else {
        word.trim_start_matches('[')
    }
}

/// Returns the words of a pasted message that could be its invitation. A word with nothing to mark
/// it as one, such as a digit or an address, counts only if it is the whole message, or if the
/// message ends with "join WORD" or "watch WORD".
fn candidates(words: &[&str]) -> Vec<Candidate> {
    let mut candidates = Vec::new();
    let mut follows_command = false;
    for (index, &word) in words.iter().enumerate() {
        let is_last = index + 1 == words.len();
        let needs_no_evidence = is_last && (index == 0 || follows_command);
        if let Some(candidate) = candidate(word, follows_command)
            && (needs_no_evidence || candidate.evidence > Evidence::Nothing)
        {
            candidates.push(candidate);
        }
        follows_command = matches!(word, "join" | "watch");
    }
    candidates
}

/// Reads `word` as `[SERVER/]CODE`. Returns `None` if it does not have that form.
fn candidate(word: &str, follows_command: bool) -> Option<Candidate> {
    let (server, code) = match word.rsplit_once('/') {
        Some((server, code)) => (Some(server), code),
        None => (None, word),
    };
    if !code.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return None;
    }
    let address = match server {
        Some(server) => Some(parse_server(server)?),
        None => None,
    };
    Some(Candidate {
        invitation: Invitation {
            server: address,
            code: code.into(),
        },
        evidence: evidence(server, code, follows_command),
    })
}

/// Parses the server's part of an invitation. A leading `[` may begin an IPv6 address or be left
/// over from a Markdown link, so the text is tried with it and then without. A path belongs to the
/// web page alone, and is dropped.
fn parse_server(server: &str) -> Option<Address> {
    let (server, path) = split_path(server);
    if !path.is_empty() && !server.contains([':', '.']) {
        return None;
    }
    match server.parse() {
        Ok(address) => Some(address),
        Err(_) => server.trim_start_matches('[').parse().ok(),
    }
}

/// Rates how strongly a word of a pasted message, split into `server` and `code`, looks like an
/// invitation. `follows_command` says that the word before it was "join" or "watch".
fn evidence(server: Option<&str>, code: &str, follows_command: bool) -> Evidence {
    let is_ordinary_word = code.bytes().all(|byte| byte.is_ascii_lowercase());
    // Many links to other sites end in a path and a word.
    let has_path = server.is_some_and(|server| !split_path(server).1.is_empty());
    if !CODE_LENGTHS.contains(&code.len()) || (has_path && is_ordinary_word) {
        Evidence::Nothing
    } else if server.is_some_and(|server| server.contains([':', '.'])) {
        Evidence::HasAddress
    } else if follows_command && !is_ordinary_word {
        Evidence::FollowsCommand
    } else if code.bytes().any(|byte| byte.is_ascii_digit()) {
        Evidence::HasDigit
    } else if code == code.to_ascii_uppercase() {
        Evidence::AllCapitals
    } else {
        Evidence::Nothing
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_invitation_is_found_in_whatever_surrounds_it() {
        let surroundings = [
            "{}",
            "{}/",
            "{}!",
            "{}?",
            "<{}>",
            "({}),",
            "[{}]",
            "*{}*",
            "_{}_",
            "“{}”",
            "\u{200b}{}\u{200e}",
            "{}🎉",
            "  rps join {}\r\n",
            "`rps join {}`.",
            "rps join {} --name Bo",
            "[{}]({})",
            "来玩吧{}。",
            "{} and see https://example.org/photos/holiday",
            "[12:30] Ada: PLEASE come and/or bring Bo: rps join {} - thanks",
        ];
        let invitations = [
            ("localhost:7/K7QM2X", Some("localhost:7")),
            ("http://192.168.1.5:7/K7QM2X", Some("http://192.168.1.5:7")),
            (
                "https://rps.example/K7QM2X?from=chat#top",
                Some("https://rps.example"),
            ),
            (
                "https://example.com/~me/rps/K7QM2X?lang=pt-BR",
                Some("https://example.com"),
            ),
            ("example.com:8080/rps/K7QM2X", Some("example.com:8080")),
            ("rps.example/K7QM2X", Some("rps.example:50051")),
            ("K7QM2X", None),
        ];
        for (typed, server) in invitations {
            let expected = Invitation {
                server: server.map(|server| server.parse().unwrap()),
                code: "K7QM2X".into(),
            };
            for surrounding in surroundings {
                let text = surrounding.replace("{}", typed);
                assert_eq!(text.parse(), Ok(expected.clone()), "{text}");
            }
        }
    }

    #[test]
    fn any_code_is_accepted_alone_or_at_the_end_of_a_command() {
        let cases = [
            ("kqmxab", "kqmxab"),
            ("rps join kqmxab", "kqmxab"),
            ("pi/kqmxab", "kqmxab"),
            ("[::1]:7/K7", "K7"),
        ];
        for (text, code) in cases {
            assert_eq!(text.parse::<Invitation>().unwrap().code, code);
        }
    }

    #[test]
    fn text_with_no_invitation_or_with_two_is_refused() {
        let texts = [
            "",
            "localhost:7",
            "localhost:7/",
            "localhost:x/K7QM2X",
            "see you there",
            "a:7/K7QM2X a:7/W3HX7KDP",
        ];
        for text in texts {
            assert!(text.parse::<Invitation>().is_err(), "{text}");
        }
    }
}
