//! Where a player's throws come from.

mod list;
mod seated;
mod source;
mod stream;

pub(crate) use list::parse;
pub(crate) use source::{Choice, Source};
