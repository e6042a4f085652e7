//! The crate's own macros, and names that a macro keeps apart.
use differentiate::prelude::*;

pub const X: &[f64] = &[0.7, 1.3];

macro_rules! horner {
    ($t:expr; $last:expr) => { $last };
    ($t:expr; $first:expr, $($rest:expr),+ $(,)?) => { $first + $t * horner!($t; $($rest),+) };
}

macro_rules! squared_plus {
    ($a:expr, $b:expr) => {{
        let t = $a;
        t * t + $b
    }};
}

macro_rules! update {
    ($($target:ident $operator:tt $value:expr;)*) => { $($target $operator $value;)* };
}

macro_rules! weighted {
    ($name:ident, $by:ident) => {
        #[differentiate]
        fn $name(y: f64) -> f64 {
            let weight = y.cos();
            weight * $by(y)
        }
    };
}

#[differentiate]
fn weight(y: f64) -> f64 {
    y * y
}

weighted!(damped, weight);

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let mut t = horner!(x[0] - 0.1; 1.0, -x[1], 0.5,);
    update! { t *= x[0] + 1.0; t -= x[1]; }
    let parts = vec![squared_plus!(x[1], squared_plus!(x[0], t) * t)];
    parts[0] * damped(x[0])
}
