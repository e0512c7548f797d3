//! Where a player's throws come from.

mod list;
mod seated;
mod source;

pub(crate) use list::parse;
pub(crate) use source::{Choice, Source};
