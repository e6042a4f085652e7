//! Sums, products and functions of each element.

use super::geometry;
use super::operators::Shaped;
use crate::integrations::dense::names::*;
use crate::rules;
use crate::rules::arrays::add_pairwise;
use ndarray::{Array, ArrayRef, Axis, Dimension, RemoveAxis, linalg::Dot};
use num_traits::FromPrimitive;

/// The variance of the first operand, or its root, with the second as the degrees of freedom to take off.
pub struct Deviation {
    is_root: bool,
}

impl DenseRule for Deviation {
    const READS_RESULT: bool = true;

    entries!(|self, at, entry| {
        let (values, y) = (at.operands[0], at.result[0]);
        let count = constant::<X>(values.len() as f64);
        let mut total = [constant::<X>(0.0)];
        add_pairwise(values.len(), &mut total, |run, total| {
            total[0] = values[run].iter().fold(total[0], |sum, &x| sum + x);
        });
        let mean = total[0] / count;
        let freedom = count - at.operands[1][0];
        let (by_deviation, by_freedom) = match self.is_root {
            true if is_zero(y) => return,
            true => ((freedom * y).recip(), y / (freedom + freedom)),
            false => (constant::<X>(2.0) / freedom, y / freedom),
        };
        match at.operand {
            0 => values
                .iter()
                .enumerate()
                .for_each(|(k, &x)| entry(k, 0, (x - mean) * by_deviation)),
            _ => entry(0, 0, by_freedom),
        }
    });
}

pub struct Power(i32);

impl DenseRule for Power {
    const READS_RESULT: bool = true;

    entries!(|self, at, entry: rules::Ratio<X>| for (k, (&x, &y)) in
        at.operands[0].iter().zip(at.result).enumerate()
    {
        entry(k, k, rules::powi(x, self.0, y).0);
    });
}

functions! {
    new Powf, |x, p; y| rules::powf(x, p, y), READS_RESULT = true;
    new Log, |x, base; y| rules::log(x, base, y), READS_RESULT = true;
    new Hypot, |a, b; y| rules::hypot(a, b, y), READS_RESULT = true;
    new Clamp, |x, low, high; y| rules::clamp(x, low, high, y);
}

siblings! {
    trait Mathematics[D: Dimension][D] for ArrayRef<F, D>;

    fn sum(self: &Self as Run) -> F as One, Moves { (self.sum(), Moves::sum(self.len())) }
    fn product(self: &Self as Run) -> F as One, Multiplied { (self.product(), Multiplied) }
    fn mean(self: &Self as Run) -> Option<F> as Optional<One>, Moves where [F: FromPrimitive] {
        (self.mean(), Moves::sum(self.len()).divided(self.len()))
    }
    fn var(self: &Self as Run, ddof: F as One) -> F as One, Deviation where [F: FromPrimitive] { (self.var(ddof), Deviation { is_root: false }) }
    fn std(self: &Self as Run, ddof: F as One) -> F as One, Deviation where [F: FromPrimitive] { (self.std(ddof), Deviation { is_root: true }) }
    fn sum_axis(self: &Self as Run, axis: Axis) -> Array<F, D::Smaller> as Run, Moves where [D: RemoveAxis] {
        (self.sum_axis(axis), Moves::scatter(self.len(), geometry::collapsed(self.shape(), axis.0)))
    }
    fn mean_axis(self: &Self as Run, axis: Axis) -> Option<Array<F, D::Smaller>> as Optional<Run>, Moves where [D: RemoveAxis, F: FromPrimitive] {
        (self.mean_axis(axis), Moves::scatter(self.len(), geometry::collapsed(self.shape(), axis.0)).divided(self.len_of(axis)))
    }

    fn dot[B: Shaped<F> + ?Sized, Y: Dense<F>,](self: &Self as Run, other: &B as Run) -> Y as Y::Layout, Product
    where [ArrayRef<F, D>: Dot<B, Output = Y>, for<'b> &'b B: Dense<F, Layout = Run>] {
        let result = Dot::dot(self, other);
        let (rows, shape) = (self.shape().iter().rev().nth(1), other.lens());
        let (rows, columns) = (rows.copied().unwrap_or(1), shape.get(1).copied().unwrap_or(1));
        (result, Product(Order::ByRows, [rows, shape[0], columns]))
    }

    fn pow2(self: &Self as Run) -> Array<F, D> as Run, Power { (self.pow2(), Power(2)) }
    fn powi(self: &Self as Run, n: i32) -> Array<F, D> as Run, Power { (self.powi(n), Power(n)) }
    fn powf(self: &Self as Run, p: F as One) -> Array<F, D> as Run, Elementwise<Powf> { (self.powf(p), Elementwise::of_first(self.len())) }
    fn log(self: &Self as Run, base: F as One) -> Array<F, D> as Run, Elementwise<Log> { (self.log(base), Elementwise::of_first(self.len())) }
    fn hypot(self: &Self as Run, side: F as One) -> Array<F, D> as Run, Elementwise<Hypot> { (self.hypot(side), Elementwise::of_first(self.len())) }
    fn clamp(self: &Self as Run, low: F as One, high: F as One) -> Array<F, D> as Run, Elementwise<Clamp> {
        (self.clamp(low, high), Elementwise::of_first(self.len()))
    }
}

macro_rules! elementwise {
    ($($name:ident)*) => { pastey::paste! {
        functions! { $(new [<$name:camel Each>], |x; y| rules::$name(x, y), READS_RESULT = true;)* }

        siblings! {
            trait ElementwiseMethods[D: Dimension][D] for ArrayRef<F, D>;
            $(fn $name(self: &Self as Run) -> Array<F, D> as Run, Elementwise<[<$name:camel Each>]> {
                (self.$name(), Elementwise::of_first(self.len()))
            })*
        }
    }};
}
elementwise!(floor ceil round trunc fract abs signum recip sqrt exp exp2 exp_m1 ln log2 log10 ln_1p cbrt
    sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh to_degrees to_radians);
