//! All that the compiler knows by name, as tables. Nothing here depends on the rest of the crate.
//! What the optimiser also knows is in `autodiff_facts`.

mod arrays;
mod functions;
mod macros;
mod maps;
mod rayon;
mod types;

pub use arrays::{
    ArrayConstructor, ArrayFunction, ArrayMacro, is_array_constructor, is_array_reader,
    is_array_type, is_geometry_type, is_view_type,
};
pub use autodiff_facts::constants::is_float_constant;
pub use autodiff_facts::libm::LibmFunction;
pub use autodiff_facts::macros::StdMacro;
pub use autodiff_facts::methods::{
    Argument as WrittenArgument, Fact, Receiver, Template, float_method_arity, is_float_method,
};
pub use functions::{
    FloatFunction, OPERATOR_RESULTS, StdFunction, is_activation, is_entry_point, is_float_limit,
    looks_up,
};
pub use macros::Intrinsic;
pub use maps::MapMethod;
pub use rayon::RayonMethod;
pub use types::{StdType, operators_of};
