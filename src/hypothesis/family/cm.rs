//! Context mixing, optionally primed with an example.

use crate::data::{Alphabet, Sequence};
use crate::error::Error;
use crate::hypothesis::spec::{ArgumentKind, Family};
use crate::model::cm::{self, BaseEncoding, ContextMixing};

/// The approximate table memory in bytes: minimum, per symbol, and maximum.
const MIN_MEMORY: usize = 2 << 20;
const MEMORY_PER_SYMBOL: usize = 64;
const MAX_MEMORY: usize = 512 << 20;

pub fn create_cm_family() -> Family {
    Family {
        argument_kinds: &[ArgumentKind::Text],
        estimate_memory: |spec, config| {
            let length = config.length() + spec.text().map_or(0, str::len);
            (MIN_MEMORY + MEMORY_PER_SYMBOL * length).min(MAX_MEMORY)
        },
        ..Family::new("cm", "cm or cm(\"EXAMPLE\")", |spec, config| {
            let alphabet = config.alphabet();
            if alphabet.byte_width() > 1 {
                return Err(Error::limit("it requires an alphabet of at most 256 symbols"));
            }
            // The alphabet selects the model type, since a data-dependent choice would have to be
            // encoded.
            let is_dna =
                alphabet == Alphabet::with_max_symbol(3) || config.spelling().is_nucleotides();
            let kind =
                if is_dna { cm::DataType::Dna(BaseEncoding::Numeric) } else { cm::DataType::Text };
            let example = spec.text().map(|text| config.parse_sequence(text)).transpose()?;
            let length = config.length() + example.as_ref().map_or(0, Sequence::len);
            let mut predictor = ContextMixing { data_type: kind, is_large: false }
                .build_predictor(alphabet, length);
            example.iter().try_for_each(|sequence| {
                predictor.scan_sequence(sequence, |_, _| Ok(true)).map(drop)
            })?;
            Ok(predictor)
        })
    }
}
