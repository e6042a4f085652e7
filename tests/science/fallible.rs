use crate::support::assert_same;
use differentiate::Sparsity;
use differentiate::prelude::*;

#[derive(Debug, PartialEq)]
struct NotPositive(usize);

type Outcome<T = f64> = Result<T, NotPositive>;

#[differentiate(second_order)]
fn log_loss(x: &[f64], weight: f64) -> Outcome {
    let mut sum = 0.0;
    for i in 0..x.len() {
        if x[i] <= 0.0 {
            return Err(NotPositive(i));
        }
        sum += weight * x[i].ln();
    }
    Ok(sum)
}

#[differentiate(second_order)]
fn cube_of_first<T: num_traits::Float>(x: &[T]) -> Option<T> {
    Some(x.first()?.powi(3))
}

type Energy = f64;

#[differentiate(second_order)]
fn aliased(x: &[f64]) -> Energy {
    x.iter().map(|x| x * x * x).sum()
}

#[test]
fn a_success_has_every_derivative() -> Outcome<()> {
    let x = [2.0, 4.0];
    let (value, (by_x, by_weight)) = log_loss::value_and_grad(&x, 3.0)?;
    assert_same(
        &[value, by_x[0], by_x[1], by_weight],
        &[3.0 * 8_f64.ln(), 1.5, 0.75, 8_f64.ln()],
    );
    assert_eq!(log_loss::grad(&x, 3.0)?, (by_x, by_weight));
    assert_eq!(
        log_loss::hvp(&x, 3.0, &[1.0, 0.0], 0.0)?,
        (vec![-0.75, 0.0], 0.5)
    );

    let hessian = [-0.75, 0.0, 0.5, 0.0, -0.1875, 0.25, 0.5, 0.25, 0.0];
    assert_same(log_loss::hessian(&x, 3.0)?.as_slice(), &hessian);
    let sparse = log_loss::sparse_hessian(&x, 3.0, &mut Sparsity::new())?;
    assert_same(sparse.to_dense().as_slice(), &hessian);
    Ok(())
}

#[test]
fn a_failure_is_passed_on() {
    let x = [2.0, -4.0];
    assert_eq!(log_loss::grad(&x, 3.0), Err(NotPositive(1)));
    assert_eq!(log_loss::value_and_grad(&x, 3.0), Err(NotPositive(1)));
    assert_eq!(
        log_loss::hvp(&x, 3.0, &[1.0, 0.0], 0.0),
        Err(NotPositive(1))
    );
    assert_eq!(log_loss::hessian(&x, 3.0), Err(NotPositive(1)));
    assert_eq!(
        log_loss::sparse_hessian(&x, 3.0, &mut Sparsity::new()),
        Err(NotPositive(1))
    );
}

#[test]
fn only_a_success_changes_the_buffers() {
    let (mut by_x, mut by_weight) = ([1.0, 2.0], 3.0);
    assert!(log_loss::grad_into(&[2.0, -4.0], 3.0, &mut by_x, &mut by_weight).is_err());
    assert_eq!((by_x, by_weight), ([1.0, 2.0], 3.0));
    assert_eq!(
        log_loss::grad_into(&[1.0, 1.0], 3.0, &mut by_x, &mut by_weight),
        Ok(0.0)
    );
    assert_eq!((by_x, by_weight), ([4.0, 5.0], 3.0));
}

#[test]
fn an_option_of_any_float() {
    assert_eq!(cube_of_first::grad(&[2.0_f32, 1.0]), Some(vec![12.0, 0.0]));
    assert_eq!(cube_of_first::hvp(&[2.0], &[1.0]), Some(vec![12.0]));
    assert_eq!(cube_of_first::grad::<f64>(&[]), None);
    assert_eq!(cube_of_first::hessian::<f64>(&[]), None);
}

#[test]
fn an_alias_of_a_float_cannot_fail() {
    assert_eq!(aliased::value_and_grad(&[2.0]), (8.0, vec![12.0]));
    assert_eq!(aliased::hvp(&[2.0], &[1.0]), [12.0]);
    assert_eq!(aliased::hessian(&[2.0]).as_slice(), [12.0]);
}
