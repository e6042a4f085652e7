//! Log-determinant of a kernel matrix by Cholesky: nested Vec, a sum that reads the matrix being filled, Option and expect.
use differentiate::prelude::*;

#[differentiate]
fn cholesky(a: &[Vec<f64>]) -> Option<Vec<Vec<f64>>> {
    let n = a.len();
    let mut l = vec![vec![0.0; n]; n];
    for i in 0..n {
        for j in 0..=i {
            let s: f64 = (0..j).map(|k| l[i][k] * l[j][k]).sum();
            if i == j {
                let pivot = a[i][i] - s;
                if pivot <= 0.0 {
                    return None;
                }
                l[i][j] = pivot.sqrt();
            } else {
                l[i][j] = (a[i][j] - s) / l[j][j];
            }
        }
    }
    Some(l)
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let mut gram: Vec<Vec<f64>> = x
        .iter()
        .map(|a| x.iter().map(|b| (-0.5 * (a - b).powi(2)).exp()).collect())
        .collect();
    for (i, row) in gram.iter_mut().enumerate() {
        row[i] += 0.1;
    }
    let l = cholesky(&gram).expect("matrix is positive definite");
    2.0 * (0..l.len()).map(|i| l[i][i].ln()).sum::<f64>()
}
