//! A user's model of whole distributions, as a hypothesis and as a code.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use kolmos::bits::BitWriter;
use kolmos::code::{Arithmetic, Machine, Task};
use kolmos::converge::Converger;
use kolmos::data::{Alphabet, Sequence, Spelling, Symbol};
use kolmos::hypothesis::{Defaults, Hypotheses, PredictorConfig, UserModel};
use kolmos::model::{DistributionModel, DistributionPredictor};
use kolmos::predict::{Forecaster, Prediction};
use kolmos::report::Report;
use kolmos::{Error, Estimator, Progress, Result};

use crate::hypotheses::parse_spec;
use crate::support::{build_verifying_estimator, generate_random_bytes};

/// The behaviour of a test model's `predict_all`.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Batching {
    Unsupported,
    Exact,
    /// Rounds to float32.
    Rounded,
    /// Starts from the initial state in each call, and learns nothing.
    Stateless,
    /// Reads the predicted symbol, from this index on.
    LookAhead(usize),
    /// Omits the last row.
    Truncated,
}

/// Edits the row for the symbol at an index, or fails.
type RowHook = dyn Fn(usize, &mut Vec<f64>) -> Result<()> + Send + Sync;

/// Laplace's rule of succession, with configurable faults. It is its own predictor.
#[derive(Clone)]
struct Laplace {
    batching: Batching,
    row_hook: Arc<RowHook>,
    /// The numbers of calls to `predict` and to `predict_all`, over all predictors.
    call_counts: Arc<[AtomicUsize; 2]>,
    counts: Vec<f64>,
    position: usize,
    has_prediction: bool,
}

impl Laplace {
    fn new(batching: Batching) -> Self {
        let (call_counts, counts, position, has_prediction) = Default::default();
        let row_hook = Arc::new(|_, _: &mut Vec<f64>| Ok(()));
        Self { batching, row_hook, call_counts, counts, position, has_prediction }
    }

    fn with_hook(
        self,
        hook: impl Fn(usize, &mut Vec<f64>) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        Self { row_hook: Arc::new(hook), ..self }
    }

    fn with_failure_at(self, failing_index: usize) -> Self {
        self.with_hook(
            move |index, _| {
                if index == failing_index { Err(create_callback_error()) } else { Ok(()) }
            },
        )
    }

    fn to_user_model(&self) -> UserModel {
        UserModel { name: "mine".into(), model: Arc::new(self.clone()), prior_bits: 8.0 }
    }

    fn get_call_counts(&self) -> [usize; 2] {
        self.call_counts.each_ref().map(|count| count.load(Relaxed))
    }

    fn create_initial_state(&self, alphabet_size: usize) -> Self {
        Self { counts: vec![1.0; alphabet_size], position: 0, ..self.clone() }
    }

    fn compute_row(&self) -> Result<Vec<f64>> {
        let total = (self.position + self.counts.len()) as f64;
        let mut row = self.counts.iter().map(|count| count / total).collect();
        (self.row_hook)(self.position, &mut row).map(|()| row)
    }

    fn count_symbol(&mut self, symbol: Symbol) {
        self.counts[symbol as usize] += 1.0;
        self.position += 1;
        self.has_prediction = false;
    }
}

impl DistributionModel for Laplace {
    fn create_predictor(&self, alphabet_size: usize) -> Result<Box<dyn DistributionPredictor>> {
        Ok(Box::new(self.create_initial_state(alphabet_size)))
    }
}

impl DistributionPredictor for Laplace {
    fn predict(&mut self, probabilities: &mut Vec<f64>) -> Result<()> {
        assert!(!std::mem::replace(&mut self.has_prediction, true), "predict was called twice");
        self.call_counts[0].fetch_add(1, Relaxed);
        probabilities.extend(self.compute_row()?);
        Ok(())
    }

    fn update(&mut self, symbol: Symbol) -> Result<()> {
        assert!(self.has_prediction, "update was called without predict");
        self.count_symbol(symbol);
        Ok(())
    }

    fn predict_all(&mut self, symbols: &[Symbol]) -> Result<Option<(Vec<f64>, [usize; 2])>> {
        self.call_counts[1].fetch_add(1, Relaxed);
        let (size, mut rows) = (self.counts.len(), Vec::new());
        assert!(symbols.len() * size <= 1 << 22, "the batch exceeds 32 MiB");
        self.has_prediction &= self.batching == Batching::Unsupported;
        let (state, symbols) = match self.batching {
            Batching::Unsupported => return Ok(None),
            Batching::Stateless => (&mut self.create_initial_state(size), symbols),
            Batching::Truncated => (self, &symbols[..symbols.len() - 1]),
            _ => (self, symbols),
        };
        for &symbol in symbols {
            let mut row = state.compute_row()?;
            match state.batching {
                Batching::Rounded => row.iter_mut().for_each(|p| *p = f64::from(*p as f32)),
                Batching::LookAhead(start) if state.position >= start => {
                    row.iter_mut().for_each(|p| *p /= 2.0);
                    row[symbol as usize] += 0.5;
                }
                _ => {}
            }
            rows.extend(row);
            state.count_symbol(symbol);
        }
        Ok(Some((rows, [symbols.len(), size])))
    }
}

fn create_callback_error() -> Error {
    Error::Callback(Box::new(std::fmt::Error))
}

fn assert_callback_error<T>(result: Result<T>) {
    match result.map(drop) {
        Err(Error::Callback(error)) => assert!(error.is::<std::fmt::Error>()),
        other => panic!("expected the callback's error, got {other:?}"),
    }
}

fn assert_invalid<T>(result: Result<T>, expected_parts: &[&str]) {
    match result.map(drop) {
        Err(Error::Invalid(message)) => {
            assert!(
                expected_parts.iter().all(|part| message.to_string().contains(part)),
                "{message}"
            );
        }
        other => panic!("expected an error with {expected_parts:?}, got {other:?}"),
    }
}

fn generate_sequence(alphabet_size: u64, length: usize) -> Sequence {
    let bytes = generate_random_bytes(7, length);
    let symbols = bytes.iter().map(|&byte| u64::from(byte).pow(2) * alphabet_size / 65_536);
    Sequence::new(Spelling::Naturals(Alphabet::with_max_symbol(alphabet_size - 1)), symbols)
        .unwrap()
}

/// Returns log₂ of (n + k − 1)! / ((k − 1)! Π counts!), the log loss of Laplace's rule.
fn compute_laplace_bits(sequence: &Sequence) -> f64 {
    let log2_factorial = |n: usize| libm::lgamma(n as f64 + 1.0) / 2f64.ln();
    let mut counts = vec![0; sequence.alphabet().size() as usize];
    sequence.iter().for_each(|symbol| counts[symbol as usize] += 1);
    log2_factorial(sequence.len() + counts.len() - 1)
        - log2_factorial(counts.len() - 1)
        - counts.into_iter().map(log2_factorial).sum::<f64>()
}

fn create_hypotheses(model: &Laplace, specs: &[&str]) -> Hypotheses {
    Hypotheses {
        defaults: Some(Defaults::None),
        specs: specs.iter().copied().map(parse_spec).collect(),
        models: vec![model.to_user_model()],
        ..Hypotheses::default()
    }
}

fn run_prediction(model: &Laplace, specs: &[&str], sequence: &Sequence) -> Result<Prediction> {
    Forecaster { hypotheses: create_hypotheses(model, specs), next: 5, ..Forecaster::default() }
        .predict(sequence)
}

fn create_converger(model: &Laplace) -> Converger {
    let hypotheses = create_hypotheses(model, &[]);
    Converger { hypotheses, length: 300, trials: 3, codes: Vec::new(), ..Converger::default() }
}

fn create_code_converger(model: &Laplace) -> Converger {
    let mut converger =
        Converger { length: 300, trials: 2, codes: vec!["mine".into()], ..Converger::default() };
    converger.hypotheses.defaults = Some(Defaults::Light);
    converger.machine.add(Arithmetic(model.to_user_model())).unwrap();
    converger
}

fn create_estimator(model: &Laplace) -> Estimator {
    let mut estimator = build_verifying_estimator(&["mine"]);
    estimator.machine.add(Arithmetic(model.to_user_model())).unwrap();
    estimator
}

#[test]
fn the_log_loss_matches_the_closed_form_with_every_kind_of_batching() {
    use Batching::*;
    for (size, length) in [(1, 9), (2, 0), (2, 1), (2, 20_000), (5, 9000), (256, 300), (5000, 900)]
    {
        let sequence = generate_sequence(size, length);
        for batching in [Unsupported, Exact, Rounded, Stateless] {
            let prediction = run_prediction(&Laplace::new(batching), &[], &sequence).unwrap();
            let error = prediction.bits - compute_laplace_bits(&sequence);
            assert!(error.abs() < 1e-3, "{size} symbols, length {length}, {batching:?}: {error}");
            let zero_count = sequence.iter().filter(|&symbol| symbol == 0).count();
            let expected = (zero_count + 1) as f64 / (length as f64 + size as f64);
            assert!((prediction.next[0].1 - expected).abs() < 1e-12);
        }
    }
}

#[test]
fn a_million_bits_take_few_calls() {
    let constant = Laplace::new(Batching::Exact).with_hook(|_, row| {
        row.fill(0.5);
        Ok(())
    });
    for model in [Laplace::new(Batching::Rounded), constant] {
        run_prediction(&model, &[], &generate_sequence(2, 1_000_000)).unwrap();
        let [step_count, batch_count] = model.get_call_counts();
        assert!(step_count < 700 && batch_count < 130, "{step_count}, {batch_count}");
    }
}

#[test]
fn stateless_batching_is_detected_after_a_prefix_of_equal_rows() {
    let sequence = generate_sequence(2, 20_000);
    let [expected, stateful, stateless] =
        [Batching::Unsupported, Batching::Exact, Batching::Stateless].map(|batching| {
            let model = Laplace::new(batching).with_hook(|index, row| {
                row.iter_mut().filter(|_| index < 1000).for_each(|p| *p = 0.5);
                Ok(())
            });
            run_prediction(&model, &[], &sequence).unwrap().bits
        });
    assert_eq!([stateful, stateless], [expected; 2]);
}

/// A chain in which a symbol repeats with probability 0.9. Its `predict_all` ignores the state.
struct StatelessChain(Symbol);

impl StatelessChain {
    const ROWS: [[f64; 2]; 2] = [[0.9, 0.1], [0.1, 0.9]];
}

impl DistributionModel for StatelessChain {
    fn create_predictor(&self, _: usize) -> Result<Box<dyn DistributionPredictor>> {
        Ok(Box::new(Self(0)))
    }
}

impl DistributionPredictor for StatelessChain {
    fn predict(&mut self, probabilities: &mut Vec<f64>) -> Result<()> {
        probabilities.extend(Self::ROWS[self.0 as usize]);
        Ok(())
    }

    fn update(&mut self, symbol: Symbol) -> Result<()> {
        self.0 = symbol;
        Ok(())
    }

    fn predict_all(&mut self, symbols: &[Symbol]) -> Result<Option<(Vec<f64>, [usize; 2])>> {
        let contexts = [&0].into_iter().chain(symbols).take(symbols.len());
        let rows = contexts.flat_map(|&context| Self::ROWS[context as usize]).collect();
        Ok(Some((rows, [symbols.len(), 2])))
    }
}

#[test]
fn stateless_batching_is_detected_if_only_the_last_symbol_changes_the_state() {
    let mut forecaster = Forecaster::default();
    forecaster.hypotheses.defaults = Some(Defaults::None);
    let model = Arc::new(StatelessChain(0));
    forecaster.hypotheses.models.push(UserModel { name: "chain".into(), model, prior_bits: 0.0 });
    for zero_count in [0, 255, 256, 8191, 10_000] {
        let symbols = std::iter::repeat_n(0, zero_count).chain([1]);
        let prediction = forecaster.predict(&Sequence::new(Spelling::Bits, symbols).unwrap());
        assert!((prediction.unwrap().next[1].1 - 0.9).abs() < 1e-12, "{zero_count}");
    }
}

#[test]
fn look_ahead_is_reported_with_the_model_and_the_index() {
    let (sequence, source) = (generate_sequence(2, 20_000), parse_spec("bernoulli(1/3)"));
    let (model, expected) =
        (Laplace::new(Batching::LookAhead(200)), ["'mine'", "index 200:", "look ahead"]);
    assert_invalid(run_prediction(&model, &[], &sequence), &expected);
    assert_invalid(create_estimator(&model).estimate(&sequence), &expected);
    assert_invalid(create_converger(&model).run_on_sequence(&sequence), &expected);
    assert_invalid(create_converger(&model).source(&source), &expected);
    // After the prefix, it is caught at the start of the next block.
    assert_invalid(
        run_prediction(&Laplace::new(Batching::LookAhead(1000)), &[], &sequence),
        &["index 8192:"],
    );
    assert_invalid(
        run_prediction(&Laplace::new(Batching::LookAhead(0)), &[], &sequence.slice(0..3)),
        &["index 0:"],
    );
}

#[test]
fn invalid_rows_are_reported_with_the_model_and_the_index() {
    let sequence = generate_sequence(2, 10_000);
    let cases: [(&[f64], &str); 6] = [
        (&[1.5, -0.5], "-0.5"),
        (&[f64::NAN, 0.5], "NaN"),
        (&[0.5, f64::INFINITY], "inf"),
        (&[0.5, 0.502], "sum to 1.002"),
        (&[1.0], "expected"),
        (&[], "expected"),
    ];
    for ((invalid_row, cause), batching) in
        cases.into_iter().flat_map(|case| [(case, Batching::Unsupported), (case, Batching::Exact)])
    {
        let model = Laplace::new(batching).with_hook(move |index, row| {
            if index == 8192 {
                *row = invalid_row.into();
            }
            Ok(())
        });
        // The compressor could otherwise continue alone.
        let expected = ["'mine'", "index 8192:", cause];
        assert_invalid(run_prediction(&model, &["compressor(deflate)"], &sequence), &expected);
        assert_invalid(create_estimator(&model).estimate(&sequence), &expected);
    }
    assert_invalid(
        run_prediction(&Laplace::new(Batching::Truncated), &[], &sequence),
        &["'mine'", "index 0:", "[255, 2]"],
    );
    let model = Laplace::new(Batching::Exact).with_hook(|index, row| {
        row[0] += f64::from(index == 9000);
        Ok(())
    });
    assert_invalid(run_prediction(&model, &[], &sequence), &["index 9000:", "predict_all"]);
    let conditional =
        |length| Estimator { given: Some(sequence.slice(0..length)), ..create_estimator(&model) };
    assert_invalid(conditional(1000).estimate(&sequence), &["index 8000:"]);
    assert_invalid(conditional(9001).estimate(&sequence), &["index 9000 of the given sequence"]);
}

#[test]
fn rows_are_normalised() {
    let model = Laplace::new(Batching::Exact).with_hook(|_, row| {
        row.iter_mut().for_each(|p| *p *= 1.0009);
        Ok(())
    });
    let sequence = generate_sequence(3, 1000);
    let bits = run_prediction(&model, &[], &sequence).unwrap().bits;
    assert!((bits - compute_laplace_bits(&sequence)).abs() < 1e-6);
}

#[test]
fn a_callback_error_ends_every_operation_as_itself() {
    let (sequence, source) = (generate_sequence(2, 300), parse_spec("bernoulli(1/3)"));
    for batching in [Batching::Unsupported, Batching::Exact] {
        for index in [0, 2, 299] {
            let model = Laplace::new(batching).with_failure_at(index);
            assert_callback_error(run_prediction(&model, &["uniform"], &sequence));
            assert_callback_error(create_estimator(&model).estimate(&sequence));
            for converger in [create_converger(&model), create_code_converger(&model)] {
                assert_callback_error(converger.source(&source));
                assert_callback_error(converger.source(&parse_spec("categorical(1/2, 1/4, 1/4)")));
                let specs = vec![parse_spec("uniform")];
                let hypotheses = Hypotheses { specs, ..converger.hypotheses.clone() };
                let converger = Converger { hypotheses, ..converger };
                assert_callback_error(converger.run_on_sequence(&sequence));
                assert!(converger.progress.check_interrupted().is_ok());
            }
        }
        // The next symbol, and the last of the continuation.
        for index in [300, 304] {
            for specs in [&[][..], &["compressor(deflate)"]] {
                assert_callback_error(run_prediction(
                    &Laplace::new(batching).with_failure_at(index),
                    specs,
                    &sequence,
                ));
            }
        }
        let converger = create_converger(&Laplace::new(batching).with_failure_at(2));
        assert_callback_error(converger.run_set_induction(&source));
        assert_callback_error(converger.run_operator_induction(&source, None));
    }
}

#[test]
fn a_callback_error_in_verification_or_a_profile_is_returned_as_itself() {
    let sequence = generate_sequence(5, 300);
    // The first pass encodes, the second decodes, and the third computes the profile.
    for (failing_pass, failing_index) in [(1, 0), (1, 299), (2, 0), (2, 299)] {
        let pass_count = AtomicUsize::new(0);
        let model = Laplace::new(Batching::Unsupported).with_hook(move |index, _| {
            let is_failing =
                index == failing_index && pass_count.fetch_add(1, Relaxed) == failing_pass;
            if is_failing { Err(create_callback_error()) } else { Ok(()) }
        });
        assert_callback_error(
            Estimator { profile: true, ..create_estimator(&model) }.estimate(&sequence),
        );
    }
}

#[test]
fn the_model_is_not_called_after_a_failure_or_an_interruption() {
    let sequence = generate_sequence(2, 100_000);
    let model = Laplace::new(Batching::Unsupported).with_failure_at(10);
    assert_callback_error(run_prediction(&model, &[], &sequence));
    assert_eq!(model.get_call_counts()[0], 11);

    let mut forecaster = Forecaster::default();
    let progress = forecaster.progress.clone();
    let model = Laplace::new(Batching::Unsupported).with_hook(move |_, _| {
        progress.stop();
        Ok(())
    });
    forecaster.hypotheses = create_hypotheses(&model, &[]);
    assert!(matches!(forecaster.predict(&sequence), Err(Error::Interrupted)));
    assert_eq!(model.get_call_counts()[0], 1);
}

#[test]
fn a_clone_replays_the_history_on_first_use() {
    for batching in [Batching::Unsupported, Batching::Exact, Batching::Stateless] {
        let (model, sequence) = (Laplace::new(batching), generate_sequence(3, 1000));
        let config = PredictorConfig::new(sequence.spelling().clone(), sequence.len()).unwrap();
        let class =
            create_hypotheses(&model, &[]).build_class(None, Defaults::None, &config).unwrap();
        let mut original = class.members()[0].predictor.clone();
        original.scan_sequence(&sequence, |_, _| Ok(true)).unwrap();
        let call_counts = model.get_call_counts();
        let mut clone = original.clone();
        assert_eq!(model.get_call_counts(), call_counts);
        original.update(2);
        clone.update(2);
        assert_eq!(clone.distribution(), original.distribution());
    }
}

#[test]
fn a_program_decodes_despite_rounding_and_costs_the_log_loss() {
    let (sequence, progress) = (generate_sequence(6, 5000), Progress::default());
    let mut machine = Machine::default();
    let opcode = machine.add(Arithmetic(Laplace::new(Batching::Rounded).to_user_model())).unwrap();
    let (given, suffix) = (sequence.slice(0..4000), sequence.slice(4000..5000));
    let mut task = Task::new(&suffix, &progress);
    task.known.given = Some(&given);
    let conditional_bits = compute_laplace_bits(&sequence) - compute_laplace_bits(&given);
    for (is_primed, log_loss) in [(false, compute_laplace_bits(&suffix)), (true, conditional_bits)]
    {
        let program = machine.encode(opcode, is_primed, &task, BitWriter::new()).unwrap().unwrap();
        machine.verify(&program, &task).unwrap();
        assert!((0.0..64.0).contains(&(program.length().as_f64() - log_loss)));
    }
    let estimator = Estimator {
        given: Some(given),
        profile: true,
        ..create_estimator(&Laplace::new(Batching::Exact))
    };
    let profile = estimator.estimate(&suffix).unwrap().profile.unwrap();
    assert!((profile.bits - conditional_bits).abs() < 1e-6);
}

#[test]
fn a_zero_probability_rules_out_a_hypothesis_but_has_a_program() {
    let model = Laplace::new(Batching::Exact).with_hook(|_, row| {
        row.fill(0.0);
        row[0] = 1.0;
        Ok(())
    });
    let sequence = generate_sequence(5, 300);
    let estimate = create_estimator(&model).estimate(&sequence).unwrap();
    assert!(estimate.verified);
    let curves = create_code_converger(&model).run_on_sequence(&sequence).unwrap();
    let rate = curves.codes[0].bits_per_symbol.last().unwrap().unwrap();
    assert!((rate * 300.0 - estimate.bits.as_f64()).abs() < 1e-6);
    for spec in ["uniform", "compressor(deflate)"] {
        let prediction = run_prediction(&model, &[spec], &sequence).unwrap();
        assert_eq!(
            (&*prediction.posterior[1].hypothesis, prediction.posterior[1].bits),
            ("mine", None)
        );
    }
    assert_invalid(run_prediction(&model, &[], &sequence), &["rules out the data"]);
}

#[test]
fn an_alphabet_over_the_limit_is_refused() {
    let model = Laplace::new(Batching::Exact);
    assert!(run_prediction(&model, &[], &generate_sequence(65_536, 70)).is_ok());
    let sequence = generate_sequence(65_537, 10);
    assert!(matches!(run_prediction(&model, &[], &sequence), Err(Error::Limit(_))));
    let error = create_estimator(&model).estimate(&sequence).unwrap_err();
    assert!(matches!(error, Error::Limit(_)) && error.to_string().contains("'mine'"), "{error}");
}

#[test]
fn invalid_prior_weights_are_reported_with_the_model() {
    for (prior_bits, cause) in [(0.0, "must sum to at most 1"), (-1.0, "from 0"), (f64::NAN, "NaN")]
    {
        let mut forecaster = Forecaster::default();
        forecaster
            .hypotheses
            .models
            .push(UserModel { prior_bits, ..Laplace::new(Batching::Exact).to_user_model() });
        assert_invalid(
            forecaster.predict(&generate_sequence(2, 10)),
            &["'mine'", "prior_bits", cause],
        );
    }
}

fn assert_relative<R: Report>(report: R) {
    assert_eq!(serde_json::to_value(&report).unwrap()["relative_to"], serde_json::json!(["mine"]));
    let reports = [report];
    assert!(R::text(&reports).contains("relative to mine"));
    assert!(R::plot(&reports).unwrap().svg().unwrap().contains("relative to mine"));
}

#[test]
fn results_are_marked_as_relative_to_the_model() {
    let (model, sequence) = (Laplace::new(Batching::Exact), generate_sequence(2, 2000));
    let (converger, source) = (create_converger(&model), parse_spec("bernoulli(1/3)"));
    let curves = converger.run_on_sequence(&sequence).unwrap();
    let rate = curves.hypotheses[0].bits_per_symbol.last().unwrap().unwrap();
    assert!((rate * 2000.0 - compute_laplace_bits(&sequence)).abs() < 1e-6);
    assert_relative(curves);
    assert_relative(converger.source(&source).unwrap());
    assert_relative(converger.run_set_induction(&source).unwrap());
    assert_relative(converger.run_operator_induction(&source, None).unwrap());
    assert_relative(run_prediction(&model, &[], &sequence).unwrap());
    let prediction = Forecaster::default().predict(&sequence.slice(0..10)).unwrap();
    assert!(serde_json::to_value(prediction).unwrap().get("relative_to").is_none());
}
