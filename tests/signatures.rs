//! The forms that an annotated item can take: generics, closures, methods, traits and operators.
#![deny(warnings)]

mod support;

use differentiate::prelude::*;
use num_traits::Float;
use std::collections::HashMap;
use std::ops::{Add, Index, Mul, MulAssign, Neg};
use support::panics::panic_of;
use support::{assert_close, numeric_gradient};

#[derive(Clone, Copy, Differentiable)]
struct Point<T> {
    x: T,
    y: T,
}

#[differentiate(second_order)]
impl<T: Float> Point<T> {
    fn new(x: T, y: T) -> Self {
        Self { x, y }
    }

    #[differentiate(wrt(self))]
    fn along(&self, direction: [T; 2]) -> T {
        self.x * direction[0] + self.y * direction[1]
    }

    #[differentiate(skip)]
    fn coordinates(self) -> impl Iterator<Item = T> {
        [self.x, self.y].into_iter()
    }
}

#[differentiate(second_order)]
impl<T: Float> Add for Point<T> {
    type Output = Self;

    fn add(self, other: Self) -> Self::Output {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

#[differentiate(second_order)]
impl<T: Float> Mul<T> for &Point<T> {
    type Output = Point<T>;

    fn mul(self, factor: T) -> Point<T> {
        Point::new(self.x * factor, self.y * factor)
    }
}

#[differentiate(second_order)]
impl<T: Float> Neg for Point<T> {
    type Output = Self;

    fn neg(self) -> Self {
        Self::new(-self.x, -self.y)
    }
}

#[differentiate(second_order)]
impl MulAssign<f64> for Point<f64> {
    fn mul_assign(&mut self, factor: f64) {
        self.x *= factor;
        self.y *= factor;
    }
}

#[test]
fn generic_methods_and_operators() {
    #[differentiate(second_order)]
    fn f(a: f64, b: f64) -> f64 {
        let p = Point::new(a, b);
        let mut q = &p * a + -p;
        q *= b;
        q.along([1.0, 2.0])
    }

    // b (a² - a) + 2 b² (a - 1)
    assert_eq!(f::grad(3.0, 5.0), (75.0, 46.0));
    assert_eq!(f::hessian(3.0, 5.0).as_slice(), [10.0, 25.0, 25.0, 8.0]);
    assert_eq!(Point::new(1.0, 2.0).coordinates().count(), 2);
}

#[derive(Differentiable)]
struct Window<'a> {
    samples: &'a [f64],
    gain: f64,
}

#[differentiate]
impl Window<'_> {
    fn energy(&self) -> f64 {
        self.gain * self.samples.iter().map(|s| s * s).sum::<f64>()
    }
}

#[differentiate]
impl Index<usize> for Window<'_> {
    type Output = f64;

    fn index(&self, from_end: usize) -> &Self::Output {
        &self.samples[self.samples.len() - 1 - from_end]
    }
}

#[test]
fn a_struct_that_borrows() {
    #[differentiate]
    fn f(window: &Window<'_>) -> f64 {
        window.energy() + window[0]
    }

    let gradient = f::grad(&Window {
        samples: &[1.0, 2.0],
        gain: 3.0,
    });
    assert_eq!((gradient.samples, gradient.gain), (vec![6.0, 13.0], 5.0));
}

#[derive(Differentiable)]
struct Spring(f64);

impl Spring {
    #[differentiate(wrt(self, stretch))]
    fn energy(&self, stretch: f64, scale: f64) -> f64 {
        scale * self.0 * stretch * stretch
    }
}

#[test]
fn the_attribute_on_a_single_method() {
    #[differentiate]
    fn f(spring: &Spring, stretch: f64) -> f64 {
        spring.energy(stretch, 0.5)
    }

    let (spring, stretch) = f::grad(&Spring(4.0), 3.0);
    assert_eq!((spring.0, stretch), (4.5, 12.0));
}

#[differentiate]
trait Response {
    fn at(&self, input: f64) -> f64;

    fn twice(&self, input: f64) -> f64 {
        self.at(self.at(input))
    }

    #[differentiate(skip)]
    fn name(&self) -> String;
}

#[differentiate]
impl Response for Spring {
    fn at(&self, input: f64) -> f64 {
        self.0 * input
    }

    #[differentiate(skip)]
    fn name(&self) -> String {
        "spring".into()
    }
}

#[differentiate]
trait Norm<T: Float> {
    fn squared_norm(&self) -> T;
}

#[differentiate]
impl<T: Float> Norm<T> for Point<T> {
    fn squared_norm(&self) -> T {
        self.x * self.x + self.y * self.y
    }
}

#[test]
fn a_trait_has_provided_methods_and_stays_dyn_compatible() {
    #[differentiate]
    fn f(response: &impl Response, input: f64) -> f64 {
        response.twice(input)
    }

    let (spring, input) = f::grad(&Spring(3.0), 5.0);
    assert_eq!((spring.0, input), (30.0, 9.0));
    let erased: &dyn Response = &Spring(3.0);
    assert_eq!(
        (erased.twice(5.0), erased.name().as_str()),
        (45.0, "spring")
    );
}

#[test]
fn a_trait_that_is_generic_over_its_float() {
    #[differentiate]
    fn f<T: Float>(point: Point<T>) -> T {
        point.squared_norm()
    }

    let gradient = f::grad(Point::new(1.0_f32, 2.0));
    assert_eq!((gradient.x, gradient.y), (2.0, 4.0));
}

#[test]
fn constants_may_be_of_any_type() {
    struct Opaque(f64);

    #[differentiate(second_order, wrt(x))]
    fn f(x: f64, table: &HashMap<&str, f64>, opaque: Opaque, log: &mut dyn std::fmt::Write) -> f64 {
        log.write_str("called").unwrap();
        x * x * table["scale"] * opaque.0
    }

    let (table, mut log) = (HashMap::from([("scale", 2.0)]), String::new());
    assert_eq!(f::grad(3.0, &table, Opaque(5.0), &mut log), 60.0);
    assert_eq!(log, "called");
}

#[test]
fn patterns_borrowed_results_and_const_generics() {
    #[differentiate]
    fn tail(values: &[f64], skipped: usize) -> &[f64] {
        &values[skipped..]
    }

    #[differentiate(second_order)]
    fn f<const N: usize>((a, b): (f64, f64), values: [f64; N], _: bool) -> f64 {
        a * values[0] + b * values[N - 1]
    }

    assert_eq!(
        tail::vjp(&[1.0, 2.0, 3.0], 1).1(vec![4.0, 5.0]),
        [0.0, 4.0, 5.0]
    );
    assert_eq!(
        f::grad((2.0, 3.0), [5.0, 6.0, 7.0], true),
        ((5.0, 7.0), [2.0, 0.0, 3.0])
    );
}

#[differentiate(second_order)]
fn weighted_sum(values: &[f64], mut weight: impl FnMut(usize) -> f64) -> f64 {
    let mut total = 0.0;
    for (position, value) in values.iter().enumerate() {
        total += weight(position) * value * value;
    }
    total
}

#[differentiate]
fn apply(step: &dyn Fn(f64) -> f64, finish: fn(f64) -> f64, x: f64) -> f64 {
    finish(step(x))
}

#[test]
fn an_entry_point_takes_a_plain_closure_that_only_sees_constants() {
    let weight = |position: usize| 1.0 + position as f64;
    assert_eq!(weighted_sum::grad(&[3.0, 5.0], weight), [6.0, 20.0]);
    assert_eq!(
        weighted_sum::jvp(&[3.0, 5.0], weight, &[1.0, 1.0]),
        (59.0, 26.0)
    );
    assert_eq!(
        weighted_sum::hessian(&[3.0, 5.0], weight).as_slice(),
        [2.0, 0.0, 0.0, 4.0]
    );
}

#[test]
fn a_plain_closure_that_sees_a_differentiated_value_panics() {
    let reverse = panic_of(|| apply::grad(&|x| x * x, f64::sin, 2.0));
    let forward = panic_of(|| apply::jvp(&|x| x * x, f64::sin, 2.0, 1.0));
    assert!(reverse.message.contains("#[differentiate]"));
    assert!(forward.message.contains("#[differentiate]"));
}

#[test]
fn function_pointers_and_dyn_closures_carry_derivatives() {
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        apply(&|t| t * x[0], |t| t.sin(), x[1])
    }

    assert_close(&f::grad(&[0.3, 0.7]), &numeric_gradient(f, &[0.3, 0.7]));
}

#[test]
fn a_plain_generic_function_of_an_integer_gives_a_constant() {
    #[derive(Differentiable)]
    struct Row<F>(Vec<F>);

    #[differentiate]
    impl<F: Float> Row<F> {
        fn width(&self) -> usize {
            self.0.len()
        }
    }

    fn float<F: Float>(count: usize) -> F {
        F::from(count).unwrap()
    }

    #[differentiate]
    fn f<F: Float>(row: &Row<F>) -> F {
        let count: F = float(row.width());
        row.0[0] * count
    }

    let row = Row(vec![5.0, 6.0, 7.0]);
    let gradient = f::grad(&row);
    assert_eq!(gradient.0, [3.0, 0.0, 0.0]);
    assert_eq!(f::jvp(&row, &gradient), (15.0, 9.0));
}

/// What the crate's files suggest of a name must not change what a program means.
mod namesakes {
    use differentiate::prelude::*;

    mod network {
        #[derive(differentiate::Differentiable)]
        pub struct Gains {
            pub gain: f64,
        }
    }

    #[allow(dead_code)]
    mod command {
        pub struct Knobs {
            pub is_verbose: bool,
        }
    }

    use network::Gains as Knobs;

    macro_rules! derived {
        ($item:item) => {
            #[derive(Differentiable)]
            $item
        };
    }
    derived! { struct Wrapped { gain: f64 } }

    #[differentiate]
    fn amplified(knobs: &Knobs, wrapped: &Wrapped, x: f64) -> f64 {
        knobs.gain * wrapped.gain * x
    }

    #[test]
    fn a_derive_that_the_text_does_not_show() {
        let (knobs, wrapped, x) =
            amplified::grad(&Knobs { gain: 2.0 }, &Wrapped { gain: 3.0 }, 5.0);
        assert_eq!((knobs.gain, wrapped.gain, x), (15.0, 10.0, 6.0));
    }

    macro_rules! twice {
        ($body:block) => {
            'outer: for _ in 0..2 {
                $body
            }
        };
    }

    macro_rules! scaled {
        ($a:expr, $b:expr) => {{
            let T = $a;
            T * $b
        }};
    }

    macro_rules! doubled_square {
        ($a:expr) => {{
            let T = $a;
            scaled!(2.0 * T, T)
        }};
    }

    #[differentiate]
    #[allow(non_snake_case, unused_labels)]
    fn through_macros(x: f64) -> f64 {
        let mut product = x;
        'outer: for _ in 0..3 {
            twice!({
                product *= x;
                if product > 0.0 {
                    continue 'outer;
                }
            });
            product += x;
        }
        product + doubled_square!(x)
    }

    #[test]
    fn a_macro_keeps_its_labels_and_capitals_to_itself() {
        assert_eq!(through_macros::value_and_grad(2.0), (24.0, 40.0));
    }
}

#[derive(Debug)]
#[allow(dead_code, reason = "it is only shown")]
struct Negative(f64);

#[differentiate]
fn checked_root(x: f64) -> Result<f64, Negative> {
    (x > 0.0).then_some(x.sqrt()).ok_or(Negative(x))
}

#[differentiate]
fn root_or_square(x: f64) -> f64 {
    match checked_root(x) {
        Ok(root) => root,
        Err(error) => {
            eprintln!("{error:?}");
            x * x
        }
    }
}

#[test]
fn an_error_with_a_float_may_be_logged() {
    assert_eq!([4.0, -3.0].map(root_or_square::grad), [0.25, -6.0]);
}
