//! What the crate's files seem to declare.
//!
//! This reads text and resolves no names, so an answer is only a hint. It may choose between ways
//! of expanding only where a wrong choice fails to compile, or panics. There are two exceptions:
//! [`own_macro`] answers only where Rust's rules leave no doubt, and [`judging_trait`] only from the text of every
//! impl, with a path by which rustc confirms the receiver.

mod carriers;
mod files;
mod functions;
mod impls;
mod macros;
mod methods;
mod modules;
mod observers;
mod pointers;
mod scan;
mod size_hints;
mod traits;
mod types;

pub use carriers::{
    carries_derivatives, carrying_trait, carrying_trait_of, converts_to_objects,
    has_carrying_objects, is_carrying_object,
};
pub use functions::{
    changes_receiver, free_signature, has_function, has_inherent, is_fallible, is_function,
    is_in_impl, only_counts, parameter_count, returns_iterator, takes_closures_as_trait,
};
pub use impls::{annotated_impls, first_impl_beside, makes_own_iterator, plain_implementors};
pub use macros::{macro_name, own_macro};
pub use methods::{
    has_own_iterators, is_builder, iterator_owners, only_reads_argument, takes_exclusive,
    takes_exclusive_iterator, takes_receiver,
};
pub use modules::BesideModule;
pub use observers::judging_trait;
pub use pointers::{Pointee, is_pointed_to, pointees, pointer_parameters};
pub use size_hints::{callers, may_reach, reaches_size_hint};
pub use traits::{
    ObjectMethod, has_objects, is_annotated_in_traits, is_for_slices, is_object,
    is_of_second_order, is_trait_function, object_method, plain_trait, trait_method, trait_named,
};
pub use types::{
    has_field, is_field_of_type, is_float_field, is_map_field, is_own, is_renamed, is_struct,
    is_symbol, is_variant, lifetime_count, may_be_own_error, starts_near, type_named, underived,
};
