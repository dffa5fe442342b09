//! The data types: sequences, arrays and tables, their sources, and the options to read them.
//!
//! The methods that read or parse a file are implemented in [`io`](crate::io).

mod alphabet;
mod array;
mod buffer;
mod decimal;
mod examples;
mod float;
mod header;
mod provenance;
mod reading;
mod sample_type;
mod sequence;
mod shape;
mod shuffle;
mod source;
mod spelling;
mod table;
pub(crate) mod text;
mod trace;

pub use alphabet::{Alphabet, Decision, Symbol};
pub(crate) use array::Element;
pub use array::{Array, ByteOrder, ElementType};
pub(crate) use buffer::Buffer;
pub use decimal::{Decimal, Interval};
pub use examples::{Example, Examples};
pub use header::Header;
pub use provenance::{Decoded, Provenance};
pub use reading::{InputFormat, Reading, TableOptions};
pub use sample_type::SampleType;
pub use sequence::{MAX_BYTES, Sequence};
pub use shape::Shape;
pub(crate) use shuffle::shuffle_indices;
pub use source::Source;
pub use spelling::Spelling;
pub(crate) use table::{
    Cells, Feature, Features, Levels, Unit, is_missing, normalise_category, parse_number,
    parse_quantity,
};
pub use table::{Column, Table};
pub use trace::Trace;
