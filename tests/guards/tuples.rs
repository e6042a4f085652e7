//! A write reaches the right copy through a tuple that holds a `&mut`, or through a `ref mut`.
#![allow(
    unused_mut,
    clippy::toplevel_ref_arg,
    clippy::manual_flatten,
    clippy::match_single_binding
)]

use differentiate::prelude::*;

use crate::assert_refused;

#[differentiate(second_order)]
fn scale_first(values: &mut [f64], by: f64) {
    values[0] *= by;
}

right! {
    a_chosen_tuple_borrows_a_constant: |x| {
        let (mut k, mut l) = (2.0, 3.0);
        let (r, s) = (&mut k, &mut l);
        let (p, c) = if x[0] < 9.0 { (r, x[1]) } else { (s, x[0]) };
        *p *= c;
        k * l
    }
    an_ordered_pair_borrows_a_constant: |x| {
        let (mut k, mut a) = (2.0, x[0]);
        let (r, s) = (&mut k, &mut a);
        let (p, _q) = if x[0] < 9.0 { (r, s) } else { (s, r) };
        *p *= x[1];
        k * a
    }
    a_constant_field_of_a_chosen_tuple: |x| {
        let (mut a, mut b) = (x[0], x[0]);
        let mut t = if x[0] < 9.0 { (&mut a, None) } else { (&mut b, Some(x[0])) };
        t.1 = Some(x[1]);
        *t.0 *= t.1.unwrap();
        a * b
    }
    a_field_of_the_next_item_is_a_copy: |x| {
        let mut v = x.to_vec();
        let mut items = v.iter_mut().zip(x.iter().copied());
        let mut t = items.next().unwrap();
        t.1 *= x[1];
        *t.0 *= t.1;
        v[0] * x[0]
    }
    a_constant_field_of_the_next_item: |x| {
        let mut v = x.to_vec();
        let mut items = v.iter_mut().zip([1.0, 2.0]);
        if let Some(mut t) = items.next() {
            t.1 *= x[1];
            *t.0 *= t.1;
        }
        v[0]
    }
    ref_mut_in_a_closures_parameter: |x| {
        let mut a = x[0];
        let scaled = |ref mut c: f64| { *c *= x[1]; *c };
        scaled(a) * a
    }
    ref_mut_in_a_loops_item: |x| {
        let mut v = x.to_vec();
        let mut s = 0.0;
        for (_, ref mut c) in (0..2).map(|i| (i, v[i])) {
            *c *= x[1];
            s += *c;
        }
        s * v[0]
    }
    ref_mut_beside_a_borrow: |x| {
        let (mut a, mut k) = (x[0], 1.5);
        let (p, ref mut c) = (&mut a, k);
        *c *= 2.0;
        *p *= *c;
        a * k
    }
    a_chosen_constant_is_lent_to_a_call: |x| {
        let (mut k, mut l) = (vec![2.0], vec![x[2]]);
        let (r, s) = (&mut k, &mut l);
        let (p, c) = if x[0] < 9.0 { (r, x[1]) } else { (s, x[0]) };
        scale_first(p, c);
        k[0] * l[0]
    }
    a_chosen_none_stands_for_a_borrow: |x| {
        let (mut a, mut b) = (x[0], x[1]);
        for i in 0..2 {
            let (p, other) = if i == 0 { (&mut a, None) } else { (&mut a, Some(&mut b)) };
            *p *= x[3];
            if let Some(q) = other { *q *= x[2]; }
        }
        a * b
    }
    a_field_of_a_chained_item: |x| {
        let (mut v, mut w) = (x.to_vec(), x.to_vec());
        for mut t in v.iter_mut().zip(x.iter().copied()).chain(w.iter_mut().zip([1.0, 2.0])) {
            t.1 *= x[1];
            *t.0 *= t.1;
        }
        v[0] * x[0] * w[1]
    }
    a_field_of_an_item_that_a_path_wraps: |x| {
        let mut v = x.to_vec();
        for item in v.iter_mut().zip(x.iter().copied()).map(Some) {
            if let Some(mut t) = item {
                t.1 *= x[1];
                *t.0 *= t.1;
            }
        }
        v[0] * x[0]
    }
    ref_mut_of_constant_arguments: |x| {
        let (i, k) = (1, 2.0);
        let next = |ref mut j: usize, ref mut c: f64| { *j += 1; *c *= x[*j]; *c };
        next(i, k) * x[i] * k
    }
    ref_mut_of_a_matched_temporary: |x| {
        let a = x[0];
        let same = |y: f64| y;
        let scaled = match same(a) { ref mut c => { *c *= x[1]; *c } };
        scaled * a
    }
    ref_mut_of_a_place: |x| {
        let mut t = (x[0], x[1]);
        let (ref mut c, d) = t;
        *c *= d;
        t.0
    }
}

#[test]
fn a_chosen_tuple_borrows_a_constant_parameter() {
    #[differentiate(wrt(x))]
    fn scaled(x: f64, k: &mut f64) -> f64 {
        let mut own = x;
        let (p, c) = if x > 0.0 { (k, x) } else { (&mut own, -x) };
        *p *= c;
        *p
    }
    assert_eq!(scaled::grad(-3.0, &mut 2.0), 6.0);
    assert_refused(
        || scaled::grad(3.0, &mut 2.0),
        &["would lose", "chosen here"],
    );
}
