//! All that the compiler knows by name, as tables. Nothing here depends on the rest of the crate.
//! Std's methods are in `autodiff_facts`.

mod arrays;
mod functions;
mod libm;
mod macros;
mod rayon;
mod types;

pub use arrays::{
    ArrayConstructor, ArrayFunction, ArrayMacro, is_array_constructor, is_array_reader,
    is_array_type, is_geometry_type, is_view_type,
};
pub use autodiff_facts::methods::{
    Argument as WrittenArgument, Fact, Receiver, Template, float_method_arity, is_float_method,
};
pub use functions::{
    FloatFunction, OPERATOR_RESULTS, StdFunction, is_activation, is_entry_point, is_float_constant,
    is_float_limit, looks_up,
};
pub use libm::libm_arity;
pub use macros::{Intrinsic, StdMacro};
pub use rayon::RayonMethod;
pub use types::{StdType, operators_of};
