//! Formats distances as tables, a tree and a heat map.

use super::plot::{Axis, Figure, Ink, Mark, Panel, SHADE_COUNT};
use super::{Cell, MAX_NAME_WIDTH, Report, Table, escape_unprintable, truncate_middle};
use crate::distance::Distances;
use crate::error::{Error, Result};
use crate::message::Syntax;
use crate::message::{Parameter, message};

/// The maximum numbers of inputs for printing the full matrix in a terminal, and for a labelled
/// plot.
const MAX_MATRIX_COLUMNS: usize = 12;
const MAX_PLOTTED_INPUTS: usize = 500;

impl Report for Distances {
    fn to_table(&self) -> Table {
        Table::from_records(self.names.iter().zip(&self.matrix).map(|(name, row)| {
            let distances = self
                .names
                .iter()
                .zip(row)
                .map(|(other, &distance)| (other.as_str(), Cell::Real(distance, 3)));
            [("input", Cell::from(name))].into_iter().chain(distances).collect()
        }))
    }

    fn text(reports: &[Self]) -> String {
        let format = |report: &Self| report.format_details() + "\n" + &report.provenance.describe();
        reports.iter().map(format).collect()
    }

    fn apply_syntax(&mut self, syntax: Syntax) {
        self.provenance.apply_syntax(syntax);
    }

    fn plot(reports: &[Self]) -> Option<Figure> {
        let [distances] = reports else { return None };
        Self::check_plot_size(distances.names.len()).ok().map(|()| distances.figure())
    }
}

impl Distances {
    /// Returns the input names without their common directory prefix, truncated to
    /// `MAX_NAME_WIDTH`.
    fn shorten_names(&self) -> Vec<String> {
        let directories =
            self.names[0].match_indices('/').map(|(index, _)| &self.names[0][..=index]);
        let common_prefix = directories
            .take_while(|directory| self.names.iter().all(|name| name.starts_with(directory)))
            .last();
        self.names
            .iter()
            .map(|name| truncate_middle(&name[common_prefix.map_or(0, str::len)..], MAX_NAME_WIDTH))
            .collect()
    }

    fn format_details(&self) -> String {
        let (names, input_count) = (self.shorten_names(), self.names.len());
        if let [first, second] = &names[..] {
            let scale_note = "where 0 is the same and 1 is unrelated";
            return format!(
                "The distance between {} and {} is {:.4}, {scale_note}.",
                escape_unprintable(first),
                escape_unprintable(second),
                self.matrix[0][1]
            );
        }
        let numbers: Vec<String> = (1..=input_count).map(|number| number.to_string()).collect();
        let table = Table::from_records(self.matrix.iter().enumerate().map(|(index, row)| {
            let others = (0..input_count).filter(|&other| other != index);
            let nearest_index = others.min_by(|&a, &b| row[a].total_cmp(&row[b])).unwrap_or(index);
            let mut record = vec![
                ("", Cell::from(index + 1)),
                ("input", Cell::from(&names[index])),
                (
                    "nearest",
                    if row[nearest_index] < 1.0 {
                        Cell::from(&names[nearest_index])
                    } else {
                        Cell::Empty
                    },
                ),
                ("distance", Cell::Real(row[nearest_index], 3)),
            ];
            let matrix_cells = numbers
                .iter()
                .zip(row)
                .map(|(number, &distance)| (number.as_str(), Cell::Real(distance, 3)));
            record.extend(matrix_cells.filter(|_| input_count <= MAX_MATRIX_COLUMNS));
            record
        }));
        let matrix_note = if input_count <= MAX_MATRIX_COLUMNS {
            ""
        } else {
            " CSV and JSON output have the whole matrix."
        };
        format!(
            "{table}\n\n0 is the same and 1 is unrelated.{matrix_note}\n\nTree: {}",
            escape_unprintable(&self.tree.to_newick(&names))
        )
    }

    /// Returns an error if `input_count` exceeds the limit for a [`figure`](Self::figure).
    pub fn check_plot_size(input_count: usize) -> Result<()> {
        if input_count <= MAX_PLOTTED_INPUTS {
            return Ok(());
        }
        Err(Error::limit(message!(
            "a plot shows at most {MAX_PLOTTED_INPUTS} inputs; use {} and a tree viewer",
            Parameter::new("tree")
        )))
    }

    /// Plots the tree, and the matrix as a heat map in the tree's leaf order.
    pub fn figure(&self) -> Figure {
        let names = self.shorten_names();
        let order: Vec<usize> = self
            .tree
            .traverse()
            .iter()
            .map(|visit| visit.node)
            .filter(|&node| node < names.len())
            .collect();
        let row_axis = Axis::categories(
            order.iter().zip(1..).map(|(&input, number)| format!("{} {number:>2}", names[input])),
        );
        Figure::stacked([
            self.build_tree_panel(row_axis.clone()),
            self.build_heat_map(&order, row_axis),
        ])
    }

    /// Plots the tree with its root on the right, so that the leaves are next to their labels.
    fn build_tree_panel(&self, row_axis: Axis) -> Panel {
        let (traversal, mut leaf_index) = (self.tree.traverse(), self.names.len());
        let height = traversal.iter().map(|visit| visit.depth).fold(0.0, f64::max);
        let mut panel = Panel::new(
            "Neighbour-joining tree",
            Axis::from_zero("distance along the branches"),
            row_axis,
        );
        let mut y_stack = Vec::new();
        for visit in traversal.iter().rev() {
            let x = height - visit.depth;
            let y = if visit.node < self.names.len() {
                leaf_index -= 1;
                panel = panel.with(
                    "",
                    Ink::Shade(0),
                    Mark::Line(vec![(0.0, leaf_index as f64), (x, leaf_index as f64)]),
                );
                leaf_index as f64
            } else {
                let children: Vec<f64> = y_stack.split_off(y_stack.len() - 2);
                panel = panel.with(
                    "",
                    Ink::Series(0),
                    Mark::Line(vec![(x, children[0]), (x, children[1])]),
                );
                f64::midpoint(children[0], children[1])
            };
            panel = panel.with("", Ink::Series(0), Mark::Line(vec![(x, y), (x + visit.length, y)]));
            y_stack.push(y);
        }
        panel
    }

    /// Plots the heat map. Most distances are large, so each shade's upper limit is the midpoint of
    /// two limits: that of equal-width bins, and that of bins whose pair counts double from one to
    /// the next.
    fn build_heat_map(&self, order: &[usize], row_axis: Axis) -> Panel {
        let cells = order.iter().enumerate().flat_map(|(row, &y)| {
            order
                .iter()
                .enumerate()
                .map(move |(column, &x)| (self.matrix[y][x], (column as f64, row as f64)))
        });
        let mut cells: Vec<_> = cells.collect();
        cells.sort_by(|a, b| a.0.total_cmp(&b.0));
        let column_axis = Axis::categories((1..=order.len()).map(|number| number.to_string()));
        let (mut panel, mut shaded_count) = (Panel::new("Distance", column_axis, row_axis), 0);
        for shade in (0..SHADE_COUNT).rev() {
            let limit_by_count = cells[order.len() - 1 + ((cells.len() - order.len()) >> shade)].0;
            let (min_distance, max_distance) = (cells[order.len()].0, cells[cells.len() - 1].0);
            let limit_by_width = max_distance
                - (max_distance - min_distance) * shade as f64 / (SHADE_COUNT - 1) as f64;
            let limit = f64::midpoint(limit_by_count, limit_by_width);
            let bin = &cells[shaded_count..cells.partition_point(|cell| cell.0 <= limit)];
            if let Some((min_cell, max_cell)) = bin.first().zip(bin.last()) {
                let mut range_labels =
                    vec![format!("{:.3}", min_cell.0), format!("{:.3}", max_cell.0)];
                range_labels.dedup();
                let centres = bin.iter().map(|cell| cell.1).collect();
                panel = panel.with(range_labels.join("–"), Ink::Shade(shade), Mark::Cells(centres));
            }
            shaded_count += bin.len();
        }
        panel
    }
}
