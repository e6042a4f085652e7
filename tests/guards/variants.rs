//! Variants and structs that are imported under misleading names.

use differentiate::prelude::*;

#[derive(Differentiable)]
enum Reading {
    Exact(f64),
    Err(f64),
}

#[derive(Differentiable)]
struct Radius(f64);

#[differentiate(second_order)]
fn read(v: f64, is_exact: bool) -> Reading {
    if is_exact {
        Reading::Exact(v)
    } else {
        Reading::Err(v * v)
    }
}

mod by_glob {
    use super::Reading::*;
    use super::read;
    use differentiate::prelude::*;

    right! {
        a_variant_named_err: |x| {
            let mut total = 1.0;
            for (i, v) in x.iter().enumerate() {
                total *= match read(*v, i % 2 == 0) { Exact(v) => v, Err(v) => v.sin() };
            }
            total
        }
    }
}

use Radius as Exact;

right! {
    a_struct_under_a_variants_name: |x| {
        let Exact(radius) = Radius(x[0] * x[1]);
        Exact(radius * x[2]).0
    }
    the_err_of_std_beside_such_a_variant: |x| {
        let checked: Result<f64, f64> = if x[0] > 9.0 { Ok(x[0]) } else { Err(2.0) };
        match checked { Ok(v) => v, Err(code) => code * x[1] * x[2] }
    }
}
