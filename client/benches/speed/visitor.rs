//! The job `visitor`: what one visitor can cost the server in an hour. Each way of spending runs on
//! a server with a small part of the default budgets until it is refused, and its cost is scaled up.

use std::{fs, time::Duration};

use futures_util::{
    FutureExt, TryStreamExt,
    future::{LocalBoxFuture, join_all},
};
use rps_core::Throw;
use rps_proto::v1::{
    self, PlayMatchRequest, game_service_client::GameServiceClient, run_self_play_request, start,
};
use rps_server::Config;
use tokio::runtime::Runtime;
use tonic::{Status, transport::Channel};
use tonic_types::StatusExt;

use crate::{
    binaries::Server,
    database::{Database, Kind},
    driver,
    options::sized,
};

const CALLS_AT_ONCE: usize = 16;

type Client = GameServiceClient<Channel>;
/// One go at spending, which is repeated until it is refused.
type Spending = fn(Client) -> LocalBoxFuture<'static, Result<(), Status>>;

pub(crate) fn run() {
    let ways: [(&str, Spending); 6] = [
        ("self-play", |client| self_play(client).boxed_local()),
        ("enumerations", |client| enumerate(client).boxed_local()),
        ("matches made and resigned", |client| {
            resign(client).boxed_local()
        }),
        ("rounds against champion", |client| {
            play(client, "champion").boxed_local()
        }),
        ("rounds against rock", |client| {
            play(client, "rock").boxed_local()
        }),
        ("wrong tokens", |client| guess(client).boxed_local()),
    ];
    let scale = sized(200, 20_000);
    for (label, spend) in ways {
        let database = Database::new(Kind::SQLite);
        let server = Server::with_flags(&database, &flags_of_public_server(scale));
        let file_bytes = || fs::metadata(database.location()).unwrap().len();
        database.run("PRAGMA wal_checkpoint(TRUNCATE)");
        let bytes_before = file_bytes();
        let flag = Runtime::new()
            .unwrap()
            .block_on(until_refused(&server, spend));
        let minutes = server.process.cpu_seconds() * f64::from(scale) / 60.0;
        database.run("PRAGMA wal_checkpoint(TRUNCATE)");
        let megabytes = (file_bytes() - bytes_before) as f64 * f64::from(scale) / 1e6;
        println!(
            "  {label}: {minutes:.1} minutes of CPU and {megabytes:.0} MB of disk, until {flag}"
        );
    }
}

/// The flags that make a loopback caller a visitor, with the default budgets divided by `scale`.
fn flags_of_public_server(scale: u32) -> String {
    let budgets = Config::default().budgets;
    let time = |whole: Duration| (whole / scale).as_millis();
    let bytes = |whole: u64| whole / u64::from(scale);
    format!(
        "--public-address https://rps.example.com --max-visitor-self-play-time {}ms \
         --max-visitor-work-time {}ms --max-visitor-enumerated-bytes {} \
         --max-visitor-sent-bytes {} --max-visitor-stored-bytes {}",
        time(budgets.max_visitor_self_play_time),
        time(budgets.max_visitor_work_time),
        bytes(budgets.max_visitor_enumerated_bytes),
        bytes(budgets.max_visitor_sent_bytes),
        bytes(budgets.max_visitor_stored_bytes),
    )
}

/// Spends until every call is over budget, and returns the flag that the refusal names.
async fn until_refused(server: &Server, spend: Spending) -> String {
    let client = Client::new(driver::connect(server).await);
    let keep_spending = async |_| loop {
        if let Err(refusal) = spend(client.clone()).await {
            let reason = refusal.get_details_error_info().map(|info| info.reason);
            assert_eq!(reason.as_deref(), Some("OVER_BUDGET"), "{refusal}");
            return refusal;
        }
    };
    let refusals = join_all((0..CALLS_AT_ONCE).map(keep_spending)).await;
    let mut words = refusals[0].message().split([' ', ')']);
    words.find(|word| word.starts_with("--")).unwrap().into()
}

async fn self_play(mut client: Client) -> Result<(), Status> {
    let duration = rps_proto::duration(Duration::from_secs(600));
    let request = v1::RunSelfPlayRequest {
        length: Some(run_self_play_request::Length::Duration(duration)),
        ..Default::default()
    };
    let reports = client.run_self_play(request).await?.into_inner();
    reports.try_for_each(async |_| Ok(())).await
}

async fn enumerate(mut client: Client) -> Result<(), Status> {
    let request = v1::EnumerateRequest {
        rounds: Some(40),
        ..Default::default()
    };
    let batches = client.enumerate(request).await?.into_inner();
    batches.try_for_each(async |_| Ok(())).await
}

async fn resign(mut client: Client) -> Result<(), Status> {
    let created = client
        .create_match(v1::CreateMatchRequest::default())
        .await?;
    let request = v1::ResignMatchRequest {
        token: created.into_inner().seat_one_token,
        ..Default::default()
    };
    client.resign_match(request).await.map(drop)
}

/// Plays a match in memory, with all of its throws sent ahead.
async fn play(mut client: Client, bot: &str) -> Result<(), Status> {
    const ROUNDS: u32 = 10_000;
    let start = v1::Start {
        opponent: Some(start::Opponent::bot(bot, None)),
        length: Some(start::Length::Rounds(ROUNDS)),
        ..Default::default()
    };
    let mut requests = vec![PlayMatchRequest::start(start)];
    requests.resize(ROUNDS as usize + 1, PlayMatchRequest::play(Throw::Rock, 0));
    let events = client.play_match(tokio_stream::iter(requests)).await?;
    events.into_inner().try_for_each(async |_| Ok(())).await
}

async fn guess(mut client: Client) -> Result<(), Status> {
    let request = v1::ResignMatchRequest {
        token: rand::random::<u128>().to_string(),
        ..Default::default()
    };
    match client.resign_match(request).await {
        Err(refusal) if refusal.code() != tonic::Code::NotFound => Err(refusal),
        _ => Ok(()),
    }
}
