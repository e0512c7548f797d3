//! A tournament as a message: either the whole of it, or one entrant's part.

use rps_core::{
    free_for_all::{ClosedRound, FreeForAll},
    game::{Length, Timestamp},
    tournament::Bracket,
};
use rps_proto::v1::{self, TournamentFormat, TournamentPhase};

use crate::{
    admission::Token,
    config::Config,
    tournaments::{
        knockout::{Knockout, PairingId},
        roster::{EntrantId, Status},
        state::Tournament,
        timetable::{NextStep, Phase},
    },
};

/// A tournament at one moment, ready to be shown.
pub(super) struct View<'a> {
    pub(super) tournament: &'a Tournament,
    pub(super) config: &'a Config,
    pub(super) now: Timestamp,
}

impl View<'_> {
    /// What the watchers see. It is the same for all of them, and has no secret in it.
    pub(super) fn of_watchers(&self) -> v1::TournamentState {
        self.whole(|id| self.entrant(id))
    }

    /// What the host sees, which adds the names that have been replaced with made-up ones.
    pub(super) fn of_host(&self) -> v1::TournamentState {
        self.whole(|id| v1::Entrant {
            typed_name: self.tournament.roster[id].replaced_name().to_owned(),
            ..self.entrant(id)
        })
    }

    fn whole(&self, entrant: impl Fn(EntrantId) -> v1::Entrant) -> v1::TournamentState {
        let tournament = self.tournament;
        let mut state = self.common(tournament.version);
        let listed = tournament
            .roster
            .iter()
            .filter(|(_, entrant)| entrant.is_listed());
        state.entrants = listed.map(|(id, _)| entrant(id)).collect();
        if let Some(knockout) = &tournament.knockout {
            let pairings = knockout.bracket.pairings();
            state.pairings = pairings.map(|id| self.pairing(knockout, id)).collect();
        }
        state
    }

    /// What one entrant sees of the tournament: their own standing or pairings, another match to
    /// watch, and the token of their seat if they have a match to play now. `token` is the entrant's
    /// token, from which the seat's is derived.
    pub(super) fn of_entrant(&self, entrant: EntrantId, token: &Token) -> v1::TournamentState {
        let tournament = self.tournament;
        let mut state = self.common(tournament.versions.of(entrant));
        state.entrants = vec![self.entrant(entrant)];
        let standing = tournament.standing(entrant);
        state.your_turn = state.round > 0 && standing.may_throw;
        let Some(knockout) = &tournament.knockout else {
            return state;
        };
        let pairings = knockout.bracket.pairings_of(entrant);
        state.pairings = pairings.map(|id| self.pairing(knockout, id)).collect();
        // The score of the match to watch is left out. An entrant is not sent a new state for each
        // round of other people's matches, so the score would go stale.
        state.to_watch = knockout.pairing_to_watch(entrant).map(|id| v1::Pairing {
            score: None,
            ..self.pairing(knockout, id)
        });

        if tournament.is_in(entrant)
            && let Some((id, _)) = knockout.open_pairing_of(entrant)
            && knockout.pairing(id).watch_code.is_some()
        {
            let stage = knockout.bracket.stage(id);
            state.seat_token = tournament.seat_token(token, stage).reveal();
        }
        state
    }

    /// The fields of a tournament's state that the host, the watchers and the entrants all get.
    fn common(&self, version: u32) -> v1::TournamentState {
        let tournament = self.tournament;
        let terms = &tournament.terms;
        let phase = match tournament.phase() {
            Phase::Open => TournamentPhase::Open,
            Phase::Playing => TournamentPhase::Playing,
            Phase::Finished => TournamentPhase::Finished,
        };
        let first_to = match terms.settings.length {
            Length::FirstTo(wins) => wins,
            _ => 0,
        };
        let bracket = self.bracket();
        let mut state = v1::TournamentState {
            version,
            phase: phase.into(),
            code: terms.code.clone(),
            title: terms.title.clone(),
            variant: v1::Variant::from(terms.settings.variant).into(),
            first_to,
            turn_time: Some(rps_proto::duration(terms.settings.turn_time)),
            pause: Some(rps_proto::duration(terms.pause)),
            players: terms.players,
            made_up_names: tournament.made_up_names,
            stages: bracket.map_or(0, Bracket::stages),
            winner: self.name(bracket.and_then(|bracket| bracket.winner(Bracket::FINAL))),
            next_code: tournament.next_code.clone().unwrap_or_default(),
            public_address: self.config.public_address.clone().unwrap_or_default(),
            format: TournamentFormat::Knockout.into(),
            unrated: terms.unrated,
            paused: tournament.timetable.is_paused(),
            entrant_count: tournament.roster.listed() as u32,
            joinable: tournament.is_joinable(),
            ..Default::default()
        };
        if let Some(rules) = terms.free_for_all {
            state.set_format(TournamentFormat::FreeForAll);
            state.set_decide(rules.decide.into());
            state.rounds = rules.rounds;
        }
        if let Some(game) = &tournament.free_for_all {
            self.add_rounds(&mut state, game);
        }
        state
    }

    /// Adds how far a free-for-all has come.
    fn add_rounds(&self, state: &mut v1::TournamentState, game: &FreeForAll) {
        let timetable = &self.tournament.timetable;
        state.last_round = game.last_round().map(|round| self.closed_round(round));
        if timetable.was_ended_early {
            return;
        }
        state.winner = self.name(game.winner());
        state.loser = self.name(game.loser());
        state.play_off_count = game.play_off_count();
        match (timetable.next_step(), game.open_round()) {
            (Some(NextStep::Open(at)), _) => state.starts_in = Some(self.time_until(at)),
            (Some(NextStep::Close(at)), Some(round)) => {
                state.time_left = Some(self.time_until(at));
                state.round = round.number;
                state.thrown_count = round.thrown;
                state.needed_count = round.due();
            }
            _ => {}
        }
    }

    fn closed_round(&self, round: ClosedRound) -> v1::TournamentRound {
        let terms = &self.tournament.terms;
        let is_regular = terms
            .free_for_all
            .is_some_and(|rules| round.number <= rules.rounds);
        let mut message = v1::TournamentRound {
            number: round.number,
            no_hand_count: round.tally.no_hand(),
            ..Default::default()
        };
        for &throw in terms.settings.variant.throws() {
            message.counts.push(round.tally.count(throw));
            if is_regular {
                message.gains.push(round.tally.gain(Some(throw)));
            }
        }
        message
    }

    fn time_until(&self, time: Timestamp) -> prost_types::Duration {
        rps_proto::duration(time.since(self.now))
    }

    fn bracket(&self) -> Option<&Bracket> {
        Some(&self.tournament.knockout.as_ref()?.bracket)
    }

    /// An entrant's name, or the empty string for a place that nobody has reached yet.
    fn name(&self, entrant: Option<EntrantId>) -> String {
        match entrant {
            Some(id) => self.tournament.roster[id].name(),
            None => String::new(),
        }
    }

    fn entrant(&self, id: EntrantId) -> v1::Entrant {
        let tournament = self.tournament;
        let entrant = &tournament.roster[id];
        let standing = tournament.standing(id);
        let is_playing = tournament.phase() == Phase::Playing;
        let place_in_bracket = self.bracket().and_then(|bracket| bracket.place(id));
        let last_throw = standing.last_throw.map(v1::Throw::from);
        v1::Entrant {
            name: entrant.name(),
            place: place_in_bracket.unwrap_or(standing.place),
            withdrawn: entrant.status != Status::Present,
            removed: entrant.status == Status::Removed,
            away: tournament.is_away(id),
            typed_name: String::new(),
            points: standing.points,
            last_throw: last_throw.unwrap_or_default().into(),
            last_gain: standing.last_gain,
            has_thrown: is_playing && standing.has_thrown,
            in_play_off: is_playing && standing.in_play_off,
            by_lot: standing.by_lot,
        }
    }

    fn pairing(&self, knockout: &Knockout, id: PairingId) -> v1::Pairing {
        let pairing = knockout.pairing(id);
        let [player_one, player_two] = knockout.bracket.players(id);
        let decision = pairing.decision.map(v1::Decision::from);
        let has_begun = pairing.watch_code.is_some();
        let timetable = &self.tournament.timetable;
        let is_running = timetable.phase == Phase::Playing && !timetable.is_paused();
        let is_upcoming = is_running && !has_begun && pairing.decision.is_none();
        let starts = pairing.starts.filter(|_| is_upcoming);
        v1::Pairing {
            stage: knockout.bracket.stage(id),
            player_one: self.name(player_one),
            player_two: self.name(player_two),
            winner: self.name(knockout.bracket.winner(id)),
            decision: decision.unwrap_or_default().into(),
            score: has_begun.then(|| pairing.score.into()),
            watch_code: pairing.watch_code.clone().unwrap_or_default(),
            starts_in: starts.map(|starts| self.time_until(starts)),
        }
    }
}
