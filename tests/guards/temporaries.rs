//! A temporary is a copy: writing it leaves its source alone, and writing its source leaves it alone.
#![allow(
    clippy::let_and_return,
    clippy::match_single_binding,
    clippy::needless_option_take,
    reason = "the odd ways of writing are what is tested"
)]

use differentiate::prelude::*;

#[derive(Clone, Copy, Differentiable)]
struct Two(f64, f64);

#[differentiate(second_order)]
impl Two {
    fn double(&mut self) -> f64 {
        self.0 *= 2.0;
        self.0
    }
}

#[differentiate(second_order)]
fn next(rest: &mut &[f64]) -> f64 {
    let first = rest[0];
    *rest = &rest[1..];
    first
}

right! {
    borrow_that_a_callee_advances: |x| {
        next(&mut &x[1..]) * x[1] * x[2]
    }
    option_that_is_emptied: |x| {
        let y = x[0] * x[1];
        Some(y).take().unwrap() * y
    }
    borrow_of_what_is_unwrapped: |x| {
        let (mut held, mut v, mut s) = (Some([x[0], x[1]]), x.to_vec(), 0.0);
        for e in held.unwrap().iter() {
            held = Some([x[2], x[3]]);
            s += e * e;
        }
        let pair: &[f64; 2] = &v[..2].try_into().unwrap();
        v[0] = x[4];
        s * held.unwrap()[0] + pair[0] * v[0]
    }
    tuple_that_a_pattern_writes: |x| {
        let (a, b) = (x[0] * 1.5, x[1]);
        let s = match (a, b) { (ref mut p, q) => { *p *= q; *p } };
        s * a
    }
    option_that_a_pattern_writes: |x| {
        let (y, mut s) = (x[0] * x[1], 0.0);
        if let Some(ref mut z) = Some(y) { *z *= 2.0; s = *z; }
        s * y
    }
    field_of_a_tuple: |x| {
        let (a, b) = (x[0] * 1.5, x[1]);
        let r = &mut (a, b).0;
        *r *= b;
        *r * a
    }
    value_of_a_block_or_a_closure: |x| {
        let mut two = Two(x[0], x[1]);
        two.1 *= x[2];
        let now = || two;
        let s = { two }.double() * now().double();
        s * two.0 * two.1
    }
    float_beside_a_borrow_in_an_option: |x| {
        let (mut a, mut y) = (x[0], x[1]);
        let mut held = Some((&mut a, y));
        y = x[2];
        if let Some((r, z)) = &mut held { *z *= 3.0; **r *= *z; }
        a * y
    }
    float_beside_a_borrow_in_a_match: |x| {
        let (mut a, mut y) = (x[0], x[1]);
        match (&mut a, y) { both => { y = x[2]; *both.0 *= both.1; } }
        a * y
    }
    float_beside_a_borrow_that_branches_choose: |x| {
        let (mut a, mut b, mut y) = (x[0], x[1], x[5]);
        for i in 0..4 {
            let mut both = if i % 2 == 0 { (&mut a, y * x[i] + 1.0) } else if i == 1 { (&mut b, 2.0) } else { (&mut b, y * y) };
            y *= x[i];
            both.1 += x[4];
            *both.0 *= both.1;
        }
        a * b * y
    }
    float_beside_a_borrow_that_an_arm_names: |x| {
        let (mut a, mut b, y) = (x[0], x[2], x[1] * x[3]);
        let held = if x[1] != 0.0 { let inner = Some((&mut a, y)); inner } else { Some((&mut b, y)) };
        if let Some((r, z)) = held { *r *= z; }
        a * b
    }
    float_beside_a_borrow_that_an_iterator_yields: |x| {
        let (mut v, mut w) = (x[..2].to_vec(), x[2..].to_vec());
        let first = v.iter_mut().zip(w.iter().copied()).next();
        w[0] = x[4];
        if let Some((r, z)) = first { *r *= z; }
        v[0] * w[0]
    }
    float_beside_a_borrow_that_leaves_a_loop: |x| {
        let (mut a, mut b, mut i) = (x[0], x[1], 0);
        let both = loop {
            i += 1;
            let both = if i % 2 == 0 { (&mut a, x[i]) } else { (&mut b, x[i] * x[5]) };
            *both.0 += both.1;
            if i == 3 { break both; }
        };
        *both.0 *= both.1;
        a * b
    }
}
