//! Approximate repeats, based on the copy experts of Cao, Dix, Allison and Mears (2007).
//!
//! A short exact seed gives a candidate position on either strand. It becomes an expert if enough
//! of the 32 preceding bases match, and is kept through substitutions until it predicts no better
//! than random.

use super::strand::{Strand, reverse_complement};
use crate::model::cm::engine::memory::AlignedTable;

/// The number of experts that have their own mixer input. The other inputs are votes of all
/// experts.
const TOP_EXPERT_COUNT: usize = 3;

/// An expert's score is multiplied by [`SCORE_DECAY`], then gains 1 for a hit or loses this for a
/// miss.
const MISS_PENALTY: f32 = 0.67;
const SCORE_DECAY: f32 = 0.97;

/// A candidate is accepted above this score, and an expert is dropped below its negative.
const SCORE_THRESHOLD: f32 = 2.0;

/// The maximum length of an insertion or a deletion, and the number of bases that must match after
/// it.
const MAX_INDEL_LENGTH: i32 = 8;
const MIN_REALIGNMENT_LENGTH: u32 = 6;

/// Predicts from an earlier region that approximately matches the last bases.
#[derive(Clone, Copy)]
struct CopyExpert {
    /// The position of the predicted base.
    pointer: u32,
    /// Whether the region is on the reverse strand, so that `pointer` decreases.
    is_reverse: bool,
    /// Two bits for each of the last 32 bases, the low one set on a mismatch.
    miss_history: u64,
    /// An exponentially decaying sum of the evidence for a true repeat.
    score: f32,
}

impl CopyExpert {
    fn new(strand: &Strand, pointer: u32, is_reverse: bool) -> Self {
        let preceding = if is_reverse {
            reverse_complement(strand.read_word(pointer.wrapping_add(1)))
        } else {
            strand.read_word(pointer.wrapping_sub(32))
        };
        let differences = preceding ^ strand.recent;
        let miss_history = (differences | differences >> 1) & 0x5555_5555_5555_5555;
        // For random bases, the expected mismatch count is 24 of 32.
        Self {
            pointer,
            is_reverse,
            miss_history,
            score: (24.0 - miss_history.count_ones() as f32) * 0.47,
        }
    }

    #[inline]
    fn predict_base(&self, strand: &Strand) -> u8 {
        strand.base_at(self.pointer) ^ (3 * u8::from(self.is_reverse))
    }

    /// Returns a state from the quantised score, the miss count in the last 12 bases, and the last
    /// two outcomes.
    #[inline]
    fn compute_state(&self) -> usize {
        let recent_miss_count = (self.miss_history & 0xFF_FFFF).count_ones().min(7) as usize;
        (self.quantize_score() as usize * 8 + recent_miss_count) * 4
            + (self.miss_history & 1 | self.miss_history >> 1 & 2) as usize
    }

    #[inline]
    fn quantize_score(&self) -> u32 {
        (((self.score + SCORE_THRESHOLD) * 0.4) as u32).min(15)
    }
}

/// The latest end positions of each k-mer of `length` bases.
#[derive(Clone)]
struct SeedTable {
    length: u32,
    end_positions: AlignedTable<[u32; 8]>,
    /// The number of positions tried per k-mer.
    way_count: usize,
}

impl SeedTable {
    #[inline]
    fn compute_key(&self, bases: u64) -> u32 {
        ((bases << (64 - 2 * self.length) >> (64 - 2 * self.length))
            .wrapping_mul(0xD6E8_FEB8_6659_FD93)
            >> 32) as u32
    }
}

#[derive(Clone)]
pub struct RepeatModel {
    seed_tables: Vec<SeedTable>,
    /// Sorted by descending score.
    experts: Vec<CopyExpert>,
    max_experts: usize,
    /// The hit count and the trial count for each value of [`CopyExpert::compute_state`].
    accuracy: Vec<[f32; 2]>,
}

impl RepeatModel {
    pub fn new(is_large: bool, length: usize) -> Self {
        // A seed of this length occurs about once in a random sequence of `length` bases.
        let unique_length = length.max(1 << 12).ilog2().div_ceil(2);
        let build_seed_table = |(seed_length, way_count)| SeedTable {
            length: seed_length,
            way_count,
            end_positions: AlignedTable::zeroed((length / 2).clamp(1, 1 << 22)),
        };
        let seed_configs: &[_] = if is_large {
            &[(unique_length - 1, 8), (unique_length + 2, 8), (20, 2)]
        } else {
            &[(unique_length + 2, 4)]
        };
        Self {
            seed_tables: seed_configs.iter().copied().map(build_seed_table).collect(),
            experts: Vec::new(),
            max_experts: if is_large { 24 } else { 8 },
            accuracy: (0..16 * 8 * 4)
                .map(|state| [0.3 + 0.04 * (state / 32) as f32, 1.0].map(|x| x * 4.0))
                .collect(),
        }
    }

    /// Updates the experts with the last base of `strand`, and fills `base_weights` for the next
    /// base. Returns two mixer selectors below 64: the best expert's confidence, and the experts'
    /// agreement.
    pub fn update(&mut self, strand: &Strand, base_weights: &mut [[f32; 4]]) -> [u32; 2] {
        self.update_experts(strand);
        self.realign_experts(strand);
        self.add_seeded_experts(strand);
        self.experts.sort_by(|a, b| b.score.total_cmp(&a.score));
        self.experts.truncate(self.max_experts);

        let (top_weights, votes) = base_weights.split_at_mut(TOP_EXPERT_COUNT);
        votes.fill([0.02; 4]);
        let best_score = self.experts.first().map_or(0.0, |expert| expert.score);
        let mut agreement = 0;
        for (rank, expert) in self.experts.iter().enumerate() {
            let ([hit_count, trial_count], base) =
                (self.accuracy[expert.compute_state()], usize::from(expert.predict_base(strand)));
            let mut distribution = [(trial_count - hit_count) / (3.0 * trial_count); 4];
            distribution[base] = hit_count / trial_count;
            if let Some(weights) = top_weights.get_mut(rank) {
                *weights = distribution;
                agreement = agreement * 3
                    + 1
                    + u32::from(
                        expert.predict_base(strand) == self.experts[0].predict_base(strand),
                    );
            }
            let score_penalty = 1.0 + (best_score - expert.score) * 0.2;
            let weight = 1.0 / (score_penalty * score_penalty * score_penalty);
            // Three votes: weighted by score, by accuracy, and by both.
            votes[0]
                .iter_mut()
                .zip(distribution)
                .for_each(|(vote, probability)| *vote += weight * probability);
            votes[1][base] += (distribution[base] - 0.25).max(0.0) * 0.05;
            votes[2][base] += weight * distribution[base] * distribution[base] * 0.5;
        }
        let confidence = self.experts.first().map_or(0, |expert| {
            expert.quantize_score() * 4 + (expert.miss_history & 0xFFFF).count_ones().min(3)
        });
        [confidence, agreement + 32 * u32::from(self.experts.len() > 4)]
    }

    /// Scores each expert on the last base, and advances its pointer.
    fn update_experts(&mut self, strand: &Strand) {
        self.experts.retain_mut(|expert| {
            let is_hit = u64::from(expert.predict_base(strand)) == strand.recent & 3;
            let [hit_count, trial_count] = &mut self.accuracy[expert.compute_state()];
            let decay = if *trial_count > 2000.0 { 0.5 } else { 1.0 };
            (*hit_count, *trial_count) = (
                *hit_count * decay + if is_hit { 0.9999 } else { 0.0001 },
                *trial_count * decay + 1.0,
            );
            expert.miss_history = expert.miss_history << 2 | u64::from(!is_hit);
            expert.score = expert.score * SCORE_DECAY + if is_hit { 1.0 } else { -MISS_PENALTY };
            expert.pointer = if expert.is_reverse {
                expert.pointer.wrapping_sub(1)
            } else {
                expert.pointer.wrapping_add(1)
            };
            expert.score > -SCORE_THRESHOLD && expert.pointer < strand.length
        });
    }

    /// For each of the two best experts that has recent misses, searches nearby offsets for an
    /// insertion or a deletion.
    fn realign_experts(&mut self, strand: &Strand) {
        for rank in 0..self.experts.len().min(2) {
            let original = self.experts[rank];
            if (original.miss_history & 0xFFF).count_ones() < 3 {
                continue;
            }
            for shift in -MAX_INDEL_LENGTH..=MAX_INDEL_LENGTH {
                let expert = CopyExpert::new(
                    strand,
                    original.pointer.wrapping_add_signed(shift),
                    original.is_reverse,
                );
                if expert.miss_history.trailing_zeros() >= 2 * MIN_REALIGNMENT_LENGTH {
                    self.add_expert(
                        strand,
                        CopyExpert { score: expert.score.max(original.score), ..expert },
                    );
                }
            }
        }
    }

    fn add_seeded_experts(&mut self, strand: &Strand) {
        for index in 0..self.seed_tables.len() {
            let seed_table = &mut self.seed_tables[index];
            let (length, way_count) = (seed_table.length, seed_table.way_count);
            let reverse = *seed_table
                .end_positions
                .entry(seed_table.compute_key(strand.reverse_complement_suffix(length)));
            let end_positions =
                seed_table.end_positions.entry(seed_table.compute_key(strand.recent));
            let forward = *end_positions;
            *end_positions =
                std::array::from_fn(|way| if way == 0 { strand.length } else { forward[way - 1] });
            for (end_positions, is_reverse) in [(forward, false), (reverse, true)] {
                for &end in end_positions[..way_count].iter().take_while(|&&end| end > length) {
                    let expert = CopyExpert::new(
                        strand,
                        if is_reverse { end - length - 1 } else { end },
                        is_reverse,
                    );
                    if expert.score > SCORE_THRESHOLD {
                        self.add_expert(strand, expert);
                    }
                }
            }
        }
    }

    fn add_expert(&mut self, strand: &Strand, expert: CopyExpert) {
        let is_duplicate = |existing: &CopyExpert| {
            (existing.pointer, existing.is_reverse) == (expert.pointer, expert.is_reverse)
        };
        if expert.pointer < strand.length && !self.experts.iter().any(is_duplicate) {
            self.experts.push(expert);
        }
    }
}
