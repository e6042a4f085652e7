//! A closure that is `Copy` takes its state with it, and leaves the original's as it was.

use differentiate::prelude::*;
use std::collections::BTreeMap;

#[differentiate(second_order)]
fn twice(mut step: impl FnMut(f64) -> f64, v: f64) -> f64 {
    step(v) * step(v)
}

right! {
    captured_by_another: |x| {
        let mut total = x[0];
        let mut add = move |v: f64| { total += v * v; total };
        let mut again = move |v: f64| add(v) * v;
        let mut third = again;
        again(x[1]) * add(x[2]) * again(x[3]) + third(x[4]) * twice(again, x[5]) * again(x[0])
    }
    captured_in_each_turn: |x| {
        let mut total = x[0];
        let mut add = move |v: f64| { total += v * v; total };
        x.iter().map(move |v| add(*v)).sum::<f64>() * add(x[1])
    }
    given_to_an_entry: |x| {
        let mut factor = x[0];
        let mut scale = move |v: &mut f64| { factor *= 1.5; *v *= factor };
        let mut map: BTreeMap<u8, f64> = BTreeMap::from([(0, x[1]), (1, x[2])]);
        map.entry(0).and_modify(scale).or_insert(1.0);
        map.entry(1).and_modify(scale);
        let mut last = x[3];
        scale(&mut last);
        map[&0] * map[&1] * last
    }
    given_to_plain_code: |x| {
        let mut count = 0.0;
        let mut weigh = move |v: f64| { count += 1.0; count * v };
        let first = weigh(x[0]);
        let copied: f64 = [1.0, 2.0].into_iter().map(weigh).sum();
        let lent: f64 = [1.0, 2.0].into_iter().map(&mut weigh).sum();
        let called = weigh(1.0);
        first * copied * lent * called * weigh(x[1])
    }
}
