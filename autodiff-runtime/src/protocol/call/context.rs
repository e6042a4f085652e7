//! What a caller tells a sibling or a pullback besides the arguments.

use crate::memory::Kept;
use crate::protocol::{Element, NoGradient, Single};
use core::marker::PhantomData;
use core::panic::Location;

/// How far a call lies below the entry point.
#[derive(Clone, Copy, Debug)]
pub struct Depth {
    level: u8,
    repeated: bool,
    /// Whether differentiated code may look into an error that the call returns.
    is_error_read: bool,
    #[cfg(feature = "inspect")]
    traced: bool,
}

impl Depth {
    /// Whether this is the entry point's function or one that it calls directly, outside any loop.
    #[inline]
    pub fn is_outermost(self) -> bool {
        self.level <= 2 && !self.repeated
    }

    #[inline]
    pub fn is_error_read(self) -> bool {
        self.is_error_read
    }

    /// The context of a call at this very depth.
    #[inline]
    #[track_caller]
    pub fn resumed<K>(self) -> Call<'static, K> {
        Call {
            depth: self,
            ..Call::new(crate::protocol::nothing(), &[])
        }
    }

    /// The context of a call from this depth that lends no captures and keeps no argument.
    #[inline]
    #[track_caller]
    pub fn call_as<K>(self) -> Call<'static, K> {
        Call::new(crate::protocol::nothing(), &[]).within(self)
    }

    #[inline]
    #[track_caller]
    pub fn call(self) -> Call<'static> {
        self.call_as()
    }

    /// Whether the caller is `trace` or a traced body. Any other passes a constant, and the test folds away.
    #[cfg(feature = "inspect")]
    #[inline]
    pub fn is_traced(self) -> bool {
        self.traced
    }
}

/// The context of one call, in either direction. `Env` is the shadow of what a closure captures.
pub struct Call<'a, K = Single, Env = NoGradient> {
    env: Option<&'a mut Env>,
    kept: &'a [Kept<'a>],
    location: &'static Location<'static>,
    callee: Option<&'static str>,
    element: Option<Element>,
    depth: Depth,
    discarding: u32,
    has_tried_fast_path: bool,
    kind: PhantomData<fn() -> K>,
}

impl<'a, K, Env> Call<'a, K, Env> {
    #[inline]
    #[track_caller]
    pub fn new(env: &'a mut Env, kept: &'a [Kept<'a>]) -> Self {
        let depth = Depth {
            level: 1,
            repeated: false,
            is_error_read: false,
            #[cfg(feature = "inspect")]
            traced: false,
        };
        Self {
            env: Some(env),
            kept,
            location: Location::caller(),
            callee: None,
            element: None,
            depth,
            discarding: 0,
            has_tried_fast_path: false,
            kind: PhantomData,
        }
    }

    /// Marks the call as made by a function at the depth `outer`.
    #[inline]
    pub fn within(mut self, outer: Depth) -> Self {
        self.depth.level = outer.level.saturating_add(1);
        self.depth.repeated |= outer.repeated;
        self.depth.is_error_read = true;
        self
    }

    /// Says whether the caller, or one to which it returns the call's error, may look into that.
    #[inline]
    pub fn error_read(mut self, is_read: bool) -> Self {
        self.depth.is_error_read = is_read;
        self
    }

    /// Marks the call as made in a loop.
    #[inline]
    pub fn repeated(mut self) -> Self {
        self.depth.repeated = true;
        self
    }

    #[cfg(feature = "inspect")]
    pub fn traced(mut self) -> Self {
        self.depth.traced = true;
        self
    }

    /// Marks the call as one that the fast path has given up on.
    #[inline]
    pub fn after_fast_path(mut self) -> Self {
        self.has_tried_fast_path = true;
        self
    }

    /// Whether the sibling may try the fast path. A trace has to see the general body.
    #[inline]
    pub fn may_be_fast(&self) -> bool {
        #[cfg(feature = "inspect")]
        if self.depth.traced {
            return false;
        }
        !self.has_tried_fast_path
    }

    /// Records the type name of the function that the plain call would run.
    #[inline]
    pub fn callee(mut self, name: &'static str) -> Self {
        self.callee = Some(name);
        self
    }

    /// Records that the receiver is an element, and which one `Index` chose.
    #[inline]
    pub fn element(mut self, element: Element) -> Self {
        self.element = Some(element);
        self
    }

    /// Panics if `IndexMut` chose another receiver.
    #[inline]
    pub fn check_receiver<T: ?Sized>(&self, receiver: &T) {
        if let Some(element) = self.element {
            element.confirm(receiver, self.location);
        }
    }

    #[inline]
    pub(crate) fn discarding(mut self, parameters: u32) -> Self {
        self.discarding = parameters;
        self
    }

    #[inline]
    pub fn depth(&self) -> Depth {
        self.depth
    }

    /// Moves the captures out, which leaves the rest of the context free to be read.
    #[inline]
    pub fn env(&mut self) -> &'a mut Env {
        self.env.take().expect("a body takes its captures once")
    }

    #[inline]
    pub fn location(&self) -> &'static Location<'static> {
        self.location
    }

    /// The argument at `index`, if the caller keeps it unchanged for the pullback.
    #[inline]
    pub fn kept<T: ?Sized + 'static>(&self, index: usize) -> Option<&'a T> {
        self.kept.get(index)?.get()
    }

    /// Where this very slice is among those that the caller keeps.
    #[inline]
    pub(crate) fn position_of_kept<T: 'static>(&self, slice: &[T]) -> Option<usize> {
        let is_it = |kept: &Kept<'_>| {
            kept.get::<[T]>()
                .is_some_and(|kept| core::ptr::eq(kept, slice))
        };
        self.kept.iter().position(is_it)
    }

    /// In a pullback, whether anyone receives the adjoint of the parameter at `index`.
    #[inline]
    pub fn wants(&self, index: usize) -> bool {
        self.discarding >> index & 1 == 0
    }

    /// Panics if the plain call would run another function than `own`, the type name of a twin or its function.
    #[inline]
    #[track_caller]
    pub fn check_callee(&self, own: &'static str) {
        if let Some(callee) = self.callee {
            check_callee(self.location, callee, own);
        }
    }
}

/// What one call of the closure of a method such as `map` does, and at which position.
#[derive(Clone, Copy)]
#[allow(dead_code, reason = "each part serves an optional feature")]
pub enum Turn {
    Build(usize),
    Map(usize),
    Fold(usize),
}

#[inline]
#[track_caller]
pub fn check_callee(location: &Location<'_>, callee: &str, own: &str) {
    let is_named = |name| matches!(callee.as_bytes().strip_prefix(name), Some([] | [b'<', ..]));
    // A twin has this ending if a module has its function's name.
    if !is_named(own.as_bytes()) && !own.as_bytes().strip_suffix(b"__").is_some_and(is_named) {
        wrong_callee(location, callee, own);
    }
}

#[cold]
#[track_caller]
fn wrong_callee(location: &Location<'_>, callee: &str, own: &str) -> ! {
    panic!(
        "the call at {location} runs `{callee}`, which has no derivative and hides `{own}`: add #[differentiate] to it, or rename it"
    )
}
