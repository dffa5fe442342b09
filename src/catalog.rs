//! The built-in codes, each with its descriptor.

mod hypotheses;

use crate::code::cm::Cm;
use crate::code::copy::Copy;
use crate::code::counting::{BestMarkov, Ctw, Kt};
use crate::code::generator::Generator;
use crate::code::library::{Brotli, Bzip2, Compressor, CompressorCodec, Deflate, Lzma, Ppmd, Zstd};
use crate::code::literal::Literal;
use crate::code::monotone::Monotone;
use crate::code::runs::Runs;
use crate::code::series::{DIFFERENCES, LINEAR};
use crate::code::transform::TransformedCode;
use crate::code::{Arithmetic, Descriptor, Entry, Machine, Task};
use crate::hypothesis::code::DefaultMixture;
use crate::model::cm::MAX_WINDOW;

impl Default for Machine {
    /// The reference machine.
    ///
    /// A code's index in this list is its opcode and its evaluation order. Each code receives the
    /// best length so far to decide whether it is applicable, so fast codes with large gains come
    /// first. Append new codes at the end, which lengthens no other program; they can request
    /// [priority](Descriptor::has_priority).
    fn default() -> Self {
        Self::from_entries(vec![
            Entry::new(Literal, Descriptor::default()),
            Entry::new(Copy, Descriptor::default()),
            Entry::new(Arithmetic(Generator), Descriptor::new(Generator::is_applicable)),
            Entry::new(
                TransformedCode(Arithmetic(Cm)),
                Descriptor::new(Cm::is_applicable).with_window_size(MAX_WINDOW),
            ),
            create_library_entry(Ppmd, Ppmd::is_applicable, Ppmd::WINDOW_SIZE),
            create_library_entry(Brotli, Brotli::is_applicable, Brotli::WINDOW_SIZE),
            create_library_entry(Zstd, Zstd::is_applicable, Zstd::WINDOW_SIZE),
            Entry::new(
                Arithmetic(DIFFERENCES),
                Descriptor::new(|task| DIFFERENCES.is_applicable(task)),
            ),
            Entry::new(Arithmetic(LINEAR), Descriptor::new(|task| LINEAR.is_applicable(task))),
            Entry::new(Arithmetic(Kt), Descriptor::new(Kt::is_applicable)),
            Entry::new(Arithmetic(BestMarkov), Descriptor::new(BestMarkov::is_applicable)),
            Entry::new(Arithmetic(Ctw), Descriptor::new(Ctw::is_applicable)),
            create_library_entry(Lzma, Lzma::is_applicable, Lzma::WINDOW_SIZE),
            create_library_entry(Bzip2, Bzip2::is_applicable, Bzip2::WINDOW_SIZE),
            create_library_entry(Deflate, Deflate::is_applicable, Deflate::WINDOW_SIZE),
            Entry::new(Arithmetic(DefaultMixture), Descriptor::new(DefaultMixture::is_applicable)),
            Entry::new(Monotone, Descriptor::new(Monotone::is_applicable)),
            Entry::new(Runs, Descriptor::new(Runs::is_applicable).with_priority()),
        ])
    }
}

fn create_library_entry(
    compressor: impl Compressor + 'static,
    is_applicable: fn(&Task) -> bool,
    window_size: usize,
) -> Entry {
    let descriptor = Descriptor::new(is_applicable).with_window_size(window_size);
    Entry::new(TransformedCode(CompressorCodec(compressor)), descriptor)
}
