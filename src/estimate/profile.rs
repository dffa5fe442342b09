//! The complexity profile: the code length of each window of an input.

use std::num::NonZeroUsize;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::bits::BitWriter;
use crate::code::{Machine, Opcode, Program, Task};
use crate::error::{Error, Result};
use crate::message::{Parameter, message};
use crate::model::compute_log_losses;

/// The maximum number of windows by default, and when the profile is measured by coding prefixes.
const DEFAULT_MAX_WINDOWS: usize = 100;

/// The maximum number of windows that can be requested.
const MAX_WINDOWS: usize = 1_000_000;

/// The codes to profile if the best code has no predictor, the most general first.
const FALLBACK_CODES: [&str; 2] = ["cm", "ctw"];

/// A fallback code is accepted if it needs at most this many times the bits of the best program.
const MAX_FALLBACK_RATIO: f64 = 1.25;

/// The code length of each window of an input, conditional on the preceding symbols.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Profile {
    /// The profiled code: the best code, or a fallback that is nearly as short.
    pub code: String,
    /// The measurement method.
    pub method: Method,
    /// The number of symbols in each window except the last.
    pub window: usize,
    /// The sum over the windows.
    pub bits: f64,
    /// The windows, in order.
    pub windows: Vec<Window>,
}

/// How a [`Profile`] was measured.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// −log₂ of the probability that the code's predictor assigned to each symbol.
    Predictor,
    /// The increase in program length when the prefix is extended by the window.
    Prefixes,
}

/// A range of the input. Its bits are part of a program's length, not a bound on its own
/// complexity.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Window {
    /// The start position, zero-based.
    pub start: usize,
    /// The end position, exclusive.
    pub end: usize,
    /// The code length in bits.
    pub bits: f64,
    /// `bits` divided by the window's length.
    pub bits_per_symbol: f64,
}

fn iter_window_ranges(
    length: usize,
    window: usize,
) -> impl DoubleEndedIterator<Item = Range<usize>> {
    (0..length).step_by(window).map(move |start| start..start + window.min(length - start))
}

/// Returns the smallest of 1, 2, 5, 10, 20, … that splits `length` into at most
/// [`DEFAULT_MAX_WINDOWS`] windows.
fn compute_default_window_size(length: usize) -> usize {
    let min_size = length.div_ceil(DEFAULT_MAX_WINDOWS).max(1);
    let power = 10usize.pow(min_size.ilog10());
    [power, 2 * power, 5 * power].into_iter().find(|&size| size >= min_size).unwrap_or(10 * power)
}

/// Returns the window size for a profile of `length` symbols: `window`, or else the default.
pub(super) fn resolve_window_size(window: Option<NonZeroUsize>, length: usize) -> Result<usize> {
    let window = window.map_or_else(|| compute_default_window_size(length), usize::from);
    if length.div_ceil(window) > MAX_WINDOWS {
        return Err(Error::limit(message!(
            "a profile has at most a million windows; give {} or more",
            Parameter::with_value("window", length.div_ceil(MAX_WINDOWS))
        )));
    }
    Ok(window)
}

/// Profiles one task, in windows of `window` symbols.
pub(super) struct Profiler<'a> {
    pub machine: &'a Machine,
    pub task: Task<'a>,
    pub window: usize,
}

impl Profiler<'_> {
    /// Computes the profile that best matches `best_program`, by one of [`FALLBACK_CODES`] only if
    /// `allows_fallback`.
    pub fn compute_profile(
        &self,
        best_program: &Program,
        allows_fallback: bool,
    ) -> Result<Profile> {
        let fallback_opcodes =
            FALLBACK_CODES.iter().filter_map(|name| self.machine.find_opcode(name).ok());
        let fallback_opcodes = fallback_opcodes.filter(|_| allows_fallback);
        for opcode in [best_program.opcode].into_iter().chain(fallback_opcodes) {
            let task = self.task.keep_given(
                best_program.is_primed && self.machine.code(opcode).supports_conditioning(),
            );
            let Some(profile) = self.profile_by_predictor(opcode, &task)? else { continue };
            if opcode == best_program.opcode
                || profile.bits <= MAX_FALLBACK_RATIO * best_program.length().as_f64()
            {
                return Ok(profile);
            }
            break;
        }
        self.profile_by_prefixes(best_program)
    }

    fn profile_by_predictor(&self, opcode: Opcode, task: &Task) -> Result<Option<Profile>> {
        let Some(mut predictor) = self.machine.code(opcode).build_predictor(task)? else {
            return Ok(None);
        };
        let (alphabet, length, window) = (predictor.alphabet(), task.sequence.len(), self.window);
        let stage = task.known.progress.start_stage(length as u64);
        let (mut window_bits, mut position) = (vec![0.0; length.div_ceil(window)], 0);
        predictor.scan_sequence(task.sequence, |symbols, bit_probabilities| {
            for loss in compute_log_losses(alphabet, symbols, bit_probabilities, f64::MIN_POSITIVE)
            {
                window_bits[position / window] += loss;
                position += 1;
            }
            stage.advance(symbols.len() as u64).map(|()| true)
        })?;
        Ok(Some(self.build_profile(opcode, Method::Predictor, window, window_bits)))
    }

    /// Encodes the prefix that ends at each window boundary. A program for a longer prefix also
    /// outputs a shorter one, so each prefix costs the minimum over itself and all longer prefixes.
    /// Window costs are then non-negative, and sum to the length of `best_program`.
    fn profile_by_prefixes(&self, best_program: &Program) -> Result<Profile> {
        let (task, length, window) = (&self.task, self.task.sequence.len(), self.window);
        let window = if length.div_ceil(window) > DEFAULT_MAX_WINDOWS {
            compute_default_window_size(length)
        } else {
            window
        };
        let stage = task
            .known
            .progress
            .start_stage(iter_window_ranges(length, window).map(|range| range.start as u64).sum());
        let (mut window_bits, mut remaining_bits) = (Vec::new(), best_program.length().0);
        for Range { start, .. } in iter_window_ranges(length, window).rev() {
            let prefix = task.sequence.slice(0..start);
            let task = Task { sequence: &prefix, ..*task };
            let prefix_bits = match start {
                0 => 0,
                _ => (self.machine.encode(
                    best_program.opcode,
                    best_program.is_primed,
                    &task,
                    BitWriter::new_counter(),
                )?)
                .map_or(remaining_bits, |program| program.length().0.min(remaining_bits)),
            };
            window_bits.push((remaining_bits - prefix_bits) as f64);
            remaining_bits = prefix_bits;
            stage.advance(start as u64)?;
        }
        window_bits.reverse();
        Ok(self.build_profile(best_program.opcode, Method::Prefixes, window, window_bits))
    }

    fn build_profile(
        &self,
        opcode: Opcode,
        method: Method,
        window: usize,
        window_bits: Vec<f64>,
    ) -> Profile {
        let windows = iter_window_ranges(self.task.sequence.len(), window).zip(&window_bits).map(
            |(Range { start, end }, &bits)| Window {
                start,
                end,
                bits,
                bits_per_symbol: bits / (end - start) as f64,
            },
        );
        let code = self.machine.code(opcode).name().into();
        let bits = window_bits.iter().fold(0.0, |sum, bit_count| sum + bit_count);
        Profile { code, method, window, bits, windows: windows.collect() }
    }
}
