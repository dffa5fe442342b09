//! Markov and tree sources: the last few symbols determine the next symbol's distribution.

use std::sync::Arc;

use rand_chacha::ChaCha8Rng;
use rand_core::{Rng, SeedableRng};

use crate::data::{Alphabet, Symbol};
use crate::error::{Error, Result};
use crate::hypothesis::spec::{ArgumentKind, Family};
use crate::hypothesis::{PredictorConfig, Spec};
use crate::model::{Categorical, ContextTreeWeighting, Markov, Predictor};

const DEPTH_ARGUMENT: ArgumentKind =
    ArgumentKind::Natural(0, ContextTreeWeighting::MAX_DEPTH as u64);

pub fn create_markov_family() -> Family {
    Family {
        argument_kinds: &[DEPTH_ARGUMENT, ArgumentKind::Spec],
        required_count: 1,
        is_variadic: true,
        validate: validate_rows,
        estimate_memory: |spec, config| match spec.child_specs().next() {
            Some(_) => 0,
            None => {
                Markov::estimate_max_memory(config.alphabet(), get_depth(spec), config.length())
            }
        },
        ..Family::new("markov", "markov(ORDER) or markov(ORDER, ROW, ROW, …)", |spec, config| {
            match spec.child_specs().next() {
                Some(_) => build_tree_source(spec, config),
                None => Ok(Box::new(Markov::new(config.alphabet(), get_depth(spec)))),
            }
        })
    }
}

pub fn create_ctw_family() -> Family {
    Family {
        argument_kinds: &[DEPTH_ARGUMENT],
        required_count: 1,
        estimate_memory: |spec, config| {
            ContextTreeWeighting::estimate_max_memory(
                config.alphabet(),
                get_depth(spec),
                config.length(),
            )
        },
        ..Family::new("ctw", "ctw(DEPTH)", |spec, config| {
            Ok(Box::new(ContextTreeWeighting::new(config.alphabet(), get_depth(spec))))
        })
    }
}

pub fn create_tree_family() -> Family {
    Family {
        argument_kinds: &[ArgumentKind::Spec],
        required_count: 2,
        is_variadic: true,
        validate: |spec| {
            spec.child_specs()
                .filter(|child| child.family.name != "tree")
                .try_for_each(validate_row)
        },
        infer_alphabet_size: |spec| Some(spec.arguments.len()),
        ..Family::new(
            "tree",
            "tree(ROW or tree(…), …), one for each last symbol",
            build_tree_source,
        )
    }
}

pub fn create_random_tree_family() -> Family {
    Family {
        argument_kinds: &[DEPTH_ARGUMENT, ArgumentKind::Natural(0, u64::MAX)],
        required_count: 2,
        estimate_memory: |spec, config| {
            let (alphabet_size, depth) = (config.alphabet_size(), get_depth(spec));
            let full_tree_size = alphabet_size.saturating_pow(depth as u32 + 1);
            full_tree_size.min(Tree::MAX_PROBABILITIES + depth * alphabet_size * alphabet_size)
                * size_of::<f64>()
        },
        ..Family::new("random-tree", "random-tree(DEPTH, SEED)", build_tree_source)
    }
}

fn get_depth(spec: &Spec) -> usize {
    spec.get_natural(0).unwrap_or(0)
}

fn validate_row(spec: &Spec) -> Result<(), String> {
    spec.fixed_probabilities().map(drop).ok_or_else(|| {
        format!(
            "{} is not a row: a row is P, bernoulli(P) or categorical(P0, P1, …)",
            spec.format_abbreviated()
        )
    })
}

fn validate_rows(spec: &Spec) -> Result<(), String> {
    spec.child_specs().try_for_each(validate_row)?;
    let Some(first_row) = spec.child_specs().next().and_then(Spec::fixed_probabilities) else {
        return Ok(());
    };
    let (alphabet_size, order, row_count) =
        (first_row.len(), get_depth(spec), spec.child_specs().count());
    if alphabet_size.checked_pow(order as u32) == Some(row_count) {
        return Ok(());
    }
    Err(format!(
        "order {order} on {alphabet_size} symbols takes {alphabet_size}^{order} rows, not {row_count}"
    ))
}

/// A distribution, or one subtree for each value of the next older context symbol.
enum Tree {
    Leaf(Categorical),
    Branch(Vec<Tree>),
}

impl Tree {
    /// The approximate maximum number of probabilities in a random tree.
    const MAX_PROBABILITIES: usize = 1 << 16;

    fn from_spec(spec: &Spec, config: &PredictorConfig) -> Result<Self> {
        if let Some(probabilities) = spec.fixed_probabilities() {
            config.check_alphabet_size(probabilities.len())?;
            return Ok(Self::Leaf(Categorical::new(&probabilities)));
        }
        let build_children = || {
            spec.child_specs()
                .map(|child| Self::from_spec(child, config))
                .collect::<Result<Vec<_>>>()
        };
        match spec.family.name {
            "tree" => config
                .check_alphabet_size(spec.arguments.len())
                .and(build_children())
                .map(Self::Branch),
            "markov" if spec.arguments.len() > 1 => {
                Ok(Self::from_rows(build_children()?, config.alphabet_size()))
            }
            "random-tree" if config.alphabet_size() <= 256 => {
                let mut rng = ChaCha8Rng::seed_from_u64(spec.get_natural(1).unwrap_or(0) as u64);
                Ok(Self::generate_random(
                    get_depth(spec),
                    true,
                    config.alphabet_size(),
                    &mut rng,
                    &mut 0,
                ))
            }
            _ => Err(Error::limit("it requires an alphabet of at most 256 symbols")),
        }
    }

    /// Builds the complete tree of `rows`, which are in the lexicographic order of their contexts.
    fn from_rows(mut rows: Vec<Self>, alphabet_size: usize) -> Self {
        if rows.len() == 1 {
            return rows.remove(0);
        }
        let mut rows_by_last_symbol: Vec<_> = (0..alphabet_size).map(|_| Vec::new()).collect();
        rows.into_iter()
            .enumerate()
            .for_each(|(context, row)| rows_by_last_symbol[context % alphabet_size].push(row));
        Self::Branch(
            rows_by_last_symbol
                .into_iter()
                .map(|rows| Self::from_rows(rows, alphabet_size))
                .collect(),
        )
    }

    /// One path reaches `depth` if `is_spine`, and other nodes branch with probability
    /// 1/`alphabet_size`. Leaves are uniform on the simplex. `probability_count` counts their
    /// entries.
    fn generate_random(
        depth: usize,
        is_spine: bool,
        alphabet_size: usize,
        rng: &mut ChaCha8Rng,
        probability_count: &mut usize,
    ) -> Self {
        let mut sample_symbol = || rng.next_u32() as usize % alphabet_size;
        let (is_branch, spine_index) =
            (sample_symbol() == 0 && *probability_count < Self::MAX_PROBABILITIES, sample_symbol());
        if depth > 0 && (is_spine || is_branch) {
            let generate_child = |index| {
                Self::generate_random(
                    depth - 1,
                    is_spine && index == spine_index,
                    alphabet_size,
                    rng,
                    probability_count,
                )
            };
            return Self::Branch((0..alphabet_size).map(generate_child).collect());
        }
        *probability_count += alphabet_size;
        let sample_exponential =
            |_| -libm::log((f64::from(rng.next_u32()) + 0.5) / 4_294_967_296.0);
        Self::Leaf(Categorical::new(&Vec::from_iter((0..alphabet_size).map(sample_exponential))))
    }

    fn compute_depth(&self) -> usize {
        let Self::Branch(children) = self else { return 0 };
        1 + children.iter().map(Self::compute_depth).max().unwrap_or(0)
    }
}

/// A context tree and its symbol history, which is initialised to symbol 0.
#[derive(Clone)]
struct TreeSource {
    alphabet: Alphabet,
    tree: Arc<Tree>,
    /// A ring buffer with the latest symbol at `head`, followed by older ones.
    history: [u16; HISTORY_LENGTH],
    head: usize,
}

/// The maximum tree depth: neither an explicit order nor the nesting of a SPEC can exceed it.
const HISTORY_LENGTH: usize = Spec::MAX_NESTING;

fn build_tree_source(spec: &Spec, config: &PredictorConfig) -> Result<Box<dyn Predictor>> {
    let tree = Arc::new(Tree::from_spec(spec, config)?);
    Ok(Box::new(TreeSource {
        alphabet: config.alphabet(),
        tree,
        history: [0; HISTORY_LENGTH],
        head: 0,
    }))
}

impl Predictor for TreeSource {
    fn alphabet(&self) -> Alphabet {
        self.alphabet
    }

    fn probabilities(&self, candidate: Symbol, bit_probabilities: &mut [f64]) {
        let (mut tree, mut history_index) = (&*self.tree, self.head);
        loop {
            match tree {
                Tree::Leaf(row) => return row.probabilities(candidate, bit_probabilities),
                Tree::Branch(children) => {
                    tree = &children[usize::from(self.history[history_index % HISTORY_LENGTH])]
                }
            }
            history_index += 1;
        }
    }

    fn update(&mut self, symbol: Symbol) {
        self.head = (self.head + HISTORY_LENGTH - 1) % HISTORY_LENGTH;
        self.history[self.head] = symbol as u16;
    }
}

impl Spec {
    /// Returns a bound in bits on log μ(x) − log P(x) for every x of `length` symbols, where P is
    /// this hypothesis and μ is `source`. A bound exists if P is a chain with unknown rows, and μ a
    /// fully specified chain of no higher order.
    ///
    /// On m outcomes of a binary decision, the KT estimator is within ½ log m + 1 bits of the best
    /// fixed probability. One with initial probability s < ½ loses at most (½ − s) log 2m − log 2s
    /// more. Both are concave in m, so the worst case spreads the symbols evenly over the contexts.
    pub fn compute_redundancy_bound(
        &self,
        source: &Self,
        config: &PredictorConfig,
        length: usize,
    ) -> Option<f64> {
        let order = match (self.family.name, self.arguments.len()) {
            ("bernoulli" | "categorical", 0) | ("markov", 1) => get_depth(self),
            _ => return None,
        };
        if Tree::from_spec(source, config).ok()?.compute_depth() > order {
            return None;
        }
        let (alphabet, context_count) =
            (config.alphabet(), libm::pow(config.alphabet_size() as f64, order as f64));
        let log2_count = libm::log2(1.0 + length as f64 / context_count);
        // Each decision separates one symbol from its predecessor, at that symbol's lowest set bit.
        let compute_regret = |symbol: Symbol| {
            let level = alphabet.depth() - 1 - symbol.trailing_zeros() as usize;
            let initial_probability = alphabet.compute_uniform_bit_probability(symbol, level);
            0.5 * log2_count + 1.0 + (0.5 - initial_probability) * (log2_count + 1.0)
                - libm::log2(2.0 * initial_probability)
        };
        Some(context_count * (1..=alphabet.max_symbol()).map(compute_regret).sum::<f64>())
    }
}
