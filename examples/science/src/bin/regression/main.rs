//! Fits NIST's certified regressions with `levenberg-marquardt`, which asks for a Jacobian.

mod data;

use data::Dataset;
use differentiate::prelude::*;
use levenberg_marquardt::{LeastSquaresProblem, LevenbergMarquardt};
use nalgebra::{DMatrix, DVector, Dyn, storage::Owned};

#[derive(Clone, Copy)]
enum Model {
    Misra1a,
    Mgh09,
    Thurber,
}

#[differentiate(wrt(b))]
fn residuals(b: &[f64], model: Model, points: &[(f64, f64)]) -> Vec<f64> {
    let predict = |x: f64| match model {
        Model::Misra1a => -b[0] * (-b[1] * x).exp_m1(),
        Model::Mgh09 => b[0] * x * (x + b[1]) / (x * (x + b[2]) + b[3]),
        Model::Thurber => {
            (b[0] + x * (b[1] + x * (b[2] + x * b[3]))) / (1.0 + x * (b[4] + x * (b[5] + x * b[6])))
        }
    };
    points.iter().map(|&(y, x)| predict(x) - y).collect()
}

struct Fit {
    b: DVector<f64>,
    model: Model,
    points: &'static [(f64, f64)],
}

impl LeastSquaresProblem<f64, Dyn, Dyn> for Fit {
    type ParameterStorage = Owned<f64, Dyn>;
    type ResidualStorage = Owned<f64, Dyn>;
    type JacobianStorage = Owned<f64, Dyn, Dyn>;

    fn set_params(&mut self, b: &DVector<f64>) {
        self.b.copy_from(b);
    }

    fn params(&self) -> DVector<f64> {
        self.b.clone()
    }

    fn residuals(&self) -> Option<DVector<f64>> {
        Some(residuals(self.b.as_slice(), self.model, self.points).into())
    }

    fn jacobian(&self) -> Option<DMatrix<f64>> {
        let jacobian = residuals::jacobian(self.b.as_slice(), self.model, self.points);
        let (rows, columns) = jacobian.shape();
        Some(DMatrix::from_row_slice(rows, columns, jacobian.as_slice()))
    }
}

/// The parameters and their standard errors.
fn fit(model: Model, set: &Dataset, start: &[f64]) -> Option<[DVector<f64>; 2]> {
    let problem = Fit {
        b: start.to_vec().into(),
        model,
        points: set.points,
    };
    let (mut fit, report) = LevenbergMarquardt::new()
        .with_patience(1000)
        .minimize(problem);
    report.termination.was_successful().then_some(())?;
    // The solver judges steps by the sum of squares, which is flat to rounding before the eighth
    // digit is settled. Gauss-Newton steps need only the Jacobian.
    let covariance = |jacobian: &DMatrix<f64>| jacobian.tr_mul(jacobian).try_inverse();
    for _ in 0..30 {
        let jacobian = fit.jacobian()?;
        fit.b -= covariance(&jacobian)? * jacobian.tr_mul(&fit.residuals()?);
    }
    let variance = fit.residuals()?.norm_squared() / (set.points.len() - start.len()) as f64;
    let errors = (covariance(&fit.jacobian()?)?.diagonal() * variance).map(f64::sqrt);
    Some([fit.b, errors])
}

/// The least number of digits that agree.
fn digits(found: &DVector<f64>, certified: &[f64]) -> f64 {
    let certified = DVector::from_column_slice(certified);
    -(found - &certified)
        .component_div(&certified)
        .amax()
        .log10()
}

fn main() {
    println!("data set  start  digits of parameters  of standard errors");
    for (model, set) in [
        (Model::Misra1a, data::MISRA1A),
        (Model::Mgh09, data::MGH09),
        (Model::Thurber, data::THURBER),
    ] {
        for (number, start) in (1..).zip(set.starts) {
            let [b, errors] = fit(model, &set, start).expect("the fit converges");
            let (b, errors) = (
                digits(&b, set.parameters),
                digits(&errors, set.standard_errors),
            );
            println!("{:8}  {number:5}  {b:20.1}  {errors:18.1}", set.name);
            assert!(b >= 8.0 && errors >= 8.0);
        }
    }
}
