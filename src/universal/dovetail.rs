//! Lower bounds on M(x) and m(x), by running all programs of the monotone machine.

use serde::Serialize;

use super::{ShannonFano, format_bits};
use crate::error::{Result, check_limits};
use crate::model::monotone::{Event, Instruction, Run};
use crate::progress::{Progress, Stage};

/// Probability 1 in fixed point. The longest program's weight is a multiple of the unit.
const TOTAL_MASS: u64 = 1 << 48;

/// The options of `kolmos enumerate monotone`.
///
/// Programs are dovetailed as in Levin's search: each program p gets `steps` × 2^−|p| steps. So a
/// larger budget finds a superset of the programs, and no lower bound decreases.
#[derive(Clone, Copy, Debug)]
pub struct Dovetail {
    /// The budget, up to 10^10, of which a program of L bits gets one part in 2^L.
    pub steps: u64,
    /// List strings of up to this length, at most 32.
    pub max_length: usize,
}

impl Default for Dovetail {
    fn default() -> Self {
        Self { steps: 10_000_000, max_length: 16 }
    }
}

/// The outputs of the programs within a step budget.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LowerBounds {
    /// The step budget.
    pub steps: u64,
    /// The number of programs run. None is a prefix of another.
    pub machines: u64,
    /// The number of programs that halted with an output of at most `max_length` bits.
    pub halting: u64,
    /// The prefixes of all outputs, by descending probability.
    pub strings: Vec<Prefix>,
}

/// A prefix of some program's output.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Prefix {
    /// The string x.
    pub string: String,
    /// The number of minimal programs that print it: those that read no more bits than needed.
    pub count: u64,
    /// −log₂ `probability`.
    pub bits: f64,
    /// Σ 2^−|p| over those programs, exactly: a lower bound on M(x).
    pub probability: f64,
    /// The length of the shortest program.
    pub program_bits: u64,
    /// The bits of the shortest program.
    pub program: String,
    /// The instructions of the shortest program.
    pub listing: String,
    /// The programs that print x and then halt, if any do.
    pub halted: Option<Halted>,
}

/// The programs that print a string and halt.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Halted {
    /// −log₂ Σ 2^−|p| over them: an upper bound on −log₂ m(x).
    pub bits: f64,
    /// The length of the shortest program.
    pub program_bits: u64,
    /// The string's codeword in the Shannon–Fano code of those sums, in list order.
    pub shannon_fano: String,
}

/// Aggregate statistics of a set of programs.
#[derive(Default)]
struct ProgramStatistics {
    count: u64,
    mass: u64,
    shortest: Option<Box<Run>>,
}

impl ProgramStatistics {
    fn add(&mut self, run: &Run) {
        (self.count, self.mass) = (self.count + 1, self.mass + (TOTAL_MASS >> run.length));
        if self.shortest.as_ref().is_none_or(|shortest| run.length < shortest.length) {
            self.shortest = Some(Box::new(*run));
        }
    }

    fn probability(&self) -> f64 {
        self.mass as f64 / TOTAL_MASS as f64
    }
}

/// A node in the trie of all outputs.
#[derive(Default)]
struct Node {
    string: String,
    /// The indices of its two children, or 0 if absent.
    children: [usize; 2],
    printing: ProgramStatistics,
    halting: ProgramStatistics,
}

struct Search<'a> {
    options: Dovetail,
    nodes: Vec<Node>,
    program_count: u64,
    stage: Stage<'a>,
}

impl Search<'_> {
    /// Progress is reported per program prefix of this length.
    const PROGRESS_PREFIX_BITS: u64 = 12;

    /// Explores every continuation of `run`, which has printed the string of `node`.
    fn explore(&mut self, mut run: Run, mut node: usize) -> Result<()> {
        loop {
            match run.advance(self.options.steps >> run.length) {
                Event::Printed(bit) if self.nodes[node].string.len() < self.options.max_length => {
                    node = self.get_or_insert_child(node, bit);
                    self.nodes[node].printing.add(&run);
                }
                Event::NeedsInstruction => {
                    let forks = Instruction::ALL
                        .into_iter()
                        .map(|instruction| run.with_instruction(instruction));
                    return self.explore_forks(&run, forks, node);
                }
                Event::NeedsBit => {
                    return self.explore_forks(
                        &run,
                        [false, true].map(|bit| run.with_bit(bit)),
                        node,
                    );
                }
                event => {
                    if event == Event::Halted {
                        self.nodes[node].halting.add(&run);
                    }
                    self.program_count += 1;
                    return self.report_progress(&run, run.length <= Self::PROGRESS_PREFIX_BITS);
                }
            }
        }
    }

    fn explore_forks(
        &mut self,
        run: &Run,
        forks: impl IntoIterator<Item = Run>,
        node: usize,
    ) -> Result<()> {
        forks.into_iter().try_for_each(|fork| {
            self.explore(fork, node)?;
            self.report_progress(
                &fork,
                run.length <= Self::PROGRESS_PREFIX_BITS
                    && fork.length > Self::PROGRESS_PREFIX_BITS,
            )
        })
    }

    /// Reports all programs that extend that of `run` as done, if `should_report`.
    fn report_progress(&self, run: &Run, should_report: bool) -> Result<()> {
        if should_report { self.stage.advance(TOTAL_MASS >> run.length) } else { Ok(()) }
    }

    fn get_or_insert_child(&mut self, node: usize, bit: bool) -> usize {
        if self.nodes[node].children[usize::from(bit)] == 0 {
            self.nodes[node].children[usize::from(bit)] = self.nodes.len();
            let string = self.nodes[node].string.clone() + &format_bits([bit]);
            self.nodes.push(Node { string, ..Node::default() });
        }
        self.nodes[node].children[usize::from(bit)]
    }
}

impl Dovetail {
    /// The maximum step budget.
    pub const MAX_STEPS: u64 = 10_000_000_000;
    /// The maximum string length.
    pub const MAX_LENGTH: usize = 32;

    /// Runs the programs.
    pub fn enumerate(&self, progress: &Progress) -> Result<LowerBounds> {
        check_limits("steps", self.steps, 1..=Self::MAX_STEPS)?;
        check_limits("max_length", self.max_length, 1..=Self::MAX_LENGTH)?;
        let (nodes, stage) = (vec![Node::default()], progress.start_stage(TOTAL_MASS));
        let mut search = Search { options: *self, nodes, program_count: 0, stage };
        search.explore(Run::START, 0)?;
        let mut nodes = search.nodes;
        nodes.sort_unstable_by(|a, b| {
            let sort_key = |node: &Node| (TOTAL_MASS - node.printing.mass, node.string.len());
            (sort_key(a), &a.string).cmp(&(sort_key(b), &b.string))
        });
        let code = ShannonFano::new(nodes.iter().map(|node| node.halting.probability()))?;
        let strings = nodes.iter().enumerate().filter_map(|(index, node)| {
            let Node { string, printing, halting, .. } = node;
            let shortest = printing.shortest.as_ref()?;
            let halted = halting.shortest.as_ref().zip(code.word(index)).map(|(run, word)| {
                let bits = -libm::log2(halting.probability());
                Halted { bits, program_bits: run.length, shannon_fano: word.into() }
            });
            Some(Prefix {
                string: string.clone(),
                count: printing.count,
                bits: -libm::log2(printing.probability()),
                probability: printing.probability(),
                program_bits: shortest.length,
                program: format_bits(shortest.program_bits()),
                listing: shortest.format_listing(),
                halted,
            })
        });
        Ok(LowerBounds {
            steps: self.steps,
            machines: search.program_count,
            halting: nodes.iter().map(|node| node.halting.count).sum(),
            strings: strings.collect(),
        })
    }
}
