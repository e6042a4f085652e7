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

#[derive(Differentiable)]
struct Cursor {
    at: usize,
    y: f64,
}

#[differentiate(second_order)]
impl Cursor {
    fn index(&self) -> usize {
        self.at
    }

    fn advance(&mut self) -> usize {
        self.at += 2;
        self.y *= self.y;
        self.at
    }

    fn step(&mut self) -> Two {
        self.at += 1;
        Two {
            a: self.y,
            b: self.y,
        }
    }
}

#[derive(Differentiable)]
struct Held {
    maybe: Option<f64>,
    pair: [f64; 2],
    turns: usize,
}

#[differentiate(second_order)]
fn visit_held(held: &mut Held, visitor: impl Fn(&mut Held)) {
    visitor(held);
}

#[differentiate(second_order)]
fn hand_over(owned: (Vec<f64>, f64), taker: impl Fn((Vec<f64>, f64)) -> f64) -> f64 {
    taker(owned)
}

#[differentiate(second_order)]
fn next_of<'a>(items: &'a [f64], at: &mut usize) -> &'a f64 {
    *at += 1;
    &items[*at]
}

fn is_long(items: Vec<f64>) -> bool {
    items.len() > 1
}

fn is_first(turns: &mut usize) -> bool {
    *turns += 1;
    *turns == 1
}

right! {
    overloaded_assignment_whose_operand_changes_its_index: |x| {
        let (mut twos, mut i) = ([Two { a: x[0], b: x[1] }; 3], 0);
        let mut cursor = Cursor { at: 0, y: x[2] };
        twos[cursor.index()] += cursor.step();
        twos[i] += { i += 1; Two { a: x[3], b: x[4] } };
        twos[0].a * twos[i].b.sin()
    }
    overloaded_assignment_whose_index_changes_its_operand: |x| {
        let (mut twos, mut cursor) = ([Two { a: x[0], b: x[1] }; 3], Cursor { at: 0, y: x[2] });
        twos[cursor.advance()] += Two { a: cursor.y, b: cursor.y };
        twos[0].a * twos[2].b.sin()
    }
    borrowed_operand_that_changes_its_index: |x| {
        let (mut v, mut i) = (x.to_vec(), 0);
        v[i] += &{ i += 1; x[3] };
        v[i] *= next_of(x, &mut i);
        v[0] * v[i].sin()
    }
    range_whose_end_changes_its_start: |x| {
        let (mut v, mut cursor) = (x.to_vec(), Cursor { at: 0, y: x[2] });
        v.copy_within(cursor.at..cursor.advance(), 1);
        let taken = x.get(cursor.at..cursor.advance()).unwrap();
        v[1] * v[2].sin() * taken.iter().sum::<f64>() * cursor.y
    }
    copies_out_of_a_closures_parameter: |x| {
        let mut held = Held { maybe: Some(x[0]), pair: [x[1], x[2]], turns: 0 };
        visit_held(&mut held, |Held { maybe, pair, .. }| {
            let (old, &[p, q]) = (maybe.unwrap(), &*pair);
            *maybe = Some(p * q);
            pair[0] = old * q;
            pair[1] = p.sin();
        });
        held.maybe.unwrap() * held.pair[0].sin() * held.pair[1]
    }
    parts_of_a_closures_parameter_in_conditions: |x| {
        let mut held = Held { maybe: None, pair: [x[1], x[2]], turns: 0 };
        visit_held(&mut held, |Held { pair, turns, .. }| {
            if is_first(turns) {
                pair[0] *= pair[1];
            }
        });
        hand_over((x.to_vec(), held.pair[0]), |(items, y)| if is_long(items) { y * y } else { y })
    }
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
fn a_chosen_parameter_outside_wrt_may_be_read_but_not_written() {
    #[differentiate]
    fn times(items: &[f64], y: f64) -> f64 {
        items[0] * y
    }
    #[differentiate]
    fn peek(items: &mut [f64], y: f64) -> f64 {
        items[0] * y
    }
    #[differentiate]
    fn put(items: &mut [f64], y: f64) {
        items[0] *= y;
    }
    #[differentiate]
    fn front_mut(items: &mut [f64]) -> &mut f64 {
        &mut items[0]
    }
    #[differentiate]
    fn lend(x: f64, writer: impl Fn(&mut f64)) -> f64 {
        let (mut constant, mut own) = (2.0, x);
        writer(if x > 0.0 { &mut constant } else { &mut own });
        constant * own
    }
    #[differentiate(wrt(x))]
    fn used(x: f64, scratch: Option<&mut Vec<f64>>, how: usize) -> f64 {
        let (mut own, mut spare) = (vec![x], vec![x]);
        let buffer = match scratch {
            Some(given) => given,
            None => &mut own,
        };
        let buffer = if x < 0.0 { &mut spare } else { buffer };
        match how {
            1 => put(buffer, x),
            2 => *front_mut(buffer) *= x,
            _ => {}
        }
        times(buffer, x) + peek(buffer, x) + lend(x, |y| *y *= x)
    }
    let forward = |how| used::jvp(3.0, Some(&mut vec![2.0]), how, 1.0).1;
    let reverse = |how| used::grad(3.0, Some(&mut vec![2.0]), how);
    assert_eq!((forward(0), reverse(0)), (16.0, 16.0));
    for how in [1, 2] {
        assert_refused(|| forward(how), &["would lose the derivative"]);
        assert_refused(|| reverse(how), &["would lose the derivative"]);
    }
}

#[test]
fn a_generic_float_is_assigned_as_an_overloaded_one() {
    #[derive(Clone, Copy, Differentiable)]
    struct Boxed<T> {
        y: T,
    }
    #[differentiate]
    fn added<T: num_traits::Float + std::ops::AddAssign + Differentiable>(x: T) -> T {
        let (mut items, mut i) = ([Boxed { y: x }; 2], 0);
        items[i].y += {
            i += 1;
            x
        };
        items[0].y * items[0].y + items[i].y
    }
    assert_eq!(added::grad(3.0_f64), 25.0);
}

#[test]
fn the_operand_of_an_overloaded_assignment_changes_an_accessors_index() {
    #[differentiate]
    fn at_mut(twos: &mut [Two], i: usize) -> &mut Two {
        &mut twos[i]
    }
    #[differentiate]
    fn added(x: f64, step: usize) -> f64 {
        let (mut twos, mut i) = ([Two { a: x, b: x }; 2], 0);
        *at_mut(&mut twos, i) += {
            i += step;
            Two { a: x, b: x }
        };
        twos[0].a * twos[i].b
    }
    assert_eq!(added::grad(3.0, 0), 24.0);
    assert_refused(|| added::grad(3.0, 1), &["an index", "with `let`"]);
}
