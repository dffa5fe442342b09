//! Runs the mixture of tests over an input.

use super::advice::suggest_narrower_range;
use super::format::list_candidates;
use super::input::Input;
use super::mixture::{Checkpoint, TestMixture};
use super::reference::ReferenceDistribution;
use super::{End, Null, Outcome, Tester, Verdict};
use crate::data::{Sequence, Source, Spelling};
use crate::error::{Error, Result};
use crate::message::Parameter;
use crate::parallel::for_each_in_order;

/// The trace records a checkpoint each time the data has grown by a fraction 1 / `TRACE_STEP`.
const TRACE_STEP: u64 = 64;
/// The number of leading symbols on which advice is based.
const ADVICE_SYMBOL_COUNT: usize = 1 << 12;

impl Tester {
    /// Tests `source`, which is read once and may be infinite. Calls `on_checkpoint` after each
    /// block.
    pub fn test_source(
        &self,
        source: &Source,
        on_checkpoint: impl Fn(&Checkpoint),
    ) -> Result<Outcome> {
        self.validate()?;
        let mut input = Input::open(self, source)?;
        let (name, spelling) = (source.name(), input.spelling.clone());
        let (mut prefix, prefix_size) =
            (Vec::new(), ADVICE_SYMBOL_COUNT * spelling.alphabet().byte_width());
        let read_symbols = |bytes: &mut Vec<u8>| {
            let start = bytes.len();
            let end = input.read_symbols(bytes);
            prefix.extend(bytes[start..].iter().take(prefix_size - prefix.len()));
            end
        };
        let outcome = self.run_tests(&spelling, read_symbols, on_checkpoint);
        let mut outcome = outcome.map_err(|error| error.with_context(&name))?;
        if outcome.verdict == Verdict::Reject && self.null == Null::Uniform {
            // Only the tested symbols are independent of the read sizes.
            let tested_size =
                (outcome.symbols as usize).saturating_mul(spelling.alphabet().byte_width());
            prefix.truncate(tested_size);
            let range_advice = suggest_narrower_range(&Sequence::from_bytes(spelling, prefix)?);
            outcome.advice = input.advice.or(outcome.advice).or(range_advice);
        }
        Ok(Outcome {
            input: name,
            read_as: Some(input.format),
            input_notes: input.notes,
            format_parameter: Parameter::with_value("as", input.format).into(),
            ..outcome
        })
    }

    /// Tests `sources` in parallel and calls `on_outcome` with their outcomes in order. After an
    /// interruption, sources that have not started fail with [`Error::Interrupted`].
    pub fn test_each(
        &self,
        sources: &[Source],
        on_checkpoint: impl Fn(&Checkpoint) + Sync,
        on_outcome: impl FnMut(Result<Outcome>) -> Result<()> + Send,
    ) -> Result<()> {
        self.validate()?;
        // Each source reports its own progress once it is open.
        let estimate_size =
            |source: &Source| source.size_hint().min(self.limit.unwrap_or(u64::MAX));
        let pending_stage = self.progress.start_stage(sources.iter().map(estimate_size).sum());
        let run_test = |source: &Source| {
            pending_stage.cancel_steps(estimate_size(source));
            self.progress
                .check_interrupted()
                .and_then(|()| self.test_source(source, &on_checkpoint))
        };
        for_each_in_order(sources, run_test, on_outcome)
    }

    /// Tests an in-memory sequence. Its alphabet must not have been inferred from its symbols.
    pub fn test_sequence(&self, sequence: &Sequence) -> Result<Outcome> {
        self.validate()?;
        let mut chunks = sequence.bytes().chunks(sequence.alphabet().byte_width() << 16);
        let read_symbols = |bytes: &mut Vec<u8>| {
            let Some(chunk) = chunks.next() else { return Ok(Some(End::Input)) };
            bytes.extend(chunk);
            Ok(self.progress.check_interrupted().err().map(|_| End::Interrupted))
        };
        self.run_tests(sequence.spelling(), read_symbols, |_| {})
    }

    /// Tests the symbols whose bytes `read_symbols` supplies. Block boundaries do not depend on the
    /// read sizes.
    fn run_tests(
        &self,
        spelling: &Spelling,
        mut read_symbols: impl FnMut(&mut Vec<u8>) -> Result<Option<End>>,
        on_checkpoint: impl Fn(&Checkpoint),
    ) -> Result<Outcome> {
        let reference = ReferenceDistribution::new(&self.null, spelling)?;
        let mut mixture =
            TestMixture::new(&self.tests, reference, list_candidates(&self.reading).len());
        let (width, threshold) = (spelling.alphabet().byte_width(), self.compute_threshold());
        let (mut bytes, mut consumed, mut end, mut symbol_count) = (Vec::new(), 0, None, 0);
        let mut trace: Vec<Checkpoint> = Vec::new();
        let end_reason = loop {
            let block_bytes = mixture.compute_block_size() * width;
            while bytes.len() - consumed < block_bytes && end.is_none() {
                bytes.drain(..std::mem::take(&mut consumed));
                // Read sizes vary, so an error is deferred until the symbols before it are tested.
                end = read_symbols(&mut bytes).transpose();
            }
            let chunk = &bytes[consumed..bytes.len().min(consumed + block_bytes)];
            let block = Sequence::from_bytes(spelling.clone(), chunk.to_vec())?;
            let (is_tail, was_rejected) =
                (chunk.len() < block_bytes, mixture.latest.deficiency >= threshold);
            (consumed, symbol_count) = (consumed + chunk.len(), symbol_count + block.len() as u64);
            match is_tail {
                false => mixture.update(&block),
                true if block.is_empty() => {}
                true => mixture.finish(&block),
            }

            let (latest, last_recorded) =
                (&mixture.latest, trace.last().map_or(0, |checkpoint| checkpoint.symbol_count));
            let is_rejected = latest.deficiency >= threshold;
            let end_reason = match end.take_if(|_| is_tail) {
                Some(end) => Some(end?),
                None => (is_rejected && self.stop).then_some(End::Rejection),
            };
            let should_record = latest.symbol_count - last_recorded >= last_recorded / TRACE_STEP
                || is_rejected != was_rejected;
            if latest.symbol_count > last_recorded && (should_record || end_reason.is_some()) {
                trace.push(latest.clone());
            }
            on_checkpoint(latest);
            if let Some(end_reason) = end_reason {
                break end_reason;
            }
        };
        if symbol_count == 0 {
            return Err(Error::invalid("the input contains no symbols, so nothing was tested"));
        }
        Ok(Outcome::new(self, &mixture, trace, (symbol_count, end_reason)))
    }
}
