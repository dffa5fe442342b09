//! Column type detection, and conversion of rows to classifier inputs.

use rayon::prelude::*;

use super::scale::FeatureScaler;
use super::terms::{Terms, Vocabulary, has_min_mean_words};
use crate::data::text::quote_text;
use crate::data::{Feature, Features, Table, Trace, shuffle_indices};
use crate::error::{Error, Result};
use crate::learn::row_hash::{combine_hash, hash_values};
use crate::message::{Parameter, message};

/// The maximum of (bins or terms) × classes, which is the size of a classifier's parameter table.
const MAX_PARAMETERS: usize = 1 << 24;

/// The maximum of rows × columns. Each cell takes about 50 bytes.
const MAX_CELLS: usize = 1 << 28;

/// Besides elastic matching, a trace supplies this many resampled points as numeric features.
const TRACE_POINT_COUNT: usize = 8;

/// A column with more distinct values than this is text if they are long or mostly unique.
const MAX_CATEGORICAL_VALUES: usize = 32;

/// The features of one row, without its label.
pub struct Sample {
    /// Each feature's value, from [`Feature::extract_values`].
    pub values: Vec<f64>,
    /// Each feature's [coordinate](FeatureScaler::normalize).
    pub point: Vec<f32>,
    /// Each feature's [bin](FeatureScaler::find_bin), indexed across all features.
    pub bins: Vec<Option<u32>>,
    pub words: Terms,
    pub phrases: Terms,
    pub traces: Vec<Trace>,
}

/// The schema of the training table. It is derived from the features only, never the labels.
pub struct Columns {
    /// Numeric and categorical features: the table's columns, then the resampled trace points.
    pub features: Vec<Feature>,
    pub scalers: Vec<FeatureScaler>,
    /// The index of each feature's first bin, followed by the total bin count.
    pub bin_offsets: Vec<usize>,
    pub words: Vocabulary,
    pub phrases: Vocabulary,
    pub traces: Vec<String>,
    pub notes: Vec<String>,
    texts: Vec<String>,
    /// The number of features that are table columns and not derived from traces.
    base_feature_count: usize,
}

fn is_text(feature: &Feature) -> bool {
    let names = feature.category_names();
    let has_min_words = |min_words| has_min_mean_words(names.iter().map(String::as_str), min_words);
    let is_mostly_unique = 2 * names.len() > feature.codes.len();
    match names.len() {
        0 => false,
        1..=MAX_CATEGORICAL_VALUES => is_mostly_unique && has_min_words(3),
        _ => is_mostly_unique || has_min_words(5),
    }
}

/// Returns each row's cells in `columns`.
fn collect_row_cells<'a>(table: &'a Table, columns: &[usize]) -> Vec<Vec<&'a str>> {
    let row =
        |row| columns.iter().map(|&column| table.cell(row, column).unwrap_or_default()).collect();
    (0..table.row_count()).map(row).collect()
}

/// Returns a table of each trace's resampled point coordinates, in hundredths.
fn tabulate_trace_points(traces: &[Trace]) -> Result<Table> {
    let mut columns =
        Vec::from_iter((0..2 * TRACE_POINT_COUNT).map(|index| (index.to_string(), Vec::new())));
    for trace in traces {
        let coordinates =
            trace.resample(TRACE_POINT_COUNT).into_iter().flat_map(|[x, y, ..]| [x, y]);
        for (column, coordinate) in columns.iter_mut().zip(coordinates) {
            column.1.push(((100.0 * coordinate).round() as i32).to_string());
        }
    }
    Table::from_columns(&columns)
}

impl Columns {
    /// Detects the types of `columns` of `table`. Those in `categories` are always categorical.
    pub fn from_table(
        table: &Table,
        columns: &[usize],
        categories: &[usize],
        class_count: usize,
    ) -> Result<Self> {
        let cell_count = table.row_count() * columns.len();
        if cell_count > MAX_CELLS {
            return Err(Error::limit(message!(
                "the table has {cell_count} cells, and the limit is {MAX_CELLS}; use fewer rows, \
                 or choose columns with {}",
                Parameter::new("features")
            )));
        }
        let is_auto_typed = |column: &usize| !categories.contains(column);
        let (traces, non_trace_columns): (Vec<_>, Vec<_>) =
            columns.iter().partition(|&column| is_auto_typed(column) && table.has_traces(*column));
        let categorical_columns =
            if table.is_labelled_text() { &non_trace_columns } else { categories };
        let Features { columns: parsed_features, mut notes, .. } =
            Features::from_table(table, &non_trace_columns, categorical_columns)?;
        let (mut features, mut texts) = (Vec::new(), Vec::new());
        for (feature, column) in parsed_features.into_iter().zip(non_trace_columns) {
            if is_auto_typed(&column) && (table.is_labelled_text() || is_text(&feature)) {
                let note = format!("Column {} is read as text.", quote_text(&feature.name));
                notes.extend((!table.is_labelled_text()).then_some(note));
                texts.push(column);
            } else {
                features.push(feature);
            }
        }
        let base_feature_count = features.len();
        for &column in &traces {
            let point_table = tabulate_trace_points(&table.parse_traces(column)?)?;
            features.extend(
                Features::from_table(&point_table, &Vec::from_iter(0..2 * TRACE_POINT_COUNT), &[])?
                    .columns,
            );
        }
        let (scalers, mut bin_offsets) =
            (Vec::from_iter(features.iter().map(FeatureScaler::from_feature)), vec![0]);
        scalers.iter().for_each(|scaler| {
            bin_offsets.push(bin_offsets[bin_offsets.len() - 1] + scaler.bin_count())
        });
        let (bin_count, limit) = (bin_offsets[scalers.len()], MAX_PARAMETERS / class_count);
        if bin_count > limit {
            return Err(Error::limit(message!(
                "the columns have {bin_count} categories and bins, and with {class_count} \
                 classes the limit is {limit}; choose fewer columns with {}",
                Parameter::new("features")
            )));
        }
        let [words, phrases] =
            Vocabulary::build_words_and_phrases(&collect_row_cells(table, &texts), limit);
        let [traces, texts] = [traces, texts]
            .map(|index| index.iter().map(|&index| table.column_names()[index].clone()).collect());
        Ok(Self {
            features,
            scalers,
            bin_offsets,
            words,
            phrases,
            traces,
            notes,
            texts,
            base_feature_count,
        })
    }

    /// Returns the names of the columns that a table to classify must have.
    pub fn required_names(&self) -> impl Iterator<Item = &String> {
        self.features[..self.base_feature_count]
            .iter()
            .map(|feature| &feature.name)
            .chain(&self.texts)
            .chain(&self.traces)
    }

    /// Returns the total number of bins of all features.
    pub fn bin_count(&self) -> usize {
        self.bin_offsets[self.scalers.len()]
    }

    /// Reads the rows of `table` with this schema.
    pub fn read_rows<'a>(&'a self, table: &'a Table) -> Result<Rows<'a>> {
        let (base_features, trace_features) = self.features.split_at(self.base_feature_count);
        let mut rows = self.build_rows(table, Feature::extract_values(base_features, table)?)?;
        for (traces, features) in
            rows.traces.iter().zip(trace_features.chunks(2 * TRACE_POINT_COUNT))
        {
            rows.values.extend(Feature::extract_values(features, &tabulate_trace_points(traces)?)?);
        }
        Ok(rows)
    }

    fn build_rows<'a>(&'a self, table: &'a Table, values: Vec<Vec<f64>>) -> Result<Rows<'a>> {
        let traces = table
            .find_named_columns(&self.traces)?
            .into_iter()
            .map(|column| table.parse_traces(column));
        let texts = collect_row_cells(table, &table.find_named_columns(&self.texts)?);
        Ok(Rows { columns: self, values, texts, traces: traces.collect::<Result<_>>()? })
    }
}

/// A table's parsed rows, from which samples are built.
pub struct Rows<'a> {
    columns: &'a Columns,
    /// Indexed by feature, then by row. `texts` is indexed by row, then by column.
    values: Vec<Vec<f64>>,
    traces: Vec<Vec<Trace>>,
    texts: Vec<Vec<&'a str>>,
}

impl Rows<'_> {
    /// Describes the first category in `row` of `table` that did not occur in training.
    pub fn find_unseen_category(&self, table: &Table, row: usize) -> Option<String> {
        Feature::find_unseen_category(&self.columns.features, &self.values, table, row)
    }

    /// Returns a hash that is equal for rows with equal feature values.
    pub fn hash_row(&self, row: usize) -> u64 {
        let hash = hash_values(self.values.iter().map(|column| column[row]));
        let hash = self
            .traces
            .iter()
            .flat_map(|column| column[row].coordinate_bits())
            .fold(hash, combine_hash);
        self.texts[row].iter().flat_map(|text| text.bytes().chain([0])).fold(hash, combine_hash)
    }

    pub fn build_sample(&self, row: usize) -> Sample {
        let Columns { scalers, bin_offsets, words, phrases, .. } = self.columns;
        let values = Vec::from_iter(self.values.iter().map(|column| column[row]));
        let scaled = || scalers.iter().zip(values.iter().copied());
        let to_bin = |((scaler, value), offset): ((&FeatureScaler, _), _)| {
            Some((scaler.find_bin(value)? + offset) as u32)
        };
        Sample {
            point: scaled().map(|(scaler, value)| scaler.normalize(value)).collect(),
            bins: scaled().zip(bin_offsets).map(to_bin).collect(),
            words: words.vectorize(&self.texts[row]),
            phrases: phrases.vectorize(&self.texts[row]),
            traces: self.traces.iter().map(|column| column[row].clone()).collect(),
            values,
        }
    }
}

/// The training rows, in the order in which their labels are coded.
pub struct TrainingSet<'a> {
    pub columns: &'a Columns,
    /// The class labels in table order, like the features of `columns`.
    pub classes: &'a Feature,
    /// The table row of each example.
    pub row_indices: Vec<usize>,
    pub row_hashes: Vec<u64>,
    examples: Vec<(Sample, usize)>,
}

impl<'a> TrainingSet<'a> {
    pub fn new(columns: &'a Columns, table: &Table, classes: &'a Feature) -> Result<Self> {
        let decode_values = |feature: &Feature| {
            feature.codes.iter().map(|&code| feature.decode_value(code)).collect()
        };
        let table_rows =
            columns.build_rows(table, columns.features.iter().map(decode_values).collect())?;
        let row_hashes = Vec::from_iter((0..table.row_count()).map(|row| table_rows.hash_row(row)));
        let row_indices =
            shuffle_indices(table.row_count(), 0, |&row| (row_hashes[row], classes.codes[row]));
        let to_example = |&row: &usize| (table_rows.build_sample(row), classes.codes[row] as usize);
        Ok(Self {
            columns,
            classes,
            examples: row_indices.par_iter().map(to_example).collect(),
            row_indices,
            row_hashes,
        })
    }

    pub fn class_count(&self) -> usize {
        self.classes.category_names().len()
    }

    /// Returns the sample and its class at `index`.
    pub fn get_example(&self, index: usize) -> (&Sample, usize) {
        (&self.examples[index].0, self.examples[index].1)
    }
}
