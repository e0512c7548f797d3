//! Callers who only look: spectators, streams that are never read, and readers of one match.

use std::{io::Read, time::Duration};

use flate2::read::GzDecoder;
use futures_util::{FutureExt, future::join_all};
use rps_proto::v1::{
    self, game_service_client::GameServiceClient, get_match_request,
    tournament_service_client::TournamentServiceClient, watch_tournament_request::Viewer,
};
use tokio::{io::BufReader, net::TcpStream, task::JoinSet, time::timeout};
use tonic::{Status, Streaming};
use tonic_types::StatusExt;

use super::knockout::Knockout;
use crate::{bare::Blob, binaries::Server, calls, driver};

const WATCH_PATH: &str = "/rps.v1.TournamentService/WatchTournament";
/// The streams that are never read come from these addresses of 127.0.0.0/24.
const UNREAD_HOSTS: [u8; 4] = [2, 3, 4, 5];

#[derive(Clone, Copy, Debug)]
pub(super) enum Protocol {
    /// As `rps watch` does.
    GrpcStreams,
    /// As the page does.
    JsonLongPolls,
}

fn watch_request(code: &str) -> v1::WatchTournamentRequest {
    let viewer = Some(Viewer::Code(code.into()));
    v1::WatchTournamentRequest { viewer }
}

/// Starts spectators, each on a connection of its own, who follow until the result is dropped.
pub(super) async fn spectate(
    server: &Server,
    knockout: &Knockout,
    protocol: Protocol,
    count: usize,
) -> JoinSet<()> {
    let mut spectators = JoinSet::new();
    for _ in 0..count {
        match protocol {
            Protocol::GrpcStreams => {
                let request = watch_request(&knockout.code);
                let mut views: Streaming<Blob> =
                    driver::open_stream(server, WATCH_PATH, request).await;
                spectators.spawn(async move { while views.message().await.unwrap().is_some() {} });
            }
            Protocol::JsonLongPolls => {
                let socket = TcpStream::connect(&server.address).await.unwrap();
                spectators.spawn(long_poll(BufReader::new(socket), knockout.code.clone()));
            }
        }
    }
    spectators
}

async fn long_poll(mut socket: BufReader<TcpStream>, code: String) {
    let mut version = 0;
    loop {
        let request = format!(r#"{{"code":"{code}","afterVersion":{version},"wait":"50s"}}"#);
        let view = calls::post_json(&mut socket, "TournamentService/GetTournament", &request).await;
        version = version_in(&view);
    }
}

/// Reads the version from the start of a view, which is gzipped if it is large.
fn version_in(view: &[u8]) -> u32 {
    let mut start = [0; 32];
    if view.starts_with(b"{") {
        start.copy_from_slice(&view[..32]);
    } else {
        GzDecoder::new(view).read_exact(&mut start).unwrap();
    }
    let start = String::from_utf8_lossy(&start);
    let after_key = start.strip_prefix(r#"{"state":{"version":"#).unwrap();
    after_key.split(',').next().unwrap().parse().unwrap()
}

/// Calls whose responses are left unread.
pub(super) struct Unread(Vec<Result<Streaming<v1::WatchTournamentResponse>, Status>>);

/// Opens streams of a tournament's whole view, with a window that takes only a kilobyte of each.
pub(super) async fn never_read(server: &Server, code: &str, count: usize) -> Unread {
    let mut streams = Vec::new();
    for host in UNREAD_HOSTS {
        let endpoint = driver::endpoint_from(server, host)
            .initial_stream_window_size(1000)
            .initial_connection_window_size(1 << 30);
        let client = TournamentServiceClient::new(endpoint.connect().await.unwrap());
        let open = async |_| {
            let response = client.clone().watch_tournament(watch_request(code)).await;
            Ok(response?.into_inner())
        };
        streams.extend(join_all((0..count / UNREAD_HOSTS.len()).map(open)).await);
    }
    Unread(streams)
}

impl Unread {
    /// How many of the calls have ended with an error that has a reason.
    pub(super) async fn count_refused(self) -> u64 {
        let mut refused = 0;
        for call in self.0 {
            let ending = match call {
                Ok(mut stream) => stream.message().now_or_never().and_then(Result::err),
                Err(status) => Some(status),
            };
            if ending.is_some_and(|status| status.get_details_error_info().is_some()) {
                refused += 1;
            }
        }
        refused
    }
}

/// Starts readers who each ask for one match by its watch code, again as soon as they are answered.
pub(super) async fn read_one_match(server: &Server, count: usize) -> JoinSet<()> {
    let channels = driver::connect_several(server).await;
    let mut client = GameServiceClient::new(channels[0].clone());
    let created = client.create_match(v1::CreateMatchRequest::default()).await;
    let watch_code = created.unwrap().into_inner().watch_code;
    let request = v1::GetMatchRequest {
        viewer: Some(get_match_request::Viewer::WatchCode(watch_code)),
        ..Default::default()
    };
    let mut readers = JoinSet::new();
    for channel in channels.into_iter().cycle().take(count) {
        let mut client = GameServiceClient::new(channel);
        let request = request.clone();
        readers.spawn(async move { while client.get_match(request.clone()).await.is_ok() {} });
    }
    let first_failure = timeout(Duration::from_secs(1), readers.join_next()).await;
    assert!(first_failure.is_err(), "a reader was refused");
    readers
}
