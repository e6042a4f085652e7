//! What the text of a call says about its callee, and how the callee's siblings are named.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::{Ident, PathArguments, spanned::Spanned};

use crate::ir::{ArgValue, Call, Callee};
use crate::mode::Mode;
use crate::neighbours::BesideModule;
use crate::{foreign, known};

/// Whether the plain function runs if no argument turns out to hold a float.
pub fn may_be_inert(call: &Call) -> bool {
    !call.certain
        && !matches!(call.callee, Callee::Operator(_) | Callee::Closure(..))
        && call.plain_arguments().is_some()
}

/// A path without the generic arguments of its last segment, and those arguments.
pub fn split_turbofish(
    path: &syn::Path,
) -> (syn::Path, Option<syn::AngleBracketedGenericArguments>) {
    let mut path = path.clone();
    match path
        .segments
        .last_mut()
        .map(|last| std::mem::take(&mut last.arguments))
    {
        Some(PathArguments::AngleBracketed(given)) => (path, Some(given)),
        _ => (path, None),
    }
}

/// Names the twin of a function `__twin`, if it has one.
pub fn import_twin(function: &syn::Path) -> TokenStream {
    let written = split_turbofish(function).0;
    let path = BesideModule::twin_of(&written).unwrap_or(written);
    quote_spanned!(function.span()=> use #path as __twin;)
}

pub fn sibling_name(prefix: &str, name: &Ident) -> Ident {
    format_ident!(
        "__{prefix}_{}",
        syn::ext::IdentExt::unraw(name),
        span = name.span()
    )
}

/// The path of a function's sibling, the imports that it needs, and the user's generic arguments.
pub fn sibling_path(
    callee: &Callee,
    prefix: &str,
    arity: usize,
) -> (
    Vec<TokenStream>,
    TokenStream,
    Option<syn::AngleBracketedGenericArguments>,
) {
    match callee {
        Callee::Function(path) => {
            // The inner import brings the function's twin if there is one, and so hides the fallback.
            let (path, given) = split_turbofish(path);
            let span = path.span();
            let (fallback, sibling) = (
                format_ident!("Plain{arity}", span = span),
                format_ident!("__{prefix}", span = span),
            );
            // An import cannot choose between a glob's name and a macro's, and the prelude has these.
            if path
                .get_ident()
                .is_some_and(|name| known::is_activation(&name.to_string()))
            {
                return (Vec::new(), quote_spanned!(span=> #path::#sibling), given);
            }
            let imports = vec![
                quote_spanned!(span=> use __rt::#fallback as __twin;),
                import_twin(&path),
            ];
            (imports, quote_spanned!(span=> __twin::#sibling), given)
        }
        Callee::Associated(written) => {
            let (mut path, given) = split_turbofish(&written.path);
            path.segments
                .last_mut()
                .into_iter()
                .for_each(|last| last.ident = sibling_name(prefix, &last.ident));
            let path = syn::ExprPath {
                path,
                ..written.clone()
            };
            (Vec::new(), quote!(#path), given)
        }
        _ => (Vec::new(), quote!(), None),
    }
}

pub fn has_closure(call: &Call) -> bool {
    call.args
        .iter()
        .any(|arg| matches!(arg.value, ArgValue::Callable { .. }))
}

/// The function of `libm` that is called, unless the name turns out to be the user's.
pub fn libm_name(call: &Call) -> Option<&syn::Ident> {
    let Callee::Function(path) = &call.callee else {
        return None;
    };
    let last = path
        .segments
        .last()
        .filter(|last| last.arguments.is_none() && !has_closure(call))?;
    foreign::is_libm_function(&last.ident.to_string(), call.args.len()).then_some(&last.ident)
}

/// For a call that has the name of a function of `libm`: the sibling for `mode` of what the name turns
/// out to mean. Without a mode, whether that is a plain function which only shares the name.
pub fn libm_rule(call: &Call, mode: Option<Mode>) -> Option<TokenStream> {
    let (Callee::Function(path), Some(name)) = (&call.callee, libm_name(call)) else {
        return None;
    };
    let (span, arity, import) = (call.span, call.args.len(), import_twin(path));
    let question = match mode.map(|mode| format_ident!("__{}", mode.word(), span = span)) {
        Some(sibling) => quote_spanned!(span=> #sibling(__twin::#sibling)),
        None => quote_spanned!(span=> is_namesake()),
    };
    // As for any function, the inner import hides the outer one if it brings a twin.
    Some(quote_spanned!(span=> {
        use __rt::integrations::libm::{choice::*, #name as __libm, #name as __twin};
        {
            #import
            (&__rt::Probe::of(&(__twin::__OWNER, &__callee, &__libm))).meaning::<#arity>().#question
        }
    }))
}
