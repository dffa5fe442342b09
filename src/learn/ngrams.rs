//! The successor counts of every context in a batch of data, from one sort.
//!
//! Each symbol is packed with its history into one integer, an n-gram. After sorting, the n-grams
//! of any context are adjacent, so every order up to the maximum shares one array.
//!
//! Sorting needs all the data in advance and takes O(n log n) time. Online predictors therefore
//! update a trie instead, and estimates of low orders use a dense table.

use std::mem::take;
use std::ops::{BitAnd, BitOr, Not, Range, Shl, Shr};

/// An unsigned integer type that holds an n-gram.
pub trait Word:
    Copy
    + Ord
    + From<u32>
    + Not<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + Shl<usize, Output = Self>
    + Shr<usize, Output = Self>
{
    const BITS: usize = 8 * size_of::<Self>();

    /// Returns the lowest 32 bits.
    fn truncate_to_u32(self) -> u32;
}

impl Word for u64 {
    fn truncate_to_u32(self) -> u32 {
        self as u32
    }
}

impl Word for u128 {
    fn truncate_to_u32(self) -> u32 {
        self as u32
    }
}

/// The bit layout of an n-gram: from the most significant bits, `depth` fields of history, most
/// recent first. The lowest field is the successor, and must not overlap the history.
#[derive(Clone, Copy)]
pub struct NgramLayout {
    /// The number of bits per field, below 32.
    pub field_width: usize,
    /// The maximum context length.
    pub depth: usize,
}

impl NgramLayout {
    /// Returns `history` with `field` as its most recent field, and without its oldest.
    #[inline]
    pub fn push_field<W: Word>(self, history: W, field: u32) -> W {
        let extended = W::from(field) << (W::BITS - self.field_width) | history >> self.field_width;
        self.truncate_history(extended, self.depth)
    }

    /// Returns the `depth` most recent history fields of `ngram`, with all other bits 0.
    #[inline]
    pub fn truncate_history<W: Word>(self, ngram: W, depth: usize) -> W {
        ngram & !(!W::from(0) >> (depth * self.field_width))
    }
}

/// A context that occurs in the data, as the range of the n-grams whose history starts with it.
#[derive(Clone, Debug)]
pub struct Context {
    range: Range<usize>,
    /// The context length.
    pub depth: usize,
}

/// Reusable storage for [`NgramCounts::count_successors`].
#[derive(Default)]
pub struct CountBuffer {
    /// The count of each successor. All are 0 between calls.
    counts: Vec<u32>,
    successors: Vec<(u32, u32)>,
}

/// The distinct n-grams of the data in ascending order, with their counts.
pub struct NgramCounts<W> {
    layout: NgramLayout,
    ngrams: Vec<W>,
    counts: Vec<u32>,
}

impl<W: Word> NgramCounts<W> {
    /// Counts `ngrams`, which must be sorted.
    pub fn from_sorted(layout: NgramLayout, mut ngrams: Vec<W>) -> Self {
        let (mut counts, mut start) = (Vec::new(), 0);
        while let Some(&ngram) = ngrams.get(start) {
            let count = ngrams[start..].iter().take_while(|&&other| other == ngram).count();
            ngrams[counts.len()] = ngram;
            counts.push(count as u32);
            start += count;
        }
        ngrams.truncate(counts.len());
        ngrams.shrink_to_fit();
        Self { layout, ngrams, counts }
    }

    /// The maximum context length.
    pub fn depth(&self) -> usize {
        self.layout.depth
    }

    /// The empty context.
    pub fn root(&self) -> Context {
        Context { range: 0..self.ngrams.len(), depth: 0 }
    }

    /// Returns the distinct n-grams of `context`, in ascending order.
    pub fn get_ngrams(&self, context: &Context) -> &[W] {
        &self.ngrams[context.range.clone()]
    }

    /// Returns the history field at `offset` before the most recent, in the first n-gram of
    /// `context`.
    pub fn get_field(&self, context: &Context, offset: usize) -> u32 {
        let (ngram, width) = (self.ngrams[context.range.start], self.layout.field_width);
        (ngram << (offset * width) >> (W::BITS - width)).truncate_to_u32()
    }

    /// Iterates over the contexts that extend `context` by one older field, in ascending order.
    pub fn iter_children(&self, context: &Context) -> impl Iterator<Item = Context> + use<'_, W> {
        let (Range { mut start, end }, depth) = (context.range.clone(), context.depth + 1);
        std::iter::from_fn(move || {
            let ngrams = &self.ngrams[start..end];
            let history = self.layout.truncate_history(*ngrams.first()?, depth);
            let length = ngrams
                .partition_point(|&ngram| self.layout.truncate_history(ngram, depth) == history);
            start += length;
            Some(Context { range: start - length..start, depth })
        })
    }

    /// Iterates over the (successor, count) of each n-gram of `context`. Successors may repeat.
    pub fn iter_successors(&self, context: &Context) -> impl Iterator<Item = (u32, u32)> {
        let mask = (1 << self.layout.field_width) - 1;
        let ngrams = self.get_ngrams(context).iter();
        let successors = ngrams.map(move |ngram| ngram.truncate_to_u32() & mask);
        successors.zip(self.counts[context.range.clone()].iter().copied())
    }

    /// Returns the (successor, count) of each distinct successor of `context`, in the order of
    /// their first n-grams.
    #[inline]
    pub fn count_successors<'a>(
        &self,
        context: &Context,
        buffer: &'a mut CountBuffer,
    ) -> &'a mut [(u32, u32)] {
        let CountBuffer { counts, successors } = buffer;
        successors.clear();
        // Most long contexts have one n-gram, which needs no summation.
        if context.range.len() == 1 {
            successors.extend(self.iter_successors(context));
            return successors;
        }
        counts.resize(1 << self.layout.field_width, 0);
        for (successor, count) in self.iter_successors(context) {
            if counts[successor as usize] == 0 {
                successors.push((successor, 0));
            }
            counts[successor as usize] += count;
        }
        for (successor, count) in successors.iter_mut() {
            *count = take(&mut counts[*successor as usize]);
        }
        successors
    }
}
