//! The elementary functions for lanes, against std's.

use autodiff_runtime::fast::{self, Isa};

const EDGES: [f64; 16] = [
    0.0,
    1.0,
    0.5,
    2.0,
    5e-324,
    1e-310,
    1e-45,
    1e-40,
    88.8,
    104.0,
    709.7,
    745.1,
    1e5,
    1e300,
    f64::INFINITY,
    f64::NAN,
];

/// The edges, a fine grid, every order of magnitude, and multiples of a quarter turn; each with both signs.
fn arguments() -> Vec<f64> {
    let grid = (0..20_000).map(|k| f64::from(k) * 1.003e-3);
    let magnitudes = (-3200..3080).map(|k| 10f64.powf(f64::from(k) / 10.0));
    let turns = (0..4000).map(|k| f64::from(k * 15) * std::f64::consts::FRAC_PI_2);
    EDGES
        .into_iter()
        .chain(grid)
        .chain(magnitudes)
        .chain(turns)
        .flat_map(|x| [x, -x])
        .collect()
}

macro_rules! within_ulps {
    ($module:ident, $float:ident: $($name:ident: $ulps:literal, $exact:expr;)*) => {
        mod $module {
            use super::*;
            $(#[test]
            fn $name() {
                for x in arguments().into_iter().map(|x| x as $float) {
                    // A processor without the fast path has nothing to test.
                    let Some([got, ..]) = fast::dispatch(|isa: Isa| Some(fast::$name(isa, [x; 8]))) else { return };
                    let exact: fn(f64) -> f64 = $exact;
                    let want = exact(x.into()) as $float;
                    let is_close = got.to_bits().abs_diff(want.to_bits()) <= if want.is_infinite() { 0 } else { $ulps };
                    assert!(is_close || got.is_nan() && want.is_nan(), "at {x:e}: {got:e}, not {want:e}");
                }
            })*
        }
    };
}

within_ulps!(double, f64: exp: 2, f64::exp; ln: 2, f64::ln; tanh: 4, f64::tanh; sin: 3, f64::sin; cos: 3, f64::cos; slope_of_cos: 3, |x| -x.sin(););
within_ulps!(single, f32: exp: 2, f64::exp; ln: 2, f64::ln; tanh: 4, f64::tanh; sin: 1, f64::sin; cos: 1, f64::cos; slope_of_cos: 1, |x| -x.sin(););
