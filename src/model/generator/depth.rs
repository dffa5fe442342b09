//! The effort of a search.

/// The search effort. The budget is counted in steps, so the results are the same on every CPU.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    /// Only searches of negligible cost.
    Fast,
    /// A budget proportional to the length, and a few milliseconds on apparently random data.
    #[default]
    Normal,
    /// A budget of up to a few seconds.
    Max,
}
