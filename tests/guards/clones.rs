//! Impls of `Clone` that are written by hand.

use crate::assert_refused;
use differentiate::prelude::*;

#[derive(Differentiable)]
struct Fading<T>(T);

impl Clone for Fading<f64> {
    fn clone(&self) -> Self {
        Fading(0.5 * self.0)
    }
}

#[derive(Differentiable)]
struct Faithful(f64);

impl Clone for Faithful {
    fn clone(&self) -> Self {
        Faithful(self.0)
    }
}

#[derive(Clone, Differentiable)]
struct Holder {
    signals: Vec<Fading<f64>>,
}

macro_rules! cloning {
    ($name:ident, $signal:ident) => {
        #[differentiate(wrt(x))]
        fn $name(x: f64, way: usize) -> f64 {
            let (one, list) = ($signal(x), [$signal(x)]);
            let mut target = vec![$signal(1.0), $signal(2.0)];
            match way {
                0 => target[0] = one.clone(),
                1 => target[0] = Clone::clone(&one),
                2 => target = list.to_vec(),
                3 => target = list.iter().cloned().collect(),
                4 => target[0] = list.first().cloned().unwrap(),
                5 => target = vec![one; 2],
                6 => target.fill(one),
                7 => target[..1].clone_from_slice(&list),
                8 => {
                    target.clear();
                    target.extend_from_slice(&list);
                }
                9 => {
                    target.clear();
                    target.resize(2, one);
                }
                10 => target = std::iter::repeat_n(one, 2).collect(),
                _ => target = Vec::from(&list[..]),
            }
            target[0].0
        }
    };
}
cloning!(faded, Fading);
cloning!(kept, Faithful);

const EXPECTED: [&str; 3] = ["#[differentiate]", "Fading<f64>", "changes its floats"];

#[test]
fn a_clone_that_changes_values_is_refused_wherever_std_calls_it() {
    for way in 0..12 {
        println!("way {way}");
        assert_refused(|| faded::grad(3.0, way), &EXPECTED);
        assert_refused(|| faded::jvp(3.0, way, 1.0), &EXPECTED);
        assert_eq!(kept::grad(3.0, way), 1.0);
    }
}

#[test]
fn a_clone_that_scales_is_refused_at_zero_too() {
    assert_refused(|| faded::grad(0.0, 0), &EXPECTED);
}

#[test]
fn a_derived_clone_is_only_as_good_as_those_of_its_fields() {
    #[differentiate]
    fn whole(holder: &Holder) -> f64 {
        holder.clone().signals[0].0
    }

    #[differentiate]
    fn field(holder: &Holder) -> f64 {
        holder.signals.to_vec()[0].0
    }
    let holder = Holder {
        signals: vec![Fading(3.0)],
    };
    assert_refused(|| whole::grad(&holder), &["Holder", "changes its floats"]);
    assert_refused(|| field::grad(&holder), &EXPECTED);
}
