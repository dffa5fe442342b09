//! Reference generators, implemented from their published definitions.

use std::collections::VecDeque;
use std::iter::{repeat_with, successors};

use crate::support::generate_random_bytes;

/// An infinite stream of words, each `width` bytes wide.
pub struct Stream {
    pub width: usize,
    pub words: Box<dyn Iterator<Item = u64>>,
}

impl Stream {
    fn new(width: usize, words: impl Iterator<Item = u64> + 'static) -> Self {
        Self { width, words: Box::new(words) }
    }

    pub fn into_bytes(self, byte_count: usize, big_endian: bool) -> Vec<u8> {
        let encode_word = |word: u64| {
            let mut bytes = word.to_le_bytes()[..self.width].to_vec();
            if big_endian {
                bytes.reverse();
            }
            bytes
        };
        self.words.flat_map(encode_word).take(byte_count).collect()
    }
}

fn make_bit_mask(bits: usize) -> u64 {
    u64::MAX >> (64 - bits)
}

fn generate_random_words(seed: u64, count: usize, bits: usize) -> VecDeque<u64> {
    let bytes = generate_random_bytes(seed, 8 * count);
    bytes.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word) & make_bit_mask(bits)).collect()
}

/// The top `width` bytes of x ← a·x + c mod m, from an odd seed.
pub fn make_congruential(seed: u64, [a, c, m]: [u128; 3], width: usize) -> Stream {
    let hidden_bits = (m - 1).bit_width().saturating_sub(8 * width as u32);
    let start = (u128::from(generate_random_words(seed, 1, 64)[0]) % (m - 2)) | 1;
    let states = successors(Some(start), move |x| Some((a * x + c) % m));
    Stream::new(width, states.map(move |x| (x >> hidden_bits) as u64))
}

/// Returns words of `bits` bits, each computed by `next` from the last `max_lag` words, oldest
/// first.
fn iterate_recurrence(
    seed: u64,
    max_lag: usize,
    bits: usize,
    mut next: impl FnMut(&VecDeque<u64>) -> u64,
) -> impl Iterator<Item = u64> {
    let mut history = generate_random_words(seed, max_lag, bits);
    repeat_with(move || {
        history.push_back(next(&history) & make_bit_mask(bits));
        history.pop_front();
        history[max_lag - 1]
    })
}

/// The top `width` bytes of x[n] = x[n − short_lag] + x[n − long_lag] mod 2^32.
pub fn make_lagged_fibonacci(seed: u64, short_lag: usize, long_lag: usize, width: usize) -> Stream {
    let words = iterate_recurrence(seed, long_lag, 32, move |x| x[0] + x[long_lag - short_lag]);
    Stream::new(width, words.map(move |word| word >> (32 - 8 * width)))
}

/// Marsaglia and Zaman's subtract-with-borrow generator.
pub fn make_subtract_with_borrow(
    seed: u64,
    short_lag: usize,
    long_lag: usize,
    width: usize,
) -> Stream {
    let mut borrow = 0;
    let next = move |x: &VecDeque<u64>| {
        let (minuend, subtrahend) = (x[long_lag - short_lag], x[0] + borrow);
        borrow = u64::from(minuend < subtrahend);
        minuend.wrapping_sub(subtrahend)
    };
    Stream::new(width, iterate_recurrence(seed, long_lag, 8 * width, next))
}

/// Marsaglia's multiply-with-carry generator in base 2^32.
pub fn make_multiply_with_carry(seed: u64, multiplier: u64) -> Stream {
    let mut carry = 362_436;
    let next = move |x: &VecDeque<u64>| {
        let product = multiplier * x[0] + carry;
        carry = product >> 32;
        product
    };
    Stream::new(4, iterate_recurrence(seed, 1, 32, next))
}

/// L'Ecuyer, Blouin and Couture's multiple recursive generator, of order 2, without its low 7 bits.
pub fn make_multiple_recursive(seed: u64) -> Stream {
    let next = |x: &VecDeque<u64>| (271_828_183 * x[1] + 314_159_269 * x[0]) % make_bit_mask(31);
    Stream::new(3, iterate_recurrence(seed, 2, 31, next).map(|word| word >> 7))
}

/// A Fibonacci LFSR whose bit n is the exclusive or of those at `lags`, the longest last.
pub fn make_lfsr(seed: u64, lags: &'static [usize]) -> Stream {
    let max_lag = lags[lags.len() - 1];
    let mut bits = iterate_recurrence(seed, max_lag, 1, move |x| {
        lags.iter().map(|lag| x[max_lag - lag]).sum()
    });
    Stream::new(1, repeat_with(move || bits.by_ref().take(8).fold(0, |byte, bit| 2 * byte + bit)))
}

/// Marsaglia's xorshift on one word.
pub fn make_xorshift(seed: u64, width: usize, [a, b, c]: [u32; 3]) -> Stream {
    let next = move |x: &VecDeque<u64>| {
        let x = (x[0] ^ x[0] << a) & make_bit_mask(8 * width);
        let x = x ^ x >> b;
        x ^ x << c
    };
    Stream::new(width, iterate_recurrence(seed, 1, 8 * width, next))
}

/// Marsaglia's xorshift on several 32-bit words.
pub fn make_multiword_xorshift(seed: u64, word_count: usize, [a, b, c]: [u32; 3]) -> Stream {
    let next = move |x: &VecDeque<u64>| {
        let (oldest, newest) = ((x[0] ^ x[0] << a) & make_bit_mask(32), x[word_count - 1]);
        newest ^ newest >> c ^ oldest ^ oldest >> b
    };
    Stream::new(4, iterate_recurrence(seed, word_count, 32, next))
}

/// Vigna's xorshift128+, with the shifts of its later version.
pub fn make_xorshift_plus(seed: u64) -> Stream {
    let mut states = iterate_recurrence(seed, 2, 64, |x| {
        let oldest = x[0] ^ x[0] << 23;
        oldest ^ oldest >> 18 ^ x[1] ^ x[1] >> 5
    });
    let mut previous_state = states.next().unwrap();
    Stream::new(
        8,
        states.map(move |state| state.wrapping_add(std::mem::replace(&mut previous_state, state))),
    )
}

/// MT19937 or MT19937-64, computed in blocks. `seed` initialises the state as in the reference
/// implementation if `use_reference_seeding`, and otherwise with random words.
pub fn make_mersenne_twister(seed: u64, width: usize, use_reference_seeding: bool) -> Stream {
    let (bits, n, m, a, f) = match width {
        4 => (32, 624, 397, 0x9908_B0DF, 1_812_433_253),
        _ => (64, 312, 156, 0xB502_6F5A_A966_19E9, 6_364_136_223_846_793_005),
    };
    let mut block = Vec::from(generate_random_words(seed, n, bits));
    if use_reference_seeding {
        block[0] = seed;
        for i in 1..n {
            let mixed = (block[i - 1] ^ block[i - 1] >> (bits - 2)).wrapping_mul(f);
            block[i] = mixed.wrapping_add(i as u64) & make_bit_mask(bits);
        }
    }
    let blocks = repeat_with(move || {
        for i in 0..n {
            let y = block[i] >> 31 << 31 | block[(i + 1) % n] & make_bit_mask(31);
            block[i] = block[(i + m) % n] ^ y >> 1 ^ if y % 2 == 1 { a } else { 0 };
        }
        block.clone()
    });
    let (u, d, s, b, t, c, l) = match width {
        4 => (11, u64::MAX, 7, 0x9D2C_5680, 15, 0xEFC6_0000, 18),
        _ => (29, u64::MAX / 3, 17, 0x71D6_7FFF_EDA6_0000, 37, 0xFFF7_EEE0_0000_0000, 43),
    };
    let temper = move |y: u64| {
        let y = y ^ (y >> u & d);
        let y = y ^ (y << s & b);
        let y = y ^ (y << t & c);
        y ^ y >> l
    };
    Stream::new(width, blocks.flatten().map(temper))
}

#[test]
fn mersenne_twister_10000th_outputs_match_the_cpp_standard() {
    assert_eq!(make_mersenne_twister(5489, 4, true).words.nth(9999), Some(4_123_659_995));
    assert_eq!(
        make_mersenne_twister(5489, 8, true).words.nth(9999),
        Some(9_981_545_732_273_789_042)
    );
}
