//! The siblings of float methods, for receivers whose type the macro cannot see.

use crate::protocol::{
    Call, Chain, Kind, Lenders, Pair, Pullback, Real, Shadow, Sweep, Value, chain, port,
};
use crate::rules;

/// The sweep of a scalar function: a tuple of its partial derivatives.
pub struct Partials<T>(pub(crate) T);

macro_rules! partials {
    ($(($($index:tt $P:ident),+) $(and $constant:ty)?;)*) => {$(
        impl<N: Shadow + Copy + Chain<P>, P: Copy> Sweep<N, ($(rules::same_type!($P, Value<N>),)+ $($constant,)?)> for Partials<($($P,)+)> {
            #[inline]
            fn sweep(&self, seed: N, targets: ($(rules::same_type!($P, &mut N),)+ $(&mut <$constant as crate::protocol::Port>::Target,)?), _: Call<'_>) {
                $(targets.$index.accumulate(chain(seed, self.0.$index));)+
            }
        }
    )*};
}
partials! {
    (0 P);
    (0 P) and Value<crate::protocol::NoGradient>;
    (0 P, 1 P);
    (0 P, 1 P, 2 P);
}

/// The tuple of ports of a float method whose floats have the shadow `$number`.
macro_rules! float_ports {
    ($number:ty; $($x:ident)+ $(; $n:ident)?) => {
        ($($crate::rules::same_type!($x, $crate::protocol::Value<$number>),)+ $($crate::rules::same_type!($n, $crate::protocol::Value<$crate::protocol::NoGradient>),)?)
    };
}

/// The pullback of a float method whose floats have the shadow `$number`.
macro_rules! float_pullback {
    ($number:ty, $slope:tt; $($x:ident)+ $(; $n:ident)?) => {
        $crate::protocol::Pullback<
            $crate::rules::float_methods::float_ports!($number; $($x)+ $(; $n)?),
            $number,
            $crate::rules::float_methods::Partials<$crate::rules::one_each!($($x)+: $crate::rules::slope_type!($number, $slope))>,
        >
    };
}

/// The three siblings of one row of the table of rules, as provided methods of a trait.
macro_rules! float_siblings {
    ($name:ident($x:ident $(, $other:ident)* $(; $n:ident: $N:ty)?) $slope:tt) => { pastey::paste! {
        #[inline]
        fn [<__reverse_ $name>](
            self, $($other: Self,)* $($n: $N,)? _: $crate::protocol::Call<'_>,
        ) -> (Self, $crate::rules::float_methods::float_pullback!(Self, $slope; $x $($other)* $(; $n)?)) {
            let y = self.$name($($other,)* $($n)?);
            let ports = ($crate::protocol::port(&self), $($crate::protocol::port(&$other),)* $($crate::protocol::port(&$n))?);
            let partials = $crate::rules::$name(self, $($other,)* $($n,)? y);
            (y, $crate::protocol::Pullback::from_sweep(ports, $crate::rules::float_methods::Partials(partials)))
        }

        #[inline]
        fn [<__forward_ $name>]<K: $crate::protocol::Kind>(
            self, $($other: Self,)* $($n: $N,)? _: $crate::protocol::Call<'_, K>,
            tangents: impl $crate::protocol::Lenders<$crate::rules::float_methods::float_ports!(K::Of<Self>; $x $($other)* $(; $n)?)>,
        ) -> (Self, K::Of<Self>) {
            let y = self.$name($($other,)* $($n)?);
            let ports = ($crate::protocol::port(&self), $($crate::protocol::port(&$other),)* $($crate::protocol::port(&$n))?);
            let ([<by_ $x>], $([<by_ $other>],)*) = $crate::rules::$name(self, $($other,)* $($n,)? y);
            let tangent = tangents.lend_all(&ports, |($x, $($other,)* ..)| {
                $crate::protocol::chain(*$x, [<by_ $x>]) $(+ $crate::protocol::chain(*$other, [<by_ $other>]))*
            });
            (y, tangent)
        }

        #[inline]
        fn [<__second_ $name>](
            self, $($other: Self,)* $($n: $N,)? call: $crate::protocol::Call<'_>,
            tangents: impl $crate::protocol::Lenders<$crate::rules::float_methods::float_ports!(Self; $x $($other)* $(; $n)?)>,
        ) -> (Self, Self, $crate::rules::float_methods::float_pullback!($crate::protocol::Pair<Self>, $slope; $x $($other)* $(; $n)?)) {
            let ports = ($crate::protocol::port(&self), $($crate::protocol::port(&$other),)* $($crate::protocol::port(&$n))?);
            let (mut [<d_ $x>], $(mut [<d_ $other>],)*) = tangents.lend_all(&ports, |($x, $($other,)* ..)| (*$x, $(*$other,)*));
            let tangents = (&mut [<d_ $x>], $(&mut [<d_ $other>],)* $($crate::rules::float_methods::no_tangent(&$n))?);
            let (y, tangent) = self.[<__forward_ $name>]($($other,)* $($n,)? call, tangents);
            let partials = $crate::rules::$name(
                $crate::protocol::Pair::new(self, [<d_ $x>]),
                $($crate::protocol::Pair::new($other, [<d_ $other>]),)*
                $($n,)?
                $crate::protocol::Pair::new(y, tangent),
            );
            let ports = ($crate::protocol::port(&self), $($crate::protocol::port(&$other),)* $($crate::protocol::port(&$n))?);
            (y, tangent, $crate::protocol::Pullback::from_sweep(ports, $crate::rules::float_methods::Partials(partials)))
        }
    }};
}
pub(crate) use {float_ports, float_pullback, float_siblings};

#[inline]
pub(crate) fn no_tangent<T>(_: &T) -> &'static mut crate::protocol::NoGradient {
    crate::protocol::nothing()
}

/// The sweep of `sin_cos`: the derivatives of its two results.
pub struct SinCos<N>(N, N);

impl<N: Shadow + Copy + Chain<N>> Sweep<(N, N), (Value<N>,)> for SinCos<N> {
    #[inline]
    fn sweep(&self, (d_sin, d_cos): (N, N), (target,): (&mut N,), _: Call<'_>) {
        target.accumulate(chain(d_sin, self.0));
        target.accumulate(chain(d_cos, self.1));
    }
}

type Both<N> = (N, N);
pub type SinCosPullback<N> = Pullback<(Value<N>,), Both<N>, SinCos<N>>;

/// The only float method with two results, each of which is the other's derivative.
pub trait SinCosSiblings: Real {
    #[inline]
    fn __reverse_sin_cos(self, _: Call<'_>) -> (Both<Self>, SinCosPullback<Self>) {
        let (sin, cos) = self.sin_cos();
        (
            (sin, cos),
            Pullback::from_sweep((port(&self),), SinCos(cos, -sin)),
        )
    }

    #[inline]
    fn __forward_sin_cos<K: Kind>(
        self,
        _: Call<'_, K>,
        tangents: impl Lenders<(Value<K::Of<Self>>,)>,
    ) -> (Both<Self>, Both<K::Of<Self>>) {
        let (sin, cos) = self.sin_cos();
        let tangent = tangents.lend_all(&(port(&self),), |(tangent,)| *tangent);
        ((sin, cos), (chain(tangent, cos), chain(tangent, -sin)))
    }

    #[inline]
    fn __second_sin_cos(
        self,
        call: Call<'_>,
        tangents: impl Lenders<(Value<Self>,)>,
    ) -> (Both<Self>, Both<Self>, SinCosPullback<Pair<Self>>) {
        let (values, tangents) = self.__forward_sin_cos(call, tangents);
        let (sin, cos) = (
            Pair::new(values.0, tangents.0),
            Pair::new(values.1, tangents.1),
        );
        (
            values,
            tangents,
            Pullback::from_sweep((port(&self),), SinCos(cos, -sin)),
        )
    }
}

impl<F: Real> SinCosSiblings for F {}
