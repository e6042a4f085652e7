//! Coercions at types that no value shows: in a bound, in a `None`, or in an arm that is not taken.

#[derive(Default, PartialEq)]
struct Inner {
    k: f64,
}
#[derive(PartialEq)]
struct Outer {
    scale: f64,
    inner: Inner,
}

fn outer(scale: f64) -> Outer {
    Outer {
        scale,
        inner: Inner { k: 3.0 },
    }
}

impl Default for Outer {
    fn default() -> Self {
        outer(2.0)
    }
}

impl std::ops::Deref for Outer {
    type Target = Inner;
    fn deref(&self) -> &Inner {
        &self.inner
    }
}

trait Gain {
    fn gain(&self) -> f64;
}

impl Gain for Inner {
    fn gain(&self) -> f64 {
        self.k
    }
}

impl Gain for Outer {
    fn gain(&self) -> f64 {
        self.scale
    }
}

fn on_two(f: impl Fn(&Inner, &Inner) -> f64) -> f64 {
    f(&outer(2.0), &outer(5.0))
}

fn k_of(inner: &Inner) -> f64 {
    inner.k
}

mod default_array_lent_as_a_slice {
    use differentiate::prelude::*;
    #[differentiate]
    fn distance(x: &[f64], centre: &[f64]) -> f64 {
        x.iter().zip(centre).map(|(a, b)| (a - b) * (a - b)).sum()
    }
    #[differentiate(wrt(x))]
    fn around(x: &[f64], centre: Option<[f64; 3]>) -> f64 {
        let centre = centre.unwrap_or_else(Default::default);
        distance(x, &centre)
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        around(x, None)
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod default_lent_as_its_target {
    use super::*;
    use differentiate::prelude::*;
    fn k(given: Option<Outer>) -> f64 {
        k_of(&given.unwrap_or(Default::default()))
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * k(None)
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod conversion_lent_as_its_target {
    use super::*;
    use differentiate::prelude::*;
    struct Level(f64);
    impl From<Level> for Inner {
        fn from(level: Level) -> Inner {
            Inner { k: level.0 }
        }
    }
    impl From<Level> for Outer {
        fn from(level: Level) -> Outer {
            outer(level.0)
        }
    }
    fn k(level: impl Into<Outer>) -> f64 {
        let own = level.into();
        k_of(&own)
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * k(Level(7.0))
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod pattern {
    use super::*;
    use differentiate::prelude::*;
    fn k() -> f64 {
        on_two(|&Inner { k }, _| k)
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * k()
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod comparison {
    use super::*;
    use differentiate::prelude::*;
    fn k() -> f64 {
        on_two(|a, b| if a == b { 1.0 } else { 2.0 })
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * k()
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod path_of_a_trait {
    use super::*;
    use differentiate::prelude::*;
    fn k() -> f64 {
        on_two(|a, _| Gain::gain(a))
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * k()
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod skipped_arm {
    use super::*;
    use differentiate::prelude::*;
    fn k() -> f64 {
        let (one, other) = (Inner { k: 1.0 }, outer(2.0));
        Gain::gain(if false { &one } else { &other })
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * k()
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod loop_in_an_erased_closure {
    use differentiate::prelude::*;
    struct Ring(Vec<f64>);
    impl std::ops::Deref for Ring {
        type Target = [f64];
        fn deref(&self) -> &[f64] {
            &self.0
        }
    }
    impl<'a> IntoIterator for &'a Ring {
        type Item = &'a f64;
        type IntoIter = std::slice::Iter<'a, f64>;
        fn into_iter(self) -> Self::IntoIter {
            self.0[1..].iter()
        }
    }
    fn on_ring(f: &dyn Fn(&[f64]) -> f64) -> f64 {
        f(&Ring(vec![1.0, 2.0]))
    }
    fn k() -> f64 {
        on_ring(&|all| {
            let mut total = 0.0;
            for own in all {
                total += own;
            }
            total
        })
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * k()
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

trait Weigh {
    fn weight(&self) -> f64;
}

trait Money: Weigh {}

impl Money for Coin {}

struct Coin(f64);

impl Coin {
    fn weight(&self) -> f64 {
        self.0
    }
}

impl Weigh for Coin {
    fn weight(&self) -> f64 {
        2.0 * self.0
    }
}

mod object_in_a_bound {
    use super::*;
    use differentiate::prelude::*;
    fn visit(f: impl Fn(&dyn Money) -> f64) -> f64 {
        f(&Coin(3.0))
    }
    fn k() -> f64 {
        visit(|own| own.weight())
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * k()
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod object_of_a_trait_out_of_scope {
    use differentiate::prelude::*;
    fn k() -> f64 {
        let coin = super::Coin(3.0);
        let mut best: Option<&dyn super::Money> = None;
        best = Some(&coin);
        best.unwrap().weight()
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * k()
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}
