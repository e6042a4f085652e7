//! What a later operand changes, an earlier one has already read, even where only types show the change.

use std::cell::Cell;
use std::ops::AddAssign;

use differentiate::prelude::*;

#[derive(Clone, Copy, Differentiable)]
struct Length(f64);

#[differentiate(second_order)]
impl AddAssign for Length {
    fn add_assign(&mut self, other: Length) {
        self.0 += other.0;
    }
}

#[differentiate(second_order)]
trait Square {
    fn square(&mut self) -> f64;
}

#[differentiate(second_order)]
impl Square for f64 {
    fn square(&mut self) -> f64 {
        *self *= *self;
        *self
    }
}

struct Counter {
    count: usize,
    weight: f64,
}

impl Counter {
    fn new() -> Self {
        Counter {
            count: 0,
            weight: 1.0,
        }
    }

    fn get(&mut self) -> usize {
        self.weight *= 0.5;
        self.count += 1;
        self.count
    }

    fn itself(&mut self) -> &mut Self {
        self
    }

    fn finish(counter: Self) -> usize {
        counter.count
    }
}

macro_rules! halve {
    ($weight:expr) => {{
        $weight *= 0.5;
        $weight
    }};
}

right! {
    constant_that_a_macro_changes: |x| {
        let mut weight = 1.0;
        weight * (x[0] + halve!(weight)) * x[1]
    }
    float_that_its_method_changes: |x| {
        let mut y = x[0];
        y = y + y.square();
        y * (x[1] + y.square())
    }
    slice_that_its_method_advances: |x| {
        let mut rest = &[1.0, 2.0, 3.0][..];
        rest[0] * (x[0] * x[1] * rest.split_off_first().unwrap())
    }
    field_behind_a_returned_borrow: |x| {
        let mut counter = Counter::new();
        let lent = counter.itself();
        let first = lent.weight * (x[0] * x[lent.get()]);
        first + lent.weight * (x[2] * x[3] + halve!(lent.weight))
    }
    index_before_a_borrowed_float: |x| {
        let (mut sums, mut k) = ([0.0; 2], 0);
        sums[k] += &x[{ k += 1; k } + 1];
        sums[0] * x[0] + sums[1]
    }
    index_before_an_iterators_item: |x| {
        let mut sums = [0.0; 7];
        let mut items = x.iter();
        sums[items.len()] += items.next().unwrap();
        sums[6] * x[1] + sums[5]
    }
    index_before_a_writer_named_like_a_reader: |x| {
        let (mut sums, mut counter) = ([Length(0.0); 2], Counter::new());
        sums[counter.count] += Length(x[counter.get()]);
        sums[0].0 * x[0] + sums[1].0
    }
    index_before_a_write_through_a_returned_borrow: |x| {
        let (mut sums, mut counter) = ([Length(0.0); 3], Counter::new());
        let lent = counter.itself();
        sums[lent.get()] += Length(x[lent.get()]);
        sums[1].0 * x[0] + sums[2].0
    }
    index_before_a_write_to_a_cell: |x| {
        let (mut sums, cell) = ([Length(0.0); 2], Cell::new(0));
        sums[cell.get()] += Length(x[cell.replace(1)]);
        sums[0].0 * x[2] + sums[1].0
    }
    index_that_moves_what_the_operand_reads: |x| {
        let key = |counter: Counter| Counter::finish(counter);
        let term = |counter: &Counter| counter.weight * x[0];
        let (mut sums, counter) = ([0.0; 2], Counter::new());
        sums[key(counter)] += term(&counter);
        sums[0] * x[1]
    }
}

mod sources {
    use differentiate::prelude::*;

    #[differentiate(second_order)]
    fn cut<'a>(rest: &mut &'a [f64], count: usize) -> &'a [f64] {
        let (first, others) = rest.split_at(count);
        *rest = others;
        first
    }

    right! {
        a_source_is_made_before_an_adapters_argument: |x| {
            let mut r = x;
            let zipped: f64 = r.iter().zip(cut(&mut r, 1)).map(|(a, b)| a * b.sin()).sum();
            let chained: f64 = r.iter().chain(cut(&mut r, 1)).map(|a| a * a).sum();
            let skipped: f64 = r.windows(2).skip({ r = &r[1..]; 1 }).map(|w| w[0] * w[1]).sum();
            let paired: f64 = std::iter::zip(r, cut(&mut r, 1)).map(|(a, b)| a * b.cos()).sum();
            zipped * chained + skipped * paired
        }
        a_source_is_made_before_a_consumers_argument: |x| {
            let mut r = x;
            r.iter().fold(cut(&mut r, 2)[1], |all, v| all.sin() + v) * r[0]
        }
        a_constant_source_is_too: |x| {
            let mut r: &[f64] = &[1.0, 2.0, 3.0];
            r.iter().zip({ r = &r[1..]; x }).map(|(a, b)| a * b * b).sum::<f64>() * r[0]
        }
    }
}
