//! The code that compares the optimiser's reading of a function with the plain function, on a first call.

use crate::emit;
use crate::ir::{Program, any_loop};

/// For a function that has no plain counterpart.
pub const NONE: &str = "__f::Some(())";

/// Without `__plain`, it only tells whether they have agreed before.
///
/// `function` still has its operations in their order. `last` is the position of its result.
pub fn body(mut function: Program, last: usize) -> String {
    let is_parallel = any_loop(&function.body, |own| own.is_parallel);
    // Threads add in any order, and the plain function would change what it is lent.
    if is_parallel || function.outputs.iter().any(|own| own.position != last) {
        return NONE.to_owned();
    }
    let (output, fast, plain) = match (function.outputs.first(), function.success.take()) {
        (Some(output), _) => (output.name(), "&__floats", "__result"),
        (None, Some(_)) => ("_".to_owned(), "&[__number]", "__result"),
        (None, None) => ("_".to_owned(), "&[__number]", "[__result]"),
    };
    let float = function.tables[function.result].ty.scalar.name();
    // A user gets the general path, and a test fails.
    let verdict = match cfg!(debug_assertions) {
        true => {
            r#"__f::prelude::assert!(__agree, "the optimiser has a bug: it misread this function");"#
        }
        false => "",
    };
    format!(
        "static __NET: __f::Net = __f::Net::new();
        let __f::Some(__plain) = __plain else {{ return __NET.holds() }};
        let mut __floats = __f::Buffer::<{float}>::new();
        let {output} = &mut __floats;
        let __number = (|| {{ {} }})()?;
        let __result = __plain();
        let __agree = __f::agree({fast}, {plain});
        {verdict}
        __NET.note(__agree)",
        emit::body(&function, any_loop(&function.body, |_| true)),
    )
}
