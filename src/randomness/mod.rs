//! Randomness testing with a single p-value that is valid at any length and any stopping time.
//!
//! Each test bets on the next symbol with payouts that are fair under the null hypothesis. Under
//! the null, the probability that the total wealth ever reaches 2^d is at most 2^−d (Ville's
//! inequality). The maximum d reached is the detected randomness deficiency, and 2^−d is a p-value.
//!
//! ```
//! use kolmos::Sequence;
//! use kolmos::randomness::{Tester, Verdict};
//!
//! let counter = Sequence::from(Vec::from_iter(0..=255u8));
//! let outcome = Tester::default().test_sequence(&counter)?;
//! assert_eq!(outcome.verdict, Verdict::Reject);
//! assert_eq!(outcome.findings[0].test, "generator");
//! # Ok::<(), kolmos::Error>(())
//! ```
//!
//! # Custom tests
//!
//! ```
//! use kolmos::Sequence;
//! use kolmos::randomness::{Bet, Block, Test, Tester, View};
//!
//! /// Puts half of its wealth on a 7, each time.
//! struct Sevens(f64);
//!
//! impl Bet for Sevens {
//!     fn settle(&mut self, block: &Block) -> f64 {
//!         let payout = 1.0 / block.view.chances()[7];
//!         for cell in block.cells.iter() {
//!             self.0 += if cell == 7 { 0.5 + 0.5 * payout } else { 0.5f64 }.log2();
//!         }
//!         self.0
//!     }
//!
//!     fn explain(&self, _: &View) -> String {
//!         "too many sevens".into()
//!     }
//! }
//!
//! let sevens = Test::new("sevens", 1, |view| (view.chances().len() > 7).then_some(Sevens(0.0)));
//! let tester = Tester { tests: vec![sevens], ..Tester::default() };
//! let outcome = tester.test_sequence(&Sequence::from(vec![7, 7, 1, 7]))?;
//! assert_eq!(outcome.findings[0].explanation, "too many sevens");
//! # Ok::<(), kolmos::Error>(())
//! ```

mod advice;
mod bet;
mod bets;
mod buffered;
mod format;
mod input;
mod limited_reader;
mod mixture;
mod null;
mod outcome;
mod reference;
mod run;
mod size;
mod tester;
mod tilt_grid;
mod view;
mod wealth;

pub use bet::{Bet, Block, Test};
pub use mixture::Checkpoint;
pub use null::Null;
pub use outcome::{End, Finding, Outcome, Verdict};
pub(crate) use size::parse_size;
pub use tester::Tester;
pub use view::View;
