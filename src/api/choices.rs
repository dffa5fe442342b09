//! The names and help of the enumerations that parameters take.

use clap::ValueEnum;
use clap::builder::PossibleValue;

use crate::code::Effort;
use crate::converge::Kind;
use crate::data::InputFormat;
use crate::hypothesis::Defaults;
use crate::induce::BlankLines;
use crate::measures::Measure;
use crate::select::Criterion;
use crate::universal::Distribution;

macro_rules! define_choices {
    ($($type:ident { $($variant:ident $name:literal $help:literal,)* })*) => {$(
        impl ValueEnum for $type {
            fn value_variants<'a>() -> &'a [Self] {
                &[$(Self::$variant),*]
            }

            fn to_possible_value(&self) -> Option<PossibleValue> {
                Some(match self {
                    $(Self::$variant => PossibleValue::new($name).help($help),)*
                })
            }
        }
    )*};
}

define_choices! {
    Effort {
        Fast "fast" "Library compressors at quick settings",
        Default "default" "Context mixing, and whatever else can win on such an input",
        Max "max" "The tightest bound on offer",
    }
    Kind {
        Sequence "sequence" "The next symbol of one long sequence",
        Set "set" "The next of some independent strings",
        Operator "operator" "The answer to the next question, where the domain changes half way",
    }
    InputFormat {
        Bytes "bytes" "The file as it is; with a range, one sample a byte",
        Bits "bits" "The characters 0 and 1",
        Digits "digits" "Decimal digits, one symbol each",
        Hex "hex" "Hexadecimal digits, one symbol each; plain, or as xxd, od or hexdump print them",
        Ints "ints" "Integers between any separators, or a .npy file",
        Numbers "numbers" "Decimals, exactly as written, or a .npy file",
        Base64 "base64" "The bytes that base64 text encodes",
        Fasta "fasta" "Bases or amino acids in either case, without their headers",
        Fastq "fastq" "The bases of sequencing reads",
        Symbols "symbols" "Characters, without line ends",
        Tokens "tokens" "Words between spaces",
        Array "array" "The values and shape of a .npy file or a matrix in text",
        Image "image" "The pixels of an image",
        Audio "audio" "The samples of a WAV file",
    }
    Defaults {
        None "none" "None: only those that are given",
        Light "light" "Frequencies, Markov chains, context trees, and switches among learners",
        Full "full" "Also noisy periods, context mixing and the generator searches",
    }
    BlankLines {
        Layout "layout" "Nothing: it only sets other lines apart",
        Empty "empty" "The empty string",
    }
    Measure {
        Lz76 "lz76" "The Lempel–Ziv phrase count of 1976, and its usual normalisation",
        Bdm "bdm" "For bits: how rarely small Turing machines print each block of 12",
    }
    Criterion {
        Mdl "mdl" "Minimum description length: the bits of the model and of the data",
        Ml "ml" "Maximum likelihood: the bits of the data alone, which overfits",
    }
    Distribution {
        Simple "simple" "In proportion to 2^-(the length of the shortest program)",
        Uniform "uniform" "All alike",
    }
}
