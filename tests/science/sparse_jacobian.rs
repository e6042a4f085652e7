use crate::support::{assert_close, numeric_jacobian, uneven};
use crate::{differences, note_run, positions, runs, times};
use differentiate::Sparsity;
use differentiate::prelude::*;

#[differentiate]
fn bratu(u: &[f64], n: usize) -> Vec<f64> {
    let mut residuals = vec![0.0; n * n];
    for i in 0..n {
        for j in 0..n {
            let k = i * n + j;
            let north = if i > 0 { u[k - n] } else { 0.0 };
            let south = if i + 1 < n { u[k + n] } else { 0.0 };
            let west = if j > 0 { u[k - 1] } else { 0.0 };
            let east = if j + 1 < n { u[k + 1] } else { 0.0 };
            residuals[k] = north + south + west + east - 4.0 * u[k] + 0.01 * u[k].exp();
        }
    }
    residuals
}

/// Any pattern: each row is a function of the listed columns.
#[differentiate(wrt(x))]
fn listed(x: &[f64], rows: &[Vec<usize>]) -> Vec<f64> {
    note_run();
    let mut outputs = Vec::new();
    for columns in rows {
        let mut sum = 0.0;
        for &column in columns {
            sum += x[column] * x[column];
        }
        outputs.push(sum);
    }
    outputs
}

/// Judges a cold and a warm call, and gives their numbers of runs.
#[track_caller]
fn judge(size: usize, rows: &[Vec<usize>]) -> (usize, usize) {
    let mut entries: Vec<_> = (0..rows.len())
        .flat_map(|row| rows[row].iter().map(move |&column| (row, column)))
        .collect();
    entries.sort_unstable();
    let mut sparsity = Sparsity::new();
    let mut call = |x: Vec<f64>| {
        let jacobian = listed::sparse_jacobian(&x, rows, &mut sparsity);
        assert_eq!(jacobian.shape(), (rows.len(), size));
        assert!(
            jacobian.triplets().eq(entries.iter().map(|&(row, column)| (
                row,
                column,
                2.0 * x[column]
            )))
        );
    };
    let found = listed::sparse_jacobian(&vec![0.0; size], rows, &mut Sparsity::new());
    let again = narrowed::sparse_jacobian(
        &vec![0.0; size],
        found.column_indices(),
        found.row_offsets(),
        &mut Sparsity::new(),
    );
    assert_eq!(positions(&again), entries);
    // At zero, every entry is zero too.
    (runs(|| call(vec![0.0; size])), runs(|| call(uneven(size))))
}

fn band(size: usize) -> Vec<Vec<usize>> {
    (0..size)
        .map(|row| (row.saturating_sub(1)..size.min(row + 2)).collect())
        .collect()
}

/// [`listed`] without the count, which would cost it the fast path, and through an `f32`.
#[differentiate(wrt(x))]
fn narrowed(x: &[f64], columns: &[usize], offsets: &[usize]) -> Vec<f64> {
    let mut outputs = vec![0.0; offsets.len() - 1];
    for row in 0..outputs.len() {
        for at in offsets[row]..offsets[row + 1] {
            outputs[row] -= (x[columns[at]] as f32).powi(2) as f64;
        }
    }
    outputs
}

#[test]
fn a_stencil_agrees_with_differences() {
    let mut sparsity = Sparsity::new();
    for n in [0, 1, 5, 30, 30] {
        let (u, direction) = (uneven(n * n), uneven(n * n + 3).split_off(3));
        let jacobian = bratu::sparse_jacobian(&u, n, &mut sparsity);
        assert_eq!(jacobian.values().len(), 5 * n * n - 4 * n);
        assert_close(
            &times(&jacobian, &direction),
            &differences(|u| bratu(u, n), &u, &direction),
        );
    }
}

#[test]
fn the_number_of_runs_hardly_grows() {
    let ((small, warm), (large, still_warm)) = (judge(300, &band(300)), judge(3000, &band(3000)));
    assert!(
        large < 2 * small && large < 40,
        "{small} runs, then {large}"
    );
    assert_eq!((warm, still_warm), (3, 3));
}

#[test]
fn a_dense_row_and_a_dense_column_take_few_runs() {
    let size = 2000;
    let mut rows: Vec<_> = (1..size).map(|row| vec![0, row]).collect();
    rows.push((0..size).collect());
    let (cold, warm) = judge(size, &rows);
    assert!(cold < 70 && warm == 4, "{cold} and {warm} runs");
}

#[test]
fn wide_rows_are_coloured_among_themselves() {
    let rows: Vec<_> = (0..3).map(|row| (row..60).step_by(3).collect()).collect();
    assert_eq!(judge(60, &rows).1, 3);
}

#[test]
fn scattered_patterns() {
    for (rows, size, longest) in [(200, 500, 6), (500, 70, 3), (90, 90, 80), (40, 1000, 12)] {
        let row = |row: usize| {
            let mut columns: Vec<_> = (0..row % longest)
                .map(|k| (row * row * 31 + k * k * 97 + k * row) % size)
                .collect();
            columns.sort_unstable();
            columns.dedup();
            columns
        };
        judge(size, &(0..rows).map(row).collect::<Vec<_>>());
    }
}

#[differentiate]
fn switched(x: &[f64], gain: f64) -> Vec<f64> {
    let mut outputs = vec![0.0; x.len()];
    for i in 0..x.len() {
        let other = if x[i] > 0.0 {
            (i + 1) % x.len()
        } else {
            (i + 3) % x.len()
        };
        outputs[i] = x[i].max(0.0) + detach(gain) * x[other];
    }
    outputs
}

#[test]
fn a_branch_renews_the_cache_however_small_its_entry() {
    for gain in [1.0, 1e-200, 0.0] {
        let (mut x, mut sparsity) = (vec![1.0; 100], Sparsity::new());
        switched::sparse_jacobian(&x, gain, &mut sparsity);
        x[50] = -1.0;
        let jacobian = switched::sparse_jacobian(&x, gain, &mut sparsity);
        let row: Vec<_> = jacobian.triplets().filter(|entry| entry.0 == 50).collect();
        assert_eq!(row, [(50, 50, 0.0), (50, 53, gain)]);
    }
}

#[test]
fn a_cache_of_another_function_is_renewed() {
    let (x, mut sparsity) = (uneven(16), Sparsity::new());
    listed::sparse_jacobian(&x, &band(16), &mut sparsity);
    let jacobian = bratu::sparse_jacobian(&x, 4, &mut sparsity);
    assert_close(
        jacobian.to_dense().as_slice(),
        &numeric_jacobian(|u| bratu(u, 4), &x),
    );
}

fn mixed(x: &[f64], share: f64) -> Vec<f64> {
    vec![x[0] + share * x[1], x[1]]
}

#[derivative(of = mixed, wrt(x), jvp)]
fn mixed_jvp(x: &[f64], share: f64, dx: &[f64]) -> (Vec<f64>, Vec<f64>) {
    (mixed(x, share), mixed(dx, share))
}

#[test]
fn a_rule_of_lanes_hides_no_entry() {
    let mut sparsity = Sparsity::new();
    for share in [0.0, 1e-30, 2.0, 3.0] {
        let jacobian = mixed::sparse_jacobian(&[1.0, 1.0], share, &mut sparsity);
        assert_eq!(jacobian.to_dense().as_slice(), [1.0, share, 0.0, 1.0]);
    }
}

#[derive(Clone, Differentiable)]
struct Spring {
    stiffness: f32,
    length: f32,
}

#[differentiate]
fn forces(spring: Spring, ends: &mut [f32]) -> [f32; 2] {
    ends[0] *= 2.0;
    [spring.stiffness * ends[0], spring.length - ends[1]]
}

#[test]
fn several_parameters_of_other_types() {
    let (mut ends, spring) = (
        [1.0, 5.0],
        Spring {
            stiffness: 3.0,
            length: 4.0,
        },
    );
    let jacobian = forces::sparse_jacobian(spring, &mut ends, &mut Sparsity::new());
    assert!(
        jacobian
            .triplets()
            .eq([(0, 0, 2.0), (0, 2, 6.0), (1, 1, 1.0), (1, 3, -1.0)])
    );
    assert_eq!(ends, [2.0, 5.0]);
}

#[test]
fn terms_that_cancel_stay_in_the_pattern() {
    let jacobian = bratu::sparse_jacobian(&[400_f64.ln(); 1], 1, &mut Sparsity::new());
    assert_eq!(positions(&jacobian), [(0, 0)]);
}

#[test]
#[cfg(not(debug_assertions))]
fn the_fast_path_is_among_those_tested() {
    assert_eq!(
        [bratu::FAST_PATH, switched::FAST_PATH, narrowed::FAST_PATH],
        [Ok(()); 3]
    );
}
