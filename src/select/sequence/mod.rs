//! Families for a sequence of symbols: urns, Markov chains and context trees.

mod context_tree;
mod contexts;
mod markov;
mod outcomes;
mod urn;

pub use context_tree::ContextTrees;
pub use markov::MarkovChains;
pub use urn::Urns;
