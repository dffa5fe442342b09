//! Positions point labels so that they avoid markers, lines and other labels.

use super::canvas::{Anchor, Canvas, FONT_SIZE, Rect, Shape, Text};
use super::marks::{Viewport, interpolate_point};
use super::{Ink, Mark, Panel, Point};

/// Candidate distances from the point, in ascending order. All but the first get a leader line.
const LABEL_DISTANCES: [f64; 6] = [5.0, 12.0, 20.0, 30.0, 42.0, 56.0];

/// Candidate directions, in descending order of readability.
const LABEL_DIRECTIONS: [Point; 8] = [
    (1.0, 0.0),
    (1.0, -1.0),
    (-1.0, 0.0),
    (0.0, -1.0),
    (-1.0, 1.0),
    (0.0, 1.0),
    (1.0, 1.0),
    (-1.0, -1.0),
];

/// Draws the labels of `panel`, avoiding the shapes in `canvas` from `first_mark_index` on.
pub fn draw_labels(
    canvas: &mut Canvas,
    first_mark_index: usize,
    panel: &Panel,
    viewport: &Viewport,
) {
    let labels = panel.series.iter().flat_map(|series| match &series.mark {
        Mark::Labelled(points) => points.as_slice(),
        _ => &[],
    });
    let labels: Vec<_> = labels
        .filter_map(|(position, label_text)| Some((viewport.map_point(*position)?, label_text)))
        .collect();
    if labels.is_empty() {
        return;
    }
    let markers: Vec<_> = labels.iter().map(|&(position, _)| position).collect();
    let mut occupied: Vec<_> =
        markers.iter().map(|&position| Rect::from_centre(position, 3.4, 3.4)).collect();
    for shape in &canvas.shapes[first_mark_index..] {
        if let Shape::Stroke { points, .. } = shape {
            occupied.extend(
                points.windows(2).flat_map(|segment| sample_segment(segment[0], segment[1])),
            );
        }
    }
    // A label above the highest point may extend into the gap below the legend.
    let bounds = Rect { top: viewport.area.top - FONT_SIZE / 2.0, ..viewport.area };
    let mut label_rects = Vec::new();
    for (position, label_text) in labels {
        let text = Text::new(label_text)
            .truncate_to_width((viewport.area.right - viewport.area.left) / 3.0);
        let (half_width, half_height) = (text.measure_width() / 2.0 + 0.5, FONT_SIZE / 2.0 + 0.5);
        let candidates = LABEL_DISTANCES.iter().flat_map(|&distance| {
            LABEL_DIRECTIONS.map(|(x, y)| {
                let scale = distance / libm::hypot(x, y);
                let attachment = (position.0 + x * scale, position.1 + y * scale);
                (
                    distance,
                    attachment,
                    Rect::from_centre(
                        (attachment.0 + x * half_width, attachment.1 + y * half_height),
                        half_width,
                        half_height,
                    ),
                )
            })
        });
        let compute_penalty = |&(distance, attachment, area): &(f64, Point, Rect)| {
            // Without a leader line, a label next to another marker is ambiguous.
            let is_adjacent = |other: &Point| {
                *other != position && Rect::from_centre(*other, 7.0, 6.0).intersects(&area)
            };
            let is_ambiguous = distance == LABEL_DISTANCES[0] && markers.iter().any(is_adjacent);
            let overlap_count = occupied.iter().filter(|other| other.intersects(&area)).count();
            let crosses_label = sample_segment(position, attachment)
                .any(|sample| label_rects.iter().any(|label| sample.intersects(label)));
            (!bounds.contains(&area), overlap_count, crosses_label, is_ambiguous)
        };
        let Some((distance, attachment, area)) = candidates.min_by_key(compute_penalty) else {
            continue;
        };
        if distance > LABEL_DISTANCES[0] {
            canvas.stroke(
                [interpolate_point(position, attachment, 3.5 / distance), attachment],
                0.5,
                Ink::Guide.colour(),
            );
            occupied.extend(sample_segment(position, attachment));
        }
        canvas.draw_text(text, area.centre(), Anchor::Middle);
        occupied.push(area);
        label_rects.push(area);
    }
}

/// Returns small rectangles sampled along the segment between `from` and `to`.
fn sample_segment(from: Point, to: Point) -> impl Iterator<Item = Rect> {
    let step_count = (libm::hypot(to.0 - from.0, to.1 - from.1) / 4.0).ceil().max(1.0);
    (0..=step_count as u32).map(move |step| {
        Rect::from_centre(interpolate_point(from, to, f64::from(step) / step_count), 1.0, 1.0)
    })
}
