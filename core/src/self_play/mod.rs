//! Plays the computer against itself, as fast as the hardware allows.
//!
//! The games are defined by a plain loop, and every kernel gives exactly its counts:
//!
//! 1. The state starts as the seed. Each word is one xorshift64 step:
//!    `x ^= x << 13; x ^= x >> 7; x ^= x << 17`. The seed itself is not a word.
//! 2. A word is 16 nibbles, lowest first. A nibble's high two bits are player one's throw and its
//!    low two are player two's: 0 rock, 1 paper, 2 scissors.
//! 3. A nibble with a 3 in either half is discarded and is no game.
//!
//! A [`Run`] cuts the sequence of words into [`Block`]s for threads to play. A [`Kernel`] plays a
//! block with one kind of CPU instructions. All kernels share the bit-sliced algorithm in `sliced`.
//!
//! xorshift is predictable, so no bot that plays a person uses it.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
#[cfg(target_arch = "x86_64")]
mod avx512f;
mod kernel;
#[cfg(target_arch = "aarch64")]
mod neon;
mod operations;
#[cfg(test)]
mod portable;
mod run;
mod scalar;
mod sliced;
#[cfg(test)]
mod tests;
mod totals;
mod word_loop;
mod xorshift;

pub use kernel::{Kernel, UnavailableKernel};
pub use run::{Block, Goal, Played, Run};
pub use totals::Totals;
