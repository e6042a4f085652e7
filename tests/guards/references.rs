//! A reference keeps its target when the variable or the field that it came from is replaced.

use differentiate::prelude::*;

use crate::assert_refused;

#[derive(Differentiable)]
struct Table {
    values: Vec<f64>,
}

#[derive(Differentiable)]
struct Reader<'a> {
    table: &'a Table,
    rest: &'a [f64],
}

#[differentiate(second_order)]
impl Table {
    fn all(&self) -> &[f64] {
        &self.values
    }
}

#[differentiate(second_order)]
trait Tail {
    fn all(&mut self) -> &[f64];
}

#[differentiate(second_order)]
impl Tail for Table {
    fn all(&mut self) -> &[f64] {
        &self.values[1..]
    }
}

#[differentiate(second_order)]
impl<'a> Reader<'a> {
    fn open(&mut self, table: &'a Table) {
        self.table = table;
        self.rest = &self.rest[2..];
    }
}

#[derive(Differentiable)]
struct Rest<'a>(&'a [f64]);

#[differentiate(second_order)]
impl<'a> Rest<'a> {
    fn reset(&mut self, to: &'a [f64]) {
        self.0 = to;
    }

    fn header(&mut self) -> usize {
        self.0 = &self.0[1..];
        2
    }
}

#[differentiate(second_order)]
fn header(rest: &mut &[f64]) -> usize {
    *rest = &rest[1..];
    2
}

#[differentiate(second_order)]
fn apply(g: impl Fn(f64) -> f64, y: f64) -> f64 {
    g(y)
}

#[differentiate(second_order)]
fn head(all: &[f64], len: usize) -> &[f64] {
    &all[..len]
}

#[differentiate(second_order)]
trait Listed {
    fn all(&self) -> &[f64];
}

#[differentiate(second_order)]
impl Listed for &Table {
    fn all(&self) -> &[f64] {
        &self.values[1..]
    }
}

#[differentiate(second_order)]
trait Cursor {
    fn advance(&mut self);
}

#[differentiate(second_order)]
impl Cursor for &[f64] {
    fn advance(&mut self) {
        *self = &self[1..];
    }
}

right! {
    getter_through_a_replaced_field: |x| {
        let (p, q) = (Table { values: x.to_vec() }, Table { values: x[2..].to_vec() });
        let mut reader = Reader { table: &p, rest: x };
        let all = reader.table.all();
        let first = head(reader.rest, 2);
        reader.open(&q);
        all[0] * all[1] * reader.table.values[0] + first[0] * first[1] * reader.rest[0]
    }
    closure_over_a_cursor: |x| {
        let mut rest = x;
        let weight = |i: usize| rest[i];
        let mut s = 0.0;
        for i in 0..2 {
            s += weight(i) * rest[0];
            rest = &rest[2..];
        }
        s
    }
    lazy_map_over_a_cursor: |x| {
        let (mut rest, mut s) = (x, 0.0);
        while rest.len() >= 4 {
            let squares = (0..2).map(|i| rest[i] * rest[i]);
            rest = &rest[2..];
            s += squares.sum::<f64>();
        }
        s
    }
    closure_over_a_reference_of_unknown_type: |x| {
        let (p, q) = (Table { values: x.to_vec() }, Table { values: x[2..].to_vec() });
        let mut current = p.all();
        let scaled = |v: f64| v * current[0];
        current = q.all();
        scaled(x[3]) + current[1]
    }
    closure_over_a_swapped_reference: |x| {
        let (p, q) = (Table { values: x.to_vec() }, Table { values: x[2..].to_vec() });
        let mut current = p.all();
        let mut next = q.all();
        let at = |i: usize| current[i];
        std::mem::swap(&mut current, &mut next);
        at(0) * current[1]
    }
    closure_called_before_its_reference_is_replaced: |x| {
        let (p, q) = (Table { values: x.to_vec() }, Table { values: x[2..].to_vec() });
        let (mut current, mut s) = (p.all(), 0.0);
        let at = |i: usize| current[i];
        for i in 0..2 {
            s += at(i) * current[1];
            current = q.all();
        }
        s
    }
    closure_called_after_a_loop_with_a_break: |x| {
        let (p, q) = (Table { values: x.to_vec() }, Table { values: x[2..].to_vec() });
        let mut current = p.all();
        let at = |i: usize| current[i];
        for i in 0..2 {
            current = q.all();
            if i == 1 {
                break;
            }
        }
        at(0) * current[1]
    }
    closure_not_called_after_a_write_that_leaves: |x| {
        let mut table = Table { values: x.to_vec() };
        let at = |i: usize| table.values[i];
        let mut s = 0.0;
        for i in 0..3 {
            s += at(i) * Table::all(&table)[1];
            if i == 1 {
                table.values = vec![s, x[0]];
                break;
            }
        }
        s * table.values[0]
    }
    closure_that_uses_up_a_variable: |x| {
        let mut v = vec![x[0], x[1]];
        let total = || v.into_iter().sum::<f64>();
        v = vec![x[2], x[3]];
        total() * x[4] + v[0] * x[5]
    }
    closure_that_only_borrows: |x| {
        let mut v = vec![x[0], x[1]];
        let at = |i: usize| v[i];
        let s = at(0) * v[1];
        v = vec![s, x[2]];
        v[0] * v[1]
    }
    trait_that_repoints_a_reference: |x| {
        let mut rest = x;
        let first = &rest[..2];
        rest.advance();
        first[0] * rest[1]
    }
    trait_method_named_like_a_getter: |x| {
        let table = Table { values: x.to_vec() };
        let once = &table;
        let twice = &once;
        twice.all()[0] * once.all()[3]
    }
    mutating_trait_method_named_like_a_getter: |x| {
        let mut table = Table { values: x.to_vec() };
        let owned = table.all()[0];
        let lent = &mut table;
        owned * lent.all()[0]
    }
    closure_over_what_a_struct_assigns: |x| {
        let mut rest = x;
        let at = |i: usize| rest[i];
        Rest(rest) = Rest(&x[2..]);
        at(0) * rest[1]
    }
    operand_and_condition_before_a_struct_assigns: |x| {
        #[derive(Differentiable)]
        struct Two { a: f64, b: f64 }
        let (mut a, mut b) = (x[0], x[1]);
        let s = a * b * { Two { a, b } = Two { a: x[2], b: x[3] }; b } * a;
        let is_set = { Two { a, b } = Two { a: x[4], b: x[5] }; true };
        if is_set { s * a * b } else { s }
    }
    closure_over_what_a_macro_replaces: |x| {
        let mut weights: &[f64] = &[1.0, 2.0];
        let scaled = |y: f64| y * weights[0];
        macro_rules! advance { () => { weights = &weights[1..] } }
        advance!();
        scaled(x[0]) * weights[0]
    }
    closure_before_an_argument_that_changes_its_captures: |x| {
        let (mut y, mut rest) = (x[0], x);
        let copied = apply(move |t| t * y, { y = x[1]; x[2] });
        let borrowed = apply(|t| t * rest[0], x[header(&mut rest)]);
        let lazy: f64 = (0..3).map(|i| rest[i] * rest[i]).take(header(&mut rest)).sum();
        copied * y + borrowed + lazy
    }
    receiver_before_an_argument_that_replaces_it: |x| {
        let mut rest = x;
        let (front, back) = rest.split_at(header(&mut rest));
        let cut = &rest[..header(&mut rest)];
        let mut s = front[0] * back[0] + cut[0] * rest[0];
        for chunk in rest.chunks(header(&mut rest)) {
            s += chunk[0] * chunk[1];
        }
        s
    }
    slice_after_a_position_that_replaces_it: |x| {
        let mut rest = x;
        let mut held = Rest(x);
        rest[header(&mut rest)] * held.0[held.header()]
    }
    argument_that_lies_in_what_the_callee_replaces: |x| {
        let mut rest = Rest(x);
        rest.reset(&rest.0[1..]);
        rest.0[0] * rest.0[1]
    }
    closure_that_writes_beside_a_field_that_is_read: |x| {
        #[derive(Differentiable)]
        struct Log { entries: Vec<f64>, gain: f64 }
        let mut log = Log { entries: Vec::new(), gain: x[0] };
        let mut add = |y: f64| log.entries.push(y);
        add(x[1]);
        let Log { gain, .. } = log;
        add(gain * x[2]);
        log.entries[0] * log.entries[1]
    }
    raw_name: |x| {
        let y = x[0];
        let r#y = y * x[1];
        y * x[2]
    }
}

#[test]
fn a_constant_changes_through_a_field_of_a_parameter() {
    struct State {
        at: usize,
        gain: f64,
    }

    struct Context<'a> {
        state: &'a mut State,
    }

    #[differentiate(wrt(x))]
    fn product(x: &[f64], context: Context<'_>) -> f64 {
        let first = x[context.state.at];
        context.state.at += 1;
        context.state.gain * {
            context.state.gain = 0.0;
            first * x[context.state.at]
        }
    }
    let state = &mut State { at: 0, gain: 2.0 };
    assert_eq!(product::grad(&[3.0, 5.0], Context { state }), [10.0, 6.0]);
}

#[test]
fn a_reference_that_only_its_type_shows_is_pointed_elsewhere_while_in_use() {
    #[derive(Differentiable)]
    struct Node {
        values: Vec<f64>,
        next: Option<Box<Node>>,
    }

    #[differentiate]
    trait Step {
        fn step(&mut self);
    }

    #[differentiate]
    impl Step for &Node {
        fn step(&mut self) {
            if let Some(next) = &self.next {
                *self = &**next;
            }
        }
    }

    #[differentiate]
    fn start(list: &Node) -> &Node {
        list
    }

    #[differentiate]
    fn by_a_method(x: &[f64]) -> f64 {
        let last = Node {
            values: x[2..].to_vec(),
            next: None,
        };
        let list = Node {
            values: x.to_vec(),
            next: Some(Box::new(last)),
        };
        let mut node = start(&list);
        let values = &node.values;
        node.step();
        values[0] * node.values[1]
    }

    #[differentiate]
    fn by_an_argument(x: &[f64]) -> f64 {
        let mut rest = Rest(x);
        let (front, back) = rest.0.split_at(rest.header());
        front[0] * back[0]
    }

    #[differentiate]
    fn by_an_index(x: &[f64]) -> f64 {
        let (old, new) = (x.to_vec(), x[2..].to_vec());
        let mut current = &old;
        current[{
            current = &new;
            0
        }] * current[1]
    }
    let (x, expected) = ([1.0, 2.0, 3.0, 4.0], ["pointed elsewhere", "with `let`"]);
    assert_refused(|| by_a_method::grad(&x), &expected);
    assert_refused(|| by_an_argument::grad(&x), &expected);
    assert_refused(|| by_an_index::grad(&x), &expected);
}

#[test]
fn a_function_that_returns_a_place_changes_floats_through_a_call() {
    #[derive(Differentiable)]
    struct Ring {
        slots: Vec<f64>,
        at: usize,
    }

    #[differentiate]
    impl Ring {
        fn turn(&mut self, scales: bool) -> usize {
            if scales {
                self.slots[0] *= 2.0;
            }
            self.at += 1;
            self.at
        }

        fn next_mut(&mut self, scales: bool) -> &mut f64 {
            let at = self.turn(scales);
            &mut self.slots[at]
        }
    }

    #[differentiate]
    fn cube(x: f64, scales: bool) -> f64 {
        let mut ring = Ring {
            slots: vec![x, x],
            at: 0,
        };
        *ring.next_mut(scales) *= x;
        ring.slots[0] * ring.slots[1]
    }
    assert_eq!(cube::grad(3.0, false), 27.0);
    assert_refused(|| cube::grad(3.0, true), &["changes no floats"]);
    assert_refused(|| cube::jvp(3.0, true, 1.0), &["changes no floats"]);
}
