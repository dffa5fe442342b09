//! Text and CSV reports for predictions and their scores.

use std::fmt;

use crate::report::{Cell, Report, Table, format_thousands};
use crate::select::{Answers, Prediction, Score, Target};

impl Prediction {
    /// Returns the cells of this prediction. Text output shows numbers with `decimals` decimal
    /// places.
    fn to_cells(&self, decimals: usize) -> Vec<(&'static str, Cell)> {
        let to_cell = |target: &Target| match target {
            Target::Label(label) => Cell::from(label),
            Target::Number(number) => Cell::Real(*number, decimals),
        };
        let mut cells =
            vec![("line", Cell::Integer(self.line)), ("prediction", to_cell(&self.prediction))];
        if let Target::Label(label) = &self.prediction {
            let probability = self.probabilities.get(label);
            cells.push((
                "probability",
                probability.map_or(Cell::Empty, |&value| Cell::Real(value, 4)),
            ));
        }
        if let Some([low, high]) = self.interval {
            cells
                .extend([("low", Cell::Real(low, decimals)), ("high", Cell::Real(high, decimals))]);
        }
        cells.push(("actual", self.actual.as_ref().map_or(Cell::Empty, to_cell)));
        cells
    }
}

impl Report for Prediction {
    fn to_table(&self) -> Table {
        let mut cells = self.to_cells(0);
        cells.extend(
            self.repeats_training.map(|is_duplicate| ("repeats_training", is_duplicate.into())),
        );
        Table::from_records([cells])
    }

    /// Numbers are formatted to three significant digits of the narrowest interval's width.
    fn text(predictions: &[Self]) -> String {
        let widths = predictions
            .iter()
            .filter_map(|prediction| prediction.interval)
            .map(|[low, high]| high - low);
        let decimals = widths.reduce(f64::min).map_or(6.0, |width| 3.0 - libm::log10(width));
        let has_targets = predictions.iter().any(|prediction| prediction.actual.is_some());
        let to_record = |prediction: &Self| {
            let mut cells = prediction.to_cells((decimals as usize).min(40));
            cells.retain(|cell| has_targets || cell.0 != "actual");
            cells
        };
        Table::from_records(predictions.iter().map(to_record)).to_string()
    }
}

impl<T> Answers<T> {
    /// Formats one line each for the score, rows that duplicate training rows, unknown class
    /// labels and unseen categories. Lines that do not apply are omitted.
    pub fn format_notes(&self) -> Vec<String> {
        let [total_count, duplicate_count, unknown_count] =
            [self.answers.len(), self.repeats, self.unknown_answers]
                .map(|count| format_thousands(count as u64));
        let score_suffix =
            self.score_without_repeats.map(|score| format!("; without them, {score}"));
        let duplicates_note = (self.repeats > 0).then(|| {
            format!(
                "{duplicate_count} of {total_count} questions repeat training rows{}",
                score_suffix.unwrap_or_default()
            )
        });
        let unknown_note = (self.unknown_answers > 0).then(|| {
            format!(
                "{unknown_count} of {total_count} answers are no class of the training rows: they count as \
                 wrong, and not in the log loss"
            )
        });
        let unseen_note = self.first_unseen_category.as_ref().map(|example| {
            let unseen_count = format_thousands(self.unseen_category_count as u64);
            format!("{unseen_count} of {total_count} questions have a category that the training rows lack, such as {example}")
        });
        [self.score.map(|score| score.to_string()), duplicates_note, unknown_note, unseen_note]
            .into_iter()
            .flatten()
            .collect()
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Labels { answered, accuracy, log_loss } if log_loss.is_nan() => {
                write!(
                    f,
                    "accuracy {:.2}% on {} known answers",
                    100.0 * accuracy,
                    format_thousands(answered as u64)
                )
            }
            Self::Labels { answered, accuracy, log_loss } => write!(
                f,
                "accuracy {:.2}% and log loss {log_loss:.4} bits on {} known answers",
                100.0 * accuracy,
                format_thousands(answered as u64)
            ),
            Self::Numbers { answered, error, coverage } => write!(
                f,
                "root mean squared error {error:.3e}; the 95% intervals cover {:.1}% of {} known answers",
                100.0 * coverage,
                format_thousands(answered as u64)
            ),
        }
    }
}
