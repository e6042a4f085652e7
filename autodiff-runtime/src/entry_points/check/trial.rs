//! One run of the function under check, seen as flat lists of floats.

use crate::entry_points::Matrix;
use crate::protocol::{Differentiable, Leaves, Real, Visitor, edit_leaves, flatten, leaf_names};
use alloc::string::String;
use alloc::vec::Vec;

/// Calls the function under check.
pub(super) type Run<'a> = &'a mut dyn FnMut(&mut Trial<'_>);

/// What to run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Task {
    Plain,
    Reverse,
    Forward,
    /// What `grad` or `jacobian` runs, which may be other code than `vjp`'s.
    Gradient,
    /// What `hvp` runs.
    Product,
}

/// Which function is under check.
#[derive(Clone, Copy)]
pub(super) enum Order<'a> {
    First,
    /// The gradient of a function with this `value`, at this `offset` from the caller's arguments.
    Second {
        offset: &'a [f64],
        value: f64,
    },
}

/// The floats of the inputs, or of the result.
#[derive(Default)]
pub(super) struct Survey {
    pub names: Vec<String>,
    pub values: Vec<f64>,
    /// The machine epsilon of the coarsest float.
    pub epsilon: f64,
    /// The first float that cannot be changed.
    pub borrowed: Option<usize>,
}

impl Survey {
    fn note<F: Real>(&mut self, value: F) {
        self.values.push(value.real_to_f64());
        self.epsilon = self.epsilon.max(F::epsilon().real_to_f64());
    }
}

impl Visitor for Survey {
    fn scalar<F: Real>(&mut self, value: &F) {
        self.borrowed.get_or_insert(self.values.len());
        self.note(*value);
    }

    fn scalar_mut<F: Real>(&mut self, value: &mut F) {
        self.note(*value);
    }
}

/// Generated code shows it copies of the inputs, does its [`Task`], and shows it the outcome.
pub struct Trial<'a> {
    task: Task,
    order: Order<'a>,
    is_survey: bool,
    /// Whether the function has the entry point that the task asks for.
    pub(super) is_done: bool,
    /// What remains of the shift of the inputs, or of their tangent.
    direction: &'a [f64],
    cotangents: &'a [Vec<f64>],
    pub(super) uncopied: Option<&'static str>,
    pub(super) inputs: Survey,
    pub(super) outputs: Survey,
    /// A gradient for each cotangent, or else the one tangent of the result.
    pub(super) derivatives: Vec<Vec<f64>>,
}

impl<'a> Trial<'a> {
    pub(super) fn new(
        task: Task,
        order: Order<'a>,
        direction: &'a [f64],
        cotangents: &'a [Vec<f64>],
    ) -> Self {
        Self {
            task,
            order,
            is_survey: false,
            is_done: false,
            direction,
            cotangents,
            uncopied: None,
            inputs: Survey::default(),
            outputs: Survey::default(),
            derivatives: Vec::new(),
        }
    }

    pub(super) fn survey(order: Order<'a>) -> Self {
        Self {
            is_survey: true,
            ..Self::new(Task::Plain, order, &[], &[])
        }
    }

    pub fn task(&self) -> Task {
        match (self.order, self.task) {
            (Order::First, task) => task,
            (Order::Second { .. }, Task::Plain) => Task::Gradient,
            (Order::Second { .. }, _) => Task::Product,
        }
    }

    pub fn input(&mut self, name: &str, copy: &mut impl Leaves) {
        if let Order::Second { offset, .. } = &mut self.order {
            shift(copy, offset);
        }
        if self.is_survey {
            self.inputs.names.extend(leaf_names(name, copy));
            copy.visit_leaves_mut(&mut self.inputs);
        } else if self.task == Task::Plain {
            shift(copy, &mut self.direction);
        }
    }

    pub fn cannot_copy(&mut self, name: &'static str) {
        self.uncopied = Some(name);
    }

    pub fn tangent<G: Leaves>(&mut self, mut zero: G) -> G {
        shift(&mut zero, &mut self.direction);
        zero
    }

    pub fn output(&mut self, value: &(impl Differentiable + ?Sized)) {
        if self.is_survey {
            self.outputs.names = leaf_names("result", value);
        }
        value.visit_leaves(&mut self.outputs);
    }

    pub fn pull<C: Clone + Leaves, G: Leaves>(&mut self, zero: C, pullback: impl Fn(C) -> G) {
        for weights in self.cotangents {
            let mut cotangent = zero.clone();
            edit_leaves(&mut cotangent, |at, _| *weights.get(at).unwrap_or(&0.0));
            self.derivatives.push(flatten(&pullback(cotangent)));
        }
    }

    pub fn pushed(&mut self, tangent: &impl Leaves) {
        self.derivatives.push(flatten(tangent));
        self.is_done = true;
    }

    pub fn gradient(&mut self, value: &(impl Differentiable + ?Sized), gradient: &impl Leaves) {
        self.is_done = true;
        if let Order::First = self.order {
            self.output(value);
            return self.derivatives.push(flatten(gradient));
        }
        let name = |input| alloc::format!("(d result / d {input})");
        self.outputs.names = self.inputs.names.iter().map(name).collect();
        gradient.visit_leaves(&mut self.outputs);
    }

    pub fn jacobian<F: Real>(&mut self, matrix: &Matrix<F>) {
        self.is_done = true;
        let (rows, columns) = matrix.shape();
        for weights in self.cotangents {
            let term = |row: usize, column| {
                crate::protocol::chain(weights[row], matrix[(row, column)].real_to_f64())
            };
            let entry = |column| (0..rows).map(|row| term(row, column)).sum();
            self.derivatives.push((0..columns).map(entry).collect());
        }
    }
}

/// Adds the first of `shifts` to the floats of `value`, and leaves the rest.
fn shift(value: &mut impl Leaves, shifts: &mut &[f64]) {
    edit_leaves(value, |_, float| match shifts.split_off_first() {
        // Adding zero would lose the sign of a negative zero.
        Some(&shift) if shift != 0.0 => float + shift,
        _ => float,
    });
}
