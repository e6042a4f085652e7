//! Comparisons of results, and derivatives against finite differences.

use crate::Outcome;
use crate::problem::Objective;
use crate::random::Random;

/// The tolerance between two computations that differ only in rounding.
pub const ROUNDING: f64 = 1e-9;
const DIFFERENCES: f64 = 1e-5;

/// Compares entry by entry, with a tolerance relative to the largest expected entry.
pub fn compare(what: &str, got: &[f64], want: &[f64], tolerance: f64) -> Outcome {
    if got.len() != want.len() {
        return Err(format!(
            "{what} has {} entries, expected {}",
            got.len(),
            want.len()
        ));
    }
    let scale = want.iter().fold(0.0_f64, |largest, w| largest.max(w.abs()));
    let is_close = |i: usize| want[i].is_finite() && (got[i] - want[i]).abs() <= tolerance * scale;
    match (0..got.len()).find(|&i| !is_close(i)) {
        Some(i) => Err(format!(
            "{what}[{i}] is {:e}, expected {:e}",
            got[i], want[i]
        )),
        None => Ok(()),
    }
}

/// A direction in which every parameter moves.
pub fn direction(len: usize) -> Vec<f64> {
    Random::seeded(2).normal(len)
}

/// Compares `slopes` with central differences of `function` at `x` along `direction`.
pub fn slopes(
    what: &str,
    slopes: &[f64],
    function: impl Fn(&[f64]) -> Vec<f64>,
    x: &[f64],
    direction: &[f64],
) -> Outcome {
    let at = |t: f64| {
        let moved: Vec<f64> = x.iter().zip(direction).map(|(x, v)| x + t * v).collect();
        function(&moved)
    };
    let with_step = |step: f64| {
        let ends = at(step).into_iter().zip(at(-step));
        let differences: Vec<f64> = ends
            .map(|(ahead, behind)| (ahead - behind) / (2.0 * step))
            .collect();
        compare(what, slopes, &differences, DIFFERENCES)
    };
    // A long sum's rounding needs a longer step; a kink or a cutoff nearby needs a shorter one.
    with_step(1e-6).or_else(|why| {
        let mut retries = [1e-4, 1e-7, 1e-8].into_iter().map(with_step);
        retries
            .find(Result::is_ok)
            .unwrap_or(Err(format!("{why} from finite differences")))
    })
}

/// Checks every derivative that an objective offers.
pub fn objective(objective: &dyn Objective) -> Outcome {
    let x = objective.start();
    let (gradient, v) = (objective.grad(x), direction(x.len()));
    let slope = gradient.iter().zip(&v).map(|(g, v)| g * v).sum();
    slopes(
        "grad · direction",
        &[slope],
        |x| vec![objective.value(x)],
        x,
        &v,
    )?;

    let mut buffer = vec![0.0; x.len()];
    let value = objective.grad_into(x, &mut buffer);
    compare(
        "grad_into's value",
        &[value],
        &[objective.value(x)],
        ROUNDING,
    )?;
    objective.compare_gradients("grad_into", &buffer, &gradient)?;

    if let Some(by_hand) = objective.grad_by_hand(x) {
        objective.compare_gradients("the hand-written gradient", &by_hand, &gradient)?;
    }
    if let Some(products) = objective.products() {
        compare("jvp", &[products.jvp(x, &v)], &[slope], ROUNDING)?;
        slopes("hvp", &products.hvp(x, &v), |x| objective.grad(x), x, &v)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn differences_tell_a_wrong_slope_from_the_right_one() {
        let check = |slope| slopes("slope", &[slope], |x| vec![x[0].powi(3)], &[2.0], &[1.0]);
        assert_eq!(check(12.0), Ok(()));
        for wrong in [12.001, 0.0, f64::NAN] {
            assert!(check(wrong).is_err());
        }
    }
}
