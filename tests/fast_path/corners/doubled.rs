//! A `&&T` that Rust coerces to a `&T`, so that `clone` or `*` copies the `T`.

mod clone_of_an_argument {
    use differentiate::prelude::*;
    mod far {
        fn at(v: &Vec<f64>, f: impl Fn(&Vec<f64>) -> f64) -> f64 {
            f(&v) + v[0]
        }
        pub fn factor(n: usize) -> f64 {
            let v = vec![1.0f64; n];
            at(&v, |p| {
                let mut q = p.clone();
                q[0] += 1.0;
                q[0]
            })
        }
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * far::factor(x.len())
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod copy_of_a_variable {
    use differentiate::prelude::*;
    mod far {
        fn at(v: &mut f64, f: impl Fn(&f64) -> f64) -> f64 {
            let old = f(&v);
            *v += 1.0;
            old + *v
        }
        pub fn factor(n: usize) -> f64 {
            let mut v = n as f64;
            at(&mut v, |p| *p)
        }
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * far::factor(x.len())
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod alternative_to_a_none {
    use differentiate::prelude::*;
    mod far {
        pub fn factor(n: usize) -> f64 {
            let v = vec![1.0f64; n];
            let r = &v;
            let o: Option<&Vec<f64>> = None;
            let mut q = o.unwrap_or(&r).clone();
            q[0] += 1.0;
            q[0] + v[0]
        }
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * far::factor(x.len())
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod result_of_a_closure {
    use differentiate::prelude::*;
    mod far {
        fn at<'a>(f: impl Fn() -> &'a Vec<f64>) -> f64 {
            let mut q = f().clone();
            q[0] += 1.0;
            q[0] + f()[0]
        }
        pub fn factor(n: usize) -> f64 {
            let v = vec![1.0f64; n];
            let r = &v;
            at(|| &r)
        }
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * far::factor(x.len())
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod needless_borrow_stays_fast {
    use differentiate::prelude::*;
    mod far {
        fn step(y: &[f64], f: impl Fn(&[f64]) -> Vec<f64>) -> f64 {
            f(&y)[1]
        }
        pub fn factor(n: usize) -> f64 {
            let y = vec![2.0f64; n];
            step(&y, |p| p.iter().map(|a| -a).collect())
        }
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * far::factor(x.len())
    }

    judge_at!(fast: &[0.7, 1.3, 2.1, 0.4]);
}
