//! Dense linear algebra in `f64`, with a fixed order of operations.

/// The fraction added to the diagonal, so that rounding cannot make the equations singular.
const DIAGONAL_LOADING: f64 = 1e-13;

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Solves a positive semi-definite system by Cholesky decomposition, with `ridge(row)` added to the
/// diagonal. `matrix` is square and row-major, and only its lower triangle is read.
pub fn solve_cholesky(
    mut matrix: Vec<f64>,
    mut rhs: Vec<f64>,
    ridge: impl Fn(usize) -> f64,
) -> Vec<f64> {
    let size = rhs.len();
    for row in 0..size {
        let (previous_rows, current_row) = matrix.split_at_mut(row * size);
        for (column, previous_row) in previous_rows.chunks_exact(size).enumerate() {
            current_row[column] = (current_row[column] - dot(&current_row[..column], previous_row))
                / previous_row[column];
        }
        let regularization = current_row[row] * DIAGONAL_LOADING + ridge(row);
        let row_prefix = &current_row[..row];
        let pivot =
            libm::sqrt((current_row[row] - dot(row_prefix, row_prefix)).max(0.0) + regularization);
        rhs[row] = (rhs[row] - dot(row_prefix, &rhs)) / pivot;
        current_row[row] = pivot;
    }
    for (row, entries) in matrix.chunks_exact(size).enumerate().rev() {
        rhs[row] /= entries[row];
        let solved = rhs[row];
        rhs[..row].iter_mut().zip(entries).for_each(|(value, entry)| *value -= entry * solved);
    }
    rhs
}
