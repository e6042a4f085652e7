//! Items that the crate's own macros write.

use crate::numbers;
use differentiate::prelude::*;

#[macro_use]
mod definitions {
    macro_rules! componentwise {
        ($owner:ident { $($field:ident),+ }: $($name:ident $method:ident $op:tt),*) => {
            componentwise!(@each $owner { $($field),+ } $($name $method $op)*);
        };
        (@each $owner:ident $fields:tt) => {};
        (@each $owner:ident { $($field:ident),+ } $name:ident $method:ident $op:tt $($rest:tt)*) => {
            #[differentiate]
            impl std::ops::$name for $owner {
                type Output = $owner;

                fn $method(self, other: $owner) -> $owner {
                    $owner { $($field: self.$field $op other.$field),+ }
                }
            }
            componentwise!(@each $owner { $($field),+ } $($rest)*);
        };
    }
}

#[derive(Clone, Copy, Differentiable)]
struct Pair {
    left: f64,
    right: f64,
}

componentwise!(Pair { left, right }: Add add +, Mul mul *);

macro_rules! scaled {
    ($name:ident, $factor:expr) => {
        #[differentiate]
        fn $name(value: f64) -> f64 {
            value * $factor
        }
    };
}
scaled!(tripled, 1.0 + 2.0);

macro_rules! scaled {
    ($name:ident, $divisor:expr) => {
        #[differentiate]
        fn $name(value: f64) -> f64 {
            value / $divisor
        }
    };
}
scaled!(halved, 1.0 + 1.0);

#[differentiate]
fn through_macros(x: &[f64]) -> f64 {
    let mut all = Pair {
        left: 0.0,
        right: 1.0,
    };
    for &v in x {
        let own = Pair {
            left: halved(v),
            right: tripled(v).sin(),
        };
        all = all * own + own;
    }
    all.left * all.right
}

#[test]
fn operators_and_functions() {
    judge!(through_macros, numbers());
}
