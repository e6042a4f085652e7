//! Computational geometry: the area of a polygon after clipping by a half-plane.
use differentiate::prelude::*;
use std::ops::Sub;

pub const X: &[f64] = &[0.8, 0.5, 1.1, 2.2, 1.7];

#[derive(Clone, Copy, PartialEq, Differentiable)]
struct Point(f64, f64);

#[differentiate]
impl Sub for &Point {
    type Output = Point;
    fn sub(self, other: &Point) -> Point {
        Point(self.0 - other.0, self.1 - other.1)
    }
}

#[differentiate]
fn clip<F>(polygon: &[Point], depth: F) -> Vec<Point>
where
    F: Fn(&Point) -> f64,
{
    let mut kept = Vec::new();
    let Some(mut previous) = polygon.last() else {
        return kept;
    };
    for current in polygon {
        let (before, after) = (depth(previous), depth(current));
        if before.is_sign_positive() != after.is_sign_positive() {
            let (t, edge) = (before / (before - after), current - previous);
            kept.push(Point(previous.0 + t * edge.0, previous.1 + t * edge.1));
        }
        if after > 0.0 {
            kept.push(*current);
        }
        previous = current;
    }
    kept
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let field = [
        Point(0.0, 0.0),
        Point(2.0, 0.1),
        Point(x[3], x[4]),
        Point(-0.2, 1.5),
    ];
    let part = clip(&field, |p| x[0] * p.0 + x[1] * p.1 - x[2]);
    let next = part.iter().skip(1).chain(part.first());
    0.5 * part
        .iter()
        .zip(next)
        .map(|(p, q)| p.0 * q.1 - p.1 * q.0)
        .sum::<f64>()
        .abs()
}
