//! Repeated substrings, at distances of up to about 2³² samples.
//!
//! An anchor is a position where the hash of the last 64 bits of samples is below a threshold, so a
//! repeat has the same anchors as its original. The bet predicts that an anchor's continuation
//! recurs.

use std::hint::black_box;

use crate::data::Alphabet;
use crate::randomness::wealth::{compute_bet_fraction, compute_log2_growth};
use crate::randomness::{Bet, Block, View};

/// One position in 2⁹ is an anchor: a repeat of 4 KiB has eight, and 4 GiB have 2²³.
const ANCHOR_BITS: u32 = 9;
/// An arbitrary byte value.
const MARKER_BYTE: u8 = 0xA7;
/// The table takes 168 MiB at full size, and then retains an anchor for 4 GiB with probability 0.9.
const MAX_BUCKET_BITS: u32 = 21;
const WAYS: usize = 7;
/// The initial table size. It grows by [`GROWTH_BITS`] when it has as many anchors as buckets.
const INITIAL_BUCKET_BITS: u32 = 6;
const GROWTH_BITS: u32 = 3;

/// An anchor's continuation, in two halves, and the low bits of its end position. Position 0 marks
/// an empty entry.
type Entry = [u32; 3];

pub struct Repeats {
    /// The latest samples, the last one least significant.
    window: u64,
    /// Buckets of [`WAYS`] entries, the newest first.
    table: Vec<Entry>,
    /// Each anchor's key and entry, kept for rehashing until the table reaches its full size.
    rehash_entries: Vec<(u64, Entry)>,
    bucket_bits: u32,
    loss_count: u64,
    wealth: f64,
    /// The end positions of the first and last matches, and the distance from the last to its
    /// original.
    matches: Option<(u64, u64, u32)>,
}

fn hash_window(window: u64) -> u64 {
    (window ^ 0x5555).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

impl Repeats {
    pub fn from_view(view: &View) -> Option<Self> {
        (view.is_single_byte() && !view.is_packed()).then(|| Self {
            window: 0,
            table: vec![[0; 3]; WAYS << INITIAL_BUCKET_BITS],
            rehash_entries: Vec::new(),
            bucket_bits: INITIAL_BUCKET_BITS,
            loss_count: 0,
            wealth: 0.0,
            matches: None,
        })
    }

    fn bucket_mut(&mut self, key: u64) -> &mut [Entry] {
        let index = (key << ANCHOR_BITS >> (64 - self.bucket_bits)) as usize;
        &mut self.table[index * WAYS..][..WAYS]
    }

    /// Stores `entry`. Returns the position of the entry with the same samples that it replaces, if
    /// any.
    fn replace_entry(&mut self, key: u64, entry: Entry) -> Option<u32> {
        let bucket = self.bucket_mut(key);
        let way = bucket.iter().position(|old| old[..2] == entry[..2] && old[2] != 0);
        let position = way.map(|way| bucket[way][2]);
        bucket.copy_within(..way.unwrap_or(WAYS - 1), 1);
        bucket[0] = entry;
        position
    }

    fn insert_entry(&mut self, key: u64, entry: Entry) -> Option<u32> {
        if self.rehash_entries.len() >> self.bucket_bits > 0 {
            self.bucket_bits += GROWTH_BITS;
            self.table = vec![[0; 3]; WAYS << self.bucket_bits];
            let rehash_entries = std::mem::take(&mut self.rehash_entries);
            rehash_entries.iter().for_each(|&(key, entry)| _ = self.replace_entry(key, entry));
            self.rehash_entries =
                if self.bucket_bits < MAX_BUCKET_BITS { rehash_entries } else { Vec::new() };
        }
        if self.bucket_bits < MAX_BUCKET_BITS {
            self.rehash_entries.push((key, entry));
        }
        self.replace_entry(key, entry)
    }

    /// Returns the anchors in `samples` as (key, end of the continuation, continuation window). The
    /// last continuation may end past `samples`.
    fn find_anchors(&mut self, samples: &[u8], depth: usize) -> Vec<(u64, usize, u64)> {
        let push_sample = |window: u64, &sample: &u8| window << depth | u64::from(sample);
        let (mut anchors, mut window, mut remaining) = (Vec::new(), self.window, samples.iter());
        while remaining.any(|sample| {
            window = push_sample(window, sample);
            hash_window(window) < 1 << (64 - ANCHOR_BITS)
        }) {
            let (key, end) = (hash_window(window), samples.len() - remaining.len() + 64 / depth);
            window = remaining.by_ref().take(64 / depth).fold(window, push_sample);
            anchors.push((key, end, window & (u64::MAX >> (64 % depth))));
        }
        self.window = window;
        anchors
    }
}

/// A much faster [`Repeats::find_anchors`] for uniform bytes, with the same anchor rate: selects
/// half of the [`MARKER_BYTE`] occurrences by the hash of their window.
fn find_marker_anchors(samples: &[u8]) -> Vec<(u64, usize, u64)> {
    let read_window = |end: usize| Some(u64::from_be_bytes(*samples.get(..end)?.last_chunk()?));
    let (mut anchors, mut next_start) = (Vec::new(), 0);
    for end in memchr::memchr_iter(MARKER_BYTE, samples).map(|index| index + 1) {
        if let Some(key) =
            read_window(end).map(hash_window).filter(|key| key >> 63 == 0 && end >= next_start)
        {
            next_start = end + 8;
            anchors.push((key, next_start, read_window(next_start).unwrap_or(0)));
        }
    }
    anchors
}

impl Bet for Repeats {
    fn settle(&mut self, block: &Block) -> f64 {
        let depth = block.view.alphabet().depth();
        let anchors = match block.view.is_uniform() && block.view.alphabet() == Alphabet::BYTES {
            true => find_marker_anchors(block.cells.bytes()),
            false => self.find_anchors(block.cells.bytes(), depth),
        };
        // Prefetches the buckets so that their cache misses overlap.
        anchors.iter().for_each(|anchor| _ = black_box(self.bucket_mut(anchor.0)[WAYS / 2][2]));
        for (key, end, window) in anchors {
            let position = block.start + end as u64;
            let entry = [window as u32, (window >> 32) as u32, position as u32];
            let original =
                (end <= block.cells.len()).then(|| self.insert_entry(key, entry)).flatten();
            let fraction = compute_bet_fraction(self.loss_count);
            let Some(original) = original else {
                self.wealth += libm::log2(1.0 - fraction);
                self.loss_count += 1;
                continue;
            };
            let log_loss = block.view.compute_log_loss(block.cells.symbols(end - 64 / depth..end));
            self.wealth += compute_log2_growth(fraction, log_loss - libm::log2(WAYS as f64));
            let first = self.matches.map_or(position, |matches| matches.0);
            (self.matches, self.loss_count) =
                (Some((first, position, entry[2].wrapping_sub(original))), 0);
        }
        self.wealth
    }

    fn explain(&self, view: &View) -> String {
        let ((first, last, distance), noun) =
            (self.matches.unwrap_or_default(), view.get_sample_noun());
        let modulo_suffix =
            if (last - u64::from(distance)) >> 32 > 0 { " (modulo 2^32)" } else { "" };
        format!(
            "{noun}s between offsets {first} and {last} repeat earlier ones, \
             the last from {distance}{modulo_suffix} back"
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::{Sequence, Spelling};

    /// The 2⁶⁴ continuations of an anchor fall into two classes: stored and not stored.
    #[test]
    fn a_full_bucket_is_a_fair_bet() {
        for is_uniform in [true, false] {
            assert_fair(&View::create_all(&Spelling::Bytes, is_uniform)[0]);
        }
    }

    fn assert_fair(view: &View) {
        let is_anchor = |window: &u64| hash_window(*window) < 1 << (64 - ANCHOR_BITS);
        let anchor = (MARKER_BYTE.into()..).step_by(256).find(is_anchor).unwrap().to_be_bytes();
        let run_bet = |bet: &mut Repeats, continuation: &[u8]| {
            let (before, samples) = (bet.wealth, Sequence::from([&anchor, continuation].concat()));
            bet.window = 0;
            libm::exp2(bet.settle(&Block::new(view, &samples, 0, true)) - before)
        };
        let compute_gain = |continuation: &[u8]| {
            let mut bet = Repeats::from_view(view).unwrap();
            (0..2 * WAYS as u8).for_each(|value| _ = run_bet(&mut bet, &[value; 8]));
            run_bet(&mut bet, continuation)
        };
        let miss_gain = compute_gain(&[99; 8]);
        let excess_gain: f64 =
            (0..2 * WAYS as u8).map(|value| compute_gain(&[value; 8]) - miss_gain).sum();
        assert!(miss_gain < 1.0 && (miss_gain + excess_gain / 2f64.powi(64) - 1.0).abs() < 1e-9);
        assert_eq!(compute_gain(&[9, 9, 9, 9, 9, 9, 9, 8]), miss_gain);
        assert_eq!(compute_gain(&[9; 7]), miss_gain, "an unresolved stake counts as lost");
    }
}
