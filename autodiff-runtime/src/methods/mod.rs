//! The traits whose methods generated code calls; it imports them all.

mod collections;
pub(crate) mod each;
mod fields;
pub(crate) mod floats;
mod linear;
pub(crate) mod maps;
mod rearrangements;

pub use crate::confirm::methods::*;
pub use crate::entry::Twin as _;
pub use crate::probe::{
    ProbeNoShadow as _, ProbeShadow as _, RouteBorrowed as _, RouteOpaque as _,
    RouteReborrowed as _, RouteValue as _,
};
pub use crate::refusal::{
    WithIndex as _, WithOperator as _, WithoutIndex as _, WithoutOperator as _,
};
pub use crate::rules::siblings::FloatSiblings;
pub use crate::shadow::{ProbeNoReference as _, ProbeReference as _, VecView as _};
pub use collections::{
    CopySiblings as _, DequeSiblings as _, FillSiblings as _, OptionSiblings as _,
    SliceSiblings as _, VecSiblings as _,
};
pub use fields::*;
pub use floats::SinCosSiblings as _;
pub(crate) use floats::{Partials, float_ports, float_pullback, float_siblings, no_tangent};
pub use maps::{ArrayMap as _, IteratorMap as _, MappedMap as _, OptionMap as _, ResultMap as _};

#[cfg(feature = "num-complex")]
pub use crate::integrations::complex::siblings::*;
#[cfg(feature = "nalgebra")]
pub use crate::integrations::nalgebra::siblings::*;
#[cfg(feature = "ndarray")]
pub use crate::integrations::ndarray::siblings::*;
