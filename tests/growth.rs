//! Ten times the data takes about ten times the work, in every mode.
//!
//! Each sample carries a tally, whose shadow counts how often one is made, copied or added.
#![allow(
    clippy::iter_count,
    clippy::iter_nth,
    clippy::needless_range_loop,
    reason = "these spellings are what is tested"
)]

use std::cell::Cell;
use std::collections::VecDeque;
use std::ops::Index;

use always_second_order::differentiate;
use differentiate::__private::{Kind, Leaves, Pair, Shadow, Tracked, Visitor};
use differentiate::{Differentiable, NoGradient, Real};

mod support;

thread_local!(static WORK: Cell<usize> = const { Cell::new(0) });

#[derive(Clone, Copy, Debug, PartialEq)]
struct Tally;

impl Leaves for Tally {
    fn visit_leaves(&self, _: &mut impl Visitor) {}
    fn visit_leaves_mut(&mut self, _: &mut impl Visitor) {}
}

impl Differentiable for Tally {
    type Gradient = NoGradient;
    type Shadow<K: Kind> = Counted;

    fn zero_gradient(&self) -> NoGradient {
        NoGradient
    }
    fn add_scaled(&mut self, _: &NoGradient, _: impl Real) {}
    fn write_lane<K: Kind>(_: &NoGradient, _: &mut Counted, _: usize) {}
    fn read_lane<K: Kind>(_: &mut NoGradient, _: &mut Counted, _: usize) {}
}

struct Counted;

impl Clone for Counted {
    fn clone(&self) -> Self {
        Self::zero()
    }
}

impl Tracked for Counted {}

impl Shadow for Counted {
    const INERT: bool = false;

    fn zero() -> Self {
        WORK.set(WORK.get() + 1);
        Counted
    }
    fn accumulate(&mut self, _: Self) {
        Self::zero();
    }
    fn scale(&mut self, _: Pair<f64>) {}
}

#[derive(Clone, Copy, Differentiable)]
struct Sample {
    value: f64,
    tally: Tally,
}

#[differentiate]
fn samples(x: &[f64]) -> Vec<Sample> {
    x.iter()
        .map(|&value| Sample {
            value,
            tally: Tally,
        })
        .collect()
}

#[derive(Differentiable)]
struct Model {
    w: Vec<Sample>,
    spare: Option<Vec<Sample>>,
    gain: f64,
}

#[differentiate]
impl Model {
    fn of(x: &[f64]) -> Model {
        Model {
            w: samples(x),
            spare: Some(samples(x)),
            gain: x[0],
        }
    }

    fn w(&self) -> &[Sample] {
        &self.w
    }

    fn from(&self, start: usize) -> &[Sample] {
        &self.w()[start..]
    }

    fn itself(&self) -> &Model {
        self
    }

    fn spare(&self) -> Option<&[Sample]> {
        self.spare.as_deref()
    }

    fn unless(&self, turn: usize) -> Option<&[Sample]> {
        if turn % 3 == 1 {
            None
        } else {
            Some(&self.w[..])
        }
    }

    fn through_closure(&self, i: usize) -> f64 {
        apply(&|j| self.w[j].value * self.gain, i)
    }

    fn step(&mut self, i: usize) {
        let w = &self.w;
        let spare = self.w.as_slice();
        self.gain = (self.gain * w[i].value).sin() + spare[i].value * self.w()[i].value;
    }
}

#[differentiate]
impl Index<usize> for Model {
    type Output = [Sample];

    fn index(&self, start: usize) -> &[Sample] {
        &self.w[start..]
    }
}

#[derive(Differentiable)]
struct Reader<'a> {
    rest: &'a [Sample],
}

#[differentiate]
impl<'a> Reader<'a> {
    fn at(&self, i: usize) -> f64 {
        self.rest[i].value
    }

    fn advance(&mut self) -> f64 {
        let value = self.rest[0].value;
        self.rest = &self.rest[1..];
        value
    }
}

#[differentiate]
fn apply(g: &impl Fn(usize) -> f64, i: usize) -> f64 {
    g(i)
}

#[differentiate]
fn tail(all: &[Sample], start: usize) -> &[Sample] {
    &all[start..]
}

#[differentiate]
fn at(all: &[Sample], i: usize) -> f64 {
    all[i].value.sin()
}

#[differentiate]
fn at_both(one: &[Sample], other: &[Sample], i: usize) -> f64 {
    one[i].value * other[i].value
}

#[differentiate]
fn at_if_any(all: Option<&[Sample]>, i: usize) -> f64 {
    all.map_or(1.0, |all| all[i].value.cos())
}

#[differentiate]
fn pop(rest: &mut &[Sample]) -> f64 {
    let Some((head, tail)) = rest.split_first() else {
        return 0.0;
    };
    let value = head.value;
    *rest = tail;
    value
}

#[differentiate]
fn by_split(all: &[Sample]) -> f64 {
    match all.split_first() {
        None => 0.0,
        Some((head, tail)) => (head.value + by_split(tail)).sin(),
    }
}

#[differentiate]
fn by_pattern(previous: &Sample, all: &[Sample]) -> f64 {
    match all {
        [] => previous.value,
        [first, tail @ ..] => (previous.value * by_pattern(first, tail)).cos(),
    }
}

/// Each body adds to `s`, with `n` floats in `x`.
macro_rules! linear {
    ($($name:ident: |$x:ident, $n:ident, $s:ident| { $($body:tt)* })*) => {$(
        #[test]
        fn $name() {
            #[differentiate]
            fn f($x: &[f64]) -> f64 {
                let ($n, mut $s) = ($x.len(), 0.0f64);
                $($body)*
                $s / $n as f64
            }

            let x = support::uneven(7);
            let want = support::numeric_gradient(f, &x);
            support::assert_close(&f::grad(&x), &want);
            let forward: Vec<f64> = (0..7).map(|i| f::jvp(&x, &support::axis(7, i)).1).collect();
            support::assert_close(&forward, &want);
            support::assert_within(&f::hvp(&x, &x), &support::numeric_jvp(|x| f::grad(x), &x, &x), 1e-5);

            assert_linear("reverse", |x| drop(f::vjp(x).1(1.0)));
            assert_linear("forward", |x| _ = f::jvp(x, x));
            assert_linear("second order", |x| drop(f::hvp(x, x)));
        }
    )*};
}

fn assert_linear(mode: &str, run: fn(&[f64])) {
    let work = |n| {
        WORK.set(0);
        run(&support::uneven(n));
        WORK.get()
    };
    let (small, large) = (work(30), work(300));
    assert!(
        small >= 30 && large < 12 * small,
        "{mode}: {small}, then {large}"
    );
}

linear! {
    getter: |x, n, s| {
        let model = Model::of(x);
        for i in 0..n { s += model.w()[i].value.sin() * model.from(i)[0].value + model[i][0].value; }
    }
    getter_handed_on: |x, n, s| {
        let model = Model::of(x);
        for i in 0..n {
            let rest: &[Sample] = tail(&model.w, i);
            s += at(model.w(), i) * rest[0].value + model.itself().w()[i].value * model.itself().gain;
        }
    }
    optional_getter: |x, n, s| {
        let model = Model::of(x);
        for i in 0..n {
            if let Some(w) = model.unless(i) { s += w[i].value * model.spare().unwrap()[i].value; }
        }
    }
    getter_of_what_changes: |x, n, s| {
        let mut model = Model::of(x);
        for i in 0..n {
            model.step(i);
            let all = model.w();
            let rest = model.from(i);
            let before = all[i].value;
            s += before * rest[0].value * model.gain;
            model.w[i].value = s.sin();
            s += before;
        }
    }
    closure: |x, n, s| {
        let all = samples(x);
        let all = &all[1..];
        for i in 0..n - 1 {
            let gain = x[i].cos();
            s += apply(&|j| all[j].value * gain, i);
        }
    }
    closure_in_callee: |x, n, s| {
        let model = Model::of(x);
        for i in 0..n { s += model.through_closure(i); }
    }
    closure_over_chosen: |x, n, s| {
        let (a, b) = (samples(x), samples(x));
        let w = if x[0] > 0.0 { &a[..] } else { &b[..] };
        for i in 0..n { s += apply(&|j| w[j].value.sin(), i); }
    }
    cursor: |x, n, s| {
        let all = samples(x);
        let mut rest = &all[..];
        while !rest.is_empty() { s += rest[0].value * at(rest, 0); rest = &rest[1..]; }
        rest = &all;
        while let Some((head, tail)) = rest.split_first() { s += head.value.sin(); rest = tail; }
        rest = &all;
        while let [first, tail @ ..] = rest { s += first.value.cos(); rest = tail; }
    }
    closure_over_cursor: |x, n, s| {
        let all = samples(x);
        let mut rest = &all[..];
        while !rest.is_empty() {
            let len = rest.len().min(2);
            let squares = (0..len).map(|i| rest[i].value * rest[i].value);
            rest = &rest[1..];
            s += squares.sum::<f64>();
        }
    }
    cursor_in_callee: |x, n, s| {
        let all = samples(x);
        let (mut rest, mut reader) = (&all[..], Reader { rest: &all });
        for _ in 0..n { s += pop(&mut rest) * reader.advance(); }
    }
    exclusive_cursor: |x, n, s| {
        let mut all = samples(x);
        let mut rest = &mut all[..];
        while let Some((head, tail)) = std::mem::take(&mut rest).split_first_mut() {
            head.value *= s.cos();
            s += head.value;
            rest = tail;
        }
    }
    swapped_buffers: |x, n, s| {
        let (mut a, mut b) = (samples(x), samples(x));
        let (mut old, mut new) = (&mut a[..], &mut b[..]);
        for i in 1..n { new[i].value *= at(old, i - 1); std::mem::swap(&mut old, &mut new); }
        s += a[n - 1].value * b[n - 1].value;
    }
    chosen: |x, n, s| {
        let (a, b) = (samples(x), samples(x));
        for i in 0..n {
            let w = if i % 2 == 0 { &a } else { &b };
            let v = match i % 3 { 0 => &a[i..], 1 => &b[i..], _ => &a[..] };
            s += w[i].value * v[0].value + at(w, i);
        }
    }
    chosen_exclusively: |x, n, s| {
        let (mut a, mut b) = (samples(x), samples(x));
        for i in 0..n {
            let w = if i % 2 == 0 { &mut a } else { &mut b };
            w[i].value *= x[i];
            s += at(w, i);
        }
    }
    optional: |x, n, s| {
        let all = samples(x);
        for i in 0..n {
            let maybe = if i % 2 == 0 { Some(&all[..]) } else { None };
            s += at_if_any(Some(&all[..]), i) * at_if_any(maybe, i);
        }
    }
    held: |x, n, s| {
        let all = samples(x);
        for i in 0..n {
            let (pair, reader) = ((&all[i..], x[i]), Reader { rest: &all[i..] });
            let whole = Reader { rest: &all };
            s += pair.0[0].value * pair.1 + reader.rest[0].value * whole.at(i);
        }
    }
    two_fields: |x, n, s| {
        let pair = (samples(x), samples(x));
        for i in 0..n { s += at_both(&pair.0, &pair.1, i); }
    }
    ends_of_iterators: |x, n, s| {
        let (mut all, mut model) = (samples(x), Model::of(x));
        for i in 0..n {
            all[i].value += all.iter().last().unwrap().value * all.iter().nth(i).unwrap().value.sin();
            model.gain += model.w.iter().next_back().unwrap().value / model.w.iter().count() as f64;
            s += all[i].value * model.gain + model.w.iter().skip(i).take(2).map(|w| w.value).sum::<f64>();
        }
    }
    deque: |x, n, s| {
        let mut queue = VecDeque::new();
        for sample in samples(x) { queue.push_front(sample); queue.push_back(sample); }
        while let Some(sample) = queue.pop_front() { s = (s + sample.value).sin(); }
    }
    recursion: |x, n, s| {
        let all = samples(x);
        s += by_split(&all) * by_pattern(&all[0], &all[1..]);
    }
}
