//! Reads the inputs that cannot be streamed, over an alphabet that does not depend on the data.

use super::advice::{suggest_alphabet, suggest_bins, suggest_format, suggest_range};
use crate::data::InputFormat::{Array, Audio, Fasta, Fastq, Image, Ints, Numbers, Symbols, Tokens};
use crate::data::text::quote_text;
use crate::data::{Decoded, Reading, Sequence, Source, Spelling};
use crate::error::{Error, Result};
use crate::message::{Parameter, message};

/// Fails if `reading`, whose format is set, would infer the alphabet from the data.
pub fn check_fixed_alphabet(reading: &Reading) -> Result<()> {
    let (range, bins) = (suggest_range, suggest_bins);
    let advice = match reading.form {
        Some(Ints | Array) if reading.range.is_none() => {
            message!("{}, and for decimals {}", range(), bins())
        }
        Some(Image) if reading.range.is_none() => {
            message!("{} for 8-bit pixels", Parameter::with_value("range", "0..255"))
        }
        Some(Audio) if reading.range.is_none() => {
            message!("{} for 16-bit samples", Parameter::with_value("range", "-32768..32767"))
        }
        Some(Numbers) if reading.range.is_none() || reading.bins.is_none() => {
            message!("{} and {}, or {} and {}", range(), bins(), suggest_format("ints"), range())
        }
        Some(Symbols) if reading.alphabet.is_none() => suggest_alphabet().into(),
        Some(Tokens) if reading.alphabet.is_none() => {
            Parameter::with_value("alphabet", "WORD,WORD").into()
        }
        _ => return Ok(()),
    };
    Err(Error::invalid(message!("a test needs the set of possible values; give {}", advice)))
}

/// Reads all of `source`, after [`check_fixed_alphabet`] has accepted `reading`.
pub fn decode_buffered(reading: &Reading, source: &Source) -> Result<Decoded> {
    let alphabet = reading.alphabet.clone().filter(|_| reading.form != Some(Tokens));
    let Decoded { sequence, provenance } =
        Reading { alphabet, ..reading.clone() }.decode(source)?;
    let sequence = match (reading.form, &reading.alphabet) {
        (Some(Tokens), Some(alphabet)) => encode_in_vocabulary(&sequence, alphabet),
        (Some(Fasta | Fastq), _) => {
            extract_bases(&sequence).and_then(|bases| Sequence::from_bytes(Spelling::Dna, bases))
        }
        _ => Ok(sequence),
    };
    Ok(Decoded {
        sequence: sequence.map_err(|error| error.with_context(source.name()))?,
        provenance,
    })
}

/// Returns the bases of `sequence` as 0 to 3, without its other IUPAC codes. Fails for a protein.
pub fn extract_bases(sequence: &Sequence) -> Result<Vec<u8>> {
    let characters = sequence.spelling().characters().unwrap_or_default();
    let codes = Vec::from_iter(characters.iter().map(char::to_ascii_lowercase));
    if !codes.iter().all(|&code| "acgtnuryswkmbdhv-.".contains(code)) {
        return Err(Error::invalid("these are amino acids, and only nucleotides can be tested"));
    }
    let bases = Vec::from_iter(codes.iter().map(|&code| Some("acgtu".find(code)?.min(3) as u8)));
    Ok(sequence.bytes().iter().filter_map(|&symbol| *bases.get(usize::from(symbol))?).collect())
}

/// Re-encodes `tokens` in the vocabulary of the comma-separated words of `alphabet`.
fn encode_in_vocabulary(tokens: &Sequence, alphabet: &str) -> Result<Sequence> {
    let mut vocabulary = Vec::from_iter(alphabet.split(',').map(|word| word.trim().to_owned()));
    vocabulary.retain(|word| !word.is_empty());
    vocabulary.sort_unstable();
    vocabulary.dedup();
    let find_rank = |word: &str| match vocabulary.binary_search_by(|entry| entry.as_str().cmp(word))
    {
        Ok(rank) => Ok(rank as u64),
        Err(_) => Err(Error::invalid(message!(
            "{} is not in the alphabet {}; add it to {}, after a comma",
            quote_text(word),
            quote_text(alphabet),
            Parameter::new("alphabet")
        ))),
    };
    // A token of a file may be several words with punctuation between them.
    let encode_token = |token: &String| match find_rank(token) {
        Ok(rank) => Ok(vec![rank]),
        Err(_) => {
            let words = token.split(|character| ",;:|\"'[](){}".contains(character));
            words.filter(|word| !word.is_empty()).map(find_rank).collect()
        }
    };
    let Spelling::Tokens(observed) = tokens.spelling() else { return Ok(tokens.clone()) };
    let ranks = observed.iter().map(encode_token).collect::<Result<Vec<Vec<_>>>>()?;
    let symbols = tokens.iter().flat_map(|token| &ranks[token as usize]).copied();
    Sequence::new(Spelling::Tokens(vocabulary.into()), symbols)
}
