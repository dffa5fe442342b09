//! Bit sets of examples.

/// A set of the rows of one table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RowSet(Vec<u64>);

impl RowSet {
    /// Creates the set of the indices of the `items` that satisfy `predicate`.
    pub fn from_predicate<T>(items: &[T], predicate: impl Fn(&T) -> bool) -> Self {
        let word =
            |chunk: &[T]| chunk.iter().rfold(0, |word, item| 2 * word + u64::from(predicate(item)));
        Self(items.chunks(64).map(word).collect())
    }

    fn zip_words<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (&'a u64, &'a u64)> {
        self.0.iter().zip(&other.0)
    }

    pub fn intersection(&self, other: &Self) -> Self {
        Self(self.zip_words(other).map(|(a, b)| a & b).collect())
    }

    pub fn union(&self, other: &Self) -> Self {
        Self(self.zip_words(other).map(|(a, b)| a | b).collect())
    }

    pub fn difference(&self, other: &Self) -> Self {
        Self(self.zip_words(other).map(|(a, b)| a & !b).collect())
    }

    pub fn count(&self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    /// Returns the size of the intersection with `other`.
    pub fn count_intersection(&self, other: &Self) -> u32 {
        self.zip_words(other).map(|(a, b)| (a & b).count_ones()).sum()
    }

    pub fn contains(&self, row: usize) -> bool {
        self.0[row / 64] >> (row % 64) & 1 == 1
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|&word| word == 0)
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> {
        self.0.iter().enumerate().flat_map(|(word_index, &word)| {
            let remainders = std::iter::successors(Some(word), |remainder| {
                Some(remainder & remainder.wrapping_sub(1))
            });
            let remainders = remainders.take_while(|&remainder| remainder != 0);
            remainders.map(move |remainder| 64 * word_index + remainder.trailing_zeros() as usize)
        })
    }

    /// Returns, for each of `sets`, the number of rows of `self` that only that set excludes.
    pub fn count_unique_exclusions(&self, sets: &[&Self]) -> Vec<u32> {
        let mut counts = vec![0; sets.len()];
        for (word_index, &word) in self.0.iter().enumerate().filter(|entry| *entry.1 != 0) {
            let (all, all_but_one) = sets.iter().fold((word, word), |(all, all_but_one), set| {
                (all & set.0[word_index], all | all_but_one & set.0[word_index])
            });
            if all_but_one != all {
                for (count, set) in counts.iter_mut().zip(sets) {
                    *count += (all_but_one & !set.0[word_index]).count_ones();
                }
            }
        }
        counts
    }
}
