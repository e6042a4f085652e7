use crate::support::{assert_close, assert_same, numeric_hessian, numeric_jacobian};
use differentiate::prelude::*;
use nalgebra::{
    Cholesky, DMatrix, DMatrixView, DVector, Dyn, Matrix2, Matrix2x3, Matrix3, Matrix4, RowVector3,
    SMatrix, SVector, Vector2, Vector3, Vector4, dmatrix, dvector, matrix, vector,
};

const X: &[f64] = &[
    0.7, -1.3, 0.4, 1.9, 0.25, -0.6, 1.1, 0.85, -0.35, 1.45, -0.9, 0.55,
];

type Vec3 = Vector3<f64>;

/// Weighs each element differently, so that any mix-up of positions shows.
#[differentiate(second_order)]
fn mix(elements: &[f64]) -> f64 {
    elements
        .iter()
        .enumerate()
        .map(|(k, v)| (v + 0.37 * k as f64).sin())
        .sum()
}

#[differentiate(second_order)]
fn square(x: &[f64]) -> Matrix3<f64> {
    Matrix3::new(x[0], x[1], x[2], x[3], x[4], x[5], x[6], x[7], x[8])
}

#[differentiate(second_order)]
fn corner(view: DMatrixView<f64>) -> f64 {
    view[(1, 0)] * view[(0, 1)].exp()
}

#[differentiate(second_order)]
fn whitened(factor: &Cholesky<f64, Dyn>, b: &DVector<f64>) -> f64 {
    b.dot(&factor.solve(b))
}

struct Counter(usize);

impl Counter {
    fn new(count: usize) -> Self {
        Self(count)
    }
}

programs! {
    fn eigenvalues_and_vectors(x) {
        let m = DMatrix::from_row_slice(3, 3, &x[..9]);
        let eigen = m.clone().symmetric_eigen();
        mix(m.symmetric_eigenvalues().as_slice()) * eigen.eigenvalues.min() + mix(eigen.eigenvectors.as_slice())
    }

    fn singular_values_and_vectors(x) {
        let mut sum = 0.0;
        for (rows, columns) in [(4, 3), (2, 4), (3, 3)] {
            let m = DMatrix::from_row_slice(rows, columns, &x[..rows * columns]);
            let (both, right) = (m.clone().svd(true, true), m.clone().svd(false, true));
            sum += mix(m.singular_values().as_slice()) + mix(right.v_t.unwrap().as_slice()) * right.singular_values[0];
            sum += mix(both.u.unwrap().as_slice()) * mix(both.v_t.unwrap().as_slice());
        }
        sum
    }

    fn elements(x) {
        let (mut v, mut m) = (Vector3::new(x[0], x[1], 2.0), Matrix2x3::<f64>::zeros());
        v.x *= v.y;
        v[2] += x[2];
        m[(0, 2)] = v.z * x[3];
        m.m21 = x[4] * v.x;
        m[3] = x[5];
        let mut d = DMatrix::zeros(3, 2);
        for i in 0..d.nrows() {
            d[(i, 1)] = v[i] * m.m13;
        }
        for (k, element) in m.iter_mut().enumerate() {
            *element += x[k] * x[6];
        }
        let turned = Vec3::new(v.y, v.z, v.x);
        let counter = Counter::new(d.ncols());
        let listed: [f64; 3] = turned.into();
        mix(m.as_slice()) + mix(d.as_slice()) + mix(&listed) + m.transpose().iter().zip(x).map(|(a, b)| a * b).sum::<f64>()
            + m.m22 * x[counter.0]
    }

    fn arithmetic(x) {
        let (m, v) = (square(x), Vector3::from_column_slice(&x[9..]));
        let wide = Matrix2x3::from_row_slice(&x[3..9]);
        let mut w = m * v - 2.0 * v + v * x[0] / x[3];
        w += &v;
        w -= -m.column(1);
        w *= x[2];
        w /= x[6];
        let mut p = &m * &m + Matrix3::identity();
        p *= m.transpose();
        let d = DMatrix::from_row_slice(3, 4, x);
        let mixed = wide * &d * DVector::from_column_slice(&x[..4]);
        let all: Vec3 = [v, w].iter().sum();
        mix(w.as_slice()) + mix(p.as_slice()) + mix(mixed.as_slice()) + mix((x[1] * &d).as_slice()) + mix((v * w.transpose()).as_slice())
            + (v.transpose() * m * w)[(0, 0)].sin() + mix(d.tr_mul(&m).as_slice()) + mix(all.as_slice())
    }

    fn geometry(x) {
        let (a, b) = (Vector3::new(x[0], x[1], x[2]), vector![x[3], x[4], x[5]]);
        let normal = a.cross(&b).normalize();
        mix(normal.as_slice()) + a.dot(&b).sin() + (a - b).norm() + a.norm_squared() * b.magnitude() + a.metric_distance(&b).ln() + a.angle(&b)
            + a.xy().perp(&Vector2::new(x[6], x[7])) + mix(a.cross_matrix().as_slice()) + mix(a.lerp(&b, x[8]).as_slice())
            + mix(b.try_normalize(1e-9).unwrap().as_slice()) + mix(a.push(x[9]).as_slice()) + mix(b.to_homogeneous().xyz().as_slice())
    }

    fn elementwise(x) {
        let (m, d) = (square(x), DVector::from_vec(x.to_vec()));
        let constant = dvector![0.5, 1.5];
        m.sum().sin() + m.mean() * m.product() + m.trace() * m.max() + m.min() * d.scale(-1.0).amax()
            + mix(m.row_sum().as_slice()) + mix(m.column_sum().abs().as_slice()) + mix(m.component_mul(&m.transpose()).as_slice())
            + mix(m.component_div(&m.transpose()).add_scalar(x[9]).unscale(x[10]).as_slice())
            + mix(m.map(|v| v * x[11]).as_slice()) + d.map(f64::exp).sum() + constant.map(|c| (c - x[0]).powi(2)).sum()
    }

    fn views(x) {
        let (m, d) = (square(x), DMatrix::from_vec(4, 3, x.to_vec()));
        let mut total = corner(d.view((1, 1), (2, 2)));
        for (i, row) in d.row_iter().enumerate() {
            total += (row[1] * row.norm() + i as f64).sin();
        }
        for column in m.column_iter() {
            total = total.cos() + column[2] * column.sum();
        }
        total + mix(m.row(1).clone_owned().as_slice()) + mix(d.rows(1, 2).columns(1, 2).into_owned().as_slice())
            + mix(m.fixed_view::<2, 2>(1, 0).transpose().as_slice()) + mix(d.fixed_rows::<2>(2).fixed_columns::<1>(1).into_owned().as_slice())
            + mix(m.diagonal().as_slice()) + m.column(2).x * m.row(2)[1]
    }

    fn constructors(x) {
        let (a, b) = (Vector3::from([x[0], x[1], x[2]]), Vector3::repeat(x[3]));
        let rows = [a.transpose(), RowVector3::new(x[4], 1.0, x[5])];
        mix(Matrix3::from_columns(&[a, b, a.cross(&b)]).as_slice()) + mix(Matrix2x3::from_rows(&rows).as_slice())
            + mix(Matrix3::from_diagonal(&a).as_slice()) + mix(matrix![x[0], x[1], 2.0; x[3], x[4], x[5]].as_slice())
            + mix(dmatrix![x[6], x[7]; 1.0, x[8]].as_slice()) + mix(DMatrix::from_fn(2, 3, |i, j| x[i] * x[j + 4]).as_slice())
            + mix(Matrix2::from_fn(|i, j| a[i] * x[j + 9]).as_slice()) + mix(DVector::from_fn(a.len(), |i, _| b[i] * a[i]).as_slice())
            + mix(DVector::from_iterator(x.len(), x.iter().map(|v| v * v)).as_slice()) + mix(DMatrix::from_element(2, 1, x[10]).as_slice())
            + mix(Matrix2::from([[x[0], x[1]], [x[2], x[3]]]).as_slice()) + mix(DMatrix::from_diagonal_element(3, 2, x[11]).as_slice())
            + mix(DVector::from(x.to_vec()).as_slice()) + (DVector::zeros(a.len()) + a).norm()
    }

    fn writes(x) {
        let (m, v) = (square(x), Vector3::new(x[9], x[10], x[11]));
        let mut pose = Matrix4::<f64>::identity();
        pose.fixed_view_mut::<3, 3>(0, 0).copy_from(&m);
        pose.fixed_view_mut::<3, 1>(0, 3).copy_from(&(m * v));
        pose.set_row(1, &Vector4::new(x[0], x[2], x[4], 1.0).transpose());
        let mut d = DMatrix::zeros(3, 4);
        d.fill(x[1]);
        d.set_column(1, &v);
        d.column_mut(3).copy_from(&m.column(0));
        for i in 0..2 {
            d.fixed_view_mut::<1, 2>(i, 2).copy_from(&m.fixed_view::<1, 2>(i, 0));
        }
        d.view_mut((1, 1), (2, 2)).copy_from(&m.fixed_view::<2, 2>(0, 1));
        let mut w = Vector3::zeros();
        w.copy_from(&d.column(1));
        mix(pose.as_slice()) + mix(d.as_slice()) + mix(w.as_slice())
    }

    fn inverses(x) {
        let (m, b) = (square(x), Matrix2x3::from_column_slice(&x[6..]).transpose());
        let mut d = DMatrix::zeros(5, 5);
        for k in 0..25 {
            d[k] = (x[k % 12] * (k + 1) as f64).sin();
        }
        let lu = d.clone().lu();
        mix(m.try_inverse().unwrap().as_slice()) + m.determinant() + mix(m.lu().solve(&b).unwrap().as_slice())
            + mix(m.qr().solve(&b).unwrap().as_slice()) + mix(m.solve_lower_triangular(&b).unwrap().scale(0.01).as_slice())
            + mix(m.solve_upper_triangular(&b).unwrap().scale(0.01).as_slice()) + d.determinant() * nalgebra::LU::new(d.clone()).determinant()
            + lu.try_inverse().unwrap()[(1, 3)] + d.try_inverse().unwrap()[(4, 0)]
    }

    fn cholesky(x) {
        let (m, b) = (DMatrix::from_row_slice(3, 4, x), DVector::from_row_slice(&x[..3]));
        let mut covariance = &m * m.transpose() + DMatrix::identity(3, 3);
        // Never read, so without influence.
        covariance[(0, 2)] += x[5];
        let again = Cholesky::new(covariance.clone()).unwrap();
        let factor = covariance.cholesky().unwrap();
        mix(factor.l().as_slice()) + whitened(&factor, &b) + factor.ln_determinant() + factor.determinant().sqrt()
            + mix(factor.inverse().as_slice()) + again.unpack()[(2, 1)]
    }
}

#[differentiate(second_order)]
fn determinant(m: Matrix4<f64>) -> f64 {
    m.determinant()
}

#[test]
fn a_singular_matrix_has_the_derivatives_of_its_determinant() {
    let plain = |x: &[f64]| Matrix4::from_column_slice(x).determinant();
    let columns = [
        Vector4::new(1.0, 2.0, 0.0, -1.0),
        Vector4::new(0.5, 0.0, 3.0, 1.0),
        Vector4::new(2.0, 1.0, 1.0, 0.0),
    ];
    for rank in 0..=3 {
        let m: Matrix4<f64> = columns[..rank]
            .iter()
            .zip(columns.iter().rev())
            .map(|(a, b)| a * b.transpose())
            .sum();
        assert_close(
            determinant::grad(m).as_slice(),
            &crate::support::numeric_gradient(plain, m.as_slice()),
        );
        let (got, want) = (
            determinant::hessian(m),
            numeric_hessian(plain, m.as_slice()),
        );
        assert!(
            got.as_slice()
                .iter()
                .zip(want)
                .all(|(got, want)| (got - want).abs() < 1e-3),
            "at rank {rank}"
        );
    }
}

#[differentiate]
fn length<const N: usize>(v: &SVector<f32, N>) -> f32 {
    v.norm()
}

#[test]
fn the_norm_of_zero_has_slope_zero() {
    assert_eq!(length::grad(&Vector2::zeros()), Vector2::zeros());
    assert_eq!(
        length::grad(&Vector2::new(3.0, 4.0)),
        Vector2::new(0.6, 0.8)
    );
}

#[derive(Clone, Differentiable)]
struct Body {
    inertia: SMatrix<f64, 2, 3>,
    points: Vec<Vec3>,
}

#[differentiate]
fn moments(body: &Body) -> Vector2<f64> {
    body.points.iter().fold(Vector2::zeros(), |sum, point| {
        sum + body.inertia * point * point.z
    })
}

#[test]
fn a_jacobian_lists_elements_column_after_column() {
    let body = |x: &[f64]| Body {
        inertia: SMatrix::from_column_slice(&x[..6]),
        points: x[6..].chunks(3).map(Vec3::from_column_slice).collect(),
    };
    moments::check(&body(X)).unwrap();
    let jacobian = moments::jacobian(&body(X));
    assert_close(
        jacobian.as_slice(),
        &numeric_jacobian(|x| moments(&body(x)).as_slice().to_vec(), X),
    );
    assert_same(
        &[DMatrix::from(jacobian.clone())[(1, 7)]],
        &[jacobian[(1, 7)]],
    );
}

#[differentiate(wrt(a))]
fn angle(a: &Vector3<f64>, b: &Vector3<f64>) -> f64 {
    a.angle(b)
}

#[test]
fn the_slope_of_an_angle_is_not_made_of_rounding_errors() {
    let a = Vector3::new(0.3, 0.7, 1.1);
    for factor in [3.0, -0.7, 1e9] {
        assert_eq!(angle::grad(&a, &(a * factor)), Vector3::zeros());
    }
    let across = Vector3::new(0.7, -0.3, 0.0).normalize();
    let gradient = angle::grad(&a, &(a * 3.0 + across * 1e-11));
    assert!(gradient.dot(&a).abs() < 1e-12, "{gradient}");
    assert!((gradient + across / a.norm()).norm() < 1e-3, "{gradient}");
}

#[differentiate(second_order)]
fn sum_of_squared_eigenvalues(m: &DMatrix<f64>) -> f64 {
    m.symmetric_eigenvalues().norm_squared()
}

#[differentiate]
fn corner_of_eigenvectors(m: &DMatrix<f64>) -> f64 {
    m.clone().symmetric_eigen().eigenvectors[(0, 0)]
}

#[test]
fn equal_eigenvalues_have_first_derivatives_only() {
    use crate::support::panics::panic_of;

    let m = DMatrix::identity(2, 2);
    assert_eq!(sum_of_squared_eigenvalues::grad(&m), &m * 2.0);
    for panic in [
        panic_of(|| sum_of_squared_eigenvalues::hvp(&m, &m)),
        panic_of(|| corner_of_eigenvectors::grad(&m)),
    ] {
        assert!(panic.message.contains("equal up to rounding"));
    }
}
