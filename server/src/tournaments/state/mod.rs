//! The state that a tournament's event log adds up to, and the making of the events that change it.

mod applying;
pub(super) mod rounds;

use std::sync::Arc;

use rand::seq::SliceRandom;
use rps_core::{
    free_for_all::{FreeForAll, Standing},
    game::Timestamp,
    tournament::MAX_ENTRANTS,
};

use self::applying::Changes;
use super::{
    knockout::{Knockout, PairingId},
    requests::{Applicant, Move},
    roster::{EntrantId, Presence, Roster, Status},
    timetable::{Phase, Timetable, is_last_of_play},
    versions::Versions,
};
use crate::{
    accounts::Identity,
    admission::{Permit, Token, derive},
    event_log::{Batch, Entry, Fold, LiveLog},
    metrics::Metrics,
    store::{
        Index, LogId, LogKind, LogPhase, PlayerId, Store, StoreResult, TOURNAMENT_LOG,
        format::{EntrantName, TournamentEvent, TournamentTerms},
    },
};

pub(crate) type LiveTournament = Arc<LiveLog<Tournament>>;

/// The most stages that a bracket can have.
const MAX_STAGES: u32 = MAX_ENTRANTS.ilog2();

pub(crate) struct Tournament {
    pub(super) id: LogId,
    pub(crate) terms: TournamentTerms,
    pub(crate) timetable: Timetable,
    pub(crate) roster: Roster,
    /// Whether everyone has a made-up name, by the terms or because the host has asked for it
    /// since.
    pub(crate) made_up_names: bool,
    /// The game of a knock-out that has started.
    pub(crate) knockout: Option<Knockout>,
    /// The game of a free-for-all that has started.
    pub(crate) free_for_all: Option<FreeForAll>,
    /// Whether anybody has thrown in a free-for-all.
    has_throws: bool,
    /// The code of the tournament that the host has made to follow this one.
    pub(crate) next_code: Option<String>,
    /// The version of the whole view, which the host and the watchers see.
    pub(crate) version: u32,
    /// The versions of the entrants' own views.
    pub(crate) versions: Versions,
    /// The tournament's share of `--max-tournaments`, on the server that made it, until it ends.
    pub(super) permit: Option<Permit>,
    /// The requests on this server that wait to be stored.
    pub(super) waiting_applicants: Arc<Batch<Applicant>>,
    pub(super) waiting_moves: Arc<Batch<Move>>,
}

impl Tournament {
    /// A tournament as it is before its first entry.
    pub(super) fn new(id: LogId, terms: TournamentTerms) -> Self {
        Self {
            id,
            made_up_names: terms.made_up_names,
            terms,
            timetable: Timetable::default(),
            roster: Roster::default(),
            knockout: None,
            free_for_all: None,
            has_throws: false,
            next_code: None,
            version: 0,
            versions: Versions::default(),
            permit: None,
            waiting_applicants: Arc::default(),
            waiting_moves: Arc::default(),
        }
    }

    pub(crate) fn phase(&self) -> Phase {
        self.timetable.phase
    }

    /// Whether someone new may join, as long as there is room.
    pub(crate) fn is_joinable(&self) -> bool {
        match (self.phase(), &self.free_for_all) {
            (Phase::Open, _) => true,
            (Phase::Playing, Some(game)) => game.takes_latecomers(),
            _ => false,
        }
    }

    /// Whether the tournament is unfinished, and the entrant has not withdrawn from it.
    pub(crate) fn is_in(&self, entrant: EntrantId) -> bool {
        !self.is_over() && self.roster[entrant].status == Status::Present
    }

    pub(crate) fn is_away(&self, entrant: EntrantId) -> bool {
        self.is_in(entrant) && self.roster[entrant].presence == Presence::Away
    }

    /// Whether hearing from an entrant would be news to the log.
    pub(super) fn is_missed(&self, entrant: EntrantId) -> bool {
        let is_here = self.roster[entrant].presence == Presence::Here;
        self.is_in(entrant) && (!is_here || self.standing(entrant).is_asleep)
    }

    /// How an entrant stands in a free-for-all. It is all zeros for one who is not in its table.
    pub(crate) fn standing(&self, entrant: EntrantId) -> Standing {
        let game = self.free_for_all.as_ref();
        game.and_then(|game| game.standing(entrant))
            .unwrap_or_default()
    }

    /// Derives the token of an entrant's seat in their match at `stage` of the bracket. It also
    /// depends on the tournament's id, which is secret. Otherwise the entrant could work it out
    /// early and use it for another seat, and the tournament's match could then not be opened.
    pub(crate) fn seat_token(&self, entrant_token: &Token, stage: u32) -> Token {
        entrant_token.derived(&format!("seat in stage {stage} of {}", self.id))
    }

    /// The id of a pairing's match. Every server arrives at the same id, so the match is opened
    /// once.
    pub(super) fn match_id(&self, pairing: PairingId) -> LogId {
        LogId(derive(&format!("pairing {pairing} of"), &self.id.0))
    }

    /// The hashes of an entrant's seat tokens for every stage of a knock-out. They are derived from
    /// `token`, which is not stored, so they could not be worked out when a match is to be opened.
    pub(super) fn seat_hashes(&self, token: &Token) -> Vec<String> {
        if self.terms.free_for_all.is_some() {
            return Vec::new();
        }
        let seat_hash = |stage| const_hex::encode(self.seat_token(token, stage).hash());
        (1..=MAX_STAGES).map(seat_hash).collect()
    }

    /// The event that starts the tournament, with a random order of those who are present and of
    /// the `newcomers` who join in the same entry.
    pub(super) fn drawing(&self, newcomers: &[EntrantId], now: Timestamp) -> TournamentEvent {
        let mut order = Vec::from_iter((0..self.roster.len()).filter(|&id| self.is_in(id)));
        order.extend(newcomers);
        order.shuffle(&mut rand::rng());
        TournamentEvent::Drawn { order, at: now }
    }

    /// The event that ends the tournament with no winner, or None if it is over already.
    pub(super) fn ending(&self) -> Option<TournamentEvent> {
        (!self.is_over()).then_some(TournamentEvent::Ended)
    }
}

/// An identity as the log holds it.
pub(super) fn entrant_name(identity: Identity) -> EntrantName {
    let name = identity.name;
    match identity.player {
        Some(player) => EntrantName::Account { player, name },
        None => EntrantName::Guest(name),
    }
}

fn identity(name: &EntrantName) -> Identity {
    match name {
        EntrantName::Guest(name) => Identity::guest(name.clone()),
        EntrantName::Account { player, name } => Identity {
            name: name.clone(),
            player: Some(*player),
        },
    }
}

impl Fold for Tournament {
    const KIND: LogKind = TOURNAMENT_LOG;
    type Event = TournamentEvent;

    fn initial(id: LogId, first_event: &TournamentEvent) -> Option<Self> {
        match first_event {
            TournamentEvent::Opened(terms) => Some(Self::new(id, terms.clone())),
            _ => None,
        }
    }

    fn apply(&mut self, events: &[TournamentEvent]) {
        let mut changes = Changes::default();
        for event in events {
            self.timetable.apply(event, &self.terms);
            self.apply_event(event, &mut changes);
        }
        self.raise_versions(changes);
        if self.is_over() {
            self.permit = None;
        }
    }

    fn index_after(&self, events: &[TournamentEvent], now: Timestamp) -> Index {
        let mut timetable = self.timetable;
        for event in events {
            timetable.apply(event, &self.terms);
        }
        let phase = match (timetable.phase, timetable.deadline(&self.terms)) {
            (Phase::Finished, _) => LogPhase::Finished(now),
            // A knock-out's driver keeps its time, and finds it among the running logs.
            (Phase::Playing, _) if self.terms.free_for_all.is_none() => LogPhase::Running,
            (_, deadline) => LogPhase::Due(deadline.unwrap_or(now)),
        };
        let code = &self.terms.code;
        Index {
            watch_code: code.clone(),
            join_code: (timetable.phase == Phase::Open).then(|| code.clone()),
            phase,
            ..Index::default()
        }
    }

    fn overdue(&self, now: Timestamp) -> Entry<Self> {
        let expiry = self.timetable.expiry(&self.terms);
        if expiry.is_some_and(|expiry| expiry <= now) {
            return Entry::new(vec![TournamentEvent::Ended]);
        }
        Entry::new(rounds::due_events(self, now))
    }

    fn is_over(&self) -> bool {
        self.phase() == Phase::Finished
    }

    fn permit(&self) -> Option<&Permit> {
        self.permit.as_ref()
    }

    fn is_unused(&self) -> bool {
        let is_knockout_in_use = self.knockout.as_ref().is_some_and(Knockout::is_in_use);
        !self.is_over() && !self.has_throws && !is_knockout_in_use
    }

    fn giving_way(&self, _now: Timestamp) -> Entry<Self> {
        Entry::new(vec![TournamentEvent::Ended])
    }

    fn account_in(event: &TournamentEvent) -> Option<PlayerId> {
        match event {
            TournamentEvent::Joined { name, .. } => identity(name).player,
            _ => None,
        }
    }

    async fn look_up_names(events: &mut [TournamentEvent], store: &dyn Store) -> StoreResult<()> {
        for event in events {
            let (TournamentEvent::Joined { name, .. } | TournamentEvent::Renamed { name, .. }) =
                event
            else {
                continue;
            };
            if let EntrantName::Account { player, name } = name {
                *name = Identity::name_of(store, *player).await?;
            }
        }
        Ok(())
    }

    fn count(&self, events: &[TournamentEvent], metrics: &Metrics) {
        if events.iter().any(is_last_of_play) {
            metrics.tournaments.inc();
        }
    }
}
