//! The request of `select`.

use std::mem::take;
use std::path::PathBuf;

use macro_rules_attribute::derive;

use super::binding::BindFields;
use super::input::{ColumnParameters, InputParameters, check_stdin_count, list_inputs};
use super::request::{Frontend, Request, check_unset, prepare_output, prepare_plot, report_all};
use crate::data::{Decimal, Source};
use crate::error::Result;
use crate::message::message;
use crate::progress::Progress;
use crate::report::plot::PlotFile;
use crate::report::{OutputFile, OutputKind};
use crate::select::maxent::Constraint;
use crate::select::{
    Answers, Compressors, Criterion, Data, MaximumEntropy, Options, Selection, Selector,
};

/// Choose the model that gives the data its shortest description
#[derive(Clone, Default, clap::Args, BindFields!)]
#[command(after_help = "Examples:
  kolmos select markov corpora/samples/dna.txt
  kolmos select polynomial corpora/examples/fall.csv --plot fit.svg
  kolmos select tree corpora/examples/fruit.csv --apply corpora/examples/fruit-new.csv
  kolmos select maxent --range 1..6 --mean 4.5")]
pub struct SelectRequest {
    /// The family of models.
    #[arg(help = describe_families())]
    pub family: String,
    /// Files or directories; '-' is standard input
    #[arg(value_name = "FILE")]
    pub data: Vec<Source>,
    /// Model this string
    #[arg(long, value_name = "STRING", allow_hyphen_values = true)]
    pub text: Option<String>,
    /// Predict for each row or string of this file
    #[arg(long, value_name = "FILE")]
    pub apply: Option<Source>,
    /// Plot the bits against size, and the fit
    #[arg(long, value_name = "FILE.svg|png")]
    pub plot: Option<PathBuf>,
    /// Write the winning tree or automaton for Graphviz
    #[arg(long, value_name = "FILE.dot")]
    pub graphviz: Option<PathBuf>,
    /// What to rank by
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    pub criterion: Criterion,
    /// The largest model to consider, in the family's unit
    #[arg(long, value_name = "N")]
    pub max_size: Option<usize>,
    /// The roles of a table's columns.
    #[command(flatten)]
    pub columns: ColumnParameters,
    /// code: try only these compressors
    #[arg(long, value_name = "NAME,…", value_delimiter = ',')]
    pub codes: Vec<String>,
    /// maxent: the mean, over the integers of the range
    #[arg(long, value_name = "M", allow_hyphen_values = true)]
    pub mean: Option<Decimal>,
    /// maxent: 'mean=4.5', 'variance=2', 'x^3=100' or 'P(6)=0.3'; may be repeated
    #[arg(long, value_name = "NAME=VALUE")]
    pub constraint: Vec<Constraint>,
    /// How to read a sequence or a table.
    #[command(flatten, next_help_heading = "Reading the input")]
    pub input: InputParameters,
}

fn describe_families() -> String {
    let selector = Selector::default();
    let names = selector.families().map(|family| format!("{} ({})", family.name(), family.unit()));
    format!("The family of models, with what its size counts: {}", Vec::from_iter(names).join(", "))
}

impl SelectRequest {
    /// Builds the selector, and moves the parameters of `family` into it. Fails if a parameter of
    /// another family is set.
    fn build_selector(&mut self, progress: &Progress) -> Result<Selector> {
        let mut selector = Selector::new(Options {
            criterion: self.criterion,
            max_size: self.max_size,
            roles: self.columns.to_roles(),
            reading: self.input.to_reading(),
        });
        selector.estimator.progress = progress.clone();
        let family_name = selector.find_family(&self.family)?.name().to_owned();
        match &*family_name {
            "code" => selector.replace(Compressors { codes: take(&mut self.codes) })?,
            "maxent" => selector.replace(MaximumEntropy {
                mean: self.mean.take().map(Decimal::to_f64),
                constraints: take(&mut self.constraint),
            })?,
            _ => {}
        }
        let unused_parameters = [
            ("codes", !self.codes.is_empty()),
            ("mean", self.mean.is_some()),
            ("constraint", !self.constraint.is_empty()),
        ];
        check_unset(&unused_parameters, family_name)?;
        Ok(selector)
    }
}

impl Request for SelectRequest {
    fn run(mut self, frontend: &impl Frontend) -> Result<()> {
        let selector = self.build_selector(frontend.progress())?;
        let has_data = !self.data.is_empty() || self.text.is_some();
        let mut inputs = list_inputs(frontend, self.data, &[])?;
        inputs.extend(
            self.text.map(|text| Source::Memory { name: "text".into(), bytes: text.into() }),
        );
        let sources = inputs.iter().chain(&self.apply);
        check_stdin_count(sources.clone())?;
        let plot = prepare_plot(self.plot.as_deref(), sources.clone())?;
        let graph = prepare_output(self.graphviz.as_deref(), OutputKind::Graphviz, sources)?;
        OutputFile::check_distinct(graph.iter().chain(plot.as_ref().map(PlotFile::file)))?;
        let inputs = self.input.split_inputs(frontend, inputs)?;
        if inputs.len() > 1 {
            let outputs = [
                ("apply", self.apply.is_some()),
                ("plot", plot.is_some()),
                ("graphviz", graph.is_some()),
            ];
            check_unset(&outputs, "more than one input")?;
        }
        let mut inputs = match has_data {
            true => inputs.into_iter().map(Data::from).collect(),
            false => vec![Data::Nothing],
        };
        let mut queries = None;
        if let Some(source) = self.apply
            && let Some(data) = inputs.pop()
        {
            let name = source.name();
            let ([data, query_data], notes) =
                selector.prepare_queries(&self.family, data, source)?;
            notes.iter().for_each(|note| frontend.add_remark(message!("{name}: {}", note)));
            inputs.push(data);
            queries = Some(query_data);
        }
        let select_model = |data: &Data| -> Result<Selection> {
            let selection = match queries.is_some() && plot.is_none() {
                true => selector.fit(&self.family, data)?,
                false => selector.select(&self.family, data)?,
            };
            if let Some(file) = &graph {
                file.write(selection.to_graphviz()?.as_bytes())?;
            }
            if let Some(file) = &plot {
                let scores = queries.as_ref().map(|queries| selection.score_candidates(queries));
                file.write(
                    &selection.build_figure_with_scores(&scores.transpose()?.unwrap_or_default()),
                )?;
            }
            Ok(selection)
        };
        let (Some(queries), [data]) = (&queries, &inputs[..]) else {
            return frontend.report_each(|emit| inputs.iter().map(select_model).try_for_each(emit));
        };
        let selection = select_model(data)?;
        for note in &selection.provenance.input_notes {
            frontend.add_remark(message!("{}: {}", &selection.input, note));
        }
        selection.notes.iter().for_each(|note| frontend.add_remark(note));
        let result = Answers::from(selection.apply(queries)?);
        let notes = result.format_notes();
        report_all(frontend, result.answers)?;
        notes.iter().for_each(|note| frontend.add_remark(note));
        Ok(())
    }
}
