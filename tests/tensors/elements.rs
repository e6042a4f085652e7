//! Code that goes back and forth between whole tensors and their floats, against finite differences.

use differentiate::{Real, prelude::*};

fn x() -> Tensor<f64> {
    Tensor::new(&[3], &[0.3, -0.7, 1.1])
}

#[test]
fn a_constant_tensor_is_filled_element_by_element() {
    #[differentiate(second_order)]
    fn filled(x: &[f64]) -> f64 {
        let mut m = Tensor::<f64>::zeros(&[2, 2]);
        for i in 0..2 {
            m[[i, i]] = x[i] * x[2];
        }
        m[[0, 1]] += x[0];
        m.matmul(&m).sum()
    }
    filled::check(&x().to_vec()).unwrap();
}

#[test]
fn elements_are_written_through_references() {
    #[differentiate(second_order)]
    fn put(target: &mut Tensor<f64>, gain: f64) {
        target[0] = gain * target[1];
    }

    #[differentiate(second_order)]
    fn borrowed(x: &Tensor<f64>) -> Tensor<f64> {
        let (mut sines, mut powers) = (x.sin(), x.exp());
        put(&mut sines, x[2]);
        let second = &mut sines[1];
        *second *= x[0];
        std::mem::swap(&mut sines[2], &mut powers[0]);
        let mut result = sines * powers;
        result[1] += result[0];
        result
    }
    borrowed::check(&x()).unwrap();
}

#[test]
fn elements_and_whole_tensors_alternate() {
    #[differentiate(second_order)]
    fn alternating(parts: &[Tensor<f64>]) -> f64 {
        let mut state = parts[0].clone();
        for i in 0..state.shape()[0] {
            state[i] *= state.sum() + parts[1][i];
            state = state.tanh();
        }
        state.norm()
    }
    alternating::check(&[x(), x().cos()]).unwrap();
}

#[test]
fn tensors_are_mapped_and_iterated() {
    #[differentiate(second_order)]
    fn mapped<F: Real>(x: &Tensor<F>) -> F {
        let mut total: F = x.map(|value| value * value).sum();
        for value in x {
            total *= value.cos();
        }
        let constant = Tensor::<F>::ones(&[2]);
        let kinked = x.map(|value| {
            if value > F::zero() {
                value * total
            } else {
                F::one()
            }
        });
        kinked.exp().sum() * constant.map(|one| one * total).norm()
    }
    mapped::check(&x()).unwrap();
}
