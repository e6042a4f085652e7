//! Numbers whose type or value is settled out of sight.

mod float_from_a_bool {
    use differentiate::prelude::*;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut s = 0.0;
        for &v in x {
            let on = v > 1.0;
            s += f64::from(on) * v * v;
        }
        s
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod type_from_a_chained_iterator {
    use differentiate::prelude::*;

    const SIZES: &[u64] = &[200_000, 300_000];
    fn area() -> f64 {
        std::iter::once(100_000)
            .chain(SIZES.iter().copied())
            .map(|n| (n * n) as f64)
            .sum::<f64>()
            * 1e-10
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        area() * x[0] * x[1]
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod type_from_an_untaken_arm {
    use differentiate::prelude::*;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let n = x.len();
        let mut s = 0.0;
        for i in 0..3 {
            let count = if i == 0 { 0 } else { n };
            let gaps = count.saturating_sub(1);
            s += gaps as f64 * x[i] * x[i];
        }
        s
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod type_from_another_call {
    use differentiate::prelude::*;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let pairs = |n| n * (n - 1) / 2;
        let own: usize = pairs(x.len());
        let most = pairs(100_000);
        x[0] * own as f64 + x[1] * x[1] * (most as f64 * 1e-9)
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod type_from_an_item_bound {
    use differentiate::prelude::*;

    fn sizes() -> impl Iterator<Item = u64> {
        1..6
    }
    fn total() -> f64 {
        sizes().map(|k| (k * 1_000_000_000) as f64).sum::<f64>() * 1e-9
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        total() * x[0] * x[1]
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod type_from_a_turbofish {
    use differentiate::prelude::*;

    struct Count<T> {
        n: T,
    }
    impl<T> Count<T> {
        fn new(n: T) -> Self {
            Count { n }
        }
    }
    fn pairs() -> f64 {
        let c = Count::<u64>::new(100_000);
        (c.n * c.n) as f64 * 1e-10
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        pairs() * x[0] * x[1]
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod type_from_a_debug_assertion {
    use differentiate::prelude::*;

    fn cells(n: usize) -> f64 {
        let side = 70_000;
        debug_assert!(n <= side);
        (side * side) as f64 * 1e-9
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        cells(x.len()) * x[0] * x[1]
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod length_from_the_result {
    use differentiate::prelude::*;

    #[differentiate]
    fn powers<const N: usize>(t: f64) -> [f64; N] {
        std::array::from_fn(|i| t.powi(i as i32))
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let p: [f64; 4] = powers(x[0]);
        p.iter().sum::<f64>() * x[1]
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod length_from_a_turbofish {
    use differentiate::prelude::*;

    struct Nodes<const N: usize> {
        at: [f64; N],
    }
    impl<const N: usize> Nodes<N> {
        fn new() -> Self {
            Nodes {
                at: std::array::from_fn(|i| 1.0 + i as f64),
            }
        }
    }
    fn total() -> f64 {
        Nodes::<5>::new().at.iter().sum()
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        total() * x[0] * x[1]
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod negated_zero_from_a_cast {
    use differentiate::prelude::*;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut s = 0.0;
        for k in 0..3 {
            let y = -(k as f64);
            s += y.atan2(-1.0) * x[k] * x[k];
        }
        s
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod generator_without_a_type {
    use differentiate::prelude::*;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let (mut seed, mut total) = (123456789, 0.0);
        for v in x {
            seed ^= seed << 13;
            seed ^= seed >> 17;
            seed ^= seed << 5;
            total += v * (seed % 1000) as f64;
        }
        total
    }

    judge_at!(fast: &[0.7, 1.3, 2.1, 0.4]);
}

mod shift_whose_type_is_out_of_sight {
    use differentiate::prelude::*;

    fn bits(limit: u8) -> f64 {
        let mut mask = 77;
        debug_assert!(mask <= limit);
        mask <<= 3;
        mask as f64
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        bits(200) * x[0] * x[1]
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod float_whose_type_is_out_of_sight {
    use differentiate::prelude::*;

    fn tenth(limit: f32) -> f64 {
        let step = 0.1;
        debug_assert!(step < limit);
        step as f64
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        tenth(1.0) * x[0] * x[1]
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod default_type_in_a_method {
    use differentiate::prelude::*;

    struct Stride {
        steps: usize,
    }
    impl Stride {
        const GAIN: f64 = 0.5;
        fn reach(&self) -> f64 {
            let mut reach = 1;
            for _ in 0..self.steps {
                reach = reach * 3 - 7;
            }
            Self::GAIN * reach as f64
        }
    }
    fn reach(steps: usize) -> f64 {
        Stride { steps }.reach()
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        reach(x.len()) * x[0] * x[1]
    }

    judge_at!(fast: &[0.7, 1.3, 2.1, 0.4]);
}

mod default_type_beside_an_associated_type {
    use differentiate::prelude::*;

    #[differentiate]
    trait Model {
        type Data;
        fn loss(&self, d: &Self::Data) -> f64;
    }
    #[derive(Differentiable)]
    struct Line(f64);
    #[differentiate]
    impl Model for Line {
        type Data = f64;
        fn loss(&self, d: &Self::Data) -> f64 {
            let (mut y, mut steps) = (self.0 * *d, 0);
            while y > 0.1 {
                y *= 0.5;
                steps = 2 * steps + 1;
            }
            y * steps as f64
        }
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        Line(x[0]).loss(&x[1])
    }

    judge_at!(&[0.7, 1.3, 0.4, 2.1]);
}

mod default_type_beside_an_import_of_self {
    use differentiate::prelude::*;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        use std::f64::consts::{self, PI};
        let (mut y, mut steps) = (x[0] * PI * consts::E, 0);
        while y > 0.1 {
            y *= 0.5;
            steps = 2 * steps + 1;
        }
        y * steps as f64
    }

    judge_at!(&[0.7, 1.3, 0.4, 2.1]);
}

mod parameter_from_the_receiver {
    use differentiate::prelude::*;

    use num_traits::Float;
    struct Grid<T> {
        step: T,
    }
    impl<T: Float> Grid<T> {
        fn snap(&self, v: f64) -> f64 {
            T::from(v).unwrap().to_f64().unwrap()
        }
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let g = Grid { step: 0.5f32 };
        (g.snap(16777217.0f64) - 16777215.0) * x[0]
    }

    judge_at!(fast: &[1.3, 2.7, 0.4, 5.1]);
}

mod parameter_from_the_path_of_a_type {
    use differentiate::prelude::*;

    use num_traits::Float;
    struct Grid<T>(T);
    impl<T: Float> Grid<T> {
        fn round(v: f64) -> f64 {
            T::from(v).unwrap().to_f64().unwrap()
        }
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        (Grid::<f32>::round(16777217.0f64) - 16777215.0) * x[0]
    }

    judge_at!(&[1.3, 2.7, 0.4, 5.1]);
}

mod parameter_of_a_function_as_a_value {
    use differentiate::prelude::*;

    use num_traits::NumCast;
    fn through<T: NumCast>(v: f64) -> f64 {
        T::from(v).unwrap().to_f64().unwrap()
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let w = [2.7, 1.5].map(through::<i32>);
        w[0] * x[0] + w[1] * x[1]
    }

    judge_at!(&[1.3, 2.7, 0.4, 5.1]);
}

mod default_type_in_a_function_pointer {
    use differentiate::prelude::*;

    const HALVING: bool = true;
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let weight = if HALVING {
            |k: usize| 1.0 / (1 << k) as f64
        } else {
            |_: usize| 1.0
        };
        let mut s = 0.0;
        for k in 0..x.len() {
            s += weight(k) * x[k];
        }
        s
    }

    judge_at!(&[1.3, 2.7, 0.4, 5.1]);
}

mod arguments_of_a_type_and_of_its_function {
    use differentiate::prelude::*;

    struct S<T>(T);
    impl<T> S<T> {
        fn same<U>(u: U) -> U {
            u
        }
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        x[0] * S::<f32>::same::<f64>(0.1) as f64
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4, 1.9]);
}

mod literals_that_a_conversion_settles {
    use differentiate::prelude::*;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        x[0] * u8::from(!0 >> 1) as f64
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4, 1.9]);
}

mod default_type_in_a_closure_that_is_chosen {
    use differentiate::prelude::*;

    const HALVE: bool = true;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let half = |n: usize| {
            let mut step = 1;
            for _ in 0..n {
                step *= 2;
            }
            step as usize % n
        };
        let last = |n: usize| n - 1;
        let pick = if HALVE { half } else { last };
        x[pick(x.len())] * x[0]
    }

    judge_at!(&[0.7, 1.3, 2.1]);
}

mod default_type_in_the_impl_of_an_unimported_trait {
    use differentiate::differentiate;
    #[derive(Clone, Copy)]
    struct B(usize);
    impl std::ops::Add for B {
        type Output = B;
        fn add(self, o: B) -> B {
            debug_assert!(self.0.add(o.0) < 99);
            let mut s = self.0;
            for i in 0..100 {
                if i * 2 < 3 {
                    s += o.0;
                }
            }
            B(s)
        }
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        x[0] * (B(1) + B(2)).0 as f64
    }

    judge_at!(&[1.5, 2.5, 4.0]);
}

mod recursion_with_an_impure_end {
    use differentiate::prelude::*;
    use std::cell::Cell;

    thread_local!(static CALLS: Cell<u32> = const { Cell::new(0) });

    fn descend(n: u32) -> u32 {
        if n == 0 {
            CALLS.replace(CALLS.get() + 1)
        } else {
            descend(n - 1)
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        x.iter().map(|own| own * f64::from(descend(2))).sum()
    }

    #[test]
    fn is_called_every_time() {
        assert_eq!(f::grad(&[1.0; 20]), Vec::from_iter((0..20).map(f64::from)));
    }
}

#[allow(unstable_name_collisions)]
mod method_that_std_has_only_for_unsigned {
    use differentiate::*;
    trait Up {
        fn div_ceil(self, b: Self) -> Self;
    }
    impl Up for i32 {
        fn div_ceil(self, b: i32) -> i32 {
            (self + b - 1) / b
        }
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        let n = -(x.len() as i32);
        x[0] * n.div_ceil(2) as f64
    }

    judge_at!(&[0.7, 1.3, -0.4, 2.1]);
}

mod constant_that_std_has_only_for_floats {
    use differentiate::*;
    mod m {
        use differentiate::*;
        trait Cost {
            const INFINITY: Self;
        }
        impl Cost for i32 {
            const INFINITY: i32 = 1000;
        }
        #[differentiate]
        pub fn g(x: f64, n: i32) -> f64 {
            x * n.min(i32::INFINITY) as f64
        }
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        m::g(x[0], x.len() as i32)
    }

    judge_at!(&[0.7, 1.3, -0.4, 2.1]);
}
