//! The residues of FASTA and FASTQ files: bases, or amino acids.

use std::sync::LazyLock;

use super::digits::{NO_SYMBOL, translate_run};
use super::records::{RecordLine, for_each_line};
use super::scan::{ScanError, ScanResult, Scanner, get_whitespace_length};
use crate::data::{Sequence, Spelling};
use crate::error::Result;

/// The four bases, then the other IUPAC codes and the gap.
const IUPAC_CODES: &str = "acgtnuryswkmbdhv-";

/// The [`IUPAC_CODES`], then the masked residue and the other gap, then the codes that only proteins
/// have.
const RESIDUE_CODES: &str = "acgtnuryswkmbdhv-x.efijlopqz*";
const FIRST_PROTEIN_CODE: usize = IUPAC_CODES.len() + 2;

const AMINO_ACIDS: &str = "acdefghiklmnpqrstvwy";

/// Returns the index in `codes` of each byte, in either case.
fn build_symbol_table(codes: &str) -> [u8; 256] {
    std::array::from_fn(|byte| {
        let code = char::from(byte as u8).to_ascii_lowercase();
        codes.find(code).map_or(NO_SYMBOL, |symbol| symbol as u8)
    })
}

/// Scans a stream of bases.
pub struct FastaScanner {
    symbols: [u8; 256],
    in_header: bool,
    line_has_bases: bool,
}

impl FastaScanner {
    pub fn new() -> (Self, Spelling) {
        let symbols = build_symbol_table(IUPAC_CODES);
        let spelling = Spelling::Characters(IUPAC_CODES.chars().collect());
        (Self { symbols, in_header: false, line_has_bases: false }, spelling)
    }
}

impl Scanner for FastaScanner {
    fn scan(&mut self, text: &str, _: bool, out: &mut Sequence) -> ScanResult {
        let (bytes, mut offset) = (text.as_bytes(), 0);
        loop {
            if self.in_header {
                offset = memchr::memchr2(b'\n', b'\r', &bytes[offset..])
                    .map_or(bytes.len(), |end| offset + end);
            } else {
                let run_length = translate_run(&bytes[offset..], &self.symbols, out);
                self.line_has_bases |= run_length > 0;
                offset += run_length;
            }
            match bytes.get(offset) {
                None => return Ok(offset),
                Some(b'\n' | b'\r') => (self.in_header, self.line_has_bases) = (false, false),
                Some(b'>' | b';') if !self.line_has_bases => self.in_header = true,
                Some(_) => {
                    offset += get_whitespace_length(text, offset).ok_or_else(|| {
                        ScanError::unexpected_character(text, offset, "a base or an IUPAC code")
                    })? - 1;
                }
            }
            offset += 1;
        }
    }
}

/// Reads the residues of all the records of a FASTA or FASTQ `file`, in lower case.
pub fn read_residues(file: &[u8]) -> Result<Sequence> {
    static SYMBOLS: LazyLock<[u8; 256]> = LazyLock::new(|| build_symbol_table(RESIDUE_CODES));
    let mut codes = Sequence::empty(Spelling::Bytes);
    for_each_line(file, |line| {
        let RecordLine::Residues(mut rest) = line else { return Ok(()) };
        loop {
            rest = &rest[translate_run(rest.as_bytes(), &SYMBOLS, &mut codes)..];
            if rest.is_empty() {
                return Ok(());
            }
            let make_error =
                || ScanError::unexpected_character(rest, 0, "a base or an amino acid").error;
            rest = &rest[get_whitespace_length(rest, 0).ok_or_else(make_error)?..];
        }
    })?;
    shrink_alphabet(std::mem::take(codes.bytes_mut()))
}

/// Re-encodes indices into [`RESIDUE_CODES`] in an alphabet of the four bases or the 20 amino acids,
/// and then only the other codes that occur. In RNA, u replaces t.
fn shrink_alphabet(mut symbols: Vec<u8>) -> Result<Sequence> {
    let mut seen = [false; 256];
    symbols.iter().for_each(|&symbol| seen[usize::from(symbol)] = true);
    let occurring = String::from_iter(
        RESIDUE_CODES.char_indices().filter(|&(index, _)| seen[index]).map(|(_, code)| code),
    );
    let standard_codes = match () {
        _ if seen[FIRST_PROTEIN_CODE..].contains(&true) => AMINO_ACIDS,
        _ if occurring.contains('u') && !occurring.contains('t') => "acgu",
        _ => "acgt",
    };
    let other_codes = occurring.chars().filter(|&code| !standard_codes.contains(code));
    let alphabet = Vec::from_iter(standard_codes.chars().chain(other_codes));
    let mut ranks = [0; 256];
    for (index, code) in RESIDUE_CODES.char_indices() {
        ranks[index] = alphabet.iter().position(|&other| other == code).unwrap_or(0) as u8;
    }
    symbols.iter_mut().for_each(|symbol| *symbol = ranks[usize::from(*symbol)]);
    Sequence::from_bytes(Spelling::from_characters(&alphabet), symbols)
}
