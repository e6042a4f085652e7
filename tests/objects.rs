//! Trait objects as the parameters of entry points. The references are closed forms.

use differentiate::Sparsity;
use differentiate::optim::{Optimizer, Sgd};
use differentiate::prelude::*;

#[differentiate(second_order)]
trait Term {
    fn at(&self, s: f64) -> f64;
    fn scale(&mut self, by: f64);
}

#[derive(Clone, Differentiable)]
struct Line {
    slope: f64,
    offset: f32,
}

#[derive(Differentiable)]
struct Squares(Vec<f64>);

struct Identity;

#[differentiate(second_order)]
impl Term for Line {
    fn at(&self, s: f64) -> f64 {
        self.slope * s + f64::from(self.offset)
    }
    fn scale(&mut self, by: f64) {
        self.slope *= by;
    }
}

#[differentiate(second_order)]
impl Term for Squares {
    fn at(&self, s: f64) -> f64 {
        self.0.iter().map(|c| c * c * s).sum()
    }
    fn scale(&mut self, by: f64) {
        self.0.iter_mut().for_each(|c| *c *= by);
    }
}

#[differentiate(second_order)]
impl Term for Identity {
    fn at(&self, s: f64) -> f64 {
        s
    }
    fn scale(&mut self, _: f64) {}
}

#[derive(Differentiable)]
struct Model {
    terms: Vec<Box<dyn Term>>,
}

const LINE: Line = Line {
    slope: 2.0,
    offset: 1.0,
};

fn model() -> Model {
    let squares = Squares(vec![1.0, 3.0]);
    Model {
        terms: vec![Box::new(LINE), Box::new(squares), Box::new(Identity)],
    }
}

#[differentiate(second_order)]
fn sum(terms: &[Box<dyn Term>], s: f64) -> f64 {
    terms.iter().map(|term| term.at(s)).sum()
}

#[differentiate(second_order, wrt(model))]
fn output(model: &Model, s: f64) -> f64 {
    sum(&model.terms, s)
}

#[differentiate(wrt(term))]
fn squared(term: &dyn Term, s: f64) -> f64 {
    term.at(s).powi(2)
}

#[differentiate]
fn scaled(term: &mut dyn Term, by: f64) -> f64 {
    term.scale(by);
    term.at(by)
}

#[differentiate]
fn each(x: &[f64]) -> Vec<f64> {
    let object = |&c: &f64| -> Box<dyn Term> { Box::new(Squares(vec![c])) };
    x.iter().map(object).map(|term| term.at(2.0)).collect()
}

#[test]
fn an_object_is_a_constant_of_an_entry_point_unless_wrt_names_it() {
    assert_eq!(sum::grad(&model().terms, 5.0), 13.0);
    assert_eq!(sum::jvp(&model().terms, 5.0, 1.0).1, 13.0);

    let gradient = squared::grad(&LINE, 3.0);
    let line = gradient.downcast_ref::<Line>().unwrap();
    assert_eq!((line.slope, line.offset), (42.0, 14.0));
    assert!(gradient.downcast_ref::<Squares>().is_none());
}

#[test]
fn a_constant_object_keeps_what_is_written_into_it() {
    assert_eq!(scaled::grad(&mut LINE.clone(), 3.0), 12.0);
    assert_eq!(scaled::jvp(&mut LINE.clone(), 3.0, 1.0).1, 12.0);
}

#[test]
fn a_model_of_objects_has_a_gradient() {
    let gradient = output::grad(&model(), 5.0);
    let shown = format!("{:?}", gradient.terms);
    let want = r#"[{".slope": 5.0, ".offset": 1.0}, {".0[0]": 10.0, ".0[1]": 30.0}, {}]"#;
    assert_eq!(shown, want);

    let mut direction = zero_gradient(&model());
    direction.terms[1].downcast_mut::<Squares>().unwrap().0[1] = 1.0;
    assert_eq!(output::jvp(&model(), 5.0, &direction).1, 30.0);
    let curvature = output::hvp(&model(), 5.0, &direction);
    let squares = curvature.terms[1].downcast_ref::<Squares>().unwrap();
    assert_eq!(squares.0, [0.0, 10.0]);
}

#[test]
fn a_model_of_objects_takes_a_step() {
    let (mut by_hand, mut optimised) = (model(), model());
    let gradient = output::grad(&by_hand, 5.0);
    by_hand.add_scaled(&gradient, -0.5);
    Optimizer::new(&optimised, Sgd::new(0.5)).step(&mut optimised, &gradient);
    let want = (-0.5 + 0.5) + (16.0 + 144.0) + 1.0;
    assert_eq!([output(&by_hand, 1.0), output(&optimised, 1.0)], [want; 2]);
}

#[test]
#[should_panic(expected = "has shape")]
fn a_tangent_for_objects_of_other_types_is_refused() {
    let mut direction = zero_gradient(&model());
    direction.terms.swap(0, 1);
    output::jvp(&model(), 5.0, &direction);
}

#[test]
fn jacobians_reach_into_objects() {
    let x = [1.0, 3.0];
    let dense = each::jacobian(&x);
    assert_eq!(
        [dense[(0, 0)], dense[(0, 1)], dense[(1, 1)]],
        [4.0, 0.0, 12.0]
    );
    let sparse = each::sparse_jacobian(&x, &mut Sparsity::new());
    assert!(sparse.triplets().eq([(0, 0, 4.0), (1, 1, 12.0)]));
}

/// A derived implementor that is only ever a constant leaves objects free to go to plain code.
mod constants {
    use differentiate::prelude::*;

    #[differentiate]
    trait Payoff {
        fn pays(&self, spot: f64) -> f64;
    }

    #[derive(Differentiable)]
    struct Power(f64);

    #[differentiate]
    impl Payoff for Power {
        fn pays(&self, spot: f64) -> f64 {
            spot.powf(self.0)
        }
    }

    fn at_two(payoff: &dyn Payoff) -> f64 {
        payoff.pays(2.0)
    }

    #[differentiate]
    fn relative(payoff: &dyn Payoff, spot: f64) -> f64 {
        payoff.pays(spot) / at_two(payoff)
    }

    #[differentiate(wrt(spot))]
    fn both(spot: f64, power: f64) -> f64 {
        let linear = power - 1.0;
        relative(&Power(power), spot) + relative(&Power(linear), spot)
    }

    #[test]
    fn constant_objects_go_to_plain_functions() {
        assert_eq!(both::grad(3.0, 2.0), 2.0);
    }
}
