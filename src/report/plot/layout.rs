//! Lays out each panel's title, legend, axes and data.

use plotters::style::RGBColor;

use super::canvas::{Anchor, Canvas, FONT_SIZE, Rect, TEXT_COLOUR, Text};
use super::figure::{AxisKind, Figure, Mark, Panel};
use super::labels;
use super::marks::Viewport;
use super::scale::Scale;

/// The figure width in points: 6.5 inches.
const FIGURE_WIDTH: f64 = 468.0;
const PADDING: f64 = 8.0;
const TITLE_FONT_SIZE: f64 = 10.0;
/// Titles with more lines are truncated.
const MAX_TITLE_LINES: usize = 3;
const LINE_HEIGHT: f64 = 12.0;
const TICK_LENGTH: f64 = 3.0;
const GRID_COLOUR: RGBColor = RGBColor(0xE6, 0xE6, 0xE6);

pub fn draw_figure(figure: &Figure) -> Canvas {
    let mut canvas = Canvas { width: FIGURE_WIDTH, height: PADDING, shapes: Vec::new() };
    let column_count = figure.column_count.clamp(1, 4);
    let width = FIGURE_WIDTH / column_count as f64;
    let gutters = figure.panels.iter().map(|panel| compute_gutter_width(panel, width));
    let gutter_width = gutters.fold(0.0, f64::max);
    for row in figure.panels.chunks(column_count) {
        let top = canvas.height;
        let cells = row.iter().enumerate().map(|(column, panel)| {
            let (left, right) = (column as f64 * width, (column + 1) as f64 * width);
            (
                panel,
                Rect {
                    left: left + PADDING + gutter_width,
                    top,
                    right: right - PADDING,
                    bottom: top,
                },
            )
        });
        let headings = cells.clone().map(|(panel, cell)| draw_heading(&mut canvas, panel, cell));
        let top = headings.fold(top, f64::max) + TICK_LENGTH;
        for (panel, cell) in cells {
            let bottom = draw_data(&mut canvas, panel, Rect { top, ..cell }, width);
            canvas.height = canvas.height.max(bottom + PADDING);
        }
    }
    canvas
}

fn compute_data_height(panel: &Panel, width: f64) -> f64 {
    match &panel.y.kind {
        AxisKind::Categories(names) => {
            let markers =
                panel.series.iter().filter(|series| matches!(series.mark, Mark::Points(_)));
            names.len().max(1) as f64 * (14.0 + 1.5 * markers.count().min(14) as f64)
        }
        _ => width * panel.aspect.clamp(0.1, 2.0),
    }
}

fn fit_y_scale(panel: &Panel, width: f64) -> Scale {
    let values =
        panel.series.iter().flat_map(|series| series.mark.collect_extent_points()).map(|(_, y)| y);
    Scale::fit(&panel.y, values, (compute_data_height(panel, width) / 22.0).min(9.0) as usize)
}

fn build_tick_label(label: &str, width: f64) -> Text {
    Text::new(label).truncate_to_width(width * 0.35)
}

/// Returns the width needed for the y axis's labels. All panels use the maximum, so that their axes
/// align.
fn compute_gutter_width(panel: &Panel, width: f64) -> f64 {
    let ticks = fit_y_scale(panel, width).ticks;
    let max_label_width = ticks
        .iter()
        .map(|(_, label)| build_tick_label(label, width).measure_width())
        .fold(0.0, f64::max);
    max_label_width
        + 2.0 * TICK_LENGTH
        + if panel.y.label.is_empty() { 0.0 } else { LINE_HEIGHT + TICK_LENGTH }
}

/// Draws the title and the legend from the top of `cell`. Returns the y coordinate of their bottom
/// edge.
fn draw_heading(canvas: &mut Canvas, panel: &Panel, mut cell: Rect) -> f64 {
    let (max_width, mut remaining) = (cell.right - cell.left, panel.title.as_str());
    let build_title = |label: &str| Text { size: TITLE_FONT_SIZE, ..Text::new(label) };
    for line in 1..=MAX_TITLE_LINES {
        if remaining.is_empty() {
            break;
        }
        let break_offsets =
            remaining.match_indices(' ').map(|(offset, _)| offset).chain([remaining.len()]);
        let end = break_offsets
            .take_while(|&end| build_title(&remaining[..end]).measure_width() <= max_width)
            .last();
        let label;
        (label, remaining) =
            remaining.split_at(end.filter(|_| line < MAX_TITLE_LINES).unwrap_or(remaining.len()));
        canvas.draw_text(
            build_title(label).truncate_to_width(max_width),
            (cell.left, cell.top + TITLE_FONT_SIZE / 2.0),
            Anchor::Start,
        );
        (cell.top, remaining) = (cell.top + TITLE_FONT_SIZE + 5.0, remaining.trim_start());
    }
    draw_legend(canvas, panel, cell)
}

/// Draws the axes and marks from the top of `cell`. Returns the y coordinate of their bottom edge.
fn draw_data(canvas: &mut Canvas, panel: &Panel, cell: Rect, width: f64) -> f64 {
    let Rect { left, top, .. } = cell;
    let right_margin =
        panel.series.iter().map(|series| series.mark.measure_overhang()).fold(PADDING, f64::max);
    let right = cell.right - right_margin.min(width / 3.0);
    let area = Rect { left, top, right, bottom: top + compute_data_height(panel, width) };
    let values =
        panel.series.iter().flat_map(|series| series.mark.collect_extent_points()).map(|(x, _)| x);
    let viewport = Viewport {
        area,
        x: Scale::fit(&panel.x, values, ((right - left) / 44.0) as usize),
        y: fit_y_scale(panel, width),
        is_y_inverted: matches!(panel.y.kind, AxisKind::Categories(_)),
    };
    draw_grid(canvas, &viewport, width);
    let first_mark_index = canvas.shapes.len();
    panel.series.iter().for_each(|series| series.draw(canvas, &viewport));
    labels::draw_labels(canvas, first_mark_index, panel, &viewport);

    let origin = (left, area.bottom);
    canvas.stroke([(left, top), origin, (right, area.bottom)], 0.67, TEXT_COLOUR);
    let (centre_x, centre_y) = area.centre();
    let bottom = area.bottom + TICK_LENGTH + 2.0 * LINE_HEIGHT;
    canvas.draw_text(
        Text::new(&panel.x.label),
        (centre_x, bottom - FONT_SIZE / 2.0),
        Anchor::Middle,
    );
    let y_label_x = left - compute_gutter_width(panel, width) + FONT_SIZE / 2.0;
    canvas.draw_text(Text::new(&panel.y.label), (y_label_x, centre_y), Anchor::Vertical);
    bottom + TICK_LENGTH
}

/// Draws the legend in rows from the top of `bounds`. Returns the y coordinate of its bottom edge.
fn draw_legend(canvas: &mut Canvas, panel: &Panel, bounds: Rect) -> f64 {
    const SWATCH_WIDTH: f64 = 16.0;
    let (mut x, mut bottom) = (f64::INFINITY, bounds.top);
    for series in panel.series.iter().filter(|series| !series.name.is_empty()) {
        let name =
            Text::new(&series.name).truncate_to_width(bounds.right - bounds.left - SWATCH_WIDTH);
        let width = SWATCH_WIDTH + name.measure_width();
        if x + width > bounds.right {
            (x, bottom) = (bounds.left, bottom + LINE_HEIGHT);
        }
        let y = bottom - LINE_HEIGHT / 2.0;
        series.draw_swatch(canvas, Rect::from_centre((x + 6.5, y), 6.5, 3.0));
        canvas.draw_text(name, (x + SWATCH_WIDTH, y), Anchor::Start);
        x += width + 1.5 * PADDING;
    }
    bottom
}

fn draw_grid(canvas: &mut Canvas, viewport: &Viewport, width: f64) {
    let Rect { left, top, right, bottom } = viewport.area;
    for (value, label) in &viewport.y.ticks {
        let Some(y) = viewport.map_y(*value) else { continue };
        // Grid lines are drawn between categories, and at the ticks of a numeric axis.
        let grid_y =
            if viewport.is_y_inverted { viewport.map_y(value - 0.5).unwrap_or(y) } else { y };
        canvas.stroke([(left, grid_y), (right, grid_y)], 0.5, GRID_COLOUR);
        canvas.stroke([(left - TICK_LENGTH, y), (left, y)], 0.67, TEXT_COLOUR);
        canvas.draw_text(
            build_tick_label(label, width),
            (left - 2.0 * TICK_LENGTH, y),
            Anchor::End,
        );
    }
    let mut min_label_left = f64::MIN;
    for (value, label) in &viewport.x.ticks {
        let Some(x) = viewport.map_x(*value) else { continue };
        canvas.stroke([(x, top), (x, bottom)], 0.5, GRID_COLOUR);
        canvas.stroke([(x, bottom), (x, bottom + TICK_LENGTH)], 0.67, TEXT_COLOUR);
        let text = build_tick_label(label, width);
        let half_width = text.measure_width() / 2.0;
        if x - half_width >= min_label_left && x + half_width <= canvas.width {
            min_label_left = x + half_width + TICK_LENGTH;
            canvas.draw_text(text, (x, bottom + TICK_LENGTH + LINE_HEIGHT / 2.0), Anchor::Middle);
        }
    }
}
