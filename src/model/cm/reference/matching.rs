//! Approximate matches of x in y.

/// A position in y whose preceding bytes approximately match the last bytes of x.
#[derive(Clone, Copy)]
pub struct Match {
    pub pointer: usize,
    /// One bit for each of the last 32 bytes, the latest highest, set if the byte matched.
    pub hit_history: u32,
}

impl Match {
    pub const STATE_COUNT: usize = 32 * 16;

    /// Returns the score for replacement: match 0 favours a long run of hits, and match 1 the hit
    /// count.
    #[inline(always)]
    pub fn compute_score(self, match_index: usize) -> u32 {
        self.hit_history.count_ones()
            + if match_index == 0 { 2 * self.hit_history.leading_ones() } else { 0 }
    }

    #[inline(always)]
    pub fn compute_state(self) -> usize {
        (self.hit_history >> 27) as usize * 16
            + (self.hit_history << 5).count_ones().div_ceil(2) as usize
    }

    /// Returns a context below 16 from the hit counts overall and at the current codon position.
    #[inline(always)]
    pub fn compute_codon_context(self) -> usize {
        let phase_hits = (self.hit_history & 0x2492_4924).count_ones().saturating_sub(3) / 2;
        (self.hit_history.count_ones().saturating_sub(14) / 5 + 4 * phase_hits) as usize
    }

    #[inline(always)]
    pub fn has_diverged(self) -> bool {
        (self.hit_history >> 16).count_ones() < 8
    }
}
