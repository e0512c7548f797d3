//! The `free-for-all` workload's call: a whole free-for-all, with its host and every entrant played
//! by the load generator.
//!
//! A round closes when its last throw arrives. So each entrant's latency counts from when that throw
//! was sent, which is the earliest moment at which the round can have closed.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use rand::{SeedableRng, rngs::SmallRng};
use rps_core::{Outcome, Throw, Variant};
use rps_proto::v1::{self, TournamentFormat, TournamentPhase, TournamentState};
use tokio::{sync::Semaphore, task::JoinSet, time::Instant, try_join};
use tonic::Code;

use super::{
    tournament::{self as hosting, next_state},
    worker::Worker,
};
use crate::{
    cli::load::{
        error::{WorkloadError, require},
        plan::MatchSettings,
    },
    connection::{Error, new_token},
    session::tournament::{self, Viewer, rounds_closed},
};

/// The most joins or throws that are under way at once. With every entrant's stream open too, more
/// could pass the server's bound on one caller's calls. The bound also keeps a round's last throw
/// from queueing behind thousands, which would count as a delay after the round's close.
const MAX_CALLS_AT_ONCE: usize = 500;
/// How long a round stays open beyond the longest pause for thought, so that none closes by the
/// clock unless something is wrong.
const SPARE_TURN_TIME: Duration = Duration::from_secs(120);

/// What all the entrants of one free-for-all share.
struct Crowd {
    code: String,
    settings: MatchSettings,
    calls: Semaphore,
    /// What has been sent in each round, by its number.
    rounds: Mutex<HashMap<u32, Sent>>,
}

/// The throws that the generator has sent in one round.
#[derive(Clone, Copy)]
struct Sent {
    /// The count of each throw, in the order of the enum.
    counts: [u32; 5],
    last_at: Instant,
}

impl Crowd {
    fn rounds(&self) -> MutexGuard<'_, HashMap<u32, Sent>> {
        self.rounds.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn note_throw(&self, round: u32, throw: Throw) {
        let now = Instant::now();
        let mut rounds = self.rounds();
        let sent = rounds.entry(round).or_insert(Sent {
            counts: [0; 5],
            last_at: now,
        });
        sent.counts[throw as usize] += 1;
        sent.last_at = sent.last_at.max(now);
    }
}

/// A throw that the server has stored, and whose round has not been seen to close.
struct OpenThrow {
    round: u32,
    throw: Throw,
    /// Whether it was made before the end of the run.
    is_timed: bool,
}

/// Creates a free-for-all with one entrant for each of the workload's streams, and plays them all.
/// It then checks the final table against the points that the entrants worked out for themselves.
pub(super) async fn run(
    host: &mut Worker<'_>,
    settings: &MatchSettings,
) -> Result<(), WorkloadError> {
    let client = host.patient_client();
    let request = v1::CreateTournamentRequest {
        format: TournamentFormat::FreeForAll.into(),
        rounds: settings.rounds,
        turn_time: Some(rps_proto::duration(
            SPARE_TURN_TIME + 2 * settings.think_time,
        )),
        ..hosting::request(host, settings)
    };
    let created = tournament::create(&client, &request).await?;
    let crowd = Arc::new(Crowd {
        code: created.code,
        settings: settings.clone(),
        calls: Semaphore::new(MAX_CALLS_AT_ONCE),
        rounds: Mutex::default(),
    });

    // Each entrant has a task of its own, so that news for one wakes no other.
    let mut entrants = JoinSet::new();
    for index in 0..request.players as usize {
        let state = host.state.clone();
        let pace = host.pace.clone();
        let rng = SmallRng::from_rng(&mut host.rng);
        let crowd = crowd.clone();
        entrants.spawn(async move {
            let entrant = Worker {
                state: &state,
                pace: &pace,
                index,
                rng,
            };
            take_part(entrant, &crowd).await
        });
    }
    let playing = async move {
        let mut points = HashMap::new();
        while let Some(joined) = entrants.join_next().await {
            let (name, own_points) = joined.map_err(WorkloadError::wrong)??;
            points.insert(name, own_points);
        }
        Ok(points)
    };
    let watching = hosting::watch_to_the_end(&client, &created.host_token);
    match try_join!(watching, playing) {
        Ok((final_state, points)) => check_table(&final_state, &points),
        Err(error) => Err(hosting::abandon(&client, &created.host_token, error).await),
    }
}

/// Joins the free-for-all, and throws whenever it is the entrant's turn. Returns the entrant's name,
/// and the points that follow from the throws that the generator sent.
async fn take_part(mut entrant: Worker<'_>, crowd: &Crowd) -> Result<(String, u32), WorkloadError> {
    let client = entrant.patient_client();
    let settings = &crowd.settings;
    let token = new_token();
    let name = {
        let _permit = crowd.calls.acquire().await;
        // The calls' futures are boxed, so that an entrant who only waits holds no room for them.
        Box::pin(tournament::join(&client, &crowd.code, &token)).await?
    };
    let mut states = tournament::watch(&client, Viewer::Token(token.clone()));
    let mut open_throw: Option<OpenThrow> = None;
    let mut points = 0;
    loop {
        let state = next_state(&mut states).await?;
        let arrived_at = Instant::now();
        if let Some(thrown) = open_throw.take_if(|thrown| thrown.round <= rounds_closed(&state)) {
            let sent = crowd.rounds()[&thrown.round];
            let gain = check_round(&state, &thrown, &sent, settings.variant)?;
            if thrown.round <= settings.rounds {
                points += gain;
            }
            let latency = thrown.is_timed.then(|| arrived_at - sent.last_at);
            entrant.state.counters().record_round(latency);
        }
        if state.phase() == TournamentPhase::Finished {
            require(open_throw.is_none(), "a stored throw's round never closed")?;
            return Ok((name, points));
        }
        // A state that was sent before the throw arrived still says that it is the entrant's turn.
        if state.your_turn && open_throw.is_none() {
            let round = state.round;
            let throw = entrant.random_throw(settings.variant);
            let is_timed = entrant.wait_to_throw(settings).await.is_some();
            let _permit = crowd.calls.acquire().await;
            crowd.note_throw(round, throw);
            Box::pin(tournament::throw(&client, &token, round, throw)).await?;
            open_throw = Some(OpenThrow {
                round,
                throw,
                is_timed,
            });
        }
    }
}

/// Checks what an entrant is told of the round in which they have `thrown`, against all that was
/// `sent` in it. Returns how many players they beat.
fn check_round(
    state: &TournamentState,
    thrown: &OpenThrow,
    sent: &Sent,
    variant: Variant,
) -> Result<u32, WorkloadError> {
    let (Some(round), Some(own)) = (&state.last_round, state.entrants.first()) else {
        return Err(WorkloadError::wrong("an entrant's view lacks the entrant"));
    };
    let is_kept = v1::Throw::read(own.last_throw) == Ok(thrown.throw);
    let is_same_round = round.number == thrown.round;
    require(
        is_kept || !is_same_round,
        "a stored throw was lost or changed",
    )?;
    if round.no_hand_count > 0 {
        return Err(WorkloadError::Call(Error::Refused {
            code: Code::DeadlineExceeded,
            reason: String::new(),
            message: "a round closed by its clock".into(),
            retry_after: None,
        }));
    }
    // An entrant who has dropped out of the play-offs may miss their result among the later ones.
    if !is_same_round {
        require(
            thrown.round >= state.rounds,
            "a round did not wait for an entrant",
        )?;
    }
    let throws = variant.throws();
    let beaten = throws
        .iter()
        .filter(|&&other| thrown.throw.against(other) == Outcome::Win);
    let gain = beaten.map(|&other| sent.counts[other as usize]).sum();
    if is_same_round {
        require(
            round.counts == sent.counts[..throws.len()],
            "a round's counts are not those of its throws",
        )?;
        require(own.last_gain == Some(gain), "a gain breaks the rules")?;
    }
    Ok(gain)
}

/// Checks the final table against the `points` of each entrant, by name.
fn check_table(
    state: &TournamentState,
    points: &HashMap<String, u32>,
) -> Result<(), WorkloadError> {
    let mut table: Vec<&v1::Entrant> = state.entrants.iter().collect();
    require(table.len() == points.len(), "the table lacks an entrant")?;
    require(
        table
            .iter()
            .all(|it| points.get(&it.name) == Some(&it.points)),
        "an entrant's points do not follow from the rounds",
    )?;
    table.sort_by_key(|entrant| entrant.place);
    let Some((first, others)) = table.split_first() else {
        return Ok(());
    };
    require(
        first.place == 1 && first.name == state.winner && others.iter().all(|it| it.place > 1),
        "the first place does not have one holder",
    )?;
    for (above, (below, position)) in table.iter().zip(others.iter().zip(2..)) {
        let is_right = if below.points < above.points {
            below.place == position
        } else {
            // Only a tie for the first place is played off.
            let may_be_parted = below.points == first.points;
            below.points == above.points && (below.place == above.place || may_be_parted)
        };
        require(is_right, "the places do not follow from the points")?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Checks a table of these places and points. The entrants have worked out 5, 5, 2 and 2.
    fn is_right(rows: [(u32, u32); 4]) -> bool {
        let mut state = TournamentState {
            winner: "a".into(),
            ..Default::default()
        };
        let names = ["a", "b", "c", "d"].map(String::from);
        for (name, (place, points)) in names.clone().into_iter().zip(rows) {
            state.entrants.push(v1::Entrant {
                name,
                place,
                points,
                ..Default::default()
            });
        }
        check_table(&state, &names.into_iter().zip([5, 5, 2, 2]).collect()).is_ok()
    }

    #[test]
    fn a_table_must_follow_from_the_points() {
        assert!(is_right([(1, 5), (2, 5), (3, 2), (3, 2)]));
        for wrong in [
            [(1, 5), (1, 5), (3, 2), (3, 2)],
            [(2, 5), (1, 5), (3, 2), (3, 2)],
            [(1, 5), (2, 5), (3, 2), (4, 2)],
            [(1, 5), (4, 5), (2, 2), (2, 2)],
            [(1, 6), (2, 5), (3, 2), (3, 2)],
        ] {
            assert!(!is_right(wrong), "{wrong:?}");
        }
    }

    #[test]
    fn a_round_must_follow_from_the_throws() {
        let thrown = OpenThrow {
            round: 1,
            throw: Throw::Paper,
            is_timed: true,
        };
        let sent = Sent {
            counts: [3, 1, 2, 0, 0],
            last_at: Instant::now(),
        };
        let check = |throw: v1::Throw, counts: [u32; 3], gain| {
            let state = TournamentState {
                rounds: 10,
                last_round: Some(v1::TournamentRound {
                    number: 1,
                    counts: counts.into(),
                    ..Default::default()
                }),
                entrants: vec![v1::Entrant {
                    last_throw: throw.into(),
                    last_gain: Some(gain),
                    ..Default::default()
                }],
                ..Default::default()
            };
            check_round(&state, &thrown, &sent, Variant::Classic).ok()
        };
        assert_eq!(check(v1::Throw::Paper, [3, 1, 2], 3), Some(3));
        assert_eq!(check(v1::Throw::Rock, [3, 1, 2], 3), None);
        assert_eq!(check(v1::Throw::Paper, [3, 2, 2], 3), None);
        assert_eq!(check(v1::Throw::Paper, [3, 1, 2], 2), None);
    }
}
