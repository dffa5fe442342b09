//! File access, format detection, and a reader for each format.
//!
//! Most of the interface is methods of the types in [`data`](crate::data), such as
//! [`Reading::read`](crate::data::Reading::read) and [`Table::read`](crate::data::Table::read).

mod array;
mod audio;
mod base64;
mod binning;
mod characters;
mod columnar;
mod columns;
mod content;
mod detect;
mod digits;
mod dump;
mod examples;
mod fasta;
mod image;
mod input;
mod layout;
mod list;
mod matrix;
mod npy;
mod numbers;
mod padding;
mod pnm;
mod quantiser;
mod records;
mod resolve;
mod samples;
mod scan;
mod sequence;
mod source;
mod stream;
mod table;
pub(crate) mod text;
mod uuid;
mod values;
mod words;

pub(crate) use binning::Binning;
pub(crate) use columnar::{check_list_layout, split_cells};
pub use detect::detect_format;
pub(crate) use detect::{Detector, SEPARATORS, is_dna};
pub(crate) use npy::{is_npy, parse_npy};
pub(crate) use resolve::Resolved;
pub use stream::SymbolStream;
pub(crate) use uuid::starts_with_uuid;
pub(crate) use words::parse_word;
