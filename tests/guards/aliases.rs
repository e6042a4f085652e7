//! A write through a `&mut` is followed under whatever name it is made.

use crate::assert_refused;
use differentiate::prelude::*;

#[derive(Differentiable)]
enum Gain {
    One(f64),
    Many(Vec<f64>),
}

fn is_positive(gain: &f64) -> bool {
    *gain > 0.0
}

#[differentiate(second_order)]
impl Gain {
    fn damp(&mut self) -> bool {
        match self {
            Gain::One(gain) => {
                *gain *= 0.5;
                true
            }
            Gain::Many(gains) => {
                gains.reverse();
                false
            }
        }
    }

    fn only_looks(&mut self) -> bool {
        assert!(!matches!(self, Gain::One(gain) if gain.is_nan()));
        match self {
            Gain::One(gain) => is_positive(gain),
            Gain::Many(gains) => gains.iter().all(is_positive),
        }
    }

    fn lead(&self) -> f64 {
        match self {
            Gain::One(gain) => *gain,
            Gain::Many(gains) => gains[0],
        }
    }

    fn has_halved(&self, value: &mut f64) -> bool {
        *value *= 0.5;
        true
    }
}

#[differentiate(second_order)]
fn doubled(value: &mut f64) -> f64 {
    *value *= 2.0;
    *value
}

#[differentiate(second_order)]
fn total(items: impl Iterator<Item = f64>) -> f64 {
    items.sum()
}

#[differentiate(second_order)]
fn applied(gain: &mut Gain, mut f: impl FnMut(&mut Gain) -> f64) -> f64 {
    f(gain)
}

right! {
    out_of_a_tuple: |x| {
        let mut a = x[0];
        let p = &mut a;
        let is_small: bool = { let pair = (p, 1); doubled(pair.0) < 99.0 };
        if is_small { a * x[1] } else { 0.0 }
    }
    but_one_that_is_only_read_goes_to_plain_code: |x| {
        let (mut v, mut kept, mut gain) = (x.to_vec(), x.to_vec(), Gain::One(x[0]));
        let all = &mut v[..];
        kept.retain(|_| match all { [first, ..] => is_positive(first) || first.is_finite(), _ => false });
        let has_first = v.first_mut().is_some_and(|p| is_positive(p) || p.is_finite());
        let factor = applied(&mut gain, |it| if matches!(it, Gain::One(g) if g.is_finite()) { x[1] } else { x[2] });
        if has_first { factor * kept[3] * gain.lead() } else { 0.0 }
    }
    in_an_assertion_whose_message_is_not_needed: |x| {
        let mut a = x[0];
        assert!(doubled(&mut a) < 99.0, "{a} is above {}", x[99]);
        a * x[1]
    }
    in_a_method_that_gives_no_float: |x| {
        let (mut one, mut many) = (Gain::One(x[0]), Gain::Many(x.to_vec()));
        one.damp();
        many.damp();
        one.only_looks();
        one.lead() * many.lead()
    }
    in_a_condition: |x| {
        let mut v = x.to_vec();
        let all = &mut v[..];
        let is_long: bool = if let [first, _, ..] = all { doubled(first) < 99.0 } else { false };
        let (left, right) = all.split_at_mut(3);
        let (p, q) = (&mut left[1], &mut right[1]);
        if doubled(if is_long { p } else { q }) < 99.0 { v[0] * v[1] * v[4] } else { 0.0 }
    }
    by_a_method_named_like_a_test: |x| {
        let (gain, mut a) = (Gain::One(x[1]), x[0]);
        let p = &mut a;
        if gain.has_halved(p) { a * x[1] } else { 0.0 }
    }
    in_the_test_of_an_option: |x| {
        let mut v = x.to_vec();
        let first = v.first_mut();
        let has_first = first.is_some_and(|p| { *p *= 2.0; true });
        let has_last = v.last_mut().is_none_or(|p| { *p *= x[1]; true });
        if has_first && has_last { v[0] * v[5] } else { 0.0 }
    }
    after_a_cast: |x| {
        let mut v = x.to_vec();
        for p in &mut v as &mut [f64] { *p *= 2.0; }
        let p = &mut v[0] as &mut f64;
        *p *= x[2];
        v[0] * v[1]
    }
    after_it_is_handed_back: |x| {
        let mut v = x.to_vec();
        let all: &mut [f64] = std::hint::black_box(&mut v[..]);
        all[0] = 2.0;
        let same = |p| -> &mut f64 { p };
        *same(&mut v[1]) *= 2.0;
        v[0] * v[1] * v[2]
    }
    as_the_state_of_a_scan: |x| {
        let mut product = x[0];
        let sum: f64 = x.iter().scan(&mut product, |so_far, v| { **so_far *= v; Some(**so_far) }).sum();
        sum * product
    }
    in_a_flat_map_that_outlives_its_target: |x| {
        let (mut low, mut high) = (x[..3].to_vec(), x[3..].to_vec());
        let mut half = &mut low;
        let pairs = (0..2).flat_map(|i| [half[i], half[i + 1]]);
        half = &mut high;
        pairs.product::<f64>() * half[0]
    }
    through_items_that_are_all_taken: |x| {
        let mut v = x.to_vec();
        let mut sum = total(v.iter_mut().map(doubled));
        sum += v.iter_mut().map(doubled).filter(|a| a.is_finite()).rev().fold(0.0, |s, a| 0.5 * s + a);
        for (a, b) in x.iter().zip(v.iter_mut().map(doubled).filter(|a| a.is_finite())) {
            sum += a * b;
        }
        sum * v[3]
    }
}

#[test]
fn items_that_nobody_takes_are_not_written_unseen() {
    #[differentiate]
    fn first_only(x: &[f64]) -> f64 {
        let mut v = x.to_vec();
        let mut large = v.iter_mut().map(doubled).filter(|a| *a > 1.0);
        let first = large.next().unwrap();
        first * v[1]
    }

    #[differentiate]
    fn before_the_rest_is_left_out(x: &[f64]) -> f64 {
        let mut v = x.to_vec();
        let small = v.iter_mut().map(doubled).filter(|a| *a < 3.0);
        let sum: f64 = x[..1].iter().zip(small).map(|(a, b)| a * b).sum();
        sum * v[1]
    }

    let (x, expected) = ([1.0, 2.0], ["aliases.rs", "left unfinished"]);
    assert_refused(|| first_only::grad(&x), &expected);
    assert_refused(|| first_only::jvp(&x, &x), &expected);
    assert_refused(|| before_the_rest_is_left_out::grad(&x), &expected);
}

trait Stopping {
    fn is_converged(&mut self, step: f64) -> bool;
}

impl Stopping for usize {
    fn is_converged(&mut self, step: f64) -> bool {
        *self += 1;
        step.abs() < 1e-14
    }
}

#[differentiate(wrt(square))]
fn root(square: f64, rule: &mut dyn Stopping) -> f64 {
    let mut x = 1.0;
    loop {
        let step = (x * x - square) / (2.0 * x);
        x -= step;
        if rule.is_converged(step) {
            return x;
        }
    }
}

#[test]
fn a_constant_that_is_asked_may_count_its_calls() {
    let (mut plain, mut differentiated) = (0, 0);
    root(4.0, &mut plain);
    crate::support::assert_same(&[root::grad(4.0, &mut differentiated)], &[0.25]);
    assert_eq!(differentiated, plain);
}
