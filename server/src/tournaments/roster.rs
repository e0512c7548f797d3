//! A tournament's entrants, and the names by which they are told apart.
//!
//! Nobody can join under a name that is taken. But an account can be renamed after it has joined,
//! and then two entrants may have one name. The account is then shown with a number after it.

use std::{
    collections::{HashMap, HashSet},
    ops::Index,
};

use rps_core::game::Timestamp;

use crate::{
    accounts::{Identity, names},
    admission::{Token, TokenHash},
    store::NameKeys,
};

/// An entrant's position in the order of joining, counted from 0.
pub(crate) type EntrantId = usize;

/// Whether an entrant is still in the tournament, or else why not.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Status {
    Present,
    Left,
    /// The host took the entrant out.
    Removed,
    /// The entrant's account is gone, or the log does not say why they are out.
    Withdrawn,
}

/// Whether an entrant has been heard from lately.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Presence {
    Here,
    /// A server called the roll at this time, and none has answered yet.
    Called(Timestamp),
    Away,
}

pub(crate) struct Entrant {
    /// Who the entrant said they are.
    pub(super) identity: Identity,
    /// The name that is shown in place of the identity's.
    pub(super) made_up: Option<String>,
    /// The number that tells this entrant from another of the same name.
    suffix: Option<u32>,
    /// The hashes by which the entrant's name is compared with others, without its suffix.
    bare_keys: NameKeys,
    /// The same hashes for the name as it is shown.
    keys: NameKeys,
    pub(crate) status: Status,
    /// Whether the entrant has a place in the bracket or the table.
    has_place: bool,
    pub(super) presence: Presence,
    /// How many roll calls have named the entrant.
    pub(super) roll_calls: u32,
    /// The hash of the address that the entrant joined from.
    caller: Option<u16>,
    /// The hashes of the entrant's seat tokens in hexadecimal, one for each stage of the bracket.
    seat_hashes: Vec<String>,
}

impl Entrant {
    pub(super) fn new(
        identity: Identity,
        made_up: Option<String>,
        caller: Option<u16>,
        seat_hashes: Vec<String>,
    ) -> Self {
        let keys = names::keys(made_up.as_ref().unwrap_or(&identity.name));
        Self {
            identity,
            made_up,
            suffix: None,
            bare_keys: keys,
            keys,
            status: Status::Present,
            has_place: false,
            presence: Presence::Here,
            roll_calls: 0,
            caller,
            seat_hashes,
        }
    }

    fn bare_name(&self) -> &str {
        self.made_up.as_ref().unwrap_or(&self.identity.name)
    }

    /// The name that everyone sees, which no other listed entrant has.
    pub(crate) fn name(&self) -> String {
        match self.suffix {
            Some(suffix) => format!("{} {suffix}", self.bare_name()),
            None => self.bare_name().to_owned(),
        }
    }

    /// The entrant's own name if a made-up one is shown in its place, and otherwise nothing.
    pub(crate) fn replaced_name(&self) -> &str {
        match self.made_up {
            Some(_) => &self.identity.name,
            None => "",
        }
    }

    /// Who the entrant is in a match. Under a made-up name, that is a guest.
    pub(super) fn plays_as(&self) -> Identity {
        match &self.made_up {
            Some(name) => Identity::guest(name.clone()),
            None => self.identity.clone(),
        }
    }

    /// Whether the name is an account's, and so is looked up anew whenever the log is read.
    fn has_accounts_name(&self) -> bool {
        self.made_up.is_none() && self.identity.player.is_some()
    }

    /// Whether the tournament shows this entrant. One who withdraws before the start is not shown.
    pub(crate) fn is_listed(&self) -> bool {
        self.has_place || self.status == Status::Present
    }

    /// The hash of the token for the entrant's seat in `stage`, or None if the log lacks it.
    pub(super) fn seat_hash(&self, stage: u32) -> Option<TokenHash> {
        let hex = self.seat_hashes.get(stage as usize - 1)?;
        const_hex::decode_to_array(hex).ok()
    }
}

#[derive(Default)]
pub(crate) struct Roster {
    entrants: Vec<Entrant>,
    present: usize,
    listed: usize,
    /// How many times anyone has joined, including those who came back.
    pub(super) joins: usize,
    /// How many entrants have gone again, by the hash of the address that they joined from.
    departures: HashMap<u16, u32>,
    /// How many listed entrants have lost their names along with their accounts.
    anonymized: u32,
    /// The entrants by the hexadecimal hashes of their tokens.
    by_token: HashMap<String, EntrantId>,
    /// The entrant who last took each name. A name is entered twice: under the hash of its
    /// spelling, and under the hash that it shares with names that look like it.
    by_name: HashMap<[u8; 32], EntrantId>,
    /// Both hashes of each name that the host has removed or replaced.
    barred: HashSet<[u8; 32]>,
    /// The last number that was put after each name, by the hash of its spelling.
    last_suffixes: HashMap<[u8; 32], u32>,
}

impl Index<EntrantId> for Roster {
    type Output = Entrant;

    fn index(&self, id: EntrantId) -> &Entrant {
        &self.entrants[id]
    }
}

fn both(keys: NameKeys) -> [[u8; 32]; 2] {
    [keys.spelling, keys.likeness]
}

impl Roster {
    /// How many entrants there have ever been.
    pub(super) fn len(&self) -> usize {
        self.entrants.len()
    }

    /// How many entrants have not withdrawn.
    pub(super) fn present(&self) -> usize {
        self.present
    }

    /// How many entrants the tournament shows.
    pub(crate) fn listed(&self) -> usize {
        self.listed
    }

    pub(super) fn departures_of(&self, caller: u16) -> u32 {
        self.departures.get(&caller).copied().unwrap_or(0)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (EntrantId, &Entrant)> {
        self.entrants.iter().enumerate()
    }

    pub(crate) fn holder_of(&self, token: &Token) -> Option<EntrantId> {
        self.by_token.get(&const_hex::encode(token.hash())).copied()
    }

    /// Whether an entrant has the token with this hash, in hexadecimal.
    pub(super) fn has_token(&self, token_hash: &str) -> bool {
        self.by_token.contains_key(token_hash)
    }

    /// Who has the name with these hashes, or one that looks like it. An entrant who has withdrawn
    /// is found only if nobody else matches.
    pub(super) fn named(&self, keys: NameKeys) -> Option<EntrantId> {
        let holders = self.holders_of(keys);
        holders.min_by_key(|&id| self.entrants[id].status != Status::Present)
    }

    fn holders_of(&self, keys: NameKeys) -> impl Iterator<Item = EntrantId> {
        let keys = both(keys).into_iter();
        keys.filter_map(|key| self.by_name.get(&key).copied())
    }

    /// As [`Self::named`], among the entrants who are shown.
    pub(super) fn listed_holder(&self, keys: NameKeys) -> Option<EntrantId> {
        self.holders_of(keys)
            .find(|&id| self.entrants[id].is_listed())
    }

    /// Whether the host has removed or replaced the name with these hashes, or one like it.
    pub(super) fn is_barred(&self, keys: NameKeys) -> bool {
        both(keys).iter().any(|key| self.barred.contains(key))
    }

    /// Whether the name with these hashes may be given to an entrant.
    pub(super) fn is_free(&self, keys: NameKeys) -> bool {
        self.listed_holder(keys).is_none() && !self.is_barred(keys)
    }

    /// The name `deleted`, with a number after it if another entrant has that.
    pub(super) fn free_name_for_deleted(&self, deleted: &str) -> String {
        let mut number = self.anonymized;
        loop {
            number += 1;
            let name = match number {
                1 => deleted.to_owned(),
                _ => format!("{deleted} {number}"),
            };
            if self.listed_holder(names::keys(&name)).is_none() {
                return name;
            }
        }
    }

    /// Adds an entrant, and returns their id. One who left and comes back with the same entrant
    /// token gets the same id again.
    pub(super) fn join(&mut self, token_hash: &str, entrant: Entrant) -> EntrantId {
        let id = match self.by_token.get(token_hash).copied() {
            Some(id) => {
                self.release_name(id);
                self.change(id, |earlier| *earlier = entrant);
                id
            }
            None => {
                let id = self.entrants.len();
                self.by_token.insert(token_hash.to_owned(), id);
                self.entrants.push(entrant);
                self.present += 1;
                self.listed += 1;
                id
            }
        };
        self.joins += 1;
        self.take_name(id);
        id
    }

    pub(super) fn withdraw(&mut self, id: EntrantId, status: Status) {
        let entrant = &self.entrants[id];
        if let (Status::Present, Some(caller)) = (entrant.status, entrant.caller) {
            *self.departures.entry(caller).or_default() += 1;
        }
        if status == Status::Removed {
            self.barred.extend(both(entrant.keys));
        }
        self.change(id, |entrant| entrant.status = status);
    }

    /// Notes whether an entrant has a place in the bracket or the table. With one, they stay listed
    /// even if they withdraw.
    pub(super) fn set_has_place(&mut self, id: EntrantId, has_place: bool) {
        self.change(id, |entrant| entrant.has_place = has_place);
    }

    pub(super) fn set_presence(&mut self, id: EntrantId, presence: Presence) {
        let entrant = &mut self.entrants[id];
        entrant.presence = presence;
        entrant.roll_calls += u32::from(matches!(presence, Presence::Called(_)));
    }

    /// Changes an entrant, and keeps the counts of those who are present and listed right.
    fn change(&mut self, id: EntrantId, change: impl FnOnce(&mut Entrant)) {
        let entrant = &mut self.entrants[id];
        self.present -= usize::from(entrant.status == Status::Present);
        self.listed -= usize::from(entrant.is_listed());
        change(entrant);
        self.present += usize::from(entrant.status == Status::Present);
        self.listed += usize::from(entrant.is_listed());
    }

    /// Shows a made-up name in place of an entrant's, which nobody may then have.
    pub(super) fn replace_name(&mut self, id: EntrantId, made_up: String) {
        self.barred.extend(both(self.entrants[id].keys));
        self.change_name(id, |entrant| entrant.made_up = Some(made_up));
        self.take_name(id);
    }

    /// Shows these made-up names in place of the entrants', in their order.
    pub(super) fn replace_all_names(&mut self, made_up: &[String]) {
        for (id, name) in made_up.iter().enumerate().take(self.entrants.len()) {
            self.change_name(id, |entrant| entrant.made_up = Some(name.clone()));
        }
        self.tell_names_apart();
    }

    /// Makes an entrant whose account is deleted a guest of this name.
    pub(super) fn anonymize(&mut self, id: EntrantId, name: String) {
        self.change_name(id, |entrant| entrant.identity = Identity::guest(name));
        if self.entrants[id].is_listed() {
            self.anonymized += 1;
            self.take_name(id);
        }
    }

    /// Gives an entrant the identity of their renamed account.
    pub(super) fn rename(&mut self, id: EntrantId, identity: Identity) {
        self.change_name(id, |entrant| entrant.identity = identity);
        self.tell_names_apart();
    }

    /// Frees an entrant's name and changes it. The new one is still to be taken.
    fn change_name(&mut self, id: EntrantId, change: impl FnOnce(&mut Entrant)) {
        self.release_name(id);
        let entrant = &mut self.entrants[id];
        change(entrant);
        entrant.suffix = None;
        entrant.bare_keys = names::keys(entrant.bare_name());
        entrant.keys = entrant.bare_keys;
    }

    fn release_name(&mut self, id: EntrantId) {
        for key in both(self.entrants[id].keys) {
            if self.by_name.get(&key) == Some(&id) {
                self.by_name.remove(&key);
            }
        }
    }

    fn claim_name(&mut self, id: EntrantId) {
        for key in both(self.entrants[id].keys) {
            self.by_name.insert(key, id);
        }
    }

    /// Lets an entrant have a name that was free when it was chosen. It can be taken nevertheless
    /// when the log is read later, since accounts then have their later names. The account gives
    /// way, until the event that tells of its change is reached.
    fn take_name(&mut self, id: EntrantId) {
        let keys = self.entrants[id].keys;
        if self.entrants[id].has_accounts_name() && self.listed_holder(keys).is_some() {
            return self.add_suffix(id);
        }
        let mut displaced = Vec::new();
        while let Some(holder) = self.listed_holder(keys) {
            self.release_name(holder);
            displaced.push(holder);
        }
        self.claim_name(id);
        for holder in displaced {
            self.add_suffix(holder);
        }
    }

    /// Works out afresh who keeps their name as it is, and puts a number after each name that
    /// clashes with one of those. The result depends only on who the entrants are now, so a server
    /// that saw a rename happen agrees with one that reads the log later.
    fn tell_names_apart(&mut self) {
        // Entrants claim their names in this order. Those who are not listed come first, since
        // anyone may take their names over. Guests come before accounts, because a guest's name was
        // free when it was chosen.
        let mut ids: Vec<EntrantId> = (0..self.entrants.len()).collect();
        ids.sort_by_key(|&id| {
            let entrant = &self.entrants[id];
            (entrant.is_listed(), entrant.has_accounts_name())
        });

        self.by_name.clear();
        self.last_suffixes.clear();
        let mut namesakes = Vec::new();
        for id in ids {
            let entrant = &mut self.entrants[id];
            entrant.suffix = None;
            entrant.keys = entrant.bare_keys;
            if self.listed_holder(self.entrants[id].keys).is_some() {
                namesakes.push(id);
            } else {
                self.claim_name(id);
            }
        }
        for id in namesakes {
            self.add_suffix(id);
        }
    }

    /// Puts the next free number after an entrant's name. The search ends, because each other
    /// entrant's name can clash with only a few numbered names.
    fn add_suffix(&mut self, id: EntrantId) {
        loop {
            let entrant = &mut self.entrants[id];
            let suffix = self
                .last_suffixes
                .entry(entrant.bare_keys.spelling)
                .or_insert(1);
            *suffix += 1;
            entrant.suffix = Some(*suffix);
            entrant.keys = names::keys(&entrant.name());
            if self.listed_holder(self.entrants[id].keys).is_none() {
                return self.claim_name(id);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn account(name: &str) -> Identity {
        Identity {
            name: name.into(),
            player: Some(1),
        }
    }

    fn roster_of(identities: [Identity; 3]) -> Roster {
        let mut roster = Roster::default();
        for (identity, token_hash) in identities.into_iter().zip(["a", "b", "c"]) {
            roster.join(token_hash, Entrant::new(identity, None, None, Vec::new()));
        }
        roster
    }

    fn names_in(roster: &Roster) -> Vec<String> {
        roster.iter().map(|(_, entrant)| entrant.name()).collect()
    }

    #[test]
    fn guests_keep_their_names_whether_a_rename_is_seen_live_or_read_later() {
        for joined_as in ["Ada", "Sam"] {
            let guest = |name: &str| Identity::guest(name.into());
            let mut roster = roster_of([account(joined_as), guest("Sam"), guest("Sam 2")]);
            roster.rename(0, account("Sam"));
            assert_eq!(names_in(&roster), ["Sam 3", "Sam", "Sam 2"]);
        }
    }

    #[test]
    fn deleted_accounts_have_the_same_names_whether_seen_live_or_read_later() {
        for joined_as in [["Ada", "Bo", "Cy"], ["Gone", "Bo", "Gone"]] {
            let mut roster = roster_of(joined_as.map(account));
            roster.anonymize(2, "Gone".into());
            roster.anonymize(0, "Gone 2".into());
            assert_eq!(names_in(&roster), ["Gone 2", "Bo", "Gone"]);
            assert_eq!(roster.named(names::keys("gone")), Some(2));
            assert_eq!(roster.free_name_for_deleted("Gone"), "Gone 3");
        }
    }
}
