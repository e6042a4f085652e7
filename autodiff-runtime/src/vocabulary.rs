//! What generated code and `autodiff-tensor` find at the root, as `__private::name`, beside the public modules.

pub use crate::entry_points::check;
pub use crate::memory::{Buffer, Kept};
pub use crate::{guards::*, protocol::*, std_types::*, sweeps::*};

// A user's own items may hide those of the prelude.
pub use alloc::vec::Vec;
pub use core::option::Option::{None, Some};
pub use core::result::Result::{Err, Ok};
pub use num_traits;

/// The traits whose methods generated code calls; it imports them all.
pub mod methods {
    pub use crate::guards::confirm::methods::*;
    pub use crate::guards::refusal::{
        OfFirstOrder as _, WithIndex as _, WithOperator as _, WithOperatorOfRight as _,
        WithoutIndex as _, WithoutOperator as _,
    };
    pub use crate::guards::{
        Reborrow as _, RouteBorrowed as _, RouteNoObject as _, RouteObject as _, RouteOpaque as _,
        RouteReborrowed as _, RouteValue as _,
    };
    pub use crate::protocol::fields::*;
    pub use crate::protocol::{
        LendsPart as _, LendsWhole as _, ProbeNoReference as _, ProbeNoShadow as _,
        ProbeReference as _, ProbeShadow as _, VecView as _,
    };
    pub use crate::rules::float_methods::SinCosSiblings as _;
    pub use crate::rules::siblings::FloatSiblings;
    pub use crate::std_types::methods::collections::{
        CopySiblings as _, DequeSiblings as _, FillSiblings as _, OptionSiblings as _,
        RepeatSiblings as _, SliceSiblings as _, VecSiblings as _,
    };
    pub use crate::std_types::methods::draws::{DrawSiblings as _, Draws as _};
    pub use crate::std_types::methods::maps::{
        ArrayMap as _, IteratorMap as _, MappedMap as _, OptionMap as _, ResultMap as _,
    };
    pub use crate::std_types::{IsDoubleReference as _, IsSingleReference as _};

    #[cfg(feature = "num-complex")]
    pub use crate::integrations::complex::siblings::*;
    #[cfg(feature = "nalgebra")]
    pub use crate::integrations::nalgebra::siblings::*;
    #[cfg(feature = "ndarray")]
    pub use crate::integrations::ndarray::siblings::*;
}
