use differentiate::prelude::*;

#[differentiate]
trait Curve {
    fn at(&self, s: f64) -> f64;
}

#[derive(Differentiable)]
struct Line(f64);

#[differentiate]
impl Curve for Line {
    fn at(&self, s: f64) -> f64 { self.0 * s }
}

impl From<Vec<f64>> for Box<dyn Curve> {
    fn from(slopes: Vec<f64>) -> Self { Box::new(Line(slopes[0] * 2.0)) }
}

impl From<Line> for Box<dyn Curve> {
    fn from(line: Line) -> Self { Box::new(Line(-line.0)) }
}

fn at_one(curve: &dyn Curve) -> f64 { curve.at(1.0) }

#[differentiate]
fn to_plain_code(x: f64) -> f64 {
    let curve: Box<dyn Curve> = Box::new(Line(x));
    at_one(&*curve)
}

#[differentiate]
fn by_conversion(x: f64) -> f64 {
    let curve: Box<dyn Curve> = vec![x].into();
    curve.at(1.0)
}

#[differentiate]
fn by_from(x: f64) -> f64 {
    let curve: Box<dyn Curve> = Box::from(Line(x));
    curve.at(1.0)
}

fn main() {}
