//! When a map's methods read their receiver, and run `Default`.

use differentiate::prelude::*;
use std::cell::Cell;
use std::collections::BTreeMap;

thread_local!(static MADE: Cell<u32> = const { Cell::new(0) });

#[derive(Differentiable)]
struct Numbered(f64);

impl Default for Numbered {
    fn default() -> Self {
        Numbered(f64::from(MADE.replace(MADE.get() + 1)))
    }
}

right! {
    a_key_points_the_receiver_elsewhere: |x| {
        let first: BTreeMap<u8, f64> = BTreeMap::from([(0, x[0]), (1, x[1])]);
        let second: BTreeMap<u8, f64> = BTreeMap::from([(0, x[2]), (2, x[3])]);
        let mut map = &first;
        let found = *map.get({ map = &second; &0 }).unwrap();
        let has = map.contains_key({ map = &first; &2 });
        let rest: f64 = map.range({ map = &second; 1.. }).map(|(_, v)| v * v).sum();
        found * rest * map[&0] * if has { x[4] } else { x[5] }
    }
    a_default_is_made_only_for_a_new_key: |x| {
        MADE.set(1);
        let mut map: BTreeMap<usize, Numbered> = BTreeMap::new();
        for (i, v) in x.iter().enumerate() {
            map.entry(i / 2).or_default().0 *= v;
        }
        map.values().map(|it| it.0).sum()
    }
}
