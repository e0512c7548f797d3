//! Turning a stored match into the messages that one player or a watcher may see.
//!
//! Every event of the game passes through `Event::seen_by`, which hides a throw until its round is
//! over, so no message can give one away.

use std::{ops::Range, time::Duration};

use rps_core::game::{self, Seat, View};
use rps_proto::v1::{self, play_match_response::Event};

use super::messages;
use crate::{
    admission::Token,
    errors::{self, ServiceError},
    matches::stored::{
        MatchRegistry,
        room::{Audience, Phase, Room},
    },
    store::{LogId, format::Closing},
};

/// The most rounds in one `MatchState`.
const ROUNDS_PER_PAGE: usize = 1000;

/// Who is looking at a stored match: the player in one seat, or a watcher.
pub(super) struct Viewpoint {
    id: LogId,
    /// The caller's seat. A watcher sees the match from seat one's side.
    pub(super) seat: Seat,
    /// The seat's token, or None for a watcher.
    token: Option<Token>,
}

impl Viewpoint {
    pub(super) fn of_player(id: LogId, seat: Seat, token: Token) -> Self {
        let token = Some(token);
        Self { id, seat, token }
    }

    pub(super) fn of_watcher(id: LogId) -> Self {
        Self {
            id,
            seat: Seat::One,
            token: None,
        }
    }

    pub(super) fn is_player(&self) -> bool {
        self.token.is_some()
    }

    pub(super) fn version(&self, room: &Room) -> u32 {
        if self.is_player() {
            room.version(Audience::Player(self.seat))
        } else {
            room.version(Audience::Watchers)
        }
    }

    fn resume_token(&self) -> String {
        self.token.as_ref().map(Token::reveal).unwrap_or_default()
    }

    /// The message for a match that still waits for its second player.
    fn waiting(&self, room: &Room, registry: &MatchRegistry) -> v1::Waiting {
        // Only the player is told the join code, since a watcher could use it to take the free
        // seat.
        let code = room.lobby.join_code().filter(|_| self.is_player());
        v1::Waiting {
            code: code.unwrap_or_default().into(),
            resume_token: self.resume_token(),
            public_address: registry.config.public_address.clone().unwrap_or_default(),
        }
    }

    fn started(&self, room: &Room, registry: &MatchRegistry) -> v1::Started {
        let player = &room.lobby.players[self.seat.index()];
        let opponent = &room.lobby.players[self.seat.other().index()];
        v1::Started {
            opponent_is_guest: opponent.player.is_none() && room.lobby.bot.is_none(),
            resume_token: self.resume_token(),
            watch_code: room.lobby.opening.watch_code.clone(),
            rounds_played: room.game.open_round() - 1,
            next_round: room.game.next_round(self.seat),
            public_address: registry.config.public_address.clone().unwrap_or_default(),
            ..messages::started(self.id, player, &opponent.name, room.game.settings())
        }
    }

    /// The message for an event of the game, or None if this viewpoint is not told of it.
    fn event(&self, event: &game::Event) -> Option<Event> {
        match event.seen_by(self.seat)? {
            View::Round(round) => Some(Event::Round(v1::Round {
                your_salt: round.salts[0].to_string(),
                ..round.into()
            })),
            view => messages::event(view),
        }
    }

    /// The message for the played round at this index, counted from 0.
    fn round(&self, room: &Room, index: usize) -> Option<v1::Round> {
        let position = *room.round_positions.get(index)?;
        match self.event(&room.events[position]) {
            Some(Event::Round(round)) => Some(round),
            _ => None,
        }
    }

    /// Who is disconnected. A player is told only about the opponent, and a watcher about both
    /// seats.
    fn presence(&self, room: &Room) -> v1::Presence {
        v1::Presence {
            opponent_away: room.lobby.is_away(self.seat.other()),
            player_away: !self.is_player() && room.lobby.is_away(self.seat),
        }
    }

    /// The whole state of the match, with a page of the rounds that follow `after_round`.
    pub(super) fn state(
        &self,
        room: &Room,
        after_round: u32,
        registry: &MatchRegistry,
    ) -> v1::MatchState {
        let rounds_played = room.round_positions.len();
        let page = (after_round as usize..rounds_played).take(ROUNDS_PER_PAGE);
        let last_round = self.round(room, rounds_played.saturating_sub(1));
        let mut state = v1::MatchState {
            rounds: page.filter_map(|index| self.round(room, index)).collect(),
            score: Some(last_round.and_then(|round| round.score).unwrap_or_default()),
            version: self.version(room),
            presence: Some(self.presence(room)),
            time_left: time_left(room, registry).map(rps_proto::duration),
            ..Default::default()
        };
        match room.lobby.phase {
            Phase::Waiting => state.waiting = Some(self.waiting(room, registry)),
            Phase::Playing | Phase::Finished => state.started = Some(self.started(room, registry)),
            Phase::Closed(_) => state.finished = Some(never_began()),
        }
        for event in &room.events[room.open_round_start()..] {
            match self.event(event) {
                Some(Event::Accepted(accepted)) => state.accepted = Some(accepted),
                Some(Event::Locked(locked)) => state.locked = Some(locked),
                Some(Event::Finished(finished)) => state.finished = Some(finished),
                _ => {}
            }
        }
        state
    }
}

/// The time that is left to throw in the open round, or None if the match's clock is not running.
/// The servers' shared clock is set back after a database outage, which can leave more than the
/// turn time, so the result is capped at that.
fn time_left(room: &Room, registry: &MatchRegistry) -> Option<Duration> {
    let now = registry.logs.replica.clock.now();
    let time_left = room.game.deadline()?.since(now);
    Some(time_left.min(room.game.settings().turn_time))
}

/// The `finished` message for a room that closed while it waited for its second player. It is shown
/// as an abandoned draw.
fn never_began() -> v1::Finished {
    v1::Finished {
        outcome: v1::Outcome::Draw.into(),
        reason: v1::FinishReason::Abandoned.into(),
        score: Some(v1::Score::default()),
        ..Default::default()
    }
}

/// The latest of the messages `waiting`, `started` and `finished` that a stream has been sent.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Sent {
    Nothing,
    Waiting,
    Started,
    Finished,
}

/// One stream's place in a match. It holds no queue of messages, only how much it has sent, so a
/// slow reader costs the players nothing.
pub(super) struct Cursor {
    viewpoint: Viewpoint,
    sent: Sent,
    /// The indexes of the rounds that were played before this stream began, and are still to be
    /// sent.
    rounds_to_replay: Range<usize>,
    /// The position in the room's events of the next one to send.
    next_event: usize,
    /// Which players the caller takes to be disconnected. With None that is unknown, so a
    /// `presence` message is sent even if nobody is.
    known_presence: Option<v1::Presence>,
}

impl Cursor {
    /// `after_round` is the last round that the caller has seen, or None if it is new to the match.
    pub(super) fn new(viewpoint: Viewpoint, after_round: Option<u32>) -> Self {
        // A caller who is new to the match assumes that both players are connected. One who resumes
        // may remember otherwise, and so must be told afresh.
        let known_presence = match after_round {
            None => Some(v1::Presence::default()),
            Some(_) => None,
        };
        let first_unseen = after_round.unwrap_or(0) as usize;
        Self {
            viewpoint,
            sent: Sent::Nothing,
            rounds_to_replay: first_unseen..first_unseen,
            next_event: 0,
            known_presence,
        }
    }

    /// Whether the stream has been sent its last message.
    pub(super) fn has_ended(&self) -> bool {
        self.sent == Sent::Finished
    }

    /// The next message to send, or None if the stream is up to date with `room`.
    pub(super) fn next_response(
        &mut self,
        room: &Room,
        registry: &MatchRegistry,
    ) -> Result<Option<v1::PlayMatchResponse>, ServiceError> {
        let event = match room.lobby.phase {
            Phase::Waiting if self.sent == Sent::Waiting => None,
            Phase::Waiting => {
                self.sent = Sent::Waiting;
                Some(Event::Waiting(self.viewpoint.waiting(room, registry)))
            }
            Phase::Playing | Phase::Finished => self.next_event_of_match(room, registry),
            Phase::Closed(Closing::Left) => Some(Event::Finished(never_began())),
            Phase::Closed(Closing::Expired) => {
                let waited = registry.config.room_wait(room.game.settings().turn_time);
                return Err(errors::nobody_joined(waited));
            }
        };
        let Some(event) = event else {
            return Ok(None);
        };
        if let Event::Finished(_) = event {
            self.sent = Sent::Finished;
        }
        Ok(Some(v1::PlayMatchResponse {
            event: Some(event),
            time_left: time_left(room, registry).map(rps_proto::duration),
        }))
    }

    /// The next event to send of a match that has begun, or None if the stream is up to date. The
    /// order is `started`, the earlier rounds that the caller has not seen, each later event, and
    /// then any change in who is disconnected.
    fn next_event_of_match(&mut self, room: &Room, registry: &MatchRegistry) -> Option<Event> {
        if self.sent < Sent::Started {
            self.sent = Sent::Started;
            self.rounds_to_replay.end = room.round_positions.len();
            self.next_event = room.open_round_start();
            return Some(Event::Started(self.viewpoint.started(room, registry)));
        }
        if let Some(index) = self.rounds_to_replay.next() {
            return self.viewpoint.round(room, index).map(Event::Round);
        }
        while let Some(event) = room.events.get(self.next_event) {
            self.next_event += 1;
            if let Some(message) = self.viewpoint.event(event) {
                return Some(message);
            }
        }
        let presence = self.viewpoint.presence(room);
        if self.known_presence == Some(presence) {
            return None;
        }
        self.known_presence = Some(presence);
        Some(Event::Presence(presence))
    }
}
