//! The request of `score`.

use macro_rules_attribute::derive;

use super::binding::BindFields;
use super::input::check_stdin_count;
use super::request::{Frontend, Request, check_unset, format_help, report_all, require};
use crate::data::Source;
use crate::error::{Error, Result};
use crate::induce::{BlankLines, Scorer, WeightedModel};
use crate::message::{Parameter, message};
use crate::report::Report;

const DEFAULT_COMPLETION_COUNT: usize = 10;

/// Give strings their probability as new members of a set
#[derive(Clone, Default, clap::Args, BindFields!)]
#[command(after_help = "Examples:
  kolmos score --set corpora/examples/names.txt corpora/examples/candidates.txt
  kolmos score --set corpora/examples/names.txt --complete Jo")]
pub struct ScoreRequest {
    /// The set, one string a line
    #[arg(long, value_name = "FILE", required = true)]
    pub set: Option<Source>,
    /// The strings to score, one a line; '-' is standard input
    #[arg(value_name = "CANDIDATES")]
    pub candidates: Option<Source>,
    /// Rank the strings with this prefix: among the candidates, or else among all
    #[arg(long, value_name = "PREFIX", allow_hyphen_values = true)]
    pub complete: Option<String>,
    /// The number of completions.
    #[arg(long, value_name = "N", help = format_help("Completions to find", DEFAULT_COMPLETION_COUNT))]
    pub top: Option<usize>,
    /// The characters that could occur
    #[arg(long, value_name = "CHARS", allow_hyphen_values = true)]
    pub alphabet: Option<String>,
    /// What a blank line is [default: layout, unless the set repeats strings of up to three
    /// characters and has blank lines before its last string]
    #[arg(long, value_enum, ignore_case = true)]
    pub blank_lines: Option<BlankLines>,
}

impl Request for ScoreRequest {
    fn run(self, frontend: &impl Frontend) -> Result<()> {
        let set = require("set", self.set)?;
        if self.candidates.is_some() {
            check_unset(&[("top", self.top.is_some())], "given candidates")?;
        } else if self.complete.is_none() {
            let complete = Parameter::with_value("complete", "PREFIX");
            return Err(Error::invalid(message!(
                "there is nothing to score; give candidates or {}",
                complete
            )));
        }
        check_stdin_count(self.candidates.iter().chain([&set]))?;
        let progress = frontend.progress().clone();
        let scorer = Scorer { alphabet: self.alphabet, blank_lines: self.blank_lines, progress };
        let read_candidates = |source: Source| {
            let (lines, note) = scorer.read_lines(&source)?;
            note.iter()
                .for_each(|note| frontend.add_remark(message!("{}: {}", source.name(), note)));
            Ok::<_, Error>(lines)
        };
        let lines = self.candidates.map(read_candidates).transpose()?;
        let language = scorer.fit_lines(&set)?;
        let candidates = lines.map(|lines| language.filter_lines(lines));
        let scores = match (candidates, self.complete) {
            (Some(candidates), None) => language.score(&candidates),
            (Some(candidates), Some(prefix)) => language.rank(&prefix, &candidates),
            (None, prefix) => language.complete(
                &prefix.unwrap_or_default(),
                self.top.unwrap_or(DEFAULT_COMPLETION_COUNT),
            ),
        }?;
        report_all(frontend, scores)?;
        let ranking = WeightedModel::text(language.grammars());
        frontend.add_remark(format!("alphabet: {}; grammars:\n{ranking}", language.alphabet()));
        language.notes().iter().for_each(|note| frontend.add_remark(note));
        Ok(())
    }
}
