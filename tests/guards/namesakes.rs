//! Functions that have another's name, or another's code.

use crate::assert_refused;
use differentiate::prelude::*;

#[derive(Differentiable)]
struct Metres(f64);

#[differentiate]
impl From<f64> for Metres {
    fn from(value: f64) -> Self {
        Metres(value)
    }
}

#[test]
fn an_inherent_from_is_not_the_traits() {
    mod imperial {
        #[derive(differentiate::Differentiable)]
        pub struct Metres(pub f64);

        impl Metres {
            pub fn from(other: Metres) -> Metres {
                Metres(0.3 * other.0)
            }
        }
    }

    #[differentiate]
    fn length(x: f64) -> f64 {
        imperial::Metres::from(imperial::Metres(x)).0
    }
    assert_refused(|| length::jvp(3.0, 1.0), &["Metres::from", "rename it"]);
}

#[derive(Differentiable)]
struct Trip {
    done: Metres,
    left: Metres,
}

#[differentiate]
impl AsRef<Metres> for Trip {
    fn as_ref(&self) -> &Metres {
        &self.done
    }
}

impl Trip {
    fn as_ref(&self) -> &Metres {
        &self.left
    }
}

// The fast path finds the inherent method.
#[cfg(debug_assertions)]
#[test]
fn an_inherent_as_ref_is_not_the_traits() {
    #[differentiate]
    fn left(x: f64) -> f64 {
        let (done, left) = (Metres(x), Metres(x * x));
        Trip { done, left }.as_ref().0
    }
    assert_refused(|| left::grad(3.0), &["`as_ref`", "rename"]);
}

#[test]
fn a_plain_impl_of_as_ref_is_not_the_annotated_one() {
    #[derive(Differentiable)]
    struct State {
        position: Vec<f64>,
        velocity: [f64; 1],
    }

    #[differentiate]
    impl AsRef<[f64]> for State {
        fn as_ref(&self) -> &[f64] {
            &self.position
        }
    }

    impl AsRef<[f64; 1]> for State {
        fn as_ref(&self) -> &[f64; 1] {
            &self.velocity
        }
    }

    #[differentiate]
    fn speed(x: f64) -> f64 {
        let (position, velocity) = (vec![x], [x * x]);
        let state = State { position, velocity };
        let velocity: &[f64; 1] = state.as_ref();
        velocity[0]
    }
    assert_refused(|| speed::grad(3.0), &["`AsRef`", "runs another"]);
}

#[differentiate]
fn frozen(v: f64) -> f64 {
    detach(v)
}

#[differentiate]
fn both_factors(v: f64) -> f64 {
    v * v
}

#[differentiate]
fn one_factor(v: f64) -> f64 {
    v * frozen(v)
}

#[test]
fn pointers_to_the_same_code_keep_their_derivatives() {
    #[differentiate]
    fn square(x: f64, is_whole: bool) -> f64 {
        let chosen = if is_whole { both_factors } else { one_factor };
        chosen(x)
    }
    assert_eq!(square::grad(3.0, true), 6.0);
    assert_eq!(square::grad(3.0, false), 3.0);
}

#[test]
fn a_plain_method_leaves_stds_of_its_name_alone() {
    struct Counter(usize);

    impl Counter {
        fn push_back(&mut self, _: f64) {
            self.0 += 1;
        }
    }

    #[differentiate]
    fn queued(x: f64) -> f64 {
        let mut queue = std::collections::VecDeque::new();
        queue.push_back(x * x);
        queue[0]
    }
    Counter(0).push_back(1.0);
    assert_eq!(queued::grad(3.0), 6.0);
}

right! {
    a_map_is_extended_with_constants: |x| {
        let mut map = std::collections::BTreeMap::from([(0, x[0]), (1, x[1])]);
        map.extend([(1, 2.0), (2, 3.0)]);
        map[&0] * map[&1] * map[&2]
    }
}
