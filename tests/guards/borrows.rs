//! A write through a `&mut` reaches its own target and no other, however little the text shows of it.

use differentiate::prelude::*;

use crate::assert_refused;

#[derive(Clone, Copy, Differentiable)]
struct Two {
    a: f64,
    b: f64,
}

#[differentiate(second_order)]
impl Two {
    fn get(&mut self, y: f64) -> f64 {
        self.a += y;
        self.a
    }
}

#[differentiate(second_order)]
impl std::ops::AddAssign for Two {
    fn add_assign(&mut self, other: Two) {
        self.a += other.a;
        self.b += other.b;
    }
}

#[derive(Differentiable)]
struct Simulation {
    state: Vec<f64>,
    history: Vec<f64>,
    steps: usize,
}

#[differentiate(second_order)]
impl Simulation {
    fn run(&mut self) {
        square_each(&mut self.state, |y| {
            self.history.push(y);
            self.steps += 1;
        });
    }
}

#[differentiate(second_order)]
fn square_each(state: &mut [f64], mut report: impl FnMut(f64)) {
    for y in state {
        *y *= *y;
        report(*y);
    }
}

#[differentiate(second_order)]
fn both(mut first: impl FnMut(f64), mut second: impl FnMut(f64), y: f64) {
    first(y);
    second(y);
}

#[differentiate(second_order)]
fn visit(two: &mut Two, visitor: impl Fn(&mut Two)) {
    visitor(two);
}

#[differentiate(second_order)]
fn scale(target: &mut f64, by: f64) {
    *target *= by;
}

right! {
    closure_that_writes_beside_an_argument: |x| {
        let mut simulation = Simulation { state: x.to_vec(), history: Vec::new(), steps: 0 };
        simulation.run();
        simulation.state[0] * simulation.history[1]
    }
    closures_that_write_different_fields: |x| {
        let mut two = Two { a: x[0], b: x[1] };
        for y in x {
            both(|y| two.a *= y, |y| two.b += y, *y);
        }
        two.a * two.b
    }
    choice_of_a_named_borrow_of_a_constant: |x| {
        let (mut a, mut b, mut c) = (1.0, x[0], 2.0);
        let named = &mut a;
        let chosen = if x.len() < 2 { &mut c } else if x.len() < 9 { named } else { &mut b };
        scale(chosen, x[1]);
        a * b * c
    }
    choice_of_an_optional_borrow_of_a_constant: |x| {
        let (mut a, mut b) = (1.0, x[0]);
        let given = if x.is_empty() { None } else { Some(&mut a) };
        *given.unwrap_or(&mut b) += x[1];
        a * b
    }
    choice_that_a_closure_writes_through: |x| {
        let (mut a, mut b) = (vec![1.0], vec![x[0]]);
        let chosen = if x.len() > 1 { a.as_mut_slice() } else { b.as_mut_slice() };
        both(|y| chosen[0] *= y, |_| {}, x[1]);
        a[0] * b[0]
    }
    old_value_of_a_part_of_a_closures_parameter: |x| {
        let mut two = Two { a: x[0], b: x[1] };
        visit(&mut two, |Two { a, b }| {
            let old = *a;
            *a = *b * *b;
            scale(b, old);
        });
        visit(&mut two, |whole| {
            let old = whole.a;
            let renamed = whole;
            renamed.a = renamed.b;
            renamed.b = old * old;
        });
        two.a * two.b
    }
    operand_before_a_writer_that_is_named_like_a_reader: |x| {
        let mut two = Two { a: x[0], b: x[1] };
        two.a * two.get(x[2])
    }
    operand_before_a_pattern_that_looks_into_a_borrow: |x| {
        let mut held = (x[0], Some(x[1]));
        let lent = &mut held;
        lent.0 * match lent {
            (a, Some(b)) => { *a *= *b; *a }
            (_, None) => 0.0,
        }
    }
    number_whose_operand_changes_its_index: |x| {
        let (mut twos, mut i) = ([Two { a: x[0], b: x[1] }; 2], 0);
        twos[i].a *= { i += 1; x[2] };
        twos[0].a * twos[i].a.sin()
    }
    macro_over_a_variable_that_is_still_constant: |x| {
        let mut total = 1.0;
        macro_rules! twice { () => { total * 2.0 } }
        let start = twice!();
        total += x[0];
        start * total * total
    }
}

#[test]
fn a_branch_chooses_a_parameter_outside_wrt() {
    #[differentiate(wrt(x))]
    fn square(x: f64, scratch: Option<&mut Vec<f64>>) -> f64 {
        let mut own = vec![x];
        let buffer = match scratch {
            Some(given) => given,
            None => &mut own,
        };
        buffer.push(x * x);
        buffer[buffer.len() - 1]
    }
    assert_eq!(square::grad(3.0, None), 6.0);
    let expected = ["would lose the derivative", "`wrt(..)`"];
    assert_refused(|| square::grad(3.0, Some(&mut Vec::new())), &expected);
}

#[test]
fn the_operand_of_an_overloaded_assignment_changes_its_index() {
    #[differentiate]
    fn added(x: f64, step: usize) -> f64 {
        let (mut twos, mut i) = ([Two { a: x, b: x }; 2], 0);
        twos[i] += {
            i += step;
            Two { a: x, b: x }
        };
        twos[0].a * twos[i].b
    }
    assert_eq!(added::grad(3.0, 0), 24.0);
    assert_refused(|| added::grad(3.0, 1), &["an index", "with `let`"]);
}
