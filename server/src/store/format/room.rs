//! The events in a match's log. A room is a match together with its lobby: who sits in each seat,
//! how the second player gets in, and who is connected.

use rps_core::game::{Event, Seat, Settings, Timestamp};
use serde::{Deserialize, Serialize};

use crate::store::{LogId, PlayerId, ServerId};

/// Something that happened in a room. It has no `Debug`, because it can hold a hidden throw.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum RoomEvent {
    /// The room was created. This is the first event of every match's log.
    Opened(Opening),
    /// A guest sat down.
    Seated { seat: Seat, name: String },
    /// A signed-in player sat down.
    SignedIn {
        seat: Seat,
        player: PlayerId,
        /// The account's name is not stored. It is looked up when the entry is read, so that a
        /// rename or a deletion reaches every log.
        #[serde(skip)]
        name: String,
    },
    /// A bot took seat two. Format 1 has no such event.
    BotSeated(BotSetup),
    /// A player's `PlayMatch` stream connected to the seat, replacing any earlier stream.
    Connected {
        seat: Seat,
        #[serde(rename = "line")]
        stream: StreamId,
    },
    /// The player in this seat no longer has a connected stream.
    Disconnected { seat: Seat },
    /// The room ended before its match began.
    Closed(Closing),
    /// Something happened in the match itself.
    Game(Event),
}

impl RoomEvent {
    /// The event of the match itself, if this is one.
    pub(crate) fn game_event(&self) -> Option<&Event> {
        match self {
            Self::Game(event) => Some(event),
            _ => None,
        }
    }
}

/// What is fixed when a room is created.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Opening {
    pub(crate) settings: Settings,
    #[serde(rename = "door")]
    pub(crate) join_policy: JoinPolicy,
    pub(crate) watch_code: String,
    /// When the room closes if the second seat is still empty.
    pub(crate) expires: Timestamp,
    /// The id that this match's rematch will have, which is secret until the rematch is opened. A
    /// room of format 1 has none, and derives that id from its own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) rematch: Option<LogId>,
    /// The tournament that this match is part of.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) tournament: Option<LogId>,
    /// Whether the match leaves ratings as they are, even between two accounts.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) unrated: bool,
}

/// How a bot was set up. Any server can work out the bot's next throw from this and the rounds that
/// have been played.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct BotSetup {
    /// The bot's name, with its argument if it takes one, as in `script:rps`.
    pub(crate) name: String,
    /// The seed that the player chose for the bot's random numbers.
    pub(crate) seed: Option<u64>,
    /// The random key from which the bot draws its random numbers if the player chose no seed.
    pub(crate) secret: [u8; 32],
    /// The throws of earlier rounds against this player, as letters, which the bot learns from
    /// before the match begins.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub(crate) history: String,
}

/// How the second player gets into a room.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum JoinPolicy {
    /// Whoever presents this code gets the seat.
    Code(String),
    /// The next stranger who asks for a quick match with the same settings gets the seat.
    Queue,
    /// The seat is kept for the opponent of the previous match. The field is the seat that the
    /// player who asked first had in that match.
    Rematch(Seat),
    /// Nobody joins, because both seats were filled when the room was created.
    None,
}

/// Why a room ended before its match began.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Closing {
    /// Nobody joined in time.
    Expired,
    /// The player who was waiting left.
    Left,
}

/// Identifies one player's `PlayMatch` stream, uniquely among all the servers of a database.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct StreamId {
    pub(crate) server: ServerId,
    pub(crate) stream: u64,
}

/// The name of the quick-match queue for these settings. Strangers are paired only if they asked
/// for the same variant, length and turn time.
pub(crate) fn queue_key(settings: Settings) -> String {
    let turn_millis = settings.turn_time.as_millis() as u64;
    let key = (settings.variant, settings.length, turn_millis);
    serde_json::to_string(&key).expect("settings are plain data")
}
