//! Chooses a kernel (the self-play loop for one instruction set) at run time, and shares any
//! stretch of the random generator's words among the kernel's parallel lanes.

use std::{fmt, str::FromStr};

#[cfg(target_arch = "aarch64")]
use super::neon::Neon;
#[cfg(target_arch = "x86_64")]
use super::{avx2::Avx2, avx512::Avx512, avx512f::Avx512f};
use super::{
    operations, scalar,
    sliced::Plane,
    totals::{NIBBLES_PER_WORD, Totals},
    word_loop,
    xorshift::jump,
};
use crate::text::quoted;

/// The fewest random words that each of a kernel's parallel lanes is given to play. With fewer,
/// setting the lanes up costs more than playing a word at a time. The kernels that count with
/// adders also need at least four.
const MIN_STEPS: u64 = 8;

/// An implementation of the self-play loop for one instruction set, which this CPU is known to
/// have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kernel(Instructions);

/// The instruction set of a kernel. A SIMD variant holds the proof that this CPU has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Instructions {
    Scalar,
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512f(Avx512f),
    #[cfg(target_arch = "x86_64")]
    Avx512(Avx512),
    #[cfg(target_arch = "aarch64")]
    Neon(Neon),
}

impl Kernel {
    /// The kernels that this CPU can run, slowest first.
    pub fn supported() -> Vec<Self> {
        let candidates = [
            Some(Instructions::Scalar),
            #[cfg(target_arch = "x86_64")]
            Avx2::detect().map(Instructions::Avx2),
            #[cfg(target_arch = "x86_64")]
            Avx512f::detect().map(Instructions::Avx512f),
            #[cfg(target_arch = "x86_64")]
            Avx512::detect().map(Instructions::Avx512),
            #[cfg(target_arch = "aarch64")]
            Neon::detect().map(Instructions::Neon),
        ];
        candidates.into_iter().flatten().map(Self).collect()
    }

    /// The fastest kernel that this CPU can run.
    pub fn fastest() -> Self {
        Self::supported()
            .pop()
            .unwrap_or(Self(Instructions::Scalar))
    }

    /// The kernel's name: `scalar`, `avx2`, `avx512f`, `avx512` or `neon`.
    pub fn name(self) -> &'static str {
        match self.0 {
            Instructions::Scalar => "scalar",
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2(_) => "avx2",
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx512f(_) => "avx512f",
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx512(_) => "avx512",
            #[cfg(target_arch = "aarch64")]
            Instructions::Neon(_) => "neon",
        }
    }

    /// How many generators the kernel runs side by side, which is the width of its registers
    /// in bits.
    pub fn lanes(self) -> u64 {
        let lanes = match self.0 {
            Instructions::Scalar => u64::LANES,
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2(_) => Avx2::LANES,
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx512f(_) => Avx512f::LANES,
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx512(_) => Avx512::LANES,
            #[cfg(target_arch = "aarch64")]
            Instructions::Neon(_) => Neon::LANES,
        };
        lanes as u64
    }

    /// How many operations on registers the kernel needs to play one random word in every lane. The
    /// CPU's rate of logic instructions, divided by this, is a ceiling on the kernel's speed.
    pub fn operations_per_step(self) -> u32 {
        match self.0 {
            Instructions::Scalar => operations::ADDERS,
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2(_) => operations::ADDERS,
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx512f(_) => operations::TERNARY,
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx512(_) => operations::TERNARY_POPCOUNT,
            #[cfg(target_arch = "aarch64")]
            Instructions::Neon(_) => operations::POPCOUNT,
        }
    }

    /// Counts the games in the `steps * self.lanes()` random words that follow the generator's
    /// `state`. Each lane, a parallel copy of the generator, takes `steps` of them. `steps` must be
    /// a power of two.
    fn play_lanes(self, state: u64, steps: u64) -> Totals {
        match self.0 {
            Instructions::Scalar => scalar::play(state, steps),
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2(avx2) => avx2.play(state, steps),
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx512f(avx512f) => avx512f.play(state, steps),
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx512(avx512) => avx512.play(state, steps),
            #[cfg(target_arch = "aarch64")]
            Instructions::Neon(neon) => neon.play(state, steps),
        }
    }

    /// Counts the games in the `words` random words that follow the generator's `state`. Most are
    /// shared among the kernel's parallel lanes, and the few that remain are played one at a time.
    pub(super) fn play_words(self, mut state: u64, words: u64) -> Totals {
        let mut totals = Totals::default();
        loop {
            let words_per_lane = (words - totals.words) / self.lanes();
            if words_per_lane < MIN_STEPS {
                break;
            }
            // Each lane plays a power of two of words at a time. The kernels that count with adders
            // need that, and it lets each lane's starting state be found from the previous lane's
            // with a single matrix multiplication.
            let steps = 1 << words_per_lane.ilog2();
            let piece = self.play_lanes(state, steps);
            state = jump(state, piece.words);
            totals += piece;
        }
        totals += word_loop::play_words(state, words - totals.words);
        totals
    }

    /// Plays exactly `games` games from the random words that follow the generator's `state`. Each
    /// 4-bit nibble of a word is one game or is discarded, so the number of words is not known in
    /// advance.
    pub(super) fn play_games(self, mut state: u64, games: u64) -> Totals {
        let mut totals = Totals::default();
        loop {
            // The kernel's parallel lanes cannot stop in the middle of a random word. So they get
            // few enough words to stop short of the last game, even if all 16 nibbles of every word
            // are games.
            let games_left = games - totals.games();
            let words = games_left.saturating_sub(1) / NIBBLES_PER_WORD;
            if words < MIN_STEPS * self.lanes() {
                break;
            }
            totals += self.play_words(state, words);
            state = jump(state, words);
        }
        totals += word_loop::play_games(state, games - totals.games());
        totals
    }
}

impl fmt::Display for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The error for the name of a kernel that does not exist, or that this CPU cannot run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{} is not a kernel that this CPU can run; it has {}", quoted(.0), supported_names())]
pub struct UnavailableKernel(String);

fn supported_names() -> String {
    let names: Vec<&str> = Kernel::supported().into_iter().map(Kernel::name).collect();
    names.join(", ")
}

impl FromStr for Kernel {
    type Err = UnavailableKernel;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::supported()
            .into_iter()
            .find(|kernel| kernel.name().eq_ignore_ascii_case(name))
            .ok_or_else(|| UnavailableKernel(name.to_owned()))
    }
}
