//! Running a knock-out: opening each match when it is due, and storing what becomes of it.
//!
//! That work is done by a driver, a task on the one server to which the tournament is assigned.
//! While servers come or go, two may drive it at once. That is harmless, because a match's id is
//! derived from its pairing, and the tournament's log takes each result only once.

use std::{
    collections::{HashMap, HashSet},
    sync::{Arc, Mutex},
    time::Duration,
};

use futures_util::{StreamExt, future::join_all, stream::FuturesUnordered};
use rps_core::{
    game::{Seat, Timestamp},
    tournament,
};
use tokio::time::sleep;

use super::{
    knockout::PairingId,
    roster::{EntrantId, Status},
    state::{LiveTournament, Tournament},
    timetable::Phase,
};
use crate::{
    errors::{ErrorKind, ServiceError},
    event_log::{Entry, Fold, INTERVAL, Registry, Watch},
    lock::locked,
    matches::stored::{
        MatchRegistry,
        paired::{PairedMatch, PairedPlayer, Report},
    },
    store::{LogId, format::TournamentEvent},
};

/// The least time between two steps of the task that runs a tournament. All the scores and results
/// that come in that time are stored in one log entry.
const MIN_STEP_INTERVAL: Duration = Duration::from_millis(50);
/// The most matches that the task that runs a tournament opens in one step. A match's clock starts
/// when it is opened, but its players hear of it only at the end of the step, so a step must not be
/// long.
const MATCHES_OPENED_PER_STEP: usize = 128;
const MAX_RUNNING_TOURNAMENTS: u32 = 100_000;

/// The tasks that run this server's tournaments. Each such driver opens one tournament's matches
/// and stores their results.
pub(super) struct Drivers {
    logs: Arc<Registry<Tournament>>,
    matches: Arc<MatchRegistry>,
    /// The tournaments that have a driver here.
    driven: Mutex<HashSet<LogId>>,
}

impl Drivers {
    pub(super) fn start(logs: Arc<Registry<Tournament>>, matches: Arc<MatchRegistry>) -> Arc<Self> {
        let drivers = Arc::new(Self {
            logs,
            matches,
            driven: Mutex::default(),
        });
        let replica = &drivers.logs.replica;
        replica.spawn_background_task("tournaments", &drivers, Arc::default(), Self::drive_all);
        drivers
    }

    /// The background task that starts a driver for each running tournament that is assigned to
    /// this server and has none. That is how a server takes over from one that has died, and how a
    /// driver that has failed is started again. Returns the time until its next run.
    async fn drive_all(self: Arc<Self>) -> Result<Duration, ServiceError> {
        let store = &self.logs.replica.store;
        for id in store
            .running(Tournament::KIND, MAX_RUNNING_TOURNAMENTS)
            .await?
        {
            self.spawn_driver(id);
        }
        Ok(INTERVAL)
    }

    /// Drives a knock-out that may have just started, without waiting for the background task.
    pub(super) fn drive_if_playing(self: &Arc<Self>, live: &LiveTournament) {
        let is_playing = |state: &Tournament| state.knockout.is_some() && !state.is_over();
        if is_playing(&live.state()) {
            self.spawn_driver(live.id);
        }
    }

    /// Starts a driver, unless the tournament has one here or is assigned to another server.
    fn spawn_driver(self: &Arc<Self>, id: LogId) {
        let replica = &self.logs.replica;
        if !replica.is_assigned(id) || !locked(&self.driven).insert(id) {
            return;
        }
        let drivers = self.clone();
        replica.spawn(async move {
            if let Err(error) = drivers.drive(id).await {
                tracing::debug!("a tournament waits for its next driver: {}", error.message);
            }
            locked(&drivers.driven).remove(&id);
        });
    }

    /// Runs a tournament step by step, until it finishes or is assigned to another server.
    async fn drive(&self, id: LogId) -> Result<(), ServiceError> {
        let Some(live) = self.logs.read(id).await? else {
            return Ok(());
        };
        let mut driver = Driver {
            logs: &self.logs,
            registry: &self.matches,
            tournament: self.logs.watch(live).in_background(),
            matches: HashMap::new(),
        };
        while driver.tournament.latest().phase() == Phase::Playing
            && self.logs.replica.is_assigned(id)
        {
            let next_start = driver.step().await?;
            let (changed, ()) = tokio::join!(driver.wait(next_start), sleep(MIN_STEP_INTERVAL));
            changed?;
        }
        Ok(())
    }
}

/// A pairing that has both its players, and no winner yet.
struct Undecided {
    id: PairingId,
    stage: u32,
    players: [EntrantId; 2],
    statuses: [Status; 2],
    /// Whether the tournament's log says that the match has been opened.
    has_begun: bool,
    /// How many rounds the tournament's log knows of.
    rounds_scored: u32,
    /// When the match is to be opened, or None while the tournament is paused.
    starts: Option<Timestamp>,
}

impl Undecided {
    fn withdrawn(&self) -> [bool; 2] {
        self.statuses.map(|status| status != Status::Present)
    }

    /// The seat of a player who has withdrawn. One who chose to leave comes first, so that a later
    /// removal of the other does not spare them the loss.
    fn withdrawn_seat(&self) -> Option<Seat> {
        let seats = [Seat::One, Seat::Two].into_iter();
        let withdrawn = seats.filter(|seat| self.withdrawn()[seat.index()]);
        withdrawn.min_by_key(|seat| self.statuses[seat.index()] != Status::Left)
    }

    /// Whether the pairing's match has been opened, or should be: its start time has come and
    /// neither player has withdrawn.
    fn needs_match(&self, now: Timestamp) -> bool {
        let is_due = self.starts.is_some_and(|starts| starts <= now);
        self.has_begun || (is_due && self.withdrawn_seat().is_none())
    }
}

fn undecided_pairings(tournament: &Tournament) -> Vec<Undecided> {
    let mut undecided = Vec::new();
    let (Phase::Playing, Some(knockout)) = (tournament.phase(), &tournament.knockout) else {
        return undecided;
    };
    for id in knockout.bracket.pairings() {
        let pairing = knockout.pairing(id);
        if let Some(players) = knockout.bracket.ready_players(id) {
            undecided.push(Undecided {
                id,
                stage: knockout.bracket.stage(id),
                players,
                statuses: players.map(|player| tournament.roster[player].status),
                has_begun: pairing.watch_code.is_some(),
                rounds_scored: pairing.score.rounds(),
                starts: pairing.starts.filter(|_| !tournament.timetable.is_paused()),
            });
        }
    }
    undecided
}

/// A pairing's match, or a report on it, unless the match could not be read.
enum Followed<T> {
    Sound(T),
    /// The match is damaged or gone, so its pairing is decided without it.
    Lost,
}

/// Runs one tournament.
struct Driver<'a> {
    logs: &'a Registry<Tournament>,
    registry: &'a MatchRegistry,
    tournament: Watch<Tournament>,
    /// The matches of the undecided pairings.
    matches: HashMap<PairingId, Followed<PairedMatch>>,
}

impl Driver<'_> {
    /// Opens the matches that are due, and stores how all of them stand. Returns the time until the
    /// next match is due, or [`INTERVAL`] if that is less.
    async fn step(&mut self) -> Result<Duration, ServiceError> {
        self.logs.replica.sync_clock().await?;
        let pairings = undecided_pairings(&self.tournament.log.state());
        let undecided_ids: HashSet<PairingId> = pairings.iter().map(|pairing| pairing.id).collect();
        self.matches.retain(|id, _| undecided_ids.contains(id));

        self.follow_due_matches(&pairings).await;
        let reports = self.collect_reports(&pairings).await?;
        let decide = move |tournament: &Tournament, now| {
            let results = Entry::new(new_results(tournament, &reports, now)).unless_empty();
            results.or_else(|| tournament.overdue(now).unless_empty())
        };
        self.logs.append(&self.tournament.log, decide).await?;

        let now = self.logs.replica.clock.now();
        let mut wait = INTERVAL;
        for pairing in &pairings {
            if let Some(starts) = pairing.starts
                && !self.matches.contains_key(&pairing.id)
            {
                wait = wait.min(starts.since(now));
            }
        }
        Ok(wait)
    }

    /// Waits until the tournament or one of its matches changes, for `limit` at most.
    async fn wait(&mut self, limit: Duration) -> Result<(), ServiceError> {
        let mut match_changes = FuturesUnordered::new();
        for followed in self.matches.values_mut() {
            if let Followed::Sound(paired) = followed {
                match_changes.push(paired.changed());
            }
        }
        tokio::select! {
            changed = self.tournament.changed() => changed,
            Some(changed) = match_changes.next() => changed,
            () = sleep(limit) => Ok(()),
        }
    }

    /// Opens or finds the matches that are due and that this driver does not follow yet, up to
    /// [`MATCHES_OPENED_PER_STEP`] of them, and starts following them.
    async fn follow_due_matches(&mut self, pairings: &[Undecided]) {
        let now = self.logs.replica.clock.now();
        let due: Vec<&Undecided> = pairings
            .iter()
            .filter(|pairing| !self.matches.contains_key(&pairing.id) && pairing.needs_match(now))
            .take(MATCHES_OPENED_PER_STEP)
            .collect();
        let mut opening = Vec::new();
        for pairing in &due {
            opening.push(self.open_or_find(pairing));
        }
        let results = join_all(opening).await;
        for (pairing, result) in due.into_iter().zip(results) {
            let followed = match result {
                Ok(Some(paired)) => Followed::Sound(paired),
                Ok(None) => Followed::Lost,
                Err(error) if error.kind == ErrorKind::DataLoss => Followed::Lost,
                // The next step tries this match again.
                Err(_) => continue,
            };
            self.matches.insert(pairing.id, followed);
        }
    }

    /// Opens a pairing's match. If the tournament's log says that it has begun, it is only looked
    /// up, so that it is never played twice, and None means that it is gone.
    async fn open_or_find(&self, pairing: &Undecided) -> Result<Option<PairedMatch>, ServiceError> {
        let live = &self.tournament.log;
        let match_id = live.state().match_id(pairing.id);
        let terms = live.state().terms.clone();
        let players = pairing.players.map(|id| {
            let entrant = &live.state().roster[id];
            Some(PairedPlayer {
                identity: entrant.plays_as(),
                seat_token: entrant.seat_hash(pairing.stage)?,
            })
        });
        match players {
            [Some(one), Some(two)] if !pairing.has_begun => {
                let opening =
                    PairedMatch::open(self.registry, match_id, live.id, &terms, [one, two]);
                Ok(Some(opening.await?))
            }
            _ => PairedMatch::find(self.registry, match_id).await,
        }
    }

    /// Ends the matches of entrants who are out of the tournament, and reports how each match
    /// stands.
    async fn collect_reports(
        &mut self,
        pairings: &[Undecided],
    ) -> Result<HashMap<PairingId, Followed<Report>>, ServiceError> {
        let mut reports = HashMap::new();
        for pairing in pairings {
            let report = match self.matches.get_mut(&pairing.id) {
                None => continue,
                Some(Followed::Lost) => Followed::Lost,
                Some(Followed::Sound(paired)) => {
                    match pairing.withdrawn_seat() {
                        Some(seat) if pairing.statuses[seat.index()] == Status::Left => {
                            paired.end_by_leaving(self.registry, seat).await?;
                        }
                        Some(seat) => paired.end_by_removal(self.registry, seat).await?,
                        None => {}
                    }
                    Followed::Sound(paired.report())
                }
            };
            reports.insert(pairing.id, report);
        }
        Ok(reports)
    }
}

/// The events that bring a tournament's log up to date with the `reports` on its matches: starts,
/// scores and winners. A pairing is also decided if its match is lost to damage, or if a player
/// withdrew before it began. A coin toss settles any that has no winner otherwise.
fn new_results(
    tournament: &Tournament,
    reports: &HashMap<PairingId, Followed<Report>>,
    now: Timestamp,
) -> Vec<TournamentEvent> {
    let mut events = Vec::new();
    for pairing in undecided_pairings(tournament) {
        let mut ending = None;
        let can_be_decided = match reports.get(&pairing.id) {
            Some(Followed::Sound(report)) => {
                events.extend(progress_events(&pairing, report));
                ending = report.ending;
                ending.is_some()
            }
            Some(Followed::Lost) => true,
            None => !pairing.has_begun && pairing.withdrawn_seat().is_some(),
        };
        if can_be_decided {
            let lot = if rand::random() { Seat::One } else { Seat::Two };
            let (winner, decision) = tournament::decide(ending, pairing.withdrawn(), lot);
            events.push(TournamentEvent::Decided {
                pairing: pairing.id,
                winner,
                decision,
                at: now,
            });
        }
    }
    events
}

/// The events that tell of a match's start and of its latest score, if the log lacks them.
fn progress_events(pairing: &Undecided, report: &Report) -> Vec<TournamentEvent> {
    let mut events = Vec::new();
    if !pairing.has_begun {
        events.push(TournamentEvent::MatchBegan {
            pairing: pairing.id,
            watch_code: report.watch_code.clone(),
        });
    }
    if report.score.rounds() > pairing.rounds_scored {
        events.push(TournamentEvent::Scored {
            pairing: pairing.id,
            score: report.score,
        });
    }
    events
}
