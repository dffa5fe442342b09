//! Suffix arrays in linear time, by libsais.
//!
//! Each function returns the start positions of the suffixes of a text in sorted order. The text
//! must have fewer than 2³² symbols. From 2³¹, the construction uses 64-bit positions.

use libsais::SuffixArrayConstruction;

/// The maximum length of a text that 32-bit positions can index.
const MAX_I32_LENGTH: usize = i32::MAX as usize;

/// Runs a single-threaded `$construction` with positions of type `$position`.
macro_rules! run_construction {
    ($construction:expr, $position:ty) => {{
        let result = $construction.in_owned_buffer::<$position>().single_threaded().run();
        let positions = result.expect("memory allocation succeeds").into_vec();
        positions.into_iter().map(|position| position as u32).collect()
    }};
}

/// Returns the suffix array of a `text` of bytes.
pub fn build_suffix_array(text: &[u8]) -> Vec<u32> {
    match text.len() {
        0 => Vec::new(),
        1..=MAX_I32_LENGTH => run_construction!(SuffixArrayConstruction::for_text(text), i32),
        _ => run_construction!(SuffixArrayConstruction::for_text(text), i64),
    }
}

/// Returns the suffix array of a `text` of symbols below 2³¹. The memory use is linear in the
/// largest symbol.
pub fn build_wide_suffix_array(text: &[u32]) -> Vec<u32> {
    // libsais uses the text as scratch space, so it gets a copy.
    match text.len() {
        0 => Vec::new(),
        1..=MAX_I32_LENGTH => {
            let mut text = Vec::from_iter(text.iter().map(|symbol| symbol.cast_signed()));
            run_construction!(SuffixArrayConstruction::for_text_mut(&mut text), i32)
        }
        _ => {
            let mut text = Vec::from_iter(text.iter().copied().map(i64::from));
            run_construction!(SuffixArrayConstruction::for_text_mut(&mut text), i64)
        }
    }
}
