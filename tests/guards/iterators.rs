//! Iterators that are computed ahead of their use.

use crate::assert_refused;
use differentiate::prelude::*;

const EXPECTED: [&str; 3] = ["iterators.rs", "#[differentiate]", "cannot resume"];

#[differentiate]
fn third(mut items: impl Iterator<Item = f64>) -> f64 {
    items.next();
    items.next();
    items.next().unwrap_or(0.0)
}

#[test]
fn an_iterator_is_not_resumed_after_its_closure_ended_it() {
    #[differentiate]
    fn by_hand(x: &[f64]) -> f64 {
        let mut positive = x.iter().map_while(|v| (*v > 0.0).then_some(v * v));
        let first = positive.next().unwrap();
        positive.next();
        first + positive.next().unwrap_or(0.0)
    }

    #[differentiate]
    fn in_a_callee(x: &[f64]) -> f64 {
        third(x.iter().scan(0.0, |sum, v| {
            *sum += v;
            (*sum > 0.0).then_some(*sum)
        }))
    }
    assert_refused(|| by_hand::grad(&[1.0, -2.0, 3.0]), &EXPECTED);
    assert_refused(|| in_a_callee::grad(&[1.0, -2.0, 3.0]), &EXPECTED);
    assert_eq!(by_hand::grad(&[1.0]), [2.0]);
    assert_eq!(by_hand::grad(&[1.0, 2.0, -3.0]), [2.0, 0.0, 0.0]);
    assert_eq!(in_a_callee::grad(&[1.0, 2.0, 3.0]), [1.0; 3]);
}

#[test]
fn a_fused_iterator_stays_ended() {
    #[differentiate]
    fn fused(x: &[f64]) -> f64 {
        x[0] + third(x.iter().map_while(|v| (*v > 0.0).then_some(*v)).fuse())
    }
    assert_eq!(fused::grad(&[1.0, -2.0, 3.0]), [1.0, 0.0, 0.0]);
}

#[test]
fn a_cell_that_no_longer_changes_may_be_read_ahead() {
    #[differentiate]
    fn first_above(x: &[f64]) -> f64 {
        let floor = std::cell::Cell::new(0.0);
        floor.set(1.5);
        let mut above = x.iter().filter(|v| **v > floor.get());
        above.next().unwrap() * floor.get()
    }
    assert_eq!(first_above::grad(&[1.0, 2.0, 3.0]), [0.0, 1.5, 0.0]);
}
