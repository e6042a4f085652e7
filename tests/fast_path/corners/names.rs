//! Names that mean something else than they seem to.

mod constant_of_an_inner_block {
    use differentiate::prelude::*;

    const GAIN: f64 = 2.0;
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let inner = {
            const GAIN: f64 = 5.0;
            GAIN * x[0]
        };
        inner + GAIN * x[1]
    }

    judge_at!(&[0.7, -1.3, 2.1, 0.4]);
}

mod glob_in_a_body {
    use differentiate::prelude::*;

    pub const TAU: f64 = 0.25;
    fn turn() -> f64 {
        use std::f64::consts::*;
        TAU
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        (turn() * x[0]).sin() * (-x[1] / TAU).exp()
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod own_type_named_range {
    use differentiate::prelude::*;

    struct Range {
        at: usize,
        end: usize,
        step: usize,
    }
    impl Iterator for Range {
        type Item = usize;
        fn next(&mut self) -> Option<usize> {
            if self.at >= self.end {
                return None;
            }
            self.at += self.step;
            Some(self.at - self.step)
        }
    }
    fn total(n: usize) -> f64 {
        let mut s = 0.0;
        for k in (Range {
            at: 0,
            end: n,
            step: 2,
        }) {
            s += k as f64;
        }
        s
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        total(x.len()) * x[0] * x[1]
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod trait_method_in_a_generic_function {
    use differentiate::prelude::*;

    mod units {
        pub trait Scale {
            fn scale(&self) -> f64;
        }
    }
    use units::Scale;
    struct Km {
        n: usize,
    }
    impl Km {
        fn scale(&self) -> f64 {
            self.n as f64
        }
    }
    impl Scale for Km {
        fn scale(&self) -> f64 {
            1000.0 * Km::scale(self)
        }
    }
    fn metres<T: Scale>(t: &T) -> f64 {
        t.scale()
    }
    fn factor() -> f64 {
        metres(&Km { n: 2 })
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        factor() * x[0] * x[1]
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod constant_pattern_in_lower_case {
    use differentiate::prelude::*;

    #[allow(non_upper_case_globals)]
    const kFirst: usize = 0;
    #[allow(non_upper_case_globals)]
    fn weight(i: usize) -> f64 {
        match i {
            kFirst => 0.5,
            _ => 1.0,
        }
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let mut s = 0.0;
        for i in 0..x.len() {
            s += weight(i) * x[i] * x[i];
        }
        s
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod packed_table {
    use differentiate::prelude::*;

    #[derive(Clone, Copy)]
    #[repr(C, packed)]
    struct Entry {
        at: u8,
        weight: f64,
    }
    const TABLE: [Entry; 2] = [Entry { at: 0, weight: 0.5 }, Entry { at: 2, weight: 1.5 }];
    fn weight(k: usize) -> f64 {
        TABLE[k].weight + TABLE[k].at as f64
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        weight(0) * x[0] * x[1] + weight(1) * x[2]
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod constant_of_an_outer_block {
    use differentiate::prelude::*;

    const A: f64 = 2.0;
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        const B: f64 = A * 3.0;
        if x.len() > 1 {
            const A: f64 = 100.0;
            x[0] * B + x[1] * A
        } else {
            0.0
        }
    }

    judge_at!(fast: &[0.7, 1.3, 2.1, 0.4]);
}

mod function_that_a_macro_wrote {
    use differentiate::prelude::*;

    macro_rules! leaky {
        ($name:ident) => {
            #[differentiate]
            fn $name(x: f64) -> f64 {
                x.max(0.5 * x)
            }
        };
    }
    leaky!(relu);
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        relu(-x[0]) * x[1]
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod twin_that_a_macro_wrote {
    const GAIN: f64 = 2.0;
    #[differentiate::differentiate]
    fn f(x: &[f64]) -> f64 {
        GAIN * x[0]
    }

    macro_rules! twin {
        ($name:ident) => {
            const GAIN: f64 = 5.0;
            #[differentiate::differentiate]
            fn $name(x: &[f64]) -> f64 {
                GAIN * x[0]
            }
        };
    }
    mod inner {
        twin!(f);
        judge_at!(&[0.7]);
    }
    judge_at!(fast: &[0.7]);
}

mod function_in_an_included_file {
    include!("included.rs");

    #[differentiate]
    fn softplus(x: f64) -> f64 {
        x * x
    }

    judge_at!(&[0.7, 1.3]);
}

mod prelude_name_from_a_glob {
    use differentiate::prelude::*;

    mod tools {
        pub fn drop(count: &mut usize) {
            *count += 2;
        }
    }
    use tools::*;
    fn count() -> f64 {
        let mut count = 1;
        drop(&mut count);
        count as f64
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        count() * x[0] * x[1]
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod constant_pattern_from_a_glob {
    use differentiate::prelude::*;

    #[allow(non_upper_case_globals)]
    mod limits {
        pub const first_position: usize = 0;
    }
    use limits::*;
    #[allow(non_upper_case_globals)]
    fn weight(i: usize) -> f64 {
        match i {
            first_position => 0.5,
            _ => 1.0,
        }
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        (0..x.len()).map(|i| weight(i) * x[i] * x[i]).sum()
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod own_module_named_like_a_crate {
    use differentiate::prelude::*;

    mod core {
        pub mod f64 {
            pub mod consts {
                pub const PI: f64 = 3.0;
            }
        }
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        core::f64::consts::PI * x[0] * x[1]
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod own_macro_named_like_one_of_std {
    use differentiate::prelude::*;

    macro_rules! assert_ne {
        ($a:expr, $b:expr) => {
            $a += $b
        };
    }
    fn gain() -> f64 {
        let mut gain = 1.0;
        assert_ne!(gain, 2.0);
        gain
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        gain() * x[0] * x[1]
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod function_beside_a_struct_of_its_name {
    use differentiate::prelude::*;

    struct Span {
        length: usize,
    }
    #[allow(non_snake_case)]
    mod build {
        pub fn Span(length: usize) -> super::Span {
            super::Span { length: 2 * length }
        }
    }
    use build::Span;
    fn gain() -> f64 {
        Span(3).length as f64
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        gain() * x[0] * x[1]
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod parameter_in_an_associated_constant {
    use differentiate::prelude::*;

    const N: usize = 5;
    #[derive(Differentiable)]
    struct Samples<const N: usize>([f64; N]);
    #[differentiate]
    impl<const N: usize> Samples<N> {
        const COUNT: f64 = N as f64;
        fn mean(&self) -> f64 {
            self.0.iter().sum::<f64>() / Self::COUNT
        }
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        Samples([x[0], x[1]]).mean()
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4, 1.9]);
}

mod parameter_of_a_trait {
    use differentiate::prelude::*;

    const N: usize = 5;
    trait W<const N: usize = 2> {
        fn width(&self) -> usize {
            N
        }
    }
    #[derive(Differentiable)]
    struct S;
    impl W for S {}
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        x[0] * S.width() as f64
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4, 1.9]);
}

mod import_through_a_later_import {
    use differentiate::prelude::*;

    fn a() -> f64 {
        2.0
    }
    fn b() -> f64 {
        3.0
    }
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        use a as b;
        use b as c;
        x[0] * c()
    }

    judge_at!(&[1.5, 2.5, 4.0]);
}

mod conditional_statement_in_a_constant {
    use differentiate::differentiate;
    const SCALE: Option<f64> = Some(8.0);
    const K: f64 = {
        let mut k = 1.0;
        #[cfg(any())]
        if let Some(s) = SCALE {
            k *= s;
        }
        k
    };
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        x[0] * K
    }

    judge_at!(&[1.5, 2.5, 4.0]);
}

mod conditional_element {
    use differentiate::differentiate;
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let v = vec![
            #[cfg(any())]
            (x[0] * x[1]),
            x[2],
        ];
        v[0]
    }

    judge_at!(&[1.5, 2.5, 4.0]);
}

mod conditional_argument_and_field {
    use differentiate::prelude::*;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let pair = (
            #[cfg(any())]
            x[0],
            x[1],
            x[2],
        );
        pair.0.max(
            #[cfg(any())]
            x[3],
            x[0],
        ) * pair.1
    }

    judge_at!(&[0.7, 1.3, 2.1, 0.4]);
}

mod capital_variables {
    use differentiate::prelude::*;

    const N: usize = 2;

    #[allow(non_snake_case)]
    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        let (T, P) = (x[0], x[1]);
        let power = |Degree: usize| match Degree {
            N => T * T,
            other => T * other as f64,
        };
        P * power(x.len()) + power(x.len() - 1)
    }

    judge_at!(fast: &[0.7, 1.3, 2.1]);
}
