//! One match between two entrants.

use std::{env, sync::Arc, time::Duration};

use rps_core::{Throw, Variant, bots::Bot};
use sha2::{Digest, Sha256};
use tokio::{join, task::coop::consume_budget};

use super::{
    entrants::{Entrant, Kind, Launch, PrivateCopy},
    problem::Problem,
};
use crate::cli::{
    console::Failure,
    program::{Fault, Program, Site},
};

/// The extra time that a program has for its first throw, in which to start.
const START_UP_TIME: Duration = Duration::from_secs(2);

/// What every match of a tournament has in common.
#[derive(Clone, Copy)]
pub(crate) struct ArenaTerms {
    pub(crate) variant: Variant,
    pub(crate) rounds: u32,
    pub(crate) turn_time: Duration,
    pub(crate) seed: u64,
}

#[derive(Clone)]
pub(super) struct Match {
    pub(super) entrants: [Arc<Entrant>; 2],
    /// Which of this pair's matches it is, counted from 1.
    pub(super) number: u32,
    /// How many rounds are played. The players are told those of the terms, which may be more.
    pub(super) length: u32,
    /// Whether the first entrant's name is kept out of the seeds, so that everyone who meets this
    /// opponent has the same luck.
    pub(super) is_first_anonymous: bool,
    pub(super) terms: ArenaTerms,
}

/// How a match went. Each array has an element for each seat.
pub(super) struct MatchResult {
    /// The finished rounds. A forfeit came in the round after the last of these.
    pub(super) rounds: Vec<[Throw; 2]>,
    pub(super) faults: [Option<Fault>; 2],
    /// Each fault, in words for the program's author.
    pub(super) forfeits: [Option<Problem>; 2],
}

impl Match {
    /// Plays the match to its end. A program's fault is a forfeit; an error is the arena's own.
    pub(super) async fn play(&self) -> Result<MatchResult, Failure> {
        // Both copies are made first, since a program is not watched while this thread copies.
        let [seat_one, seat_two] = [self.seat(0)?, self.seat(1)?];
        let mut one = self.start_player(0, &seat_one)?;
        let mut two = self.start_player(1, &seat_two)?;
        let mut rounds = Vec::new();
        let mut faults = self.play_rounds(&mut one, &mut two, &mut rounds).await;

        // The round in which a limit is found passed is a matter of chance, so the whole match is
        // forfeited. What the excess did to the opponent is not the opponent's fault.
        let excesses = [one.excess(), two.excess()];
        if excesses.iter().any(Option::is_some) {
            rounds.clear();
            faults = excesses;
        }
        let has_thrown = !rounds.is_empty();
        let [fault_one, fault_two] = faults.clone();
        let forfeits = join!(
            one.leave(fault_one, has_thrown),
            two.leave(fault_two, has_thrown)
        );
        Ok(MatchResult {
            rounds,
            faults,
            forfeits: forfeits.into(),
        })
    }

    /// Whether a program ran out of time by the wall's clock, and had not done so before.
    pub(super) fn may_be_lost_to_load(&self, result: &MatchResult) -> bool {
        let mut seats = self.entrants.iter().zip(&result.faults);
        seats.any(|(entrant, fault)| {
            matches!(fault, Some(Fault::Silent(_)))
                && matches!(entrant.kind, Kind::Program(_))
                && entrant.is_timed_by_the_wall()
                && !entrant.has_timed_out()
        })
    }

    /// Adds rounds to `rounds` until the match is over or a player fails to throw. Returns each
    /// player's fault, if it had one.
    async fn play_rounds(
        &self,
        one: &mut Player<'_>,
        two: &mut Player<'_>,
        rounds: &mut Vec<[Throw; 2]>,
    ) -> [Option<Fault>; 2] {
        for round in 0..self.length {
            let mut time_limit = self.terms.turn_time;
            if round == 0 {
                time_limit += START_UP_TIME;
            }
            let (first, second) = join!(one.next_throw(time_limit), two.next_throw(time_limit));
            match (first, second) {
                (Ok(first), Ok(second)) => {
                    one.observe(first, second);
                    two.observe(second, first);
                    rounds.push([first, second]);
                }
                (first, second) => return [first.err(), second.err()],
            }
            // Built-in bots never wait, so without a yield they would starve timers and Ctrl-C.
            consume_budget().await;
        }
        [None, None]
    }

    /// Makes a place for the program in `seat`, if there is one to start.
    fn seat(&self, seat: usize) -> Result<Option<Seat<'_>>, Failure> {
        let entrant = &self.entrants[seat];
        let Kind::Program(launch) = &entrant.kind else {
            return Ok(None);
        };
        let (site, copy) = launch.site_for_match().map_err(|error| {
            Failure::Failed(format!(
                "cannot copy {} to {}: {error}; TMPDIR chooses another folder",
                entrant.name,
                env::temp_dir().display()
            ))
        })?;
        Ok(Some(Seat {
            launch,
            site,
            _copy: copy,
        }))
    }

    /// Starts the entrant with this index for this match. A program that could not be built, or
    /// that has only ever timed out, is not started: it is `Absent`, and forfeits at once.
    fn start_player<'a>(
        &self,
        index: usize,
        seat: &'a Option<Seat<'a>>,
    ) -> Result<Player<'a>, Failure> {
        let entrant = &self.entrants[index];
        let seed = self.seed_of(index);
        match (&entrant.kind, seat) {
            (Kind::BuiltIn(name), _) => {
                let bot = Bot::new(name, self.terms.variant, seed.into());
                Ok(Player::BuiltIn(bot.map_err(Failure::bad_input)?))
            }
            (Kind::Unfit(problem), _) => Ok(Player::Absent(problem.clone())),
            (Kind::Program(_), Some(seat)) if !entrant.is_unresponsive() => {
                let short_seed = u32::from_le_bytes([seed[0], seed[1], seed[2], seed[3]]);
                let player = ProgramPlayer::start(entrant, seat, self.terms, short_seed)?;
                Ok(Player::Program(Box::new(player)))
            }
            (Kind::Program(_), _) => Ok(Player::Absent(Problem::new(
                "was not started, since it has never given a throw in time",
                "--check shows why.",
            ))),
        }
    }

    /// Derives a seat's seed from the tournament's seed.
    ///
    /// The seed is a hash, so that one seat's seed tells nothing of another's. Names are hashed
    /// rather than positions, so that a pair's matches are the same whoever else enters.
    fn seed_of(&self, seat: usize) -> [u8; 32] {
        let name_of = |seat: usize| match seat {
            0 if self.is_first_anonymous => "",
            _ => &self.entrants[seat].name,
        };
        let own = name_of(seat);
        let other = name_of(1 - seat);
        let text = format!("{}\n{}\n{own}\n{other}", self.terms.seed, self.number);
        Sha256::digest(text).into()
    }
}

/// Where one program runs in one match.
struct Seat<'a> {
    launch: &'a Launch,
    site: Site,
    /// This match's copy of a student's files.
    _copy: Option<PrivateCopy>,
}

/// Who plays on one side of one match.
enum Player<'a> {
    BuiltIn(Bot),
    Program(Box<ProgramPlayer<'a>>),
    /// A program that is not started, and why. It forfeits in the first round.
    Absent(Problem),
}

impl Player<'_> {
    async fn next_throw(&mut self, time_limit: Duration) -> Result<Throw, Fault> {
        match self {
            Self::BuiltIn(bot) => Ok(bot.choose()),
            Self::Program(player) => player.next_throw(time_limit).await,
            Self::Absent(_) => Err(Fault::Silent(time_limit)),
        }
    }

    fn observe(&mut self, mine: Throw, theirs: Throw) {
        match self {
            Self::BuiltIn(bot) => bot.observe(mine, theirs),
            Self::Program(player) => player.program.tell(theirs),
            Self::Absent(_) => {}
        }
    }

    fn excess(&self) -> Option<Fault> {
        match self {
            Self::Program(player) => player.program.excess(),
            Self::BuiltIn(_) | Self::Absent(_) => None,
        }
    }

    /// Ends the player's part in the match, and explains its fault if it had one. `has_thrown` says
    /// whether a round was played.
    async fn leave(self, fault: Option<Fault>, has_thrown: bool) -> Option<Problem> {
        match (self, fault) {
            (Self::Program(mut player), Some(fault)) => {
                let forfeit = player.program.dismiss(fault).await;
                let Seat { launch, site, .. } = player.seat;
                Some(launch.explain(forfeit, site, has_thrown))
            }
            (Self::Program(player), None) => {
                player.program.finish().await;
                None
            }
            (Self::Absent(problem), _) => Some(problem),
            (Self::BuiltIn(_), _) => None,
        }
    }
}

struct ProgramPlayer<'a> {
    program: Program,
    seat: &'a Seat<'a>,
    /// What is left of the time by which this match's turns may, in total, exceed their limit.
    overtime: Duration,
}

impl<'a> ProgramPlayer<'a> {
    fn start(
        entrant: &Entrant,
        seat: &'a Seat<'a>,
        terms: ArenaTerms,
        seed: u32,
    ) -> Result<Self, Failure> {
        let Seat { launch, site, .. } = seat;
        let program =
            Program::spawn_watched(site, &launch.command, terms.variant, terms.rounds, seed)?;
        // Overtime is an allowance, for the whole match, by which turns may exceed their limit. A
        // program that has timed out once gets none, or an endless loop would cost the whole
        // allowance again in every match.
        let overtime = if entrant.has_timed_out() {
            Duration::ZERO
        } else {
            launch.overtime()
        };
        Ok(Self {
            program,
            seat,
            overtime,
        })
    }

    async fn next_throw(&mut self, time_limit: Duration) -> Result<Throw, Fault> {
        let throw = self.program.next_throw(time_limit + self.overtime).await;
        let overrun = self.program.time_taken().saturating_sub(time_limit);
        self.overtime = self.overtime.saturating_sub(overrun);
        throw
    }
}
