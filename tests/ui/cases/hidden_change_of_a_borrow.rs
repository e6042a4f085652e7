use differentiate::prelude::*;

#[differentiate]
fn repointed_by_its_argument(x: f64) -> f64 {
    let (mut a, mut b) = (vec![x], vec![x]);
    let mut target = &mut a;
    target.push({
        target = &mut b;
        x
    });
    target[0] *= x;
    a[a.len() - 1] * b[0]
}

#[differentiate]
fn visit(pair: &mut (f64, f64), visitor: impl Fn(&mut (f64, f64))) {
    visitor(pair);
}

#[differentiate]
fn grows(value: &mut f64, by: f64) -> bool {
    *value *= by;
    by > 1.0
}

#[differentiate]
fn written_in_a_condition(x: f64) -> f64 {
    let mut pair = (x, x);
    visit(&mut pair, |(a, b)| {
        if grows(a, *b) {
            *b = 1.0;
        }
    });
    pair.0 * pair.1
}

fn main() {}
