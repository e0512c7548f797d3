//! One `PlayMatch` stream.

use rps_core::{Throw, game::Length};
use rps_proto::{
    build,
    v1::{self, PlayMatchRequest, play_match_response::Event, start::Opponent},
};
use tokio::sync::mpsc;
use tokio_stream::{StreamExt, wrappers::ReceiverStream};
use tonic::{Request, Status, Streaming, metadata::AsciiMetadataValue};

use super::Terms;
use crate::connection::Connection;

/// Far smaller than a request, which matters because a channel allocates room for many.
enum Move {
    Throw(Throw, u32),
    Resign,
}

pub(super) fn start(terms: &Terms, opponent: Opponent) -> v1::Start {
    build(|start: &mut v1::Start| {
        start.set_variant(terms.variant.into());
        start.set_length(Length::Rounds(terms.rounds));
        start.opponent = Some(opponent);
    })
}

pub(super) struct Line {
    moves: mpsc::Sender<Move>,
    responses: Streaming<v1::PlayMatchResponse>,
}

impl Line {
    pub(super) async fn open(
        connection: &Connection,
        start: v1::Start,
        player_token: Option<&AsciiMetadataValue>,
    ) -> Result<Self, Status> {
        let (moves, queued) = mpsc::channel(4);
        let later = ReceiverStream::new(queued).map(|queued| match queued {
            Move::Throw(throw, round) => PlayMatchRequest::play(throw, round),
            Move::Resign => PlayMatchRequest::resign(),
        });
        let mut request = Request::new(tokio_stream::once(PlayMatchRequest::start(start)).chain(later));
        if let Some(token) = player_token {
            request.metadata_mut().insert(rps_proto::PLAYER_TOKEN_KEY, token.clone());
        }
        Ok(Self { moves, responses: connection.game().play_match(request).await?.into_inner() })
    }

    /// A round has one throw, so the queue cannot fill. If the stream has ended, `next` says why.
    pub(super) fn throw(&self, throw: Throw, round: u32) {
        _ = self.moves.try_send(Move::Throw(throw, round));
    }

    pub(super) fn resign(&self) {
        _ = self.moves.try_send(Move::Resign);
    }

    /// Skips kinds that this version does not know.
    pub(super) async fn next(&mut self) -> Result<Option<Event>, Status> {
        while let Some(response) = self.responses.message().await? {
            if response.event.is_some() {
                return Ok(response.event);
            }
        }
        Ok(None)
    }

    /// Reads to the end. Dropping it sooner would reset the stream, and servers ration resets.
    pub(super) async fn close(mut self) {
        drop(self.moves);
        while let Ok(Some(_)) = self.responses.message().await {}
    }
}
