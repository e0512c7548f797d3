//! A match model: it finds earlier runs of rounds that equal the latest ones, and predicts that
//! what followed them will follow again. Authors of bots for this game call that history matching.
//!
//! In this file a "match" is such a run, as in data compression. A round's "age" is how many rounds
//! have been played since, so the last round's age is 0.

use super::{alphabet::Alphabet, circle::Round};

/// How many of the latest rounds are searched.
pub(super) const WINDOW: usize = 1024;

/// The model looks for earlier runs of rounds that equal the latest ones. For each length here, it
/// predicts from the most recent run that is at least so long, or else from the longest. The last
/// entry therefore always picks the longest.
const MIN_LENGTHS: [u8; 6] = [1, 2, 3, 4, 5, u8::MAX];

/// Predicts that history repeats. It holds the latest rounds as symbols, and tracks which earlier
/// runs of them equal the run that has just been played.
#[derive(Clone)]
pub(super) struct MatchModel<const N: usize> {
    alphabet: Alphabet,
    /// The symbol of each remembered round, newest first.
    symbols: Vec<u8>,
    /// Entry `age` is how many of the latest rounds equal, in order, those just before the round
    /// that was played `age` rounds ago. A long run suggests that this round will be repeated next.
    match_lengths: Vec<u8>,
}

impl<const N: usize> MatchModel<N> {
    pub(super) fn new(alphabet: Alphabet) -> Self {
        Self {
            alphabet,
            symbols: Vec::new(),
            match_lengths: Vec::new(),
        }
    }

    /// Picks past rounds that the next round may repeat, because the rounds before them equal the
    /// latest ones. Each is given as its age, which is 0 for the last round. There is one for each
    /// of [`MIN_LENGTHS`], and one from the oldest of the longest equal runs. All are `None` if no
    /// run is equal.
    pub(super) fn predicted_ages(&self) -> impl Iterator<Item = Option<usize>> {
        let lengths = &self.match_lengths;
        // A length of 0 is no match, so at least 1 is always required.
        let longest = lengths.iter().copied().max().unwrap_or(0).max(1);
        let most_recent = MIN_LENGTHS.map(|min_length| {
            let required = min_length.min(longest);
            lengths.iter().position(|&length| length >= required)
        });
        let oldest_longest = lengths.iter().rposition(|&length| length == longest);
        most_recent.into_iter().chain([oldest_longest])
    }

    /// Records `round`. Each earlier run of rounds that equalled the latest ones grows by one if it
    /// was followed by the same symbol, and otherwise drops to length 0. That takes one pass over
    /// the remembered rounds, with no search.
    pub(super) fn observe(&mut self, previous: Round, round: Round) {
        let symbol = self.alphabet.symbol::<N>(previous, round) as u8;
        self.match_lengths.resize(self.symbols.len(), 0);
        for (length, &predicted) in self.match_lengths.iter_mut().zip(&self.symbols) {
            *length = if predicted == symbol {
                length.saturating_add(1)
            } else {
                0
            };
        }
        self.symbols.insert(0, symbol);
        self.symbols.truncate(WINDOW);
    }
}
