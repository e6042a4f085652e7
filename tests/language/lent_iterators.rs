//! An iterator that its owner and several callees take turns to advance.
use differentiate::prelude::*;

pub const X: &[f64] = &[0.4, -0.9, 1.3, 0.7, 2.1, -0.3, 0.8, 1.7, -1.1, 0.2, 0.6, 1.9, -0.5, 0.9, 1.2, -1.4];

#[differentiate]
fn pair(items: &mut impl Iterator<Item = f64>) -> f64 {
    items.next().unwrap() * items.next().expect("a second item").sin()
}

#[differentiate]
fn several<I>(items: &mut I, count: usize) -> Vec<f64>
where
    I: Iterator<Item = f64>,
{
    let mut all: Vec<f64> = items.by_ref().take(count).collect();
    items.next();
    for (own, item) in all.iter_mut().zip(&mut *items) {
        *own *= item;
    }
    all.push(pair(items));
    all
}

#[differentiate]
fn until_negative<'a>(items: &mut impl Iterator<Item = &'a f64>) -> f64 {
    let mut product = 1.0;
    for item in items {
        if *item < 0.0 { break; }
        product *= item;
    }
    product
}

#[differentiate]
fn remainder(mut items: impl Iterator<Item = f64>) -> f64 {
    let first = pair(items.by_ref());
    first * items.map(f64::cos).sum::<f64>()
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let mut items = x.iter().map(|it| it * x[0]);
    let _unused = pair(&mut items);
    let own = if items.next().is_some() { items.next().unwrap_or(0.0) } else { 0.0 };
    let all = several(&mut items, 2);
    let mut borrowed = x.iter();
    let runs = until_negative(&mut borrowed) + 2.0 * until_negative(&mut borrowed) + borrowed.nth(1).unwrap().exp();
    own * all[0] + all[1] * all[2] + remainder(items) * runs
}
