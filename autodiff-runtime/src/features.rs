//! Lets generated code ask for this crate's features. The macros may have more: Cargo unifies theirs
//! between a dependency and a build-dependency, and keeps the runtime's apart.

#[cfg(feature = "inspect")]
#[doc(hidden)]
#[macro_export]
macro_rules! if_inspect {
    ({ $($on:tt)* } else { $($off:tt)* }) => { $($on)* };
}

#[cfg(not(feature = "inspect"))]
#[doc(hidden)]
#[macro_export]
macro_rules! if_inspect {
    ({ $($on:tt)* } else { $($off:tt)* }) => { $($off)* };
}

#[cfg(feature = "libm")]
#[doc(hidden)]
#[macro_export]
macro_rules! if_libm {
    ({ $($on:tt)* } else { $($off:tt)* }) => { $($on)* };
}

#[cfg(not(feature = "libm"))]
#[doc(hidden)]
#[macro_export]
macro_rules! if_libm {
    ({ $($on:tt)* } else { $($off:tt)* }) => { $($off)* };
}
