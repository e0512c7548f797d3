//! Calls the three RPCs from Rust: `cargo run --example three_rpcs -- localhost:50051`.

use std::{env, error::Error};

use rps_proto::{
    build,
    v1::{
        EnumerateRequest, PlayMatchRequest, RunSelfPlayRequest, Start, Throw, game_service_client::GameServiceClient,
        play_match_response::Event, run_self_play_request::Length, start::Opponent,
    },
};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let address = env::args().nth(1).unwrap_or_else(|| "localhost:50051".into());
    let mut client = GameServiceClient::connect(format!("http://{address}")).await?;

    let (requests, queued) = mpsc::channel(1);
    let start = build(|start: &mut Start| start.opponent = Some(Opponent::bot("cycle", None)));
    requests.send(PlayMatchRequest::start(start)).await?;
    let mut responses = client.play_match(ReceiverStream::new(queued)).await?.into_inner();
    while let Some(response) = responses.message().await? {
        match response.event {
            Some(Event::Locked(locked)) => requests.send(PlayMatchRequest::play(Throw::Paper, locked.round)).await?,
            Some(Event::Round(round)) => println!("round {}: {:?}", round.number, round.outcome()),
            Some(Event::Finished(finished)) => println!("match: {:?}", finished.outcome()),
            // Later servers may send kinds that this program does not know.
            _ => {}
        }
    }

    let request = build(|request: &mut EnumerateRequest| request.rounds = Some(2));
    let mut batches = client.enumerate(request).await?.into_inner();
    while let Some(batch) = batches.message().await? {
        for sequence in batch.sequences {
            println!("{:?}", sequence.throws().collect::<Vec<_>>());
        }
    }

    let request = build(|request: &mut RunSelfPlayRequest| {
        request.seed = Some(42);
        request.length = Some(Length::Games(1000));
    });
    let mut reports = client.run_self_play(request).await?.into_inner();
    while let Some(report) = reports.message().await? {
        println!("self-play: {} to {}, {} ties", report.player_one_wins, report.player_two_wins, report.ties);
    }
    Ok(())
}
