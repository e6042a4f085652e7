//! Literals whose types come from what no value shows, or that rustc is asked about.

mod payload_of_none {
    use differentiate::prelude::*;

    mod m {
        pub fn g(n: usize) -> f64 {
            let mut best: Option<u64> = None;
            for _ in 0..n {
                best = Some(best.unwrap_or(1) * 1000);
            }
            best.unwrap() as f64
        }
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * m::g(x.len()) / 1e12
    }

    judge_at!(&[0.7, 1.3, -0.4, 2.1]);
}

mod parameter_that_is_none {
    use differentiate::prelude::*;

    mod noise {
        pub fn draw(seed: Option<u32>, n: usize) -> f64 {
            let mut s = seed.unwrap_or(42);
            for _ in 0..n {
                s ^= s << 13;
                s ^= s >> 17;
                s ^= s << 5;
            }
            s as f64 / 4294967296.0
        }
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * noise::draw(None, x.len())
    }

    judge_at!(&[0.7, 1.3, -0.4, 2.1]);
}

mod single_precision_that_is_none {
    use differentiate::prelude::*;

    mod m {
        pub fn g(eps: Option<f32>) -> f64 {
            let e = eps.unwrap_or(1e-8);
            ((1.0 + e - 1.0) / e) as f64
        }
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * m::g(None) + x[1]
    }

    judge_at!(&[0.7, 1.3, -0.4, 2.1]);
}

mod constructor_through_an_alias {
    use differentiate::prelude::*;

    mod m {
        pub struct Point<T> {
            pub i: T,
            pub j: T,
        }
        pub type Cell = Point<u64>;
        pub fn g() -> f64 {
            let c = Cell {
                i: 100_000,
                j: 100_000,
            };
            (c.i * c.j) as f64
        }
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * m::g() / 1e10
    }

    judge_at!(&[0.7, 1.3, -0.4, 2.1]);
}

mod constructor_through_self {
    use differentiate::prelude::*;

    mod m {
        pub struct Rng<T>(pub T);
        impl Rng<u32> {
            pub fn first() -> f64 {
                let r = Self(2000000000);
                (r.0 + 2000000000) as f64
            }
        }
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * m::Rng::first() / 1e9
    }

    judge_at!(&[0.7, 1.3, -0.4, 2.1]);
}

mod arguments_of_none {
    use differentiate::prelude::*;

    mod m {
        pub fn g(n: usize) -> f64 {
            let mut best = None::<u64>;
            for _ in 0..n {
                best = Some(best.unwrap_or(1) * 1000);
            }
            best.unwrap() as f64
        }
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * m::g(x.len()) / 1e12
    }

    judge_at!(&[0.7, 1.3, -0.4, 2.1]);
}

mod arguments_of_vec {
    use differentiate::prelude::*;

    mod m {
        pub fn g() -> f64 {
            let v = Vec::<u64>::from([100_000, 100_000]);
            (v[0] * v[1]) as f64
        }
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * m::g() / 1e10
    }

    judge_at!(&[0.7, 1.3, -0.4, 2.1]);
}

mod callee_below_a_macro {
    use differentiate::prelude::*;

    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * weight(x.len())
    }
    macro_rules! positive {
        ($n:expr) => {
            $n > 0
        };
    }
    fn weight(n: usize) -> f64 {
        debug_assert!(positive!(n));
        let mut count = 0;
        for _ in 0..n {
            count += 1;
        }
        count as f64
    }

    judge_at!(&[1.5, 0.7, 2.3]);
}

mod impl_for_an_alias {
    use differentiate::prelude::*;

    pub struct Pair<T>(T, T);
    type Floats = Pair<f64>;
    impl Floats {
        fn of(n: usize) -> Self {
            let mut c = 0;
            for _ in 0..n {
                c += 1;
            }
            Self(c as f64, 1.0)
        }
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * Floats::of(x.len()).0
    }

    judge_at!(&[1.5, 0.7, 2.3]);
}
