//! A thin caller that treats the service and the bare server exactly alike. It checks almost
//! nothing, and any error ends the benchmark.

use std::time::{Duration, Instant};

use futures_util::future::join_all;
use prost::bytes::Bytes;
use rps_core::Throw;
use rps_proto::v1::{
    self, PlayMatchRequest, game_service_client::GameServiceClient, play_match_response::Event,
    start::Length,
};
use tokio::{
    runtime::{self, Runtime},
    sync::mpsc,
    task::JoinSet,
    time::timeout,
};
use tokio_stream::wrappers::ReceiverStream;
use tonic::{
    Request, Streaming,
    client::Grpc,
    transport::{Channel, Endpoint},
};
use tonic_prost::ProstCodec;

use crate::{
    bare::{BLOCKS_PATH, Blob},
    binaries::Server,
};

/// How many connections a measurement spreads its streams over.
const CONNECTIONS: usize = 10;
/// A match has more rounds than any measurement plays, so that it stays open.
pub(crate) const MATCH_ROUNDS: u32 = 100_000;
const MAX_WAIT: Duration = Duration::from_secs(300);

// These HTTP/2 windows are the same as the rps command's.
const STREAM_WINDOW_BYTES: u32 = 2 * 1024 * 1024;
const CONNECTION_WINDOW_BYTES: u32 = 16 * 1024 * 1024;

pub(crate) async fn connect(server: &Server) -> Channel {
    Endpoint::from_shared(format!("http://{}", server.address))
        .unwrap()
        .initial_stream_window_size(STREAM_WINDOW_BYTES)
        .initial_connection_window_size(CONNECTION_WINDOW_BYTES)
        .connect()
        .await
        .unwrap()
}

/// The server as the caller at 127.0.0.`host` reaches it.
pub(crate) fn endpoint_from(server: &Server, host: u8) -> Endpoint {
    let endpoint = Endpoint::from_shared(format!("http://{}", server.address)).unwrap();
    endpoint.local_address(Some([127, 0, 0, host].into()))
}

/// A runtime whose threads give way to the server.
pub(crate) fn runtime_at_low_priority() -> Runtime {
    let mut builder = runtime::Builder::new_multi_thread();
    // On Linux, this sets the priority of the calling thread alone.
    #[cfg(target_os = "linux")]
    builder.on_thread_start(|| _ = rustix::process::setpriority_process(None, 19));
    builder.enable_all().build().unwrap()
}

pub(crate) async fn connect_several(server: &Server) -> Vec<Channel> {
    join_all((0..CONNECTIONS).map(|_| connect(server))).await
}

/// Runs each future as a task of its own, and returns their results in the order that they end.
pub(crate) fn run_all<T: Send + 'static>(
    runtime: &Runtime,
    futures: impl Iterator<Item: Future<Output = T> + Send + 'static>,
) -> Vec<T> {
    runtime.block_on(async {
        let tasks: JoinSet<T> = futures.collect();
        let results = timeout(MAX_WAIT, tasks.join_all()).await;
        results.expect("the server stopped answering")
    })
}

/// One `PlayMatch` stream.
pub(crate) struct Seat {
    requests: mpsc::Sender<PlayMatchRequest>,
    responses: Streaming<v1::PlayMatchResponse>,
}

impl Seat {
    pub(crate) async fn open(channel: Channel, start: v1::Start) -> Self {
        let (requests, queue) = mpsc::channel(1);
        requests.send(PlayMatchRequest::start(start)).await.unwrap();
        let mut client = GameServiceClient::new(channel);
        let response = client.play_match(ReceiverStream::new(queue)).await;
        Self {
            requests,
            responses: response.unwrap().into_inner(),
        }
    }

    /// Throws rock in whichever round is open.
    pub(crate) async fn throw(&self) {
        let request = PlayMatchRequest::play(Throw::Rock, 0);
        self.requests.send(request).await.unwrap();
    }

    /// The next response's event, which is `None` for a blob from the bare server.
    pub(crate) async fn next_event(&mut self) -> Option<Event> {
        let response = self.responses.message().await.unwrap();
        response.expect("the stream ended").event
    }

    /// Reads the two responses that follow each request in a match against a bot: the start or the
    /// round, and then the bot's next commitment.
    async fn read_bots_answers(&mut self) {
        let mut answers = 0;
        while answers < 2 {
            match self.next_event().await {
                Some(Event::Heartbeat(_)) => {}
                None | Some(Event::Started(_) | Event::Round(_) | Event::Locked(_)) => answers += 1,
                Some(unexpected) => panic!("the server sent {unexpected:?}"),
            }
        }
    }
}

/// Open matches against the bot `random`.
pub(crate) struct BotMatches {
    seats: Vec<Seat>,
    runtime: Runtime,
}

impl BotMatches {
    pub(crate) fn open(server: &Server, count: usize) -> Self {
        let runtime = Runtime::new().unwrap();
        let channels = runtime.block_on(connect_several(server));
        let channel_of_each_match = channels.into_iter().cycle().take(count);
        let opening = channel_of_each_match.map(|channel| async {
            let start = v1::Start {
                length: Some(Length::Rounds(MATCH_ROUNDS)),
                ..Default::default()
            };
            let mut seat = Seat::open(channel, start).await;
            seat.read_bots_answers().await;
            seat
        });
        let seats = run_all(&runtime, opening);
        Self { seats, runtime }
    }

    /// Plays this many rounds in every match. Each match waits for one round before its next.
    pub(crate) fn play(&mut self, rounds: u32) {
        let playing = self.seats.drain(..).map(|mut seat| async move {
            for _ in 0..rounds {
                seat.throw().await;
                seat.read_bots_answers().await;
            }
            seat
        });
        self.seats = run_all(&self.runtime, playing);
    }
}

/// Makes a server-streaming call by its path, so that the caller chooses how responses are decoded.
pub(crate) async fn open_stream<In, Out>(server: &Server, path: &str, request: In) -> Streaming<Out>
where
    In: prost::Message + 'static,
    Out: prost::Message + Default + 'static,
{
    let mut client = Grpc::new(connect(server).await);
    client.ready().await.unwrap();
    let path = path.parse().unwrap();
    let call = client.server_streaming(Request::new(request), path, ProstCodec::default());
    call.await.unwrap().into_inner()
}

/// The time to connect to the bare server and read this many bytes from it.
pub(crate) fn seconds_to_read(bare: &Server, bytes: u64) -> f64 {
    let started = Instant::now();
    let received = Runtime::new().unwrap().block_on(async {
        let mut blocks: Streaming<Blob> = open_stream(bare, BLOCKS_PATH, bytes).await;
        let mut received = 0;
        while let Some(block) = blocks.message().await.unwrap() {
            received += block.bytes.len() as u64;
        }
        received
    });
    assert_eq!(received, bytes);
    started.elapsed().as_secs_f64()
}

/// An `EnumerateResponse` whose throws are left undecoded, since decoding them would take far longer
/// than the server takes to send them.
#[derive(prost::Message)]
struct UndecodedBatch {
    #[prost(bytes = "bytes", repeated, tag = 2)]
    sequences: Vec<Bytes>,
    #[prost(bytes = "bytes", tag = 3)]
    letters: Bytes,
}

/// Reads a whole enumeration in either encoding, and returns how many sequences it had.
pub(crate) fn count_sequences(server: &Server, request: v1::EnumerateRequest) -> u64 {
    let line_length = request.rounds() as usize + 1;
    Runtime::new().unwrap().block_on(async {
        let path = "/rps.v1.GameService/Enumerate";
        let mut batches: Streaming<UndecodedBatch> = open_stream(server, path, request).await;
        let mut count = 0;
        while let Some(batch) = batches.message().await.unwrap() {
            count += (batch.sequences.len() + batch.letters.len() / line_length) as u64;
        }
        count
    })
}
