//! One call, from its arrival to its last frame: its span in the log, its time limits, and the line
//! and the metrics that record how it ended.
//!
//! tonic enforces a caller's deadline only until the response headers, and waits for open streams
//! for ever when it shuts down. So a call's response, and then its body, are raced here against
//! both the deadline and the shutdown. If either comes first, the service's future or body is
//! dropped, which ends the work behind it, and the caller is sent a status that says why.

use std::{
    convert::Infallible,
    pin::Pin,
    sync::Arc,
    task::{Context, Poll, ready},
    time::Duration,
};

use bytes::Bytes;
use futures_util::{StreamExt, stream::TakeUntil};
use http::{HeaderMap, Request, Response};
use http_body::Frame;
use http_body_util::BodyStream;
use tokio::time::{Instant, sleep};
use tonic::{Code, Status, body::Body, transport::server::TcpConnectInfo};
use tonic_types::StatusExt;
use tracing::{Span, field};

use super::{
    context::Transport, correlation, interruption::Interruption, ready_made::ReadyMade,
    stall::Deadline, status,
};
use crate::{
    admission::{Caller, LongPoll, Meter, Permit},
    config::Config,
    errors::{self, ServiceError},
};

/// Which service a call is for. That decides how the call is admitted, limited and logged.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum CallKind {
    /// An RPC of `rps.v1`.
    Game,
    Reflection,
    /// A health check needs no shared key, and is counted against a limit of its own rather than
    /// the one on open calls. If a busy server refused its health checks, an orchestrator would
    /// restart it.
    Health,
}

/// A call in progress. Dropping it writes the call's line in the log, and counts the call.
pub(super) struct Call {
    transport: Arc<Transport>,
    kind: CallKind,
    method: &'static str,
    pub(super) span: Span,
    began: Instant,
    deadline: Option<Instant>,
    /// The code of the status that was sent. It stays None if the call is dropped before that.
    code: Option<Code>,
    /// The reason of the error that was sent, such as `BUSY`.
    reason: Option<Box<str>>,
}

impl Call {
    /// Starts the record of a call, and works out who is calling.
    pub(super) fn begin<B>(
        transport: &Arc<Transport>,
        kind: CallKind,
        request: &Request<B>,
    ) -> (Self, Caller) {
        let config = &transport.config;
        let headers = request.headers();
        let method = method_name(request.uri().path());
        let connection = request.extensions().get::<TcpConnectInfo>();
        let source = connection
            .and_then(TcpConnectInfo::remote_addr)
            .map(|peer| transport.source(peer.ip(), headers));
        // Only a call from within this process has no source.
        let caller = source.map_or(Caller::Exempt, |source| source.caller);
        let span = tracing::info_span!(
            "call",
            method,
            caller = source.map(|source| field::display(source.address)),
            request_id = correlation::request_id(headers),
            trace_id = correlation::trace_id(headers),
            match_id = field::Empty,
        );
        let began = Instant::now();
        let time_limit = time_limit(kind, headers, config);
        let call = Self {
            transport: transport.clone(),
            kind,
            method,
            span,
            began,
            deadline: time_limit.and_then(|limit| began.checked_add(limit)),
            code: None,
            reason: None,
        };
        (call, caller)
    }

    /// Logs and counts a call that is refused before it reaches a gRPC service, such as one from a
    /// web page that may not call this server.
    pub(super) fn log_refused<B>(
        transport: &Arc<Transport>,
        request: &Request<B>,
        refusal: &Status,
    ) {
        let (mut call, _) = Self::begin(transport, CallKind::Game, request);
        call.record_status(refusal);
    }

    /// Ends the call with a response that holds only `refusal`.
    pub(super) fn refuse(mut self, refusal: Status) -> Response<Body> {
        self.record_status(&refusal);
        refusal.into_http()
    }

    /// Waits for the service's `response`, and returns it with a body that holds the call and its
    /// `permit` until the last frame. The caller gets an error instead if the call's deadline
    /// passes, the server stops, or no response begins within `--start-timeout` plus the wait of a
    /// long poll.
    pub(super) async fn answer(
        self,
        response: impl Future<Output = Result<Response<Body>, Infallible>>,
        permit: Permit,
        long_poll: LongPoll,
    ) -> Result<Response<Body>, Infallible> {
        let mut interruption = Interruption::new(self.transport.shutdown.clone(), self.deadline);
        let start_timeout = self.transport.config.start_timeout;
        let too_slow = async {
            sleep(start_timeout).await;
            // A long poll gets extra time. By now its handler has read the request, and has noted
            // in `long_poll` how long the request asks to wait.
            sleep(long_poll.allowed()).await;
        };
        let outcome = tokio::select! {
            biased;
            Ok(response) = response => Ok(response),
            () = too_slow => Err(errors::no_answer(start_timeout)),
            error = &mut interruption => Err(error),
        };
        Ok(match outcome {
            Ok(response) => self.forward(response, interruption, permit),
            Err(error) => self.refuse(error.into()),
        })
    }

    /// Passes the service's response on to the caller, with a body that ends early with an error if
    /// the call's deadline passes or the server stops.
    fn forward(
        self,
        mut response: Response<Body>,
        interruption: Interruption,
        permit: Permit,
    ) -> Response<Body> {
        // A status in the headers means that the service refused the call, and no body follows.
        if let Some(refusal) = Status::from_header_map(response.headers()) {
            let refusal = status::with_reason(refusal, self.transport.config.max_request_bytes);
            return self.refuse(refusal);
        }
        ReadyMade::swap_into(&mut response);
        if let Some(deadline) = self.deadline {
            response.extensions_mut().insert(Deadline(deadline));
        }
        response.map(|body| {
            let work = Work {
                frames: BodyStream::new(body).take_until(interruption),
                meter: Meter::current(),
                _permit: permit,
            };
            Body::new(CallBody {
                work: Some(work),
                call: self,
            })
        })
    }

    /// Notes the status that ends the call, for the log.
    fn record_status(&mut self, status: &Status) {
        self.code = Some(status.code());
        if let Some(info) = status.get_details_error_info() {
            self.reason = Some(info.reason.into());
        }
    }

    /// Notes the status in a response's trailers, for the log.
    fn record_trailers(&mut self, trailers: &HeaderMap) {
        // Most calls succeed, and those are spared the parsing of a whole status.
        let code = trailers.get(Status::GRPC_STATUS);
        if code.is_some_and(|code| Code::from_bytes(code.as_bytes()) == Code::Ok) {
            self.code = Some(Code::Ok);
        } else if let Some(status) = Status::from_header_map(trailers) {
            self.record_status(&status);
        }
    }

    /// The code to log. A call that sent no status was dropped, because its deadline passed while
    /// its caller was not reading, or else because its caller went away.
    fn final_code(&self) -> Code {
        match (self.code, self.deadline) {
            (Some(code), _) => code,
            (None, Some(deadline)) if deadline <= Instant::now() => Code::DeadlineExceeded,
            (None, _) => Code::Cancelled,
        }
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        let code = rps_proto::code_name(self.final_code());
        let reason = self.reason.as_deref();
        let seconds = self.began.elapsed().as_secs_f64();
        let metrics = &self.transport.metrics;
        metrics.count_call(self.method, code, seconds);

        let _entered = self.span.enter();
        // Nothing limits the calls of a visitor who is over budget, so their lines could fill a disk.
        if self.kind == CallKind::Game && reason != Some(errors::OVER_BUDGET) {
            tracing::info!(code, reason, seconds, "ended");
        } else {
            tracing::debug!(code, reason, seconds, "ended");
        }
    }
}

/// The body of a call's response. It passes the service's frames on inside the call's span, and
/// ends with an error of its own if the call is interrupted, or its caller is over a limit.
struct CallBody {
    /// None once the trailers have been sent.
    work: Option<Work>,
    call: Call,
}

/// The service's side of an open call. Dropping it ends the handler's work, and the call then no
/// longer counts against the limit on open calls.
struct Work {
    frames: TakeUntil<BodyStream<Body>, Interruption>,
    meter: Meter,
    _permit: Permit,
}

impl http_body::Body for CallBody {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        let body = self.get_mut();
        let Some(work) = &mut body.work else {
            return Poll::Ready(None);
        };
        let span = &body.call.span;
        let next = match ready!(span.in_scope(|| work.frames.poll_next_unpin(context))) {
            Some(Ok(frame)) => Some(within_limits(frame, &work.meter)),
            Some(failure) => Some(failure),
            // The frames may have ended because the deadline passed or the server stopped, and then
            // that error is sent as the trailers. tonic puts only whole messages in a frame, so no
            // message is cut in two.
            None => work.frames.take_result().map(error_trailers),
        };
        if let Some(Ok(frame)) = &next
            && let Some(trailers) = frame.trailers_ref()
        {
            body.call.record_trailers(trailers);
            body.work = None;
        }
        Poll::Ready(next)
    }
}

/// Returns `frame` if its caller may be sent it, and otherwise the frame that ends the call.
fn within_limits(frame: Frame<Bytes>, meter: &Meter) -> Result<Frame<Bytes>, Status> {
    if let Some(data) = frame.data_ref()
        && let Err(refusal) = meter.check_before_sending(data.len())
    {
        return error_trailers(refusal);
    }
    Ok(frame)
}

fn error_trailers(error: ServiceError) -> Result<Frame<Bytes>, Status> {
    status::trailers(&error.into())
}

/// How long a call may last in all, or None if there is no limit.
fn time_limit(kind: CallKind, headers: &HeaderMap, config: &Config) -> Option<Duration> {
    let header = headers.get("grpc-timeout");
    let asked = header.and_then(|value| parse_timeout(value.to_str().ok()?));
    if kind != CallKind::Reflection {
        return asked;
    }
    // A reflection stream has no end of its own, and clients open another when they need one.
    Some(asked.unwrap_or(Duration::MAX).min(config.idle_timeout))
}

/// Reads a `grpc-timeout` header: digits, then a letter for the unit.
fn parse_timeout(header: &str) -> Option<Duration> {
    let unit = match header.chars().last()? {
        'H' => Duration::from_secs(3600),
        'M' => Duration::from_secs(60),
        'S' => Duration::from_secs(1),
        'm' => Duration::from_millis(1),
        'u' => Duration::from_micros(1),
        'n' => Duration::from_nanos(1),
        _ => return None,
    };
    let digits = &header[..header.len() - 1];
    unit.checked_mul(digits.parse().ok()?)
}

/// The name under which a call to `path` is logged and counted. A path that ends in no known RPC is
/// "unknown", so that no text of the caller's becomes a label.
fn method_name(path: &str) -> &'static str {
    const HEALTH_AND_REFLECTION: [&str; 3] = ["Check", "Watch", "ServerReflectionInfo"];
    let name = path.rsplit('/').next().unwrap_or_default();
    rps_proto::METHODS
        .iter()
        .copied()
        .chain(HEALTH_AND_REFLECTION)
        .find(|&method| method == name)
        .unwrap_or("unknown")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn timeouts_are_read_in_every_unit() {
        for (header, nanos) in [
            ("2H", 7_200_000_000_000),
            ("2M", 120_000_000_000),
            ("2S", 2_000_000_000),
            ("2m", 2_000_000),
            ("2u", 2_000),
            ("2n", 2),
        ] {
            assert_eq!(parse_timeout(header), Some(Duration::from_nanos(nanos)));
        }
        for header in ["", "S", "2", "-2S", "2s", "2é", "99999999999H"] {
            assert_eq!(parse_timeout(header), None, "{header}");
        }
    }
}
