//! What generated code calls while a trace is taken.

pub use super::content::{Content, Step};
pub use super::recorder::{Argument, Function, Place, Scope, Site, Transfer};

use super::recorder::Recorder;
use super::{Trace, Values};
use crate::protocol::{
    Call, Differentiable, Erased, PortList, Probe, Pullback, Real, Span, Storage, Sweep, Turn,
};
use alloc::{rc::Rc, vec::Vec};
use core::{any::Any, cell::RefCell};

std::thread_local! {
    /// Code without derivatives may take a trace of its own in the middle of another.
    static RECORDERS: RefCell<Vec<Recorder>> = const { RefCell::new(Vec::new()) };
}

fn with<R>(action: impl FnOnce(&mut Recorder) -> R) -> R {
    RECORDERS
        .with_borrow_mut(|recorders| action(recorders.last_mut().expect("a trace is being taken")))
}

/// Keeps a recorder on this thread until it is finished, or the traced function panics.
pub struct Recording(());

impl Recording {
    /// `inputs` has the name and the floats of each differentiated parameter.
    pub fn start(
        function: &'static Function,
        inputs: Vec<Option<(&'static str, Content)>>,
    ) -> Self {
        RECORDERS.with_borrow_mut(|recorders| recorders.push(Recorder::new(function, inputs)));
        Self(())
    }

    pub fn input_adjoint<P: Storage + ?Sized>(&self, position: usize, adjoint: &mut P) {
        let adjoint = Content::of_shadow(adjoint.to_shadow());
        with(|recorder| recorder.input_adjoint(position, &adjoint));
    }

    pub fn finish(self, value: &(impl Differentiable + ?Sized)) -> Trace {
        let value = Content::of_value(value).values()[0];
        with(|recorder| recorder.finish(value))
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        drop(RECORDERS.with_borrow_mut(Vec::pop));
    }
}

/// The forward sweep. A `site` names the place in the backward sweep that will report the adjoint.
impl Scope {
    pub fn enter(function: &'static Function) -> Self {
        with(|recorder| recorder.enter(function))
    }

    pub fn leave(self, result: u32) {
        with(|recorder| recorder.leave(self, result));
    }

    pub fn repeat(self, line: u32) -> Self {
        with(|recorder| recorder.repeat(self, line))
    }

    pub fn declare(self, site: Option<Site>, variable: u32, seen: Content) {
        with(|recorder| recorder.define(self, site, variable, seen));
    }

    /// A name for a place that has a shadow already.
    pub fn alias(self, site: Option<Site>, variable: u32, place: Place<'_>, seen: Content) {
        with(|recorder| recorder.alias(self, site, variable, place, &seen));
    }

    /// The floats of a place have changed, and where they came from has not.
    pub fn refresh(self, place: Place<'_>, seen: Content) {
        with(|recorder| recorder.refresh(self, place, &seen));
    }

    pub fn flow(self, site: Option<Site>, transfer: Transfer<'_>) {
        with(|recorder| recorder.flow(self, site, transfer));
    }

    pub fn scalar(
        self,
        site: Site,
        operation: (&'static str, u32),
        operands: &[Argument<'_>],
        result: u32,
        seen: Content,
    ) {
        with(|recorder| recorder.scalar(self, site, operation, operands, result, seen));
    }

    pub fn call(
        self,
        operation: (&'static str, u32),
        arguments: &[Argument<'_>],
        captures: Option<Place<'_>>,
    ) {
        with(|recorder| recorder.call(self, operation, arguments, captures));
    }

    /// Only its pullback tells which arguments a callee can write. `closures` has a bit for each that is one.
    pub fn ports<Ports: PortList, Seed, S>(self, _: &Pullback<Ports, Seed, S>, closures: u32) {
        with(|recorder| recorder.note_written(Ports::WRITTEN, closures));
    }

    /// `assigned` is the left side of an operator such as `+=`.
    pub fn returned(self, site: Site, result: u32, seen: Content, assigned: Content) {
        with(|recorder| recorder.returned(self, site, result, seen, assigned));
    }
}

/// The backward sweep.
impl Scope {
    /// Before a statement: the adjoint of what it wrote.
    pub fn adjoint<P: Storage + ?Sized>(self, site: Site, adjoint: &mut P) {
        with(|recorder| recorder.adjoint(self, site, || Content::of_shadow(adjoint.to_shadow())));
    }

    /// After a statement: the adjoint of one of its operands.
    pub fn pulled<P: Storage + ?Sized>(self, operand: usize, adjoint: &mut P) {
        with(|recorder| recorder.pulled(self, operand, || Content::of_shadow(adjoint.to_shadow())));
    }
}

/// Runs one call of the closure of a method such as `map`.
pub(crate) fn turn<R>(turn: Turn, run: impl FnOnce() -> R) -> R {
    with(|recorder| recorder.begin_turn(turn));
    let result = run();
    with(|recorder| recorder.end_turn(turn));
    result
}

pub fn float(value: impl Real) -> Content {
    Content::leaf(Values::scalar(value.real_to_f64()))
}

pub fn unseen() -> Content {
    Content::default()
}

pub fn located(locator: &impl Any) -> Step {
    let locator: &dyn Any = locator;
    let range = |span: &Span| Step::Range(span.start, span.end.saturating_sub(span.start));
    let index = locator.downcast_ref().copied().map(Step::Index);
    index
        .or(locator.downcast_ref().map(range))
        .unwrap_or(Step::Somewhere)
}

pub trait Seen<T: Differentiable + ?Sized> {
    fn seen(&self, value: &T) -> Content {
        Content::of_value(value)
    }
}

impl<T: Differentiable + ?Sized> Seen<T> for Probe<T> {}

pub trait Unseen<T: ?Sized> {
    fn seen(&self, _: &T) -> Content {
        unseen()
    }
}

impl<T: ?Sized> Unseen<T> for &Probe<T> {}

/// Makes the usual body a function of its own, which is inlined or not as it would be without the other.
#[inline(always)]
pub fn alone<R>(body: impl FnOnce() -> R) -> R {
    body()
}

/// Keeps the traced body out of the way of the usual one.
#[cold]
#[inline(never)]
pub fn apart<R>(body: impl FnOnce() -> R) -> R {
    body()
}

/// The sweep of either body. The recorder owns a traced one, so that this has nothing more to drop than `S`.
pub enum Either<S> {
    Usual(S),
    Traced(u32),
}

#[inline(always)]
pub fn usual<R, Ports: PortList, Seed, S>(
    (value, pullback): (R, Pullback<Ports, Seed, S>),
) -> (R, Pullback<Ports, Seed, Either<S>>) {
    let (ports, sweep) = pullback.into_parts();
    (value, Pullback::from_sweep(ports, Either::Usual(sweep)))
}

type Boxed<Ports, Seed> = Pullback<Ports, Seed, Erased<Seed, Ports>>;

pub fn traced<R, Ports: PortList, Seed: 'static, S>(
    (value, pullback): (R, Boxed<Ports, Seed>),
) -> (R, Pullback<Ports, Seed, Either<S>>) {
    let (ports, sweep) = pullback.into_parts();
    let number = with(|recorder| {
        recorder.sweeps.push(Rc::new(sweep));
        recorder.sweeps.len() - 1
    });
    let number = number
        .try_into()
        .expect("a trace has fewer than 2^32 calls");
    (value, Pullback::from_sweep(ports, Either::Traced(number)))
}

impl<Seed: 'static, Ports: PortList, S: Sweep<Seed, Ports>> Sweep<Seed, Ports> for Either<S> {
    #[inline(always)]
    fn sweep(&self, seed: Seed, targets: Ports::Targets<'_>, call: Call<'_>) {
        match *self {
            Self::Usual(ref sweep) => sweep.sweep(seed, targets, call),
            // Where the caller is not traced this is known to be false, so `targets` can stay in registers.
            Self::Traced(number) if call.depth().is_traced() => apart(move || {
                let sweep = with(|recorder| recorder.sweeps[number as usize].clone());
                let sweep: &Erased<Seed, Ports> =
                    sweep.downcast_ref().expect("it was stored with this type");
                sweep.sweep(seed, targets, call);
            }),
            Self::Traced(_) => unreachable!("only a traced caller gets a traced sweep"),
        }
    }
}
