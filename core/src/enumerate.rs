//! Every sequence of throws over some rounds, in order, with the last round changing fastest.

use num_bigint::BigUint;

use crate::Variant;

/// Large enough to make the cost per batch vanish, small enough to stay in a core's own cache.
const BATCH_BYTES: usize = 128 * 1024;

/// How many sequences there are, in decimal.
pub fn total(variant: Variant, rounds: u32) -> String {
    BigUint::from(variant.throws().len()).pow(rounds).to_string()
}

/// Letters that are not a sequence of the enumeration.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct InvalidSequence(String);

/// A walk through the sequences in constant memory.
///
/// It keeps one page: the lines that share all but their last few letters. The next page differs
/// only in a column or two, so turning it takes about one store a line.
#[derive(Clone, Debug)]
pub struct Sequences {
    letters: Vec<u8>,
    page: Vec<u8>,
    line_length: usize,
    /// The rounds that a page's lines share, as indices into `letters`.
    shared: Vec<usize>,
    /// Where the next batch starts in `page`.
    position: usize,
    lines_left: Option<u64>,
}

impl Sequences {
    /// Starts after `offset` sequences. Past the end, there are none.
    pub fn from_offset(variant: Variant, rounds: u32, mut offset: u64) -> Self {
        let base = variant.throws().len() as u64;
        let mut first = vec![0; rounds as usize];
        for digit in first.iter_mut().rev() {
            *digit = (offset % base) as usize;
            offset /= base;
        }
        let sequences = Self::new(variant, first);
        if offset > 0 { sequences.limited_to(0) } else { sequences }
    }

    /// Starts at the sequence written in `letters`, which is included.
    pub fn from_letters(variant: Variant, rounds: u32, letters: &str) -> Result<Self, InvalidSequence> {
        let first = variant.read_letters(letters).map_err(InvalidSequence)?;
        if first.len() != rounds as usize {
            return Err(InvalidSequence(format!("expected {rounds} letters, one for each round, not {}", first.len())));
        }
        Ok(Self::new(variant, first.into_iter().map(|throw| throw as usize).collect()))
    }

    fn new(variant: Variant, mut first: Vec<usize>) -> Self {
        let letters: Vec<u8> = variant.throws().iter().map(|throw| throw.letter() as u8).collect();
        let line_length = first.len() + 1;
        let mut page: Vec<u8> = first.iter().map(|&digit| letters[digit]).chain([b'\n']).collect();
        let mut position = 0;
        // Each pass lets one more round vary within the page, from the last round backwards.
        while page.len() * letters.len() <= BATCH_BYTES
            && let Some(digit) = first.pop()
        {
            let part = page.len();
            position += digit * part;
            page = page.repeat(letters.len());
            for (lines, &letter) in page.chunks_mut(part).zip(&letters) {
                lines.chunks_exact_mut(line_length).for_each(|line| line[first.len()] = letter);
            }
        }
        Self { letters, page, line_length, shared: first, position, lines_left: None }
    }

    /// Stops after at most `limit` more sequences.
    pub fn limited_to(mut self, limit: u64) -> Self {
        self.lines_left = Some(self.lines_left.map_or(limit, |left| left.min(limit)));
        self
    }

    /// The next sequences as whole lines of letters: at most `most_bytes` and 128 KiB, or one line
    /// if it is longer.
    pub fn next_batch(&mut self, most_bytes: usize) -> Option<&str> {
        if self.lines_left == Some(0) || (self.position == self.page.len() && !self.turn_page()) {
            return None;
        }
        let mut lines = ((self.page.len() - self.position).min(most_bytes) / self.line_length).max(1) as u64;
        if let Some(left) = &mut self.lines_left {
            lines = lines.min(*left);
            *left -= lines;
        }
        let start = self.position;
        self.position += lines as usize * self.line_length;
        // The standard library's check would take as long as making the page.
        Some(simdutf8::basic::from_utf8(&self.page[start..self.position]).expect("a page holds only ASCII"))
    }

    /// Returns false after the last page.
    fn turn_page(&mut self) -> bool {
        let base = self.letters.len();
        let Some(first_changed) = self.shared.iter().rposition(|digit| digit + 1 < base) else {
            return false;
        };
        for (column, digit) in self.shared.iter_mut().enumerate().skip(first_changed) {
            *digit = (*digit + 1) % base;
            self.page[column] = self.letters[*digit];
        }
        // A line costs one store however wide it is, so take four columns while there are as many.
        let mut end = self.shared.len();
        while end > first_changed {
            end = if end >= 4 { self.copy_down::<4>(end) } else { self.copy_down::<1>(end) };
        }
        self.position = 0;
        true
    }

    /// Copies the `WIDTH` columns before `end` from the first line to all, and returns their start.
    fn copy_down<const WIDTH: usize>(&mut self, end: usize) -> usize {
        let start = end - WIDTH;
        let letters: [u8; WIDTH] = std::array::from_fn(|column| self.page[start + column]);
        for line in self.page.chunks_exact_mut(self.line_length) {
            line[start..][..WIDTH].copy_from_slice(&letters);
        }
        start
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn lines(mut sequences: Sequences) -> Vec<String> {
        let mut lines = Vec::new();
        while let Some(batch) = sequences.next_batch(BATCH_BYTES >> (lines.len() % 17)) {
            assert!(batch.ends_with('\n') && batch.len() <= BATCH_BYTES);
            lines.extend(batch.lines().map(str::to_owned));
        }
        lines
    }

    /// The sequence at `index`, written as a number in base 3 or 5.
    fn nth(variant: Variant, rounds: u32, index: u128) -> Option<String> {
        let base = variant.throws().len() as u128;
        let letter = |place| b"rpslk"[(index / base.pow(place) % base) as usize] as char;
        (index < base.pow(rounds)).then(|| (0..rounds).rev().map(letter).collect())
    }

    #[test]
    fn the_last_round_changes_fastest() {
        let all = lines(Sequences::from_offset(Variant::Classic, 2, 0));
        assert_eq!(all, ["rr", "rp", "rs", "pr", "pp", "ps", "sr", "sp", "ss"]);
    }

    #[test]
    fn no_rounds_is_one_empty_sequence() {
        assert_eq!(lines(Sequences::from_offset(Variant::Classic, 0, 0)), [""]);
        assert!(lines(Sequences::from_offset(Variant::Classic, 0, 1)).is_empty());
        assert_eq!(total(Variant::Classic, 0), "1");
    }

    #[test]
    fn totals_are_exact_past_64_bits() {
        assert_eq!(total(Variant::Classic, 41), "36472996377170786403");
        assert_eq!(total(Variant::LizardSpock, 30), "931322574615478515625");
    }

    #[test]
    fn a_carry_crosses_a_thousand_rounds_and_the_last_sequence_ends_the_walk() {
        let before_carry = format!("r{}", "s".repeat(999));
        let window = Sequences::from_letters(Variant::Classic, 1000, &before_carry).unwrap().limited_to(2);
        assert_eq!(lines(window), [before_carry, format!("p{}", "r".repeat(999))]);
        let last = "s".repeat(1000);
        assert_eq!(lines(Sequences::from_letters(Variant::Classic, 1000, &last).unwrap()), [last]);
    }

    #[test]
    fn a_carry_changes_just_the_rounds_it_reaches() {
        for (kept, carried) in (0..6).flat_map(|kept| (0..20).map(move |carried| (kept, carried))) {
            let before = format!("{}r{}", "p".repeat(kept), "s".repeat(carried));
            let after = format!("{}p{}", "p".repeat(kept), "r".repeat(carried));
            let window = Sequences::from_letters(Variant::Classic, before.len() as u32, &before).unwrap();
            assert_eq!(lines(window.limited_to(2)), [before, after]);
        }
    }

    #[test]
    fn a_start_of_the_wrong_length_is_refused() {
        let error = Sequences::from_letters(Variant::Classic, 3, "rp").unwrap_err();
        assert_eq!(error.to_string(), "expected 3 letters, one for each round, not 2");
    }

    proptest! {
        #![proptest_config(crate::seeded(100))]

        #[test]
        fn any_window_is_those_numbers_in_the_variants_base(
            variant in prop_oneof![Just(Variant::Classic), Just(Variant::LizardSpock)],
            rounds in prop_oneof![0..12u32, 0..50u32],
            offset in prop_oneof![0..100u64, 0..200_000u64, any::<u64>()],
            limit in 0..9_000u64,
        ) {
            let expected: Vec<String> = (0..limit).map_while(|n| nth(variant, rounds, offset as u128 + n as u128)).collect();
            prop_assert_eq!(&lines(Sequences::from_offset(variant, rounds, offset).limited_to(limit)), &expected);
            if let Some(first) = expected.first() {
                let window = Sequences::from_letters(variant, rounds, first).unwrap().limited_to(limit);
                prop_assert_eq!(&lines(window), &expected);
            }
        }
    }
}
