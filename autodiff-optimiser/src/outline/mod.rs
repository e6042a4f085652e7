//! A function that the optimiser declines may still have loops that it takes. Before the general path
//! compiles such a function, those loops get a function of their own, which is called in their place.
//!
//! That function is only a shell around its fast code. Where that does not run, the shell returns the least
//! number, and the caller then runs the loops as they were written. They have no effects, so that is always right.

mod body;
mod guess;
mod plan;

use std::panic::{AssertUnwindSafe, catch_unwind};

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{Expr, Ident, ItemFn, Stmt};

use crate::budget::Effort;
use crate::compile;
use crate::protocol::OutlineRequest;
use crate::source::words;
use body::Body;
use plan::{Input, Nest, Way};

/// What the evaluator reads in place of a shell.
pub fn code_of(shell: &ItemFn) -> Option<String> {
    match shell.block.stmts.first()? {
        Stmt::Item(syn::Item::Const(own))
            if own.ident == "__NEST"
                && let Expr::Lit(code) = &*own.expr
                && let syn::Lit::Str(code) = &code.lit =>
        {
            Some(code.value())
        }
        _ => None,
    }
}

fn tokens(code: &str) -> TokenStream {
    code.parse().expect("it was written from tokens")
}

impl OutlineRequest {
    /// The shell and the mark, if there is a nest.
    pub fn answer(&self) -> Option<(TokenStream, TokenStream)> {
        // A fault here is met again, and reported, when the whole function is tried.
        catch_unwind(AssertUnwindSafe(|| self.outlined())).ok()?
    }

    fn outlined(&self) -> Option<(TokenStream, TokenStream)> {
        let function: ItemFn = syn::parse2(self.item.clone()).ok()?;
        let obstacles = match self.may_be_whole {
            true => compile::trial(
                &function.sig.ident,
                None,
                &self.differentiated,
                &Effort::default(),
            )
            .err()?,
            false => "its signature is not one that the fast path takes".to_owned(),
        };
        let body = Body::of(&function, &self.differentiated)?;
        let nest = plan::find(&body)?;
        // A name that ended in `_mut` would be taken for an accessor's.
        let name = format_ident!("__{}_nest", function.sig.ident);
        let (block, outcome) = (
            self.block(&body, &nest, &name),
            self.outcome(&body, &nest, &name, &obstacles),
        );
        Some((self.shell(&body, &nest, &name), quote!(#block #outcome)))
    }

    fn shell(&self, body: &Body, nest: &Nest, name: &Ident) -> TokenStream {
        let (library, float) = (&self.library, tokens(nest.float));
        let varied = nest.inputs.iter().filter(|own| own.is_varied);
        let (varied, parameters) = (varied.map(parameter), tokens(&nest.parameters()));
        let second_order = self.is_second_order.then(|| quote!(second_order));
        let code = nest.code(body, nest.result.map_or("", |own| &own.name));
        quote! {
            #[#library::differentiate(wrt(#(#varied),*), #second_order)]
            #[__outlined()]
            #[allow(warnings, clippy::all, clippy::pedantic, clippy::nursery)]
            fn #name(#parameters) -> #float { const __NEST: &str = #code; #float::MIN }
        }
    }

    fn block(&self, body: &Body, nest: &Nest, name: &Ident) -> TokenStream {
        let (library, float) = (&self.library, tokens(nest.float));
        let borrowed = |input: &Input| {
            let variable = &input.variable.ident;
            match (input.way, input.is_varied) {
                (Way::Copied, _) => quote!(#variable),
                // It is constant here, but the general path goes by all that is ever assigned to it.
                (_, false) if input.variable.may_change => quote!(#library::detach(&#variable)),
                _ => quote!(&#variable),
            }
        };
        let arguments = nest.inputs.iter().map(|input| match input.way {
            Way::Guessed => parameter(input).into_token_stream(),
            _ => borrowed(input),
        });
        let mut call = quote!(#name(#(#arguments),*));
        for input in nest.inputs.iter().filter(|own| own.way == Way::Guessed) {
            let (own, ty, value) = (parameter(input), tokens(&input.ty), borrowed(input));
            call = quote!(match #library::__private::fast::viewed::<#ty, _>(#value) {
                ::core::option::Option::Some(#own) => #call,
                ::core::option::Option::None => #float::MIN,
            });
        }
        let code =
            |range: std::ops::Range<usize>| body.statements[range].iter().map(|own| own.code);
        let (before, run, after) = (
            code(0..nest.run.start),
            code(nest.run.clone()),
            code(nest.run.end..body.statements.len()),
        );
        let result = nest.result.map(|own| &own.ident);
        let mut choice = quote!(if __nested != #float::MIN { __nested } else { #(#run)* #result });
        if let Some(variable) = nest.result {
            let mutability = variable.is_mutable.then(|| quote!(mut));
            choice = quote!(let #mutability #result: #float = #choice;);
        }
        let items = &body.items;
        quote!({ #(#items)* #(#before)* let __nested: #float = #call; #choice #(#after)* })
    }

    /// The value of `FAST_PATH`.
    fn outcome(&self, body: &Body, nest: &Nest, name: &Ident, obstacles: &str) -> TokenStream {
        let has_no_loop = |&at: &usize| {
            let own = &body.statements[at];
            !own.may_be_costly()
                || nest.repeated.contains(&at) && nest.loops_of(body, at) == Some(false)
        };
        let refusal = |reason: String| quote!(::core::result::Result::Err(#reason));
        let mut outside = (0..body.statements.len()).filter(|at| !nest.run.contains(at));
        if !outside.all(|at| has_no_loop(&at)) {
            let line = first_line(body.statements[nest.run.start].code);
            return refusal(format!(
                "{obstacles}\nthe loop at line {line} is optimised all the same"
            ));
        }
        let mut outcome = quote!({ #name::FAST_PATH });
        for input in nest.inputs.iter().filter(|own| own.way == Way::Guessed) {
            let (is_right, otherwise) = (
                self.confirmation(body, nest, input),
                refusal(format!(
                    "{obstacles}\nits loops are optimised only if `{}` is a `{}`: write its type",
                    input.variable.name, input.ty
                )),
            );
            outcome = quote!({ if #is_right #outcome else { #otherwise } });
        }
        outcome
    }

    /// A constant expression: whether the guess is the variable's type in a copy of the body, which never runs.
    fn confirmation(&self, body: &Body, nest: &Nest, input: &Input) -> TokenStream {
        let (library, signature) = (&self.library, &body.function.sig);
        let (parameters, output, items) = (&signature.inputs, &signature.output, &body.items);
        if !signature.generics.params.is_empty()
            || words(signature.to_token_stream()).contains(&"impl".to_owned())
            || output.to_token_stream().is_empty()
        {
            return quote!(false);
        }
        let (before, after) = body.statements.split_at(nest.run.start);
        let [before, after] = [before, after].map(|all| all.iter().map(|own| own.code));
        let (variable, ty) = (&input.variable.ident, tokens(&input.ty));
        quote!(({
            use #library::__private::fast::{self as __f, OtherType as _};
            let __witness = __f::Inferred::new();
            let _ = |#parameters| #output { #(#items)* loop {} #(#before)* __witness.notes(&#variable); #(#after)* };
            __f::is_decoyed(&|| __witness.beside::<#ty>().verdict())
        }))
    }
}

fn parameter(input: &Input) -> Ident {
    Ident::new(&input.parameter(), Span::call_site())
}

fn first_line(statement: &Stmt) -> usize {
    let first = statement.to_token_stream().into_iter().next();
    first.map_or(0, |token| token.span().start().line)
}
