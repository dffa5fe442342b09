//! Kolmogorov complexity, measured by compression.
//!
//! K(x) is the length of the shortest program that prints x. It cannot be computed, but every
//! program for x bounds it from above. kolmos looks for short programs for one fixed
//! [reference machine](code::Machine), and can prove each bound by running its program.
//!
//! ```
//! use kolmos::{Estimator, Sequence};
//!
//! let estimator = Estimator { verify: true, ..Estimator::default() };
//! let estimate = estimator.estimate(&Sequence::from("ha".repeat(500).as_str()))?;
//! assert!(estimate.bits.0 < 64 && estimate.verified);
//! # Ok::<(), kolmos::Error>(())
//! ```
//!
//! # Your own predictor
//!
//! A [`Predictor`](model::Predictor) gives the next symbol a probability, then learns it.
//! [`Arithmetic`](code::Arithmetic) makes a [`Code`](code::Code) of it, and the machine takes any
//! code.
//!
//! ```
//! use kolmos::code::Arithmetic;
//! use kolmos::data::{Alphabet, Symbol};
//! use kolmos::model::Predictor;
//! use kolmos::{Codes, Estimator, Sequence};
//!
//! /// Expects each symbol to be one more than the last.
//! #[derive(Clone)]
//! struct Counter {
//!     alphabet: Alphabet,
//!     next: Symbol,
//! }
//!
//! impl Predictor for Counter {
//!     fn alphabet(&self) -> Alphabet {
//!         self.alphabet
//!     }
//!
//!     fn probabilities(&self, _candidate: Symbol, ones: &mut [f64]) {
//!         for (level, one) in ones.iter_mut().enumerate() {
//!             *one = if self.next & self.alphabet.place(level) == 0 { 0.001 } else { 0.999 };
//!         }
//!     }
//!
//!     fn update(&mut self, symbol: Symbol) {
//!         self.next = symbol.wrapping_add(1);
//!     }
//! }
//!
//! let codes = Codes::Named(vec!["counter".into(), "deflate".into()]);
//! let mut estimator = Estimator { codes, verify: true, ..Estimator::default() };
//! estimator.machine.add(Arithmetic(("counter", |alphabet| Counter { alphabet, next: 0 })))?;
//!
//! let estimate = estimator.estimate(&Sequence::from(Vec::from_iter(0..200u8)))?;
//! assert_eq!(estimate.code, "counter");
//! assert!(estimate.bits.0 < 40);
//! # Ok::<(), kolmos::Error>(())
//! ```
//!
//! # Your own code
//!
//! A code writes bits that delimit themselves. With `verify`, kolmos checks that they do.
//!
//! ```
//! use kolmos::bits::{BitReader, BitWriter};
//! use kolmos::code::{Code, Known, Task};
//! use kolmos::{Estimator, Result, Sequence};
//!
//! /// Half of a palindrome of even length.
//! struct Mirror;
//!
//! impl Code for Mirror {
//!     fn name(&self) -> &str {
//!         "mirror"
//!     }
//!
//!     fn encode(&self, task: &Task, out: &mut BitWriter) -> Result<Option<String>> {
//!         let bytes = task.sequence.bytes();
//!         let (front, back) = bytes.split_at(bytes.len() / 2);
//!         out.write_string(front);
//!         Ok(front.iter().eq(back.iter().rev()).then(|| "a palindrome".into()))
//!     }
//!
//!     fn decode(&self, known: &Known, input: &mut BitReader) -> Result<Sequence> {
//!         let front = input.read_string()?;
//!         let bytes = front.iter().chain(front.iter().rev()).copied().collect();
//!         Sequence::from_bytes(known.spelling.clone(), bytes)
//!     }
//! }
//!
//! let mut estimator = Estimator { verify: true, ..Estimator::default() };
//! estimator.machine.add(Mirror)?;
//! let estimate = estimator.estimate(&Sequence::from("q7#Zk!2_Wp^x0@@0x^pW_2!kZ#7q"))?;
//! assert_eq!(estimate.description, "a palindrome");
//! # Ok::<(), kolmos::Error>(())
//! ```

pub mod api;
pub mod bench;
pub mod bits;
mod catalog;
#[doc(hidden)]
pub mod cli;
pub mod code;
pub mod converge;
pub mod data;
pub mod distance;
mod error;
pub mod estimate;
pub mod hypothesis;
pub mod induce;
pub mod io;
mod learn;
pub mod math;
pub mod measures;
mod message;
pub mod model;
mod parallel;
pub mod predict;
mod progress;
#[cfg(feature = "python")]
mod python;
pub mod randomness;
pub mod report;
pub mod select;
#[cfg(test)]
mod testing;
pub mod universal;

pub use bits::Bits;
pub use code::Effort;
pub use data::Sequence;
pub use error::{Error, Result};
pub use estimate::{Codes, Estimate, Estimator};
pub use message::{Message, Parameter, Syntax};
pub use progress::{Progress, Stage};

/// The pages of the manual that have examples in Rust, so that those run as doctests.
#[cfg(doctest)]
#[doc = include_str!("../docs/convergence.md")]
#[doc = include_str!("../docs/induction.md")]
#[doc = include_str!("../docs/selection.md")]
struct Manual;
