//! The SQL that both databases run. Each includes this module and names its own types for it,
//! which costs far less than being generic over sqlx's traits.

mod matches;
mod players;
mod records;
mod writes;

use rps_core::game::Timestamp;
pub(super) use writes::apply;

use super::{Backend, Connection};
use crate::store::{MatchId, StoreError, Stored};

fn match_id(bytes: Vec<u8>) -> Stored<MatchId> {
    bytes.try_into().map(MatchId).map_err(|_| StoreError("a match's id is damaged".into()))
}

fn millis(Timestamp(millis): Timestamp) -> i64 {
    millis.try_into().unwrap_or(i64::MAX)
}

pub(super) fn timestamp(millis: i64) -> Timestamp {
    Timestamp(millis.try_into().unwrap_or(0))
}

fn from_json<T: serde::de::DeserializeOwned>(text: &str) -> sqlx::Result<T> {
    serde_json::from_str(text).map_err(|_| sqlx::Error::Decode("a stored record is damaged".into()))
}

fn to_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("records are plain data")
}
