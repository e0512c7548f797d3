//! The `tournament` workload's call: a whole knock-out, with its host and every entrant played by
//! the load generator.

use std::time::Duration;

use futures_util::{TryStreamExt, future::try_join_all, stream::BoxStream};
use rand::{SeedableRng, rngs::SmallRng};
use rps_proto::v1::{self, TournamentPhase, TournamentState};
use tokio::{time::timeout, try_join};

use super::{
    bracket::{self, Career, PlayedMatch},
    seat::Seat,
    worker::Worker,
};
use crate::{
    cli::load::{
        error::{WorkloadError, require},
        plan::MatchSettings,
    },
    connection::{Client, Error, new_token},
    session::{
        Event, Opening,
        tournament::{self, Command, Viewer},
    },
};

/// How long the host of a failed tournament tries to end it.
const MAX_ENDING_TIME: Duration = Duration::from_secs(1);

/// A tournament's states as they change. An item is `None` when the connection has been lost.
type States = BoxStream<'static, Result<Option<TournamentState>, Error>>;

/// Creates a tournament with one entrant for each of the workload's streams, and plays them all. It
/// then checks the final bracket against what the entrants saw.
pub(super) async fn run(
    host: &mut Worker<'_>,
    settings: &MatchSettings,
) -> Result<(), WorkloadError> {
    let client = host.patient_client();
    let size = host.state.workload.streams;
    let created = tournament::create(&client, &request(host, settings)).await?;

    let entrants = (0..size as usize).map(|index| {
        let entrant = Worker {
            state: host.state,
            pace: host.pace,
            index,
            rng: SmallRng::from_rng(&mut host.rng),
        };
        take_part(entrant, settings, &created.code)
    });
    let watching = watch_to_the_end(&client, &created.host_token);
    match try_join!(watching, try_join_all(entrants)) {
        Ok((final_state, careers)) => bracket::check(&final_state, &careers),
        Err(error) => Err(abandon(&client, &created.host_token, error).await),
    }
}

/// The request for a tournament with no pauses, which starts by itself once there is an entrant for
/// each of the workload's streams.
pub(super) fn request(host: &Worker<'_>, settings: &MatchSettings) -> v1::CreateTournamentRequest {
    v1::CreateTournamentRequest {
        request_id: new_token(),
        variant: v1::Variant::from(settings.variant).into(),
        players: host.state.workload.streams,
        pause: Some(rps_proto::duration(Duration::ZERO)),
        ..Default::default()
    }
}

/// Tries to end a tournament that has failed with `error`, and returns that error. A tournament that
/// nobody ends would run on, one expired turn clock after another.
pub(super) async fn abandon(
    client: &Client,
    host_token: &str,
    error: WorkloadError,
) -> WorkloadError {
    let ending = tournament::send(client, host_token, &Command::End);
    _ = timeout(MAX_ENDING_TIME, ending).await;
    error
}

/// Waits for a tournament's next state. An empty update only says that the connection was lost and
/// is being restored, so it is skipped.
pub(super) async fn next_state(states: &mut States) -> Result<TournamentState, WorkloadError> {
    while let Some(update) = states.try_next().await? {
        if let Some(state) = update {
            return Ok(state);
        }
    }
    Err(WorkloadError::wrong("a tournament's stream ended early"))
}

/// Follows the tournament as the host's big screen does, and returns its final state.
pub(super) async fn watch_to_the_end(
    client: &Client,
    host_token: &str,
) -> Result<TournamentState, WorkloadError> {
    let mut states = tournament::watch(client, Viewer::Token(host_token.to_owned()));
    loop {
        let state = next_state(&mut states).await?;
        if state.phase() == TournamentPhase::Finished {
            return Ok(state);
        }
    }
}

/// Joins the tournament, and plays each match that the entrant is given. Like a real phone, an
/// entrant who is out goes on listening until the end.
async fn take_part(
    mut entrant: Worker<'_>,
    settings: &MatchSettings,
    code: &str,
) -> Result<Career, WorkloadError> {
    let client = entrant.patient_client();
    let token = new_token();
    let name = tournament::join(&client, code, &token).await?;
    let mut states = tournament::watch(&client, Viewer::Token(token));
    let mut seat_token = String::new();
    let mut matches = Vec::new();
    loop {
        let state = next_state(&mut states).await?;
        let has_new_seat = !state.seat_token.is_empty() && state.seat_token != seat_token;
        if has_new_seat {
            seat_token = state.seat_token;
            matches.push(play_match(&mut entrant, settings, &client, &seat_token).await?);
        } else if state.phase() == TournamentPhase::Finished {
            // An entrant's view of the tournament lists that entrant first.
            let place = state.entrants.first().map_or(0, |own| own.place);
            return Ok(Career {
                name,
                place,
                matches,
            });
        }
    }
}

/// Plays one entrant's tournament match with random throws, in the seat that `seat_token` opens.
/// Returns the opponent and the score, for the check of the bracket.
async fn play_match(
    entrant: &mut Worker<'_>,
    settings: &MatchSettings,
    client: &Client,
    seat_token: &str,
) -> Result<PlayedMatch, WorkloadError> {
    let mut seat = Seat::new(entrant.state, client, Opening::resume(seat_token));
    let started = seat.wait_for_start().await?;
    require(
        started.variant == settings.variant,
        "the match has other terms than were asked for",
    )?;
    // Only one of the two entrants paces and times the rounds, so that each round counts once.
    let keeps_time = started.player_name < started.opponent_name;
    loop {
        match seat.next_event().await? {
            Event::YourTurn { .. } => {
                let throw = entrant.random_throw(settings.variant);
                let mut stopwatch = None;
                if keeps_time {
                    stopwatch = Some(entrant.next_round(settings).await);
                }
                seat.session.throw(throw);
                seat.wait_for_round().await?;
                if let Some(stopwatch) = stopwatch {
                    stopwatch.answered();
                }
            }
            Event::Finished(finished) => {
                seat.close().await?;
                return Ok(PlayedMatch {
                    opponent: started.opponent_name,
                    score: finished.score,
                });
            }
            _ => {}
        }
    }
}
