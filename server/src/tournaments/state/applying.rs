//! What each event does to a tournament, and to the versions of its views.

use rps_core::{free_for_all::FreeForAll, game::Timestamp};

use super::{Tournament, identity};
use crate::{
    store::format::TournamentEvent,
    tournaments::{
        knockout::Knockout,
        roster::{Entrant, EntrantId, Presence, Status},
        versions::Outline,
    },
};

/// Which views the events of one log entry may have changed.
#[derive(Default)]
pub(super) struct Changes {
    /// The entrants whom they may concern. Only these are looked at, so that filling a tournament
    /// or playing a round does not take quadratic time.
    entrants: Vec<EntrantId>,
    /// Whether they may concern every entrant.
    everyone: bool,
    /// Whether they change what all the entrants' views share.
    shared: bool,
}

impl Tournament {
    /// Applies all of an event but its effect on the timetable. An event that makes no sense, as in
    /// a damaged log, changes nothing.
    pub(super) fn apply_event(&mut self, event: &TournamentEvent, changes: &mut Changes) {
        if entrants_in(event).iter().any(|&id| id >= self.roster.len()) {
            return;
        }
        match event {
            TournamentEvent::Joined {
                name,
                token_hash,
                seat_hashes,
                made_up,
                caller,
            } => {
                let seat_hashes = seat_hashes.clone();
                let entrant = Entrant::new(identity(name), made_up.clone(), *caller, seat_hashes);
                changes.entrants.push(self.join(token_hash, entrant));
                // In format 2, an entrant's view had no count of the others, and its versions stand.
                changes.shared |= caller.is_some();
            }
            &TournamentEvent::Left(id) => self.withdraw(id, Status::Left, changes),
            &TournamentEvent::Removed(id) => self.withdraw(id, Status::Removed, changes),
            &TournamentEvent::Withdrew(id) => self.withdraw(id, Status::Withdrawn, changes),
            TournamentEvent::Renamed { entrant, name } => {
                self.roster.rename(*entrant, identity(name));
                self.tell_everyone_of_a_name(changes);
            }
            TournamentEvent::Anonymized { entrant, name } => {
                self.roster.anonymize(*entrant, name.clone());
                self.tell_of_name(*entrant, changes);
            }
            TournamentEvent::NameMadeUp { entrant, name } => {
                self.roster.replace_name(*entrant, name.clone());
                self.tell_of_name(*entrant, changes);
            }
            &TournamentEvent::Threw { entrant, throw } => {
                if let Some(game) = &mut self.free_for_all {
                    game.throw(entrant, throw);
                }
                self.has_throws = true;
                changes.entrants.push(entrant);
                changes.shared = true;
            }
            TournamentEvent::RollCall { entrants, at } => {
                for &id in entrants {
                    self.roster.set_presence(id, Presence::Called(*at));
                }
            }
            TournamentEvent::Heard(entrants) => {
                for &id in entrants {
                    self.hear_from(id, changes);
                }
            }
            TournamentEvent::WentAway(entrants) => {
                for &id in entrants {
                    self.roster.set_presence(id, Presence::Away);
                }
                changes.entrants.extend(entrants);
            }
            _ => {
                self.apply_to_everyone(event);
                changes.everyone = true;
            }
        }
    }

    fn apply_to_everyone(&mut self, event: &TournamentEvent) {
        match event {
            TournamentEvent::NamesMadeUp(names) => {
                self.made_up_names = true;
                self.roster.replace_all_names(names);
            }
            TournamentEvent::Drawn { order, at } => self.start(order, *at),
            TournamentEvent::Followed(code) => self.next_code = Some(code.clone()),
            _ => {}
        }
        if let Some(knockout) = &mut self.knockout {
            knockout.apply(event);
        }
        match (&mut self.free_for_all, event) {
            (Some(game), TournamentEvent::RoundOpened { .. }) => game.open(),
            (Some(game), TournamentEvent::RoundClosed { lot, .. }) => game.close(*lot),
            _ => {}
        }
    }

    fn join(&mut self, token_hash: &str, entrant: Entrant) -> EntrantId {
        let id = self.roster.join(token_hash, entrant);
        self.versions.make_room_for(self.roster.len());
        if let Some(game) = &mut self.free_for_all {
            game.join(id);
            self.roster.set_has_place(id, true);
        }
        id
    }

    fn withdraw(&mut self, id: EntrantId, status: Status, changes: &mut Changes) {
        self.roster.withdraw(id, status);
        match &mut self.free_for_all {
            Some(game) if status == Status::Removed => {
                game.remove(id);
                self.roster.set_has_place(id, false);
            }
            Some(game) => game.leave(id),
            None => {}
        }
        changes.entrants.push(id);
        // Format 2 has `Withdrew` alone, and its versions stand. Since then, that event comes with
        // `Anonymized`, which is a shared change.
        changes.shared |= status != Status::Withdrawn;
    }

    fn start(&mut self, order: &[EntrantId], now: Timestamp) {
        let terms = &self.terms;
        match terms.free_for_all {
            Some(rules) => {
                self.free_for_all = Some(FreeForAll::new(terms.settings.variant, rules, order));
            }
            None => self.knockout = Knockout::new(order, terms.pause, now),
        }
        for &id in order {
            self.roster.set_has_place(id, true);
        }
    }

    fn hear_from(&mut self, id: EntrantId, changes: &mut Changes) {
        if self.is_away(id) {
            changes.entrants.push(id);
        }
        changes.shared |= self.standing(id).is_asleep;
        self.roster.set_presence(id, Presence::Here);
        if let Some(game) = &mut self.free_for_all {
            game.wake(id);
        }
    }

    /// Raises the versions of the views that may show an entrant's new name. Outside a bracket,
    /// others see it only as the winner's or the loser's.
    fn tell_of_name(&mut self, id: EntrantId, changes: &mut Changes) {
        if self.knockout.is_some() {
            self.tell_everyone_of_a_name(changes);
        }
        self.versions.forget(id);
        changes.entrants.push(id);
        changes.shared = true;
    }

    /// Raises every entrant's version. An outline holds no names, so it would show no change.
    fn tell_everyone_of_a_name(&mut self, changes: &mut Changes) {
        for id in 0..self.roster.len() {
            self.versions.forget(id);
        }
        changes.everyone = true;
    }

    pub(super) fn raise_versions(&mut self, mut changes: Changes) {
        if changes.everyone || changes.shared || !changes.entrants.is_empty() {
            self.version += 1;
        }
        if changes.shared {
            self.versions.count_shared_change();
        }
        if changes.everyone {
            changes.entrants = (0..self.roster.len()).collect();
        }
        for id in changes.entrants {
            let outline = self.outline(id);
            self.versions.update(id, outline);
        }
    }

    fn outline(&self, id: EntrantId) -> Outline {
        let knockout = self.knockout.as_ref();
        let game = self.free_for_all.as_ref();
        Outline {
            phase: self.phase(),
            is_paused: self.timetable.is_paused(),
            made_up_names: self.made_up_names,
            has_next_code: self.next_code.is_some(),
            status: self.roster[id].status,
            is_away: self.is_away(id),
            progress: knockout.and_then(|knockout| knockout.progress_of(id)),
            to_watch: knockout.and_then(|knockout| knockout.pairing_to_watch(id)),
            rounds: game.map(|game| [game.rounds_opened(), game.rounds_closed()]),
            has_thrown: self.standing(id).has_thrown,
        }
    }
}

/// The entrants that an event names by their numbers.
fn entrants_in(event: &TournamentEvent) -> &[EntrantId] {
    match event {
        TournamentEvent::Left(entrant)
        | TournamentEvent::Removed(entrant)
        | TournamentEvent::Withdrew(entrant)
        | TournamentEvent::Renamed { entrant, .. }
        | TournamentEvent::Anonymized { entrant, .. }
        | TournamentEvent::NameMadeUp { entrant, .. }
        | TournamentEvent::Threw { entrant, .. } => std::slice::from_ref(entrant),
        TournamentEvent::Drawn {
            order: entrants, ..
        }
        | TournamentEvent::RollCall { entrants, .. }
        | TournamentEvent::Heard(entrants)
        | TournamentEvent::WentAway(entrants) => entrants,
        _ => &[],
    }
}
