//! What the service's tests share: a server on a real socket, clients for it, and a player that
//! speaks `PlayMatch`.

use std::{net::SocketAddr, path::PathBuf, sync::Arc, time::Duration};

use futures_util::{StreamExt, TryStreamExt, stream::BoxStream};
use http::{HeaderMap, HeaderName};
use rps_core::Throw;
use rps_proto::v1::{
    self, PlayMatchRequest, game_service_client::GameServiceClient, play_match_response::Event,
    start,
};
use rps_server::{Config, Service};
use sqlx::{AssertSqlSafe, Connection, PgConnection, SqliteConnection};
use tempfile::TempDir;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
    sync::{mpsc, oneshot},
    task::JoinHandle,
    time::{sleep, timeout},
};
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::{Code, Request, Status, body::Body, transport::Endpoint};
use tonic_types::StatusExt;
use tower::ServiceExt;

use crate::connect_client;
pub(crate) use crate::connect_client::Channel;

pub(crate) type Client = GameServiceClient<Channel>;

/// The longest that a test waits for anything. It makes a test that would hang fail instead.
pub(crate) const PATIENCE: Duration = Duration::from_secs(30);

/// A server on a loopback socket, which stops when this is dropped.
pub(crate) struct Server {
    /// A connection that is already open. It counts against the bound on connections.
    pub(crate) channel: Channel,
    pub(crate) address: SocketAddr,
    pub(crate) service: Service,
    /// The server shuts down when this sender is dropped.
    stop: oneshot::Sender<()>,
    serving: JoinHandle<()>,
    /// Holds the SQLite file, or gives the PostgreSQL schema its name.
    pub(crate) folder: Arc<TempDir>,
}

impl Server {
    /// A server with the default settings and a new database.
    pub(crate) async fn start() -> Self {
        Self::with(|_| {}).await
    }

    /// A server with a new database.
    pub(crate) async fn with(configure: impl FnOnce(&mut Config)) -> Self {
        Self::in_folder(Arc::new(tempfile::tempdir().unwrap()), configure).await
    }

    /// A server that shares its database with every other server in `folder`.
    pub(crate) async fn in_folder(
        folder: Arc<TempDir>,
        configure: impl FnOnce(&mut Config),
    ) -> Self {
        let mut config = Config::default();
        config.shutdown_grace = Duration::ZERO;
        configure(&mut config);
        let database = database_for(&folder).await;
        let service = Service::with_database(config, database).await.unwrap();

        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        let (stop, stopped) = oneshot::channel();
        let serving = service.clone().serve(listener, async { _ = stopped.await });
        let serving = tokio::spawn(async { serving.await.unwrap() });
        Self {
            channel: connect(address).await,
            address,
            service,
            stop,
            serving,
            folder,
        }
    }

    pub(crate) fn client(&self) -> Client {
        client(&self.channel, &[])
    }

    /// Reads the metrics page until `sample` has this value.
    pub(crate) async fn await_metric(&self, sample: &str, value: u32) {
        let line = format!("\n{sample} {value}\n");
        let mut page = String::new();
        let scraping = async {
            while !page.contains(&line) {
                sleep(Duration::from_millis(10)).await;
                page = metrics_port(&self.service, "/metrics").await;
            }
        };
        let appeared = timeout(PATIENCE, scraping).await.is_ok();
        assert!(appeared, "no {line:?} in {page}");
    }

    /// Runs SQL on the server's database as another program would, and counts the rows returned.
    pub(crate) async fn meddle(&self, sql: &str) -> usize {
        let location = database_for(&self.folder).await;
        let location = location.to_str().unwrap();
        let sql = sqlx::raw_sql(AssertSqlSafe(sql));
        if location.contains("://") {
            let mut connection = PgConnection::connect(location).await.unwrap();
            sql.fetch_all(&mut connection).await.unwrap().len()
        } else {
            let mut connection = SqliteConnection::connect(location).await.unwrap();
            sql.fetch_all(&mut connection).await.unwrap().len()
        }
    }

    /// Stops the server and starts another on its database, with nothing carried over in memory.
    pub(crate) async fn restart(self, configure: impl FnOnce(&mut Config)) -> Self {
        let folder = self.folder.clone();
        self.stop().await;
        Self::in_folder(folder, configure).await
    }

    /// Shuts the server down, and waits until it has finished.
    pub(crate) async fn stop(self) {
        drop(self.stop);
        self.serving.await.unwrap();
    }
}

/// Opens the metrics port of `service` for one `GET`, and returns the whole HTTP response.
pub(crate) async fn metrics_port(service: &Service, path: &str) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    let mut socket = TcpStream::connect(address).await.unwrap();
    let request = format!("GET {path} HTTP/1.1\r\nhost: localhost\r\n\r\n");
    socket.write_all(request.as_bytes()).await.unwrap();
    let mut response = String::new();
    tokio::select! {
        read = socket.read_to_string(&mut response) => assert!(read.unwrap() > 0),
        _ = service.serve_metrics(listener) => {}
    }
    response
}

/// The database of the servers in `folder`: an SQLite file there, or a schema that is named after
/// the folder if `RPS_TEST_POSTGRES` names a PostgreSQL server.
pub(crate) async fn database_for(folder: &TempDir) -> PathBuf {
    let Ok(server) = std::env::var("RPS_TEST_POSTGRES") else {
        return folder.path().join("rps.db");
    };
    let folder_name = folder.path().file_name().unwrap();
    let schema = format!("test_{}", const_hex::encode(folder_name.as_encoded_bytes()));
    let create = format!("CREATE SCHEMA IF NOT EXISTS {schema}");
    let mut connection = PgConnection::connect(&server).await.unwrap();
    sqlx::raw_sql(AssertSqlSafe(create))
        .execute(&mut connection)
        .await
        .unwrap();
    format!("{server}?options[search_path]={schema}").into()
}

/// Waits until `holds` returns true, and fails the test if that takes longer than [`PATIENCE`].
pub(crate) async fn eventually(holds: impl AsyncFn() -> bool) {
    let waiting = async {
        while !holds().await {
            sleep(Duration::from_millis(20)).await;
        }
    };
    timeout(PATIENCE, waiting)
        .await
        .expect("the condition never came to hold");
}

/// Opens another connection, in the protocol that the test is being run with.
pub(crate) async fn connect(address: SocketAddr) -> Channel {
    with_window(address, None).await
}

/// As [`connect`], but each HTTP/2 stream takes only `bytes` from the server until the test reads
/// them. A test uses that to play a caller who has stopped reading.
pub(crate) async fn with_window(address: SocketAddr, bytes: Option<u32>) -> Channel {
    let endpoint = Endpoint::from_shared(format!("http://{address}"))
        .unwrap()
        .initial_stream_window_size(bytes);
    let connection = endpoint.connect().await.unwrap();
    let http2 = Channel::new(connection.map_err(|error| Status::from_error(error.into())));
    if connect_client::IN_USE.try_get().is_err() {
        return http2;
    }
    // Only HTTP/2 has a window, so a channel with one must not fall back on HTTP/1.
    let http1 = match bytes {
        Some(_) => None,
        None => Some(address),
    };
    connect_client::channel(http1, http2)
}

/// A client that adds these headers to every call.
pub(crate) fn client(channel: &Channel, headers: &[(&'static str, &str)]) -> Client {
    let headers: HeaderMap = headers
        .iter()
        .map(|&(name, value)| (HeaderName::from_static(name), value.parse().unwrap()))
        .collect();
    let add_headers = move |mut request: http::Request<Body>| {
        request.headers_mut().extend(headers.clone());
        request
    };
    GameServiceClient::new(Channel::new(channel.clone().map_request(add_headers)))
}

/// A client of a service that has no socket and no database. Tests on a paused clock need one,
/// because that clock would jump ahead while a message is still on its way through a socket.
pub(crate) fn in_process() -> Client {
    in_process_with(|_| {})
}

pub(crate) fn in_process_with(configure: impl FnOnce(&mut Config)) -> Client {
    let mut config = Config::default();
    configure(&mut config);
    let routes = Service::new(config).routes();
    let routes = ServiceExt::<http::Request<Body>>::map_err(routes, |never| match never {});
    GameServiceClient::new(Channel::new(routes))
}

/// Asserts that `status` has this code and reason, and that its message contains `in_message`.
#[track_caller]
pub(crate) fn assert_error(status: &Status, code: Code, reason: &str, in_message: &str) {
    let Some(info) = status.get_details_error_info() else {
        panic!("no details in {status:?}");
    };
    assert_eq!(status.code(), code, "{status:?}");
    assert_eq!(info.reason, reason, "{status:?}");
    assert_eq!(info.domain, "rps", "{status:?}");
    let message = status.message();
    assert!(
        message.contains(in_message),
        "{message:?} lacks {in_message:?}"
    );
}

/// The value for a request's duration field.
pub(crate) fn seconds(seconds: u64) -> Option<prost_types::Duration> {
    Some(rps_proto::duration(Duration::from_secs(seconds)))
}

/// The `start` of a match of so many rounds against a bot.
pub(crate) fn against(bot: &str, rounds: u32) -> v1::Start {
    v1::Start {
        opponent: Some(start::Opponent::bot(bot, None)),
        length: Some(start::Length::Rounds(rounds)),
        ..Default::default()
    }
}

/// The caller's end of a `PlayMatch` or `TakeSeat` stream.
pub(crate) struct Player {
    /// None once the player has closed its side, and for `TakeSeat`, which has no such side.
    requests: Option<mpsc::UnboundedSender<PlayMatchRequest>>,
    responses: BoxStream<'static, Result<v1::PlayMatchResponse, Status>>,
}

impl Player {
    /// Opens a `PlayMatch` stream, and sends nothing on it yet.
    pub(crate) async fn connect(mut client: Client, timeout: Option<Duration>) -> Self {
        let (requests, queued) = mpsc::unbounded_channel();
        let mut request = Request::new(UnboundedReceiverStream::new(queued));
        if let Some(timeout) = timeout {
            request.set_timeout(timeout);
        }
        let responses = client.play_match(request).await.unwrap().into_inner();
        Self {
            requests: Some(requests),
            responses: responses.boxed(),
        }
    }

    /// Opens a `TakeSeat` stream. Such a player can read events, but cannot send.
    pub(crate) async fn take_seat(mut client: Client, start: v1::Start) -> Result<Self, Status> {
        let request = v1::TakeSeatRequest { start: Some(start) };
        let responses = client.take_seat(request).await?.into_inner();
        Ok(Self {
            requests: None,
            responses: responses.map_ok(Into::into).boxed(),
        })
    }

    /// Opens a `PlayMatch` stream, and sends `start`.
    pub(crate) async fn start(client: Client, start: v1::Start) -> Self {
        let player = Self::connect(client, None).await;
        player.send(PlayMatchRequest::start(start));
        player
    }

    /// Sends a request, or drops it if the server has already ended the call.
    pub(crate) fn send(&self, request: PlayMatchRequest) {
        _ = self.requests.as_ref().unwrap().send(request);
    }

    /// Sends a throw for each letter, without naming the rounds.
    pub(crate) fn throw(&self, letters: &str) {
        for letter in letters.chars() {
            let throw = Throw::from_letter(letter).unwrap();
            self.send(PlayMatchRequest::play(throw, 0));
        }
    }

    /// Closes the player's sending side. Events can still be read.
    pub(crate) fn close(&mut self) {
        self.requests = None;
    }

    /// The next event, or None if the stream has ended with OK.
    pub(crate) async fn try_next(&mut self) -> Result<Option<Event>, Status> {
        let response = self.responses.try_next().await?;
        Ok(response.map(|response| response.event.unwrap()))
    }

    pub(crate) async fn next(&mut self) -> Event {
        self.try_next().await.unwrap().expect("the stream ended")
    }

    /// Asserts that the next events are these, in the short form of [`brief`].
    pub(crate) async fn expect(&mut self, events: &[&str]) {
        for expected in events {
            assert_eq!(&brief(&self.next().await), expected);
        }
    }

    /// The remaining events of a stream that must end with OK, in the short form of [`brief`].
    pub(crate) async fn rest(mut self) -> Vec<String> {
        let mut events = Vec::new();
        while let Some(event) = self.try_next().await.unwrap() {
            events.push(brief(&event));
        }
        events
    }

    /// Skips the remaining events, and returns the error that must end the stream.
    pub(crate) async fn error(mut self) -> Status {
        loop {
            match self.try_next().await {
                Ok(event) => assert!(event.is_some(), "the stream ended with OK"),
                Err(status) => return status,
            }
        }
    }
}

/// An event in a few words, such as `round 1 Paper Rock Win 1-0-0`.
pub(crate) fn brief(event: &Event) -> String {
    match event {
        Event::Started(started) => format!("started against {}", started.opponent_name),
        Event::Locked(locked) => format!("locked {}", locked.round),
        Event::Round(round) => format!(
            "round {} {:?} {:?} {:?} {}",
            round.number,
            round.yours(),
            round.theirs(),
            round.outcome(),
            brief_score(round.score.unwrap())
        ),
        Event::Waiting(_) => "waiting".into(),
        Event::Accepted(accepted) => format!("accepted {}", accepted.round),
        Event::Presence(presence) if presence.opponent_away => "away".into(),
        Event::Presence(_) => "here".into(),
        Event::Rejected(rejected) => format!("rejected {}", rejected.reason),
        Event::Heartbeat(_) => "heartbeat".into(),
        Event::Finished(finished) => format!(
            "finished {:?} {} {:?}",
            finished.outcome(),
            brief_score(finished.score.unwrap()),
            finished.reason()
        ),
    }
}

fn brief_score(score: v1::Score) -> String {
    format!("{}-{}-{}", score.wins, score.losses, score.draws)
}
