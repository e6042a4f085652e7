//! The siblings of scalar rules: float methods on receivers whose type the macro cannot see, and `libm`'s functions.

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
        Pullback<
            float_ports!($number; $($x)+ $(; $n)?),
            $number,
            Partials<$crate::rules::one_each!($($x)+: $crate::rules::slope_type!($number, $slope))>,
        >
    };
}

/// The three siblings of `$plain`, a function of floats of the type `$F` whose partial derivatives `$rule` gives.
/// Their names end in `$suffix`, and the first parameter may be `self`.
macro_rules! float_siblings {
    ($vis:vis [$($suffix:tt)*] $plain:path, $rule:path, $F:ty: ($($x:ident),+ $(; $n:ident: $N:ty)?) $slope:tt) => { pastey::paste! {
        #[inline]
        $vis fn [<__reverse $($suffix)*>]($($x: $F,)+ $($n: $N,)? _: Call<'_>) -> ($F, float_pullback!($F, $slope; $($x)+ $(; $n)?)) {
            let (y, ports) = ($plain($($x,)+ $($n)?), ($(port(&$x),)+ $(port(&$n))?));
            (y, Pullback::from_sweep(ports, Partials($rule($($x,)+ $($n,)? y))))
        }

        #[inline]
        $vis fn [<__forward $($suffix)*>]<K: Kind>(
            $($x: $F,)+ $($n: $N,)? _: Call<'_, K>, tangents: impl Lenders<float_ports!(K::Of<$F>; $($x)+ $(; $n)?)>,
        ) -> ($F, K::Of<$F>) {
            let (y, ports) = ($plain($($x,)+ $($n)?), ($(port(&$x),)+ $(port(&$n))?));
            let ($([<by_ $x>],)+) = $rule($($x,)+ $($n,)? y);
            (y, tangents.lend_all(&ports, |($([<d_ $x>],)+ ..)| float_siblings!(@sum $(chain(*[<d_ $x>], [<by_ $x>])),+)))
        }

        #[inline]
        $vis fn [<__second $($suffix)*>](
            $($x: $F,)+ $($n: $N,)? call: Call<'_>, tangents: impl Lenders<float_ports!($F; $($x)+ $(; $n)?)>,
        ) -> ($F, $F, float_pullback!(Pair<$F>, $slope; $($x)+ $(; $n)?)) {
            let ports = ($(port(&$x),)+ $(port(&$n))?);
            let ($(mut [<d_ $x>],)+) = tangents.lend_all(&ports, |($([<d_ $x>],)+ ..)| ($(*[<d_ $x>],)+));
            let tangents = ($(&mut [<d_ $x>],)+ $(no_tangent(&$n))?);
            let (y, tangent) = Self::[<__forward $($suffix)*>]($($x,)+ $($n,)? call, tangents);
            let partials = $rule($(Pair::new($x, [<d_ $x>]),)+ $($n,)? Pair::new(y, tangent));
            (y, tangent, Pullback::from_sweep(($(port(&$x),)+ $(port(&$n))?), Partials(partials)))
        }
    }};
    (@sum $first:expr $(, $rest:expr)*) => { $first $(+ $rest)* };
}

/// What `float_siblings!` names.
pub(crate) mod names {
    pub(crate) use super::{Partials, no_tangent};
    pub(crate) use crate::protocol::{Call, Kind, Lenders, Pair, Pullback, chain, port};
    pub(crate) use {float_ports, float_pullback, float_siblings};
}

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
