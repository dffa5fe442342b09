//! The request of `classify`.

use macro_rules_attribute::derive;

use super::binding::BindFields;
use super::input::{ColumnParameters, TableParameters, check_stdin_count};
use super::request::{Frontend, Request, report_all, require};
use crate::data::{Source, Table};
use crate::error::Result;
use crate::induce::{Classifier, Schema, WeightedModel};
use crate::message::message;
use crate::report::Report;

/// Give each answer to new questions a probability, from a table of questions and answers
#[derive(Clone, Default, clap::Args, BindFields!)]
#[command(after_help = "Examples:
  kolmos classify --train corpora/examples/fruit.csv corpora/examples/fruit-new.csv
  kolmos classify --train corpora/examples/fruit.csv --target colour --json")]
pub struct ClassifyRequest {
    /// Questions with their answers: a table, or label<TAB>text lines
    #[arg(long, value_name = "FILE", required = true)]
    pub train: Option<Source>,
    /// The questions, with or without answers; '-' is standard input. Without any, the
    /// operators are listed with their code lengths and weights
    #[arg(value_name = "QUESTIONS")]
    pub questions: Option<Source>,
    /// The roles of the columns.
    #[command(flatten)]
    pub columns: ColumnParameters,
    /// The layout of the tables.
    #[command(flatten)]
    pub table: TableParameters,
}

impl Request for ClassifyRequest {
    fn run(self, frontend: &impl Frontend) -> Result<()> {
        let train = require("train", self.train)?;
        check_stdin_count(self.questions.iter().chain([&train]))?;
        let classifier =
            Classifier { roles: self.columns.to_roles(), progress: frontend.progress().clone() };
        let (options, roles) = (self.table.to_options(), &classifier.roles);
        let (training, questions) = match self.questions {
            Some(source) => {
                let name = source.name();
                let [training, questions] = Table::read_with_questions(
                    &train,
                    &source.load()?,
                    &options,
                    roles.target.as_deref(),
                )?;
                (training, Some((name, questions)))
            }
            None => (Table::read_with_options(&train, &options)?, None),
        };
        let add_notes = |name: &str, table: &Table| {
            for note in table.provenance().input_notes {
                frontend.add_remark(message!("{name}: {}", note));
            }
        };
        add_notes(&train.name(), &training);
        let schema = Schema::from_table(&training, roles)
            .map_err(|error| error.with_context(train.name()))?;
        if let Some((name, questions)) = &questions {
            add_notes(name, questions);
            schema.check_questions(questions).map_err(|error| error.with_context(name))?;
        }
        let fitted = classifier.fit_with_schema(&training, schema);
        let fitted = fitted.map_err(|error| error.with_context(train.name()))?;
        drop(training);
        fitted.notes().iter().for_each(|note| frontend.add_remark(note));
        let Some((name, questions)) = questions else {
            return report_all(frontend, fitted.operators().to_vec());
        };
        let result = fitted.classify(&questions).map_err(|error| error.with_context(name))?;
        let notes = result.format_notes();
        report_all(frontend, result.answers)?;
        let (target, class_count) = (fitted.target(), fitted.classes().len());
        let ranking = WeightedModel::text(fitted.operators());
        frontend.add_remark(format!(
            "operators for the {class_count} classes of column '{target}':\n{ranking}"
        ));
        notes.iter().for_each(|note| frontend.add_remark(note));
        Ok(())
    }
}
