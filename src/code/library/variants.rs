//! Each compressor at each of its settings.

use std::ops::Range;

use super::{Brotli, Bzip2, Compressor, CompressorCodec, Deflate, Lzma, Ppmd, Zstd};
use crate::bits::{BitReader, BitWriter, Bits};
use crate::code::transform::TransformedCode;
use crate::code::{Code, Effort};
use crate::error::Result;

/// A compressor fixed at one setting. The reference machine decodes its output.
pub struct Variant {
    pub code: Box<dyn Code>,
    pub setting: u32,
    /// The number of settings that the compressor has.
    pub setting_count: usize,
    /// See [`Compressor::count_setting_bits`].
    pub setting_bits: Option<Bits>,
    /// See [`Compressor::WINDOW_LOGS`].
    pub window_logs: Range<u32>,
    /// Builds the same code, limited to one of `window_logs`.
    pub with_window_log: Box<dyn Fn(u32) -> Box<dyn Code> + Send + Sync>,
    /// The number of possible window sizes, or 1 if the stream encodes the size.
    pub implicit_window_count: usize,
}

/// Returns every compressor at every setting.
pub fn list_variants() -> Vec<Variant> {
    let variants_by_compressor = [
        list_compressor_variants(&Ppmd),
        list_compressor_variants(&Brotli),
        list_compressor_variants(&Zstd),
        list_compressor_variants(&Lzma),
        list_compressor_variants(&Bzip2),
        list_compressor_variants(&Deflate),
    ];
    variants_by_compressor.into_iter().flatten().collect()
}

fn list_compressor_variants<C: Compressor>(compressor: &'static C) -> Vec<Variant> {
    let settings = compressor.list_settings();
    let create_variant = |&setting| Variant {
        code: Box::new(TransformedCode(CompressorCodec(FixedSetting(
            compressor,
            setting,
            u32::MAX,
        )))),
        window_logs: C::WINDOW_LOGS,
        with_window_log: Box::new(move |window_log| {
            Box::new(TransformedCode(CompressorCodec(FixedSetting(
                compressor, setting, window_log,
            ))))
        }),
        implicit_window_count: if C::ENCODES_WINDOW_SIZE { 1 } else { C::WINDOW_LOGS.len() + 1 },
        setting,
        setting_count: settings.len(),
        setting_bits: compressor.count_setting_bits(setting),
    };
    settings.iter().map(create_variant).collect()
}

/// A compressor, its setting and the base-2 logarithm of its maximum window size.
struct FixedSetting<C: 'static>(&'static C, u32, u32);

impl<C: Compressor> Compressor for FixedSetting<C> {
    const NAME: &str = C::NAME;

    fn select_setting(&self, _: Effort, _: usize) -> u32 {
        self.1
    }

    fn list_settings(&self) -> Vec<u32> {
        vec![self.1]
    }

    fn describe_setting(&self, setting: u32) -> String {
        self.0.describe_setting(setting)
    }

    fn compress_with_window(
        &self,
        max_window_log: u32,
        data: &[u8],
        given: &[u8],
        setting: u32,
        out: &mut BitWriter,
    ) -> Result<()> {
        self.0.compress_with_window(max_window_log.min(self.2), data, given, setting, out)
    }

    fn decompress(&self, given: &[u8], input: &mut BitReader) -> Result<Vec<u8>> {
        self.0.decompress(given, input)
    }
}
