//! What a method's name alone tells of it.

use crate::ir::float_method_arity;
use crate::words::among;

pub fn is_predicate(name: &str) -> bool {
    name.starts_with("is_")
        || name.starts_with("has_")
        || among(
            name,
            "any all contains starts_with ends_with eq ne lt le gt ge",
        )
}

/// Whether a method of this name is taken to leave its receiver as it was. The borrow checker
/// confirms it wherever that matters.
pub fn only_reads(name: &str) -> bool {
    const READERS: &str = "len iter get first last windows chunks chunks_exact split_at to_vec clone cloned copied \
        as_ref as_slice unwrap expect unwrap_or partial_cmp total_cmp cmp partition_point binary_search_by sin_cos";
    float_method_arity(name).is_some() || is_predicate(name) || among(name, READERS)
}

pub fn passes_mutable_borrow(name: &str) -> bool {
    name.ends_with("_mut") || among(name, "unwrap expect as_mut_slice")
}

/// Whether a method of this name can take a float somewhere that no type shows.
pub fn can_smuggle(name: &str) -> bool {
    exposes_bits(name)
        || among(
            name,
            "set replace with with_borrow_mut borrow_mut lock write send store get_or_init",
        )
}

pub fn exposes_bits(name: &str) -> bool {
    among(
        name,
        "to_bits to_le_bytes to_be_bytes to_ne_bytes integer_decode",
    )
}
