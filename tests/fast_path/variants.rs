//! Enums as arguments and as results.

use crate::numbers;
use crate::support::assert_close;
use differentiate::prelude::*;
use num_traits::Float;

#[derive(Clone, Differentiable)]
pub enum Element {
    Resistor(f64),
    Line {
        sections: Vec<f64>,
        #[differentiable(skip)]
        length: f64,
    },
    Open,
}

#[derive(Clone, Differentiable)]
pub struct Circuit {
    elements: Vec<Element>,
    gain: Option<f64>,
}

#[differentiate(second_order)]
fn power(circuit: &Circuit) -> f64 {
    let mut total = 0.0;
    for element in &circuit.elements {
        total += match element {
            Element::Resistor(ohms) => ohms * ohms,
            Element::Line { sections, length } => {
                sections.iter().map(|own| own * own * length).sum()
            }
            Element::Open => 1.0,
        };
    }
    total * circuit.gain.unwrap_or(1.0)
}

fn floats(gradient: &Gradient<Circuit>) -> Vec<f64> {
    let of = |element: &Gradient<Element>| match element {
        Gradient::<Element>::Resistor(own) => vec![*own],
        Gradient::<Element>::Line { sections, .. } => sections.clone(),
        Gradient::<Element>::Open => Vec::new(),
    };
    gradient
        .elements
        .iter()
        .flat_map(of)
        .chain(gradient.gain)
        .collect()
}

#[test]
fn a_gradient_has_the_variants_of_its_argument() {
    assert_fast!(power);
    let three = [
        Element::Resistor(3.0),
        Element::Open,
        Element::Line {
            sections: vec![1.0, 2.0],
            length: 0.5,
        },
    ];
    let elements = Vec::from_iter(three.iter().cycle().take(39).cloned());
    let mut circuit = Circuit {
        elements,
        gain: Some(2.0),
    };
    let gradient = power::grad(&circuit);
    let expected = [[12.0, 2.0, 4.0].repeat(13), vec![13.0 * 12.5]].concat();
    assert_eq!(floats(&gradient), expected);
    let squares = expected.iter().map(|own| own * own).sum::<f64>();
    assert_eq!(power::jvp(&circuit, &gradient).1, squares);

    circuit.gain = None;
    let gradient = power::grad(&circuit);
    assert_eq!(floats(&gradient), [6.0, 1.0, 2.0].repeat(13));
    assert_eq!(
        floats(&power::hvp(&circuit, &gradient)),
        [12.0, 1.0, 2.0].repeat(13)
    );
}

#[differentiate(second_order)]
fn entropy(x: &[f64]) -> Result<f64, String> {
    let mut sum = 0.0;
    for (k, share) in x.iter().enumerate() {
        if *share <= 0.0 {
            return Err(format!("share {k}"));
        }
        sum -= share * share.ln();
    }
    Ok(sum)
}

#[differentiate(second_order)]
fn tripled(x: &[f64]) -> f64 {
    std::hint::black_box(3.0) * entropy(x).unwrap_or(1.0)
}

#[test]
fn a_loss_may_fail() {
    assert_fast!(entropy);
    let mut x = numbers().repeat(9);
    let slopes = Vec::from_iter(x.iter().map(|share| -1.0 - share.ln()));
    let ones = vec![1.0; x.len()];
    assert_close(&entropy::grad(&x).unwrap(), &slopes);
    assert_close(
        &[entropy::jvp(&x, &ones).1.unwrap()],
        &[slopes.iter().sum()],
    );
    let curvatures = Vec::from_iter(x.iter().map(|share| -1.0 / share));
    assert_close(&entropy::hvp(&x, &ones).unwrap(), &curvatures);

    let thrice = |all: &[f64]| Vec::from_iter(all.iter().map(|own| 3.0 * own));
    assert_close(&tripled::grad(&x), &thrice(&slopes));
    assert_close(
        &[tripled::jvp(&x, &ones).1],
        &thrice(&[slopes.iter().sum()]),
    );
    assert_close(&tripled::hvp(&x, &ones), &thrice(&curvatures));

    x[5] = -1.0;
    assert_eq!(entropy::grad(&x), Err("share 5".to_owned()));
    assert_eq!(tripled::grad(&x), vec![0.0; x.len()]);
}

#[differentiate]
fn scaled_norm<T: Float>(x: &[T]) -> Option<T> {
    Some(*x.first()? * x.iter().fold(T::zero(), |sum, &own| sum + own * own))
}

#[test]
fn so_may_a_generic_one() {
    assert_fast!(scaled_norm);
    assert_eq!(scaled_norm::grad(&[1.0f32, 2.0]), Some(vec![7.0, 4.0]));
    assert_eq!(scaled_norm::grad::<f64>(&[]), None);
}

mod namesake {
    use differentiate::prelude::*;

    #[derive(Clone, Differentiable)]
    pub struct Result<T> {
        pub low: T,
        pub high: T,
    }

    #[differentiate]
    pub fn bounds(x: &[f64]) -> Result<f64> {
        Result {
            low: x[0],
            high: x.iter().sum(),
        }
    }

    #[test]
    fn another_type_may_be_called_result() {
        let direction = vec![3.0, 4.0];
        let tangent = bounds::jvp(&[1.0, 2.0], &direction).1;
        assert_eq!((tangent.low, tangent.high), (3.0, 7.0));
    }
}
