//! A small universal monotone machine: it reads its program on demand, and its output is
//! append-only (Li and Vitányi, section 2.4.1).

mod beam;
mod run;

pub use beam::Beam;
pub use run::{Event, Instruction, Run};
