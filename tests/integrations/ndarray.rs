use crate::support::{assert_close, assert_same, numeric_jacobian};
use differentiate::prelude::*;
use ndarray::prelude::*;
use ndarray::{ArcArray1, Order};

const X: &[f64] = &[
    0.7, -1.3, 0.4, 1.9, 0.25, -0.6, 1.1, 0.85, -0.35, 1.45, -0.9, 0.55,
];

/// Weighs each element differently, so that any mix-up of positions shows.
#[differentiate(second_order)]
fn mix<D: Dimension>(a: &ArrayRef<f64, D>) -> f64 {
    a.iter()
        .enumerate()
        .map(|(k, v)| (v + 0.37 * k as f64).sin())
        .sum::<f64>()
}

#[differentiate(second_order)]
fn grid(x: &[f64]) -> Array2<f64> {
    Array2::from_shape_vec((3, 4), x.to_vec()).unwrap()
}

#[differentiate(second_order)]
fn trace_of_view(a: ArrayView2<f64>, weights: &ArrayView1<f64>) -> f64 {
    let mut total = 0.0;
    for i in 0..a.nrows().min(a.ncols()) {
        total += a[[i, i]] * a[(i, 0)] * weights[i];
    }
    total
}

#[differentiate(second_order)]
fn relax(u: &mut Array1<f64>, rate: f64) {
    let n = u.len();
    for i in 1..n - 1 {
        u[i] += rate * (u[i - 1] - 2.0 * u[i] + u[i + 1]);
    }
    *u *= rate;
    u.mapv_inplace(|v| v.tanh());
}

programs! {
    fn indexing(x) {
        let mut a = Array2::<f64>::zeros((2, 3));
        let mut v = Array1::zeros(x.len());
        for i in 0..2 {
            for j in 0..3 {
                a[[i, j]] = x[3 * i + j] * x[j];
                a[(i, j)] += x[7];
                v[i + j] = a[[i, j]].exp();
            }
        }
        let (rows, columns) = a.dim();
        let cube = Array3::from_shape_vec((2, 3, 2), x.to_vec()).unwrap().into_dyn();
        mix(&a) * mix(&v) + a[[rows - 1, columns - 2]] * cube[[1, 2, 0]] + a.row(0).dot(&a.row(1)) + a.shape()[1] as f64
    }

    fn iteration(x) {
        let mut a = grid(x).reversed_axes();
        for (k, v) in a.iter_mut().enumerate() {
            *v *= x[k] + 1.0;
        }
        for v in &mut a {
            *v += 0.5;
        }
        let mut total: f64 = a.iter().zip(x).map(|(a, x)| a * x).sum();
        for (i, row) in a.rows().into_iter().enumerate() {
            total += mix(&row) * (i as f64 + 1.0);
        }
        for (column, w) in a.columns().into_iter().zip(x) {
            total += w * mix(&column);
        }
        for (j, column) in a.axis_iter(Axis(1)).enumerate() {
            total += column[j] * column.sum();
        }
        for ((i, j), v) in a.indexed_iter() {
            total += (v * (i + 2 * j) as f64).cos();
        }
        let per_row: f64 = a.outer_iter().map(|row| row[0] * row.dot(&row)).sum();
        let squares: Array1<f64> = a.iter().map(|v| v * v).collect();
        let mut steps = 0.0;
        for pair in squares.windows(2) {
            steps += (pair[1] - 2.0 * pair[0]).sin();
        }
        total + per_row + mix(&squares.map(|v| v.cos())) + steps
    }

    fn arithmetic(x) {
        let (a, v) = (grid(x), Array1::from(x[2..6].to_vec()));
        let column = a.column(1).insert_axis(Axis(1));
        let mut b = &a * &a - &v + 2.0 * &a / (&v * &v + 1.0);
        b += &column;
        b -= x[0];
        b *= &v;
        b /= x[3];
        let outer = &column * &v;
        let t = x[1] - &a.t() * x[2];
        mix(&b) + mix(&(-outer)) + mix(&t) + mix(&(1.0 / (a.clone() + a.view() .exp() + 3.0)))
    }

    fn products(x) {
        let (a, v) = (grid(x), arr1(&[x[3], x[0], 0.5, x[5]]));
        let constant = array![[1.0, 2.0, 0.5], [-1.0, 0.3, 2.0]];
        let w = a.dot(&v);
        mix(&w) + mix(&w.dot(&a)) + mix(&a.t().dot(&a)) + mix(&constant.dot(&a)) + v.dot(&a.row(2)) + mix(&a.dot(&a.t()))
    }

    fn reductions(x) {
        let a = grid(x);
        a.sum().sin() + a.product() + a.mean().unwrap().exp() + a.var(1.0) * a.t().std(x[4])
            + mix(&a.sum_axis(Axis(0))) + mix(&a.t().mean_axis(Axis(0)).unwrap()) + mix(&a.sum_axis(Axis(1)))
    }

    fn closures(x) {
        let a = grid(x);
        let labels = array![0usize, 2, 1];
        let mut running = x[0];
        let in_memory_order = a.t().mapv(|v| {
            running = running.sin() + v;
            running
        });
        let built = Array2::from_shape_fn((2, 3).f(), |(i, j)| x[i] * a[[j, i]]);
        let line = Array1::from_shape_fn(4, |i| x[i].powi(2));
        mix(&a.mapv(|v| v * x[1])) + mix(&in_memory_order) * running + mix(&a.mapv(f64::exp)) + mix(&a.mapv(sigmoid))
            + a.fold(f64::NEG_INFINITY, |m, &v| m.max(v)) + a.slice(s![.., ..;-2]).t().fold(x[2], |s, v| (s * x[1]).sin() + v)
            + a.map(|v| v * v).sum() + mix(&labels.mapv(|k| x[k] * x[3])) + mix(&built) + mix(&line.mapv_into(|v| v.cos()))
    }

    fn elementwise(x) {
        let a = grid(x);
        let positive = a.pow2() + 0.5;
        mix(&a.exp()) + mix(&positive.ln().tanh()) + mix(&positive.sqrt().powi(-3)) + mix(&a.abs().powf(x[0]))
            + mix(&a.clamp(x[5] * 0.9, 1.0)) + mix(&a.hypot(x[2])) + mix(&positive.log(x[3]))
    }

    fn views(x) {
        let a = grid(x);
        let cube = a.to_shape((2, 3, 2)).unwrap();
        let n = a.ncols();
        mix(&a.slice(s![..;-1, 1..n])) + mix(&a.slice(s![1, ..;-2])) + mix(&a.slice(s![-2.., NewAxis, ..-1;-2]))
            + mix(&a.slice(s![..;-1, ..;-1]).t().slice(s![1..3, ..]).row(1)) + mix(&a.slice(s![1..1, ..]))
            + mix(&cube.slice(s![..;-1, ..;2, ..;-1])) + mix(&cube.index_axis(Axis(1), 2))
            + mix(&cube.view().permuted_axes([2, 0, 1])) + mix(&a.diag()) + mix(&a.select(Axis(1), &[3, 0, 3]))
            + mix(&a.row(1).broadcast((2, 4)).unwrap()) + trace_of_view(a.t(), &a.column(3))
    }

    fn reshapes(x) {
        let a = grid(x);
        let by_columns = Array2::from_shape_vec((3, 4).f(), x.to_vec()).unwrap();
        mix(&by_columns) + mix(&a.t().flatten()) + mix(&a.to_shape(((2, 6), Order::ColumnMajor)).unwrap())
            + mix(&a.t().to_owned()) + mix(&ArrayView2::from_shape((4, 3).f(), x).unwrap()) + a.as_slice().unwrap()[5].sin()
            + a.column(2).to_vec()[1].exp() + mix(&a.into_shape_with_order((6, 2)).unwrap().column(1).into_owned())
    }

    fn constructors(x) {
        let v = Array1::from_vec(vec![x[0], x[1] * x[2]]);
        mix(&array![[x[0], 1.0, x[3]], [x[4], x[5] * x[0], x[1]]]) + mix(&arr2(&[[x[0], x[6]], [x[7], 2.0]]))
            + mix(&Array2::from_elem((2, 2), x[8])) + mix(&Array2::from_diag(&v)) + mix(&Array1::linspace(x[9], v[1], 4))
            + mix(&Array1::from_iter(x.iter().map(|v| v * v))) + mix(&ArrayView1::from(x)) + mix(&Array1::<f64>::ones(v.len()))
    }

    fn joins(x) {
        let a = grid(x);
        let mut next = Array2::zeros(a.raw_dim());
        let seen = Array1::from_elem(a.len(), true);
        next[[1, 2]] = a.first().unwrap() * a.t().last().unwrap() * a.t().get((3, 1)).unwrap();
        let wider = ndarray::concatenate(Axis(1), &[a.slice(s![.., ..1]), next.view(), a.slice(s![..;-1, 2..])]).unwrap();
        let paired = ndarray::stack(Axis(1), &[a.row(2), next.row(1)]).unwrap();
        if seen[0] { mix(&wider) + mix(&paired) } else { 0.0 }
    }

    fn writes(x) {
        let (mut a, v) = (grid(x), array![x[0] * x[1], x[2], x[3].sin()]);
        let mut b = Array2::<f64>::zeros((3, 3));
        b.fill(x[4]);
        b.row_mut(1).assign(&v);
        b.column_mut(2).assign(&(&v * &v));
        a.slice_mut(s![..;-2, 1..]).assign(&v);
        a.index_axis_mut(Axis(1), 0).assign(&b.diag());
        b.scaled_add(x[5], &a.slice(s![.., 1..]));
        b.diag_mut().assign(&v.exp());
        a.as_slice_mut().unwrap()[5] *= x[6];
        let mut u = Array1::zeros(4);
        u.assign(&a.row(1));
        relax(&mut u, x[4]);
        mix(&a) + mix(&b) + mix(&u)
    }
}

#[differentiate(second_order)]
fn weighted(a: ArrayView2<f64>) -> f64 {
    a[[0, 1]] * a[[1, 0]] + 3.0 * a.row(1).sum()
}

#[test]
fn a_gradient_has_the_shape_of_its_view_whatever_the_strides() {
    let a = array![[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]];
    assert_eq!(
        weighted::grad(a.t()),
        array![[0.0, 2.0, 0.0], [6.0, 3.0, 3.0]]
    );
    assert_eq!(
        weighted::grad(a.slice(s![..;-2, ..;-1])),
        array![[0.0, 2.0], [8.0, 3.0]]
    );
    let direction = array![[0.0, 10.0], [1.0, 0.0], [0.0, 0.0]].reversed_axes();
    assert_eq!(weighted::jvp(a.t(), direction.clone()).1, 62.0);
    assert_eq!(
        weighted::hvp(a.t(), direction),
        array![[0.0, 10.0, 0.0], [1.0, 0.0, 0.0]]
    );
}

#[test]
#[should_panic(expected = "shape")]
fn a_transposed_tangent_is_refused() {
    weighted::jvp(Array2::zeros((2, 3)).view(), Array2::zeros((3, 2)));
}

#[derive(Clone, Differentiable)]
struct Layer {
    weight: Array2<f32>,
    bias: ArcArray1<f32>,
    rows: Array1<usize>,
}

#[differentiate(wrt(layer))]
fn response(layer: &Layer, input: &Array1<f32>) -> f32 {
    let output = layer.weight.dot(input) + &layer.bias;
    layer.rows.iter().map(|&row| output[row].powi(2)).sum()
}

#[test]
fn arrays_are_fields() {
    let weight = array![[1.0, 3.0], [2.0, 4.0]].reversed_axes();
    let mut layer = Layer {
        weight,
        bias: array![0.5, -1.0].into(),
        rows: array![1],
    };
    let input = array![1.0, -2.0];
    response::check(&layer, &input).unwrap();
    let gradient = response::grad(&layer, &input);
    layer.add_scaled(&gradient, 0.5);
    assert_eq!(layer.weight, array![[1.0, 2.0], [-3.0, 16.0]]);
    assert_eq!(layer.bias, array![0.5, -7.0]);
}

#[differentiate]
fn squared<T: ndarray::NdFloat>(a: &Array2<T>) -> Array2<T> {
    a.dot(&a.t()).mapv(|v| v * v)
}

#[test]
fn a_jacobian_lists_elements_row_after_row() {
    let flat = |x: &[f64]| squared(&grid(x)).iter().copied().collect();
    let jacobian = squared::jacobian(&grid(X));
    assert_close(jacobian.as_slice(), &numeric_jacobian(flat, X));
    assert_same(
        &[Array2::from(jacobian.clone())[[1, 4]]],
        &[jacobian[(1, 4)]],
    );
}

#[differentiate(wrt(weight, bias))]
fn mean_output(weight: &Array2<f32>, bias: &Array1<f32>, x: &Array2<f32>) -> f32 {
    (x.dot(weight) + bias).mean().unwrap()
}

#[test]
fn long_sums_in_single_precision_do_not_drift() {
    let x = Array2::from_elem((200_000, 1), 1.0);
    let (by_weight, by_bias) = mean_output::grad(&Array2::zeros((1, 2)), &Array1::zeros(2), &x);
    for slope in by_weight.iter().chain(&by_bias) {
        assert!((slope - 0.5).abs() < 1e-5, "{slope}");
    }
}

#[differentiate(wrt(x))]
fn normalised(x: &Array1<f64>, scale: f64) -> f64 {
    let scaled: Array1<f64> = x * scale;
    (1.0 / &scaled + scaled.recip() + scaled.powi(-1)).sum() * scale
}

#[test]
fn a_slope_may_leave_the_range_of_floats() {
    for scale in [1e-200, 1e200] {
        let slope = normalised::grad(&Array1::from_elem(1, 0.5), scale)[0];
        assert!((slope + 12.0).abs() < 1e-12, "{slope}");
    }
}

#[allow(mismatched_lifetime_syntaxes, reason = "that is what is tested")]
mod returned_views {
    use super::*;

    #[differentiate(second_order)]
    fn turned(a: ArrayView2<f64>) -> ArrayView2<f64> {
        a.reversed_axes()
    }

    #[differentiate(second_order)]
    fn last_row(a: &Array2<f64>) -> ArrayView1<f64> {
        a.row(a.nrows() - 1)
    }

    #[differentiate]
    fn ends<'a>(a: &'a Array2<f64>) -> (ArrayView1<'a, f64>, Option<&'a f64>) {
        (a.column(0), a.last())
    }

    #[test]
    fn a_view_of_a_borrowed_array_is_checked() {
        let a = grid(X);
        last_row::check(&a).unwrap();
        ends::check(&a).unwrap();
    }

    programs! {
        fn of_a_borrowed_array(x) {
            let a = grid(x);
            mix(&last_row(&a)) * a[[0, 1]]
        }

        fn with_unwritten_lifetimes(x) {
            let a = grid(x);
            mix(&a) *  mix(&turned(a.view()))
        }
    }
}
