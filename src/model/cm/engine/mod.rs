//! The SIMD kernels, written once for all instruction sets.
//!
//! They use integers and IEEE `+ − × ÷ √` in a fixed order on fixed-width vectors, so results are
//! bit-identical on every CPU. Each is inlined into a caller that `dispatch!` compiles once per CPU
//! level. All process four decisions at once, for `G` groups of 16 inputs.

pub mod apm;
pub mod bit_history;
pub mod hash_table;
pub mod math;
pub mod memory;
pub mod mixer;
pub mod state_map;

/// The number of inputs in a group: one per vector lane.
pub const LANES: usize = 16;

/// For each of four decisions, every input's log-odds of a 1, in bits. 0 is a neutral input.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Inputs<const G: usize>(pub [[[f32; LANES]; G]; 4]);

impl<const G: usize> Inputs<G> {
    pub const ZERO: Self = Self([[[0.0; LANES]; G]; 4]);
}

/// For each input, its one-byte state at each of four decisions. 0 is the empty state.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct States<const G: usize>(pub [[[u8; 4]; LANES]; G]);

impl<const G: usize> States<G> {
    pub const ZERO: Self = Self([[[0; 4]; LANES]; G]);
}

/// Returns the bits of `nibble`, most significant first.
#[inline(always)]
pub fn nibble_to_bits(nibble: u8) -> [u8; 4] {
    (u32::from(nibble).wrapping_mul(0x0804_0201) >> 3 & 0x0101_0101).to_le_bytes()
}
