//! A trie of statistics for every binary decision in every context up to a maximum order.
//!
//! It is the online counterpart of the sorted n-grams in `learn`: a predictor needs each symbol's
//! counts before it sees the next symbol, so it cannot sort the data.

use crate::data::{Alphabet, Decision, Symbol};

/// The number of zeros and ones observed at a decision.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts([u32; 2]);

impl Counts {
    /// Returns the Krichevsky–Trofimov estimate of P(bit = 1), (ones + ½) / (total + 1), with
    /// `prior_p_one` replacing ½. That is the fraction of symbols in the 1 branch, so the initial
    /// distribution is uniform in any alphabet.
    #[inline]
    pub fn estimate(self, prior_p_one: f64) -> f64 {
        let (zero_count, one_count) = (f64::from(self.0[0]), f64::from(self.0[1]));
        (one_count + prior_p_one) / (zero_count + one_count + 1.0)
    }

    /// Increments the count of `bit`.
    #[inline]
    pub fn add(&mut self, bit: bool) {
        let count = &mut self.0[usize::from(bit)];
        *count = count.saturating_add(1);
    }
}

/// The maximum node count, which bounds a trie's memory at 256 MiB. A full trie treats new contexts
/// as unseen.
const MAX_NODES: usize = 1 << 23;

/// A node's index in its trie.
pub(super) type NodeIndex = u32;

/// The sentinel node for unseen contexts. It is its own child, and its value never changes.
const UNSEEN: NodeIndex = 0;
const ROOT: NodeIndex = 1;

/// Each node's children and value.
#[derive(Clone, Debug)]
pub(super) struct NodeArena<T>(Vec<([NodeIndex; 2], T)>);

impl<T: Default> NodeArena<T> {
    #[inline(always)]
    pub fn child(&self, node: NodeIndex, bit: bool) -> NodeIndex {
        self.0[node as usize].0[usize::from(bit)]
    }

    #[inline(always)]
    pub fn value(&self, node: NodeIndex) -> &T {
        &self.0[node as usize].1
    }

    /// Returns the mutable value at `node`, or `None` for [`UNSEEN`].
    #[inline(always)]
    pub fn value_mut(&mut self, node: NodeIndex) -> Option<&mut T> {
        (node != UNSEEN).then(|| &mut self.0[node as usize].1)
    }

    /// Returns the child of `node` for `bit`, inserting it if it is missing and the trie is not
    /// full.
    #[inline(always)]
    fn get_or_insert_child(&mut self, node: NodeIndex, bit: bool) -> NodeIndex {
        match self.child(node, bit) {
            UNSEEN => self.insert_child(node, bit),
            child => child,
        }
    }

    #[cold]
    fn insert_child(&mut self, parent: NodeIndex, bit: bool) -> NodeIndex {
        if parent != UNSEEN && self.0.len() < MAX_NODES {
            self.0[parent as usize].0[usize::from(bit)] = self.0.len() as NodeIndex;
            self.0.push(Default::default());
        }
        self.child(parent, bit)
    }
}

/// A binary trie over the decisions of every string of up to `order + 1` symbols seen so far.
///
/// The path of a symbol a, from the node of a context s, ends at the node of the context s·a. So
/// traversing the current symbol's path yields the next symbol's contexts without hashing.
#[derive(Clone, Debug)]
pub(super) struct ContextTrie<T> {
    pub nodes: NodeArena<T>,
    /// The node of the last k symbols, for k from 0 to the order.
    pub contexts: Vec<NodeIndex>,
}

impl<T: Default> ContextTrie<T> {
    /// Creates a trie whose history is padded with symbol 0.
    pub fn new(alphabet: Alphabet, order: usize) -> Self {
        let nodes = NodeArena(vec![Default::default(), Default::default()]);
        let mut trie = Self { nodes, contexts: vec![UNSEEN; order + 1] };
        trie.contexts[0] = ROOT;
        (0..order).for_each(|_| trie.update(alphabet, 0, |_, _, _| {}));
        trie
    }

    /// Returns an upper bound on the memory in bytes after `length` symbols.
    pub fn estimate_max_memory(alphabet: Alphabet, order: usize, length: usize) -> usize {
        let string_count = (alphabet.size() as usize).saturating_pow(order as u32 + 1);
        let decision_count = (length + order).saturating_mul((order + 1) * alphabet.depth());
        string_count.saturating_mul(2).min(decision_count).min(MAX_NODES)
            * size_of::<([NodeIndex; 2], T)>()
    }

    /// Advances by `symbol`, calling `visit` with each of its decisions and that decision's nodes,
    /// shortest context first.
    #[inline(always)]
    pub fn update(
        &mut self,
        alphabet: Alphabet,
        symbol: Symbol,
        mut visit: impl FnMut(&mut NodeArena<T>, &[NodeIndex], Decision),
    ) {
        let Self { nodes, contexts } = self;
        let mut last_bit = None;
        for decision in alphabet.path(symbol) {
            visit(nodes, contexts, decision);
            if decision.level + 1 == alphabet.depth() {
                last_bit = Some(decision.bit);
            } else {
                contexts
                    .iter_mut()
                    .for_each(|node| *node = nodes.get_or_insert_child(*node, decision.bit));
            }
        }
        // Each context becomes one symbol longer. The longest is dropped, and needs no last node.
        let (longest, shorter) = contexts.split_last_mut().expect("contexts includes order 0");
        *longest = shorter.iter_mut().fold(ROOT, |previous_node, node| {
            let node = std::mem::replace(node, previous_node);
            last_bit.map_or(node, |bit| nodes.get_or_insert_child(node, bit))
        });
    }
}
