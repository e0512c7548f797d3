//! Where a player's throws come from.

mod list;
mod seated;
mod source;
mod stream;

pub(crate) use list::{is_blank, parse};
pub(crate) use source::{Choice, Source};
