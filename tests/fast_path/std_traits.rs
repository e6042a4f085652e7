//! The crate's own iterators, conversions and derived comparisons.

use crate::numbers;
use differentiate::prelude::*;

struct Grid {
    step: usize,
    steps: usize,
}

impl Iterator for Grid {
    type Item = f64;

    fn next(&mut self) -> Option<f64> {
        self.step += 1;
        (self.step <= self.steps).then_some(self.step as f64 * 0.1)
    }
}

struct Readings(Vec<(usize, f64)>);

impl<'a> IntoIterator for &'a Readings {
    type Item = &'a (usize, f64);
    type IntoIter = std::slice::Iter<'a, (usize, f64)>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}

#[differentiate]
fn iterated(x: &[f64]) -> f64 {
    let mut sum = 0.0;
    for time in (Grid { step: 0, steps: 5 }) {
        sum += (x[0] * time).sin();
    }
    for &(at, level) in &Readings(vec![(3, 0.5), (1, 2.0)]) {
        sum += (x[at] - level).powi(2);
    }
    let grid = Grid { step: 2, steps: 9 };
    sum + grid
        .skip(1)
        .zip(x)
        .map(|(time, x)| time * x * x)
        .sum::<f64>()
}

#[test]
fn iterators() {
    judge!(iterated, numbers());
}

/// Its `nth` disagrees with its `next`.
struct Leaping(usize);

impl Iterator for Leaping {
    type Item = usize;

    fn next(&mut self) -> Option<usize> {
        self.0 += 1;
        (self.0 < 4).then_some(self.0)
    }

    fn nth(&mut self, _: usize) -> Option<usize> {
        Some(0)
    }
}

fn leap() -> usize {
    Leaping(0).skip(1).take(1).fold(0, |_, at| at)
}

#[differentiate]
fn leapt(x: &[f64]) -> f64 {
    x[leap()]
}

#[test]
fn an_overridden_method_counts() {
    assert_eq!(leap(), 1);
    assert_eq!(leapt::grad(&[1.0; 3]), [0.0, 1.0, 0.0]);
}

#[derive(Clone, Copy, PartialEq, PartialOrd, Differentiable)]
struct Kelvin(f64);

#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
enum Level {
    High = 5,
    #[default]
    Low = 1,
}

#[derive(Clone, Copy, Differentiable)]
struct Point {
    u: f64,
    v: f64,
}

#[differentiate]
impl From<[f64; 2]> for Point {
    fn from(both: [f64; 2]) -> Point {
        Point {
            u: both[0],
            v: 2.0 * both[1],
        }
    }
}

struct Node(u32);

impl From<Node> for usize {
    fn from(node: Node) -> usize {
        node.0 as usize + 1
    }
}

#[differentiate]
fn area(corner: impl Into<Point>) -> f64 {
    let corner: Point = corner.into();
    corner.u * corner.v
}

#[differentiate]
fn converted(x: &[f64]) -> f64 {
    let point: Point = [x[0], x[usize::from(Node(1))]].into();
    let warmer = if Kelvin(x[3]) < Kelvin(x[4]) {
        x[4]
    } else {
        x[3]
    };
    let weight = if Level::default() < Level::High {
        3.0
    } else {
        1.0
    };
    area(point) + area([x[5], x[6]]) + weight * warmer
}

#[test]
fn conversions_and_comparisons() {
    judge!(converted, numbers());
}

#[differentiate]
fn searched(x: &[f64]) -> f64 {
    static KNOTS: [f64; 5] = [0.0, 0.3, 0.3, 0.6, 2.0];
    let mut sum = 0.0;
    for (k, value) in x.iter().enumerate() {
        let at = match KNOTS.binary_search_by(|knot| knot.total_cmp(value)) {
            Ok(at) | Err(at) => at,
        };
        let earlier = k.checked_add_signed(-2).unwrap_or(0);
        let narrow = u8::try_from(k * 10).map_or(1, |byte| usize::from(byte) % 5);
        let signed = usize::try_from(k as i32 - 3).is_ok();
        sum += value * (at + narrow + usize::from(signed)) as f64 * x[earlier];
        if let Some(run) = x.get(k..k + 3) {
            sum += run[0] * run[2];
        }
    }
    let kept = x.iter().filter(|value| **value > 0.3);
    sum + kept.rfold(0.0, |folded, value| 0.5 * folded + value)
}

#[test]
fn searches_and_checked_conversions() {
    judge!(searched, numbers());
}

#[differentiate]
impl std::iter::Sum for Point {
    fn sum<I: Iterator<Item = Point>>(points: I) -> Point {
        let mut total = Point { u: 1.0, v: 0.0 };
        for point in points {
            total.u += point.u;
            total.v -= point.v;
        }
        total
    }
}

#[differentiate]
fn summed(x: &[f64]) -> f64 {
    let total: Point = x.iter().map(|&u| Point { u, v: u * u }).sum();
    let checked = |limit: f64| {
        x.iter()
            .map(|u| (*u < limit).then(|| u * u))
            .sum::<Option<f64>>()
    };
    0.01 * total.u * total.v + checked(2.0).unwrap_or(0.0) + checked(0.7).unwrap_or(x[1])
}

#[test]
fn sums_of_other_things_than_numbers() {
    judge!(summed, numbers());
}

struct Series {
    title: String,
    levels: Vec<f64>,
}

impl std::ops::Deref for Series {
    type Target = [f64];

    fn deref(&self) -> &[f64] {
        &self.levels[1..]
    }
}

fn noise(count: usize) -> Series {
    let (mut state, mut levels) = (88172645463325252u64, Vec::new());
    for _ in 0..count {
        state ^= state << 13;
        state ^= state >> 7;
        levels.push(f64::from_bits(0x3FF << 52 | state >> 12) - 1.0);
    }
    Series {
        title: String::from("noise"),
        levels,
    }
}

#[differentiate]
fn correlation(x: &[f64]) -> f64 {
    let series = noise(20);
    let products = series.iter().zip(x).map(|(level, x)| level * x * x);
    products.sum::<f64>() * series[series.len() - 2]
}

#[test]
fn a_slice_behind_deref() {
    assert_eq!(noise(0).title, "noise");
    judge!(correlation, numbers());
}

/// It counts how often it was lent for writing.
struct Versioned(Vec<Option<f64>>, usize);

impl std::ops::Deref for Versioned {
    type Target = [Option<f64>];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl std::ops::DerefMut for Versioned {
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.1 += 1;
        &mut self.0
    }
}

fn taken() -> f64 {
    let mut all = Versioned(vec![Some(1.0); 3], 0);
    all[0].take().unwrap() + 10.0 * all.1 as f64
}

#[differentiate]
fn times_taken(x: f64) -> f64 {
    x * taken()
}

#[test]
fn a_write_goes_through_deref_mut() {
    assert_eq!(times_taken::grad(1.0), 11.0);
}

struct Countdown(usize);

impl Iterator for Countdown {
    type Item = usize;

    fn next(&mut self) -> Option<usize> {
        self.0 = self.0.checked_sub(1)?;
        Some(self.0)
    }
}

macro_rules! no_count {
    () => {
        fn count(self) -> usize {
            0
        }
    };
}

impl Countdown {
    no_count!();
}

fn counted() -> usize {
    Countdown(2).count()
}

#[differentiate]
fn at_the_count(x: &[f64]) -> f64 {
    x[counted()]
}

#[test]
fn a_method_from_a_macro_comes_before_the_iterators() {
    assert_eq!(at_the_count::grad(&[1.0; 3]), [1.0, 0.0, 0.0]);
}
