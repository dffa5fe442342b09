//! Context models: each computes contexts for the next byte from the preceding bytes.
//!
//! A context model adds a fixed number of entries to every context set, and more if `is_large`. The
//! small configurations fill one group of 16 inputs, and the large ones six.

mod char_class;
mod context_model;
mod history_buffer;
mod indirect;
mod lines;
mod matches;
mod orders;
mod records;
mod signal;
mod text;
mod words;
mod x86;

pub use context_model::ContextModel;
pub use history_buffer::{HistoryBuffer, MAX_WINDOW};
pub use signal::SampleFormat;

/// Builds the models common to text and binary data. The order-n model is first and the match model
/// second, since the mixer selectors read the first contexts and the first byte prediction.
fn build_common_models(
    is_large: bool,
    fifth_order: u32,
    length: usize,
) -> Vec<Box<dyn ContextModel>> {
    // Larger tables have fewer collisions, but take longer to clear.
    let length = if is_large { 4 * length } else { length };
    vec![
        Box::new(orders::OrderModel { is_large, fifth_order }),
        Box::new(matches::MatchModel::new(is_large, length)),
        Box::new(indirect::IndirectModel::new(is_large, length)),
    ]
}

pub fn build_text_models(is_large: bool, length: usize) -> Vec<Box<dyn ContextModel>> {
    let mut models = build_common_models(is_large, 4, length);
    models.push(if is_large {
        Box::new(text::TextModel::new(length))
    } else {
        Box::new(words::WordModel::default())
    });
    models.push(Box::new(lines::LineModel::new(is_large)));
    if is_large {
        models.push(Box::new(orders::SparseModel { is_large: false }));
    }
    models
}

pub fn build_binary_models(
    stride: u32,
    sample_format: SampleFormat,
    is_large: bool,
    length: usize,
) -> Vec<Box<dyn ContextModel>> {
    let mut models = build_common_models(is_large, if is_large { 4 } else { 5 }, length);
    models.push(Box::new(orders::SparseModel { is_large }));
    models.push(Box::new(records::RecordModel::new(is_large, stride)));
    if is_large {
        models.push(Box::new(words::WordModel::default()));
        models.push(Box::new(x86::X86Model::new(length)));
        models.push(Box::new(signal::SignalModel::new(sample_format, stride)));
    } else {
        models.push(Box::new(orders::SingleOrderModel(8)));
    }
    models
}
