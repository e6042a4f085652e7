//! Derivatives of `grad` and `jvp`, from the second-order sibling and the symmetry of the Hessian.
//!
//! `A` lists every parameter that an outer derivative may flow through, and `R` is the result.

use super::Inputs;
use crate::protocol::{
    Call, Differentiable, Dual, Kind, Leaves, Shadow, Single, axis, chain, dot, edit_leaves,
    flatten, from_lanes, gradient_in, leaf_count, shadow_of,
};
use alloc::boxed::Box;
use alloc::vec::Vec;
use core::panic::Location;

type Pull<A, R> = dyn Fn(<R as Differentiable>::Shadow<Dual>, &mut <A as Inputs>::Shadows<Dual>);

/// Runs the function again, on copies of its arguments, along the given direction.
pub type Rerun<A, R> = Box<dyn Fn(&mut <A as Inputs>::Shadows<Single>) -> Run<A, R>>;

/// What one run of the second-order sibling, along some direction, leaves behind.
pub struct Run<A: Inputs, R: Differentiable + ?Sized> {
    pub inputs: A::Gradients,
    pub output: R::Gradient,
    /// The floats of the result, to notice a function that does not repeat itself.
    pub floats: Vec<f64>,
    pub pushed: R::Shadow<Single>,
    pub pull: Box<Pull<A, R>>,
}

impl<A: Inputs, R: Differentiable + ?Sized> Run<A, R> {
    /// The tangent of the result.
    pub fn tangent(&mut self) -> R::Gradient {
        gradient_in::<R, Single>(self.output.clone(), &mut self.pushed, 0)
    }

    /// The adjoints of the inputs and their tangents, from those of the result.
    pub(super) fn adjoints(
        &self,
        adjoint: &R::Gradient,
        tangent: &R::Gradient,
    ) -> [A::Gradients; 2] {
        let mut seed = shadow_of::<R, Dual>(adjoint);
        R::write_lane::<Dual>(tangent, &mut seed, 1);
        let mut shadows = Shadow::zero();
        (self.pull)(seed, &mut shadows);
        [0, 1].map(|lane| gradients_in::<A, Dual>(&self.inputs, &mut shadows, lane))
    }

    /// The gradient of one float of the result, and that float's Hessian times the direction.
    pub(super) fn row(&self, output: usize) -> [A::Gradients; 2] {
        self.adjoints(&axis(&self.output, output), &self.output)
    }

    /// The pullback of `jvp`: the adjoints of the arguments, and those of their tangents.
    pub fn pull_jvp(
        &self,
        seed: (R::Shadow<Single>, R::Shadow<Single>),
    ) -> [A::Shadows<Single>; 2] {
        let [of_value, of_tangent] = [seed.0, seed.1]
            .map(|mut seed| gradient_in::<R, Single>(self.output.clone(), &mut seed, 0));
        let [directions, arguments] = self.adjoints(&of_tangent, &of_value);
        [shadows_of::<A>(&arguments), shadows_of::<A>(&directions)]
    }

    /// The tangent of `jvp`, from those of its arguments and of its directions.
    pub fn push_jvp<K: Kind>(
        &self,
        mut arguments: A::Shadows<K>,
        mut directions: A::Shadows<K>,
    ) -> (R::Shadow<K>, R::Shadow<K>) {
        let flat = |shadows: &mut A::Shadows<K>, lane| {
            flatten(&gradients_in::<A, K>(&self.inputs, shadows, lane))
        };
        let rows =
            (0..leaf_count(&self.output)).map(|output| self.row(output).map(|row| flatten(&row)));
        let rows: Vec<[Vec<f64>; 2]> = rows.collect();
        let mut pushed = <(R::Shadow<K>, R::Shadow<K>)>::zero();
        for lane in 0..K::LANES {
            let (moved, turned) = (flat(&mut arguments, lane), flat(&mut directions, lane));
            let mut result = self.output.clone();
            edit_leaves(&mut result, |output, _| dot(&rows[output][0], &moved));
            R::write_lane::<K>(&from_lanes::<K, _>(result.clone()), &mut pushed.0, lane);
            edit_leaves(&mut result, |output, _| {
                dot(&rows[output][0], &turned) + dot(&rows[output][1], &moved)
            });
            R::write_lane::<K>(&from_lanes::<K, _>(result), &mut pushed.1, lane);
        }
        pushed
    }
}

/// Multiplies by the Hessian of a scalar function, after its arguments are gone.
pub struct Curvature<A: Inputs, R: Differentiable + ?Sized> {
    inputs: A::Gradients,
    floats: Vec<f64>,
    location: &'static Location<'static>,
    pub gradient: A::Gradients,
    products: Products<A, R>,
}

enum Products<A: Inputs, R: Differentiable + ?Sized> {
    /// One run per product, however many inputs there are.
    OnDemand(Rerun<A, R>),
    /// The Hessian's columns for the selected inputs, each with its position.
    Stored(Vec<(usize, Vec<f64>)>),
}

impl<A: Inputs, R: Differentiable + ?Sized> Curvature<A, R> {
    /// Directions will only move the inputs that are non-zero in `selected`. `rerun` is `None` if
    /// the arguments cannot be copied.
    pub fn new<V>(
        selected: &A::Gradients,
        run: impl Fn(&mut A::Shadows<Single>) -> (V, Run<A, R>),
        rerun: impl FnOnce() -> Option<Rerun<A, R>>,
        call: &Call<'_>,
    ) -> (V, Self) {
        let flags = flatten(selected).into_iter().enumerate();
        let positions: Vec<usize> = flags
            .filter_map(|(position, flag)| (flag != 0.0).then_some(position))
            .collect();
        let along = |position| run(&mut shadows_of::<A>(&axis(selected, position)));

        let rerun = if positions.len() > 1 { rerun() } else { None };
        let (value, first) = along(positions.first().copied().unwrap_or_default());
        let [gradient, first_column] = first.row(0);
        let products = rerun.map_or_else(
            || {
                let column = |(index, &position)| {
                    if index == 0 {
                        return (position, flatten(&first_column));
                    }
                    let again = along(position).1;
                    check_repeats(&first.floats, &again.floats, call.location());
                    (position, flatten(&again.row(0)[1]))
                };
                Products::Stored(positions.iter().enumerate().map(column).collect())
            },
            Products::OnDemand,
        );
        let Run { inputs, floats, .. } = first;
        (
            value,
            Self {
                inputs,
                floats,
                location: call.location(),
                gradient,
                products,
            },
        )
    }

    /// The pullback of `value_and_grad`: `of_value` times the gradient, plus the Hessian times `of_gradient`.
    pub fn pull(
        &self,
        of_value: &impl Shadow,
        mut of_gradient: A::Shadows<Single>,
    ) -> A::Shadows<Single> {
        let product = match &self.products {
            Products::OnDemand(rerun) => {
                let again = rerun(&mut of_gradient);
                check_repeats(&self.floats, &again.floats, self.location);
                flatten(&again.row(0)[1])
            }
            Products::Stored(columns) => {
                let direction = flatten(&gradients_in::<A, Single>(
                    &self.inputs,
                    &mut of_gradient,
                    0,
                ));
                let entry = |row: usize| {
                    columns
                        .iter()
                        .map(|(position, column)| chain(direction[*position], column[row]))
                        .sum()
                };
                (0..direction.len()).map(entry).collect()
            }
        };
        let mut adjoints = self.gradient.clone();
        edit_leaves(&mut adjoints, |row, slope| {
            chain(of_value.lane_as_f64(0), slope) + product[row]
        });
        shadows_of::<A>(&adjoints)
    }
}

/// The result of `value_and_grad`, and the tangents of both its parts.
pub type PushedGradient<V, A, R, K> = (
    (V, <A as Inputs>::Gradients),
    (<R as Differentiable>::Shadow<K>, <A as Inputs>::Shadows<K>),
);

/// The forward sibling of `value_and_grad`: one run for each lane.
pub fn push_gradient<A: Inputs, R: Differentiable + ?Sized, K: Kind, V>(
    inputs: &A::Gradients,
    mut tangents: A::Shadows<K>,
    run: impl Fn(&mut A::Shadows<Single>) -> (V, Run<A, R>),
    call: &Call<'_, K>,
) -> PushedGradient<V, A, R, K> {
    let mut pushed = <(R::Shadow<K>, A::Shadows<K>)>::zero();
    let mut push = |lane| {
        let (value, mut run) = run(&mut shadows_of::<A>(&gradients_in::<A, K>(
            inputs,
            &mut tangents,
            lane,
        )));
        let [gradient, product] = run.row(0);
        R::write_lane::<K>(&from_lanes::<K, _>(run.tangent()), &mut pushed.0, lane);
        A::write_lane::<K>(&from_lanes::<K, _>(product), &mut pushed.1, lane);
        ((value, gradient), run.floats)
    };
    let (result, floats) = push(0);
    for lane in 1..K::LANES {
        check_repeats(&floats, &push(lane).1, call.location());
    }
    (result, pushed)
}

/// `zero` with every float set to one.
pub fn ones<G: Leaves>(mut zero: G) -> G {
    edit_leaves(&mut zero, |_, _| 1.0);
    zero
}

pub(super) fn check_repeats(first: &[f64], again: &[f64], location: &Location<'_>) {
    let same = |(a, b): (&f64, &f64)| a == b || a.is_nan() && b.is_nan();
    assert!(
        first.iter().zip(again).all(same),
        "at {location}: differentiating this gradient runs its #[differentiate] function again, and the result changed; pass random numbers and other state in as arguments"
    );
}

pub(super) fn shadows_of<A: Inputs>(gradients: &A::Gradients) -> A::Shadows<Single> {
    let mut shadows = Shadow::zero();
    A::write_lane::<Single>(gradients, &mut shadows, 0);
    shadows
}

pub(super) fn gradients_in<A: Inputs, K: Kind>(
    zeros: &A::Gradients,
    shadows: &mut A::Shadows<K>,
    lane: usize,
) -> A::Gradients {
    let mut gradients = zeros.clone();
    A::read_lane::<K>(&mut gradients, shadows, lane);
    gradients
}
