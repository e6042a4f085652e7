//! Types that rustc makes one, though no value of the one meets a value of the other. A helper in another module gets no replay.

mod arguments_of_a_closure {
    use differentiate::prelude::*;
    mod far {
        pub fn size(n: usize) -> f64 {
            let square = |k| k * k;
            let mut s = square(n) as f64;
            for i in 99_980..100_000 {
                s += square(i) as f64;
            }
            s * 1e-11
        }
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * far::size(x.len())
    }

    judge_at!(fast: &[0.7, 1.3, 2.1, 0.4]);
}

mod results_of_a_closure {
    use differentiate::prelude::*;
    mod far {
        pub fn size(n: usize) -> f64 {
            let top = |is_big: bool| {
                if is_big {
                    return 100_000;
                }
                n
            };
            let (a, b) = (top(true), top(false));
            (a * a) as f64 * 1e-10 + b as f64
        }
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * far::size(x.len())
    }

    judge_at!(fast: &[0.7, 1.3, 2.1, 0.4]);
}

mod items_of_a_chain {
    use differentiate::prelude::*;
    mod far {
        pub fn size(n: usize) -> f64 {
            let mut s = 0.0f64;
            for i in (99_980..100_000).chain(0..n) {
                s += (i * i) as f64;
            }
            s * 1e-11
        }
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * far::size(x.len())
    }

    judge_at!(fast: &[0.7, 1.3, 2.1, 0.4]);
}

mod arms_of_two_calls {
    use differentiate::prelude::*;
    mod far {
        fn square(is_big: bool, n: usize) -> f64 {
            let top;
            if is_big {
                top = 100_000
            } else {
                top = n
            }
            (top * top) as f64 * 1e-10
        }
        pub fn size(n: usize) -> f64 {
            square(true, n) + square(false, n)
        }
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * far::size(x.len())
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod alternative_to_a_known_none {
    use differentiate::prelude::*;
    mod far {
        pub fn size(n: usize) -> f64 {
            let top = [n, n].get(2).copied().unwrap_or(100_000);
            let square = |k| k * k;
            (0..n).map(|_| square(top) as f64 * 1e-10).sum::<f64>()
        }
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * far::size(x.len())
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod collect_in_one_turn {
    use differentiate::prelude::*;
    use std::collections::BTreeSet;
    fn distinct(n: usize) -> usize {
        let mut count = 0usize;
        for k in 0..2usize {
            let set = if k == 0 {
                BTreeSet::new()
            } else {
                (0..n).map(|i| i % 2).collect()
            };
            count += set.len();
        }
        count
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * distinct(x.len()) as f64
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod integer_that_a_bound_types {
    use differentiate::prelude::*;
    fn bucket(hash: impl Into<u64>) -> f64 {
        (hash.into() % 7) as f64
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * bucket(u64::MAX - x.len() as u64)
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}
