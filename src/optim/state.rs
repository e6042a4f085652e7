//! What an optimiser remembers about each parameter, in the parameter's own precision.

use alloc::vec;
use alloc::vec::Vec;
use autodiff_runtime::num_traits::Float;
use autodiff_runtime::{Leaves, Real, Visitor};
use core::any::Any;
use core::slice;

use super::clip::shrinkage;
use super::methods::{Part, UpdateRule};
use crate::parameters::cursor::Cursor;
use crate::parameters::layout::{Entry, Precision};

#[derive(Clone)]
pub struct State {
    pub parameters: Vec<ParameterState>,
}

#[derive(Clone)]
pub struct ParameterState {
    pub entry: Entry,
    pub is_frozen: bool,
    /// The steps taken while not frozen.
    pub steps: u64,
    pub buffers: AnyBuffers,
}

/// [`Buffers`] of either precision.
#[derive(Clone)]
pub enum AnyBuffers {
    Single(Buffers<f32>),
    Double(Buffers<f64>),
}

#[derive(Clone)]
pub struct Buffers<F> {
    /// A model and its gradient cannot be walked side by side, so the gradient is copied here first.
    gradient: Vec<F>,
    pub moments: [Vec<F>; 2],
}

impl<F: Real> Buffers<F> {
    fn new(len: usize, moments: usize) -> Self {
        let moment = |index| vec![F::zero(); if index < moments { len } else { 0 }];
        Self {
            gradient: vec![F::zero(); len],
            moments: [0, 1].map(moment),
        }
    }

    fn squared_norm(&self) -> f64 {
        self.gradient
            .iter()
            .map(|float| float.real_to_f64() * float.real_to_f64())
            .sum()
    }

    fn scale_gradient(&mut self, factor: f64) {
        let factor = F::real_from_f64(factor);
        self.gradient.iter_mut().for_each(|float| *float *= factor);
    }
}

impl AnyBuffers {
    fn of<F: Real>(&mut self) -> &mut Buffers<F> {
        let buffers: &mut dyn Any = match self {
            Self::Single(buffers) => buffers,
            Self::Double(buffers) => buffers,
        };
        buffers.downcast_mut().expect("the model fits the state")
    }
}

impl State {
    pub fn new(entries: Vec<Entry>, moments: usize) -> Self {
        let parameter = |entry: Entry| ParameterState {
            buffers: match entry.precision {
                Precision::Single => AnyBuffers::Single(Buffers::new(entry.len(), moments)),
                Precision::Double => AnyBuffers::Double(Buffers::new(entry.len(), moments)),
            },
            entry,
            is_frozen: false,
            steps: 0,
        };
        Self {
            parameters: entries.into_iter().map(parameter).collect(),
        }
    }

    /// Whether the parameters of `model` have the sizes and precisions of the parameters.
    pub fn fits(&self, model: &(impl Leaves + ?Sized)) -> bool {
        struct Fits<'a>(slice::Iter<'a, ParameterState>, bool);
        impl Visitor for Fits<'_> {
            fn scalar<F: Real>(&mut self, value: &F) {
                self.slice(slice::from_ref(value));
            }
            fn slice<F: Real>(&mut self, values: &[F]) {
                let expected = self
                    .0
                    .next()
                    .map(|parameter| (parameter.entry.len(), parameter.entry.precision));
                self.1 &= expected == Some((values.len(), Precision::of::<F>()));
            }
        }
        let mut fits = Fits(self.parameters.iter(), true);
        model.visit_leaves(&mut fits);
        fits.1 && fits.0.len() == 0
    }

    pub fn receive(&mut self, gradient: &(impl Leaves + ?Sized)) {
        struct Receive<'a>(Place<'a>);
        impl Visitor for Receive<'_> {
            fn scalar<F: Real>(&mut self, value: &F) {
                self.slice(slice::from_ref(value));
            }
            fn slice<F: Real>(&mut self, values: &[F]) {
                self.0
                    .advance(values.len(), |parameter, in_slot, in_values| {
                        parameter.buffers.of().gradient[in_slot]
                            .copy_from_slice(&values[in_values]);
                    });
            }
        }
        gradient.visit_leaves(&mut Receive(Place::new(&mut self.parameters)));
    }

    pub fn clip(&mut self, max_norm: f64) {
        let squared_norm = |parameter: &ParameterState| match &parameter.buffers {
            AnyBuffers::Single(buffers) => buffers.squared_norm(),
            AnyBuffers::Double(buffers) => buffers.squared_norm(),
        };
        let squares: f64 = self
            .parameters
            .iter()
            .filter(|parameter| !parameter.is_frozen)
            .map(squared_norm)
            .sum();
        let Some(factor) = shrinkage(Float::sqrt(squares), max_norm) else {
            return;
        };
        for parameter in &mut self.parameters {
            match &mut parameter.buffers {
                AnyBuffers::Single(buffers) => buffers.scale_gradient(factor),
                AnyBuffers::Double(buffers) => buffers.scale_gradient(factor),
            }
        }
    }

    pub fn update(&mut self, model: &mut (impl Leaves + ?Sized), rule: &impl UpdateRule) {
        for parameter in &mut self.parameters {
            parameter.steps += u64::from(!parameter.is_frozen);
        }
        model.visit_leaves_mut(&mut Update(Place::new(&mut self.parameters), rule));
    }
}

struct Update<'a, R>(Place<'a>, &'a R);

impl<R: UpdateRule> Visitor for Update<'_, R> {
    fn scalar<F: Real>(&mut self, _: &F) {
        unreachable!("the model is writable");
    }

    fn scalar_mut<F: Real>(&mut self, value: &mut F) {
        self.slice_mut(slice::from_mut(value));
    }

    fn slice_mut<F: Real>(&mut self, values: &mut [F]) {
        self.0
            .advance(values.len(), |parameter, in_slot, in_values| {
                if parameter.is_frozen {
                    return;
                }
                let Buffers { gradient, moments } = parameter.buffers.of();
                self.1.update(Part {
                    values: &mut values[in_values],
                    gradient: &gradient[in_slot.clone()],
                    moments: moments
                        .each_mut()
                        .map(|moment| moment.get_mut(in_slot.clone()).unwrap_or_default()),
                    step: parameter.steps,
                });
            });
    }
}

type Span = core::ops::Range<usize>;

/// A position among the floats of the parameters.
struct Place<'a>(&'a mut [ParameterState], Cursor);

impl<'a> Place<'a> {
    fn new(parameters: &'a mut [ParameterState]) -> Self {
        Self(parameters, Cursor::default())
    }

    /// Passes `len` floats, and shows each parameter on the way with its span of them and theirs of it.
    fn advance(&mut self, len: usize, mut each: impl FnMut(&mut ParameterState, Span, Span)) {
        let (Self(parameters, cursor), mut rest) = (self, 0..len);
        while let Some(run) = cursor.next_run(&mut rest, |index| parameters[index].entry.len()) {
            each(&mut parameters[run.tensor], run.in_tensor, run.in_slice);
        }
    }
}
