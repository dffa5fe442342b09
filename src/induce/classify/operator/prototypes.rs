//! Nearest-neighbour classifiers, with earlier rows as prototypes.

use super::base::BaseClassifier;
use super::metric::{Metric, MetricSpace};
use crate::error::Result;
use crate::induce::classify::columns::{Columns, Sample, TrainingSet};
use crate::learn::elastic::ElasticPrototypes;
use crate::learn::prototypes::{PointSet, compute_class_scores};
use crate::progress::Progress;

/// The maximum number of stored rows, which bounds the prediction time.
const MAX_PROTOTYPES: usize = 1 << 13;

/// Added to each distance, so that an exact duplicate has a finite score.
const DISTANCE_OFFSET: f32 = 0.02;

/// Before calibration, a class's probability is proportional to distance^−`DISTANCE_EXPONENT`.
const DISTANCE_EXPONENT: f64 = 4.0;

fn scale_scores(scores: Vec<f64>) -> Vec<f64> {
    scores.into_iter().map(|score| DISTANCE_EXPONENT * score).collect()
}

/// Nearest neighbours on numeric and categorical features.
pub struct NearestNeighbours {
    metric: Metric,
    space: MetricSpace,
    /// Each class's prototypes.
    points: Vec<PointSet>,
    prototype_count: usize,
}

impl NearestNeighbours {
    pub fn new(metric: Metric, columns: &Columns, class_count: usize) -> Self {
        let space = metric.create_initial_space(columns);
        Self {
            metric,
            points: vec![space.create_point_set(); class_count],
            space,
            prototype_count: 0,
        }
    }
}

impl BaseClassifier for NearestNeighbours {
    fn name(&self) -> String {
        format!("prototypes, {}", self.metric.name())
    }

    fn compute_scores(&self, sample: &Sample) -> Vec<f64> {
        let point = self.space.project(sample);
        let class_distance = |(class, points): (u32, &PointSet)| {
            Some((class, points.compute_soft_min_distance(&point, DISTANCE_OFFSET)?))
        };
        scale_scores(compute_class_scores(
            self.points.len(),
            (0..).zip(&self.points).filter_map(class_distance),
        ))
    }

    fn update(&mut self, sample: &Sample, class: usize, _: &[f64]) {
        if self.prototype_count < MAX_PROTOTYPES {
            self.points[class].push(&self.space.project(sample));
            self.prototype_count += 1;
        }
    }

    fn refit(&mut self, training: &TrainingSet, seen_count: usize, _: &Progress) -> Result<()> {
        if let Some(space) = self.metric.refit_space(training, seen_count) {
            self.points.fill(space.create_point_set());
            self.space = space;
            for (sample, class) in
                (0..self.prototype_count).map(|index| training.get_example(index))
            {
                self.points[class].push(&self.space.project(sample));
            }
        }
        Ok(())
    }
}

/// Nearest neighbours on text, with distance 1 / cosine similarity.
pub struct TextNeighbours {
    class_count: usize,
    /// The inverted index: for each word, the prototypes that contain it, with its weight in each.
    postings: Vec<Vec<(u32, f32)>>,
    labels: Vec<u32>,
}

impl TextNeighbours {
    pub fn new(columns: &Columns, class_count: usize) -> Self {
        Self {
            class_count,
            postings: vec![Vec::new(); columns.words.term_count()],
            labels: Vec::new(),
        }
    }
}

impl BaseClassifier for TextNeighbours {
    fn name(&self) -> String {
        "prototypes of texts".into()
    }

    fn min_rows_before_pruning(&self) -> usize {
        MAX_PROTOTYPES / 2
    }

    fn compute_scores(&self, sample: &Sample) -> Vec<f64> {
        let mut cosines = vec![DISTANCE_OFFSET; self.labels.len()];
        for &(word, weight) in &sample.words {
            let postings = self.postings[word as usize].iter();
            postings.for_each(|&(row, prototype_weight)| {
                cosines[row as usize] += weight * prototype_weight
            });
        }
        let distances = cosines.into_iter().map(f32::recip);
        scale_scores(compute_class_scores(
            self.class_count,
            self.labels.iter().copied().zip(distances),
        ))
    }

    fn update(&mut self, sample: &Sample, class: usize, _: &[f64]) {
        if let row @ ..MAX_PROTOTYPES = self.labels.len() {
            sample
                .words
                .iter()
                .for_each(|term| self.postings[term.0 as usize].push((row as u32, term.1)));
            self.labels.push(class as u32);
        }
    }
}

/// Nearest neighbours on one column of pen traces.
pub struct TraceNeighbours {
    column: usize,
    name: String,
    prototypes: ElasticPrototypes,
}

impl TraceNeighbours {
    pub fn new(column: usize, name: &str, point_count: usize, class_count: usize) -> Self {
        let name = format!("elastic matching of {name} at {point_count} points");
        Self { column, name, prototypes: ElasticPrototypes::new(point_count, class_count) }
    }
}

impl BaseClassifier for TraceNeighbours {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn min_rows_before_pruning(&self) -> usize {
        MAX_PROTOTYPES / 2
    }

    fn compute_scores(&self, sample: &Sample) -> Vec<f64> {
        scale_scores(self.prototypes.score_classes(&sample.traces[self.column]))
    }

    fn update(&mut self, sample: &Sample, class: usize, _: &[f64]) {
        self.prototypes.add_prototype(&sample.traces[self.column], class as u32);
    }
}
