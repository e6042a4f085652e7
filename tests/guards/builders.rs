//! Each method of a chain acts on what the one before it returned.

#![allow(const_item_mutation, reason = "a chain may start from a `const`")]

use differentiate::prelude::*;

#[derive(Clone, Copy, Differentiable)]
struct Beam {
    length: f64,
    load: f64,
    supports: usize,
}

const USUAL: Beam = Beam {
    length: 1.0,
    load: 2.0,
    supports: 1,
};
const PAIR: (Beam, [Beam; 1]) = (USUAL, [USUAL]);

#[differentiate(second_order)]
impl Beam {
    const LIGHT: Beam = Beam { load: 0.5, ..USUAL };

    fn with_length(&mut self, length: f64) -> &mut Self {
        self.length = length;
        self
    }
    fn with_supports(&mut self, supports: usize) -> &mut Self {
        self.supports = supports;
        self
    }
    fn moment(&self, at: f64) -> f64 {
        at * self.load * self.length / self.supports as f64
    }
}

struct Guarded(Beam);

impl std::ops::Deref for Guarded {
    type Target = Beam;
    fn deref(&self) -> &Beam {
        &self.0
    }
}

impl std::ops::DerefMut for Guarded {
    fn deref_mut(&mut self) -> &mut Beam {
        &mut self.0
    }
}

#[differentiate(second_order)]
impl Guarded {
    fn moment(&self, at: f64) -> f64 {
        -at
    }
}

#[differentiate(second_order)]
trait Weighed {
    fn weight(&self) -> f64;
}

#[differentiate(second_order)]
impl Weighed for Beam {
    fn weight(&self) -> f64 {
        self.length * self.load
    }
}

#[differentiate(second_order)]
impl Weighed for Box<Beam> {
    fn weight(&self) -> f64 {
        7.0 * self.length
    }
}

#[differentiate(second_order)]
fn stretched(beam: &mut Beam, by: f64) -> f64 {
    beam.with_length(beam.length * by)
        .with_supports(2)
        .moment(by)
}

struct Plan {
    steps: i32,
    is_odd: bool,
}

#[differentiate(second_order)]
impl Plan {
    fn with_steps(&mut self, steps: i32) -> &mut Self {
        self.steps = steps;
        self
    }
    fn made_odd(&mut self) -> &mut Self {
        self.is_odd = true;
        self
    }
    fn run(&self, v: f64) -> f64 {
        v.powi(self.steps + i32::from(self.is_odd))
    }
}

#[differentiate(second_order, wrt(v))]
fn planned(plan: &mut Plan, beam: &mut Beam, v: f64) -> f64 {
    plan.with_steps(2).made_odd().run(v) * beam.with_supports(2).moment(v)
}

right! {
    of_constants: |x| {
        let mut plan = Plan { steps: 1, is_odd: false };
        let mut beam = USUAL;
        plan.with_steps(3).run(x[0]) * planned(&mut plan, &mut beam, x[1])
    }
    in_a_loop_and_a_closure: |x| {
        let mut beams = vec![USUAL; 2];
        let total: f64 = x.iter().enumerate().map(|(i, v)| beams[i % 2].with_supports(i + 1).with_length(*v).moment(*v)).sum();
        total * beams.iter_mut().map(|beam| beam.with_supports(2).moment(x[0])).sum::<f64>()
    }
    from_a_constant: |x| { USUAL.with_supports(4).moment(x[0]) * USUAL.with_length(x[1]).with_supports(2).moment(x[2]) }
    from_a_part_of_a_constant: |x| {
        PAIR.0.with_supports(4).moment(x[0]) * PAIR.1[0].with_length(x[1]).moment(x[2]) * Beam::LIGHT.with_length(x[3]).moment(1.0)
    }
    through_a_wrapper: |x| {
        let mut guarded = Guarded(USUAL);
        guarded.with_supports(4).moment(x[0] * x[1]) * guarded.moment(2.0)
    }
    through_a_box: |x| {
        let mut boxed = Box::new(USUAL);
        boxed.with_length(x[0] * x[1]).weight() * boxed.length
    }
    through_a_reference: |x| {
        let mut beam = USUAL;
        beam.with_length(x[0]).with_supports(3);
        stretched(&mut beam, x[1]) * beam.length
    }
}
