//! Text and CSV reports for string scores, classifications and model weights.

use super::{Cell, MAX_NAME_WIDTH, Report, Table, truncate_middle};
use crate::induce::{Classified, Scored, WeightedModel};

impl Scored {
    fn to_cells(&self, string: String) -> Vec<(&'static str, Cell)> {
        let mut cells = vec![
            ("string", Cell::Text(string)),
            ("bits", Cell::Real(self.bits, 2)),
            ("bits_per_symbol", Cell::Real(self.bits_per_symbol, 3)),
        ];
        cells.extend(
            self.probability.map(|probability| ("probability", Cell::Real(probability, 4))),
        );
        cells
    }
}

fn format_table<'a>(records: impl Iterator<Item = Vec<(&'a str, Cell)>>) -> String {
    let mut table = Table::from_records(records);
    table.header.iter_mut().for_each(|name| *name = name.replace('_', " "));
    table.to_string()
}

impl Report for Scored {
    fn to_table(&self) -> Table {
        Table::from_records([self.to_cells(self.string.clone())])
    }

    fn text(scores: &[Self]) -> String {
        format_table(
            scores
                .iter()
                .map(|score| score.to_cells(truncate_middle(&score.string, MAX_NAME_WIDTH))),
        )
    }
}

impl Report for Classified {
    /// Each class adds a column named after it.
    fn to_table(&self) -> Table {
        let column_names =
            Vec::from_iter(self.probabilities.keys().map(|class| format!("probability {class}")));
        let mut cells =
            vec![("line", Cell::Integer(self.line)), ("label", Cell::from(&self.label))];
        cells.extend(
            column_names
                .iter()
                .zip(self.probabilities.values())
                .map(|entry| (&**entry.0, Cell::Real(*entry.1, 4))),
        );
        cells.extend([
            ("actual", self.actual.as_ref().into()),
            ("repeats_training", self.repeats_training.into()),
        ]);
        Table::from_records([cells])
    }

    fn text(predictions: &[Self]) -> String {
        let has_targets = predictions.iter().any(|prediction| prediction.actual.is_some());
        format_table(predictions.iter().map(|prediction| {
            let others =
                prediction.probabilities.iter().filter(|other| *other.0 != prediction.label);
            let runner_up = others.min_by(|a, b| b.1.total_cmp(a.1));
            let probability = |probability: Option<&f64>| {
                probability.map_or(Cell::Empty, |&value| Cell::Real(value, 4))
            };
            let mut cells = vec![
                ("line", Cell::Integer(prediction.line)),
                ("label", Cell::from(&prediction.label)),
                ("probability", probability(prediction.probabilities.get(&prediction.label))),
                ("runner-up", runner_up.map(|entry| entry.0).into()),
                ("probability", probability(runner_up.map(|entry| entry.1))),
            ];
            cells.extend(has_targets.then(|| ("actual", prediction.actual.as_ref().into())));
            cells
        }))
    }
}

impl WeightedModel {
    fn to_cells(&self) -> Vec<(&'static str, Cell)> {
        vec![
            ("model", Cell::from(&self.model)),
            ("prior_bits", Cell::Real(self.prior_bits, 1)),
            ("data_bits", Cell::Real(self.data_bits, 1)),
            ("weight", Cell::Real(self.weight, 4)),
        ]
    }
}

impl Report for WeightedModel {
    fn to_table(&self) -> Table {
        Table::from_records([self.to_cells()])
    }

    /// Lists the models by descending weight.
    fn text(models: &[Self]) -> String {
        let mut models = Vec::from_iter(models);
        models
            .sort_by(|a, b| (a.prior_bits + a.data_bits).total_cmp(&(b.prior_bits + b.data_bits)));
        format_table(models.into_iter().map(Self::to_cells))
    }
}
