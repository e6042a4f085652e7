//! The passes that follow `tidy`, each as text in and text out.

use crate::ir::Program;
use crate::ir::parse::{assert_becomes, parse};
use crate::tidy::{Branches, clean};
use crate::{lanes, reverse, tangent};

fn tidied(pass: fn(&mut Program)) -> impl FnOnce(&mut Program) {
    move |program| {
        program.run("the test's pass", pass);
        clean(program, Branches::Keep);
    }
}

const SINE_TIMES_INPUT: &str = "x: f64 input #0
    a: f64 = Read x
    b: f64 = Rule(sin) a
    c: f64 = Multiply a b
    result c";

#[test]
fn the_backward_sweep_has_the_product_rule() {
    assert_becomes(
        tidied(reverse::add_backward_sweep),
        SINE_TIMES_INPUT,
        "m0: f64 input #0
        m1: f64 gradient #0
        v0: f64 = Read m0
        v1: f64 = Rule(sin) v0
        v2: f64 = Partial(sin,0) v0 `f64::NAN`:f64
        v3: f64 = Multiply v0 v1
        v4: f64 = Chain v0 v2
        v5: f64 = Add v1 v4
        add m1 <- v5
        result v3",
    );
}

#[test]
fn a_gradient_receives_the_tangent_of_what_it_did() {
    assert_becomes(
        tidied(tangent::push_forward),
        "x: f64 input #0
        dx: f64 gradient #0
        a: f64 = Read x
        b: f64 = Multiply a a
        add dx <- b
        result a",
        "m0: f64 input #0
        m1: f64 direction #0
        m2: f64 gradient #0
        v0: f64 = Read m0
        v1: f64 = Read m1
        v2: f64 = Chain v1 v0
        v3: f64 = Chain v0 v1
        v4: f64 = Add v2 v3
        add m2 <- v4
        result v0",
    );
}

#[test]
fn a_sum_runs_in_lanes_and_keeps_a_remainder() {
    assert_becomes(
        tidied(lanes::vectorise),
        "x: f64 input #0[]
        sum: f64 cell
        declare sum
        loop i 9 {
            a: f64 = Read x i
            add sum <- a
        }
        total: f64 = Read sum
        result total",
        "m0: f64 cell
        m1: f64x4 cell
        m2: f64 input #0[]
        declare m0
        declare m1
        loop v0 2 {
            v1: usize = Multiply v0 4
            v2: f64x4 = Read m2 v1
            add m1 <- v2
        }
        v3: f64x4 = Read m1
        v4: f64 = Total v3
        set m0 <- v4
        loop v5 1 {
            v6: usize = Add v5 8
            v7: f64 = Read m2 v6
            add m0 <- v7
        }
        v8: f64 = Read m0
        result v8",
    );
}

#[test]
fn a_recurrence_gets_no_lanes() {
    let recurrence = "x: f64 input #0[]
        state: f64 cell
        declare state
        loop i 99 {
            a: f64 = Read x i
            old: f64 = Read state
            new: f64 = Multiply old a
            set state <- new
        }
        last: f64 = Read state
        result last";
    let mut program = parse(recurrence);
    lanes::vectorise(&mut program);
    assert!(!program.to_string().contains("f64x"), "{program}");
}
