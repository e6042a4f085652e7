//! What a primitive says about its derivatives, and the siblings of all three modes that follow from it.

use crate::Tensor;
use crate::derivatives::form::{Forms, Outcome};
use crate::derivatives::shadow::Lane;
use autodiff_runtime::{Call, Dual, Erased, Kind, Lenders, Pullback, Real, Shadow, Single};

/// The Jacobian of one call, by input. Every method adds into `sum`.
pub trait Jacobian<F: Real>: 'static {
    /// The Jacobian times a tangent of the input.
    fn push(&self, input: usize, tangent: &Tensor<F>, sum: &mut Lane<F>);
    /// Its transpose times an adjoint of the result.
    fn pull(&self, input: usize, seed: &Tensor<F>, sum: &mut Lane<F>);
    /// The tangent of what `pull` gives for a fixed seed: zero for a linear primitive.
    fn bend(&self, _input: usize, _seed: &Tensor<F>, _motion: &Motion<F>, _sum: &mut Lane<F>) {}
}

/// The tangents of one call.
pub struct Motion<F> {
    inputs: Vec<(usize, Tensor<F>)>,
    pub result: Option<Tensor<F>>,
}

impl<F> Motion<F> {
    pub fn input(&self, input: usize) -> Option<&Tensor<F>> {
        self.inputs
            .iter()
            .find(|(moving, _)| *moving == input)
            .map(|(_, tangent)| tangent)
    }
}

/// The rule of a result that holds no floats.
impl<F: Real> Jacobian<F> for () {
    fn push(&self, _: usize, _: &Tensor<F>, _: &mut Lane<F>) {}
    fn pull(&self, _: usize, _: &Tensor<F>, _: &mut Lane<F>) {}
}

/// A linear map of one tensor, and its transpose.
pub struct Linear<M, T>(M, T);

impl<M, T> Linear<M, T> {
    #[inline]
    pub fn new<F>(map: M, transpose: T) -> Self
    where
        M: Fn(&Tensor<F>) -> Tensor<F>,
        T: Fn(&Tensor<F>, &mut Lane<F>),
    {
        Self(map, transpose)
    }
}

impl<F: Real, M, T> Jacobian<F> for Linear<M, T>
where
    M: Fn(&Tensor<F>) -> Tensor<F> + 'static,
    T: Fn(&Tensor<F>, &mut Lane<F>) + 'static,
{
    fn push(&self, _: usize, tangent: &Tensor<F>, sum: &mut Lane<F>) {
        sum.add(self.0(tangent));
    }
    fn pull(&self, _: usize, seed: &Tensor<F>, sum: &mut Lane<F>) {
        self.1(seed, sum);
    }
}

/// The result and the rule of a linear primitive.
#[inline]
pub fn linear<F, M, T>(input: &Tensor<F>, map: M, transpose: T) -> (Tensor<F>, Linear<M, T>)
where
    M: Fn(&Tensor<F>) -> Tensor<F>,
    T: Fn(&Tensor<F>, &mut Lane<F>),
{
    (map(input), Linear(map, transpose))
}

pub type PortsOf<F, A, K> = <A as Forms<F>>::Ports<K>;
pub type SeedOf<F, O, K> = <O as Outcome<F>>::Shadow<K>;
pub type SweepOf<F, A, O, K> = Erased<SeedOf<F, O, K>, PortsOf<F, A, K>>;
pub type PullbackOf<F, A, O, K> = Pullback<PortsOf<F, A, K>, SeedOf<F, O, K>, SweepOf<F, A, O, K>>;

pub fn reverse<F: Real, A: Forms<F>, O: Outcome<F>>(
    ports: A::Ports<Single>,
    result_shape: O::Shape,
    rule: impl Jacobian<F>,
) -> PullbackOf<F, A, O, Single> {
    Pullback::new(ports, move |mut seed, mut targets, call: Call<'_>| {
        if let Some(seed) = O::get::<Single>(&mut seed, 0, &result_shape) {
            let pull = |input, sum: &mut Lane<F>| rule.pull(input, &seed, sum);
            A::visit::<Single>(&mut targets, 0, None, |position| call.wants(position), pull);
        }
    })
    .erased()
}

pub fn forward<F: Real, A: Forms<F>, O: Outcome<F>, K: Kind>(
    (ports, shapes): (A::Ports<K>, A::Shapes),
    rule: &impl Jacobian<F>,
    tangents: impl Lenders<A::Ports<K>>,
    mut observe: impl FnMut(usize, &Tensor<F>),
) -> O::Shadow<K> {
    let mut result = O::Shadow::<K>::zero();
    tangents.lend_all(&ports, |mut targets| {
        for lane in 0..K::LANES {
            let mut sum = Lane::Zero;
            A::visit::<K>(
                &mut targets,
                lane,
                Some(&shapes),
                |_| true,
                |input, tangent| {
                    if let Some(tangent) = tangent.get() {
                        observe(input, tangent);
                        rule.push(input, tangent, &mut sum);
                    }
                },
            );
            if let Some(tangent) = sum.get() {
                if !K::HAS_SLOPES {
                    // As in `from_lanes`.
                    tangent.values_mut().fill(F::nan());
                }
                O::put::<K>(&mut result, lane, tangent);
            }
        }
    });
    result
}

pub fn second<F: Real, A: Forms<F>, O: Outcome<F>>(
    inputs: (A::Ports<Single>, A::Shapes),
    ports: A::Ports<Dual>,
    result_shape: O::Shape,
    rule: impl Jacobian<F>,
    tangents: impl Lenders<A::Ports<Single>>,
) -> (O::Shadow<Single>, PullbackOf<F, A, O, Dual>) {
    let mut moving = Vec::new();
    let observe = |input, tangent: &Tensor<F>| moving.push((input, tangent.clone()));
    let mut tangent = forward::<F, A, O, Single>(inputs, &rule, tangents, observe);
    let motion = Motion {
        inputs: moving,
        result: O::get::<Single>(&mut tangent, 0, &result_shape),
    };
    let pullback = Pullback::new(ports, move |mut seed, mut targets, call: Call<'_>| {
        let is_wanted = |position| call.wants(position);
        for lane in 0..Dual::LANES {
            let Some(seed) = O::get::<Dual>(&mut seed, lane, &result_shape) else {
                continue;
            };
            A::visit::<Dual>(&mut targets, lane, None, is_wanted, |input, sum| {
                rule.pull(input, &seed, sum)
            });
            if lane == 0 && !motion.inputs.is_empty() {
                A::visit::<Dual>(&mut targets, 1, None, is_wanted, |input, sum| {
                    rule.bend(input, &seed, &motion, sum)
                });
            }
        }
    });
    (tangent, pullback.erased())
}

/// Defines methods of `Tensor<F>` together with their siblings. Each argument and the result are
/// followed by their form, and the body gives the result and its [`Jacobian`].
macro_rules! primitives {
    ($(
        $(#[$attribute:meta])*
        $vis:vis fn $name:ident $(<$($G:ident),*>)? (
            $(&$this:ident as $Own:ident $(,)?)? $($argument:ident: $A:ty as $Form:ty),*
        ) -> $Output:ty as $Outcome:ty $body:block
    )*) => {$(
        $crate::derivatives::primitive::primitives! {
            @define [$(#[$attribute])*] $vis $name [$($($G: $crate::Operand<F>,)*)?] [$($($G,)*)?]
            [$(&$this,)? $($argument: $A,)*] [$($this: $crate::derivatives::form::$Own,)? $($argument: $Form,)*] ($($crate::derivatives::form::$Own,)? $($Form,)*),
            $Output, $Outcome, $body
        }
    )*};
    (@ports $K:ty, [$($argument:ident: $Form:ty,)*]) => {
        ($(<$Form as $crate::derivatives::form::FormOf<F, _>>::port::<$K>(&$argument),)*)
    };
    (@inputs $K:ty, [$($argument:ident: $Form:ty,)*]) => {(
        $crate::derivatives::primitive::primitives!(@ports $K, [$($argument: $Form,)*]),
        ($(<$Form as $crate::derivatives::form::FormOf<F, _>>::shape(&$argument),)*),
    )};
    (@run $run:ident [$($argument:ident: $Form:ty,)*]) => {
        Self::$run($($argument),*)
    };
    (@shape $result:ident: $Outcome:ty) => {
        <$Outcome as $crate::derivatives::form::OutcomeOf<F, _>>::shape(&$result)
    };
    (
        @define [$($attribute:tt)*] $vis:vis $name:ident [$($generics:tt)*] [$($G:ident,)*] [$($parameters:tt)*] $forms:tt $Forms:ty,
        $Output:ty, $Outcome:ty, $body:block
    ) => { const _: () = {
        use $crate::derivatives::primitive::{self, PortsOf, PullbackOf, SeedOf};
        use $crate::derivatives::primitive::primitives;

        pastey::paste! { impl<F: autodiff_runtime::Real> $crate::Tensor<F> {
            $($attribute)*
            #[must_use]
            #[inline]
            #[track_caller]
            $vis fn $name<$($generics)*>($($parameters)*) -> $Output {
                primitives!(@run [<run_ $name>] $forms).0
            }

            #[inline]
            #[track_caller]
            fn [<run_ $name>]<$($generics)*>($($parameters)*) -> ($Output, impl primitive::Jacobian<F> + use<F, $($G),*>) $body

            #[doc(hidden)]
            #[track_caller]
            $vis fn [<__reverse_ $name>]<$($generics)*>(
                $($parameters)* _: autodiff_runtime::Call<'_>,
            ) -> ($Output, PullbackOf<F, $Forms, $Outcome, autodiff_runtime::Single>) {
                let ports = primitives!(@ports autodiff_runtime::Single, $forms);
                let (result, rule) = primitives!(@run [<run_ $name>] $forms);
                let shape = primitives!(@shape result: $Outcome);
                (result, primitive::reverse::<F, $Forms, $Outcome>(ports, shape, rule))
            }

            #[doc(hidden)]
            #[track_caller]
            $vis fn [<__forward_ $name>]<$($generics)* K: autodiff_runtime::Kind>(
                $($parameters)* _: autodiff_runtime::Call<'_, K>, tangents: impl autodiff_runtime::Lenders<PortsOf<F, $Forms, K>>,
            ) -> ($Output, SeedOf<F, $Outcome, K>) {
                let inputs = primitives!(@inputs K, $forms);
                let (result, rule) = primitives!(@run [<run_ $name>] $forms);
                (result, primitive::forward::<F, $Forms, $Outcome, K>(inputs, &rule, tangents, |_, _| ()))
            }

            #[doc(hidden)]
            #[track_caller]
            $vis fn [<__second_ $name>]<$($generics)*>(
                $($parameters)* _: autodiff_runtime::Call<'_>, tangents: impl autodiff_runtime::Lenders<PortsOf<F, $Forms, autodiff_runtime::Single>>,
            ) -> ($Output, SeedOf<F, $Outcome, autodiff_runtime::Single>, PullbackOf<F, $Forms, $Outcome, autodiff_runtime::Dual>) {
                let (inputs, ports) = (primitives!(@inputs autodiff_runtime::Single, $forms), primitives!(@ports autodiff_runtime::Dual, $forms));
                let (result, rule) = primitives!(@run [<run_ $name>] $forms);
                let shape = primitives!(@shape result: $Outcome);
                let (tangent, pullback) = primitive::second::<F, $Forms, $Outcome>(inputs, ports, shape, rule, tangents);
                (result, tangent, pullback)
            }
        }}
    };};
}
pub(crate) use primitives;
