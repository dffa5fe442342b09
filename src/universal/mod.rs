//! The universal prior, approximated from below by running every program.
//!
//! [`Turing`] counts the outputs of all small Turing machines, and [`Dovetail`] bounds
//! Solomonoff's M(x) on one universal monotone machine. By the coding theorem, whose proof is the
//! [`ShannonFano`] code, −log of such a probability is a program's length up to a constant.
//! A [`Sampler`] draws vectors with higher probability the simpler they are.
//!
//! ```
//! use kolmos::Progress;
//! use kolmos::universal::Turing;
//!
//! let census = Turing::of(2).enumerate(&Progress::default())?;
//! assert_eq!((census.machines, census.halting), (10_000, 6088));
//! assert_eq!((&*census.strings[0].string, census.strings[0].count), ("0", 2000));
//! # Ok::<(), kolmos::Error>(())
//! ```

mod dovetail;
mod formula;
mod sampler;
mod shannon_fano;
mod turing;
mod vector_code;

pub use dovetail::{Dovetail, Halted, LowerBounds, Prefix};
pub use formula::{Formula, Term};
pub use sampler::{Distribution, Example, Sampler};
pub use shannon_fano::ShannonFano;
pub use turing::{Output, OutputDistribution, Turing};
pub use vector_code::VectorCode;

/// Formats `bits` as the characters 0 and 1.
fn format_bits(bits: impl IntoIterator<Item = bool>) -> String {
    bits.into_iter().map(|bit| if bit { '1' } else { '0' }).collect()
}
