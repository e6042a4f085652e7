use differentiate::prelude::*;

#[differentiate]
fn leaves(mut x: f64) -> f64 {
    #[checkpoint]
    for _ in 0..9 {
        if x > 2.0 {
            return x;
        }
        x *= x;
    }
    x
}

#[differentiate]
fn calls(g: impl Fn(f64) -> f64, x: f64) -> f64 {
    checkpoint(|| g(x))
}

struct Table(f64);

#[differentiate(wrt(x))]
fn uncopied(x: f64, table: &Table) -> f64 {
    checkpoint(|| x * table.0)
}

mod own {
    fn checkpoint<R>(work: impl Fn() -> R) -> R {
        work();
        work()
    }

    #[differentiate::differentiate]
    fn f(x: f64) -> f64 {
        checkpoint(|| x * x)
    }
}

fn main() {}
