//! What a release stored, every later one must open. `../formats/make` made the samples.

use std::{fs, path::Path, sync::Arc};

use rps_proto::{
    build,
    v1::{self, play_match_response::Event},
};
use sqlx::{AssertSqlSafe, Connection, PgConnection, raw_sql};

use crate::{harness::*, people::resume, records::history};

const ADA: &str = "sample-token-of-ada-0123456789abcdef";

async fn server_on_sample(format: usize) -> Server {
    let sample = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/formats/{format}"));
    let folder = Arc::new(tempfile::tempdir().unwrap());
    let location = database_for(&folder).await;
    if let Some(url) = location.to_str().filter(|location| location.contains("://")) {
        let dump = raw_sql(AssertSqlSafe(fs::read_to_string(sample.with_extension("sql")).unwrap()));
        dump.execute(&mut PgConnection::connect(url).await.unwrap()).await.unwrap();
    } else {
        fs::copy(sample.with_extension("db"), location).unwrap();
    }
    Server::in_folder(folder, |_| {}).await
}

#[tokio::test]
async fn a_database_of_every_format_opens_whole() {
    let formats = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("migrations/sqlite")).unwrap().count();
    assert!(formats > 0);
    for format in 1..=formats {
        let server = server_on_sample(format).await;
        let mut ada = client(&server.channel, &[("rps-player-token", ADA)]);
        let [against_bot, rated] = &history(&ada).await[..] else { panic!() };
        assert_eq!(against_bot.variant(), v1::Variant::LizardSpock);
        assert_eq!(
            (&*rated.opponent.clone().unwrap().name, rated.rating_change.unwrap().after.round()),
            ("Bo 石", 1662.0)
        );
        let replay = build(|request: &mut v1::GetReplayRequest| request.match_id = rated.match_id.clone());
        let last = ada.get_replay(replay).await.unwrap().into_inner().rounds.pop().unwrap();
        assert_eq!(brief(&Event::Round(last)), "round 3 Paper Rock Win 2-0-1");

        let cy = Player::start(server.client(), resume("sample-seat-of-Cy", 0)).await;
        cy.throw("s");
        let mut events = cy.rest().await;
        events.retain(|event| !["away", "here"].contains(&event.as_str()));
        let expected = [
            "started against Ada",
            "round 1 Scissors Rock Loss 0-1-0",
            "locked 2",
            "accepted 2",
            "round 2 Scissors Paper Win 1-1-0",
            "finished Draw 1-1-0 Completed",
        ];
        assert_eq!(events, expected);

        let by_name = build(|request: &mut v1::GetStatsRequest| request.name = "\u{410}DA".into());
        let stats = server.client().get_stats(by_name).await.unwrap().into_inner();
        let overall = stats.overall.unwrap();
        assert_eq!((overall.wins, overall.draws, overall.longest_win_streak, stats.throws[0].rounds), (2, 1, 2, 3));
    }
}
