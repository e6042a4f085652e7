//! `into`, `as_ref` and their like, where they are std's and where they are not.

use crate::assert_refused;
use differentiate::prelude::*;
use std::borrow::Borrow;
use std::rc::Rc;

#[derive(Clone, Differentiable)]
struct Gain(f64);

#[derive(Differentiable)]
struct Stage {
    boxed: Box<Gain>,
    taps: Vec<f64>,
    count: u64,
    spare: Option<Gain>,
}

impl AsRef<str> for Gain {
    fn as_ref(&self) -> &str {
        "gain"
    }
}

struct Sign {
    is_positive: bool,
}

impl TryFrom<f64> for Sign {
    type Error = ();
    fn try_from(value: f64) -> Result<Sign, ()> {
        Ok(Sign {
            is_positive: value > 0.0,
        })
    }
}

right! {
    of_std: |x| {
        let stage = Stage { boxed: Box::new(Gain(x[0])), taps: x[1..3].to_vec(), count: 2, spare: Some(Gain(x[3])) };
        let shared: Rc<Gain> = Rc::from(stage.boxed.as_ref().to_owned());
        let lent: &Gain = shared.borrow();
        let count: u8 = stage.count.try_into().unwrap();
        let taps: [f64; 2] = stage.taps.try_into().unwrap();
        let last: &[f64; 2] = x[4..].try_into().unwrap();
        lent.0 * taps[0] * taps[1] * last[1] * f64::from(count) * stage.spare.as_ref().unwrap().0
    }
    of_the_user_without_a_derivative: |x| {
        let gain = Gain(x[0]);
        let name: &str = gain.as_ref();
        let sign: Sign = x[1].try_into().unwrap();
        if sign.is_positive && name == "gain" { gain.0 * x[1] } else { gain.0 * x[2] }
    }
}

#[test]
#[cfg(debug_assertions)]
fn an_inherent_to_owned_that_changes_floats() {
    #[derive(Clone, Differentiable)]
    struct Share(f64);

    impl Share {
        fn to_owned(&self) -> Share {
            Share(0.5 * self.0)
        }
    }

    #[differentiate]
    fn half(x: f64) -> f64 {
        Share(x).to_owned().0
    }

    assert_refused(|| half::grad(3.0), &["Share", "changes its floats"]);
    assert_refused(|| half::jvp(0.0, 1.0), &["Share", "changes its floats"]);
}
