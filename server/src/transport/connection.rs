//! Serving one connection, from its handshake until it is idle, dead or shut down.

use std::{
    convert::Infallible, future::poll_fn, io, pin::pin, sync::Arc, task::Poll, time::Duration,
};

use futures_util::FutureExt;
use http::Request;
use hyper::{body::Incoming, service::service_fn};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    server::conn::auto,
};
use tokio::{net::TcpStream, sync::watch, task::yield_now, time::timeout};
use tokio_rustls::server::TlsStream;
use tokio_util::either::Either;
use tonic::{service::Routes, transport::server::TcpConnectInfo};

use super::{
    context::Transport,
    handshake::Handshake,
    peer::Peer,
    router::Router,
    stall::{Supervisor, WatchedBody},
    tls::Tls,
};
use crate::admission::Meter;

/// How much a caller may send on one HTTP/2 stream before the server has read any of it.
const STREAM_WINDOW_BYTES: u32 = 64 * 1024;
/// How much a caller may send on all of a connection's HTTP/2 streams together before the server
/// has read any of it. h2 ends a connection when its unread small frames, counted at 256 bytes
/// each, pass half of this window. So it is far larger than a stream's, which leaves room for
/// several streams that each fill their own window with throws.
const CONNECTION_WINDOW_BYTES: u32 = 16 * 1024 * 1024;
const MAX_STREAMS_PER_CONNECTION: u32 = 10_000;
/// An HTTP/2 connection is pinged after this much silence.
const KEEPALIVE_INTERVAL: Duration = Duration::from_secs(10);
/// An HTTP/2 connection is closed if a ping goes unanswered for this long.
const KEEPALIVE_TIMEOUT: Duration = Duration::from_secs(10);
/// The most that an HTTP/1 connection buffers of a request's headers. It is also how much of a
/// response may wait to be written, in either version, before no more of it is made.
const BUFFER_BYTES: usize = 16 * 1024;
/// How long a caller with no open calls gets to close the connection, once it has been asked to.
const CLOSING_TIME: Duration = Duration::from_secs(1);

/// A connection with or without TLS. It is one type so that hyper and h2 are compiled only once,
/// and the TLS state is boxed so that a plain connection does not carry its size.
type Socket = Either<Box<Handshake<TlsStream<TcpStream>>>, Handshake<TcpStream>>;

/// Serves a connection until it closes.
pub(super) async fn serve(
    socket: TcpStream,
    peer: Arc<Peer>,
    routes: Routes,
    tls: Option<Tls>,
    transport: Arc<Transport>,
) {
    set_socket_options(&socket);
    let router = Arc::new(Router {
        routes,
        transport: transport.clone(),
        is_tls: tls.is_some(),
    });
    let serving = pin!(async {
        let served = match shake_hands(socket, tls, transport.config.start_timeout).await {
            Ok(socket) => speak_http(socket, &peer, router, &transport).await,
            Err(error) => Err(error),
        };
        if let Err(error) = served {
            tracing::debug!(peer = %peer.address, %error, "a connection failed");
        }
    });
    // HTTP/1 runs its calls on the connection's own task, so that task is watched for a response
    // that its caller has stopped reading. Such a response therefore closes its connection.
    let supervised = Supervisor::new(transport.clone()).supervise(serving);
    tokio::select! {
        () = supervised => {}
        () = peer.turned_away() => {}
    }
}

/// Tunes a socket for small messages and long streams. It works untuned too, so errors are ignored.
fn set_socket_options(socket: &TcpStream) {
    _ = socket.set_nodelay(true);
    // HTTP/1 has no pings to find a dead caller by. But a quiet stream sends heartbeats, and with
    // this option the kernel closes the connection if one of them is not acknowledged in time.
    #[cfg(target_os = "linux")]
    {
        const MAX_UNACKNOWLEDGED_MILLIS: u32 = 30_000;
        _ = rustix::net::sockopt::set_tcp_user_timeout(socket, MAX_UNACKNOWLEDGED_MILLIS);
    }
}

/// Completes the TLS handshake, if there is one. `time_limit` covers both that and the arrival of
/// the caller's first bytes of HTTP.
async fn shake_hands(
    socket: TcpStream,
    tls: Option<Tls>,
    time_limit: Duration,
) -> io::Result<Socket> {
    let socket = Handshake::within(time_limit, socket);
    let Some(tls) = tls else {
        return Ok(Either::Right(socket));
    };
    // The handshake's future is large, and unboxed it would enlarge every connection's task.
    let secured = Box::pin(socket.secure(&tls)).await?;
    Ok(Either::Left(Box::new(secured)))
}

/// Answers the requests on `socket`, in whichever version of HTTP the caller speaks.
async fn speak_http(
    socket: Socket,
    peer: &Arc<Peer>,
    router: Arc<Router>,
    transport: &Arc<Transport>,
) -> io::Result<()> {
    let calls = OpenCalls::default();
    let service = service_fn(|mut request: Request<Incoming>| {
        // A request with no address is taken for one from this process, which is exempt from the
        // limits on each caller. So the address is added here, before gRPC and Connect part ways.
        request.extensions_mut().insert(TcpConnectInfo {
            local_addr: None,
            remote_addr: Some(peer.address),
        });
        request.extensions_mut().insert(peer.clone());
        let open_call = calls.begin();
        let meter = Meter::new(transport.limits.clone());
        let response = meter.clone().run(router.answer(request));
        response.map(|response| Ok::<_, Infallible>(WatchedBody::wrap(response, meter, open_call)))
    });
    let builder = http_settings(transport);
    let mut connection = pin!(builder.serve_connection(TokioIo::new(socket), service));
    tokio::select! {
        biased;
        ended = after_other_tasks(connection.as_mut()) => return ended.map_err(io::Error::other),
        () = calls.none_for(transport.config.idle_timeout) => {}
        () = transport.shutdown.stopped() => {}
    }
    // This asks the caller to make no more calls. One that is already on the wire is still served.
    connection.as_mut().graceful_shutdown();
    tokio::select! {
        ended = connection => ended.map_err(io::Error::other),
        () = calls.none_for(CLOSING_TIME) => Ok(()),
    }
}

fn http_settings(transport: &Arc<Transport>) -> auto::Builder<Supervisor> {
    let mut builder = auto::Builder::new(Supervisor::new(transport.clone()));
    builder
        .http1()
        // hyper's timeout for reading headers is not needed. A request whose headers never end is
        // not yet a call, so `--idle-timeout` closes its connection.
        .header_read_timeout(None)
        // This keeps hyper from copying a piece of a response, which would give back the permit that
        // counts the piece as unread.
        .writev(true)
        .max_buf_size(BUFFER_BYTES);
    builder
        .http2()
        .timer(TokioTimer::new())
        .auto_date_header(false)
        .initial_stream_window_size(STREAM_WINDOW_BYTES)
        .initial_connection_window_size(CONNECTION_WINDOW_BYTES)
        .max_send_buf_size(BUFFER_BYTES)
        .max_concurrent_streams(MAX_STREAMS_PER_CONNECTION)
        // A caller may cancel all of its calls at once, which h2's default would treat as an
        // attack.
        .max_pending_accept_reset_streams(MAX_STREAMS_PER_CONNECTION as usize)
        .keep_alive_interval(KEEPALIVE_INTERVAL)
        .keep_alive_timeout(KEEPALIVE_TIMEOUT);
    builder
}

/// Runs `connection`, but each time that it is woken, lets the other ready tasks run first.
///
/// When a call queues a message, it wakes the connection's task, and tokio runs that task next. The
/// connection would then make a system call for every message. By yielding first, it writes the
/// messages of all the ready calls together. No combinator yields before every poll, so this is
/// written by hand.
fn after_other_tasks<F: Future + Unpin>(mut connection: F) -> impl Future<Output = F::Output> {
    let mut has_yielded = true;
    poll_fn(move |context| {
        if has_yielded {
            has_yielded = false;
            return connection.poll_unpin(context);
        }
        has_yielded = true;
        // The first poll of `yield_now` has tokio wake this task again after the other ready ones.
        _ = pin!(yield_now()).poll(context);
        Poll::Pending
    })
}

/// Tracks a connection's calls, to tell when it is idle. It is a watch channel with no value: each
/// open call holds a receiver, and each new call sends a notification.
#[derive(Default)]
struct OpenCalls(watch::Sender<()>);

impl OpenCalls {
    /// Notes that a call has begun. The call counts as open until the returned receiver is dropped.
    fn begin(&self) -> watch::Receiver<()> {
        let open_call = self.0.subscribe();
        self.0.send_replace(());
        open_call
    }

    /// Completes once the connection has had no open call for `time`.
    async fn none_for(&self, time: Duration) {
        loop {
            self.0.closed().await;
            let mut new_calls = self.0.subscribe();
            if timeout(time, new_calls.changed()).await.is_err() {
                return;
            }
        }
    }
}
