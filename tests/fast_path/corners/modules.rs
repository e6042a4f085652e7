//! Names from other modules, from macros and under conditions.

mod rule_of_a_shadowed_function {
    use differentiate::prelude::*;
    mod special {
        use differentiate::prelude::*;
        pub fn gain(x: f64) -> f64 {
            x * x
        }
        #[derivative(of = gain)]
        pub fn gain_slope(x: f64) -> f64 {
            2.0 * x
        }
    }
    use special::*;
    fn gain(x: f64) -> f64 {
        10.0 * x
    }
    fn k() -> f64 {
        gain(3.0)
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * x[1] * k()
    }

    judge_at!(fast: &[1.5, 0.7]);
}

mod import_in_a_body_beside_a_rule {
    use differentiate::prelude::*;
    fn gain(x: f64) -> f64 {
        x * x
    }
    #[derivative(of = gain)]
    fn gain_slope(x: f64) -> f64 {
        2.0 * x
    }
    mod o {
        pub fn gain(x: f64) -> f64 {
            10.0 * x
        }
    }
    fn k() -> f64 {
        use o::gain;
        gain(3.0)
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        k() * x[0] * x[1]
    }

    judge_at!(fast: &[1.5, 0.7]);
}

mod constant_that_a_macro_names {
    use differentiate::prelude::*;
    use std::f64::consts::*;
    macro_rules! constants { ($($n:ident : $t:ty = $v:expr;)*) => { $(const $n: $t = $v;)* } }
    constants! { E: f64 = 200.0; }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        E * PI * x[0] * x[1]
    }

    judge_at!(&[1.5, 0.7]);
}

mod function_that_a_macro_names {
    use differentiate::prelude::*;
    macro_rules! activation {
        ($n:ident($x:ident) = $e:expr) => {
            #[differentiate]
            fn $n($x: f64) -> f64 {
                $e
            }
        };
    }
    activation!(sigmoid(x) = x / (1.0 + x.abs()));
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        sigmoid(x[0]) * x[1]
    }

    judge_at!(&[1.5, 0.7]);
}

mod import_that_a_macro_writes {
    use differentiate::prelude::*;
    pub mod a {
        pub const K: f64 = 1.0;
    }
    pub mod b {
        pub const K: f64 = 2.0;
    }
    use a::*;
    macro_rules! tuned {
        () => {
            use $crate::corners::modules::import_that_a_macro_writes::b::K;
        };
    }
    tuned!();
    fn k() -> f64 {
        K
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * x[1] * k()
    }

    judge_at!(&[1.5, 0.7]);
}

mod macro_after_return {
    use differentiate::prelude::*;
    fn g() -> f64 {
        1.0
    }
    macro_rules! mk {
        () => {
            fn g() -> f64 {
                2.0
            }
        };
    }
    fn k() -> f64 {
        return g();
        mk!();
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * x[1] * k()
    }

    judge_at!(&[1.5, 0.7]);
}

mod method_that_a_macro_names {
    use differentiate::prelude::*;
    struct Parcel {
        m: f64,
    }
    macro_rules! getter {
        ($n:ident, $f:ident) => {
            impl Parcel {
                fn $n(&self) -> f64 {
                    self.$f
                }
            }
        };
    }
    getter!(mass, m);
    trait Body {
        fn mass(&self) -> f64 {
            1.0
        }
    }
    impl Body for Parcel {}
    fn k() -> f64 {
        Parcel { m: 5.0 }.mass()
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * x[1] * k()
    }

    judge_at!(&[1.5, 0.7]);
}

mod trait_method_that_a_macro_names {
    use differentiate::prelude::*;
    mod m {
        pub struct Parcel(pub f64);
        impl Parcel {
            pub fn size(&self) -> f64 {
                self.0
            }
        }
        macro_rules! t {
            ($n:ident) => {
                pub trait Measured: Sized {
                    fn $n(self) -> f64 {
                        7.0
                    }
                }
                impl Measured for Parcel {}
            };
        }
        t!(size);
        pub fn k() -> f64 {
            Parcel(2.0).size()
        }
    }
    use m::k;
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * x[1] * k()
    }

    judge_at!(&[1.5, 0.7]);
}

mod operator_that_a_macro_names {
    use differentiate::prelude::*;
    use std::ops::Add;
    #[derive(Clone, Copy)]
    struct Quantity<const LOG: bool>(f64);
    impl Add for Quantity<false> {
        type Output = Self;
        fn add(self, o: Self) -> Self {
            Quantity(self.0 + o.0)
        }
    }
    macro_rules! op { ($tr:ident, $m:ident, $op:tt) => { impl $tr for Quantity<true> { type Output = Self; fn $m(self, o: Self) -> Self { Quantity(self.0 $op o.0) } } } }
    op!(Add, add, *);
    fn k() -> f64 {
        let a: Quantity<true> = Quantity(3.0);
        (a + a).0
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * x[1] * k()
    }

    judge_at!(&[1.5, 0.7]);
}

mod trait_that_a_macro_is_given {
    use differentiate::prelude::*;
    trait Mean {
        fn mean(&self) -> f64;
    }
    impl Mean for Vec<f64> {
        fn mean(&self) -> f64 {
            1.0
        }
    }
    macro_rules! im {
        ($t:ident) => {
            impl $t for [f64; 2] {
                fn mean(&self) -> f64 {
                    2.0
                }
            }
        };
    }
    im!(Mean);
    fn k() -> f64 {
        let a = [1.0f64, 2.0];
        Mean::mean(&a)
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * x[1] * k()
    }

    judge_at!(&[1.5, 0.7]);
}

mod conditional_export {
    use differentiate::prelude::*;
    pub struct Parcel(pub f64);
    impl Parcel {
        pub fn size(&self) -> f64 {
            self.0
        }
    }
    mod ext {
        pub trait Ext {
            fn size(self) -> f64;
        }
        impl Ext for super::Parcel {
            fn size(self) -> f64 {
                7.0
            }
        }
    }
    mod pre {
        #[cfg(unix)]
        pub use super::ext::Ext;
    }
    mod m {
        use super::{Parcel, pre::Ext};
        pub fn k() -> f64 {
            Parcel(2.0).size()
        }
    }
    use m::k;
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * x[1] * k()
    }

    judge_at!(&[1.5, 0.7]);
}

mod table_of_a_private_type {
    use differentiate::prelude::*;
    mod m {
        use differentiate::prelude::*;
        struct Node {
            pub w: f64,
        }
        pub(crate) const T: [Node; 2] = [Node { w: 1.0 }, Node { w: 2.0 }];
        pub fn w(i: usize) -> f64 {
            T[i % 2].w
        }
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        let mut s = 0.0;
        for i in 0..x.len() {
            s += x[i] * m::w(i);
        }
        s
    }

    judge_at!(&[1.5, 0.7]);
}

#[cfg(feature = "libm")]
mod conditional_module_named_like_a_crate {
    use differentiate::prelude::*;
    mod approx {
        pub fn sin(x: f64) -> f64 {
            x
        }
    }
    #[cfg(windows)]
    mod libm {
        pub use super::approx::sin;
    }
    fn k() -> f64 {
        libm::sin(1.0)
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * x[1] * k()
    }

    judge_at!(&[1.5, 0.7]);
}

mod private_fields {
    use differentiate::prelude::*;

    mod settings {
        use differentiate::prelude::*;

        pub struct Settings {
            labels: Vec<String>,
            pub gain: f64,
        }

        pub fn new() -> Settings {
            Settings {
                labels: Vec::new(),
                gain: 2.0,
            }
        }

        #[derive(Differentiable)]
        pub struct Raw {
            r#type: f64,
        }
    }

    #[differentiate(wrt(x))]
    fn f(x: f64, settings: &settings::Settings) -> f64 {
        x * x * settings.gain
    }

    #[test]
    fn are_no_obstacle_unless_they_are_read() {
        assert_fast!(f);
        assert_eq!(f::grad(3.0, &settings::new()), 12.0);
    }
}

mod own_type_named_vec {
    use differentiate::prelude::*;

    #[derive(Clone, Differentiable)]
    struct Vec<T> {
        x: T,
        y: T,
    }

    #[differentiate]
    fn f(a: f64) -> Vec<f64> {
        Vec { x: a, y: a * a }
    }

    #[test]
    fn is_a_result_like_any_struct() {
        assert_eq!(f::jvp(3.0, 1.0).1.y, 6.0);
    }
}

mod import_of_a_module_alone {
    use differentiate::*;
    mod units {
        pub mod scale {
            pub const A: f64 = 1.0;
            pub fn scale() -> f64 {
                2.0
            }
        }
        pub fn scale() -> f64 {
            5.0
        }
    }
    use units::scale::{self, *};
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * scale() * scale::A
    }

    judge_at!(fast: &[0.7, 1.3, -0.4, 2.1]);
}

mod import_of_a_module_alone_in_a_body {
    use differentiate::prelude::*;
    mod units {
        pub mod scale {
            pub const A: f64 = 1.0;
        }
        pub fn scale() -> f64 {
            5.0
        }
    }
    fn scale() -> f64 {
        2.0
    }
    fn k() -> f64 {
        use units::scale::{self};
        scale() * scale::A
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * k()
    }

    judge_at!(fast: &[0.7, 1.3, -0.4, 2.1]);
}

mod private_slice {
    use differentiate::prelude::*;
    mod poly {
        use differentiate::prelude::*;
        const C: &[f64] = &[1.0, 0.5, 0.25];
        #[differentiate]
        pub fn eval(x: f64) -> f64 {
            C.iter().fold(0.0, |s, c| s * x + c)
        }
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        poly::eval(x[0])
    }

    judge_at!(fast: &[0.7, 1.3, -0.4, 2.1]);
}

mod private_static_with_an_operator {
    use differentiate::*;
    mod m {
        use differentiate::*;
        static K: f64 = 1.0 / 3.0;
        #[differentiate]
        pub fn g(x: f64) -> f64 {
            K * x * x
        }
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        m::g(x[0])
    }

    judge_at!(fast: &[0.7, 1.3, -0.4, 2.1]);
}

mod private_table_beside_a_module_of_std {
    use differentiate::prelude::*;
    mod m {
        use differentiate::prelude::*;
        use std::f32;
        const T: [f64; 2] = [f32::to_radians(30.0) as f64, 2.0];
        #[differentiate]
        pub fn g(x: f64, i: usize) -> f64 {
            T[i % 2] * x
        }
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        m::g(x[0], x.len())
    }

    judge_at!(fast: &[0.7, 1.3, -0.4, 2.1]);
}

mod private_tables_that_are_hard_to_copy {
    use differentiate::prelude::*;

    mod rows {
        use std::sync::atomic::AtomicUsize;

        pub struct Row {
            pub weight: f64,
        }
        pub struct Counted {
            pub weights: [f64; 2],
            pub hits: AtomicUsize,
        }

        const ROW: Row = Row { weight: 2.0 };
        const ROWS: [Row; 4] = [ROW; 4];
        static COUNTED: Counted = Counted {
            weights: [1.0, 3.0],
            hits: AtomicUsize::new(0),
        };

        pub fn weight(k: usize) -> f64 {
            ROWS[k].weight * COUNTED.weights[k % 2]
        }
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        (0..x.len()).map(|k| x[k] * x[k] * rows::weight(k)).sum()
    }

    judge_at!(&[0.7, 1.3, -0.4, 2.1]);
}

mod lazy_static_that_is_not_needed {
    use differentiate::prelude::*;
    use std::sync::LazyLock;

    static MISSING: LazyLock<Vec<f64>> = LazyLock::new(|| panic!("there is no such file"));

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        x.iter()
            .map(|&own| {
                if own > 9.0 {
                    own * MISSING[0]
                } else {
                    own * own
                }
            })
            .sum()
    }

    judge_at!(&[0.7, 1.3]);
}
