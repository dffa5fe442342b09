//! Requests run through the library, on a front end other than the command's.

use std::sync::Mutex;

use clap::Parser;
use kolmos::api::{
    ClassifyRequest, ConvergeRequest, DistanceRequest, Emit, EnumerateRequest, EstimateRequest,
    Frontend, PredictRequest, Request, SampleRequest, ScoreRequest, SelectRequest, TestRequest,
};
use kolmos::report::Report;
use kolmos::{Error, Message, Progress, Result, Syntax};
use serde_json::Value;

use crate::support::{build_kolmos_command, parse_json_lines};

/// Collects reports as JSON, and fails at the first bad input.
#[derive(Default)]
struct JsonCollector {
    progress: Progress,
    reports: Mutex<Vec<Value>>,
}

impl Frontend for JsonCollector {
    const SYNTAX: Syntax = |parameter| parameter.name.into();

    fn progress(&self) -> &Progress {
        &self.progress
    }

    fn report_each<R: Report>(&self, work: impl FnOnce(Emit<R>) -> Result<()>) -> Result<()> {
        work(&mut |report| {
            let json = serde_json::to_string(&report?).unwrap();
            self.reports.lock().unwrap().push(serde_json::from_str(&json).unwrap());
            Ok(())
        })
    }

    fn skip_input(&self, error: Error) -> Result<()> {
        Err(error)
    }

    fn warn(&self, _: &Error) {}

    fn add_remark(&self, _: impl Into<Message>) {}
}

#[derive(Parser)]
enum AnyRequest {
    Estimate(Box<EstimateRequest>),
    Test(Box<TestRequest>),
    Predict(Box<PredictRequest>),
    Converge(Box<ConvergeRequest>),
    Select(Box<SelectRequest>),
    Score(Box<ScoreRequest>),
    Classify(Box<ClassifyRequest>),
    Distance(Box<DistanceRequest>),
    Enumerate(Box<EnumerateRequest>),
    Sample(Box<SampleRequest>),
}

/// Returns the reports of the request that the command's `arguments` describe.
pub fn run_request<'a>(arguments: impl IntoIterator<Item = &'a str>) -> Result<Vec<Value>> {
    let collector = JsonCollector::default();
    match AnyRequest::try_parse_from(["kolmos"].into_iter().chain(arguments)).unwrap() {
        AnyRequest::Estimate(request) => request.run(&collector),
        AnyRequest::Test(request) => request.run(&collector),
        AnyRequest::Predict(request) => request.run(&collector),
        AnyRequest::Converge(request) => request.run(&collector),
        AnyRequest::Select(request) => request.run(&collector),
        AnyRequest::Score(request) => request.run(&collector),
        AnyRequest::Classify(request) => request.run(&collector),
        AnyRequest::Distance(request) => request.run(&collector),
        AnyRequest::Enumerate(request) => request.run(&collector),
        AnyRequest::Sample(request) => request.run(&collector),
    }?;
    Ok(collector.reports.into_inner().unwrap())
}

#[test]
fn a_request_gives_the_reports_of_its_command() {
    for arguments in ["estimate --text abab --text xyz", "select urn corpora/examples/rolls.txt"] {
        let expected = parse_json_lines(&build_kolmos_command(arguments).arg("--json").assert());
        assert_eq!(run_request(arguments.split(' ')).unwrap(), expected);
    }
}

#[test]
fn an_invalid_combination_names_its_parameters() {
    let cases: [(_, &[_]); 6] = [
        ("estimate --text a --window 5", &["window", "profile"]),
        ("converge corpora/samples/pi.txt --trials 5", &["trials"]),
        ("converge --source uniform --then uniform", &["then", "kind"]),
        ("select urn --text 01 --mean 3", &["mean"]),
        ("score --set corpora/examples/names.txt", &["complete"]),
        ("sample --variables 3 --trials 5", &["trials", "formula"]),
    ];
    for (arguments, expected) in cases {
        let Err(Error::Invalid(message)) = run_request(arguments.split(' ')) else {
            panic!("{arguments} must be invalid");
        };
        assert_eq!(Vec::from_iter(message.parameters().map(|parameter| parameter.name)), expected);
    }
}
