//! Impls that are for another instance of a type, or that lose to a trait.

mod inherent_method_of_another_instance {
    use differentiate::prelude::*;
    #[derive(Differentiable)]
    pub struct Norm<const P: usize> {
        pub w: f64,
    }
    #[differentiate]
    impl Norm<1> {
        pub fn cost(&self, x: f64) -> f64 {
            self.w * x.abs()
        }
    }
    #[differentiate]
    pub trait Cost {
        fn cost(&self, x: f64) -> f64;
    }
    #[differentiate]
    impl Cost for Norm<2> {
        fn cost(&self, x: f64) -> f64 {
            self.w * x * x
        }
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        let n = Norm::<2> { w: 1.0 };
        n.cost(x[0]) * x[1]
    }

    judge_at!(&[1.5, 0.7]);
}

mod constant_of_another_instance {
    use differentiate::prelude::*;
    struct Rule<const N: usize>;
    trait Order {
        const H: f64 = 1.0;
    }
    impl<const N: usize> Order for Rule<N> {}
    impl Rule<2> {
        const H: f64 = 0.5;
    }
    fn k() -> f64 {
        Rule::<3>::H
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * x[1] * k()
    }

    judge_at!(&[1.5, 0.7]);
}

mod bound_that_is_not_met {
    use differentiate::prelude::*;
    struct W<T>(T);
    trait Heavy {}
    impl Heavy for f32 {}
    impl<T: Heavy> W<T> {
        fn mass(&self) -> f64 {
            9.0
        }
    }
    trait Body {
        fn mass(&self) -> f64 {
            1.0
        }
    }
    impl<T> Body for W<T> {}
    fn k() -> f64 {
        W(1.0f64).mass()
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * x[1] * k()
    }

    judge_at!(&[1.5, 0.7]);
}

mod method_behind_deref {
    use differentiate::prelude::*;
    struct Inner(f64);
    impl Inner {
        fn get(&self) -> f64 {
            self.0
        }
    }
    struct W<T>(Inner, T);
    impl<T> std::ops::Deref for W<T> {
        type Target = Inner;
        fn deref(&self) -> &Inner {
            &self.0
        }
    }
    impl W<bool> {
        fn get(&self) -> f64 {
            -self.0.0
        }
    }
    fn k() -> f64 {
        W(Inner(2.0), 1u8).get()
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * x[1] * k()
    }

    judge_at!(&[1.5, 0.7]);
}

mod conversion_from_itself {
    use differentiate::prelude::*;
    struct Len<const U: u8>(f64);
    impl From<Len<1>> for Len<0> {
        fn from(l: Len<1>) -> Self {
            Len(l.0 * 0.3048)
        }
    }
    fn k() -> f64 {
        let m: Len<0> = Len(2.0);
        Len::<0>::from(m).0
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * x[1] * k()
    }

    judge_at!(&[1.5, 0.7]);
}

mod blanket_impl_in_generic_code {
    use differentiate::prelude::*;
    trait Base {
        fn v(&self) -> f64;
    }
    trait Ext {
        fn energy(&self) -> f64;
    }
    impl<T: Base> Ext for T {
        fn energy(&self) -> f64 {
            self.v() * self.v()
        }
    }
    struct V(f64);
    impl Base for V {
        fn v(&self) -> f64 {
            self.0
        }
    }
    impl V {
        fn energy(&self) -> f64 {
            0.5 * self.0
        }
    }
    fn g<T: Base>(t: &T) -> f64 {
        t.energy()
    }
    fn k() -> f64 {
        g(&V(3.0))
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * x[1] * k()
    }

    judge_at!(&[1.5, 0.7]);
}

mod foreign_trait_on_a_number {
    use differentiate::prelude::*;
    use num_traits::Inv;
    trait Group {
        fn inv(&self) -> Self;
    }
    impl Group for f64 {
        fn inv(&self) -> f64 {
            -*self
        }
    }
    fn k() -> f64 {
        let a: f64 = 4.0;
        a.inv()
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * x[1] * k()
    }

    judge_at!(&[1.5, 0.7]);
}

mod operator_trait_on_a_number {
    use differentiate::prelude::*;
    use std::ops::Add;
    trait Tropical {
        fn add(&self, o: f64) -> f64;
    }
    impl Tropical for f64 {
        fn add(&self, o: f64) -> f64 {
            f64::max(*self, o)
        }
    }
    fn k() -> f64 {
        let a: f64 = 4.0;
        a.add(1.0)
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * x[1] * k()
    }

    judge_at!(&[1.5, 0.7]);
}

mod operator_bound {
    use differentiate::prelude::*;
    use std::ops::Neg;
    trait Flip {
        fn neg(&self) -> f64;
    }
    impl Flip for f64 {
        fn neg(&self) -> f64 {
            1.0 - *self
        }
    }
    fn g<T: Neg<Output = T>>(t: T) -> T {
        t.neg()
    }
    fn k() -> f64 {
        g(0.25f64)
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * x[1] * k()
    }

    judge_at!(&[1.5, 0.7]);
}

mod method_of_a_float_bound {
    use differentiate::prelude::*;
    use num_traits::Float;
    mod ext {
        pub trait Ext {
            fn is_zero(&self) -> bool;
        }
        impl Ext for f64 {
            fn is_zero(&self) -> bool {
                f64::abs(*self) < 0.1
            }
        }
    }
    use ext::Ext;
    fn g<T: Float>(t: T) -> bool {
        t.is_zero()
    }
    fn k() -> f64 {
        if g(0.01f64) { 1.0 } else { 2.0 }
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * x[1] * k()
    }

    judge_at!(&[1.5, 0.7]);
}

mod default_type_argument {
    use differentiate::prelude::*;
    mod m {
        pub struct W<T = u8>(pub T);
        pub fn k() -> f64 {
            let w: W = W(200);
            (w.0 << 1) as f64
        }
    }
    use m::k;
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * x[1] * k()
    }

    judge_at!(fast: &[1.5, 0.7]);
}

mod literal_typed_by_an_impl {
    use differentiate::prelude::*;
    mod m {
        pub struct W<T>(pub T);
        impl W<f32> {
            pub fn wide(&self) -> f64 {
                self.0 as f64
            }
        }
        pub fn k() -> f64 {
            W(0.1).wide()
        }
    }
    use m::k;
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * x[1] * k()
    }

    judge_at!(fast: &[1.5, 0.7]);
}

mod generic_method_of_slices {
    use differentiate::prelude::*;
    trait Ext {
        fn split(&self) -> (f64, f64);
    }
    impl Ext for [f64; 2] {
        fn split(&self) -> (f64, f64) {
            (self[0], self[1])
        }
    }
    fn k() -> f64 {
        [1.0f64, 2.0].split().1
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * x[1] * k()
    }

    judge_at!(&[1.5, 0.7]);
}

mod module_named_like_a_primitive {
    use differentiate::prelude::*;
    use std::usize;
    struct P<const N: usize>([f64; N]);
    impl<const N: usize> P<N> {
        fn get(&self) -> f64 {
            self.0[0]
        }
    }
    fn k() -> f64 {
        P([1.0f64, 2.0]).get()
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * x[1] * k()
    }

    judge_at!(fast: &[1.5, 0.7]);
}

mod bound_on_self {
    use differentiate::prelude::*;
    struct P(f64)
    where
        Self: Sized;
    impl P {
        fn get(&self) -> f64 {
            self.0
        }
    }
    fn k() -> f64 {
        P(1.0).get()
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * x[1] * k()
    }

    judge_at!(&[1.5, 0.7]);
}

mod behind_an_opaque_result {
    use differentiate::*;
    use std::ops::Mul;
    #[derive(Clone, Copy)]
    struct V(f64);
    impl V {
        fn mul(self, k: f64) -> f64 {
            self.0 * k * 10.0
        }
    }
    impl Mul<f64> for V {
        type Output = f64;
        fn mul(self, k: f64) -> f64 {
            self.0 * k
        }
    }
    fn mk() -> impl Mul<f64, Output = f64> {
        V(2.0)
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        let k = mk().mul(3.0);
        x[0] * k
    }

    judge_at!(&[0.7, 1.3, -0.4, 2.1]);
}

mod blanket_impl_without_bounds {
    use differentiate::*;
    #[derive(Clone, Copy)]
    struct P;
    impl P {
        fn weight(&self) -> f64 {
            3.0
        }
    }
    trait W {
        fn weight(&self) -> f64 {
            1.0
        }
    }
    impl<T> W for T {}
    fn g<T>(t: &T) -> f64 {
        t.weight()
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * g(&P)
    }

    judge_at!(&[0.7, 1.3, -0.4, 2.1]);
}

mod error_converted_in_a_closure {
    use differentiate::prelude::*;

    #[derive(Clone, Copy)]
    enum Inner {
        Negative(usize),
        Large(usize),
    }
    #[derive(Clone, Copy)]
    enum Outer {
        Overflow(usize),
        Domain(usize),
    }
    impl From<Inner> for Outer {
        fn from(e: Inner) -> Outer {
            match e {
                Inner::Negative(n) => Outer::Domain(n),
                Inner::Large(n) => Outer::Overflow(n),
            }
        }
    }
    fn check(n: usize) -> Result<usize, Inner> {
        if n < 5 {
            Err(Inner::Negative(n))
        } else if n > 100 {
            Err(Inner::Large(n))
        } else {
            Ok(n)
        }
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        let step = |n: usize| {
            let k = check(n)?;
            Ok::<_, Outer>(k + 1)
        };
        match step(x.len()) {
            Ok(k) => x[0] * k as f64,
            Err(Outer::Overflow(_)) => 100.0 * x[1],
            Err(Outer::Domain(_)) => x[2],
        }
    }

    judge_at!(&[0.7, 1.3, -0.4, 2.1]);
}

mod error_converted_to_a_parameter {
    use differentiate::prelude::*;

    #[derive(Clone, Copy)]
    struct Inner(usize);
    #[derive(Clone, Copy)]
    struct Outer(usize);
    impl From<Inner> for Outer {
        fn from(e: Inner) -> Outer {
            Outer(e.0 + 10)
        }
    }
    fn check(n: usize) -> Result<usize, Inner> {
        if n > 2 { Err(Inner(n)) } else { Ok(n) }
    }
    fn run<E: From<Inner>>(n: usize) -> Result<usize, E> {
        Ok(check(n)?)
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        match run(x.len()) {
            Ok(k) => x[0] * k as f64,
            Err(Outer(e)) => x[1] * e as f64,
        }
    }

    judge_at!(&[0.7, 1.3, -0.4, 2.1]);
}

mod equality_with_another_instance {
    use differentiate::prelude::*;

    #[derive(PartialEq, Clone, Copy)]
    struct Length<const EXP: u32>(u32);
    impl PartialEq<Length<3>> for Length<0> {
        fn eq(&self, o: &Length<3>) -> bool {
            self.0 == o.0 * 1000
        }
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        let (m, km): (Length<0>, Length<3>) = (Length(1000), Length(1));
        if m == km { x[0] } else { x[1] }
    }

    judge_at!(&[1.5, 0.7, 2.3]);
}

mod equality_of_a_reference {
    use differentiate::prelude::*;

    #[derive(PartialEq)]
    struct Sample(u8);
    impl PartialEq<Sample> for &Sample {
        fn eq(&self, _: &Sample) -> bool {
            true
        }
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        if &Sample(1) == Sample(2) { x[0] } else { x[1] }
    }

    judge_at!(&[1.5, 0.7, 2.3]);
}

mod default_of_another_instance {
    use differentiate::prelude::*;

    #[derive(Default)]
    struct Scaled<const E: u32>(u32);
    impl Scaled<0> {
        fn default() -> Self {
            Scaled(7)
        }
    }
    #[differentiate]
    pub fn f(x: &[f64]) -> f64 {
        x[0] * (Scaled::<3>::default().0 as f64) + x[1]
    }

    judge_at!(&[1.5, 0.7, 2.3]);
}
