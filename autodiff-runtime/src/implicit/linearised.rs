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

/// What a sibling's mode offers.
#[derive(Clone, Copy, PartialEq)]
pub enum Product {
    WithJacobian,
    WithTranspose,
}

pub enum Linearised {
    /// One unknown takes no allocation.
    Slope(f64),
    /// The factors are those of the transpose of the matrix that was multiplied by.
    System(Factors, Product),
}

impl Linearised {
    pub fn scalar(found: f64, residual: f64, slope: f64, location: &Location<'_>) -> Self {
        check_finite(&[residual], &[slope], location);
        if slope == 0.0 {
            singular(&[residual], location);
        }
        check_step(&[found], &[residual / slope], location);
        Self::Slope(slope)
    }

    pub fn system(
        found: &[f64],
        residuals: &[f64],
        product: Product,
        multiply: &mut dyn FnMut(&[f64]) -> Vec<f64>,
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
        let (system, mut step) = (Self::System(factors, product), residuals.to_vec());
        system.solve(Product::WithJacobian, &mut step);
        check_step(found, &step, location);
        system
    }

    /// Undoes that `product`.
    pub fn solve(&self, product: Product, vector: &mut [f64]) {
        match self {
            Self::Slope(slope) => vector[0] /= slope,
            _ if vector.iter().all(|&entry| entry == 0.0) => {}
            Self::System(factors, known) if *known == product => {
                vector.copy_from_slice(&factors.solve_transposed(vector))
            }
            Self::System(factors, _) => vector.copy_from_slice(&factors.solve(vector)),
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
