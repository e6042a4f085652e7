//! `#[derive(Differentiable)]`.
#![deny(warnings)]

use differentiate::prelude::*;
use num_traits::Float;
use std::collections::BTreeSet;
use std::marker::PhantomData;

mod library {
    use differentiate::prelude::*;

    #[derive(Differentiable)]
    struct Private<T>(T);

    /// A public type may have fields of private types.
    #[derive(Differentiable)]
    pub struct Public<T> {
        hidden: Private<T>,
        pub shown: T,
    }

    impl<T: Copy> Public<T> {
        pub fn new(value: T) -> Self {
            Self {
                hidden: Private(value),
                shown: value,
            }
        }
    }
}

struct Metres;

#[derive(Differentiable)]
struct Layer<T: Float, Unit, const N: usize = 2>
where
    Unit: Sized,
{
    weights: [T; N],
    r#type: Option<T>,
    steps: usize,
    #[differentiable(skip)]
    rate: T,
    unit: PhantomData<Unit>,
}

fn layer() -> Layer<f64, Metres> {
    Layer {
        weights: [1.0, 2.0],
        r#type: Some(3.0),
        steps: 7,
        rate: 0.5,
        unit: PhantomData,
    }
}

#[derive(Differentiable)]
enum Expression<T> {
    Zero,
    Number(T),
    Product { left: Box<Self>, right: Box<Self> },
    Sum(Vec<Expression<T>>),
}

#[test]
fn a_step_changes_only_the_differentiated_fields() {
    let mut layer = layer();
    let mut gradient = zero_gradient(&layer);
    gradient.weights = [10.0, 20.0];
    gradient.r#type = Some(30.0);
    layer.add_scaled(&gradient, -0.5);
    assert_eq!((layer.weights, layer.r#type), ([-4.0, -8.0], Some(-12.0)));
    assert_eq!((layer.steps, layer.rate), (7, 0.5));
}

#[test]
fn a_gradient_is_differentiable_itself() {
    let mut velocity = zero_gradient(&library::Public::new(1.0_f32));
    velocity.shown = 2.0;
    let previous = velocity.clone();
    velocity.add_scaled(&previous, 0.5);
    assert_eq!(velocity.shown, 3.0);
    assert_eq!(zero_gradient(&velocity).shown, 0.0);
}

#[test]
fn a_gradient_prints_its_fields() {
    let printed = format!(
        "{:?}",
        zero_gradient(&Expression::Sum(vec![
            Expression::Number(1.0),
            Expression::Zero
        ]))
    );
    assert_eq!(printed, "Sum([Number(0.0), Zero])");
}

#[test]
#[should_panic(expected = "another variant")]
fn a_step_along_another_variant_panics() {
    Expression::Number(1.0).add_scaled(&zero_gradient(&Expression::<f64>::Zero), 1.0);
}

#[test]
fn the_gradient_of_a_recursive_type_has_its_shape() {
    #[differentiate]
    fn evaluate(expression: &Expression<f64>) -> f64 {
        match expression {
            Expression::Zero => 0.0,
            Expression::Number(value) => *value,
            Expression::Product { left, right } => evaluate(left) * evaluate(right),
            Expression::Sum(terms) => terms.iter().map(|term| 1.0 * evaluate(term)).sum(),
        }
    }

    use Expression::{Number, Product, Sum};
    let (left, right) = (
        Box::new(Number(2.0)),
        Box::new(Sum(vec![Number(3.0), Number(4.0)])),
    );
    let gradient = evaluate::grad(&Product { left, right });
    assert_eq!(
        format!("{gradient:?}"),
        "Product { left: Number(7.0), right: Sum([Number(2.0), Number(2.0)]) }"
    );
}

#[test]
fn a_skipped_field_is_a_constant() {
    #[differentiate]
    fn f(layer: &Layer<f64, Metres>) -> f64 {
        layer.rate * layer.weights[1] * layer.steps as f64
    }

    assert_eq!(f::grad(&layer()).weights, [0.0, 3.5]);
}

#[derive(Differentiable)]
struct Counts<T> {
    #[differentiable(buffer)]
    seen: u64,
    #[differentiable(buffer, rename = "self")]
    total: T,
}

#[derive(Differentiable)]
struct Centred {
    #[differentiable(rename = "gamma")]
    weights: Vec<f64>,
    #[differentiable(buffer)]
    means: Vec<f64>,
    counts: Counts<f64>,
    // It has no floats, and is not `Differentiable`.
    tags: BTreeSet<u8>,
}

#[test]
fn a_buffer_is_a_constant_and_no_parameter() {
    #[differentiate(second_order)]
    fn f(model: &Centred) -> f64 {
        let scale = model.counts.total / model.counts.seen as f64;
        scale * (model.weights[0] - model.means[0]).powi(2)
    }

    let mut model = Centred {
        weights: vec![5.0],
        means: vec![2.0],
        counts: Counts {
            seen: 4,
            total: 2.0,
        },
        tags: BTreeSet::new(),
    };
    let gradient = f::grad(&model);
    assert_eq!(differentiate::parameters::flatten(&gradient), [3.0]);
    assert_eq!(f::jvp(&model, &gradient).1, 9.0);
    assert_eq!(f::hvp(&model, &gradient).weights, [3.0]);
    model.add_scaled(&gradient, -1.0);
    assert_eq!(
        (model.weights[0], model.means[0], model.counts.total),
        (2.0, 2.0, 2.0)
    );
}

#[test]
fn a_plain_iter_mut_that_only_lends_a_field_may_be_looped_over() {
    #[derive(Differentiable)]
    struct Picks {
        gain: f64,
        positions: Vec<usize>,
    }

    impl Picks {
        fn iter_mut(&mut self) -> std::slice::IterMut<'_, usize> {
            self.positions.iter_mut()
        }
    }

    #[differentiate]
    fn picked(x: &[f64]) -> f64 {
        let mut picks = Picks {
            gain: x[0],
            positions: vec![1, 2],
        };
        let mut total = 0.0;
        for position in picks.iter_mut() {
            total += x[*position];
        }
        picks.gain * total
    }

    assert_eq!(picked::grad(&[2.0, 3.0, 4.0]), [7.0, 2.0, 2.0]);
}
