//! The menu's lines, as a table.

use futures_util::{FutureExt, future::LocalBoxFuture};

use crate::{
    console::Failure,
    records::{history, leaderboard, stats},
    screen::rules,
    settings::Target,
};

/// Gets the lines of a page.
pub(super) type Fetch = for<'a> fn(&'a Target) -> LocalBoxFuture<'a, Result<Vec<String>, Failure>>;

#[derive(Clone, Copy)]
pub(super) enum Action {
    ChooseBot,
    Host,
    Quick,
    Resume,
    Ask(Question),
    ChangeLength,
    ChangeVariant,
    Read(Fetch),
    Quit,
}

/// Something to be typed or pasted.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Question {
    Invitation,
    WatchCode,
    Server,
    Name,
    AccountName,
    MatchId,
}

pub(super) struct Entry {
    pub(super) label: &'static str,
    pub(super) hint: &'static str,
    pub(super) action: Action,
    pub(super) starts_group: bool,
}

const fn entry(label: &'static str, hint: &'static str, action: Action) -> Entry {
    Entry { label, hint, action, starts_group: false }
}

const fn group(first: Entry) -> Entry {
    Entry { starts_group: true, ..first }
}

pub(super) const ENTRIES: &[Entry] = &[
    entry("Play the computer", "Pick an opponent, from easy to hard.", Action::ChooseBot),
    entry("Invite a friend", "Get an invitation to send to a friend.", Action::Host),
    entry("Join a friend", "Paste the invitation that a friend sent you.", Action::Ask(Question::Invitation)),
    entry("Play anyone", "Meet whoever wants the same game on a server.", Action::Quick),
    entry("Watch a match", "Paste the watch code that a player gave you.", Action::Ask(Question::WatchCode)),
    entry("Go back to a match", "Carry on with a match that you left.", Action::Resume),
    group(entry("Length", "In a \"best of\" match, draws do not count.", Action::ChangeLength)),
    entry("Game", "Lizard and Spock make five throws, and fewer draws.", Action::ChangeVariant),
    entry("Name", "What your opponent sees.", Action::Ask(Question::Name)),
    group(entry(
        "Leaderboard",
        "The server's players, by rating.",
        Action::Read(|at| leaderboard::page(at).boxed_local()),
    )),
    entry("My matches", "What you have played on the server.", Action::Read(|at| history::page(at).boxed_local())),
    entry("My stats", "Your results, streaks and habits.", Action::Read(|at| stats::page(at).boxed_local())),
    entry("Replay a match", "Go through a match round by round.", Action::Ask(Question::MatchId)),
    entry("Sign up", "Claim a name on the server, and get a rating.", Action::Ask(Question::AccountName)),
    group(entry(rules::TITLE, "The rules and the keys.", Action::Read(|_| async { Ok(rules::lines()) }.boxed_local()))),
    entry("Quit", "See you soon!", Action::Quit),
];
