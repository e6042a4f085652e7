//! A macro that is not expanded runs in a block of its own, which ends what it declares. That would
//! show only if it hid a name, so rustc confirms that it hides none.

use autodiff_source::visit::{self, Visit};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote_spanned};
use syn::{Expr, Ident, parse_quote, spanned::Spanned};

use crate::known::StdMacro;
use crate::lower::context::Lower;
use crate::lower::syntax::uses::Uses;
use crate::lower::syntax::{macros, paths::is_capitalised};
use crate::words::identifiers;

/// A glob may hide these names of the prelude, which would make an import of them ambiguous too.
const OFTEN_HIDDEN: &[&str] = &[
    "Box", "Default", "Err", "From", "Into", "Iterator", "None", "Ok", "Option", "Result", "Some",
    "String", "Vec", "drop",
];

impl Lower<'_> {
    /// Code that never runs, and fails to compile if `expr` is such a macro. `copied` is its plain code.
    pub fn against_hiding(&self, expr: &Expr, copied: &TokenStream) -> Option<TokenStream> {
        let Expr::Macro(call) = expr else { return None };
        let name = call.mac.path.segments.last()?.ident.to_string();
        if StdMacro::of_std(&name).is_some() {
            return None;
        }
        let (span, text) = (expr.span(), format!("{} {copied}", call.mac.tokens));
        let is_given = |name: &Ident| {
            let mut words = text.split(|it: char| !it.is_alphanumeric() && it != '_');
            words.any(|word| syn::ext::IdentExt::unraw(name) == word)
        };
        let mut names = Vec::from_iter(self.scope.variable_names().filter(|it| *it != "self"));
        names.sort();
        names.dedup();
        let (given, others): (Vec<&Ident>, Vec<_>) = names.into_iter().partition(|it| is_given(it));
        let given = Vec::from_iter(given.into_iter().filter_map(|name| {
            syn::parse2::<Ident>(self.verbatim(&parse_quote!(#name)).code).ok()
        }));
        let others = Vec::from_iter(others.into_iter().filter(|it| !given.contains(it)));
        let items = self.outer_items();

        // What follows a `loop` has a type, and is not looked at by the borrow checker.
        // An import of a name that a macro declares again is ambiguous.
        Some(quote_spanned! {span=> if false {
            #(let mut #given = __rt::confirm::like(if false { loop {} __rt::Probe::of(&#given) } else { __rt::never() });)*
            #(let #others = __rt::confirm::NotGiven;)*
            {
                let __kept;
                {
                    #copied;
                    #(use #items as _;)*
                    #(__rt::confirm::is_not_given(&#others);)*
                    #(#given = __rt::never();)*
                    __kept = __rt::confirm::differentiate_cannot_follow_a_macro_that_declares_a_variable_again((#(&#given,)*));
                }
            }
            loop {}
        }})
    }

    /// The constants, functions and types from outside that the body names.
    fn outer_items(&self) -> Vec<Ident> {
        let mut starts = Starts::default();
        starts.visit_block(self.body);
        let own = [
            self.signature.generic_names(),
            Uses::of_block(self.body).declared,
            starts.in_items,
        ]
        .concat();
        let mut names = starts.names;
        names.sort();
        names.dedup();
        names.retain(|name| {
            name != "self"
                && !own.contains(name)
                && self.scope.get(name).is_none()
                && !OFTEN_HIDDEN.iter().any(|it| name == it)
        });
        // With the user's span, an import would start at the root in edition 2015.
        names
            .iter_mut()
            .for_each(|it| it.set_span(Span::call_site().located_at(it.span())));
        names
    }
}

/// What the paths in expressions start with, unless that is a module.
#[derive(Default)]
struct Starts {
    names: Vec<Ident>,
    in_items: Vec<Ident>,
}

impl Visit<'_> for Starts {
    fn visit_expr(&mut self, expr: &Expr) {
        if let Expr::Path(syn::ExprPath {
            qself: None, path, ..
        })
        | Expr::Struct(syn::ExprStruct {
            qself: None, path, ..
        }) = expr
            && let (None, Some(first)) = (path.leading_colon, path.segments.first())
            && (path.segments.len() == 1 || is_capitalised(&first.ident))
        {
            self.names.push(first.ident.clone());
        }
        visit::visit_expr(self, expr);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        for argument in macros::arguments(call).unwrap_or_default() {
            // The left side of an `=` there is no path, but the name of an argument.
            match &argument {
                Expr::Assign(named) => self.visit_expr(&named.right),
                other => self.visit_expr(other),
            }
        }
    }

    fn visit_item(&mut self, item: &syn::Item) {
        self.in_items.extend(identifiers(item.to_token_stream()));
    }
}
