//! One seat's stream.

use rps_core::Throw;
use rps_proto::v1::{self, PlayMatchRequest};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::Streaming;

use super::{audit::Audit, event::Event};
use crate::{connection::Connection, failure::Failure};

pub(crate) struct Session {
    connection: Connection,
    requests: mpsc::Sender<PlayMatchRequest>,
    responses: Streaming<v1::PlayMatchResponse>,
    audit: Audit,
}

impl Session {
    pub(crate) async fn open(connection: Connection, start: v1::Start) -> Result<Self, Failure> {
        let (requests, queued) = mpsc::channel(4);
        _ = requests.send(PlayMatchRequest::start(start)).await;
        let response = connection.game().play_match(ReceiverStream::new(queued)).await;
        let responses = response.map_err(|status| connection.explain(status))?.into_inner();
        Ok(Self { connection, requests, responses, audit: Audit::default() })
    }

    pub(super) fn open_round(&self) -> u32 {
        self.audit.open_round()
    }

    /// If the stream has ended, `next` says why.
    pub(super) async fn throw(&mut self, throw: Throw) {
        self.audit.note_throw(throw);
        _ = self.requests.send(PlayMatchRequest::play(throw, self.open_round())).await;
    }

    pub(super) async fn resign(&mut self) {
        _ = self.requests.send(PlayMatchRequest::resign()).await;
    }

    /// The next event that passed the audit. Cancelling the wait loses nothing.
    pub(super) async fn next(&mut self) -> Result<Event, Failure> {
        loop {
            let response = self.responses.message().await.map_err(|status| self.connection.explain(status))?;
            if let Some(event) =
                Event::read(response.ok_or_else(|| Failure::bad_answer("the match ended without a result"))?)?
            {
                self.audit.check(&event)?;
                return Ok(event);
            }
        }
    }
}
