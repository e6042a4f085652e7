//! A macro that is not expanded, and hides no name, runs as it stands.

use differentiate::prelude::*;
use std::f64::consts::PI;

// Under a condition, it is not expanded.
#[cfg(test)]
macro_rules! settle {
    ($total:ident, $list:ident, $late:ident) => {
        let gain = $list.into_iter().sum::<f64>();
        $total += gain;
        $late = 2.0;
    };
}

#[cfg(test)]
macro_rules! check {
    ($test:expr) => {
        assert!($test)
    };
}

const GAIN: f64 = 3.0;

fn offset() -> f64 {
    0.25
}

right! {
    it_calls_a_closure_that_is_written_out: |x| {
        let weights = vec![2.0, 3.0];
        let weigh = |v: f64| weights[1] * v;
        let mut total = weigh(x[0]);
        for (i, v) in x.iter().enumerate() {
            check!(weigh(1.0) > i as f64 - 9.0);
            total *= v;
        }
        total
    }
    it_changes_moves_and_sets_its_variables: |x| {
        let (mut total, list, gain) = (1.0, vec![1.0, 2.0], x[0]);
        let late: f64;
        for _ in 0..2 {
            let list = list.clone();
            let own: f64;
            settle!(total, list, own);
            total *= own;
        }
        settle!(total, list, late);
        gain * total * late * GAIN * (PI * x[1] + offset()).sin()
    }
}
