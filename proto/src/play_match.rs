//! Constructors for the messages of a match, and their conversions to and from `rps-core`'s types.

use rps_core::game::{Ending, Length, Rejection, Round, Score};

use crate::v1::{
    self, play_match_request::Request, play_match_response::Event as PlayEvent,
    take_seat_response::Event as SeatEvent, watch_match_response::Event as WatchEvent,
};

impl v1::PlayMatchRequest {
    /// The request that opens a match.
    pub fn start(start: v1::Start) -> Self {
        Self {
            request: Some(Request::Start(start)),
        }
    }

    /// The request that makes a throw for `round`, counted from 1. Round 0 is the seat's next
    /// round.
    pub fn play(throw: impl Into<v1::Throw>, round: u32) -> Self {
        let throw: v1::Throw = throw.into();
        Self {
            request: Some(Request::Play(v1::Play {
                throw: throw.into(),
                round,
            })),
        }
    }

    /// The request that gives the match up.
    pub fn resign() -> Self {
        Self {
            request: Some(Request::Resign(v1::Resign { abort: false })),
        }
    }

    /// The request that leaves a match. Before the seat's first throw, the match is abandoned with
    /// no winner. After that throw, leaving is resigning.
    pub fn abort() -> Self {
        Self {
            request: Some(Request::Resign(v1::Resign { abort: true })),
        }
    }
}

impl v1::start::Opponent {
    /// The bot called `name`. With a `seed`, it makes the same throws every time.
    pub fn bot(name: impl Into<String>, seed: Option<u64>) -> Self {
        Self::Bot(v1::Bot {
            name: name.into(),
            seed,
            history: String::new(),
        })
    }
}

// `PlayMatch`, `WatchMatch` and `TakeSeat` stream the same events, but each RPC has a response type
// of its own. These conversions let the server and the client handle all three as `PlayMatch`.

impl From<v1::PlayMatchResponse> for v1::WatchMatchResponse {
    fn from(response: v1::PlayMatchResponse) -> Self {
        let event = response.event.and_then(|event| match event {
            PlayEvent::Started(message) => Some(WatchEvent::Started(message)),
            PlayEvent::Locked(message) => Some(WatchEvent::Locked(message)),
            PlayEvent::Round(message) => Some(WatchEvent::Round(message)),
            PlayEvent::Heartbeat(message) => Some(WatchEvent::Heartbeat(message)),
            PlayEvent::Finished(message) => Some(WatchEvent::Finished(message)),
            PlayEvent::Accepted(message) => Some(WatchEvent::Accepted(message)),
            PlayEvent::Presence(message) => Some(WatchEvent::Presence(message)),
            PlayEvent::Waiting(_) | PlayEvent::Rejected(_) => None,
        });
        Self {
            event,
            time_left: response.time_left,
        }
    }
}

impl From<v1::WatchMatchResponse> for v1::PlayMatchResponse {
    fn from(response: v1::WatchMatchResponse) -> Self {
        let event = response.event.map(|event| match event {
            WatchEvent::Started(message) => PlayEvent::Started(message),
            WatchEvent::Locked(message) => PlayEvent::Locked(message),
            WatchEvent::Round(message) => PlayEvent::Round(message),
            WatchEvent::Heartbeat(message) => PlayEvent::Heartbeat(message),
            WatchEvent::Finished(message) => PlayEvent::Finished(message),
            WatchEvent::Accepted(message) => PlayEvent::Accepted(message),
            WatchEvent::Presence(message) => PlayEvent::Presence(message),
        });
        Self {
            event,
            time_left: response.time_left,
        }
    }
}

impl From<v1::PlayMatchResponse> for v1::TakeSeatResponse {
    fn from(response: v1::PlayMatchResponse) -> Self {
        let event = response.event.and_then(|event| match event {
            PlayEvent::Started(message) => Some(SeatEvent::Started(message)),
            PlayEvent::Locked(message) => Some(SeatEvent::Locked(message)),
            PlayEvent::Round(message) => Some(SeatEvent::Round(message)),
            PlayEvent::Heartbeat(message) => Some(SeatEvent::Heartbeat(message)),
            PlayEvent::Finished(message) => Some(SeatEvent::Finished(message)),
            PlayEvent::Accepted(message) => Some(SeatEvent::Accepted(message)),
            PlayEvent::Presence(message) => Some(SeatEvent::Presence(message)),
            PlayEvent::Waiting(message) => Some(SeatEvent::Waiting(message)),
            PlayEvent::Rejected(_) => None,
        });
        Self {
            event,
            time_left: response.time_left,
        }
    }
}

impl From<v1::TakeSeatResponse> for v1::PlayMatchResponse {
    fn from(response: v1::TakeSeatResponse) -> Self {
        let event = response.event.map(|event| match event {
            SeatEvent::Started(message) => PlayEvent::Started(message),
            SeatEvent::Locked(message) => PlayEvent::Locked(message),
            SeatEvent::Round(message) => PlayEvent::Round(message),
            SeatEvent::Heartbeat(message) => PlayEvent::Heartbeat(message),
            SeatEvent::Finished(message) => PlayEvent::Finished(message),
            SeatEvent::Accepted(message) => PlayEvent::Accepted(message),
            SeatEvent::Presence(message) => PlayEvent::Presence(message),
            SeatEvent::Waiting(message) => PlayEvent::Waiting(message),
        });
        Self {
            event,
            time_left: response.time_left,
        }
    }
}

impl From<PlayEvent> for v1::PlayMatchResponse {
    fn from(event: PlayEvent) -> Self {
        Self {
            event: Some(event),
            time_left: None,
        }
    }
}

/// Gives each of the listed messages a `set_length` method. This takes a macro, because prost
/// generates a separate `Length` enum for each message, in the module that is named with it.
macro_rules! impl_set_length {
    ($($message:ident in $module:ident),*) => {$(
        impl v1::$message {
            /// Sets the match's length in this message: a number of `rounds`, or the wins that are
            /// needed in `first_to`.
            pub fn set_length(&mut self, length: Length) {
                self.length = match length {
                    Length::Rounds(rounds) => Some(v1::$module::Length::Rounds(rounds)),
                    Length::FirstTo(wins) => Some(v1::$module::Length::FirstTo(wins)),
                    _ => None,
                };
            }
        }
    )*};
}

impl_set_length!(
    Start in start,
    Started in started,
    MatchSummary in match_summary,
    CreateMatchRequest in create_match_request,
    GetInvitationResponse in get_invitation_response
);

impl From<v1::started::Length> for Length {
    fn from(length: v1::started::Length) -> Self {
        match length {
            v1::started::Length::Rounds(rounds) => Self::Rounds(rounds),
            v1::started::Length::FirstTo(wins) => Self::FirstTo(wins),
        }
    }
}

impl From<Score> for v1::Score {
    fn from(score: Score) -> Self {
        Self {
            wins: score.wins,
            losses: score.losses,
            draws: score.draws,
        }
    }
}

impl From<v1::Score> for Score {
    fn from(score: v1::Score) -> Self {
        Self {
            wins: score.wins,
            losses: score.losses,
            draws: score.draws,
        }
    }
}

impl From<Round> for v1::Round {
    /// Converts a round as its viewer sees it. `your_salt` is left empty, for the caller to set if
    /// it has sent the viewer a commitment to their own throw.
    fn from(round: Round) -> Self {
        let [yours, theirs] = round.throws;
        let [_, opponents_salt] = round.salts;
        let forecast = round.forecast.map(v1::Throw::from).unwrap_or_default();
        Self {
            number: round.number,
            yours: v1::Throw::from(yours).into(),
            theirs: v1::Throw::from(theirs).into(),
            outcome: v1::Outcome::from(round.outcome).into(),
            score: Some(round.score.into()),
            salt: opponents_salt.to_string(),
            your_salt: String::new(),
            forecast: forecast.into(),
        }
    }
}

impl From<Ending> for v1::Finished {
    fn from(ending: Ending) -> Self {
        Self {
            outcome: v1::Outcome::from(ending.outcome).into(),
            score: Some(ending.score.into()),
            reason: v1::FinishReason::from(ending.reason).into(),
            by_operator: ending.by_operator,
        }
    }
}

impl From<Rejection> for v1::Rejected {
    fn from(rejection: Rejection) -> Self {
        Self {
            reason: rejection.reason().into(),
            message: rejection.to_string(),
        }
    }
}
