//! Beam search over the short programs that output a given sequence.

use super::{Event, Instruction, Run};
use crate::data::{Alphabet, Symbol};
use crate::model::Predictor;

/// The maximum number of data bits that a program may read between two outputs.
const MAX_DATA_READS: u8 = 2;

/// The minimum beam width for each kind of program, at any sequence length. A larger value only
/// costs time.
const MIN_BEAM_WIDTH: usize = 32;

/// The minimum predicted probability, so that its complement never rounds to 1.
const MIN_PROBABILITY: f64 = 1.0 / (1u64 << 40) as f64;

/// A lower bound on Solomonoff's M(x) = Σ 2^−|p| (his equation 1), over programs p that have just
/// printed x, and the predictor that normalises it: M(x1) / (M(x0) + M(x1)) (equations 2 and 3).
///
/// It starts with all programs within the instruction length limit, and narrows to the shortest as
/// the sequence grows. The copy program is never pruned, so M(x) ≥ 2^−(|x| + 11).
#[derive(Clone, Debug)]
pub struct Beam {
    code_length: u8,
    symbol_count: usize,
    /// The runs that have output the sequence, shortest first.
    matching_runs: Vec<Run>,
    /// The continuations of those runs, indexed by their next output bit.
    next_runs: [Vec<Run>; 2],
}

/// Returns Σ 2^(`base_length` − length) over the runs less than 64 bits longer than `base_length`.
fn compute_mass(runs: &[Run], base_length: u64) -> f64 {
    let weights =
        runs.iter().map(|run| (1u64 << 63).unbounded_shr((run.length - base_length) as u32));
    weights.map(u128::from).sum::<u128>() as f64 / (1u64 << 63) as f64
}

impl Beam {
    /// The maximum number of steps between two outputs.
    pub const MAX_STEPS_PER_OUTPUT: u64 = 32;
    /// The instruction length of the copy program, in bits.
    pub const MIN_CODE_LENGTH: u8 = 11;

    /// Creates a beam of the programs with up to `code_length` bits of instructions, which must be
    /// at least [`MIN_CODE_LENGTH`](Self::MIN_CODE_LENGTH). Each extra bit nearly doubles the
    /// initialisation time.
    pub fn new(code_length: u8) -> Self {
        let mut beam = Self {
            code_length,
            symbol_count: 0,
            matching_runs: vec![Run::START],
            next_runs: Default::default(),
        };
        beam.expand_run(Run::START, Self::MAX_STEPS_PER_OUTPUT, MAX_DATA_READS);
        beam
    }

    /// Returns the shortest program found for the observed sequence.
    pub fn shortest_run(&self) -> &Run {
        &self.matching_runs[0]
    }

    /// Returns −log₂ of the lower bound on M(x) for the observed sequence x.
    pub fn compute_log_loss(&self) -> f64 {
        let base_length = self.shortest_run().length;
        base_length as f64 - libm::log2(compute_mass(&self.matching_runs, base_length))
    }

    /// Adds to `next_runs` every continuation of `run` that reaches an output.
    fn expand_run(&mut self, mut run: Run, step_limit: u64, remaining_reads: u8) {
        match run.advance(step_limit) {
            Event::Printed(bit) => self.next_runs[usize::from(bit)].push(run),
            Event::NeedsInstruction => {
                let remaining_bits = self.code_length - run.code_length;
                for instruction in Instruction::ALL
                    .into_iter()
                    .filter(|instruction| instruction.length() <= remaining_bits)
                {
                    self.expand_run(run.with_instruction(instruction), step_limit, remaining_reads);
                }
            }
            Event::NeedsBit if remaining_reads > 0 && !run.is_tape_ignored() => {
                self.expand_run(run.with_bit(false), step_limit, remaining_reads - 1);
                self.expand_run(run.with_bit(true), step_limit, remaining_reads - 1);
            }
            _ => {}
        }
    }
}

impl Predictor for Beam {
    fn alphabet(&self) -> Alphabet {
        Alphabet::BINARY
    }

    fn probabilities(&self, _candidate: Symbol, bit_probabilities: &mut [f64]) {
        let base_length = self.next_runs.iter().flatten().map(|run| run.length).min().unwrap_or(0);
        let [zero_mass, one_mass] =
            self.next_runs.each_ref().map(|runs| compute_mass(runs, base_length));
        bit_probabilities[0] =
            (one_mass / (zero_mass + one_mass)).clamp(MIN_PROBABILITY, 1.0 - MIN_PROBABILITY);
    }

    fn update(&mut self, symbol: Symbol) {
        let mut matching_runs = std::mem::take(&mut self.matching_runs);
        std::mem::swap(&mut matching_runs, &mut self.next_runs[symbol as usize]);
        self.next_runs.iter_mut().for_each(Vec::clear);
        self.symbol_count += 1;
        // The beam starts wide, because a program that proves short is at first one of many
        // incomplete ones.
        let log2_width = usize::from(self.code_length).saturating_sub(6 + self.symbol_count / 2);
        let width = MIN_BEAM_WIDTH.max(1 << log2_width);
        matching_runs.sort_by_key(|run| run.length);
        // Runs that read data are ranked separately, or a regular prefix would evict them all.
        let mut ranks = [0; 2];
        for run in &matching_runs {
            let rank = &mut ranks[usize::from(run.data_length() > 0)];
            *rank += 1;
            if *rank <= width || run.is_copy_program() {
                self.expand_run(*run, run.step_count + Self::MAX_STEPS_PER_OUTPUT, MAX_DATA_READS);
            }
        }
        self.matching_runs = matching_runs;
    }
}
