//! Decodes WAV files.

use hound::{Sample, SampleFormat, WavReader};

use crate::data::{Array, ByteOrder, ElementType, Shape};
use crate::error::{Error, Result};

/// Returns the samples of `file`, as frames with a channel for each of its own.
pub fn decode_wav(file: &[u8]) -> Result<Array> {
    let reader = WavReader::new(file).map_err(make_error)?;
    let (spec, frame_count) = (reader.spec(), reader.duration() as usize);
    let (element_type, bytes) = match (spec.sample_format, spec.bits_per_sample) {
        (SampleFormat::Float, _) => (ElementType::F32, read_samples::<f32>(reader)?),
        (_, ..=8) => (ElementType::I8, read_samples::<i8>(reader)?),
        (_, ..=16) => (ElementType::I16, read_samples::<i16>(reader)?),
        _ => (ElementType::I32, read_samples::<i32>(reader)?),
    };
    let shape = Shape::new([frame_count], spec.channels.into())?;
    Array::new(bytes, element_type, ByteOrder::NATIVE, shape)
}

fn read_samples<T: Sample + bytemuck::NoUninit>(reader: WavReader<&[u8]>) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    for sample in reader.into_samples::<T>() {
        bytes.extend_from_slice(bytemuck::bytes_of(&sample.map_err(make_error)?));
    }
    Ok(bytes)
}

fn make_error(cause: hound::Error) -> Error {
    Error::invalid(match cause {
        hound::Error::IoError(_) => {
            "the WAV file is truncated: it ends before its last sample".into()
        }
        hound::Error::FormatError(cause) => format!("the file is not valid WAV: {cause}"),
        _ => "the WAV file's encoding is not supported; convert it to PCM or 32-bit floats".into(),
    })
}
