//! A reference keeps its target when the variable or the field that it came from is replaced.

use differentiate::prelude::*;

use crate::support;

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

macro_rules! right {
    ($($name:ident: |$x:ident| { $($body:tt)* })*) => {$(
        #[test]
        fn $name() {
            #[differentiate(second_order)]
            fn f($x: &[f64]) -> f64 { $($body)* }

            let x = support::uneven(6);
            let want = support::numeric_gradient(f, &x);
            support::assert_close(&f::grad(&x), &want);
            let forward: Vec<f64> = (0..6).map(|i| f::jvp(&x, &support::axis(6, i)).1).collect();
            support::assert_close(&forward, &want);
            support::assert_within(&f::hvp(&x, &x), &support::numeric_jvp(|x| f::grad(x), &x, &x), 1e-5);
        }
    )*};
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
    raw_name: |x| {
        let y = x[0];
        let r#y = y * x[1];
        y * x[2]
    }
}
