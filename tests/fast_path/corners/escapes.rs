//! Types that rustc takes from a signature, where no value shows them. A helper in another module gets no replay.

struct Peak(f64);

impl std::iter::Sum<f64> for Peak {
    fn sum<I: Iterator<Item = f64>>(i: I) -> Self {
        Peak(i.fold(0.0, f64::max))
    }
}

impl From<f64> for Peak {
    fn from(y: f64) -> Self {
        Peak(2.0 * y)
    }
}

trait Reading {
    fn reading(self) -> f64;
}

impl Reading for Peak {
    fn reading(self) -> f64 {
        self.0
    }
}

impl Reading for f64 {
    fn reading(self) -> f64 {
        self
    }
}

mod empty_side_of_a_chain {
    use differentiate::prelude::*;
    mod far {
        pub fn factor(n: usize) -> f64 {
            let mut s = 0.0f64;
            for k in (0..0usize).chain(100_000..100_003) {
                s += (k * k) as f64 * 1e-10;
            }
            s
        }
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * far::factor(x.len())
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod field_that_overrides_a_base {
    use differentiate::prelude::*;
    mod far {
        struct P<T> {
            k: T,
            m: f64,
        }
        pub fn factor(n: usize) -> f64 {
            let b = P { k: n, m: 1.0 };
            let k = P { k: 100_000, ..b }.k;
            (k * k) as f64 * 1e-10
        }
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * far::factor(x.len())
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod collect_that_overrides_a_base {
    use differentiate::prelude::*;
    mod far {
        use std::collections::BTreeSet;
        struct P<T> {
            k: T,
            m: f64,
        }
        pub fn factor(n: usize) -> f64 {
            let s: BTreeSet<usize> = (0..n).collect();
            let b = P { k: s, m: 1.0 };
            let c = P {
                k: (0..n).map(|i| i % 2).collect(),
                ..b
            };
            c.k.len() as f64
        }
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * far::factor(x.len())
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod sum_that_a_skipped_arm_types {
    use differentiate::prelude::*;
    mod far {
        use super::super::*;
        fn t(b: bool, n: usize) -> f64 {
            let t = if b {
                Peak(1.0)
            } else {
                (0..n).map(|i| i as f64).sum()
            };
            t.reading()
        }
        pub fn factor(n: usize) -> f64 {
            t(true, n) + t(false, n)
        }
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * far::factor(x.len())
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod into_that_a_skipped_arm_types {
    use differentiate::prelude::*;
    mod far {
        use super::super::*;
        fn t(b: bool, y: f64) -> f64 {
            let t = if b { Peak(1.0) } else { y.into() };
            t.reading()
        }
        pub fn factor(n: usize) -> f64 {
            t(true, 2.0) + t(false, n as f64)
        }
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * far::factor(x.len())
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod elements_of_a_default {
    use differentiate::prelude::*;
    mod far {
        #[derive(Default)]
        struct S {
            v: Vec<u64>,
        }
        pub fn factor(n: usize) -> f64 {
            let mut s = S::default();
            s.v.push(100_000);
            let k = s.v[0];
            (k * k) as f64 * 1e-10
        }
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * far::factor(x.len())
    }

    judge_at!(fast: &[0.7, 1.3, 2.1, 0.4]);
}

mod collect_into_a_default {
    use differentiate::prelude::*;
    mod far {
        use std::collections::BTreeSet;
        #[derive(Default)]
        struct S {
            v: Vec<BTreeSet<usize>>,
        }
        pub fn factor(n: usize) -> f64 {
            let mut s = S::default();
            s.v.push((0..n).map(|i| i % 2).collect());
            s.v[0].len() as f64
        }
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * far::factor(x.len())
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod copies_of_an_empty_vec {
    use differentiate::prelude::*;
    mod far {
        pub fn factor(n: usize) -> f64 {
            let e: Vec<u64> = Vec::new();
            let mut c = vec![e; n];
            c[1].push(100_000);
            let k = c[1][0];
            (k * k) as f64 * 1e-10
        }
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * far::factor(x.len())
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod element_that_is_never_held {
    use differentiate::prelude::*;
    mod far {
        pub fn factor(n: usize) -> f64 {
            let k = 100_000;
            let mut v = vec![k; 0];
            v.push(n);
            (k * k) as f64 * 1e-10
        }
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * far::factor(x.len())
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod unused_alternative {
    use differentiate::prelude::*;
    mod far {
        fn g(cap: Option<usize>) -> f64 {
            let k = 100_000;
            cap.unwrap_or(k) as f64 + (k * k) as f64 * 1e-10
        }
        pub fn factor(n: usize) -> f64 {
            g(Some(n))
        }
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * far::factor(x.len())
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod known_none {
    use differentiate::prelude::*;
    mod far {
        pub fn factor(n: usize) -> f64 {
            let mut cap = false.then_some(n);
            let k = *cap.get_or_insert(100_000);
            (k * k) as f64 * 1e-10
        }
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * far::factor(x.len())
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod ends_of_a_range {
    use differentiate::prelude::*;
    mod far {
        pub fn factor(n: usize) -> f64 {
            let r = 100_000..n;
            let k = r.start;
            (k * k) as f64 * 1e-10
        }
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * far::factor(x.len())
    }

    judge_at!(fast: &[0.7, 1.3, 2.1, 0.4]);
}

mod arms_of_two_calls_of_a_closure {
    use differentiate::prelude::*;
    mod far {
        pub fn factor(n: usize) -> f64 {
            let g = |big: bool| {
                let k;
                if big {
                    k = 100_000
                } else {
                    k = n
                }
                (k * k) as f64 * 1e-10
            };
            g(true) + g(false)
        }
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * far::factor(x.len())
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod only_impl_of_from {
    use differentiate::prelude::*;
    mod far {
        pub fn factor(n: usize) -> f64 {
            let k = 0.1;
            let b = f32::from(k);
            k as f64 + b as f64
        }
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * far::factor(x.len())
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod bound_between_parameters {
    use differentiate::prelude::*;
    mod far {
        fn g<T: PartialEq<U>, U>(a: T, b: U) -> f64 {
            1.0
        }
        pub fn factor(n: usize) -> f64 {
            let k = 100_000;
            g(n, k) + (k * k) as f64 * 1e-10
        }
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * far::factor(x.len())
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod arm_that_is_sure_to_panic {
    use differentiate::prelude::*;
    mod far {
        fn g(cap: Option<usize>, n: usize) -> f64 {
            let k = if n > 100 { cap.unwrap() } else { 100_000 };
            (k * k) as f64 * 1e-10
        }
        pub fn factor(n: usize) -> f64 {
            g(None, n)
        }
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * far::factor(x.len())
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod function_that_is_never_called {
    use differentiate::prelude::*;
    mod far {
        fn g(k: u64) -> u64 {
            k
        }
        pub fn factor(n: usize) -> f64 {
            let k = 100_000;
            (k..100_000).map(g).count() as f64 + (k * k) as f64 * 1e-10
        }
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * far::factor(x.len())
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod counters_stay_fast {
    use differentiate::prelude::*;
    mod far {
        pub fn factor(n: usize) -> f64 {
            let mut c = vec![0; 3];
            for i in 0..n {
                c[i % 3] += 1;
            }
            let mut t = 0;
            for i in 0..3usize {
                for j in 0..i {
                    if c[i] > c[j] {
                        t += 1;
                    }
                }
            }
            (c[0] * t + 1) as f64 + (1..=20).map(|k| (k * k) as f64).sum::<f64>()
        }
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * far::factor(x.len())
    }

    judge_at!(fast: &[0.7, 1.3, 2.1, 0.4]);
}

mod ranges_stay_fast {
    use differentiate::prelude::*;
    mod far {
        pub fn factor(n: usize) -> f64 {
            let mut s = 0.0f64;
            for k in (1..30).rev().step_by(2) {
                s += 1.0 / (2 * k + 1) as f64;
            }
            for (i, k) in (0..20).enumerate() {
                s += (k * k) as f64 * i as f64;
            }
            s * n as f64
        }
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * far::factor(x.len())
    }

    judge_at!(fast: &[0.7, 1.3, 2.1, 0.4]);
}

mod collect_over_a_clone_stays_fast {
    use differentiate::prelude::*;
    mod far {
        use std::collections::HashMap;
        pub fn factor(n: usize) -> f64 {
            let u0 = vec![2.0f64; n];
            let m: HashMap<usize, f64> = HashMap::new();
            let mut u = u0.clone();
            for _ in 0..n {
                u = u.iter().map(|a| a * 0.5).collect();
            }
            u[0] + m.len() as f64
        }
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * far::factor(x.len())
    }

    judge_at!(fast: &[0.7, 1.3, 2.1, 0.4]);
}

mod unused_float_stays_fast {
    use differentiate::prelude::*;
    mod far {
        pub fn factor(given: Option<f64>) -> f64 {
            given.unwrap_or(0.0)
        }
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * far::factor(Some(3.0))
    }

    judge_at!(fast: &[0.7, 1.3, 2.1, 0.4]);
}
