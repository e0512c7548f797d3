//! What the targets share: the interface's words, written apart from the product's, and a slow pipe.

pub mod trickle;
pub mod words;
