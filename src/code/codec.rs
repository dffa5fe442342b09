//! A user's in-process compressor as a code.

use std::sync::Arc;

use super::Entry;
use super::byte_code::ByteCode;
use crate::error::Result;

/// A lossless compressor of bytes, which [`Entry::from_codec`] makes a code.
///
/// An [`Error::Callback`](crate::Error::Callback) from either method ends the work, and reaches the
/// caller unchanged. Any other error is recorded as the code's failure on that input.
///
/// ```
/// use kolmos::code::{Codec, Entry};
/// use kolmos::{Estimator, Result};
///
/// const HEADER: &[u8] = b"Content-Type: text/plain; charset=utf-8";
///
/// /// Omits a header that every input starts with.
/// struct OmitHeader;
///
/// impl Codec for OmitHeader {
///     fn compress(&self, data: &[u8]) -> Result<Vec<u8>> {
///         Ok(data.strip_prefix(HEADER).unwrap_or(data).into())
///     }
///
///     fn decompress(&self, compressed: &[u8]) -> Result<Vec<u8>> {
///         Ok([HEADER, compressed].concat())
///     }
/// }
///
/// let mut estimator = Estimator::default();
/// estimator.machine.add_entry(Entry::from_codec("mine", OmitHeader)?)?;
/// let estimate = estimator.estimate(&[HEADER, b"!"].concat().into())?;
/// assert!(estimate.verified);
/// assert_eq!(estimate.relative_to.as_deref(), Some("the user's compressor 'mine'"));
/// # Ok::<(), kolmos::Error>(())
/// ```
pub trait Codec: Send + Sync {
    /// Compresses `data`. The output need not be self-delimiting.
    fn compress(&self, data: &[u8]) -> Result<Vec<u8>>;

    /// Returns the data for which [`compress`](Self::compress) returned `compressed`.
    fn decompress(&self, compressed: &[u8]) -> Result<Vec<u8>>;
}

impl Entry {
    /// Creates the code whose program is the length of the output of `codec`, then that output. It
    /// is relative to `codec`, and `name` is validated as by [`Self::from_user_code`].
    pub fn from_codec(name: &str, codec: impl Codec + 'static) -> Result<Self> {
        let relative_to = format!("the user's compressor '{name}'");
        let compressor = Arc::new(codec);
        let decompressor = Arc::clone(&compressor);
        let code = ByteCode {
            name: name.into(),
            description: format!("the output of {relative_to}"),
            compress: Box::new(move |data, _| compressor.compress(data)),
            decompress: Box::new(move |compressed, _| decompressor.decompress(compressed)),
        };
        Self::from_user_code(code, relative_to)
    }
}
