//! Selection of the compressor and setting that give a file its shortest code.

use super::{Candidate, Cost, Family, Problem, Proposal};
use crate::bits::BitWriter;
use crate::code::library::{self, Variant};
use crate::code::{Code, Machine, Task};
use crate::data::{Header, InputFormat};
use crate::error::{Error, Result};
use crate::learn::cost::{compute_choice_bits, compute_natural_bits};
use crate::parallel::for_each_in_order;

/// A compressor within this fraction of the minimum total is also run with smaller windows.
const WINDOW_SEARCH_MARGIN: f64 = 0.02;

/// The family `code`: the library compressors, each at every setting.
#[derive(Clone, Debug, Default)]
pub struct Compressors {
    /// The names of the compressors to run, or empty for all.
    pub codes: Vec<String>,
}

impl Compressors {
    /// Returns the variants of the compressors in `codes` with a setting of at most `max_setting`.
    fn select_variants(&self, max_setting: Option<usize>) -> Result<Vec<Variant>> {
        let mut variants = library::list_variants();
        let has_name = |variant: &Variant, name: &String| {
            variant.code.name().eq_ignore_ascii_case(name.trim())
        };
        let is_unknown = |name: &&String| !variants.iter().any(|variant| has_name(variant, name));
        if let Some(name) = self.codes.iter().find(is_unknown) {
            let mut names: Vec<_> = variants.iter().map(|variant| variant.code.name()).collect();
            names.dedup();
            return Err(Error::invalid(format!(
                "no compressor with settings is named '{name}'; the valid names are {}",
                names.join(", ")
            )));
        }
        variants.retain(|variant| {
            (self.codes.is_empty() || self.codes.iter().any(|name| has_name(variant, name)))
                && max_setting.is_none_or(|max| variant.setting as usize <= max)
        });
        Ok(variants)
    }
}

impl Family for Compressors {
    fn name(&self) -> &str {
        "code"
    }

    fn unit(&self) -> &str {
        "setting"
    }

    fn propose(&self, problem: &Problem) -> Result<Proposal> {
        let variants = self.select_variants(problem.options.max_size)?;
        let sequence = problem.read_sequence_as(InputFormat::Bytes)?;
        let (machine, task) = (Machine::default(), Task::new(&sequence, problem.progress));
        let header_bits = BitWriter::count_bits(|out| Header::new(&sequence).write(None, out));
        let build_candidate = |variant: &Variant, code: &dyn Code, suffix: &str| {
            let mut stream = BitWriter::new_counter();
            let model = code.encode(&task, &mut stream)?.unwrap_or_default() + suffix;
            let opcode = machine.find_opcode(variant.code.name())?;
            let opcode_bits = compute_natural_bits(
                machine.opcodes().take_while(|&other| other != opcode).count(),
            );
            // A setting that the stream encodes moves from the data bits to the model bits. Any
            // other setting is added to the model bits.
            let encoded_setting_bits = variant.setting_bits.map(|bits| bits.as_f64());
            let setting_bits = encoded_setting_bits
                .unwrap_or(compute_choice_bits(variant.setting_count))
                + compute_choice_bits(variant.implicit_window_count);
            let cost = Cost {
                model: opcode_bits + header_bits.as_f64() + setting_bits,
                data: stream.length().as_f64() - encoded_setting_bits.unwrap_or(0.0),
            };
            Ok(Candidate::new(model, variant.setting as usize, cost))
        };
        let mut candidates =
            run_trials(&variants, problem, |variant| build_candidate(variant, &*variant.code, ""))?;
        let window_variants = list_window_variants(&variants, &candidates, sequence.bytes().len());
        candidates.extend(run_trials(&window_variants, problem, |&(variant, window_log)| {
            let suffix = format!(", with a window of {} KiB", 1 << (window_log - 10));
            build_candidate(variant, &*(variant.with_window_log)(window_log), &suffix)
        })?);
        Ok(Proposal::new(candidates, sequence.into_owned()))
    }
}

/// Returns the result of `build_candidate` for each of `trials`, in order.
fn run_trials<T: Sync>(
    trials: &[T],
    problem: &Problem,
    build_candidate: impl Fn(&T) -> Result<Candidate> + Sync,
) -> Result<Vec<Candidate>> {
    let (stage, mut candidates) = (problem.progress.start_stage(trials.len() as u64), Vec::new());
    let run_trial = |trial: &T| {
        build_candidate(trial).and_then(|candidate| stage.advance(1).map(|()| candidate))
    };
    for_each_in_order(trials, run_trial, |candidate| {
        candidate.map(|candidate| candidates.push(candidate))
    })?;
    Ok(candidates)
}

/// Pairs the best variant of each compressor within `WINDOW_SEARCH_MARGIN` with log₂ of each window
/// size below `input_size` bytes. `candidates` correspond to `variants`, whose windows span the
/// input.
fn list_window_variants<'a>(
    variants: &'a [Variant],
    candidates: &[Candidate],
    input_size: usize,
) -> Vec<(&'a Variant, u32)> {
    let totals = Vec::from_iter(
        variants.iter().zip(candidates.iter().map(|candidate| candidate.total_bits)),
    );
    let min_total = totals.iter().map(|entry| entry.1).fold(f64::MAX, f64::min);
    let compressors = totals.chunk_by(|a, b| a.0.code.name() == b.0.code.name());
    let best =
        compressors.filter_map(|group| group.iter().rev().min_by(|a, b| a.1.total_cmp(&b.1)));
    let near_best = best.filter(|entry| entry.1 <= min_total * (1.0 + WINDOW_SEARCH_MARGIN));
    let windows = near_best
        .flat_map(|entry| entry.0.window_logs.clone().map(|window_log| (entry.0, window_log)));
    windows.filter(|entry| 1 << entry.1 < input_size).collect()
}
