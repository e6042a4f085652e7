//! The methods of `Option`, `Result` and `bool`. `v[0]` is what `Some` or `Ok` holds.

use proc_macro2::{Span, TokenStream};
use quote::quote_spanned;

use super::row::{Argument, Call, Row, rows};

pub const ROWS: &[Row] = rows! {
    |Call { name, span, first, .. }|
    as_mut: [GivesOptional];
    is_some | is_none: [Harmless, Observes];
    as_deref: [Harmless, Copies, GivesOptional];
    is_ok | is_err | is_some_and: [Observes];
    ok_or_else | map_err: [OnlyOfOptional];
    map | filter: [NeedsFunction];

    unwrap: [OnlyReads, PassesBorrow, Harmless, GivesPayload], Optional() =>
        quote_spanned!(span=> __view!(v.#name(), v[0]));
    expect: [OnlyReads, PassesBorrow, Harmless, GivesPayload, OnlyOfOptional], Optional(a) =>
        quote_spanned!(span=> __view!(v.#name(a), v[0]));
    ok: [GivesOptional, OnlyOfOptional], Optional() => quote_spanned!(span=> __view!(v.#name(), Some(v[0])));
    ok_or: [OnlyOfOptional, EagerArgument], Optional(a) => quote_spanned!(span=> __view!(v.#name(a), Some(v[0])));
    ok_or_else | map_err | filter: [], Optional(f) => quote_spanned!(span=> __view!(v.#name(f), Some(v[0])));
    copied | cloned: [OnlyReads, GivesOptional], Optional() =>
        quote_spanned!(span=> let mut held = __view!(v.#name(), Some(*v[0])); held);
    as_mut | as_deref_mut: [ChangesOption], Optional() =>
        quote_spanned!(span=> __view!(__rt::optional(v.#name()), Some(&mut v[0])));
    unwrap_or: [OnlyReads, GivesPayload, EagerArgument], Optional(a) =>
        split_with_other(span, quote_spanned!(span=> Ok(held) => held, Err(_) => other));
    unwrap_or_default: [], Optional() =>
        split(span, quote_spanned!(span=> Ok(held) => held, Err(_) => Default::default()));
    unwrap_or_else: [], Optional(f) => {
        let error = error(span, first);
        split(span, quote_spanned!(span=> Ok(held) => held, Err(failure) => f(#error)))
    };
    map_or: [EagerArgument], Optional(a, f) =>
        split_with_other(span, quote_spanned!(span=> Ok(held) => f(held), Err(_) => other));
    map_or_else: [], Optional(g, f) => {
        let error = error(span, first);
        split(span, quote_spanned!(span=> Ok(held) => f(held), Err(failure) => g(#error)))
    };
    and_then: [GivesOptional, OnlyOfOptional], Optional(f) =>
        split(span, quote_spanned!(span=> Ok(held) => f(held), Err(failure) => __rt::Retry::again(failure)));
    or: [EagerArgument], Optional(a) => split_with_other(span, quote_spanned!(span=> Err(_) => other,
        Ok(held) => __view!(__rt::FromSuccess::from_success(held), Some(held))));
    or_else: [OnlyOfOptional], Optional(f) => {
        let error = error(span, first);
        split(span, quote_spanned!(span=> Err(failure) => f(#error),
            Ok(held) => __view!(__rt::FromSuccess::from_success(held), Some(held))))
    };
    zip: [EagerArgument], Optional(a) =>
        quote_spanned!(span=> match (v, a) { (Some(first), Some(second)) => Some((first, second)), _ => None });
    get_or_insert: [Mutates, Stores, ChangesOption], Optional(a) =>
        quote_spanned!(span=> let new = a; if __plain!(v.is_none()) { v = Some(new); } v.as_mut().unwrap());
    insert: [ChangesOption], Optional(a) => quote_spanned!(span=> v = Some(a); v.as_mut().unwrap());
    then_some: [EagerArgument], Optional(a) =>
        quote_spanned!(span=> let held = a; if v { Some(held) } else { None });
    then: [NeedsFunction], Optional(f) => quote_spanned!(span=> if v { Some(f()) } else { None });
    take: [ChangesOption, GivesOptional], SureOptional() =>
        quote_spanned!(span=> let mut old = __view!(v.take(), Some(v[0])); __flow!(v[0], ()); old);
    replace: [Stores, ChangesOption], SureOptional(a) =>
        quote_spanned!(span=> let mut new = a; let mut old = __view!(v.replace(new), Some(v[0]));
            __flow!(v[0], new); old);
};

/// Matches an `Option` or a `Result` as a `Result`.
fn split(span: Span, arms: TokenStream) -> TokenStream {
    quote_spanned!(span=> match __view!(__rt::Fallible::split(v), Some(v[0])) { #arms })
}

/// The same, with `a` evaluated as `other` whichever arm runs.
fn split_with_other(span: Span, arms: TokenStream) -> TokenStream {
    let split = split(span, arms);
    quote_spanned!(span=> let other = a; #split)
}

/// What the closure for a failure is given: only that of a `Result` has a parameter.
fn error(span: Span, closure: Argument) -> Option<TokenStream> {
    (closure == Argument::ClosureWithParameter).then(|| quote_spanned!(span=> failure.0))
}
