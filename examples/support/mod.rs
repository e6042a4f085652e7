//! The linear algebra that the examples share.

/// Solves `a x = b` for a square `a`, stored row after row, by elimination with partial pivoting.
///
/// # Panics
///
/// If `a` is singular.
pub fn solve(a: &[f64], b: &[f64]) -> Vec<f64> {
    let n = b.len();
    let augment = |(row, b): (&[f64], &f64)| [row, &[*b]].concat();
    let mut rows: Vec<Vec<f64>> = a.chunks(n).zip(b).map(augment).collect();
    for column in 0..n {
        rows[column..].sort_by(|r, s| s[column].abs().total_cmp(&r[column].abs()));
        let pivot = rows[column].clone();
        assert!(pivot[column] != 0.0, "the matrix is singular");
        for (_, row) in rows.iter_mut().enumerate().filter(|(i, _)| *i != column) {
            let factor = row[column] / pivot[column];
            for (entry, pivot_entry) in row.iter_mut().zip(&pivot) {
                *entry -= factor * pivot_entry;
            }
        }
    }
    (0..n).map(|i| rows[i][n] / rows[i][i]).collect()
}

pub fn norm(x: &[f64]) -> f64 {
    x.iter().map(|x| x * x).sum::<f64>().sqrt()
}
