//! Detection of deterministic generators that compressors miss, such as the digits of π or a
//! Mersenne Twister.
//!
//! [`search`] yields [`Detection`]s. Each builds a predictor that starts at the sequence's first
//! symbol, continues past its last, and gives a mispredicted symbol a nonzero probability.
//!
//! ```
//! use kolmos::model::generator::{Depth, search};
//! use kolmos::{Progress, Sequence};
//!
//! let digits = Sequence::from("3.14159265358979");
//! let finding = search(&digits, Depth::Normal, &Progress::default()).next().unwrap()?;
//! assert_eq!(finding.description, "decimal digits of π");
//!
//! let mut predictor = finding.predictor()?;
//! digits.iter().for_each(|symbol| predictor.update(symbol));
//! assert!(predictor.probability(b'3'.into()) > 0.95);
//! # Ok::<(), kolmos::Error>(())
//! ```

mod algebra;
mod automaton;
mod congruential;
mod constant;
mod depth;
mod detection;
mod digit_encoding;
mod expansion;
mod families;
mod frame;
mod integer_sequence;
mod integers;
mod lagged;
mod lattice;
mod line_layout;
mod noisy_predictor;
mod periodic;
mod prefilter;
mod recurrence;
mod rule_30;
mod search_context;
mod search_driver;
mod seed;
mod sequence_generator;
mod shift_register;
mod substitution;
mod symbol_table;
mod truncated;
mod twister;
mod validator;
mod word_splitter;
mod words;

pub use self::depth::Depth;
pub use self::detection::Detection;
pub(crate) use self::detection::read_predictor;
pub use self::search_driver::search;
