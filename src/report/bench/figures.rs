//! Benchmark plots: compressed size against time, and compressed size per file.

use std::cmp::Reverse;

use super::grouping::{describe_corpus, find_entry_row, group_by_corpus, group_by_input};
use crate::bench::{FULL_MACHINE_NAME, Results, Row, Total};
use crate::report::plot::{Axis, Figure, Ink, Mark, Panel};

const SIZE_LABEL: &str = "compressed size (bits a byte)";

/// A figure shows the first `MAX_CORPORA` corpora, and the `MAX_FILES` largest files of each.
const MAX_CORPORA: usize = 12;
const MAX_FILES: usize = 30;

pub(super) fn build_frontier_figure(totals: &[Total]) -> Figure {
    let corpora = totals.chunk_by(|a, b| a.corpus == b.corpus);
    Figure::stacked(corpora.take(MAX_CORPORA).map(build_frontier_panel))
}

impl Results {
    /// Plots, for each corpus, compressed size against CPU time, with the Pareto front.
    pub fn build_frontier_figure(&self) -> Figure {
        build_frontier_figure(&self.totals)
    }

    /// Plots, for each corpus, each entry's bits per byte on each file.
    pub fn build_per_file_figure(&self) -> Figure {
        Figure::stacked(
            group_by_corpus(&self.rows)
                .take(MAX_CORPORA)
                .map(|rows| self.build_per_file_panel(rows)),
        )
    }

    fn build_per_file_panel(&self, rows: &[Row]) -> Panel {
        let mut totals = Total::from_rows(rows);
        let mut title = describe_corpus(&totals[0]);
        let mut files: Vec<_> = group_by_input(rows).collect();
        if files.len() > MAX_FILES {
            files.sort_by_key(|rows| Reverse(rows[0].bytes));
            files.truncate(MAX_FILES);
            title += &format!("; the {MAX_FILES} largest");
        }
        let name_axis = Axis::categories(files.iter().map(|rows| rows[0].input.clone()));
        totals.retain(|total| total.verified_files > 0);
        let mut panel = Panel::new(title, Axis::from_zero(SIZE_LABEL), name_axis);
        for (rank, total) in totals.iter().enumerate() {
            // Each entry has its own vertical offset within a file's row, so that ties stay
            // visible.
            let y_offset = 0.7 * ((rank as f64 + 0.5) / totals.len() as f64 - 0.5);
            let points = files.iter().enumerate().filter_map(|(index, rows)| {
                Some((find_entry_row(total, rows)?.bits_per_byte?, index as f64 + y_offset))
            });
            let name = total.entry_name();
            let series_index = self
                .setup
                .contestants
                .iter()
                .position(|entry_name| *entry_name == name)
                .unwrap_or(rank);
            let name = name + if total.effort.is_none() { " (external)" } else { "" };
            panel = panel.with(name, Ink::Series(series_index), Mark::Points(points.collect()));
        }
        panel
    }
}

fn build_frontier_panel(totals: &[Total]) -> Panel {
    const KINDS: [&str; 3] = ["one code", "all codes that can win", "external decompressor"];
    let get_kind_index = |total: &Total| match total.effort {
        Some(_) if total.code == FULL_MACHINE_NAME => 1,
        Some(_) => 0,
        None => 2,
    };
    // The clock's resolution is 1 µs, and a logarithmic axis cannot show 0.
    let to_point = |total: &Total| Some((total.cpu_seconds.max(1e-6), total.bits_per_byte?));
    let mut front: Vec<_> =
        totals.iter().filter(|total| total.pareto).filter_map(to_point).collect();
    front.reverse();
    let max_seconds =
        totals.iter().filter_map(to_point).map(|(seconds, _)| seconds).fold(0.0, f64::max);
    front.extend(front.last().map(|&(_, size)| (max_seconds, size)));

    let time_axis = Axis::log("CPU time to compress (seconds)");
    let mut panel = Panel::new(describe_corpus(&totals[0]), time_axis, Axis::linear(SIZE_LABEL));
    panel = panel.with("Pareto front", Ink::Guide, Mark::Steps(front));
    for (index, name) in KINDS.into_iter().enumerate() {
        let members = totals.iter().filter(|total| get_kind_index(total) == index);
        let points: Vec<_> =
            members.filter_map(|total| Some((to_point(total)?, total.entry_name()))).collect();
        if !points.is_empty() {
            panel = panel.with(name, Ink::Series(index), Mark::Labelled(points));
        }
    }
    panel
}
