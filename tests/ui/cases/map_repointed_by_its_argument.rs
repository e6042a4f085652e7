use differentiate::prelude::*;
use std::collections::BTreeMap;

#[differentiate]
fn stored(x: f64) -> f64 {
    let mut first: BTreeMap<u8, f64> = BTreeMap::from([(0, x)]);
    let mut second: BTreeMap<u8, f64> = BTreeMap::from([(0, x)]);
    let mut map = &mut first;
    map.insert(0, { map = &mut second; x * x });
    map.insert(1, x);
    first[&0]
}

fn main() {}
