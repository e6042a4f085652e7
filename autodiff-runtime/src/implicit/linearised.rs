//! The Jacobian of a system at its solution, ready to solve with.

use super::factors::{Factors, largest};
use crate::sparse::{Products, entries};
use alloc::vec::Vec;
use core::fmt::Arguments;
use core::panic::Location;
use num_traits::Float;

/// A point is plainly no solution if Newton's method would move an unknown by more than this share of itself,
const RELATIVE_STEP: f64 = 1e-3;
/// and this share of the largest unknown, or of one.
const ABSOLUTE_STEP: f64 = 1e-5;
/// A solver never quite reaches a multiple root, but half a step from near one changes the slope
/// by a quarter or more. Near a simple root it changes by the error of the derivative.
const LARGEST_DRIFT: f64 = 0.15;

/// What a sibling's mode offers.
#[derive(Clone, Copy, PartialEq)]
pub enum Product {
    WithJacobian,
    WithTranspose,
}

/// Takes a point and a vector.
type MultiplyAt<'a> = &'a mut dyn FnMut(Vec<f64>, &[f64]) -> Vec<f64>;

#[allow(clippy::large_enum_variant, reason = "a solution has only one")]
pub enum Linearised {
    /// One unknown takes no allocation.
    Slope(f64),
    /// The factors are those of the transpose of the matrix that was multiplied by.
    System(Factors, Product),
}

impl Linearised {
    pub fn scalar(
        found: f64,
        residual: f64,
        slope: f64,
        slope_at: impl FnOnce(f64) -> f64,
        location: &Location<'_>,
    ) -> Self {
        check_finite(&[residual], &[slope], location);
        if slope == 0.0 {
            singular(&[residual], location);
        }
        let step = residual / slope;
        check_step(&[found], &[step], location);
        if moves(found, step) {
            check_drift(slope_at(found - step / 2.0) / slope - 1.0, location);
        }
        Self::Slope(slope)
    }

    pub fn system(
        found: &[f64],
        residuals: &[f64],
        product: Product,
        multiply: &mut dyn FnMut(&[f64]) -> Vec<f64>,
        multiply_at: MultiplyAt<'_>,
        location: &Location<'_>,
    ) -> Self {
        let (size, equations) = (found.len(), residuals.len());
        if size != equations {
            refuse(
                location,
                format_args!("{size} unknowns need as many equations, not {equations}"),
            );
        }
        let (pattern, values) = entries(&mut Square { size, multiply });
        check_finite(residuals, &values, location);
        let factors =
            Factors::new(&pattern, values).unwrap_or_else(|| singular(residuals, location));
        let step = factors.solve(product == Product::WithJacobian, residuals);
        check_step(found, &step, location);
        if found
            .iter()
            .zip(&step)
            .any(|(&own, &step)| moves(own, step))
        {
            let halfway = found.iter().zip(step).map(|(own, step)| own - step / 2.0);
            check_drift(
                factors.distance(|vector| multiply_at(halfway.clone().collect(), vector)),
                location,
            );
        }
        Self::System(factors, product)
    }

    /// Undoes that `product`.
    pub fn solve(&self, product: Product, vector: &mut [f64]) {
        match self {
            Self::Slope(slope) => vector[0] /= slope,
            _ if vector.iter().all(|&entry| entry == 0.0) => {}
            Self::System(factors, known) => {
                vector.copy_from_slice(&factors.solve(*known == product, vector))
            }
        }
    }
}

struct Square<'a> {
    size: usize,
    multiply: &'a mut dyn FnMut(&[f64]) -> Vec<f64>,
}

impl Products for Square<'_> {
    fn shape(&self) -> (usize, usize) {
        (self.size, self.size)
    }

    fn push(&mut self, direction: &[f64]) -> Vec<f64> {
        (self.multiply)(direction)
    }

    fn can_pull(&self) -> bool {
        false
    }

    fn pull(&mut self, _: &[f64]) -> Vec<f64> {
        unreachable!("a closure comes in one mode")
    }
}

fn check_finite(residuals: &[f64], slopes: &[f64], location: &Location<'_>) {
    if largest(residuals).is_infinite() {
        refuse(
            location,
            format_args!("the point is not a solution, as a residual there is not finite"),
        );
    }
    if largest(slopes).is_infinite() {
        refuse(
            location,
            format_args!("the equations have no finite derivative there"),
        );
    }
}

fn check_step(found: &[f64], step: &[f64], location: &Location<'_>) {
    let floor = ABSOLUTE_STEP * largest(found).max(1.0);
    for (at, (&unknown, &step)) in found.iter().zip(step).enumerate() {
        let is_near =
            unknown.is_finite() && Float::abs(step) <= RELATIVE_STEP * Float::abs(unknown) + floor;
        if !is_near {
            refuse(
                location,
                format_args!(
                    "the point is not a solution, as Newton's method would move unknown {at} from {unknown:e} by {:e}; check that the solver did converge, and on the same equations",
                    -step
                ),
            );
        }
    }
}

/// Whether a step is more than rounding.
#[inline]
fn moves(unknown: f64, step: f64) -> bool {
    Float::abs(step) > 16.0 * f64::EPSILON * Float::abs(unknown)
}

/// A NaN from beyond the equations' domain proves nothing.
fn check_drift(drift: f64, location: &Location<'_>) {
    if Float::abs(drift) > LARGEST_DRIFT {
        refuse(
            location,
            format_args!(
                "the equations are singular next to the point, or the solver did not converge: their slopes change greatly within a step of Newton's method"
            ),
        );
    }
}

fn singular(residuals: &[f64], location: &Location<'_>) -> ! {
    refuse(
        location,
        format_args!(
            "the equations are singular at the point, so they do not determine how it moves (their largest residual is {:e})",
            largest(residuals)
        ),
    )
}

#[cold]
fn refuse(location: &Location<'_>, reason: Arguments<'_>) -> ! {
    panic!("at {location}: #[differentiate] has no implicit derivative here: {reason}")
}
