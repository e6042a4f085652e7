//! The errors for what cannot be followed.

use quote::ToTokens;
use syn::Error;

/// The error for a construct that a differentiated value cannot pass through.
pub fn refuse(at: impl ToTokens, what: &str, way_out: &str) -> Error {
    Error::new_spanned(
        at,
        format!("#[differentiate] cannot follow a differentiated value {what}: {way_out}"),
    )
}

pub fn refuse_bits(at: impl ToTokens) -> Error {
    refuse(
        at,
        "into its bits",
        "use float arithmetic, or call this on `detach(..)` of the value",
    )
}
