//! What an entrant does once in: being there, throwing in a free-for-all, and leaving.

use std::collections::{HashMap, HashSet};

use rps_core::{
    Throw,
    free_for_all::Rejection,
    game::{self, Timestamp},
};

use super::{
    audience::{Viewpoint, Visit},
    registry::TournamentRegistry,
    requests::{Action, Move},
    roster::{EntrantId, Status},
    state::{LiveTournament, Tournament},
};
use crate::{
    errors::{self, ErrorKind, ServiceError},
    event_log::{Batched, Entry, Fold, Outcome},
    matches::{action::Refusal, stored::paired::PairedMatch},
    store::format::TournamentEvent,
};

/// Notes an entrant's call. If they have been missed, it stores that they are back.
pub(crate) async fn attend(
    registry: &TournamentRegistry,
    live: &LiveTournament,
    entrant: EntrantId,
) -> Visit {
    let visit = registry.audiences.visit(live, Viewpoint::Entrant(entrant));
    if live.state().is_missed(entrant) {
        // The call can be answered without this, and a background task tries it again.
        _ = make_move(registry, live, entrant, Action::Attend).await;
    }
    visit
}

/// Throws in a free-for-all. `throw` is an error if the request's number names no throw.
pub(crate) async fn throw(
    registry: &TournamentRegistry,
    token: &str,
    round: u32,
    throw: Result<Throw, i32>,
) -> Result<(), ServiceError> {
    let (live, entrant) = registry.find_entrant(token).await?;
    let _visit = registry.audiences.visit(&live, Viewpoint::Entrant(entrant));
    let throw = throw.map_err(|number| {
        let refusal = Refusal::InvalidThrow(number, live.state().terms.settings.variant);
        errors::rejected(refusal.reason(), refusal.to_string())
    })?;
    make_move(registry, &live, entrant, Action::Throw { round, throw }).await
}

/// Withdraws the entrant who has `token`, as a loss of any match that they are playing.
pub(crate) async fn leave(registry: &TournamentRegistry, token: &str) -> Result<(), ServiceError> {
    let (live, entrant) = registry.find_entrant(token).await?;
    // The leaving is stored first, since resigning a final ends the tournament. Should this call
    // get no further, the knock-out's driver resigns the match.
    make_move(registry, &live, entrant, Action::Leave).await?;
    resign_open_match(registry, &live, entrant).await
}

async fn make_move(
    registry: &TournamentRegistry,
    live: &LiveTournament,
    entrant: EntrantId,
    action: Action,
) -> Result<(), ServiceError> {
    let batch = live.state().waiting_moves.clone();
    let request = Move { entrant, action };
    registry.logs.change_together(live, batch, request).await?;
    registry.carry_on(live).await;
    Ok(())
}

/// Resigns the match of an entrant who has left, if there is one.
async fn resign_open_match(
    registry: &TournamentRegistry,
    live: &LiveTournament,
    entrant: EntrantId,
) -> Result<(), ServiceError> {
    let open_match = |tournament: &Tournament| {
        if tournament.roster[entrant].status != Status::Left {
            return None;
        }
        let (pairing, seat) = tournament.knockout.as_ref()?.open_pairing_of(entrant)?;
        Some((tournament.match_id(pairing), seat))
    };
    let Some((match_id, seat)) = open_match(&live.state()) else {
        return Ok(());
    };
    match PairedMatch::find(&registry.matches, match_id).await {
        Ok(Some(paired)) => paired.end_by_leaving(&registry.matches, seat).await,
        Ok(None) => Ok(()),
        Err(error) if error.kind == ErrorKind::DataLoss => Ok(()),
        Err(error) => Err(error),
    }
}

impl Batched<Tournament> for Move {
    fn decide_together(
        tournament: &Tournament,
        requests: &[Self],
        _: Timestamp,
    ) -> (Entry<Tournament>, Vec<Outcome>) {
        let mut draft = Draft {
            tournament,
            events: Vec::new(),
            throws: HashMap::new(),
            leavers: HashSet::new(),
        };
        let mut heard = Vec::new();
        let mut outcomes = Vec::new();
        for &Self { entrant, action } in requests {
            // Even a throw that comes too late shows that the entrant is back.
            if tournament.is_missed(entrant) {
                heard.push(entrant);
            }
            let mut outcome = Ok(());
            match action {
                Action::Attend => {}
                Action::Throw { round, throw } => outcome = draft.throw(entrant, round, throw),
                Action::Leave => draft.leave(entrant),
            }
            outcomes.push(outcome);
        }
        if !heard.is_empty() {
            draft.events.push(TournamentEvent::Heard(heard));
        }
        (Entry::new(draft.events), outcomes)
    }
}

/// The log entry that is being put together for many moves.
struct Draft<'a> {
    tournament: &'a Tournament,
    events: Vec<TournamentEvent>,
    throws: HashMap<EntrantId, Throw>,
    leavers: HashSet<EntrantId>,
}

impl Draft<'_> {
    fn leave(&mut self, entrant: EntrantId) {
        if self.tournament.is_in(entrant) && self.leavers.insert(entrant) {
            self.events.push(TournamentEvent::Left(entrant));
        }
    }

    fn throw(&mut self, entrant: EntrantId, round: u32, throw: Throw) -> Outcome {
        if self.tournament.terms.free_for_all.is_none() {
            return Err(errors::not_a_free_for_all());
        }
        match self.check_throw(entrant, round, throw) {
            Ok(false) => {}
            Ok(true) => {
                self.throws.insert(entrant, throw);
                self.events.push(TournamentEvent::Threw { entrant, throw });
            }
            Err(rejection) => {
                return Err(errors::rejected(rejection.reason(), rejection.to_string()));
            }
        }
        Ok(())
    }

    /// Returns true for a throw that is to be stored, and false for a repeat.
    fn check_throw(&self, entrant: EntrantId, round: u32, throw: Throw) -> Result<bool, Rejection> {
        let tournament = self.tournament;
        let checked = match &tournament.free_for_all {
            Some(game) => game.check_throw(entrant, round, throw),
            None if tournament.is_in(entrant) => Err(Rejection::NotOpenYet(1)),
            None => Err(Rejection::Withdrawn),
        };
        match checked {
            Ok(false) => return Ok(false),
            _ if tournament.is_over() => return Err(Rejection::Over),
            Err(rejection) => return Err(rejection),
            Ok(true) => {}
        }
        let game = tournament.free_for_all.as_ref();
        let open_round = game.map_or(0, |game| game.rounds_opened());
        match self.throws.get(&entrant) {
            Some(&earlier) if earlier == throw => Ok(false),
            Some(_) => Err(game::Rejection::Changed(open_round).into()),
            None if self.leavers.contains(&entrant) => Err(Rejection::Withdrawn),
            None => Ok(true),
        }
    }
}
