//! A user's own items that have the names of other crates'. They work whichever features are on.

use differentiate::prelude::*;

const X: &[f64] = &[0.7, -1.3, 0.4];

#[derive(Differentiable)]
struct Row(f64);

#[differentiate(second_order)]
impl Row {
    fn assign(&mut self, x: f64) {
        self.0 = x * x;
    }

    fn copy_from(&mut self, other: &Row) {
        self.0 *= other.0;
    }
}

#[derive(Differentiable)]
struct Grid {
    rows: Vec<Row>,
}

#[differentiate(second_order)]
impl Grid {
    fn row_mut(&mut self, i: usize) -> &mut Row {
        &mut self.rows[i]
    }
}

#[derive(Differentiable)]
struct VectorView<T> {
    x: T,
}

#[differentiate(second_order)]
fn product(a: &VectorView<f64>, b: &VectorView<f64>) -> VectorView<f64> {
    VectorView { x: a.x * b.x }
}

#[differentiate(second_order)]
fn first(x: &[f64]) -> VectorView<f64> {
    VectorView { x: x[0] }
}

#[differentiate(second_order)]
fn squared(v: VectorView<f64>) -> VectorView<f64> {
    VectorView { x: v.x * v.x }
}

#[derive(Differentiable)]
struct Model {
    w: f64,
    n: usize,
}

fn pow(base: usize, exponent: u32) -> usize {
    base.pow(exponent)
}

fn lgamma<T: Copy>(n: T) -> T {
    n
}

#[differentiate(second_order)]
fn ldexp(x: f64, n: u32) -> f64 {
    if n == 0 { x } else { x * ldexp(x, n - 1) }
}

#[differentiate(second_order)]
fn log(terms: &[f64]) -> f64 {
    terms[0] * terms[1]
}

#[derive(Differentiable)]
struct Vec3 {
    x: f64,
}

impl Vec3 {
    fn new(n: usize) -> Vec3 {
        Vec3 { x: n as f64 }
    }
}

#[derive(Differentiable)]
struct Array(f64);

#[differentiate(second_order)]
impl Array {
    fn repeat(x: f64, n: usize) -> Array {
        Array(x * x * n as f64)
    }
}

struct Mat3(usize);

impl Mat3 {
    fn new(n: usize) -> Mat3 {
        Mat3(n)
    }
}

#[derive(Differentiable)]
struct DVector(f64);

#[differentiate(second_order)]
impl DVector {
    fn ones(scale: f64) -> DVector {
        DVector(scale * scale)
    }
}

#[differentiate(second_order)]
fn arr1(x: f64) -> f64 {
    x.sin()
}

macro_rules! matrix {
    ($x:expr) => {
        $x * $x
    };
}

#[differentiate]
fn of_own_items(model: &Model) -> f64 {
    let size = Mat3::new(model.n).0 as f64;
    arr1(model.w) + matrix!(model.w) + DVector::ones(model.w).0 * size
}

#[test]
fn own_items_hide_those_of_the_array_crates() {
    let slope = of_own_items::grad(&Model { w: 0.5, n: 3 }).w;
    assert!((slope - (0.5_f64.cos() + 1.0 + 3.0)).abs() < 1e-14);
}

#[derive(Clone)]
struct Stream(f64);

impl Stream {
    fn mean(&mut self) -> f64 {
        self.0 += 1.0;
        self.0
    }
}

#[derive(Differentiable)]
struct Filter {
    gain: f64,
    #[differentiable(skip)]
    stream: Stream,
}

#[differentiate]
fn filtered(filter: &mut Filter) -> f64 {
    let level = filter.stream.mean();
    filter.gain * level
}

#[test]
fn a_method_named_like_a_reader_may_change_a_skipped_field() {
    let mut filter = Filter {
        gain: 3.0,
        stream: Stream(1.0),
    };
    assert_eq!(filtered::grad(&mut filter).gain, 2.0);
}

/// The types of its skipped fields are not declared in this crate.
#[derive(Differentiable)]
struct Sensor {
    gain: f64,
    #[differentiable(skip)]
    stream: Box<Stream>,
    #[differentiable(skip)]
    pair: (Stream, Stream),
}

#[derive(Differentiable)]
struct Rig(Vec<Sensor>);

#[differentiate(second_order)]
fn sensed(rig: &mut Rig) -> f64 {
    let level = rig.0[0].stream.mean() * rig.0[0].pair.1.mean();
    rig.0[0].gain * level
}

#[test]
fn such_a_field_may_lie_deep_and_be_of_any_type() {
    let mut rig = Rig(vec![Sensor {
        gain: 3.0,
        stream: Box::new(Stream(1.0)),
        pair: (Stream(0.0), Stream(4.0)),
    }]);
    assert_eq!(sensed::grad(&mut rig).0[0].gain, 10.0);
}

#[cfg(feature = "ndarray")]
mod beside_a_glob {
    use differentiate::prelude::*;
    use ndarray::prelude::*;

    struct Array3(usize);

    impl Array3 {
        fn new(n: usize) -> Array3 {
            Array3(n)
        }
    }

    #[derive(Differentiable)]
    struct Fit {
        w: f64,
        n: usize,
        #[differentiable(skip)]
        data: Array2<f64>,
    }

    #[differentiate]
    fn fitted(fit: &mut Fit) -> f64 {
        let (first, second) = (fit.data.row(0), fit.data.row(1));
        fit.w * first.dot(&second) * Array3::new(fit.n).0 as f64
    }

    #[test]
    fn an_own_item_hides_the_globs_and_a_skipped_array_is_only_read() {
        let data = array![[1.0, 2.0], [3.0, 4.0]];
        assert_eq!(fitted::grad(&mut Fit { w: 0.5, n: 2, data }).w, 22.0);
    }
}

type Floats = Vec<f64>;

programs! {
    fn collected_under_another_name(x) {
        let squares: Floats = x.iter().map(|x| x * x).collect();
        let (twice, none) = (squares.repeat(2), squares.repeat(0));
        let tail = squares.get(1..).unwrap();
        let beyond = squares.get(2..=3).map_or(1.0, |part| part[0]);
        let head = squares.get(..2).unwrap()[1] * squares.get(1).unwrap();
        twice[0] * twice[3] * twice[5] + tail[0] * tail[1] * beyond + head + none.len() as f64
    }

    fn written_through_a_row(x) {
        let mut grid = Grid { rows: vec![Row(0.0), Row(x[2])] };
        grid.row_mut(0).assign(x[0] * x[1]);
        grid.row_mut(1).copy_from(&Row(x[0]));
        grid.rows[0].0 * grid.rows[1].0
    }

    fn views_without_lifetimes(x) {
        product(&first(x), &squared(VectorView { x: x[1] })).x
    }

    fn plain_functions_of_integers(x) {
        let model = Model { w: x[0] * x[1], n: 3 };
        let k = pow(model.n, 2) + lgamma(model.n);
        model.w * k as f64
    }

    fn differentiated_functions(x) {
        let terms = vec![x[0], ldexp(x[1], 2)];
        log(&terms)
    }

    fn constructors(x) {
        let model = Model { w: x[0] * x[1], n: 3 };
        Vec3::new(model.n).x * model.w + Array::repeat(x[2], 2).0
    }
}

#[differentiate(second_order, wrt(x))]
fn scaled(x: f64, scale: f64) -> f64 {
    x * x * trunc(scale)
}

fn trunc(x: f64) -> f64 {
    x + 1.0
}

#[test]
fn a_plain_function_of_a_constant_runs_as_written() {
    assert_eq!(scaled::grad(3.0, 0.5), 9.0);
    assert_eq!(scaled::hvp(3.0, 0.5, 1.0), 3.0);
}
