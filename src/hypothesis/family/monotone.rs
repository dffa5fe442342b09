//! Solomonoff's normalised M, over the short programs of the monotone machine.

use crate::hypothesis::Spec;
use crate::hypothesis::spec::{ArgumentKind, Family};
use crate::model::monotone::Beam;

/// The default instruction bits to search, which cover any period up to 8, and the maximum, which
/// initially takes about 50 MB.
const DEFAULT_SEARCH_BITS: usize = 20;
const MAX_SEARCH_BITS: u64 = 24;

pub fn create_monotone_family() -> Family {
    Family {
        argument_kinds: &[ArgumentKind::Natural(Beam::MIN_CODE_LENGTH as u64, MAX_SEARCH_BITS)],
        infer_alphabet_size: |_| Some(2),
        estimate_memory: |spec, _| 3 << spec.get_natural(0).unwrap_or(DEFAULT_SEARCH_BITS),
        ..Family::new("monotone", "monotone or monotone(BITS)", |spec, config| {
            config.check_alphabet_size(2)?;
            Ok(Box::new(build_beam(spec)))
        })
    }
}

fn build_beam(spec: &Spec) -> Beam {
    Beam::new(spec.get_natural(0).unwrap_or(DEFAULT_SEARCH_BITS) as u8)
}

impl Spec {
    /// Builds the initial beam of programs, if the SPEC names the monotone machine.
    pub(crate) fn build_monotone_beam(&self) -> Option<Beam> {
        (self.family.name == "monotone").then(|| build_beam(self))
    }
}
