//! Every row of the table of rules against finite differences of std's own function, in every mode.

use autodiff_runtime::methods::*;
use autodiff_runtime::{
    Activations, Call, ForwardOp, Kind, Pair, Real, ReverseOp, SecondOp, Single, nothing, op,
};

fn call<K: Kind>() -> Call<'static, K> {
    Call::new(nothing(), &[])
}

/// What the three siblings of an operation give at one point, along one direction.
struct Derivatives<F, const N: usize> {
    values: [F; 3],
    tangents: [F; 2],
    gradient: [F; N],
    second: [Pair<F>; N],
}

/// Adjoints start here, to prove that pullbacks add.
const START: f64 = 0.25;
const DIRECTION: [f64; 3] = [0.75, -0.5, 1.25];

macro_rules! derivatives {
    ($F:ty, $point:expr, [$($x:ident $i:tt),+] $([$constant:expr])?, $reverse:expr, $forward:expr, $second:expr) => {{
        let [$($x),+] = $point.map(|x: f64| x as $F);
        let mut direction = ($(DIRECTION[$i] as $F,)+);
        let mut gradient = ($({ let _ = $x; START as $F },)+);
        let mut second = ($(Pair::new(gradient.$i, 0.0),)+);
        let (a, pullback) = $reverse($($x,)+ $($constant,)? call());
        pullback.pull(1.0, ($(&mut gradient.$i,)+ $({ let _ = $constant; nothing() },)?), call());
        let (b, tangent) = $forward($($x,)+ $($constant,)? call::<Single>(), ($(&mut direction.$i,)+ $({ let _ = $constant; nothing() },)?));
        let (c, again, pullback) = $second($($x,)+ $($constant,)? call(), ($(&mut direction.$i,)+ $({ let _ = $constant; nothing() },)?));
        pullback.pull(Pair::new(1.0, 0.0), ($(&mut second.$i,)+ $({ let _ = $constant; nothing() },)?), call());
        Derivatives { values: [a, b, c], tangents: [tangent, again], gradient: gradient.into(), second: second.into() }
    }};
}

/// The slope of `f` at 0 by a five-point stencil.
fn slope(f: impl Fn(f64) -> f64) -> f64 {
    let h = 1e-3;
    (8.0 * (f(h) - f(-h)) - (f(2.0 * h) - f(-2.0 * h))) / (12.0 * h)
}

fn check<F: Real, const N: usize>(
    name: &str,
    plain: fn([f64; N]) -> f64,
    point: [f64; N],
    got: Derivatives<F, N>,
    tolerance: f64,
) {
    let close = |what: &str, got: F, expected: f64| {
        let got = got.to_f64().unwrap();
        assert!(
            (got - expected).abs() <= tolerance * (1.0 + expected.abs()),
            "{name}{point:?}: {what} is {got}, not {expected}"
        );
    };
    let along = |t: f64| std::array::from_fn(|i| point[i] + t * DIRECTION[i]);
    let partial = |at: [f64; N], i: usize| {
        slope(|h| {
            plain(std::array::from_fn(
                |j| if j == i { at[j] + h } else { at[j] },
            ))
        })
    };
    got.values
        .into_iter()
        .for_each(|value| close("the value", value, plain(point)));
    got.tangents
        .into_iter()
        .for_each(|tangent| close("the tangent", tangent, slope(|t| plain(along(t)))));
    for i in 0..N {
        close("a partial", got.gradient[i], START + partial(point, i));
        close(
            "a partial at second order",
            got.second[i].value,
            START + partial(point, i),
        );
        close(
            "a second derivative",
            got.second[i].tangent,
            slope(|t| partial(along(t), i)),
        );
    }
}

macro_rules! check_both_floats {
    ($name:ident, $plain:expr, $points:expr, $($siblings:tt)*) => {{
        for point in $points {
            check(stringify!($name), $plain, point, derivatives!(f32, point, $($siblings)*), 1e-5);
            check(stringify!($name), $plain, point, derivatives!(f64, point, $($siblings)*), 1e-7);
        }
        stringify!($name)
    }};
}

macro_rules! methods {
    ($($name:ident)+: $arguments:tt $([$n:expr])? at $points:expr) => {
        methods!(@each [$($name)+] $arguments [$($n)?] $points)
    };
    (@each [$($name:ident)+] $arguments:tt $n:tt $points:expr) => { [$(methods!(@one $name $arguments $n $points)),+] };
    (@one $name:ident ($x:ident $(, $other:ident $i:tt)*) [$($n:expr)?] $points:expr) => { pastey::paste! {
        check_both_floats!(
            $name, |[$x $(, $other)*]| $x.$name($($other,)* $($n)?), $points, [$x 0 $(, $other $i)*] $([$n])?,
            FloatSiblings::[<__reverse_ $name>], FloatSiblings::[<__forward_ $name>], FloatSiblings::[<__second_ $name>]
        )
    }};
}

macro_rules! operators {
    ($($name:ident $Marker:ident $operator:tt),*) => {[$(
        check_both_floats!($name, |[a, b]| a $operator b, PAIRS, [a 0, b 1], op::$Marker::reverse, op::$Marker::forward, op::$Marker::second)
    ),*]};
}

const ANYWHERE: [[f64; 1]; 4] = [[-2.3], [-0.6], [0.3], [1.2]];
const PAIRS: [[f64; 2]; 4] = [[1.7, 0.6], [-1.7, 0.6], [0.4, -1.3], [-2.9, -1.3]];

#[test]
#[allow(deprecated, reason = "`abs_sub`")]
fn every_rule_matches_finite_differences() {
    let mut checked = Vec::new();
    checked.extend(operators!(add Add +, sub Sub -, mul Mul *, div Div /, rem Rem %));
    checked.push(check_both_floats!(neg, |[x]| -x, ANYWHERE, [x 0] [()], op::Neg::reverse, op::Neg::forward, op::Neg::second));
    checked.extend(methods!(recip cbrt exp exp2 exp_m1 sin cos tan atan to_degrees to_radians: (x) at ANYWHERE));
    checked.extend(
        methods!(sinh cosh tanh asinh abs relu sigmoid softplus next_up next_down: (x) at ANYWHERE),
    );
    checked.extend(methods!(floor ceil round round_ties_even trunc signum fract: (x) at ANYWHERE));
    checked.extend(methods!(sqrt ln ln_1p log2 log10: (x) at [[0.4], [3.1]]));
    checked.extend(methods!(asin acos atanh: (x) at [[-0.6], [0.0], [0.3]]));
    checked.extend(methods!(acosh: (x) at [[1.4], [3.1]]));
    checked.extend(methods!(powi: (x) [3] at ANYWHERE));
    checked.push("natural_power"); // `powi` calls it for that exponent.
    checked.extend(methods!(powi: (x) [-2] at ANYWHERE));
    checked.extend(methods!(powi: (x) [1] at [[0.0]]));
    checked.extend(methods!(powi: (x) [0] at [[0.0]]));
    checked.extend(methods!(midpoint rem_euclid div_euclid hypot atan2 abs_sub copysign max min: (a, b 1) at PAIRS));
    checked.extend(methods!(powf log: (a, b 1) at [[1.7, 0.6], [0.4, 2.5]]));
    checked.extend(methods!(powf: (a, b 1) at [[1.7, 0.0], [1.0, 1.0]]));
    checked.extend(methods!(mul_add clamp: (x, a 1, b 2) at [[-2.0, -1.0, 1.5], [0.3, -1.0, 1.5], [2.0, -1.0, 1.5]]));

    macro_rules! names {
        ($($(#[$_mark:ident])* $name:ident $_arguments:tt -> $_y:tt $(as $_form:ident)? => $($_partial:expr),+;)*) => {
            [$(stringify!($name)),*]
        };
    }
    let others = include_str!("../src/rules/mod.rs")
        .lines()
        .filter(|line| line.contains(") -> ") && line.contains(" => ") && !line.contains('$'))
        .map(|row| row.trim().split('(').next().unwrap());
    for name in others.chain(autodiff_facts::float_methods!(names)) {
        assert!(
            checked.contains(&name),
            "the rule for `{name}` is not checked"
        );
    }
}

#[test]
fn sin_cos_matches_its_two_rules() {
    let (x, mut tangent) = (0.7_f64, 2.0);
    let (values, tangents, pullback) = x.__second_sin_cos(call(), (&mut tangent,));
    assert_eq!(
        (values, tangents),
        (x.sin_cos(), (2.0 * x.cos(), -2.0 * x.sin()))
    );
    let mut second = Pair::new(0.0, 0.0);
    pullback.pull(
        (Pair::new(1.0, 0.0), Pair::new(4.0, 0.0)),
        (&mut second,),
        call(),
    );
    assert_eq!(
        second,
        Pair::new(x.cos() - 4.0 * x.sin(), -2.0 * x.sin() - 8.0 * x.cos())
    );
    let mut gradient = 0.0;
    x.__reverse_sin_cos(call())
        .1
        .pull((1.0, 4.0), (&mut gradient,), call());
    assert_eq!(gradient, second.value);
}

#[test]
fn siblings_round_as_std_does() {
    for x in [-2.5_f64, -1.5, -0.5, 0.5, 1.5, 2.5] {
        assert_eq!(
            x.__reverse_round_ties_even(call()).0.to_bits(),
            x.round_ties_even().to_bits()
        );
        assert_eq!(x.__reverse_next_down(call()).0, x.next_down());
    }
}
