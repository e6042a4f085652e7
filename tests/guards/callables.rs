//! Functions that take a closure, return a place, or are passed by name.

use crate::assert_refused;

mod library {
    use differentiate::prelude::*;
    use num_traits::Float;

    #[differentiate]
    pub fn apply(f: impl Fn(f64) -> f64, x: f64) -> f64 {
        f(x)
    }

    #[differentiate]
    pub fn call(f: &dyn Fn(f64) -> f64, x: f64) -> f64 {
        f(x)
    }

    #[differentiate]
    pub fn square<T: Float>(x: T) -> T {
        x * x
    }

    #[differentiate]
    pub fn pick(pair: &mut [f64; 2]) -> &mut f64 {
        &mut pair[0]
    }

    #[differentiate]
    pub fn at_one<T: Float>(f: impl Fn(usize) -> T) -> f64 {
        f(1).to_f64().unwrap()
    }
}

mod shadowing {
    use super::library::*;
    use differentiate::prelude::*;

    fn apply(f: impl Fn(f64) -> f64, x: f64) -> f64 {
        f(f(x))
    }

    fn square(x: f64) -> f64 {
        x + x
    }

    fn relu(x: f64) -> f64 {
        x.max(0.1 * x)
    }

    fn pick(pair: &mut [f64; 2]) -> &mut f64 {
        &mut pair[1]
    }

    #[differentiate]
    pub fn picked(x: f64) -> f64 {
        let mut pair = [x; 2];
        *pick(&mut pair) *= x;
        pair[1]
    }

    #[differentiate]
    pub fn literal(x: f64) -> f64 {
        apply(|v| 2.0 * v, x)
    }

    #[differentiate]
    fn passing_on(f: impl Fn(f64) -> f64, x: f64) -> f64 {
        apply(f, x)
    }

    #[differentiate]
    pub fn parameter(x: f64) -> f64 {
        passing_on(|v| v * x, x)
    }

    #[differentiate]
    pub fn named(x: f64) -> f64 {
        super::library::apply(square, x) + call(&|v| v, x)
    }

    #[differentiate]
    pub fn named_like_the_prelude(x: f64) -> f64 {
        super::library::apply(relu, x)
    }
}

#[test]
fn a_plain_function_that_takes_a_closure_shadows_a_glob_import() {
    let expected = ["callables.rs", "shadowing::apply<", "add #[differentiate]"];
    assert_refused(|| shadowing::literal::grad(3.0), &expected);
    assert_refused(|| shadowing::literal::jvp(3.0, 1.0), &expected);
    assert_refused(|| shadowing::parameter::grad(3.0), &expected);
}

#[test]
fn a_plain_function_that_is_passed_by_name_shadows_a_glob_import() {
    assert_refused(
        || shadowing::named::grad(3.0),
        &["callables.rs", "shadowing::square`"],
    );
    assert_refused(
        || shadowing::named_like_the_prelude::grad(-3.0),
        &["shadowing::relu`"],
    );
}

#[test]
fn a_plain_function_that_returns_a_place_shadows_a_glob_import() {
    assert_refused(|| shadowing::picked::vjp(3.0), &["shadowing::pick`"]);
}

#[test]
fn functions_that_nothing_shadows_are_told_their_generic_arguments() {
    use differentiate::prelude::*;
    use library::*;

    #[differentiate]
    fn passing_on(f: &dyn Fn(f64) -> f64, x: f64) -> f64 {
        call(f, x) + apply(|v| f(v.abs()), x)
    }

    #[differentiate]
    fn polynomial(x: f64) -> f64 {
        let double = |v| 2.0 * v;
        apply(square, x)
            + apply(relu, x)
            + at_one(|i| x * i.pow(2) as f64)
            + passing_on(&|v| double(v), x)
    }
    assert_eq!(polynomial::grad(3.0), 6.0 + 1.0 + 1.0 + 4.0);
}

mod ruled {
    use differentiate::prelude::*;
    use num_traits::Float;

    pub fn cube<T: Float>(x: T) -> T {
        x * x * x
    }

    #[derivative(of = cube)]
    pub fn cube_rule<T: Float>(x: T) -> T {
        (x + x + x) * x
    }

    #[differentiate]
    pub fn passed(x: f64) -> f64 {
        super::library::apply(cube, x)
    }

    pub mod shadowing {
        use super::*;

        fn cube(x: f64) -> f64 {
            x * x
        }

        #[differentiate]
        pub fn passed(x: f64) -> f64 {
            crate::callables::library::apply(cube, x)
        }
    }
}

#[test]
fn a_plain_function_that_is_passed_by_name_shadows_a_generic_rule() {
    assert_eq!(ruled::passed::grad(2.0), 12.0);
    assert_refused(
        || ruled::shadowing::passed::grad(2.0),
        &["shadowing::cube`"],
    );
}
